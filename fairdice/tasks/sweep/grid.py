"""What a sweep varies: `length=8:24:17` or `friction=0.1,0.3`, and the points that they span."""

import itertools
import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from inspect import Parameter
from typing import Any

from fairdice.errors import InputError, checked_number
from fairdice.readers.dice.text import parse_value
from fairdice.shapes.catalogue import FAMILIES, LENGTHS, describe
from fairdice.shapes.die import Die

MAX_POINTS = 10_000

NAMED = ("table", "throw")  # their values are names, and all others are numbers
# Other names for a parameter, and the factor that turns them into it.
SYNONYMS = {"diameter": ("radius", 0.5), "thickness": ("length", 1)}

Vary = str | Sequence[str] | Mapping[str, Any]
Axes = dict[str, tuple[Any, ...]]

_EXAMPLE = "Write it like length=8:24:17 (from:to:points) or friction=0.1,0.2,0.4."


def read_axes(vary: Vary) -> Axes:
    """Each varied name and its values."""
    axes: Axes = {}
    for typed, values in _named(vary):
        name = re.sub(r"[-\s]+", "_", str(typed).strip().lstrip("-").lower())
        if name in axes:
            raise InputError(f"{name} is varied twice. Give all its values at once.")
        if name in NAMED:
            axes[name] = _names(name, values)
        else:
            axes[name] = _distinct(name, _typed(name, values) if isinstance(values, str) else _given(values))
        _check_size(math.prod(map(len, axes.values())))
    if not axes:
        raise InputError(f"A sweep needs something to vary. {_EXAMPLE}")
    return axes


def points(axes: Axes) -> list[dict[str, Any]]:
    """Every combination, the last name changing fastest."""
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def is_length(name: str) -> bool:
    return name in LENGTHS or name in SYNONYMS


def values_text(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value if name in NAMED else f'{value:g}'}" for name, value in values.items())


def completed(source: Any, values: Mapping[str, float]) -> tuple[Any, list[str]]:
    """DIE text with those of `values` that its shape needs and it leaves out, and their names."""
    named = re.fullmatch(r"\s*(\w+)\s*(?::(.*))?", source.lower()) if isinstance(source, str) else None
    if not named or named[1] not in FAMILIES:
        return source, []
    typed = {SYNONYMS.get(word, (word,))[0] for word in re.findall(r"[a-z_]+", named[2] or "")}
    typed |= {meant for short, meant in (("r", "radius"), ("height", "length")) if short in typed}
    defaults = FAMILIES[named[1]].defaults
    added = [name for name in values if defaults.get(name) is Parameter.empty and name not in typed]
    return f"{named[1]}:{','.join([named[2] or '', *(f'{name}={values[name]}' for name in added)])}", added


def describe_without(die: Die, names: Collection[str]) -> str:
    """Its DIE text, with these parameters left open."""
    return re.sub(r"(\w+)=[^,]*", lambda part: f"{part[1]}=…" if part[1] in names else part[0], describe(die))


def _named(vary: Vary) -> Iterable[tuple[str, Any]]:
    if isinstance(vary, Mapping):
        yield from vary.items()
        return
    for text in vary if isinstance(vary, list | tuple) else [vary]:
        name, equals, values = str(text).partition("=")
        if not (equals and name.strip()):
            raise InputError(f"Cannot vary {str(text)[:80]!r}: it is not name=values. {_EXAMPLE}")
        if "=" in values:
            raise InputError(f"Cannot vary {str(text)[:80]!r}: it has several names. Repeat --vary for each.")
        yield name, values


def _typed(name: str, text: str) -> list[float]:
    if ":" not in text:
        # Those who write decimal commas put semicolons between numbers.
        items = [item for item in text.split(";" if ";" in text else ",") if item.strip()]
        _check_size(len(items))
        return [parse_value(name, item) for item in items]
    if text.count(":") != 2:
        raise InputError(f"{name} is {text[:80]!r}, but a range has three parts. {_EXAMPLE}")
    start, stop, count_text = text.split(":")
    low, high, count = parse_value(name, start), parse_value(name, stop), count_text.strip()
    if not (count.isdecimal() and len(count) < 100 and int(count) >= (1 if low == high else 2)):
        raise InputError(
            f"{name} is {text[:80]!r}, but the last part is the number of points, 2 or more, "
            f"and not a step. {_EXAMPLE}"
        )
    _check_size(int(count))
    last = max(int(count) - 1, 1)
    return [(low * (last - step) + high * step) / last for step in range(int(count))]


def _given(values: Any) -> list[Any]:
    return list(itertools.islice(values if isinstance(values, Iterable) else [values], MAX_POINTS + 1))


def _names(name: str, values: Any) -> tuple[Any, ...]:
    """Presets or files or, from Python, tables or throws."""
    listed = (
        [*filter(None, map(str.strip, re.split("[,;]", values)))]
        if isinstance(values, str)
        else _given(values)
    )
    if not listed:
        raise InputError(f"{name} has no values. Write it like table=hard,felt.")
    return tuple(dict.fromkeys(listed))


def _distinct(name: str, values: list[float]) -> tuple[float, ...]:
    """Rounded, so that a value is the same number however it was reached, and is found in the store."""
    if not values:
        raise InputError(f"{name} has no values. {_EXAMPLE}")
    rounded = (float(f"{checked_number(name, value, -1e12, 1e12):.12g}") for value in values)
    return tuple(dict.fromkeys(int(value) if value.is_integer() else value for value in rounded))


def _check_size(count: int) -> None:
    if count > MAX_POINTS:
        raise InputError(
            f"The sweep has at least {count:,} points, but the limit is {MAX_POINTS:,}. "
            "Use fewer values, or split it into several sweeps."
        )
