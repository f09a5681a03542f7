"""Mesh files: STL, OBJ, 3MF, PLY and GLB."""

import struct
import zipfile
import zlib
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from manifold3d import Manifold

from fairdice.errors import InputError, unknown_name
from fairdice.files import PathLike
from fairdice.printing.record import AIDS, EditedError, recorded_dice
from fairdice.readers.dice import formats, three_mf
from fairdice.readers.text import read_bytes
from fairdice.shapes.die import Die, Mass
from fairdice.shapes.hull import Floats
from fairdice.shapes.made_of import made_of, part_names
from fairdice.shapes.material import Material
from fairdice.shapes.mesh.die import blamed_on, mesh_solid, solid_die
from fairdice.shapes.mesh.faces import RECORD_KEYS
from fairdice.shapes.mesh.parts import Part, Solid, joined, less_negatives
from fairdice.shapes.mesh.solids import arrays, manifold
from fairdice.units import MM_PER_UNIT

MESH_SUFFIXES = (".stl", ".obj", ".3mf", ".ply", ".glb")
MAX_MESH_BYTES = 100_000_000
PROJECT_SETS = "The project sets"
ANOTHERS_SKIN = "The project's slicer may put the centre of mass elsewhere, and so change the odds."

_CLEAR = 1.00001  # a cut stays this far out from the die, beyond an STL's rounding error
_SMALLEST_MM = 1  # no printer makes a smaller die
_LARGEST_IN_METRES = 0.5  # glTF prescribes metres, but many programs write millimetres all the same
_UNIT_NAMES = {"millimeter": "mm", "millimetre": "mm", "centimeter": "cm", "centimetre": "cm"}
_UNIT_NAMES |= {"meter": "m", "metre": "m", "inch": "in", "inche": "in"}
# What trimesh and the parsers under it raise on a damaged file.
_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError, AssertionError, RuntimeError),
    *(SyntaxError, StopIteration, EOFError, OSError, ImportError, NameError),
    *(zipfile.BadZipFile, zlib.error, struct.error),
)


def read_meshes(
    path: PathLike, unit: str | None, faces: int | None, pick: int | None, every: bool
) -> list[Die]:
    """The picked die of a mesh file, or `every` one: the largest first, but our own as they were written."""
    file = _MeshFile(path, unit)
    with blamed_on(path):
        solids = [file.solid(1 if every else pick)]
        solids += map(file.solid, range(2, solids[0][1].dice + 1) if every else ())
        solids.sort(key=lambda pair: file.entry_of(pair[1]) or 0)
        return [
            file.die(parameters | {"faces": faces, "named": False}, solid) for parameters, solid in solids
        ]


