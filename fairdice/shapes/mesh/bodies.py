"""The bodies of a closed mesh: which belong to one die, and the one solid that they make."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from manifold3d import Manifold, OpType

from fairdice.errors import InputError
from fairdice.shapes.hull import Floats
from fairdice.shapes.mesh.closing import body_of_each
from fairdice.shapes.mesh.solids import arrays, manifold
from fairdice.shapes.polytope import Ints, solid_angles

MAX_BODIES = 1000

_NO_VOLUME = 1e-9  # of the mesh's size, cubed
# Gaps, as shares of the larger body's size (the cube root of its volume).
_TOUCHING = 0.002  # finer than any printer: 0.03 mm on a 16 mm die
_CLEARANCE = 0.02  # round an inlay that sits in a recess
_PROBES = 12


@dataclass(frozen=True, eq=False)
class Body:
    """One connected, closed surface."""

    part: str
    vertices: Floats  # those of its whole part
    triangles: Ints  # facing outward
    volume: float
    inward: bool  # as saved

    @cached_property
    def points(self) -> Floats:
        return self.vertices[np.unique(self.triangles)]

    @cached_property
    def solid(self) -> Manifold | None:
        """None if its surface is too faulty to cut."""
        try:
            return manifold(self.vertices, self.triangles)
        except InputError:
            return None


def bodies_of(vertices: Floats, triangles: Ints, part: str) -> list[Body]:
    """Those that enclose something, the largest first."""
    body = body_of_each(triangles)
    volumes = np.bincount(body, np.linalg.det(vertices[triangles]) / 6)
    real = np.flatnonzero(np.abs(volumes) > _NO_VOLUME * np.ptp(vertices, axis=0).max() ** 3)
    _check_count(len(real))
    return [
        Body(
            part,
            vertices,
            triangles[body == i][:, :: 1 if volumes[i] > 0 else -1],
            abs(volumes[i]),
            volumes[i] < 0,
        )
        for i in real[np.argsort(-np.abs(volumes[real]), kind="stable")]
    ]


def _check_count(count: int) -> None:
    if count > MAX_BODIES:
        raise InputError(f"it has {count:,} bodies, over the limit of {MAX_BODIES:,}. Merge them first.")


def touching_groups(bodies: list[Body]) -> list[list[Body]]:
    """The largest group first, and the largest body first in each. Equal ones keep the file's order."""
    if not bodies:
        raise InputError(
            "it encloses no volume, but a die is a solid. Give it a thickness and export it again."
        )
    _check_count(len(bodies))
    if len(bodies) == 1:
        return [bodies]
    bodies = _largest_first(bodies)
    lows, highs = (np.array([end(body.points, axis=0) for body in bodies]) for end in (np.min, np.max))
    margin = _CLEARANCE * np.cbrt(bodies[0].volume)
    near = (lows[:, None] <= highs + margin).all(axis=2)  # only to spare the real test
    group = np.arange(len(bodies))
    for large, small in np.argwhere(np.triu(near & near.T, 1)):
        if group[large] != group[small] and _touch(bodies[large], bodies[small]):
            first, later = sorted(group[[large, small]])
            group[group == later] = first
    return [[bodies[index] for index in np.flatnonzero(group == first)] for first in np.unique(group)]


def _largest_first(bodies: list[Body]) -> list[Body]:
    volumes = np.array([body.volume for body in bodies])
    order = np.argsort(-volumes)
    ranks = np.empty(len(bodies))
    ranks[order] = np.cumsum(np.append(0, volumes[order][1:] < (1 - 1e-4) * volumes[order][:-1]))
    return [bodies[index] for index in ranks.argsort(kind="stable")]


