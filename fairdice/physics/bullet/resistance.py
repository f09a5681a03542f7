"""Rolling friction as the model has it: one torque of limited size, against the spin.

pybullet limits the level and the vertical torque separately. Giving both the table's coefficient
would brake a pirouette too hard, which shifts a thick coin's ends by several points. So the
coefficient is shared between them, afresh at each look, in the proportions of the spin.
"""

import math

import numpy as np

from fairdice.physics.body import EDGE_FADE, Body
from fairdice.physics.bullet.world import State

_UPRIGHT = 0.05  # a coin whose axis is this near level is on its side
_NO_DIRECTION = 0.02  # a slower spin is mostly the solver's jitter


def resistance(body: Body, coefficient: float, state: State) -> tuple[float, float]:
    """pybullet's rolling and spinning friction for a die in this state."""
    rate = math.hypot(*state.spin)
    if EDGE_FADE * rate < coefficient and not can_roll(body, state):
        coefficient = EDGE_FADE * rate
    if rate < _NO_DIRECTION:
        return coefficient, coefficient
    vertical = min(abs(sum(u * w for u, w in zip(state.up, state.spin, strict=True))) / rate, 1.0)
    return coefficient * math.sqrt(1 - vertical**2), coefficient * vertical


def can_roll(body: Body, state: State) -> bool:
    """Whether the die is on a coin's side or on what is left of a ball."""
    hull, down = body.die.hull, -body.die_directions(np.array(state.up))
    if body.die.sectors:
        return abs(down[2]) < _UPRIGHT
    cuts = hull.ball_cuts
    return bool(hull.ball_radius and (cuts[:, :3] @ down * hull.ball_radius <= cuts[:, 3]).all())
