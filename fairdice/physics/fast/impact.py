"""One impulse at one point, with Coulomb friction in a round cone, and rolling resistance.

Resistance never reverses the spin. On an edge or a corner it fades with the spin, or it would balance dice
there. On a coin's rim it opposes the contact's travel along the rim: neither a bounce nor tipping over the
rim moves the contact, and one that rolls hardly resists turning (Contensou 1963). Resisting these would stand
thin coins up.
"""

from typing import NamedTuple

from fairdice.physics.body import BOUNCE_THRESHOLD, EDGE_FADE
from fairdice.physics.fast.lanes import Lanes, Mask, by_type, fma, maximum, minimum, stage, where
from fairdice.physics.fast.model import Dynamics
from fairdice.physics.fast.vectors import (
    TINY,
    Vector,
    across,
    add,
    add_scaled,
    by_axis,
    choose,
    cross,
    dot,
    length,
    scaled,
)

_HELD = 1e-3  # a spin braked to this share of itself is as good as stopped
# A hop sends back this share of the slip that it gathered. Merely stopping it would leave a mean
# creep, which stands a wobbling coin up as it does a spinning egg. Below 1, so that jitter dies.
SLIP_RETURNED = 0.8
_MIN_RESPONSE = 0.1  # keeps a trial slip direction that would jam from giving a huge impulse

Matrix = tuple[Vector, Vector, Vector]


class OnCorner(NamedTuple):
    """A polytope's contact."""


class OnCurve(NamedTuple):
    """A round die's contact."""

    rolls: Mask  # resistance can hold the die still here
    spin_before: Vector  # resistance opposes the spin after the impulse plus `weight` times this
    weight: Lanes
    up: Vector
    tipping: Vector  # the unit axis about which a coin tips over its rim; zero on a ball
    is_coin: bool
    bounces: Mask


@stage
def _on_corner(
    _: OnCorner, dynamics: Dynamics, spin: Vector, load: Lanes, arm: Vector, sticks: Mask
) -> Vector:
    """The torque opposes the spin as it would be without it. That is close enough for a polytope."""
    rate, yielding = length(spin), by_axis(dynamics.inverse_inertia, spin)
    lever = minimum(EDGE_FADE * rate, dynamics.rolling_friction)
    return scaled(-minimum(lever * load / rate, dot(spin, spin) / (dot(spin, yielding) + TINY)), yielding)


@stage
def _on_curve(
    contact: OnCurve, dynamics: Dynamics, spin: Vector, load: Lanes, arm: Vector, sticks: Mask
) -> Vector:
    """The torque opposes the spin that it leaves. A ball that is nearly held needs this.

    With J the inertia about the pivot, a torque of −drag·left leaves (J + drag)⁻¹·J·spin. J is diagonal but
    for −pivot·pivotᵀ, so the Sherman-Morrison formula inverts it.
    """
    spin = across(add_scaled(spin, contact.weight, contact.spin_before), contact.tipping)
    if contact.is_coin:
        turn, load = dot(spin, contact.up), where(contact.bounces, 0, load)
        spin = add_scaled(spin, turn * (turn * turn / (dot(spin, spin) + TINY) - 1), contact.up)
    pivot = scaled(where(sticks | contact.rolls, 1, 0), arm)
    offset, (a, b, c) = dot(pivot, pivot), dynamics.inertia
    a, b, c = a + offset, b + offset, c + offset
    momentum = add_scaled(by_axis((a, b, c), spin), -dot(pivot, spin), pivot)
    needed = length(momentum)
    torque = minimum(dynamics.rolling_friction * load, needed)
    most_drag = where(contact.rolls, 1 / TINY, EDGE_FADE * load / (1 + contact.weight))
    drag = minimum(torque * needed / (length(spin) * maximum(needed - torque, _HELD * needed)), most_drag)
    inverse = 1 / (a + drag), 1 / (b + drag), 1 / (c + drag)
    swing = by_axis(inverse, pivot)
    left = add_scaled(by_axis(inverse, momentum), dot(swing, momentum) / (1 - dot(swing, pivot)), swing)
    return scaled(-minimum(torque / length(left), most_drag), by_axis(dynamics.inverse_inertia, left))


_braking = by_type({OnCorner: _on_corner, OnCurve: _on_curve})


class Demand(NamedTuple):
    """What an impulse is to do at the contact."""

    lift: Lanes  # the upward speed to add
    slip: Vector  # the sideways velocity to take away, if friction can
    slide: Vector  # if it cannot, friction opposes this plus its own effect


