"""The steps of a toss. Each flies to the next touch, or as far as is safe, and strikes if it touches.

Lasting contact is a run of tiny *hops*. A hop gives back what the last one took, so it loses no energy,
and several contacts take turns with no solver between them.

While a round die rolls or slides on one smooth part, it takes *leaps*: hops that are aimed to last as long
as the motion stays smooth. This is the RATTLE integrator (Andersen 1983). The impulse between two leaps is
half a step of contact force from each, so the die's true velocity is the one midway through it, and friction
and resistance oppose that.
"""

from fairdice.physics.body import BOUNCE_THRESHOLD, CONTACT_TIME
from fairdice.physics.fast.flight import NEVER, closes_at, fly, longest_step, path_ahead, spin_rate
from fairdice.physics.fast.impact import SLIP_RETURNED, Demand, OnCurve, bounce, strike
from fairdice.physics.fast.landing import first_corner, random_order
from fairdice.physics.fast.lanes import (
    Lanes,
    Mask,
    absolute,
    by_type,
    fma,
    like,
    load,
    maximum,
    minimum,
    sqrt,
    stage,
    store,
    where,
)
from fairdice.physics.fast.model import HORIZON, LEAP, Dynamics, Polytope, Round
from fairdice.physics.fast.support import (
    Feature,
    can_roll,
    has_rivals,
    lowest_feature,
    lowest_point,
    next_landing,
)
from fairdice.physics.fast.vectors import (
    Vector,
    across,
    add,
    add_scaled,
    cross,
    dot,
    length,
    load_vector,
    scaled,
    store_vector,
)
from fairdice.physics.fast.wall import hop_by_wall, meet_wall, step_for_wall, wall_ahead
from fairdice.physics.starts import BOUNCES, HEIGHT, SPIN, TIME, UP, VELOCITY
from fairdice.shapes.hull import Floats

_SHORTEST_STEP = 1e-3  # of the hop, so that the time limit is always reached
_OVERSHOOT = 1.25  # the horizon, over the time for which a leap is aimed
_NEAR_ENOUGH = 0.1  # of a leap's height: one that ends this close to the table has landed
_SPIN_RETURNED = 0.9  # as SLIP_RETURNED
_ON_BOTH_RIMS = 0.005  # rad, from level, of a coin's axis
_SMALL_HOP = 0.3
_MOST_CAUTION = 0.12


@stage
def _hop(surface: Polytope, dynamics: Dynamics, state: Floats, scratch: Floats, steps: int) -> None:
    up, velocity, spin = load_vector(state, UP), load_vector(state, VELOCITY), load_vector(state, SPIN)
    height, horizon, hop_height = load(state, HEIGHT), load(state, HORIZON), 0.5 * dynamics.hop**2
    for _ in range(steps):
        horizon = minimum(horizon, longest_step(dynamics, up, velocity, spin, height, dynamics.max_turn))
        to_wall, point, hop = like(height, NEVER), up, like(height, dynamics.hop)
        if dynamics.wall:
            horizon = minimum(horizon, step_for_wall(dynamics, state, up, velocity, spin))
            to_wall, point = wall_ahead(surface, dynamics, state, scratch, (up, velocity, spin), horizon)
        path = path_ahead(dynamics, up, velocity, spin, height - surface.rounding, horizon, 1)
        fraction, corner = first_corner(surface, path, random_order(up, spin, height, horizon), scratch)
        time = maximum(minimum(to_wall, fraction) * horizon, _SHORTEST_STEP * dynamics.hop)
        up, velocity, spin, height, turn = fly(dynamics, up, velocity, spin, height, time)
        horizon, on_wall = fma(2, time, 3 * dynamics.hop), to_wall < fraction
        if dynamics.wall:
            contact = point, surface.rounding, on_wall
            velocity, spin, ahead = meet_wall(dynamics, state, (up, velocity, spin), (turn, time), contact)
            horizon, hop = where(on_wall, ahead, horizon), hop_by_wall(dynamics, state, velocity)
        arm = add_scaled(corner, -surface.rounding, up)
        gap, approach = height + dot(up, arm), -dot(up, add(velocity, cross(spin, arm)))
        touching = (fraction < 1) & ~on_wall & (gap < fma(3 * CONTACT_TIME, maximum(approach, 0), hop_height))
        height = height - where(touching, minimum(gap, 0), 0)
        velocity, spin, ahead = bounce(dynamics, up, velocity, spin, arm, touching, hop)
        horizon = where(touching, ahead, horizon)
        _count(state, time, touching & (approach > BOUNCE_THRESHOLD))
    _save(state, up, velocity, spin, height, horizon)


