"""A die's edges, and what runs along them. Lengths are in mm.

Bumpers are beads that guard them until they are sanded off. Notches are grooves that hold the stubs of fins
and the slicer's seams. They stop short of the corners, so the die touches the table as it did, and every
edge has one, so its mass keeps its symmetry. Bevels hold the flare of a die that is printed on a face.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from manifold3d import Manifold
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from fairdice.printing.solids import around, union
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.polytope import BOX_NORMALS, Ints, intersect, unit_vectors

_PIECES_OF_A_RIM = 48
_MAX_TRUE_CORNERS = 400  # a mesh with more has them only to look round
# Between two facets that meet in an edge, in rad: on an exact polyhedron, and where facets draw a curve.
_MIN_BEND, _MIN_BEND_BESIDE_CURVES = 1e-4, 0.45
RADIUS_MM = 0.4
_MIN_RADIUS_MM = 0.1
_NUMERAL_CLEARANCE_MM = 0.1
_TAPER = 0.85  # a rod's lower end hides within the rod below
_BALL = np.asarray(Manifold.sphere(1, 12).to_mesh64().vert_properties)
_BEVEL_DEPTH, _BEVEL_WIDTH = 0.3, 0.5  # at most; the width is on each face, whose numerals keep further off
_NOTCH_HALF_WIDTH = 0.6  # from lip to lip, it has room for a fin's tip
_NOTCH_DEPTH = 0.35  # below the lips: more than a stub, and hollow enough for a slicer to put its seam there
_NOTCH_CLEAR = 1.3  # times the distance from a corner at which two grooves would meet
_NOTCH_WALL = 0.25  # left between a groove and a numeral
_NOTCH_MIN_SHARE = 0.1  # of an edge, at full depth


@dataclass(frozen=True, eq=False)
class Edges:
    """Straight pieces of the edges of the die's hull, as they are before any rounding."""

    corners: Floats  # (n, 3)
    ends: Ints  # (k, 2), into `corners`
    normals: Floats  # (k, 2, 3), of the facets on either side

    def placed(self, matrix: Floats) -> "Edges":
        return Edges(placed(self.corners, matrix), self.ends, self.normals @ matrix[:, :3].T)


def placed(points: Floats, matrix: Floats) -> Floats:
    """The points (n, 3) after a rigid motion (3, 4)."""
    return points @ matrix[:, :3].T + matrix[:, 3]


def edges_of(die: Die) -> Edges:
    """A ball has none, whatever is planed off it."""
    hull = die.hull
    if hull.ball_radius:
        return Edges(np.empty((0, 3)), np.empty((0, 2), dtype=np.int64), np.empty((0, 2, 3)))
    rims = [arc.points(np.arange(_PIECES_OF_A_RIM) / _PIECES_OF_A_RIM) for arc in hull.arcs]
    convex = ConvexHull(np.vstack([hull.corners, *rims]))
    facet, corner = np.nonzero(convex.neighbors > np.arange(len(convex.neighbors))[:, None])
    ends = np.sort(convex.simplices[facet[:, None], (corner[:, None] + [1, 2]) % 3], axis=1)
    normals = convex.equations[np.column_stack([facet, convex.neighbors[facet, corner]]), :3]
    bends = np.linalg.norm(normals[:, 0] - normals[:, 1], axis=1)
    curved = rims or (die.is_mesh and len(hull.corners) > min(_MAX_TRUE_CORNERS, 2 * len(die.faces)))
    kept = np.flatnonzero(bends > (_MIN_BEND_BESIDE_CURVES if curved else _MIN_BEND))
    kept = kept[np.lexsort(ends[kept].T)]
    return Edges(convex.points, ends[kept].astype(np.int64), normals[kept])


