"""A family of shapes: what the rest of the package needs to know of it, and the ranges of its parameters."""

import inspect
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from fairdice.errors import InputError, checked_number
from fairdice.shapes.die import Die

MIN_LENGTH_MM, MAX_LENGTH_MM = 0.01, 10_000.0  # of any length of a die
MAX_FACES = 1000
MAX_PLANED_FACES = 200


@dataclass(frozen=True, eq=False)
class Family:
    """Only `name` and `build` are needed to toss, sweep, save and engrave it. `start` offers it to design."""

    name: str
    build: Callable[..., Die]  # its keywords are the family's parameters, whose bounds it checks
    lengths: tuple[str, ...] = ()  # parameters in mm, beyond those that every family names alike
    typed: bool = True  # False if it holds arrays, and so comes only from files
    planed: bool = False  # its faces are planes that were placed one by one, by a search

    start: Callable[[int, float | None], Die] | None = None  # the blank for N results; radius None: its own
    title: str = ""  # what to call it among the choices, such as "Ball with flats"
    suits: Container[int] = ()  # the numbers of results for which it is worth a try
    rounding: Callable[[int, float], float] = lambda results, radius: 0  # the usual, in mm
    free: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # what a fit may change: its bounds
    fitter: str | None = None  # a file of `tasks/design/fitters`, in place of the general search over `free`
    advice: str = ""  # for whoever prints one
    unevenness_mm: float = 0  # a print strays as if each face had this much more random error

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """By parameter; `inspect.Parameter.empty` where there is none."""
        own = inspect.signature(self.build).parameters
        return {name: parameter.default for name, parameter in own.items()} | {"outcomes": None}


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
