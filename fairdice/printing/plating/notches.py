"""Shallow grooves along the edges of a die on fins, which hold the fins' stubs and the slicer's seams.

They stop short of the corners, so the die touches the table as it did. Every edge has one, so its mass
keeps its symmetry. Lengths are in mm.
"""

from collections.abc import Sequence

import numpy as np
from manifold3d import Manifold, OpType

from fairdice.printing.plating.edges import Edges
from fairdice.printing.solids import around
from fairdice.shapes.hull import Floats
from fairdice.shapes.polytope import BOX_NORMALS, unit_vectors

_HALF_WIDTH = 0.6  # from lip to lip, it has room for a fin's tip
_DEPTH = 0.35  # below the lips: more than a stub, and hollow enough for a slicer to put its seam there
_CLEAR = 1.3  # times the distance from a corner at which two grooves would meet
_WALL = 0.25  # left between a groove and a numeral
_MIN_SHARE = 0.1  # of an edge, at full depth


def floors(edges: Edges) -> Floats | None:
    """The ends (k, 2, 3) of the deep part of each edge's groove. None if the faces are too narrow."""
    ends, (outward, _, rises) = edges.corners[edges.ends], _sections(edges)
    runs = ends[:, ::-1] - ends
    ways, corners = unit_vectors(runs).reshape(-1, 3), edges.ends.ravel()
    beside = (corners[:, None] == corners) & ~np.eye(len(corners), dtype=bool)
    angles = np.arccos(np.where(beside, ways @ ways.T, -1).max(axis=1)).reshape(-1, 2)
    clear = _CLEAR * np.hypot(_HALF_WIDTH, rises)[:, None] / np.tan(np.minimum(angles, np.pi / 3) / 2)
    shares = clear / np.linalg.norm(runs, axis=2)
    if shares.sum(axis=1).max() > 1 - _MIN_SHARE:
        return None
    return ends + shares[:, :, None] * runs - ((rises + _DEPTH)[:, None] * outward)[:, None]


def notches(edges: Edges, floor_ends: Floats, numerals: Sequence[Floats]) -> Manifold:
    """What the grooves take away. Each tapers towards both corners, and spares each numeral (n, 3)."""
    cutters = []
    for ends, floor, out, across, rise in zip(
        edges.corners[edges.ends], floor_ends, *_sections(edges), strict=True
    ):
        ridge = floor + (rise + _DEPTH) * out
        lips = [floor + 1.1 * (_DEPTH * out + side * _HALF_WIDTH * across) for side in (-1, 1)]
        # Off the edge's own line, since two lines that cross exactly leave slivers.
        points = [floor, *lips, ridge + 0.1 * out, ends + 0.3 * (ridge - ends) + 0.03 * (out + across)]
        cutters.append(Manifold.hull_points(np.vstack(points)))
    spared = [around(numeral, _WALL * BOX_NORMALS) for numeral in numerals]
    return Manifold.batch_boolean([Manifold.batch_boolean(cutters, OpType.Add), *spared], OpType.Subtract)


def _sections(edges: Edges) -> tuple[Floats, Floats, Floats]:
    """For each edge: the unit vectors out of it and across it, and how far it rises above the lips."""
    first, second = edges.normals[:, 0], edges.normals[:, 1]
    slopes = np.linalg.norm(first - second, axis=1) / np.linalg.norm(first + second, axis=1)
    return unit_vectors(first + second), unit_vectors(first - second), _HALF_WIDTH * slopes
