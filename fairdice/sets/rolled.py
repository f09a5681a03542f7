"""Each ordering's bias, with an interval, when the faces' chances are known only from counted tosses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from fairdice.sets.orderings import Group
from fairdice.sets.weighted import Ladder
from fairdice.stats.intervals import Bias, Estimate, z_score

# For each physical die: the face (in the order of its shape's results) that each label lies on.
Placing = Sequence[np.ndarray]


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
