"""The labels that a die starts with."""

from collections.abc import Sequence

import numpy as np

from fairdice.shapes.die import Face, Kind
from fairdice.shapes.hull import Floats


def opposite_faces(normals: Floats) -> list[int | None]:
    """For each face, the one that lies level on top when it is down, if any."""
    alignment = normals @ normals.T
    lowest = alignment.argmin(axis=1).tolist()
    return [
        other if lowest[other] == face and alignment[face, other] < -np.cos(0.002) else None
        for face, other in enumerate(lowest)
    ]


def numbered_faces(normals: Floats, kinds: Sequence[Kind] | None = None) -> tuple[Face, ...]:
    """Faces labelled 1 to N. Opposite ones sum to N + 1, and the rest take the numbers in the middle."""
    count = len(normals)
    pairs = [(a, b) for a, b in enumerate(opposite_faces(normals)) if b is not None and a < b]
    numbers: dict[int, int] = {}
    for low, pair in enumerate(pairs, start=1):
        # Alternating keeps the low numbers from gathering on one half of the die.
        first, second = pair if low % 2 else pair[::-1]
        numbers[first], numbers[second] = low, count + 1 - low
    unpaired = [face for face in range(count) if face not in numbers]
    numbers.update({face: number for number, face in enumerate(unpaired, start=len(pairs) + 1)})
    return tuple(Face(normals[i], kinds[i] if kinds else "face", str(numbers[i])) for i in range(count))


def rising(label: str) -> tuple[bool, float]:
    """A sort key: numbers by value, then words as they come."""
    is_number = label.removeprefix("-").isdecimal()
    return not is_number, float(label) if is_number else 0
