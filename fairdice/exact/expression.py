"""Dice notation once it is read: a tree whose nodes know their place in the text."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import add, attrgetter, eq, floordiv, ge, gt, le, lt, mul, ne, sub
from typing import Any, NamedTuple, Self

from fairdice.errors import InputError
from fairdice.exact.distribution import TooLarge

ROUND_UP = "/^"  # division that rounds up
Operations = dict[str, Callable[[int, int], int]]
COMPARISONS: Operations = {">=": ge, "<=": le, "!=": ne, ">": gt, "<": lt, "=": eq}
# The second operand of "not" is 0.
LOGIC: Operations = {"and": lambda a, b: bool(a and b), "or": lambda a, b: bool(a or b), "not": eq}
OPERATIONS: Operations = {"+": add, "-": sub, "*": mul, "/": floordiv, ROUND_UP: lambda a, b: -(-a // b)}
OPERATIONS |= COMPARISONS | LOGIC
UNNAMED = ""  # stands for the dice that are rolled anew wherever they are written
_PROBLEMS = {
    TooLarge: "too large to work out: {}. Use fewer or smaller dice.",
    RecursionError: "this is nested too deeply to work out. Simplify it.",
    ZeroDivisionError: "this could divide by zero. Divide by something that cannot be 0.",
}
_OPERAND = attrgetter("operand")
_NONE: frozenset[str] = frozenset()
_CONTEXT = 36  # characters shown on either side of a fault


class Face(int):
    """A face with symbols on it. It sorts and adds as its number, but equals only a face that is the same."""

    marks: tuple[int | None, tuple[str, ...]]  # its number, if it has one, and its symbols

    def __new__(cls, number: int | None, symbols: Sequence[str] = ()) -> "Face":
        face = super().__new__(cls, number or 0)
        face.marks = number, tuple(sorted(symbols))
        return face

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Face) and self.marks == other.marks

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.marks)

    def __str__(self) -> str:
        number, symbols = self.marks
        return "+".join(symbols if number is None else (str(number), *symbols))


class Condition(NamedTuple):
    """A test of one die, such as `>=7` or `=hit`."""

    comparison: str  # or "%": the remainder on dividing by 2 is `number`
    number: int = 0
    symbol: str = ""  # tested for in place of the number

    def hits(self, face: int) -> int:
        """How often a face passes: a symbol may be on it several times."""
        number, symbols = face.marks if isinstance(face, Face) else (face, ())
        if self.symbol:
            return symbols.count(self.symbol) if self.comparison == "=" else int(self.symbol not in symbols)
        if number is None:
            return int(self.comparison == "!=")
        if self.comparison == "%":
            return int(number % 2 == self.number)
        return +COMPARISONS[self.comparison](number, self.number)


class Reroll(NamedTuple):
    conditions: tuple[Condition, ...]  # any of them
    once: bool


class Explode(NamedTuple):
    condition: Condition | None  # None: the highest face
    compound: bool = False  # extra rolls add to their die, rather than join the pool
    after_keeping: bool = False  # only the kept dice explode
    limit: int | None = None  # the most extra rolls of one die that the rule itself allows
    penalty: int = 0  # taken off each extra roll
    rerolled: bool = True  # the pool's rerolls apply to the extra rolls too


class Select(NamedTuple):
    keep: bool  # or drop
    highest: bool
    number: int


def kept_positions(selections: Sequence[Select], size: int) -> range:
    """In a sorted pool of `size` dice, from the lowest."""
    kept = range(size)
    for select in selections:
        left = min(select.number, len(kept)) if select.keep else max(len(kept) - select.number, 0)
        kept = kept[len(kept) - left :] if select.keep == select.highest else kept[:left]
    return kept


class Score(NamedTuple):
    """What one kept die adds to the total. By default, its face."""

    success: Condition | None = None  # counts 1
    failure: Condition | None = None  # counts -1
    least: int | None = None
    most: int | None = None
    matches: bool = False  # nothing is added: the result is the size of the largest set of equal dice

    def __call__(self, face: int) -> int:
        if self.success:
            return self.success.hits(face) - (self.failure.hits(face) if self.failure else 0)
        value = +face if self.least is None else max(+face, self.least)  # + leaves its symbols behind
        return value if self.most is None else min(value, self.most)


SUM = Score()


@dataclass(eq=False, kw_only=True)
class _Pool:
    place: slice
    count: int  # of dice, before any explode
    name: str = UNNAMED  # pools of one name are one roll, which each keeps and scores in its own way
    selections: tuple[Select, ...] = ()
    score: Score = SUM
    # Numbers that are themselves rolled. Once known, they are put in their place.
    rolled_count: "Node | None" = None  # as in (d4)d6
    rolled_target: "Node | None" = None  # as in count(p > q)

    def __post_init__(self) -> None:
        inside = children(self) if self.rolled_count or self.rolled_target or isinstance(self, Group) else ()
        self.size, self.rolls = _size_and_rolls(inside) if inside else (1, _NONE)
        if self.rolled_count or self.rolled_target:
            self.rolls |= {self.name, UNNAMED}
        elif self.name or not inside:
            self.rolls = self.rolls - {UNNAMED} | {self.name}

    def but(self, **changes: Any) -> Self:
        """As `dataclasses.replace`, which would take a tenth of the time of a small calculation."""
        pool = object.__new__(type(self))
        vars(pool).update(vars(self), **changes)
        pool.__post_init__()
        return pool

    @property
    def kept(self) -> range:
        return kept_positions(self.selections, self.count)

    @property
    def is_whole(self) -> bool:
        """Whether it adds up a known number of dice, which can then join others in a pool."""
        explode = getattr(self, "explode", None)
        return self.score == SUM and not self.rolled_count and (not explode or explode.compound)


@dataclass(eq=False, kw_only=True)
class Dice(_Pool):
    """A pool of like dice. They are rerolled, explode, are kept and are scored, in that order."""

    faces: range | tuple[tuple[int, int], ...] | str  # or each face with its ways; or a measured die's name
    head: slice  # of the count and the faces; `place` may be that of a use
    marked: str  # the faces, in words
    rerolls: tuple[Reroll, ...] = ()
    explode: Explode | None = None

    @property
    def is_bare(self) -> bool:
        """Whether these are just so many unnamed dice."""
        return self.is_whole and not (self.name or self.selections)

    @property
    def written_faces(self) -> Sequence[int]:
        """Empty for a measured die."""
        if isinstance(self.faces, tuple):
            return [face for face, _ in self.faces]
        return () if isinstance(self.faces, str) else self.faces


@dataclass(eq=False, kw_only=True)
class Group(_Pool):
    """A pool of unlike rolls: `{d8, d6}kh1`, which is also `max(d8, d6)`."""

    members: tuple[tuple["Node", int], ...]  # each with its number of copies


class Step(NamedTuple):
    place: slice
    operator: str  # one of OPERATIONS
    operand: "Node"


@dataclass(eq=False)
class Chain:
    """Operations of one precedence, from left to right. A test gives 1 or 0.

    With no steps, it makes a pool into a mere number, whose dice can no longer be kept or counted.
    """

    first: "Node"
    steps: tuple[Step, ...] = ()

    def __post_init__(self) -> None:
        self.size, self.rolls = _size_and_rolls(children(self))


Pool = Dice | Group
Node = int | Pool | Chain


def rolls(node: Node) -> frozenset[str]:
    return _NONE if isinstance(node, int) else node.rolls


def children(node: Node | _Pool) -> list[Node]:
    if isinstance(node, Chain):
        return [node.first, *map(_OPERAND, node.steps)]
    if isinstance(node, int):
        return []
    members = [member for member, _ in node.members] if isinstance(node, Group) else []
    return [*members, *filter(None, (node.rolled_count, node.rolled_target))]


def _size_and_rolls(parts: Sequence[Node]) -> tuple[int, frozenset[str]]:
    """How many numbers, pools and operations a node has, and the names of the rolls that it depends on."""
    size, names = 1 + len(parts), _NONE
    for part in parts:
        if not isinstance(part, int):
            size, names = size + part.size - 1, names | part.rolls
    return size, names


def operator_of(node: Node) -> str:
    """The last that is applied, if any."""
    return node.steps[-1].operator if isinstance(node, Chain) and node.steps else ""


class Expression(NamedTuple):
    text: str
    root: Node
    comparison: str | None  # if it asks for a chance, the comparison or the word of logic at the root
    names: Mapping[str, Pool]  # the named rolls
    written: Sequence[Dice]  # every pool that the text spells out
    values: Mapping[str, int]  # what the names of a grid stand for
    body: int  # where the text goes on after its definitions
    rounds_down: bool  # whether it divides outside floor() and ceil()
    versus: "Expression | None" = None  # a second roll, to set beside this one

    @property
    def rolls(self) -> "list[Expression]":
        return [self, self.versus] if self.versus else [self]

    @property
    def files(self) -> list[str]:
        """The measured dice, named after an @."""
        return [*{d.faces: 0 for roll in self.rolls for d in roll.written if isinstance(d.faces, str)}]

    def beside(self, other: "Expression") -> "Expression":
        return self._replace(comparison=None, versus=other._replace(comparison=None))


class Fault(InputError):
    """An error that shows the text and points at the place."""


def fault(text: str, place: slice, problem: str) -> Fault:
    start = max(place.start - _CONTEXT, 0)
    stop = place.start + 2 * _CONTEXT
    before = "..." if start else ""
    shown = "".join(c if c.isprintable() else " " for c in text[start:stop]) + ("..." if text[stop:] else "")
    marks = " " * (len(before) + place.start - start) + "^" * min(max(place.stop - place.start, 1), _CONTEXT)
    return Fault(f"At character {place.start + 1}: {problem}\n  {before}{shown}\n  {marks}")


class PointingAt(NamedTuple):
    """Gives this place to an error that has none yet."""

    text: str
    place: slice

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if error and isinstance(error, (InputError, *_PROBLEMS)) and not isinstance(error, Fault):
            raise fault(self.text, self.place, _PROBLEMS.get(type(error), "{}").format(error)) from None