def _touch(large: Body, small: Body) -> bool:
    size, probes = np.cbrt(large.volume), small.points[:: 1 + len(small.points) // _PROBES]
    if _holds(large, probes).any():
        return True
    outer = _solid(large)
    gap = outer.min_gap(_solid(small), _CLEARANCE * size)
    if not _TOUCHING * size < gap < 0.999 * _CLEARANCE * size:
        return gap <= _TOUCHING * size
    return bool(outer.hull().winding_number(small.points.mean(axis=0)[None])[0])


def _solid(body: Body) -> Manifold:
    return Manifold.hull_points(body.points) if body.solid is None else body.solid


def with_hollows_housed(bodies: list[Body]) -> list[Body]:
    """A part that is only an inward surface, within an outward body, is a hollow in that body's part."""
    outward = [body for body in bodies if not body.inward]
    solid_parts = {body.part for body in outward}

    def housed(body: Body) -> Body:
        hosts = (host for host in outward if body.part not in solid_parts and _is_within(body, [host]))
        return replace(body, part=next(hosts, body).part)

    return list(map(housed, bodies))


def one_solid(bodies: list[Body]) -> tuple[Floats, Ints, list[str]]:
    """The vertices and outward triangles of these bodies (the largest first), and what was assumed."""
    notes = ["The mesh was inside out, and was turned."] if bodies[0].inward else []
    if len(bodies) > 1:
        hollow = sum(_cavities(bodies))
        cavities = f", {hollow} of them as empty space within it" if hollow else ""
        notes.append(f"The mesh's {len(bodies)} bodies are taken as one solid{cavities}.")
        if any(body.solid is None for body in bodies):
            notes.append("They could not be merged, so any overlap counts twice in the mass.")
    return *united(bodies), notes


def united(bodies: list[Body]) -> tuple[Floats, Ints]:
    """A cavity empties only its own part, so another part may fill it."""
    if len(bodies) == 1:
        return bodies[0].vertices, bodies[0].triangles
    hollow = _cavities(bodies)
    if any(body.solid is None for body in bodies):
        return _side_by_side(bodies, hollow)
    parts: dict[str, Manifold] = {}
    for body, empty in zip(bodies, hollow, strict=True):
        assert body.solid is not None
        so_far = parts.get(body.part, Manifold())
        parts[body.part] = so_far - body.solid if empty else so_far + body.solid
    solid = Manifold.batch_boolean(list(parts.values()), OpType.Add)
    if solid.is_empty():
        raise InputError("each of its surfaces faces both ways, so it has no inside. Export it single-sided.")
    return arrays(solid)


def _side_by_side(bodies: list[Body], hollow: list[bool]) -> tuple[Floats, Ints]:
    starts = np.cumsum([0, *(len(body.points) for body in bodies)])
    triangles = [
        np.unique(body.triangles, return_inverse=True)[1].reshape(-1, 3)[:, :: -1 if empty else 1] + start
        for body, empty, start in zip(bodies, hollow, starts, strict=False)
    ]
    return np.vstack([body.points for body in bodies]), np.vstack(triangles)


def _cavities(bodies: list[Body]) -> list[bool]:
    """Whether each body faces against its part's largest and lies within the part, and so is no solid."""
    inward = {body.part: body.inward for body in reversed(bodies)}

    def walls(part: str) -> list[Body]:
        return [body for body in bodies if body.part == part and body.inward == inward[part]]

    return [body.inward != inward[body.part] and _is_within(body, walls(body.part)) for body in bodies]


def _is_within(body: Body, walls: list[Body]) -> bool:
    extremes = body.points[[*body.points.argmin(axis=0), *body.points.argmax(axis=0)]]
    probes = extremes + 1e-4 * (body.points.mean(axis=0) - extremes)  # off any wall that they share
    return bool(np.any([_holds(wall, probes) for wall in walls], axis=0).all())


def _holds(body: Body, points: Floats) -> np.ndarray:
    """Whether each point lies within the body."""
    if body.solid is not None:
        return np.array(body.solid.winding_number(points)) != 0
    corners = body.vertices[body.triangles]
    return np.array([solid_angles(corners - point).sum() > 2 * np.pi for point in points])
