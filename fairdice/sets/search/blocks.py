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
from typing import Any

import numpy as np
from numba import njit

from fairdice.compiled import cached_njit
from fairdice.sets.construct import MAX_GAPS, smallest_rule
from fairdice.sets.labelled import dice_of
from fairdice.sets.orderings import count_orderings
from fairdice.sets.problem import COLUMN_GROUPED, MIRRORED, Problem
from fairdice.sets.search.columns import Columns
from fairdice.sets.search.method import Explored, Method
from fairdice.sets.search.walk import Walk

KINDS = ((0, 1, 2, 3, 3, 2, 1, 0), (2, 1, 3, 0, 0, 3, 1, 2), (3, 1, 0, 2, 2, 0, 1, 3))
MAX_BLOCKS = 42  # splitting them takes 2**21 steps and 40 MB
MAX_BLOCK_FACES = 5000  # in the whole set

_WORK = 15_000_000  # table entries in one spell: about 0.2 s
_MAX_COLUMNS = 30  # for more, even the tables take seconds
_FINDS = 20  # in one spell, since each is then verified
Array = np.ndarray

DEGREE = 4  # of the quadrature rule that the runs must be
_MAX_THIRDS = 4096  # kept for one rule; long before this, two of them are disjoint

# Odd multipliers that fold a block's five weights into one number. Sums wrap around.
_MIX = (0x2545F4914F6CDD1D, 0x1B873593CC9E2D51, 0x3C79AC492BA7B653, 0x1C69B3F74AC4AE35, 0x5851F42D4C957F2D)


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


