"""A die's symmetries, and the fairness that follows from them on every table."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np

from fairdice.shapes.die import ROLL_AGAIN, Die
from fairdice.shapes.hull import Floats, Ints, farthest, spiral_points, unit_vectors

# Lengths that agree within this share of the die's size are equal: 1 µm, on a die of radius 10.
TOLERANCE = 1e-4
_ANGLE_TOLERANCE = 1e-3  # rad; only to choose the maps that are worth testing


@dataclass(frozen=True, eq=False)
class Symmetry:
    matrix: Floats  # (3, 3), orthogonal, about the centre of mass
    permutation: Ints  # face i goes to face permutation[i]


@lru_cache(maxsize=4)
def symmetries(die: Die) -> list[Symmetry]:
    """The turns and reflections that keep the hull, the mass and the set of faces; the identity first."""
    normals, centre, inertia = die.normals, die.mass.centre, die.mass.inertia
    to_corners = unit_vectors(die.hull.corners[:: 1 + len(die.hull.corners) // 150] - centre)
    probes = np.vstack([normals[:: 1 + len(normals) // 100], spiral_points(150), to_corners])
    reaches = die.hull.reach(probes, centre)
    slack, found = TOLERANCE * reaches.mean(), []
    for matrix in _candidates(normals, die.hull.reach(normals, centre), inertia, slack):
        if np.abs(matrix @ inertia @ matrix.T - inertia).max() > 2 * TOLERANCE * inertia.max():
            continue
        permutation = farthest(normals, moved := normals @ matrix.T)
        misses = np.linalg.norm(normals[permutation] - moved, axis=1)
        if misses.max() > _ANGLE_TOLERANCE or len(set(permutation)) < len(normals):
            continue
        if np.abs(die.hull.reach(probes @ matrix.T, centre) - reaches).max() <= slack:
            found.append(Symmetry(matrix, permutation))
    return sorted(found, key=lambda symmetry: -np.trace(symmetry.matrix))


def face_classes(die: Die) -> list[list[int]]:
    """The faces, in groups that symmetry makes equally likely."""
    firsts = np.min([symmetry.permutation for symmetry in symmetries(die)], axis=0)
    return [np.flatnonzero(firsts == first).tolist() for first in np.unique(firsts)]


def is_fair_by_symmetry(die: Die) -> bool:
    """Whether the outcomes meet their targets on every table, given a throw that favours no orientation.

    They do if each group of like faces shares out its rolls, "roll again" apart, as the targets ask.
    """
    labels, target = die.labels, {label: share for label, share in die.target.items() if share}
    groups = [Counter(labels[f] for f in faces if labels[f] != ROLL_AGAIN) for faces in face_classes(die)]
    shares = [{label: Fraction(n, group.total()) for label, n in group.items()} for group in groups if group]
    return bool(shares) and not die.doubt and all(share == target for share in shares)


def _candidates(normals: Floats, heights: Floats, inertia: Floats, slack: float) -> Floats:
    """Every orthogonal map that takes two chosen faces to two others at the same heights and angle."""
    second = np.abs(normals @ normals[0]).argmin()
    firsts, seconds = (normals[np.abs(heights - heights[face]) <= slack] for face in (0, second))
    across = normals[second]
    if abs(across @ normals[0]) > np.cos(_ANGLE_TOLERANCE):  # all faces are parallel: use the mass's axes
        axes = np.linalg.eigh(inertia).eigenvectors.T
        across, seconds = axes[np.abs(axes @ normals[0]).argmin()], np.vstack([axes, -axes])
    pairs = np.argwhere(np.abs(firsts @ seconds.T - across @ normals[0]) < _ANGLE_TOLERANCE)
    home = _frame(normals[0], across)
    frames = _frame(firsts[pairs[:, 0]], seconds[pairs[:, 1]])
    return np.stack([frames, frames * [1, 1, -1]], axis=1).reshape(-1, 3, 3) @ home.T


def _frame(first: Floats, second: Floats) -> Floats:
    third = unit_vectors(np.cross(first, second))
    return np.stack([first, np.cross(third, first), third], axis=-1)
