"""Reading what the user typed, and saying where another program would read it otherwise."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from fairdice.errors import InputError
from fairdice.exact.expression import COMPARISONS, Chain, Dice, Expression, Pool
from fairdice.exact.notation import parse
from fairdice.exact.rules import DIALECTS, Misspelt
from fairdice.exact.words import in_words

_OPEN_ENDED = re.compile(r"([-+−–*×·/÷<>=≤≥≠,({:;]|(?<![a-z])(x|and|or|not)|^/r(oll)?)\s*$", re.IGNORECASE)
_STARTS_A_ROLL = re.compile(r"\s*([\d({@]|d[\d%f{]|max|min|floor|ceil|[-−–].*[d@])", re.IGNORECASE)
_USE = re.compile(r"k|d[hl\d]|c[sf]", re.IGNORECASE)  # where a pool's rules for keeping and counting start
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
    ours, readings = in_words(expression), _readings(expression.text)
    # Counting whether one die reaches a number comes to the same as asking for the chance.
    if _is_one_die(expression) and re.search(r"(?<!!)=-?\d+$", expression.text):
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


def _is_one_die(expression: Expression) -> bool:
    pool = expression.root.first if isinstance(expression.root, Chain) else None
    if not isinstance(pool, Pool) or (isinstance(pool, Dice) and pool.explode):
        return False
    return len(pool.kept) == 1


def repeated_pools(expression: Expression) -> list[str]:
    """A note for dice that are written more than once, unless each time is a name's whole meaning."""
    text, alike = expression.text, defaultdict(list)
    for dice in sorted(expression.written, key=lambda dice: dice.head.start):
        alike[re.sub(r"\s|^1(?=[d@])", "", text[dice.head].lower())].append(dice)
    for pools in alike.values():
        is_named = all(text[: d.place.start].rstrip().endswith(":") and d.is_bare for d in pools)
        if len(pools) > 1 and not is_named:
            times = "twice" if len(pools) == 2 else f"{len(pools)} times"
            said = f"{text[pools[0].head][:60]} is written {times}, and so is rolled {times}."
            return [f'{said} To roll it once, name it: "{_with_name(expression, pools)}".']
    return []


def _with_name(expression: Expression, pools: Sequence[Dice]) -> str:
    """The expression with one roll in place of these pools; if they differ too much, an example."""
    text, meanings = expression.text, set()
    name = next((name for name in ("p", "q", "pool") if not re.search(rf"(?i)\b{name}\b", text)), "pool1")
    for dice in reversed(pools):
        use = _USE.search(text, dice.head.stop, dice.place.stop)
        stop = use.start() if use else dice.place.stop
        meanings.add(text[dice.head.stop : stop].strip())
        text = f"{text[: dice.head.start]}{name}{' ' * bool(use)}{text[stop:]}"
    head = f"{name}: {expression.text[pools[0].head][:60]}"
    text = f"{head}{min(meanings)}; {text}"
    try:
        if len(meanings) == 1 and len(text) < 200 and parse(text, None, expression.values):
            return text
    except InputError:
        pass
    return f"{head}; count({name}>=5) - count({name}=1)"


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
