"""A die's size as makers measure it, and the same die at another size."""

from dataclasses import replace

import numpy as np

from fairdice.shapes.catalogue import LENGTHS, build
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.labels import opposite_faces


def widths_of(die: Die) -> Floats:
    """Its height as it lies on each face, in mm."""
    normals, origin = die.normals, die.mass.centre
    return die.hull.reach(normals, origin) + die.hull.reach(-normals, origin)


def size_of(die: Die) -> float:
    """From face to opposite face or, without one, the height at rest, in mm; the largest, if they differ."""
    normals, heights = die.normals, widths_of(die)
    opposed = [other is not None or face in die.sectors for face, other in enumerate(opposite_faces(normals))]
    return float(np.max(heights[opposed] if any(opposed) else heights))


def scaled(die: Die, factor: float) -> Die:
    """The blank die with every length times `factor`, and the same labels and weights."""
    lengths = {n: value * factor for n, value in die.parameters.items() if n in LENGTHS and value is not None}
    resized = build(die.shape, {**die.parameters, **lengths})
    return replace(resized.relabelled(die.labels), weights=die.weights)
