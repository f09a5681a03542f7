"""Moving and tilting a polyhedron's faces until each comes down as often as it should."""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from fairdice.fit.voronoi.search import Goal, Search
from fairdice.fit.voronoi.shape import Family
from fairdice.shapes.hull import Floats
from fairdice.shapes.polytope import unit_vectors
from fairdice.shapes.symmetry import Symmetry

_FIRST_COUNT = 400  # expected on the rarest class of faces, in the first round
_FINAL_NOISE = 0.14  # deviation of a face's bias in the last round, over the bias allowed
_CLOSE_ENOUGH = 0.45  # of the bias allowed; the last move takes away most of the rest
_MAX_ROUNDS = 30
_PATIENCE = 5  # rounds without gain
_GAIN = 0.9  # a round gains if it leaves less than this of the least bias so far
_GOOD_ENOUGH = 0.8  # of the bias allowed: no other arrangement need be tried
_REACH = (0.01, 0.12)  # of a move, in spacings; between these it is twice the bias that is left
_MAX_GROWTH = 5  # of the count, from one round to the next
_SIGNAL_TO_NOISE = 8  # that a round aims for, in the bias that is left

# If the most even arrangement fails, others compete: (entrants, rounds, count on the rarest face, reach).
_HEATS = ((27, 4, 1_500, 0.1), (8, 5, 4_000, 0.05), (3, 5, 12_000, 0.03))
_MAX_FACES_TO_REARRANGE = 20

_SPREADING_STEPS = 12  # enough to enclose a solid, too few to reach the most even arrangement
_SOFTENING = 0.1  # added to a distance squared, so that points that start close together do not fly apart
_STEP = 3  # over faces^1.5, which is how the push grows


class _Best(NamedTuple):
    worst_bias: float  # as tossed, with an allowance for noise
    poles: Floats


def tune(poles: Floats, group: Sequence[Symmetry], goal: Goal, max_bias: float, seed: int) -> Floats:
    """The best poles found from these. Whether they meet `max_bias` is for fresh tosses to say."""
    family = Family.keeping(group, len(poles))
    search = Search(goal, family, family.to_parameters(poles))
    search.settle()
    best = _converge(search, max_bias)
    if best.worst_bias < _GOOD_ENOUGH * max_bias or len(poles) > _MAX_FACES_TO_REARRANGE:
        return best.poles
    for rival in _tournament(goal, np.random.default_rng(seed)):
        rival.goal = goal
        if goal.is_sound(rival.poles):
            return min(best, _converge(rival, max_bias), key=lambda found: found.worst_bias).poles
    return best.poles


def _converge(search: Search, max_bias: float) -> _Best:
    """More tosses as the bias falls, since each round need only see the bias that is left."""
    rarest = np.bincount(search.family.orbits, search.goal.targets).min()
    count, most = max(_FIRST_COUNT, search.last_tosses * rarest), (_FINAL_NOISE * max_bias) ** -2
    best, stalled = _Best(math.inf, search.poles), 0
    for _ in range(_MAX_ROUNDS):
        search.toss(math.ceil(min(count, most) / rarest))
        worst = search.worst()
        seen = _Best(worst + 2 / math.sqrt(min(count, most)), search.poles)
        stalled = 0 if seen.worst_bias < _GAIN * best.worst_bias else stalled + 1
        best = min(best, seen, key=lambda found: found.worst_bias)
        if stalled == _PATIENCE:
            break
        search.move(float(np.clip(2 * worst, *_REACH)) / (1 + stalled))
        if count >= most and worst < _CLOSE_ENOUGH * max_bias:
            return _Best(seen.worst_bias, search.poles)
        count = max(count, min(_MAX_GROWTH * count, (_SIGNAL_TO_NOISE / worst) ** 2))
    return best


def _tournament(goal: Goal, random: np.random.Generator) -> list[Search]:
    """Searches from random arrangements, the best first. The weaker ones drop out early."""
    starts = islice(random_starts(goal.targets, random), _HEATS[0][0])
    field = [Search(goal.rough or goal, family, parameters) for family, parameters in starts]
    field = [search for search in field if search.settle()]
    for entrants, rounds, count, reach in _HEATS:
        field, tosses = field[:entrants], math.ceil(count / goal.targets.min())
        for search in field:
            for _ in range(rounds):
                search.move(reach)
                search.toss(tosses)
        field.sort(key=lambda search: search.worst() + search.flaw())
    return field


def random_starts(targets: Floats, random: np.random.Generator) -> Iterator[tuple[Family, Floats]]:
    """Endless families, each with the parameters of a member. An even number of faces stays in pairs."""
    faces = len(targets)
    groups = [_opposed(faces)] if faces % 2 == 0 else [cyclic_group(faces, order) for order in (2, 3, 1)]
    kept = [[s for s in group if np.array_equal(targets[s.permutation], targets)] for group in groups]
    for family in cycle([Family.keeping(group, faces) for group in kept]):
        points = unit_vectors(family.poles(random.normal(size=family.basis.shape[1:])))
        for _ in range(_SPREADING_STEPS):
            apart = points[:, None] - points
            push = (apart / ((apart**2).sum(axis=2, keepdims=True) + _SOFTENING) ** 1.5).sum(axis=1)
            points = unit_vectors(points + _STEP * faces**-1.5 * push)
        yield family, family.to_parameters(points)


def _opposed(faces: int) -> list[Symmetry]:
    order = np.arange(faces)
    return [Symmetry(np.eye(3), order), Symmetry(-np.eye(3), np.roll(order, faces // 2))]


def cyclic_group(faces: int, order: int) -> list[Symmetry]:
    """Turns about x. The faces left over from whole rings lie on that axis."""
    on_axis = faces % order
    rings = np.arange(on_axis, faces).reshape(-1, order)
    group = []
    for steps in range(order):
        cos, sin = np.cos(2 * np.pi * steps / order), np.sin(2 * np.pi * steps / order)
        permutation = np.append(np.arange(on_axis), np.roll(rings, -steps, axis=1))
        group.append(Symmetry(np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]]), permutation))
    return group
