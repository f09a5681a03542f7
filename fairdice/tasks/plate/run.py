"""Laying out dice on a printer's bed."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np

from fairdice.errors import InputError
from fairdice.printing.engrave import NoRoomError, engrave
from fairdice.printing.legibility import legible_height
from fairdice.printing.plating.bed import move_to, spots_for
from fairdice.printing.plating.edges import placed
from fairdice.printing.plating.piece import Piece, Setup, prepared
from fairdice.printing.printers import printer_named
from fairdice.printing.write import file_content, holds_parts
from fairdice.runs.progress import ProgressBar
from fairdice.shapes.hull import Floats
from fairdice.tasks.export.finish import Finished, Order, check_named_labels, finished
from fairdice.tasks.export.run import asks_for_lettering, checked_outputs, write_files
from fairdice.tasks.export.text import how_to_read
from fairdice.tasks.plate.items import read_bed, read_items
from fairdice.tasks.plate.request import PlateRequest
from fairdice.tasks.plate.result import PlacedDie, Plate
from fairdice.tasks.request import public_call

_ABOVE_THE_LIMIT = 1.02  # so that rounding leaves no stroke too thin


@public_call(PlateRequest)
def plate(request: PlateRequest) -> Plate:
    """Write dice on one bed, each standing as it prints fairest, with numerals of one size and style.

    The same input gives the same bytes. A saved die keeps the engraving that it was fitted with.

    Returns:
        The file's `path`, any `warnings`, and `dice`, each with its `name`, `box` and engraved `die`.

    Example:
        >>> [each.name for each in fd.plate(["2*d6", "d4"], "dice.stl", bed="100x80").dice]
        ['d6', 'd6', 'd4']
    """
    path, setup = checked_outputs(request, request.out)
    given_bed = None if request.bed is None else read_bed(request.bed)
    orders = _in_one_style(read_items(request.items, request))
    setup = _for_one_printer(setup, orders)
    room = given_bed or read_bed(setup.printer.bed)
    kinds = [kind for kind, order in enumerate(orders) for _ in range(order.copies)]
    names = [orders[kind].name for kind in kinds]
    spots_for(names, np.array([_least_box(order, setup) for order in orders])[kinds], room)

    with ProgressBar("Engraving", 2 * len(orders), request.progress) as bar:
        made, pieces, must_engrave = [], [], asks_for_lettering(request)
        for order in _matched(orders, setup, bar):
            with _naming(order):
                made.append(finished(order.source, order.blank, order.lettering, must_engrave=must_engrave))
                pieces.append(prepared(made[-1].solid, setup, in_parts=holds_parts(path), name=order.name))
            bar.advance(1)
    spots = spots_for(names, np.array([np.ptp(piece.bounds, axis=0) for piece in pieces])[kinds], room)
    laid = [pieces[k].moved(move_to(spot, pieces[k].bounds)) for k, spot in zip(kinds, spots, strict=True)]

    dice = tuple(_placed(piece, made[kind]) for piece, kind in zip(laid, kinds, strict=True))
    notes = dict.fromkeys(note for order in orders for note in order.notes)
    both = list(zip(pieces, made, strict=True))
    readings = _said_once((piece.name, _readings(each)) for piece, each in both)
    warnings = _said_once((piece.name, each.warnings + piece.warnings) for piece, each in both)
    result = Plate(path, dice, room, setup, (*readings, *notes), warnings)
    write_files(result, request, path, file_content(laid, path, setup))
    return result


def _in_one_style(orders: list[Order]) -> list[Order]:
    """Each die takes what the style says about its own labels."""
    for order in orders:
        if order.lettering:
            check_named_labels(order.lettering, [each.blank for each in orders])
    return [replace(o, lettering=o.lettering and o.lettering.for_labels(o.blank.labels)) for o in orders]


def _for_one_printer(setup: Setup, orders: list[Order]) -> Setup:
    printers = {order.lettering.printer for order in orders if order.lettering}
    if len(printers) > 1:
        raise InputError("Some of these dice are engraved for resin, and some are not. Give --printer.")
    return replace(setup, printer=printer_named(printers.pop())) if printers else setup


def _least_box(order: Order, setup: Setup) -> Floats:
    """The size of the blank as it will stand, so that a full bed is refused before any engraving."""
    pose = setup.pose_of(order.blank)
    return np.ptp(placed(pose.blank.vertices, pose.placing), axis=0)


def _matched(orders: list[Order], setup: Setup, bar: ProgressBar) -> list[Order]:
    """With numerals as high as the most crowded die allows, unless that is too fine for the others."""
    free = [o for o in orders if o.lettering and o.lettering.height is None and o.source.lettering is None]
    heights, legible = {}, 0.0
    for order in orders:
        if order in free and order.lettering and len(free) > 1:
            with _naming(order), suppress(NoRoomError):
                trial = engrave(order.blank, replace(order.lettering, even=False))
                heights[order] = trial.height / order.lettering.scale
                least = legible_height(trial.cuts, setup.printer) / order.lettering.scale
                legible = max(legible, _ABOVE_THE_LIMIT * least)
        bar.advance(1)
    height = max(min(heights.values(), default=0), legible)
    return [
        replace(o, lettering=replace(o.lettering, height=height))
        if o.lettering and heights.get(o, 0) >= height > 0
        else o
        for o in orders
    ]


@contextmanager
def _naming(order: Order) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{order.name}: {error}") from error


def _placed(piece: Piece, made: Finished) -> PlacedDie:
    depths = [cut.depth for cut in made.engraved.cuts] if made.engraved else None
    height = made.engraved.height if made.engraved else None
    return PlacedDie(
        piece.name, made.die, piece.bounds.tolist(), height, depths and [min(depths), max(depths)]
    )


def _readings(made: Finished) -> list[str]:
    """How to read a die that has no face on top."""
    if not made.engraved or all(cut.group.endswith("on top") for cut in made.engraved.cuts):
        return []
    return [how_to_read(made.engraved)]


def _said_once(remarks: Iterable[tuple[str, Sequence[str]]]) -> tuple[str, ...]:
    """From each die's name and remarks: each remark, after the names of the dice that it concerns."""
    names: dict[str, dict[str, None]] = {}
    for name, own in remarks:
        for remark in own:
            names.setdefault(remark, {})[name] = None
    return tuple(f"{', '.join(dice)}: {remark}" for remark, dice in names.items())
