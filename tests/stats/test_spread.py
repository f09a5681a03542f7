import numpy as np
import pytest

from fairdice.physics.everyday import draw_places
from fairdice.stats.spread import draw_shares

FACES, TRUTH = 7, 0.07
SIZES = {
    "normal": lambda random, count: np.ones((count, 1)),
    "lognormal": lambda random, count: random.lognormal(0, 1, (count, 1)),
    "one in ten is bad": lambda random, count: random.random((count, 1)) < 0.1,
}


def effects(case, random, count):
    raw = random.standard_normal((count, FACES)) * SIZES[case](random, count)
    return raw - raw.mean(axis=1, keepdims=True)


@pytest.mark.parametrize("case", SIZES)
def test_the_draws_hold_the_true_bias_however_heavy_its_tail(case):
    random = np.random.default_rng(5)
    scale = TRUTH / np.quantile(np.abs(effects(case, random, 50_000)).max(axis=1), 0.95)
    held = []
    for seed in range(10):
        shares = (1 + scale * effects(case, random, 128)).clip(0.01)
        counts = random.multinomial(3125, shares / shares.sum(axis=1, keepdims=True)).astype(float)
        drawn = draw_shares(counts, draw_places(128, seed), np.full(FACES, 1 / FACES), seed)
        worst = np.abs(FACES * drawn - 1).max(axis=2)
        redrawn = np.take_along_axis(worst, random.integers(128, size=worst.shape), axis=1)
        low, high = np.quantile(np.quantile(redrawn, 0.95, axis=1, method="median_unbiased"), [0.025, 0.975])
        held.append(low <= TRUTH <= high < 3 * TRUTH)
    assert sum(held) >= 9
