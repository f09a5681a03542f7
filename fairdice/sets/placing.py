"""Which face each label should go on, so that an imperfect die's errors cancel."""

from dataclasses import dataclass, replace

import numpy as np

from fairdice.sets.labelled import LabelledSet
from fairdice.sets.orderings import Group
from fairdice.sets.weighted import Ladder, Placing, Sample, ordering_biases, worst_of
from fairdice.stats.intervals import Estimate

RANDOM_PLACINGS = 201

_ROUNDS = 30
_MAX_STEPS = 600
_WORK = 10_000_000  # swaps weighed in one round


@dataclass(frozen=True, eq=False)
class Rolled:
    """A set on dice as they roll: with its labels as listed, and as best placed."""

    listed: dict[Group, Estimate]  # each ordering's bias
    subsets: dict[Group, Estimate]  # each smaller group's worst bias, as listed
    set: LabelledSet  # with its labels in the order of the best placing
    moved: bool  # whether that order differs from the listed one
    placed: dict[Group, Estimate]
    median_random: float  # worst bias


def judge(dice: LabelledSet, choosing: Sample, judging: Sample, both: Sample, seed: int) -> Rolled:
    """The placing is chosen on one sample and measured on the other, since it fits the noise of the first."""
    ladder, (*subsets, whole) = Ladder.of(dice), dice.groups()
    placing = choosing.as_listed()
    if worst_of(ordering_biases(ladder, choosing, placing, whole)).low > 0:  # else there is only noise to fit
        placing = best_placing(ladder, choosing, seed)
    moved = any((faces != np.sort(faces)).any() for faces in placing)
    listed = ordering_biases(ladder, both, both.as_listed(), whole)
    return Rolled(
        listed,
        {group: worst_of(ordering_biases(ladder, both, both.as_listed(), group)) for group in subsets},
        dice.with_dice(
            replace(die, labels=tuple(die.labels[label] for label in faces.argsort()))
            for die, faces in zip(dice.physical_dice, placing, strict=True)
        ),
        moved,
        ordering_biases(ladder, judging, placing, whole) if moved else listed,
        median_random_bias(ladder, judging, seed),
    )


def best_placing(ladder: Ladder, sample: Sample, seed: int) -> Placing:
    """The placing of least worst bias that a tabu search finds."""
    random, best = np.random.default_rng(seed), sample.as_listed()
    least = _worst_bias(ladder, sample, best)
    for round_ in range(_ROUNDS):
        start = best if round_ % 3 else _shuffled(sample, random)
        placing = _improved(ladder, sample, start, random)
        if (bias := _worst_bias(ladder, sample, placing)) < least - 1e-12:
            best, least = placing, bias
    return best


def median_random_bias(ladder: Ladder, sample: Sample, seed: int) -> float:
    random = np.random.default_rng(seed)
    biases = [_worst_bias(ladder, sample, _shuffled(sample, random)) for _ in range(RANDOM_PLACINGS)]
    return float(np.median(biases))


def _shuffled(sample: Sample, random: np.random.Generator) -> Placing:
    return [random.permutation(faces) for faces in sample.as_listed()]


def _biases(ladder: Ladder, sample: Sample, placing: Placing) -> np.ndarray:
    probabilities = ladder.probabilities(sample.chances(placing), tuple(range(len(ladder.owned))))
    return len(probabilities) * probabilities - 1


def _worst_bias(ladder: Ladder, sample: Sample, placing: Placing) -> float:
    return float(np.abs(_biases(ladder, sample, placing)).max())


def _improved(ladder: Ladder, sample: Sample, start: Placing, random: np.random.Generator) -> Placing:
    """Swap two labels of one die at a time, with the biases taken as linear in the chances near `start`."""
    errors = _biases(ladder, sample, start)
    slopes = (
        len(errors) * np.hstack(ladder.gradients(sample.chances(start), tuple(range(len(ladder.owned))))).T
    )
    faces, chances = np.concatenate(start), np.concatenate(sample.chances(start))
    starts = np.cumsum([0, *map(len, start)])
    one, other = np.hstack(
        [np.array(np.triu_indices(len(die), 1)) + at for die, at in zip(start, starts, strict=False)]
    )
    gram = slopes @ slopes.T
    distances = gram[one, one] + gram[other, other] - 2 * gram[one, other]
    best, least, free_at = faces.copy(), np.abs(errors).max(), np.zeros(len(faces))
    for step in range(min(_MAX_STEPS, _WORK // (len(one) + 1)) if len(one) else 0):
        pulls, moved = slopes @ errors, chances[other] - chances[one]
        costs = moved * (2 * (pulls[one] - pulls[other]) + moved * distances)
        # A swap between equally likely faces costs nothing, and would hold the search where it is.
        barred = (np.maximum(free_at[one], free_at[other]) > step) | (moved == 0)
        swap = np.where(barred, np.inf, costs).argmin()
        errors = errors + moved[swap] * (slopes[one[swap]] - slopes[other[swap]])
        pair = [one[swap], other[swap]]
        faces[pair], chances[pair] = faces[pair[::-1]], chances[pair[::-1]]
        free_at[pair] = step + random.integers(2, 4 + len(faces) // 4)
        if (worst := np.abs(errors).max()) < least:
            best, least = faces.copy(), worst
    return np.split(best, starts[1:-1])
