"""Raw counts."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tally:
    """How some tosses ended. Tallies of the same die add."""

    counts: tuple[int, ...]  # a count for each face, in the die's order
    unsettled: int = 0  # still moving at the time limit
    on_round: int = 0  # at rest, but on no face
    steps: int = 0  # the engine's work

    @property
    def settled(self) -> int:
        """Tosses that ended on a face."""
        return sum(self.counts)

    @property
    def tosses(self) -> int:
        return self.settled + self.unsettled + self.on_round

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            tuple(a + b for a, b in zip(self.counts, other.counts, strict=True)),
            self.unsettled + other.unsettled,
            self.on_round + other.on_round,
            self.steps + other.steps,
        )
