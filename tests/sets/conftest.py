"""Slow, plain versions of what the package computes cleverly."""

import math
from collections import Counter
from itertools import combinations, permutations, product

import pytest

from fairdice.sets.search.run import Search


class BruteForce:
    @staticmethod
    def orderings(dice):
        """Winner first; rolls with a tie are left out."""
        untied = (roll for roll in product(*dice) if len(set(roll)) == len(roll))
        return Counter(tuple(sorted(range(len(dice)), key=lambda i: -roll[i])) for roll in untied)

    @classmethod
    def level(cls, dice):
        players, rolls, counts = len(dice), math.prod(map(len, dice)), cls.orderings(dice)
        if all(counts[order] * math.factorial(players) == rolls for order in permutations(range(players))):
            return "permutation"
        places = Counter()
        for order, count in counts.items():
            places.update(dict.fromkeys(enumerate(order), count))
        if all(places[place] * players == rolls for place in product(range(players), repeat=2)):
            return "place"
        wins = Counter(roll.index(max(roll)) for roll in product(*dice) if roll.count(max(roll)) == 1)
        return "go-first" if all(wins[player] * players == rolls for player in range(players)) else "none"

    @classmethod
    def level_of_subsets(cls, dice):
        levels = [cls.level(some) for n in range(2, len(dice) + 1) for some in combinations(dice, n)]
        return min(levels, key=["none", "go-first", "place", "permutation"].index)

    @classmethod
    def all_sets(cls, sizes, labels=None):
        """Every way to deal the labels 1 to N."""
        labels = set(range(1, sum(sizes) + 1)) if labels is None else labels
        if not sizes:
            yield []
            return
        for first in combinations(sorted(labels), sizes[0]):
            yield from ([list(first), *rest] for rest in cls.all_sets(sizes[1:], labels - set(first)))


@pytest.fixture(scope="session")
def searched():
    """A search by one method, run to its end."""

    def run(by, problem, **options):
        search = Search(problem, **options)
        return search, [share for _, share in search.run([by(problem)])]

    return run


@pytest.fixture(scope="session")
def brute():
    return BruteForce


@pytest.fixture
def unmarked_prints(rough_prints, monkeypatch):
    """For tests of the files that are written: each print with marks takes long to prepare for tossing."""
    monkeypatch.setattr("fairdice.runs.printed.exposed_marks", lambda *_: ([], {}))
