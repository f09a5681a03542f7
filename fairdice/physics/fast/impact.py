"""One impulse at one point, with Coulomb friction in a round cone, and rolling resistance."""

from typing import NamedTuple

from fairdice.physics.body import BOUNCE_THRESHOLD
from fairdice.physics.fast.lanes import Lanes, Mask, fma, maximum, stage, where
from fairdice.physics.fast.model import Dynamics
from fairdice.physics.fast.resistance import OnCorner, OnCurve, braking
from fairdice.physics.fast.vectors import (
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

# A hop sends back this share of the slip that it gathered. Merely stopping it would leave a mean
# creep, which stands a wobbling coin up as it does a spinning egg. Below 1, so that jitter dies.
SLIP_RETURNED = 0.8
_MIN_RESPONSE = 0.1  # keeps a trial slip direction that would jam from giving a huge impulse

Matrix = tuple[Vector, Vector, Vector]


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
        braked = braking(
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
