"""A support-point lookup: the few corners that can be lowest while up is near each cell of a cube map."""

import math
from collections import defaultdict
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairdice.physics.fast.flight import Path, up_at
from fairdice.physics.fast.lanes import BLOCK, Lanes, absolute, floor, fma, maximum, minimum, stage, where
from fairdice.physics.fast.model import SupportLookup
from fairdice.physics.fast.vectors import Vector, length
from fairdice.shapes.hull import Floats

NO_LOOKUP = SupportLookup(
    0, (0.0, 0.0), np.zeros(0, np.uint16), np.zeros(0, np.uint32), np.zeros((0, BLOCK), np.float32)
)

_PAIRS_AT_ONCE = 500_000
_SHORTER = 0.1, 0.35  # of the longest sweep: most steps are hops, which turn the die far less than they might
_STRAY = 0.55  # of a step's sweep: how far up gets from where it is halfway, with a margin


def build_lookup(corners: Floats, sweep: float) -> SupportLookup:
    """`sweep` (rad) is the most by which a step near the table turns."""
    return _build(np.ascontiguousarray(corners, dtype=float).tobytes(), sweep)


@lru_cache(maxsize=2)  # one die is often tossed on many tables
def _build(corner_bytes: bytes, sweep: float) -> SupportLookup:
    corners = np.frombuffer(corner_bytes).reshape(-1, 3)
    across, sweeps = 32, (_SHORTER[0] * sweep, _SHORTER[1] * sweep)
    centres = _cell_centres(across)
    margins = [math.sin(_STRAY * turn + math.sqrt(2) / across) for turn in (*sweeps, sweep)]
    first_edge, edges = _edges(corners)
    counts, listed = [], []
    for some in np.array_split(centres, min(1 + len(centres) * len(corners) // _PAIRS_AT_ONCE, len(centres))):
        cell, corner, tilt = _near_lowest(some, corners, margins[-1])
        # Nor can a corner be lowest while one of its own edges runs downhill.
        degrees = first_edge[corner + 1] - first_edge[corner]
        firsts = np.cumsum(degrees) - degrees
        pair = np.repeat(np.arange(len(corner)), degrees)
        edge = np.arange(len(pair)) + (first_edge[corner] - firsts)[pair]
        downhill = np.append(-np.einsum("ij,ij->i", some[cell[pair]], edges[edge]), -1)
        tilt = np.where(degrees > 0, np.maximum(np.maximum.reduceat(downhill, firsts), tilt), np.inf)
        level, kept = np.nonzero(tilt <= np.array(margins)[:, None])
        lists = len(margins) * cell[kept] + level
        counts.append(np.bincount(lists, minlength=len(margins) * len(some)))
        listed.append(corner[kept][np.argsort(lists, kind="stable")])
    lists_in_order = np.split(np.concatenate(listed), np.cumsum(np.concatenate(counts))[:-1])
    list_of, shared = _shared(lists_in_order)
    by_level = list_of.reshape(-1, len(margins)).T.ravel()
    return SupportLookup(across, sweeps, by_level, *_in_blocks(corners, shared))


def _cell_centres(across: int) -> Floats:
    ticks = (2 * np.arange(across) + 1) / across - 1
    row, column = np.meshgrid(ticks, ticks, indexing="ij")
    sides = [
        np.roll(np.stack([np.full_like(row, sign), row, column], axis=-1), axis, axis=-1)
        for axis in range(3)
        for sign in (1.0, -1.0)
    ]
    centres = np.reshape(sides, (-1, 3))
    return centres / np.linalg.norm(centres, axis=1, keepdims=True)


def _edges(corners: Floats) -> tuple[NDArray[np.int64], Floats]:
    """Where each corner's edges start, and the unit directions of all edges in that order."""
    from scipy.spatial import ConvexHull

    triangles = ConvexHull(corners).simplices
    start, end = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    start, end = np.unique(np.array([[*start, *end], [*end, *start]]), axis=1)
    edges = corners[end] - corners[start]
    return np.searchsorted(start, np.arange(len(corners) + 1)), edges / np.linalg.norm(edges, axis=1)[:, None]


def _near_lowest(ups: Floats, corners: Floats, margin: float) -> tuple[NDArray[Any], ...]:
    """Each up and corner that a tilt within `margin` could bring level with the lowest, and the tilt."""
    heights = ups @ corners.T
    lowest = corners[heights.argmin(axis=1)]
    heights -= heights.min(axis=1, keepdims=True)
    distances_squared = (corners**2).sum(axis=1) + (lowest**2).sum(axis=1)[:, None] - 2 * lowest @ corners.T
    near = np.nonzero(heights**2 <= margin**2 * distances_squared + 1e-14)
    return *near, heights[near] / np.sqrt(np.abs(distances_squared[near]) + 1e-12)


def _shared(lists: list[NDArray[np.int64]]) -> tuple[NDArray[np.uint16], list[NDArray[np.int64]]]:
    """Few enough lists to stay in the CPU's cache, and for each of the given ones, one that holds it.

    A spare corner does no harm, so short lists are merged for as long as they fit in one block.
    """
    shared: list[Any] = []
    number_of: dict[bytes, int] = {}
    blocks_with: dict[int, list[int]] = defaultdict(list)
    for own in sorted({own.tobytes(): own for own in lists}.values(), key=len, reverse=True):
        number, wanted = len(shared), set(own[: BLOCK + 1].tolist())
        if len(own) > BLOCK:
            shared.append(own)
        else:
            near = blocks_with[own[0]]
            number = min(near, key=lambda block: len(wanted - shared[block]), default=number)
            if not near or len(wanted | shared[number]) > BLOCK:
                number = len(shared)
                shared.append(set())
            for corner in wanted - shared[number]:
                blocks_with[corner].append(number)
            shared[number] |= wanted
        number_of[own.tobytes()] = number
    list_of = np.array([number_of[own.tobytes()] for own in lists], np.uint16)
    return list_of, [np.array(sorted(own)) if isinstance(own, set) else own for own in shared]


def _in_blocks(corners: Floats, lists: list[NDArray[np.int64]]) -> tuple[NDArray[Any], ...]:
    listed, sizes = np.concatenate(lists), np.array([len(own) for own in lists])
    slot_counts = -(-sizes // BLOCK) * BLOCK
    first_slot = np.concatenate([[0], np.cumsum(slot_counts)])
    owner = np.repeat(np.arange(len(sizes)), slot_counts)
    place = (np.arange(len(owner)) - first_slot[owner]) % sizes[owner]  # spare slots repeat corners
    slots = listed[(np.cumsum(sizes) - sizes)[owner] + place]
    blocks = corners.astype(np.float32)[slots].reshape(-1, BLOCK, 3).transpose(0, 2, 1)
    return (3 * first_slot // BLOCK).astype(np.uint32), blocks.reshape(-1, BLOCK).copy()


@stage
def list_for(lookup: SupportLookup, path: Path) -> Lanes:
    """Where `list_of` names a short list that holds every corner which could touch on this path."""
    sweep = length(path[1]) + length(path[2])
    level = where(sweep > lookup.sweeps[1], 2, where(sweep > lookup.sweeps[0], 1, 0))
    return fma(6 * lookup.cells_across**2, level, _cell_of(up_at(path, 0.5), lookup.cells_across))


@stage
def _cell_of(up: Vector, across: int) -> Lanes:
    x, y, z = absolute(up[0]), absolute(up[1]), absolute(up[2])
    on_z, on_y = z > maximum(x, y), y > x
    major = where(on_z, up[2], where(on_y, up[1], up[0]))
    side = where(on_z, 4, where(on_y, 2, 0)) + where(major < 0, 1, 0)
    zoom = across / 2 / absolute(major)
    row = fma(where(on_z, up[0], where(on_y, up[2], up[1])), zoom, across / 2)
    column = fma(where(on_z, up[1], where(on_y, up[0], up[2])), zoom, across / 2)
    row, column = minimum(maximum(floor(row), 0), across - 1), minimum(maximum(floor(column), 0), across - 1)
    return fma(fma(side, across, row), across, column)
