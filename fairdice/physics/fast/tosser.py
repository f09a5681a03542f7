"""The fast engine, and how long its steps are. experiments/step_size.py measures what they cost."""

import math
from copy import copy
from itertools import count
from typing import NamedTuple

import numpy as np

from fairdice.physics.body import MANY_CORNERS, NOISE_DECIMALS, Body, shape_kind, triple
from fairdice.physics.conditions import Table, Throw
from fairdice.physics.fast.kernel import toss_all
from fairdice.physics.fast.landing import SCRATCH_ROWS
from fairdice.physics.fast.lanes import WIDTH
from fairdice.physics.fast.lookup import NO_LOOKUP, build_lookup
from fairdice.physics.fast.model import FLAT_COLUMNS, STATE_ROWS, Dynamics, Polytope, Round
from fairdice.physics.tosser import Engine
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats


class _Step(NamedTuple):
    hop: float  # the speed of the hops that stand for lasting contact; each takes about twice this long
    # The most hop, over the root of the energy that tips the die. A near-ball spins long over shallow faces.
    hop_per_climb: float
    max_turn: float  # rad
    leap_turn: float = 0.0  # rad
    rolling_weight: float = 0.0


# On a slippery table, and on one that grips. A polytope's long steps err only where it grips; a ball's only
# where it slips and grips again on every flat's rim, which moves a face's share by up to 5%.
_STEPS = {
    "polyhedron": (_Step(0.075, 0.4, 0.55), _Step(0.04, 0.22, 0.3)),
    "many-cornered": (_Step(0.075, 0.25, 0.3), _Step(0.04, 0.19, 0.3)),
    "coin": (_Step(0.03, 0.4, 0.24, 0.3), _Step(0.03, 0.4, 0.24, 0.3)),
    "ball": (_Step(0.02, 0.4, 0.15, 0.275, 9.9), _Step(0.04, 0.4, 0.3, 0.55, 2.5)),
}
_SLIPPERY, _GRIPPING = 0.125, 0.25  # friction
_MIN_HOP = 0.01
_FREE_TURN, _MAX_FREE_TURN = 0.6, 1.0  # rad
_FLIGHT_ERROR = 3e-4
_STEPS_A_ROUND = 8  # between two checks for finished tosses
_OUT_OF_REACH = 1e9
NO_TRACE = np.empty((0, STATE_ROWS))


def _dynamics(body: Body, table: Table, least_climb: float, step_scale: float) -> Dynamics:
    kind, inertia, gyroscopic = shape_kind(body.die), body.inertia, body.gyroscopic
    if kind == "round":
        kind = "coin" if body.die.sectors else "ball"
    limits = zip(*_STEPS[kind], strict=True)
    step = _Step(*(float(np.interp(table.friction, (_SLIPPERY, _GRIPPING), each)) for each in limits))
    # A hop must hold far less energy than it takes to tip the die off a face.
    hop = min(step.hop, max(step.hop_per_climb * math.sqrt(least_climb), _MIN_HOP))
    free_turn, passes = _flight_step(float(np.abs(gyroscopic).max()))
    return Dynamics(
        inertia=triple(inertia),
        inverse_inertia=triple(1 / inertia),
        gyroscopic=triple(gyroscopic),
        restitution=table.restitution,
        friction=table.friction,
        rolling_friction=table.rolling_friction,
        wall=body.wall(table),
        hop=hop * step_scale,
        max_turn=step.max_turn * step_scale,
        free_turn=free_turn * step_scale,
        leap_turn=step.leap_turn * step_scale,
        rolling_weight=step.rolling_weight,
        midpoint_passes=passes,
    )


def _flight_step(wobble: float) -> tuple[float, int]:
    """The turn (rad) of a step in free flight, and the midpoint rule's passes.

    `wobble` is the largest gyroscopic factor, at most 1. Each pass shrinks the error by half the turn times
    that, to a power of at least 1.5. So a die with more even inertia flies in longer steps and fewer passes.
    """
    turn = _FREE_TURN / max(wobble, _FREE_TURN / _MAX_FREE_TURN)
    return turn, next(n for n in count() if (wobble * turn / 2) ** (1.5 * n + 1) < _FLIGHT_ERROR)


class FastTosser(Engine):
    """`plain` tosses one die at a time in float64 and scans every corner: the path to compare with."""

    def __init__(
        self, die: Die, table: Table, throw: Throw, step_scale: float = 1.0, plain: bool = False
    ) -> None:
        super().__init__(die, table, throw)
        self._plain = plain
        self._number: type = np.float64 if plain else np.float32
        self.dynamics = _dynamics(self.body, table, self.endings.least_climb, step_scale)
        self.surface = self._surface()
        self.toss(0, 0, 0)  # compile now, so that tossing can be timed alone

    def run(self, tosses: Floats, trace: Floats = NO_TRACE) -> int:
        rows = _aligned_zeros(STATE_ROWS + SCRATCH_ROWS, 1 if self._plain else WIDTH, self._number)
        state, scratch, steps_a_round = (
            rows[:STATE_ROWS],
            rows[STATE_ROWS:],
            1 if len(trace) else _STEPS_A_ROUND,
        )
        return toss_all(self.surface, self.dynamics, self.stops, tosses, state, scratch, steps_a_round, trace)

    def _run_with_places(self, tosses: Floats) -> None:
        walled = copy(self)
        walled.dynamics = self.dynamics._replace(wall=self.dynamics.wall or _OUT_OF_REACH)
        walled.run(tosses)

    def _table(self, rows: Floats | list[list[float]], columns: int) -> Floats:
        return np.array(rows, self._number, order="C").reshape(-1, columns)

    def _surface(self) -> Polytope | Round:
        body, hull, reach = self.body, self.body.die.hull, self.body.reach_mm
        corners, rounding = body.points(hull.corners), hull.rounding / reach
        if not hull.arcs:
            is_large = len(corners) > MANY_CORNERS and not self._plain
            lookup = build_lookup(corners, self.dynamics.max_turn) if is_large else NO_LOOKUP
            return Polytope(self._table(corners, 3), lookup, rounding)
        if hull.ball_radius:
            centre, radius, half_axis = body.points(np.zeros(3)), hull.ball_radius / reach, np.zeros(3)
        else:
            one, other = (body.points(arc.centre) for arc in hull.arcs)
            centre, radius, half_axis = (one + other) / 2, hull.arcs[0].radius / reach, (one - other) / 2
        normals, cosines = body.directions(hull.ball_cuts[:, :3]), hull.ball_cuts[:, 3:] / (radius * reach)
        flats = np.hstack([normals, cosines, np.sqrt(1 - np.minimum(cosines, 1) ** 2)])
        return Round(
            triple(centre.round(NOISE_DECIMALS)),
            radius,
            triple(half_axis),
            self._table(flats, FLAT_COLUMNS),
            self._table(corners, 3),
            rounding,
        )


def _aligned_zeros(rows: int, columns: int, number: type) -> Floats:
    """Starts on a cache line, so that no vector straddles two."""
    spare: Floats = np.zeros(rows * columns + 16, number)
    skip = -spare.ctypes.data % 64 // spare.itemsize
    return spare[skip : skip + rows * columns].reshape(rows, columns)
