"""Makes one pool of unlike dice, such as `{d8!, d6!}kh1` or the `2d6 + d8` in `matches(2d6 + d8)`."""

from collections.abc import Sequence
from dataclasses import replace

from fairdice.exact.dialects.own import Rules
from fairdice.exact.expression import SUM, Chain, Dice, Group, Node, Pool, Score


def as_pool(node: Node, place: slice) -> Pool | None:
    """The dice that `node` rolls, unless it is more than dice."""
    if isinstance(node, Pool):
        return node
    return _opened(_terms(node), place)


def read_group(members: Sequence[Node], rules: Rules, start: int) -> Node:
    """Several rolls are kept or counted by their totals. A single roll is opened up into its dice."""
    place, terms = slice(start, start), _terms(members[0])
    is_single = len(members) == 1 and rules.keeps_single_dice
    opened = _opened(terms, place) if is_single else None
    group = opened or Group(place=place, count=len(members), members=tuple((member, 1) for member in members))
    ruled = replace(rules.read(group), place=slice(start, rules.scanner.at))
    if len(members) == 1 and not ruled.selections and ruled.score == SUM:
        return members[0]
    if opened or not is_single:
        return ruled
    pools, bonuses = [t for t in terms if isinstance(t, Dice)], [t for t in terms if isinstance(t, int)]
    is_one_pool = len(pools) == 1 == len(terms) - len(bonuses) and pools[0].score == SUM
    if not is_one_pool or ruled.selections:
        problem = "this could apply to each die or to the total. Put the rule on a pool, or use commas."
        raise rules.scanner.fault(problem, start)
    # The bonus is added to each die before its test.
    success, failure = (
        test and test._replace(number=test.number - sum(bonuses))
        for test in (ruled.score.success, ruled.score.failure)
    )
    return replace(pools[0], score=Score(success, failure))


def _opened(terms: Sequence[Node], place: slice) -> Group | None:
    pools = [term for term in terms if isinstance(term, Dice) and term.is_bare]
    if len(pools) < len(terms):
        return None
    members = tuple((replace(pool, count=1), pool.count) for pool in pools)
    return Group(place=place, count=sum(pool.count for pool in pools), members=members)


def _terms(node: Node) -> list[Node]:
    """What a sum adds up; anything else is one term."""
    if not isinstance(node, Chain) or not node.steps:
        return [node]
    terms = [node.first]
    for step in node.steps:
        if step.operator == "+":
            terms.append(step.operand)
        elif step.operator == "-" and isinstance(step.operand, int):
            terms.append(-step.operand)
        else:
            return [node]
    return terms
