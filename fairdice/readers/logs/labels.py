"""The results that a log shows, and which of a die's labels each stands for."""

import unicodedata
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from fairdice.errors import InputError
from fairdice.files import PathLike
from fairdice.readers.logs.asked import NO_LOG
from fairdice.readers.tabular.cells import is_missing, number, quoted
from fairdice.readers.text import at_line, bad_line
from fairdice.shapes.labels import rising

MAX_LABELS = 10_000
GAP = -1  # the code of an empty cell

COIN = {"h": "heads", "head": "heads", "heads": "heads", "t": "tails", "tail": "tails", "tails": "tails"}
FATE = {"+": "1", "plus": "1", "-": "-1", "−": "-1", "–": "-1", "minus": "-1"}
FATE |= dict.fromkeys(("blank", "o", "_", "b"), "0")

_PIPS = {pips: str(face) for face, pips in enumerate("⚀⚁⚂⚃⚄⚅", 1)}


def canonical(result: str) -> str:
    """One spelling for `6`, `06`, `6.`, `6:` and `6.0`, and for a word in any case."""
    result = unicodedata.normalize("NFKC", result).strip()
    value = number(_PIPS.get(result, result).removesuffix(":"))
    return str(int(value)) if value is not None and value == int(value) else result.casefold()


@dataclass
class Seen:
    """The distinct results of one die, as its log is read."""

    path: PathLike
    listed: bool = False  # the log lists faces with their counts
    name: str = ""
    roll: str = ""  # what the log calls it, such as "d20" or "2d6+1"
    header: str = ""  # a header that does not say that these are a die's
    is_headed: bool = False  # the header says that they are
    results: list[str] = field(default_factory=list)  # canonical
    lines: list[int] = field(default_factory=list)  # where each came first
    counts: list[int] = field(default_factory=list)
    order: array = field(default_factory=lambda: array("h"))  # each roll's index into `results`, or GAP
    notes: list[str] = field(default_factory=list)
    codes: dict[str, int] = field(default_factory=dict)  # by every spelling met

    def code(self, cell: str, line: int) -> int:
        """The result's index in `results`, which grows as needed."""
        if cell not in self.codes:
            if is_missing(result := canonical(cell)):
                raise InputError(f"the roll is {quoted(cell)}. Fill it in, or remove the line.")
            if result not in self.codes:
                if len(self.results) == MAX_LABELS:
                    raise InputError(f"{NO_LOG}: it passes the limit of {MAX_LABELS:,} different results.")
                self.codes[result] = len(self.results)
                self.results.append(result)
                self.lines.append(line)
                self.counts.append(0)
            self.codes[cell] = self.codes[result]
        return self.codes[cell]

    def add_known(self, cells: Iterable[str]) -> bool:
        """Add these rolls, if all were met before. Logs run to millions, so Python looks at none of them."""
        try:
            self.order.fromlist(list(map(self.codes.__getitem__, cells)))
        except KeyError:
            return False
        return True

    def add_rolls(self, cells: Sequence[str], lines: Sequence[int]) -> None:
        if not self.add_known(cells):
            for cell, line in zip(cells, lines, strict=True):
                if cell not in self.codes:
                    with at_line(self.path, line):
                        self.codes[cell] = self.code(cell, line) if cell.strip() else GAP
            self.add_known(cells)

    def add_count(self, cell: str, count: int, line: int) -> None:
        known = len(self.counts)
        if (code := self.code(cell, line)) < known:
            raise InputError(f"this face is also on line {self.lines[code]}. Give each face one row.")
        self.counts[code] = count

    def refusal(self, result: str, problem: str) -> InputError:
        return bad_line(self.path, self.lines[self.codes[result]], f"the roll {quoted(result)} {problem}")


def match_labels(seen: Seen, given: Sequence[str], advice: str = "") -> tuple[dict[str, int], list[int]]:
    """The count of each of the die's labels, and for each of `seen.results` its index among them."""
    labels = list(dict.fromkeys(given))
    places = {canonical(label): place for place, label in enumerate(labels)}
    for spellings in (COIN, FATE):
        meant = {spellings.get(label, label): place for label, place in places.items()}
        if meant.keys() >= set(spellings.values()) and len(labels) <= 3:
            places = {spelling: meant[face] for spelling, face in spellings.items()} | meant | places
    # A d10 shows its 10 as 0, and a percentile die its 100 as 00.
    top = {10: "100" if "100" in places else "10", 100: "100"}.get(len(labels), "")
    if top in places and "0" not in places:
        places["0"] = places[top]
        seen.notes += [f"0 was read as {top}."] * ("0" in seen.results)
    elif top and "0" in places:
        places.setdefault("100" if "90" in places else "10", places["0"])
    for result in (result for result in seen.results if result not in places):
        ordered = sorted(labels, key=rising)
        shown = ", ".join(ordered if len(ordered) <= 8 else [*ordered[:3], "...", ordered[-1]])
        raise seen.refusal(
            result, f"is not one of the die's labels ({shown}). Correct it or the die.{advice}"
        )
    counts = dict.fromkeys(labels, 0)
    for result, count in zip(seen.results, seen.counts, strict=True):
        counts[labels[places[result]]] += count
    return counts, [places[result] for result in seen.results]
