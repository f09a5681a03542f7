"""Thin walls that hold up a die on its point, and the foot that they stand on. Lengths are in mm."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from manifold3d import Manifold
from numpy.typing import NDArray
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from fairdice.printing.plating.edges import Edges
from fairdice.printing.printers import Printer
from fairdice.shapes.hull import Floats, Ints
from fairdice.shapes.mesh.solids import around, union

LIFT_MM = 3.0  # of the die's point above the bed
_FOOT_THICKNESS, _FOOT_MARGIN = 1.0, 1.5
_LEAST_FOOT = 0.5  # of the die's width, so that a lopsided one cannot topple
_BITE = 0.15  # how far a fin reaches up into the die
_NECK = 1.2  # the height over which it widens from its tip
_NUMERAL_CLEARANCE = 0.2
_STEEPEST = np.sin(np.radians(60))  # a steeper edge holds itself up
_SHORT_OF_THE_END = 0.9  # a fin that leads to no other leaves the corner clean
_SPOKE_REACH = 0.75  # of the way out to the rim of a round die
_CURVE_PIECES = 8
_GOLDEN = (5**0.5 - 1) / 2
_POST = np.array([[np.cos(a), np.sin(a), 0] for a in np.radians(np.arange(10, 370, 60))])


def fin_tops(points: Floats, edges: Edges, flats: Sequence[Floats], sunk: Floats | None) -> list[Floats]:
    """The line (n, 3) along which each fin meets a standing die, which `points` span.

    Fins run under its edges or, if it has none, between the outlines (n, 3) of its `flats`. On a capped die
    they run along the `sunk` part of each edge, and each lowest corner has a post: a line of one point.
    """
    if sunk is not None:
        return [*points[points[:, 2] < points[:, 2].min() + 1e-4, None], *sunk[_keels(edges)[1]]]
    planes = ConvexHull(points).equations
    lines = _under_edges(edges) if len(edges.ends) else []
    if len(lines) < 2:
        lines = _spokes(points[points[:, 2].argmin(), :2], points, flats)
    return [_on_underside(line, planes[planes[:, 2] < -1e-6]) for line in lines]


def fins(points: Floats, tops: Sequence[Floats], numerals: Sequence[Floats], printer: Printer) -> Manifold:
    """The fins and their foot, clear of each numeral's outline (n, 3). Every bit rests on what is below."""
    pairs = [np.array(pair) for top in tops for pair in pairwise(top)]
    starts = np.reshape([pair[pair[:, 2].argmin()] for pair in pairs], (-1, 3))
    for (post,) in (top for top in tops if len(top) == 1):  # level webs brace it against the nearest fins
        distances = np.linalg.norm(starts - post, axis=1)
        pairs += [np.array([post, [x, y, post[2]]]) for x, y, _ in starts[distances < 1.5 * distances.min()]]
    walls = [_wall(pair, printer, index * _GOLDEN % 1) for index, pair in enumerate(pairs)]
    # All above a numeral goes too, so that no part of a fin is left hanging.
    highest, clear = max(top[:, 2].max() for top in tops), np.vstack([_POST, [[0, 0, -1], [0, 0, 1000]]])
    gaps = [around(each, clear * _NUMERAL_CLEARANCE) for each in numerals if each[:, 2].min() < highest + 1]
    kept = union(walls) - union(gaps)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return kept + _foot(np.vstack([*tops, middle + _LEAST_FOOT * (points - middle)]))


def _keels(edges: Edges) -> tuple[Ints, NDArray[np.bool_]]:
    """Each edge's ends, the lower first, and whether it needs a fin: the die rises from it on both sides."""
    corners = edges.corners
    rising = corners[edges.ends[:, 0], 2] <= corners[edges.ends[:, 1], 2]
    ends = np.where(rising[:, None], edges.ends, edges.ends[:, ::-1])
    runs = corners[ends[:, 1]] - corners[ends[:, 0]]
    lengths = np.linalg.norm(runs, axis=1)
    sideways = np.cross(runs[:, None], edges.normals)[:, :, 2] / lengths[:, None]
    keel = (sideways.prod(axis=1) < -1e-6) & (edges.normals[:, :, 2].sum(axis=1) < -1e-6)
    levels = corners[ends[:, 0], 2].round(4)
    return ends, (keel & (runs[:, 2] < _STEEPEST * lengths)) | (levels == levels.min())


