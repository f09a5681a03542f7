"""Free flight: gravity, and Euler's equations by the implicit midpoint rule."""

from fairdice.physics.fast.lanes import Lanes, fma, maximum, minimum, sqrt, stage, where
from fairdice.physics.fast.model import Dynamics
from fairdice.physics.fast.vectors import Vector, add, add_scaled, by_axis, cross, dot, length, scaled

LONGEST_STEP = 2.0


@stage
def longest_step(
    dynamics: Dynamics, up: Vector, velocity: Vector, spin: Vector, height: Lanes, max_turn: Lanes
) -> Lanes:
    """Near the table a step turns little, so that no graze is missed; out of reach it may turn more."""
    climb, radian = dot(up, velocity), 1 / length(spin)
    out_of_reach = where(height > 1, climb + sqrt(fma(climb, climb, 2 * maximum(height - 1, 0))), 0)
    longest = maximum(minimum(out_of_reach, dynamics.free_turn * radian), max_turn * radian)
    return minimum(longest, LONGEST_STEP)


@stage
def spin_rate(dynamics: Dynamics, spin: Vector) -> Vector:
    return by_axis(dynamics.gyroscopic, (spin[1] * spin[2], spin[2] * spin[0], spin[0] * spin[1]))


@stage
def fly(
    dynamics: Dynamics, up: Vector, velocity: Vector, spin: Vector, height: Lanes, time: Lanes
) -> tuple[Vector, Vector, Vector, Lanes]:
    """The state after `time`. The rule keeps energy and angular momentum whatever the step."""
    height = fma(time, fma(-0.5, time, dot(up, velocity)), height)
    # The rule turns by 2·atan(x/2) for x; this stretch gives the missing angle back.
    half_time = time * fma(dot(spin, spin) * time * time, 1 / 24, 0.5)
    (x, y, z), (a, b, c) = spin, scaled(half_time, dynamics.gyroscopic)
    for _ in range(dynamics.midpoint_passes):  # Gauss-Seidel
        x = fma(a * z, y, spin[0])
        y = fma(b * z, x, spin[1])
        z = fma(c * x, y, spin[2])
    middle = x, y, z
    spin = add_scaled(spin, 2 * half_time, spin_rate(dynamics, middle))
    turn = scaled(half_time, middle)
    weight = 2 / (1 + dot(turn, turn))
    up = _turned(up, turn, weight)
    return up, add_scaled(_turned(velocity, turn, weight), -time, up), spin, height


@stage
def _turned(fixed: Vector, turn: Vector, weight: Lanes) -> Vector:
    """A vector that is fixed in the world, as the turning body sees it (Cayley's formula)."""
    swept = cross(fixed, turn)
    return add_scaled(fixed, weight, add(swept, cross(swept, turn)))
