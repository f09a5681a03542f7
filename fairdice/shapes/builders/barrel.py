"""Barrels: rolling logs whose pointed ends cannot hold them up."""

import numpy as np

from fairdice.errors import checked_count, checked_number
from fairdice.shapes.builders.faceted import faceted_die
from fairdice.shapes.builders.prism import END_NORMALS, side_normals
from fairdice.shapes.die import Die
from fairdice.shapes.family import Family
from fairdice.shapes.limits import MAX_PLANED_FACES, checked_length, checked_rounding
from fairdice.shapes.polytope import unit_vectors
from fairdice.units import MAX_LENGTH_MM

# On an end's facet the die is balanced when tip × half the length = apothem². This is the margin past that.
_TOPPLING_MARGIN = 1.5


def barrel(faces: int, radius: float = 8, length: float | None = None, round: float = 0) -> Die:
    """A prism about z with a pyramid on each end.

    Millimetres. `radius` reaches the corners. `length` is that of the faces: 2.5 radii unless given.
    """
    faces = checked_count("faces", faces, 3, MAX_PLANED_FACES)
    radius = checked_length("radius", radius)
    if length is not None:
        length = checked_number("length", length, radius, MAX_LENGTH_MM, "mm")
    half = (2.5 * radius if length is None else length) / 2
    apothem = radius * np.cos(np.pi / faces)
    checked_rounding(round, apothem)
    tip = apothem * max(1, _TOPPLING_MARGIN * apothem / half)
    sides = side_normals(faces)
    slopes = unit_vectors(np.vstack([tip * sides + apothem * end for end in END_NORMALS]))
    offsets = np.append([apothem] * faces, (half + tip) * np.abs(slopes[:, 2]))
    parameters = {"faces": faces, "radius": radius, "length": length, "round": round}
    return faceted_die("barrel", parameters, np.vstack([sides, slopes]), offsets, ["side"] * faces)


FAMILY = Family(
    "barrel",
    barrel,
    start=lambda results, radius: barrel(results, radius or 10),
    title="Barrel",
    suits=range(3, 25),
)
