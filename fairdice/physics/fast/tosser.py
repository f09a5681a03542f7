"""The fast engine, and how long its steps are. experiments/step_size.py measures what they cost."""

import math
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from fairdice.physics.body import MANY_CORNERS, NOISE_DECIMALS, Body, Triple, shape_kind, triple
from fairdice.physics.conditions import Table, Throw
from fairdice.physics.fast.compiler import bound
from fairdice.physics.fast.curves import Round
from fairdice.physics.fast.flight import Dynamics
from fairdice.physics.fast.kernel import toss_all
from fairdice.physics.fast.landing import ManyCornered, Polytope
from fairdice.physics.fast.lookup import build_lookup
from fairdice.physics.starts import STATE_ROWS
from fairdice.physics.tosser import Engine
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats


class _Step(NamedTuple):
    hop: float  # the speed of the hops that stand for lasting contact; each takes about twice this long
    # The most hop, over the root of the energy that tips the die. A near-ball spins long over shallow faces.
    hop_per_climb: float
    max_turn: float  # rad
    blunt_turn: float = 0.0  # the same, over that root, if that is more: a blunt die hardly grazes
    leap_turn: float = 0.0  # rad
    rolling_weight: float = 0.0


# On a slippery table, and on one that grips. A polytope's long steps err only where it grips; a ball's only
# where it slips and grips again on every flat's rim, which moves a face's share by up to 5%.
_STEPS = {
    "polyhedron": (_Step(0.09, 0.4, 0.55, 1.6), _Step(0.08, 0.18, 0.3, 1.6)),
    "many-cornered": (_Step(0.075, 0.25, 0.3), _Step(0.04, 0.19, 0.3)),
    "coin": (_Step(0.03, 0.4, 0.24, 0, 0.3), _Step(0.03, 0.4, 0.24, 0, 0.3)),
    "ball": (_Step(0.02, 0.4, 0.15, 0, 0.275, 9.9), _Step(0.04, 0.4, 0.3, 0, 0.55, 2.5)),
}
_SLIPPERY, _GRIPPING = 0.125, 0.25  # friction
_DEAD, _LIVELY, _ON_DEAD_TABLE = 0.3, 0.5, 0.75  # restitutions; and the share of a polyhedron's step there
_MIN_HOP = 0.01
_FREE_TURN, _MAX_FREE_TURN = 0.6, 1.0  # rad
_FLIGHT_ERROR = 3e-4
# Steps between two checks for finished tosses: this over the hop, as a toss of small hops takes many.
_ROUND, _LONGEST_ROUND = 0.4, 32
_NO_TRACE = np.empty((0, STATE_ROWS))


def _dynamics(body: Body, table: Table, least_climb: float, step_scale: float) -> Dynamics:
    kind, inertia, gyroscopic = shape_kind(body.die), body.inertia, body.gyroscopic
    if kind == "round":
        kind = "coin" if body.die.sectors else "ball"
    limits = zip(*_STEPS[kind], strict=True)
    step = _Step(*(float(np.interp(table.friction, (_SLIPPERY, _GRIPPING), each)) for each in limits))
    # A hop must hold far less energy than it takes to tip the die off a face.
    hop = min(step.hop, max(step.hop_per_climb * math.sqrt(least_climb), _MIN_HOP))
    near = step_scale
    if kind == "polyhedron":  # with few bounces, the error of each is not forgotten
        near *= float(np.interp(table.restitution, (_DEAD, _LIVELY), (_ON_DEAD_TABLE, 1)))
    free_turn, passes = _flight_step(float(np.abs(gyroscopic).max()))
    return Dynamics(
        inertia=triple(inertia),
        inverse_inertia=triple(1 / inertia),
        gyroscopic=triple(gyroscopic),
        restitution=table.restitution,
        friction=table.friction,
        rolling_friction=table.rolling_friction,
        wall=body.wall(table),
        hop=hop * near,
        max_turn=max(step.max_turn, step.blunt_turn * math.sqrt(least_climb)) * near,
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
        self.run(self.starts.draw(0, 0, 0))  # compile now, so that tossing can be timed alone

    def run(self, tosses: Floats, trace: Floats | None = None) -> int:
        """The rows of `trace` get the first toss's state before each step."""
        a_round = np.int64(min(round(_ROUND / self.dynamics.hop), _LONGEST_ROUND) if trace is None else 1)
        rows, log = self._table(tosses), self._table(_NO_TRACE if trace is None else trace)
        stops = self.stops._replace(traps=self._table(self.stops.traps))
        steps = bound(toss_all, self.surface, self.dynamics, stops, rows, a_round, log, plain=self._plain)()
        tosses[:] = rows  # which costs nothing if they are one array
        if trace is not None:
            trace[:] = log
        return steps

    def _table(self, rows: Any) -> Any:
        return np.asarray(rows, self._number)

    def _surface(self) -> Polytope | ManyCornered | Round:
        body, hull, reach = self.body, self.body.die.hull, self.body.reach_mm
        corners, rounding = body.points(hull.corners), hull.rounding / reach
        if not hull.arcs and len(corners) > MANY_CORNERS and not self._plain:
            return ManyCornered(build_lookup(corners, self.dynamics.max_turn), rounding)
        if not hull.arcs:
            return Polytope.of(self._table(corners), rounding)
        if not hull.ball_radius:
            one, other = (body.points(arc.centre) for arc in hull.arcs)
            centre, half_axis = (_clean(both / 2) for both in (one + other, one - other))
            return Round(centre, float(hull.arcs[0].radius / reach), half_axis, None, None, rounding)
        normals, cosines = body.directions(hull.ball_cuts[:, :3]), hull.ball_cuts[:, 3:] / hull.ball_radius
        flats = self._table(np.hstack([normals, cosines, np.sqrt(1 - cosines.clip(max=1) ** 2)]))
        centre, meetings = _clean(body.points(np.zeros(3))), self._table(corners) if len(corners) else None
        return Round(centre, hull.ball_radius / reach, None, flats, meetings, rounding)


def _clean(vector: Floats) -> Triple:
    return triple(vector.round(NOISE_DECIMALS))
