"""A set from the rows of a file: a die a line, a die a column, a face a line, or a word."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, takewhile
from typing import NamedTuple

from fairdice.errors import InputError
from fairdice.files import PathLike
from fairdice.readers.set_labels import as_word, is_numeric, player_from_cells, tokens
from fairdice.readers.tabular import Row
from fairdice.readers.text import bad_line
from fairdice.sets.labelled import MAX_FACES, MAX_PLAYERS, LabelledSet, Player, letter

_DIE = re.compile(r"(die|dice|name|player|colou?r)s?([ _](name|id|no\.?))?", re.IGNORECASE)
_FACE = re.compile(r"((face|side|label|value|number)s?|[fsv](?=\d))[ _#.]*\d*", re.IGNORECASE)
_INDEX = re.compile(r"|#|no\.?|index|id|row|unnamed: 0|(face|side)([ _](no\.?|number))?", re.IGNORECASE)
_ASIDE = re.compile(r"((grand |sub)?total|sum|mean|average|note|comment|remark)s?:?", re.IGNORECASE)


class _Entry(NamedTuple):
    """One player, as found."""

    line: int
    name: str
    cells: list[str]


def set_from_rows(rows: list[Row], path: PathLike) -> LabelledSet:
    if not any(rows[0].cells[:1]):  # a table that does not start in the first column
        margin = min(sum(1 for _ in takewhile("".__eq__, row.cells)) for row in rows)
        rows = [Row(row.line, row.cells[margin:]) for row in rows]
    above = list(takewhile(_is_heading, rows))
    body, notes = rows[len(above) :], []
    if not body:
        return _word(rows, path)
    if _is_numbered_header(body[0]):
        header, body = body[0], body[1:]
    else:
        header = above.pop() if above and _heads(above[-1], body) else Row(0, ())
    notes += [f"Line {row.line} was read as a title." for row in above]
    if _ASIDE.fullmatch(_split_name(body[-1].cells)[0] if body else ""):
        notes.append(f"Line {body.pop().line} was read as a total, not as labels.")
    for column, name in reversed(list(enumerate(header.cells))):
        if _ASIDE.fullmatch(name):
            notes.append(f"The column {name!r} was left out.")
            header, *body = (_without(row, column) for row in (header, *body))
    entries = list(_entries(header, body, path))
    players = _players(entries, path)
    try:
        return LabelledSet(players, notes=(*notes, *_odd_one_out(entries, players)))
    except InputError as error:
        raise bad_line(path, rows[-1].line, error) from error


def _split_name(cells: tuple[str, ...]) -> tuple[str, list[str]]:
    """A line's name, which ends at a colon or before its first number, and its other cells."""
    for column, cell in enumerate(cells[:4]):
        if mark := re.search("[:=]", cell):
            name, rest = " ".join((*cells[:column], cell[: mark.start()])), cell[mark.end() :].strip()
            return name.strip(), [*filter(None, [rest]), *cells[column + 1 :]]
    words = list(takewhile(lambda cell: not all(map(_is_label, tokens(cell))), cells[:-1] or cells))
    if len(words) > 1 and not any(map(str.isdigit, "".join(words[1:]))):
        return " ".join(words), list(cells[len(words) :])
    if (spaced := re.fullmatch(r"([^\W\d]+) +([-\d{\[(].*)", cells[0])) and len(tokens(spaced[2])) > 1:
        return spaced[1], [spaced[2], *cells[1:]]
    return (cells[0], list(cells[1:])) if words and cells[0][0].isalpha() else ("", list(cells))


def _is_label(token: str) -> bool:
    return token == "+" or is_numeric(token)


def _is_heading(row: Row) -> bool:
    """A title or a header: what follows its name is mostly words. A mistyped die is not one."""
    found = [token for cell in _split_name(row.cells)[1] for token in tokens(cell)]
    numbered_names = all(re.fullmatch(r"\D+\d*", cell) for cell in row.cells if cell)
    mostly_words = 2 * sum(token[0].isdigit() and is_numeric(token) for token in found) < len(found)
    return not found or (numbered_names and ":" not in row.cells[0]) or (mostly_words and found[0][0] != "-")


def _is_numbered_header(row: Row) -> bool:
    first, *numbers = row.cells
    counted = [[str(number) for number in range(start, start + len(numbers))] for start in (0, 1)]
    return bool(_DIE.fullmatch(first) or _INDEX.fullmatch(first)) and len(numbers) > 1 and numbers in counted


def _heads(row: Row, body: list[Row]) -> bool:
    """Whether the last row above the labels names their columns."""
    if any(_FACE.fullmatch(cell) for cell in row.cells[1:2]):
        return True
    fitting = sum(len(below.cells) <= len(row.cells) and ":" not in below.cells[0] for below in body)
    return len(row.cells) > 1 and 2 * fitting >= len(body)


