"""The largest label that fits a room, and where it then sits."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import coo_array

from fairdice.printing import polygons
from fairdice.printing.rooms import Room
from fairdice.shapes.hull import Floats


def best_uprights(rooms: Sequence[Room], half_size: Floats) -> list[Floats]:
    """The way that a label of this shape should point in each room."""
    trials = [(room, upright, half_size) for room in rooms for upright in room.uprights]
    heights = np.split(largest_heights(trials), np.cumsum([len(room.uprights) for room in rooms])[:-1])
    scores = (height * room.preferences for room, height in zip(rooms, heights, strict=True))
    # The first of those that tie, so that rounding errors do not choose.
    return [room.uprights[(s >= s.max() * 0.9999).argmax()] for room, s in zip(rooms, scores, strict=True)]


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


def centre_in(room: Room, upright: Floats, half_size: Floats) -> Floats:
    """Where the centre of a box that fits, with this half size in mm, goes."""
    fences = polygons.fences_of(room.corners)
    centres = polygons.clipped(room.corners, polygons.moved_in(fences, box_reach(fences, upright, half_size)))
    # On a top face the anchor is the face's own middle, so that a label leaves it only if it must.
    anchor = polygons.centroid(room.corners) if room.anchor is None else room.anchor
    return polygons.nearest_point(centres, anchor) if len(centres) else anchor


def box_reach(fences: Floats, upright: Floats, half_size: Floats) -> Floats:
    """How far a box reaches from its centre towards each fence."""
    return np.abs(fences[:, :2] @ turned(upright).T) @ half_size


def turned(upright: Floats) -> Floats:
    """A label's own axes, right then up, as rows."""
    return np.array([[upright[1], -upright[0]], upright])
