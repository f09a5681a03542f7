"""The lowest part of a round die, and when it lands.

A *feature* is a circle; a ball, with a zero axis; or a corner, with no radius either.
"""

from typing import NamedTuple

from fairdice.physics.fast.flight import Path, closes_at, gap_of, up_at
from fairdice.physics.fast.lanes import Lanes, Mask, absolute, fma, like, maximum, minimum, sqrt, stage, where
from fairdice.physics.fast.model import CAP_COSINE, CAP_SINE, FLAT_NORMAL, Round
from fairdice.physics.fast.vectors import Vector, across, add, add_scaled, choose, dot, entry, length, scaled

UPRIGHT = 0.05  # a circle whose axis is this near level can roll
_FAR = 1e6
_ROUNDING_ERROR = 1e-5  # a rim's own points seem to lie this far beyond its flat


class Feature(NamedTuple):
    centre: Vector
    axis: Vector
    radius: Lanes
    # From the lowest point to the one that could take over with a jolt; zero if there is none.
    to_rival: Vector


@stage
def lowest_point(feature: Feature, up: Vector) -> Vector:
    """The feature's lowest point, before rounding."""
    uphill = across(up, feature.axis)
    return add_scaled(feature.centre, -feature.radius / length(uphill), uphill)


@stage
def can_roll(feature: Feature, up: Vector) -> Mask:
    """True on a ball or an upright circle: the only places off the flats where a die may stay."""
    return (feature.radius > 0) & (absolute(dot(feature.axis, up)) < UPRIGHT)


@stage
def has_rivals(surface: Round) -> bool:
    """On a ball whose flats do not meet, the contact never jumps."""
    return len(surface.corners) > 0 or not len(surface.flats)


@stage
def lowest_feature(surface: Round, up: Vector) -> Feature:
    if not len(surface.flats):
        return _lower_rim(surface, up)
    if not len(surface.corners):
        return _ball_or_rim(surface, up)
    return _ball_rim_or_corner(surface, up)


@stage
def next_landing(surface: Round, path: Path, feature: Feature, point: Vector) -> Lanes:
    """The fraction of the step at which the die touches, or 1.

    The lowest point moves, so its parabola is bent to meet the true gap at the step's end. When a
    disc rocks through level that point jumps across it, and the far side may land sooner.
    """
    up_then = up_at(path, 1.0)
    point_then = lowest_point(lowest_feature(surface, up_then) if len(surface.flats) else feature, up_then)
    gap, slope, bend = gap_of(path, point)
    near, far = (gap, slope, bend + dot(up_then, add_scaled(point_then, -1, point))), gap_of(path, point_then)
    fraction = minimum(closes_at(near), minimum(closes_at(far), 1))
    if not has_rivals(surface):
        return fraction
    higher = dot(path[0], feature.to_rival), dot(path[1], feature.to_rival), dot(path[2], feature.to_rival)
    # A corner stays where it is, but a coin's other rim glides along with this one.
    return minimum(closes_at(add((gap, slope, bend) if len(surface.corners) else near, higher)), fraction)


@stage
def _lower_rim(surface: Round, up: Vector) -> Feature:
    to_end = scaled(where(dot(up, surface.half_axis) < 0, 1, -1), surface.half_axis)
    axis = scaled(1 / length(surface.half_axis), to_end)
    return Feature(
        add_scaled(surface.centre, 1, to_end), axis, like(up[0], surface.radius), scaled(-2, to_end)
    )


@stage
def _cut_by(surface: Round, normal: Vector, cosine: Lanes) -> Feature:
    """The rim of this flat. With a zero normal and cosine, the ball itself."""
    centre = add_scaled(surface.centre, surface.radius * cosine, normal)
    zero = like(cosine, 0)
    return Feature(centre, normal, surface.radius * sqrt(fma(-cosine, cosine, 1)), (zero, zero, zero))


@stage
def _ball_or_rim(surface: Round, up: Vector) -> Feature:
    """The flats do not meet, so at most one has taken the ball's lowest point away."""
    zero = like(up[0], 0)
    normal, cosine = (zero, zero, zero), zero
    for row in range(len(surface.flats)):
        own, own_cosine = entry(surface.flats, row, FLAT_NORMAL), surface.flats[row, CAP_COSINE]
        gone = dot(up, own) < -own_cosine
        normal, cosine = choose(gone, own, normal), where(gone, own_cosine, cosine)
    return _cut_by(surface, normal, cosine)


@stage
def _ball_rim_or_corner(surface: Round, up: Vector) -> Feature:
    """The rim of the flat that takes most away, unless another flat cuts that point off too."""
    flats, zero = surface.flats, like(up[0], 0)
    normal, cosine, deepest = (zero, zero, zero), zero, zero
    for row in range(len(flats)):
        own, own_cosine = entry(flats, row, FLAT_NORMAL), flats[row, CAP_COSINE]
        facing = -dot(up, own)
        # The sine of the angle by which down lies within the cap.
        depth = fma(flats[row, CAP_SINE], facing, -own_cosine * sqrt(maximum(fma(-facing, facing, 1), 0)))
        deeper = depth > deepest
        normal, cosine = choose(deeper, own, normal), where(deeper, own_cosine, cosine)
        deepest = maximum(depth, deepest)
    smooth = _cut_by(surface, normal, cosine)
    point = lowest_point(smooth, up)
    outward, beyond = scaled(1 / surface.radius, add_scaled(point, -1, surface.centre)), zero
    for row in range(len(flats)):
        beyond = maximum(dot(outward, entry(flats, row, FLAT_NORMAL)) - flats[row, CAP_COSINE], beyond)
    lowest, second = _lowest_two(surface, up)
    cut_off = beyond > _ROUNDING_ERROR
    point = choose(cut_off, lowest, point)
    return Feature(
        choose(cut_off, lowest, smooth.centre),
        choose(cut_off, (zero, zero, zero), smooth.axis),
        where(cut_off, 0, smooth.radius),
        add_scaled(second, -1, point),
    )


@stage
def _lowest_two(surface: Round, up: Vector) -> tuple[Vector, Vector]:
    lowest = second = up
    low = higher = like(up[0], _FAR)
    for row in range(len(surface.corners)):
        corner = entry(surface.corners, row, 0)
        height = dot(up, corner)
        second = choose(height < low, lowest, choose(height < higher, corner, second))
        lowest = choose(height < low, corner, lowest)
        low, higher = minimum(height, low), minimum(maximum(height, low), higher)
    return lowest, second
