"""A die's edges, and what runs along them. Lengths are in mm.

Bumpers are beads that guard them until they are sanded off. Bevels and caps keep a printer's marks from
touching the table. Every edge or corner has one, so the die keeps its symmetry.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from manifold3d import Manifold
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from fairdice.printing.printers import Errors
from fairdice.shapes.die import Die
from fairdice.shapes.hull import LEVEL, Floats, Ints, unit_vectors
from fairdice.shapes.mesh.solids import union
from fairdice.shapes.polytope import intersect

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
_TIP_MM = 1.1  # off a tetrahedron's points: about where the floors of its grooves meet
_GROOVE = 0.9  # of a bevel's width
_CAP_MM, _CAP_SHARE = 1.8, 0.2  # a cap's length along an edge: at most this, and this share of it
_LEDGE_MM = 0.5  # by which a cap would rise past its ledge, which is the wider for it
_UNDERCUT_MM = 0.5  # of a dodecahedron's steps, near a ledge: it sharpens their corners in each layer
_PAST_A_CAP = 0.5  # seen from above: where a fin starts, so that its flank misses the cap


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


def within_bevels(edges: Edges, up: Floats, errors: Errors) -> Manifold:
    """A die round the origin, with a bevel on each edge, and less what the printer will add on average.

    Each bevel that rises from the bed has a right-angled groove, into which the slicer puts its seams.
    """
    faces, ends = np.unique(edges.normals.reshape(-1, 3).round(9), axis=0), edges.corners[edges.ends]
    outward, ways = unit_vectors(edges.normals.sum(axis=1)), unit_vectors(ends[:, 1] - ends[:, 0])
    sines = np.linalg.norm(edges.normals[:, 0] - edges.normals[:, 1], axis=1) / 2
    depths = np.minimum(_BEVEL_DEPTH, _BEVEL_WIDTH * sines)
    normals = np.vstack([faces, outward])
    rises = normals @ up
    insets = np.abs(rises) * errors.layer_mm / 2 - rises.clip(max=0) * np.mean(errors.overhangs_mm)
    insets *= np.abs(rises) < LEVEL
    insets[len(faces) :] += depths
    offsets = (edges.corners @ normals.T).max(axis=0) - insets
    if (faces @ up).max() < LEVEL:  # grooves would split a point on top into prongs, so all points are cut
        tips = unit_vectors(edges.corners)
        normals = np.vstack([normals, tips])
        offsets = np.r_[offsets, (edges.corners * tips).sum(axis=1) - _TIP_MM]
    corners = intersect(normals, offsets).corners
    # Only the faces' own corners are kept, so that no groove cuts one off.
    on_faces = (corners @ faces.T > offsets[: len(faces)] - 1e-6).any(axis=1)
    grooves = []
    for at in np.flatnonzero(np.abs(ways @ up) > 0.05):
        across = np.cross(ways[at], outward[at])
        rims = corners[corners @ outward[at] > offsets[len(faces) + at] - 1e-6] @ across
        half, middle = _GROOVE * np.ptp(rims) / 2, (rims.min() + rims.max()) / 2 - ends[at, 0] @ across
        floor = ends[at] + middle * across - (insets[len(faces) + at] + half) * outward[at]
        section = 2 * half * np.array([[0, 0, 0], outward[at] + across, outward[at] - across])
        grooves.append(Manifold.hull_points(np.vstack(floor[:, None] + section)))
    # The face on the bed is drawn in by its flare.
    on_bed, sides = corners @ up < (corners @ up).min() + 1e-6, faces[np.abs(faces @ up) < LEVEL]
    spokes = corners[on_bed] - corners[on_bed].mean(axis=0)
    apothem = ((spokes @ sides.T).max(axis=0) / np.linalg.norm(np.cross(sides, up), axis=1)).min()
    corners[on_bed] -= spokes * min(np.mean(errors.flare_mm) / apothem, 0.5)
    return Manifold.hull_points(corners[on_faces] * (1 + 1e-6)) - union(grooves)


def cap_tips(edges: Edges, up: Floats, scale: float) -> Floats:
    """The die's corners (n, 3), but for a dodecahedron's poles, which sink half as far as its faces.

    A pole takes a stub or a seam that no step can hide. A regular pentagon lies flat without that corner.
    """
    corners, spans = edges.corners, np.linalg.norm(np.diff(edges.corners[edges.ends], axis=1), axis=2)
    is_dodecahedron = (len(corners), len(spans)) == (20, 30) and np.ptp(spans) < 1e-6
    is_pole = np.linalg.norm(np.cross(corners, up), axis=1, keepdims=True) < 1e-3
    return np.where(is_dodecahedron & is_pole, (1 + scale) / 2, 1) * corners


def caps(edges: Edges, up: Floats, scale: float) -> tuple[Manifold, Floats]:
    """The corners of a die round the origin, which stand proud once the rest of it is shrunk by `scale`.

    Also the ends (k, 2, 3) of each edge's bare part. A cap ends in a sharp step, into which the slicer puts
    its seams. Where that would leave a tip sticking up or hanging down, it ends in a level ledge.
    """
    ends = edges.corners[edges.ends]
    runs, heights = ends[:, ::-1] - ends, ends @ up
    ways, spans = unit_vectors(runs), np.linalg.norm(runs, axis=2)
    lengths, climbs = np.minimum(_CAP_MM, _CAP_SHARE * spans), ways @ up * np.sign(heights.round(6))
    ledges = np.where(climbs > 0.05, np.abs(heights) + lengths * climbs, np.inf)
    has_ledge, climbs = np.isfinite(ledges), climbs.clip(0.05)
    to_the_rest = lengths + has_ledge * (1 - scale) * np.abs(heights) / climbs  # where a ledge meets it
    reaches = np.minimum(to_the_rest + has_ledge * _LEDGE_MM / climbs, 0.45 * spans)[..., None]
    tips = cap_tips(edges, up, scale)
    rims = tips[edges.ends] + reaches * unit_vectors(tips[edges.ends[:, ::-1]] - tips[edges.ends])
    roots = (1.05 * scale - 0.05) * ends + reaches * ways  # just inside, so that no two surfaces coincide
    roots -= (tips != edges.corners).any() * _UNDERCUT_MM * has_ledge[..., None] * ways
    solids = []
    for at in np.unique(edges.ends):
        own, corner = edges.ends == at, tips[at]
        cap, ledge = Manifold.hull_points(np.vstack([corner, rims[own], roots[own]])), ledges[own].min()
        solids.append(cap.trim_by_plane(-up * np.sign(corner @ up), -ledge) if np.isfinite(ledge) else cap)
    bare = to_the_rest + ~has_ledge * _PAST_A_CAP / np.linalg.norm(np.cross(ways, up), axis=2).clip(0.1)
    return union(solids), scale * ends + np.minimum(bare, 0.45 * spans)[..., None] * ways
