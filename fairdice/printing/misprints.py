"""A range of prints of one die: how each differs from its file. Lengths are in mm, in the die's frame.

These errors move the whole surface, and are taken to first order. `marks` has the others.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from fairdice.physics.smoothing import smoothed
from fairdice.printing.pose import Pose
from fairdice.printing.printers import Errors
from fairdice.shapes.catalogue import family_of
from fairdice.shapes.hull import LEVEL, Floats, Ints, farthest

SURFACES = ("walls_mm", "bed_face_mm", "overhangs_mm")

_BLEND = 0.25  # rad from level, and mm from the bed or the top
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
        bends = {"scale": self._scale(), "surfaces": self._surfaces(), "faces": self._faces()}
        return bends | ({"flare": self._flare()} if self.pose.guarded and not self.pose.fins else {})

    @cached_property
    def counter(self) -> Floats:
        """How much of each of `_STRAINS` the file has.

        A capped die's height evens its faces against its printer's mean errors. A corrected one's does too,
        and it undoes the mean strains.
        """
        errors, die, corrected = self.pose.errors, self.pose.die, self.pose.corrected
        if not (corrected or self.pose.is_capped):
            return np.zeros(len(_STRAINS))
        strains = np.array(
            [*np.mean([errors.height_percent, errors.x_against_y_percent], axis=1), errors.mean_skew_degrees]
        )
        means = [*(np.mean(getattr(errors, name)) for name in SURFACES), 1]
        slopes = stretches(self.pose)[0] * die.hull.reach(die.normals, die.mass.centre)
        slopes -= slopes.mean()
        rises = (
            means @ replace(self, errors=errors, directions=die.normals)._surfaces().rises
            + (not corrected) * strains[0] * slopes
        )
        evening = slopes @ rises / (slopes @ slopes + 1e-4)  # none, where all faces have one slope
        return -float(corrected) * strains - [evening, 0, 0]

    def _faces(self) -> Bend:
        """Each flat at random, and with it all that lies under it or round it; but not a ball."""
        die, blank = self.pose.die, self.pose.blank
        normals = np.array([flat.normal for flat in die.flats])
        heights = die.hull.reach(normals, die.mass.centre)
        owners = farthest(normals / heights[:, None], blank.triangles_center - die.mass.centre)
        if smoothed(die).hull.arcs:
            owners[(blank.face_normals * normals[owners]).sum(axis=1) < LEVEL] = -1
        flat_faces = np.array([flat.face if flat.face >= 0 else -2 for flat in die.flats] + [-1])
        offsets = flat_faces[owners] == np.arange(len(die.faces))[:, None]
        own = np.random.default_rng([self.seed, self.copy, 2])
        deviation = self.errors.face_mm and np.hypot(self.errors.face_mm, family_of(die).unevenness_mm)
        return self._offset(offsets, own.normal(0, deviation, (self.count, len(offsets))))

    def _flare(self) -> Bend:
        """Behind a bevel it lifts no face, but it makes that bevel shallower."""
        points, most = self.pose.blank.vertices, max(self.errors.flare_mm[1], 1e-9)
        sideways = np.linalg.norm(np.cross(self.directions, self.pose.down), axis=1)
        rim = (points[self.pose.heights < 1e-3] @ self.directions.T).max(axis=0) + most * sideways
        rises = (rim - (points[self._lowest] * self.directions).sum(axis=1)).clip(0)
        return Bend(rises[None] / most, np.zeros((1, 3, 3)), self._drawn("flare_mm")[:, None])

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
        down, heights = blank.face_normals @ self.pose.down, self.pose.heights[blank.faces].mean(axis=1)
        # A curve that runs into the bed's face, or into a level top, cannot stand out beyond it.
        level = (1 - np.arccos(np.abs(down).clip(0, 1)) / _BLEND).clip(0)
        bed = level * (heights < _BLEND) * (not self.pose.fins)
        top = level * (heights > heights.max() - _BLEND) * (abs(down[heights.argmax()]) > LEVEL)
        # Steps stand out from a slope by half a layer. A level ledge or top lies at a whole number of layers.
        ledge = np.maximum(top, np.abs(down) > LEVEL) * (1 - bed)
        to_whole = layer * np.round(heights / layer) - heights if layer else 0 * heights
        to_whole[top > 0] = to_whole[heights.argmax()]
        steps = np.abs(down) * layer / 2 * (1 - bed - ledge).clip(0) - down * to_whole * ledge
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


def stretches(pose: Pose) -> Floats:
    """(strains, faces): the share by which each of `_STRAINS` lengthens the die along each face's normal."""
    normals = pose.die.normals @ pose.turn.T
    return (normals @ _STRAINS * normals).sum(axis=2)


def counter_bend(pose: Pose) -> Floats:
    """The matrix (3, 3) that corrects a standing die. It keeps the height, which layers would round."""
    strain = np.tensordot(Misprints(pose, pose.errors, pose.die.normals, 1, 0).counter, _STRAINS, 1)
    return (np.eye(3) + strain) / (1 + strain[2, 2])
