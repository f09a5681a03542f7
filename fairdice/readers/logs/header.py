"""Where a log's data starts and ends: its titles, its header and its row of totals."""

import re
from collections import Counter
from collections.abc import Sequence

from fairdice.errors import InputError
from fairdice.readers.logs.columns import COUNT_NAMES, FACE_NAMES, is_named, whole, without_prefix
from fairdice.readers.tabular.cells import is_missing, is_number, quoted
from fairdice.readers.tabular.rows import Row

_SURELY_REPEATED = 7  # with this many rolls a face, a true roll comes only once in under 1 log in 1,000


def find_start(head: Sequence[Row], faces: int | None) -> tuple[int, Row | None]:
    """The index of the first row of data, and the header."""
    shapes = [tuple(at for at, cell in enumerate(row.cells) if is_number(cell)) for row in head]
    usual = Counter(shape for shape in shapes if shape).most_common(1)
    signs = [cell for row in head for cell in row.cells if cell in ("+", "-", "−")]
    # Rolls repeat their signs. A table of counts lists each once.
    is_signs = len(signs) > max(sum(map(len, shapes)) / 2, len(set(signs)))
    if not usual or is_signs or (usual[0][1] < 3 and 2 * len({row.cells for row in head}) <= len(head)):
        return _start_of_words(head, faces)
    data = [at for at, row in enumerate(head) if _is_data(row, shapes[at], usual[0][0])]
    # A line such as "Rolls, 1000" above the header looks like data, so look a little further.
    for at in range(data[min(2, len(data) - 1)] - 1, -1, -1):
        width = len(head[at].cells)
        # The first row as wide as the data, unless another is known to be the header.
        is_full = width >= len(head[at + 1].cells) > 1 and not any(map(is_missing, head[at].cells[1:]))
        is_first = all(len(row.cells) != width or shapes[above] for above, row in enumerate(head[:at]))
        is_titled = all(not is_number(row.cells[0]) for row in head[:at])
        if not shapes[at] and (_has_known_names(head[at]) or (is_full and is_first and is_titled)):
            is_data_next = at > data[0] or _starts_any(head[at + 1].cells[0], head[data[0] :])
            return (at + 1 if is_data_next else data[0]), head[at]
    first = data[0]
    if _numbers_the_columns(head[first], head[first + 1 :]):
        return first + 1, head[first]
    if _is_spaced_title(head[first], head[first + 1 :]):
        first += 1
    above = head[first - 1] if first else None
    if above and above.cells[0] and _starts_any(above.cells[0], head[first:]):
        return first - 1, head[first - 2] if first > 1 else None  # a row of data, with a slip in it
    return first, above if above and len(above.cells) == len(head[first].cells) else None


def is_sum_of(last: Row, above: Sequence[Row]) -> bool:
    """Whether a last row adds up those above it, whatever its label."""
    label = last.cells[0]
    if len(above) < 2 or is_number(without_prefix(label)) or (label and _starts_any(label, above)):
        return False
    totals = [(at, total) for at, cell in enumerate(last.cells) if (total := whole(cell))]
    fits = sum(total == sum(whole(row.cell(at)) or 0 for row in above) for at, total in totals)
    # Shares and means beside the counts do not add up.
    return fits > 0 and 3 * fits >= len(totals)


def _starts_any(label: str, rows: Sequence[Row]) -> bool:
    return any(row.cells[0] == label for row in rows)


def _is_data(row: Row, numbers: tuple[int, ...], usual: tuple[int, ...]) -> bool:
    """A gap where the first roll should be is a fault to report, and no title."""
    first = row.cell(usual[0])
    return bool(set(usual) & set(numbers)) or len(numbers) > 1 or (first != "" and is_missing(first))


def _is_spaced_title(row: Row, below: Sequence[Row]) -> bool:
    """ "Red die 2" above lines that hold nothing but numbers."""
    words = sum(not is_number(cell) and not is_missing(cell) for cell in row.cells)
    is_wordy = 2 * words > len(row.cells) and not is_number(row.cells[0])
    return is_wordy and bool(below) and all(is_number(other.cells[0]) for other in below[:20])


def _numbers_the_columns(row: Row, below: Sequence[Row]) -> bool:
    """A header such as `face,1,2,3` or `0,1,2`, which no row of rolls could be."""
    labelled = not is_number(row.cells[0])
    values = [whole(cell) for cell in row.cells[labelled:]]
    if not below or not values or values[0] not in (0, 1):
        return False
    if values != list(range(values[0], values[0] + len(values))):
        return False
    if labelled:
        return len(values) >= 4 or all(is_number(other.cells[0]) for other in below[:20])
    rolls = {value for other in below for cell in other.cells if (value := whole(cell)) is not None}
    return len(values) > 2 and len(below) > 5 and not rolls >= set(values) and len(rolls) <= len(below)


def _has_known_names(row: Row) -> bool:
    return any(is_named(cell, (*FACE_NAMES, *COUNT_NAMES)) for cell in row.cells)


def _start_of_words(head: Sequence[Row], faces: int | None) -> tuple[int, Row | None]:
    """With words for faces, a title or a header is known by coming only once."""
    sentences = [re.sub(r"\d+", "0", " ".join(row.cells)) for row in head[:3]]
    if len(sentences) == 3 and len(set(sentences)) == 1 and "0" in sentences[0]:
        return 0, None  # they differ only in their numbers, so the first is no title
    seen = Counter(cell.casefold() for row in head for cell in row.cells)
    if len(seen) == len(head) == seen.total():
        return len(head), None
    start = 0
    while start < len(head) - 1 and _is_title(head[start], seen, faces):
        start += 1
    is_header = start and len(head[start - 1].cells) == len(head[start].cells)
    return start, head[start - 1] if is_header else None


def _is_title(row: Row, seen: Counter[str], faces: int | None) -> bool:
    if _has_known_names(row):
        return True
    if (
        any(seen[cell.casefold()] > 1 for cell in row.cells if cell)
        or len(row.cells[0]) == len(row.cells) == 1
    ):
        return False
    repeated = [word for word, count in seen.items() if count > 1]
    if len(row.cells) > 1 or " " in row.cells[0] or all(len(word) == 1 for word in repeated):
        return True
    if faces is not None:
        return len(seen) > faces
    if sum(seen[word] for word in repeated) >= _SURELY_REPEATED * len(seen):
        return True
    raise InputError(
        f"{quoted(row.cells[0])} may be a header or a roll. Give --faces, or head the rolls `result`."
    )
