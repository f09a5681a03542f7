"""Many sets at once: the catalogue, and the check of a list of words."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from fairdice.errors import InputError
from fairdice.readers.sets.word_list import WordList
from fairdice.readers.text import at_line
from fairdice.report import decimals
from fairdice.report.document import Document, Grid
from fairdice.report.result import Result
from fairdice.runs.progress import Progress, ProgressBar
from fairdice.sets.analysis import Analysis
from fairdice.sets.catalogue import published
from fairdice.sets.fairness import LEVELS
from fairdice.sets.labelled import sizes_text
from fairdice.sets.orderings import check_size
from fairdice.tasks.request import public_call
from fairdice.tasks.sets.checked import CheckedSet, level_text
from fairdice.tasks.sets.request import ListRequest

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_KEPT_COUNTS = 10_000_000  # of orderings, over all the sets: 100,000 sets of four dice, or 30,000 of five

_ROWS_SHOWN = 40


@dataclass(frozen=True, eq=False, repr=False)
class Catalogue(Result):
    sets: list[dict[str, Any]]

    def to_frame(self) -> "DataFrame":
        from pandas import DataFrame

        return DataFrame(self.sets)

    def to_json(self) -> dict[str, Any]:
        return {"sets": self.sets}

    def document(self, full: bool = False) -> Document:
        names = ("name", "sizes", "whole_set", "every_subset", "nontransitive", "credit")
        shown = (
            {**entry, "sizes": sizes_text(entry["sizes"]), "nontransitive": "yes" * entry["nontransitive"]}
            for entry in self.sets
        )
        grid = Grid([name.replace("_", " ") for name in names], [[row[n] for n in names] for row in shown])
        return Document("The catalogue", f"The catalogue has {len(self.sets)} sets.", [grid])


@public_call(ListRequest)
def sets_list(request: ListRequest) -> Catalogue:
    """The published sets, with their credits. Their levels are worked out afresh, not stored.

    Returns:
        The catalogue. `sets` has an entry for each, whose name the other `sets_` calls accept.

    Example:
        >>> fd.sets_list().sets[0]["name"]
        'ford-3d6'
    """
    return Catalogue([_entry(Analysis.of(dice)) for dice in published().values()])


def _entry(analysis: Analysis) -> dict[str, Any]:
    return {
        "name": analysis.set.name,
        "credit": analysis.set.credit,
        "sizes": list(analysis.set.sizes),
        "whole_set": analysis.whole_set,
        "every_subset": analysis.every_subset,
        "nontransitive": bool(analysis.cycles),
        "dice": analysis.set.dice,
    }


@dataclass(frozen=True, eq=False, repr=False)
class CheckedList(Result):
    """`sets` has the usual answer for each set, and `lines` has the line that it is on."""

    sets: tuple[CheckedSet, ...]
    lines: tuple[int, ...]
    notes: tuple[str, ...]

    def to_frame(self) -> "DataFrame":
        """A row for each set."""
        from pandas import DataFrame

        columns = ["line", "name", "sizes", "whole_set", "every_subset", "worst_bias"]
        return DataFrame(self._rows(), columns=columns).astype({"worst_bias": float})

    def to_json(self) -> dict[str, Any]:
        sets = [{**each.to_json(), "line": line} for each, line in zip(self.sets, self.lines, strict=True)]
        return {"sets": sets, "notes": list(self.notes)}

    def document(self, full: bool = False) -> Document:
        levels = Counter(checked.whole_set for checked in self.sets)
        tally = ", ".join(f"{levels[level]:,} {level_text(level)}" for level in LEVELS[::-1] if levels[level])
        rows, cut = self._rows(), ""
        if len(rows) > _ROWS_SHOWN and not full:
            rows = sorted(rows, key=lambda row: LEVELS.index(row[3]))[:_ROWS_SHOWN]
            cut = f"Only {_ROWS_SHOWN} are shown, the least fair first. --json gives every set."
        shown = [
            (
                ": ".join(dict.fromkeys([f"line {line}", name])),
                sizes,
                *map(level_text, both),
                decimals.percent(bias),
            )
            for line, name, sizes, *both, bias in rows
        ]
        grid = Grid(("set", "sizes", "whole set", "every subset", "worst bias"), shown, cut)
        return Document(
            "A list of sets", f"{len(self.sets):,} sets, one on each line: {tally}.", [*self.notes, grid]
        )

    def _rows(self) -> list[tuple[Any, ...]]:
        return [
            (line, dice.name, sizes_text(dice.sizes), each.whole_set, each.every_subset, each.worst_bias)
            for each, line in zip(self.sets, self.lines, strict=True)
            for dice in [each._analysis.set]
        ]


def check_list(listed: WordList, use: str, orderings: bool, progress: Progress) -> CheckedList:
    _check_work(listed)
    checked = []
    with ProgressBar("Checking", len(listed.words), progress) as bar:
        for word in listed.words:
            with at_line(listed.source, word.line):
                dice = word.to_set()
            checked.append(CheckedSet(Analysis.of(replace(dice, use=use)), orderings))
            bar.advance(1)
    return CheckedList(tuple(checked), tuple(word.line for word in listed.words), listed.notes)


def _check_work(listed: WordList) -> None:
    counts = 0
    for word in listed.words:
        players = len(set(word.letters))
        if players > 5:  # fewer are within the limit at any size
            with at_line(listed.source, word.line):
                check_size(players, 1 + sum(map(str.__ne__, word.letters, word.letters[1:])))
        counts += int(math.e * math.factorial(players))  # the orderings of all its subsets
    if counts > MAX_KEPT_COUNTS:
        raise InputError(
            f"The sets in {listed.source} have {counts:,} orderings between them, over the limit of "
            f"{MAX_KEPT_COUNTS:,}. Split the list."
        )
