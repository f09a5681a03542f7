"""A set from the rows of a file, in one of four layouts.

With no header, each line is a die. Under a header, a column named for the die makes each row a die, or a
face if the names repeat. Under any other header, each column is a die.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from fairdice.errors import InputError
from fairdice.files import PathLike
from fairdice.readers.sets.labels import (
    ends_a_name,
    is_heading,
    labels_in,
    player_from_cells,
    split_name,
    tokens,
    told_apart,
    unescaped,
)
from fairdice.readers.tabular.cells import is_total, passed_over
from fairdice.readers.tabular.rows import Row
from fairdice.readers.text import at_line, bad_line
from fairdice.sets.labelled import MAX_FACES, MAX_PLAYERS, LabelledSet, Player, letter

# What columns are called.
DIE = re.compile(r"(die|dice|name|player|colou?r)s?([ _](name|id|no\.?))?", re.IGNORECASE)
_FACE = re.compile(r"((face|side|label|value|number)s?|[fsv](?=\d))[ _#.]*\d*", re.IGNORECASE)
INDEX = re.compile(r"|#|no\.?|index|id|row|unnamed: 0|(face|side)([ _](no\.?|number))?", re.IGNORECASE)
_ASIDE = re.compile(r"((grand |sub)?total|sum|mean|average|note|comment|remark)s?:?", re.IGNORECASE)

# A bullet, or a list's number or letter. A dash that touches its number is a minus sign.
_LIST_MARK = re.compile(r"([^\w\s]+|\(?(\d\d?|[a-zA-Z])[.)])( +|$)|[^\w\s\-−–+.,({\['\"\\=#]+")
_WORDS_AND_NUMBER = re.compile(r"(.*?[^\W\d]\S*) +([-\d{\[(].*)")


class _Entry(NamedTuple):
    """One player, as found."""

    line: int
    name: str
    cells: list[str]


def set_from_rows(rows: list[Row], path: PathLike) -> LabelledSet:
    margin = min(len(list(takewhile("".__eq__, row.cells))) for row in rows)
    titles, header, body = _split(_unlisted([Row(row.line, row.cells[margin:]) for row in rows]))
    if not body:
        raise bad_line(
            path, rows[-1].line, "no labels were found. Write a die a line, as in 'Red: 1, 8, 11'."
        )
    totals = [body.pop()] if is_total(body[-1]) else []
    notes = passed_over(titles + totals)
    for column in [column for column, name in enumerate(header.cells) if _ASIDE.fullmatch(name)][:9][::-1]:
        notes.append(f"The column {header.cells[column]!r} was left out.")
        header, *body = (_without_column(row, column) for row in (header, *body))
    body = [row for row in body if row.cells and row.cells != header.cells]
    entries = _under(header, body, path) if header.cells else _die_a_line(body[: MAX_PLAYERS + 1], path)
    players = _players(entries, path)
    if not header.cells and not ends_a_name(body[0].cells) and _WORDS_AND_NUMBER.fullmatch(entries[0].name):
        notes.append(
            f"The number in {entries[0].name[:40]!r} was read as part of its name, and not as a label."
        )
    with at_line(path, rows[-1].line):
        if len(players) > 1 and all(player.size == 1 for player in players):
            raise InputError("every die has only one label. Write a die a line, as in 'Red: 1, 8, 11'.")
        return LabelledSet(players, notes=(*notes, *_odd_ones_out(entries, players)))


def _unlisted(rows: list[Row]) -> list[Row]:
    """Without bullets or numbering, if every line of labels has them. `1. 5. 9.` are all labels."""
    rests = {}
    for row in (row for row in rows if not is_heading(row)):
        mark = _LIST_MARK.match(row.cells[0])
        if (
            not mark
            or mark[0] == "".join(row.cells)
            or all(token.endswith(".") for cell in row.cells for token in tokens(cell))
        ):
            return rows
        rests[row] = Row(row.line, (*filter(None, [row.cells[0][mark.end() :]]), *row.cells[1:]))
    return [rests.get(row, row) for row in rows]


def _split(rows: list[Row]) -> tuple[list[Row], Row, list[Row]]:
    """The titles, the header, and the rows below it. A header names its columns, or is as wide as they."""
    headings, no_header = len(list(takewhile(is_heading, rows))), Row(0, ())
    if headings == len(rows):
        return rows, no_header, []
    first, *numbers = rows[headings].cells
    if (DIE.fullmatch(first) or INDEX.fullmatch(first)) and len(numbers) > 1 and _counts(numbers):
        return rows[:headings], rows[headings], rows[headings + 1 :]
    widths = sorted(MAX_FACES if ":" in row.cells[0] else len(row.cells) for row in rows[headings:])
    above = [(number, row.cells) for number, row in enumerate(rows[:headings]) if len(row.cells) > 1]
    named = [number for number, cells in above if any(map(_FACE.fullmatch, cells[1:]))]
    wide = [number for number, cells in above if len(cells) >= widths[(len(widths) - 1) // 2]]
    for number in named + wide:
        return rows[:number], rows[number], rows[number + 1 :]
    return rows[:headings], no_header, rows[headings:]


def _counts(cells: list[str]) -> bool:
    """Whether they count up from 0 or from 1."""
    return any(cells == [str(start + step) for step in range(len(cells))] for start in (0, 1))


def _under(header: Row, body: list[Row], path: PathLike) -> list[_Entry]:
    owner = next((column for column, name in enumerate(header.cells) if DIE.fullmatch(name)), None)
    faces = [column for column, name in enumerate(header.cells) if _FACE.fullmatch(name)]
    if owner is not None and (faces or owner == 0):
        labels = [column for column in faces if not INDEX.fullmatch(header.cells[column])] or faces[:1]
        repeated = len({row.cell(owner) for row in body}) < len(body)
        if repeated and len(labels) == 1 and any(len(tokens(row.cell(labels[0]))) < 2 for row in body):
            return _face_a_line(header, body, owner, labels[0], path)
        indexed = owner > 0 and bool(INDEX.fullmatch(header.cells[0]))
        return [_Entry(r.line, r.cell(owner), list(_without_column(r, owner).cells[indexed:])) for r in body]
    across = _FACE.fullmatch(header.cell(1)) or (not header.cell(0) and header.cell(1).isdigit())
    if not across and (INDEX.fullmatch(header.cells[0]) or not all(split_name(r.cells)[0] for r in body)):
        return _die_a_column(header, body, path)
    if not header.cells[0]:
        return [_Entry(row.line, row.cells[0], list(row.cells[1:])) for row in body]
    return _die_a_line(body[: MAX_PLAYERS + 1], path)


def _die_a_line(body: list[Row], path: PathLike) -> list[_Entry]:
    """A colon ends a name. Without one, only the other lines can tell a name's number from a label."""
    entries = [_Entry(row.line, *split_name(row.cells)) for row in body]
    loose = [entry for entry, row in zip(entries, body, strict=True) if not ends_a_name(row.cells)]
    joined = [match for entry in loose if (match := _WORDS_AND_NUMBER.fullmatch(entry.name))]
    if len(joined) == len(body) == len({match[1].casefold() for match in joined}):  # Red 1, 8 and Blue 2, 7
        return [_Entry(e.line, m[1], [m[2], *e.cells]) for e, m in zip(entries, joined, strict=True)]
    for entry in loose:
        if entry.name and not all(other.name for other in entries):
            problem = f"{entry.name[:40]!r} is not a label, and other dice have no name."
            raise bad_line(path, entry.line, f"{problem} Correct it, or end a name with a colon.")
    if len(loose) == len(body) > 1 and (doubt := _first_number_in_doubt(entries, joined)):
        problem = f"the {doubt[:40]} may be a label, or only what marks the line."
        raise bad_line(path, body[-1].line, f"{problem} Begin each line with a name and a colon.")
    return entries


