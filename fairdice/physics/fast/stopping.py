"""The stop rules, for lanes or for one toss of any engine."""

import numpy as np

from fairdice.physics.body import TIME_LIMIT
from fairdice.physics.endings import (
    AT_REST,
    MOVING,
    ROLLING,
    STILL_ENERGY,
    TRAP_COSINE,
    TRAP_ENERGY,
    TRAP_NORMAL,
    TRAP_ROCKING,
    UNSETTLED,
    Stops,
)
from fairdice.physics.fast.lanes import (
    Lanes,
    Mask,
    absolute,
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
from fairdice.physics.fast.model import LEAP, STILL_UP
from fairdice.physics.fast.vectors import (
    Vector,
    across,
    add_scaled,
    by_axis,
    choose,
    cross,
    dot,
    entry,
    length,
    load_vector,
    scaled,
    store_vector,
)
from fairdice.physics.fast.wall import leans, way_to
from fairdice.physics.starts import ENDING, HEIGHT, PLACE, SPIN, STILL_SINCE, TIME, UP, VELOCITY
from fairdice.shapes.hull import Floats

# At rest: less than STILL_ENERGY, and turned by less than this, for this long.
_STILL_COSINE = float(np.cos(0.02))
_STILL_TIME = 40.0  # long enough to fall off an edge
_LEANING_TIME = 5.0  # on a wall, where hops would in the end shake down what friction holds
_HARMLESS_TURN = (
    0.9  # of the energy of a coin's turning about the vertical; the rest could help to stand it up
)
_LEVEL = 0.15  # the sine of a lean from which no wall keeps a die from falling back
_NO_SLIP = 0.1
_FOOT = 0.5  # the mean radius of a sliding die's contacts


@stage
def judge(stops: Stops, state: Floats) -> None:
    """Set each lane's ENDING."""
    up, velocity, spin = load_vector(state, UP), load_vector(state, VELOCITY), load_vector(state, SPIN)
    height, momentum, side = load(state, HEIGHT), by_axis(stops.inertia, spin), stops.side
    climb, upright = dot(up, velocity), dot(up, momentum)
    sliding = 0.5 * fma(-climb, climb, dot(velocity, velocity))
    locked = upright * upright * (0.5 / max(stops.inertia))
    without_slide = height + 0.5 * fma(climb, climb, dot(spin, momentum))
    energy, rocking = without_slide + sliding, without_slide - minimum(locked, stops.max_locked)
    ending, barrier, max_rocking, cosine = _trap_under(stops.traps, up)
    held = energy < barrier
    certain, lean = held | (rocking < max_rocking), sqrt(maximum(fma(-cosine, cosine, 1), 0))
    tilt = absolute(dot(up, side.axis))
    on_side = tilt < side.max_lean
    if side.max_lean:
        slide, roll, turn = dot(velocity, side.axis), dot(spin, side.axis), dot(up, spin)
        harmless = fma(side.moment * roll, roll, _HARMLESS_TURN * upright * turn)
        wobble = without_slide - 0.5 * fma(-side.slide_weight * slide, slide, harmless)
        swerve = maximum(length(velocity), side.radius * absolute(roll)) * absolute(turn)
        held = held | (on_side & (energy < side.barrier))
        certain = certain | held | (on_side & (wobble < side.max_wobble) & (swerve < side.max_swerve))
        ending, lean = where(on_side, ROLLING, ending), where(on_side, tilt, lean)
    if stops.wall:
        is_level = lean < _LEVEL
        misses = _coast(stops, state, certain & ~held & is_level, on_side, lean)
        certain = (certain & misses) | (held & is_level)
    leap = load(state, LEAP)  # stands for the table's support, and is no real motion
    still_time = _time_still(state, up, fma(-0.5 * leap, leap, energy - height))
    still = still_time > where(leans(state), _LEANING_TIME, _STILL_TIME)
    # On a needle, friction can feed the spin without end.
    lost = ~(energy < stops.max_energy) | (load(state, TIME) > TIME_LIMIT)
    ending = where(certain, ending, where(still, AT_REST, where(lost, UNSETTLED, MOVING)))
    endless = sliding + (0 if stops.rolling_friction else 1) * locked > stops.endless_energy
    store(state, ENDING, where(endless, UNSETTLED, ending))


@stage
def _trap_under(traps: Floats, up: Vector) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Its index, its two energies (0 if there is none), and the cosine of the lean from it."""
    under = barrier = rocking = cosine = like(up[0], 0)
    for index in range(len(traps)):
        facing = -dot(up, entry(traps, index, TRAP_NORMAL))
        within = facing > traps[index, TRAP_COSINE]
        under, cosine = where(within, index, under), where(within, facing, cosine)
        barrier = where(within, traps[index, TRAP_ENERGY], barrier)
        rocking = where(within, traps[index, TRAP_ROCKING], rocking)
    return under, barrier, rocking, cosine


@stage
def _coast(stops: Stops, state: Floats, steady: Mask, rolls: Mask, lean: Lanes) -> Mask:
    """Whether a die that slides or rolls on would stop short of the wall.

    If it would not, and its motion is `steady`, it is moved to just short of there and slowed on the way.
    """
    up, velocity, spin = load_vector(state, UP), load_vector(state, VELOCITY), load_vector(state, SPIN)
    place, level, side = load_vector(state, PLACE), across(velocity, up), stops.side
    speed, turn = length(level), _FOOT * dot(up, spin)
    heading = scaled(1 / speed, level)
    way = way_to(stops.wall - 1 - lean, place, heading)
    # A slide and a turn share the friction, and end together.
    slowing = stops.friction * speed / sqrt(fma(speed, speed, turn * turn))
    left = 1 - 2 * where(rolls, side.slowing, slowing) * way / (speed * speed)
    known = ~rolls | (length(add_scaled(level, -side.radius, cross(spin, up))) < _NO_SLIP)
    moves = steady & known & (left > 0)
    way, kept = where(moves, way, 0), where(moves, sqrt(left), 1)
    store_vector(state, PLACE, add_scaled(place, way, heading))
    store_vector(state, VELOCITY, scaled(kept, velocity))
    store_vector(state, SPIN, scaled(kept, spin))
    store(state, TIME, load(state, TIME) + 2 * way / fma(kept, speed, speed))
    return known & (left < 0)


@stage
def _time_still(state: Floats, up: Vector, kinetic: Lanes) -> Lanes:
    still_up, time = load_vector(state, STILL_UP), load(state, TIME)
    still = (kinetic < STILL_ENERGY) & (dot(up, still_up) > _STILL_COSINE)
    since = where(still, load(state, STILL_SINCE), time)
    store_vector(state, STILL_UP, choose(still, still_up, up))
    store(state, STILL_SINCE, since)
    return time - since
