"""Odds with dice whose face probabilities were counted, and so are uncertain.

The expression is worked out for the counts as they are, and again for many sets of probabilities
that the counts allow (Dirichlet, with Jeffreys' prior). The spread of those answers is the interval.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fairdice.exact.distribution import MAX_WORK, Budget, Distribution
from fairdice.exact.evaluate import Evaluation, evaluate
from fairdice.exact.expression import Expression, PointingAt
from fairdice.exact.pool import Faces
from fairdice.shapes.hull import Floats
from fairdice.stats.intervals import Estimate

DRAWS = 400
WORK_EACH = 2 * MAX_WORK / DRAWS
_RESOLUTION = 32  # whole-number ways for each counted roll, when a draw is rounded


@dataclass(frozen=True)
class EstimatedDistribution:
    """Each interval is a 95% one on its own."""

    values: tuple[int, ...]
    probabilities: tuple[Estimate, ...]
    at_least: tuple[Estimate, ...]
    mean: Estimate
    deviation: Estimate


@dataclass(frozen=True)
class Estimation:
    counted: Evaluation  # for the counts as they are
    sides: tuple[EstimatedDistribution, ...]
    chances: tuple[Estimate, ...]  # as in Evaluation


def estimate(
    expression: Expression,
    files: Mapping[str, Faces],
    explosions: int | None = None,
    seed: int = 0,
    draws: int = DRAWS,
    worth: Mapping[str, float] | None = None,
) -> Estimation:
    """`files` gives the counts of each die that the expression names after an @.

    `worth` is below 1 for a die whose counts tell less than so many real rolls would.
    """
    random = np.random.default_rng(seed)
    counted = evaluate(expression, files, explosions)
    chances, sides = [counted.chances], [[_floats(side) for side in counted.sides]]
    for _ in range(draws):
        drawn = evaluate(expression, _draw(files, random, worth or {}), explosions)
        chances.append(drawn.chances)
        sides.append([_floats(side) for side in drawn.sides])
    return Estimation(
        counted,
        tuple(_distribution(side) for side in zip(*sides, strict=True)),
        _probabilities(np.array(chances, dtype=float)),
    )


def check_affordable(
    expression: Expression, files: Mapping[str, Faces], explosions: int | None, budget: Budget
) -> None:
    """Refuse an expression that is too large to work out once for every draw."""
    evaluation = evaluate(expression, _draw(files, np.random.default_rng(0), {}), explosions, budget)
    with PointingAt(expression.text, slice(0, len(expression.text))):
        budget.spend(100_000 + sum(len(side) * (1_000 + side.bits / 2) for side in evaluation.sides))


def _draw(
    files: Mapping[str, Faces], random: np.random.Generator, worth: Mapping[str, float]
) -> dict[str, Faces]:
    """Names with the same counts are one measurement, so they share one error."""
    keys = {name: tuple(sorted(faces.items(), key=str)) for name, faces in files.items()}
    drawn = {}
    for key, name in {key: name for name, key in keys.items()}.items():
        values, counts = zip(*key, strict=True)
        ways = random.gamma(np.array(counts, dtype=float) * worth.get(name, 1) + 0.5) * _RESOLUTION
        drawn[key] = {value: max(round(way), 1) for value, way in zip(values, ways.tolist(), strict=True)}
    return {name: drawn[key] for name, key in keys.items()}


def _floats(side: Distribution) -> tuple[NDArray[np.int64], Floats]:
    return np.array(side.values), np.array([ways / side.total for ways in side.ways])


def _distribution(runs: Sequence[tuple[NDArray[np.int64], Floats]]) -> EstimatedDistribution:
    values = np.unique(np.concatenate([own_values for own_values, _ in runs]))
    table = np.zeros((len(runs), len(values)))
    for row, (own_values, probabilities) in zip(table, runs, strict=True):
        row[np.searchsorted(values, own_values)] = probabilities
    at_least = table[:, ::-1].cumsum(axis=1)[:, ::-1]
    means = table @ values
    deviations = np.sqrt((table * (values - means[:, None]) ** 2).sum(axis=1))
    return EstimatedDistribution(
        tuple(values.tolist()),
        _probabilities(table),
        _probabilities(at_least / at_least[:, :1]),
        _estimates(means[:, None], values[0], values[-1])[0],
        _estimates(deviations[:, None], 0, math.inf)[0],
    )


def _probabilities(runs: Floats) -> tuple[Estimate, ...]:
    # As angles, probabilities have nearly even noise from 0 to 1.
    angles = _estimates(np.arcsin(np.sqrt(runs.clip(0, 1))), 0, math.pi / 2)
    return tuple(
        Estimate(value, min(math.sin(angle.low) ** 2, value), max(math.sin(angle.high) ** 2, value))
        for value, angle in zip(runs[0].tolist(), angles, strict=True)
    )


def _estimates(runs: Floats, least: float, most: float) -> tuple[Estimate, ...]:
    """An estimate for each column: the first row is for the counts, and the others are draws.

    Percentiles alone would always miss an answer at its extreme, as a fair die's chance to beat
    itself is. So the interval also reaches as far on both sides as 95% of the draws do on either.
    """
    value, draws = runs[0], runs[1:]
    low, high = np.quantile(draws, (0.025, 0.975), axis=0)
    reach = np.quantile(np.abs(draws - value), 0.95, axis=0)
    low, high = (
        np.minimum(low, value - reach).clip(least, most),
        np.maximum(high, value + reach).clip(least, most),
    )
    return tuple(map(Estimate, value.tolist(), low.tolist(), high.tolist()))
