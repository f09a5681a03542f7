"""How fair a set is, exactly: for the whole set and for every group that may play."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import chain, permutations

import numpy as np

from fairdice.sets.labelled import LabelledSet
from fairdice.sets.orderings import Group, Orderings, count_orderings

LEVELS = ("none", "go-first", "place", "permutation")  # each implies those before it


@dataclass(frozen=True)
class GroupFairness:
    """A level allows no tie, except that go-first fairness allows one between losers."""

    group: Group
    level: str
    level_if_rerolled: str  # if everyone rolls again after any tie
    tie: Fraction  # the chance that some two players tie
    first: tuple[Fraction, ...]  # each player's chance of being highest alone
    worst_ordering: Group  # winner first
    worst_probability: Fraction

    @cached_property
    def worst_bias(self) -> Fraction:
        """Signed."""
        return self.worst_probability * math.factorial(len(self.group)) - 1


@dataclass(frozen=True)
class Fairness:
    groups: tuple[GroupFairness, ...]  # the whole set last
    orderings: Orderings

    @property
    def whole(self) -> GroupFairness:
        return self.groups[-1]

    @property
    def every_subset(self) -> str:
        return weakest([group.level for group in self.groups])


def weakest(levels: Sequence[str]) -> str:
    return min(levels, key=LEVELS.index)


def measure_fairness(dice: LabelledSet) -> Fairness:
    labels = dice.dice
    orderings = count_orderings(labels)
    return Fairness(tuple(_measure(group, labels, orderings) for group in dice.groups()), orderings)


def _measure(group: Group, labels: list[list[int]], orderings: Orderings) -> GroupFairness:
    counts, rolls, players = orderings.of(group), orderings.rolls(group), len(group)
    if min(counts.tolist()) * len(counts) == rolls:
        return _perfect(group)
    tied = rolls - int(counts.sum())
    level = untied_level = _level(counts, players)
    wins = counts.reshape(players, -1).sum(axis=1).tolist()
    if tied:
        wins = sole_wins([labels[player] for player in group])
        level = "go-first" if all(won * players == rolls for won in wins) else "none"
    worst = int(np.abs(counts * len(counts) - rolls).argmax())
    return GroupFairness(
        group,
        level,
        untied_level if tied < rolls else "none",
        Fraction(tied, rolls),
        tuple(Fraction(won, rolls) for won in wins),
        tuple(group[place] for place in ranked(players)[worst]),
        Fraction(int(counts[worst]), rolls),
    )


@lru_cache(maxsize=1024)
def _perfect(group: Group) -> GroupFairness:
    """Most groups in a hunter's list are, so this saves most of the time that checking it takes."""
    first, each = (Fraction(1, len(group)),) * len(group), Fraction(1, math.factorial(len(group)))
    return GroupFairness(group, "permutation", "permutation", Fraction(0), first, group, each)


@lru_cache(maxsize=16)
def ranked(players: int) -> np.ndarray:
    """Every ordering, a row each, winner first."""
    flat = np.fromiter(chain.from_iterable(permutations(range(players))), dtype=np.int8)
    return flat.reshape(-1, players)


def _level(counts: np.ndarray, players: int) -> str:
    if (counts == counts[0]).all():
        return "permutation"
    even = (
        len({counts[rank == player].sum() for player in range(players)}) == 1 for rank in ranked(players).T
    )
    return "none" if not next(even) else "place" if all(even) else "go-first"


def sole_wins(dice: Sequence[Sequence[int]]) -> list[int]:
    """For each player, the rolls in which theirs is highest alone."""
    return [places[0] for places in _places(dice, 1)]


def level_by_places(dice: LabelledSet) -> str:
    """The whole set's level, up to `place`. This needs no count of orderings, so it suits any size."""
    share = Fraction(math.prod(dice.sizes), len(dice.players))
    if set(sole_wins(dice.dice)) != {share}:
        return "none"
    even = dice.word and all(set(places) == {share} for places in _places(dice.dice, len(dice.players)))
    return "place" if even else "go-first"


def _places(dice: Sequence[Sequence[int]], places: int) -> Iterator[list[int]]:
    """For each player, the rolls in which they take each of the first places, and tie with nobody."""
    for player, labels in enumerate(dice):
        values, faces = np.unique(labels, return_counts=True)
        ways = np.zeros((places, len(values)), object)  # by the number of rivals that are higher
        ways[0] = faces.astype(object)
        for rival in map(np.array, (*dice[:player], *dice[player + 1 :])):
            below, above = rival.searchsorted(values), len(rival) - rival.searchsorted(values, "right")
            beaten = ways[:-1] * above.astype(object)
            ways *= below.astype(object)
            ways[1:] += beaten
        yield ways.sum(axis=1).tolist()
