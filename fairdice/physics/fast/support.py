"""Which part of the hull is lowest.

A *feature* is (centre, axis, radius): a circle; a ball, with a zero axis; or a corner, with no radius.
"""

from fairdice.physics.fast.directory import FOUND, look_up
from fairdice.physics.fast.lanes import Lanes, Mask, like, maximum, minimum, stage, where
from fairdice.physics.fast.model import Surface
from fairdice.physics.fast.vectors import Vector, across, add_scaled, choose, dot, entry, length, load_vector
from fairdice.shapes.hull import Floats

Feature = tuple[Vector, Vector, Lanes]


@stage
def lowest_point(surface: Surface, feature: Feature, up: Vector) -> Vector:
    """The feature's lowest point, before rounding."""
    centre, axis, radius = feature
    if not surface.curved:
        return centre
    uphill = across(up, axis)
    return add_scaled(centre, -radius / length(uphill), uphill)


@stage
def lowest_feature(surface: Surface, up: Vector, up_now: Vector, scratch: Floats) -> Feature:
    """The feature that will be lowest when up is `up`.

    A curve whose lowest point is cut away at present stands in as the point that will be lowest.
    """
    zero = like(up[0], 0)
    least, centre = _lowest_corner(surface, up, scratch)
    axis, radius = (zero, zero, zero), zero
    for row in range(len(surface.arcs)):
        point, there, there_now = _on_arc(surface.arcs, row, up, up_now)
        lower = there & (dot(up, point) < least)
        least = where(lower, dot(up, point), least)
        centre = choose(lower, choose(there_now, entry(surface.arcs, row, 0), point), centre)
        axis = choose(lower, entry(surface.arcs, row, 3), axis)
        radius = where(lower, where(there_now, surface.arcs[row, 9], 0), radius)
    if surface.ball_radius > 0:
        there, there_now = _on_ball(surface.ball_cuts, up), _on_ball(surface.ball_cuts, up_now)
        point = add_scaled(surface.ball_centre, -surface.ball_radius, up)
        centre = choose(there, choose(there_now, surface.ball_centre, point), centre)
        axis = choose(there, (zero, zero, zero), axis)
        radius = where(there, where(there_now, surface.ball_radius, 0), radius)
    return centre, axis, radius


@stage
def _lowest_corner(surface: Surface, up: Vector, scratch: Floats) -> tuple[Lanes, Vector]:
    if surface.directory.cells_across:
        look_up(surface.directory, up, scratch)
        best = load_vector(scratch, FOUND)
        return dot(up, best), best
    least = like(up[0], 2)
    best = (least, least, least)
    for row in range(len(surface.corners)):
        corner = entry(surface.corners, row, 0)
        height = dot(up, corner)
        best = choose(height < least, corner, best)
        least = minimum(height, least)
    return least, best


@stage
def _on_arc(arcs: Floats, row: int, up: Vector, up_now: Vector) -> tuple[Vector, Mask, Mask]:
    """The circle's lowest point for `up`, and whether the arc holds its lowest point then and now."""
    axis, middle, least_cosine = entry(arcs, row, 3), entry(arcs, row, 6), arcs[row, 10]
    uphill = across(up, axis)
    slope = length(uphill)
    point = add_scaled(entry(arcs, row, 0), -arcs[row, 9] / slope, uphill)
    there = -dot(uphill, middle) > least_cosine * slope
    if least_cosine < -1:
        return point, there, there
    return point, there, -dot(up_now, middle) > least_cosine * length(across(up_now, axis))


@stage
def _on_ball(cuts: Floats, up: Vector) -> Mask:
    deepest = like(up[0], -1)
    for row in range(len(cuts)):
        deepest = maximum(-dot(up, entry(cuts, row, 0)) - cuts[row, 3], deepest)
    return deepest < 0
