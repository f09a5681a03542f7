"""The distribution of one pool of dice under its rules."""

import math
import re
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from fairdice.errors import InputError, unknown_name
from fairdice.exact.distribution import Distribution
from fairdice.exact.explode import Explosions
from fairdice.exact.expression import SUM, Condition, Dice, Face, Pool, Reroll, fault
from fairdice.exact.limits import Budget, check_size

Faces = Mapping[int, int]  # value → ways; 0 for a face that was never seen

# Unless told otherwise, a die stops exploding once its chance of getting so far is below this.
NEGLIGIBLE = 1e-9
NO_SYMBOLS = "this is no name of a roll, and these dice have no symbols, as d{hit,miss} has."


@dataclass(frozen=True, order=True)
class CutOff:
    """Where a pool's explosions stop."""

    explosions: int  # the most extra rolls of one die
    chance: float  # at most this often, some die of the pool would have gone on


def one_die(
    dice: Dice, faces: Faces, explosions: int | None, budget: Budget
) -> tuple[Distribution, Explosions | None, CutOff | None]:
    """What a die of the pool comes to show, and the extra dice that it may bring."""
    plain = die = Distribution.of(faces.items())
    for reroll in dice.rerolls:
        budget.spend(500 * len(plain) * (1 + len(reroll.conditions)))
        check_size(len(plain), die.bits + plain.bits * (reroll.once or die is not plain))
        die = _rerolled(die, plain, reroll)
    if not (rule := dice.explode):
        return die, None, None
    if (rule.compound or rule.penalty) and any(isinstance(face, Face) for face in faces):
        raise InputError("symbols cannot be added to a die. To roll an extra die, write e, as in e=crit.")
    extra, test = die if rule.rerolled else plain, rule.condition or Condition("=", int(max(faces)))
    first, again = (
        sum(ways for value, ways in d.items() if test.holds(value)) / d.total for d in (die, extra)
    )
    depth = _depth(again, explosions if rule.limit is None else rule.limit)
    chance = dice.count * max(first * again**depth, sys.float_info.min)
    cut_off = CutOff(depth, chance) if dice.count and rule.limit is None else None
    exploding = Explosions(die, extra, test, depth, rule.penalty, budget)
    return (exploding.total(SUM), None, cut_off) if rule.compound else (die, exploding, cut_off)


def check_faces(text: str, pool: Pool, faces: Collection[int], is_added: bool = True) -> None:
    """Refuse a symbol that no face has, and a rule that needs numbers where there are none."""
    tests = [pool.score.success, pool.score.failure]
    if isinstance(pool, Dice):
        tests += [pool.explode and pool.explode.condition, *(t for r in pool.rerolls for t in r.conditions)]
    marked = [face.marks for face in faces if isinstance(face, Face)]
    symbols = sorted({symbol for _, own in marked for symbol in own})
    for test in filter(None, tests):
        if test.symbol and test.symbol not in symbols:
            problem = str(unknown_name("symbol", test.symbol, symbols[:30])) if symbols else NO_SYMBOLS
            found = re.compile(rf"=\s*({re.escape(test.symbol)})(?!\w)", re.I).search(text, pool.place.start)
            raise fault(text, slice(*found.span(1)) if found else pool.place, problem)
    blanks = [own[0] for number, own in marked if number is None]
    is_added &= not (pool.score.success or pool.score.matches)
    is_compared = len(blanks) == len(faces) and any(test and not test.symbol for test in tests)
    if blanks and (is_added or is_compared or pool.selections):
        blank = blanks[0][:40]
        problem = f"the face {blank!r} has no number. Write count(DICE={blank}), or give it one: 0+{blank}."
        raise fault(text, pool.place, problem)
    if marked and pool.selections and len(set(map(int, faces))) < len(faces):
        raise fault(text, pool.place, "different faces have the same number, so it is open which to keep.")


def _rerolled(die: Distribution, plain: Distribution, reroll: Reroll) -> Distribution:
    """`die` with the results that pass replaced by a roll of `plain`."""

    def staying(roll: Distribution) -> list[tuple[int, int]]:
        return [(v, ways) for v, ways in roll.items() if not any(test.holds(v) for test in reroll.conditions)]

    stays = staying(die)
    fresh = Distribution.of(plain.items() if reroll.once else staying(plain))
    if not fresh:
        raise InputError("every face would be rerolled, for ever. Test for fewer faces, or reroll once.")
    if die is plain and not reroll.once:
        return fresh
    again = die.total - sum(ways for _, ways in stays)
    return Distribution.of(
        [*((v, w * fresh.total) for v, w in stays), *((v, w * again) for v, w in fresh.items())]
    )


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