def _under_edges(edges: Edges) -> list[Floats]:
    """Lines (2, 2) on the bed, below the keels."""
    corners, levels, (ends, needed) = edges.corners, edges.corners[:, 2].round(4), _keels(edges)
    first, chosen = ends[levels[ends[:, 0]].argmin(), 0], ends[needed]
    lines = []
    for low, high in chosen:
        share = 1 if high in chosen[:, 0] else _SHORT_OF_THE_END
        lines.append(np.array([corners[low], corners[low] + share * (corners[high] - corners[low])])[:, :2])
    # A coin's upper rim has a lowest point of its own, which no edge leads to.
    reached = ends[levels[ends[:, 0]] < levels[ends[:, 1]], 1]
    dips = np.setdiff1d(ends, reached)
    return lines + [corners[[first, dip], :2] for dip in dips if levels[dip] > levels[first]]


def _spokes(hub: Floats, points: Floats, avoided: Sequence[Floats]) -> list[Floats]:
    """Evenly spaced lines out from `hub`, turned so as to cross the low flats least."""
    angles = np.radians(np.arange(0, 360, 3))
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    rim = ConvexHull(points[:, :2] - hub).equations
    spokes = ways * _SPOKE_REACH / (ways @ rim[:, :2].T / -rim[:, 2]).max(axis=1)[:, None]
    samples = hub + spokes[:, None] * np.linspace(0, 1, 20)[:, None]
    costs = np.zeros(len(angles))
    for outline in avoided:
        if outline[:, 2].mean() < points[:, 2].mean():
            sides = ConvexHull(outline[:, :2], qhull_options="QJ").equations
            costs += (0.5 - (samples @ sides[:, :2].T + sides[:, 2]).max(axis=2)).clip(0).sum(axis=1)
    stars = [star for count in (4, 3, 5) for star in np.arange(len(angles)).reshape(count, -1).T]
    best = min(stars, key=lambda star: round(costs[star].mean(), 6))
    return [np.array([hub, hub + spoke]) for spoke in spokes[best]]


def _on_underside(line: Floats, underside: Floats) -> Floats:
    """Points (n, 3) of the die straight above a line: only its ends, where that is straight."""
    plan = np.linspace(line[0], line[1], _CURVE_PIECES + 1)
    heights = ((plan @ underside[:, :2].T + underside[:, 3]) / -underside[:, 2]).max(axis=1)
    bends = np.abs(np.diff(heights, 2)) > 0.01
    return np.column_stack([plan, heights])[np.r_[True, bends, True]]


def _wall(ends: Floats, printer: Printer, jitter: float) -> Manifold:
    """Walls that meet must differ by `jitter` (0 to 1), or their shared corners leave slivers."""
    post = _POST @ Rotation.from_euler("z", 60 * jitter, degrees=True).as_matrix()
    thin, thick = post * printer.fin_tip / 2, post * printer.fin_wall / 2
    bite, base = _BITE * (1 - jitter / 4), _FOOT_THICKNESS * (1 + jitter) / 3
    centres = np.array([[(x, y, z + bite), (x, y, z - _NECK), (x, y, base)] for x, y, z in ends])
    return Manifold.hull_points((centres[:, :, None] + [thin, thick, thick]).reshape(-1, 3))


def _foot(covered: Floats) -> Manifold:
    """Its edge leans out, so that a blade can get under it."""
    posts = covered[ConvexHull(covered[:, :2]).vertices, None] * [1, 1, 0]
    rings = [posts + _POST * (_FOOT_MARGIN - 0.5), posts + _POST * _FOOT_MARGIN + [0, 0, _FOOT_THICKNESS]]
    return Manifold.hull_points(np.vstack(rings).reshape(-1, 3))
