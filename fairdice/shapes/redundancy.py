"""Fewer outcomes than faces, by repeated labels and faces that mean "roll again"."""

from dataclasses import replace
from fractions import Fraction

from fairdice.errors import InputError, checked_count
from fairdice.shapes.die import ROLL_AGAIN, Die
from fairdice.shapes.labels import rising
from fairdice.shapes.symmetry import face_classes


def with_outcomes(die: Die, outcomes: int) -> Die:
    """The die relabelled 1 to `outcomes`, fair by symmetry, with as few faces of "roll again" as can be."""
    outcomes = checked_count("outcomes", outcomes, 2, max(2, len(die.faces)))
    classes = face_classes(die)
    most = max(map(len, classes))
    if outcomes > most:
        raise InputError(
            f"outcomes is {outcomes}, but symmetry makes no more than {most} of this die's faces alike. "
            "Ask for fewer, or use a fair solid such as d20 or a barrel."
        )
    labels = [ROLL_AGAIN] * len(die.faces)
    for faces in classes:
        in_order = sorted(faces, key=lambda face: rising(die.faces[face].label))
        for place, face in enumerate(in_order[: len(faces) - len(faces) % outcomes]):
            labels[face] = str(place % outcomes + 1)
    relabelled = replace(die.relabelled(labels), weights=None)
    return replace(relabelled, notes=(*die.notes, _note(relabelled, outcomes)))


def expected_rolls(die: Die) -> Fraction | None:
    """The mean number of rolls for one result, or None where that depends on the table."""
    labels = die.labels
    classes = face_classes(die) if ROLL_AGAIN in labels else [list(range(len(labels)))]
    shares = {Fraction(sum(labels[face] != ROLL_AGAIN for face in faces), len(faces)) for faces in classes}
    return 1 / shares.pop() if len(shares) == 1 and 0 not in shares else None


def _note(die: Die, outcomes: int) -> str:
    again, rolls = die.labels.count(ROLL_AGAIN), expected_rolls(die)
    note = f"Each of the {outcomes} outcomes is on {die.labels.count('1')} of the {len(die.faces)} faces"
    if not again:
        return f"{note}."
    cost = f"a result takes {rolls} rolls on average" if rolls else "how often depends on the table"
    return f'{note}. The other {"one means" if again == 1 else f"{again} mean"} "{ROLL_AGAIN}": {cost}.'
