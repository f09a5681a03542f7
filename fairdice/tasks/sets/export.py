"""Writing a labelled set as engraved dice."""

import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from fairdice.errors import InputError, unknown_name
from fairdice.files import check_writable, write_atomically, write_together
from fairdice.printing.lettering import Lettering
from fairdice.printing.plating.piece import Setup, prepared
from fairdice.printing.write import check_solid_path, file_content, holds_parts
from fairdice.readers.dice.text import read_die
from fairdice.readers.sets.source import read_set
from fairdice.report.document import Block, Document, Grid
from fairdice.report.result import Result
from fairdice.sets.labelled import LabelledDie, LabelledSet, Player
from fairdice.sets.making import relabelled, with_shape
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import Die
from fairdice.shapes.limits import MAX_PLANED_FACES
from fairdice.tasks.export.finish import check_named_labels, finished, resized
from fairdice.tasks.export.text import how_to_print, label_list
from fairdice.tasks.options.lettering import apply
from fairdice.tasks.options.printing import take_setup
from fairdice.tasks.options.style import Printing, Styling
from fairdice.tasks.request import public_call
from fairdice.tasks.sets.request import ExportRequest

FORMATS = ("stl", "3mf")


@dataclass(frozen=True, eq=False, repr=False)
class ExportedSet(Result):
    """The files of a set's dice, each read back and found sound."""

    dice: tuple[tuple[str, Die, Path], ...]  # the player, the engraved die and its file
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    setup: Setup

    def to_json(self) -> dict[str, Any]:
        return {
            "files": [str(path) for _, _, path in self.dice],
            "players": [player for player, _, _ in self.dice],
            **self.setup.to_json(),
            "notes": list(self.notes),
            "warnings": list(self.warnings),
        }

    def document(self, full: bool = False) -> Document:
        rows = [(player, describe(die), label_list(die), str(path)) for player, die, path in self.dice]
        advice = how_to_print(self.dice[0][2], self.setup, [die for _, die, _ in self.dice], True)
        blocks: list[Block] = [Grid(["player", "shape", "labels", "file"], rows), *self.notes, *advice]
        return Document("A set of dice", f"Wrote {len(rows)} engraved dice.", blocks)


@public_call(ExportRequest)
def sets_export(request: ExportRequest) -> ExportedSet:
    """Write each die of a set, engraved on a fair shape, in a file of its own: all of them or none.

    Returns:
        `dice`, which holds the player, the engraved die and the file for each, and any `warnings`.

    Example:
        >>> [path.name for _, _, path in fd.sets_export([[1, 4], [2, 3]], "pair").dice]
        ['1-a.stl', '2-b.stl']
    """
    suffix, (setup, style) = request.format.strip(" .").lower(), take_setup(request.given(Styling, Printing))
    if suffix not in FORMATS:
        raise unknown_name("format", request.format, FORMATS)
    folder, labelled = check_writable(request.out, folder=True), read_set(request.source)
    blanks, lettering = set_blanks(labelled, request.size, style)
    check_named_labels(lettering, [die for _, _, die in blanks])
    paths = _unused(folder, [f"{stem}.{suffix}" for _, stem, _ in blanks])
    dice, contents, warnings = [], [], list[str]()
    for (player, _, blank), path in zip(blanks, map(check_solid_path, paths), strict=True):
        made = finished(blank, blank, lettering.for_labels(blank.labels), must_engrave=True)
        piece = prepared(made.solid, setup, in_parts=holds_parts(path))
        contents.append(file_content([piece], path, setup))
        dice.append((player, made.die, path))
        warnings += [f"{path.name}: {warning}" for warning in made.warnings + piece.warnings]
    with write_together():
        for path, content in zip(paths, contents, strict=True):
            write_atomically(path, content)
    return ExportedSet(tuple(dice), set_notes(labelled), tuple(warnings), setup.for_die(dice[0][1]))


def _unused(folder: Path, names: list[str]) -> list[Path]:
    """Another set's files are never replaced, or mixed in: all the names then end in -2, -3 and so on."""
    endings = (f"-{number}" * (number > 1) for number in count(1))
    tries = ([folder / name.replace(".", f"{ending}.") for name in names] for ending in endings)
    return next(paths for paths in tries if not any(path.exists() for path in paths))


def set_blanks(
    labelled: LabelledSet, size: float | None, style: dict[str, Any]
) -> tuple[list[tuple[str, str, Die]], Lettering]:
    """The player, a name fit for a file and the blank of each die, and the lettering that they share."""
    blanks = [
        (player.name, stem, _shaped(player, die, size, style))
        for number, player in enumerate(labelled.players, start=1)
        for die, stem in zip(player.dice, _file_stems(number, player), strict=True)
    ]
    shared = {name: value for name, value in style.items() if name not in ("numbering", "mirror")}
    lettering = apply(blanks[0][2], **shared)[1] or Lettering()
    # One player's 6 must not pass for another's 9.
    confusable = {"6", "9"} <= {label for _, _, die in blanks for label in die.labels}
    return blanks, replace(lettering, mark=lettering.mark or ("dot" if confusable else None))


def set_notes(labelled: LabelledSet) -> tuple[str, ...]:
    return (*labelled.notes, *([f"Credit for the set: {labelled.credit}."] if labelled.credit else []))


def _shaped(player: Player, die: LabelledDie, size: float | None, options: dict[str, Any]) -> Die:
    if die.shape is not None and (options.get("numbering") or options.get("mirror")):
        raise InputError("This set says which face each label goes on. Leave out --numbering and --mirror.")
    made = with_shape(die)
    if len(made.labels) > MAX_PLANED_FACES:
        raise InputError(
            f"{player.name}'s die needs a solid of {len(made.labels):,} faces, but the limit is "
            f"{MAX_PLANED_FACES}. `fairdice sets build --makeable` gives smaller dice that are added."
        )
    shape = read_die(str(made.shape))
    shape, _ = apply(shape, numbering=options.get("numbering"), mirror=options.get("mirror", False))
    return relabelled(resized(shape, size), made.labels)


def _file_stems(number: int, player: Player) -> list[str]:
    """Numbered, so that they differ whatever the names, and of only letters, digits and hyphens."""
    name = "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", player.name.lower())))[:40].strip("-")
    stem = f"{number}-{name}" if name else str(number)
    return [stem] if len(player.dice) == 1 else [f"{stem}-die{i + 1}" for i in range(len(player.dice))]
