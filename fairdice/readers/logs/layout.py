"""Where the rolls are in a log: in columns, many to a line, or as faces with their counts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from fairdice.errors import InputError, unknown_name
from fairdice.files import PathLike
from fairdice.readers.logs.columns import (
    COUNT_NAMES,
    FACE_NAMES,
    Column,
    choices,
    columns_of,
    is_named,
    stated_dice,
    without_totals,
)
from fairdice.readers.logs.counts import Known, find_counts, may_be_either
from fairdice.readers.logs.dice_columns import only_dice, refuse_fixed_totals
from fairdice.readers.logs.header import find_start, is_sum_of
from fairdice.readers.logs.names import likely_names, possible_names, sure_names
from fairdice.readers.tabular.cells import column_name, is_total
from fairdice.readers.tabular.rows import Row
from fairdice.readers.text import at_line, bad_line

_SMALLER_DIE = 1e-6  # a column this unlikely to have missed the top faces by luck is of a smaller die


@dataclass(frozen=True)
class Asked:
    """What the user said."""

    die: Known = field(default_factory=Known)
    column: str | None = None  # of the rolls or the counts; or a die's name
    by: str | None = None  # the column that names the die


@dataclass(frozen=True)
class Layout:
    columns: tuple[Column, ...]  # of rolls or of counts, one for each die; none if every cell is a roll
    face: Column | None = None  # lists the faces, if `columns` hold counts
    die: Column | None = None  # names each row's die
    skip: int = 0  # labels before the rolls, where every cell is one
    width: int = 1  # a number beyond this many columns is a mistake
    above: Sequence[Row] = ()  # the titles and the header
    header: Row | None = None
    total_line: int = 0
    unused: tuple[Column, ...] = ()
    wanted: str | None = None  # the one die that was asked for, by name
    notes: tuple[str, ...] = ()  # of another reading that is not ruled out

    def __str__(self) -> str:
        names = f", with each die named in {self.die.title}" if self.die else ""
        if not self.columns:
            return f"rolls, many to a line{names or ', all of one die'}"
        places = ", ".join(column.title.removeprefix("column ") for column in self.columns[:6])
        places = f"column{'s' * (len(self.columns) > 1)} {places}{', ...' * (len(self.columns) > 6)}"
        if self.face:
            return f"counts in {places}, of the faces in {self.face.title}{names}"
        return f"rolls in {places}{names}" if self.width > 1 else "rolls, one after another"


def find_layout(
    head: Sequence[Row], path: PathLike, asked: Asked, is_all: bool, start: int | None = None
) -> Layout:
    """The layout that a log's first rows show. `start` is the number of header rows, where that is known."""
    if start is None:
        with at_line(path, head[0].line):
            start, header = find_start(head, asked.die.faces)
    else:
        header = head[0] if start else None
    body = [row for row in head[start:] if not is_total(row) and not (header and row.cells == header.cells)]
    if not body:
        raise bad_line(path, head[-1].line, "there are no rolls below this line. Add one roll a line.")
    total_line = body.pop().line if is_all and is_sum_of(body[-1], body[:-1]) else 0
    width = max(len(header.cells) if header else 0, Counter(len(r.cells) for r in body).most_common(1)[0][0])
    every = columns_of(body, header, width)
    with at_line(path, (header or body[0]).line):
        _refuse_unfilled(every, head[start - 1] if start else None, asked)
        layout = _choose(every, body, asked, is_all)
        refuse_fixed_totals(layout.columns)
    if is_all and len(every) == 2 and asked.column is None:
        layout = replace(layout, notes=_other_reading(layout, every, asked.die))
    used = (*layout.columns, layout.face, layout.die)
    unused = tuple(c for c in every if c.filled and c not in used and (layout.columns or c.at < layout.skip))
    return replace(
        layout, width=width, above=head[:start], header=header, total_line=total_line, unused=unused
    )