@stage
def bounce(
    dynamics: Dynamics,
    normal: Vector,
    velocity: Vector,
    spin: Vector,
    arm: Vector,
    touching: Mask,
    hop: Lanes,
) -> tuple[Vector, Vector, Lanes]:
    """Velocity and spin after a bounce or a hop off a plane, and how far then to look ahead."""
    motion = add(velocity, cross(spin, arm))
    approach = -dot(normal, motion)
    rebound = maximum(where(approach > BOUNCE_THRESHOLD, dynamics.restitution * approach, 0), hop)
    slip = scaled(where(approach < 2 * hop, 1 + SLIP_RETURNED, 1), across(motion, normal))
    demand = Demand(where(touching, maximum(rebound + approach, 0), 0), slip, slip)
    velocity, spin = strike(dynamics, normal, velocity, spin, arm, demand, OnCorner())
    # A parabola is truest at its far end, so look only a little beyond the next likely touch.
    return velocity, spin, 3 * maximum(rebound, -approach)


@stage
def strike(
    dynamics: Dynamics,
    up: Vector,
    velocity: Vector,
    spin: Vector,
    arm: Vector,
    demand: Demand,
    contact: OnCorner | OnCurve,
) -> tuple[Vector, Vector]:
    """Velocity and spin after an impulse at `arm`."""
    lift, slip, slide = demand
    response = _response(dynamics, arm)
    inverse, normal_response = _inverse(response), _times(response, up)
    sticking, sticks = _sticking(dynamics.friction, inverse, up, slip, lift)
    impulse = choose(
        sticks, sticking, _on_cone(dynamics.friction, up, normal_response, across(sticking, up), lift)
    )
    # That first guess sets the resisting torque and the slip that remains. Then solve again: five
    # more passes move a prism's ends by under 0.0003.
    if dynamics.rolling_friction > 0:
        braked = _braking(
            contact, dynamics, _spun(dynamics, spin, arm, impulse), dot(up, impulse), arm, sticks
        )
        spin, moved = add(spin, braked), cross(braked, arm)
        slip, slide = add(slip, across(moved, up)), add(slide, across(moved, up))
        lift = where(lift > 0, maximum(lift - dot(up, moved), 0), 0)
        sticking, sticks = _sticking(dynamics.friction, inverse, up, slip, lift)
    relaxation = -2 / (response[0][0] + response[1][1] + response[2][2] - dot(up, normal_response))
    tangential = across(add_scaled(impulse, relaxation, add(slide, _times(response, impulse))), up)
    impulse = choose(sticks, sticking, _on_cone(dynamics.friction, up, normal_response, tangential, lift))
    return add(velocity, impulse), _spun(dynamics, spin, arm, impulse)


@stage
def _spun(dynamics: Dynamics, spin: Vector, arm: Vector, impulse: Vector) -> Vector:
    return add(spin, by_axis(dynamics.inverse_inertia, cross(arm, impulse)))


@stage
def _response(dynamics: Dynamics, arm: Vector) -> Matrix:
    """The contact's change of velocity for a unit impulse."""
    x, y, z = arm
    a, b, c = dynamics.inverse_inertia
    xy, yz, zx = -c * x * y, -a * y * z, -b * z * x
    return (
        (fma(c * y, y, fma(b * z, z, 1)), xy, zx),
        (xy, fma(a * z, z, fma(c * x, x, 1)), yz),
        (zx, yz, fma(b * x, x, fma(a * y, y, 1))),
    )


@stage
def _times(matrix: Matrix, a: Vector) -> Vector:
    return dot(matrix[0], a), dot(matrix[1], a), dot(matrix[2], a)


@stage
def _inverse(matrix: Matrix) -> Matrix:
    x, y, z = cross(matrix[1], matrix[2]), cross(matrix[2], matrix[0]), cross(matrix[0], matrix[1])
    scale = 1 / dot(matrix[0], x)
    xy, yz, zx = scale * x[1], scale * y[2], scale * z[0]
    return (scale * x[0], xy, zx), (xy, scale * y[1], yz), (zx, yz, scale * z[2])


@stage
def _sticking(friction: float, inverse: Matrix, up: Vector, slip: Vector, lift: Lanes) -> tuple[Vector, Mask]:
    """The impulse that adds `lift` to the upward speed and stops the slip; and whether friction can."""
    impulse = _times(inverse, add_scaled(scaled(lift, up), -1, slip))
    return impulse, (length(across(impulse, up)) < friction * dot(impulse, up)) & (lift > 0)


@stage
def _on_cone(friction: float, up: Vector, normal_response: Vector, tangential: Vector, lift: Lanes) -> Vector:
    """The impulse on the friction cone, leaning along `tangential`, that gives `lift`."""
    size = length(tangential)
    edge = add_scaled(scaled(size, up), friction, tangential)
    return scaled(lift / maximum(dot(edge, normal_response), _MIN_RESPONSE * size), edge)
