"""What it takes for a toss's result to be certain, and which face it then is. All engines stop by this."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairdice.physics.body import Body, Triple, triple
from fairdice.physics.conditions import Table
from fairdice.physics.starts import ENDING, PLACE, SPIN, UP, VELOCITY, Starts, in_body, vectors
from fairdice.shapes.die import NO_FACE
from fairdice.shapes.hull import Floats, on_sphere, plane_axes, unit_vectors
from fairdice.stats.tally import Tally

# An ending is the index of the flat that holds the die, or one of these.
ROLLING = -1  # a coin that can no longer leave its side
AT_REST = -2  # still, but held by no flat's barrier
UNSETTLED = -3
MOVING = -4

# Columns of a trap: the flat's normal (three), the cosine of the lean at which the die would tip off it,
# the energy needed for that, and the rocking energy below which the die only slides on it.
TRAP_COSINE, TRAP_ENERGY, TRAP_ROCKING = 3, 4, 5

# A rolling coin stays on its side once all its other motion is below this share of the barrier.
_WOBBLE_SHARE = 0.25
_SWERVE_SHARE = 0.8  # of the swerve that would lift a rim
# On a slippery table a die slides and spins on its last face for long. Its *rocking energy* leaves
# out the slide, and the spin that its angular momentum locks up. The drag acts as a tilt of gravity,
# so the face is certain once that energy is well below the barrier that is left. These margins are
# tested toss for toss against following the die to rest.
_DRAG_MARGIN = 1.5
_ROCKING_SHARE, _ROCKING_SHARE_ON_RIM = 0.5, 0.8
# A round die that spins fast on a flat rises off it, like a tippe top. So only this much of its spin is
# left out, over the energy that would tip it.
_LOCKED_ON_RIM = 2.0
_LIVELIEST_SLIDE = 0.8  # restitution; above it the drag can pump the rocking up
STILL_ENERGY = 0.01  # a die with more kinetic energy is not at rest
_MAX_TRAPS = 256  # on a finely faceted mesh, the later and shallower flats are left to AT_REST
_RING = on_sphere(np.linspace(0, 2 * np.pi, 64, endpoint=False))[:, :2]
_WIDEST_CREASE, _ON_RIM = 0.2, 1e-3  # rad of lean
_SPECKS = 0.01  # of all directions
_AT_THE_WALL, _UPRIGHT = 0.03, 0.05  # a gap; and the sine of a lean


class Side(NamedTuple):
    """A coin's round side, in the body frame."""

    axis: Triple
    moment: float  # of inertia, about the axis
    radius: float
    offset: Triple  # of the centre of mass from the axis
    max_lean: float  # sine of the axis's tilt at which the coin would fall on an end
    barrier: float  # the energy that it needs for that
    max_wobble: float  # the energy, rolling aside, below which it stays on its side
    max_swerve: float  # speed × rate of turning
    slide_weight: float  # 0 if the table is too slippery to trip a coin that slides along its axis, or 1
    slowing: float  # as it rolls


class Stops(NamedTuple):
    """What the stop rules are told."""

    traps: Floats  # a row a flat
    side: Side | None
    inertia: Triple
    friction: float
    rolling_friction: float
    wall: float
    max_locked: float  # the most energy of spin that the rocking energy leaves out
    # With no friction a die keeps its slide and, with no rolling friction either, its momentum about the
    # vertical. If they hold more energy than this, it can never settle. With friction, infinite.
    endless_energy: float
    max_energy: float  # far more than the throw gives


