"""Choosing the dice that a set is printed on, and writing them."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from fairdice.errors import InputError, check_names
from fairdice.files import check_writable, write_together
from fairdice.printing.plating.piece import Setup
from fairdice.readers.dice.text import read_die
from fairdice.readers.sets.source import read_set
from fairdice.report.document import Block, Document, Grid, Section, Solid
from fairdice.report.grades import printed_blocks
from fairdice.report.result import Result, write_report
from fairdice.runs.conditions import Everyday
from fairdice.runs.measure import Plan
from fairdice.runs.printed import as_printed
from fairdice.runs.runner import Runner
from fairdice.sets.fairness import level_by_places
from fairdice.sets.labelled import LabelledSet
from fairdice.sets.making import relabelled, with_shape
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import Die
from fairdice.shapes.family import MAX_PLANED_FACES
from fairdice.shapes.size import size_of
from fairdice.tasks.export.finish import Order, check_named_labels, finished, order_for, resized
from fairdice.tasks.export.request import Writing
from fairdice.tasks.export.result import Written, how_to_read_all
from fairdice.tasks.export.run import write_dice
from fairdice.tasks.export.text import how_to_print, label_list, size_words
from fairdice.tasks.options.printing import setup_for
from fairdice.tasks.request import public_call
from fairdice.tasks.sets.printed import GoingFirst, Kit
from fairdice.tasks.sets.request import ExportRequest

FORMATS = ("stl", "3mf")

_ACROSS_MM = 28  # from corner to corner


@dataclass(frozen=True, eq=False, repr=False)
class ExportedSet(Result):
    """The files of a set's dice, each read back and found sound."""

    _written: list[Written]
    going_first: GoingFirst
    report: Path
    notes: tuple[str, ...]

    @property
    def dice(self) -> list[tuple[str, Die, Path]]:
        """The player, the engraved die and its file."""
        return [(own.dice[0].name, own.die, own.path) for own in self._written]

    @property
    def warnings(self) -> list[str]:
        return [f"{own.path.name}: {warning}" for own in self._written for warning in own.warnings]

    def to_json(self) -> dict[str, Any]:
        first, (players, dice, paths) = self.going_first, zip(*self.dice, strict=True)
        return {
            "headline": first.headline,
            "grade": first.grade,
            "as_printed": first.worst_die.to_json() | first.to_json(),
            "files": list(map(str, paths)),
            "players": list(players),
            "dice": list(map(describe, dice)),
            "report": str(self.report),
            **self._written[0].setup.to_json(dice),
            "notes": list(self.notes),
            "warnings": self.warnings,
        }

    def document(self, full: bool = False) -> Document:
        first, dice, one = self.going_first, [own.die for own in self._written], self._written[0]
        assert one.engraved
        shapes = "; ".join(dict.fromkeys(f"{die.shape}, {size_words(die)}" for die in dice))
        wrote = f"Wrote {len(dice)} dice ({shapes}) beside {self.report.name if full else self.report}."
        reading = how_to_read_all([own.dice[0] for own in self._written])
        blocks: list[Block] = [*first.blocks(full), wrote, " ".join([reading, *self.notes])]
        blocks += how_to_print(one.path, one.setup, dice, True)
        if full:
            rows = [(player, label_list(die), path.name) for player, die, path in self.dice]
            blocks += [*self.warnings, Grid(["player", "labels", "file"], rows)]
            blocks.append(Section("The least fair die, alone", printed_blocks(first.worst_die)))
        solid = Solid(one.engraved.body, one.engraved.numerals, f"The die in {one.path.name}.")
        return Document("A set of dice", first.headline, blocks, first.grade, solid=solid)


