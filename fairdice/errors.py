"""The one error that users are meant to see, and the checks that raise it."""

import difflib
import math
import numbers
from collections.abc import Collection, Iterable
from typing import TypeGuard


class InputError(ValueError):
    """Bad input. The message names the value, the rule and the remedy."""


def unknown_name(what: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not in `known`, with the nearest one as a suggestion."""
    choices = list(known)
    near = difflib.get_close_matches(str(name).lower(), choices, n=1)
    hint = f"Did you mean {near[0]!r}? " if near else ""
    return InputError(f"Unknown {what} {str(name)[:80]!r}. {hint}Choose from: {', '.join(choices)}.")


def check_names(what: str, names: Iterable[str], known: Collection[str]) -> None:
    """Refuse the first of `names` that is not in `known`."""
    for name in names:
        if name not in known:
            raise unknown_name(what, name, known)


def checked_number(name: str, value: object, low: float, high: float, unit: str = "") -> float:
    """`value` as a float, if it is a number from `low` to `high`."""
    if _is_number(value) and low <= value <= high:
        return float(value)
    span = f"{low:g} or more" if math.isinf(high) else f"from {low:g} to {high:g}"
    raise InputError(f"{name} is {_shown(value)}, but must be a number {span} {unit}".rstrip() + ".")


def checked_count(name: str, value: object, low: int, high: int) -> int:
    """`value` as an int, if it is a whole number from `low` to `high`."""
    if _is_number(value) and low <= value <= high and value == math.floor(value):
        return math.floor(value)
    raise InputError(f"{name} is {_shown(value)}, but must be a whole number from {low:,} to {high:,}.")


def _is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _shown(value: object) -> str:
    return (str(value) if isinstance(value, numbers.Real) else repr(value))[:80]
