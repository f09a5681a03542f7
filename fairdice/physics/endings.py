"""When a toss's result can no longer change, and which face it then is. Both engines stop by this."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairdice.physics.body import Body
from fairdice.physics.conditions import Table
from fairdice.shapes.die import NO_FACE
from fairdice.shapes.hull import Floats
from fairdice.shapes.polytope import plane_axes, unit_vectors
from fairdice.shapes.surface import on_sphere
from fairdice.stats.tally import Tally

# An ending is the index of the flat that holds the die, or one of these.
ROLLING = -1  # a coin that can no longer leave its side
AT_REST = -2  # still, but held by no flat's barrier
MOVING = -3

# Columns of a trap: the flat's normal (three), the cosine of the lean at which the die would tip off it,
# the energy needed for that, and the rocking energy below which the die only slides on it.
TRAP_NORMAL, TRAP_COSINE, TRAP_ENERGY, TRAP_ROCKING = 0, 3, 4, 5
TRAP_COLUMNS = 6

# A rolling coin stays on its side once all its other motion is below this share of the barrier.
_WOBBLE_SHARE = 0.25
_SWERVE_SHARE = 0.8  # of the swerve that would lift a rim
HARMLESS_TURN = 0.9  # of the energy of its turning about the vertical; the rest could help to stand it up
# On a slippery table a die slides and spins on its last face for long. Its *rocking energy* leaves
# out the slide, and the spin that its angular momentum locks up. The drag acts as a tilt of gravity,
# so the face is certain once that energy is well below the barrier that is left. These margins are
# tested toss for toss against following the die to rest.
_DRAG_MARGIN = 1.5
_ROCKING_SHARE, _ROCKING_SHARE_ON_RIM = 0.5, 0.8
# A ball that spins fast on a flat rises off it, like a tippe top. So only this much of its spin is left
# out, over the energy that would tip it.
_LOCKED_ON_BALL = 2.0
_LIVELIEST_SLIDE = 0.8  # restitution; above it the drag can pump the rocking up
STILL_ENERGY = 0.01  # a die with more kinetic energy is not at rest
_MAX_TRAPS = 256  # on a finely faceted mesh, the later and shallower flats are left to AT_REST
_RING = on_sphere(np.linspace(0, 2 * np.pi, 64, endpoint=False))[:, :2]
_WIDEST_CREASE, _ON_RIM = 0.2, 1e-3  # rad of lean
_SPECKS = 0.01  # of all directions


@dataclass(frozen=True, eq=False)
class Side:
    """A coin's round side, in the body frame."""

    axis: Floats
    moment: float  # of inertia, about the axis
    radius: float
    offset: Floats  # of the centre of mass from the axis
    max_lean: float  # sine of the axis's tilt at which the coin would fall on an end
    barrier: float  # the energy, rolling aside, below which it stays on its side
    max_swerve: float  # speed × rate of turning
    slide_weight: float  # 0 if the table is too slippery to trip a coin that slides along its axis; else 1


