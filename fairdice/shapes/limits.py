"""The ranges of a shape's parameters."""

from fairdice.errors import InputError, checked_number
from fairdice.units import MAX_LENGTH_MM, MIN_LENGTH_MM

MAX_FACES = 1000
MAX_PLANED_FACES = 200


def checked_length(name: str, value: object) -> float:
    return checked_number(name, value, MIN_LENGTH_MM, MAX_LENGTH_MM, "mm")


def checked_rounding(value: object, room: float) -> float:
    """The radius of the edges, if it leaves flat faces on a die whose nearest face is `room` mm out."""
    rounding = checked_number("round", value, 0, MAX_LENGTH_MM, "mm")
    if rounding > 0.99 * room:
        raise InputError(
            f"round is {rounding:g} mm, which leaves this die no flat face. "
            f"Use less than {0.99 * room:.4g} mm, or a larger die."
        )
    return rounding
