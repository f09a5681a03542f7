"""The general search for a fair die: Gauss–Newton on the logs of the results' shares, by tossing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from fairdice.errors import InputError
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.stats.tally import pool

# Dice and a number of tosses → for each die, its counts (tables, faces).
Tossed = Callable[[Sequence[Die], int], Sequence[np.ndarray]]

_ROUGH = 5000  # tosses for each result, while far from the answer and for each slope
_FINE = 3  # the last step's tosses, over those that judge a die
_PROBE = 0.015  # how far each number is moved to find a slope
_STALE = 2.5  # probes: after a longer step, the slopes are found again
_MAX_STEP = 0.12
_MAX_ROUNDS = 12


@dataclass(frozen=True, eq=False)
class Trial:
    die: Die
    numbers: Floats  # those that were reached, which bounds may limit


class Space(Protocol):
    """The dice to search among, by a few numbers that start at 0. A step of 0.01 in one is a small change."""

    def __len__(self) -> int: ...

    def made(self, numbers: Floats) -> Trial:
        """It raises InputError if that is too far."""

    def nudged(self, trial: Any, way: int, step: float) -> tuple[Die, float]:
        """For tossing: the trial's die with one number about `step` further on, and how far that is."""

    def spare(self, numbers: Floats) -> list[tuple[np.ndarray, float]]:
        """Masks of numbers to leave at 0, each if the bias stays within this share of what is allowed."""


@dataclass(frozen=True, eq=False)
class Parameters:
    """A function's named parameters, within bounds. Those that cannot reach 0 move by their logarithms."""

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
    rough = _ROUGH * outcomes

    def errors_of(dice: Sequence[Die], tosses: int) -> Floats:
        """For each die: the log of each result's share over its target, on each table in turn."""
        found = zip(dice, tossed(dice, tosses), strict=True)
        return np.array([np.concatenate([_log_ratios(die, row) for row in counts]) for die, counts in found])

    def slopes_at(trial: Trial, probe: float) -> Floats:
        ways = (space.nudged(trial, way, sign * probe) for way in range(len(space)) for sign in (1, -1))
        dice, steps = zip(*ways, strict=True)
        errors = errors_of(dice, rough)
        return (errors[::2] - errors[1::2]).T / np.subtract(steps[::2], steps[1::2])

    fine, tosses, probe, reach = max(_FINE * to_judge, rough), rough, _PROBE, _MAX_STEP
    (errors,), slopes, sloped_at = errors_of([best.die], tosses), slopes_at(best, probe), best.numbers
    for _ in range(_MAX_ROUNDS):
        noise = np.sqrt(outcomes / tosses)
        goal, used = _goal(space, slopes, errors - slopes @ best.numbers, max_bias)
        step = goal - best.numbers
        is_near = np.abs(slopes @ step).max() < 4 * noise
        step *= reach / max(float(np.linalg.norm(step)), reach)
        try:
            trial = space.made(best.numbers + step)
        except InputError:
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
            probe = min(probe, max(reach, _PROBE / 5))
            slopes, sloped_at = slopes_at(best, probe), best.numbers
            continue
        best, errors = trial, new
        if np.linalg.norm(best.numbers - sloped_at) > _STALE * probe:
            slopes, sloped_at = slopes_at(best, probe), best.numbers
    inverse = np.linalg.pinv(slopes * used)
    return Found(best, inverse @ inverse.T * outcomes / tosses)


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
