"""The fairest set that a local search finds, for sizes that may have no exact one."""

import math
import time
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from itertools import permutations
from typing import Any

import numpy as np
from numba import njit

from fairdice.compiled import cached_njit
from fairdice.errors import InputError
from fairdice.sets.catalogue import published
from fairdice.sets.fairness import measure_fairness
from fairdice.sets.labelled import LabelledSet, Word, dice_of, sizes_text
from fairdice.sets.orderings import layout
from fairdice.sets.problem import (
    MAX_NEAR_DICE,
    MAX_NEAR_FACES,
    MIRRORED,
    build_hint,
    near_takes,
    why_not_symmetric,
)
from fairdice.sets.search.method import Map, renamed

_WORK = 2_500_000_000  # additions in one try: about half a second, so that the search stops promptly
_STEPS_A_FACE = 150  # a longer try gains less than a new one
Array = np.ndarray

_PARTNERS = 5  # the nearest opposite swaps with which one swap is paired
_FORBIDDEN = 1e200  # the cost of two swaps that share a letter


def check_size(sizes: tuple[int, ...]) -> None:
    if not near_takes(sizes):
        raise InputError(
            f"{sizes_text(sizes)} is over the limit of {MAX_NEAR_DICE} dice and {MAX_NEAR_FACES} faces. "
            f"Use fewer or smaller dice.{build_hint(len(sizes))}"
        )


def least_possible_bias(sizes: tuple[int, ...]) -> Fraction:
    """A bound from divisibility: each ordering of the whole set gets a whole number of rolls."""
    target = Fraction(math.prod(sizes), math.factorial(len(sizes)))
    return max(math.ceil(target) - target, target - math.floor(target)) / target


