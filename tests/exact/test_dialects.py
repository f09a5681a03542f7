"""Examples from Roll20's Dice Reference and Foundry's Dice Modifiers, worked out in icepool."""

from fractions import Fraction

import pytest
from icepool import Die, Pool, d, highest

import fairdice as fd


def count(dice, die, score):
    return dice @ die.map(lambda value: int(score(value)))


def again(die, faces, depth="inf"):
    return die.reroll(faces, depth=depth)


def tens(score):
    """A d10 that adds a die on a 10, twice at most, with each die scored."""
    return d(10).explode(depth=2).map(lambda v: (v - 1) // 10 * score(10) + score((v - 1) % 10 + 1))


ROLL20 = {
    "3d6>3": lambda: count(3, d(6), lambda v: v >= 3),
    "10d6<4": lambda: count(10, d(6), lambda v: v <= 4),
    "3d6>3f1": lambda: count(3, d(6), lambda v: (v >= 3) - (v == 1)),
    "10d6<4f>5": lambda: count(10, d(6), lambda v: (v <= 4) - (v >= 5)),
    "3d6!>5": lambda: 3 @ d(6).explode([5, 6], depth=2),
    "5d6!!5": lambda: 5 @ d(6).explode([5], depth=2),
    "5d6!p": lambda: 5 @ d(6).explode(depth=2).map(lambda v: v - (v - 1) // 6),
    "8d6d4": lambda: d(6).highest(8, 4),
    "8d6dh4": lambda: d(6).lowest(8, 4),
    "2d10r<2": lambda: 2 @ again(d(10), [1, 2]),
    "8d6r": lambda: 8 @ again(d(6), [1]),
    "8d6r2r4r6": lambda: 8 @ Die([1, 3, 5]),
    "2d6ro<2": lambda: 2 @ again(d(6), [1, 2], 1),
    "/roll 8d6sd": lambda: 8 @ d(6),
    "1d20cs>19+5": lambda: d(20) + 5,
    "floor(8d6/2)": lambda: (8 @ d(6)) // 2,
    "{4d6+3d8}k4": lambda: Pool([d(6)] * 4 + [d(8)] * 3).highest(4).sum(),
    "{2d6+d8, d20+3, d10+1}d1": lambda: highest(2 @ d(6) + d(8), d(20) + 3, d(10) + 1, keep=2),
    "{3d20+5}>21f<10": lambda: count(3, d(20) + 5, lambda v: (v >= 21) - (v <= 10)),
    "{2d10!}>4": lambda: 2 @ tens(lambda v: int(v >= 4)),
    "{4d6, d20+3}>15": lambda: count(1, 4 @ d(6), lambda v: v >= 15) + count(1, d(20), lambda v: v >= 12),
}
FOUNDRY = {
    "/r 1d10r1": lambda: again(d(10), [1], 1),
    "1d20r<10": lambda: again(d(20), range(1, 10), 1),
    "1d20rr<3": lambda: again(d(20), [1, 2]),
    "1d6r1r2": lambda: d(6).map({1: d(6)}).map({2: d(6)}),
    "1d6r1x": lambda: again(d(6), [1], 1).map({6: 6 + d(6).explode(depth=1)}),
    "5d10x10": lambda: 5 @ d(10).explode(depth=2),
    "6d10xo10": lambda: 6 @ d(10).explode(depth=1),
    "1d10x3>=9": lambda: d(10).explode([9, 10], depth=3),
    "1d20x<10kh": lambda: d(20).map(
        lambda a: a if a > 9 else d(20).map(lambda b: b if b > 9 else highest(a, b, d(20)))
    ),
    "2d20kh + 2": lambda: d(20).highest(2) + 2,
    "2d6kh3": lambda: 2 @ d(6),
    "4d6dl0": lambda: d(6).highest(4, 3),
    "4d6kl0": lambda: d(6).lowest(4),
    "{d4,d6}kh0": lambda: highest(d(4), d(6)),
    "3d6d": lambda: d(6).highest(3, 2),
    "4d10min2": lambda: 4 @ d(10).clip(2, None),
    "4d10max8[fire]": lambda: 4 @ d(10).clip(None, 8),
    "10d20cs20": lambda: count(10, d(20), lambda v: v == 20),
    "10d20cf>10": lambda: count(10, d(20), lambda v: v > 10),
    "3d5odd": lambda: count(3, d(5), lambda v: v % 2),
    "5d10cs>=6df=1": lambda: count(5, d(10), lambda v: (v >= 6) - (v == 1)),
    "5d10x=10cs>=8": lambda: 5 @ tens(lambda v: int(v >= 8)),
}
EXAMPLES = {"roll20": ROLL20, "foundry": FOUNDRY}


@pytest.mark.parametrize(("dialect", "text"), [(name, text) for name in EXAMPLES for text in EXAMPLES[name]])
def test_documented_rules(dialect, text):
    die = EXAMPLES[dialect][text]()
    expected = {value: Fraction(ways, die.denominator()) for value, ways in die.items() if ways}
    assert fd.odds(text, dialect=dialect, explosions=2).distribution == expected


def test_roll20_explodes_first_and_foundry_in_the_order_written():
    assert fd.odds("4d4kh2!", dialect="roll20").distribution == fd.odds("4d4!kh2").distribution
    assert fd.odds("4d4kh2x", dialect="foundry").distribution == fd.odds("4d4kh2!").distribution


@pytest.mark.parametrize(
    ("text", "dialect", "ours", "theirs"),
    [
        ("5d10x10", "foundry", 275, 275 / 9),
        ("1d10r1", "foundry", 6, 119 / 20),
        ("2d6ro<2", "roll20", 47 / 6, 25 / 3),
        ("3d6>3", "roll20", 215 / 216, 2),
        ("1d20cs>19+5", "roll20", 5.05, 31 / 2),
    ],
)
def test_our_notation_keeps_its_meaning_and_names_the_other(cli, text, dialect, ours, theirs):
    answer = cli("odds", text, "--json").json
    assert Fraction(answer.get("mean") or answer["probability"]) == pytest.approx(ours)
    assert f"--dialect {dialect}" in answer["notes"][0]
    assert float(fd.odds(text, dialect=dialect).mean) == pytest.approx(theirs)


@pytest.mark.parametrize(
    "text", ["4d6kh3+2", "9d4>6d6", "d20>=15", "3d6!", "{d8!,d6!}kh1>=4", "2d20kh1+5 >= 15"]
)
def test_no_note_where_the_programs_agree(cli, text):
    assert "Roll20" not in (out := cli("odds", text).out) and "Foundry" not in out


@pytest.mark.parametrize(
    ("text", "dialect", "message"),
    [
        ("4d10min2", None, "Foundry's notation"),
        ("8d6/2", "roll20", "keeps the fraction"),
        ("1d20+5>15", "roll20", "includes the number"),
        ("6d10x5=10", "foundry", "not supported"),
        ("3d6cs>3x", "foundry", "write x first"),
        ("3d6evenxo", "foundry", "write x first"),
        ("1d20cs>19cf<2", None, "Roll20's notation for one die of 20 sides, add"),
        ("3d6!", "foundry", "one of the rules"),
        ("3d6", "rol20", "Did you mean 'roll20'"),
    ],
)
def test_what_cannot_be_read_their_way_is_refused(text, dialect, message):
    with pytest.raises(fd.InputError, match=message):
        fd.odds(text, dialect=dialect)


def test_the_hint_for_cf_gives_successes_less_failures(cli):
    said = cli("odds", "5d10cs>=7cf1 + 1").err
    assert "--dialect" not in said
    assert fd.odds(said.split('"')[1]).mean == 5 * Fraction(4 - 1, 10) + 1
