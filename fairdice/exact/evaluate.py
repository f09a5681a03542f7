"""Works an expression out exactly.

Unnamed dice are independent, and are combined as distributions. Where several uses of a named roll
meet, what is left is worked out once for each set of values that those uses can take together.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain, compress, cycle, repeat
from operator import neg
from typing import NamedTuple

from fairdice.errors import InputError
from fairdice.exact.distribution import (
    MAX_WORK,
    Budget,
    Distribution,
    add_all,
    check_size,
    combine,
    duel,
    mixture,
)
from fairdice.exact.expression import (
    COMPARISONS,
    OPERATIONS,
    SUM,
    UNNAMED,
    Chain,
    Dice,
    Expression,
    Node,
    PointingAt,
    Pool,
    Step,
    children,
    operator_of,
    rolls,
)
from fairdice.exact.joint import Joint, Result, Scoring, Table
from fairdice.exact.keep import Kinds, keep, largest_set
from fairdice.exact.named import Tables, column, gathered, in_table, named_in, rebuilt, swapped, with_target
from fairdice.exact.pool import CutOff, Explosions, Faces, check_faces, one_die

_LONG = 20  # steps


class Evaluation(NamedTuple):
    # One, or two for a comparison or a second roll. Sides that share a roll give one: their difference.
    sides: tuple[Distribution, ...]
    chances: tuple[Fraction, ...]  # that it holds; for a comparison, then of a win, a draw and a loss
    cut_offs: Sequence[CutOff]  # of each exploding pool


def evaluate(
    expression: Expression,
    files: Mapping[str, Faces] | None = None,
    explosions: int | None = None,
    budget: Budget | None = None,
) -> Evaluation:
    """`files` gives the faces of each die that the expression names after an @."""
    budget = budget or Budget()
    walks = [_Walk(each.text, files or {}, explosions, budget) for each in expression.rolls]
    root = expression.root
    chances: tuple[Fraction, ...] = ()
    with PointingAt(expression.text, slice(0, len(expression.text))):
        nodes = [each.root for each in expression.rolls]
        if expression.comparison in COMPARISONS and isinstance(root, Chain):
            [step] = root.steps
            are_tied = (rolls(root.first) & rolls(step.operand)) - {UNNAMED}
            nodes = [Chain(root.first, (step._replace(operator="-"),))] if are_tied else children(root)
        sides = tuple([walk.node(gathered(node)) for walk, node in zip(cycle(walks), nodes)])
        if expression.comparison in COMPARISONS or expression.versus:
            ways = duel(sides[0], sides[1] if sides[1:] else Distribution.constant(0), budget)
            holding = _holding(expression.comparison or ">", ways)
            chances = tuple(map(Fraction, (holding, *ways), repeat(sum(ways))))
        elif expression.comparison:
            chances = (sides[0].mean,)
    return Evaluation(sides, chances, [cut for walk in walks for cut in walk.cut_offs.values()])


def _holding(comparison: str, ways: Sequence[int]) -> int:
    return sum(compress(ways, map(COMPARISONS[comparison], (1, 0, -1), repeat(0))))


class _Walk:
    def __init__(self, text: str, files: Mapping[str, Faces], explosions: int | None, budget: Budget) -> None:
        self.text, self.files, self.explosions, self.budget = text, files, explosions, budget
        self.cut_offs: dict[int, CutOff] = {}  # by where the dice are written
        self.known: dict[Node, Distribution] = {}

    def node(self, node: Node) -> Distribution:
        """Every use of each named roll that `node` depends on is inside it."""
        if isinstance(node, int):
            return Distribution.constant(node)
        if node not in self.known:
            if tied := self.tied(node):
                self.known[node] = self.untie(node, tied)
            elif isinstance(node, Chain):
                self.known[node] = self.chain(node)
            else:
                self.known[node] = self.pool([node], node.score)
        return self.known[node]

    def chain(self, node: Chain) -> Distribution:
        if len(node.steps) > _LONG:  # it is refused at once, rather than after the steps that fit
            check_size(0, sum(self.node(each).bits for each in self.budget.paced(children(node))))
        result = self.node(node.first)
        if operator_of(node) in ("+", "-"):
            terms = [self.node(n) if sign == "+" else self.node(n).mapped(neg) for _, sign, n in node.steps]
            with PointingAt(self.text, node.steps[-1].place):
                return add_all([result, *terms], self.budget)
        for step in node.steps:
            with PointingAt(self.text, step.place):
                result = self.apply(step.operator, result, self.node(step.operand))
        return result

    def apply(self, symbol: str, left: Distribution, right: Distribution) -> Distribution:
        if symbol not in COMPARISONS:
            return combine(left, right, OPERATIONS[symbol], self.budget)
        ways = duel(left, right, self.budget)
        return Distribution.of([(1, holding := _holding(symbol, ways)), (0, sum(ways) - holding)])

    def pool(self, uses: Sequence[Pool], score: Scoring) -> Distribution:
        """One result of a roll, whose uses all keep the same dice."""
        pool = uses[0]
        with PointingAt(self.text, pool.place):
            kinds, exploding = self.checked_kinds(uses, is_ordered=pool.score.matches)
            if exploding and isinstance(pool, Dice):
                return exploding.roll(pool, score)
            if pool.score.matches:
                return largest_set(kinds, pool.kept, self.budget)
            return keep(kinds, pool.kept, score, self.budget)

    def table(self, uses: Sequence[Pool], results: Sequence[Result]) -> Table:
        """The results of one roll that `uses` ask for."""
        if len(results) == 1 == len({use.selections for use in uses}):
            terms = ((1, range(0), SUM),) if isinstance(results[0], range) else results[0]
            score = lambda face: sum([n * own(face) for n, _, own in terms])  # noqa: E731
            lone = self.pool(uses, score if terms[1:] else terms[0][2])
            return [list(lone.values)], list(lone.ways)
        with PointingAt(self.text, uses[0].place):
            kinds, exploding = self.checked_kinds(uses, any(u.selections or u.score.matches for u in uses))
            return Joint(kinds, results, self.budget, exploding.chain() if exploding else ()).table()

    def checked_kinds(self, uses: Sequence[Pool], is_ordered: bool) -> tuple[Kinds, Explosions | None]:
        kinds, exploding, faces = self.kinds(uses[0])
        if exploding and is_ordered:
            problem = "the extra dice of an explosion cannot be matched, nor kept beside another use."
            raise InputError(f"{problem} To add each to its own die, write !! for !.")
        for use in uses:
            check_faces(self.text, use, faces)
        return {kind: copies for kind, copies in kinds.items() if copies}, exploding

    def kinds(self, pool: Pool) -> tuple[Kinds, Explosions | None, Collection[int]]:
        """How many dice of each kind the pool has, how they explode, and all the faces on them."""
        if isinstance(pool, Dice):
            written = self.files[pool.faces] if isinstance(pool.faces, str) else pool.faces
            self.budget.spend(20_000 + 800 * len(written))
            faces = written if isinstance(written, range) else dict(written)
            die, exploding, cut_off = one_die(pool, faces, self.explosions, self.budget)
            if cut_off:
                self.cut_offs[pool.head.start] = max(cut_off, self.cut_offs.get(pool.head.start, cut_off))
            return {die: pool.count}, exploding, faces
        kinds: dict[Distribution, int] = defaultdict(int)
        all_faces: dict[int, None] = {}
        for member, copies in pool.members:
            if isinstance(member, Dice) and member.count == 1 and member.is_bare:  # its symbols still show
                with PointingAt(self.text, member.place):
                    [die], _, own = self.kinds(member)
                    check_faces(self.text, member, own, is_added=False)
            else:
                own = (die := self.node(member)).values
            kinds[die] += copies
            all_faces |= dict.fromkeys(own)
        return kinds, None, all_faces

    def tied(self, node: Chain | Pool) -> set[str]:
        """The named rolls whose results must be known before the node's children are independent."""
        if not node.rolls - {UNNAMED}:
            return set()
        needed = [] if isinstance(node, Chain) else [node.rolled_count or 0, node.rolled_target or 0]
        seen, tied = {UNNAMED}, {UNNAMED}
        for child in children(node) + needed:
            tied |= seen & rolls(child)
            seen |= rolls(child)
        return tied - {UNNAMED}

    def untie(self, node: Chain | Pool, tied: set[str]) -> Distribution:
        self.budget.spend(node.size * 8_000)
        uses = named_in(node)
        waiting = {use.name: use.rolls for use in uses if len(use.rolls) > 1}
        awaited = {name for names in waiting.values() for name in names} - {UNNAMED}
        if not (ready := tied - waiting.keys() or awaited - waiting.keys()):
            return self.node(self.spelt_out(node))
        parts: list[Node] = []
        swapped(node, ready, lambda part: parts.append(part) or part)  # type: ignore[func-returns-value]
        columns, ways = self.columns(parts, uses)
        if parts[0] is node:
            found = Distribution.of(zip(columns[0], ways, strict=False)).mapped(int)
            check_size(0, 0, found.largest)
            return found
        rows: dict[tuple[int, ...], int] = defaultdict(int)
        for row, count in zip(zip(*columns, strict=False), ways, strict=False):
            rows[row] += count
        self.budget.spend(len(rows) * node.size * 6_000)
        cases = []
        for row in self.budget.paced(sorted(rows)):
            left = [+value for value in reversed(row)]
            cases.append((self.node(swapped(node, ready, lambda _: left.pop())), rows[row]))  # noqa: B023
        total = math.lcm(*{case.total for case, _ in cases})
        return mixture(((case, count * total // case.total) for case, count in cases), self.budget)

    def columns(self, parts: Sequence[Node], uses: Sequence[Pool]) -> tuple[list[Iterable[int]], list[int]]:
        """Each part's values, and their ways, in the rows of the tables of their rolls, crossed."""
        asked: Tables = defaultdict(lambda: defaultdict(list))
        columns = [column(self.text, part, partial(in_table, asked)) for part in parts]
        filled: list[list[int]] = []
        ways = [1]
        each = 600 + 60 * sum(getattr(part, "size", 1) for part in parts)
        for name, own in asked.items():
            table, counts = self.table([use for use in uses if use.name == name], list(own))
            check_size(len(ways) * len(counts), math.log2(sum(ways) * sum(counts)))
            self.budget.spend(len(ways) * len(counts) * each)
            for earlier in filled:
                earlier *= len(counts)
            for values, found in zip(own.values(), table, strict=True):
                values += chain.from_iterable(map(repeat, found, repeat(len(ways)))) if filled else found
            filled += own.values()
            ways = [count * other for count in counts for other in ways]
        return columns, ways

    def spelt_out(self, node: Node) -> Node:
        """Where rolls wait for each other, as in count(p = max(p)), test for each target that could come."""
        if isinstance(node, int):
            return node
        node = rebuilt(node, self.spelt_out)
        if isinstance(node, Chain) or not (target := node.rolled_target):
            return node
        trial = Budget(share := min(self.budget.left, MAX_WORK / 10))  # it is the least part of the work
        values = _Walk(self.text, self.files, self.explosions, trial).node(target).values
        self.budget.spend(share - trial.left + 100_000 * len(values))
        place, counted = node.place, partial(with_target, node, node.score)
        cases = (Chain(target, (Step(place, "=", n), Step(place, "*", counted(n)))) for n in values)
        return Chain(0, tuple(Step(place, "+", case) for case in cases))
