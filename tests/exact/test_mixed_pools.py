"""Generated expressions with groups, tests and explosions, against brute force."""

import itertools
import math
import random
from collections import Counter
from fractions import Fraction

import icepool
import pytest

import fairdice as fd

pytestmark = pytest.mark.filterwarnings("ignore:.* is written ")
DEPTH = 2
SELECTIONS = {
    "kh": lambda dice, n: dice[max(len(dice) - n, 0) :],
    "kl": lambda dice, n: dice[:n],
    "dl": lambda dice, n: dice[n:],
    "dh": lambda dice, n: dice[: max(len(dice) - n, 0)],
}


def joint(odds, combine):
    """The ways of `combine` of independent results."""
    result = Counter()
    for picks in itertools.product(*(each.items() for each in odds)):
        values, ways = zip(*picks, strict=True)
        result[combine(values)] += math.prod(ways)
    return result


def chains(faces, explodes, left):
    """The ways of each list of rolls that one die makes."""
    result = Counter()
    for face in faces:
        after = chains(faces, explodes, left - 1) if left and explodes(face) else {(): len(faces) ** left}
        for rest, ways in after.items():
            result[(face, *rest)] += ways
    return result


def pool(chance):
    faces = [chance.randint(-2, 5) for _ in range(chance.randint(2, 3))]
    count, rule, target = chance.randint(1, 3), chance.choice(list(SELECTIONS)), chance.choice(faces)
    n, sign = chance.randint(1, count), chance.choice([">=", "=", "<="])
    explodes = {">=": target.__le__, "=": target.__eq__, "<=": target.__ge__}[sign]
    counting, score = chance.choice([("", int), ("", int), ("cs>=2", lambda value: int(value >= 2))])
    dice, explode = f"{count}d{{{','.join(map(str, faces))}}}", f"e{sign}{target}"

    def kept(items):
        return SELECTIONS[rule](sorted(items), n)

    text, counted = chance.choice(
        [
            (f"{explode}{rule}{n}", lambda rolls: kept(itertools.chain(*rolls))),
            # Sorting by the first roll alone leaves the later ones independent of who is kept.
            (
                f"{rule}{n}{explode}",
                lambda rolls: itertools.chain(*SELECTIONS[rule](sorted(rolls, key=lambda r: r[0]), n)),
            ),
            (f"!!{explode}{rule}{n}", lambda rolls: kept(map(sum, rolls))),
        ]
    )
    odds = joint([chains(faces, explodes, DEPTH)] * count, lambda rolls: sum(map(score, counted(rolls))))
    return dice + text + counting, odds


def expression(chance, depth):
    if not depth:
        sides = chance.randint(2, 4)
        return pool(chance) if chance.random() < 0.4 else (f"d{sides}", dict.fromkeys(range(1, sides + 1), 1))
    texts, odds = zip(*(expression(chance, chance.randrange(depth)) for _ in range(3)), strict=True)
    a, b, c = texts
    rule, n = chance.choice(list(SELECTIONS)), chance.randint(1, 3)
    text, combine = chance.choice(
        [
            (f"max({a}, {b}, {c})", max),
            (f"min({a}, {b}) - {c}", lambda v: min(v[:2]) - v[2]),
            (f"{{{a}, {b}, {c}}}{rule}{n}", lambda v: sum(SELECTIONS[rule](sorted(v), n))),
            (f"{{{a}, {b}, {c}}}{rule}{n}cs>1", lambda v: sum(x > 1 for x in SELECTIONS[rule](sorted(v), n))),
            (f"({a} >= {b}) * {c}", lambda v: (v[0] >= v[1]) * v[2]),
            (f"ceil(({a} + {b}) / 3) + {c}", lambda v: -(-(v[0] + v[1]) // 3) + v[2]),
        ]
    )
    return f"({text})", joint(odds, combine)


def test_generated_expressions_match_brute_force():
    chance = random.Random(0)
    for text, odds in [pool(chance) for _ in range(50)] + [expression(chance, 2) for _ in range(25)]:
        expected = {value: Fraction(ways, odds.total()) for value, ways in odds.items()}
        assert fd.odds(text, explosions=DEPTH).distribution == expected, text


def test_figures_from_games():
    assert fd.odds("max(d8!,d6!)>=4") == fd.odds("{d8!,d6!}kh1 >= 4") == Fraction(13, 16)
    assert round(float(fd.odds("8d4kh4!").mean), 3) == 19.950
    assert round(float(fd.odds("8d4kh4!!").mean), 3) == 20.014
    assert fd.odds("(d20+5>=15)*(2d6+3)").mean == Fraction(11, 2)


def test_rolls_and_measured_dice_go_over_to_icepool():
    mixed = icepool.Pool([icepool.d6] * 4 + [icepool.d8] * 3).highest(4).sum()
    assert fd.odds("{4d6+3d8}kh4").to_icepool().simplify().equals(mixed.simplify())
    assert fd.audit({1: 5, 2: 0, 3: 7}).to_icepool().equals(icepool.Die({1: 5, 3: 7}))


@pytest.mark.parametrize(
    "text",
    [
        "{" + ",".join(f"d{sides}" for sides in range(2, 60)) + "}kh9",
        "{5000d6+5000d8}kh9",
        "max(3000d6, 3000d8)",
        "300d6!dl1",
        "9000d6kh8000!",
        "(3000d6 > 3000d8)",
        "max(1," * 51 + "1" + ")" * 51,
    ],
    ids=range(7),
)
def test_the_limits_cover_the_new_forms(text):
    with pytest.raises(fd.InputError, match="limit"):
        fd.odds(text)