def _without(row: Row, column: int) -> Row:
    return Row(row.line, tuple(_trimmed([*row.cells[:column], *row.cells[column + 1 :]])))


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _entries(header: Row, body: list[Row], path: PathLike) -> Iterator[_Entry]:
    body = [row for row in body if row.cells and row.cells != header.cells]
    owner = next((column for column, cell in enumerate(header.cells) if _DIE.fullmatch(cell)), None)
    faces = [column for column, cell in enumerate(header.cells) if _FACE.fullmatch(cell)]
    owners = [row.cell(owner or 0) for row in body]
    if owner is not None and faces and len(header.cells) <= 4 and len(set(owners)) < len(owners):
        yield from _face_a_line(header, body, owner, faces, path)
    elif owner is not None and (faces or owner == 0) and not re.search(r"\d", header.cell(owner)):
        if owner > 1 or (owner and not _INDEX.fullmatch(header.cell(0))):
            raise bad_line(
                path, header.line, "the dice's names must be in the first column. Move them there."
            )
        yield from (_Entry(row.line, row.cell(owner), list(row.cells[owner + 1 :])) for row in body)
    elif (
        header.cells and len(faces) < 2 and not _FACE.fullmatch(header.cell(1)) and _is_upright(header, body)
    ):
        yield from _die_a_column(header, body, path)
    else:
        indexed = bool(header.cells) and not header.cells[0]
        for row in body:
            name, cells = (row.cells[0], list(row.cells[1:])) if indexed else _split_name(row.cells)
            yield _Entry(row.line, name, cells)


def _is_upright(header: Row, body: list[Row]) -> bool:
    if _INDEX.fullmatch(header.cell(0)):
        return bool(header.cell(0)) or not header.cell(1).isdigit()
    return not all(_split_name(row.cells)[0] for row in body)


def _face_a_line(header: Row, body: list[Row], owner: int, faces: list[int], path: PathLike) -> list[_Entry]:
    column = next((column for column in faces if not _INDEX.fullmatch(header.cells[column])), faces[0])
    entries: dict[str, _Entry] = {}
    for row in body:
        _check_width(row, header, path)
        if not row.cell(owner):
            raise bad_line(path, row.line, "the die's name is blank. Name it on every line.")
        _check_cell(row, column, row.cell(owner), path)
        entry = entries.setdefault(row.cell(owner).casefold(), _Entry(row.line, row.cell(owner), []))
        entry.cells.append(row.cell(column))
    return list(entries.values())


def _die_a_column(header: Row, body: list[Row], path: PathLike) -> Iterator[_Entry]:
    if len(header.cells) > MAX_PLAYERS + 1:
        raise bad_line(path, header.line, f"it names more than the limit of {MAX_PLAYERS} dice. Use fewer.")
    for row in body:
        _check_width(row, header, path)
    for column in range(bool(_INDEX.fullmatch(header.cells[0])), len(header.cells)):
        cells = _trimmed([row.cell(column) for row in body])
        for row in body[: len(cells)]:
            _check_cell(row, column, header.cells[column], path)
        yield _Entry(header.line, header.cells[column], cells)


def _check_width(row: Row, header: Row, path: PathLike) -> None:
    if len(row.cells) > len(header.cells):
        problem = (
            f"it has {len(row.cells)} cells, but the header on line {header.line} has {len(header.cells)}."
        )
        raise bad_line(path, row.line, f"{problem} Remove the extra ones, or name their columns.")


def _check_cell(row: Row, column: int, name: str, path: PathLike) -> None:
    """Refuse a bad label on its own line, not on the line that names its die."""
    if not row.cell(column):
        raise bad_line(path, row.line, f"{name}'s label is blank. Fill it in, or close the gap.")
    if not row.cell(column).isdecimal() and row.cell(column) != "+":
        _player(_Entry(row.line, name, [row.cell(column)]), path)


def _player(entry: _Entry, path: PathLike) -> Player:
    try:
        return player_from_cells(entry.name[:60], entry.cells)
    except InputError as error:
        raise bad_line(path, entry.line, error) from error


def _players(entries: list[_Entry], path: PathLike) -> tuple[Player, ...]:
    players: dict[str, Player] = {}
    for number, entry in enumerate(entries):
        player = _player(entry._replace(name=entry.name or letter(number)), path)
        if player.name in players:
            problem = f"two dice are named {player.name!r}. Give each its own name, ending in a colon."
            raise bad_line(path, entry.line, problem)
        players[player.name] = player
        if number == MAX_PLAYERS or sum(each.size for each in players.values()) > MAX_FACES:
            limits = f"{MAX_PLAYERS} players and {MAX_FACES:,} faces"
            raise bad_line(path, entry.line, f"the set passes the limit of {limits} here. Use a smaller one.")
    return tuple(players.values())


def _odd_one_out(entries: list[_Entry], players: tuple[Player, ...]) -> Iterator[str]:
    """Sizes may differ, but one die that differs from all the rest is often a slip."""
    usual, count = Counter(player.size for player in players).most_common(1)[0] if players else (0, 0)
    for entry, player in zip(entries, players, strict=True):
        if player.size != usual and (
            player.size == 1 or (count == len(players) - 1 and abs(player.size - usual) < 3)
        ):
            yield f"Line {entry.line}: {player.name} has {player.size} labels, not {usual}. Is that meant?"


def _word(rows: list[Row], path: PathLike) -> LabelledSet:
    """The last rows, if they are a word; any above them are titles."""
    texts = ["".join(row.cells).rpartition(":")[2].casefold() for row in rows]
    alphabet = set(texts[-1]) | {" "}
    _, tail = next(groupby(reversed(texts), key=lambda text: set(text) <= alphabet or bool(as_word(text))))
    start = len(rows) - len(list(tail))
    try:
        word = as_word("".join(texts[start:]))
    except InputError as error:
        raise bad_line(path, rows[start].line, error) from error
    if word is None:
        raise bad_line(
            path, rows[-1].line, "no labels were found. Write a die a line, as in 'Red: 1, 8, 11'."
        )
    return replace(word, notes=tuple(f"Line {row.line} was read as a title." for row in rows[:start]))
