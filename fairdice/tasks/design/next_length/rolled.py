"""A real prism or coin with its rolls, and the same die at another length."""

from dataclasses import dataclass, replace

import numpy as np

from fairdice.errors import InputError
from fairdice.readers.logs.rolls import RollLog, Rolls, read_rolls_of
from fairdice.shapes.catalogue import build, describe
from fairdice.shapes.die import Die
from fairdice.shapes.labels import rising
from fairdice.stats.goodness import p_value
from fairdice.stats.intervals import Estimate, measure_bias, wilson
from fairdice.stats.observed import Observed

MIN_ROLLS = 30
_UNLIKE_LEVEL = 0.005  # for the ends, and again for the sides


@dataclass(frozen=True, eq=False)
class Rolled:
    die: Die
    log: RollLog
    ends: int
    rolls: int

    @classmethod
    def read(cls, die: Die, outcomes: int, source: Rolls, column: str | None) -> "Rolled":
        if len(die.ends) != 2 or len(die.faces) < 3:
            raise InputError(
                f"--rolls finds the next length of a prism or a coin, but {describe(die)} has no two ends. "
                "Leave out --rolls to even the die by simulation, or test the log with `fairdice audit`."
            )
        if len(die.target) != outcomes:
            raise InputError(f"{describe(die)} has {len(die.target)} results, not {outcomes}. Correct one.")
        log = read_rolls_of(die, source, column)
        seen = Observed.of_labels(die, log.counts)
        if not seen.by_ends:
            raise InputError(
                "The rolls cannot tell this die's ends from its sides, since a label is on both or means "
                "'roll again'. Roll a die with a number of its own on each face."
            )
        if seen.tosses < MIN_ROLLS:
            raise InputError(
                f"The log has {seen.tosses} rolls, too few to choose a length. Give at least {MIN_ROLLS}; "
                "a thousand fix the length to about 3%."
            )
        return cls(die, log, seen.counts[0], seen.tosses)

    @property
    def end_labels(self) -> list[str]:
        return sorted({self.die.labels[face] for face in self.die.ends}, key=rising)

    @property
    def side_labels(self) -> list[str]:
        return sorted(self.die.target.keys() - {*self.end_labels}, key=rising)

    @property
    def share(self) -> Estimate:
        return wilson(self.ends, self.rolls)

    @property
    def target(self) -> float:
        return float(sum(self.die.target[label] for label in self.end_labels))

    def differ(self, labels: list[str]) -> bool:
        """Whether these like faces came up more unequally than chance explains."""
        counts = [self.log.counts[label] for label in labels]
        return p_value(counts, [float(self.die.target[label]) for label in labels]) < _UNLIKE_LEVEL

    def most_bias_among(self, labels: list[str]) -> float:
        """The top of the interval for how far one of these like faces is from its part of their share."""
        if len(labels) == 1:
            return 0.0
        whole = sum(self.die.target[label] for label in labels)
        parts = {label: self.die.target[label] / whole for label in labels}
        return measure_bias(labels, [self.log.counts[label] for label in labels], parts).worst.high


def length_of(die: Die) -> float:
    """From end to end, in mm."""
    if "length" in die.parameters:
        return float(die.parameters["length"])
    return float(die.hull.reach(die.normals[list(die.ends)], die.mass.centre).sum())


def with_length(blank: Die, length: float) -> Die:
    """A mesh is stretched between its ends, with whatever is engraved in it."""
    if not blank.is_mesh:
        return build(blank.shape, {**blank.parameters, "length": length})
    axis, vertices = blank.normals[blank.ends[0]], blank.parameters["vertices"]
    along, straight = vertices @ axis, length_of(blank) - 2 * blank.hull.rounding
    if blank.hull.rounding:  # rounded rims move with their ends, and stay round
        along = np.clip(along - (along.min() + along.max()) / 2, -straight / 2, straight / 2)
    moved = vertices + np.outer(along, axis) * (length - length_of(blank)) / straight
    die = build(blank.shape, {**blank.parameters, "vertices": moved})
    if len(die.faces) != len(blank.faces) or (die.normals * blank.normals).sum(axis=1).min() < 0.99:
        raise InputError(
            f"At {length:.3g} mm long, {describe(blank)} no longer has the same faces. "
            "Describe it like prism:sides=5,radius=10,length=15.7."
        )
    return replace(die, notes=blank.notes)
