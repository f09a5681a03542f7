"""Generated expressions with named rolls, against a list of every way that the dice can fall."""

import itertools
import math
import operator
import random
from collections import Counter
from fractions import Fraction

import pytest

import fairdice as fd

pytestmark = pytest.mark.filterwarnings("ignore:.* is written ")
TESTS = {">=": operator.ge, "<": operator.lt, "=": operator.eq, "!=": operator.ne, ">": operator.gt}
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, **TESTS}
OPERATORS |= {"and": lambda a, b: bool(a and b), "or": lambda a, b: bool(a or b)}
KEEPS = {"kh": lambda d, n: d[len(d) - n :], "kl": lambda d, n: d[:n], "dl": lambda d, n: d[n:]}
# How a die is written, and its faces, each (number, symbols), with their weights.
DICE = {
    "d3": {(1, ""): 1, (2, ""): 1, (3, ""): 1},
    "dF": {(-1, ""): 1, (0, ""): 1, (1, ""): 1},
    "d{0..2:2, 5}": {(0, ""): 2, (1, ""): 2, (2, ""): 2, (5, ""): 1},
    "d{2:1.5, -3, 2}": {(2, ""): 5, (-3, ""): 2},
    "d3{3:+50%}": {(1, ""): 1, (2, ""): 1, (3, ""): 2},
    "d3ro1": {(1, ""): 1, (2, ""): 4, (3, ""): 4},
    "d2!!": {(1, ""): 2, (3, ""): 1, (4, ""): 1},
}
SYMBOL_DICE = {
    "d{a, a+a+b, b:2}": {(None, "a"): 1, (None, "aab"): 1, (None, "b"): 2},
    "d{0, 2+a, a b, 2}": {(0, ""): 1, (2, "a"): 1, (None, "ab"): 1, (2, ""): 1},
    "d{a, b, b+a}ro=a": {(None, "a"): 2, (None, "b"): 5, (None, "ab"): 2},
}


