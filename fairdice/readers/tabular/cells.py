"""A row of a table, and its cells: numbers as people write them, column names, and total rows."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from fairdice.errors import InputError
from fairdice.units import MM_PER_UNIT

MAX_COUNT = 10**12

_NUMBER = re.compile(r"[-+]?(\d{1,20}[.,]?\d{0,20}|[.,]\d{1,20})(e[-+]?\d{1,2})?", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([., '’])\d{3}(\1\d{3}){0,4}")
_OTHER_MARK = {".": ",", ",": "."}
_WITH_UNIT = re.compile(r'(.*?) ?(mm|cm|m|in|")', re.IGNORECASE)
_MISSING = re.compile(r"|\?+|-?(nan|inf|infinity)|n/?a|null|#[\w/]+[!?]|#n/a", re.IGNORECASE)
_TOTAL = re.compile(r"((grand |sub ?)?totals?|sum|summe|gesamt|mean|average)\b|[Σ∑]$", re.IGNORECASE)


class Row(NamedTuple):
    line: int  # from 1
    cells: tuple[str, ...]  # stripped, with no empty ones at the end

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def number(cell: str) -> Decimal | None:
    """The cell's value, with a point or a comma for its decimal mark; None if it is no number."""
    cell = cell.replace("−", "-")
    return Decimal(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def is_number(cell: str) -> bool:
    return number(cell) is not None or bool(_GROUPED.fullmatch(cell))


def whole_number(cell: str, name: str, thousands: str = "") -> int:
    """A count. `thousands` is the file's `thousands_mark`, which settles what "1.000" means."""
    value = number(cell)
    if grouped := _GROUPED.fullmatch(cell):
        could_be_decimal = value is not None and value == int(value)
        if could_be_decimal and not thousands:
            raise InputError(f"{name} is {cell!r}, which may be {cell[:-4]} or {cell[:-4]}000. Write one.")
        if not could_be_decimal or grouped[1] == thousands:
            value = Decimal(cell.replace(grouped[1], ""))
    if value is None or value != int(value) or not 0 <= value <= MAX_COUNT:
        raise InputError(f"{name} is {quoted(cell)}, but must be a whole number from 0 to {MAX_COUNT:,}.")
    return int(value)


def thousands_mark(counts: Iterable[str], others: Iterable[str] = ()) -> str:
    """The mark that groups thousands, where the cells of `counts` or `others` show it; otherwise ""."""
    cells = list(counts)
    grouped = [match for cell in cells if (match := _GROUPED.fullmatch(cell)) and match[1] in _OTHER_MARK]
    decimals = [cell for cell in others if number(cell) is not None and not _GROUPED.fullmatch(cell)]
    marks = {_OTHER_MARK[mark] for cell in decimals for mark in _OTHER_MARK if mark in cell}
    # No count has a fraction, and beside "950" a count written "1,000" is a thousand.
    some_plain = any(cell.isdecimal() for cell in cells)
    marks |= {match[1] for match in grouped if some_plain or match[2] or not match[0].endswith("000")}
    return marks.pop() if len(marks) == 1 else ""


def length_mm(cell: str, name: str, unit: str = "mm") -> float:
    """A length, in `unit` unless the cell gives its own."""
    digits = cell
    if with_unit := _WITH_UNIT.fullmatch(cell[:60]):
        digits, unit = with_unit[1], with_unit[2].lower().replace('"', "in")
    if (value := number(digits)) is None:
        raise InputError(f"{name} is {quoted(cell)}, but must be a length such as 15.8.")
    return float(value) * MM_PER_UNIT[unit]


def column_name(cell: str) -> str:
    """`Radius (mm)` and `radius_mm` are one name."""
    return "_".join(re.findall(r"[^\W_]+", cell.casefold()))


def is_total(row: Row) -> bool:
    first, *others = [cell for cell in row.cells if cell] or [""]
    return bool(_TOTAL.match(first)) or any(cell.casefold().rstrip(":") == "total" for cell in others)


def is_missing(cell: str) -> bool:
    """Whether the cell is what a person or a spreadsheet puts where there is no value."""
    return bool(_MISSING.fullmatch(cell))


def quoted(cell: str) -> str:
    return repr(cell[:40]) if cell else "empty"


def passed_over(rows: list[Row]) -> list[str]:
    """The note that tells the user which rows were taken for titles or totals."""
    shown = [f"{row.line} ({quoted(' '.join(row.cells).strip())})" for row in rows[:5]]
    more = f" and {len(rows) - 5:,} more" if len(rows) > 5 else ""
    return [f"Not read as data: line {', line '.join(shown)}{more}."] if rows else []
