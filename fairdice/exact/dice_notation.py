"""Reads one pool of dice, such as `4d6r1kh3`."""

from collections.abc import Sequence
from dataclasses import replace

from fairdice.exact.expression import Condition, Dice, Explode, Reroll
from fairdice.exact.limits import MAX_VALUES
from fairdice.exact.scanner import COMPARISON, Scanner

DICE_START = "[d@]"
MAX_DICE = 10_000  # in a pool

# A name ends at its suffix, so that 2@my-die.json-1 and 4@die.jsonkh3 need no quotes.
_FILE = r"""[^@"']+?\.(json|stl|obj|3mf|ply|glb|csv|tsv|txt|xlsx)(?!\.)"""
# A bare d drops only where it touches its pool: in "2d6 d4" an operator is missing.
_RULE = r"ro|r|kh|kl|k|dh|dl|(?<!\s)d(?=\d)|cs|!!|!(?!=)|e"
_RULES_HELP = "kh, kl, dh, dl, r, ro, !, !!, e and cs"


def read_dice(scanner: Scanner, count: int, start: int) -> Dice:
    """The pool whose count, read from `start`, is already behind the scanner."""
    if count > MAX_DICE:
        raise scanner.fault(f"{count:,} dice are too many; the limit for a pool is {MAX_DICE:,}.", start)
    faces = _file(scanner) if scanner.take(DICE_START) == "@" else _faces(scanner)
    dice = Dice(slice(start, start), count, faces, range(count))
    while rule := scanner.take(_RULE).lower():
        read = {"r": _reroll, "k": _keep, "d": _keep, "c": _success}.get(rule[0], _explode)
        dice = read(scanner, dice, rule, scanner.at - len(rule))
    if scanner.peek("[a-ce-wyz]"):
        raise scanner.expected(f"an operator or one of the rules {_RULES_HELP}")
    if dice.explode and not dice.explode.compound and len(dice.kept) < count:
        raise scanner.fault(
            "games differ on whether the extra dice of an explosion can be kept or dropped on their own. "
            "Write !! to add each to the die that exploded, before keeping.",
            start,
        )
    return replace(dice, place=slice(start, scanner.at))


def _file(scanner: Scanner) -> str:
    if name := scanner.take(r""""[^"]+"|'[^']+'""")[1:-1] or scanner.take(_FILE):
        return name
    raise scanner.expected("""a file after the @, as in 3@die.json or 3@"any name" """.strip())


def _faces(scanner: Scanner) -> Sequence[int]:
    if scanner.take("%"):
        return range(1, 101)
    if scanner.take("f"):
        return (-1, 0, 1)
    if scanner.take(r"\{"):
        faces: list[int] = []
        while not faces or scanner.take(","):
            faces.append(scanner.signed_number("a face, as in d{1,2,2,3}"))
        if not scanner.take(r"\}"):
            raise scanner.expected("a ',' or a '}', as in d{1,2,2,3}")
        return tuple(faces)
    start, sides = scanner.next_at, scanner.number()
    if sides is None:
        raise scanner.expected("the number of sides, as in 3d6, d%, 4dF or d{1,2,2,3}")
    if not 1 <= sides <= MAX_VALUES:
        raise scanner.fault(f"a die has {sides:,} sides, but must have from 1 to {MAX_VALUES:,}.", start)
    return range(1, sides + 1)


def _condition(scanner: Scanner, example: str) -> Condition:
    comparison = scanner.comparison() or "="
    return Condition(comparison, scanner.signed_number(f"a face to test for, as in {example}"))


def _reroll(scanner: Scanner, dice: Dice, rule: str, start: int) -> Dice:
    once, earlier = rule == "ro", dice.reroll.conditions if dice.reroll else ()
    if dice.reroll and dice.reroll.once != once:
        raise scanner.fault("a pool takes r (reroll until) or ro (reroll once), not both.", start)
    return replace(dice, reroll=Reroll((*earlier, _condition(scanner, f"2d6{rule}<=2")), once))


def _keep(scanner: Scanner, dice: Dice, rule: str, start: int) -> Dice:
    given = scanner.number()
    number, have, keeping = 1 if given is None else given, len(dice.kept), rule[0] == "k"
    if number > have:
        verb = "keep" if keeping else "drop"
        raise scanner.fault(f"cannot {verb} {number:,} of {have:,} dice. Roll more or {verb} fewer.", start)
    size = number if keeping else have - number
    highest = rule in ("k", "kh", "d", "dl")
    return replace(dice, kept=dice.kept[have - size :] if highest else dice.kept[:size])


def _success(scanner: Scanner, dice: Dice, rule: str, start: int) -> Dice:
    if dice.success:
        raise scanner.fault("a pool takes one cs. Remove the other.", start)
    return replace(dice, success=_condition(scanner, "10d10cs>=7"))


def _explode(scanner: Scanner, dice: Dice, rule: str, start: int) -> Dice:
    if dice.explode:
        raise scanner.fault("a pool takes one of !, !! and e. Remove the other.", start)
    touching = scanner.next_at == scanner.at
    tested = touching and scanner.peek(rf"\d|{COMPARISON}" if rule == "e" else r"\d")
    if rule != "e" and touching:
        _refuse_ambiguous_test(scanner, dice, start)
    compound = rule == "!!"
    if compound and scanner.take("e"):
        tested = "e"
    return replace(dice, explode=Explode(_condition(scanner, "3d6e>=5") if tested else None, compound))


def _refuse_ambiguous_test(scanner: Scanner, dice: Dice, start: int) -> None:
    """`d6!>4` explodes on a 5 in some programs, and asks about the total in others."""
    test = scanner.peek(rf"({COMPARISON})\d{{1,15}}(?![\dd@])")
    if not test:
        return
    condition = _condition(Scanner(test), "")
    if isinstance(dice.faces, str) or len(set(map(condition.holds, dice.faces))) == 2:
        rule = scanner.text[start : scanner.at]
        scanner.at += len(test)
        raise scanner.fault(
            f"this could be a comparison or say which faces explode. Write '{rule} {test}', with a space, "
            f"to compare, or '{'!!' if rule == '!!' else ''}e{test}' to explode on those faces.",
            start,
        )
