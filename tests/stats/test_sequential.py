import numpy as np
import pytest
from scipy import stats

import fairdice as fd
from fairdice.stats import sequential
from fairdice.stats.sequential import judge_sequentially


def judged(counts, max_bias=0.1):
    labels = list(map(str, range(len(counts))))
    equal = dict.fromkeys(labels, 1 / len(counts))
    return judge_sequentially(dict(zip(labels, counts, strict=True)), equal, max_bias)


def test_a_true_coin_that_is_judged_after_every_flip_is_seldom_accused(monkeypatch):
    """Exactly, by following the chance of each count that has not been accused yet."""
    monkeypatch.setattr(sequential, "_HALVINGS", 0)  # the intervals are not needed
    monkeypatch.setattr(sequential, "more_rolls", lambda *_: 0)

    def chance_of_ever(accuses):
        alive, most = np.ones(1), 0  # the most heads that are too few
        for flips in range(1, 301):
            alive = np.convolve(alive, [0.5, 0.5])
            while accuses(most, flips):
                most += 1
            alive[:most] = alive[flips + 1 - most :] = 0
        return 1 - alive.sum()

    assert 0.005 < chance_of_ever(lambda heads, n: judged([heads, n - heads]).verdict == "biased") < 0.05
    assert chance_of_ever(lambda heads, n: stats.binom.cdf(heads, n, 0.5) < 0.025) > 0.25


def test_an_interval_ends_where_the_mixture_is_likelier_by_the_level():
    bias = judged([40, 20, 30]).bias.outcomes["0"]
    mixture = np.mean([stats.betabinom.pmf(40, 90, a, 2 * a) for a in 1 / np.array([1, 0.3, 0.1, 0.03]) ** 2])
    for end in (bias.low, bias.high):
        assert mixture / stats.binom.pmf(40, 90, (1 + end) / 3) == pytest.approx(3 / 0.05)


def test_the_rolls_that_it_asks_for_show_a_true_die_fair_four_times_in_five():
    more, rng = judged([1] * 6).more_rolls, np.random.default_rng(0)
    fair = [judged(1 + rng.multinomial(more, [1 / 6] * 6)).bias.worst.high <= 0.1 for _ in range(60)]
    assert 0.7 <= np.mean(fair) <= 0.95


def test_audit_asks_more_of_a_log_that_is_watched():
    borderline, loaded = {1: 61, 2: 39}, {1: 11, 2: 10, 3: 13, 4: 9, 5: 12, 6: 45}
    tests = ({"fixed": True}, {"sequential": False}, {}, {"sequential": True})
    found = [fd.audit(borderline, **test) for test in tests]
    assert [each.verdict for each in found] == ["biased", "biased", "undecided", "undecided"]
    assert [each.p_value for each in found] == pytest.approx([stats.binomtest(61, 100).pvalue] * 4)
    assert fd.audit(loaded).findings.judgement.off == ("6",)
