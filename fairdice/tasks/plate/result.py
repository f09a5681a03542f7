"""A plate that was written, and what `plate` prints."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairdice.printing.plating.bed import Bed
from fairdice.printing.plating.piece import Setup
from fairdice.report.document import Bullets, Document, Grid
from fairdice.report.result import Result
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import Die
from fairdice.shapes.size import size_of
from fairdice.tasks.export.text import how_to_print, label_list, size_words, span


@dataclass(frozen=True, eq=False)
class PlacedDie:
    """Lengths are in mm."""

    name: str
    die: Die  # as finished, in its own frame and with no fins or bumpers: `toss` takes it
    box: list[list[float]]  # its lower and upper corner, from the bed's front left
    numeral_height: float | None  # None on a blank
    depths: list[float] | None  # of its shallowest and deepest cut

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "die": describe(self.die),
            "size_mm": size_of(self.die),
            "labels": list(self.die.labels),
            "numeral_height_mm": self.numeral_height,
            "depth_mm": self.depths,
            "box_mm": self.box,
        }


@dataclass(frozen=True, eq=False)
class Plate(Result):
    """A file of dice that was written, read back and found sound."""

    path: Path
    dice: tuple[PlacedDie, ...]
    bed: Bed
    setup: Setup
    notes: tuple[str, ...]
    warnings: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "files": {self.path.suffix.lower().removeprefix("."): str(self.path)},
            "dice": [die.to_json() for die in self.dice],
            "bed_mm": [self.bed.width, self.bed.depth],
            **self.setup.to_json({each.die for each in self.dice}),
            "notes": list(self.notes),
            "warnings": list(self.warnings),
        }

    def document(self, full: bool = False) -> Document:
        kinds: dict[Die, list[PlacedDie]] = {}
        for each in self.dice:
            kinds.setdefault(each.die, []).append(each)
        count = f"{len(self.dice)} dice" if len(self.dice) > 1 else "1 die"
        wrote = f"Wrote {self.path.name if full else self.path}: {count} on a bed of {self.bed}."
        depths = [depth for each in self.dice for depth in each.depths or ()]
        heights = [each.numeral_height for each in self.dice if each.numeral_height]
        lines = [f"Labels are {span(heights, 1)} mm high and {span(depths, 2)} mm deep."] if depths else []
        lines += [*self.notes, *how_to_print(self.path, self.setup, list(kinds), bool(depths))]
        if not full:
            return Document(self.path.name, wrote, lines)
        header = ["Die", "Count", "Shape", "Size", "Numerals, mm", "Labels"]
        listing = Grid(header, [_row(copies[0], len(copies)) for copies in kinds.values()])
        return Document(self.path.name, wrote, [listing, *lines, Bullets(self.warnings)])


def _row(each: PlacedDie, count: int) -> list[object]:
    height = each.numeral_height and f"{each.numeral_height:.1f}"
    return [each.name, count, describe(each.die), size_words(each.die), height, label_list(each.die)]
