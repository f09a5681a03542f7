"""Free flight, by the implicit midpoint rule; and a point's gap to a plane over one step of it."""

from fairdice.physics.fast.lanes import Lanes, fma, maximum, minimum, sqrt, stage, where
from fairdice.physics.fast.model import Dynamics
from fairdice.physics.fast.vectors import TINY, Vector, add, add_scaled, by_axis, cross, dot, length, scaled

LONGEST_STEP = 2.0
NEVER = 1e3
_LEAST_GAP = 1e-6  # with this, one formula also serves a point that is just leaving

# A plane's normal and the die's height over it, each as the three coefficients of a parabola in the
# fraction of the step that has passed.
Path = tuple[Vector, Vector, Vector, Vector]
Turn = tuple[Vector, Lanes]  # the axis times the tangent of half the angle; and Cayley's weight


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
) -> tuple[Vector, Vector, Vector, Lanes, Turn]:
    """The state after `time`, and the turn. The rule keeps energy and angular momentum whatever the step."""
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
    half_turn = scaled(half_time, middle)
    turn = half_turn, 2 / (1 + dot(half_turn, half_turn))
    up = turned(up, turn)
    return up, add_scaled(turned(velocity, turn), -time, up), spin, height, turn


@stage
def turned(fixed: Vector, turn: Turn) -> Vector:
    """A vector that is fixed in the world, as the turning body sees it (Cayley's formula)."""
    swept = cross(fixed, turn[0])
    return add_scaled(fixed, turn[1], add(swept, cross(swept, turn[0])))


@stage
def path_ahead(
    dynamics: Dynamics, up: Vector, velocity: Vector, spin: Vector, height: Lanes, time: Lanes, pull: Lanes
) -> Path:
    """Right in value and slope now, and in value after `time`. `pull` is the acceleration to the plane."""
    up_rate = cross(up, spin)
    up_bend = add(cross(up_rate, spin), cross(up, spin_rate(dynamics, spin)))
    turn_squared = dot(spin, spin) * time * time
    slope = scaled(time, up_rate)
    bend = add_scaled(
        scaled(time * time * fma(turn_squared, -1 / 24, 0.5), up_bend), turn_squared * (-1 / 6), slope
    )
    return up, slope, bend, (height, time * dot(up, velocity), -0.5 * pull * time * time)


@stage
def up_at(path: Path, fraction: Lanes) -> Vector:
    return add_scaled(path[0], fraction, add_scaled(path[1], fraction, path[2]))


@stage
def _affine(a: Vector, point: Vector, constant: Lanes) -> Lanes:
    return fma(a[2], point[2], fma(a[1], point[1], fma(a[0], point[0], constant)))


@stage
def gap_of(path: Path, point: Vector) -> Vector:
    height = path[3]
    return (
        _affine(path[0], point, height[0]),
        _affine(path[1], point, height[1]),
        _affine(path[2], point, height[2]),
    )


@stage
def closes_at(parabola: Vector) -> Lanes:
    """The time of impact as a fraction of the step; huge if there is none."""
    gap, slope = maximum(parabola[0], _LEAST_GAP), 0.5 * parabola[1]
    return gap / maximum(sqrt(fma(slope, slope, -parabola[2] * gap)) - slope, TINY)  # a NaN gives TINY
