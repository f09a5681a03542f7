"""Rolling friction as the model has it: one torque of limited size, against the spin.

pybullet limits the level and the vertical torque separately. Giving both the table's coefficient
would brake a pirouette too hard, which shifts a thick coin's ends by several points. So the
coefficient is shared between them, afresh at each look, in the proportions of the spin.

That is not enough for a coin: a limit on each axis wipes out the small parts of the spin, on which a
dropped coin's fate hangs. A lively round die is therefore braked here, after each look, and not by pybullet.
"""

import math

import numpy as np

from fairdice.physics.body import EDGE_FADE, Body
from fairdice.physics.bullet.world import State
from fairdice.shapes.hull import Floats

_UPRIGHT = 0.05  # a coin whose axis is this near level is on its side
_NO_DIRECTION = 0.02  # a slower spin is mostly the solver's jitter
_LIVELY = 0.07  # a faster spin is braked here; below it resistance starts to fade, and may hold the die
_ONE_PART = 0.01  # of an angular impulse
_STUCK = 0.2  # of the spin: a contact that slips more slowly is taken to stick


def is_lively(state: State) -> bool:
    return math.hypot(*state.spin) > _LIVELY or state.height > 1.01 or abs(state.climb) > _LIVELY


def braked(body: Body, torque: float, state: State) -> State:
    """The state after an angular impulse of this size against the spin, in parts if it is large."""
    up, velocity, spin = np.array(state[:3])
    inverse: np.ndarray = np.diag(1 / body.inertia)
    arm = np.zeros(3)
    if torque > _ONE_PART:  # an impact, which is over: nothing but this can tell the contact to stay stuck
        lowest = body.points(body.die.hull.support(body.die_directions(-up))[0])
        slip = np.cross(up, velocity + np.cross(spin, lowest))
        if slip @ slip < _STUCK**2 * (spin @ spin) + 0.01:
            arm = lowest
            inverse = np.linalg.inv(np.diag(body.inertia + arm @ arm) - np.outer(arm, arm))
    before, parts = spin, math.ceil(torque / _ONE_PART)
    for _ in range(parts):
        resisted = _on_rim(body, up, spin) if body.die.sectors else spin
        share = min(torque / parts / math.hypot(*resisted, 1e-12), body.inertia.min())
        spin = spin - share * (inverse @ resisted)
    if arm.any():
        velocity = velocity - np.cross(spin - before, arm)
    return state._replace(velocity=tuple(velocity.tolist()), spin=tuple(spin.tolist()))


def _on_rim(body: Body, up: Floats, spin: Floats) -> Floats:
    """The part of a coin's spin that is resisted: no tipping, and less turning while it rolls."""
    along = body.axes[2] - (body.axes[2] @ up) * up
    roll, turn = (spin @ along) / (along @ along + 1e-20) * along, spin @ up
    return roll + turn**3 / (roll @ roll + turn**2 + 1e-20) * up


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
