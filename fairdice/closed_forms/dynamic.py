"""A coin that is flipped about a diameter and does not bounce (Yong and Mahadevan 2011)."""

import numpy as np

from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats


def dynamic(die: Die) -> Floats | None:
    """P(side) = (2/π)·arctan(length ÷ diameter). A prism is taken as the cylinder through its corners."""
    if die.shape not in ("coin", "prism"):
        return None
    side = 2 / np.pi * np.arctan(die.parameters["length"] / (2 * die.parameters["radius"]))
    sides = len(die.faces) - 2
    return np.array([(1 - side) / 2] * 2 + [side / sides] * sides)
