"""When, and with which corner, a polytope next touches the table.

Every corner that could touch is tried. Trying only those that are lowest at a few moments of the
step misses grazes, which biases a die that rolls like a log by several per cent.

A die that topples lands on two corners at once, and what it does next depends on which is struck first.
A rigid table would let a bend of a micron decide that, the same way in every toss. Real impacts last a
while and overlap, so corners that land within about CONTACT_TIME of each other are struck in random order.
"""

import numpy as np

from fairdice.physics.body import CONTACT_TIME
from fairdice.physics.fast.flight import NEVER, Path, closes_at, gap_of
from fairdice.physics.fast.lanes import (
    BLOCK,
    WIDTH,
    Lanes,
    floor,
    fma,
    item,
    least,
    like,
    load,
    load_block,
    maximum,
    minimum,
    set_item,
    stage,
    store,
    store_block,
    where,
)
from fairdice.physics.fast.lookup import list_for
from fairdice.physics.fast.model import Polytope, SupportLookup
from fairdice.physics.fast.vectors import (
    Vector,
    add_scaled,
    choose,
    cross,
    dot,
    entry,
    length,
    load_vector,
    scaled,
    store_vector,
)
from fairdice.shapes.hull import Floats

# Scratch rows, after the path's twelve. From _FOUND on, each lane has _BLOCKS blocks.
_ORDER, _LIST, _FRACTION, _CORNER, _FOUND = 12, 16, 17, 18, 21
_BLOCKS = 3
SCRATCH_ROWS = _FOUND + _BLOCKS * BLOCK

_FULL_IMPACT = 0.3  # a slower corner is delayed less, so that hops keep their order

# A corner's delay is its product with this vector, times the slope of its gap, or this slope if less steep.
Order = tuple[Vector, Lanes]


@stage
def random_order(up: Vector, spin: Vector, height: Lanes, horizon: Lanes) -> Order:
    """It is built from the spin, so as to favour no axis of the die. The state's far digits vary it."""
    rate = length(spin)
    scale = 2 * CONTACT_TIME / _FULL_IMPACT / (rate * horizon * horizon)
    along, sideways = scale * _far_digits(height), scale * _far_digits(rate)
    return add_scaled(scaled(along, spin), sideways, cross(up, spin)), -_FULL_IMPACT * horizon


@stage
def _landing(path: Path, order: Order, corner: Vector) -> tuple[Lanes, Lanes]:
    """When the corner lands, and that with its delay."""
    gap = gap_of(path, corner)
    lands = closes_at(gap)
    return lands, fma(dot(order[0], corner), maximum(gap[1], order[1]), lands)


@stage
def _far_digits(number: Lanes) -> Lanes:
    """From -0.5 to 0.5."""
    return fma(8192, number, -0.5) - floor(8192 * number)


@stage
def first_corner(surface: Polytope, path: Path, order: Order, scratch: Floats) -> tuple[Lanes, Vector]:
    """The fraction of the step at which a corner touches (1 if none does), and the corner to strike."""
    if surface.lookup.cells_across:
        return _first_listed_corner(surface.lookup, path, order, scratch)
    return _first_corner(surface.corners, path, order)


@stage
def _first_corner(corners: Floats, path: Path, order: Order) -> tuple[Lanes, Vector]:
    fraction, soonest, first = like(path[3][0], 1), like(path[3][0], NEVER), path[0]
    for row in range(len(corners)):
        corner = entry(corners, row, 0)
        lands, turn = _landing(path, order, corner)
        first = choose(turn < soonest, corner, first)
        fraction, soonest = minimum(lands, fraction), minimum(turn, soonest)
    return fraction, first


@stage
def _first_listed_corner(
    lookup: SupportLookup, path: Path, order: Order, scratch: Floats
) -> tuple[Lanes, Vector]:
    """Each toss has its own short list, so here the vectors run over corners, a toss at a time."""
    for k in range(4):
        store_vector(scratch, 3 * k, path[k])
    store_vector(scratch, _ORDER, order[0])
    store(scratch, _ORDER + 3, order[1])
    store(scratch, _LIST, list_for(lookup, path))
    blocks, found = lookup.blocks, scratch[_FOUND:]
    # Two loops rather than one, so that the core can work on several lanes at once.
    for lane in range(WIDTH):
        own = (
            _column(scratch, 0, lane),
            _column(scratch, 3, lane),
            _column(scratch, 6, lane),
            _column(scratch, 9, lane),
        )
        own_order = _column(scratch, _ORDER, lane), item(scratch, (_ORDER + 3) * WIDTH + lane)
        listed = np.uint32(item(lookup.list_of, np.int64(item(scratch, _LIST * WIDTH + lane))))
        row, end = np.int64(lookup.first_row[listed]), lookup.first_row[listed + np.uint32(1)]
        fractions, turns = _block_closes_at(own, own_order, blocks, row)
        rows = like(fractions, row)
        while (row := row + 3) < end:
            lands, later = _block_closes_at(own, own_order, blocks, row)
            rows = where(later < turns, row, rows)
            fractions, turns = minimum(lands, fractions), minimum(later, turns)
        store_block(found, _BLOCKS * lane, fractions)
        store_block(found, _BLOCKS * lane + 1, turns)
        store_block(found, _BLOCKS * lane + 2, rows)
    for lane in range(WIDTH):
        place = least(load_block(found, _BLOCKS * lane + 1))[1]
        first = BLOCK * np.int64(item(found, BLOCK * (_BLOCKS * lane + 2) + place)) + place
        set_item(scratch, _FRACTION * WIDTH + lane, least(load_block(found, _BLOCKS * lane))[0])
        for k in range(3):
            set_item(scratch, (_CORNER + k) * WIDTH + lane, item(blocks, first + k * BLOCK))
    return load(scratch, _FRACTION), load_vector(scratch, _CORNER)


@stage
def _block_closes_at(path: Path, order: Order, blocks: Floats, row: int) -> tuple[Lanes, Lanes]:
    corners = load_block(blocks, row), load_block(blocks, row + 1), load_block(blocks, row + 2)
    lands, turns = _landing(path, order, corners)
    return minimum(lands, 1), minimum(turns, NEVER)


@stage
def _column(scratch: Floats, row: int, lane: int) -> Vector:
    first = row * WIDTH + lane
    return item(scratch, first), item(scratch, first + WIDTH), item(scratch, first + 2 * WIDTH)
