import itertools
import math
from collections import Counter
from fractions import Fraction

import icepool
import pytest
from hypothesis import given
from hypothesis import strategies as st
from icepool import Die, d

import fairdice as fd

pytestmark = pytest.mark.filterwarnings("ignore:.* is written ")
faces = st.lists(st.integers(-6, 9) | st.sampled_from([1000, -70_000]), min_size=1, max_size=5)


def written(values):
    return "d{" + ",".join(map(str, values)) + "}"


def shares(results):
    counts = Counter(results)
    return {value: Fraction(count, counts.total()) for value, count in counts.items()}


def alternating_sum(dice, sides, total):
    terms = range((total - dice) // sides + 1)
    return sum((-1) ** k * math.comb(dice, k) * math.comb(total - sides * k - 1, dice - 1) for k in terms)


def test_published_figures():
    assert repr(fd.odds("9d4 > 6d6")) == "Fraction(48679795, 84934656)"
    assert fd.odds("1d4 > 1d6") == Fraction(1, 4)
    assert [fd.odds(f"3d4 {sign} 2d6") * 64 * 36 for sign in ">=<"] == [1152, 282, 870]
    assert fd.odds("6d6").distribution[21] * 6**6 == 4332
    assert fd.odds("4d6kh3").mean == Fraction(15869, 1296)


@given(st.integers(1, 4), st.integers(1, 8))
def test_convolution_the_alternating_sum_and_brute_force_agree(dice, sides):
    brute = shares(map(sum, itertools.product(range(1, sides + 1), repeat=dice)))
    assert brute == {t: Fraction(alternating_sum(dice, sides, t), sides**dice) for t in brute}
    assert fd.odds(f"{dice}d{sides}").distribution == brute
    assert fd.odds("+".join([f"d{sides}"] * dice)).distribution == brute


@given(st.integers(5, 60), st.integers(2, 20), st.data())
def test_large_pools_match_the_alternating_sum(dice, sides, data):
    total = data.draw(st.integers(dice, dice * sides))
    expected = Fraction(alternating_sum(dice, sides, total), sides**dice)
    assert fd.odds(f"{dice}d{sides} = {total}") == expected
    assert fd.odds(f"{dice - 3}d{sides} + 3d{sides} = {total}") == expected


def test_a_thousand_dice():
    assert fd.odds("1000d6 = 3456") == Fraction(alternating_sum(1000, 6, 3456), 6**1000)


@given(faces, faces, faces, st.sampled_from([">", ">=", "<", "<=", "==", "!="]))
def test_arithmetic_and_comparisons_match_brute_force(a, b, c, sign):
    rolls = list(itertools.product(a, a, b, c))
    left = f"-(2{written(a)} - 3*{written(b)}) / 2"
    assert fd.odds(f"{left} + {written(c)}").distribution == shares(
        -(w + x - 3 * y) // 2 + z for w, x, y, z in rolls
    )
    orders = Counter((p > z) - (p < z) for w, x, y, z in rolls for p in [(w + x) * y])
    wanted = {">": [1], ">=": [1, 0], "<": [-1], "<=": [-1, 0], "==": [0], "!=": [1, -1]}[sign]
    expected = Fraction(sum(orders[order] for order in wanted), len(rolls))
    assert fd.odds(f"2{written(a)} * {written(b)} {sign} {written(c)}") == expected


@given(st.lists(st.integers(-6, 9), min_size=1, max_size=5), st.integers(0, 5), st.data())
def test_keeping_any_run_of_sorted_dice_matches_brute_force(values, count, data):
    low = data.draw(st.integers(0, count))
    high = data.draw(st.integers(0, count - low))
    kept = [sorted(roll)[low : count - high] for roll in itertools.product(values, repeat=count)]
    pool = f"{count}{written(values)}dl{low}dh{high}"
    assert fd.odds(pool).distribution == shares(map(sum, kept))
    assert fd.odds(f"{pool}cs<2").distribution == shares(sum(v < 2 for v in roll) for roll in kept)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3D6 + 2", lambda: 3 @ d(6) + 2),
        ("d%", lambda: d(100)),
        ("4dF", lambda: 4 @ Die([-1, 0, 1])),
        ("2*(1d6+1)", lambda: 2 * (d(6) + 1)),
        ("3 d 6 x 10 − -1", lambda: (3 @ d(6)) * 10 + 1),
        ("20 - d4 - d6", lambda: 20 - d(4) - d(6)),
        ("d{1,2,2,3,3,4} + d{1, 3, 4, 5, 6, 8}", lambda: 2 @ d(6)),
        ("2*(5d6) + 2*(5d8)", lambda: 2 * (5 @ d(6) + 5 @ d(8))),
        ("2d{1, 1+a, 2} - d4 + d6 + 1", lambda: 2 @ Die([1, 1, 2]) - d(4) + d(6) + 1),
        ("9d{1,50,10000}", lambda: 9 @ Die([1, 50, 10000])),
        ("d20{20:+10%}", lambda: Die({**dict.fromkeys(range(1, 20), 189), 20: 11 * 19})),
        ("d4{1..2:-50%, 4:50%}", lambda: Die({1: 1, 2: 1, 3: 2, 4: 4})),
        ("d{1:30%, 2:70%}", lambda: Die({1: 3, 2: 7})),
        ("d{-1..1:2, 1:0.5}", lambda: Die({-1: 4, 0: 4, 1: 5})),
        ("count(3d{⚔+⚔, Épée, 0}r=épée = ⚔)", lambda: 3 @ Die([2, 0])),
        ("matches(7d{1:3, 2, 3, 4:2})", lambda: Die({1: 3, 2: 1, 3: 1, 4: 2}).pool(7).largest_count()),
        ("40d6dl10", lambda: d(6).highest(40, 30)),
        ("4d6kh3", lambda: d(6).highest(4, 3)),
        ("4d6dl1", lambda: d(6).highest(4, 3)),
        ("4d6d1", lambda: d(6).highest(4, 3)),
        ("2d20kl1", lambda: d(20).lowest(2)),
        ("2d20 KH", lambda: d(20).highest(2)),
        ("12d10kl5", lambda: d(10).lowest(12, 5)),
        ("2d6ro<=2", lambda: 2 @ d(6).reroll([1, 2], depth=1)),
        ("4d6k3r1r2", lambda: d(6).reroll([1, 2], depth="inf").highest(4, 3)),
        ("10d10cs>=7", lambda: 10 @ d(10).map(lambda v: int(v >= 7))),
        ("3d6!", lambda: 3 @ d(6).explode(depth=11)),
        ("2d6e>=5", lambda: 2 @ d(6).explode([5, 6], depth=18)),
        ("3d10!!kh2", lambda: d(10).explode(depth=8).highest(3, 2)),
        ("2d10!!cs>12", lambda: 2 @ d(10).explode(depth=8).map(lambda v: int(v > 12))),
        ("3d10!cs>=8", lambda: 3 @ d(10).explode(depth=8).map(lambda v: v // 10 + (v % 10 >= 8))),
    ],
)
def test_notation_matches_icepool(text, expected):
    die: icepool.Die = expected()
    answer = fd.odds(text)
    assert answer.distribution == {value: Fraction(ways, die.denominator()) for value, ways in die.items()}
    assert answer.at_least == {value: die.probability(">=", value) for value in die.outcomes()}
    assert answer.mean == die.mean()
    assert answer.deviation == pytest.approx(math.sqrt(die.variance()))


def test_the_cut_off_is_stated_and_can_be_set():
    once = fd.odds("d6! + d6!", explosions=1)
    assert max(once.distribution) == 24
    assert "after 1 extra roll of a die" in str(once)
    assert f"{2 / 36:.1e}" in str(once)
    assert float(fd.odds("d2!").mean) == pytest.approx(3, abs=1e-8)


def test_a_test_that_no_face_could_mean_is_a_comparison():
    assert fd.odds("d6!>6") == fd.odds("d6! >= 6") == Fraction(1, 6)
    assert fd.odds("d6!=6") == Fraction(5, 6)
    assert fd.odds("2d2cs>=2 >= 1") == Fraction(3, 4)
