"""The parts of an expression that depend on named rolls alone, worked out for all their results at once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from itertools import repeat
from typing import Any

from fairdice.errors import InputError
from fairdice.exact.distribution import MAX_DICE, MAX_VALUE, check_size
from fairdice.exact.expression import (
    COMPARISONS,
    OPERATIONS,
    UNNAMED,
    Chain,
    Group,
    Node,
    PointingAt,
    Pool,
    Score,
    Step,
    children,
    operator_of,
    rolls,
)
from fairdice.exact.joint import Result, Scoring

Tables = dict[str, dict[Result, list[int]]]  # for each roll, the columns that are asked of it


def named_in(node: Node) -> list[Pool]:
    nodes = [node]
    for each in nodes:
        nodes += children(each)
    return [each for each in nodes if isinstance(each, Pool) and each.name]


def swapped(node: Node, names: Set[str], swap: Callable[[Node], Node]) -> Node:
    """With `swap` applied to each of the largest parts that depend on these rolls alone."""
    if isinstance(node, int) or node.rolls.isdisjoint(names):
        return node
    return swap(node) if node.rolls <= names else rebuilt(node, lambda child: swapped(child, names, swap))


def rebuilt(node: Chain | Pool, change: Callable[[Node], Node]) -> Chain | Pool:
    """With each child changed. A count or a target that is then known takes its place."""
    if isinstance(node, Chain):
        return Chain(change(node.first), tuple([Step(at, sign, change(n)) for at, sign, n in node.steps]))
    if isinstance(node, Group):
        node = node.but(members=tuple((change(member), copies) for member, copies in node.members))
    node = node.but(**counting(change(node.rolled_count))) if node.rolled_count else node
    return with_target(node, node.score, change(node.rolled_target)) if node.rolled_target else node


def counting(count: Node) -> dict[str, Any]:
    """The fields of a pool of so many dice."""
    if not isinstance(count, int):
        return {"count": 0, "rolled_count": count}
    if not 0 <= count <= MAX_DICE:
        raise InputError(f"cannot roll {count:,} dice; the limit for a pool is {MAX_DICE:,}, the least 0.")
    return {"count": count, "rolled_count": None}


def with_target(pool: Pool, score: Score, target: Node) -> Pool:
    """Scored by a test against `target`."""
    if not isinstance(target, int) or not score.success:
        return pool.but(score=score, rolled_target=target)
    return pool.but(score=Score(score.success._replace(number=target)), rolled_target=None)


def gathered(node: Node) -> Node:
    """With a sum's terms of the same rolls made one, whose values are far fewer than theirs together."""
    if isinstance(node, int) or len(node.rolls) < 2:
        return node
    node, groups = rebuilt(node, gathered), defaultdict(list)
    if not isinstance(node, Chain) or operator_of(node) not in ("+", "-"):
        return node
    for at, step in enumerate([Step(node.steps[0].place, "+", node.first), *node.steps]):
        groups[own if (own := rolls(step.operand)) and UNNAMED not in own else at].append(step)
    steps = [Step(own[0].place, "+", Chain(0, tuple(own))) if own[1:] else own[0] for own in groups.values()]
    return Chain(steps[0].operand, tuple(steps[1:]))


def column(text: str, node: Node, look_up: Callable[[Chain | Pool], Iterable[int] | None]) -> Iterable[int]:
    """A part's value in each row of a table. It is lazy, so the lists of `look_up` may be filled later."""
    if isinstance(node, int):
        return repeat(node)
    if (found := look_up(node)) is not None:
        return found
    first, *others = (column(text, child, look_up) for child in children(node))
    if not isinstance(node, Chain):
        kept = node.kept
        hands = (sorted(row)[kept.start : kept.stop] for row in zip(first, *others, strict=False))
        if node.score.matches:
            return (max(Counter(hand).values(), default=0) for hand in hands)
        return (sum(node.score(face) for face in hand) for hand in hands)
    for step, operand in zip(node.steps, others, strict=True):
        first = map(OPERATIONS[step.operator], first, operand)
        first = _checked(text, step.place, first) if step.operator[0] in "*/" else first
    return first


def _checked(text: str, place: slice, values: Iterable[int]) -> Iterator[int]:
    with PointingAt(text, place):
        for value in values:
            if abs(value) > MAX_VALUE:
                check_size(0, 0, abs(value))
            yield value


def in_table(tables: Tables, node: Chain | Pool) -> Iterable[int] | None:
    """A part of one roll, if it can be one column. That keeps a table of successes less failures small."""
    if len(node.rolls) != 1:
        return None
    table = tables[min(node.rolls)]
    if not isinstance(node, Chain):
        result: Result = node.kept if node.score.matches else ((1, node.kept, node.score),)
        return table[result] if node.name else None
    terms: list[tuple[int, range, Scoring]] = []
    constant, test = 0, COMPARISONS.get(operator_of(node))
    for factor, term in (
        [*_terms(node.first, 1), *_terms(node.steps[0].operand, -1)] if test else _terms(node, 1)
    ):
        if isinstance(term, int):
            constant += factor * term
        elif isinstance(term, Pool) and term.name and not term.score.matches:
            terms.append((factor, term.kept, term.score))
        else:
            return None
    if len(terms) < 2:
        return None
    values = table[tuple(terms)]
    return map(test, values, repeat(-constant)) if test else map(constant.__add__, values)


def _terms(node: Node, factor: int) -> Iterator[tuple[int, Node]]:
    if isinstance(node, Chain) and all(step.operator in "+-" for step in node.steps):
        yield from _terms(node.first, factor)
        for step in node.steps:
            yield from _terms(step.operand, factor if step.operator == "+" else -factor)
    else:
        yield factor, node
