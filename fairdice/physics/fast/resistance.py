"""Rolling resistance: the change of spin that comes with an impulse. It never reverses the spin.

On an edge or a corner it fades with the spin; otherwise it would balance dice there.

On a coin's rim it opposes the contact's travel along the rim. Neither a bounce nor tipping over the rim moves
the contact, and one that rolls hardly resists turning (Contensou 1963).
Resisting these would stand thin coins up.
"""

from typing import NamedTuple

from fairdice.physics.body import EDGE_FADE
from fairdice.physics.fast.lanes import Lanes, Mask, by_type, maximum, minimum, stage, where
from fairdice.physics.fast.model import Dynamics
from fairdice.physics.fast.vectors import TINY, Vector, across, add_scaled, by_axis, dot, length, scaled

_HELD = 1e-3  # a spin braked to this share of itself is as good as stopped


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


braking = by_type({OnCorner: _on_corner, OnCurve: _on_curve})
