"""A polyhedron as the tuner moves it, and the cheap smooth measures of it that stand in for tosses.

Each face is a *pole*: its normal over its distance from the origin. Moving a pole sideways tilts
the face, and moving it outward cuts deeper.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from fairdice.shapes.hull import Floats
from fairdice.shapes.polytope import Ints, unit_vectors
from fairdice.shapes.surface import hull_triangles
from fairdice.shapes.symmetry import Symmetry

_MIN_CLEARANCE = 0.25  # of each result's place on top; see printing.tops
_MAX_SPREAD = 2.0  # the farthest corner over the mean face's distance, for many faces
_EXTRA_SPREAD, _EXTRA_SPREAD_FADE = (
    8,
    1.25,
)  # few faces get 8 / faces^1.25 more: a regular d4 has a spread of 3
_SPREAD_POWER = 20  # of the norm that stands for the farthest corner, and is smooth
_TOP_BLUR = 1.2  # over the faces: corners this near the top, in mean heights, count as part of it
_MIN_ENCLOSURE = 0.05  # of the poles' hull from the origin: a corner may lie at most 20 heights out
_MAX_AT_ONCE = 200_000  # pairs of a face and a corner


@dataclass(frozen=True, eq=False)
class Family:
    """The polyhedra that keep a symmetry group, by their free coordinates."""

    basis: Floats  # (3 × faces, unknowns), orthonormal
    orbits: Ints  # for each face, the number of its class of like faces

    @classmethod
    def keeping(cls, group: Sequence[Symmetry], faces: int) -> "Family":
        mean_action = np.zeros((faces, 3, faces, 3))
        for symmetry in group:
            mean_action[symmetry.permutation, :, np.arange(faces), :] += symmetry.matrix / len(group)
        square = mean_action.reshape(3 * faces, -1)
        kept, vectors = np.linalg.eigh((square + square.T) / 2)
        firsts = np.min([symmetry.permutation for symmetry in group], axis=0)
        return cls(vectors[:, kept > 0.5], np.unique(firsts, return_inverse=True)[1])

    def poles(self, parameters: Floats) -> Floats:
        return (parameters @ self.basis.T).reshape(*parameters.shape[:-1], -1, 3)

    def to_parameters(self, poles: Floats) -> Floats:
        return poles.ravel() @ self.basis


def nearby(poles: Floats, changes: Floats) -> list["Polyhedra"]:
    """The polyhedra `poles + changes`, in batches of bounded size. The changes must be tiny."""
    triangles = hull_triangles(poles)
    batches = min(1 + len(changes) * len(poles) * len(triangles) // _MAX_AT_ONCE, len(changes))
    return [Polyhedra(poles + some, triangles) for some in np.array_split(changes, batches)]


def encloses_origin(poles: Floats) -> bool:
    """Whether the planes close a solid, with no corner absurdly far out."""
    try:
        return bool((ConvexHull(poles).equations[:, 3] < -_MIN_ENCLOSURE).all())
    except QhullError:
        return False


def polyhedron(poles: Floats) -> "Polyhedra":
    return Polyhedra(poles[None], hull_triangles(poles))


@dataclass(frozen=True, eq=False)
class Polyhedra:
    """Several polyhedra whose faces meet alike. Every result has one row for each."""

    poles: Floats  # (polyhedra, faces, 3)
    triangles: Ints  # the three faces at each corner, anticlockwise

    @cached_property
    def corners(self) -> Floats:
        a, b, c = np.moveaxis(self.poles[:, self.triangles], 2, 0)
        across = np.cross(b - a, c - a)
        return across / _dot(a, across)[..., None]

    @cached_property
    def _wedges(self) -> tuple[Ints, Floats, Floats, Floats]:
        """Each face cut into triangles from its foot to each edge: the face, and the three points."""
        face, neighbour = self.triangles.ravel(), np.roll(self.triangles, -1, axis=1).ravel()
        corner = np.arange(len(face)) // 3
        corner_left_of = np.zeros((self.poles.shape[1],) * 2, int)
        corner_left_of[face, neighbour] = corner
        feet = self.poles / _dot(self.poles, self.poles)[..., None]
        return face, feet[:, face], self.corners[:, corner_left_of[neighbour, face]], self.corners[:, corner]

    @cached_property
    def centre(self) -> Floats:
        _, foot, start, end = self._wedges
        volumes = _dot(foot, np.cross(start, end))[..., None]
        return (volumes * (foot + start + end)).sum(axis=1, keepdims=True) / (
            4 * volumes.sum(axis=1, keepdims=True)
        )

    @cached_property
    def heights(self) -> Floats:
        """Of the centre of mass over each face."""
        return (1 - _dot(self.poles, self.centre)) / np.linalg.norm(self.poles, axis=2)

    def features(self) -> Floats:
        """(polyhedra, faces, 2): the logs of each face's solid angle and height, which set its odds."""
        face, *points = self._wedges
        a, b, c = (unit_vectors(point - self.centre) for point in points)
        angles = np.arctan2(_dot(a, np.cross(b, c)), 1 + _dot(a, b) + _dot(b, c) + _dot(c, a))
        seen = angles @ (face[:, None] == np.arange(self.poles.shape[1]))
        logs = np.log(np.stack([seen, self.heights], axis=2).clip(1e-9))
        return logs - logs.mean(axis=1, keepdims=True)

    def flaws(self) -> Floats:
        """Zeros for a good die; they grow as it gets spiky, or as two results come to share a top."""
        corners, mean_height = self.corners - self.centre, self.heights.mean(axis=1, keepdims=True)
        faces = self.poles.shape[1]
        reaches = np.linalg.norm(corners, axis=2) / mean_height
        spread = np.linalg.norm(reaches, _SPREAD_POWER, axis=1, keepdims=True)
        spread -= _MAX_SPREAD + _EXTRA_SPREAD / faces**_EXTRA_SPREAD_FADE
        ups = -unit_vectors(self.poles)
        levels = ups @ corners.mT / mean_height[..., None]
        weights = np.exp((levels - levels.max(axis=2, keepdims=True)) * faces / _TOP_BLUR)
        tops = weights @ corners / weights.sum(axis=2, keepdims=True)
        levels = ups @ tops.mT / np.linalg.norm(tops, axis=2).mean(axis=1)[:, None, None]
        drops = levels.diagonal(axis1=1, axis2=2)[..., None] - levels + np.eye(faces)
        clearances = (drops / (1 - ups @ ups.mT + np.eye(faces)).clip(1e-12)).min(axis=2)
        return np.hstack([spread, _MIN_CLEARANCE - clearances]).clip(0)


def _dot(a: Floats, b: Floats) -> Floats:
    return (a * b).sum(axis=-1)
