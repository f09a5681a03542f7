"""What the user said about a log."""

from collections.abc import Sequence
from dataclasses import dataclass

NO_LOG = "this does not look like a log of rolls"
USUAL_SIZES = (2, 4, 6, 8, 10, 12, 20, 100)

Labels = Sequence[str] | int | None  # the die's, or their number; if None they are judged from the log


@dataclass(frozen=True)
class Asked:
    faces: int | None = None
    top: int | None = None  # the highest number on the die
    column: str | None = None  # of the rolls or the counts; or a die's name
    by: str | None = None  # the column that names the die
    has_totals: bool = False  # the results are held to a formula as they stand
    dice: int = 0  # how many were named

    @classmethod
    def about(cls, labels: Labels = None, column: object = None, by: object = None) -> "Asked":
        column, by = (None if name is None else str(name) for name in (column, by))
        if isinstance(labels, int | None):
            return cls(labels, labels, column, by)
        top = max((int(label) for label in labels if label.isdecimal()), default=0)
        return cls(len(set(labels)), top, column, by)
