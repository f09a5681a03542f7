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
    fans = np.maximum(sizes - 2, 0)
    check_triangle_count(int(fans.sum()))
    firsts = np.repeat(np.cumsum(sizes) - sizes, fans)
    seconds = firsts + 1 + np.arange(len(firsts)) - np.repeat(np.cumsum(fans) - fans, fans)
    return corners[np.column_stack([firsts, seconds, seconds + 1])]
