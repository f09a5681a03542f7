"""The fast engine behind the engine interface."""

from typing import Self

import numpy as np

from fairdice.physics.body import MANY_CORNERS, TIME_LIMIT, Body
from fairdice.physics.conditions import Table, Throw
from fairdice.physics.endings import TRAP_COLUMNS, Endings, Side
from fairdice.physics.fast.kernel import toss_all
from fairdice.physics.fast.landing import SCRATCH_ROWS
from fairdice.physics.fast.lanes import WIDTH
from fairdice.physics.fast.lookup import NO_LOOKUP, build_lookup
from fairdice.physics.fast.model import (
    FLAT_COLUMNS,
    STATE_ROWS,
    Polytope,
    Round,
    Stops,
    triple,
)
from fairdice.physics.fast.step import NOISE_DECIMALS, dynamics_of
from fairdice.physics.starts import Starts
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.stats.tally import Tally

_STEPS_A_ROUND = 8  # between two checks for finished tosses
_SLICE = 16_384  # tosses in memory at once
_NO_SIDE = Side(np.zeros(3), 0, 0, np.zeros(3), 0, 0, 0, 0)
NO_TRACE = np.empty((0, STATE_ROWS))


class FastTosser:
    """`plain` tosses one die at a time in float64 and scans every corner: the path to compare with."""

    def __init__(
        self, die: Die, table: Table, throw: Throw, step_scale: float = 1.0, plain: bool = False
    ) -> None:
        self.body = body = Body.of(die)
        self.starts = Starts.of(body, throw)
        self.endings = Endings.of(body, table)
        self._plain = plain
        self._number: type = np.float64 if plain else np.float32
        self.dynamics = dynamics_of(body, table, self.endings.least_climb, step_scale)
        self.surface = self._surface()
        self.stops = self._stops()
        self.toss(0, 0, 0)  # compile now, so that tossing can be timed alone

    def toss(self, seed: int, first: int, count: int) -> Tally:
        total = Tally((0,) * len(self.body.die.faces))
        for done in range(0, max(count, 1), _SLICE):
            motions = self.starts.draw(seed, first + done, min(_SLICE, count - done))
            endings, steps = self.run(motions)
            total += self.endings.tally(endings, motions[:, 0], motions[:, 1], motions[:, 2], steps)
        return total

    def without_early_stops(self) -> Self:
        """From now on a toss ends only at rest."""
        self.stops = self.stops._replace(traps=self.stops.traps[:0], side_max_lean=0.0)
        return self

    def run(self, motions: Floats, trace: Floats = NO_TRACE) -> tuple[np.ndarray, int]:
        """Toss from each start (n, 3, 3), leaving its last up, velocity and spin there: endings and steps."""
        rows = _aligned_zeros(STATE_ROWS + SCRATCH_ROWS, 1 if self._plain else WIDTH, self._number)
        steps_a_round = 1 if len(trace) else _STEPS_A_ROUND
        model, starts = (self.surface, self.dynamics, self.stops), self.starts
        state, scratch = rows[:STATE_ROWS], rows[STATE_ROWS:]
        return toss_all(*model, motions, starts.height, starts.speed, state, scratch, steps_a_round, trace)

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

    def _stops(self) -> Stops:
        side, start = self.endings.side or _NO_SIDE, self.starts
        return Stops(
            traps=self._table(self.endings.traps, TRAP_COLUMNS),
            side_axis=triple(side.axis),
            side_moment=float(side.moment),
            side_radius=float(side.radius),
            side_max_lean=float(side.max_lean),
            side_barrier=float(side.barrier),
            side_max_swerve=float(side.max_swerve),
            side_slide_weight=float(side.slide_weight),
            time_limit=TIME_LIMIT,
            max_locked=self.endings.max_locked,
            endless_energy=self.endings.endless_energy,
            max_energy=10 * (start.height + start.speed**2 + 10 * start.spin**2),
        )


def _aligned_zeros(rows: int, columns: int, number: type) -> Floats:
    """Starts on a cache line, so that no vector straddles two."""
    spare: Floats = np.zeros(rows * columns + 16, number)
    skip = -spare.ctypes.data % 64 // spare.itemsize
    return spare[skip : skip + rows * columns].reshape(rows, columns)
