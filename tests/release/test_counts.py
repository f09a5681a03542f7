"""Exact counts. If one changes, so did the physics: raise its version, and put the new counts here."""

import pytest

import fairdice as fd
from fairdice.physics.engine import physics_version
from fairdice.shapes.builders.planed import planed

PRISM, COIN = "prism:sides=5,radius=10,length=15.8", "coin:radius=10,length=9"
BALL = planed([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]], [8] * 6, 10)

# (die, table, throw, tosses) → physics version → the first faces' counts.
COUNTS = {
    (PRISM, "hard", "roll", 2000): {4: (274, 279, 272, 304, 275, 315, 281)},
    (PRISM, "felt", "flip", 2000): {4: (249, 268, 309, 290, 278, 288, 318)},
    ("d6:round=1", "hard", "roll", 2000): {4: (336, 353, 332, 327, 326, 326)},
    ("d120", "hard", "roll", 300): {4: (4, 4, 2, 1, 2, 4, 2, 1)},
    (BALL, "felt", "roll", 500): {4: (55, 75, 72, 63, 72, 73)},
    (COIN, "hard", "roll", 500): {4: (167, 161, 172)},
    (COIN, "felt", "flip", 500): {4: (208, 212, 80)},
}


@pytest.mark.parametrize(
    "case", COUNTS, ids=lambda case: str((getattr(case[0], "shape", case[0]), *case[1:]))
)
def test_counts_change_only_with_the_physics_version(case):
    die, table, throw, tosses = case
    expected = COUNTS[case][physics_version(fd.read_die(die))]
    assert fd.toss(die, tosses, table=table, throw=throw).tally.counts[: len(expected)] == expected