@dataclass(frozen=True, eq=False)
class Endings:
    body: Body
    stops: Stops
    trap_faces: NDArray[np.int64]
    least_climb: float  # the energy that tips the die off its least stable face

    @classmethod
    def of(cls, body: Body, table: Table, starts: Starts) -> "Endings":
        basins, side = _basins(body), _side(body, table)
        highest = float(basins.pivots.max() - basins.heights.min())
        stops = Stops(
            _traps(body, basins, table),
            side,
            triple(body.inertia),
            table.friction,
            table.rolling_friction,
            body.wall(table),
            max_locked=_LOCKED_ON_RIM * basins.least_climb if body.die.hull.arcs else math.inf,
            endless_energy=math.inf if table.friction else max(highest, STILL_ENERGY),
            max_energy=10 * (starts.height + starts.speed**2 + 10 * starts.spin**2),
        )
        side_climb = max(side.max_wobble - side.radius, 0.0) if side else math.inf
        return cls(body, stops, basins.faces, min(basins.least_climb, side_climb))

    def faces(self, tosses: Floats) -> NDArray[np.int64]:
        """The face, or NO_FACE, of each finished toss. The last state matters only off the flats."""
        die, endings = self.body.die, tosses[:, ENDING].astype(np.intp)
        faces = np.append(self.trap_faces, [NO_FACE] * -MOVING)[endings]
        rolls_for_ever = len(die.sectors) > 1 and not self.stops.rolling_friction
        if (side := self.stops.side) and not rolls_for_ever:
            rolling = endings == ROLLING
            faces[rolling] = (
                die.sectors[0] if len(die.sectors) == 1 else self._roll_out(tosses[rolling], side)
            )
        if (resting := endings == AT_REST).any():
            down = self.body.die_directions(-vectors(tosses[resting], UP))
            under = die.face_under(down)
            leaning = np.isin(under, die.sectors) & (np.abs(down[:, 2]) > _UPRIGHT)
            faces[resting] = np.where(leaning & self._at_the_wall(tosses[resting]), NO_FACE, under)
        return faces

    def tally(self, tosses: Floats, steps: int) -> Tally:
        faces = self.faces(tosses)
        counts = np.bincount(faces - NO_FACE, minlength=len(self.body.die.faces) + 1)[1:]
        faceless = tosses[np.flatnonzero(faces == NO_FACE)]
        stopped = faceless[(faceless[:, ENDING] == AT_REST) | (faceless[:, ENDING] >= 0)]
        cocked = int(self._at_the_wall(stopped).sum())
        return Tally(tuple(counts.tolist()), len(faceless) - len(stopped), len(stopped), steps, cocked)

    def _at_the_wall(self, tosses: Floats) -> NDArray[np.bool_]:
        body, place = self.body, in_body(tosses, vectors(tosses, PLACE) * [1, 1, 0])
        if not (self.stops.wall and len(tosses)):
            return np.zeros(len(tosses), bool)
        gap = _AT_THE_WALL + 0.5 / self.stops.wall  # it curves towards a long die
        reach = body.die.hull.reach(body.die_directions(unit_vectors(place)), body.die.mass.centre)
        return np.linalg.norm(place, axis=1) + reach / body.reach_mm > self.stops.wall - gap

    def _roll_out(self, tosses: Floats, side: Side) -> NDArray[np.int64]:
        """The sector on which a rolling coin stops: where resistance has used up its energy."""
        resistance = self.stops.rolling_friction
        up, spin = (vectors(tosses, column).astype(float) for column in (UP, SPIN))
        velocity = in_body(tosses, vectors(tosses, VELOCITY))
        ahead = np.cross(side.axis, up)
        ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
        level_up = np.cross(ahead, side.axis)
        # Any slip left keeps the angular momentum about the line of contact.
        momentum = side.moment * (spin @ side.axis) + side.radius * (velocity * ahead).sum(axis=1)
        ahead *= np.where(momentum < 0, -1.0, 1.0)[:, None]
        above, before = level_up @ side.offset, ahead @ side.offset
        energy = momentum**2 / (2 * (side.moment + side.radius**2)) + above
        turn = energy / resistance
        for _ in range(30 if any(side.offset) else 0):  # each pass at least halves the error
            turn = (energy - above * np.cos(turn) + before * np.sin(turn)) / resistance
        down = ahead * np.sin(turn)[:, None] - level_up * np.cos(turn)[:, None]
        return self.body.die.face_under(self.body.die_directions(down))


class _Basins(NamedTuple):
    """Round each flat, before any rounding of the edges."""

    normals: Floats
    faces: NDArray[np.int64]
    heights: Floats  # of the centre of mass, at rest
    pivots: Floats  # the height that it must reach to leave
    leans: Floats  # rad: it cannot leave at a lesser lean
    least_climb: float


