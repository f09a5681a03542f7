"""What a column of a log holds, going by its cells. Its name only settles what they leave open."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from fairdice.readers.tabular.cells import column_name, is_missing, is_number, number, quoted

FACE_NAMES = ("face", "side", "pips", "label", "result", "outcome", "value")
ROLL_NAMES = (*FACE_NAMES, "roll", "rolled")  # "roll" may also number the rows
COUNT_NAMES = ("count", "frequency", "freq", "tally", "observed", "occurrence")

_NUMBERED = re.compile(r"([^\W\d]+\.? #?|#)(\d{1,9})")
_MOMENT = re.compile(
    r"\d[-/.:]\d+[-/.:]\d|\d:\d\d|\d/\d|\d{4}-\d\d|\d[- ][^\W\d]{3,9}[- ]\d|[^\W\d]{3} \d\d?,? \d{4}"
)


def is_named(name: str, names: Collection[str]) -> bool:
    """Whether a header such as "Die rolls", "Roll 2" or "Count of faces" is one of `names`."""
    name = column_name(name)
    plain = re.sub(r"^(die|dice|d\d+|number_of)_|_(up|value|rolled|seen)$|_of_.*|_?\d+$", "", name)
    return any(spelling in names or spelling.removesuffix("s") in names for spelling in (name, plain))


@lru_cache(maxsize=4096)
def whole(cell: str) -> int | None:
    """The cell as a whole number, taking a mark before three digits to group thousands."""
    value = number(cell)
    if value is not None and value == int(value):
        return int(value)
    is_grouped = is_number(cell) and re.fullmatch(r"[1-9]\d{0,2}(\D\d{3})+", cell)
    return int(re.sub(r"\D", "", cell)) if is_grouped else None


def without_prefix(cell: str) -> str:
    """The 3 of "Face 3", "#3", "3:" or "3s"."""
    return found[2] if (found := _NUMBERED.fullmatch(cell)) else re.sub(r"(?<=\d)(:|'?s)$", "", cell)


@dataclass(frozen=True, eq=False)
class Column:
    at: int
    name: str  # as the header has it, if there is one
    cells: Sequence[str]  # of the first rows

    @property
    def title(self) -> str:
        return f"column {quoted(self.name) if self.name else self.at + 1}"

    @property
    def sample(self) -> str:
        return f"{self.title} ({', '.join(cell[:16] for cell in self.filled[:3])}, ...)"

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if not is_missing(cell)]

    @cached_property
    def values(self) -> list[int]:
        return [value for cell in self.filled if (value := whole(cell)) is not None]

    @cached_property
    def distinct(self) -> int:
        return len({cell.casefold() for cell in self.filled})

    @property
    def is_full(self) -> bool:
        return len(self.filled) >= 0.9 * len(self.cells)

    @cached_property
    def is_whole(self) -> bool:
        """Whole numbers, but for slips, which are refused when they are read."""
        return "+" not in self.filled and 3 * len(self.values) >= 2 * len(self.filled) > 0

    @cached_property
    def is_moment(self) -> bool:
        return 2 * sum(bool(_MOMENT.search(cell[:40])) for cell in self.filled) > len(self.filled)

    @cached_property
    def is_text(self) -> bool:
        numbers = sum(is_number(cell.rstrip("% ")) for cell in self.filled)
        return (2 * numbers < len(self.filled) or "+" in self.filled) and not self.is_moment

    @cached_property
    def prefix(self) -> str:
        """The word that every cell has before its number, as in "Roll 1", "Roll 2"."""
        words = {found[1].casefold() if (found := _NUMBERED.fullmatch(c)) else "" for c in self.filled}
        return words.pop().strip() if len(words) == 1 else ""

    @cached_property
    def is_numbering(self) -> bool:
        """Whether its order is one that no die gives: it numbers the rows, the evenings or the rounds."""
        values = self.values
        steps = [after - before for before, after in pairwise(values)]
        if len(steps) < 2 or not any(steps) or not self.is_whole:
            return False
        if set(steps) == {1} or len(set(values)) == len(values) > max(20, (max(values) - min(values)) / 1.5):
            return True
        if len(steps) >= 9 and (min(steps) >= 0 or max(steps) <= 0):
            return not is_named(self.name, ROLL_NAMES) or 0 not in steps  # rolls may have been sorted
        slips = sum(step != 1 and after != min(values) for step, after in zip(steps, values[1:], strict=True))
        return slips <= len(steps) // 20 and steps.count(1) >= max(
            8 if self.distinct > 3 else 20, len(steps) / 2
        )
