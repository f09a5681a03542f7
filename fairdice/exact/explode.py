"""Exploding dice: alone, after keeping, and before it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from fairdice.exact.distribution import Distribution, add, mixture, repeat
from fairdice.exact.expression import Condition, Dice, Select, kept_positions
from fairdice.exact.joint import Roll, Scoring
from fairdice.exact.keep import keep
from fairdice.exact.limits import Budget, check_size, product_work

Sizes = tuple[int, ...]  # how many dice show a face of each run


@dataclass(frozen=True)
class Explosions:
    first: Distribution  # a die's first roll
    extra: Distribution  # each further one
    test: Condition
    depth: int  # the most extra rolls of one die
    penalty: int  # taken off each extra roll
    budget: Budget

    def roll(self, dice: Dice) -> Distribution:
        if not dice.selections:
            return repeat(self.total(dice.score), dice.count, self.budget)
        if dice.explode and dice.explode.after_keeping:
            return self.of_kept(dice.count, dice.kept, dice.score)
        return self.then_kept(dice.count, dice.selections, dice.score)

    def chain(self) -> list[Roll]:
        """The rolls that one die may make, from the last to the first."""
        check_size(0, self.first.bits + self.depth * self.extra.bits)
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
            further = result
            pairs = [(score(face), count * further.total) for face, count in stopping]
            if going:
                pairs += add(Distribution.of([(score(f), n) for f, n in going]), further, self.budget).items()
            self.budget.spend(len(pairs) * product_work(further.bits, 0))
            result = Distribution.of(pairs)
            check_size(len(result), result.bits)
        return result

    def of_kept(self, count: int, kept: range, score: Scoring) -> Distribution:
        """Keep some dice, and explode those."""
        # One number holds both the kept dice's score and how many of them explode.
        scores = [score(value) for value in self.first.values]
        low = len(kept) * min(scores)
        unit = len(kept) * max(scores) - low + 1
        both = keep({self.first: count}, kept, lambda v: score(v) + unit * self.test.holds(v), self.budget)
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
        check_size(0, count * (self.depth + 1) * self.first.bits)
        runs = [list(run) for _, run in groupby(self.first.items(), lambda face: self.test.holds(face[0]))]

        @cache
        def from_run(at: int, dice: int, kept: range) -> Distribution:
            return keep({Distribution.of(runs[at]): dice}, kept, score, self.budget)

        parts = []
        for sizes, ways in self._sizes(runs, count).items():
            kept, below, part = kept_positions(selections, sum(sizes)), 0, Distribution.constant(0)
            for at, dice in enumerate(sizes):
                own = range(max(kept.start - below, 0), min(kept.stop - below, dice))
                part, below = add(part, from_run(at, dice, own), self.budget), below + dice
            parts.append((part, ways // part.total))
        return mixture(parts, self.budget)

    def _sizes(self, runs: Sequence[Sequence[tuple[int, int]]], count: int) -> Counter[Sizes]:
        steps = {tuple(int(run is other) for other in runs): run for run in runs}
        going = {step: sum(w for _, w in run) for step, run in steps.items() if self.test.holds(run[0][0])}
        stopping = {step: sum(w for _, w in run) for step, run in steps.items() if step not in going}
        one, pool = Counter(going | stopping), Counter({(0,) * len(runs): 1})
        for _ in range(self.depth):
            total = one.total()
            one = self._joined(Counter(going), one) + Counter({s: w * total for s, w in stopping.items()})
        # The pool's sizes grow about as the square of its dice, so a large one is refused at once.
        self.budget.spend(100 * count**3 * self.depth * len(one))
        for _ in range(count):
            pool = self._joined(pool, one)
        return pool

    def _joined(self, left: Counter[Sizes], right: Counter[Sizes]) -> Counter[Sizes]:
        each = 1_200 + product_work(left.total().bit_length(), right.total().bit_length())
        self.budget.spend(len(left) * len(right) * each)
        joined: Counter[Sizes] = Counter()
        for a, m in left.items():
            for b, n in right.items():
                joined[tuple(map(int.__add__, a, b))] += m * n
        return joined
