"""Exact counts. If one changes, so did the physics: raise its version, and add the new counts here."""

import pytest

import fairdice as fd
from fairdice.physics.engine import physics_version
from fairdice.shapes.builders.planed import planed

PRISM, COIN = "prism:sides=5,radius=10,length=15.8", "coin:radius=10,length=9"
BALL = planed([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]], [8] * 6, 10)

# (die, table, throw, tosses) → physics version → the first faces' counts.
COUNTS = {
    (PRISM, "hard", "roll", 2000): {1: (258, 282, 273, 292, 319, 278, 298)},
    (PRISM, "felt", "flip", 2000): {1: (236, 289, 273, 293, 323, 290, 296)},
    ("d6:round=1", "hard", "roll", 2000): {1: (352, 341, 324, 334, 335, 314)},
    ("d120", "hard", "roll", 300): {1: (2, 0, 0, 3, 3, 1, 2, 3), 3: (4, 3, 2, 0, 1, 1, 2, 6)},
    (BALL, "felt", "roll", 500): {3: (83, 59, 63, 58, 78, 72)},
    (COIN, "hard", "roll", 500): {1: (165, 170, 165), 3: (176, 161, 163)},
    (COIN, "felt", "flip", 500): {1: (223, 197, 80), 3: (183, 230, 87)},
}


@pytest.mark.parametrize(
    "case", COUNTS, ids=lambda case: str((getattr(case[0], "shape", case[0]), *case[1:]))
)
def test_counts_change_only_with_the_physics_version(case):
    die, table, throw, tosses = case
    expected = COUNTS[case][physics_version(fd.read_die(die))]
    assert fd.toss(die, tosses, table=table, throw=throw).tally.counts[: len(expected)] == expected
