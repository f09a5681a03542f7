"""Which way up a die prints fairest.

Most of a printer's errors depend only on how steeply a face looks up or down. So they cancel between
faces that have the same slope on the bed, whatever their size.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from manifold3d import Manifold
from scipy.spatial import ConvexHull
from trimesh import Trimesh
from trimesh.creation import icosphere

from fairdice.errors import InputError
from fairdice.printing.cuts import Cut
from fairdice.printing.engrave import Engraved, engrave
from fairdice.printing.lettering import Lettering
from fairdice.printing.plating.edges import Edges, cap_tips, caps, edges_of, placed, within_bevels
from fairdice.printing.plating.fins import LIFT_MM, fin_tops
from fairdice.printing.printers import PRINTERS, Errors, Printer
from fairdice.shapes.die import NO_FACE, Die, Flat
from fairdice.shapes.hull import LEVEL, Floats, plane_axes, unit_vectors
from fairdice.shapes.made_of import bed_normal
from fairdice.shapes.mesh.solids import around, to_manifold, to_printable, union
from fairdice.shapes.polytope import BOX_NORMALS, convex_mesh

POSES = ("flat", "upright")

_SAFE_OVERHANG = np.cos(np.radians(45))  # a surface that looks down more squarely than this sags
_ALIKE = 0.01  # of the die's surface: faces whose costs differ by less print equally well
_SAME_SLOPE = 0.005  # between cosines; loose enough for a mesh's corners
_STEEP = 0.4  # the cosine within which a face is nearly a wall, as on a d4 or a d8
_LEAST_SCALE = 0.9  # a tiny die keeps its numerals, sooner than hide all its marks
_CLEAR_MM = 0.1  # between a cap and a numeral
_MIN_FOOT_MM2 = 15  # a smaller flat is only a blunted tip, and would come off the bed
# A die that turns by more than this from face to face feels a nozzle's errors so little that fins cost
# more than they gain. It lies between the d8's 71° and the d12's 63°.
_STEADY = np.cos(np.radians(67))


@dataclass(frozen=True, eq=False)
class Pose:
    """How a die stands on the bed. Lengths are in mm."""

    die: Die
    down: Floats  # unit, towards the bed, in the die's own frame
    fins: bool
    guarded: bool = False  # against marks: by caps on its corners if it is on fins, or else by bevels
    corrected: bool = False  # it is written bent against its printer's mean errors
    errors: Errors = PRINTERS["fdm"].errors  # of its printer, which its bevels allow for
    sink: float = PRINTERS["fdm"].sink  # of its faces below any caps

    @property
    def name(self) -> str:
        """One of `POSES`: flat if it lies on a face that gives a result."""
        return "flat" if _is_among(self.down, _results(self.die)) else "upright"

    @property
    def is_capped(self) -> bool:
        return self.guarded and self.fins

    @cached_property
    def blank(self) -> Trimesh:
        """The solid that touches the table, in the die's own frame. Its bevels have no grooves."""
        if not self.guarded:
            return self.die.build_mesh()
        guarded = to_printable(self.with_guards(to_manifold(self.die.build_mesh())))
        return guarded if self.fins else convex_mesh(guarded.vertices)

    @cached_property
    def solid(self) -> Trimesh:
        """The solid that is sliced, with its guards and any open numerals: these take the seams."""
        die = self.die
        if die.lettering and die.material.cut_loss == 1:
            engraved = self.levelled(engrave(die, Lettering.from_record(die.lettering)))
            return to_printable(self.with_guards(engraved.solids[1]))
        return to_printable(self.with_guards(to_manifold(die.build_mesh()))) if self.guarded else self.blank

    @property
    def outside(self) -> Trimesh:
        """The blank, without any sunken faces."""
        return convex_mesh(cap_tips(self.edges, -self.down, self.scale)) if self.is_capped else self.blank

    @property
    def bevel(self) -> float:
        """The share of each face's width that bevels take."""
        if self.fins or not self.guarded:
            return 0.0
        on_faces = (self.blank.face_normals @ self.die.normals.T).max(axis=1) > LEVEL
        return 1 - float(np.sqrt(self.blank.area_faces @ on_faces / self.die.build_mesh().area))

    @cached_property
    def heights(self) -> Floats:
        """Of the blank's vertices, above the lowest."""
        heights = -self.blank.vertices @ self.down
        return heights - heights.min()

    @cached_property
    def scale(self) -> float:
        """Of all but its caps."""
        height = self.die.hull.reach(self.die.normals[:1], np.zeros(3))[0]
        return float(max(1 - self.sink / height, _LEAST_SCALE)) if self.is_capped else 1.0

    def levels(self, normal: Floats) -> bool:
        """Whether the cuts in this face run level, and not square to it, which would leave thin walls."""
        return self.guarded and not self.fins and bool(abs(normal @ self.down) < _STEEP)

    def levelled(self, engraved: Engraved) -> Engraved:
        def leaning(cut: Cut) -> Cut:
            normal = cut.surface.axes[2]
            slope = normal @ self.down
            if not (abs(slope) > _SAME_SLOPE and self.levels(normal)):
                return cut
            return replace(cut, lean=slope * (self.down - slope * normal) / (1 - slope**2))

        cuts = tuple(map(leaning, engraved.cuts))
        return engraved if cuts == engraved.cuts else replace(engraved, cuts=cuts)

    def with_guards(self, body: Manifold, numerals: Sequence[Floats] = ()) -> Manifold:
        """A solid in the die's own frame, as it is printed. No cap covers any of these numerals (n, 3)."""
        if not self.is_capped:
            return body ^ within_bevels(self.edges, -self.down, self.errors) if self.guarded else body
        clear = union(around(np.vstack([own, self.scale * own]), _CLEAR_MM * BOX_NORMALS) for own in numerals)
        return body.scale([self.scale] * 3) + (caps(self.edges, -self.down, self.scale)[0] - clear)

    @cached_property
    def placing(self) -> Floats:
        """The motion (3, 4) that stands the die above the origin. Its turn depends on `down` alone."""
        turn = np.vstack([plane_axes(-self.down.round(6)), -self.down])
        turn[0] = unit_vectors(np.cross(turn[1], turn[2]))
        turn[1] = np.cross(turn[2], turn[0])
        points = self.die.build_mesh().vertices @ turn.T
        low, high = points.min(axis=0), points.max(axis=0)
        return np.column_stack([turn, [*(-(low + high)[:2] / 2), LIFT_MM * self.fins - low[2]]])

    @property
    def turn(self) -> Floats:
        """From the die's frame to the file's (3, 3)."""
        return self.placing[:, :3]

    @cached_property
    def edges(self) -> Edges:
        return edges_of(self.die)

    @cached_property
    def tops(self) -> list[Floats]:
        """The line (n, 3) along which each fin meets the standing die."""
        if not self.fins:
            return []
        flats = [placed(flat.outline, self.placing) for flat in self.die.flats]
        sunk = placed(caps(self.edges, -self.down, self.scale)[1], self.placing) if self.guarded else None
        return fin_tops(
            placed(self.blank.vertices, self.placing), self.edges.placed(self.placing), flats, sunk
        )


