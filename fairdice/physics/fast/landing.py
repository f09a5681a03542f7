"""When, and with what, the die next touches the table."""

from fairdice.physics.fast.flight import spin_rate
from fairdice.physics.fast.lanes import Lanes, Mask, fma, maximum, minimum, sqrt, stage, where
from fairdice.physics.fast.model import Dynamics, Surface
from fairdice.physics.fast.support import Feature, lowest_feature, lowest_point
from fairdice.physics.fast.vectors import Vector, add, add_scaled, choose, cross, dot
from fairdice.shapes.hull import Floats

_NEVER = 1e6

# Up with its first two derivatives; the squared spin; the height and its rate.
Path = tuple[Vector, Vector, Vector, Lanes, Lanes, Lanes]


@stage
def next_landing(
    surface: Surface,
    dynamics: Dynamics,
    up: Vector,
    velocity: Vector,
    spin: Vector,
    height: Lanes,
    horizon: Lanes,
    scratch: Floats,
) -> tuple[Lanes, Feature]:
    """The time of the first touch, or `horizon` if that is sooner, and the feature that touches.

    Ask what is lowest at the horizon, and when that lands. Then ask again at that moment, which
    finds what lands earlier; or half way, which finds what only grazes.
    """
    up_rate = cross(up, spin)
    up_bend = add(cross(up_rate, spin), cross(up, spin_rate(dynamics, spin)))
    path = up, up_rate, up_bend, dot(spin, spin), height - surface.rounding, dot(up, velocity)
    time, feature = _probe(surface, path, horizon, scratch)
    second_look = where(time < horizon, time, 0.5 * horizon)
    time = minimum(time, horizon)
    rival_time, rival = _probe(surface, path, second_look, scratch)
    sooner = rival_time < time
    return minimum(rival_time, time), _choose_feature(sooner, rival, feature)


@stage
def _probe(surface: Surface, path: Path, time: Lanes, scratch: Floats) -> tuple[Lanes, Feature]:
    """The feature that is lowest at `time`, and when it lands."""
    up, up_rate, up_bend, spin_squared, height, climb = path
    turn_squared = spin_squared * time * time
    up_then = add_scaled(up, time * fma(turn_squared, -1 / 6, 1), up_rate)
    up_then = add_scaled(up_then, time * time * fma(turn_squared, -1 / 24, 0.5), up_bend)
    feature = lowest_feature(surface, up_then, up, scratch)
    point = lowest_point(surface, feature, up)
    gap = height + dot(up, point)
    slope = time * (climb + dot(up_rate, point))
    gap_then = fma(time, fma(-0.5, time, climb), height) + dot(
        up_then, lowest_point(surface, feature, up_then)
    )
    # A parabola through the gap and its slope now, and the gap then, follows round features too.
    lands, share = _first_root(maximum(gap, 0), slope, gap_then - gap - slope)
    return where(lands, share * time, _NEVER), feature


@stage
def _first_root(gap: Lanes, slope: Lanes, bend: Lanes) -> tuple[Mask, Lanes]:
    """Whether gap + slope·x + bend·x² falls through zero at some x ≥ 0, and where."""
    discriminant = fma(slope, slope, -4 * bend * gap)
    root = sqrt(maximum(discriminant, 0))
    falling = slope < 0
    below = where(falling, root - slope, -2 * bend)
    return (discriminant > 0) & (below > 0), where(falling, gap + gap, slope + root) / below


@stage
def _choose_feature(mask: Mask, yes: Feature, no: Feature) -> Feature:
    return choose(mask, yes[0], no[0]), choose(mask, yes[1], no[1]), where(mask, yes[2], no[2])
