"""Which shape to make for a number of results, and the family of solids that are fair on every table."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from fairdice.shapes.builders.barrel import MAX_READABLE
from fairdice.shapes.builders.isohedra import FAMILIES as SOLIDS
from fairdice.shapes.builders.isohedra import LISTED_FACES
from fairdice.shapes.die import Die
from fairdice.shapes.family import Family
from fairdice.shapes.limits import MAX_PLANED_FACES
from fairdice.shapes.redundancy import with_outcomes

# With more faces, neighbours differ in tilt by less than the d120's 15°, and the top one is hard to tell.
_MAX_DOUBLE_CONE = 34
_ON_A_D120 = range(61, 120)
_MAX_FITTED_CONE, _MAX_FITTED_PRISM = 50, 13  # faces, on a named table


@dataclass(frozen=True)
class Choice:
    shape: str
    faces: int
    outcomes: int
    readable: bool

    @property
    def parameters(self) -> dict[str, int]:
        counted = {} if self.shape == f"d{self.faces}" else {"faces": self.faces}
        return counted | ({"outcomes": self.outcomes} if self.outcomes != self.faces else {})

    @property
    def die(self) -> str:
        """As DIE text."""
        return (
            f"{self.shape}:{','.join(f'{name}={value}' for name, value in self.parameters.items())}".rstrip(
                ":"
            )
        )

    @property
    def expected_rolls(self) -> Fraction:
        return Fraction(self.faces, self.faces - self.faces % self.outcomes)

    def __str__(self) -> str:
        if self.expected_rolls > 1:
            return f"{self.die} ({self.expected_rolls} rolls a result, on average)"
        repeats = self.faces // self.outcomes
        return self.die if repeats == 1 else f"{self.die} (each label {repeats} times)"


def fairest_shape(outcomes: int) -> str:
    """The family whose die is fairest as printed, on everyday tables, among those that are easy to read."""
    if outcomes == 2:
        return "coin"
    if outcomes <= MAX_READABLE and outcomes not in LISTED_FACES:
        return "barrel"
    # A ball's flats grow too shallow to print: with 100 it is 130% off, and a d120 that is rolled again 50%.
    return FAMILY.name if _is_handy(outcomes) or outcomes in _ON_A_D120 else "sphere"


def fitted_shape(outcomes: int) -> str:
    """The family for a named table, on which a fit can make one face a result fair."""
    if outcomes <= 3:
        return "coin"
    if outcomes % 2:
        return "prism" if outcomes <= _MAX_FITTED_PRISM else "voronoi"
    return FAMILY.name if outcomes in LISTED_FACES or outcomes <= _MAX_FITTED_CONE else "voronoi"


def fair_choices(outcomes: int) -> list[Choice]:
    """Ways to get this many outcomes that are fair on every table, the plainest first."""
    barrel = [Choice("barrel", outcomes, outcomes, outcomes <= MAX_READABLE)] * (outcomes >= 3)
    return sorted(_isohedra(outcomes) + barrel, key=lambda choice: (choice.expected_rolls, choice.faces))


def _isohedra(outcomes: int) -> list[Choice]:
    exact = next((n for n in range(outcomes, MAX_PLANED_FACES + 1, outcomes) if _solid(n, n)), None)
    listed = [n for n in LISTED_FACES if n >= outcomes]
    repeated = next((n for n in listed if n % outcomes == 0), None)
    # Rolling again is worth it only for a smaller solid, or one that can be read.
    to_beat = exact if exact and _is_handy(exact) else np.inf
    again = [n for n in (outcomes + 1, *listed[:1]) if n < to_beat]
    choices = filter(None, (_solid(n, outcomes) for n in dict.fromkeys([exact, repeated, *again]) if n))
    return sorted(choices, key=lambda choice: (choice.expected_rolls, choice.faces))


def _is_handy(faces: int) -> bool:
    """Whether a solid with just this many faces is fair on every table, and can be read."""
    solid = _solid(faces, faces)
    return solid is not None and solid.readable


def _solid(faces: int, outcomes: int) -> Choice | None:
    if faces in LISTED_FACES:
        return Choice(f"d{faces}", faces, outcomes, True)
    if faces % 2 or not 6 <= faces <= MAX_PLANED_FACES:
        return None
    return Choice("trapezohedron" if faces % 4 else "bipyramid", faces, outcomes, faces <= _MAX_DOUBLE_CONE)


def _start(outcomes: int, radius: float | None = None) -> Die:
    """At the size that shops sell, unless a radius to the corners is given."""
    choice = min(
        _isohedra(outcomes),
        key=lambda each: not (each.readable or each.faces == outcomes <= _MAX_FITTED_CONE),
    )
    (family,) = (each for each in SOLIDS if each.name == choice.shape)
    faces = {name: value for name, value in choice.parameters.items() if name != "outcomes"}
    die = family.build(**faces)
    if radius is not None:
        size = die.parameters["size"] * radius / np.linalg.norm(die.hull.corners, axis=1).max()
        die = family.build(**faces, size=float(size))
    if choice.faces == outcomes:
        return die
    return replace(with_outcomes(die, outcomes), parameters={**die.parameters, "outcomes": outcomes})


FAMILY = Family(
    "isohedron", _start, typed=False, start=_start, title="Classic", suits=range(2, max(LISTED_FACES) + 1)
)
