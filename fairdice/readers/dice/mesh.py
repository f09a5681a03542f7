"""Mesh files as dice. Our own come back with the faces, labels and material that they were written with."""

import struct
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from manifold3d import Manifold

from fairdice.errors import InputError
from fairdice.files import PathLike
from fairdice.printing.record import AIDS, STL_START, EditedError, recorded_dice
from fairdice.readers.dice import MAX_MESH_BYTES
from fairdice.readers.dice.formats import MeshFile, read_glb, read_obj, read_ply, read_stl, stl_triangles
from fairdice.readers.dice.three_mf import read_three_mf
from fairdice.readers.text import read_bytes
from fairdice.shapes.catalogue import build
from fairdice.shapes.die import Die, Flat, Mass
from fairdice.shapes.hull import Hull
from fairdice.shapes.made_of import ANOTHERS_SKIN, PROJECT_SETS, made_of, part_names
from fairdice.shapes.material import Material
from fairdice.shapes.mesh.die import blamed_on, solid_die
from fairdice.shapes.mesh.faces import RECORD_KEYS
from fairdice.shapes.mesh.parts import Solid, joined, mesh_parameters, mesh_solids
from fairdice.shapes.mesh.solids import arrays, manifold
from fairdice.units import mm_per_unit

_READERS = {"STL": read_stl, "OBJ": read_obj, "3MF": read_three_mf, "PLY": read_ply, "GLB": read_glb}
_CLEAR = 1.00001  # a cut stays this far out from the die, beyond an STL's rounding error
_SMALLEST_MM = 1  # no printer makes a smaller die
# What trimesh and the parsers under it raise on a damaged file.
_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError, AssertionError, RuntimeError),
    *(SyntaxError, StopIteration, EOFError, OSError, ImportError, NameError),
    *(zipfile.BadZipFile, zlib.error, struct.error),
)


@np.errstate(all="ignore")  # an absurd number gets a message, and no warning before it
def read_meshes(
    path: PathLike, unit: str | None, faces: int | None, pick: int | None, every: bool
) -> list[Die]:
    """The picked die of a mesh file, or `every` one: the largest first, but our own as they were written."""
    given, data = unit and mm_per_unit(unit), read_bytes(path, MAX_MESH_BYTES)
    with blamed_on(path):
        file, entries = _parsed(data, Path(path).suffix[1:].upper())
        try:
            scale = given or mm_per_unit(file.unit)
        except InputError:
            raise InputError(f"its unit {file.unit[:40]!r} is unknown. Name the unit with --unit.") from None
        if scale != 1 and not given:
            file.notes.append(f"The file's unit is the {file.unit}, and it was converted to millimetres.")
        parts = [part._replace(vertices=part.vertices * scale) for item in file.items for part in item]
        if entries and (aids := sorted({part.name for part in parts} & AIDS)):
            parts = [part for part in parts if part.name not in aids]
            file.notes.append(f"Its {' and '.join(aids)} come off after printing, and were left out.")
        dice = []
        for solid in mesh_solids(mesh_parameters(parts, str(path), pick), every):
            if solid.is_open and file.may_lack_faces:
                raise InputError("its last faces are missing, so it is cut short. Export the mesh again.")
            if (size := np.ptp(solid.vertices, axis=0).max()) < _SMALLEST_MM and not given:
                likely = "metres, give --unit m" if size < 0.2 else "inches, give --unit in"
                raise InputError(f"it is {size:.3g} mm across, too small for a die. If it is in {likely}.")
            place, die = 0, None
            with suppress(*_DAMAGE):  # a damaged record is no record
                place = _nearest([entry["centre"] for entry in entries], solid, scale)
                die = _our_own(entries[place], solid, scale, faces)
            die = die or _anothers(file, solid, scale, faces)
            dice.append((place, replace(die, notes=(*file.notes, *die.notes))))
        return [die for _, die in sorted(dice, key=lambda pair: pair[0])]


