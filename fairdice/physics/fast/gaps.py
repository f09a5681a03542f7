"""A point's gap to the table over one step, as a parabola in the fraction of the step that has passed."""

from fairdice.physics.fast.flight import spin_rate
from fairdice.physics.fast.lanes import Lanes, fma, maximum, sqrt, stage, where
from fairdice.physics.fast.model import Dynamics
from fairdice.physics.fast.vectors import Vector, add, add_scaled, cross, dot, scaled

# Up and the height, each as the three coefficients of a parabola.
Path = tuple[Vector, Vector, Vector, Vector]

NEVER = 1e3


@stage
def path_ahead(
    dynamics: Dynamics, up: Vector, velocity: Vector, spin: Vector, height: Lanes, time: Lanes
) -> Path:
    """Right in value and slope now, and in value after `time`."""
    up_rate = cross(up, spin)
    up_bend = add(cross(up_rate, spin), cross(up, spin_rate(dynamics, spin)))
    turn_squared = dot(spin, spin) * time * time
    slope = scaled(time, up_rate)
    bend = add_scaled(
        scaled(time * time * fma(turn_squared, -1 / 24, 0.5), up_bend), turn_squared * (-1 / 6), slope
    )
    return up, slope, bend, (height, time * dot(up, velocity), -0.5 * time * time)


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
    """The time of impact as a fraction of the step, or NEVER. A gap that is closed already counts as 0."""
    gap, slope, bend = maximum(parabola[0], 0), parabola[1], parabola[2]
    gap, bend = gap + gap, -2 * bend
    discriminant = fma(slope, slope, bend * gap)
    root = sqrt(discriminant)  # NaN if it never closes, which fails the test below
    falling = slope < 0
    below = where(falling, root - slope, bend)
    return where(below > 0, where(falling, gap, slope + root) / below, NEVER)
