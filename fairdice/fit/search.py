"""The general search for a fair die: Gauss–Newton on the logs of the results' shares, by tossing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from fairdice.errors import InputError
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.stats.intervals import Estimate, z_score
from fairdice.stats.tally import pool

# Dice and a number of tosses → for each die, its counts (tables, faces).
Tossed = Callable[[Sequence[Die], int], Sequence[np.ndarray]]

_ROUGH = 5000  # tosses for each result, while far from the answer and for each slope
_FINE = 2  # the last step's tosses, over those that judge a die
_STALE = 2.5  # probes: after a longer step, the slopes are found again
_MAX_ROUNDS = 16
_MARGIN = 1.5  # deviations of noise: a way with a gentler slope is taken to change nothing
_MIXED, _UNBOUNDED = 0.1, 1e6  # a number with this share of such a way has this variance


class TooFarError(InputError):
    """There is no die there, and the search should step back."""


@dataclass(frozen=True, eq=False)
class Trial:
    die: Die
    numbers: Floats  # those that were reached, which bounds may limit


class Space(Protocol):
    """The dice to search among, by a few numbers that start at 0. A step of 0.01 in one is a small change."""

    @property
    def probe(self) -> float:
        """How far a number is moved to find a slope."""

    @property
    def stride(self) -> float:
        """The longest step."""

    def __len__(self) -> int: ...

    def made(self, numbers: Floats) -> Trial:
        """It may raise `TooFarError`."""

    def nudged(self, trial: Any, way: int, step: float) -> tuple[Die, float]:
        """For tossing: the trial's die with one number about `step` further on, and how far that is."""

    def spare(self, numbers: Floats) -> list[tuple[np.ndarray, float]]:
        """Masks of numbers to leave at 0, each if the bias stays within this share of what is allowed."""


@dataclass(frozen=True, eq=False)
class Parameters:
    """A function's named parameters, within bounds. Those that cannot reach 0 move by their logarithms."""

    probe, stride = 0.04, 0.3

    make: Callable[..., Die]
    bounds: Mapping[str, tuple[float, float]]
    start: Mapping[str, float]

    def __len__(self) -> int:
        return len(self.bounds)

    def values(self, numbers: Floats) -> dict[str, float]:
        return {
            name: float(self.start[name] * np.exp(x) if low > 0 else self.start[name] + x * (high - low))
            for (name, (low, high)), x in zip(self.bounds.items(), numbers, strict=True)
        }

    @property
    def limits(self) -> Floats:
        """(2, numbers): the least and the most."""
        ends = ((np.array(own), self.start[name]) for name, own in self.bounds.items())
        return np.transpose(
            [np.log(own / at) if own[0] > 0 else (own - at) / np.ptp(own) for own, at in ends]
        )

    def made(self, numbers: Floats) -> Trial:
        numbers = numbers.clip(*self.limits)
        return Trial(self.make(**self.values(numbers)), numbers)

    def nudged(self, trial: Trial, way: int, step: float) -> tuple[Die, float]:
        moved = self.made(trial.numbers + step * np.eye(len(self))[way])
        return moved.die, moved.numbers[way] - trial.numbers[way]

    def spare(self, numbers: Floats) -> list[tuple[np.ndarray, float]]:
        return []

    def estimates(self, found: "Found") -> dict[str, Estimate]:
        numbers, half = found.trial.numbers, z_score() * np.sqrt(found.covariance.diagonal())
        low, high = (self.values((numbers + way * half).clip(*self.limits)) for way in (-1, 1))
        return {name: Estimate(value, low[name], high[name]) for name, value in self.values(numbers).items()}


@dataclass(frozen=True, eq=False)
class Found:
    trial: Trial
    covariance: Floats  # of its numbers, from counting noise


