"""Writing dice for printing. One die is a plate of one, on a bed of any size."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from fairdice.errors import InputError
from fairdice.files import PathLike, unused_stem, write_atomically, write_together
from fairdice.physics.everyday import EVERYDAY
from fairdice.printing.engrave import NoRoomError, engrave
from fairdice.printing.legibility import legible_height
from fairdice.printing.plating.bed import Bed, move_to, spots_for
from fairdice.printing.plating.piece import prepared
from fairdice.printing.printers import Printer, printer_named
from fairdice.printing.write import check_solid_path, file_content, holds_parts
from fairdice.readers.dice.text import read_die
from fairdice.report.result import check_report_path, write_report
from fairdice.runs.progress import ProgressBar
from fairdice.stats.verdict import USUAL_MAX_BIAS
from fairdice.tasks.export.finish import Order, check_named_labels, finished, order_for
from fairdice.tasks.export.request import MESH_OPTIONS, ExportRequest, Writing
from fairdice.tasks.export.result import Written
from fairdice.tasks.options.printing import setup_for
from fairdice.tasks.options.shared import Running, Tossing, checked_max_bias
from fairdice.tasks.options.simulation import Simulation
from fairdice.tasks.options.style import Labelling
from fairdice.tasks.request import public_call

_ABOVE_THE_LIMIT = 1.02  # so that rounding leaves no stroke too thin


@public_call(ExportRequest)
def export(request: ExportRequest) -> Written:
    """Write a die, engraved and standing as it prints fairest. The same input gives the same bytes.

    Returns:
        The file's `path`, any `warnings`, the engraved `die`, which `toss` takes, and its `grade` and
        `as_printed` figure.

    Example:
        >>> written = fd.export("d6", "d6.stl", size=20, pips=True)
        >>> written.path.name, written.die.parameters["size"]
        ('d6.stl', 20.0)
    """
    source = read_die(request.die, **request.given(*MESH_OPTIONS))
    out = request.out or new_file(f"d{len(source.target)}")
    return write_dice(request, out, [order_for("die", source, request)])


def new_file(stem: str) -> Path:
    """Where a die goes if nobody says, which is never over an earlier one."""
    return Path("out", f"{unused_stem('out', stem, ['.3mf', '.stl'])}.3mf")


def write_dice(
    request: Writing, out: PathLike, items: Iterable[Order], bed_of: Callable[[Printer], Bed] | None = None
) -> Written:
    """The options are checked before the `items` are read, which may take long."""
    path, setup = check_solid_path(out), setup_for(request)
    report = request.report and check_report_path(request.report)
    if not holds_parts(path):
        request.refuse("slicer", "colours", because="it is for a 3MF, and an STL holds only a shape")
    simulation = Simulation.of(Tossing(**request.given(Running)), ranges=True, usual=EVERYDAY)
    max_bias, orders = checked_max_bias(request.max_bias, USUAL_MAX_BIAS), list(items)
    if len(printers := {order.lettering.printer for order in orders if order.lettering}) > 1:
        raise InputError("Some of these dice are engraved for resin, and some are not. Give --printer.")
    setup = replace(setup, printer=printer_named(*printers)) if printers - {setup.printer.name} else setup
    kinds = [kind for kind, order in enumerate(orders) for _ in range(order.copies)]
    names, bed = [orders[kind].name for kind in kinds], bed_of and bed_of(setup.printer)
    if bed:  # a full one is refused now, by the size of the blanks
        poses = [setup.pose_of(order.blank) for order in orders]
        spots_for(names, np.array([np.ptp(p.blank.vertices @ p.turn.T, axis=0) for p in poses])[kinds], bed)

    made, pieces, must = [], [], bool(request.given(Labelling))
    with ProgressBar("Engraving", len(orders), request.progress) as bar:
        for order in _in_one_style(orders, setup.printer) if orders[1:] else orders:
            with _naming(order.name * bool(bed)):
                own = finished(order.source, order.blank, order.lettering, must_engrave=must)
                pieces.append(prepared(own.solid, setup, in_parts=holds_parts(path), name=order.name))
            made.append(replace(own, name=order.name, warnings=own.warnings + pieces[-1].warnings))
            bar.advance(1)
    if bed:
        spots = spots_for(names, np.array([np.ptp(piece.bounds, axis=0) for piece in pieces])[kinds], bed)
        pieces = [pieces[k].moved(move_to(spots[at], pieces[k].bounds)) for at, k in enumerate(kinds)]
    dice = tuple(replace(made[k], box=pieces[at].bounds.tolist()) for at, k in enumerate(kinds))
    kits = {each.kit: [made[k].die for k, o in enumerate(orders) if o.kit is each.kit] for each in orders}
    sets = tuple(kit.going_first(own) for kit, own in kits.items() if kit)
    notes = tuple({f"{o.name}: " * bool(bed and not o.kit) + note: 0 for o in orders for note in o.notes})
    result = Written(path, dice, setup, bed, notes, max_bias, sets, len(kits) == len(sets) == 1, simulation)
    with write_together():
        write_atomically(path, file_content(pieces, path, setup))
        if report:
            write_report(result, report, request.words())
    return result


def _in_one_style(orders: list[Order], printer: Printer) -> Iterator[Order]:
    """With numerals as high as the most crowded die allows, unless that is too fine for the others."""
    styles = {order: order.lettering.for_labels(order.blank.labels) for order in orders if order.lettering}
    heights, legible = {}, 0.0
    for order, style in styles.items():
        check_named_labels(order.lettering or style, [each.blank for each in orders])
        has_wells = "well" in order.blank.parameters  # their numerals are small by design
        if style.height is None and order.source.lettering is None and not has_wells:
            with _naming(order.name), suppress(NoRoomError):
                trial = engrave(order.blank, replace(style, even=False))
                heights[order] = trial.height / style.scale
                legible = max(legible, _ABOVE_THE_LIMIT * legible_height(trial.cuts, printer) / style.scale)
    height = max(min(heights.values(), default=0), legible)
    styles |= {order: replace(styles[order], height=height) for order in heights if heights[order] >= height}
    return (replace(order, lettering=styles.get(order)) for order in orders)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") if name else error from None
