from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from fairdice.stats.intervals import measure_bias, wilson


@given(st.integers(1, 10**9).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_wilson_matches_scipy(drawn):
    count, total = drawn
    theirs = binomtest(count, total, max(count / total, 1e-9)).proportion_ci(method="wilson")
    assert (wilson(count, total).low, wilson(count, total).high) == pytest.approx(tuple(theirs), abs=1e-12)


def test_bias_pools_equal_labels_and_leaves_out_other_ones():
    halves = {"1": Fraction(1, 2), "2": Fraction(1, 2)}
    bias = measure_bias(["1", "2", "1", "roll again"], [3000, 4000, 3000, 999], halves)
    assert [outcome.value for outcome in bias.outcomes.values()] == pytest.approx([0.2, -0.2])
    assert bias.worst.low < 0.2 < bias.worst.high


def test_perfect_counts_meet_no_bias_that_they_are_too_few_to_show():
    sixths = dict.fromkeys("123456", Fraction(1, 6))
    assert measure_bias("123456", [1000] * 6, sixths).worst.high > 0.02
    assert measure_bias("123456", [100_000] * 6, sixths).worst.high < 0.02
