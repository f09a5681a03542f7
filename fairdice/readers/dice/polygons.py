"""What the mesh formats share: long runs of numbers, and faces of any number of corners."""

import warnings

import numpy as np

from fairdice.shapes.hull import Floats
from fairdice.shapes.mesh.die import check_triangle_count
from fairdice.shapes.polytope import Ints


def numbers(text: str) -> Floats:
    """Those between the spaces. A comma is a decimal one, as a program in such a locale writes it."""
    with warnings.catch_warnings(action="error"):  # older numpy only warns of a word, and stops there
        try:
            return np.fromstring(text.replace(",", "."), sep=" ") if text.strip() else np.empty(0)
        except DeprecationWarning as error:
            raise ValueError(str(error)) from error


def triangulated(corners: Ints, sizes: Ints) -> Ints:
    """A fan for each face. Even over a concave one, the signed triangles add up to the face."""
    check_triangle_count(int(np.maximum(sizes - 2, 0).sum()))
    if (sizes == 3).all():
        return corners.reshape(-1, 3)
    from trimesh.geometry import triangulate_quads

    is_even = np.ptp(sizes) == 0 and sizes[0] == 4
    return triangulate_quads(corners.reshape(-1, 4) if is_even else np.split(corners, np.cumsum(sizes)[:-1]))