@lru_cache(maxsize=8)  # one die is often tossed on many tables
def _basins(body: Body) -> _Basins:
    """To leave, the centre of mass must pass over the ring of the points that touch at a slight lean.

    That ring spans any crease. A face that is bent by a micron is two flats, but holds a die as before.
    """
    die, flats = body.die, body.die.flats[:_MAX_TRAPS]
    every = np.array([flat.normal for flat in die.flats])
    owners = die.face_under(every)
    normals, faces = every[: len(flats)], owners[: len(flats)]
    nearest_other = np.arccos(
        np.where(faces[:, None] == owners, -1, normals @ every.T).max(axis=1).clip(max=1)
    )
    tilts = np.minimum(nearest_other / 2, _ON_RIM if die.hull.arcs else _WIDEST_CREASE)
    sideways = _RING @ plane_axes(normals)
    downs = unit_vectors(normals[:, None] + np.tan(tilts)[:, None, None] * sideways)
    core = replace(die.hull, rounding=0.0)
    rings = body.points(core.support(downs.reshape(-1, 3))).reshape(downs.shape)
    heights = core.reach(normals, die.mass.centre) / body.reach_mm
    normals = body.directions(normals)
    # Seen from the centre of mass, on the plane that lies at 1 along the normal.
    seen = rings / np.einsum("fsk,fk->fs", rings, normals).clip(1e-6)[..., None] - normals[:, None]
    ahead = np.roll(seen, -1, axis=1)
    turns = np.arctan2(np.einsum("fsk,fk->fs", np.cross(seen, ahead), normals), (seen * ahead).sum(axis=2))
    surrounds = np.abs(turns.sum(axis=1)) > np.pi
    pivots = np.maximum(surrounds * _distance_to(rings), heights)
    leans = np.minimum(np.arctan(_distance_to(seen)), np.arccos(heights / pivots))
    # A few specks of no face, such as a barrel's tips, catch too few tosses to set the engine's steps.
    counted = (faces != NO_FACE) | ((1 - np.cos(leans[faces == NO_FACE])).sum() / 2 > _SPECKS)
    least_climb = min(((pivots - heights)[faces == face].max() for face in set(faces[counted])), default=0)
    return _Basins(normals, faces, heights, pivots, leans, float(least_climb))


def _distance_to(rings: Floats) -> Floats:
    """From the origin to each closed line (rings, points, 3)."""
    sides = np.roll(rings, -1, axis=1) - rings
    along = -(rings * sides).sum(axis=2) / (sides**2).sum(axis=2).clip(1e-30)
    return np.linalg.norm(rings + along.clip(0, 1)[..., None] * sides, axis=2).min(axis=1)


def _traps(body: Body, basins: _Basins, table: Table) -> Floats:
    rounding = body.die.hull.rounding / body.reach_mm
    leans = basins.leans - _DRAG_MARGIN * np.arctan(table.friction * (1 + rounding / basins.heights))
    slides = (leans > 0) & (table.friction > 0) & (table.restitution <= _LIVELIEST_SLIDE)
    share = _ROCKING_SHARE_ON_RIM if body.die.hull.arcs else _ROCKING_SHARE
    rocking = slides * (basins.heights + rounding + share * basins.pivots * (1 - np.cos(leans)))
    return np.column_stack([basins.normals, np.cos(basins.leans), basins.pivots + rounding, rocking])


def _side(body: Body, table: Table) -> Side | None:
    die, reach = body.die, body.reach_mm
    if not die.sectors:
        return None
    axis = body.directions(np.array([0.0, 0.0, 1.0]))
    offset = body.directions(die.mass.centre * [1, 1, 0]) / reach
    lopsided = float(np.linalg.norm(offset))
    if len(die.sectors) > 1 and (not table.friction or 0 < table.rolling_friction <= 2 * lopsided):
        return None  # it may rock back, or only slide: toss it to the end
    core, rounding = die.hull.arcs[0].radius / reach, die.hull.rounding / reach
    half_length = min(abs(arc.centre[2] - die.mass.centre[2]) for arc in die.hull.arcs) / reach
    pivot = math.hypot(core, half_length)
    max_wobble = core + rounding + _WOBBLE_SHARE * (pivot - core) - lopsided
    moment, radius = float(axis**2 @ body.inertia), core + rounding
    drag = 2 * _DRAG_MARGIN * table.friction * radius  # the lever by which a slide along its axis tips it
    slippery = drag < half_length and table.restitution <= _LIVELIEST_SLIDE
    max_swerve = _SWERVE_SHARE * (half_length - slippery * drag / 2) * radius / (moment + radius**2)
    return Side(
        triple(axis),
        moment,
        float(radius),
        triple(offset),
        max_lean=float(half_length / pivot),
        barrier=float(pivot + rounding - lopsided),
        max_wobble=float(max_wobble),
        max_swerve=float(max_swerve),
        slide_weight=float(not slippery),
        slowing=float(table.rolling_friction * radius / (moment + radius**2)),
    )
