"""The largest label that fits a room, and where it then sits."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import coo_array

from fairdice.printing import polygons
from fairdice.printing.rooms import Room
from fairdice.shapes.hull import Floats


def best_uprights(rooms: Sequence[Room], half_size: Floats) -> tuple[list[Floats], list[float]]:
    """The way that a label of this shape should point in each room, and how large it can then be."""
    trials = iter(largest_heights([(room, up, half_size) for room in rooms for up in room.uprights]))
    uprights, heights = [], []
    for room in rooms:
        own = np.array([next(trials) for _ in room.uprights])
        scores = own * room.preferences
        best = (scores >= 0.9999 * scores.max()).argmax()  # the first that ties: rounding must not choose
        uprights.append(room.uprights[best])
        heights.append(own[best])
    return uprights, heights


def largest_heights(trials: Sequence[tuple[Room, Floats, Floats]]) -> Floats:
    """For each room, upright and glyph's half size, the greatest scale that fits: one linear programme."""
    if not trials:
        return np.empty(0)
    fences = [polygons.fences_of(room.corners) for room, _, _ in trials]
    reach = [box_reach(own, upright, half) for own, (_, upright, half) in zip(fences, trials, strict=True)]
    rows = np.vstack(fences)
    columns = 3 * np.repeat(np.arange(len(trials)), [len(own) for own in fences])[:, None] + np.arange(3)
    values = np.column_stack([rows[:, :2], np.concatenate(reach)])
    matrix = coo_array((values.ravel(), (np.arange(len(rows)).repeat(3), columns.ravel())))
    solution = linprog(np.tile([0, 0, -1], len(trials)), matrix, rows[:, 2], bounds=(None, None))
    return np.minimum(solution.x[2::3], [room.tallest for room, _, _ in trials])


def centre_in(room: Room, upright: Floats, half_size: Floats, anchor: Floats) -> Floats:
    """The centre nearest `anchor` for a box that fits, with this half size in mm."""
    fences = polygons.fences_of(room.corners)
    centres = polygons.clipped(room.corners, polygons.moved_in(fences, box_reach(fences, upright, half_size)))
    return polygons.nearest_point(centres, anchor) if len(centres) else polygons.centroid(room.corners)


def box_reach(fences: Floats, upright: Floats, half_size: Floats) -> Floats:
    """How far a box reaches from its centre towards each fence."""
    return np.abs(fences[:, :2] @ turned(upright).T) @ half_size


def turned(upright: Floats) -> Floats:
    """A label's own axes, right then up, as rows."""
    return np.array([[upright[1], -upright[0]], upright])
