"""The solids that are fair on every table, for a given number of outcomes."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from fairdice.shapes.catalogue import build
from fairdice.shapes.die import Die
from fairdice.shapes.isohedra import LISTED_FACES
from fairdice.shapes.limits import MAX_PLANED_FACES, checked_length
from fairdice.shapes.size import size_of


@dataclass(frozen=True)
class Choice:
    die: str  # DIE text
    faces: int
    outcomes: int

    @property
    def expected_rolls(self) -> Fraction:
        return Fraction(self.faces, self.faces - self.faces % self.outcomes)

    def __str__(self) -> str:
        if self.expected_rolls > 1:
            return f"{self.die} ({self.expected_rolls} rolls a result, on average)"
        repeats = self.faces // self.outcomes
        return self.die if repeats == 1 else f"{self.die} (each label {repeats} times)"


def fair_solid(
    faces: int, radius: float | None = None, size: float | None = None, round: float = 0
) -> Die | None:
    """The listed isohedron, or else the bipyramid or trapezohedron that shows a level face on top.

    None if there is none. `radius` reaches the farthest corner; with no `size` either, the usual size.
    """
    found = _solid(faces)
    if found is None:
        return None
    shape, parameters = found
    if size is None and radius is not None:
        usual = build(shape, parameters)
        reach = np.linalg.norm(usual.hull.corners, axis=1).max()
        size = size_of(usual) * checked_length("radius", radius) / reach
    return build(shape, {**parameters, "size": size, "round": round})


def fair_choices(outcomes: int) -> list[Choice]:
    """Ways to get this many outcomes that are fair on every table, the plainest first."""
    exact = next((n for n in range(outcomes, MAX_PLANED_FACES + 1, outcomes) if _solid(n)), None)
    listed = [n for n in LISTED_FACES if n >= outcomes]
    repeated = next((n for n in listed if n % outcomes == 0), None)
    # Rolling again is worth it only for a smaller solid.
    again = [n for n in (outcomes + 1, *listed[:1]) if _solid(n) and n < (exact or np.inf)]
    choices = [_choice(n, outcomes) for n in dict.fromkeys([exact, repeated, *again]) if n]
    if 3 <= outcomes <= MAX_PLANED_FACES:
        choices.append(Choice(f"barrel:faces={outcomes}", outcomes, outcomes))
    return sorted(choices, key=lambda choice: (choice.expected_rolls, choice.faces))


def _solid(faces: int) -> tuple[str, dict[str, int]] | None:
    if faces in LISTED_FACES:
        return f"d{faces}", {}
    if faces % 2 or not 6 <= faces <= MAX_PLANED_FACES:
        return None
    return "trapezohedron" if faces % 4 else "bipyramid", {"faces": faces}


def _choice(faces: int, outcomes: int) -> Choice:
    found = _solid(faces)
    assert found is not None
    settings = found[1] | ({"outcomes": outcomes} if outcomes != faces else {})
    text = ",".join(f"{name}={value}" for name, value in settings.items())
    return Choice(f"{found[0]}:{text}".rstrip(":"), faces, outcomes)
