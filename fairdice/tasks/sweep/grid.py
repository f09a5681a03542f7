"""What a sweep varies: `length=8:24:17` or `friction=0.1,0.3`, and the dice and conditions that they span."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np

from fairdice.errors import InputError, checked_number, unknown_name
from fairdice.physics.conditions import SETTINGS, TABLE_SETTINGS, THROW_SETTINGS, Table, Throw
from fairdice.readers.dice.text import SYNONYMS, parse_value
from fairdice.runs.measure import Plan
from fairdice.shapes.catalogue import LENGTHS, build, parameter_names
from fairdice.shapes.die import Die
from fairdice.tasks.options.simulation import read_conditions

MAX_POINTS = 10_000
NAMED = ("table", "throw")  # their values are names, and all others are numbers
CONDITIONS = (*SETTINGS, *NAMED)  # all others are the shape's

Varied = dict[str, tuple[Any, ...]]

_IN_FULL = {f"{'table' if name in TABLE_SETTINGS else 'throw'}_{name}": name for name in SETTINGS}
_EXAMPLE = "Write it like length=8:24:17 (from:to:points), friction=0.1,0.2,0.4 or table=hard,felt."


def read_varied(vary: str | Sequence[str] | Mapping[str, Any]) -> Varied:
    """Each varied name and its values. From Python, tables and throws may be objects."""
    varied: Varied = {}
    texts = vary if isinstance(vary, list | tuple) else [vary]
    for typed, given in vary.items() if isinstance(vary, Mapping) else map(_name_and_values, texts):
        name = re.sub(r"[-\s]+", "_", str(typed).strip().lstrip("-").lower())
        if name in varied:
            raise InputError(f"{name} is varied twice. Give all its values at once.")
        each = _typed(name, given) if isinstance(given, str) else given
        values = list(itertools.islice(each if np.iterable(each) else [each], MAX_POINTS + 1))
        if not values:
            raise InputError(f"{name} has no values. {_EXAMPLE}")
        if len(values) * math.prod(map(len, varied.values())) > MAX_POINTS:
            advice = "Use fewer values, or split it into several sweeps."
            raise InputError(f"The sweep has too many points: the limit is {MAX_POINTS:,}. {advice}")
        varied[name] = tuple(dict.fromkeys((_named if name in NAMED else _rounded)(name, x) for x in values))
    if not varied:
        raise InputError(f"A sweep needs something to vary. {_EXAMPLE}")
    return varied


def told_apart(varied: Varied, die: Die, source: object) -> Varied:
    """A name that a shape shares with a setting is the shape's, and becomes such as `die_height`.

    Such as `throw_height` always means the setting.
    """
    own, renamed, text = parameter_names(die.shape), Varied(), source if isinstance(source, str) else ""
    for typed, values in varied.items():
        name = f"die_{typed}" if typed in SETTINGS and typed in own else _IN_FULL.get(typed, typed)
        if name in SETTINGS.keys() & SYNONYMS and name == typed and re.search(rf"(?i)\b{name}\s*[=:]", text):
            raise InputError(
                f"{name} could be the die's or the throw's. Vary {SYNONYMS[name]} or throw_{name} instead."
            )
        if name in renamed:
            raise InputError(f"{name} is varied twice. Give all its values at once.")
        renamed[name] = values
    return renamed


def points(varied: Varied) -> list[dict[str, Any]]:
    """Every combination, the last name changing fastest."""
    return [dict(zip(varied, values, strict=True)) for values in itertools.product(*varied.values())]


def parameter(name: str) -> str:
    """The shape's own name for what is varied."""
    synonyms = SYNONYMS | {"diameter": "radius"}
    return name if name in CONDITIONS else synonyms.get(name, name.removeprefix("die_"))


def is_length(name: str) -> bool:
    """Of the shape."""
    return name not in CONDITIONS and parameter(name) in LENGTHS


