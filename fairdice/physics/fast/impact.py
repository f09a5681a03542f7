"""One impulse at one point: Newton restitution, Coulomb friction with a round cone, rolling resistance."""

from fairdice.physics.body import BOUNCE_THRESHOLD
from fairdice.physics.fast.lanes import Lanes, Mask, fma, maximum, minimum, stage, where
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

_LEAST_RESPONSE = 0.1  # keeps a trial slip direction that would jam from giving a huge impulse
# A hop sends back this share of the slip that it gathered. Merely stopping it would leave a mean
# creep, which stands a wobbling coin up as it does a spinning egg. Below 1, so that jitter dies.
_SLIP_RETURNED = 0.8
_FADE = 0.3  # the most rolling friction on an edge, over the spin

Matrix = tuple[Vector, Vector, Vector]


@stage
def strike(
    dynamics: Dynamics, up: Vector, velocity: Vector, spin: Vector, arm: Vector, touching: Mask, rolls: Mask
) -> tuple[Vector, Vector, Lanes]:
    """Velocity and spin after the contact at `arm` is sent back up, and the speed at which it leaves.

    Lasting contact is a run of tiny hops. A hop gives back what the last one took, so it loses no
    energy, and several contacts take turns with no solver between them.
    """
    motion = add(velocity, cross(spin, arm))
    approach = -dot(up, motion)
    rebound = maximum(where(approach > BOUNCE_THRESHOLD, dynamics.restitution * approach, 0), dynamics.hop)
    lift = where(touching, maximum(rebound + approach, 0), 0)
    slip = scaled(where(approach < 2 * dynamics.hop, 1 + _SLIP_RETURNED, 1), across(motion, up))
    impulse = _impulse(dynamics.friction, _response(dynamics, arm), up, slip, lift)
    spin = add(spin, by_axis(dynamics.inverse_inertia, cross(arm, impulse)))
    if dynamics.rolling_friction > 0:
        spin = _resisted(dynamics, spin, dot(up, impulse), rolls)
    return add(velocity, impulse), spin, lift - approach


@stage
def _response(dynamics: Dynamics, arm: Vector) -> Matrix:
    """The contact's change of velocity for a unit impulse."""
    x, y, z = arm
    easy_x, easy_y, easy_z = dynamics.inverse_inertia
    xy, yz, zx = -easy_z * x * y, -easy_x * y * z, -easy_y * z * x
    return (
        (fma(easy_z * y, y, fma(easy_y * z, z, 1)), xy, zx),
        (xy, fma(easy_x * z, z, fma(easy_z * x, x, 1)), yz),
        (zx, yz, fma(easy_y * x, x, fma(easy_x * y, y, 1))),
    )


@stage
def _times(matrix: Matrix, a: Vector) -> Vector:
    return dot(matrix[0], a), dot(matrix[1], a), dot(matrix[2], a)


@stage
def _solve(matrix: Matrix, a: Vector) -> Vector:
    cofactors = cross(matrix[1], matrix[2]), cross(matrix[2], matrix[0]), cross(matrix[0], matrix[1])
    return scaled(1 / dot(matrix[0], cofactors[0]), _times(cofactors, a))


@stage
def _impulse(friction: float, response: Matrix, up: Vector, slip: Vector, lift: Lanes) -> Vector:
    """The impulse that adds `lift` to the contact's upward speed, and stops its slip if friction can."""
    sticking = _solve(response, add_scaled(scaled(lift, up), -1, slip))
    grip = across(sticking, up)
    sticks = (length(grip) < friction * dot(sticking, up)) & (lift > 0)
    # Otherwise friction is at its limit, against the slip that remains. One correction finds that
    # direction: five more move a prism's ends by under 0.0003.
    lifting = _times(response, up)
    relaxation = -2 / (response[0][0] + response[1][1] + response[2][2] - dot(up, lifting))
    sliding = _on_cone(friction, up, lifting, grip, lift)
    grip = across(add_scaled(sliding, relaxation, add(slip, _times(response, sliding))), up)
    return choose(sticks, sticking, _on_cone(friction, up, lifting, grip, lift))


@stage
def _on_cone(friction: float, up: Vector, lifting: Vector, grip: Vector, lift: Lanes) -> Vector:
    """The impulse on the friction cone, leaning along `grip`, that gives `lift`."""
    size = length(grip)
    edge = add_scaled(scaled(size, up), friction, grip)
    return scaled(lift / maximum(dot(edge, lifting), _LEAST_RESPONSE * size), edge)


@stage
def _resisted(dynamics: Dynamics, spin: Vector, load: Lanes, rolls: Mask) -> Vector:
    """Spin after rolling resistance, which never reverses it.

    On an edge or a corner the resistance fades with the spin; otherwise it would balance dice there.
    """
    rate = length(spin)
    arm = minimum(where(rolls, 1, _FADE * rate), dynamics.rolling_friction)
    yielding = by_axis(dynamics.inverse_inertia, spin)
    stopping = dot(spin, spin) / (dot(spin, yielding) + TINY)
    return add_scaled(spin, -minimum(arm * load / rate, stopping), yielding)
