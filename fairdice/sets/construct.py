"""Ways to make a permutation-fair word from a smaller one. Each returns the word and how it was made."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np

from fairdice.errors import InputError
from fairdice.sets.labelled import MAX_FACES, Word, runs_of

MAX_GAPS = 12
_MAX_CANDIDATES = 2_000_000
_DEFAULT_COPIES = range(1, 7)


def sizes_of(word: Word) -> list[int]:
    return [size for _, size in sorted(Counter(word).items())]


def insert(word: Word, copies: int | None = None) -> tuple[Word, str]:
    """Add a die in the gaps between copies of the word. By default, as many as give the fewest faces."""
    degree = max(word) + 1
    if copies is None:
        rule = min(
            _usual_rules(degree), key=lambda rule: (len(rule) - 1) * len(word) + sum(rule), default=None
        )
    else:
        rule = smallest_rule(copies, degree)
    if rule is None:
        fitting = (
            n
            for n in range(1, 11)
            if (runs := smallest_rule(n, degree)) and n * len(word) + sum(runs) <= MAX_FACES
        )
        usable = ", ".join(map(str, fitting)) or "a smaller set"
        raise InputError(
            f"No die that is small enough fits between {copies} copies of this set. Try {usable}."
        )
    return _join(word, rule), f"inserted runs of {_listed(rule)} around {_copies(rule)}"


def lift(word: Word) -> tuple[Word, str]:
    """Add a die, and end with dice of one size.

    A rule one degree too low leaves an error that depends only on the new die's rank. So when copies are
    joined with each die taking that part in turn, the errors cancel. For an even number of dice, a word
    followed by its reverse does the same, and a symmetric rule has that built in.
    """
    dice = max(word) + 2
    if dice == 2:
        return (0, 1, 1, 0), "ab followed by its reverse"
    size = math.lcm(*sizes_of(word))
    rule = min(_usual_rules(dice - 2), key=lambda rule: math.lcm((len(rule) - 1) * size, sum(rule)))
    turns = dice if dice % 2 else 1
    if math.lcm((len(rule) - 1) * size, sum(rule)) * dice * turns > MAX_FACES:
        return insert(word)
    block = pad(_join(word, rule))
    lifted = tuple((die + turn) % dice for turn in range(turns) for die in block)
    how = f"runs of {_listed(rule)} around {_copies(rule)}, padded"
    return lifted, f"lifted {turns} renamings of a block: {how}" if turns > 1 else f"inserted {how}"


def pad(word: Word) -> Word:
    """Repeat each die's faces until all dice have the least common multiple of their sizes."""
    sizes = sizes_of(word)
    size = math.lcm(*sizes)
    _check_length(size * len(sizes))
    return tuple(die for die in word for _ in range(size // sizes[die]))


def merged(word: Word) -> list[list[int]]:
    """Dice on which each run of consecutive labels is one repeated label, so that numbers stay small."""
    dice: list[list[int]] = [[] for _ in range(max(word) + 1)]
    for label, (die, length) in enumerate(runs_of(word), start=1):
        dice[die] += [label] * length
    return dice


def _usual_rules(degree: int) -> list[tuple[int, ...]]:
    return [rule for copies in _DEFAULT_COPIES if (rule := smallest_rule(copies, degree))]


def _join(word: Word, rule: Sequence[int]) -> Word:
    _check_length((len(rule) - 1) * len(word) + sum(rule))
    new = (max(word) + 1,)
    return sum((word + new * run for run in rule[1:]), start=new * rule[0])


def _check_length(faces: int) -> None:
    if faces > MAX_FACES:
        raise InputError(
            f"That set would have {faces:,} faces, over the limit of {MAX_FACES:,}. "
            "Start from a smaller set, or do not pad it."
        )


def _listed(rule: Sequence[int]) -> str:
    return ", ".join(map(str, rule))


def _copies(rule: Sequence[int]) -> str:
    return "one copy" if len(rule) == 2 else f"{len(rule) - 1} copies"


@cache
def smallest_rule(intervals: int, degree: int) -> tuple[int, ...] | None:
    """The runs of an inserted die: an equally spaced quadrature rule, with whole weights.

    They are the symmetric ones of least sum, ends included, that integrate each power up to `degree`.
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
