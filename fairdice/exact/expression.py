"""Dice notation once it is read: a tree whose nodes know their place in the text."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fairdice.errors import InputError

COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
}
_CONTEXT = 36  # characters shown on either side of a fault


@dataclass(frozen=True)
class Condition:
    """A test of one die, such as `>=7`."""

    comparison: str
    number: int

    def holds(self, value: int) -> bool:
        return COMPARISONS[self.comparison](value, self.number)


@dataclass(frozen=True)
class Reroll:
    conditions: tuple[Condition, ...]  # any of them
    once: bool


@dataclass(frozen=True)
class Explode:
    condition: Condition | None  # None: the highest face
    compound: bool  # extra rolls add to their die, rather than join the pool


@dataclass(frozen=True)
class Dice:
    """A pool. Its rules apply in the order of the fields."""

    place: slice
    count: int
    faces: Sequence[int] | str  # a string names a file
    kept: range  # positions in the sorted pool, from the lowest
    reroll: Reroll | None = None
    explode: Explode | None = None
    success: Condition | None = None


@dataclass(frozen=True)
class Step:
    place: slice
    operator: str  # + - * /
    operand: "Node"


@dataclass(frozen=True)
class Chain:
    """Operations of one precedence, from left to right."""

    first: "Node"
    steps: tuple[Step, ...]


Node = int | Dice | Chain


@dataclass(frozen=True)
class Expression:
    text: str
    left: Node
    comparison: str | None = None
    right: Node = 0
    comparison_place: tuple[int, int] = (0, 0)
    files: tuple[str, ...] = ()  # those named after an @

    @property
    def sides(self) -> tuple[str, ...]:
        """The text on each side of the comparison, or all of it."""
        start, stop = self.comparison_place
        return (self.text[:start].strip(), self.text[stop:].strip()) if self.comparison else (self.text,)


def fault(text: str, place: slice, problem: str) -> InputError:
    """An error that shows the text and points at the place."""
    start = max(place.start - _CONTEXT, 0)
    stop = place.start + 2 * _CONTEXT
    before = "..." if start else ""
    shown = "".join(c if c.isprintable() else " " for c in text[start:stop]) + ("..." if text[stop:] else "")
    marks = " " * (len(before) + place.start - start) + "^" * min(max(place.stop - place.start, 1), _CONTEXT)
    return InputError(f"At character {place.start + 1}: {problem}\n  {before}{shown}\n  {marks}")
