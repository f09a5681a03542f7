"""Measured tosses with a row for each face, or for several faces that were counted as one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from fairdice.errors import InputError
from fairdice.files import PathLike
from fairdice.physics.conditions import Throw
from fairdice.readers.logs.labels import Seen, canonical, match_labels
from fairdice.readers.measured.columns import Columns, check_dice, die_in, throw_in
from fairdice.readers.tabular.cells import quoted, thousands_mark, whole_number
from fairdice.readers.tabular.rows import Row
from fairdice.readers.text import at_line, bad_line
from fairdice.shapes.die import Die
from fairdice.shapes.labels import rising
from fairdice.stats.observed import ENDS_AND_SIDES, Observed

_BETWEEN_FACES = re.compile(r"\s*(?:[+&,;/]|\bor\b|\band\b)\s*", re.IGNORECASE)
_THE_REST = ("other", "others", "rest")


@dataclass
class _Rows:
    """Those of one die under one throw."""

    name: str
    die: Die
    seen: Seen
    line: int
    groups: list[tuple[list[int], int]] = field(default_factory=list)  # each row's codes in `seen`, and count


def dice_by_face(
    rows: Sequence[Row], columns: Columns, path: PathLike, notes: list[str]
) -> list[tuple[Observed, Throw | None]]:
    thousands = thousands_mark(columns.cell(row, "count") for row in rows)
    found: dict[tuple[str, Throw | None], _Rows] = {}
    name, throw = "", None
    for row in rows:
        with at_line(path, row.line):
            columns.check_width(row)
            # Merged cells leave the die and the throw empty below their first row.
            above, name = name, _spelt_as_before(columns.cell(row, "die") or name, (n for n, _ in found))
            throw = throw_in(columns.cell(row, "throw"), path) or (throw if name == above else None)
            if (name, throw) not in found:
                check_dice(len(found) + 1)
                found[name, throw] = _Rows(name, die_in(name, path), Seen(path, listed=True), row.line)
            count = whole_number(columns.cell(row, "count"), "the count", thousands)
            _add(found[name, throw], columns.cell(row, "face"), count, row.line)
    return [(_observed(own, notes), throw) for (_, throw), own in found.items()]


def _spelt_as_before(name: str, earlier: Iterable[str]) -> str:
    names = list(earlier)
    if name in names:
        return name
    plain = name.casefold().replace(" ", "")
    return next((other for other in names if other.casefold().replace(" ", "") == plain), name)


def _add(own: _Rows, cell: str, count: int, line: int) -> None:
    results = _results(cell, own.die)
    if not results and any(not codes for codes, _ in own.groups):
        raise InputError("an earlier row already counts the other faces. Keep one.")
    for result in results:
        own.seen.add_count(result, 0, line)
    own.groups.append(([own.seen.code(result, line) for result in results], count))


def _results(cell: str, die: Die) -> list[str]:
    """The labels that a cell names; none for "the rest". A label of the die's own is never taken apart."""
    word = canonical(cell)
    if word in map(canonical, die.labels):
        return [cell]
    if word in _THE_REST:
        return []
    if word in ENDS_AND_SIDES and die.ends:
        named = (label for face, label in enumerate(die.labels) if (face in die.ends) == (word == "ends"))
        return list(dict.fromkeys(named))
    return _BETWEEN_FACES.split(cell)


def _observed(own: _Rows, notes: list[str]) -> Observed:
    die, name, path = own.die, quoted(own.name), own.seen.path
    by_label, places = match_labels(own.seen, die.labels)
    named = [list(by_label)[place] for place in places]
    unnamed = [label for label in die.target if label not in named]
    counts: dict[tuple[str, ...], int] = {}
    for codes, count in own.groups:
        labels = {named[code] for code in codes} & die.target.keys() if codes else unnamed
        if labels:
            group = tuple(sorted(labels, key=rising))
            counts[group] = counts.get(group, 0) + count
        elif count and not codes:
            raise bad_line(
                path, own.line, f"{name} has a row for its other faces, but none is left. Remove it."
            )
    if not sum(counts.values()):
        raise bad_line(path, own.line, f"{name} has no tosses. Add its counts.")
    if unnamed and all(codes for codes, _ in own.groups):
        if any(len(group) > 1 for group in counts):
            raise bad_line(path, own.line, f"{name} has no row for its other faces. Add one for 'others'.")
        notes.append(f"{name} has no row for {len(unnamed)} of its faces: they count as never seen.")
        counts |= {(label,): 0 for label in unnamed}
    notes += [*own.seen.notes, *(f"{name}: {note}" for note in die.notes)]
    return Observed.of_groups(die, dict(sorted(counts.items(), key=lambda item: rising(item[0][0]))))
