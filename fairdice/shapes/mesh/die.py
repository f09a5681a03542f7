"""A die from anybody's mesh: contact by its hull, mass from its solid."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fairdice.errors import InputError, checked_count
from fairdice.shapes.builders.coin import coin
from fairdice.shapes.die import Die, Mass
from fairdice.shapes.facets import Facets
from fairdice.shapes.family import Family
from fairdice.shapes.hull import Floats, Hull, farthest
from fairdice.shapes.labels import numbered_faces
from fairdice.shapes.limits import MAX_FACES
from fairdice.shapes.mass import cone_moments
from fairdice.shapes.mesh.bodies import MAX_BODIES
from fairdice.shapes.mesh.corners import convex_hull, hull_corners
from fairdice.shapes.mesh.faces import assumption, counted_faces, flats_of, moved_record, recorded_faces
from fairdice.shapes.mesh.parts import WARNING, Part, Solid, chosen_solid
from fairdice.shapes.mesh.round_side import round_side
from fairdice.shapes.mesh.solids import seems_supported
from fairdice.shapes.polytope import Ints, plane_axes, unit_vectors
from fairdice.shapes.surface import compacted
from fairdice.units import MAX_LENGTH_MM, MIN_LENGTH_MM

MAX_TRIANGLES = 1_000_000
USUAL_SIZES_MM = (4, 200)
UNNAMED = "Numbers on the mesh are not read, so its labels are only our own count of its faces."

_UNIT_HINT = "If the file is in another unit, name it with --unit."
_OPEN = "Its mesh has holes, so its mass is a guess."
_ONE_RESULT = "It has only one result."
_PLAINLY_CONVEX = 0.95  # of the hull's volume, filled
_PLAINLY_ROUND = 48  # a side of fewer facets might be meant as so many faces
_UPRIGHT = 1e-4  # rad


def mesh_die(
    vertices: ArrayLike,
    triangles: ArrayLike,
    name: str = "mesh",
    faces: int | Mapping[str, Any] | None = None,
    pick: int | None = None,
    parts: Sequence[tuple[str, int]] = (),
    named: bool = False,
) -> Die:
    """The uniform solid that these triangles enclose, in millimetres.

    Directions stay the mesh's own; one that lies away from the origin is moved there. `faces` is
    their number or their `face_record`, and `pick` chooses among several dice. `parts` gives a name
    and a count to each run of triangles. `named` says that the labels will be the die's real ones.
    """
    given = {"vertices": vertices, "triangles": triangles, "name": str(name), "pick": pick, "parts": parts}
    with blamed_on(name):
        parameters, solid = mesh_solid(given)
        return solid_die(solid, parameters | {"faces": faces, "named": named})


@contextmanager
def blamed_on(name: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot use {name}: {error}") from error


def checked_choices(faces: object, pick: object) -> tuple[int | None, int | None]:
    return (
        None if faces is None else checked_count("--faces", faces, 1, MAX_FACES),
        None if pick is None else checked_count("--pick", pick, 1, MAX_BODIES),
    )


def mesh_solid(given: Mapping[str, Any]) -> tuple[dict[str, Any], Solid]:
    """The parameters of `mesh_die`, checked, and the one solid that they choose."""
    points, corners = _checked(given["vertices"], given["triangles"])
    origin, runs = _new_origin(points), given["parts"] or [("", len(corners))]
    ends = np.cumsum([count for _, count in runs])
    parts = [
        Part(str(name), *compacted(points - origin, own))
        for (name, _), own in zip(runs, np.split(corners, ends[:-1]), strict=True)
    ]
    solid = replace(chosen_solid(parts, checked_choices(None, given["pick"])[1]), origin=origin)
    # Again, as bodies may have been left out.
    return {**given, "vertices": points, "triangles": corners}, solid.moved(_new_origin(solid.vertices))


def solid_die(solid: Solid, parameters: dict[str, Any]) -> Die:
    wanted = parameters["faces"]
    record = wanted if isinstance(wanted, Mapping) else None
    count = len(record["kinds"]) if record else checked_choices(wanted, None)[0]
    size = np.ptp(solid.vertices, axis=0).max()
    # Text formats often keep only six digits, so a mesh is the rougher the farther out it was saved.
    roughness = np.clip(2e-6 * np.abs(parameters["vertices"]).max(), 2e-5 * size, 1e-3 * size)
    corners, mass = hull_corners(convex_hull(solid.vertices), roughness), solid.mass()
    facets = _checked_facets(corners, mass)
    middle = mass.centre + cone_moments(facets.triangles).mass().centre
    side = round_side(facets)
    if side and count and count >= side.facets and not (record and record["round"]):
        side = None  # each facet is a face
    true_size = None
    if side and (profile := side.profile(corners - middle)) is not None:
        true_size = side.coin_size(corners - middle, profile) if (count or 3) >= 3 else None
        if true_size is None:
            corners = side.revolved(profile) + middle
            facets = Facets.of(corners, mass.centre)
    if side and true_size:
        die = _as_coin(
            solid.moved(middle), parameters, side.axis, coin(*true_size[:2], (count or 3) - 2, true_size[2])
        )
    else:
        uniform = facets.seen_from(middle - mass.centre)
        counted = recorded_faces(record, facets, side) if record else counted_faces(uniform, side, count)
        flats = flats_of(facets, counted, side, 3 * roughness)
        faces = numbered_faces(_refined(counted.normals, np.array([f.normal for f in flats])), counted.kinds)
        placed = tuple(replace(flat, outline=flat.outline + mass.centre) for flat in flats)
        die = Die("mesh", parameters, Hull(corners), mass, faces, placed, solid.mesh, assumed=counted.assumed)
        die = replace(die, parts=solid.parts)
    assumed = str(record.get("assumed", "")) if record else die.assumed
    if side and not count and (profile is None or side.facets < _PLAINLY_ROUND or len(die.faces) == 1):
        assumed = assumed or assumption(len(die.faces), len(die.faces) - 1 + side.facets)
    doubt = _OPEN if solid.is_open else _ONE_RESULT if len(die.faces) == 1 else ""
    die = replace(die, assumed=assumed, doubt=doubt)
    return replace(die, notes=(*solid.notes, *die.notes, *_notes(die, solid, facets.volume)))


def check_triangle_count(count: int) -> None:
    if count > MAX_TRIANGLES:
        raise InputError(
            f"it has {count:,} triangles, over the limit of {MAX_TRIANGLES:,}. Simplify it first."
        )


def _refined(normals: Floats, own: Floats) -> Floats:
    """A record's normals are rounded, and the mesh's `own` are finer."""
    nearest = own[farthest(own, normals)]
    return np.where(np.linalg.norm(nearest - normals, axis=1, keepdims=True) < 1e-3, nearest, normals)


def _as_coin(solid: Solid, parameters: dict[str, Any], axis: Floats, true: Die) -> Die:
    """With the hull and the faces of the `true` cylinder that it stands for. That lies along z."""
    is_upright = np.abs(axis[:2]).max() < _UPRIGHT
    turn = np.eye(3) if is_upright else np.vstack([plane_axes(axis), axis])
    solid, parameters = solid.turned(turn), parameters | {"vertices": parameters["vertices"] @ turn.T}
    normals = true.normals
    if isinstance(parameters["faces"], Mapping):  # it may have been turned over, or about its axis
        parameters["faces"] = moved_record(parameters["faces"], turn)
        given = parameters["faces"]["normals"]
        normals = _refined(
            unit_vectors(given * np.where(np.abs(given[:, 2:]) > 0.5, [0, 0, 1], [1, 1, 0])), normals
        )
    if not np.isfinite(normals).all():
        raise ValueError("The record of faces is damaged.")
    faces = tuple(replace(face, normal=normal) for face, normal in zip(true.faces, normals, strict=True))
    flats = tuple(replace(flat, face=int((normals @ flat.normal).argmax())) for flat in true.flats)
    notes = () if is_upright else ("It was stood on an end, so its directions are not the file's.",)
    die = Die(
        "mesh", parameters, true.hull, solid.mass(), faces, flats, solid.mesh, true.sectors, notes=notes
    )
    return replace(die, parts=solid.parts)


def _checked(vertices: ArrayLike, triangles: ArrayLike) -> tuple[Floats, Ints]:
    points, corners = np.asarray(vertices, dtype=float), np.asarray(triangles, dtype=np.int64)
    if not corners.size:
        raise InputError("it has no triangles, but a die is a solid. Export the solid as a mesh.")
    check_triangle_count(corners.size // 3)
    if not points.shape[1:] == corners.shape[1:] == (3,) or corners.min() < 0 or corners.max() >= len(points):
        raise InputError("a triangle names a vertex that is not there. Export the mesh again.")
    points, corners = compacted(points, corners)
    if not (np.abs(points) < 1e12).all():
        raise InputError("a vertex is not a finite number. Export the mesh again.")
    size = np.ptp(points, axis=0).max()
    if not MIN_LENGTH_MM <= size <= MAX_LENGTH_MM:
        raise InputError(
            f"it is {size:.3g} mm across, but must be {MIN_LENGTH_MM:g} to {MAX_LENGTH_MM:g}. {_UNIT_HINT}"
        )
    offsets = points - points.mean(axis=0)
    thinnest = np.linalg.eigh(offsets.T @ offsets).eigenvectors[:, 0]
    if np.ptp(offsets @ thinnest) < 1e-3 * size:
        raise InputError("it is flat, but a die is a solid. Give it a thickness and export it again.")
    return points, corners


def _new_origin(points: Floats) -> Floats:
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return middle if np.linalg.norm(middle) > 0.3 * np.ptp(points, axis=0).min() else np.zeros(3)


def _checked_facets(corners: Floats, mass: Mass) -> Facets:
    facets = Facets.of(corners, mass.centre)
    sound = facets.heights.min() > 0 and np.linalg.eigvalsh(mass.inertia).min() > 0
    if not (sound and 0 < mass.volume < 2 * facets.volume):
        raise InputError("its surface passes through itself, so it has no clear inside. Repair it first.")
    if np.linalg.norm(facets.triangles, axis=2).max() < 1.002 * facets.heights.min():
        raise InputError("it is a ball, with no face to rest on. Give the die flat faces.")
    return facets


def _notes(die: Die, solid: Solid, hull_volume: float) -> Iterator[str]:
    size, counted = np.ptp(solid.vertices, axis=0).max(), die.parameters["faces"] is not None
    if not USUAL_SIZES_MM[0] <= size <= USUAL_SIZES_MM[1]:
        yield f"The mesh is taken to be {size:.3g} mm across, which is unusual for a die. {_UNIT_HINT}"
    volume = die.mass.volume
    if volume < _PLAINLY_CONVEX * hull_volume and seems_supported(solid.vertices, solid.triangles, volume):
        yield (
            f"{WARNING} fins or supports seem to be attached, and they are taken as part of the die. "
            "To judge the finished die, export it without them."
        )
    if die.assumed and not counted:
        yield "If it has another number of faces, give that with --faces."
    if not die.is_named:
        yield UNNAMED


FAMILY = Family("mesh", mesh_die, lengths=("vertices",), typed=False)
