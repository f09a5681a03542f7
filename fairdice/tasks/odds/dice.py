"""The dice that an expression names after an @: their counts, read from a file or a result, or tossed now."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fairdice.errors import InputError, check_names
from fairdice.exact.scanner import Scanner, read_face
from fairdice.readers.face_counts import FaceCounts, face_counts, read_face_counts
from fairdice.report.result import Result
from fairdice.shapes.die import ROLL_AGAIN, Die, HasDie
from fairdice.tasks.odds.request import OddsRequest
from fairdice.tasks.options.limits import checked_seed, checked_tosses
from fairdice.tasks.options.shared import Tossing

DEFAULT_TOSSES = 200_000
_ROLL_LOGS = (".csv", ".tsv", ".txt", ".xlsx")
_LUCK_ONLY = "These are estimates. The intervals cover the luck of those counts and nothing else."


class MeasuredDice:
    """Read and checked when they are made. Until `toss` counts them, the `shapes` have even counts."""

    def __init__(self, names: Sequence[str], request: OddsRequest) -> None:
        self.counts: dict[str, Counter[int]] = {}
        self.worth: dict[str, float] = {}
        self.notes: dict[str, str] = {}
        self.shapes: dict[str, Die] = {}
        self.seed, self.tosses = checked_seed(request.seed), checked_tosses(request.tosses, DEFAULT_TOSSES)
        given = request.dice or {}
        if not isinstance(given, Mapping):
            raise InputError('--dice must map names to dice, as in {"mine": result} for 3@mine.')
        check_names("die after an @", given, names)
        for name in names:
            found = _read(name, given.get(name, name))
            if isinstance(found, Die):
                self.shapes[name] = found
                found = FaceCounts(dict.fromkeys(found.labels, self.tosses // len(found.labels) + 1), "")
            self._count(name, found)

    def toss(self, request: OddsRequest) -> None:
        for name, shape in self.shapes.items():
            from fairdice.tasks.toss.run import toss

            # The default range of tables would pool dice that no one table has.
            tossed = toss(shape, self.tosses, **{"table": "hard", **request.given(Tossing)})
            self._count(name, _read(name, tossed), shape.notes)  # type: ignore[arg-type]
        self.notes[""] = _LUCK_ONLY if min(self.worth.values()) == 1 else "These are estimates."

    def _count(self, name: str, found: FaceCounts, assumed: Sequence[str] = ()) -> None:
        counts: Counter[int] = Counter()
        for label, count in found.counts.items():
            if label != ROLL_AGAIN:
                counts[_face(name, label)] += count
        if not counts.total():
            raise InputError(f"{name} has no roll that shows a result. Roll or toss it more.")
        again = found.counts.get(ROLL_AGAIN)
        left_out = f", leaving out {again:,} that must be rolled again" if again else ""
        self.notes[name] = " ".join(
            [f"{name}: {counts.total():,} {found.source}{left_out}.", *found.notes, *assumed]
        )
        self.counts[name], self.worth[name] = counts, found.worth


def _read(name: str, source: Any) -> FaceCounts | Die:
    if isinstance(source, Die):
        return source
    if not isinstance(source, str | os.PathLike):
        saved = source.to_json() if isinstance(source, Result) else source
        if found := face_counts(saved, name) or face_counts({"counts": source}, name):
            return found
        if isinstance(source, HasDie):
            return source.die
        raise InputError(
            f"{name} must be a result of toss, audit or measure, a Die, a file or counts by label."
        )
    suffix = Path(source).suffix.lower()
    if suffix in _ROLL_LOGS:
        from fairdice.readers.logs.rolls import read_roll_log

        log = read_roll_log(source, sums=True)
        return FaceCounts(log.counts, "recorded rolls", notes=log.notes)
    if suffix == ".json" and (found := read_face_counts(source)):
        return found
    from fairdice.readers.dice.text import read_die

    return read_die(source)


def _face(name: str, label: str) -> int:
    """A label is read as a face in braces would be."""
    scanner = Scanner(label)
    try:
        face = read_face(scanner)
        if scanner.next_at == len(label):
            return face
    except InputError:
        pass
    raise InputError(
        f"{name} has the label {label!r:.40}, but a die in an expression needs whole numbers or words, "
        "such as 3 or hit+crit. Relabel it."
    )