class _MeshFile:
    def __init__(self, path: PathLike, unit: str | None) -> None:
        scale = None if unit is None else mm_per_unit(unit)
        data, suffix = read_bytes(path, MAX_MESH_BYTES), Path(path).suffix.lower()
        self._name, self._is_unit_given, self._notes = str(path), unit is not None, list[str]()
        self._project: three_mf.Project | None = None
        with blamed_on(path):
            try:
                with np.errstate(all="ignore"):
                    self._parts, own_unit = self._parsed(data, suffix)
            except InputError:
                raise
            except _DAMAGE as error:
                kind = suffix[1:].upper()
                raise InputError(f"it is cut short, damaged or not {kind}. Export the mesh again.") from error
            self._scale = scale or _own_scale(own_unit)
        if unit is None and self._scale != 1:
            self._notes.append(f"The file's unit is the {own_unit}, and it was converted to millimetres.")
        self._spare = formats.spare_vertices(data, self._parts) if suffix == ".obj" else 0
        self._entries = self._recorded(data, suffix)
        if self._entries and (aids := sorted({part.name for part in self._parts} & AIDS)):
            self._parts = [part for part in self._parts if part.name not in aids]
            self._notes.append(f"Its {' and '.join(aids)} come off after printing, and were left out.")

    def solid(self, pick: int | None) -> tuple[dict[str, Any], Solid]:
        vertices, triangles = joined(self._parts)
        runs = [(part.name, len(part.triangles)) for part in self._parts if part.name]
        given = {"vertices": vertices * self._scale, "triangles": triangles, "parts": runs}
        parameters, solid = mesh_solid(given | {"name": self._name, "pick": pick})
        if solid.is_open and self._spare:
            raise InputError("its last faces are missing, so it is cut short. Export the mesh again.")
        if (size := np.ptp(solid.vertices, axis=0).max()) < _SMALLEST_MM and not self._is_unit_given:
            unit = "metres, give --unit m" if size < 0.2 else "inches, give --unit in"
            raise InputError(f"it is {size:.3g} mm across, too small for a die. If it is in {unit}.")
        return parameters, solid

    def die(self, parameters: dict[str, Any], solid: Solid) -> Die:
        notes, entry = list(self._notes), self.entry_of(solid)
        if entry is not None and (own := _our_own(self._entries[entry], solid, self._scale, parameters)):
            return replace(own, notes=(*notes, *own.notes))
        die = solid_die(solid, parameters)
        if self._spare > 3:  # enough for another body
            die = replace(die, doubt=f"No face uses {self._spare:,} of its vertices, so it may be cut short.")
        if project := self._project:
            middles = [joined(item)[0].mean(axis=0) if item else np.full(3, np.inf) for item in project.items]
            die = made_of(die, project.materials[self._nearest(middles, solid)])
            if die.material.is_sparse:
                below, above = die.material.covers or (die.material.shell,) * 2
                notes.append(
                    f"{PROJECT_SETS} {die.material.infill:.0%} infill, with {below:g} mm solid below and "
                    f"{above:g} mm above. For another, give --infill."
                )
                die = replace(die, doubt=die.doubt or ANOTHERS_SKIN)
            if project.is_uneven:
                die = replace(die, doubt="Part of it has an infill of its own, which is not allowed for.")
        return replace(die, notes=(*notes, *die.notes))

    def entry_of(self, solid: Solid) -> int | None:
        """Which of the recorded dice lies where it does."""
        try:
            return self._nearest([entry["centre"] for entry in self._entries], solid)
        except _DAMAGE:
            return None

    @np.errstate(all="ignore")
    def _nearest(self, places: list[Any], solid: Solid) -> int:
        centre = solid.mass().centre + solid.origin
        return int(np.linalg.norm(np.array(places) - centre / self._scale, axis=1).argmin())

    def _parsed(self, data: bytes, suffix: str) -> tuple[list[Part], str]:
        """The solid parts where the file puts them, and its unit. Only a 3MF's parts have names."""
        if not data.strip():
            raise InputError("the file is empty. Export the mesh again.")
        if suffix != ".3mf":
            parts = formats.READERS[suffix](data)
            size = max((np.ptp(part.vertices, axis=0).max() for part in parts if suffix == ".glb"), default=1)
            return parts, "meter" if size < _LARGEST_IN_METRES else "millimeter"
        self._project = project = three_mf.read_three_mf(data)
        if negatives := sum(part.negative for item in project.items for part in item):
            self._notes.append(f"The project's negative parts were cut out of it: {negatives}.")
        if project.left_out:
            self._notes.append(f"The project's modifiers and supports were left out: {project.left_out}.")
        parts = [part for item in project.items for part in less_negatives(item)]
        names = ["".join(filter(str.isprintable, part.name)).strip() for part in parts]
        return [replace(p, name=names[i][:80] or f"part{i + 1}") for i, p in enumerate(parts)], project.unit

    def _recorded(self, data: bytes, suffix: str) -> list[dict[str, Any]]:
        """What fairdice wrote into the file about each die, if it did."""
        try:
            if suffix == ".stl":
                return recorded_dice(formats.binary_stl(data), "stl")
            return recorded_dice(data, "3mf") if suffix == ".3mf" else []
        except _DAMAGE:
            return []
        except EditedError:
            self._notes.append("The file was changed after fairdice wrote it, so its labels are not trusted.")
            return []


@np.errstate(all="ignore")
def _our_own(entry: dict[str, Any], solid: Solid, scale: float, parameters: dict[str, Any]) -> Die | None:
    """The die with the faces, labels and material that were recorded."""
    try:
        if "hull" in entry:
            placing = np.array(entry["placing"], dtype=float) * scale
            parameters, solid = _trimmed(solid, parameters, entry["hull"] @ placing[:, :3].T + placing[:, 3])
        if parameters["faces"] not in (None, len(entry["labels"])):
            return solid_die(solid, parameters)
        record = {key: entry[key] for key in entry.keys() & RECORD_KEYS}
        die = solid_die(solid, parameters | {"faces": record, "named": bool(entry["named"])})
        if {flat.face for flat in die.flats} | set(die.sectors) < set(range(len(die.faces))):
            return None  # fins keep it off some of its faces
        weights = {str(label): Fraction(weight) for label, weight in (entry["weights"] or {}).items()}
        material = Material.from_json(entry["material"])
        densities = tuple(pair for pair in material.densities if die.parts and pair[0] in part_names(die))
        die = replace(die.relabelled(list(map(str, entry["labels"]))), weights=weights or None)
        if "hull" in entry and material.is_uniform and scale == 1 and not die.sectors:
            inertia = np.array(entry["inertia"], dtype=float).reshape(3, 3)
            die = replace(die, mass=Mass(float(entry["volume"]), entry["centre"] - solid.origin, inertia))
        return made_of(die, replace(material, densities=densities))
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError):
        return None  # a damaged record is no record


def _trimmed(solid: Solid, parameters: dict[str, Any], corners: Floats) -> tuple[dict[str, Any], Solid]:
    """Without what lies outside the hull of these corners."""
    middle = corners.mean(axis=0)
    hull = Manifold.hull_points(middle + _CLEAR * (corners - middle))
    vertices, triangles = arrays(manifold(solid.vertices + solid.origin, solid.triangles) ^ hull)
    given = parameters | {"vertices": vertices, "triangles": triangles, "pick": None}
    parameters, trimmed = mesh_solid(given)
    note = "Its fins or bumpers come off after printing, and were left out."
    return parameters, replace(trimmed, notes=(*solid.notes, note))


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