def _other_reading(layout: Layout, every: Sequence[Column], known: Known) -> tuple[str, ...]:
    key, values = every
    if layout.columns != (values,) or not may_be_either(key, values, known):
        return ()
    rows = len(key.cells)
    if layout.face:
        return (f"It may also be {rows} numbered rolls. If so, head the columns `number,result`.",)
    return (f"It may also be the counts of {rows} faces. If so, head the columns `face,count`.",)


def _refuse_unfilled(every: Sequence[Column], above: Row | None, asked: Asked) -> None:
    """A form whose rows are numbered, but hold nothing else yet."""
    filled = [column for column in every if any(column.cells) or is_named(column.name, COUNT_NAMES)]
    is_wider = len(every) > 1 or (above is not None and len(above.cells) > 1)
    if is_wider and len(filled) == 1 and asked.column is None:
        [only] = filled
        if only.is_index and only.distinct == len(only.cells):
            raise InputError(f"{only.title} only numbers the rows, and the rest are empty. Fill them in.")


def _choose(every: Sequence[Column], body: Sequence[Row], asked: Asked, is_all: bool) -> Layout:
    columns = [column for column in every if any(column.cells) or is_named(column.name, COUNT_NAMES)]
    if not columns:
        raise InputError("the first columns are all empty. Move the rolls to the left.")
    by = None if asked.by is None else _asked_column(asked.by, every)
    if asked.column is not None and _find_column(asked.column, every) is None:
        layout = _choose(every, body, replace(asked, column=None), is_all) if len(columns) > 1 else None
        if layout and layout.die:
            return replace(layout, wanted=asked.column)
    chosen = None if asked.column is None else _asked_column(asked.column, every)
    if len(columns) == 1:
        if is_named(columns[0].name, COUNT_NAMES):
            raise InputError("there are counts but no faces. Give the two columns `face,count`.")
        return Layout((chosen or columns[0],))
    die = by or sure_names([column for column in columns if column is not chosen])
    return (is_all and _as_counts(columns, asked.die, die, chosen)) or _as_rolls(columns, body, die, chosen)


def _as_counts(
    columns: Sequence[Column], known: Known, die: Column | None, chosen: Column | None
) -> Layout | None:
    for names in [die] if die else [None, *(c for c in possible_names(columns, 2) if c.distinct > 1)]:
        if len(columns) > 1 + bool(names) and (found := find_counts(columns, known, names)):
            face, counts = found
            return Layout(tuple(counts) if chosen in (None, face) else (chosen,), face, names)
    faces = [column for column in columns if is_named(column.name, FACE_NAMES)]
    counts = [
        c for c in columns if is_named(c.name, COUNT_NAMES) and not (c.is_index and c.values[:2] == [1, 2])
    ]
    # A face that is listed twice is reported as the rows are read.
    return Layout((counts[0],), faces[0], die) if faces and counts and chosen is not counts[0] else None


def _as_rolls(
    columns: Sequence[Column], body: Sequence[Row], die: Column | None, chosen: Column | None
) -> Layout:
    if chosen:
        return Layout((chosen,), die=die)
    others = [column for column in columns if column is not die]
    is_bare = not any(column.name for column in columns)
    if is_bare and (grid := _as_grid(columns, body)):
        return replace(grid, die=die) if die and die.at < grid.skip else grid
    numeric = [column for column in others if column.is_whole]
    found = without_totals([column for column in numeric if not column.is_index])
    if not found and len(numeric) == 1 and (len(body) < 10 or numeric[0].distinct < len(body) / 3):
        found = [] if _word_columns(others) and len(body) >= 10 else numeric
    if not found and len(body) > 20:  # a log that was sorted by its rolls
        found = [c for c in numeric if is_named(c.name, FACE_NAMES) and c.values == sorted(c.values)]
        found = [] if _word_columns(others) else [c for c in found if c.distinct < len(body) / 2]
    named = [c for name in FACE_NAMES for c in found if is_named(c.name, (name,))]
    if (
        named
        and (len(named) == 1 or named[0].name != named[1].name)
        and not any(stated_dice(c.name) for c in found)
    ):
        found = named[:1]
    words = _word_columns(others)
    if not found or (all(column.is_constant for column in found) and not named and not is_bare):
        is_stated = any(stated_dice(column.name) for column in found)
        found = (
            found if is_stated else [c for c in words if is_named(c.name, FACE_NAMES)][:1] or words or found
        )
        if (
            len(found) > 1
            and len({frozenset(map(str.casefold, c.filled)) for c in found}) > 1
            and not is_stated
        ):
            raise _which_column(found)
    found = _without_constants(found)
    if not found:
        raise _which_column(others)
    if len(found) > 1 and all(column.is_whole for column in found):
        found = only_dice(found)
    return Layout(tuple(found), die=die or (likely_names(others, found[0]) if len(found) == 1 else None))


