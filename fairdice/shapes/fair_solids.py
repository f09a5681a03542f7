"""Which shape to make for a number of results, and the solids that are fair on every table."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from fairdice.shapes.builders.barrel import MAX_READABLE
from fairdice.shapes.builders.isohedra import FAMILIES as SOLIDS
from fairdice.shapes.builders.isohedra import LISTED_FACES
from fairdice.shapes.die import Die
from fairdice.shapes.family import Family
from fairdice.shapes.labels import with_outcomes

# A double cone with more faces is hard to read: neighbours differ in tilt by less than the d120's 15°.
_READABLE = sorted({*LISTED_FACES, *range(6, 35, 2)})
_MAX_FITTED_CONE, _MAX_FITTED_PRISM = 50, 13  # faces, on a named table
_FAIRER_AS_A_CONE = 16  # 13% against a barrel's 14%, with numerals half as high again


def fairest_shape(outcomes: int) -> str:
    """The family whose die is fairest as printed, on everyday tables, among those that are easy to read."""
    if outcomes == 2:
        return "coin"
    if outcomes in LISTED_FACES or outcomes == _FAIRER_AS_A_CONE:
        return FAMILY.name
    if outcomes <= MAX_READABLE:
        return "barrel"
    # With so many faces, a ball or a double cone prints far less fairly: at 25, 36% or 27% against 18%.
    return REROLLED.name if outcomes in REROLLED.suits else "sphere"


def fitted_shape(outcomes: int) -> str:
    """The family for a named table, on which a fit can make one face a result fair."""
    if outcomes <= 3:
        return "coin"
    if outcomes % 2:
        return "prism" if outcomes <= _MAX_FITTED_PRISM else "voronoi"
    return FAMILY.name if outcomes in LISTED_FACES or outcomes <= _MAX_FITTED_CONE else "voronoi"


def fair_choices(outcomes: int) -> list[str]:
    """Dice with this many results that are fair on every table and can be read: DIE text, and any cost."""
    choices = [f"barrel:faces={outcomes}"] * (3 <= outcomes <= MAX_READABLE)
    for faces in dict.fromkeys(filter(None, (_multiple_of(outcomes), _at_least(outcomes)))):
        shape, parameters = _solid(faces)
        settings = parameters | ({"outcomes": outcomes} if faces > outcomes else {})
        text = f"{shape}:{','.join(f'{name}={value}' for name, value in settings.items())}".rstrip(":")
        if spare := faces % outcomes:
            text += f" ({Fraction(faces, faces - spare)} rolls a result, on average)"
        elif faces > outcomes:
            text += f" (each label {faces // outcomes} times)"
        choices.append(text)
    return choices


def _multiple_of(outcomes: int) -> int | None:
    return next((faces for faces in _READABLE if faces % outcomes == 0), None)


def _at_least(outcomes: int) -> int | None:
    return next((faces for faces in LISTED_FACES if faces >= outcomes), None)


def _solid(faces: int) -> tuple[str, dict[str, int]]:
    """Of the two double cones, it is the one that shows a level face on top."""
    if faces in LISTED_FACES:
        return f"d{faces}", {}
    return "trapezohedron" if faces % 4 else "bipyramid", {"faces": faces}


def _numbered(faces: int | None, outcomes: int, radius: float | None) -> Die:
    """At the size that shops sell, unless a radius to the corners is given."""
    shape, parameters = _solid(faces or outcomes + outcomes % 2)
    (build,) = (family.build for family in SOLIDS if family.name == shape)
    die = build(**parameters)
    if radius is not None:
        size = die.parameters["size"] * radius / np.linalg.norm(die.hull.corners, axis=1).max()
        die = build(**parameters, size=float(size))
    if len(die.faces) == outcomes:
        return die
    return replace(with_outcomes(die, outcomes), parameters={**die.parameters, "outcomes": outcomes})


def _plainest(outcomes: int, radius: float | None = None) -> Die:
    is_own = outcomes in range(4, _MAX_FITTED_CONE + 1, 2)
    return _numbered(outcomes if is_own else _multiple_of(outcomes) or _at_least(outcomes), outcomes, radius)


def _rerolled(outcomes: int, radius: float | None = None) -> Die:
    return _numbered(_at_least(outcomes), outcomes, radius)


FAMILY = Family("isohedron", _plainest, typed=False, start=_plainest, title="Classic", suits=range(2, 35))
_UNLISTED = set(range(MAX_READABLE + 1, max(LISTED_FACES))) - set(LISTED_FACES)
REROLLED = Family("rerolled", _rerolled, typed=False, start=_rerolled, title="Rolled again", suits=_UNLISTED)
FAMILIES = (FAMILY, REROLLED)
