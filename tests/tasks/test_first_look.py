import numpy as np
import pytest

import fairdice as fd
from fairdice.physics.everyday import EverydayRange, draw_places
from fairdice.runs.survey import Survey
from fairdice.stats.tally import Tally
from fairdice.tasks.design.first_look import _bias_once_centred


@pytest.mark.parametrize("swing", [0, 0.2])
def test_the_range_holds_what_no_fit_can_mend(swing):
    """Made-up tosses. The odds are far from even, and one pair's swing against another's with the table."""
    die, places = fd.cuboid(10, 11, 12), draw_places(128, 0)
    axes = np.abs(die.normals).argmax(axis=1)
    odds = (np.array([1, 2, 3]) * (1 + swing * np.outer(2 * places[:, 0] - 1, [1, -1, 0])))[:, axes]
    counts = np.random.default_rng(0).multinomial(800, odds / odds.sum(axis=1, keepdims=True))
    tallies = tuple(Tally(tuple(row)) for row in counts.tolist())
    low, high = _bias_once_centred(Survey(die, EverydayRange(), places, tallies, 0))
    assert low - 0.001 <= 0.95 * swing <= high < low + 0.08
