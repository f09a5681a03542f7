"""Orderings' probabilities on dice whose faces are not equally likely, and their intervals from tosses.

`chances` has an array for each physical die, player by player: the probability of each of its labels.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import permutations, product

import numpy as np

from fairdice.errors import InputError
from fairdice.sets.labelled import LabelledSet
from fairdice.sets.orderings import Group
from fairdice.stats.intervals import Bias, Estimate, z_score

MAX_ORDER_BIAS = 0.02  # up to which the order of play on real dice is called fair
MAX_WEIGHTED_WORK = 1_500_000  # orderings times rolls that differ

Chances = Sequence[np.ndarray]
# For each physical die: the face (in the order of its shape's results) that each label lies on.
Placing = Sequence[np.ndarray]


def check_work(dice: LabelledSet) -> None:
    """Refuse a set whose orderings are too many to weigh."""
    orderings = math.factorial(len(dice.players))
    if orderings * sum(dice.sizes) > MAX_WEIGHTED_WORK:
        raise InputError(
            f"The set has {orderings:,} orderings and {sum(dice.sizes):,} faces, but with --die their "
            f"product must be at most {MAX_WEIGHTED_WORK:,}. Check fewer dice at a time."
        )


@dataclass(frozen=True, eq=False)
class Ladder:
    """The set's distinct results, rising, and which of them each roll gives."""

    rungs: int
    rung_of: list[np.ndarray]  # by player; an axis for each die that they add
    owned: list[range]  # by player: their physical dice

    @classmethod
    def of(cls, dice: LabelledSet) -> "Ladder":
        totals = [reduce(np.add.outer, [np.array(die.labels) for die in p.dice]) for p in dice.players]
        results = np.unique(np.concatenate([total.ravel() for total in totals]))
        ends = np.cumsum([len(player.dice) for player in dice.players]).tolist()
        owned = [range(end - len(player.dice), end) for end, player in zip(ends, dice.players, strict=True)]
        return cls(len(results), [np.searchsorted(results, total) for total in totals], owned)

    def probabilities(self, chances: Chances, group: Group) -> np.ndarray:
        """Of each of the group's orderings, winner first."""
        weights = {player: self._weights(chances, player) for player in group}
        # By the dice so far, winner first: the chance that they are in order with the winner on each rung.
        tops: dict[Group, np.ndarray] = {(player,): weights[player] for player in group}
        for _ in group[1:]:
            lower = {order: _below(top) for order, top in tops.items()}
            tops = {
                (new, *order): weights[new] * lower[order]
                for new in group
                for order in lower
                if new not in order
            }
        return np.array([top.sum() for top in tops.values()])

    def gradients(self, chances: Chances, group: Group) -> list[np.ndarray]:
        """For each physical die, (orderings, labels): how each probability moves with each label's chance."""
        weights = {player: self._weights(chances, player) for player in group}
        by_rung = np.ones((len(group), math.factorial(len(group)), self.rungs))
        for row, order in enumerate(permutations(group)):
            for players, beyond in ((order, _above), (order[::-1], _below)):
                in_order = np.ones(self.rungs)
                for player in players:
                    by_rung[group.index(player), row] *= in_order
                    in_order = beyond(in_order * weights[player])
        return self._by_label(chances, group, by_rung)

    def first_gradients(self, chances: Chances) -> list[np.ndarray]:
        """As `gradients`, for each player's chance of being highest alone. This suits a set of any size."""
        group = tuple(range(len(self.owned)))
        weights = [self._weights(chances, player) for player in group]
        below, by_rung = np.array(list(map(_below, weights))), np.empty((len(group), len(group), self.rungs))
        for mover, winner in product(group, repeat=2):
            beaten = np.delete(below, [mover, winner], axis=0).prod(axis=0)
            by_rung[mover, winner] = beaten if mover == winner else _above(weights[winner] * beaten)
        return self._by_label(chances, group, by_rung)

    def _by_label(self, chances: Chances, group: Group, by_rung: np.ndarray) -> list[np.ndarray]:
        """From the slopes (players, events, rungs) in each player's weight on each rung."""
        gradients = [np.zeros((by_rung.shape[1], len(chance))) for chance in chances]
        for player, by_roll in zip(group, by_rung, strict=True):
            for axis, die in enumerate(self.owned[player]):
                others = [np.ones_like(chances[d]) if d == die else chances[d] for d in self.owned[player]]
                weighted = by_roll[:, self.rung_of[player]] * reduce(np.multiply.outer, others)
                gradients[die] = (
                    np.moveaxis(weighted, axis + 1, 1).reshape(*gradients[die].shape, -1).sum(axis=2)
                )
        return gradients

    def _weights(self, chances: Chances, player: int) -> np.ndarray:
        rolls = reduce(np.multiply.outer, [chances[die] for die in self.owned[player]])
        return np.bincount(self.rung_of[player].ravel(), rolls.ravel(), self.rungs)


def _below(weights: np.ndarray) -> np.ndarray:
    return weights.cumsum() - weights


def _above(weights: np.ndarray) -> np.ndarray:
    return _below(weights[::-1])[::-1]


@dataclass(frozen=True, eq=False)
class Sample:
    """Tosses of some shapes. Dice of one shape share its counts, and so its errors."""

    counts: Sequence[np.ndarray]  # by shape
    shape_of: Sequence[int]  # by physical die

    def as_listed(self) -> Placing:
        return [np.arange(len(self.counts[shape])) for shape in self.shape_of]

    def chances(self, placing: Placing) -> list[np.ndarray]:
        shares = [counts / counts.sum() for counts in self.counts]
        return [shares[shape][faces] for shape, faces in zip(self.shape_of, placing, strict=True)]


def ordering_biases(ladder: Ladder, sample: Sample, placing: Placing, group: Group) -> dict[Group, Estimate]:
    """With 95% intervals that hold together, by the delta method."""
    chances, orderings = sample.chances(placing), math.factorial(len(group))
    biases = orderings * ladder.probabilities(chances, group) - 1
    by_face = [np.zeros((orderings, len(counts))) for counts in sample.counts]
    for shape, faces, gradient in zip(
        sample.shape_of, placing, ladder.gradients(chances, group), strict=True
    ):
        by_face[shape][:, faces] += orderings * gradient
    z = z_score(comparisons=orderings)
    variance, curvature = np.zeros(orderings), 0.0
    for counts, slopes in zip(sample.counts, by_face, strict=True):
        shares = (counts + z * z / 2) / (counts + z * z / 2).sum()  # a face never seen is still uncertain
        variance += (slopes - (slopes @ shares)[:, None]) ** 2 @ shares / counts.sum()
        # A set's symmetry can cancel the slopes, which leaves the terms of second order.
        curvature += z * z * len(chances) / counts.sum()
    halves = z * np.sqrt(variance) + curvature
    return {
        order: Estimate(bias, max(bias - half, -1.0), bias + half)
        for order, bias, half in zip(permutations(group), biases.tolist(), halves.tolist(), strict=True)
    }


def worst_of(biases: dict[Group, Estimate]) -> Estimate:
    return Bias({str(order): bias for order, bias in biases.items()}).worst
