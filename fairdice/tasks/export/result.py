"""A file of dice that was written: one die, or a plate of them."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from fairdice.printing.engrave import Engraved
from fairdice.printing.lettering import file_name
from fairdice.printing.plating.bed import Bed
from fairdice.printing.plating.piece import Setup
from fairdice.report.blocks import tagged_solid
from fairdice.report.decimals import with_interval
from fairdice.report.document import Block, Bullets, Document, Facts, Grid, Section, Solid
from fairdice.report.grades import grade_rule, printed_blocks, printed_line
from fairdice.report.result import Result
from fairdice.runs.printed import AsPrinted, as_printed
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import Die
from fairdice.shapes.size import size_of
from fairdice.stats.verdict import Grade, Verdict, shop_bias, verdict
from fairdice.tasks.export.text import (
    fairer_pose,
    how_to_print,
    how_to_read,
    label_list,
    label_sizes,
    length_of,
    size_words,
)
from fairdice.tasks.options.simulation import Simulation
from fairdice.tasks.sets.printed import GoingFirst

_FROM_THE_BEST = ("fair", "playable", "undecided", "biased")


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
            "die": file_name(describe(self.die)),
            "size_mm": size_of(self.die),
            "length_mm": length_of(self.die),
            "labels": list(self.die.labels),
            "numeral_height_mm": self.numeral_height,
            "depth_mm": depths and [min(depths), max(depths)],
            "box_mm": self.box,
        }


@dataclass(frozen=True, eq=False)
class Written(Result):
    """Its dice are tossed when their grade is first asked for, which takes a second or a few for each."""

    path: Path
    dice: tuple[PlacedDie, ...]
    setup: Setup
    notes: tuple[str, ...]
    max_bias: float
    _simulation: Simulation

    @property
    def as_printed(self) -> AsPrinted:
        """How fair its worst die is over a range of prints, on everyday tables."""
        return self._figures[self._worst.die]

    @property
    def grade(self) -> Grade:
        """That of its worst die."""
        return self._verdict(self._worst.die).grade

    @property
    def warnings(self) -> tuple[str, ...]:
        raise NotImplementedError

    def to_json(self) -> dict[str, Any]:
        return {
            "headline": self.headline,
            "grade": self.grade,
            "as_printed": self.as_printed.to_json(),
            "max_bias": self.max_bias,
            "files": {self.path.suffix.lower().removeprefix("."): str(self.path)},
            **self.setup.to_json(self._kinds),
            **self._simulation.to_json(),
            "notes": list(self.notes),
            "warnings": list(self.warnings),
        }

    @property
    def _kinds(self) -> dict[Die, list[PlacedDie]]:
        kinds: dict[Die, list[PlacedDie]] = {}
        for each in self.dice:
            kinds.setdefault(each.die, []).append(each)
        return kinds

    @cached_property
    def _figures(self) -> dict[Die, AsPrinted]:
        plan, setup = self._simulation, self.setup
        with plan.runner() as runner:
            return {
                die: as_printed(runner, plan, die, setup.printer, setup.pose_of(die)) for die in self._kinds
            }

    @property
    def _worst(self) -> PlacedDie:
        def badness(each: PlacedDie) -> tuple[int, float]:
            own = self._verdict(each.die)
            return _FROM_THE_BEST.index(own.grade), own.bias.value

        return max(self.dice, key=badness)

    def _verdict(self, die: Die) -> Verdict:
        bias, playable = self._figures[die].bias_95, shop_bias(len(die.target))
        return verdict(bias, self.max_bias, playable=playable, doubts=[die.doubt])

    def _answer(self) -> tuple[str, list[Block]]:
        """The headline, and what explains it."""
        worst, several = self._worst, len(self._kinds) > 1
        judged = self._verdict(worst.die)
        tables = self._simulation.conditions.where + f", for its worst die ({worst.name})" * several
        figures = [
            f"{own[0].name} {self._figures[die].bias_95.value:.1%}" for die, own in self._kinds.items()
        ]
        advice = "" if judged.fair else fairer_pose(self.setup, worst.die)
        return f"{printed_line(judged, self.as_printed, tables)} {worst.die.assumed}".strip(), [
            f"By die: {textwrap.shorten(', '.join(figures), 250, placeholder=' …')}." * several,
            f"Most of the bias comes from {self.as_printed.limit}. {advice}".strip(),
            grade_rule(judged),
        ]

    def _document(self, contents: str, readings: Sequence[str], full: bool) -> Document:
        (headline, blocks), kinds = self._answer(), self._kinds
        engraved = [own[0].engraved for own in kinds.values() if own[0].engraved]
        blocks += [
            f"Wrote {self.path.name if full else self.path}: {contents}.",
            " ".join([label_sizes(engraved), *readings]) if engraved else "",
            " ".join(self.notes),
            *how_to_print(self.path, self.setup, list(kinds), bool(engraved)),
        ]
        if not full:
            return Document(self.path.name, headline, blocks, self.grade)
        rows = [
            [
                first.name,
                1 + len(others),
                size_words(die),
                label_list(die),
                own.grade,
                with_interval(own.bias),
            ]
            for die, (first, *others) in kinds.items()
            for own in [self._verdict(die)]
        ]
        worst = self._worst
        blocks += [
            Bullets(self.warnings),
            Grid(["Die", "Count", "Size", "Labels", "Grade", f"On {self.as_printed.where}"], rows),
            Section("As printed" + f": {worst.name}" * (len(kinds) > 1), printed_blocks(self.as_printed)),
            Facts(self._simulation.facts()),
        ]
        solid = (
            Solid(worst.engraved.body, worst.engraved.numerals) if worst.engraved else tagged_solid(worst.die)
        )
        return Document(self.path.name, headline, blocks, self.grade, solid=solid)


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
        contents = (
            f"{file_name(describe(self.die))}, {size_words(self.die)}, {'not ' * (not self.engraved)}engraved"
        )
        return self._document(contents, [how_to_read(self.engraved)] if self.engraved else [], full)


@dataclass(frozen=True, eq=False)
class Plate(Written):
    """A file of dice on one bed."""

    bed: Bed
    going_first: tuple[GoingFirst, ...]  # for each Go First set on it
    _is_one_set: bool

    @property
    def grade(self) -> Grade:
        """That of its worst die or, if it is one Go First set, of the order of play."""
        return self.going_first[0].grade if self._is_one_set else super().grade

    @property
    def warnings(self) -> tuple[str, ...]:
        return _said_once((each.name, warning) for each in self.dice for warning in each.warnings)

    def to_json(self) -> dict[str, Any]:
        dice = [
            each.to_json()
            | {"grade": self._verdict(each.die).grade, "as_printed": self._figures[each.die].to_json()}
            for each in self.dice
        ]
        sets = [each.to_json() for each in self.going_first]
        return super().to_json() | {"dice": dice, "sets": sets, "bed_mm": [self.bed.width, self.bed.depth]}

    def document(self, full: bool = False) -> Document:
        count = f"{len(self.dice)} dice" if len(self.dice) > 1 else "1 die"
        readings = _said_once(
            (each.name, how_to_read(each.engraved))
            for each in self.dice
            if each.engraved and not all(cut.group.endswith("on top") for cut in each.engraved.cuts)
        )
        return self._document(f"{count} on a bed of {self.bed}", readings, full)

    def _answer(self) -> tuple[str, list[Block]]:
        if self._is_one_set:
            return self.going_first[0].headline, self.going_first[0].blocks()
        headline, blocks = super()._answer()
        return headline, [*blocks, " ".join(each.headline for each in self.going_first)]


def _said_once(remarks: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """From a die's name and a remark: each remark, after the names of the dice that it concerns."""
    names: dict[str, dict[str, None]] = {}
    for name, remark in remarks:
        names.setdefault(remark, {})[name] = None
    return tuple(f"{', '.join(dice)}: {remark}" for remark, dice in names.items())