class Generator:
    """Makes the text of an expression, and a function of the hands that the dice show."""

    def __init__(self, chance):
        self.chance, self.hands, self.pools, self.numbers, self.text = chance, [], [], [], ""
        for name in "pq"[: chance.randint(1, 2)]:
            self.define(name)
        if chance.random() < 0.4:
            text, value = self.number(1)
            self.text += f"t: {text}; "
            self.numbers.append(("t", value))
        text, self.value = self.number(chance.randint(1, 3))
        self.text += text[1:-1] if text.startswith("( ") else text

    def rolled(self, dice):
        hands = Counter()
        for faces in itertools.product(*(die.items() for die in dice)):
            hand = sorted((face for face, _ in faces), key=lambda face: (face[0] or 0, str(face)))
            hands[tuple(hand)] += math.prod(ways for _, ways in faces)
        self.hands.append(hands)
        return operator.itemgetter(len(self.hands) - 1)

    def define(self, name):
        chance = self.chance
        kind = chance.choice(["like", "like", "mixed", "kept", "symbols", "exploding"])
        table = SYMBOL_DICE if kind == "symbols" else DICE
        parts = [(chance.randint(1, 2 if name == "q" else 4), chance.choice(list(table)))]
        if kind == "mixed" or (kind == "symbols" and chance.random() < 0.5):
            parts = [(min(parts[0][0], 2), parts[0][1]), (1, chance.choice(list(table)))]
        text, size = " + ".join(f"{n}{die}" for n, die in parts), sum(n for n, _ in parts)
        if kind == "exploding":
            chains = {((1, ""),): 3, ((2, ""),): 3, **{((3, ""), (n, "")): 1 for n in (1, 2, 3)}}
            both, text = self.rolled([chains]), "d3!"
            hand = lambda fall: both(fall)[0]  # noqa: E731
        else:
            hand = self.rolled([table[die] for n, die in parts for _ in range(n)])
        if kind == "kept":
            text, hand, size = self.kept(text, hand, size)
        self.text += f"{name}: {text}; "
        self.pools.append((name, hand, size, kind))

    def kept(self, text, hand, size):
        rule, n = self.chance.choice(list(KEEPS)), self.chance.randint(0, size)
        return f"{text} {rule}{n}", lambda fall: KEEPS[rule](hand(fall), n), size - n if rule == "dl" else n

    def use(self, depth):
        chance = self.chance
        text, hand, size, kind = chance.choice(self.pools)
        forms = {"symbols": ["symbol", "symbol", "matches"], "exploding": ["sum", "count"]}
        form = chance.choice(forms.get(kind, ["sum", "count", "count", "matches", "max", "min"]))
        if kind not in forms and chance.random() < 0.15:
            other, more, extra, its_kind = chance.choice(self.pools)
            if its_kind not in forms and form != "sum":
                both = lambda fall, own=hand: sorted(own(fall) + more(fall))  # noqa: E731
                text, hand, size = (
                    chance.choice(["{%s + %s}dl0", "%s + %s"]) % (text, other),
                    both,
                    size + extra,
                )
        elif kind not in forms and chance.random() < 0.3:
            text, hand, size = self.kept(text, hand, size)
        if form == "symbol":
            symbol = chance.choice("ab")
            return f"count({text}={symbol})", lambda fall: sum(own.count(symbol) for _, own in hand(fall))
        if form == "matches":
            return f"matches({text})", lambda fall: max(Counter(hand(fall)).values(), default=0)
        if form == "count":
            sign = chance.choice(list(TESTS))
            target, value = self.number(0) if depth and chance.random() < 0.4 else self.constant()
            return f"count({text} {sign} {target})", lambda f: sum(
                TESTS[sign](n, value(f)) for n, _ in hand(f)
            )
        total = {"sum": sum, "max": max, "min": min}[form]
        written = text if form == "sum" else f"{form}({text})"
        return written, lambda fall: total([n for n, _ in hand(fall)] or [0])

    def constant(self):
        number = self.chance.randint(-1, 3)
        return str(number), lambda fall: number

    def number(self, depth):
        chance = self.chance
        if not depth:
            kind = chance.random()
            if kind < 0.1 and len(self.hands) < 4:
                die = self.rolled([{(1, ""): 1, (2, ""): 1}])
                return "d2", lambda fall: die(fall)[0][0]
            if kind < 0.3:
                return chance.choice([*self.numbers, self.constant()])
            return self.use(chance.randrange(2))
        (a, first), (b, second), (c, third) = (self.number(chance.randrange(depth)) for _ in range(3))
        form, sign = chance.random(), chance.choice(list(OPERATORS))
        if form < 0.08:
            return f"( not {a} )", lambda fall: not first(fall)
        if form < 0.16:
            return f"max({a}, {b}, {c})", lambda fall: max(first(fall), second(fall), third(fall))
        if form < 0.24 and len(self.hands) < 4:
            one, two = (self.rolled([{(1, ""): 1, (2, ""): 1}]) for _ in range(2))
            dice = lambda fall: [one(fall)[0][0], two(fall)[0][0]][: 1 + (first(fall) > second(fall))]  # noqa: E731
            return f"(1 + ({a} > {b}))d2", lambda fall: sum(dice(fall))
        if form < 0.4:
            return f"( {a} - {b} + {c} )", lambda fall: first(fall) - second(fall) + third(fall)
        if form < 0.55 and sign in TESTS:
            (a, first), (b, second) = self.use(0), self.use(0)
            return f"(({a} + 1 {sign} {b}) * {c})", lambda f: TESTS[sign](first(f) + 1, second(f)) * third(f)
        if form < 0.5:
            return f"( {a} and {b} and {c} )", lambda fall: bool(first(fall) and second(fall) and third(fall))
        return f"( {a} {sign} {b} )", lambda fall: OPERATORS[sign](first(fall), second(fall))

    def odds(self):
        ways = Counter()
        for fall in itertools.product(*(hands.items() for hands in self.hands)):
            ways[int(self.value([hand for hand, _ in fall]))] += math.prod(n for _, n in fall)
        return {value: Fraction(n, ways.total()) for value, n in ways.items()}


def test_300_generated_expressions_match_brute_force():
    chance, varied = random.Random(0), 0
    for _ in range(300):
        made = Generator(chance)
        found, expected = fd.odds(made.text, explosions=1), made.odds()
        if isinstance(found, Fraction):
            assert found == expected.get(1, 0), made.text
        else:
            assert found.distribution == expected and found.read_as, made.text
        varied += len(expected) > 1
    assert varied > 150
