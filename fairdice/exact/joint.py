"""Several results of one roll, such as its successes and its ones, taken together.

The ways are the coefficients of a polynomial that has a variable for each result that is a sum.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise, repeat
from operator import sub

from flint import fmpz_mpoly, fmpz_mpoly_ctx

from fairdice.exact.distribution import Budget, Distribution, check_size
from fairdice.exact.expression import Score

Scoring = Score | Callable[[int], int]  # mypy does not see that the first is one of the second
# A sum of terms, each a factor times the scores of the dice at some positions of the sorted pool.
# Or only such positions, for the size of the largest set of equal dice among them.
Result = tuple[tuple[int, range, Scoring], ...] | range
Table = tuple[list[list[int]], list[int]]  # a column of values for each result, and each row's ways
Roll = tuple[list[tuple[int, int]], list[tuple[int, int]]]  # the (face, ways) that explode, and the others
Sets = tuple[tuple[int, int], ...]  # for each result that is a largest set: its size, and the open set's
States = dict[tuple[tuple[int, ...], Sets], fmpz_mpoly]


class Joint:
    """`kinds` gives the number of each kind of die. If they explode, `chain` is one's rolls, last first."""

    def __init__(
        self,
        kinds: Mapping[Distribution, int],
        results: Sequence[Result],
        budget: Budget,
        chain: Sequence[Roll] = (),
    ) -> None:
        self.kinds, self.results, self.budget, self.chain = kinds, results, budget, chain
        self.size = size = sum(kinds.values())
        self.matched = [result for result in results if isinstance(result, range)]
        self.sums = [result for result in results if not isinstance(result, range)]
        edges = sorted({e for terms in self.sums for _, k, _ in terms for e in (k.start, k.stop)} - {0, size})
        self.is_falling = bool(edges) and size - edges[0] < edges[-1]
        # Past this many dice, it no longer matters in which order the others come.
        self.horizon = size if self.matched else min(size - edges[0], edges[-1]) if edges else 0
        # Dice between two edges score alike, so the first position of each stretch stands for them all.
        self.stretches = [a for a, b in pairwise([0, *edges, size]) for _ in range(a, b)] or [0]
        self.stretches.sort(reverse=self.is_falling)
        faces = [*{f for kind in kinds for f in kind.values} | {f for a, b in chain for f, _ in a + b}]
        budget.spend(50_000 + 4_000 * len(faces) * (1 + len(edges)) * (2 + sum(map(len, self.sums))))
        scores = [{at: _scores(terms, faces, at) for at in (0, *edges)} for terms in self.sums]
        # No power may be negative, so every die scores this much more until the end.
        self.lows = [min([0, *map(min, filter(None, each.values()))]) for each in scores]
        self.powers: dict[int, dict[int, tuple[int, ...]]] = {}
        for at in (0, *edges):
            columns = [map(sub, each[at], repeat(low)) for each, low in zip(scores, self.lows, strict=True)]
            self.powers[at] = defaultdict(tuple, zip(faces, zip(*columns, strict=True), strict=False))
        self.ring = fmpz_mpoly_ctx.get(("x", len(self.sums)), "lex")

    def table(self) -> Table:
        rolls = self.size * max(len(self.chain), 1)
        ways: list[int] = []
        sums: list[list[int]] = [[] for _ in self.sums]
        largest: list[list[int]] = [[] for _ in self.matched]
        for sets, polynomial in self._sweep().items():
            powers = zip(*polynomial.monoms(), strict=True)
            for column, own, low in zip(sums, powers, self.lows, strict=False):
                column += map((rolls * low).__add__, map(int, own))
            for column, (size, _) in zip(largest, sets, strict=True):
                column += [size] * len(polynomial)
            ways += map(int, polynomial.coeffs())
        return [(largest if isinstance(result, range) else sums).pop(0) for result in self.results], ways

    def _sweep(self) -> dict[Sets, fmpz_mpoly]:
        """Going through the faces in order, the state is how many dice of each kind have yet to show one."""
        later = [self._die(kind) for kind in self.kinds]  # with only the faces that are still to come
        self._afford(later)
        ordered = self.kinds if self.horizon else ()
        steps = [(face, at, ways) for at, kind in enumerate(ordered) for face, ways in kind.items()]
        steps.sort(key=lambda step: (int(step[0]), str(step[0])), reverse=self.is_falling)
        states = {(tuple(self.kinds.values()), ((0, 0),) * len(self.matched)): self.ring.constant(1)}
        finished: dict[Sets, fmpz_mpoly] = {}
        for step in range(len(steps) + 1):
            for key in [key for key in states if self.size - sum(key[0]) >= self.horizon]:
                (free, sets), state = key, states.pop(key)
                for die, dice in zip(later, free, strict=True):
                    state = state * (die**dice if dice > 1 else die) if dice else state
                sets = sets and tuple([(most, 0) for most, _ in sets])
                finished[sets] = finished[sets] + state if sets in finished else state
            if states:
                face, at, ways = steps[step]
                terms = {start: self.ring.term(ways, powers[face]) for start, powers in self.powers.items()}
                later[at] -= terms[self.stretches[-1]]
                goes_on = step + 1 < len(steps) and steps[step + 1][0] == face  # on another kind of die
                states = self._placed(states, at, terms, later[at].is_zero(), goes_on)
        return finished

    def _placed(
        self, states: States, at: int, terms: Mapping[int, fmpz_mpoly], is_last: bool, goes_on: bool
    ) -> States:
        """After any number of the dice of kind `at` show the next face, or on its last face, all of them."""
        moved: States = {}
        positions = range(self.size)[:: -1 if self.is_falling else 1]
        for (free, sets), state in states.items():
            dice, before, head, tail = free[at], self.size - sum(free), free[:at], free[at + 1 :]
            for more in range(dice + 1):
                if more:
                    state = state * terms[self.stretches[before + more - 1]]
                    sets = sets and self._grown(sets, positions[before + more - 1])
                if more == dice or not is_last:
                    closed = sets if goes_on or not sets else tuple([(most, 0) for most, _ in sets])
                    key = (*head, dice - more, *tail), closed
                    part = state * math.comb(dice, more) if 0 < more < dice else state
                    moved[key] = moved[key] + part if key in moved else part
        return moved

    def _grown(self, sets: Sets, at: int) -> Sets:
        pairs = zip(sets, self.matched, strict=True)
        return tuple([(max(most, n + 1), n + 1) if at in kept else (most, n) for (most, n), kept in pairs])

    def _roll(self, faces: Iterable[tuple[int, int]]) -> fmpz_mpoly:
        ways: dict[tuple[int, ...], int] = defaultdict(int)
        for face, count in faces:
            ways[self.powers[self.stretches[-1]][face]] += count
        return self.ring.from_dict(ways)

    def _die(self, kind: Distribution) -> fmpz_mpoly:
        """One die past the horizon, with any extra dice that it brings."""
        if not self.chain:
            return self._roll(kind.items())
        die = unrolled = self.ring.constant(1)
        for going, stopping in self.chain:
            self.budget.spend(3_000 * len(kind) + 200 * len(going) * len(die))
            die = self._roll(going) * die + self._roll(stopping) * unrolled
            unrolled *= self.ring.term(sum(ways for _, ways in going + stopping), [-low for low in self.lows])
        return die

    def _afford(self, dice: Sequence[fmpz_mpoly]) -> None:
        spans, hands, bits, counts = [0] * len(self.sums), 1, 0.0, self.kinds.values()
        for (kind, copies), die in zip(self.kinds.items(), dice, strict=True):
            for start, own in self.powers.items():
                placed = min(copies, self.stretches.count(start))
                for at, column in enumerate(zip(*map(own.__getitem__, kind.values), strict=True)):
                    spans[at] += placed * int(die.degrees()[at] if self.chain else max(column) - min(column))
            hands *= math.comb(copies + (len(kind) if self.horizon else len(die)) - 1, copies)
            bits += copies * kind.bits * max(len(self.chain), 1)
        terms = min(hands, math.prod(span + 1 for span in spans), 10**18)
        rows = min(hands, terms * math.prod(max(len(kept), 1) for kept in self.matched), 10**18)
        check_size(rows, bits, max(spans, default=0))
        states = min(math.prod(n + 1 for n in counts), math.comb(self.horizon + len(counts), len(counts)) - 1)
        states *= math.prod(1 + len(kept) * len(counts) // 4 for kept in self.matched)
        moves = min(states, 10**18) * sum(len(kind) * (n + 1) for kind, n in self.kinds.items()) / 2
        self.budget.spend(
            moves * (6_000 + terms * (2 + bits / 40)) + rows * (700 * len(spans) + 500 + 5 * bits)
        )


def _scores(terms: Sequence[tuple[int, range, Scoring]], faces: Sequence[int], at: int) -> list[int]:
    """What each face adds to a sum, on the die at this position."""
    scores = [0] * len(faces)
    for factor, kept, score in terms:
        if at in kept:
            scores = [so_far + factor * score(face) for so_far, face in zip(scores, faces, strict=True)]
    return scores
