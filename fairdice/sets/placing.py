"""Which face each label should go on, so that an imperfect die's errors cancel."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from fairdice.sets.labelled import LabelledSet
from fairdice.sets.orderings import Group
from fairdice.sets.weighted import Chances, Ladder, Placing, Sample, ordering_biases, worst_of
from fairdice.stats.intervals import Estimate

RANDOM_PLACINGS = 201

_ROUNDS = 90
_MAX_STEPS = 150
_WORK = 300_000  # swaps weighed in one round

_AtPlacing = Callable[[Placing], np.ndarray]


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
        placed(dice, placing),
        moved,
        ordering_biases(ladder, judging, placing, whole) if moved else listed,
        median_random_bias(ladder, judging, seed),
    )


def placed(dice: LabelledSet, placing: Placing) -> LabelledSet:
    """With each die's labels in the order of the faces that they lie on."""
    return dice.with_dice(
        replace(die, labels=tuple(die.labels[label] for label in faces.argsort()))
        for die, faces in zip(dice.physical_dice, placing, strict=True)
    )


def best_placing(ladder: Ladder, sample: Sample, seed: int) -> Placing:
    """That of least worst bias in any ordering."""
    everyone = tuple(range(len(ladder.owned)))

    def slopes(placing: Placing) -> np.ndarray:
        return np.hstack(ladder.gradients(sample.chances(placing), everyone)).T * math.factorial(
            len(everyone)
        )

    chances = [each[:, None] for each in sample.chances(sample.as_listed())]
    return _searched(chances, lambda placing: _biases(ladder, sample, placing)[None], slopes, seed)


def steadiest_placing(slopes: Sequence[np.ndarray], errors: Sequence[np.ndarray], seed: int) -> Placing:
    """That in which some events' chances stray least, over many prints.

    For each die, `slopes` are (events, labels), and `errors` in its faces' chances are (prints, faces).
    """
    # Only the errors' second moments count, and a few patterns have the same ones as all the prints.
    patterns = np.asarray(np.linalg.qr(np.hstack(errors), mode="r")).T
    by_die, together = (
        np.split(patterns, np.cumsum([each.shape[1] for each in errors])[:-1]),
        np.hstack(slopes).T,
    )
    return _searched(
        by_die, lambda placing: _on_labels(by_die, placing).T @ together, lambda _: together, seed
    )


def median_random_bias(ladder: Ladder, sample: Sample, seed: int) -> float:
    random = np.random.default_rng(seed)
    placings = (list(map(random.permutation, sample.as_listed())) for _ in range(RANDOM_PLACINGS))
    return float(np.median([np.abs(_biases(ladder, sample, placing)).max() for placing in placings]))


def _biases(ladder: Ladder, sample: Sample, placing: Placing) -> np.ndarray:
    probabilities = ladder.probabilities(sample.chances(placing), tuple(range(len(ladder.owned))))
    return len(probabilities) * probabilities - 1


def _on_labels(chances: Chances, placing: Placing) -> np.ndarray:
    return np.vstack([own[faces] for own, faces in zip(chances, placing, strict=True)])


def _worst(errors: np.ndarray) -> float:
    return float(np.linalg.norm(errors, axis=0).max())


def _searched(chances: Chances, errors: _AtPlacing, slopes: _AtPlacing, seed: int) -> Placing:
    """A die's `chances` are (faces, patterns), `errors` (patterns, events) and `slopes` (labels, events)."""
    random, best = np.random.default_rng(seed), [np.arange(len(own)) for own in chances]
    for round_ in range(_ROUNDS):
        # Like dice start alike, which already cancels much of what they have in common.
        afresh = [np.random.default_rng([seed, round_]).permutation(len(own)) for own in best]
        start = best if round_ % 3 else afresh
        placing = _improved(_on_labels(chances, start), errors(start), slopes(start), start, random)
        best = placing if _worst(errors(placing)) < _worst(errors(best)) - 1e-12 else best
    return best


def _improved(
    chances: np.ndarray, errors: np.ndarray, slopes: np.ndarray, start: Placing, random: np.random.Generator
) -> list[np.ndarray]:
    """A tabu search that swaps two labels of a die at a time, taking the errors as linear near `start`."""
    starts = np.cumsum([0, *map(len, start)])
    one, other = np.hstack(
        [np.add(np.triu_indices(len(die), 1), at) for die, at in zip(start, starts, strict=False)]
    )
    apart, unlike = cdist(chances, chances, "sqeuclidean"), cdist(slopes, slopes, "sqeuclidean")[one, other]
    held = np.arange(len(chances))  # each label's row of `chances`
    best, least, free_at = held.copy(), _worst(errors), np.zeros(len(held))
    for step in range(min(_MAX_STEPS, _WORK // (len(one) + 1)) if len(one) else 0):
        pulls, moved = slopes @ (chances[held] @ errors).T, apart[held[one], held[other]]
        pull = pulls[one, other] + pulls[other, one] - pulls[one, one] - pulls[other, other]
        # A swap between equally likely faces costs nothing, and would hold the search where it is.
        barred = (np.maximum(free_at[one], free_at[other]) > step) | (moved == 0)
        swap = np.where(barred, np.inf, 2 * pull + moved * unlike).argmin()
        a, b = one[swap], other[swap]
        errors = errors + np.outer(chances[held[b]] - chances[held[a]], slopes[a] - slopes[b])
        held[[a, b]], free_at[[a, b]] = held[[b, a]], step + random.integers(2, 4 + len(held) // 4)
        if (worst := _worst(errors)) < least:
            best, least = held.copy(), worst
    return np.split(np.concatenate(start)[best], starts[1:-1])
