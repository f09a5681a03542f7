"""Plain-text tables for the terminal."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

_NUMERIC = re.compile(r"[<>≤≥±~]?\s?[-+−]?\.?\d|[-–—]?$")


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns under a ruled header: numbers to the right, words to the left."""
    lines = [[cell_text(cell) for cell in row] for row in (header, *rows)]
    columns = [_aligned(column) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))


def cell_text(cell: object) -> str:
    """One line of text: None is blank, a float has six digits, and control characters are spelt out."""
    text = "" if cell is None else f"{cell:.6g}" if isinstance(cell, float) else str(cell)
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs") else c for c in text)


def is_numeric(cells: Iterable[str]) -> bool:
    """Whether a column reads as numbers, and so lines up on the right."""
    return all(_NUMERIC.match(cell) for cell in cells)


def _aligned(column: Sequence[str]) -> list[str]:
    widths = [_width(cell) for cell in column]
    widest, right = max(widths), is_numeric(column[1:])
    gaps = (" " * (widest - width) for width in widths)
    head, *body = (gap + cell if right else cell + gap for cell, gap in zip(column, gaps, strict=True))
    return [head, "-" * widest, *body]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))
