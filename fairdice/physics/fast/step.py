"""How long the steps are. Shorter is more exact and slower; experiments/step_size.py measures how much."""

import math
from itertools import count
from typing import NamedTuple

import numpy as np

from fairdice.physics.body import Body, shape_kind, triple
from fairdice.physics.conditions import Table
from fairdice.physics.fast.model import Dynamics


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
    "polyhedron": (_Step(0.075, 0.4, 0.55), _Step(0.07, 0.2, 0.36)),
    "many-cornered": (_Step(0.075, 0.25, 0.3), _Step(0.07, 0.19, 0.3)),
    "coin": (_Step(0.03, 0.4, 0.24, 0.3), _Step(0.03, 0.4, 0.24, 0.3)),
    "ball": (_Step(0.02, 0.4, 0.15, 0.275, 9.9), _Step(0.04, 0.4, 0.3, 0.55, 2.5)),
}
_SLIPPERY, _GRIPPING = 0.125, 0.25  # friction
_MIN_HOP = 0.01
_FREE_TURN, _MAX_FREE_TURN = 0.6, 1.0  # rad
_FLIGHT_ERROR = 3e-4


def dynamics_of(body: Body, table: Table, least_climb: float, step_scale: float) -> Dynamics:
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
