"""The columns of a file of measured tosses, and the cells that name a die or a throw."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fairdice.errors import InputError
from fairdice.files import PathLike
from fairdice.physics.conditions import THROW_SETTINGS, Throw
from fairdice.readers.conditions import parse_throw, read_throw
from fairdice.readers.dice.text import read_die
from fairdice.readers.tabular.cells import column_name, is_number
from fairdice.readers.tabular.rows import Row
from fairdice.readers.text import at_line
from fairdice.shapes.die import Die
from fairdice.units import MM_PER_UNIT

MAX_DICE = 100

_COUNTS = ("ends", "heads", "tails", "edge", "tosses")
_BY_DIE = ("shape", "sides", "radius", "diameter", "length", "round", "throw", *_COUNTS)
_BY_FACE = ("die", "face", "count")
_SYNONYMS = {
    **{"thickness": "length", "rounding": "round", "rolls": "tosses", "throws": "tosses", "total": "tosses"},
    **{"head": "heads", "tail": "tails", "edges": "edge", "side": "edge", "rim": "edge", "flips": "tosses"},
    **{"label": "face", "faces": "face", "outcome": "face", "counts": "count"},
}
_LENGTHS = ("diameter", "radius", "length", "round")
_UNIT_WORDS = {"inch": "in", "inches": "in", **{unit: unit for unit in MM_PER_UNIT}}
_ONE_DIE = "For one die's rolls, use audit, or calibrate with --die."
_FORMS = "diameter,thickness,heads,tails,edge or sides,radius,length,ends,tosses or die,face,count"


@dataclass(frozen=True)
class Columns:
    rows: Sequence[Row]  # the header, and the row of units if there is one
    places: Mapping[str, int]
    units: Mapping[str, str]  # of the lengths

    def __contains__(self, name: str) -> bool:
        return name in self.places

    def cell(self, row: Row, name: str) -> str:
        return row.cell(self.places[name]) if name in self.places else ""

    @property
    def counts(self) -> list[str]:
        """The names of those that count how a prism or a coin landed."""
        return [name for name in _COUNTS if name in self]

    @property
    def unread(self) -> list[str]:
        """The names of the other columns."""
        return [cell for at, cell in enumerate(self.rows[0].cells) if cell and at not in self.places.values()]

    def check_width(self, row: Row) -> None:
        if any(map(is_number, row.cells[len(self.rows[0].cells) :])):
            raise InputError(
                "the row has more numbers than the header has names. "
                "If a number holds a comma, put it in quotes or use a point."
            )


def find_columns(rows: Sequence[Row], path: PathLike) -> tuple[Columns, int]:
    """The columns, and the index of the first row of data."""
    at = max(range(min(len(rows), 50)), key=lambda index: len(set(_known_names(rows[index]).values())))
    header, below = rows[at], rows[at + 1] if at + 1 < len(rows) else None
    with at_line(path, header.line):
        places = _places(header)
        units = {name: _unit(header.cell(places[name])) for name in _LENGTHS if name in places}
        if below and units and not any(map(is_number, below.cells)):
            stated = {name: column_name(below.cell(places[name])) for name in units}
            if all(unit in MM_PER_UNIT for unit in stated.values()):
                return Columns((header, below), places, stated), at + 2
    return Columns((header,), places, units), at + 1


def _known_names(row: Row) -> dict[int, str]:
    """By place: the names that we read, without their units."""
    found, cells = {}, [column_name(cell) for cell in row.cells[:200]]
    for place, cell in enumerate(cells):
        first, _, rest = cell.partition("_")
        name = _SYNONYMS.get(first, first)
        # A bare "round" may be one of the experiment, and "faces" beside "face" is their number.
        if cell == "round" or (cell in ("faces", "outcome") and "face" in cells):
            continue
        if name in (*_BY_DIE, *_BY_FACE) and (not rest or (name in _LENGTHS and rest in _UNIT_WORDS)):
            found[place] = name
    return found


def _unit(cell: str) -> str:
    return _UNIT_WORDS.get(column_name(cell).partition("_")[2], "mm")


def _places(header: Row) -> dict[str, int]:
    found = _known_names(header)
    names = list(found.values())
    if not names:
        raise InputError(f"there is no header. Begin with the names {_FORMS}. {_ONE_DIE}")
    by_die = bool({"ends", "heads"} & set(names)) or not {"face", "count"} & set(names)
    if "heads" in names and not {"edge", "tosses"} & set(names):  # then `sides` can only be a count
        found = {place: "edge" if name == "sides" else name for place, name in found.items()}
        names = list(found.values())
    ends = ("heads", "tails") if {"heads", "tails"} & set(names) else ("ends",)
    needed = ("length", *ends, "tosses" if "tosses" in names else "edge")
    if missing := [name for name in (needed if by_die else _BY_FACE) if name not in names]:
        hint = "" if by_die or missing != ["die"] else f" {_ONE_DIE}"
        raise InputError(f"the header has no column {' or '.join(missing)}. It needs {_FORMS}.{hint}")
    wanted = _BY_DIE if by_die else (*_BY_FACE, "throw")
    for name in (name for name in wanted if names.count(name) > 1):
        raise InputError(f"two columns give the {name}. Keep one.")
    return {name: place for place, name in found.items() if name in wanted}


def check_dice(count: int) -> None:
    if count > MAX_DICE:
        raise InputError(f"this passes the limit of {MAX_DICE} dice. Split the file.")


def die_in(cell: str, path: PathLike) -> Die:
    if not cell:
        raise InputError("the die is empty. Give a shape such as d6, a mesh file or a saved die.")
    return read_die(_beside(path, cell))


def throw_in(cell: str, path: PathLike) -> Throw | None:
    """A preset's name, a file's, or settings such as `height=100 spin=20`."""
    cell = cell.rstrip(".")
    return (parse_throw(cell) or read_throw(_beside(path, cell))) if cell else None


def rejoined(row: Row, columns: Columns) -> Row:
    """DIE text and a throw's settings have commas, and people do not quote them."""
    for first, name in sorted((columns.places[name], name) for name in ("die", "throw") if name in columns):
        last = first
        while "=" in row.cell(last) and _continues(row.cell(last + 1), name, columns):
            last += 1
        if last > first:
            cells = row.cells
            row = Row(row.line, (*cells[:first], ",".join(cells[first : last + 1]), *cells[last + 1 :]))
    return row


def _continues(cell: str, column: str, columns: Columns) -> bool:
    """Whether the cell is one more setting of the column before it, and not the start of the next column."""
    name, equals, _ = cell.casefold().partition("=")
    if column == "die" and columns.places.get("throw") == columns.places["die"] + 1:
        return bool(equals) and name.strip() not in (*THROW_SETTINGS, "style")
    return bool(equals) and ":" not in name


def _beside(path: PathLike, name: str) -> str:
    """A file is looked for beside the one that names it, then here."""
    beside = os.path.join(os.path.dirname(path), name)  # noqa: PTH118, PTH120 (pathlib raises on long names)
    return beside if os.path.isfile(beside) else name  # noqa: PTH113
