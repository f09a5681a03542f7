import itertools

import numpy as np
import pytest
from scipy import stats

from fairdice.stats.dependence import dependence
from fairdice.stats.goodness import p_value
from fairdice.stats.judgement import judge

WOLF = [3246, 3449, 2897, 2841, 3635, 3932]


def judged(counts, max_bias=0.1):
    labels = [str(face + 1) for face in range(len(counts))]
    return judge(
        dict(zip(labels, map(int, counts), strict=True)), dict.fromkeys(labels, 1 / len(counts)), max_bias
    )


def test_large_counts_follow_chi_square():
    assert stats.chi2.isf(p_value(WOLF, [1] * 6), 5) == pytest.approx(270.96, abs=0.01)


@pytest.mark.parametrize(
    ("counts", "chances"), [([5, 0, 1], [0.2, 0.3, 0.5]), ([0, 9], [0.3, 0.7]), ([6, 2], [0.5, 0.5])]
)
def test_small_counts_match_enumeration(counts, chances):
    total, expected = sum(counts), sum(counts) * np.array(chances)
    every = np.array([c for c in itertools.product(range(total + 1), repeat=len(counts)) if sum(c) == total])
    as_far = ((every - expected) ** 2 / expected).sum(1) >= ((counts - expected) ** 2 / expected).sum() - 1e-9
    exact = stats.multinomial.pmf(every[as_far], total, chances).sum()
    assert p_value(counts, chances) == pytest.approx(exact, abs=4 * np.sqrt(exact / 100_000))


def test_impossible_and_empty_counts():
    assert p_value([1, 5], [0, 1]) == 0
    assert p_value([0, 5, 5], [0, 1, 1]) == p_value([0, 0], [1, 1]) == 1


@pytest.mark.parametrize(("faces", "rolls"), [(2, 100), (6, 12), (6, 600), (20, 100)])
def test_fair_logs_are_rarely_rejected(faces, rolls):
    logs = np.random.default_rng(1).multinomial(rolls, [1 / faces] * faces, 10_000)
    assert 0.02 < np.mean([p_value(log, [1] * faces) <= 0.05 for log in logs]) <= 0.057


def test_verdicts():
    assert (judged(WOLF).verdict, judged(WOLF).off) == ("biased", ("3", "4", "5", "6"))
    assert judged([5] * 20).verdict == "undecided"  # the best that a hundred rolls of a d20 can be
    slightly = judged([10_400, 9_600, 10_000, 10_000])
    assert (slightly.verdict, slightly.p_value < 1e-6) == ("fair", True)


def test_the_rolls_asked_for_settle_a_true_die_four_times_in_five():
    so_far = np.array([22, 14, 17, 15, 19, 13])
    more = np.random.default_rng(2).multinomial(judged(so_far).more_rolls, [1 / 6] * 6, 500)
    assert 0.76 < np.mean([judged(so_far + extra).verdict == "fair" for extra in more]) < 0.88


@pytest.mark.parametrize(("faces", "rolls"), [(6, 30), (20, 100), (20, 2000)])
def test_independent_rolls_of_a_loaded_die_rarely_look_dependent(faces, rolls):
    weights = np.linspace(1, 4, faces)
    logs = np.random.default_rng(3).choice(faces, (1000, rolls), p=weights / weights.sum())
    assert 0.005 < np.mean([dependence(log).p_value <= 0.05 for log in logs]) < 0.065


@pytest.mark.parametrize("step", [0, 3])
def test_a_roll_that_follows_the_last_is_caught(step):
    rng = np.random.default_rng(4)
    steps = np.where(rng.random(1000) < 0.15, step, rng.integers(0, 6, 1000))
    assert dependence(steps.cumsum() % 6).p_value < 0.001
