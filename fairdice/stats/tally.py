"""Raw counts."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

Amount = TypeVar("Amount", int, float)


@dataclass(frozen=True)
class Tally:
    """How some tosses ended. Tallies of the same die add."""

    counts: tuple[int, ...]  # a count for each face, in the die's order
    unsettled: int = 0  # still moving at the time limit
    on_round: int = 0  # at rest, but on no face
    steps: int = 0  # the engine's work
    cocked: int = 0  # those of `on_round` that lean on a tray's wall

    @property
    def settled(self) -> int:
        """Tosses that ended on a face."""
        return sum(self.counts)

    @property
    def tosses(self) -> int:
        return self.settled + self.unsettled + self.on_round

    def on(self, faces: Iterable[int]) -> int:
        """The tosses that ended on any of these faces."""
        return sum(self.counts[face] for face in faces)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            tuple(a + b for a, b in zip(self.counts, other.counts, strict=True)),
            self.unsettled + other.unsettled,
            self.on_round + other.on_round,
            self.steps + other.steps,
            self.cocked + other.cocked,
        )


def pool(labels: Iterable[str], by_face: Iterable[Amount], outcomes: Iterable[str]) -> dict[str, Amount]:
    """Each outcome's sum over the faces that carry it. Other labels, such as "roll again", drop out."""
    sums: dict[str, Amount] = dict.fromkeys(outcomes, 0)
    for label, amount in zip(labels, by_face, strict=True):
        if label in sums:
            sums[label] += amount
    return sums
