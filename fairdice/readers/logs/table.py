"""A log as a table: its titles, its header, and its first rows as columns."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, pairwise

from fairdice.errors import InputError
from fairdice.files import PathLike
from fairdice.readers.logs.columns import COUNT_NAMES, ROLL_NAMES, Column, is_named, whole, without_prefix
from fairdice.readers.tabular.cells import Row, is_missing, is_number, is_total
from fairdice.readers.tabular.rows import RawRow, all_rows, tidy_rows
from fairdice.readers.text import bad_line

MAX_COLUMNS = 200  # that are looked at

_HEAD_ROWS, _HEAD_CELLS = 1_200, 30_000  # the layout is judged on these
_MAX_TITLES = 12
_MIN_UNDER_HEADING = 8  # numbers; a word with fewer below it may be a slip


@dataclass(frozen=True)
class Table:
    path: PathLike  # for messages
    titles: Sequence[Row]
    header: Row | None
    head: Sequence[Row]  # the first rows below the header
    rest: Iterator[RawRow] | None = None  # None if `head` is all
    form: str = ""  # in words, where the source says more than the columns do
    has_names: bool = False  # the first column names each row's die
    has_dashes: bool = False  # the rows were typed as `1 - 17`
    labels: Sequence[str] = ()  # what 1, 2, 3… stand for, by comments such as `# 1 is heads`
    numbers: int = 0  # in the whole text, if it is long enough to pass the limit of rolls
    notes: list[str] = field(default_factory=list)  # complete once the rows are read

    def __post_init__(self) -> None:
        if not self.head or not self.body:
            last = max(row.line for row in (*self.titles, *self.head, self.header) if row)
            raise self.refusal("there are no rolls below this line. Add one roll a line.", max(last, 1))

    @cached_property
    def body(self) -> list[Row]:
        return [row for row in self.head if self.is_data(row)]

    @cached_property
    def width(self) -> int:
        """Of the header, or of most rows. A number beyond it is a mistake."""
        usual = Counter(len(row.cells) for row in self.body).most_common(1)[0][0]
        return max(usual, len(self.header.cells) if self.header else 0)

    def columns(self, width: int) -> list[Column]:
        return [
            Column(at, self.header.cell(at) if self.header else "", [row.cell(at) for row in self.body])
            for at in range(min(width, MAX_COLUMNS))
        ]

    def refusal(self, problem: str, line: int | None = None) -> InputError:
        return bad_line(self.path, line or (self.header or self.head[0]).line, problem)

    def rows(self) -> Iterator[RawRow]:
        return chain(((row.line, list(row.cells)) for row in self.head), self.rest or ())

    def is_data(self, row: Row) -> bool:
        """False for a total, and for the header again where two files were joined."""
        is_header = self.header is not None and row.cells == self.header.cells
        return not (is_header or is_total(row) or row.line == self._line_of_sums)

    @cached_property
    def _line_of_sums(self) -> int:
        """That of a last row which adds up those above it, under a label in any language; or else 0."""
        *above, last = self.head
        label = last.cells[0]
        if self.rest or is_number(without_prefix(label)) or any(row.cells[0] == label for row in above):
            return 0
        totals = [(at, total) for at, cell in enumerate(last.cells) if (total := whole(cell))]
        fits = sum(total == sum(whole(row.cell(at)) or 0 for row in above) for at, total in totals)
        # Shares and means beside the counts do not add up.
        return last.line if len(above) > 2 and 3 * fits >= len(totals) > 0 else 0


def open_table(rows: Iterator[RawRow], path: PathLike, start: int | None = None) -> Table:
    """`start` is the number of header rows, 0 or 1, where the source says."""
    head, cells, rest = [], 0, None
    for row in tidy_rows(rows):
        head.append(row)
        cells += len(row.cells)
        if len(head) >= _HEAD_ROWS or (cells > _HEAD_CELLS and len(head) > 2):
            rest = rows
            break
    head = all_rows(head, path)
    if margin := min(next(at for at, cell in enumerate(row.cells) if cell) for row in head):
        return open_table(((line, list(cells[margin:])) for line, cells in chain(head, rows)), path, start)
    if start is None and _has_headings(head):
        named = open_table(_with_headings(chain(head, tidy_rows(rows))), path, 0)
        return Table(path, (), None, named.head, named.rest, "a heading for each die", has_names=True)
    start, header = _start(head) if start is None else (start, head[0] if start else None)
    return Table(path, [row for row in head[:start] if row is not header], header, head[start:], rest)


def _start(head: Sequence[Row]) -> tuple[int, Row | None]:
    """The index of the first row of data, and the header. The data has numbers where most rows have them."""
    shapes = [tuple(at for at, cell in enumerate(row.cells) if is_number(cell)) for row in head]
    for at, row in enumerate(head[:_MAX_TITLES]):
        if is_number(row.cells[0]):
            break
        if not shapes[at] and any(is_named(cell, (*ROLL_NAMES, *COUNT_NAMES)) for cell in row.cells):
            is_title = len(row.cells) < min(len(other.cells) for other in head[at : at + 3][-2:])
            if not is_title and not any(map(_is_words, head[at + 1 : at + 2] if any(shapes) else ())):
                return at + 1, row
    if 3 * sum(map(bool, shapes)) < len(head) or any("+" in row.cells for row in head):
        # With words for faces, a title or a header is known by its words coming only once.
        seen = Counter(cell.casefold() for row in head for cell in row.cells)
        again = (
            any(seen[cell.casefold()] > 1 or len(cell) == 1 for cell in row.cells if cell) for row in head
        )
        start = next((at for at, is_again in enumerate(again) if is_again), 0)
    else:
        usual = Counter(filter(None, shapes)).most_common(1)[0][0]
        start = next(at for at, row in enumerate(head) if _is_data(row, usual, head[at + 1 : at + 20]))
    above = head[start - 1] if start else None
    is_headed = (
        start > 1 and not shapes[start - 2] and len(head[start - 2].cells) == len(head[start].cells) > 1
    )
    is_repeated = above and above.cells[0] and any(row.cells[0] == above.cells[0] for row in head[start:])
    if is_repeated or (is_headed and shapes[start - 1] and len(shapes[start - 1]) < len(shapes[start])):
        start, above = start - 1, head[start - 2] if start > 1 else None  # data, with a slip in it
    widths = {len(row.cells) for row in head[start:]}
    return start, above if above and min(widths) <= len(above.cells) <= max(widths) + 1 else None


def _is_words(row: Row) -> bool:
    return len(row.cells) > 1 and not any(len(cell) < 2 or cell[0].isdecimal() for cell in row.cells)


def _is_data(row: Row, usual: Sequence[int], below: Sequence[Row]) -> bool:
    """A gap where the first roll should be is a fault to report, and no title. "Red die 2" is a title."""
    cells = [cell for at in usual if (cell := row.cell(at))]
    numbers = sum(is_number(cell) or is_missing(cell) for cell in cells)
    is_title = not is_number(row.cells[0]) and bool(below) and all(is_number(b.cells[0]) for b in below)
    return numbers == len(cells) > 0 or (2 * numbers >= len(cells) > 0 and not is_title)


def _has_headings(head: Sequence[Row]) -> bool:
    """Whether a heading such as `Red:` stands above each die's rolls. A slip such as "six" is no heading."""
    starts = [at for at, row in enumerate(head) if _heading(row)]
    names = [_heading(head[at]) for at in starts]
    if len(set(names)) < 2 or starts[0] or is_named(names[0], ROLL_NAMES):
        return False
    sections = (head[start + 1 : stop] for start, stop in pairwise([*starts, len(head)]))
    return not any(name.isalpha() and name.islower() for name in names) and all(
        sum(is_number(cell) for row in rows for cell in row.cells) >= _MIN_UNDER_HEADING for rows in sections
    )


def _with_headings(rows: Iterable[Row]) -> Iterator[RawRow]:
    name = ""
    for row in rows:
        if heading := _heading(row):
            name = heading.removesuffix(":").strip()
        else:
            yield row.line, list(row.cells) if is_total(row) else [name, *row.cells]


def _heading(row: Row) -> str:
    is_heading = not (any(map(is_number, row.cells)) or is_missing(row.cells[0]) or is_total(row))
    text = " ".join(row.cells)
    return text if (is_heading and any(map(str.isalpha, text[:2]))) or text.endswith(":") else ""