@cached_njit(nogil=True)
def search_runs(
    moments: Array, blocks: int, start: Array, work: int, runs_out: Array, thirds_out: Array
) -> Any:
    """Try each rule that begins with the runs `start`, which go from the last gap downwards.

    `moments[k]` is what the sum of run times gap**k must be. A rule whose blocks can be split is written to
    `runs_out`, and two of its three kinds of block to `thirds_out`, as bit masks. When these are full or
    `work` is spent, the branches that are left are handed back, padded with -1.
    Returns the number of finds, those branches and their shares.
    """
    gaps, half = blocks + 1, blocks // 2
    owed, runs = moments.copy(), np.zeros(gaps, np.int64)
    for depth in range(len(start)):
        _lay(owed, runs, blocks - depth, start[depth])
    least, options, tried = np.zeros(gaps, np.int64), np.zeros(gaps, np.int64), np.zeros(gaps, np.int64)
    first, share = np.zeros(gaps, np.int64), np.ones(gaps + 1)
    branches = np.full((gaps * (moments[0] + 1), gaps), -1, np.int16)
    shares = np.empty(len(branches))
    sums, links, heads = (
        np.zeros(1 << half, np.int64),
        np.empty(1 << half, np.int32),
        np.empty(2 << half, np.int32),
    )
    weights, thirds = np.empty(blocks, np.int64), np.empty(_MAX_THIRDS, np.int64)
    depth, found, left = len(start), 0, 0
    while True:
        gap, open_ = blocks - depth, False
        if work < 0 or found == len(runs_out):
            for place in range(depth):
                branches[left, place] = runs[blocks - place]
            shares[left], left = share[depth], left + 1
        elif gap < 0:
            if _weigh(runs, weights):
                work -= 3 << half
                if _split(weights, sums, links, heads, thirds, thirds_out[found]):
                    for place in range(gaps):
                        runs_out[found, place] = runs[place]
                    found += 1
        else:
            work -= 4 + gap * gap // 4
            low, high = _run_range(owed, gap)
            least[depth], options[depth], tried[depth] = low, high - low + 1, 0
            # Even runs come first: they leave the most ways to go on.
            first[depth] = min(max(owed[0] // (gap + 1), low), high) - low
            open_ = low <= high
        while not open_:
            depth -= 1
            if depth < len(start):
                return found, branches[:left], shares[:left]
            _lay(owed, runs, blocks - depth, -runs[blocks - depth])
            open_ = tried[depth] < options[depth]
        _lay(owed, runs, blocks - depth, least[depth] + (first[depth] + tried[depth]) % options[depth])
        tried[depth] += 1
        share[depth + 1] = share[depth] / options[depth]
        depth += 1


@njit
def _lay(owed: Array, runs: Array, gap: int, faces: int) -> None:
    runs[gap] += faces
    for power in range(DEGREE + 1):
        owed[power] -= faces
        faces *= gap


@njit
def _run_range(owed: Array, gap: int) -> tuple[int, int]:
    """The least and greatest run in this gap after which the lower gaps can still supply the moments.

    They can, in fractions of a face, if no quartic that is at least zero on them is owed a negative sum.
    It is enough to try those with four roots there: the facets of the cyclic polytope.
    """
    m0, m1, m2, m3, m4 = owed[0], owed[1], owed[2], owed[3], owed[4]
    if gap <= DEGREE:  # the binomial coefficient C(x, gap) is one here and zero below, so the run is forced
        run = (m0, m1, (m2 - m1) // 2, (m3 - 3 * m2 + 2 * m1) // 6, (m4 - 6 * m3 + 11 * m2 - 6 * m1) // 24)[
            gap
        ]
        return max(run, 0), run
    low, high, top = 0, m0, gap - 1
    for a in range(top - 1):
        # The sums owed to (x - a)(x - a - 1) times 1, x and x².
        linear, constant, here = 2 * a + 1, a * (a + 1), (gap - a) * (gap - a - 1)
        q0, q1 = m2 - linear * m1 + constant * m0, m3 - linear * m2 + constant * m1
        q2 = m4 - linear * m3 + constant * m2
        if q2 - top * q1 > low * gap * here:  # times x(top - x)
            low = -((top * q1 - q2) // (gap * here))
        for b in range(a + 2, top):  # times (x - b)(x - b - 1)
            total, each = q2 - (2 * b + 1) * q1 + b * (b + 1) * q0, here * (gap - b) * (gap - b - 1)
            if total < high * each:
                high = total // each
    return low, high


@njit
def _weigh(runs: Array, weights: Array) -> bool:
    """Write each block's weights, folded. False if one of their totals has no whole third."""
    above = moment = total = 0
    for block in range(len(weights), 0, -1):
        above += runs[block]
        moment += runs[block] * block
        total += block * above
        weights[block - 1] = (
            _MIX[0] + _MIX[1] * block + _MIX[2] * above + _MIX[3] * block * above + _MIX[4] * moment
        )
    return total % 3 == 0


@njit
def _split(weights: Array, sums: Array, links: Array, heads: Array, thirds: Array, pair: Array) -> bool:
    """Find two disjoint sets of blocks with a third of the weight each, by meeting in the middle."""
    half, mask, wanted = len(weights) // 2, len(heads) - 1, 0
    for weight in weights:
        wanted += weight
    wanted *= -0x5555555555555555  # a third, modulo 2**64
    for slot in range(len(heads)):
        heads[slot] = -1
    for bit in range(half):
        for lower in range(1 << bit):
            sums[lower | 1 << bit] = sums[lower] + weights[bit]
    for lower in range(len(sums)):
        slot = (sums[lower] >> 32) & mask
        links[lower], heads[slot] = heads[slot], lower
    upper = kept = 0
    for step in range(1, 1 << (len(weights) - half)):  # in Gray's order, one block changes a step
        bit = 0
        while not step >> bit & 1:
            bit += 1
        upper ^= 1 << bit
        wanted += -weights[half + bit] if upper >> bit & 1 else weights[half + bit]
        lower = heads[(wanted >> 32) & mask]
        while lower >= 0:
            if sums[lower] == wanted and kept < len(thirds):
                thirds[kept] = upper << half | lower
                for other in range(kept):
                    if not thirds[other] & thirds[kept]:
                        pair[0], pair[1] = thirds[other], thirds[kept]
                        return True
                kept += 1
            lower = links[lower]
    return False
