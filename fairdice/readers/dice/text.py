"""DIE: a shape as people type it, or the path of a mesh or a saved die."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from inspect import Parameter
from pathlib import PurePath

from fairdice.errors import InputError, check_names, checked_count, unknown_name
from fairdice.files import PathLike
from fairdice.readers.dice import DESIGN_SAID, MESH_SUFFIXES
from fairdice.shapes.catalogue import LENGTHS, TYPED_SHAPES, build, describe, family_of, usual_die
from fairdice.shapes.die import Die, HasDie
from fairdice.shapes.fair_solids import fairest_shape
from fairdice.shapes.family import MAX_PLANED_FACES, checked_length
from fairdice.shapes.made_of import ANOTHERS_SKIN, PROJECT_SETS, made_of
from fairdice.shapes.material import SOLID, Densities, Material
from fairdice.shapes.mesh.die import checked_choices
from fairdice.shapes.size import scaled, size_of
from fairdice.units import mm_per_unit

MAX_TEXT_LENGTH = 1000
SYNONYMS = {"thickness": "length", "height": "length", "r": "radius", "rounding": "round"}  # of parameters

_SHAPE_SYNONYMS = {"box": "cuboid", "cylinder": "coin", "cube": "d6"}
_NAME = re.compile(r"(?:1\s*(?=d))?(d\s*(?:\d+|%)|[a-z]+)\s*[:(,]?(.*?)\)?", re.DOTALL)
_FILE = re.compile(r"\.([a-z]\w*|3mf)$", re.IGNORECASE)
_NEXT_SETTING = re.compile(r"[\s,;]+(?=[a-z_]+\s*[=:])")
_SETTING = re.compile(r"([a-z_]+)\s*[=:]\s*(.*)", re.DOTALL)
_NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?)(?:\s*/\s*([1-9]\d*))?\s*([a-z\"″]*)")


def read_die(
    source: Die | HasDie | PathLike,
    unit: str | None = None,
    *,
    faces: int | None = None,
    pick: int | None = None,
    infill: float | None = None,
    shell: float | None = None,
    density: Densities | None = None,
) -> Die:
    """Read a die from its description, a mesh file or a saved die.

    Args:
        source: Text such as "d20" or "prism:sides=5,radius=10,length=15.8", the path of an STL, OBJ,
            3MF, PLY or GLB mesh or of a saved die (.json), a `Die`, or a result that has one.
        unit: A mesh file's unit: "mm", "cm", "m" or "in". By default the file's own, or else mm.
        faces: The number of faces that a person counts on a mesh. By default it is found from the shape.
        pick: Which die to take from a mesh file that holds several, from 1. By default the largest.
        infill: The share of the inside that is filled, from 0 to 1. By default the die's own, or else 1.
        shell: The thickness in mm of the solid skin round the infill. By default 0.8.
        density: The density in g/cm³ of each named part of a 3MF, such as {"charm": 8.5}.

    Returns:
        The die. Its `notes` say what was assumed in reading it.

    Example:
        >>> round(fd.read_die("d6:size=16").mass.volume)
        4096
    """
    return read_dice(source, unit, faces, pick, infill, shell, density, every=False)[0]


def read_dice(
    source: Die | HasDie | PathLike,
    unit: str | None = None,
    faces: int | None = None,
    pick: int | None = None,
    infill: float | None = None,
    shell: float | None = None,
    density: Densities | None = None,
    every: bool = True,
) -> list[Die]:
    """As `read_die`, but `every` die of a mesh file. Those on a plate of our own keep their order."""
    faces, pick = checked_choices(faces, pick)
    SOLID.changed(1 if infill is None else infill, shell, density)  # bad values first: a mesh may be slow
    if is_mesh_file(source):
        from fairdice.readers.dice.mesh import read_meshes

        dice = read_meshes(_checked_text(source), unit, faces, pick, every and not pick)
    else:
        die = _one_die(source, unit)
        if faces not in (None, len(die.faces)):
            raise InputError(f"--faces is {faces}, but {describe(die)} has {len(die.faces)}. Leave it out.")
        if pick not in (None, 1):
            raise InputError("--pick chooses among a mesh file's dice, but this is one die. Leave it out.")
        dice = [die]
    return [_remade(die, die.material.changed(infill, shell, density)) for die in dice]


def is_mesh_file(source: object) -> bool:
    is_text = isinstance(source, str | os.PathLike)
    return is_text and PurePath(_checked_text(source)).suffix.lower() in MESH_SUFFIXES


def completed(
    source: Die | HasDie | PathLike, values: Mapping[str, float]
) -> tuple[Die | HasDie | PathLike, list[str]]:
    """DIE text with those of `values` that its shape needs and it leaves out, and their names."""
    if not isinstance(source, str) or _FILE.search(text := _checked_text(source)):
        return source, []
    shape, settings = _shape_and_settings(text)
    if shape not in TYPED_SHAPES:
        return source, []
    typed, defaults = _settings(shape, settings), family_of(shape).defaults
    added = [name for name in values if defaults.get(name) is Parameter.empty and name not in typed]
    return f"{shape}:{settings}," + ",".join(f"{name}={values[name]}" for name in added), added


def _remade(die: Die, material: Material) -> Die:
    """A saved engraving keeps its style, and is evened for the new material."""
    if material == die.material:
        return die
    notes = tuple(note for note in die.notes if not note.startswith((DESIGN_SAID, PROJECT_SETS)))
    is_settled = die.doubt == ANOTHERS_SKIN and not material.is_sparse
    die = replace(die, notes=notes, doubt="" if is_settled else die.doubt, meant=None)
    if die.lettering is None:
        return made_of(die, material)
    from fairdice.printing.engrave import engrave, unengraved
    from fairdice.printing.lettering import Lettering

    return engrave(made_of(unengraved(die), material), Lettering.from_record(die.lettering)).die


def _one_die(source: Die | HasDie | PathLike, unit: str | None) -> Die:
    if isinstance(die := getattr(source, "die", source), Die):
        return die
    suffix = PurePath(text := _checked_text(source)).suffix.lower()
    if unit is not None and mm_per_unit(unit) != 1:
        raise InputError(
            f"The unit {unit!r} is for mesh files only. Leave it out, and write a length like size=0.5in."
        )
    if suffix == ".json":
        from fairdice.readers.dice.saved import load_die

        return load_die(text)
    if re.fullmatch(r"\.[a-z]\w*", suffix) and "=" not in text:
        raise InputError(
            f"Cannot use {text[:200]}: a die's file must end in {', '.join(MESH_SUFFIXES)} or .json. "
            "Export it as STL."
        )
    return _typed_die(text)


def parse_value(name: str, text: str) -> float:
    """A parameter's value as typed: `15.8`, `15,8`, `15.8mm` or `5/8in`. A length comes back in mm."""
    match = _NUMBER.fullmatch(text.strip().lower()) if len(text) < 100 else None
    if not match:
        raise InputError(f"{name} is {text[:80]!r}, but must be a number. Write it like {name}=12.")
    digits, divisor, unit = match.groups()
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", digits):
        point, whole = digits.replace(",", "."), digits.replace(",", "")
        raise InputError(f"{name} is {digits}, which could mean {point} or {whole}. Write one of those.")
    value = float(digits.replace(",", ".")) / int(divisor or 1)
    if unit and name not in (*LENGTHS, *SYNONYMS, "diameter"):
        raise InputError(f"{name} is {text!r}, but is no length. Leave out {unit!r}.")
    return value * mm_per_unit(unit or "mm")


