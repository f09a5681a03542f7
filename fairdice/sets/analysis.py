"""All that is known exactly about a set on ideal dice: how fair it is, and who beats whom."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, count

import numpy as np

from fairdice.errors import InputError
from fairdice.sets.fairness import Fairness, level_by_places, measure_fairness, sole_wins
from fairdice.sets.labelled import LabelledSet
from fairdice.sets.orderings import Group
from fairdice.sets.problem import symmetries_of

_MAX_PATHS = 130_000  # more than nine players can have


@dataclass(frozen=True)
class Duel:
    """`first` wins at least as often as `second`."""

    first: int
    second: int
    win: Fraction
    loss: Fraction

    @property
    def draw(self) -> Fraction:
        return 1 - self.win - self.loss


@dataclass(frozen=True)
class Analysis:
    set: LabelledSet
    whole_set: str
    fairness: Fairness | None  # None if there are too many orderings to count

    @classmethod
    def of(cls, dice: LabelledSet) -> "Analysis":
        """Past the limit on orderings, it is refused only if nothing else shows its level."""
        try:
            fairness = measure_fairness(dice)
        except InputError:
            analysis = cls(dice, level_by_places(dice), None)
            if analysis.whole_set == "place" and not analysis.uneven:
                raise
            return analysis
        return cls(dice, fairness.whole.level, fairness)

    @property
    def every_subset(self) -> str | None:
        """None if only the orderings could tell."""
        if self.fairness:
            return self.fairness.every_subset
        return "none" if self.whole_set == "none" or (self.uneven and self.set.use == "any") else None

    @property
    def first(self) -> list[Fraction]:
        """Each player's chance of being highest alone."""
        if self.fairness:
            return list(self.fairness.whole.first)
        return [Fraction(wins, math.prod(self.set.sizes)) for wins in sole_wins(self.set.dice)]

    @property
    def symmetries(self) -> list[str]:
        return [] if self.set.word is None else symmetries_of(self.set.word)

    @cached_property
    def duels(self) -> list[Duel]:
        return duels(self.set.dice)

    @property
    def uneven(self) -> list[Duel]:
        return [duel for duel in self.duels if duel.win != duel.loss]

    @cached_property
    def cycles(self) -> list[Group]:
        return cycles(self.duels, len(self.set.players))


def duels(dice: Sequence[Sequence[int]]) -> list[Duel]:
    """Each die's labels are in rising order."""
    found, labels = [], list(map(np.array, dice))
    for a, b in combinations(range(len(dice)), 2):
        win, loss = (
            Fraction(int(labels[low].searchsorted(labels[high]).sum()), len(dice[a]) * len(dice[b]))
            for high, low in ((a, b), (b, a))
        )
        found.append(Duel(a, b, win, loss) if win >= loss else Duel(b, a, loss, win))
    return found


def cycles(results: list[Duel], players: int) -> list[Group]:
    """Each circle once, starting at its lowest player; longest first. Past nine players, only some."""
    beaten: dict[int, list[int]] = {player: [] for player in range(players)}
    for duel in results:
        if duel.win > duel.loss:
            beaten[duel.first].append(duel.second)
    found: list[Group] = []
    paths: list[Group] = [(start,) for start in reversed(beaten)]
    leading_to = {start: _leading_to(start, beaten) for start in beaten}
    steps = count()
    while paths and next(steps) < _MAX_PATHS:
        path = paths.pop()
        found += [path] * (path[0] in beaten[path[-1]])
        paths += [(*path, b) for b in beaten[path[-1]][::-1] if b in leading_to[path[0]] and b not in path]
    return sorted(found, key=lambda path: (-len(path), path))


def _leading_to(start: int, beaten: dict[int, list[int]]) -> set[int]:
    """The later players from whom a chain of wins leads back to `start`."""
    found = {start}
    while new := {a for a in beaten if a > start and found.intersection(beaten[a])} - found:
        found |= new
    return found
