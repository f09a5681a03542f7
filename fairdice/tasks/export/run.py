"""Writing a die for printing."""

from collections.abc import Sequence
from pathlib import Path

from fairdice.files import PathLike, write_atomically, write_together
from fairdice.physics.everyday import EVERYDAY
from fairdice.printing.plating.piece import Piece, Setup, prepared
from fairdice.printing.write import check_solid_path, file_content, holds_parts
from fairdice.readers.dice.text import read_die
from fairdice.report.document import check_report_path
from fairdice.report.result import write_report
from fairdice.stats.verdict import USUAL_MAX_BIAS
from fairdice.tasks.export.finish import Finished, Order, finished, order_for
from fairdice.tasks.export.request import MESH_OPTIONS, ExportRequest, Writing
from fairdice.tasks.export.result import Exported, PlacedDie, Written
from fairdice.tasks.options.limits import checked_max_bias
from fairdice.tasks.options.printing import setup_for
from fairdice.tasks.options.shared import Running, Tossing
from fairdice.tasks.options.simulation import Simulation
from fairdice.tasks.options.style import Labelling
from fairdice.tasks.request import public_call


@public_call(ExportRequest)
def export(request: ExportRequest) -> Exported:
    """Write a die, engraved and standing as it prints fairest. The same input gives the same bytes.

    Returns:
        The file's `path`, any `warnings`, the engraved `die`, which `toss` takes, and its `grade` and
        `as_printed` figure.

    Example:
        >>> written = fd.export("d6", "d6.stl", size=20, pips=True)
        >>> written.path.name, written.die.parameters["size"]
        ('d6.stl', 20.0)
    """
    (path, setup), judging = checked_outputs(request, request.out), checked_judging(request)
    order = order_for("die", read_die(request.die, **request.given(*MESH_OPTIONS)), request)
    made, piece = ready(order, request, path, setup)
    result = Exported(path, (placed_die(made, piece),), setup.for_die(made.die), made.die.notes, *judging)
    write_files(result, request, [piece])
    return result


def checked_outputs(request: Writing, out: PathLike) -> tuple[Path, Setup]:
    """The file to write and how to print it, or a refusal before any long work."""
    path, setup = check_solid_path(out), setup_for(request)
    if request.report:
        check_report_path(request.report)
    if not holds_parts(path):
        request.refuse("slicer", "colours", because="it is for a 3MF, and an STL holds only a shape")
    return path, setup


def checked_judging(request: Writing) -> tuple[float, Simulation]:
    """The bias allowed, and the tosses by which the printed dice are graded."""
    simulation = Simulation.of(Tossing(**request.given(Running)), ranges=True, usual=EVERYDAY)
    return checked_max_bias(request.max_bias, USUAL_MAX_BIAS), simulation


def ready(order: Order, request: Writing, path: Path, setup: Setup) -> tuple[Finished, Piece]:
    made = finished(order.source, order.blank, order.lettering, must_engrave=bool(request.given(Labelling)))
    return made, prepared(made.solid, setup, in_parts=holds_parts(path), name=order.name)


def placed_die(made: Finished, piece: Piece) -> PlacedDie:
    return PlacedDie(
        piece.name, made.die, made.engraved, piece.bounds.tolist(), made.warnings + piece.warnings
    )


def write_files(result: Written, request: Writing, pieces: Sequence[Piece]) -> None:
    with write_together():
        write_atomically(result.path, file_content(pieces, result.path, result.setup))
        if request.report:
            write_report(result, request.report, request.words())