def _parsed(data: bytes, kind: str) -> tuple[MeshFile, list[dict[str, Any]]]:
    """With what fairdice recorded of each die, if it wrote the file."""
    if not data.strip():
        raise InputError("the file is empty. Export the mesh again.")
    try:
        file = _READERS[kind](data)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"it is cut short, damaged or not {kind}. Export the mesh again.") from error
    content = data[:STL_START] + stl_triangles(data).tobytes() if kind == "STL" else data  # less any padding
    try:
        return file, recorded_dice(content, kind.lower())
    except EditedError:
        file.notes.append("The file was changed after fairdice wrote it, so its labels are not trusted.")
        return file, []


def _nearest(places: list[Any], solid: Solid, scale: float) -> int:
    return int(np.linalg.norm(scale * np.array(places) - solid.mass.centre - solid.origin, axis=1).argmin())


def _anothers(file: MeshFile, solid: Solid, scale: float, faces: int | None) -> Die:
    die = solid_die(solid, faces)
    if file.materials:
        middles = [joined(item)[0].mean(axis=0) for item in file.items]
        die = made_of(die, file.materials[_nearest(middles, solid, scale)])
    if die.material.is_sparse:
        below, above = die.material.solid_layers
        note = (
            f"{PROJECT_SETS} {die.material.infill:.0%} infill, with {below:g} mm solid below and "
            f"{above:g} mm above. For another, give --infill."
        )
        die = replace(die, notes=(note, *die.notes), doubt=die.doubt or ANOTHERS_SKIN)
    return replace(die, doubt=file.doubt or die.doubt)


def _our_own(entry: dict[str, Any], solid: Solid, scale: float, faces: int | None) -> Die | None:
    if "hull" in entry:  # whatever lies outside it was fused on for printing
        placing = np.array(entry["placing"], dtype=float) * scale
        corners = entry["hull"] @ placing[:, :3].T + placing[:, 3]
        hull = Manifold.hull_points(corners + (_CLEAR - 1) * (corners - corners.mean(axis=0)))
        vertices, triangles = arrays(manifold(solid.vertices + solid.origin, solid.triangles) ^ hull)
        (bare,) = mesh_solids(solid.parameters | {"vertices": vertices, "triangles": triangles, "pick": None})
        note = "Its fins or bumpers come off after printing, and were left out."
        solid = replace(bare, notes=(*solid.notes, note))
    if faces not in (None, len(entry["labels"])):
        return solid_die(solid, faces)
    die = solid_die(solid, {key: entry[key] for key in entry.keys() & RECORD_KEYS}, bool(entry["named"]))
    if {flat.face for flat in die.flats} | set(die.sectors) < set(range(len(die.faces))):
        return None  # fins keep it off some of its faces
    weights = {str(label): Fraction(weight) for label, weight in (entry["weights"] or {}).items()}
    material = Material.from_json(entry["material"])
    densities = tuple(pair for pair in material.densities if die.parts and pair[0] in part_names(die))
    die = replace(die.relabelled(list(map(str, entry["labels"]))), weights=weights or None)
    if "hull" in entry and material.is_uniform and scale == 1 and not die.sectors:
        die = replace(die, mass=Mass.from_json(entry | {"centre": entry["centre"] - solid.origin}))
    die = made_of(die, replace(material, densities=densities))
    return _as_meant(die, entry["meant"], material) if "meant" in entry and scale == 1 else die


def _as_meant(die: Die, record: dict[str, Any], material: Material) -> Die:
    """With the hull and mass that its printer should give it, turned as in the file."""
    own, turn = made_of(build(record["shape"], record["parameters"]), material), np.array(record["turn"])
    # Its numerals count in its mass and its seams, but their outlines are not kept.
    own = replace(own, mass=Mass.from_json(record["mass"]), lettering={} if record["engraved"] else None)
    shift = die.mass.centre - turn @ own.mass.centre
    return replace(
        die,
        hull=Hull(own.hull.corners @ turn.T + shift),
        mass=replace(own.mass, centre=die.mass.centre, inertia=turn @ own.mass.inertia @ turn.T),
        faces=tuple(replace(a, normal=turn @ b.normal) for a, b in zip(die.faces, own.faces, strict=True)),
        flats=tuple(Flat(turn @ flat.normal, flat.outline @ turn.T + shift, flat.face) for flat in own.flats),
        notes=(*die.notes, "The file allows for a printer's errors. This is the solid that it aims at."),
        meant=(own, record),
    )
