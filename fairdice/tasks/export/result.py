"""A file of dice that was written: one die, or a plate of them."""

import textwrap
from collections.abc import Collection, Iterable
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from fairdice.printing.engrave import Engraved
from fairdice.printing.lettering import file_name
from fairdice.printing.plating.bed import Bed
from fairdice.printing.plating.piece import Setup
from fairdice.report.blocks import tagged_solid
from fairdice.report.decimals import bias_figure
from fairdice.report.document import Block, Bullets, Document, Facts, Grid, Section, Solid
from fairdice.report.grades import badness, grade_rule, printed_blocks, printed_line
from fairdice.report.result import Result
from fairdice.runs.printed import AsPrinted, as_printed
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import Die
from fairdice.shapes.size import size_of
from fairdice.stats.verdict import Grade, Verdict, shop_bias, verdict
from fairdice.tasks.export.finish import Finished
from fairdice.tasks.export.text import (
    how_to_improve,
    how_to_print,
    how_to_read,
    label_list,
    length_of,
    size_words,
)
from fairdice.tasks.options.simulation import Simulation
from fairdice.tasks.sets.printed import GoingFirst
from fairdice.tasks.toss.phrases import has_arrows


@dataclass(frozen=True, eq=False, repr=False)
class Written(Result):
    """Its dice are tossed when their grade is first asked for, which takes a second or a few for each."""

    path: Path
    dice: tuple[Finished, ...]
    setup: Setup
    bed: Bed | None  # of a plate
    notes: tuple[str, ...]
    max_bias: float
    going_first: tuple[GoingFirst, ...]  # for each Go First set on it
    _is_one_set: bool
    _simulation: Simulation

    @property
    def die(self) -> Die:
        """The first, with no fins or bumpers: toss this to learn how the engraved solid rolls."""
        return self.dice[0].die

    @property
    def engraved(self) -> Engraved | None:
        return self.dice[0].engraved

    @property
    def as_printed(self) -> AsPrinted:
        """How fair its worst die is over a range of prints, on everyday tables."""
        return self._figures[self._worst.die]

    @property
    def grade(self) -> Grade:
        """That of its worst die or, if it is one Go First set, of the order of play."""
        return self.going_first[0].grade if self._is_go_first else self._verdict(self._worst).grade

    @property
    def warnings(self) -> tuple[str, ...]:
        """On a plate, each follows the names of the dice that it concerns."""
        names = _names_by_remark((each, warning) for each in self.dice for warning in each.warnings)
        return tuple(f"{', '.join(dice)}: " * bool(self.bed) + warning for warning, dice in names.items())

    def to_json(self) -> dict[str, Any]:
        dice, sets = [*map(self._described, self.dice)], [each.to_json() for each in self.going_first]
        return {
            "headline": self.headline,
            **({"dice": dice, "sets": sets, "bed_mm": astuple(self.bed)[:2]} if self.bed else dice[0]),
            "grade": self.grade,
            "as_printed": self.as_printed.to_json(),
            "max_bias": self.max_bias,
            "files": {self.path.suffix.lower().removeprefix("."): str(self.path)},
            **self.setup.to_json(self._figures),
            **self._simulation.to_json(),
            "notes": list(self.notes),
            "warnings": list(self.warnings),
        }

    def document(self, full: bool = False) -> Document:
        worst, kinds = self._worst, {each.die: each for each in self.dice}.values()
        headline, blocks = self._answer(kinds, full)
        count = f"{len(self.dice)} dice" if self.dice[1:] else file_name(describe(self.die))
        contents = f"{count} on a bed of {self.bed}" if self.bed else f"{count}, {size_words(self.die)}"
        blocks.append(f"Wrote {self.path.name if full else self.path}: {contents}.")
        if cuts := [cut for e in kinds if e.engraved for cut in e.engraved.cuts if cut.face is not None]:
            heights, depths = _span([cut.height for cut in cuts], 1), _span([cut.depth for cut in cuts], 2)
            blocks.append(f"Labels are {heights} mm high and {depths} mm deep. {how_to_read_all(kinds)}")
        blocks += [" ".join(self.notes), *how_to_print(self.path, self.setup, [*self._figures], bool(cuts))]
        if not full:
            return Document(self.path.name, headline, blocks, self.grade)
        rows = [
            [each.name, size_words(each.die), label_list(each.die), own.grade, bias_figure(own.bias)]
            for each, own in zip(kinds, map(self._verdict, kinds), strict=True)
        ]
        sets = self.going_first * (not self._is_go_first)
        blocks += [
            Bullets(self.warnings),
            Grid(["Die", "Size", "Labels", "Grade", f"On {self.as_printed.where}"], rows),
            *(Section(f"The players of {each.title}", [each.chances(full)]) for each in sets),
            Section("As printed" + f": {worst.name}" * (len(kinds) > 1), printed_blocks(self.as_printed)),
            Facts(self._simulation.facts()),
        ]
        solid = Solid(cut.body, cut.numerals) if (cut := worst.engraved) else tagged_solid(worst.die)
        return Document(self.path.name, headline, blocks, self.grade, solid=solid)

    @cached_property
    def _figures(self) -> dict[Die, AsPrinted]:
        plan, setup, dice = self._simulation, self.setup, dict.fromkeys(each.die for each in self.dice)
        with plan.runner() as runner:
            printings = {die: (setup.for_die(die).printer, setup.pose_of(die)) for die in dice}
            return {die: as_printed(runner, plan, die, *own) for die, own in printings.items()}

    @property
    def _worst(self) -> Finished:
        return max(self.dice, key=lambda each: badness(self._verdict(each)))

    @property
    def _is_go_first(self) -> bool:
        return self._is_one_set and self.going_first[0].is_even

    def _verdict(self, each: Finished) -> Verdict:
        bias, playable = self._figures[each.die].bias_95, shop_bias(len(each.die.target))
        return verdict(bias, self.max_bias, playable=playable, doubts=[each.die.doubt])

    def _answer(self, kinds: Collection[Finished], full: bool) -> tuple[str, list[Block]]:
        """The headline, and what explains it."""
        if self._is_go_first:
            return self.going_first[0].headline, self.going_first[0].blocks(full)
        worst, several, setup = self._worst, len(kinds) > 1, self.setup
        judged, die = self._verdict(worst), worst.die
        tables = self._simulation.conditions.where + f", for its lowest-graded die ({worst.name})" * several
        figures = ", ".join(f"{each.name} {self._verdict(each).bias.value:.1%}" for each in kinds)
        limit = f"Most of the bias comes from {self.as_printed.limit}."
        limit += "" if judged.fair else how_to_improve(die, setup, next(iter(self.as_printed.sources)))
        by_die = f"By die: {textwrap.shorten(figures, 250, placeholder=' …')}." * several
        sets = " ".join(each.summary for each in self.going_first if each.is_even)
        blocks: list[Block] = [by_die, limit, grade_rule(judged), sets and f"For going first, {sets}"]
        return f"{printed_line(judged, self.as_printed, tables)} {die.assumed}".strip(), blocks

    def _described(self, each: Finished) -> dict[str, Any]:
        depths = each.engraved and [cut.depth for cut in each.engraved.cuts]
        return {
            "name": each.name,
            "die": file_name(describe(each.die)),
            "size_mm": size_of(each.die),
            "length_mm": length_of(each.die),
            "labels": list(each.die.labels),
            "numeral_height_mm": each.engraved and each.engraved.height,
            "depth_mm": depths and [min(depths), max(depths)],
            "box_mm": each.box,
            "grade": self._verdict(each).grade,
            "as_printed": self._figures[each.die].to_json(),
        }


def how_to_read_all(dice: Collection[Finished]) -> str:
    """The commonest way comes last, and the others name their dice. Some die must be engraved."""
    names = _names_by_remark((each, how_to_read(each.engraved)) for each in dice if each.engraved)
    *others, usual = sorted(names, key=lambda way: len(names[way]))
    ways = [f"{', '.join(names[way])}: {way}" for way in others] + ["The rest: " * bool(others) + usual]
    arrows = any(each.engraved and has_arrows(each.engraved) for each in dice)
    return " ".join(ways + ["An arrow means roll again."] * arrows)


def _names_by_remark(remarks: Iterable[tuple[Finished, str]]) -> dict[str, dict[str, None]]:
    names: dict[str, dict[str, None]] = {}
    for each, remark in remarks:
        names.setdefault(remark, {})[each.name] = None
    return names


def _span(values: list[float], digits: int) -> str:
    return " to ".join(dict.fromkeys(f"{value:.{digits}f}" for value in (min(values), max(values))))
