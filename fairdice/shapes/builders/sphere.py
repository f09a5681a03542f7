"""A ball with equal round flats that do not meet. Every table treats such flats nearly alike."""

import json
from dataclasses import replace
from importlib.resources import files

import numpy as np

from fairdice.errors import InputError, checked_count
from fairdice.shapes.builders.planed import planed, usual_radius
from fairdice.shapes.builders.sphere_points import closest_angle, design_points
from fairdice.shapes.die import Die
from fairdice.shapes.family import MAX_PLANED_FACES, Family, checked_length
from fairdice.shapes.hull import Floats

# A flat's angular radius, over that at which the closest two would touch. Smaller flats are no fairer,
# and more tosses stop on the round part.
FLAT_FILL = 0.995
_BALANCED = (4, *range(6, MAX_PLANED_FACES + 1))  # numbers of flats that keep mass and inertia even


def sphere(faces: int, radius: float = 12) -> Die:
    """The flats lie at a spherical 2-design, as large as they can be, before any tuning. Millimetres."""
    faces, radius = checked_count("faces", faces, 2, MAX_PLANED_FACES), checked_length("radius", radius)
    if faces not in _BALANCED:
        raise InputError(
            f"No ball with {faces} equal flats is balanced: a sphere has 4 faces, or 6 or more. "
            f"Use {'d6:outcomes=2' if faces == 2 else f'barrel:faces={faces}'}."
        )
    normals = _normals(faces)
    offset = radius * np.cos(FLAT_FILL * closest_angle(normals) / 2)
    die = planed(normals, np.full(faces, offset), radius)
    return replace(die, shape="sphere", parameters={"faces": faces, "radius": radius})


def _normals(faces: int) -> Floats:
    """The widest spacing is not always the fairest, so some counts have a 2-design that tosses chose.

    Those are kept apart from the tuned balls, so that tuning again changes no die that has a name.
    """
    chosen = _shipped("sphere_layouts.json", faces)
    return chosen if len(chosen) else design_points(faces)


def _shipped(name: str, faces: int) -> Floats:
    """A row for each flat, or none."""
    return np.array(json.loads(files(__package__).joinpath(name).read_text("utf-8")).get(str(faces), []))


def tuned_sphere(faces: int, radius: float) -> Die | None:
    """The blank of this radius (mm), if one with that many faces was tuned over the everyday range at length.

    `python experiments/tune_spheres.py` makes their file. The d100 in it is what `design` itself tuned.
    """
    flats = _shipped("tuned_spheres.json", faces)  # each one's normal, and its distance in radii
    return planed(flats[:, :3], radius * flats[:, 3], radius) if len(flats) else None


def _start(results: int, radius: float | None) -> Die:
    radius = radius or usual_radius(results)
    return tuned_sphere(results, radius) or sphere(results, radius)


FAMILY = Family(
    "sphere",
    sphere,
    planed=True,
    start=_start,
    title="Ball with flats",
    suits=_BALANCED,
    fitter="faces",
    advice="Sand every flat alike or not at all: a deeper flat comes up more. If it stops on the round part, "
    "roll again.",
)
