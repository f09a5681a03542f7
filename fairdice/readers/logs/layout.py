"""Where a log's rolls are: many to a line, in a column for each die, beside a formula, or as counts.

A column of numbers is left out only for a reason: it numbers the rows, it is worked out from others, no die
could show it, or the header names another as the rolls. Any other is taken for a die, and must pass as one.
"""

import operator
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from fairdice.errors import InputError, unknown_name
from fairdice.readers.logs.asked import NO_LOG, Asked
from fairdice.readers.logs.columns import ROLL_NAMES, Column, is_named, whole
from fairdice.readers.logs.counts import find_counts, turned_upright
from fairdice.readers.logs.formulas import faces_of, formula_odds, stated_roll
from fairdice.readers.logs.labels import COIN
from fairdice.readers.logs.names import describes, formula_column, headed_die, may_name
from fairdice.readers.logs.table import MAX_COLUMNS, Table
from fairdice.readers.tabular.cells import column_name, is_number

_TOTAL_NAMES = ("total", "sum")
_NO_DICE = {"mod", "modifier", "bonus", "dc", *_TOTAL_NAMES}  # a bonus of 1 to 4 looks just like a d4
_MIN_ROWS = 15  # in fewer, a column may follow a rule by luck
_MIN_ROLLS_EACH = 5  # of a die that is known only by a word beside its rolls
_MAX_GUESSED_DICE = 8
_RULES: tuple[Callable[[int, int], int], ...] = (operator.add, max, min, operator.eq, lambda a, b: abs(a - b))


@dataclass(frozen=True)
class Layout:
    table: Table
    columns: Sequence[Column]  # of rolls or of counts, one for each die; none if every cell is a roll
    names: Sequence[Column] = ()  # together they name each row's die
    face: Column | None = None  # lists the faces, if `columns` hold counts
    formula: Column | None = None  # the one of `names` that says what was rolled
    skip: int = 0  # labels before the rolls, where every cell is one
    is_pooled: bool = False  # the columns hold dice in rising or falling order, so none is one die's
    unused: Sequence[Column] = ()
    wanted: str | None = None  # the one die that was asked for, by name

    def __str__(self) -> str:
        names = f", with each die named in {' and '.join(c.title for c in self.names)}" * bool(self.names)
        if not self.columns:
            return f"rolls, many to a line{names or ', all of one die'}"
        places = ", ".join(column.title.removeprefix("column ") for column in self.columns[:6])
        places = f"column{'s' * (len(self.columns) > 1)} {places}{', ...' * (len(self.columns) > 6)}"
        if self.is_pooled:
            return f"sorted rolls in {places}, all taken as one die's{names}"
        if self.face:
            return f"counts in {places}, of the faces in {self.face.title}{names}"
        return f"rolls in {places}{names}" if self.table.width > 1 else "rolls, one after another"


def find_layout(table: Table, asked: Asked) -> Layout:
    above = " ".join(cell for row in (*table.titles, table.header) if row for cell in row.cells)
    if not asked.faces and (faces := faces_of(stated_roll(above))):
        asked = replace(asked, faces=faces, top=faces)
    if (upright := turned_upright(table)) and (layout := _layout(upright, asked, only_counts=True)):
        return layout
    if upright and len(table.body) > 1 and not table.header and not is_number(table.head[0].cells[0]):
        table = replace(table, header=table.head[0], head=table.head[1:])  # it numbers the columns
    return _layout(table, asked) or Layout(table, ())


def _layout(table: Table, asked: Asked, only_counts: bool = False) -> Layout | None:
    every = [column for column in table.columns(table.width) if any(column.cells) or column.name]
    by = every[0] if table.has_names else None if asked.by is None else _column(asked.by, every, True)
    chosen = None if asked.column is None or table.has_names else _column(asked.column, every)
    columns = [column for column in every if column is not by]
    if not columns:
        raise InputError("--by names the only column. Leave it out.")
    formula = formula_column(columns, chosen)
    die = by or headed_die([column for column in columns if column is not formula], chosen)
    names = [column for column in (die, formula) if column]
    columns = [column for column in columns if column not in names]
    if counts := find_counts(table, columns, names, asked):
        tallies = [chosen] if chosen and chosen is not counts.faces else counts.columns
        layout = Layout(table, tallies, counts.names, counts.faces)
    elif only_counts:
        return None
    elif not chosen and _may_be_list(table, asked) and (listed := _as_list(table, names)):
        layout = listed
    else:
        rolls = [chosen] if chosen else _roll_columns(table, columns, formula, max(asked.top or 0, 100))
        guessed = [] if names or chosen else _likely_names(table, columns, rolls)
        layout = Layout(table, rolls, names or guessed, is_pooled=_are_sorted_hands(table, rolls))
    if layout.columns and table.width > MAX_COLUMNS:
        raise table.refusal(f"this passes the limit of {MAX_COLUMNS} columns. Give fewer.")
    used = {column.at for column in (*layout.columns, *layout.names, layout.face) if column}
    unused = [c for c in every if c.at not in used and (layout.columns or c.at < layout.skip)]
    return replace(layout, formula=formula, unused=unused, wanted=None if chosen else asked.column)


