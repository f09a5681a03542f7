"""Quasi-static settling: solid angle, with each unstable facet passed on to where the die falls."""

import numpy as np

from fairdice.closed_forms.solid_angle import solid_angle
from fairdice.shapes.die import NO_FACE, Die
from fairdice.shapes.facets import Facets
from fairdice.shapes.hull import Floats
from fairdice.shapes.polytope import solid_angles


def toppling(die: Die) -> Floats:
    """A die with rounded edges topples as its sharp core does. Rests on no face are left out."""
    if die.hull.arcs:  # a coin or a planed sphere, which has no unstable facet
        return solid_angle(die)
    facets = Facets.of(die.hull.corners, die.mass.centre)
    faces = die.face_under(facets.normals)[facets.final_rests()]
    counted = faces != NO_FACE
    shares = np.bincount(faces[counted], solid_angles(facets.triangles)[counted], len(die.faces))
    return shares / shares.sum()
