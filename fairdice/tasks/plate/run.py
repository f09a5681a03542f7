"""Laying out dice on a printer's bed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np

from fairdice.errors import InputError
from fairdice.printing.engrave import NoRoomError, engrave
from fairdice.printing.legibility import legible_height
from fairdice.printing.plating.bed import move_to, spots_for
from fairdice.printing.plating.edges import placed
from fairdice.printing.plating.piece import Setup
from fairdice.printing.printers import printer_named
from fairdice.runs.progress import ProgressBar
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.tasks.export.finish import Order, check_named_labels
from fairdice.tasks.export.result import Plate
from fairdice.tasks.export.run import checked_judging, checked_outputs, placed_die, ready, write_files
from fairdice.tasks.plate.items import SetOrder, read_bed, read_items
from fairdice.tasks.plate.request import PlateRequest
from fairdice.tasks.request import public_call
from fairdice.tasks.sets.printed import GoingFirst, Kit

_ABOVE_THE_LIMIT = 1.02  # so that rounding leaves no stroke too thin


@public_call(PlateRequest)
def plate(request: PlateRequest) -> Plate:
    """Write dice on one bed, each standing as it prints fairest, with numerals of one size and style.

    The same input gives the same bytes. A saved die keeps the engraving that it was fitted with.

    Returns:
        The file's `path`, any `warnings`, and `dice`, each with its `name`, `box` and engraved `die`.
        `grade` and `as_printed` are those of the worst die.

    Example:
        >>> [each.name for each in fd.plate(["2*d6", "d4"], "dice.stl", bed="100x80").dice]
        ['d6', 'd6', 'd4']
    """
    (path, setup), judging = checked_outputs(request, request.out), checked_judging(request)
    given_bed = None if request.bed is None else read_bed(request.bed)
    orders = _in_one_style(read_items(request.items, request))
    setup = _for_one_printer(setup, orders)
    room = given_bed or read_bed(setup.printer.bed)
    kinds = [kind for kind, order in enumerate(orders) for _ in range(order.copies)]
    names = [orders[kind].name for kind in kinds]
    spots_for(names, np.array([_least_box(order, setup) for order in orders])[kinds], room)

    with ProgressBar("Engraving", 2 * len(orders), request.progress) as bar:
        done = []
        for order in _matched(orders, setup, bar):
            with _naming(order):
                done.append(ready(order, request, path, setup))
            bar.advance(1)
    made, pieces = zip(*(done[kind] for kind in kinds), strict=True)
    spots = spots_for(names, np.array([np.ptp(piece.bounds, axis=0) for piece in pieces]), room)
    laid = [piece.moved(move_to(spot, piece.bounds)) for piece, spot in zip(pieces, spots, strict=True)]
    notes = dict.fromkeys(note for order in orders for note in order.notes)
    sets = _going_first(orders, [each.die for each, _ in done])
    is_one_set = len(sets) == 1 and all(isinstance(order, SetOrder) for order in orders)
    result = Plate(
        path, tuple(map(placed_die, made, laid)), setup, tuple(notes), *judging, room, sets, is_one_set
    )
    write_files(result, request, laid)
    return result


def _going_first(orders: list[Order], dice: list[Die]) -> tuple[GoingFirst, ...]:
    sets: dict[Kit, list[Die]] = {}
    for order, die in zip(orders, dice, strict=True):
        if isinstance(order, SetOrder):
            sets.setdefault(order.kit, []).append(die)
    return tuple(kit.going_first(own) for kit, own in sets.items())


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
    return replace(setup, printer=printer_named(*printers)) if printers - {setup.printer.name} else setup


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
