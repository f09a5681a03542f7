"""Equally spaced quadrature rules with whole, non-negative weights: the runs of an inserted die."""

from functools import cache

import numpy as np

MAX_GAPS = 12
_MAX_CANDIDATES = 2_000_000


@cache
def smallest_rule(intervals: int, degree: int) -> tuple[int, ...] | None:
    """The symmetric weights of least sum, ends included, that integrate each power up to `degree`.

    None if there are none, or none small enough to find.
    """
    if intervals < degree - degree % 2:
        return None
    nodes = np.arange(intervals // 2 + 1)
    times = np.where(2 * nodes == intervals, 1, 2)
    # About the middle, odd powers cancel by symmetry. Each even power gives a moment equation.
    powers = np.arange(2, degree + 1, 2)[:, None]
    equations = times * ((powers + 1) * (2 * nodes - intervals) ** powers - intervals**powers)
    free, bound = len(nodes) - len(powers), 1
    while (bound + 1) ** free <= _MAX_CANDIDATES:
        outer = np.indices((bound + 1,) * free).reshape(free, -1)[:, 1:]
        inner = -np.linalg.pinv(equations[:, free:]) @ equations[:, :free] @ outer
        halves = np.vstack([outer, np.rint(inner).astype(np.int64)])
        halves = halves[:, (halves >= 0).all(axis=0) & ~(equations @ halves).any(axis=0)]
        # A rule that was not tried has a weight over the bound, and so a sum over twice that.
        if halves.size and (sums := times @ halves).min() <= 2 * bound + 2:
            half = halves[:, sums.argmin()].tolist()
            return (*half, *half[: (intervals + 1) // 2][::-1])
        bound += 1 + bound // 4
    return None
