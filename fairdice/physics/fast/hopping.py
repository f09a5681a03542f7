"""A polytope's steps. Each flies to the next touch, or as far as is safe, and strikes if it touches.

Lasting contact is a run of tiny hops. A hop gives back what the last one took, so it loses no energy,
and several contacts take turns with no solver between them.
"""

from fairdice.physics.body import BOUNCE_THRESHOLD, CONTACT_TIME
from fairdice.physics.fast.flight import NEVER, fly, longest_step, path_ahead
from fairdice.physics.fast.impact import bounce
from fairdice.physics.fast.landing import first_corner, random_order
from fairdice.physics.fast.lanes import Lanes, Mask, fma, like, load, maximum, minimum, stage, store, where
from fairdice.physics.fast.model import HORIZON, Dynamics, Polytope
from fairdice.physics.fast.vectors import (
    Vector,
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

SHORTEST_STEP = 1e-3  # of the hop, so that the time limit is always reached


@stage
def advance(surface: Polytope, dynamics: Dynamics, state: Floats, scratch: Floats, steps: int) -> None:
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
        time = maximum(minimum(to_wall, fraction) * horizon, SHORTEST_STEP * dynamics.hop)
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
        count(state, time, touching & (approach > BOUNCE_THRESHOLD))
    save(state, up, velocity, spin, height, horizon)


@stage
def count(state: Floats, time: Lanes, bounces: Mask) -> None:
    store(state, TIME, load(state, TIME) + time)
    store(state, BOUNCES, load(state, BOUNCES) + where(bounces, 1, 0))


@stage
def save(state: Floats, up: Vector, velocity: Vector, spin: Vector, height: Lanes, horizon: Lanes) -> None:
    store_vector(state, UP, scaled(1 / length(up), up))
    store_vector(state, VELOCITY, velocity)
    store_vector(state, SPIN, spin)
    store(state, HEIGHT, height)
    store(state, HORIZON, horizon)