def _column(name: str, columns: Sequence[Column], is_needed: bool = False) -> Column | None:
    by_name = (c for c in columns if c.name and column_name(c.name) == column_name(name))
    found = next(by_name, None) or next((c for c in columns if str(c.at + 1) == name.strip()), None)
    if is_needed and not found:
        raise unknown_name("column", name, [column_name(c.name) or str(c.at + 1) for c in columns[:20]])
    return found


def _may_be_list(table: Table, asked: Asked) -> bool:
    """It has no header, or one that only numbers the rolls after each row's label."""
    if not table.header:
        return not asked.dice == table.width > 1
    _, *names = table.header.cells
    is_numbered = all(name.isdecimal() or is_named(name, ("roll",)) for name in names)
    return len(names) > 2 and is_numbered and table.columns(1)[0].is_text


def _as_list(table: Table, names: Sequence[Column]) -> Layout | None:
    """Lines that hold rolls of one kind, each perhaps after a label."""
    widths = [len(row.cells) for row in table.body]
    first, *rest = table.columns(max(widths))
    if not rest:
        return None
    is_label = bool(names) or (first.is_numbering and first.values[0] <= 1 and len(widths) > 3)
    results = {*COIN, *"+-", *(cell.casefold() for column in rest for cell in column.filled)}
    is_label |= not first.is_whole and results.isdisjoint(map(str.casefold, first.filled))
    is_label |= all(cell[-1] in ":." for cell in first.filled)
    rolls = rest if is_label else [first, *rest]
    is_ragged = 5 * widths.count(table.width) < 4 * len(widths) or len(widths) == 1
    if (len(rolls) < 3 and not (is_ragged and len(rolls) > 1)) or not _are_alike(rolls):
        return None
    is_name = is_label and may_name(first, 1) and (first.is_full or first.distinct > 1)
    return Layout(table, (), names or [first] * is_name, skip=int(is_label))


def _are_alike(columns: Sequence[Column]) -> bool:
    """Whether they hold the same words, or numbers with about the same mean."""
    values = [value for column in columns for value in column.values]
    if len(values) <= sum(len(column.filled) for column in columns) / 2 or any(
        "+" in c.filled for c in columns
    ):
        words = [set(map(str.casefold, column.filled)) for column in columns if len(column.filled) > 3]
        return all(each & set().union(*words[:at], *words[at + 1 :]) for at, each in enumerate(words))
    mean, deviation = statistics.fmean(values), statistics.pstdev(values)
    return all(
        column.is_whole
        and not (column.is_numbering and len(column.values) > 9)
        and abs(statistics.fmean(column.values) - mean) <= 4 * deviation / len(column.values) ** 0.5
        for column in columns
        if len(column.filled) > 2 or column is columns[0]
    )


def _roll_columns(table: Table, columns: Sequence[Column], formula: Column | None, top: int) -> list[Column]:
    if len(columns) == 1 and columns[0].filled:
        return list(columns)
    open_ = [column for column in columns if column.filled and not (column.is_numbering or column.is_moment)]
    numbers = [column for column in open_ if column.is_whole]
    if not open_:
        raise _which_column(table, "there are no rolls. Row numbers or dates are all that fill", columns[:1])
    if formula and not all(faces_of(stated_roll(cell) or "d2") for cell in set(formula.filled)):
        return _totals(table, numbers, formula)
    numbers = [c for c in numbers if _NO_DICE.isdisjoint(column_name(c.name).split("_"))] or numbers
    for column in numbers[::-1]:
        if not stated_roll(column.name) and _is_worked_out(column, [c for c in numbers if c is not column]):
            numbers.remove(column)
    if named := [c for c in numbers if is_named(c.name, ROLL_NAMES) or stated_roll(c.name)]:
        # Beside `d20`, a column `blue` may be a die. Beside `result`, it is not.
        is_sure = any(is_named(c.name, ROLL_NAMES) for c in named)
        return named if is_sure else [c for c in numbers if c in named or _may_be_die(c, top)]
    words = [c for c in open_ if c.is_text and c.is_full and 2 * c.distinct <= len(c.cells) and not c.prefix]
    dice = [c for c in numbers if _may_be_die(c, top)] or [c for c in words if is_named(c.name, ROLL_NAMES)]
    dice = dice or numbers or (words if len(words) == 1 or _are_alike(words) else [])
    # With no word from the header, the rest must be what a log holds: bonuses, names and a few notes.
    strange = [c for c in open_ if c not in dice and c not in words and c.is_full and not c.prefix]
    strange = [
        c for c in strange if c.distinct > 1 and not (c.is_whole and (c not in numbers or _is_bonus(c)))
    ]
    if not dice or (strange and not formula and not is_named(dice[0].name, ROLL_NAMES)):
        raise _which_column(table, f"{NO_LOG}. It has", [*dice, *strange] or open_)
    return dice


