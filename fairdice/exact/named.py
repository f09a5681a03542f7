"""The parts of an expression that depend on named rolls alone, worked out for all their results at once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import replace
from itertools import repeat
from typing import Any

from fairdice.errors import InputError
from fairdice.exact.expression import (
    COMPARISONS,
    OPERATIONS,
    UNNAMED,
    Chain,
    Group,
    Node,
    Pool,
    Step,
    children,
    operator_of,
    pointing_at,
    rolls,
)
from fairdice.exact.joint import Result
from fairdice.exact.limits import MAX_DICE, MAX_VALUE, check_size

_ANY_ORDER = ({"+", "-"}, {"*"}, {"and"}, {"or"})


def named_in(node: Node) -> list[Pool]:
    own = [node] if isinstance(node, Pool) and node.name else []
    return own + [pool for child in children(node) if not isinstance(child, int) for pool in named_in(child)]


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
        node = replace(node, members=tuple((change(member), copies) for member, copies in node.members))
    node = replace(node, **counting(change(node.rolled_count))) if node.rolled_count else node
    return with_target(node, change(node.rolled_target)) if node.rolled_target else node


def counting(count: Node) -> dict[str, Any]:
    """The fields of a pool of so many dice."""
    if not isinstance(count, int):
        return {"count": 0, "rolled_count": count}
    if not 0 <= count <= MAX_DICE:
        raise InputError(f"cannot roll {count:,} dice; the limit for a pool is {MAX_DICE:,}, the least 0.")
    return {"count": count, "rolled_count": None}


def with_target(pool: Pool, target: Node) -> Pool:
    if not isinstance(target, int) or not (test := pool.score.success):
        return replace(pool, rolled_target=target)
    return replace(pool, score=replace(pool.score, success=test._replace(number=target)), rolled_target=None)


def gathered(node: Node) -> Node:
    """With the operands of the same rolls made one, whose values are far fewer than theirs together."""
    if isinstance(node, int) or len(node.rolls) < 2:
        return node
    node = rebuilt(node, gathered)
    signs = {step.operator for step in node.steps} if isinstance(node, Chain) else set()
    if not isinstance(node, Chain) or len(node.steps) < 2 or not any(signs <= each for each in _ANY_ORDER):
        return node
    sign, groups = "+" if "-" in signs else signs.pop(), defaultdict(list)
    for at, step in enumerate([Step(node.steps[0].place, sign, node.first), *node.steps]):
        groups[own if (own := rolls(step.operand)) and UNNAMED not in own else at].append(step)
    start = int(sign in ("*", "and"))
    steps = [Step(s[0].place, sign, Chain(start, tuple(s))) if s[1:] else s[0] for s in groups.values()]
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
        return (sum(map(node.score, hand)) for hand in hands)
    for step, operand in zip(node.steps, others, strict=True):
        first = map(OPERATIONS[step.operator], first, operand)
        first = _checked(text, step.place, first) if step.operator[0] in "*/" else first
    return first


def _checked(text: str, place: slice, values: Iterable[int]) -> Iterator[int]:
    with pointing_at(text, place):
        for value in values:
            if abs(value) > MAX_VALUE:
                check_size(0, 0, abs(value))
            yield value


def in_table(table: dict[Result, list[int]], node: Chain | Pool) -> Iterable[int] | None:
    """A part of one roll, if it can be one column. That keeps a table of successes less failures small."""
    if not isinstance(node, Chain):
        return (
            table[node.kept if node.score.matches else ((1, node.kept, node.score),)] if node.name else None
        )
    terms, constant, test = [], 0, COMPARISONS.get(operator_of(node))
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
    return (
        map(test, table[tuple(terms)], repeat(-constant))
        if test
        else map(constant.__add__, table[tuple(terms)])
    )


def _terms(node: Node, factor: int) -> Iterator[tuple[int, Node]]:
    if isinstance(node, Chain) and all(step.operator in "+-" for step in node.steps):
        yield from _terms(node.first, factor)
        for step in node.steps:
            yield from _terms(step.operand, factor if step.operator == "+" else -factor)
    else:
        yield factor, node