@stage
def _count(state: Floats, time: Lanes, bounces: Mask) -> None:
    store(state, TIME, load(state, TIME) + time)
    store(state, BOUNCES, load(state, BOUNCES) + where(bounces, 1, 0))


@stage
def _save(state: Floats, up: Vector, velocity: Vector, spin: Vector, height: Lanes, horizon: Lanes) -> None:
    store_vector(state, UP, scaled(1 / length(up), up))
    store_vector(state, VELOCITY, velocity)
    store_vector(state, SPIN, spin)
    store(state, HEIGHT, height)
    store(state, HORIZON, horizon)


@stage
def _roll(surface: Round, dynamics: Dynamics, state: Floats, scratch: Floats, steps: int) -> None:
    up, velocity, spin = load_vector(state, UP), load_vector(state, VELOCITY), load_vector(state, SPIN)
    height, horizon, leap = load(state, HEIGHT), load(state, HORIZON), load(state, LEAP)
    feature = lowest_feature(surface, up)
    point = lowest_point(feature, up)
    for _ in range(steps):
        max_turn = dynamics.max_turn * _caution(surface, feature, up)
        safe = minimum(horizon, longest_step(dynamics, up, velocity, spin, height, max_turn))
        if dynamics.wall:
            safe = minimum(safe, step_for_wall(dynamics, state, up, velocity, spin))
        horizon, to_wall, wall_point = where(leap > 0, horizon, safe), like(height, NEVER), up
        if dynamics.wall:
            to_wall, wall_point = wall_ahead(surface, dynamics, state, scratch, (up, velocity, spin), horizon)
        path = path_ahead(dynamics, up, velocity, spin, height - surface.rounding, horizon, 1)
        fraction = next_landing(surface, path, feature, point)
        time = maximum(minimum(to_wall, fraction) * horizon, _SHORTEST_STEP * dynamics.hop)
        up, velocity, spin, height, turn = fly(dynamics, up, velocity, spin, height, time)
        horizon, on_wall = fma(where(leap > 0, 0.5, 2), time, 3 * dynamics.hop), to_wall < fraction
        if dynamics.wall:
            contact = wall_point, surface.rounding, on_wall
            velocity, spin, ahead = meet_wall(dynamics, state, (up, velocity, spin), (turn, time), contact)
            horizon = minimum(ahead, horizon)
            leap = where(on_wall & (ahead > 3 * dynamics.hop), 0, leap)  # a true bounce ends a leap
        feature = lowest_feature(surface, up)
        point = lowest_point(feature, up)
        arm = add_scaled(point, -surface.rounding, up)
        gap = height + dot(up, arm)
        has_landed = 2 * gap < fma(_NEAR_ENOUGH * leap, leap, dynamics.hop**2)
        touching = ((fraction < 1) | (leap > 0)) & ~on_wall & has_landed
        height = height - where(touching, minimum(gap, 0), 0)
        _count(state, time, touching & (dot(up, add(velocity, cross(spin, arm))) < -BOUNCE_THRESHOLD - leap))
        velocity, spin, next_leap, ahead = _touch(
            surface, dynamics, up, velocity, spin, feature, arm, leap, touching
        )
        horizon = where(touching, ahead, horizon)
        # A die that has risen well above its leap is in true flight, and may bounce when it lands.
        leap = where(touching, next_leap, where(gap < leap * leap, leap, 0))
    _save(state, up, velocity, spin, height, horizon)
    store(state, LEAP, leap)


@stage
def _caution(surface: Round, feature: Feature, up: Vector) -> Lanes:
    """The share of its turn that a step may take.

    The lowest point races round a coin that is nearly level, and no parabola follows it for long.
    """
    if len(surface.flats):
        return like(up[0], 1)
    return maximum(length(across(up, feature.axis)), _MOST_CAUTION)


