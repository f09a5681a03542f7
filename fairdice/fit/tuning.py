"""Moving and tilting a polyhedron's faces until each comes down as often as it should."""

import math
from collections.abc import Sequence

import numpy as np

from fairdice.fit.tuning_search import Goal, Search
from fairdice.fit.tuning_shape import Family
from fairdice.shapes.hull import Floats
from fairdice.shapes.symmetry import Symmetry

_FIRST_COUNT = 400  # expected on the rarest class of faces, in the first round
_FINAL_NOISE = 0.12  # deviation of a face's bias in the last rounds, over the bias allowed
_CLOSE_ENOUGH = 0.45  # of the bias allowed; the last move takes away most of the rest
_MOST_ROUNDS = 30
_PATIENCE = 6  # rounds without gain
DEBUG = False


def tune(poles: Floats, group: Sequence[Symmetry], goal: Goal, max_bias: float, seed: int) -> Floats:
    """The best poles found, keeping `group`. Whether they meet `max_bias` is for fresh tosses to say."""
    family = Family.keeping(group, len(poles))
    search = Search(goal, family, family.place(poles))
    for _ in range(8):
        search.move(0.15)
    return _converge(search, max_bias)


def _converge(search: Search, max_bias: float) -> Floats:
    """More tosses as the bias falls, since each round need only see the bias that is left."""
    orbits = search.family.orbits
    rarest = np.bincount(orbits, search.goal.targets).min()
    tosses, most = _FIRST_COUNT / rarest, (_FINAL_NOISE * max_bias) ** -2 / rarest
    best, best_poles, stalled = math.inf, search.poles, 0
    for _ in range(_MOST_ROUNDS):
        search.toss(math.ceil(min(tosses, most)))
        worst = search.worst()
        if DEBUG:
            print(int(min(tosses, most)), round(worst, 4), search._models[0].weights, flush=True)
        seen = worst + 2 / math.sqrt(tosses * rarest)
        stalled = 0 if seen < 0.9 * best else stalled + 1
        if seen < best:
            best, best_poles = seen, search.poles
        if stalled == _PATIENCE:
            break
        search.move(0.12)
        if tosses >= most and worst < _CLOSE_ENOUGH * max_bias:
            return search.poles
        tosses = min(max(tosses, min(4 * tosses, (8 / worst) ** 2 / rarest)), most)
    return best_poles
