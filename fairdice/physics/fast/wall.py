"""A tray's wall. For one step it is the plane that touches it nearest to the die."""

from fairdice.physics.fast.flight import LONGEST_STEP, NEVER, Path, Turn, path_ahead, turned, up_at
from fairdice.physics.fast.impact import bounce
from fairdice.physics.fast.landing import first_corner
from fairdice.physics.fast.lanes import (
    Lanes,
    Mask,
    anywhere,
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
from fairdice.physics.fast.model import WALL_TIME, Dynamics, Polytope, Round
from fairdice.physics.fast.support import lowest_feature, lowest_point, next_landing
from fairdice.physics.fast.vectors import (
    Vector,
    across,
    add_scaled,
    choose,
    cross,
    dot,
    length,
    load_vector,
    scaled,
    store_vector,
)
from fairdice.physics.starts import PLACE, TIME
from fairdice.shapes.hull import Floats

_GENTLE = 0.25  # of the usual hop: a die that leans on the wall is often nearly balanced


@stage
def leans(state: Floats) -> Mask:
    """Whether it has just met the wall."""
    return load(state, WALL_TIME) > maximum(load(state, TIME) - 1, 0)


@stage
def hop_by_wall(dynamics: Dynamics, state: Floats, velocity: Vector) -> Lanes:
    return where(leans(state) & (length(velocity) < 2 * dynamics.hop), _GENTLE, 1) * dynamics.hop


@stage
def way_to(radius: Lanes, place: Vector, heading: Vector) -> Lanes:
    """How far it is to a circle round the tray's centre, along a level unit vector; 0 from beyond it."""
    outward, inside = dot(place, heading), fma(radius, radius, -dot(place, place))
    return where(inside > 0, sqrt(fma(outward, outward, inside)) - outward, 0)


@stage
def step_for_wall(dynamics: Dynamics, state: Floats, up: Vector, velocity: Vector, spin: Vector) -> Lanes:
    """The longest step. As near the table, it turns little within reach of the wall, and so does the wall."""
    level = across(velocity, up)
    per_speed = 1 / length(level)
    clear = way_to(dynamics.wall - 1, load_vector(state, PLACE), scaled(per_speed, level)) * per_speed
    return maximum(clear, dynamics.max_turn * minimum(1 / length(spin), 0.5 * dynamics.wall * per_speed))


@stage
def _corner_lands(surface: Polytope, path: Path, scratch: Floats) -> tuple[Lanes, Vector]:
    zero = like(path[3][0], 0)
    return first_corner(surface, path, ((zero, zero, zero), zero), scratch)


@stage
def _curve_lands(surface: Round, path: Path, scratch: Floats) -> tuple[Lanes, Vector]:
    feature = lowest_feature(surface, path[0])
    fraction = next_landing(surface, path, feature, lowest_point(feature, path[0]))
    normal = up_at(path, fraction)
    return fraction, lowest_point(lowest_feature(surface, normal), normal)


_lands = by_type({Polytope: _corner_lands, Round: _curve_lands})


@stage
def wall_ahead(
    surface: Polytope | Round,
    dynamics: Dynamics,
    state: Floats,
    scratch: Floats,
    motion: tuple[Vector, Vector, Vector],
    horizon: Lanes,
) -> tuple[Lanes, Vector]:
    """The fraction of the step at which the die meets the wall, or NEVER; and with which point."""
    (up, velocity, spin), place = motion, load_vector(state, PLACE)
    distance = length(place)
    inward, room = scaled(-1 / distance, place), dynamics.wall - distance
    near = length(add_scaled(place, horizon, across(velocity, up))) > dynamics.wall - 1
    near = near | (room < 1)
    if not anywhere(near):
        return like(room, NEVER), inward
    along = dot(velocity, cross(up, inward))
    pull = along * along / maximum(distance, 1)  # a straight path nears a round wall
    path = path_ahead(dynamics, inward, velocity, spin, room - surface.rounding, horizon, pull)
    fraction, point = _lands(surface, path, scratch)
    return where(near & (fraction < 1), fraction, NEVER), point


@stage
def meet_wall(
    dynamics: Dynamics,
    state: Floats,
    motion: tuple[Vector, Vector, Vector],
    flight: tuple[Turn, Lanes],
    contact: tuple[Vector, float, Mask],
) -> tuple[Vector, Vector, Lanes]:
    """Move the die's place by a flight's turn and time; then bounce, where it has ended at the wall."""
    (up, velocity, spin), (turn, time), (point, rounding, touching) = motion, flight, contact
    place = across(add_scaled(turned(load_vector(state, PLACE), turn), time, velocity), up)
    ahead = like(time, LONGEST_STEP)
    if anywhere(touching):
        distance = length(place)
        inward = scaled(-1 / distance, place)
        arm = add_scaled(point, -rounding, inward)
        sunk = maximum(distance - dynamics.wall - dot(inward, arm), 0)
        place = add_scaled(place, where(touching, sunk, 0), inward)
        after = bounce(dynamics, inward, velocity, spin, arm, touching, _GENTLE * dynamics.hop)
        velocity, spin = choose(touching, after[0], velocity), choose(touching, after[1], spin)
        ahead = where(touching, after[2], ahead)
        store(state, WALL_TIME, where(touching, load(state, TIME), load(state, WALL_TIME)))
    store_vector(state, PLACE, place)
    return velocity, spin, ahead
