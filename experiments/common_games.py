"""Rules of published games, in our notation and in icepool. Each takes `k`, which multiplies its pools."""

from collections.abc import Callable
from typing import Any, NamedTuple

from icepool import Die, Pool, Vector, d, highest, map, multiset_function

EXPLOSIONS = 3  # both programs cut a die's extra rolls off here


class Mechanic(NamedTuple):
    ours: Callable[[int], str]
    theirs: Callable[[int], Any]


def counts(die: Die, dice: int, *tests: Callable[[int], int]) -> Die:
    """How many of the dice pass each test: icepool's quick way to several counts of one roll."""
    return dice @ die.map(lambda face: Vector(int(test(face)) for test in tests))


def attack(k: int) -> Die:
    hit, critical = (2 * k) @ d(6) + 3, (4 * k) @ d(6) + 3
    return d(20).highest(k).map(lambda roll: critical if roll == 20 else hit if roll + 5 >= 15 else 0)


def messy_critical(k: int) -> Die:
    def is_messy(own: Vector, hunger: Vector) -> bool:
        tens = own[1] + hunger[1]
        return tens >= 2 and hunger[1] > 0 and own[0] + hunger[0] + tens // 2 * 2 >= 4 * k

    own, hunger = (counts(d(10), dice * k, lambda f: f >= 6, lambda f: f == 10) for dice in (4, 2))
    return map(is_messy, own, hunger, star=False)


def action_roll(k: int) -> Die:
    return d(6).pool(3 * k).highest(2).expand().map(lambda low, top: (top >= 4) + (top == 6) + (low == 6))


def stunt(k: int) -> Die:
    @multiset_function
    def both(pool: Any) -> Any:
        return pool.largest_count(), pool.sum()

    return both(d(6).pool(3 * k)).map(lambda same, total: same > k and total >= 11 * k)


def no_hitch(k: int) -> Die:
    @multiset_function
    def both(pool: Any) -> Any:
        return pool.highest(2).sum(), pool.keep_outcomes([1]).size()

    return both(Pool({d(6): k, d(8): k, d(10): k})).map(lambda total, ones: total >= 11 and ones == 0)


def battle(k: int) -> Die:
    attacker, defender = (d(6).pool(dice * k).highest(2).expand() for dice in (3, 2))
    return map(lambda a, b: (a[0] > b[0]) + (a[1] > b[1]), attacker, defender, star=False)


def dogfight(k: int) -> Die:
    hits = Die({"hit": 3, "crit": 1, "focus": 2, "blank": 2}).map(lambda face: int(face in ("hit", "crit")))
    evades = Die({"evade": 3, "focus": 2, "blank": 3}).map(lambda face: int(face == "evade"))
    return ((3 * k) @ hits - (2 * k) @ evades).clip(0, None)


# Genesys: success, advantage, failure and threat, on the ability, proficiency and difficulty dice.
NARRATIVE = {
    2: ["0", "s", "s", "s+s", "a", "a", "s+a", "a+a"],
    1: ["0", "s", "s", "s+s", "s+s", "a", "s+a", "s+a", "s+a", "a+a", "a+a", "s+triumph"],
    3: ["0", "f", "f+f", "t", "t", "t", "t+t", "f+t"],
}


def narrative(k: int) -> Die:
    def net(face: str) -> Vector:
        own = face.split("+")
        return Vector([own.count("s") - own.count("f"), own.count("a") - own.count("t")])

    first, *others = ((n * k) @ Die([net(face) for face in faces]) for n, faces in NARRATIVE.items())
    return sum(others, first).map(lambda success, advantage: success > 0 and advantage > 0)


