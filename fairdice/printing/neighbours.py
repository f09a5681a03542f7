"""Which faces of a die meet."""

import numpy as np
from numpy.typing import NDArray

from fairdice.shapes.die import Die


def faces_round_vertices(die: Die, faces: list[int]) -> NDArray[np.bool_]:
    """A row for each vertex, with a column for each of `faces`: whether it touches that vertex."""
    normals = die.normals[faces]
    if die.shape != "mesh" and not die.hull.arcs:
        heights = die.hull.corners @ normals.T
        touches = heights > heights.max(axis=0) - 1e-7 * np.ptp(heights)
    elif np.linalg.matrix_rank(normals - normals[0], tol=1e-6) < 3:
        touches = np.ones((1, len(faces)), dtype=bool)
    else:
        # With no sharp corners, take those of the polyhedron whose faces touch a sphere.
        from scipy.spatial import ConvexHull

        planes = ConvexHull(normals).equations
        touches = planes[:, :3] @ normals.T + planes[:, 3:] > -1e-3 / len(faces)
    return np.unique(touches[touches.sum(axis=1) > 1], axis=0)
