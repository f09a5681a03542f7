"""Who beats whom, two at a time, and the circles in which each die beats the next."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

from fairdice.sets.orderings import Group, Orderings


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


def duels(orderings: Orderings) -> list[Duel]:
    found = []
    for a, b in combinations(range(len(orderings.sizes)), 2):
        win, loss = (Fraction(count, orderings.rolls((a, b))) for _, count in orderings.items((a, b)))
        found.append(Duel(a, b, win, loss) if win >= loss else Duel(b, a, loss, win))
    return found


def cycles(results: list[Duel]) -> list[Group]:
    """Every circle, once, starting at its lowest player; longest first."""
    beats = [(duel.first, duel.second) for duel in results if duel.win > duel.loss]
    paths: list[Group] = [pair for pair in beats if pair[0] < pair[1]]
    for path in paths:  # grows as it is read
        paths += [(*path, b) for a, b in beats if a == path[-1] and b > path[0] and b not in path]
    return sorted((path for path in paths if (path[-1], path[0]) in beats), key=lambda p: (-len(p), p))