@stage
def _touch(
    surface: Round,
    dynamics: Dynamics,
    up: Vector,
    velocity: Vector,
    spin: Vector,
    feature: Feature,
    arm: Vector,
    last_leap: Lanes,
    touching: Mask,
) -> tuple[Vector, Vector, Lanes, Lanes]:
    """Bounce, leap or hop. Gives the velocity, the spin, the leap's speed or 0, and how far to look ahead."""
    motion = add(velocity, cross(spin, arm))
    approach, slip = -dot(up, motion), across(motion, up)
    # Only two rims or corners that take turns need many hops. Elsewhere a smaller one is cheap, and truer.
    takes_turns = (absolute(dot(up, feature.axis)) < _ON_BOTH_RIMS) & (approach < 1.5 * dynamics.hop)
    hop = where(takes_turns, dynamics.hop, _SMALL_HOP * dynamics.hop)
    drift, duration = _smooth_motion(surface, dynamics, up, spin, feature, arm)
    aimed = scaled(-0.5 * duration, drift)  # the contact's velocity that is zero halfway through the leap
    bounces = approach > BOUNCE_THRESHOLD + maximum(last_leap - hop, 0)
    leaps = where(bounces, 0, maximum(0.5 * duration, dot(up, aimed))) > hop
    rebound = maximum(where(bounces, dynamics.restitution * approach, where(leaps, dot(up, aimed), 0)), hop)
    # The part of the impulse that starts the next hop, over the part that ends the last.
    returned = where(approach < 2 * maximum(last_leap, hop), SLIP_RETURNED, 0)
    returned = where(leaps, minimum(rebound / maximum(approach, hop), 2), where(bounces, 0, returned))
    slide = scaled(1 + returned, slip)
    # Sending the slip back loses no energy, but leaves jitter; aiming afresh does the opposite.
    afresh = where(leaps, where(last_leap > 0, 1 - SLIP_RETURNED, 1), 0)
    slip = add_scaled(slide, -afresh, add_scaled(across(aimed, up), returned, slip))
    rolls = can_roll(feature, up)
    is_coin, tipping = not len(surface.flats), cross(feature.axis, up)
    tipping = scaled((1 if is_coin else 0) / length(tipping), tipping)
    contact = OnCurve(rolls, spin, where(leaps, _SPIN_RETURNED * returned, 0), up, tipping, is_coin, bounces)
    demand = Demand(where(touching, maximum(rebound + approach, 0), 0), slip, slide)
    velocity, spin = strike(dynamics, up, velocity, spin, arm, demand, contact)
    ahead = where(leaps, _OVERSHOOT * duration, 3 * maximum(rebound, -approach))
    return velocity, spin, where(leaps, rebound, 0), ahead


@stage
def _smooth_motion(
    surface: Round, dynamics: Dynamics, up: Vector, spin: Vector, feature: Feature, arm: Vector
) -> tuple[Vector, Lanes]:
    """How the velocity at the contact would change in free flight, and for how long a leap may last."""
    up_rate = cross(up, spin)
    uphill, uphill_rate = across(up, feature.axis), across(up_rate, feature.axis)
    per_tilt = 1 / length(uphill)
    sweep = scaled(per_tilt, across(uphill_rate, scaled(per_tilt, uphill)))
    arm_rate = add_scaled(add_scaled(cross(spin, arm), -feature.radius, sweep), -surface.rounding, up_rate)
    drift = add_scaled(add(cross(spin, arm_rate), cross(spin_rate(dynamics, spin), arm)), -1, up)
    # The fastest of the spin and the contact's race round a tilted disc, with the swing under gravity.
    rate_squared = maximum(dot(spin, spin), dot(uphill_rate, uphill_rate) * per_tilt * per_tilt) + per_tilt
    rate_squared = fma(dynamics.rolling_weight, dot(up_rate, up_rate), rate_squared)
    duration = dynamics.leap_turn / sqrt(rate_squared)
    if not has_rivals(surface):
        return drift, duration
    # End the leap before the rival can land, even if the die is tipped towards it as hard as gravity can.
    rival = dot(up, feature.to_rival), dot(up_rate, feature.to_rival), -length(feature.to_rival)
    return drift, minimum(closes_at(rival), duration)


advance = by_type({Polytope: _hop, Round: _roll})
