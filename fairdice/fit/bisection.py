"""The length at which a share reaches its target, on a curve that has a cliff.

No smooth curve fits a cliff, and one fitted beside it takes the cliff for slope. So this assumes only that
the share falls at least as steeply as it does on the gentler side, and halves the range that is left.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import logit

from fairdice.runs.measure import until_sure
from fairdice.stats.intervals import Estimate, wilson, z_score
from fairdice.stats.tally import Tally

# A length and a number of tosses → how many ended the way that is counted, and how many counted at all.
Count = Callable[[float, int], tuple[int, int]]

_FLANK = (0.04, 0.12)  # in log length from the first guess: the gentle slope is measured between these
_FLANK_PILOTS = 40  # tosses at each of those lengths, as a multiple of the pilot's
_SLOPE_NOISE = 0.25  # the deviation that those tosses leave in the slope
_MIN_SLOPE = 1  # of the logit against log length; real coins have about 1.5 or more
_SURE = 3  # deviations that show which side of the root a length is on; over 2, as there are many looks
_ON_THE_CLIFF = 0.1  # of the full tosses: there the range closes early, and these only pin the share down
_CLOSED = 0.01  # of the tolerance: narrower than any real cliff needs
_MAX_LENGTHS = 100


def bisect_length(
    count: Count, target: float, guess: float, tolerance: float, shortest: float, pilot: float
) -> Estimate | None:
    """The root with a 95% interval within ±`tolerance`, or None if there is none above `shortest`."""
    slope, length = _gentle_slope(count, guess, shortest, math.ceil(_FLANK_PILOTS * pilot)), guess
    low, high, tolerance = 0.0, math.inf, 0.999 * tolerance  # so that rounding never passes it
    for _ in range(_MAX_LENGTHS):
        # Enough that a share which cannot be told from the target puts the root within the tolerance.
        full = 1.05 * (z_score() / (slope * math.log1p(tolerance / length))) ** 2 / (target * (1 - target))
        enough = full * (_ON_THE_CLIFF if high - low <= 2 * tolerance else 1)
        least, most = _gap(count, length, target, pilot, max(enough, pilot))
        own = length * math.exp(min(least, 0) / slope), length * math.exp(min(max(most, 0) / slope, 1))
        # A bound is wrong once in a while, and the range then closes on it. This length's own reopen it.
        mistaken = own[0] > high or own[1] < low or high - low < _CLOSED * tolerance
        low, high = own if mistaken else (max(low, own[0]), min(high, own[1]))
        if high <= shortest:
            return None
        if least <= 0 <= most and high - low <= 2 * tolerance:
            return Estimate(float(np.clip(length, high - tolerance, low + tolerance)), low, high)
        length = (max(low, shortest, length / 2) + high) / 2
    return None


def _gap(count: Count, length: float, target: float, first: float, enough: float) -> tuple[float, float]:
    """The interval of logit(share) - logit(target). Tossing stops early once its sign is sure."""

    def toss(_: int, tosses: int) -> Tally:
        hits, counted = count(length, tosses)
        return Tally((hits, counted - hits))

    def is_sure(found: Tally) -> bool:
        share = wilson(found.counts[0], found.settled, _SURE)
        return not share.low <= target <= share.high

    found = until_sure(toss, is_sure, first, enough)
    share = wilson(found.counts[0], found.settled, _SURE if is_sure(found) else z_score())
    return float(logit(share.low) - logit(target)), float(logit(share.high) - logit(target))


def _gentle_slope(count: Count, guess: float, shortest: float, tosses: int) -> float:
    slopes = []
    for way in (-1, 1):
        lengths = [guess * math.exp(way * step) for step in _FLANK]
        if min(lengths) > shortest:
            near, far = (logit((hits + 0.5) / (n + 1)) for hits, n in (count(mm, tosses) for mm in lengths))
            slopes.append(way * (near - far) / (_FLANK[1] - _FLANK[0]))
    return max(min(slopes, default=0) - _SLOPE_NOISE, _MIN_SLOPE)