def _word_columns(columns: Sequence[Column]) -> list[Column]:
    """Those that may be results in words or signs."""
    return [
        column
        for column in columns
        if column.is_text and 1 < column.distinct <= max(len(column.filled) / 2, 2)
    ]


def _without_constants(found: Sequence[Column]) -> list[Column]:
    """A number that never changes is a setting, such as the year, unless a die could show it."""
    varied = [column for column in found if not column.is_constant or stated_dice(column.name)]
    if not varied:
        return list(found) if len(found) == 1 else []
    top = max((value for column in varied for value in column.values), default=0)
    for column in found:
        if column not in varied and column.values and 1 <= column.values[0] <= top:
            raise InputError(
                f"{column.title} is always {column.values[0]}: it may be a loaded die, or no die at all. "
                f"Choose the rolls with --column: {choices(found)}."
            )
    return varied


def _as_grid(columns: Sequence[Column], body: Sequence[Row]) -> Layout | None:
    """With no header, many results to a line are of one die, or of the die that the line's label names."""
    first, rest = columns[0], columns[1:]
    alphabet = {cell.casefold() for column in rest for cell in column.filled}
    shared = sum(cell.casefold() in alphabet for cell in first.filled)
    is_numbers = all(column.is_whole and not (column.is_index and len(body) > 9) for column in rest)
    size = sum(len(column.filled) for column in rest)
    is_sentence = rest[-1].is_whole and all(c.is_constant and c.is_text for c in columns[:-1])
    is_words = (
        not is_numbers
        and not is_sentence
        and len(alphabet) <= size / 2
        and len(_word_columns(rest)) >= (len(body) > 9) * len(rest)
    )
    if not is_numbers and not (is_words and not any(column.is_index for column in rest[: len(body) // 10])):
        return None
    if is_numbers:
        is_counter = first.is_index and (
            len(body) > 9 or first.values == list(range(1, max(len(body), 4) + 1))
        )
        is_label = is_counter or not first.is_whole or all(cell[-1] in ":." for cell in first.filled)
    else:
        is_label = 2 * shared < len(first.filled)
    rolls = rest if is_label else columns
    if len(rolls) < 3 and (is_numbers or is_label) and len(body) > 1:
        return None
    if is_numbers:
        top = max(max(column.values) for column in rolls)
        chances = ((max(*c.values, 1) / max(top, 1)) ** len(c.values) for c in rolls)
        if any(chance < _SMALLER_DIE / len(rolls) for chance in chances):
            return None
    names = is_label and first.is_text and bool(possible_names([first], 1))
    return Layout((), die=first if names else None, skip=first.at + 1 if is_label else 0)


def _which_column(columns: Sequence[Column]) -> InputError:
    return InputError(f"the rolls could be in any of the columns {choices(columns)}. Name one with --column.")


def _find_column(name: str, columns: Sequence[Column]) -> Column | None:
    by_name = (c for c in columns if c.name and column_name(c.name) == column_name(name))
    return next(by_name, None) or next((c for c in columns if str(c.at + 1) == name.strip()), None)


def _asked_column(name: str, columns: Sequence[Column]) -> Column:
    if found := _find_column(name, columns):
        return found
    raise unknown_name("column", name, [column_name(c.name) or str(c.at + 1) for c in columns[:20]])
