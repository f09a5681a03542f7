"""The search that suits any sizes: deal the labels one at a time, from both ends inwards.

`rules` explains its counters.
"""

import threading
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit

from fairdice.compiled import cached_njit
from fairdice.sets.problem import COLUMN_GROUPED, MIRRORED, PAIRED_COLUMN, Problem
from fairdice.sets.search.method import Explored, bits
from fairdice.sets.search.rules import HIGH, LOW, rules_for

_WORK = 200_000_000  # steps times terms in one walk: about 0.2 s, so that a search stops promptly
_REMEMBERED_COUNTERS = 2**23  # for each worker; at most 128 MB

_this_thread = threading.local()
EMPTY = -1

_MAX_COUNT = 2**61  # a walk stops here, well before its count could overflow
_WORTH_REMEMBERING = 16  # steps

Array = np.ndarray

_FRAME = np.dtype(
    [
        ("untried", np.int64),  # a bit for each legal move that is left
        ("made", np.int64),
        ("slot", np.int64),  # where this state is to be remembered, or -1
        ("count", np.int64),  # on arrival
        ("step", np.int64),
        ("share", np.float64),  # each branch's part of the walk, were all branches alike
    ]
)


@dataclass(frozen=True)
class Walk:
    """A branch is a word with its middle empty."""

    problem: Problem
    name = "labels"
    exhaustive = True

    def roots(self) -> list[bytes]:
        return [np.full(sum(self.problem.sizes), EMPTY, np.int8).tobytes()]

    def explore(self, room: int, branch: bytes) -> Explored:
        problem, sizes = self.problem, self.problem.sizes
        rules = rules_for(sizes, problem.level, problem.subsets)
        twins = np.array(
            [max((i for i in range(die) if sizes[i] == size), default=-1) for die, size in enumerate(sizes)]
        )
        found = np.empty((room, sum(sizes)), np.int8)
        steps = _WORK // (len(rules.terms) + 50)  # a step's other work costs about 50 terms
        seen = _memory(problem, len(rules.targets), listing=room > 0)
        start = np.frombuffer(branch, np.int8).copy()
        count, left, shares = walk(tuple(rules), twins, _pattern(problem), start, steps, found, seen)
        return Explored(count, found[:count].copy(), [row.tobytes() for row in left], shares.tolist())


