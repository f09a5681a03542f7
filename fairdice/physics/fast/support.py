"""The parts of a hull that can touch the table.

A *feature* is (centre, axis, radius): a circle; a ball, with a zero axis; or a corner, with no radius.
"""

from fairdice.physics.fast.lanes import Lanes, Mask, absolute, like, maximum, stage
from fairdice.physics.fast.vectors import Vector, across, add_scaled, dot, entry, length
from fairdice.shapes.hull import Floats

Feature = tuple[Vector, Vector, Lanes]


@stage
def lowest_point(feature: Feature, up: Vector) -> Vector:
    """The feature's lowest point, before rounding."""
    centre, axis, radius = feature
    uphill = across(up, axis)
    return add_scaled(centre, -radius / length(uphill), uphill)


@stage
def can_roll(feature: Feature, up: Vector) -> Mask:
    """True on a ball or an upright circle: the only places off the flats where a die may stay."""
    return (feature[2] > 0) & (absolute(dot(feature[1], up)) < 0.05)


@stage
def is_on_arc(arcs: Floats, row: int, up: Vector) -> Mask:
    """Whether the arc holds its circle's lowest point."""
    uphill = across(up, entry(arcs, row, 3))
    return -dot(uphill, entry(arcs, row, 6)) > arcs[row, 10] * length(uphill)


@stage
def is_on_ball(cuts: Floats, up: Vector) -> Mask:
    """Whether the ball's lowest point is still there."""
    deepest = like(up[0], -1)
    for row in range(len(cuts)):
        deepest = maximum(-dot(up, entry(cuts, row, 0)) - cuts[row, 3], deepest)
    return deepest < 0
