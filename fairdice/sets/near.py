"""The fairest set that a local search finds, for sizes that may have no exact one."""

import math
import time
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from itertools import permutations

import numpy as np

from fairdice.errors import InputError
from fairdice.sets.catalogue import published
from fairdice.sets.fairness import measure_fairness
from fairdice.sets.labelled import LabelledSet, Word, dice_of, sizes_text
from fairdice.sets.near_kernel import improve
from fairdice.sets.orderings import layout
from fairdice.sets.search.method import Map, renamed
from fairdice.sets.sizes import MAX_NEAR_DICE, MAX_NEAR_FACES, build_hint, near_takes
from fairdice.sets.symmetry import MIRRORED, why_not_symmetric

_WORK = 2_500_000_000  # additions in one try: about half a second, so that the search stops promptly
_STEPS_A_FACE = 150  # a longer try gains less than a new one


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
