"""Finding the lowest of many points without scanning them all."""

import math

import numpy as np

from fairdice.physics.fast.lanes import (
    BLOCK,
    absolute,
    floor,
    fma,
    least_in_block,
    maximum,
    minimum,
    stage,
    store,
    where,
)
from fairdice.physics.fast.model import Directory
from fairdice.physics.fast.vectors import Vector, store_vector
from fairdice.shapes.hull import Floats

FOUND, FOUND_INDEX = 4, 7  # scratch rows in which `look_up` answers

NO_DIRECTORY = Directory(0, np.zeros(0, np.int32), np.zeros((0, 4, BLOCK), np.float32))

_CELLS_A_POINT = 24
_MAX_CELLS_ACROSS = 128
_CELL_CORNERS = ((0, 0), (0, 1), (1, 0), (1, 1))


def build_directory(points: Floats) -> Directory:
    """Quarter the cube's faces again and again, dropping from each cell the points that cannot be lowest."""
    wanted = min(math.sqrt(len(points) * _CELLS_A_POINT / 6), _MAX_CELLS_ACROSS)
    across = 1
    cell, point = np.repeat(np.arange(6), len(points)), np.tile(np.arange(len(points)), 6)
    while across < wanted:
        side, row, column = np.unravel_index(cell, (6, across, across))
        across *= 2
        parts = []
        for down, right in _CELL_CORNERS:
            place = side, 2 * row + down, 2 * column + right
            child = np.ravel_multi_index(place, (6, across, across))
            kept = _may_be_lowest(points[point], child, place, across)
            parts.append((child[kept], point[kept]))
        cell, point = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(cell, kind="stable")
        cell, point = cell[order], point[order]
    return _in_blocks(points, cell, point, across)


def _may_be_lowest(
    points: Floats, cell: np.ndarray, place: tuple[np.ndarray, ...], across: int
) -> np.ndarray:
    """False for a point that lies above one and the same rival at all four corners of its cell."""
    side, row, column = place
    x, y, z = (np.take_along_axis(points, (side[:, None] // 2 + k) % 3, axis=1)[:, 0] for k in range(3))
    x = np.where(side % 2, -x, x)
    heights = np.array(
        [x + (2 * (row + i) / across - 1) * y + (2 * (column + j) / across - 1) * z for i, j in _CELL_CORNERS]
    )
    opens_cell = np.diff(cell, prepend=-1) != 0
    firsts, group = np.flatnonzero(opens_cell), np.cumsum(opens_cell) - 1
    kept = np.ones(len(cell), bool)
    for corner in heights:
        is_lowest = corner == np.minimum.reduceat(corner, firsts)[group]
        rival = np.maximum.reduceat(np.where(is_lowest, np.arange(len(cell)), 0), firsts)[group]
        kept &= (heights <= heights[:, rival] + 1e-12).any(axis=0)
    return kept


def _in_blocks(points: Floats, cell: np.ndarray, point: np.ndarray, across: int) -> Directory:
    sizes = np.bincount(cell)
    block_counts = -(-sizes // BLOCK)
    first_block = np.concatenate([[0], np.cumsum(block_counts)])
    first_entry = np.cumsum(sizes) - sizes
    slots = np.repeat(point[first_entry], block_counts * BLOCK)  # spare slots repeat a point
    slots[first_block[cell] * BLOCK + np.arange(len(cell)) - first_entry[cell]] = point
    records = np.column_stack([points, np.arange(len(points))]).astype(np.float32)
    blocks = records[slots].reshape(-1, BLOCK, 4).transpose(0, 2, 1)
    return Directory(across, first_block.astype(np.int32), np.ascontiguousarray(blocks))


@stage
def _cell_of(up: Vector, across: int) -> Floats:
    x, y, z = absolute(up[0]), absolute(up[1]), absolute(up[2])
    on_z, on_y = z > maximum(x, y), y > x
    major = where(on_z, up[2], where(on_y, up[1], up[0]))
    side = where(on_z, 4, where(on_y, 2, 0)) + where(major < 0, 1, 0)
    zoom = across / 2 / absolute(major)
    row = fma(where(on_z, up[0], where(on_y, up[2], up[1])), zoom, across / 2)
    column = fma(where(on_z, up[1], where(on_y, up[0], up[2])), zoom, across / 2)
    row, column = minimum(maximum(floor(row), 0), across - 1), minimum(maximum(floor(column), 0), across - 1)
    return fma(fma(side, across, row), across, column)


@stage
def look_up(directory: Directory, up: Vector, scratch: Floats) -> None:
    """Leave each lane's lowest point in the scratch rows from FOUND, and its index in FOUND_INDEX."""
    store_vector(scratch, 0, up)
    store(scratch, 3, _cell_of(up, directory.cells_across))
    blocks = directory.blocks
    for lane in range(scratch.shape[1]):
        cell = np.uint32(scratch[3, lane])
        x, y, z = scratch[0, lane], scratch[1, lane], scratch[2, lane]
        best = np.uint32(directory.first_block[cell])
        least, place = least_in_block(blocks, best, x, y, z)
        for block in range(best + 1, directory.first_block[cell + 1]):
            height, other = least_in_block(blocks, block, x, y, z)
            if height < least:
                least, best, place = height, np.uint32(block), other
        for k in range(4):
            scratch[FOUND + k, lane] = blocks[best, k, np.uint32(place)]
