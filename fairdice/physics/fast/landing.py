"""When, and with what, the die next touches the table.

Every feature that could touch is tried. Trying only those that are lowest at a few moments of the
step misses grazes, which biases a die that rolls like a log by several per cent.
"""

import numpy as np

from fairdice.physics.fast.directory import cell_of
from fairdice.physics.fast.gaps import NEVER, Path, closes_at, gap_of, up_at
from fairdice.physics.fast.lanes import (
    Lanes,
    Mask,
    least,
    like,
    load,
    load_block,
    minimum,
    stage,
    store,
    where,
)
from fairdice.physics.fast.model import Directory, Surface
from fairdice.physics.fast.support import Feature, is_on_arc, is_on_ball, lowest_point
from fairdice.physics.fast.vectors import Vector, choose, dot, entry, load_vector, store_vector
from fairdice.shapes.hull import Floats

_CELL, _SHARE, _CORNER = 12, 13, 14  # scratch rows, after the path's twelve


@stage
def next_landing(surface: Surface, path: Path, scratch: Floats) -> tuple[Lanes, Feature]:
    """The share of the step at which something touches (1 if nothing does), and that feature."""
    if surface.directory.cells_across:
        share, corner = _first_listed_corner(surface.directory, path, scratch)
    else:
        share, corner = _first_corner(surface.corners, path)
    zero = like(share, 0)
    feature = corner, (zero, zero, zero), zero
    arcs = surface.arcs
    for row in range(len(arcs)):
        circle = entry(arcs, row, 0), entry(arcs, row, 3), arcs[row, 9]
        lands = _round_closes_at(path, circle)
        sooner = lands < share
        if arcs[row, 10] > -1:
            sooner = sooner & is_on_arc(arcs, row, up_at(path, lands))
        share, feature = where(sooner, lands, share), _choose_feature(sooner, circle, feature)
    if surface.ball_radius > 0:
        ball = surface.ball_centre, (0.0, 0.0, 0.0), surface.ball_radius
        lands = _round_closes_at(path, ball)
        sooner = (lands < share) & is_on_ball(surface.ball_cuts, up_at(path, lands))
        share, feature = where(sooner, lands, share), _choose_feature(sooner, ball, feature)
    return share, feature


@stage
def _first_corner(corners: Floats, path: Path) -> tuple[Lanes, Vector]:
    share, first = like(path[3][0], 1), path[0]
    for row in range(len(corners)):
        corner = entry(corners, row, 0)
        lands = closes_at(gap_of(path, corner))
        first = choose(lands < share, corner, first)
        share = minimum(lands, share)
    return share, first


@stage
def _first_listed_corner(directory: Directory, path: Path, scratch: Floats) -> tuple[Lanes, Vector]:
    """Each toss has its own short list, so here the vectors run over corners, a toss at a time."""
    for k in range(4):
        store_vector(scratch, 3 * k, path[k])
    store(scratch, _CELL, cell_of(up_at(path, 0.5), directory.cells_across))
    blocks = directory.blocks
    for lane in range(scratch.shape[1]):
        own = (
            _column(scratch, 0, lane),
            _column(scratch, 3, lane),
            _column(scratch, 6, lane),
            _column(scratch, 9, lane),
        )
        cell = np.uint32(scratch[_CELL, lane])
        share, best, place = np.float32(1), np.uint32(0), np.uint64(0)
        for row in range(directory.first_row[cell], directory.first_row[cell + np.uint32(1)], 3):
            corners = load_block(blocks, row), load_block(blocks, row + 1), load_block(blocks, row + 2)
            lands, at = least(minimum(closes_at(gap_of(own, corners)), NEVER))
            if lands < share:
                share, best, place = lands, np.uint32(row), at
        scratch[_SHARE, lane] = share
        for k in range(3):
            scratch[_CORNER + k, lane] = blocks[best + np.uint32(k), place]
    return load(scratch, _SHARE), load_vector(scratch, _CORNER)


@stage
def _column(scratch: Floats, row: int, lane: int) -> Vector:
    return scratch[row, lane], scratch[row + 1, lane], scratch[row + 2, lane]


@stage
def _round_closes_at(path: Path, feature: Feature) -> Lanes:
    """A round feature's lowest point moves, so bend the parabola to meet the true gap at the step's end.

    When a disc rocks through level that point jumps across it, and the far side may land sooner.
    """
    up_then = up_at(path, 1.0)
    point, point_then = lowest_point(feature, path[0]), lowest_point(feature, up_then)
    gap, slope, bend = gap_of(path, point)
    gliding = closes_at((gap, slope, bend + dot(up_then, point_then) - dot(up_then, point)))
    return minimum(gliding, closes_at(gap_of(path, point_then)))


@stage
def _choose_feature(mask: Mask, yes: Feature, no: Feature) -> Feature:
    return choose(mask, yes[0], no[0]), choose(mask, yes[1], no[1]), where(mask, yes[2], no[2])
