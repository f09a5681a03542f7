"""The fast engine behind the engine interface."""

from copy import copy

import numpy as np

from fairdice.physics.body import MANY_CORNERS, NOISE_DECIMALS, triple
from fairdice.physics.conditions import Table, Throw
from fairdice.physics.fast.kernel import toss_all
from fairdice.physics.fast.landing import SCRATCH_ROWS
from fairdice.physics.fast.lanes import WIDTH
from fairdice.physics.fast.lookup import NO_LOOKUP, build_lookup
from fairdice.physics.fast.model import FLAT_COLUMNS, STATE_ROWS, Polytope, Round
from fairdice.physics.fast.step import dynamics_of
from fairdice.physics.tosser import Engine
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats

_STEPS_A_ROUND = 8  # between two checks for finished tosses
_OUT_OF_REACH = 1e9
NO_TRACE = np.empty((0, STATE_ROWS))


class FastTosser(Engine):
    """`plain` tosses one die at a time in float64 and scans every corner: the path to compare with."""

    def __init__(
        self, die: Die, table: Table, throw: Throw, step_scale: float = 1.0, plain: bool = False
    ) -> None:
        super().__init__(die, table, throw)
        self._plain = plain
        self._number: type = np.float64 if plain else np.float32
        self.dynamics = dynamics_of(self.body, table, self.endings.least_climb, step_scale)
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
