"""What is on top of a die for each face that it can rest on."""

from collections.abc import Iterator

import numpy as np

from fairdice.shapes.catalogue import family_of
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.polytope import plane_axes

_TOP_FACE_LEANS = np.radians([12, 6, 0.5])
_SKEWED_LEAN = np.radians(30)  # allowed if every face has a top face, as on a skewed die
_RING = np.linspace(0, 2 * np.pi, 24, endpoint=False) + 0.1

# Below this clearance, two faces put nearly the same place on top.
MIN_CLEARANCE = 0.02


def is_ball_like(die: Die) -> bool:
    """Whether it is a sphere with flats or a Voronoi die, whose tops are not alike and need not be flat."""
    return family_of(die).planed or bool(die.hull.ball_radius)


def has_flat_tops(die: Die) -> bool:
    """Whether a flat lies nearly level on top, whichever face is down."""
    levelness = -die.normals @ np.array([flat.normal for flat in die.flats]).T
    return bool(levelness.max(axis=1).min() > np.cos(_TOP_FACE_LEANS[1]))


def top_flat_choices(die: Die) -> Iterator[list[int | None]]:
    """For each face, the flat that counts as on top when it is down, if any: by ever stricter rules."""
    leans = np.arccos((-die.normals @ np.array([flat.normal for flat in die.flats]).T).clip(-1, 1))
    owners = np.array([flat.face for flat in die.flats])
    levellest, lean = leans.argmin(axis=1), leans.min(axis=1)
    next_lean = np.where(owners == owners[levellest, None], np.pi, leans).min(axis=1)
    mutual = leans.argmin(axis=0)[levellest] == np.arange(len(leans))
    if (mutual & (lean < np.minimum(_SKEWED_LEAN, next_lean / 1.3))).all() and not die.hull.ball_radius:
        yield levellest.tolist()
    for most in _TOP_FACE_LEANS:
        plain = mutual & (lean < np.minimum(most, next_lean / 3))
        yield [int(flat) if on_top else None for flat, on_top in zip(levellest, plain, strict=True)]


def top_places(die: Die) -> Floats:
    """The middle (faces, 3) of what looks highest: of a nearly level edge, say, rather than its upper end."""
    ups, wobble = -die.normals, _spacing(die) / 5
    ring = np.column_stack([np.cos(_RING), np.sin(_RING)]) * np.sin(wobble)
    tilted = np.concatenate([up * np.cos(wobble) + ring @ plane_axes(up) for up in ups])
    return die.hull.support(tilted).reshape(len(ups), -1, 3).mean(axis=1)


def top_clearances(die: Die) -> Floats:
    """How plainly each face has its own place on top: about 1 on a regular die, 0 if another shares it.

    It is how far the next result's place lies below this one's, over what a sphere would give.
    """
    ups, places, labels = -die.normals, top_places(die), np.array(die.labels)
    heights = ups @ places.T
    drops = heights.diagonal()[:, None] - heights
    radius = np.linalg.norm(places - die.mass.centre, axis=1).mean()
    on_sphere = radius * (1 - ups @ ups.T) + 1e-12
    return np.where(labels[:, None] != labels, drops / on_sphere, np.inf).min(axis=1)


def has_own_tops(die: Die) -> bool:
    """Whether each result has its own place on top, so that the die can be read."""
    return bool(top_clearances(die).min() > MIN_CLEARANCE)


def _spacing(die: Die) -> float:
    """The typical angle between neighbouring faces."""
    cosines = die.normals @ die.normals.T - 3 * np.eye(len(die.faces))
    return float(np.arccos(np.median(cosines.max(axis=1)).clip(0, 1)))
