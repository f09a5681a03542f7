"""The search for permutation-fair, column-grouped sets: choose the order of the dice in each column.

Most conditions of fairness are sums over the columns, and each involves only a narrow *view* of a column:
the order of three dice, or one die's rank among four or five. A view has so few possible sequences that all
which meet its conditions fit in a decision diagram. The search takes only the orders that every diagram
allows, and then counts each finished word's orderings in full.

A *slot* is a column together with those that a symmetry ties to it. The outermost slots come first, since
they weigh most in the sums.
"""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, permutations
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from fairdice.compiled import cached_njit
from fairdice.sets.orderings import layout
from fairdice.sets.problem import COLUMN_GROUPED, MIRRORED, PAIRED_COLUMN, Problem
from fairdice.sets.search.diagram import Diagram, decision_diagram
from fairdice.sets.search.method import Explored, bits

_WORK = 35_000_000  # steps times views in one spell: about 0.2 s
_TRIPLES = list(permutations(range(3)))

_building = threading.Lock()  # so that threads share one copy of the tables

Slot = list[tuple[int, bool]]  # each column's number, and whether it has the order reversed
Array = np.ndarray

WORD_BITS = 60  # orders in one mask: five dice have 120, and so need two
SYMBOLS = 6  # at most, in one view


class _Tables(NamedTuple):
    """A state is its row's number, followed by a bit for each symbol that has a successor."""

    orders: np.ndarray  # (order, rank) → die
    places: np.ndarray  # (slot, column, rank) → place in the word
    roots: np.ndarray  # view → state
    symbols: np.ndarray  # (view, order) → what the view sees of it
    successors: np.ndarray  # (state, symbol) → state, or 0
    masks: np.ndarray  # (view, those bits) → a bit for each order that they allow


@dataclass(frozen=True)
class Columns:
    """A branch is the orders of the first slots."""

    problem: Problem
    name = "columns"
    exhaustive = True

    @staticmethod
    def suits(problem: Problem) -> bool:
        return (
            problem.level == "permutation"
            and bool({COLUMN_GROUPED, PAIRED_COLUMN} & set(problem.symmetries))
            and 3 <= len(problem.sizes) <= 5
            and _tables(problem) is not None
        )

    def roots(self) -> list[bytes]:
        return [bytes(1)]  # the first column names the dice

    def explore(self, room: int, branch: bytes) -> Explored:
        with _building:
            tables = _tables(self.problem)
        assert tables is not None
        counts = layout(len(self.problem.sizes))
        counting = (np.array(counts.without), np.array(counts.on_top), counts.starts[-1], counts.starts[-2])
        found = np.empty((room, sum(self.problem.sizes)), np.int8)
        start, steps = np.frombuffer(branch, np.int8).copy(), _WORK // (len(tables.roots) + 4)
        count, left, shares = search_columns(tuple(tables), counting, start, steps, found)
        return Explored(
            count, found[:count].copy(), [row[row >= 0].tobytes() for row in left], shares.tolist()
        )


@lru_cache(maxsize=4)
def _tables(problem: Problem) -> _Tables | None:
    """None if a diagram is too large to make."""
    dice, faces, slots = len(problem.sizes), problem.sizes[0], _slots(problem)
    orders = list(permutations(range(dice)))
    diagrams, roots, symbols = list[Diagram](), list[int](), list[list[int]]()
    for size in range(dice, 2, -1):
        diagram = _triple_diagram(faces, slots) if size == 3 else _rank_diagram(faces, slots, size)
        if diagram is None:
            return None
        root = sum(map(len, diagrams))
        diagrams.append(np.where(diagram < 0, -1, diagram + root))
        for group in combinations(range(dice), size):
            seen = [tuple(group.index(die) for die in order if die in group) for order in orders]
            ranks = [[order.index(die) for order in seen] for die in range(size)]
            symbols += [list(map(_TRIPLES.index, seen))] if size == 3 else ranks
        roots += [root] * (len(symbols) - len(roots))
    successors = np.vstack(
        [np.pad(d, ((0, 0), (0, SYMBOLS - d.shape[1])), constant_values=-1) for d in diagrams]
    )
    allowed = np.packbits(successors >= 0, axis=1, bitorder="little")[:, 0]
    states = np.append(np.arange(len(allowed), dtype=np.uint32) << SYMBOLS | allowed, np.uint32(0))
    return _Tables(
        np.array(orders, np.int8),
        _places(slots, dice),
        states[roots],
        np.array(symbols, np.uint8),
        states[successors],
        _masks(np.array(symbols)),
    )


def _slots(problem: Problem) -> list[Slot]:
    faces = problem.sizes[0]
    slots: list[Slot] = []
    for first in sorted(range(faces), key=lambda column: min(column, faces - 1 - column)):
        tied = {first: False}
        if PAIRED_COLUMN in problem.symmetries:
            tied[first ^ 1] = True
        if MIRRORED in problem.symmetries:
            tied |= {faces - 1 - column: not flipped for column, flipped in tied.items()}
        if not any(first in dict(slot) for slot in slots):
            slots.append(list(tied.items()))
    return slots


def _places(slots: Sequence[Slot], dice: int) -> np.ndarray:
    """A slot with fewer columns than the others repeats them."""
    width, ranks = max(map(len, slots)), np.arange(dice)
    return np.array(
        [
            [column * dice + ranks[:: -1 if flipped else 1] for column, flipped in (slot * 2)[:width]]
            for slot in slots
        ]
    )