def search(space: Space, tossed: Tossed, max_bias: float, to_judge: int) -> Found:
    """`to_judge` is the number of tosses that would show a die to be within `max_bias`."""
    best = space.made(np.zeros(len(space)))
    if not len(space):
        return Found(best, np.zeros((0, 0)))
    outcomes = len(best.die.target)
    rough, rarities = _ROUGH * outcomes, 1 / np.array([*best.die.target.values()], dtype=float)

    def errors_of(dice: Sequence[Die], tosses: int) -> Floats:
        """For each die: the log of each result's share over its target, on each table in turn."""
        found = zip(dice, tossed(dice, tosses), strict=True)
        return np.array([np.concatenate([_log_ratios(die, row) for row in counts]) for die, counts in found])

    def slopes_at(trial: Trial, probe: float) -> Floats:
        ways = (space.nudged(trial, way, sign * probe) for way in range(len(space)) for sign in (1, -1))
        dice, steps = zip(*ways, strict=True)
        errors = errors_of(dice, rough)
        spans = np.subtract(steps[::2], steps[1::2])
        left, sizes, right = np.linalg.svd((errors[::2] - errors[1::2]).T, full_matrices=False)
        # What noise alone gives the strongest way, after Marchenko and Pastur, with a margin.
        floor = np.sqrt(2 * rarities.max() / rough) * (np.sqrt(len(left)) + np.sqrt(len(space)) + _MARGIN)
        return left * (sizes * (sizes > floor)) @ right / spans

    fine, tosses, probe, reach = max(_FINE * to_judge, rough), rough, space.probe, space.stride
    (errors,), slopes, sloped_at = errors_of([best.die], tosses), slopes_at(best, probe), best.numbers
    for _ in range(_MAX_ROUNDS):
        noise = np.sqrt(outcomes / tosses)
        goal, used = _goal(space, slopes, errors - slopes @ best.numbers, max_bias)
        step = goal - best.numbers
        is_near = np.abs(slopes @ step).max() < 4 * noise
        is_blind = np.linalg.matrix_rank(slopes) < len(space) and probe < space.stride / 2
        if is_near and is_blind and np.abs(errors).max() > 4 * noise:  # a gentle way may yet mend it
            probe *= 2.5
            slopes, sloped_at = slopes_at(best, probe), best.numbers
            continue
        step *= reach / max(float(np.linalg.norm(step)), reach)
        try:
            trial = space.made(best.numbers + step)
        except TooFarError:
            reach = float(np.linalg.norm(step)) / 2 + 1e-12
            continue
        is_stuck = np.linalg.norm(trial.numbers - best.numbers) < 0.1 * np.linalg.norm(step)
        if tosses == fine and (is_near or is_stuck):
            best = trial
            break
        tosses = fine if is_near or is_stuck else tosses
        (new,) = errors_of([trial.die], tosses)
        if not is_near and _size(new) > _size(errors) + noise:  # it overshot, as beside a cliff
            reach = float(np.linalg.norm(step)) / 2 + 1e-12
            probe = min(probe, max(reach, space.probe / 5))
            slopes, sloped_at = slopes_at(best, probe), best.numbers
            continue
        best, errors = trial, new
        if np.linalg.norm(best.numbers - sloped_at) > _STALE * probe:
            slopes, sloped_at = slopes_at(best, probe), best.numbers
    inverse = np.linalg.pinv(slopes * used, rcond=1e-6)
    unknown = np.diag(used.astype(float)) - inverse @ (slopes * used)  # the ways that change no odds
    noises = np.resize(rarities, len(slopes)) / tosses
    return Found(
        best, inverse * noises @ inverse.T + _UNBOUNDED * (unknown * (np.abs(unknown) > _MIXED)) ** 2
    )


def _goal(space: Space, slopes: Floats, unchanged: Floats, max_bias: float) -> tuple[Floats, np.ndarray]:
    """The numbers that even it, and which of them are used: none that it can do without."""

    def solved(used: np.ndarray) -> tuple[Floats, float]:
        numbers = -np.linalg.pinv(slopes * used, rcond=0.03) @ unchanged * used
        return numbers, np.abs(unchanged + slopes @ numbers).max()

    used = np.ones(len(space), dtype=bool)
    numbers, least = solved(used)
    for spared, share in space.spare(numbers):
        if solved(used & ~spared)[1] < max(share * max_bias, 1.05 * least):
            used &= ~spared
    return solved(used)[0], used


def _log_ratios(die: Die, counts: np.ndarray) -> Floats:
    pooled = np.array([*pool(die.labels, counts.tolist(), die.target).values()]) + 0.5
    return np.log(pooled / pooled.sum() / np.array([*die.target.values()], dtype=float))


def _size(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))
