"""Goes through a log's rows, a batch at a time, and gathers each die's results."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, islice

from fairdice.readers.logs.asked import Asked
from fairdice.readers.logs.columns import COUNT_NAMES, Column, is_named, whole, without_prefix
from fairdice.readers.logs.formulas import FORMULA, stated_roll, without_bonuses
from fairdice.readers.logs.labels import Seen
from fairdice.readers.logs.layout import Layout
from fairdice.readers.logs.names import MAX_DICE
from fairdice.readers.tabular.cells import Row, is_number, quoted, thousands_mark, whole_number
from fairdice.readers.tabular.rows import MAX_LINES, MAX_ROWS, all_rows, tidy, tidy_rows
from fairdice.readers.text import at_line

_OF_A_DIE = ("face", "side", "pips", "roll", "rolled", "result", "outcome", "die", "dice", "coin")
_MOST_IN_TITLES = 100_000  # numbers, with those in comments and totals
_BATCH_CELLS = 5_000
# A batch without these holds no total and no rule, and needs no look at each row.
_SIGNS_OF_CLUTTER = ("tot", "sum", "mean", "aver", "gesamt", "σ", "∑", "---", "===")


class Collector:
    def __init__(self, layout: Layout, asked: Asked) -> None:
        self._layout, self._table = layout, layout.table
        self._dice: dict[tuple[str, int], Seen] = {}  # by name and column
        self._names = [""] * len(layout.names)  # merged cells leave them empty after their first row
        self._has_no_words = (
            bool(layout.columns) and layout.table.width > 1 and not layout.table.columns(1)[0].is_text
        )
        self._is_chosen = asked.column is not None
        self.passed = list(self._table.titles)
        # Rolls of one die with several bonuses are judged together. One formula is judged as it stands.
        formulas = layout.formula.distinct if layout.formula else 0
        self._pools = formulas > 0 and not asked.has_totals and (formulas > 1 or asked.faces is not None)

    def read(self) -> list[Seen]:
        if not (self._layout.unused or self._layout.names):  # every number is a roll
            self._check_size(self._table.numbers - _MOST_IN_TITLES, None)
        if self._layout.face:
            self._add_counts(self._layout.face)
        elif self._layout.columns:
            for lines, cells in self._batches():
                self._add_columns(lines, cells)
        else:
            self._add_lists()
        return list(self._dice.values())

    def _add_counts(self, faces: Column) -> None:
        columns, path = self._layout.columns, self._table.path
        rows = list(filter(self._is_data, all_rows(tidy_rows(self._table.rows()), path)))
        thousands = thousands_mark(row.cell(column.at) for row in rows for column in columns)
        for row in rows:
            self._fitted(row.line, list(row.cells))
            face = without_prefix(row.cell(faces.at)) if faces.prefix else row.cell(faces.at)
            names = self._names_in(row)
            for column in columns:
                # A smaller die leaves its column empty beside the higher faces.
                if (cell := row.cell(column.at)) not in ("", "-") or len(columns) == 1:
                    die, _ = self._die(names, column, row.line)
                    with at_line(path, row.line):
                        die.add_count(face, whole_number(cell, "the count", thousands), row.line)

    def _add_lists(self) -> None:
        die, skip, rolls = None, self._layout.skip, 0
        for line, cells in self._table.rows():
            if (rolls := rolls + len(cells)) > MAX_LINES:
                self._check_size(rolls, line)
            if die and not skip and die.add_known(cells):
                continue
            if (row := tidy(line, cells)) and self._is_data(row):
                # A line that carries on from the one above has no label.
                has_label = skip and not (
                    self._names and is_number(row.cells[0]) and not self._layout.formula
                )
                die, _ = self._die(self._names_in(row) if has_label else self._names, None, line)
                die.add_rolls(own := cells[bool(has_label) :], [line] * len(own))

    def _batches(self) -> Iterator[tuple[list[int], list[str]]]:
        """Lines, and their cells end to end. Rows that were kept as lists would take thrice the time."""
        rows, width, header = self._table.rows(), self._table.width, self._table.header
        signs = (*_SIGNS_OF_CLUTTER, ",".join(header.cells).lower()) if header else _SIGNS_OF_CLUTTER
        for first in rows:
            lines: list[int] = []
            cells: list[str] = []
            for line, row in chain([first], islice(rows, _BATCH_CELLS // width)):
                if len(row) == width or (row := self._fitted(line, row)):
                    lines.append(line)
                    cells += row
            text = ",".join(cells).lower()
            has_gaps = width > 1 and "" in cells[self._layout.columns[0].at :: width]
            if not self._table.rest or has_gaps or any(sign in text for sign in signs):
                each = ((line, cells[at * width : (at + 1) * width]) for at, line in enumerate(lines))
                kept = list(filter(self._is_data, tidy_rows(each)))
                lines = [row.line for row in kept]
                cells = [row.cell(at) for row in kept for at in range(width)]
            if lines:
                yield lines, cells

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        """As many cells as the table is wide, or none."""
        width = self._table.width
        if not any(cells):
            return []
        if any(cells[width:]) and (row := tidy(line, cells)):
            if not self._is_data(row):
                return []
            for extra in filter(is_number, row.cells[width:]):
                problem = f"{quoted(extra)} is one number more than the other lines have. Correct the line."
                raise self._table.refusal(problem, line)
        return cells[:width] + [""] * (width - len(cells))

    def _add_columns(self, lines: list[int], cells: list[str]) -> None:
        width, groups = self._table.width, defaultdict(list)
        names = [cells[column.at :: width] for column in self._layout.names]
        for place, (above, own) in enumerate(zip(self._names, names, strict=True)):
            if not all(map(str.strip, set(own))):
                own = [above, *map(str.strip, own)]
                names[place] = list(accumulate(own, _or_above))[1:]
            self._names[place] = names[place][-1]
        for at, key in enumerate(zip(*names, strict=True)):
            groups[key].append(at)
        for key, places in groups.items() or [((), [])]:
            own_lines = [lines[at] for at in places] or lines
            for column in self._layout.columns:
                die, bonus = self._die(key, column, own_lines[0])
                own = cells[column.at :: width]
                own = [own[at] for at in places] or own
                if bonus:
                    own = [
                        cell if (total := whole(cell.strip())) is None else str(total - bonus) for cell in own
                    ]
                die.add_rolls(own, own_lines)
        self._check_size(sum(len(die.order) for die in self._dice.values()), lines[-1])

    def _names_in(self, row: Row) -> list[str]:
        self._names = [
            row.cell(c.at) or above for c, above in zip(self._layout.names, self._names, strict=True)
        ]
        return self._names

    def _die(self, names: Sequence[str], column: Column | None, line: int) -> tuple[Seen, int]:
        """The die of these rows and this column, and the bonus that their results include."""
        layout, words = self._layout, [name.strip().rstrip(":.") for name in names]
        bonuses: list[int] = []
        if layout.formula and layout.formula.is_whole:
            words[-1] = f"d{whole(words[-1]) or words[-1]}"
        elif self._pools and layout.columns and (roll := stated_roll(words[-1])) and not layout.face:
            plain, bonuses = without_bonuses(roll)
            words[-1] = FORMULA.sub(plain, words[-1])  # "1d20+5 advantage" stays apart from "1d20+2"
        if layout.formula and not stated_roll(words[-1]):
            raise self._table.refusal(f"{quoted(words[-1])} is no formula. Correct or remove it.", line)
        key = " ".join(words).casefold(), column.at if column and not layout.is_pooled else 0
        if key not in self._dice:
            if len(self._dice) == MAX_DICE:
                raise self._table.refusal(
                    f"this passes the limit of {MAX_DICE} dice. Choose with --column.", line
                )
            self._dice[key] = self._new_die(words, column)
        return self._dice[key], sum(bonuses)

    def _new_die(self, words: list[str], column: Column | None) -> Seen:
        layout, own = self._layout, column.name if column else ""
        is_one_of_several = len(layout.columns) > 1 and not layout.is_pooled
        name = " ".join([*words, own or column.title] if column and is_one_of_several else words)
        if column and any(name == die.name for die in self._dice.values()):
            name = f"{name} (column {column.at + 1})"
        roll = stated_roll(" ".join(words)) or stated_roll(own)
        face = layout.face
        is_headed = is_named((face.prefix or face.name) if face else own, _OF_A_DIE)
        is_headed |= face is not None and face.is_text and is_named(own, COUNT_NAMES)
        heading = face if face and face.name else column
        header = heading.title if heading and own and not (is_headed or self._is_chosen) else ""
        return Seen(self._table.path, face is not None, name, roll, header, is_headed)

    def _is_data(self, row: Row) -> bool:
        if self._table.is_data(row):
            if self._has_no_words and len(row.cells) == 1 and row.cells[0][0].isalpha():
                problem = (
                    f"{quoted(row.cells[0])} may start another table. Give each its own file, or remove it."
                )
                raise self._table.refusal(problem, row.line)
            return True
        self.passed.append(row)
        if len(self.passed) > MAX_ROWS:
            raise self._table.refusal(f"over {MAX_ROWS:,} lines are totals. Remove them.", row.line)
        return False

    def _check_size(self, rolls: int, line: int | None) -> None:
        if rolls > MAX_LINES:
            raise self._table.refusal(f"the log passes the limit of {MAX_LINES:,} rolls. Give counts.", line)


def _or_above(above: str, name: str) -> str:
    return name or above
