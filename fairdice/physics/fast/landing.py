"""When, and with which corner, a polytope next touches the table.

Every corner that could touch is tried. Trying only those that are lowest at a few moments of the
step misses grazes, which biases a die that rolls like a log by several per cent.
"""

import numpy as np

from fairdice.physics.fast.gaps import Path, closes_at, gap_of
from fairdice.physics.fast.lanes import (
    BLOCK,
    WIDTH,
    Lanes,
    item,
    least,
    like,
    load,
    load_block,
    minimum,
    set_item,
    stage,
    store,
    store_block,
    where,
)
from fairdice.physics.fast.lookup import list_for
from fairdice.physics.fast.model import Polytope, SupportLookup
from fairdice.physics.fast.vectors import Vector, choose, entry, load_vector, store_vector
from fairdice.shapes.hull import Floats

# Scratch rows, after the path's twelve. From _FOUND on, each lane has two blocks.
_LIST, _FRACTION, _CORNER, _FOUND = 12, 13, 14, 17
SCRATCH_ROWS = _FOUND + 2 * BLOCK


@stage
def first_corner(surface: Polytope, path: Path, scratch: Floats) -> tuple[Lanes, Vector]:
    """The fraction of the step at which a corner touches (1 if none does), and that corner."""
    if surface.lookup.cells_across:
        return _first_listed_corner(surface.lookup, path, scratch)
    return _first_corner(surface.corners, path)


@stage
def _first_corner(corners: Floats, path: Path) -> tuple[Lanes, Vector]:
    fraction, first = like(path[3][0], 1), path[0]
    for row in range(len(corners)):
        corner = entry(corners, row, 0)
        lands = closes_at(gap_of(path, corner))
        first = choose(lands < fraction, corner, first)
        fraction = minimum(lands, fraction)
    return fraction, first


@stage
def _first_listed_corner(lookup: SupportLookup, path: Path, scratch: Floats) -> tuple[Lanes, Vector]:
    """Each toss has its own short list, so here the vectors run over corners, a toss at a time."""
    for k in range(4):
        store_vector(scratch, 3 * k, path[k])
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
        listed = np.uint32(item(lookup.list_of, np.int64(item(scratch, _LIST * WIDTH + lane))))
        row, end = np.int64(lookup.first_row[listed]), lookup.first_row[listed + np.uint32(1)]
        fractions = _block_closes_at(own, blocks, row)
        rows = like(fractions, row)
        while (row := row + 3) < end:
            lands = _block_closes_at(own, blocks, row)
            fractions, rows = minimum(lands, fractions), where(lands < fractions, row, rows)
        store_block(found, 2 * lane, fractions)
        store_block(found, 2 * lane + 1, rows)
    for lane in range(WIDTH):
        fraction, place = least(load_block(found, 2 * lane))
        first = BLOCK * np.int64(item(found, BLOCK * (2 * lane + 1) + place)) + place
        set_item(scratch, _FRACTION * WIDTH + lane, fraction)
        for k in range(3):
            set_item(scratch, (_CORNER + k) * WIDTH + lane, item(blocks, first + k * BLOCK))
    return load(scratch, _FRACTION), load_vector(scratch, _CORNER)


@stage
def _block_closes_at(path: Path, blocks: Floats, row: int) -> Lanes:
    corners = load_block(blocks, row), load_block(blocks, row + 1), load_block(blocks, row + 2)
    return minimum(closes_at(gap_of(path, corners)), 1)


@stage
def _column(scratch: Floats, row: int, lane: int) -> Vector:
    first = row * WIDTH + lane
    return item(scratch, first), item(scratch, first + WIDTH), item(scratch, first + 2 * WIDTH)