@dataclass(frozen=True, eq=False)
class Endings:
    body: Body
    table: Table
    traps: Floats  # a row a flat
    trap_faces: NDArray[np.int64]
    least_climb: float  # the energy that tips the die off its least stable face
    side: Side | None
    max_locked: float  # the most energy of spin that the rocking energy leaves out
    # With no friction a die keeps its slide and, with no rolling friction either, its momentum about the
    # vertical. If they hold more energy than this, it can never settle. With friction, infinite.
    endless_energy: float

    @classmethod
    def of(cls, body: Body, table: Table) -> "Endings":
        basins = _basins(body)
        traps, least_climb = _traps(body, basins, table), basins.least_climb
        highest = basins.pivots.max() - basins.heights.min()
        endless = math.inf if table.friction else max(float(highest), STILL_ENERGY)
        max_locked = _LOCKED_ON_BALL * least_climb if body.die.hull.ball_radius else math.inf
        return cls(body, table, traps, basins.faces, least_climb, _side(body, table), max_locked, endless)

    def is_endless(self, up: Floats, velocity: Floats, spin: Floats) -> bool:
        locked = (
            0
            if self.table.rolling_friction
            else (up * spin @ self.body.inertia) ** 2 / self.body.inertia.max()
        )
        return bool(velocity @ velocity - (up @ velocity) ** 2 + locked > 2 * self.endless_energy)

    def certain(self, up: Floats, velocity: Floats, spin: Floats, height: Floats) -> NDArray[np.int64]:
        """The ending, or MOVING, of each state: vectors (n, 3) in the body frame, and heights (n,)."""
        energy = height + ((velocity**2).sum(axis=1) + spin**2 @ self.body.inertia) / 2
        climb, momentum = (up * velocity).sum(axis=1), (up * spin) @ self.body.inertia
        locked = np.minimum(momentum**2 / self.body.inertia.max() / 2, self.max_locked)
        rocking = height + (climb**2 + spin**2 @ self.body.inertia) / 2 - locked
        held = (energy[:, None] < self.traps[:, TRAP_ENERGY]) | (
            rocking[:, None] < self.traps[:, TRAP_ROCKING]
        )
        held &= -up @ self.traps[:, :3].T > self.traps[:, TRAP_COSINE]
        endings = np.where(held.any(axis=1), held.argmax(axis=1), MOVING)
        if side := self.side:
            slide, roll, turn = velocity @ side.axis, spin @ side.axis, (up * spin).sum(axis=1)
            harmless = side.moment * roll**2 + HARMLESS_TURN * momentum * turn - side.slide_weight * slide**2
            wobble = height + (climb**2 + spin**2 @ self.body.inertia - harmless) / 2
            swerve = np.maximum(np.linalg.norm(velocity, axis=1), side.radius * np.abs(roll)) * np.abs(turn)
            steady = (wobble < side.barrier) & (swerve < side.max_swerve)
            endings[steady & (np.abs(up @ side.axis) < side.max_lean)] = ROLLING
        return endings

    def faces(
        self, endings: NDArray[np.integer], up: Floats, velocity: Floats, spin: Floats
    ) -> NDArray[np.int64]:
        """The face, or NO_FACE, of each finished toss. The last state matters only off the flats."""
        faces = np.append(self.trap_faces, [NO_FACE] * 3)[endings]
        if (rolling := endings == ROLLING).any():
            down = self._roll_out(up[rolling], velocity[rolling], spin[rolling])
            faces[rolling] = self.body.die.face_under(self.body.die_directions(down))
        if (resting := endings == AT_REST).any():
            faces[resting] = self.body.die.face_under(self.body.die_directions(-up[resting]))
        return faces

    def tally(
        self, endings: NDArray[np.integer], up: Floats, velocity: Floats, spin: Floats, steps: int
    ) -> Tally:
        if len(self.body.die.sectors) > 1 and not self.table.rolling_friction:
            endings = np.where(endings == ROLLING, MOVING, endings)  # it rolls on for ever
        faceless, *counts = np.bincount(
            self.faces(endings, up, velocity, spin) - NO_FACE, minlength=len(self.body.die.faces) + 1
        ).tolist()
        unsettled = int((endings == MOVING).sum())
        return Tally(tuple(counts), unsettled, faceless - unsettled, steps)

    def _roll_out(self, up: Floats, velocity: Floats, spin: Floats) -> Floats:
        """Which way is down when a rolling coin stops: where resistance has used up its energy."""
        side, resistance = self.side, self.table.rolling_friction
        assert side is not None
        if len(self.body.die.sectors) == 1:
            return -up
        ahead = np.cross(side.axis, up)
        ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
        level_up = np.cross(ahead, side.axis)
        # Any slip left keeps the angular momentum about the line of contact.
        momentum = side.moment * (spin @ side.axis) + side.radius * (velocity * ahead).sum(axis=1)
        ahead *= np.where(momentum < 0, -1.0, 1.0)[:, None]
        above, before = level_up @ side.offset, ahead @ side.offset
        energy = momentum**2 / (2 * (side.moment + side.radius**2)) + above
        turn = energy / resistance
        for _ in range(30 if side.offset.any() else 0):  # each pass at least halves the error
            turn = (energy - above * np.cos(turn) + before * np.sin(turn)) / resistance
        return ahead * np.sin(turn)[:, None] - level_up * np.cos(turn)[:, None]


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
    sideways = _RING @ np.array([plane_axes(normal) for normal in normals])
    downs = unit_vectors(normals[:, None] + np.tan(tilts)[:, None, None] * sideways)
    core = replace(die.hull, rounding=0.0)
    rings = body.points(core.support(downs.reshape(-1, 3))).reshape(downs.shape)
    heights = core.reach(normals, die.mass.centre) / body.reach_mm
    normals, sides = body.directions(normals), np.roll(rings, -1, axis=1) - rings
    spans, lengths = np.cross(rings, sides), np.linalg.norm(sides, axis=2)
    real = lengths > 1e-9
    areas = np.linalg.norm(spans, axis=2)
    pivots = np.where(real, areas / (lengths + 1e-300), 1).min(axis=1)
    sines = np.where(real, np.einsum("fsk,fk->fs", spans, normals) / (areas + 1e-300), 1).min(axis=1)
    pivots = np.where(real.any(axis=1) & (sines > 0), np.maximum(pivots, heights), heights)
    leans = np.minimum(np.arcsin(sines.clip(0, 1)), np.arccos(heights / pivots))
    # A few specks of no face, such as a barrel's tips, catch too few tosses to set the engine's steps.
    counted = (faces != NO_FACE) | ((1 - np.cos(leans[faces == NO_FACE])).sum() / 2 > _SPECKS)
    least_climb = min(((pivots - heights)[faces == face].max() for face in set(faces[counted])), default=0)
    return _Basins(normals, faces, heights, pivots, leans, float(least_climb))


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
    barrier = core + rounding + _WOBBLE_SHARE * (pivot - core) - lopsided
    moment, radius = float(axis**2 @ body.inertia), core + rounding
    max_swerve = _SWERVE_SHARE * half_length * radius / (moment + radius**2)
    slippery = (
        2 * _DRAG_MARGIN * table.friction * radius < half_length and table.restitution <= _LIVELIEST_SLIDE
    )
    return Side(axis, moment, radius, offset, half_length / pivot, barrier, max_swerve, float(not slippery))
