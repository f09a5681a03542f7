import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtri

from fairdice.errors import InputError
from fairdice.fit.length import fit_length
from fairdice.tasks.design.fitters.length import compromise

ROOT, TARGET = 15.8, 2 / 7


def known_curve(seed, slope=-4.0, bend=-1.5, twist=3.0):
    """Not a parabola, so the regression's own model is a little wrong, as it is on real dice."""
    random = np.random.default_rng(seed)

    def count(plan):
        x = np.log([length / ROOT for length, _ in plan])
        shares = expit(logit(TARGET) + slope * x + bend * x**2 + twist * np.tanh(x) ** 3)
        return [(random.binomial(n, share), n) for (_, n), share in zip(plan, shares, strict=True)]

    return count


@pytest.mark.parametrize("tolerance", [0.02, 0.3])
def test_the_interval_holds_the_true_root_95_times_in_100(tolerance):
    lengths = [fit_length(known_curve(seed), TARGET, 14.5, tolerance).length for seed in range(1000)]
    assert 0.93 <= np.mean([length.low <= ROOT <= length.high for length in lengths]) <= 0.97
    assert max(max(length.high - length.value, length.value - length.low) for length in lengths) <= tolerance


def on_a_cliff(foot, width, slope, tolerance, seed):
    """As for a coin on `hard`, the logit drops by 0.7 within 2% of the length, `foot` from the root."""
    random = np.random.default_rng(seed)

    def odds(x):
        return -slope * x - 0.35 * np.tanh((x + foot) / width)

    def count(plan):
        shares = [expit(logit(TARGET) + odds(np.log(mm / ROOT)) - odds(0)) for mm, _ in plan]
        return [(random.binomial(n, share), n) for (_, n), share in zip(plan, shares, strict=True)]

    return fit_length(count, TARGET, 14.5, tolerance)


@pytest.mark.parametrize("foot", [*np.linspace(-0.04, 0.04, 17).round(3), 0.016])
def test_the_interval_holds_on_and_beside_a_cliff(foot):
    lengths = [on_a_cliff(foot, 0.006, 3, 0.02, seed).length for seed in range(100)]
    assert np.mean([length.low <= ROOT <= length.high for length in lengths]) >= 0.9
    assert max(max(length.high - length.value, length.value - length.low) for length in lengths) <= 0.02


def test_a_rough_fit_does_not_take_a_cliff_for_slope():
    feet = np.linspace(-0.04, 0.04, 100)
    lengths = [on_a_cliff(foot, 0.004, 2.2, 0.2, seed).length for seed, foot in enumerate(feet)]
    assert np.mean([length.low <= ROOT <= length.high for length in lengths]) >= 0.9


def test_a_rough_fit_on_a_cliff_still_comes_near_the_share():
    places = np.log([on_a_cliff(0, 0.006, 3, 0.3, seed).length.value / ROOT for seed in range(100)])
    assert np.quantile(np.abs(3 * places + 0.35 * np.tanh(places / 0.006)), 0.9) < 0.25  # of the logit


def test_tosses_go_near_the_root_and_few_are_wasted():
    fit = fit_length(known_curve(0), TARGET, 20, 0.02)
    least = (1.96 * ROOT / 0.02 / 4) ** 2 / (TARGET * (1 - TARGET))  # if every toss were at the root
    assert least < sum(trial.tosses for trial in fit.trials) < 1.5 * least
    assert fit.slope == pytest.approx(4, abs=0.5)


@pytest.mark.parametrize("guess", [3, 60])
@pytest.mark.parametrize("slope", [-1, -12])
def test_a_poor_guess_still_finds_the_root(guess, slope):
    count = known_curve(1, slope, bend=0, twist=0)
    assert fit_length(count, TARGET, guess, 0.05).length.value == pytest.approx(ROOT, abs=0.1)


@pytest.mark.parametrize("share", [0, 0.1, 0.9])
def test_a_curve_with_no_root_is_refused(share):
    with pytest.raises(InputError, match="No length"):
        fit_length(lambda plan: [(round(share * n), n) for _, n in plan], TARGET, 15, 0.02)


def aim_for(shares, target, is_sample, tosses=10**6, seed=0):
    ends = np.random.default_rng(seed).binomial(tosses, shares)
    return compromise([(each, tosses) for each in ends], target, is_sample, seed + 1)


def test_the_aims_error_allows_for_which_tables_of_a_range_were_drawn():
    """As for a d13, whose ends are up to 40% off. The error in the length is that of the logit's shift."""

    def logits(places):
        return logit(2 / 13) + 0.3 * ndtri(places) - 0.03 * ndtri(places) ** 2

    best = brentq(lambda shift: expit(logits([0.05, 0.95]) + shift).mean() - 2 / 13, -1, 1)
    held = []
    for seed, own in enumerate(logits(np.random.default_rng(0).random((100, 128)))):
        aim, half = aim_for(expit(own), 2 / 13, True, 1500, seed)
        held.append(abs(logit(aim) - logit(expit(own + best).mean())) / half)
    assert np.mean(np.less(held, 1)) >= 0.9 and np.median(held) > 0.2


def test_on_named_tables_the_extremes_decide_and_only_counting_is_in_doubt():
    aims, halves = np.transpose([aim_for([0.2, 0.22, 0.3], 0.25, False, 5000, seed) for seed in range(100)])
    assert aims.mean() == pytest.approx(0.24, abs=0.001)
    assert halves.mean() == pytest.approx(1.96 * logit(aims).std(), rel=0.2)


def test_the_aim_leans_away_from_a_long_tail():
    logits = logit(0.3 * np.exp(0.3 * np.linspace(0, 1, 101) ** 3))
    moved = expit(logits + np.linspace(-0.7, 0, 500)[:, None])
    bias_95, aim = np.quantile(np.abs(moved / 0.3 - 1), 0.95, axis=1), aim_for(expit(logits), 0.3, True)[0]
    assert aim < 0.29 and np.interp(aim, moved.mean(axis=1), bias_95) < 1.15 * bias_95.min()


def test_a_root_below_the_shortest_possible_die_is_refused():
    with pytest.raises(InputError, match="No length"):
        fit_length(known_curve(0), TARGET, 20, 0.02, shortest=17)
