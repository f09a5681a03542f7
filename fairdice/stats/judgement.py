"""Is a die fair, going by its counts? And if they cannot tell, how many more rolls would?"""

from bisect import bisect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import special

from fairdice.stats.goodness import binomial_p_value, p_value
from fairdice.stats.intervals import Bias, measure_bias, z_score
from fairdice.stats.verdict import Grade, verdict

LEVEL = 0.05
POWER = 0.8

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Judgement:
    verdict: Grade
    p_value: float
    bias: Bias
    off: tuple[str, ...]  # faces that are off by themselves, allowing for the number tested
    more_rolls: int | None  # if undecided: after these a true die is shown fair four times in five


def judge(
    counts: Mapping[str, int], target: Mapping[str, float], max_bias: float, dice: int = 1
) -> Judgement:
    """Fair if every face is surely within `max_bias`; otherwise biased if the counts do not fit.

    Where this is one of several `dice`, the tests share the level between them (Bonferroni).
    """
    labels = list(target)
    seen, wanted = np.array([counts[label] for label in labels]), np.array(list(target.values()))
    bias, fit = measure_bias(labels, seen.tolist(), target), p_value(seen, wanted)
    off = tuple(labels[face] for face in _faces_off(seen, wanted, LEVEL / dice))
    grade = graded(bias, max_bias, fit, dice)
    more = more_rolls(seen, wanted, partial(_fair_counts, wanted, max_bias)) if grade == "undecided" else None
    return Judgement(grade, fit, bias, off, more)


def graded(bias: Bias, max_bias: float, fit: float, dice: int) -> Grade:
    """Only the test of fit may call a die biased. If an interval could too, their errors would add up."""
    return verdict(replace(bias.worst, low=0), max_bias, refuted=fit <= LEVEL / dice).grade


def _faces_off(seen: NDArray[np.int64], wanted: NDArray[np.float64], level: float) -> list[int]:
    """Exact binomial tests, with Holm's correction."""
    total = int(seen.sum())
    each = [binomial_p_value(int(count), total, chance) for count, chance in zip(seen, wanted, strict=True)]
    off: list[int] = []
    for face in np.argsort(each):
        if each[face] * (len(each) - len(off)) > level:
            break
        off.append(int(face))
    return sorted(off)


def more_rolls(seen: NDArray, wanted: Floats, fair_counts: Callable[[float], tuple[Floats, Floats]]) -> int:
    """The first number with two significant digits after which a true die is called fair with chance POWER.

    `fair_counts` gives, for a total, the fewest and the most of each face that are called fair.
    """

    def is_enough(more: int) -> bool:
        fewest, most = fair_counts(float(seen.sum()) + more)
        mean, deviation = seen + float(more) * wanted, np.sqrt(float(more) * wanted * (1 - wanted))
        inside = special.ndtr((most - mean) / deviation) - special.ndtr((fewest - mean) / deviation)
        # Taking the faces as independent errs a little on the safe side.
        return bool(np.maximum(inside, 0).prod() >= POWER)

    candidates = [leading * 10**power for power in range(20) for leading in range(10, 100)]
    return candidates[bisect(candidates[:-1], False, key=is_enough)]


def _fair_counts(wanted: Floats, max_bias: float, total: float) -> tuple[Floats, Floats]:
    """Wilson's interval lies inside a limit exactly when the count is z deviations inside it."""
    low, high = wanted * (1 - max_bias), np.minimum(wanted * (1 + max_bias), 1)
    below, above = (z_score(comparisons=len(wanted)) * np.sqrt(total * p * (1 - p)) for p in (low, high))
    return total * low + below, total * high - above
