"""What the engines share: draw the starts, follow each toss to its ending, and count."""

from abc import ABC, abstractmethod
from typing import Self

from fairdice.physics.body import Body
from fairdice.physics.conditions import Table, Throw
from fairdice.physics.endings import Endings, Side
from fairdice.physics.starts import Starts
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.stats.tally import Tally

_SLICE = 16_384  # tosses in memory at once


class Engine(ABC):
    def __init__(self, die: Die, table: Table, throw: Throw) -> None:
        self.body = body = Body.of(die)
        self.starts = Starts.of(body, throw, body.wall(table))
        self.endings = Endings.of(body, table, self.starts)
        self.stops = self.endings.stops

    @abstractmethod
    def run(self, tosses: Floats) -> int:
        """Toss from the start in each row, and leave its last state there. Gives the steps taken."""

    def toss(self, seed: int, first: int, count: int) -> Tally:
        total = Tally((0,) * len(self.body.die.faces))
        for done in range(0, max(count, 1), _SLICE):  # no tosses still compile the code
            tosses = self.starts.draw(seed, first + done, min(_SLICE, count - done))
            total += self.endings.tally(tosses, self.run(tosses))
        return total

    def without_early_stops(self) -> Self:
        """From now on a toss ends only at rest."""
        self.stops = self.stops._replace(traps=self.stops.traps[:0], side=Side())
        return self
