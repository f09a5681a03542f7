"""Three-vectors of lanes."""

from fairdice.physics.fast.lanes import Lanes, Mask, fma, load, sqrt, stage, store, where
from fairdice.shapes.hull import Floats

Vector = tuple[Lanes, Lanes, Lanes]

TINY = 1e-20  # keeps a zero length out of a denominator


@stage
def dot(a: Vector, b: Vector) -> Lanes:
    return fma(a[2], b[2], fma(a[1], b[1], a[0] * b[0]))


@stage
def cross(a: Vector, b: Vector) -> Vector:
    return fma(a[1], b[2], -(a[2] * b[1])), fma(a[2], b[0], -(a[0] * b[2])), fma(a[0], b[1], -(a[1] * b[0]))


@stage
def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@stage
def scaled(factor: Lanes, a: Vector) -> Vector:
    return factor * a[0], factor * a[1], factor * a[2]


@stage
def add_scaled(a: Vector, factor: Lanes, b: Vector) -> Vector:
    """a + factor·b."""
    return fma(factor, b[0], a[0]), fma(factor, b[1], a[1]), fma(factor, b[2], a[2])


@stage
def by_axis(factors: Vector, a: Vector) -> Vector:
    return factors[0] * a[0], factors[1] * a[1], factors[2] * a[2]


@stage
def across(a: Vector, unit: Vector) -> Vector:
    """The part of `a` at right angles to `unit`."""
    return add_scaled(a, -dot(a, unit), unit)


@stage
def length(a: Vector) -> Lanes:
    return sqrt(dot(a, a) + TINY)


@stage
def choose(mask: Mask, yes: Vector, no: Vector) -> Vector:
    return where(mask, yes[0], no[0]), where(mask, yes[1], no[1]), where(mask, yes[2], no[2])


@stage
def entry(table: Floats, row: int, column: int) -> Vector:
    """Three neighbouring numbers of a table: the same for all lanes."""
    return table[row, column], table[row, column + 1], table[row, column + 2]


@stage
def load_vector(array: Floats, row: int) -> Vector:
    return load(array, row), load(array, row + 1), load(array, row + 2)


@stage
def store_vector(array: Floats, row: int, a: Vector) -> None:
    store(array, row, a[0])
    store(array, row + 1, a[1])
    store(array, row + 2, a[2])