def _may_be_die(column: Column, top: int) -> bool:
    """Its numbers are from 1 to `top`, but for slips. Only a d10, a tens die and a d100 show 0."""
    highest = max(column.values)
    low = 0 if highest in (9, 90) or 90 < highest < 100 else 1
    return sum(not low <= value <= top for value in column.values) <= 2 + len(column.values) / 50


def _is_bonus(column: Column) -> bool:
    return min(column.values) >= -10 and max(column.values) <= 20


def _is_worked_out(column: Column, others: Sequence[Column]) -> bool:
    """Whether it follows from one other column, as a success does, or from several, as their sum does."""
    rows = [list(map(whole, row)) for row in zip(column.cells, *(c.cells for c in others[:12]), strict=True)]
    full = [[value or 0 for value in row] for row in rows if None not in row]
    if len(full) < _MIN_ROWS or not others:
        return False
    mine, *theirs = zip(*full, strict=True)
    # A heavily loaded die repeats itself whatever the others show, so only its other rolls are evidence.
    varied = len(mine) - mine.count(statistics.mode(mine))
    for other in theirs:
        pairs = len(set(zip(other, mine, strict=True)))
        if pairs == len(set(other)) and min(len(mine) - pairs, 3 * varied) >= _MIN_ROWS:
            return True
    results = (tuple(map(rule, *pair)) for pair in combinations(theirs, 2) for rule in _RULES)
    return varied > 2 and (mine == tuple(map(sum, zip(*theirs, strict=True))) or mine in results)


def _are_sorted_hands(table: Table, rolls: Sequence[Column]) -> bool:
    """Dice that are rolled together are independent: their rows look as they do with the columns shifted."""
    rows = [
        row for row in zip(*(map(whole, column.cells) for column in rolls), strict=True) if None not in row
    ]
    shifted = [
        [rows[at - place][place] for place in range(len(rolls))] for at in range(len(rolls), len(rows))
    ]

    def always(holds: Callable[[Any], bool]) -> bool:
        return all(map(holds, rows)) and sum(not holds(row) for row in shifted) > 7

    if always(lambda row: len(set(row)) == len(row)):
        raise _which_column(table, f"{NO_LOG}, as no row has a number twice. It has", rolls)
    return always(lambda row: list(row) == sorted(row)) or always(lambda row: list(row)[::-1] == sorted(row))


def _totals(table: Table, numbers: Sequence[Column], formula: Column) -> list[Column]:
    """The one column that each row's formula could give. Among several, the header must name it."""

    def fits(column: Column) -> bool:
        pairs = zip(map(stated_roll, formula.cells), column.cells, strict=True)
        try:
            return (
                statistics.fmean(str(whole(cell)) in formula_odds(roll) for roll, cell in pairs if roll)
                > 0.95
            )
        except InputError:
            return True  # the formula is refused later, with its line

    fitting = list(numbers) if len(numbers) == 1 else list(filter(fits, numbers))
    for names in (_TOTAL_NAMES, ROLL_NAMES):
        if len(named := [column for column in fitting if is_named(column.name, names)]) == 1:
            return named
    if len(fitting) != 1 or (len(numbers) > 1 and fitting[0].distinct < 4):
        raise _which_column(
            table, f"the totals of {formula.title} are not clear. It has", numbers or [formula]
        )
    return fitting


def _likely_names(table: Table, columns: Sequence[Column], rolls: Sequence[Column]) -> list[Column]:
    """A column of a few words names the dice, unless it tells of the occasion or of the roll."""
    found = [c for c in columns if c not in rolls and c.is_full and may_name(c, _MIN_ROLLS_EACH)]
    found = [column for column in found if len(rolls) == 1 and not describes(column, rolls[0])]
    # One word may yet change, further down a long log.
    found = [column for column in found if column.distinct > 1 or (table.rest and len(found) == 1)]
    if len(found) > 1 or (found and found[0].distinct > _MAX_GUESSED_DICE):
        seen = " or ".join(column.sample for column in found[:2])
        raise table.refusal(
            f"{seen} may name the die. If it does, give --by {found[0].at + 1}. "
            f"If all is one die, give --column {rolls[0].at + 1}."
        )
    return found


def _which_column(table: Table, problem: str, columns: Sequence[Column]) -> InputError:
    seen = " and ".join(column.sample for column in columns[:3])
    advice = "If one column holds the rolls, name it with --column. Counts need a row for each face."
    return table.refusal(f"{problem} {seen}. {advice}")