def published_match(sizes: tuple[int, ...]) -> LabelledSet | None:
    """A permutation-fair published set that gives these sizes when each die's faces are repeated."""
    for known in published().values():
        if len(known.sizes) != len(sizes) or known.word is None:
            continue
        for order in permutations(range(len(sizes))):
            if not any(sizes[new] % size for new, size in zip(order, known.sizes, strict=True)):
                if measure_fairness(known).whole.level != "permutation":
                    break
                word = [
                    order[die] for die in known.word for _ in range(sizes[order[die]] // known.sizes[die])
                ]
                return LabelledSet.of(dice_of(word), credit=f"{known.credit} ({known.name})")
    return None


def nearest(
    sizes: tuple[int, ...],
    tries: int,
    seed: int = 0,
    seconds: float = math.inf,
    map_: Map = map,
    advance: Callable[[int], None] = lambda tries: None,
) -> tuple[Word, int]:
    """The fairest word found, and the number of tries made. Unless time runs out, the seed decides both."""
    floor = float(least_possible_bias(sizes)) + 1e-13
    deadline, best, least, made = time.monotonic() + seconds, np.empty(0, np.int64), math.inf, 0
    for word, bias in map_(partial(_try, sizes, seed, floor), range(tries)):
        if bias < least:
            best, least = word, bias
        made += 1
        advance(1)
        if least <= floor or time.monotonic() > deadline:
            break
    return renamed(best.tolist(), sizes), made


def _try(sizes: tuple[int, ...], seed: int, floor: float, number: int) -> tuple[np.ndarray, float]:
    random = np.random.default_rng([seed, number])
    # A mirrored word has half the errors to cancel, but small sets are sometimes better without.
    mirrored = number % 4 != 3 and sum(sizes) > 3 and not why_not_symmetric(sizes, [MIRRORED])
    word = _spread(sizes, random)
    if mirrored:
        half = _spread(tuple(size // 2 for size in sizes), random)
        word = np.concatenate([half, np.flatnonzero(np.array(sizes) % 2), half[::-1]])
    dice, length = len(sizes), len(word)
    places = length // (1 + mirrored)
    moves = places * min(6, 1 + places / dice**2)
    step_cost = math.factorial(dice) * (10 * length + places**2 / 8) + 4 * moves**2 + 5000
    steps = max(20, min(_STEPS_A_FACE * length, int(_WORK / step_cost)))
    rests = random.integers(2 + places // 30, 5 + int(places * random.uniform(0.06, 0.12)), steps)
    return improve(word, _tables(dice), mirrored, rests, floor)


def _spread(sizes: tuple[int, ...], random: np.random.Generator) -> np.ndarray:
    """A random word with each die's letters spread evenly along it."""
    places = np.concatenate([(np.arange(size) + random.random(size)) / max(size, 1) for size in sizes])
    return np.repeat(np.arange(len(sizes)), sizes)[places.argsort()]


@lru_cache(maxsize=2)
def _tables(dice: int) -> tuple[np.ndarray, ...]:
    """The layout's indices; the splices; and each ordering's reverse.

    `splices[x, y]` has a row for each ordering in which y is just above x: the counter of the dice below
    them, that of the dice above them, that ordering, and the one with x and y exchanged.
    """
    places = layout(dice)
    index = {
        order: places.starts[mask] + rank
        for mask in range(1 << dice)
        for rank, order in enumerate(permutations(die for die in range(dice) if mask >> die & 1))
    }
    whole = {order: rank for rank, order in enumerate(permutations(range(dice)))}
    splices = np.zeros((dice, dice, math.factorial(dice - 1), 4), np.uint32)
    for x, y in permutations(range(dice), 2):
        others = permutations(die for die in range(dice) if die not in (x, y))
        cuts = ((order[:cut], order[cut:]) for order in others for cut in range(dice - 1))
        splices[x, y] = [
            (index[low], index[high[::-1]], whole[*high, y, x, *low], whole[*high, x, y, *low])
            for high, low in cuts
        ]
    reverse = [whole[order[::-1]] for order in whole]
    return tuple(np.array(table, np.uint32) for table in (places.without, places.on_top, splices, reverse))


@cached_njit(nogil=True)
def improve(word: Array, tables: Any, mirrored: bool, rests: Array, floor: float) -> tuple[Array, float]:
    """The fairest word met, and its worst bias. Takes a step for each of `rests`, or stops at `floor`.

    A move swaps two neighbouring letters, or turns one xy into yx and one yx into xy, which leaves those
    two dice's odds as they were and so makes a far finer change. A step makes the best one or two moves.
    A place that was swapped then rests for some steps, which drives the search out of each valley.
    """
    without, on_top, splices, reverse = tables
    length, orderings, counters = len(word), len(reverse), on_top.max() + 1
    places = length // 2 - 1 if mirrored else length - 1
    word, best, least = word.copy(), word.copy(), np.inf
    below = np.zeros((length + 1, counters))  # the counts of the first n letters
    above = below if mirrored else np.zeros((length + 1, counters))  # of the last n, read backwards
    errors, effects, free_at = np.zeros(orderings), np.zeros((places, orderings)), np.zeros(places, np.int64)
    free = np.zeros(places, np.int64)
    for step in range(len(rests)):
        _count(below, word, without, on_top, False)
        if not mirrored:
            _count(above, word, without, on_top, True)
        worst = _measure(errors, below[length, counters - orderings :])
        if worst < least:
            best, least = word.copy(), worst
            if least <= floor:
                break
        count = 0
        for place in range(places):
            if word[place] != word[place + 1] and free_at[place] <= step:
                splice = splices[word[place], word[place + 1]]
                _effect(effects[place], below[place], above[length - place - 2], splice, reverse, mirrored)
                free[count], count = place, count + 1
        alone, together = _costs(errors, effects, free[:count])
        for swap in _best_two(_moves(word, free[:count]), alone, together):
            if swap < count:
                place = free[swap]
                word[place], word[place + 1] = word[place + 1], word[place]
                if mirrored:
                    word[length - 1 - place], word[length - 2 - place] = word[place], word[place + 1]
                free_at[place] = step + rests[step]
    return best, least


@njit
def _count(rows: Array, word: Array, without: Array, on_top: Array, backwards: bool) -> None:
    rows[0, 0] = 1
    for done in range(len(word)):
        die = word[len(word) - 1 - done if backwards else done]
        for counter in range(rows.shape[1]):
            rows[done + 1, counter] = rows[done, counter]
        for term in range(without.shape[1]):
            rows[done + 1, on_top[die, term]] += rows[done, without[die, term]]


@njit
def _measure(errors: Array, counts: Array) -> float:
    """Write each ordering's surplus of rolls, and return the worst bias."""
    target, worst = counts.sum() / len(counts), 0.0
    for ordering in range(len(counts)):
        errors[ordering] = counts[ordering] - target
        worst = max(worst, abs(errors[ordering]))
    return worst / target


@njit
def _effect(effect: Array, below: Array, above: Array, splice: Array, reverse: Array, mirrored: bool) -> None:
    """How each ordering's count changes if these two neighbours swap."""
    effect[:] = 0
    for row in range(len(splice)):
        rolls, loses, gains = below[splice[row, 0]] * above[splice[row, 1]], splice[row, 2], splice[row, 3]
        effect[loses] -= rolls
        effect[gains] += rolls
        if mirrored:
            effect[reverse[loses]] -= rolls
            effect[reverse[gains]] += rolls


@njit(fastmath=True)
def _costs(errors: Array, effects: Array, free: Array) -> tuple[Array, Array]:
    """What each free swap adds to the sum of squares, and what each two add beyond that.

    The last index stands for no swap. Effects add very nearly, and the next step counts afresh.
    """
    alone, together = np.zeros(len(free) + 1), np.zeros((len(free) + 1, len(free) + 1))
    for i in range(len(free)):
        for j in range(i + 1):
            product = 0.0
            for ordering in range(len(errors)):
                product += effects[free[i], ordering] * effects[free[j], ordering]
            together[i, j] = together[j, i] = 2 * product if free[i] - free[j] > 1 else _FORBIDDEN
        for ordering in range(len(errors)):
            alone[i] += effects[free[i], ordering] * (2 * errors[ordering] + effects[free[i], ordering])
    return alone, together


@njit
def _moves(word: Array, free: Array) -> Array:
    """Rows of two indices into `free`; the last row is no move."""
    moves, count = np.full((len(free) * (_PARTNERS + 1) + 1, 2), len(free)), 0
    for i in range(len(free)):
        moves[count, 0], count, last = i, count + 1, count + _PARTNERS
        for j in range(i + 1, len(free)):
            if count <= last and word[free[j]] == word[free[i] + 1] and word[free[j] + 1] == word[free[i]]:
                moves[count, 0], moves[count, 1], count = i, j, count + 1
    return moves[: count + 1]


@njit
def _best_two(moves: Array, alone: Array, together: Array) -> tuple[int, int, int, int]:
    costs = np.empty(len(moves))
    least, one, other = _FORBIDDEN / 2, len(moves) - 1, len(moves) - 1
    for first in range(len(moves)):
        a, b = moves[first, 0], moves[first, 1]
        costs[first] = alone[a] + alone[b] + together[a, b]
        for second in range(first):
            c, d = moves[second, 0], moves[second, 1]
            cost = (
                costs[first]
                + costs[second]
                + together[a, c]
                + together[a, d]
                + together[b, c]
                + together[b, d]
            )
            if cost < least:
                least, one, other = cost, first, second
    return moves[one, 0], moves[one, 1], moves[other, 0], moves[other, 1]
