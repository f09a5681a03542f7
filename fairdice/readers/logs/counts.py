"""Tables of counts, down or across.

`3,12` may be a face with its count, or a numbered roll. It is a count where the header says so, or where
the die could not have rolled such numbers.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from fairdice.readers.logs.asked import USUAL_SIZES, Asked
from fairdice.readers.logs.columns import (
    COUNT_NAMES,
    FACE_NAMES,
    ROLL_NAMES,
    Column,
    is_named,
    whole,
    without_prefix,
)
from fairdice.readers.logs.dice import unevenness
from fairdice.readers.logs.labels import canonical
from fairdice.readers.logs.names import MAX_DICE, may_name
from fairdice.readers.logs.table import Table
from fairdice.readers.tabular.cells import Row, is_number, is_total

_SHARE_NAMES = ("percent", "percentage", "pct", "share", "proportion", "probability", "expected")


class Counts(NamedTuple):
    faces: Column
    columns: list[Column]  # one for each die
    names: Sequence[Column]  # of each row's die, where the faces are listed again for each


def find_counts(
    table: Table, columns: Sequence[Column], names: Sequence[Column], asked: Asked
) -> Counts | None:
    """None if the table holds rolls."""
    named = [c for c in columns if is_named(c.name, COUNT_NAMES) and not c.is_text]
    named *= any(
        2 * len(c.filled) > len(c.cells) or not c.filled for c in named
    )  # or it sums up a longer log
    # In a long log, "count" may only number the rows.
    named = [c for c in named if len(c.cells) <= 20 or not (c.is_numbering and c.values[0] <= 1 < c.distinct)]
    filled = [column for column in columns if column.filled and column not in named]
    guesses = [[c] for c in filled[:2] if not (names or c.is_whole) and (named or may_name(c, 2))]
    for grouping in (names, *guesses):
        groups = _rows_by_die(len(table.body), grouping)
        others = [column for column in filled if column not in grouping and not column.is_moment]
        # Among many columns, one may chance to hold each number once.
        if keys := [
            c
            for c in others
            if _lists_faces(c, groups)
            and (c is others[0] or (len(c.cells) > 3 and (c.name or len(others) < 4)))
        ]:
            break
    else:
        keys = others = [column for column in filled if not column.is_moment] * bool(named)
        grouping, groups = names, _rows_by_die(len(table.body), names)
    if named and not keys:
        raise table.refusal("there are counts but no faces. Add a column `face`.")
    if not keys or (table.rest and not named):
        return None
    key = min(keys, key=lambda c: (not is_named(c.name, FACE_NAMES), not _is_run(c, groups[0])))
    beside = [column for column in others if column is not key]
    counts = named or _without_working(key, list(filter(_may_count, beside)))
    is_run, shares = _is_run(key, groups[0]), list(filter(_is_share, beside))
    if not counts and (shares or is_named(key.name, ROLL_NAMES)) and (key.is_text or is_run):
        for column in (column for column in beside if not column.is_text):
            problem = f"{column.sample} holds shares, which do not say how many rolls were made."
            raise table.refusal(f"{problem} Give counts, under `face,count`.")
    for again in (c for c in beside if c.name and c.name == key.name and c.cells != key.cells):
        problem = f"the table seems to go on in column {again.at + 1}. Put its parts one below the other."
        raise table.refusal(problem)
    # Where each row has a name of its own, it is a list of things.
    is_likely = (is_run or key.is_text or (key is others[0] and len(counts) < 3)) and (
        is_named(key.name, FACE_NAMES)
        or not any(c.is_text and c.name and c.distinct == len(c.cells) for c in beside)
    )
    if named or (counts and is_likely and (bool(shares) or _are_counts(table, key, counts, groups, asked))):
        return Counts(key, counts, grouping)
    return None


def _rows_by_die(rows: int, names: Sequence[Column]) -> list[list[int]]:
    groups, name = defaultdict(list), ""
    for row in range(rows):
        name = "".join(column.cells[row].casefold() for column in names) or name
        groups[name].append(row)
    return list(groups.values())


def _numbers(key: Column, rows: Sequence[int]) -> list[int]:
    return [face for row in rows if (face := whole(without_prefix(key.cells[row]))) is not None]


def _is_run(key: Column, rows: Sequence[int]) -> bool:
    faces = _numbers(key, rows)
    return bool(faces) and min(faces) <= 2 and max(faces) - min(faces) < len(faces)


def _lists_faces(key: Column, groups: Sequence[Sequence[int]]) -> bool:
    """Each die has each once: as words, as rising numbers, or as 1 to N in any order."""
    if any(len({canonical(key.cells[row]) for row in rows}) < len(rows) for rows in groups):
        return False
    faces = _numbers(key, groups[0])
    is_ordered = faces == sorted(faces) or (len(faces) > 3 and _is_run(key, groups[0]))
    return len(groups[0]) > 1 and (key.is_text or (key.is_whole and is_ordered))


def _is_share(column: Column) -> bool:
    return "%" in column.name + column.filled[0] or is_named(column.name, _SHARE_NAMES)


def _may_count(column: Column) -> bool:
    is_natural = column.is_whole and min(column.values) >= 0
    return is_natural and len(column.values) >= sum(map(is_number, column.filled)) and not _is_share(column)


def _without_working(key: Column, columns: Sequence[Column]) -> list[Column]:
    """All but the faces again, and the columns that a statistics class works out from counts."""
    kept: list[Column] = []
    worked_out: list[Sequence[float]] = [key.values] if len(columns) > 1 else []
    for column in columns:
        mine, total = column.values, sum(column.values) or 1
        fitting = (other for other in worked_out if len(other) == len(mine))
        if not any(all(abs(a - b) <= 0.51 for a, b in zip(mine, other, strict=True)) for other in fitting):
            kept.append(column)
            shares = [100 * count / total for count in mine]
            worked_out += [shares, list(accumulate(mine)), [total / len(mine)] * len(mine)]
            worked_out.append(
                [sum(row) for row in zip(*(c.values for c in kept), strict=False)] * (len(kept) > 1)
            )
    return kept


def _are_counts(
    table: Table, key: Column, counts: Sequence[Column], groups: list[list[int]], asked: Asked
) -> bool:
    rows = max(map(len, groups))
    values = [value for column in counts for value in column.values]
    low, top = min(values), max(values) if rows <= 20 else min(max(c.values) for c in counts)
    if is_named(key.prefix or key.name, FACE_NAMES) and not (key.is_text and len(counts) > rows + 1):
        return True
    if any(is_named(c.name, ROLL_NAMES) and c.name.casefold() != "rolls" for c in counts):
        return False
    if key.is_text and (not key.prefix or len(counts) > 2):  # words may also label lines of rolls
        return len(counts) <= (3 if key.name else 1) and rows <= max(12, asked.faces or 0)
    if rows > 4 and _is_run(key, groups[0]) and min(_numbers(key, groups[0])) == 2:
        return True  # of totals: rolls are numbered from 0 or 1
    if asked.faces and asked.top:
        if rows > asked.faces or top > asked.top or 4 * rows < 3 * asked.faces:
            return rows <= asked.faces and top > asked.top
    elif top > 100 or rows > 20 or (rows > 12 and rows not in USUAL_SIZES):
        return top > 100
    elif (1 - (low - 1) / max(top, 1)) ** len(values) < 0.0005:
        return True  # a die would have rolled a low number too
    elif top > 20 and all(unevenness(sorted(c.values)[:-1])[1] > 0.001 for c in counts):
        return True  # too alike to be a d100's rolls
    elif len(values) >= 30 and all(unevenness(c.values)[1] < 0.05 for c in counts):
        return False  # too unlike to be any die's counts
    if table.has_dashes and 3 * low > top:
        table.notes.append(f"It may also be {rows} numbered rolls. If so, head the columns `number,result`.")
        return True
    raise table.refusal(
        f"{counts[0].sample} may be the counts of {rows} faces, or {rows} numbered rolls. "
        "Head the columns `face,count` or `number,result`."
        + f" For counts, --faces {rows} does too."
        * (top > rows and not asked.faces)
    )


def turned_upright(table: Table) -> Table | None:
    """A table with a row of faces above a row of counts for each die, turned to have a row for each face."""
    if table.rest or len(table.head) > MAX_DICE:
        return None
    has_words = table.header is not None and len(table.body) == 1 and len(table.header.cells) > 1
    is_header = table.header and (has_words or sum(bool(re.match(r"\d", c)) for c in table.header.cells) > 3)
    faces = table.header if table.header and is_header else table.head[0]
    counts = [row for row in table.body if row is not faces]
    if not counts or any(len(row.cells) > len(faces.cells) for row in counts):
        return None
    labelled = not is_number(counts[0].cells[0])
    places = [at for at, c in enumerate(faces.cells) if at >= labelled and not is_total(Row(0, (c,)))]
    numbers = [whole(without_prefix(faces.cells[at])) for at in places]
    is_run = len(numbers) > 3 and any(numbers == list(range(n, n + len(numbers))) for n in (0, 1, 2))
    is_words = has_words and not any(is_named(cell, ROLL_NAMES) for cell in faces.cells[labelled:])
    if not (is_run or is_words) or (table.header and table.header is not faces and not labelled):
        return None
    names = [row.cells[0] if labelled else f"line {row.line}" for row in counts]
    # The corner heads the faces, where it does not head the dice.
    header = Row(faces.line, (faces.cells[0] if labelled else "", *names))
    rows = [
        Row(counts[0].line, (without_prefix(faces.cells[at]), *(row.cell(at) for row in counts)))
        for at in places
    ]
    return replace(table, header=header, head=rows, form="a row of faces, with counts below them")
