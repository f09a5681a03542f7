"""A die as it comes off a printer whose z axis is a little off."""

from dataclasses import replace

import numpy as np

from fairdice.shapes.die import Die, Mass
from fairdice.shapes.polytope import unit_vectors


def stretched(die: Die, change_mm: float) -> Die:
    """For tossing only: a die with no arcs, `change_mm` longer along z. Its rounding stays as it is."""
    scale = np.array([1, 1, 1 + change_mm / np.ptp(die.hull.corners[:, 2])])
    rounding, flats = die.hull.rounding, []
    for flat in die.flats:
        normal = unit_vectors(flat.normal / scale)
        outline = (flat.outline - rounding * flat.normal) * scale + rounding * normal
        flats.append(replace(flat, normal=normal, outline=outline))
    spread = die.mass.spread * np.outer(scale, scale)
    return replace(
        die,
        hull=replace(die.hull, corners=die.hull.corners * scale),
        mass=Mass(die.mass.volume * scale[2], die.mass.centre * scale, spread.trace() * np.eye(3) - spread),
        faces=tuple(replace(face, normal=unit_vectors(face.normal / scale)) for face in die.faces),
        flats=tuple(flats),
    )