def _memory(problem: Problem, counters: int, listing: bool) -> np.ndarray:
    """A table for the states that a walk meets again. An empty row matches no unfinished word."""
    # With a symmetry the counters are not the whole state; with many orderings a state seldom recurs.
    if problem.symmetries or (problem.level == "permutation" and len(problem.sizes) > 3):
        return np.zeros((0, counters + 1), np.int64)
    rows = 1 << (_REMEMBERED_COUNTERS // counters).bit_length()
    if listing:  # a shared table would make the order of the finds depend on the workers
        return np.zeros((max(1, rows // 64), counters + 1), np.int64)
    if getattr(_this_thread, "problem", None) != problem:
        _this_thread.problem, _this_thread.seen = problem, np.zeros((rows, counters + 1), np.int64)
    return _this_thread.seen


def _pattern(problem: Problem) -> np.ndarray:
    """For each place: two places that hold the same die, and the span of its column."""
    wanted, dice = set(problem.symmetries), len(problem.sizes)
    places = np.arange(sum(problem.sizes) if wanted else 0)
    mirror = places[::-1] if MIRRORED in wanted else places
    partner = places + 2 * dice - 1 - 2 * (places % (2 * dice)) if PAIRED_COLUMN in wanted else places
    column = places - places % dice
    width = dice if wanted & {COLUMN_GROUPED, PAIRED_COLUMN} else 0
    return np.column_stack([mirror, partner, column, column + width])


@cached_njit(nogil=True)
def walk(
    rules: Any, twins: Array, pattern: Array, start: Array, steps: int, found: Array, seen: Array
) -> Any:
    """Count the fair words that complete `start`, and write them to `found` unless it has no rows.

    After `steps` steps, or when `found` is full, the branches that are left are handed back instead.
    Returns the count, those branches, and their shares. A row of `seen`, which has none or a power of two,
    remembers a state's counters and then its count.
    """
    targets, terms, bounds, minors = rules
    dice, length = len(twins), len(start)
    counters, word = targets.copy(), np.full(length, EMPTY, np.int8)
    branches, shares = np.empty((length * dice, length), np.int8), np.empty(length * dice)
    stack = np.zeros(length + 1, _FRAME)
    low, high = _replay(counters, terms, bounds, pattern, word, start)
    depth = count = step = left = 0
    while low >= 0:
        step += 1
        stopping = step > steps or count > _MAX_COUNT or 0 < len(found) <= count
        frame, share = stack[depth], stack[depth - 1].share if depth else 1.0
        frame.untried, frame.slot, frame.count, frame.step = 0, -1, count, step
        if stopping:
            _copy(word, branches, left)
            shares[left], left = share, left + 1
        elif low > high:
            if len(found):
                _copy(word, found, count)
            count += 1
        elif _possible(counters, minors):
            frame.untried = _moves(counters, targets, terms, bounds, twins, pattern, word, low, high)
            frame.share = share / max(1, bits(frame.untried))
        if len(seen) and bits(frame.untried) > 1:
            frame.slot = _slot(counters, len(seen))
            if _holds(seen, frame.slot, counters):
                count += seen[frame.slot, -1]
                frame.untried, frame.slot = 0, -1

        while frame.untried == 0:  # back up to the last choice that is still open
            worthwhile = frame.slot >= 0 and step - frame.step > _WORTH_REMEMBERING and not stopping
            if worthwhile and (count == frame.count or not len(found)):  # a listing skips only dead ends
                _remember(seen, frame.slot, counters, count - frame.count)
            if depth == 0:
                return count, branches[:left], shares[:left]
            depth -= 1
            frame = stack[depth]
            _move(counters, terms, bounds, frame.made, -1)
            low, high = (low, high + 1) if frame.made >= dice else (low - 1, high)
            word[high if frame.made >= dice else low] = EMPTY

        frame.made = bits((frame.untried & -frame.untried) - 1)  # the lowest bit's number
        frame.untried &= frame.untried - 1
        _move(counters, terms, bounds, frame.made, 1)
        if frame.made >= dice:
            word[high], high = frame.made - dice, high - 1
        else:
            word[low], low = frame.made, low + 1
        depth += 1
    return 0, branches[:0], shares[:0]


@njit
def _replay(counters: Array, terms: Array, bounds: Array, pattern: Array, word: Array, start: Array) -> Any:
    """Write the ends that `start` has. Returns the first and last empty place, or -1 if they are unfair."""
    low, high = 0, len(word) - 1
    while low <= high and max(start[low], start[high]) != EMPTY:
        end, place = (LOW, low) if start[low] != EMPTY else (HIGH, high)
        die = start[place]
        move = end * (len(bounds) // 2) + die
        if not (
            _legal(counters, terms, bounds, move) and (not len(pattern) or _fits(word, pattern, place, die))
        ):
            return -1, -1
        _move(counters, terms, bounds, move, 1)
        word[place] = die
        low, high = low + 1 - end, high - end
    return low, high


@njit(inline="always")
def _moves(
    counters: Array,
    targets: Array,
    terms: Array,
    bounds: Array,
    twins: Array,
    pattern: Array,
    word: Array,
    low: int,
    high: int,
) -> int:
    """The legal moves, as bits, at the end that has fewer."""
    fewest = 0
    for end in (HIGH, LOW):
        moves = 0
        for die in range(len(twins)):
            # Equal dice make their first appearances in order, so that no set comes again renamed.
            if twins[die] >= 0 and counters[twins[die]] == targets[die]:
                continue
            if len(pattern) and not _fits(word, pattern, high if end == HIGH else low, die):
                continue
            move = end * len(twins) + die
            moves |= _legal(counters, terms, bounds, move) << move
        if end == HIGH or bits(moves) < bits(fewest):
            fewest = moves
        if fewest == 0:
            break
    return fewest


@njit(inline="always")
def _possible(counters: Array, minors: Array) -> bool:
    signs = 0
    for row in range(len(minors)):
        larger = counters[minors[row, 0]] * counters[minors[row, 1]]
        signs |= larger - counters[minors[row, 2]] * counters[minors[row, 3]]
    return signs >= 0


@njit(inline="always")
def _legal(counters: Array, terms: Array, bounds: Array, move: int) -> bool:
    signs = 0  # no early exit: a mispredicted branch costs more than the terms that it would save
    for term in range(bounds[move, 0], bounds[move, 1]):
        signs |= counters[terms[term, 0]] - counters[terms[term, 1]]
    return signs >= 0


@njit(inline="always")
def _move(counters: Array, terms: Array, bounds: Array, move: int, sign: int) -> None:
    """Make (1) or take back (-1) a move. No counter is both changed and read by one move."""
    for term in range(bounds[move, 0], bounds[move, 1]):
        counters[terms[term, 0]] -= sign * counters[terms[term, 1]]
    for term in range(bounds[move, 1], bounds[move, 2]):
        counters[terms[term, 0]] += sign * counters[terms[term, 1]]


@njit(inline="always")
def _fits(word: Array, pattern: Array, place: int, die: int) -> bool:
    """A row of `pattern` is two places that must hold the same die, then a span that must not hold it."""
    clashes = 0
    for side in range(2):
        partner = word[pattern[place, side]]
        clashes += partner != EMPTY and partner != die
    for other in range(pattern[place, 2], pattern[place, 3]):
        clashes += word[other] == die
    return clashes == 0


@njit(inline="always")
def _slot(counters: Array, slots: int) -> int:
    mixed = 0
    for counter in counters:
        mixed = mixed * 1_000_003 + counter
    return ((mixed * 0x2545F4914F6CDD1D) >> 24) & (slots - 1)


@njit(inline="always")
def _holds(seen: Array, slot: int, counters: Array) -> bool:
    differences = 0
    for place in range(len(counters)):
        differences |= seen[slot, place] ^ counters[place]
    return differences == 0


@njit(inline="always")
def _remember(seen: Array, slot: int, counters: Array, count: int) -> None:
    for place in range(len(counters)):
        seen[slot, place] = counters[place]
    seen[slot, -1] = count


@njit(inline="always")
def _copy(word: Array, rows: Array, row: int) -> None:
    for place in range(len(word)):  # compiles in a fraction of the time that `rows[row] = word` takes
        rows[row, place] = word[place]
