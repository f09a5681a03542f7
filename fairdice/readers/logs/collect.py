"""Goes through a log's rows, a batch at a time, and gathers each die's results."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat, zip_longest

from fairdice.readers.logs.asked import Asked, Unclear
from fairdice.readers.logs.columns import (
    COUNT_NAMES,
    FACE_NAMES,
    ROLL_NAMES,
    Column,
    is_named,
    whole,
    without_prefix,
)
from fairdice.readers.logs.formulas import stated_roll, without_bonuses
from fairdice.readers.logs.labels import Seen
from fairdice.readers.logs.layout import Layout
from fairdice.readers.logs.names import MAX_DICE
from fairdice.readers.tabular.cells import Row, is_number, quoted, thousands_mark, whole_number
from fairdice.readers.tabular.rows import MAX_LINES, MAX_ROWS, all_rows, tidy_rows
from fairdice.readers.text import at_line, bad_line

_BATCH_CELLS = 500  # more would keep Python's collector of garbage busy
# A batch without these holds no total and no rule, and needs no look at each row.
_SIGNS_OF_CLUTTER = ("tot", "sum", "mean", "aver", "gesamt", "σ", "∑", "---", "===")

Batch = tuple[Sequence[int], Sequence[Sequence[str]]]  # lines, and their cells


class Collector:
    def __init__(self, layout: Layout, asked: Asked) -> None:
        self._layout, self._table = layout, layout.table
        self._dice: dict[tuple[str, int], Seen] = {}  # by name and column
        self._names = [""] * len(layout.names)  # merged cells leave them empty after their first row
        self.passed = list(self._table.titles)
        # Rolls of one die with several bonuses are judged together. One formula is judged as it stands.
        formulas = layout.formula.distinct if layout.formula else 0
        self._pools = formulas > 0 and not asked.has_totals and (formulas > 1 or asked.faces is not None)

    def read(self) -> list[Seen]:
        if self._layout.face:
            self._add_counts(self._layout.face)
            return list(self._dice.values())
        for batch in self._batches():
            for names, (lines, rows) in self._by_names(*batch):
                (self._add_columns if self._layout.columns else self._add_cells)(names, lines, rows)
            if sum(len(die.order) for die in self._dice.values()) > MAX_LINES:
                problem = f"the log passes the limit of {MAX_LINES:,} rolls. Give counts."
                raise bad_line(self._table.path, batch[0][-1], problem)
        return list(self._dice.values())

    def _add_counts(self, faces: Column) -> None:
        columns, path = self._layout.columns, self._table.path
        rows = list(filter(self._is_data, all_rows(tidy_rows(self._table.rows()), path)))
        thousands = thousands_mark(row.cell(column.at) for row in rows for column in columns)
        for row in rows:
            self._check_width(row.line, row.cells)
            face = without_prefix(row.cell(faces.at)) if faces.prefix else row.cell(faces.at)
            names = self._names_in(row.cells)
            for column in columns:
                # A smaller die leaves its column empty beside the higher faces.
                if (cell := row.cell(column.at)) not in ("", "-") or len(columns) == 1:
                    die, _ = self._die(names, column, row.line)
                    with at_line(path, row.line):
                        die.add_count(face, whole_number(cell, "the count", thousands), row.line)

    def _batches(self) -> Iterator[Batch]:
        rows, header = self._table.rows(), self._table.header
        size = max(1, _BATCH_CELLS // self._table.width)
        is_short = self._table.rest is None
        while batch := list(islice(rows, size)):
            lines, cells = zip(*batch, strict=True)
            text = "\n".join(map("".join, cells)).lower()
            has_header = header is not None and list(header.cells) in cells
            if is_short or has_header or any(sign in text for sign in _SIGNS_OF_CLUTTER):
                batch = list(filter(self._is_data, tidy_rows(batch)))  # type: ignore[arg-type]
            elif "\n\n" in f"\n{text}\n":
                batch = [row for row in batch if any(row[1])]
            else:
                yield lines, cells
                continue
            if batch:
                yield [row[0] for row in batch], [row[1] for row in batch]

    def _by_names(
        self, lines: Sequence[int], rows: Sequence[Sequence[str]]
    ) -> list[tuple[tuple[str, ...], Batch]]:
        if not self._names:
            return [((), (lines, rows))]
        groups = defaultdict(list)
        for at, names in enumerate(map(self._names_in, rows)):
            groups[names].append(at)
        return [
            (names, ([lines[at] for at in own], [rows[at] for at in own])) for names, own in groups.items()
        ]

    def _names_in(self, cells: Sequence[str]) -> tuple[str, ...]:
        if self._layout.columns or not self._carries_on(cells):
            for place, column in enumerate(self._layout.names):
                if column.at < len(cells) and (cell := cells[column.at].strip()):
                    self._names[place] = cell
        return tuple(self._names)

    def _carries_on(self, cells: Sequence[str]) -> bool:
        """Whether a line of a labelled list has no label, and goes on from the one above."""
        return bool(self._names) and self._layout.names[0].is_text and is_number(cells[0].strip())

    def _add_columns(
        self, names: tuple[str, ...], lines: Sequence[int], rows: Sequence[Sequence[str]]
    ) -> None:
        width = self._table.width
        if max(map(len, rows)) > width:
            for line, cells in zip(lines, rows, strict=True):
                self._check_width(line, cells)
        upright = list(islice(zip_longest(*rows, fillvalue=""), width))
        for column in self._layout.columns:
            die, bonus = self._die(names, column, lines[0])
            cells = upright[column.at] if column.at < len(upright) else [""] * len(rows)
            if bonus:
                cells = [
                    cell if (total := whole(cell.strip())) is None else str(total - bonus) for cell in cells
                ]
            die.add_rolls(cells, lines)

    def _add_cells(self, names: tuple[str, ...], lines: Sequence[int], rows: Sequence[Sequence[str]]) -> None:
        if self._layout.skip:
            rows = [cells[not self._carries_on(cells) :] for cells in rows]
        each_line = list(chain.from_iterable(map(repeat, lines, map(len, rows))))
        self._die(names, None, lines[0])[0].add_rolls(list(chain.from_iterable(rows)), each_line)

    def _die(self, names: tuple[str, ...], column: Column | None, line: int) -> tuple[Seen, int]:
        """The die of these rows and this column, and the bonus that their results include."""
        layout, words = self._layout, [name.rstrip(":.") for name in names]
        bonuses: list[int] = []
        if layout.formula and layout.formula.is_whole:
            words[-1] = f"d{whole(words[-1]) or words[-1]}"
        elif self._pools and layout.columns and (roll := stated_roll(words[-1])) and not layout.face:
            plain, bonuses = without_bonuses(roll)
            words[-1] = plain if bonuses or words[-1][0].isdecimal() else words[-1]
        if layout.formula and not stated_roll(words[-1]):
            raise bad_line(
                self._table.path, line, f"{quoted(words[-1])} is no formula. Correct or remove it."
            )
        key = " ".join(words).casefold(), column.at if column else 0
        if key not in self._dice:
            if len(self._dice) == MAX_DICE:
                cause = f"{self._table.path}, line {line}: this passes the limit of {MAX_DICE} dice."
                raise Unclear(cause, "Choose the rolls with --column.")
            self._dice[key] = self._new_die(words, column)
        return self._dice[key], sum(bonuses)

    def _new_die(self, words: list[str], column: Column | None) -> Seen:
        layout, own = self._layout, column.name if column else ""
        name = " ".join([*words, own or column.title] if column and len(layout.columns) > 1 else words)
        if column and any(name == die.name for die in self._dice.values()):
            name = f"{name} (column {column.at + 1})"
        roll = stated_roll(" ".join(words)) or stated_roll(own)
        if face := layout.face:
            is_headed = is_named(
                face.prefix or face.name, ROLL_NAMES if is_named(own, COUNT_NAMES) else FACE_NAMES
            )
            is_headed |= face.is_text and is_named(own, COUNT_NAMES)
        else:
            is_headed = is_named(own, (*ROLL_NAMES, "die", "dice", "coin"))
        header = column.title if column and own and not is_headed else ""
        return Seen(self._table.path, face is not None, name, roll, header, is_headed)

    def _is_data(self, row: Row) -> bool:
        if self._table.is_data(row):
            return True
        self.passed.append(row)
        if len(self.passed) > MAX_ROWS:
            raise bad_line(self._table.path, row.line, f"over {MAX_ROWS:,} lines are totals. Remove them.")
        return False

    def _check_width(self, line: int, cells: Sequence[str]) -> None:
        for extra in filter(is_number, map(str.strip, cells[self._table.width :])):
            problem = f"{quoted(extra)} is one number more than the other lines have. Correct the line."
            raise bad_line(self._table.path, line, problem)