def _masks(symbols: np.ndarray) -> np.ndarray:
    open_ = np.arange(1 << SYMBOLS)[None, :, None] >> symbols[:, None, :] & 1
    parts = np.split(open_, range(WORD_BITS, symbols.shape[1], WORD_BITS), axis=2)
    return np.stack([part @ (1 << np.arange(part.shape[2], dtype=np.int64)) for part in parts], axis=2)


def _triple_diagram(faces: int, slots: Sequence[Slot]) -> Diagram | None:
    """Three dice are fair. Rolls that fall in different columns rise in each order equally often."""

    def gains(column: int, flipped: bool, symbol: int) -> list[int]:
        rank = _TRIPLES[symbol][:: -1 if flipped else 1].index
        pairs = [int(rank(a) < rank(b)) for a, b in combinations(range(3), 2)]
        return pairs + [
            (rank(a) < rank(b)) * (faces - 1 - column)
            + (rank(b) < rank(c)) * column
            + (rank(a) < rank(b) < rank(c))
            for a, b, c in _TRIPLES
        ]

    return _diagram(slots, 6, gains, [faces // 2] * 3 + [faces**3 // 6 - math.comb(faces, 3)] * 6)


def _rank_diagram(faces: int, slots: Sequence[Slot], dice: int) -> Diagram | None:
    """One die beats each number of rivals, summed over every choice of them, as often as a fair die does."""
    numbers = range(1, dice)

    def gains(column: int, flipped: bool, rank: int) -> list[int]:
        below = dice - 1 - rank if flipped else rank
        beaten = [column + (rival < below) for rival in range(dice - 1)]
        return [sum(map(math.prod, combinations(beaten, number))) for number in numbers]

    return _diagram(
        slots, dice, gains, [math.comb(dice - 1, n) * faces ** (n + 1) // (n + 1) for n in numbers]
    )


def _diagram(
    slots: Sequence[Slot], symbols: int, gains: Callable[[int, bool, int], list[int]], target: list[int]
) -> Diagram | None:
    steps = [
        [np.sum([gains(*column, symbol) for column in slot], axis=0) for symbol in range(symbols)]
        for slot in slots
    ]
    return decision_diagram(np.array(steps, np.int64), np.array(target, np.int64))


@cached_njit(nogil=True)
def search_columns(tables: Any, counting: Any, start: Array, steps: int, found: Array) -> Any:
    """Count the fair words whose first slots have the orders `start`; write them to `found` if it has rows.

    After `steps` steps, or when `found` is full, the branches that are left are handed back, padded with -1.
    Returns the count, those branches, and their shares.
    """
    orders, places, roots, symbols, successors, masks = tables
    slots, width = len(places), masks.shape[2]
    states = np.empty((slots + 1, len(roots)), np.uint32)
    untried, chosen = np.zeros((slots + 1, width), np.int64), np.zeros(slots, np.int8)
    choices, word = np.ones(slots, np.int64), np.empty(places.max() + 1, np.int8)
    branches, shares = np.full((slots * len(orders), slots), -1, np.int8), np.empty(slots * len(orders))
    for view in range(len(roots)):
        states[0, view] = roots[view]
    depth = count = left = 0
    while True:
        steps -= 1
        options = 0
        if depth < len(start):
            order = np.int64(start[depth])
            for view in range(len(roots)):
                if successors[states[depth, view] >> SYMBOLS, symbols[view, order]] == 0:
                    return 0, branches[:0], shares[:0]
        else:
            for part in range(width):
                untried[depth, part] = 0
            if steps < 0 or 0 < len(found) <= count:
                shares[left] = 1.0
                for slot in range(depth):
                    branches[left, slot] = chosen[slot]
                    shares[left] /= choices[slot]
                left += 1
            elif depth < slots:
                for part in range(width):
                    mask = -1
                    for view in range(len(roots)):
                        mask &= masks[view, states[depth, view] & (1 << SYMBOLS) - 1, part]
                    untried[depth, part] = mask
                    options += bits(mask)
                choices[depth] = options
            else:
                steps -= len(word)
                _write(word, orders, places, chosen)
                if _is_fair(word, counting):
                    for place in range(len(word) if len(found) else 0):
                        found[count, place] = word[place]
                    count += 1
            part = 0
            while not untried[depth, part]:  # back up to the last choice that is still open
                part += 1
                if part == width:
                    depth, part = depth - 1, 0
                    if depth < len(start):
                        return count, branches[:left], shares[:left]
            mask = untried[depth, part]
            untried[depth, part], order = mask & (mask - 1), part * WORD_BITS + bits((mask & -mask) - 1)
        for view in range(len(roots)):
            states[depth + 1, view] = successors[states[depth, view] >> SYMBOLS, symbols[view, order]]
        chosen[depth] = order
        depth += 1


@njit
def _write(word: Array, orders: Array, places: Array, chosen: Array) -> None:
    for slot in range(len(places)):
        for column in range(places.shape[1]):
            for rank in range(places.shape[2]):
                word[places[slot, column, rank]] = orders[chosen[slot], rank]


@njit
def _is_fair(word: Array, counting: Any) -> bool:
    """Count as `orderings` does. The whole set's orderings come last."""
    without, on_top, length, whole = counting
    counts = np.zeros(length, np.int64)
    counts[0] = 1
    for die in word:
        for term in range(without.shape[1]):
            counts[on_top[die, term]] += counts[without[die, term]]
    differences = 0
    for ordering in range(whole, length):
        differences |= counts[ordering] ^ counts[whole]
    return differences == 0