def shape_values(point: Mapping[str, Any]) -> dict[str, float]:
    own = {name: value for name, value in point.items() if name not in CONDITIONS}
    return {parameter(name): value / 2 if name == "diameter" else value for name, value in own.items()}


def check_varied(die: Die, varied: Varied) -> None:
    own = () if die.is_mesh else parameter_names(die.shape)
    known = [name for name in own if isinstance(die.parameters.get(name), Real | None)]
    for name in (shaping := [name for name in varied if name not in CONDITIONS]):
        if parameter(name) not in known:
            raise unknown_name(f"setting of a {die.shape} to vary", name, [*known, *CONDITIONS])
        if len(same := [other for other in shaping if parameter(other) == parameter(name)]) > 1:
            raise InputError(f"{' and '.join(same)} are the same setting. Vary one of them.")


def reshaped(die: Die, /, **changes: float) -> Die:
    shaped = build(die.shape, {**die.parameters, **changes}) if changes else die
    keeps_labels = changes and changes.keys() <= LENGTHS and len(shaped.faces) == len(die.faces)
    return replace(shaped.relabelled(die.labels), weights=die.weights) if keeps_labels else shaped


def replanned(plan: Plan, given: dict[str, Any], /, **changes: Any) -> Plan:
    """`given` are the request's options. A table or a throw keeps its name while its settings vary."""
    given = {"table": "hard"} | given | {name: changes[name] for name in NAMED if name in changes}
    plan = replace(plan, conditions=read_conditions(given["table"], given))
    if plan.conditions.sampled:
        return replace(plan, conditions=read_conditions(given["table"], given | changes))
    table, throw = ({n: changes[n] for n in changes.keys() & own} for own in (TABLE_SETTINGS, THROW_SETTINGS))
    return plan.on(replace(plan.table, **table), replace(plan.throw, **throw))


def values_text(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value if name in NAMED else f'{value:g}'}" for name, value in values.items())


def _name_and_values(text: object) -> tuple[str, str]:
    name, equals, values = str(text).partition("=")
    if not (equals and name.strip()):
        raise InputError(f"Cannot vary {str(text)[:80]!r}: it is not name=values. {_EXAMPLE}")
    if "=" in values:
        raise InputError(f"Cannot vary {str(text)[:80]!r}: it has several names. Repeat --vary for each.")
    return name, values


def _typed(name: str, text: str) -> Iterable[Any]:
    if name in NAMED or ":" not in text:
        # Those who write decimal commas put semicolons between numbers.
        items = filter(None, map(str.strip, text.split(";" if ";" in text else ",")))
        return items if name in NAMED else (_number(name, item) for item in items)
    if len(parts := text.split(":")) != 3:
        raise InputError(f"{name} is {text[:80]!r}, but a range has three parts. {_EXAMPLE}")
    low, high, count = _number(name, parts[0]), _number(name, parts[1]), parts[2].strip()
    if not (count.isdecimal() and len(count) < 100 and int(count) >= (1 if low == high else 2)):
        rule = "the last part is the number of points, 2 or more, and not a step"
        raise InputError(f"{name} is {text[:80]!r}, but {rule}. {_EXAMPLE}")
    last = max(int(count) - 1, 1)
    return ((low * (last - step) + high * step) / last for step in range(int(count)))


def _number(name: str, text: str) -> float:
    return parse_value(_IN_FULL.get(name, name.removeprefix("die_")), text)


def _named(name: str, value: object) -> object:
    if not isinstance(value, str | PathLike | Table | Throw):
        raise InputError(f"{repr(value)[:80]} is not a {name}. Give each point one, by its name or its file.")
    return value


def _rounded(name: str, value: object) -> float:
    """So that a value is the same number however it was reached, and is found in the store."""
    number = float(f"{checked_number(name, value, -1e12, 1e12):.12g}")
    return int(number) if number.is_integer() else number