def bumpers(edges: Edges, numerals: Sequence[Floats]) -> Manifold | None:
    """A rod along each edge that no numeral crosses, thin enough to miss them all. None if there is none."""
    corners, ink = edges.corners, np.vstack([np.full((1, 3), 1e6), *numerals])
    room = np.array([_distance(ink, *ends) for ends in corners[edges.ends]]) - _NUMERAL_CLEARANCE_MM
    free = room >= _MIN_RADIUS_MM
    radii = np.full(len(corners), room[free].min(initial=RADIUS_MM))
    # A rod that has lost the rod below it would start in the air, so it starts as a point in the die.
    stranded = np.setdiff1d(_upper_ends(corners, edges.ends), _upper_ends(corners, edges.ends[free]))
    radii[stranded] = 0
    centres = corners.copy()
    centres[stranded] += 0.02 * (corners.mean(axis=0) - corners[stranded]) if len(stranded) else 0
    rods = []
    for index, ends in enumerate(edges.ends[free], start=1):
        # Each is turned its own way, since rods that share corners leave slivers.
        ball = _BALL @ Rotation.from_rotvec(index * np.sqrt([2, 3, 5])).as_matrix()
        heights = corners[ends, 2].round(6)
        sizes = radii[ends] * np.where(heights > heights[::-1], 1, _TAPER)
        if sizes.any():
            rods.append(Manifold.hull_points(np.vstack(centres[ends, None] + sizes[:, None, None] * ball)))
    return union(rods) if rods else None


def _upper_ends(corners: Floats, ends: Ints) -> Ints:
    heights = corners[ends, 2].round(6)
    return ends[heights > heights[:, ::-1]]


def _distance(points: Floats, start: Floats, end: Floats) -> float:
    run = end - start
    nearest = ((points - start) @ run / (run @ run)).clip(0, 1)
    return float(np.linalg.norm(points - start - nearest[:, None] * run, axis=1).min())


def within_bevels(edges: Edges) -> Manifold:
    """The solid behind a plane that cuts off each edge of a die round the origin."""
    outward, _, _ = _sections(edges)
    sines = np.linalg.norm(edges.normals[:, 0] - edges.normals[:, 1], axis=1) / 2
    ridges = (edges.corners[edges.ends[:, 0]] * outward).sum(axis=1)
    depths = np.minimum(_BEVEL_DEPTH, _BEVEL_WIDTH * sines)
    return Manifold.hull_points(intersect(outward, ridges - depths).corners)


def notch_floors(edges: Edges) -> Floats | None:
    """The ends (k, 2, 3) of the deep part of each edge's groove. None if the faces are too narrow."""
    ends, (outward, _, rises) = edges.corners[edges.ends], _sections(edges)
    runs = ends[:, ::-1] - ends
    ways, corners = unit_vectors(runs).reshape(-1, 3), edges.ends.ravel()
    beside = (corners[:, None] == corners) & ~np.eye(len(corners), dtype=bool)
    angles = np.arccos(np.where(beside, ways @ ways.T, -1).max(axis=1)).reshape(-1, 2)
    clear = (
        _NOTCH_CLEAR * np.hypot(_NOTCH_HALF_WIDTH, rises)[:, None] / np.tan(np.minimum(angles, np.pi / 3) / 2)
    )
    shares = clear / np.linalg.norm(runs, axis=2)
    if shares.sum(axis=1).max() > 1 - _NOTCH_MIN_SHARE:
        return None
    return ends + shares[:, :, None] * runs - ((rises + _NOTCH_DEPTH)[:, None] * outward)[:, None]


def notches(edges: Edges, floor_ends: Floats, numerals: Sequence[Floats]) -> Manifold:
    """What the grooves take away. Each tapers towards both corners, and spares each numeral (n, 3)."""
    cutters = []
    for ends, floor, out, across, rise in zip(
        edges.corners[edges.ends], floor_ends, *_sections(edges), strict=True
    ):
        ridge = floor + (rise + _NOTCH_DEPTH) * out
        lips = [floor + 1.1 * (_NOTCH_DEPTH * out + side * _NOTCH_HALF_WIDTH * across) for side in (-1, 1)]
        # Off the edge's own line, since two lines that cross exactly leave slivers.
        points = [floor, *lips, ridge + 0.1 * out, ends + 0.3 * (ridge - ends) + 0.03 * (out + across)]
        cutters.append(Manifold.hull_points(np.vstack(points)))
    spared = [around(numeral, _NOTCH_WALL * BOX_NORMALS) for numeral in numerals]
    return union(cutters) - union(spared)


def _sections(edges: Edges) -> tuple[Floats, Floats, Floats]:
    """For each edge: the unit vectors out of it and across it, and how far it rises above the lips."""
    first, second = edges.normals[:, 0], edges.normals[:, 1]
    slopes = np.linalg.norm(first - second, axis=1) / np.linalg.norm(first + second, axis=1)
    return unit_vectors(first + second), unit_vectors(first - second), _NOTCH_HALF_WIDTH * slopes
