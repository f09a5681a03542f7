"""Distributions over whole numbers, held as counts of equally likely ways, and how large they may grow."""

import bisect
import math
import operator
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from itertools import accumulate, chain, compress, starmap
from typing import TypeVar

from flint import fmpz_poly

from fairdice.errors import InputError

MAX_VALUE = 10**15  # in size, for any number typed or reached
MAX_VALUES = 1_000_000  # different results
_MAX_PAIRS = 2_000_000  # bounds the memory of a step whose number of results is not known beforehand
MAX_DICE = 10_000  # in a pool
MAX_DIGITS = 4_000  # of a denominator; Python will not print or read an integer of over 4,300
MAX_TABLE_DIGITS = 50_000_000  # results × digits
# A unit of work is about a nanosecond. It is counted, not timed, so every machine refuses the same.
MAX_WORK = 4e9
_TRIAL = 2e8  # how far the first of many like steps may run ahead of their share of the work
_SHARE = 0.55  # of the work, that they may share: what passes the trial then has room to finish
_DIGITS_A_BIT = math.log10(2)

Item = TypeVar("Item")


class TooLarge(InputError):
    """A step that would pass a limit."""


class Budget:
    """The work that a calculation may still do."""

    def __init__(self, work: float = MAX_WORK) -> None:
        self.left = work

    def spend(self, work: float) -> None:
        if work > self.left:
            raise TooLarge("it would take more than the limit of a few seconds' work")
        self.left -= work

    def paced(self, items: Sequence[Item]) -> Iterator[Item]:
        """The items in a scattered order, so that the first few show whether the work on all will fit."""
        start, order = self.left, [*items[:-1]]
        if len(order) > 20:
            random.Random(0).shuffle(order)
        for done, item in enumerate([*items[-1:], *order], 1):
            is_trial = bool(order) and start - self.left < 3 * _TRIAL
            held_back = max(start * (1 - _SHARE * done / len(items)) - _TRIAL, 0) * is_trial
            self.left -= held_back
            yield item
            self.left += held_back


def check_size(values: float, bits: float, largest: int = 0) -> None:
    """Refuse a table of `values` results, up to `largest` in size, whose counts have `bits` bits."""
    digits = bits * _DIGITS_A_BIT
    if digits > MAX_DIGITS:
        raise TooLarge(f"its fractions would have {math.ceil(digits):,} digits; the limit is {MAX_DIGITS:,}")
    if largest > MAX_VALUE:
        raise TooLarge(f"it could reach {largest:,}; the limit is {MAX_VALUE:,}")
    if values > MAX_VALUES:
        raise TooLarge(f"it could have {values:,.0f} different results; the limit is {MAX_VALUES:,}")
    if values * digits > MAX_TABLE_DIGITS:
        raise TooLarge(
            f"its table would hold {values * digits:,.0f} digits; the limit is {MAX_TABLE_DIGITS:,}"
        )


def product_work(bits: float, other_bits: float) -> float:
    """The work of one pass of a Python loop that multiplies two integers and adds."""
    return 250 + (bits + other_bits) / 15 + bits * other_bits / 1000


