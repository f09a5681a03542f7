"""The length at which a share of the tosses reaches its target, by binomial regression.

The logit of the share is nearly linear in log length. A few rough rounds find the slope and the
bend; nearly all tosses then go close to the root, where they narrow its interval most.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from fairdice.errors import InputError
from fairdice.shapes.hull import Floats
from fairdice.stats.intervals import Estimate, wilson, z_score

# For each (length, tosses): how many ended the way that is counted, and how many counted at all.
Counter = Callable[[Sequence[tuple[float, int]]], Sequence[tuple[int, int]]]

_SPAN = 0.12  # of the outer trials round the root, in log length
_WINDOW = 2.5 * _SPAN  # trials farther off are left out, since the curve is only locally a parabola
_USUAL_STEEPNESS = 4
_PILOT_TOSSES = 400
_GROWTH = 6  # each round makes at most this many times the tosses so far
_MOST_ROUNDS = 40


@dataclass(frozen=True)
class Trial:
    length: float
    hits: int
    tosses: int


@dataclass(frozen=True, eq=False)
class Curve:
    """logit(share) as a parabola in log(length / `centre`)."""

    centre: float
    coefficients: Floats
    covariance: Floats

    def covers(self, length: float) -> bool:
        return abs(math.log(length / self.centre)) < _WINDOW

    def share(self, length: float) -> Estimate:
        terms = math.log(length / self.centre) ** np.arange(3)
        value, error = terms @ self.coefficients, z_score() * math.sqrt(terms @ self.covariance @ terms)
        return Estimate(*expit([value, value - error, value + error]).tolist())

    def slope(self, length: float) -> Estimate:
        """Of the logit, against log length."""
        terms = np.array([0, 1, 2 * math.log(length / self.centre)])
        value, error = (
            float(terms @ self.coefficients),
            z_score() * math.sqrt(terms @ self.covariance @ terms),
        )
        return Estimate(value, value - error, value + error)

    def root(self, target: float) -> Estimate | None:
        """Where the share falls through `target`, by the delta method; None if that is not near."""
        level, slope, bend = self.coefficients - [logit(target), 0, 0]
        discriminant = slope**2 - 4 * bend * level
        if self.slope(self.centre).high >= 0 or discriminant <= 0:
            return None
        place = 2 * level / (math.sqrt(discriminant) - slope)
        if abs(place) > _SPAN:
            return None
        terms = place ** np.arange(3)
        error = z_score() * math.sqrt(terms @ self.covariance @ terms / discriminant)
        return Estimate(*(self.centre * math.exp(place + shift) for shift in (0, -error, error)))


@dataclass(frozen=True, eq=False)
class LengthFit:
    length: Estimate  # with its 95% sampling interval
    target: float
    curve: Curve
    trials: tuple[Trial, ...]

    def scaled(self, factor: float) -> "LengthFit":
        return LengthFit(
            Estimate(*(factor * length for length in vars(self.length).values())),
            self.target,
            replace(self.curve, centre=factor * self.curve.centre),
            tuple(replace(trial, length=factor * trial.length) for trial in self.trials),
        )


def fit_length(
    count: Counter, target: float, guess: float, tolerance: float, shortest: float = 0
) -> LengthFit:
    """Toss until the root's 95% interval is within ±`tolerance`. The share must fall with the length."""
    trials: list[Trial] = []

    def toss(plan: Sequence[tuple[float, int]]) -> None:
        trials.extend(Trial(length, *found) for (length, _), found in zip(plan, count(plan), strict=True))

    pilot = math.ceil(_PILOT_TOSSES / (4 * target * (1 - target)))
    centre, root = guess, None
    for _ in range(_MOST_ROUNDS):
        centre = max(centre, shortest * math.exp(_SPAN))
        spent = sum(trial.tosses for trial in _near(trials, centre))
        wanted = 3 * pilot if root is None else _tosses_to_go(root, tolerance, spent, pilot)
        outer = pilot if root is None else math.ceil(wanted / 25)  # these keep the slope known
        toss(
            [
                (centre * math.exp(-_SPAN), outer),
                (centre, wanted - 2 * outer),
                (centre * math.exp(_SPAN), outer),
            ]
        )
        curve = _regress(_near(trials, centre), centre)
        root = curve.root(target)
        if root and root.value > shortest and root.high - root.value <= tolerance:
            return LengthFit(root, target, curve, tuple(trials))
        if root and root.high < shortest * math.exp(_SPAN / 2):
            break
        centre = root.value if root else _toward_root(trials, target)
        if not guess / 30 < centre < guess * 30:
            break
    raise InputError(
        "No length makes this die fair on this table with this throw. "
        "Try less rounding, another table or throw, or another shape."
    )


def _near(trials: Sequence[Trial], centre: float) -> list[Trial]:
    return [trial for trial in trials if abs(math.log(trial.length / centre)) < _WINDOW]


def _tosses_to_go(root: Estimate, tolerance: float, spent: int, pilot: int) -> int:
    shortfall = ((root.high - root.value) / tolerance) ** 2 - 1
    return max(math.ceil(spent * min(shortfall + 0.02, _GROWTH)), pilot)


def _toward_root(trials: Sequence[Trial], target: float) -> float:
    """The next place to look: between trials on either side of the root, or else a bounded step on."""
    shares = [(trial.length, wilson(trial.hits, trial.tosses)) for trial in trials]
    too_short = [length for length, share in shares if share.low > target]
    too_long = [length for length, share in shares if share.high < target]
    if too_short and too_long:
        return math.sqrt(max(too_short) * min(too_long))
    last = trials[-3:]
    share = (sum(trial.hits for trial in last) + 0.5) / (sum(trial.tosses for trial in last) + 1)
    return last[1].length * math.exp(np.clip((logit(share) - logit(target)) / _USUAL_STEEPNESS, -0.5, 0.5))


def _regress(trials: Sequence[Trial], centre: float) -> Curve:
    """Maximum likelihood by Newton's method. A faint prior keeps all-or-nothing counts finite."""
    terms = np.log([[trial.length / centre] for trial in trials]) ** np.arange(3)
    hits, tosses = np.array([(trial.hits, trial.tosses) for trial in trials], dtype=float).T
    prior = np.diag([1e-3, 1e-4, 1e-3])
    coefficients = np.array([logit((hits.sum() + 0.5) / (tosses.sum() + 1)), 0, 0])
    for _ in range(50):
        share = expit(terms @ coefficients)
        information = terms.T * (tosses * share * (1 - share)) @ terms + prior
        step = np.linalg.solve(information, terms.T @ (hits - tosses * share) - prior @ coefficients)
        coefficients = coefficients + step / max(1, np.abs(terms @ step).max())
        if np.abs(step).max() < 1e-9:
            break
    return Curve(centre, coefficients, np.linalg.inv(information))
