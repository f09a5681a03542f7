"""Spindown numbering: each number is beside the next, so that the die can count down."""

import numpy as np
from numpy.typing import NDArray

from fairdice.errors import InputError
from fairdice.shapes.hull import Floats

_STEPS = 20_000  # from each starting face
_STARTS = 12


def spindown_numbers(normals: Floats, vertices: NDArray[np.bool_]) -> list[int]:
    """Each face's number, along a path that spirals from one pole to the other."""
    shared = vertices.T.astype(int) @ vertices - np.diag(vertices.sum(axis=0))
    beside = [np.flatnonzero(row >= min(2, max(1, row.max()))).tolist() for row in shared]
    for start in range(min(len(normals), _STARTS)):
        if path := _spiral(beside, (-normals @ normals[start]).round(9).tolist(), start):
            return (len(path) - np.argsort(path)).tolist()
    raise InputError("No path was found from face to face over this die. Choose another --numbering.")


def _spiral(beside: list[list[int]], remoteness: list[float], start: int) -> list[int] | None:
    """A depth-first search that keeps as near the start as it can."""
    path, unvisited = [start], set(range(len(beside))) - {start}

    def next_faces() -> list[int]:
        if _is_stuck(beside, unvisited, path[-1]):
            return []
        return sorted(unvisited.intersection(beside[path[-1]]), key=lambda face: (-remoteness[face], face))

    choices = [next_faces()]
    for _ in range(_STEPS):
        if not unvisited or not choices:
            break
        if choices[-1]:
            path.append(choices[-1].pop())
            unvisited.remove(path[-1])
            choices.append(next_faces())
        else:
            choices.pop()
            unvisited.add(path.pop())
    return None if unvisited else path


def _is_stuck(beside: list[list[int]], unvisited: set[int], here: int) -> bool:
    """Whether some faces are cut off, or two are dead ends."""
    reached, frontier, dead_ends = {here}, [here], 0
    while frontier:
        face = frontier.pop()
        exits = [other for other in beside[face] if other in unvisited or other == here]
        dead_ends += face != here and len(exits) < 2
        frontier += [other for other in exits if other not in reached]
        reached.update(exits)
    return dead_ends > 1 or len(reached) <= len(unvisited)