def _first_number_in_doubt(entries: list[_Entry], joined: list[re.Match[str]]) -> str:
    """The last line's, if it counts neither as a name nor as a label for certain.

    Most sets use each number from 1 up once. A reading is in doubt if only the other gives that.
    """

    def is_whole(labels: list[str]) -> bool:
        return _counts(sorted(labels, key=lambda label: (len(label), label)))

    lines = [[token for cell in entry.cells for token in tokens(cell)] for entry in entries]
    if not all(lines):
        return ""
    firsts, rest = [line[0] for line in lines], [token for line in lines for token in line[1:]]
    if joined:  # Die 1, 1, 8 and Die 2, 2, 7
        numbers = [match[2] for match in joined]
        distinct = len({entry.name for entry in entries}) == len(entries)
        return numbers[-1] if is_whole(numbers + firsts + rest) or not distinct else ""
    if len({entry.name for entry in entries}) > 1:
        return ""
    numbered = _counts(firsts) and not is_whole(firsts + rest) and (entries[0].name or is_whole(rest))
    dashed = all(first[0] == "-" for first in firsts) and is_whole([first[1:] for first in firsts] + rest)
    return firsts[-1] if numbered or dashed else ""


def _face_a_line(header: Row, body: list[Row], owner: int, labels: int, path: PathLike) -> list[_Entry]:
    entries: dict[str, _Entry] = {}
    for row in body:
        if not (name := row.cell(owner)):
            raise bad_line(path, row.line, "the die's name is blank. Name it on every line.")
        key = re.sub(r"\W", "", name).casefold() or name
        entries.setdefault(key, _Entry(row.line, name, [])).cells.append(
            _cell(header, row, labels, name, path)
        )
    for entry in entries.values():
        if len(entry.cells) == 1:
            raise bad_line(path, entry.line, f"no other line names {entry.name[:40]!r}. Check its spelling.")
    return list(entries.values())


