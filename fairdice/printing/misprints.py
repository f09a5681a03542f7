"""A range of prints of one die: how each differs from its file. Lengths are in mm, in the die's frame.

Most errors move the whole surface, and are taken to first order. Seams, stubs and flare are *marks*: they
count only where they stand out beyond the die's hull.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from trimesh import Trimesh

from fairdice.physics.smoothing import smoothed
from fairdice.printing.pose import Pose
from fairdice.printing.printers import Errors
from fairdice.shapes.hull import Floats, farthest
from fairdice.shapes.polytope import Ints
from fairdice.shapes.surface import on_sphere

SURFACES = ("walls_mm", "bed_face_mm", "overhangs_mm")

_LEVEL = 0.9999  # the cosine from which a facet is level
_BLEND = 0.25  # rad from level, and mm from the bed or the top
_SEAM_SIDES = 7  # tried; a prime, so that they do not all meet like corners
_BLOCK = 2_000_000  # numbers in one array
_MAX_LAYERS = 150
# PrusaSlicer 2.5 puts an aligned seam in a concave corner that turns by this much, sooner than on any ridge.
_HIDING = np.radians(80)
# In the bed's frame: a height of 1%, x against y by 1%, and a skew of 1°, less the turn that comes with it.
_STRAINS = np.array([np.diag([0, 0, 0.01]), np.diag([0.005, -0.005, 0]), np.zeros((3, 3))])
_STRAINS[2, 0, 1] = _STRAINS[2, 1, 0] = np.radians(0.5)


@dataclass(frozen=True, eq=False)
class Bend:
    """Some ways in which the solid moves, and how far each print moves in each way."""

    rises: Floats  # (ways, directions): the change in the height of the centre of mass
    spreads: Floats  # (ways, 3, 3): the change in `Mass.spread`
    amounts: Floats  # (prints, ways)


@dataclass(frozen=True, eq=False)
class Mark:
    """Points of the surface from which plastic stands out."""

    points: Floats
    sizes: Floats  # (prints,)
    ways: Floats  # (k, 3): the unit directions in which it does


@dataclass(frozen=True, eq=False)
class Misprints:
    """Print k comes from the same printer for every die and `copy`. Each copy has its own random errors."""

    pose: Pose
    errors: Errors
    directions: Floats  # (n, 3), towards the table: where the die's height is wanted
    count: int
    seed: int
    copy: int = 0

    @property
    def bends(self) -> dict[str, Bend]:
        return {"scale": self._scale(), "surfaces": self._surfaces(), "faces": self._faces()}

    @cached_property
    def marks(self) -> dict[str, list[Mark]]:
        pose, own = self.pose, np.random.default_rng([self.seed, self.copy, 1])
        on_bed = pose.blank.vertices[self._heights < 1e-3 * self._heights.max()]
        seams, side = (
            self._seams() if any(self.errors.seam_mm) else [],
            own.integers(_SEAM_SIDES, size=self.count),
        )
        blobs, level = self._drawn("seam_mm"), on_sphere(np.arange(8) * np.pi / 4) @ pose.turn
        return {
            "seams": [Mark(points, blobs * (side == index), level) for index, points in enumerate(seams)],
            "stubs": [
                Mark(
                    (top - pose.placing[:, 3]) @ pose.turn,
                    own.uniform(*self.errors.stub_mm, self.count),
                    pose.down[None],
                )
                for top in pose.tops
            ],
            "flare": [] if pose.fins else [Mark(on_bed, self._drawn("flare_mm"), level)],
        }

    @cached_property
    def exposed(self) -> list[str]:
        """The kinds of mark that can stand between the table and a face, or anywhere on a round die."""
        die, kinds = self.pose.die, []
        planes = (self.pose.blank.vertices @ die.normals.T).max(axis=0)
        for name, marks in self.marks.items():
            if marks and (die.hull.arcs or (self.points([name], 0) @ die.normals.T > planes + 1e-3).any()):
                kinds.append(name)
        return kinds

    def points(self, kinds: list[str], index: int, times: float = 1) -> Floats:
        """(n, 3): the tips of one print's marks, made so many `times` as large."""
        marks = [mark for name in kinds for mark in self.marks[name]]
        return np.vstack(
            [(m.points[:, None] + times * m.sizes[index] * m.ways).reshape(-1, 3) for m in marks]
        )

    @cached_property
    def counter(self) -> Floats:
        """How much of each of `_STRAINS` the file has, if it is corrected.

        It undoes the printer's mean ones. Its height also evens the faces' heights, as far as it can, against
        the mean of the layers, walls and overhangs.
        """
        if not self.pose.corrected:
            return np.zeros(len(_STRAINS))
        errors, die = self.errors, self.pose.die
        plain = replace(self, directions=die.normals)
        means = [*(np.mean(getattr(errors, name)) for name in SURFACES), 1]
        rises = means @ plain._surfaces().rises
        slopes = stretches(self.pose)[0] * die.hull.reach(die.normals, die.mass.centre)
        slopes -= slopes.mean()
        evening = slopes @ rises / (slopes @ slopes + 1e-4)  # none, where all faces have one slope
        height, across = np.mean([errors.height_percent, errors.x_against_y_percent], axis=1)
        return -np.array([height + evening, across, errors.mean_skew_degrees])

    def rises(self, marks: list[Mark]) -> Iterator[Floats]:
        """(prints, directions), in blocks of prints: how far the marks that stand out most lift the die."""
        directions = self.directions
        lowest = self.pose.blank.vertices[self._lowest]
        gaps = [((lowest - m.points[farthest(m.points, directions)]) * directions).sum(axis=1) for m in marks]
        for block in np.array_split(np.arange(self.count), 1 + self.count * len(directions) // _BLOCK):
            rises = np.zeros((len(directions), len(block)))
            for mark, gap in zip(marks, gaps, strict=True):
                slope = (directions @ mark.ways.T).max(axis=1)
                near = gap < slope * mark.sizes.max()
                rises[near] = np.maximum(
                    rises[near], np.outer(slope[near], mark.sizes[block]) - gap[near, None]
                )
            yield rises.T

    def _faces(self) -> Bend:
        """Each flat at random, and with it all that lies under it or round it; but not a ball."""
        die, blank = self.pose.die, self.pose.blank
        normals = np.array([flat.normal for flat in die.flats])
        heights = die.hull.reach(normals, die.mass.centre)
        owners = farthest(normals / heights[:, None], blank.triangles_center - die.mass.centre)
        if smoothed(die).hull.arcs:
            owners[(blank.face_normals * normals[owners]).sum(axis=1) < _LEVEL] = -1
        flat_faces = np.array([flat.face if flat.face >= 0 else -2 for flat in die.flats] + [-1])
        offsets = flat_faces[owners] == np.arange(len(die.faces))[:, None]
        own = np.random.default_rng([self.seed, self.copy, 2])
        return self._offset(offsets, own.normal(0, self.errors.face_mm, (self.count, len(offsets))))

    def _drawn(self, name: str) -> Floats:
        random, value = np.random.default_rng([self.seed, *name.encode()]), getattr(self.errors, name)
        if isinstance(value, tuple):
            return random.uniform(value[0], value[1], self.count)
        return random.normal(0, value, self.count)

    def _scale(self) -> Bend:
        mass, strains = self.pose.die.mass, self.pose.turn.T @ _STRAINS @ self.pose.turn
        amounts = [self._drawn(name) for name in ("height_percent", "x_against_y_percent", "skew_degrees")]
        moves, spreads = (
            (self.pose.blank.vertices[self._lowest] - mass.centre) @ strains,
            strains @ mass.spread,
        )
        return Bend(
            (moves * self.directions).sum(axis=2),
            spreads + spreads.transpose(0, 2, 1),
            np.column_stack(amounts) + self.counter + np.array([0, 0, self.errors.mean_skew_degrees]),
        )

    def _surfaces(self) -> Bend:
        blank, layer = self.pose.blank, self.errors.layer_mm
        down, heights = blank.face_normals @ self.pose.down, self._heights[blank.faces].mean(axis=1)
        # A curve that runs into the bed's face, or into a level top, cannot stand out beyond it.
        level = (1 - np.arccos(np.abs(down).clip(0, 1)) / _BLEND).clip(0)
        bed = level * (heights < _BLEND) * (not self.pose.fins)
        top = level * (heights > heights.max() - _BLEND) * (abs(down[heights.argmax()]) > _LEVEL)
        # Steps stand out from a slope by half a layer. A level top comes out a whole number of layers high.
        to_whole = layer * np.round(heights.max() / layer) - heights.max() if layer else 0
        steps = np.abs(down) * (layer / 2 * (1 - bed - top).clip(0) + to_whole * top)
        under = down.clip(0)
        offsets = np.array([np.sqrt((1 - down**2).clip(0)), under * bed, under * (1 - bed), steps])
        amounts = [self._drawn(name) for name in SURFACES]
        return self._offset(offsets, np.column_stack([*amounts, np.ones(self.count)]))

    def _offset(self, offsets: Floats, amounts: Floats) -> Bend:
        """`offsets` (ways, triangles) move each facet outward."""
        blank, mass = self.pose.blank, self.pose.die.mass
        gains, corners = offsets * blank.area_faces / mass.volume, blank.triangles - mass.centre
        middles = (corners + np.roll(corners, 1, axis=1)) / 2
        spreads = np.einsum("tki,tkj->tij", middles, middles) / 3 - mass.spread
        rises = (self._pushes @ offsets.T.astype(float)).T - gains @ corners.mean(axis=1) @ self.directions.T
        return Bend(rises, np.tensordot(gains, spreads, 1), amounts)

    @cached_property
    def _lowest(self) -> Ints:
        return farthest(self.pose.blank.vertices, self.directions)

    @cached_property
    def _pushes(self) -> sparse.csr_array:
        """(directions, triangles): how far a facet that moves by 1 mm lifts the die.

        The lowest vertex follows the planes of its facets. Where over three meet, the levellest count most.
        """
        blank, directions = self.pose.blank, self.directions
        corners = (blank.faces.ravel(), np.repeat(np.arange(len(blank.faces)), 3))
        angles = sparse.csr_array((blank.face_angles.ravel(), corners))[self._lowest].tocoo()
        normals = blank.face_normals[angles.col]
        leans = 1 - (normals * directions[angles.row]).sum(axis=1)
        pulls = normals * (angles.data / (leans + 1e-4) ** 2)[:, None]
        stiffness = np.zeros((len(directions), 3, 3))
        np.add.at(stiffness, angles.row, pulls[:, :, None] * normals[:, None])
        yields = (np.linalg.pinv(stiffness, 1e-9, hermitian=True) @ directions[:, :, None])[angles.row, :, 0]
        return sparse.csr_array(((yields * pulls).sum(axis=1), (angles.row, angles.col)), angles.shape)

    @cached_property
    def _heights(self) -> Floats:
        """Of the vertices, above the lowest."""
        heights = -self.pose.blank.vertices @ self.pose.down
        return heights - heights.min()

    def _seams(self) -> list[Floats]:
        """For each side that the slicer might choose, the seam of each layer: in a groove, if it has one."""
        blank, top = self.pose.blank, self._heights.max()
        ends, hiding = blank.face_adjacency_edges, _hiding(blank, self.pose.down)
        low, high = self._heights[ends].T
        sides = on_sphere(2 * np.pi * (np.arange(_SEAM_SIDES) + 0.1) / _SEAM_SIDES) @ self.pose.turn
        layer, seams = max(self.errors.layer_mm, top / _MAX_LAYERS), []
        for level in np.arange(layer / 2, top, layer):
            crossed = (low < level) != (high < level)
            crossed &= hiding if (crossed & hiding).any() else True
            if crossed.any():
                start, end = blank.vertices[ends[crossed].T]
                points = start + ((level - low[crossed]) / (high - low)[crossed])[:, None] * (end - start)
                seams.append(points[farthest(points, sides)])
        return [np.vstack([own, self._islands(side)]) for side, own in enumerate(np.swapaxes(seams, 0, 1))]

    def _islands(self, side: int) -> Floats:
        """On a sloping face, a numeral leaves small loops in some layers, and each has a seam of its own.

        We take it that a face gets one the more often, the more it slopes; so it was in a sliced d20.
        """
        die, random, points = self.pose.die, np.random.default_rng([self.seed, side]), [np.empty((0, 3))]
        for flat in die.flats if die.lettering and not die.hull.arcs else ():
            if random.random() < abs(flat.normal @ self.pose.down) < _LEVEL:
                points.append(0.7 * flat.outline.mean(axis=0) + 0.3 * random.choice(flat.outline))
        return np.vstack(points)


def stretches(pose: Pose) -> Floats:
    """(strains, faces): the share by which each of `_STRAINS` lengthens the die along each face's normal."""
    normals = pose.die.normals @ pose.turn.T
    return (normals @ _STRAINS * normals).sum(axis=2)


def counter_bend(pose: Pose, errors: Errors) -> Floats:
    """The matrix (3, 3) that corrects a standing die. It keeps the height, which layers would round."""
    strain = np.tensordot(Misprints(pose, errors, pose.die.normals, 1, 0).counter, _STRAINS, 1)
    return (np.eye(3) + strain) / (1 + strain[2, 2])


def _hiding(mesh: Trimesh, down: Floats) -> Floats:
    """Whether each edge makes a sharp concave corner in the layers that cross it."""
    one, other = np.cross(mesh.face_normals[mesh.face_adjacency.T], down)
    turns = np.arctan2(np.abs(np.cross(one, other) @ down), (one * other).sum(axis=1))
    return ~mesh.face_adjacency_convex & (turns > _HIDING)
