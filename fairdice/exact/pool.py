"""The dice of one pool: their faces, rerolls and explosions."""

import math
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress, groupby
from typing import NamedTuple

from fairdice.errors import InputError, unknown_name
from fairdice.exact.distribution import Budget, Distribution, add, check_size, mixture, product_work, repeat
from fairdice.exact.expression import Condition, Dice, Face, Pool, Reroll, Select, fault, kept_positions
from fairdice.exact.joint import Joint, Roll, Scoring
from fairdice.exact.keep import keep


@dataclass(frozen=True)
class Explosions:
    first: Distribution  # a die's first roll
    extra: Distribution  # each further one
    test: Condition
    depth: int  # the most extra rolls of one die
    penalty: int  # taken off each extra roll
    budget: Budget

    def roll(self, dice: Dice, score: Scoring) -> Distribution:
        if not dice.selections:
            return repeat(self.total(score), dice.count, self.budget)
        if dice.explode and dice.explode.after_keeping:
            return self.of_kept(dice.count, dice.kept, score)
        return self.then_kept(dice.count, dice.selections, score)

    def chain(self) -> list[Roll]:
        """The rolls that one die may make, from the last to the first."""
        self.budget.spend(2_000 * (len(self.first) + len(self.extra)))
        rolls: tuple[Roll, Roll] = ([], []), ([], [])
        for roll, die, penalty in zip(rolls, (self.extra, self.first), (self.penalty, 0), strict=True):
            for face, ways in die.items():
                roll[not self.test.hits(face)].append((face - penalty if penalty else face, ways))
        return [rolls[0]] * self.depth + [rolls[1]]

    def total(self, score: Scoring, is_extra: bool = False) -> Distribution:
        """One die and its extra rolls, each scored on its own; or only what one explosion adds."""
        result, chain = Distribution.constant(0), self.chain()
        for going, stopping in chain[:-1] if is_extra else chain:
            self.budget.spend(1_000 * len(going + stopping))
            pairs = [(score(face), count * result.total) for face, count in stopping]
            if going:
                pairs += add(Distribution.of([(score(f), n) for f, n in going]), result, self.budget).items()
            self.budget.spend(len(pairs) * product_work(result.bits, 0))
            result = Distribution.of(pairs)
            check_size(len(result), result.bits)
        return result

    def of_kept(self, count: int, kept: range, score: Scoring) -> Distribution:
        """Keep some dice, and explode those."""
        # One number holds both the kept dice's score and how many of them explode.
        scores = [score(value) for value in self.first.values]
        low = len(kept) * min(scores)
        unit = len(kept) * max(scores) - low + 1
        both = keep(
            {self.first: count}, kept, lambda v: score(v) + unit * bool(self.test.hits(v)), self.budget
        )
        extra = self.total(score, is_extra=True)
        parts = []
        for exploding, pairs in groupby(both.items(), lambda pair: (pair[0] - low) // unit):
            own = Distribution.of((value - unit * exploding, ways) for value, ways in pairs)
            part = add(own, repeat(extra, exploding, self.budget), self.budget)
            parts.append((part, extra.total ** (len(kept) - exploding)))
        return mixture(parts, self.budget)

    def then_kept(self, count: int, selections: Sequence[Select], score: Scoring) -> Distribution:
        """Explode, and keep from all the dice on the table. `first` and `extra` must be the same.

        The sorted faces fall into runs that explode or do not. Given how many dice show each run,
        the runs are independent pools, and each fills known positions of the sorted whole.
        """
        runs = [list(run) for _, run in groupby(self.first.items(), lambda face: not self.test.hits(face[0]))]

        @cache
        def from_run(at: int, dice: int, kept: range) -> Distribution:
            return keep({Distribution.of(runs[at]): dice}, kept, score, self.budget)

        showing = [((1, range(count), frozenset(dict(run)).__contains__),) for run in runs]
        columns, ways = Joint({self.first: count}, showing, self.budget, self.chain()).table()

        def case(row: int) -> tuple[Distribution, int]:
            sizes = [column[row] for column in columns]
            kept, below, part = kept_positions(selections, sum(sizes)), 0, Distribution.constant(0)
            for at, dice in enumerate(sizes):
                own = range(max(kept.start - below, 0), min(kept.stop - below, dice))
                part, below = add(part, from_run(at, dice, own), self.budget), below + dice
            return part, ways[row] // part.total

        return mixture(map(case, self.budget.paced(range(len(ways)))), self.budget)


Faces = Mapping[int, int]  # value → ways; 0 for a face that was never seen

# Unless told otherwise, a die stops exploding once its chance of getting so far is below this.
NEGLIGIBLE = 1e-9
NO_SYMBOLS = "this is no name of a roll, and these dice have no symbols, as d{hit,miss} has."


class CutOff(NamedTuple):
    """Where a pool's explosions stop."""

    explosions: int  # the most extra rolls of one die
    chance: float  # at most this often, some die of the pool would have gone on


def one_die(
    dice: Dice, faces: Faces | range, explosions: int | None, budget: Budget
) -> tuple[Distribution, Explosions | None, CutOff | None]:
    """What a die of the pool comes to show, and the extra dice that it may bring."""
    plain = die = (
        Distribution(tuple(faces), (1,) * len(faces))
        if isinstance(faces, range)
        else Distribution.of(faces.items())
    )
    for reroll in dice.rerolls:
        budget.spend(500 * len(plain) * (1 + len(reroll.conditions)))
        check_size(len(plain), die.bits + plain.bits * (reroll.once or die is not plain))
        die = _rerolled(die, plain, reroll)
    if not (rule := dice.explode):
        return die, None, None
    if (rule.compound or rule.penalty) and any(isinstance(face, Face) for face in faces):
        raise InputError("symbols cannot be added to a die. To roll an extra die, write e, as in e=crit.")
    extra, test = die if rule.rerolled else plain, rule.condition or Condition("=", int(max(faces)))
    first, again = (sum(compress(d.ways, map(test.hits, d.values))) / d.total for d in (die, extra))
    depth = _depth(again, explosions if rule.limit is None else rule.limit)
    exploded = len(dice.kept) if rule.after_keeping else dice.count
    check_size(0, dice.count * die.bits + max(exploded, 1) * depth * extra.bits)
    chance = dice.count * max(first * again**depth, sys.float_info.min)
    cut_off = CutOff(depth, chance) if dice.count and rule.limit is None else None
    exploding = Explosions(die, extra, test, depth, rule.penalty, budget)
    return (exploding.total(int), None, cut_off) if rule.compound else (die, exploding, cut_off)


def check_faces(text: str, pool: Pool, faces: Collection[int], is_added: bool = True) -> None:
    """Refuse a symbol that no face has, and a rule that needs numbers where there are none."""
    tests = [pool.score.success, pool.score.failure]
    if isinstance(pool, Dice) and (pool.explode or pool.rerolls):
        tests += [pool.explode and pool.explode.condition, *(t for r in pool.rerolls for t in r.conditions)]
    marked = [] if isinstance(faces, range) else [face.marks for face in faces if isinstance(face, Face)]
    if not marked and not any(test.symbol for test in filter(None, tests)):
        return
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
        faces = list(roll.items())
        for test in reroll.conditions:
            faces = [face for face in faces if not test.hits(face[0])]
        return faces

    fresh = plain if reroll.once else Distribution.of(staying(plain))
    if not fresh:
        raise InputError("every face would be rerolled, for ever. Test for fewer faces, or reroll once.")
    if die is plain and not reroll.once:
        return fresh
    stays = staying(die)
    again = die.total - sum(ways for _, ways in stays)
    kept = [(v, ways * fresh.total) for v, ways in stays]
    return Distribution.of(kept + [(v, ways * again) for v, ways in fresh.items()])


def _depth(share: float, explosions: int | None) -> int:
    if not share:
        raise InputError("no face passes the test, so nothing would explode. Test for one that it has.")
    if explosions is not None:
        return explosions
    if share == 1:
        raise InputError("every face would explode, for ever. Test for fewer faces, or set --explosions.")
    return max(math.ceil(math.log(NEGLIGIBLE) / math.log(share)) - 1, 1)