def _die_a_column(header: Row, body: list[Row], path: PathLike) -> list[_Entry]:
    if len(header.cells) > MAX_PLAYERS + 1:
        raise bad_line(path, header.line, f"it names more than the limit of {MAX_PLAYERS} dice. Use fewer.")
    entries = []
    for column, name in list(enumerate(header.cells))[bool(INDEX.fullmatch(header.cells[0])) :]:
        last = column == len(header.cells) - 1
        used = [at for at, row in enumerate(body, 1) if row.cell(column) or (last and row.cells[column:])]
        cells = [_cell(header, row, column, name, path) for row in body[: max(used, default=0)]]
        entries.append(_Entry(header.line, name, cells))
    return entries


def _cell(header: Row, row: Row, column: int, name: str, path: PathLike) -> str:
    """A bad label is refused on its own line, not on the line that names its die."""
    cell = row.cell(column)
    if len(row.cells) > len(header.cells):
        problem = (
            f"it has {len(row.cells)} cells, but the header on line {header.line} has {len(header.cells)}"
        )
        raise bad_line(path, row.line, f"{problem}. Remove the extra ones, or name their columns.")
    if not cell:
        raise bad_line(path, row.line, f"{name[:40]}'s label is blank. Fill it in, or close the gap.")
    if not cell.isdecimal():
        with at_line(path, row.line):
            for token in set(tokens(cell)) - {"+"}:
                labels_in(token)
    return cell


def _without_column(row: Row, column: int) -> Row:
    cells = [*row.cells[:column], *row.cells[column + 1 :]]
    while cells and not cells[-1]:
        cells.pop()
    return Row(row.line, tuple(cells))


def _players(entries: list[_Entry], path: PathLike) -> tuple[Player, ...]:
    players: list[Player] = []
    for number, entry in enumerate(entries):
        with at_line(path, entry.line):
            players.append(player_from_cells(unescaped(entry.name)[:60] or letter(number), entry.cells))
            if number == MAX_PLAYERS or sum(each.size for each in players) > MAX_FACES:
                limits = f"{MAX_PLAYERS} players and {MAX_FACES:,} faces"
                raise InputError(f"the set passes the limit of {limits} here. Use a smaller one.")
    return told_apart(players)


def _odd_ones_out(entries: list[_Entry], players: tuple[Player, ...]) -> Iterator[str]:
    """Sizes may differ, but a die a face or two off all the rest is often a slip."""
    for usual, count in Counter(player.size for player in players).most_common(1):
        for entry, player in zip(entries, players, strict=True):
            nearly = count == len(players) - 1 and abs(player.size - usual) < 3
            if player.size != usual and (nearly or player.size == 1):
                yield f"Line {entry.line}: {player.name} is a d{player.size}, not a d{usual}. Is that meant?"
