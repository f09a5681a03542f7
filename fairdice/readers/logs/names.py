"""Which columns of a log say what die, or what formula, each row is of."""

import re
from collections import defaultdict
from collections.abc import Sequence

from fairdice.readers.logs.asked import USUAL_SIZES
from fairdice.readers.logs.columns import COUNT_NAMES, ROLL_NAMES, Column, is_named, whole
from fairdice.readers.logs.formulas import FORMULA

MAX_DICE = 200

_DIE_NAMES = ("die", "dice", "die_name", "die_id", "dice_id", "die_type", "dice_type")
# Columns that tell of the occasion. Their rolls are of one die unless the user says otherwise.
_OCCASIONS = (
    *("player", "who", "user", "character", "roller", "author", "note", "comment", "remark", "round"),
    *("session", "day", "evening", "date", "time", "game", "table", "surface", "skill", "action", "roll"),
)
_WORKING = re.compile(r"[-\d\s+,()\[\]]+")


def formula_column(columns: Sequence[Column], chosen: Column | None) -> Column | None:
    """One whose cells are such as `1d20+5` or `red d20`, or are the sizes of the dice rolled beside it."""
    free = [column for column in columns if column is not chosen and len(columns) > 1]
    stating = [c for c in free if c.is_text and c.is_full and 5 * _formulas(c) >= 4 * len(c.filled)]
    sizes = (c for c in free if any(_are_sizes(c, rolls) for rolls in columns if rolls is not c))
    return min(stating, key=lambda column: column.distinct, default=None) or next(sizes, None)


def _formulas(column: Column) -> int:
    """A note that mentions dice has other numbers too, or more words."""
    parts = (FORMULA.subn("", cell[:200]) for cell in column.filled)
    return sum(found == 1 and len(rest.split()) < 3 and not re.search(r"\d", rest) for rest, found in parts)


def _are_sizes(sizes: Column, rolls: Column) -> bool:
    """Whether nearly every roll is within its die's size, and the largest die uses its upper half."""
    if not (sizes.is_whole and rolls.is_whole and set(sizes.values) <= set(USUAL_SIZES[1:])):
        return False
    pairs = zip(map(whole, sizes.cells), map(whole, rolls.cells), strict=True)
    beyond = sum((roll or 0) > (size or 0) for size, roll in pairs)
    is_used = 2 * max(rolls.values) > max(sizes.values) and not rolls.is_numbering
    is_said = sizes.distinct > 1 or is_named(sizes.name, ("side", "face", *_DIE_NAMES))
    return is_said and is_used and beyond <= len(sizes.cells) / 50 <= len(sizes.values) / 40 > 0.2


def headed_die(columns: Sequence[Column], chosen: Column | None) -> Column | None:
    """One that is headed "die", and holds neither the die's rolls nor their working, as in `6 + 1`."""
    for column in (column for column in columns if column is not chosen):
        if is_named(column.name, _DIE_NAMES) and not column.name[-1].isdecimal() and len(columns) > 1:
            if column.is_text and not any(map(_WORKING.fullmatch, column.filled)):
                return column
            is_repeated = column.is_whole and column.distinct < len(column.filled)
            if is_repeated and any(is_named(other.name, (*ROLL_NAMES, *COUNT_NAMES)) for other in columns):
                return column
    return None


def may_name(column: Column, each: int) -> bool:
    """Whether it holds a few words, each on about `each` rows or more, that do not tell of the occasion."""
    is_few = column.distinct <= min(8 if column.prefix else MAX_DICE, len(column.cells) / each)
    return column.is_text and is_few and not is_named(column.prefix or column.name, _OCCASIONS)


def describes(words: Column, rolls: Column) -> bool:
    """Whether the words follow from the roll, as "hit" and "miss" do. Every die shows low numbers."""
    groups = defaultdict(list)
    for word, cell in zip(words.cells, rolls.cells, strict=True):
        groups[word.casefold()].append(whole(cell) if rolls.is_whole else cell.casefold())
    if len(groups) > 1 and sum(len(set(cells)) for cells in groups.values()) == rolls.distinct:
        return True
    if not rolls.is_whole:
        return False
    low, high = min(rolls.values), max(rolls.values)
    numbers = ([value for value in cells if isinstance(value, int)] for cells in groups.values())
    return any((1 - (min(each) - low) / (high - low + 1)) ** len(each) < 1e-4 for each in numbers if each)