def _checked_text(source: object) -> str:
    text = os.fspath(source) if isinstance(source, os.PathLike) else source
    if not isinstance(text, str):
        raise InputError(f"{repr(source)[:80]} is not a die. Give a Die, text such as 'd20', or a path.")
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"The die has {len(text):,} characters, over the limit of {MAX_TEXT_LENGTH:,}.")
    text = text.strip()
    # Windows' "Copy as path" adds quotes.
    return text[1:-1].strip() if text[:1] + text[-1:] in ('""', "''", "“”") else text


def _shape_and_settings(text: str) -> tuple[str, str]:
    match = _NAME.fullmatch(" ".join(text.lower().split()))
    if not match:
        raise InputError(
            f"{text[:80]!r} is not a die. Give a shape such as d20 or prism:sides=5,radius=10,length=15.8, "
            "a mesh file or a saved die."
        )
    shape = match[1].replace(" ", "")
    return _SHAPE_SYNONYMS.get(shape, shape), match[2]


def _typed_die(text: str) -> Die:
    shape, settings = _shape_and_settings(text)
    if shape in ("d%", "d00"):  # the tens die, which adds to a d10 to give 1 to 100
        die = build("d10", _settings("d10", settings))
        return die.relabelled([f"{int(n) - 1}0" if n.isdecimal() else n for n in die.labels])
    if shape in TYPED_SHAPES:
        return build(shape, _settings(shape, settings))
    return _unlisted(shape, settings)


def _settings(shape: str, text: str, *also: str) -> dict[str, float]:
    known, parameters = [*family_of(shape).defaults, *also], dict[str, float]()
    known = list(dict.fromkeys(known + ["diameter"] * ("radius" in known)))
    for setting in filter(None, _NEXT_SETTING.split(text.strip(" ,;"))):
        if not (match := _SETTING.fullmatch(setting)):
            raise InputError(f"{setting[:80]!r} is not name=value. A {shape} takes {', '.join(known)}.")
        name = SYNONYMS[match[1]] if SYNONYMS.get(match[1]) in known else match[1]
        check_names(f"{shape} parameter", [name], known)
        value = parse_value(name, match[2])
        name, value = ("radius", value / 2) if name == "diameter" else (name, value)
        if name in parameters:
            raise InputError(f"{name} is given twice in {text[:80]!r}. Give it once.")
        parameters[name] = int(value) if name not in LENGTHS and value.is_integer() else value
    return parameters


def _unlisted(name: str, settings: str) -> Die:
    """A name such as d7 stands for the die that `design` starts from."""
    if not (name[:1] == "d" and name[1:].isdecimal()):
        raise unknown_name("shape", name, TYPED_SHAPES)
    faces = checked_count(f"The number of faces of {name[:20]}", int(name[1:]), 2, MAX_PLANED_FACES)
    die = usual_die(faces)
    given = _settings(die.shape if family_of(die).typed else fairest_shape(faces), settings, "size")
    if given.keys() >= {"size", "radius"}:
        raise InputError(f"Both size and radius say how large the {name} is. Give one.")
    die = usual_die(faces, given.pop("radius")) if "radius" in given else die
    die = scaled(die, checked_length("size", given.pop("size")) / size_of(die)) if "size" in given else die
    die = build(die.shape, {**die.parameters, **given}) if given else die
    note = f"The {name} has no one standard shape. This is the one that `fairdice design {faces}` makes."
    return replace(die, notes=(note, *die.notes))
