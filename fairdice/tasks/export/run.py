"""Writing a die for printing."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairdice.files import PathLike, write_atomically, write_together
from fairdice.printing.engrave import Engraved
from fairdice.printing.plating.piece import Setup, prepared
from fairdice.printing.write import check_solid_path, file_content, holds_parts
from fairdice.readers.dice.text import read_die
from fairdice.report.blocks import tagged_solid
from fairdice.report.document import Bullets, Document, Solid, check_report_path
from fairdice.report.result import Result, write_report
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import Die
from fairdice.shapes.size import size_of
from fairdice.tasks.export.finish import finished, order_for
from fairdice.tasks.export.request import MESH_OPTIONS, ExportRequest, Writing
from fairdice.tasks.export.text import how_to_print, how_to_read, label_sizes, length_of, size_words
from fairdice.tasks.options.printing import setup_for
from fairdice.tasks.options.style import Labelling
from fairdice.tasks.request import public_call


@dataclass(frozen=True, eq=False)
class Exported(Result):
    """A file that was written, read back and found sound."""

    path: Path
    die: Die  # as finished, with no fins or bumpers: toss this to learn how the engraved solid rolls
    engraved: Engraved | None
    warnings: tuple[str, ...]
    setup: Setup

    def to_json(self) -> dict[str, Any]:
        depths = [cut.depth for cut in self.engraved.cuts] if self.engraved else None
        return {
            "files": {self.path.suffix.lower().removeprefix("."): str(self.path)},
            "size_mm": size_of(self.die),
            "length_mm": length_of(self.die),
            "labels": list(self.die.labels),
            "depth_mm": depths and [min(depths), max(depths)],
            **self.setup.to_json([self.die]),
            "notes": list(self.die.notes),
            "warnings": list(self.warnings),
        }

    def document(self, full: bool = False) -> Document:
        die, engraved = self.die, self.engraved
        state = "engraved" if engraved else "not engraved"
        wrote = f"Wrote {self.path.name if full else self.path}: {describe(die)}, {size_words(die)}, {state}."
        lines = [f"{label_sizes([engraved])} {how_to_read(engraved)}"] if engraved else []
        lines += [*die.notes, *how_to_print(self.path, self.setup, [die], bool(engraved))]
        if not full:
            return Document(self.path.name, wrote, lines)
        solid = Solid(engraved.body, engraved.numerals) if engraved else tagged_solid(die)
        return Document(self.path.name, wrote, [*lines, Bullets(self.warnings)], solid=solid)


@public_call(ExportRequest)
def export(request: ExportRequest) -> Exported:
    """Write a die, engraved and standing as it prints fairest. The same input gives the same bytes.

    Returns:
        The file's `path`, any `warnings`, and the engraved `die`, which `toss` takes.

    Example:
        >>> written = fd.export("d6", "d6.stl", size=20, pips=True)
        >>> round(written.to_json()["size_mm"])
        20
    """
    path, setup = checked_outputs(request, request.out)
    order = order_for("die", read_die(request.die, **request.given(*MESH_OPTIONS)), request)
    made = finished(order.source, order.blank, order.lettering, must_engrave=asks_for_lettering(request))
    piece = prepared(made.solid, setup, in_parts=holds_parts(path))
    result = Exported(path, made.die, made.engraved, made.warnings + piece.warnings, setup.for_die(made.die))
    write_files(result, request, path, file_content([piece], path, setup))
    return result


def checked_outputs(request: Writing, out: PathLike) -> tuple[Path, Setup]:
    """The file to write and how to print it, or a refusal before any long work."""
    path, setup = check_solid_path(out), setup_for(request)
    if request.report:
        check_report_path(request.report)
    if not holds_parts(path):
        request.refuse("slicer", "colours", because="it is for a 3MF, and an STL holds only a shape")
    return path, setup


def write_files(result: Result, request: Writing, path: Path, content: bytes) -> None:
    with write_together():
        write_atomically(path, content)
        if request.report:
            write_report(result, request.report, request.words())


def asks_for_lettering(request: Writing) -> bool:
    return bool(request.given(Labelling))
