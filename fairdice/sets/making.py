"""The shape on which a labelled die can be made, and where its labels go."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from fairdice.errors import InputError
from fairdice.sets.labelled import LabelledDie
from fairdice.shapes.builders.isohedra import LISTED_FACES
from fairdice.shapes.die import Die, rising
from fairdice.shapes.fair_solids import fairest_shape


def isohedron_for(labels: int) -> int | None:
    """The faces of the smallest isohedron that shows each of this many labels equally often."""
    return next((faces for faces in LISTED_FACES if faces % labels == 0), None)


def with_shape(die: LabelledDie) -> LabelledDie:
    """The die with a shape that is fair by symmetry, and with a label for each result of that shape."""
    if die.shape is not None:
        return die
    count = len(die.labels)
    # `design` makes a barrel, or an isohedron with spare faces: either prints fairer than a double cone.
    if not isohedron_for(count) and fairest_shape(count) != "sphere":
        return LabelledDie(die.labels, f"d{count}")
    faces = isohedron_for(count) or count * (1 + count % 2)
    # Of the two families, the one that shows a level face on top.
    family = "trapezohedron" if faces % 4 else "bipyramid"
    return die.filling(faces, f"d{faces}" if faces in LISTED_FACES else f"{family}:faces={faces}")


def outcomes(die: Die) -> list[str]:
    """The die's own results in rising order: a set's labels replace them one for one."""
    return sorted(die.target, key=rising)


def relabelled(die: Die, labels: Sequence[object]) -> Die:
    """A label that is repeated is wanted as many times as often."""
    own = outcomes(die)
    if len(own) != len(labels):
        raise InputError(f"The shape has {len(own)} results, but the die has {len(labels)} labels.")
    new = dict(zip(own, map(str, labels), strict=True))
    repeats = {label: Fraction(count) for label, count in Counter(new.values()).items()}
    weights = repeats if len(set(repeats.values())) > 1 else None
    return replace(die.relabelled([new.get(label, label) for label in die.labels]), weights=weights)