@lru_cache(maxsize=32)
def pose_of(die: Die, printer: Printer, pose: str | None = None, fins: bool = False) -> Pose:
    """The pose that prints fairest, or the best that is "flat", "upright", or on `fins`.

    Its direction follows from the blank's shape alone. A die that stands on a flat needs no fins.
    """
    plain = replace(_plain_pose(die, printer, pose, fins), errors=printer.errors, sink=printer.sink)
    if die.material.is_sparse or not is_sharp_isohedron(die):
        return plain
    if printer.name == "resin":  # it has no seams, and stubs cancel between faces of one slope
        return replace(
            plain, guarded=plain.fins and bool(np.ptp(abs(die.normals @ plain.down)) > _SAME_SLOPE)
        )
    # A blank is for its maker to finish.
    return replace(plain, guarded=plain.fins or die.lettering is not None)


def is_sharp_isohedron(die: Die) -> bool:
    """One of ours. A mesh is its maker's design, and is written as it is."""
    if die.is_mesh or die.hull.rounding or die.hull.arcs or any(face.kind != "face" for face in die.faces):
        return False
    areas, heights = [_area(flat) for flat in die.flats], die.hull.reach(die.normals, np.zeros(3))
    return bool(max(np.ptp(areas), np.ptp(heights)) < 1e-6)


