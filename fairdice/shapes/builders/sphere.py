"""A ball with equal round flats that do not meet. Every table treats such flats nearly alike."""

from dataclasses import replace

import numpy as np

from fairdice.errors import InputError, checked_count
from fairdice.shapes.builders.planed import planed
from fairdice.shapes.builders.sphere_points import first_down
from fairdice.shapes.builders.spherical_design import closest_angle, design_points, nearest_design
from fairdice.shapes.builders.tuned_spheres import tuned_sphere
from fairdice.shapes.die import Die
from fairdice.shapes.family import Family
from fairdice.shapes.hull import Floats
from fairdice.shapes.limits import MAX_PLANED_FACES, checked_length

# A flat's angular radius, over that at which the closest two would touch. Smaller flats are no fairer,
# and more tosses stop on the round part.
FLAT_FILL = 0.995
_NEARLY_WIDEST = 0.98  # of the widest spacing


def has_sphere(faces: int) -> bool:
    """Whether that many directions can keep the mass centred and the inertia even."""
    return faces == 4 or 6 <= faces <= MAX_PLANED_FACES


def sphere(faces: int, radius: float = 12) -> Die:
    """The flats lie at a spherical 2-design, as large as they can be, before any tuning. Millimetres."""
    faces, radius = checked_count("faces", faces, 2, MAX_PLANED_FACES), checked_length("radius", radius)
    if not has_sphere(faces):
        raise InputError(
            f"No ball with {faces} equal flats is balanced: a sphere has 4 faces, or 6 or more. "
            f"Use {'d6:outcomes=2' if faces == 2 else f'barrel:faces={faces}'}."
        )
    normals = _normals(faces)
    offset = radius * np.cos(FLAT_FILL * closest_angle(normals) / 2)
    die = planed(normals, np.full(faces, offset), radius)
    return replace(die, shape="sphere", parameters={"faces": faces, "radius": radius})


def _normals(faces: int) -> Floats:
    """The widest spacing is not always the fairest, so a layout that tosses chose is worth a little of it."""
    widest, tuned = design_points(faces), tuned_sphere(faces, radius=10)
    chosen = widest if tuned is None else first_down(nearest_design(tuned.normals))
    return chosen if closest_angle(chosen) > _NEARLY_WIDEST * closest_angle(widest) else widest


FAMILY = Family("sphere", sphere, planed=True)