MECHANICS = {
    "D&D 5e: ability score": Mechanic(lambda k: f"{4 * k}d6dl{k}", lambda k: d(6).highest(4 * k, 3 * k)),
    "D&D 5e: advantage": Mechanic(
        lambda k: f"{2 * k}d20kh1 + 5 >= 15", lambda k: d(20).highest(2 * k) + 5 >= 15
    ),
    "D&D 5e: damage, with criticals": Mechanic(
        lambda k: f"a: {k}d20kh1; (a = 20) * ({4 * k}d6+3) + (a < 20 and a+5 >= 15) * ({2 * k}d6+3)", attack
    ),
    "D&D 5e: great weapon": Mechanic(
        lambda k: f"{2 * k}d6ro<=2", lambda k: (2 * k) @ d(6).reroll([1, 2], depth=1)
    ),
    "Vampire Revised: botch": Mechanic(
        lambda k: f"p: {5 * k}d10; count(p>=7) = 0 and count(p=1) > 0",
        lambda k: counts(d(10), 5 * k, lambda f: f >= 7, lambda f: f == 1).map(
            lambda s, ones: s == 0 and ones > 0
        ),
    ),
    "Vampire 5e: messy critical": Mechanic(
        lambda k: (
            f"p: {4 * k}d10; h: {2 * k}d10; tens: count(p=10) + count(h=10); "
            f"tens >= 2 and count(h=10) > 0 and count(p>=6) + count(h>=6) + tens/2*2 >= {4 * k}"
        ),
        messy_critical,
    ),
    "Chronicles of Darkness: 10-again": Mechanic(
        lambda k: f"{6 * k}d10!cs>=8",
        lambda k: (6 * k) @ d(10).explode(depth=EXPLOSIONS).map(lambda v: v // 10 + (v % 10 >= 8)),
    ),
    "Shadowrun 5e: hit with a glitch": Mechanic(
        lambda k: f"p: {8 * k}d6; count(p>=5) > 0 and count(p=1) > {4 * k}",
        lambda k: counts(d(6), 8 * k, lambda f: f >= 5, lambda f: f == 1).map(
            lambda s, ones: s > 0 and ones > 4 * k
        ),
    ),
    "Blades in the Dark: action roll": Mechanic(
        lambda k: f"p: {3 * k}d6; (max(p) >= 4) + (max(p) = 6) + (count(p=6) >= 2)", action_roll
    ),
    "Savage Worlds: wild die": Mechanic(
        lambda k: f"max({k}d8!! + {k}d6!!) >= 4",
        lambda k: highest(*(d(n).explode(depth=EXPLOSIONS).highest(k) for n in (8, 6))) >= 4,
    ),
    "Legend of the Five Rings 4e: 6k3": Mechanic(
        lambda k: f"{6 * k}d10!!kh{3 * k}", lambda k: d(10).explode(depth=EXPLOSIONS).highest(6 * k, 3 * k)
    ),
    "Fate Core: overcome": Mechanic(
        lambda k: f"{4 * k}dF + 2 >= 3", lambda k: (4 * k) @ Die([-1, 0, 1]) + 2 >= 3
    ),
    "Risk: three against two": Mechanic(
        lambda k: f"a: {3 * k}d6kh2; b: {2 * k}d6kh2; (max(a) > max(b)) + (min(a) > min(b))", battle
    ),
    "Yahtzee: of a kind": Mechanic(
        lambda k: f"matches({5 * k}d6)", lambda k: d(6).pool(5 * k).largest_count()
    ),
    "Genesys: success with advantage": Mechanic(
        lambda k: (
            "p: "
            + " + ".join(f"{n * k}d{{{','.join(faces)}}}" for n, faces in NARRATIVE.items())
            + "; count(p=s) > count(p=f) and count(p=a) > count(p=t)"
        ),
        narrative,
    ),
    "X-Wing: damage": Mechanic(
        lambda k: (
            f"a: {3 * k}d{{hit:3, crit, focus:2, blank:2}}; b: {2 * k}d{{evade:3, focus:2, blank:3}}; "
            "max(count(a=hit) + count(a=crit) - count(b=evade), 0)"
        ),
        dogfight,
    ),
    "Ironsworn: action roll": Mechanic(
        lambda k: f"count({2 * k}d10 < d6 + 2)",
        lambda k: (d(6) + 2).map(lambda score: (2 * k) @ (d(10) < score)),
    ),
    "Warhammer 40,000: hit, then wound": Mechanic(
        lambda k: f"({10 * k}d6cs>=3)d6cs>=4", lambda k: ((10 * k) @ (d(6) >= 3)) @ (d(6) >= 4)
    ),
    "Cortex Prime: 11 with no hitch": Mechanic(
        lambda k: f"p: {k}d6 + {k}d8 + {k}d10; p kh2 >= 11 and count(p=1) = 0", no_hitch
    ),
    "Fantasy AGE: stunt": Mechanic(lambda k: f"p: {3 * k}d6; matches(p) >= {k + 1} and p >= {11 * k}", stunt),
}
