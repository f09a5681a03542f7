"""A die from anybody's mesh: contact by its hull, mass from its solid."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fairdice.errors import InputError, checked_count
from fairdice.shapes.builders.coin import coin
from fairdice.shapes.die import Die, Flat, Mass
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
from fairdice.shapes.mesh.round_side import RoundSide, coin_size, round_side
from fairdice.shapes.mesh.supports import seems_supported
from fairdice.shapes.polytope import Ints, plane_axes, unit_vectors
from fairdice.shapes.surface import compacted, solid_mesh
from fairdice.units import MAX_LENGTH_MM, MIN_LENGTH_MM

MAX_TRIANGLES = 1_000_000
USUAL_SIZES_MM = (4, 200)
UNNAMED = "Numbers on the mesh are not read, so its labels are only our own count of its faces."

_UNIT_HINT = "If the file is in another unit, name it with --unit."
_OPEN = "Its mesh has holes, so its mass is a guess."
_ONE_RESULT = "It has only one result."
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
    corners = hull_corners(convex_hull(solid.vertices), roughness)
    mass = cone_moments(solid.vertices[solid.triangles]).mass()
    facets = _checked_facets(corners, mass)
    middle = mass.centre + cone_moments(facets.triangles).mass().centre
    side = round_side(facets)
    if side and count and count >= side.facets and not (record and record["round"]):
        side = None  # each facet is a face
    die, profile = None, side.profile(corners - middle) if side else None
    if side and profile is not None:
        if (count or 3) >= 3:
            die = _coin(solid.moved(middle), parameters, corners - middle, side, profile, (count or 3) - 2)
        corners = side.revolved(profile) + middle
        facets = facets if die else Facets.of(corners, mass.centre)
    if die is None:
        uniform = facets.seen_from(middle - mass.centre)
        counted = recorded_faces(record, facets, side) if record else counted_faces(uniform, side, count)
        flats = flats_of(facets, counted, side, 3 * roughness)
        die = replace(
            _faceless(solid, parameters, corners),
            faces=numbered_faces(_refined(counted.normals, flats), counted.kinds),
            flats=tuple(replace(flat, outline=flat.outline + mass.centre) for flat in flats),
            assumed=counted.assumed,
        )
    is_plain = not side or (profile is not None and side.facets >= _PLAINLY_ROUND and len(die.faces) > 1)
    if side and not (is_plain or count or die.assumed):
        die = replace(die, assumed=assumption(len(die.faces), len(die.faces) - 1 + side.facets))
    notes = (*solid.notes, *die.notes, *_notes(die, solid, facets.volume))
    doubt = _OPEN if solid.is_open else _ONE_RESULT if len(die.faces) == 1 else ""
    return replace(die, notes=notes, doubt=doubt)


def check_triangle_count(count: int) -> None:
    if count > MAX_TRIANGLES:
        raise InputError(
            f"it has {count:,} triangles, over the limit of {MAX_TRIANGLES:,}. Simplify it first."
        )


def _faceless(solid: Solid, parameters: dict[str, Any], corners: Floats) -> Die:
    mass = cone_moments(solid.vertices[solid.triangles]).mass()
    build_mesh = partial(solid_mesh, solid.vertices, solid.triangles)
    return Die("mesh", parameters, Hull(corners), mass, (), (), build_mesh, parts=solid.parts)


def _refined(normals: Floats, flats: list[Flat]) -> Floats:
    """A record's normals are rounded, and the mesh's own are finer."""
    own = np.array([flat.normal for flat in flats])
    nearest = own[farthest(own, normals)]
    return np.where(np.linalg.norm(nearest - normals, axis=1, keepdims=True) < 1e-3, nearest, normals)


def _coin(
    solid: Solid, parameters: dict[str, Any], corners: Floats, side: RoundSide, profile: Floats, sectors: int
) -> Die | None:
    """With the hull and the faces of the true cylinder that it stands for, if any. That lies along z."""
    is_upright = np.abs(side.axis[:2]).max() < _UPRIGHT
    turn = np.eye(3) if is_upright else np.vstack([plane_axes(side.axis), side.axis])
    if (size := coin_size(corners @ turn.T, profile)) is None:
        return None
    record = parameters["faces"] if isinstance(parameters["faces"], Mapping) else None
    record = record and moved_record(record, turn)
    parameters = parameters | {
        "vertices": parameters["vertices"] @ turn.T,
        "faces": record or parameters["faces"],
    }
    true = coin(size[0], size[1], sectors, size[2])
    die = replace(
        _faceless(solid.turned(turn), parameters, corners),
        hull=true.hull,
        faces=true.faces,
        flats=true.flats,
        sectors=true.sectors,
        notes=() if is_upright else ("It was stood on an end, so its directions are not the file's.",),
    )
    if record is None:
        return die
    # It may have been turned over, or about its axis.
    normals = record["normals"]
    normals = unit_vectors(np.where(np.abs(normals[:, 2:]) > 0.5, normals * [0, 0, 1], normals * [1, 1, 0]))
    if not np.isfinite(normals).all():
        raise ValueError("The record of faces is damaged.")
    die = replace(die, assumed=str(record.get("assumed", "")))
    if np.abs(normals - die.normals).max() < 1e-3:
        return die
    faces = tuple(replace(face, normal=normal) for face, normal in zip(die.faces, normals, strict=True))
    flats = tuple(replace(flat, face=int((normals @ flat.normal).argmax())) for flat in die.flats)
    return replace(die, faces=faces, flats=flats)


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
    if seems_supported(solid.vertices, solid.triangles, die.mass.volume, hull_volume):
        yield (
            f"{WARNING} fins or supports seem to be attached, and they are taken as part of the die. "
            "To judge the finished die, export it without them."
        )
    if die.assumed and not counted:
        yield "If it has another number of faces, give that with --faces."
    if not die.is_named:
        yield UNNAMED


FAMILY = Family("mesh", mesh_die, lengths=("vertices",), typed=False)
