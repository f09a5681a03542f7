"""The rows of an .xlsx workbook's one sheet of data."""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import openpyxl

from fairdice.errors import InputError
from fairdice.files import PathLike
from fairdice.readers.tabular.cells import Row, is_total
from fairdice.readers.text import bad_line

MAX_UNPACKED_BYTES = 30_000_000
MAX_CELLS = 5_000_000  # with the empty ones before and between

# openpyxl has no error of its own for a damaged file. XML errors are SyntaxErrors.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError),
    *(LookupError, ValueError, TypeError, AttributeError, ArithmeticError),
)

_FORMULA = re.compile(rb"<(\w+:)?f[ >/]")
_UNSAVED = "\0"  # stands for a formula with no saved value; no cell can hold this

Sheet = list[tuple[int, list[str]]]


def workbook_rows(data: bytes, path: PathLike) -> Iterator[tuple[int, list[str]]]:
    """Row numbers and cells, as text. Sheets of notes are passed over; two sheets of data are ambiguous."""
    try:
        sheets = _visible_sheets(data, path)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{path} cannot be read as a workbook. Save it again as .xlsx or CSV.") from error
    with_data = [name for name, rows in sheets.items() if _holds_data(rows)]
    if len(with_data) > 1:
        raise InputError(
            f"{path} has data on several sheets ({', '.join(with_data[:5])}). "
            "Save the one that you mean as its own file."
        )
    longest: Sheet = max(sheets.values(), key=len, default=[])
    return iter([_checked(*row, path) for row in (sheets[with_data[0]] if with_data else longest)])


def _checked(line: int, cells: list[str], path: PathLike) -> tuple[int, list[str]]:
    if _UNSAVED not in cells:
        return line, cells
    if not is_total(Row(line, tuple(cells))):
        problem = "a formula has no saved value. Open the workbook in a spreadsheet program and save it."
        raise bad_line(path, line, problem)
    return line, [cell.replace(_UNSAVED, "") for cell in cells]


def _visible_sheets(data: bytes, path: PathLike) -> dict[str, Sheet]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            limit = MAX_UNPACKED_BYTES // 1_000_000
            raise InputError(f"{path} unpacks to more than the limit of {limit} MB. Save it as CSV.")
        parts = (name for name in archive.namelist() if "worksheets/" in name)
        has_formulas = any(_FORMULA.search(archive.read(name)) for name in parts)
    sheets: dict[str, Sheet] = {}
    cells = 0
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not needed
        book, formulas = _load(data, True), _load(data, False) if has_formulas else None
        for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
            rows = sheets[sheet.title] = []
            for number, values in enumerate(_values(sheet, formulas), 1):
                cells += len(values) or 1
                if cells > MAX_CELLS:
                    raise InputError(
                        f"{path} has more than the limit of {MAX_CELLS:,} cells. Save it as CSV."
                    )
                if any(value is not None for value in values):
                    rows.append((number, [_as_text(value) for value in values]))
    return sheets


def _load(data: bytes, values: bool) -> Any:
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=values, keep_links=False)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly
    return book


def _values(sheet: Any, formulas: Any) -> Iterator[Sequence[Any]]:
    if formulas is None:
        yield from sheet.iter_rows(values_only=True)
        return
    for saved, typed in zip(sheet.iter_rows(), formulas[sheet.title].iter_rows(), strict=True):
        # A formula whose saved value is empty text has the type "str".
        yield [
            _UNSAVED if cell.value is None and cell.data_type == "n" and own.data_type == "f" else cell.value
            for cell, own in zip(saved, typed, strict=True)
        ]


def _as_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value)


def _holds_data(rows: Sheet) -> bool:
    numbers = (cell for _, cells in rows for cell in cells if cell.strip().isdecimal() or cell == _UNSAVED)
    return len(list(islice(numbers, 3))) == 3
