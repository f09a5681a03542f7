"""The distribution of one pool of dice under its rules."""

import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from fairdice.errors import InputError
from fairdice.exact.distribution import Distribution, add, repeat
from fairdice.exact.expression import Dice, Reroll
from fairdice.exact.keep import keep
from fairdice.exact.limits import Budget, check_size

Faces = Mapping[int, int]  # value → ways; 0 for a face that was never seen

# Unless told otherwise, a die stops exploding once its chance of getting so far is below this.
NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class CutOff:
    """Where a pool's explosions stop."""

    explosions: int  # the most extra rolls of one die
    chance: float  # at most this often, some die of the pool would have gone on


def roll_pool(
    dice: Dice, faces: Faces, explosions: int | None, budget: Budget
) -> tuple[Distribution, CutOff | None]:
    def score(value: int) -> int:
        return int(dice.success.holds(value)) if dice.success else value

    die, cut_off = Distribution.of(faces.items()), None
    if dice.reroll:
        budget.spend(500 * len(die) * (1 + len(dice.reroll.conditions)))
        die = _rerolled(die, dice.reroll)
    if dice.explode:
        explodes = dice.explode.condition.holds if dice.explode.condition else max(faces).__eq__
        share = sum(ways for value, ways in die.items() if explodes(value)) / die.total
        depth = _depth(share, explosions)
        if dice.count:
            cut_off = CutOff(depth, dice.count * max(share ** (depth + 1), sys.float_info.min))
        if not dice.explode.compound:  # each extra roll is scored on its own
            return repeat(_exploded(die, explodes, score, depth, budget), dice.count, budget), cut_off
        die = _exploded(die, explodes, int, depth, budget)
    scored = [(score(value), ways) for value, ways in die.items()]
    if len(dice.kept) < dice.count:
        return keep(scored, dice.count, dice.kept, budget), cut_off
    return repeat(Distribution.of(scored) if dice.success else die, dice.count, budget), cut_off


def _rerolled(die: Distribution, reroll: Reroll) -> Distribution:
    stays = [not any(condition.holds(value) for condition in reroll.conditions) for value in die.values]
    if reroll.once:
        again = sum(ways for ways, stay in zip(die.ways, stays, strict=True) if not stay)
        factors = [stay * die.total + again for stay in stays]
    elif any(stays):
        factors = list(map(int, stays))
    else:
        raise InputError("every face would be rerolled, for ever. Test for fewer faces, or use ro.")
    return Distribution.of((value, ways * f) for (value, ways), f in zip(die.items(), factors, strict=True))


def _depth(share: float, explosions: int | None) -> int:
    if not share:
        raise InputError(
            "no face passes the test, so nothing would explode. Test for a face that the die shows."
        )
    if explosions is not None:
        return explosions
    if share == 1:
        raise InputError("every face would explode, for ever. Test for fewer faces, or set --explosions.")
    return max(math.ceil(math.log(NEGLIGIBLE) / math.log(share)) - 1, 1)


def _exploded(
    die: Distribution,
    explodes: Callable[[int], bool],
    score: Callable[[int], int],
    depth: int,
    budget: Budget,
) -> Distribution:
    check_size(0, (depth + 1) * die.bits)
    budget.spend(2_000 * len(die))
    going = Distribution.of((score(value), ways) for value, ways in die.items() if explodes(value))
    stopping = [(score(value), ways) for value, ways in die.items() if not explodes(value)]
    result = Distribution.of((score(value), ways) for value, ways in die.items())
    for _ in range(depth):
        further = add(going, result, budget)
        budget.spend(500 * (len(further) + len(stopping)))
        result = Distribution.of([*further.items(), *((value, w * result.total) for value, w in stopping)])
    check_size(len(result), result.bits)
    return result
