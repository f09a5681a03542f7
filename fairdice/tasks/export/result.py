"""A file of dice that was written: one die, or a plate of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairdice.printing.engrave import Engraved
from fairdice.printing.plating.bed import Bed
from fairdice.printing.plating.piece import Setup
from fairdice.report.blocks import tagged_solid
from fairdice.report.document import Block, Bullets, Document, Grid, Solid
from fairdice.report.result import Result
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import Die
from fairdice.shapes.size import size_of
from fairdice.tasks.export.text import (
    how_to_print,
    how_to_read,
    label_list,
    label_sizes,
    length_of,
    size_words,
)


@dataclass(frozen=True, eq=False)
class PlacedDie:
    """Lengths are in mm."""

    name: str
    die: Die  # as finished, in its own frame and with no fins or bumpers: `toss` takes it
    engraved: Engraved | None
    box: list[list[float]]  # its lower and upper corner, from the bed's front left
    warnings: tuple[str, ...]

    @property
    def numeral_height(self) -> float | None:
        return self.engraved.height if self.engraved else None

    def to_json(self) -> dict[str, Any]:
        depths = [cut.depth for cut in self.engraved.cuts] if self.engraved else None
        return {
            "name": self.name,
            "die": describe(self.die),
            "size_mm": size_of(self.die),
            "length_mm": length_of(self.die),
            "labels": list(self.die.labels),
            "numeral_height_mm": self.numeral_height,
            "depth_mm": depths and [min(depths), max(depths)],
            "box_mm": self.box,
        }


@dataclass(frozen=True, eq=False)
class Written(Result):
    path: Path
    dice: tuple[PlacedDie, ...]
    setup: Setup
    notes: tuple[str, ...]

    @property
    def warnings(self) -> tuple[str, ...]:
        raise NotImplementedError

    def to_json(self) -> dict[str, Any]:
        return {
            "files": {self.path.suffix.lower().removeprefix("."): str(self.path)},
            **self.setup.to_json(self._kinds),
            "notes": list(self.notes),
            "warnings": list(self.warnings),
        }

    @property
    def _kinds(self) -> dict[Die, list[PlacedDie]]:
        kinds: dict[Die, list[PlacedDie]] = {}
        for each in self.dice:
            kinds.setdefault(each.die, []).append(each)
        return kinds

    def _document(self, contents: str, readings: Sequence[str], full: bool) -> Document:
        engraved = [copies[0].engraved for copies in self._kinds.values() if copies[0].engraved]
        wrote = f"Wrote {self.path.name if full else self.path}: {contents}."
        blocks: list[Block] = [" ".join([label_sizes(engraved), *readings]) if engraved else "", *self.notes]
        blocks += how_to_print(self.path, self.setup, list(self._kinds), bool(engraved))
        if not full:
            return Document(self.path.name, wrote, blocks)
        rows = [
            [first.name, 1 + len(others), describe(die), size_words(die), label_list(die)]
            for die, (first, *others) in self._kinds.items()
        ]
        blocks += [Bullets(self.warnings), Grid(["Die", "Count", "Shape", "Size", "Labels"], rows)]
        solid = (
            Solid(engraved[-1].body, engraved[-1].numerals) if engraved else tagged_solid(self.dice[-1].die)
        )
        return Document(self.path.name, wrote, blocks, solid=solid)


@dataclass(frozen=True, eq=False)
class Exported(Written):
    """A file of one die."""

    @property
    def die(self) -> Die:
        """As finished, with no fins or bumpers: toss this to learn how the engraved solid rolls."""
        return self.dice[0].die

    @property
    def engraved(self) -> Engraved | None:
        return self.dice[0].engraved

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.dice[0].warnings

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | self.dice[0].to_json()

    def document(self, full: bool = False) -> Document:
        contents = f"{describe(self.die)}, {size_words(self.die)}, {'not ' * (not self.engraved)}engraved"
        return self._document(contents, [how_to_read(self.engraved)] if self.engraved else [], full)


@dataclass(frozen=True, eq=False)
class Plate(Written):
    """A file of dice on one bed."""

    bed: Bed

    @property
    def warnings(self) -> tuple[str, ...]:
        return _said_once((each.name, warning) for each in self.dice for warning in each.warnings)

    def to_json(self) -> dict[str, Any]:
        dice = [each.to_json() for each in self.dice]
        return super().to_json() | {"dice": dice, "bed_mm": [self.bed.width, self.bed.depth]}

    def document(self, full: bool = False) -> Document:
        count = f"{len(self.dice)} dice" if len(self.dice) > 1 else "1 die"
        readings = _said_once(
            (each.name, how_to_read(each.engraved))
            for each in self.dice
            if each.engraved and not all(cut.group.endswith("on top") for cut in each.engraved.cuts)
        )
        return self._document(f"{count} on a bed of {self.bed}", readings, full)


def _said_once(remarks: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """From a die's name and a remark: each remark, after the names of the dice that it concerns."""
    names: dict[str, dict[str, None]] = {}
    for name, remark in remarks:
        names.setdefault(remark, {})[name] = None
    return tuple(f"{', '.join(dice)}: {remark}" for remark, dice in names.items())
