"""A polytope's steps. Each flies to the next touch, or as far as is safe, and strikes if it touches.

Lasting contact is a run of tiny hops. A hop gives back what the last one took, so it loses no energy,
and several contacts take turns with no solver between them.
"""

from fairdice.physics.body import BOUNCE_THRESHOLD, CONTACT_TIME
from fairdice.physics.fast.flight import fly, longest_step
from fairdice.physics.fast.gaps import path_ahead
from fairdice.physics.fast.impact import Demand, strike
from fairdice.physics.fast.landing import first_corner, random_order
from fairdice.physics.fast.lanes import Lanes, fma, like, load, maximum, minimum, stage, store, where
from fairdice.physics.fast.model import HEIGHT, HORIZON, SPIN, TIME, UP, VELOCITY, Dynamics, Polytope
from fairdice.physics.fast.resistance import OnCorner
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
from fairdice.shapes.hull import Floats

# A hop sends back this share of the slip that it gathered. Merely stopping it would leave a mean
# creep, which stands a wobbling coin up as it does a spinning egg. Below 1, so that jitter dies.
SLIP_RETURNED = 0.8
SHORTEST_STEP = 1e-3  # of the hop, so that the time limit is always reached


@stage
def advance(surface: Polytope, dynamics: Dynamics, state: Floats, scratch: Floats, steps: int) -> None:
    up, velocity, spin = load_vector(state, UP), load_vector(state, VELOCITY), load_vector(state, SPIN)
    height, horizon = load(state, HEIGHT), load(state, HORIZON)
    elapsed, hop_height = like(height, 0), 0.5 * dynamics.hop**2
    for _ in range(steps):
        horizon = minimum(horizon, longest_step(dynamics, up, velocity, spin, height, dynamics.max_turn))
        path = path_ahead(dynamics, up, velocity, spin, height - surface.rounding, horizon)
        fraction, corner = first_corner(surface, path, random_order(up, spin, height, horizon), scratch)
        time = maximum(fraction * horizon, SHORTEST_STEP * dynamics.hop)
        up, velocity, spin, height = fly(dynamics, up, velocity, spin, height, time)
        arm = add_scaled(corner, -surface.rounding, up)
        gap, motion = height + dot(up, arm), add(velocity, cross(spin, arm))
        approach = -dot(up, motion)
        touching = (fraction < 1) & (gap < fma(3 * CONTACT_TIME, maximum(approach, 0), hop_height))
        height = height - where(touching, minimum(gap, 0), 0)
        rebound = maximum(
            where(approach > BOUNCE_THRESHOLD, dynamics.restitution * approach, 0), dynamics.hop
        )
        slip = scaled(where(approach < 2 * dynamics.hop, 1 + SLIP_RETURNED, 1), across(motion, up))
        demand = Demand(where(touching, maximum(rebound + approach, 0), 0), slip, slip)
        velocity, spin = strike(dynamics, up, velocity, spin, arm, demand, OnCorner())
        # A parabola is truest at its far end, so look only a little beyond the next likely touch.
        horizon = where(touching, 3 * maximum(rebound, -approach), fma(2, time, 3 * dynamics.hop))
        elapsed = elapsed + time
    save(state, up, velocity, spin, height, horizon, elapsed)


@stage
def save(
    state: Floats, up: Vector, velocity: Vector, spin: Vector, height: Lanes, horizon: Lanes, elapsed: Lanes
) -> None:
    store_vector(state, UP, scaled(1 / length(up), up))
    store_vector(state, VELOCITY, velocity)
    store_vector(state, SPIN, spin)
    store(state, HEIGHT, height)
    store(state, HORIZON, horizon)
    store(state, TIME, load(state, TIME) + elapsed)