def _plain_pose(die: Die, printer: Printer, pose: str | None, fins: bool) -> Pose:
    if fins and pose == "flat":
        raise InputError("Fins hold a die upright, so they do not go with --pose flat. Leave one out.")
    if die.material.is_sparse:
        return _as_weighed(die, pose, fins)
    if pose == "flat":
        return Pose(die, _on_a_face(die), False)
    down = _upright(die)
    if fins and (_is_among(down, _results(die)) or die.hull.ball_radius):
        return Pose(die, _on_a_point(die), True)
    below = max(die.flats, key=lambda flat: flat.normal @ down)
    if below.normal @ down > LEVEL and (below.face != NO_FACE or _area(below) > _MIN_FOOT_MM2):
        return Pose(die, below.normal, fins)
    if fins or pose == "upright" or _gains_from_fins(die, printer):
        return Pose(die, down, True)
    return Pose(die, _on_a_face(die), False)


def _as_weighed(die: Die, pose: str | None, fins: bool) -> Pose:
    """A sparse die's mass depends on which way its layers lie."""
    weighed = Pose(die, bed_normal(die), False)
    if fins or pose not in (None, weighed.name):
        raise InputError(
            f"A die with infill is judged as printed {weighed.name}, so it cannot stand on fins or take "
            f"another pose. Leave out {'--fins' if fins else '--pose'}, or give --infill 1."
        )
    return weighed


def _gains_from_fins(die: Die, printer: Printer) -> bool:
    if die.hull.ball_radius:  # their stubs would lie where it rolls
        return False
    between_faces = np.sort(die.normals @ die.normals.T)[:, -2]
    return printer.name == "resin" or between_faces.max() > _STEADY


def _results(die: Die) -> Floats:
    """The normals of the flats that give a result."""
    return np.array([flat.normal for flat in die.flats if flat.face != NO_FACE])


def _area(flat: Flat) -> float:
    return float(np.cross(flat.outline, np.roll(flat.outline, -1, axis=0)).sum(axis=0) @ flat.normal / 2)


def _is_among(down: Floats, normals: Floats) -> bool:
    return bool((normals @ down).max() > LEVEL)


def _on_a_face(die: Die) -> Floats:
    """The face with much contact and little overhang. Of equals, the lowest in the die's own frame."""
    blank, normals = die.build_mesh(), _results(die)
    areas, costs = blank.area_faces / blank.area, np.empty(len(normals))
    for index, normal in enumerate(normals):
        downward = blank.face_normals @ normal
        sag = ((downward - _SAFE_OVERHANG) / (1 - _SAFE_OVERHANG)).clip(0)
        costs[index] = areas @ np.where(downward > LEVEL, -1, sag)
    return normals[np.where(costs < costs.min() + _ALIKE, normals[:, 2].round(6), np.inf).argmin()]


def _upright(die: Die) -> Floats:
    """Along the axis of symmetry about which the faces have the fewest slopes, and the closest."""
    normals, kinds = die.normals, np.array([face.kind for face in die.faces])
    if die.sectors or list(kinds).count("side") == 1:  # a round side has one axis
        return _on_a_face(die)
    # The hull of the normals has a facet for each corner of the die, and an edge for each edge.
    dual = ConvexHull(np.vstack([normals, 1e-8 * BOX_NORMALS]))
    pairs = dual.points[dual.simplices] + dual.points[np.roll(dual.simplices, 1, axis=1)]
    edges = pairs[np.linalg.norm(pairs, axis=2) > 0.01]
    trials = unit_vectors(np.vstack([dual.equations[:, :3], edges, _results(die)]))

    def unlikeness(down: Floats) -> tuple[float, ...]:
        slopes = normals @ down
        apart = np.diff(np.sort(slopes[np.abs(slopes) < LEVEL]), prepend=-2, append=2) > _SAME_SLOPE
        is_axis = not (apart[1:] & apart[:-1]).any()  # no face is alone at its slope
        steps = sum((np.diff(np.sort(np.abs(slopes[kinds == k]))) > _SAME_SLOPE).sum() for k in set(kinds))
        return steps if is_axis else np.inf, np.ptp(slopes**2).round(2), *down[::-1].round(4)

    return min(trials, key=unlikeness)


def _on_a_point(die: Die) -> Floats:
    """The direction in which the lowest faces, and the numerals opposite them, are steepest."""
    edges = edges_of(die)
    if len(edges.ends):
        sums = np.zeros_like(edges.corners)
        np.add.at(sums, edges.ends, edges.normals.sum(axis=1)[:, None])
        trials, normals = unit_vectors(sums[np.unique(edges.ends)]), edges.normals.reshape(-1, 3)
    else:
        trials, normals = icosphere(4).vertices, die.normals
    return trials[(trials @ np.vstack([normals, -die.normals]).T).max(axis=1).round(6).argmin()]
