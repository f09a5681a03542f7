"""Quasi-static settling: solid angle, with each unstable facet passed on to where the die falls."""

import numpy as np

from fairdice.closed_forms.solid_angle import solid_angle
from fairdice.shapes.die import NO_FACE, Die
from fairdice.shapes.facets import Facets
from fairdice.shapes.hull import Floats
from fairdice.shapes.polytope import solid_angles


def toppling(die: Die) -> Floats:
    """A rounded die topples as its sharp core does. A stop on a mesh's bevel goes to the nearest face."""
    if die.hull.arcs:  # a coin or a planed sphere, which has no unstable facet
        return solid_angle(die)
    facets = Facets.of(die.hull.corners, die.mass.centre)
    rests, landing = np.unique(facets.final_rests(), return_inverse=True)
    angles, downs = np.bincount(landing, solid_angles(facets.triangles)), facets.normals[rests]
    faces = die.face_under(downs)
    on_face = faces != NO_FACE
    alignment = downs[~on_face] @ die.normals.T
    nearest = alignment > alignment.max(axis=1, keepdims=True) - 1e-3  # a bevel between two is shared
    shares = np.bincount(faces[on_face], angles[on_face], len(die.faces))
    shares = shares + angles[~on_face] / nearest.sum(axis=1) @ nearest
    return shares / shares.sum()
