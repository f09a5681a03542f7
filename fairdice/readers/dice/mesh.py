"""Mesh files: STL, OBJ, 3MF, PLY and GLB."""

import re
import struct
import zipfile
import zlib
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from fairdice.errors import InputError, unknown_name
from fairdice.files import PathLike
from fairdice.printing.record import EditedError, recorded_dice
from fairdice.readers.dice import formats, three_mf
from fairdice.readers.text import read_bytes
from fairdice.shapes.die import Die
from fairdice.shapes.made_of import made_of, part_names
from fairdice.shapes.mass import cone_moments
from fairdice.shapes.material import Material
from fairdice.shapes.mesh.die import (
    blamed_on,
    checked_choices,
    mesh_solid,
    solid_die,
)
from fairdice.shapes.mesh.parts import Part, Solid, joined, less_negatives
from fairdice.units import MM_PER_UNIT

MESH_SUFFIXES = (".stl", ".obj", ".3mf", ".ply", ".glb")
MAX_MESH_BYTES = 100_000_000

_READERS = {
    ".stl": formats.read_stl,
    ".obj": formats.read_obj,
    ".ply": formats.read_ply,
    ".glb": formats.read_glb,
}
_TAKEN_OFF = {"fins", "bumpers"}  # parts of our own 3MF
_LARGEST_IN_METRES = 0.5  # glTF prescribes metres, but many programs write millimetres all the same
_UNIT_NAMES = {"millimeter": "mm", "millimetre": "mm", "centimeter": "cm", "centimetre": "cm"}
_UNIT_NAMES |= {"meter": "m", "metre": "m", "inch": "in", "inche": "in"}
# What trimesh and the parsers under it raise on a damaged file.
_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError, AssertionError, RuntimeError),
    *(SyntaxError, StopIteration, EOFError, OSError, ImportError, NameError),
    *(zipfile.BadZipFile, zlib.error, struct.error),
)


def read_mesh(
    path: PathLike, unit: str | None = None, faces: int | None = None, pick: int | None = None
) -> Die:
    """The die in a mesh file: in millimetres, unless `unit` or the file says otherwise."""
    scale = None if unit is None else mm_per_unit(unit)
    faces, pick = checked_choices(faces, pick)
    data, suffix, notes = read_bytes(path, MAX_MESH_BYTES), Path(path).suffix.lower(), list[str]()
    with blamed_on(path):
        try:
            with np.errstate(all="ignore"):
                parts, own_unit = _parsed(data, suffix, notes)
        except InputError:
            raise
        except _DAMAGE as error:
            kind = suffix[1:].upper()
            raise InputError(f"it is cut short, damaged or not {kind}. Export the mesh again.") from error
        if scale is None:
            scale = _own_scale(own_unit)
        if unit is None and scale != 1:
            notes.append(f"The file's unit is the {own_unit}, and it was converted to millimetres.")
        entries = _entries(data, suffix, notes)
        if entries and (aids := sorted({part.name for part in parts} & _TAKEN_OFF)):
            parts = [part for part in parts if part.name not in aids]
            notes.append(f"Its {' and '.join(aids)} come off after printing, and were left out.")
        vertices, triangles = joined(parts)
        runs = [(part.name, len(part.triangles)) for part in parts if part.name]
        given = {"vertices": vertices * scale, "triangles": triangles, "name": str(path), "parts": runs}
        parameters, solid = mesh_solid({**given, "pick": pick})
        die = _our_own(entries, solid, scale, parameters | {"faces": faces}) if entries else None
        die = die or solid_die(solid, parameters | {"faces": faces, "named": False})
    told = [note for note in notes if die.material.is_uniform or "--infill" not in note]
    return replace(die, notes=(*told, *die.notes))


def _entries(data: bytes, suffix: str, notes: list[str]) -> list[dict[str, Any]]:
    """What fairdice wrote into the file about each die, if it did."""
    try:
        if suffix == ".stl":
            return recorded_dice(formats.binary_stl(data), "stl")
        return recorded_dice(data, "3mf") if suffix == ".3mf" else []
    except _DAMAGE:
        return []
    except EditedError:
        notes.append("The file was changed after fairdice wrote it, so the labels in it are not trusted.")
        return []


@np.errstate(all="ignore")
def _our_own(
    entries: list[dict[str, Any]], solid: Solid, scale: float, parameters: dict[str, Any]
) -> Die | None:
    """The die with the faces, labels and material of the entry that lies where it does."""
    try:
        centre = (cone_moments(solid.vertices[solid.triangles]).mass().centre + solid.origin) / scale
        entry = min(entries, key=lambda entry: np.linalg.norm(entry["centre"] - centre))
        if parameters["faces"] not in (None, len(entry["labels"])):
            return None
        record = {key: entry[key] for key in ("normals", "kinds", "round")}
        die = solid_die(solid, parameters | {"faces": record, "named": bool(entry["named"])})
        if {flat.face for flat in die.flats} | set(die.sectors) < set(range(len(die.faces))):
            return None  # fins keep it off some of its faces
        weights = {str(label): Fraction(weight) for label, weight in (entry["weights"] or {}).items()}
        material = Material.from_json(entry["material"])
        densities = tuple(pair for pair in material.densities if die.parts and pair[0] in part_names(die))
        die = replace(die.relabelled(list(map(str, entry["labels"]))), weights=weights or None)
        return made_of(die, replace(material, densities=densities))
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError):
        return None  # a damaged record is no record


def mm_per_unit(unit: str) -> float:
    name = str(unit).strip().lower()
    name = _UNIT_NAMES.get(name.removesuffix("s"), name)
    if name not in MM_PER_UNIT:
        raise unknown_name("unit", unit, MM_PER_UNIT)
    return MM_PER_UNIT[name]


def _own_scale(unit: str) -> float:
    """Millimetres in the unit that a file names."""
    try:
        return three_mf.MM_PER_UNIT.get(unit.lower()) or mm_per_unit(unit)
    except InputError:
        raise InputError(f"its unit {unit[:40]!r} is unknown. Name the unit with --unit.") from None


def _parsed(data: bytes, suffix: str, notes: list[str]) -> tuple[list[Part], str]:
    """The solid parts where the file puts them, and its unit. Only a 3MF's parts have names."""
    if not data.strip():
        raise InputError("the file is empty. Export the mesh again.")
    if suffix == ".3mf":
        project = three_mf.read_three_mf(data)
        notes += _project_notes(project)
        parts = [part for item in project.items for part in less_negatives(item)]
        names = ["".join(filter(str.isprintable, part.name)).strip() for part in parts]
        return [replace(p, name=names[i][:80] or f"part{i + 1}") for i, p in enumerate(parts)], project.unit
    parts = _READERS[suffix](data)
    sizes = [np.ptp(part.vertices, axis=0).max() for part in parts if len(part.vertices)]
    return parts, "meter" if suffix == ".glb" and max(sizes, default=1) < _LARGEST_IN_METRES else "millimeter"


def _project_notes(project: three_mf.Project) -> list[str]:
    notes = []
    if negatives := sum(part.negative for item in project.items for part in item):
        notes.append(f"The project's negative parts were cut out of it: {negatives}.")
    if project.left_out:
        notes.append(f"Modifiers, supports and blockers in the project were left out: {project.left_out}.")
    sparse = sorted(text for text in project.infills if re.fullmatch(r"\d\d?(\.\d+)?%", text))
    if sparse:
        notes.append(f"The project sets {sparse[0]} infill. That counts only if --infill gives it.")
    return notes
