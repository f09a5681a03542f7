"""Measured tosses of several dice: a row a die, or a row a face. The published counts go by name."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from fairdice.errors import InputError, unknown_name
from fairdice.files import PathLike
from fairdice.physics.conditions import Throw
from fairdice.readers.measured.by_face import dice_by_face
from fairdice.readers.measured.columns import Columns, check_dice, find_columns, rejoined, throw_in
from fairdice.readers.tabular.cells import (
    is_total,
    length_mm,
    passed_over,
    quoted,
    thousands_mark,
    whole_number,
)
from fairdice.readers.tabular.rows import Row, read_rows
from fairdice.readers.text import at_line, bad_line, read_text
from fairdice.shapes.catalogue import build, parameter_names
from fairdice.shapes.die import Die
from fairdice.stats.observed import Observed

_PUBLISHED_FOLDER = Path(__file__).parent / "published"
PUBLISHED = ("square-prisms", "pentagonal-prisms", "coins")
_SHAPES = {"prism": "prism", "coin": "coin", "cylinder": "coin"}


@dataclass(frozen=True)
class Measured:
    name: str
    dice: tuple[Observed, ...]
    throws: tuple[Throw | None, ...]  # each die's own, where its row names one
    read_as: str
    notes: tuple[str, ...]  # the credit, and what was assumed or passed over
    published: bool = False


def read_measured(source: PathLike, like: Die | None = None) -> Measured:
    """The dice in a file, or those of a published study. What a row leaves out of a shape is as in `like`."""
    path, notes = _locate(source)
    published, rows = bool(notes), read_rows(path)
    columns, start = find_columns(rows, path)
    body: list[Row] = []
    passed = [row for row in rows[:start] if row not in columns.rows]
    for row in rows[start:]:
        if row.cells != columns.rows[0].cells:  # the header again, where two files were joined
            (passed if is_total(row) else body).append(row)
    if not body:
        raise bad_line(path, rows[-1].line, "there are no dice below the header. Add a row for each.")
    notes += passed_over(passed)
    if columns.unread:
        notes.append(f"Columns that were not read: {', '.join(map(quoted, columns.unread[:10]))}.")
    body = [rejoined(row, columns) for row in body]
    found = (
        dice_by_face(body, columns, path, notes) if "face" in columns else _by_die(body, columns, path, like)
    )
    dice, throws = zip(*found, strict=True)
    tosses, each = sum(seen.tosses for seen in dice), "result" if "face" in columns else "die"
    of_dice = f"{len(dice)} dice" if len(dice) > 1 else "one die"
    read_as = f"Read as {tosses:,} tosses of {of_dice}, with a row for each {each}."
    return Measured(Path(path).stem, dice, throws, read_as, tuple(notes), published)


def _locate(source: PathLike) -> tuple[PathLike, list[str]]:
    if not isinstance(source, str) or os.path.lexists(source) or any(mark in source for mark in "./\\"):
        return source, []
    if (name := source.strip().lower().replace("_", "-")) not in PUBLISHED:
        raise InputError(f"{unknown_name('study', source, PUBLISHED)} Or name a file.")
    path = _PUBLISHED_FOLDER / f"{name}.csv"
    credit = takewhile(lambda line: line.startswith("#"), read_text(path).splitlines())
    return path, [" ".join(line.lstrip("# ") for line in credit)]


def _by_die(
    rows: Sequence[Row], columns: Columns, path: PathLike, like: Die | None
) -> list[tuple[Observed, Throw | None]]:
    cells = [columns.cell(row, name) for row in rows for name in columns.counts]
    thousands = thousands_mark(cells, (cell for row in rows for cell in row.cells))
    dice: list[tuple[Observed, Throw | None]] = []
    for row in rows:
        with at_line(path, row.line):
            check_dice(len(dice) + 1)
            columns.check_width(row)
            counts = {name: whole_number(columns.cell(row, name), name, thousands) for name in columns.counts}
            seen = Observed.of_ends(_die(row, columns, like), *_ends_and_tosses(counts))
            dice.append((seen, throw_in(columns.cell(row, "throw"), path)))
    return dice


def _ends_and_tosses(counts: dict[str, int]) -> tuple[int, int]:
    ends = counts["heads"] + counts["tails"] if "heads" in counts else counts["ends"]
    tosses = counts["tosses"] if "tosses" in counts else ends + counts["edge"]
    if ends > tosses:
        raise InputError(f"ends is {ends:,}, which is more than the {tosses:,} tosses. Correct one.")
    if counts.get("edge", tosses - ends) != tosses - ends:
        raise InputError(f"its counts add up to {ends + counts['edge']:,}, and not {tosses:,}. Correct one.")
    if tosses == 0:
        raise InputError("tosses is 0, but must be 1 or more. Fill it in, or remove the row.")
    return ends, tosses


def _die(row: Row, columns: Columns, like: Die | None) -> Die:
    usual = like.shape if like else "prism" if "sides" in columns else "coin"
    shape = columns.cell(row, "shape").casefold().rstrip(".") or usual
    if (shape := _SHAPES.get(shape, shape)) not in _SHAPES.values():
        raise InputError(f"{unknown_name('shape', shape, ['prism', 'coin'])} Others take die,face,count.")
    parameters = dict(like.parameters) if like and shape == usual else {}
    for name, unit in columns.units.items():
        if (cell := columns.cell(row, name)) or name != "round":
            mm = length_mm(cell, name, unit)
            parameters |= {"radius": mm / 2} if name == "diameter" else {name: mm}
    if "radius" not in parameters:
        raise InputError("the die's width is not given. Add a column diameter_mm or radius_mm.")
    if "sides" in parameter_names(shape) and ("sides" in columns or "sides" not in parameters):
        parameters["sides"] = whole_number(columns.cell(row, "sides"), "sides")
    return build(shape, parameters)
