"""Reading what the user typed, and saying where another program would read it otherwise."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from fairdice.errors import InputError
from fairdice.exact.expression import COMPARISONS, Chain, Expression, Pool
from fairdice.exact.notation import parse
from fairdice.exact.rules import DIALECTS, Misspelt
from fairdice.exact.words import in_words

_OPEN_ENDED = re.compile(r"([-+−–*×·/÷<>=≤≥≠,({:;]|(?<![a-z])(x|and|or|not)|^/r(oll)?)\s*$", re.IGNORECASE)
_STARTS_A_ROLL = re.compile(r"\s*([\d({@]|d[\d%f{]|max|min|floor|ceil|[-−–].*[d@])", re.IGNORECASE)
_MAX_WORDS = 600  # characters of a reading that are printed


def one_expression(words: Sequence[str]) -> str:
    """A command's arguments, if they are pieces of one expression: `2d6 + 3`, but not `2d6+3 d20`."""
    for before, after in pairwise(words):
        if _STARTS_A_ROLL.match(after) and not _OPEN_ENDED.search(before[-10:]):
            raise InputError(
                f"{before!r:.60} and {after!r:.60} look like two rolls. To compare them, put --versus before "
                "the second. If they are one expression, put it all in one pair of quotes."
            )
    return " ".join(words)


def read(text: str, dialect: str | None, values: Mapping[str, int] | None = None) -> Expression:
    try:
        return parse(text, dialect, values)
    except InputError as error:
        if dialect is not None or isinstance(error, Misspelt):
            raise
        problem, _, marked = str(error).partition("\n")
        hints = "".join(
            f" If this is {DIALECTS[name].name}'s notation for {shortened(words)}, add --dialect {name}."
            for name, words in _readings(text, values).items()
        )
        raise InputError("\n".join(filter(None, [problem + hints, marked]))) from None


def other_readings(expression: Expression) -> list[str]:
    """A note for each program that would make something else of our notation."""
    ours, readings = in_words(parse(expression.text)), _readings(expression.text)
    # Counting whether one die reaches a number comes to the same as asking for the chance.
    pool = expression.root.first if isinstance(expression.root, Chain) else None
    is_one_die = isinstance(pool, Pool) and len(pool.kept) == 1 and not getattr(pool, "explode", None)
    if is_one_die and re.search(r"(?<!!)=-?\d+$", expression.text):
        readings.pop("roll20", None)
    notes = [
        f"{DIALECTS[name].name} would read {expression.text[:60]} as {shortened(theirs)}. "
        f"For that, add --dialect {name}."
        for name, theirs in readings.items()
        if theirs != ours
    ]
    if "roll20" not in readings and re.search(r"[+-]\d+[<>]\d+(?![\dd])", expression.text):
        notes.append("In Roll20, < and > include the number. Here they do not: write <= or >= for that.")
    return notes


def repeated_pools(expression: Expression) -> list[str]:
    """A note for dice that are written more than once, unless they only give one rule several names."""
    if len(expression.written) < 2:
        return []
    text, alike = expression.text, defaultdict(list)
    for dice in expression.written:
        alike["".join(text[dice.head].lower().split()).replace("1d", "d", dice.count == 1)].append(dice)
    for pools in (pools for pools in alike.values() if len(pools) > 1):
        is_named = all(text[: dice.place.start].rstrip().endswith(":") for dice in pools)
        if not is_named or len({(dice.selections, dice.score) for dice in pools}) > 1:
            head, times = text[pools[0].head][:60], "twice" if len(pools) == 2 else f"{len(pools)} times"
            return [
                f"{head} is written {times}, and so is rolled {times}. "
                f'To roll it once, start with "roll: {head};" and write roll wherever it stood.'
            ]
    return []


def side_texts(expression: Expression, sides: int) -> list[str]:
    """The text of each roll, or on each side of the comparison. Sides that share a roll are subtracted."""
    text, root = expression.text, expression.root
    if expression.comparison not in COMPARISONS or not isinstance(root, Chain):
        return [roll.text for roll in expression.rolls]
    sign = root.steps[0].place
    left, right = text[expression.body : sign.start].strip(), text[sign.stop :].strip()
    return [left, right] if sides == 2 else [f"{left} - ({right})"]


def shortened(words: str) -> str:
    return words if len(words) <= _MAX_WORDS else f"{words[:_MAX_WORDS]}..."


def _readings(text: str, values: Mapping[str, int] | None = None) -> dict[str, str]:
    readings = {}
    for name in DIALECTS:
        try:
            readings[name] = in_words(parse(text, name, values))
        except InputError:
            continue
    return readings
