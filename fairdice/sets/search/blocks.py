"""The search for five players and more: blocks of the other dice, with runs of the last die between them.

If every block were fair, the set would be fair whenever the runs are the weights of a quadrature rule.
`Insertion` does just that. `Palindromes` takes far smaller blocks that are not fair, and arranges them so
that their errors cancel. The sets of Bram Cohen (d20+4d36) and Paul Meyer (5d60) both have that form.

Its blocks are the three in `KINDS`. Each is fair for any two dice, and their three errors add up to zero.
With five dice no two errors multiply, so each ordering's count is linear in them. Number the blocks from
i = 1, let r(j) be the run after block j, T(i) the sum of r(j) over j ≥ i, and U(i) that of j·r(j). The errors
then cancel if each kind of block has a third of the total of each of the weights 1, i, T(i), i·T(i) and U(i).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

import numpy as np

from fairdice.sets.construct import MAX_GAPS, smallest_rule
from fairdice.sets.labelled import dice_of
from fairdice.sets.orderings import count_orderings
from fairdice.sets.problem import Problem
from fairdice.sets.search.blocks_kernel import DEGREE, search_runs
from fairdice.sets.search.columns import Columns
from fairdice.sets.search.method import Explored, Method
from fairdice.sets.search.walk import Walk
from fairdice.sets.symmetry import COLUMN_GROUPED, MIRRORED

KINDS = ((0, 1, 2, 3, 3, 2, 1, 0), (2, 1, 3, 0, 0, 3, 1, 2), (3, 1, 0, 2, 2, 0, 1, 3))
MAX_BLOCKS = 42  # splitting them takes 2**21 steps and 40 MB
MAX_BLOCK_FACES = 5000  # in the whole set

_WORK = 15_000_000  # table entries in one spell: about 0.2 s
_MAX_COLUMNS = 30  # for more, even the tables take seconds
_FINDS = 20  # in one spell, since each is then verified


def block_methods(problem: Problem) -> list[Method]:
    """Every way in which blocks could make these sizes permutation-fair. None is exhaustive."""
    sizes = problem.sizes
    if len(sizes) < 5 or problem.level != "permutation" or problem.symmetries or sum(sizes) > MAX_BLOCK_FACES:
        return []
    lasts = {size: die for die, size in enumerate(sizes)}.values()
    return [method for die in lasts for ways in (_palindromes, _insertions) for method in ways(sizes, die)]


@dataclass(frozen=True)
class Palindromes:
    """Five dice, with faces repeated where a die has more than it needs. A branch is the last few runs."""

    sizes: tuple[int, ...]
    die: int  # the one in runs
    blocks: int
    faces: int  # of that die, before any are repeated
    exhaustive = False

    @property
    def name(self) -> str:
        return f"{self.faces} faces of die {self.die} among {self.blocks} palindromes"

    def roots(self) -> list[bytes]:
        return [b""]

    def explore(self, room: int, branch: bytes) -> Explored:
        room, start = min(room, _FINDS), np.frombuffer(branch, "<i2").astype(np.int64)
        runs, thirds = np.empty((room, self.blocks + 1), np.int64), np.empty((room, 2), np.int64)
        moments = np.array(rule_moments(self.blocks, self.faces), np.int64)
        count, left, shares = search_runs(moments, self.blocks, start, _WORK, runs, thirds)
        words = np.array(list(map(self._word, runs[:count], thirds)), np.int8).reshape(count, sum(self.sizes))
        return Explored(
            count, words, [row[row >= 0].astype("<i2").tobytes() for row in left], shares.tolist()
        )

    def _word(self, runs: np.ndarray, thirds: np.ndarray) -> np.ndarray:
        kinds = [(thirds[0] >> block & 1) + 2 * (thirds[1] >> block & 1) for block in range(self.blocks)]
        word = _joined(np.array(KINDS)[kinds], self.die, runs)
        word = word.repeat((self.sizes // np.bincount(word))[word])
        if np.ptp(count_orderings(dice_of(word.tolist())).of(tuple(range(5)))):
            raise AssertionError(f"The errors of these blocks do not cancel: {kinds}, with the runs {runs}")
        return word


@dataclass(frozen=True)
class Insertion:
    """Runs of one die between copies of each fair set that another method finds."""

    inner: Method
    die: int
    runs: tuple[int, ...]
    exhaustive = False

    @property
    def name(self) -> str:
        return f"die {self.die} in runs of {self.runs} around {self.inner.name}"

    def roots(self) -> list[bytes]:
        return self.inner.roots()

    def explore(self, room: int, branch: bytes) -> Explored:
        explored, runs = self.inner.explore(min(room, _FINDS), branch), np.array(self.runs)
        words = [_joined(np.tile(word, (len(runs) - 1, 1)), self.die, runs) for word in explored.words]
        return explored._replace(words=np.array(words, np.int8))


def rule_moments(blocks: int, faces: int) -> list[int] | None:
    """What the sum of run times gap**k must be, for each power k. None if no whole runs give these."""
    moments = [Fraction(faces * blocks**power, power + 1) for power in range(DEGREE + 1)]
    falling = moments  # of the gap's falling factorial, times each power
    for order in range(DEGREE + 1):
        if falling[0] % math.factorial(order):  # the sum of run times C(gap, order) is whole
            return None
        falling = [higher - order * lower for lower, higher in pairwise(falling)]
    return list(map(int, moments))


def _palindromes(sizes: tuple[int, ...], die: int) -> Iterator[Method]:
    if len(sizes) == 5:
        common = math.gcd(*sizes[:die], *sizes[die + 1 :])
        for faces in range(1, sizes[die] + 1):
            for blocks in range(len(KINDS), MAX_BLOCKS + 1, len(KINDS)):
                if not (sizes[die] % faces or common % (2 * blocks)) and rule_moments(blocks, faces):
                    yield Palindromes(sizes, die, blocks, faces)


def _insertions(sizes: tuple[int, ...], die: int) -> Iterator[Method]:
    others = sizes[:die] + sizes[die + 1 :]
    for copies in range(1, MAX_GAPS + 1):
        inner = Problem(tuple(size // copies for size in others))
        if math.gcd(*others) % copies or inner.why_impossible():
            continue
        if (rule := smallest_rule(copies, len(others))) and not sizes[die] % sum(rule):
            runs = tuple(run * sizes[die] // sum(rule) for run in rule)
            for method in block_methods(inner) if len(others) > 4 else _four_dice(inner):
                yield Insertion(method, die, runs)


def _four_dice(problem: Problem) -> list[Method]:
    """Where dealing labels is slow, the symmetric sets are still found at once."""
    symmetric = replace(problem, symmetries=(COLUMN_GROUPED, MIRRORED))
    quick = max(problem.sizes) <= _MAX_COLUMNS and not symmetric.why_impossible() and Columns.suits(symmetric)
    return [Columns(symmetric), Walk(problem)] if quick else [Walk(problem)]


def _joined(blocks: np.ndarray, die: int, runs: np.ndarray) -> np.ndarray:
    """The blocks, a row each, with a new die of this number before, between and after them."""
    gaps = np.arange(len(runs)).repeat(runs) * blocks.shape[1]
    return np.insert((blocks + (blocks >= die)).ravel(), gaps, die)