@public_call(ExportRequest)
def sets_export(request: ExportRequest) -> ExportedSet:
    """Write each die of a set in a file of its own, and a report: all of them or none.

    The shapes, their size and the placing of the labels are chosen so that a printer's errors cancel.

    Returns:
        `dice` holds the player, the engraved die and the file for each. `going_first` has each player's
        chance as printed.

    Example:
        >>> [path.name for _, _, path in fd.sets_export([[1, 4], [2, 3]], "pair").dice]
        ['1-a.stl', '2-b.stl']
    """
    suffix, setup = request.format.strip(" .").lower(), setup_for(request)
    check_names("format", [suffix], FORMATS)
    if suffix == "stl":
        request.refuse("slicer", "colours", because="it is for a 3MF, and an STL holds only a shape")
    folder, labelled = check_writable(request.out, folder=True), read_set(request.source)
    stems = [stem for at, p in enumerate(labelled.players, 1) for stem in _stems(at, p.name, len(p.dice))]
    # Another set's files are never replaced, or mixed in: all the names then end in -2, -3 and so on.
    for end in (f"-{number}" * (number > 1) for number in count(1)):
        report, paths = folder / f"report{end}.html", [folder / f"{stem}{end}.{suffix}" for stem in stems]
        if not any(path.exists() for path in (report, *paths)):
            break
    kit, writing = kit_for(labelled, request, setup), Writing(**request.given(*Writing.options()))
    assert kit.lettering
    check_named_labels(kit.lettering, [die for _, die in kit.blanks])
    orders = [Order(player, die, die, kit.lettering.for_labels(die.labels)) for player, die in kit.blanks]
    with write_together():
        written = [write_dice(writing, path, [order]) for path, order in zip(paths, orders, strict=True)]
        result = ExportedSet(written, kit.going_first([own.die for own in written]), report, kit.notes)
        write_report(result, report, request.words())
    return result


def kit_for(dice: LabelledSet, request: Any, setup: Setup) -> Kit:
    """The set on shapes that are made as `export` makes them. `request` is a plate's or a set's.

    A Go First set is made steadier and has its labels placed, unless the set or the request places them.
    """
    if shaped := any(die.shape for die in dice.physical_dice):
        request.refuse("numbering", "mirror", because="this set says which face each label goes on")
    goes_first = level_by_places(dice) != "none"
    is_free = goes_first and not (shaped or request.given("numbering", "mirror"))
    dice = dice.with_dice(map(with_shape, dice.physical_dice))
    if (most := max(len(die.labels) for die in dice.physical_dice)) > MAX_PLANED_FACES:
        remedy = "`fairdice sets build --makeable` gives smaller dice that are added."
        raise InputError(f"The set needs a d{most}, but the limit is {MAX_PLANED_FACES} faces. {remedy}")
    # One player's 6 must not pass for another's 9.
    mark = "dot" if {6, 9} <= {label for die in dice.physical_dice for label in die.labels} else None
    # Numerals leave seams, so one of a Go First set's own dice stands for its shape, if it has no repeats.
    alike = {die.shape: die for die in dice.physical_dice if len(set(die.labels)) == len(die.labels)}
    stand_ins, made = [alike.get(die.shape, die) if goes_first else die for die in dice.physical_dice], {}
    with Runner(request.workers, request.scheduler, request.progress) as runner:
        for own in dict.fromkeys(stand_ins):
            shape = read_die(text := str(own.shape))
            order = order_for(text, _steadier(shape) if is_free else shape, request)
            style = order.lettering and replace(order.lettering, mark=order.lettering.mark or mark)
            blank = relabelled(order.blank, own.labels)
            die = finished(blank, blank, style and style.for_labels(blank.labels), must_engrave=True).die
            printer, pose = setup.for_die(die).printer, setup.pose_of(die)
            made[own] = order.blank, as_printed(runner, Plan(Everyday()), die, printer, pose)
    shapes, prints = zip(*(made[own] for own in stand_ins), strict=True)
    kit = Kit(dice, shapes, prints, style)
    return kit.best_placed() if is_free else kit


def _steadier(shape: Die) -> Die:
    """A larger die, which a printer's errors move less."""
    size = math.floor(size_of(shape) * _ACROSS_MM / (2 * np.linalg.norm(shape.hull.corners, axis=1).max()))
    return resized(shape, size) if size > size_of(shape) else shape


def _stems(number: int, player: str, dice: int) -> list[str]:
    """Numbered, so that they differ whatever the names, and of only letters, digits and hyphens."""
    name = "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", player.lower())))[:40]
    return [f"{number}-{name}".strip("-") + f"-die{die + 1}" * (dice > 1) for die in range(dice)]