@dataclass(unsafe_hash=True)  # it is never changed, and freezing it would slow every step
class Distribution:
    values: tuple[int, ...]  # rising
    ways: tuple[int, ...]  # each above 0

    def __post_init__(self) -> None:
        self.total = sum(self.ways)
        self.bits = math.log2(self.total or 1)

    @classmethod
    def of(cls, pairs: Iterable[tuple[int, int]]) -> "Distribution":
        """From (value, ways), in any order and with repeats."""
        pooled: dict[int, int] = defaultdict(int)
        for value, ways in pairs:
            pooled[value] += ways
        values = sorted(filter(pooled.get, pooled))
        return cls(tuple(values), tuple(map(pooled.__getitem__, values)))

    @classmethod
    def constant(cls, value: int) -> "Distribution":
        return cls((value,), (1,))

    @classmethod
    def from_polynomial(cls, polynomial: fmpz_poly, low: int, step: int) -> "Distribution":
        """The coefficient of xⁱ is the ways to make `low + i * step`."""
        ways = list(map(int, polynomial.coeffs()))
        return cls(tuple(compress(range(low, low + step * len(ways), step), ways)), tuple(filter(None, ways)))

    def polynomial(self, step: int) -> fmpz_poly:
        coefficients = [0] * (self.span // step + 1)
        for value, ways in self.items():
            coefficients[(value - self.values[0]) // step] = ways
        return fmpz_poly(coefficients)

    def items(self) -> Iterable[tuple[int, int]]:
        return zip(self.values, self.ways, strict=False)

    def mapped(self, change: Callable[[int], int]) -> "Distribution":
        return self.of(zip(map(change, self.values), self.ways, strict=False))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def span(self) -> int:
        return self.values[-1] - self.values[0]

    @property
    def largest(self) -> int:
        return max(-self.values[0], self.values[-1])

    @property
    def step(self) -> int:
        """The spacing of the coarsest even grid that holds every value; 0 for a constant."""
        return math.gcd(*map(operator.sub, self.values[1:], self.values))

    @cached_property
    def mean(self) -> Fraction:
        return Fraction(sum(value * ways for value, ways in self.items()), self.total)

    @cached_property
    def variance(self) -> Fraction:
        return Fraction(sum(value * value * ways for value, ways in self.items()), self.total) - self.mean**2

    @property
    def deviation(self) -> float:
        return float(self.variance) ** 0.5

    @property
    def probabilities(self) -> tuple[Fraction, ...]:
        return tuple(Fraction(ways, self.total) for ways in self.ways)

    @property
    def at_least(self) -> tuple[Fraction, ...]:
        return tuple(Fraction(ways, self.total) for ways in self.ways_at_least[:-1])

    @cached_property
    def ways_at_least(self) -> tuple[int, ...]:
        """For each value, and then 0."""
        return tuple(accumulate(reversed(self.ways), initial=0))[::-1]

    def ways_from(self, value: int) -> int:
        return self.ways_at_least[bisect.bisect_left(self.values, value)]


def combine(
    left: Distribution, right: Distribution, operation: Callable[[int, int], int], budget: Budget
) -> Distribution:
    """Any operation on two independent results, by trying every pair."""
    pairs, bits = len(left) * len(right), left.bits + right.bits
    check_size(0, bits)
    if pairs > _MAX_PAIRS:
        raise TooLarge(f"it would try {pairs:,} pairs of results; the limit is {_MAX_PAIRS:,}")
    budget.spend(_pairs_work(left, right))
    result = Distribution.of((+operation(a, b), m * n) for b, n in right.items() for a, m in left.items())
    check_size(len(result), bits, result.largest)
    return result


def add_all(parts: Sequence[Distribution], budget: Budget) -> Distribution:
    """By halves, which is quick enough that a sum is refused for its size, and so before any work."""
    if len(parts) > 2:  # it has at least so many results
        check_size(sum(map(len, parts)) - len(parts), sum(part.bits for part in parts))
        parts = [add_all(half, budget) for half in (parts[: len(parts) // 2], parts[len(parts) // 2 :])]
    return add(parts[0], parts[1], budget) if parts[1:] else parts[0]


def add(left: Distribution, right: Distribution, budget: Budget) -> Distribution:
    """The sum of two independent results: a product of polynomials, unless they are mostly gaps."""
    left, right = (left, right) if len(left) < len(right) else (right, left)
    low, bits, pairs = left.values[0] + right.values[0], left.bits + right.bits, len(left) * len(right)
    check_size(len(left) + len(right) - 1, bits, max(-low, left.values[-1] + right.values[-1]))
    if len(left) == 1:
        budget.spend(5_000 + pairs * product_work(left.bits, right.bits))
        [shift], [factor] = left.values, left.ways
        return Distribution(tuple([v + shift for v in right.values]), tuple([n * factor for n in right.ways]))
    step = math.gcd(left.step, right.step)
    work = polynomial_work(length := (left.span + right.span) // step + 1, bits)
    if length > pairs or (_pairs_work(left, right) < work and pairs < 1e6):
        return combine(left, right, operator.add, budget)
    check_size(length, bits)
    budget.spend(work)
    return Distribution.from_polynomial(left.polynomial(step) * right.polynomial(step), low, step)


def repeat(die: Distribution, count: int, budget: Budget) -> Distribution:
    """The sum of `count` independent rolls."""
    if count <= 1:
        return die if count else Distribution.constant(0)
    step = die.step or 1
    length, bits = count * die.span // step + 1, count * die.bits
    check_size(0, bits, count * die.largest)
    if 20 * math.comb(count + len(die) - 1, min(count, len(die) - 1)) < length:  # mostly gaps
        return reduce(lambda total, _: add(total, die, budget), range(count - 1), die)
    check_size(length, bits)
    budget.spend(polynomial_work(length, bits))
    return Distribution.from_polynomial(die.polynomial(step) ** count, count * die.values[0], step)


def mixture(parts: Iterable[tuple[Distribution, int]], budget: Budget) -> Distribution:
    """Each part's ways, times its factor, added up."""

    def scaled(part: Distribution, factor: int) -> Iterable[tuple[int, int]]:
        check_size(0, part.bits + factor.bit_length() - 1)
        budget.spend(len(part) * (250 + product_work(part.bits, factor.bit_length())))
        return [(value, ways * factor) for value, ways in part.items()]

    result = Distribution.of(chain.from_iterable(starmap(scaled, parts)))
    check_size(len(result), result.bits)
    return result


def duel(left: Distribution, right: Distribution, budget: Budget) -> tuple[int, int, int]:
    """The ways in which `left` is higher than, equal to and lower than `right`."""
    check_size(0, left.bits + right.bits)
    budget.spend(
        3 * len(right) * product_work(left.bits, right.bits) + len(left) * product_work(left.bits, 0)
    )
    wins = sum([ways * left.ways_from(value + 1) for value, ways in right.items()])
    draws = sum([ways * left.ways_from(value) for value, ways in right.items()]) - wins
    return wins, draws, left.total * right.total - wins - draws


def polynomial_work(length: int, bits: float) -> float:
    """The work of a product or power of polynomials, with the conversions around it."""
    return 10_000 + length * (800 + 4 * bits)


def _pairs_work(left: Distribution, right: Distribution) -> float:
    return 5_000 + len(left) * len(right) * (400 + product_work(left.bits, right.bits))
