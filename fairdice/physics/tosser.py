"""What the engines share: draw the starts, follow each toss to its ending, and count."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np

from fairdice.physics.body import TIME_LIMIT, Body
from fairdice.physics.conditions import Table, Throw
from fairdice.physics.endings import AT_REST, ROLLING, UNSETTLED, Endings
from fairdice.physics.starts import (
    BOUNCES,
    ENDING,
    HEIGHT,
    PLACE,
    SPIN,
    STILL_SINCE,
    TIME,
    UP,
    VELOCITY,
    Starts,
    vectors,
)
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.stats.tally import Tally

NOT_SETTLED = -2  # a record's face
_SLICE = 32_768  # tosses in memory at once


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
        for done in range(0, count, _SLICE):
            tosses = self.starts.draw(seed, first + done, min(_SLICE, count - done), fallen=True)
            total += self.endings.tally(tosses, self.run(tosses))
        return total

    def records(self, seed: int, first: int, count: int) -> dict[str, Any]:
        """Columns with a row for each of the tosses that `toss` would count.

        `seconds` and `distance_mm` take in the slide or roll that is left once the face is certain, but not a
        last wobble or spin. The distance is level, from the hand or from a tray's centre. The start is in the
        die's frame, at `start_s`: a fall that changes nothing in the odds is skipped.
        """
        body, start = self.body, self.starts.draw(seed, first, count, fallen=True)
        self.run(end := start.copy("K"))
        level = vectors(end, VELOCITY)[:, :2]
        rolling = self.stops.side.slowing if self.stops.side else 0
        slowing = np.where(end[:, ENDING] == ROLLING, rolling, self.stops.friction)
        stopped = end[:, ENDING] < ROLLING
        left = ~stopped * np.linalg.norm(level, axis=1) / slowing.clip(1 / TIME_LIMIT)
        moved = vectors(end, PLACE)[:, :2] + level * left[:, None] / 2
        return {
            "face": np.where(end[:, ENDING] == UNSETTLED, NOT_SETTLED, self.endings.faces(end)),
            "seconds": (np.where(end[:, ENDING] == AT_REST, end[:, STILL_SINCE], end[:, TIME]) + left)
            * body.time_s,
            "bounces": end[:, BOUNCES].astype(int),
            "distance_mm": np.linalg.norm(moved, axis=1) * body.reach_mm,
            "start_s": start[:, TIME] * body.time_s,
            "height_mm": start[:, HEIGHT] * body.reach_mm,
            "down": body.die_directions(-vectors(start, UP)),
            "spin": body.die_directions(vectors(start, SPIN)) / body.time_s,  # rad/s
        }

    def without_early_stops(self) -> Self:
        """From now on a toss ends only at rest."""
        self.stops = self.stops._replace(traps=self.stops.traps[:0], side=None)
        return self
