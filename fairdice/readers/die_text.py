"""DIE: a shape as people type it, or the path of a mesh or a saved die."""

import os
import re

from fairdice.errors import InputError, unknown_name
from fairdice.files import PathLike
from fairdice.shapes.catalogue import LENGTHS, TYPED_SHAPES, build, parameter_names
from fairdice.shapes.die import Die
from fairdice.units import MM_PER_UNIT

MAX_TEXT_LENGTH = 1000

_UNITS = {**MM_PER_UNIT, "inch": 25.4, "inches": 25.4, '"': 25.4, "″": 25.4}
_SHAPE_SYNONYMS = {"box": "cuboid", "cylinder": "coin", "cube": "d6", "d%": "d10"}
_NAME_SYNONYMS = {"thickness": "length", "height": "length", "r": "radius", "rounding": "round"}
_NAME = re.compile(r"(?:1\s*(?=d))?(d\s*\d+|d%|[a-z]+)\s*[:(,]?(.*?)\)?", re.DOTALL)
_NEXT_SETTING = re.compile(r"[\s,;]+(?=[a-z_]+\s*[=:])")
_SETTING = re.compile(r"([a-z_]+)\s*[=:]\s*(.*)", re.DOTALL)
_NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?)(?:\s*/\s*([1-9]\d*))?\s*([a-z\"″]*)")


def read_die(source: Die | PathLike, unit: str | None = None) -> Die:
    """The die that DIE text describes, such as "d20" or "prism:sides=5,radius=10,length=15.8",
    or that a mesh file or a saved die holds. `unit` is that of a mesh file: mm, cm, m or in.
    """
    if isinstance(source, Die):
        return source
    return _typed_die(os.fspath(source))


def parse_value(name: str, text: str) -> float:
    """A parameter's value as typed: `15.8`, `15,8`, `15.8mm` or `5/8in`. A length comes back in mm."""
    match = _NUMBER.fullmatch(text.strip().lower()) if len(text) < 100 else None
    if not match:
        raise InputError(f"{name} is {text[:80]!r}, but must be a number. Write it like {name}=12.")
    digits, divisor, unit = match.groups()
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", digits):
        point, whole = digits.replace(",", "."), digits.replace(",", "")
        raise InputError(f"{name} is {digits}, which could mean {point} or {whole}. Write one of those.")
    value = float(digits.replace(",", ".")) / int(divisor or 1)
    if not unit:
        return value
    if name not in LENGTHS and name != "diameter":
        raise InputError(f"{name} is {text!r}, but is no length. Leave out {unit!r}.")
    if unit not in _UNITS:
        raise unknown_name(f"unit of {name}", unit, MM_PER_UNIT)
    return value * _UNITS[unit]


def _typed_die(text: str) -> Die:
    match = _NAME.fullmatch(" ".join(text.lower().split()))
    if not match:
        raise InputError(
            f"{text[:80]!r} is not a die. Give a shape such as d20 or prism:sides=5,radius=10,length=15.8, "
            "a mesh file or a saved die."
        )
    shape = match[1].replace(" ", "")
    shape = _SHAPE_SYNONYMS.get(shape, shape)
    if shape not in TYPED_SHAPES:
        raise _unknown_shape(shape)
    parameters: dict[str, float] = {}
    for setting in filter(None, _NEXT_SETTING.split(match[2].strip(" ,;"))):
        name, value = _setting(shape, setting)
        if name in parameters:
            raise InputError(f"{name} is given twice in {text[:80]!r}. Give it once.")
        parameters[name] = value
    return build(shape, parameters)


def _setting(shape: str, text: str) -> tuple[str, float]:
    known = parameter_names(shape)
    match = _SETTING.fullmatch(text)
    if not match:
        raise InputError(f"{text[:80]!r} is not name=value. A {shape} takes {', '.join(known)}.")
    name = match[1] if _NAME_SYNONYMS.get(match[1]) not in known else _NAME_SYNONYMS[match[1]]
    if "radius" in known:
        if name == "diameter":
            return "radius", parse_value(name, match[2]) / 2
        known = (*known, "diameter")
    if name not in known:
        raise unknown_name(f"{shape} parameter", name, known)
    value = parse_value(name, match[2])
    return name, int(value) if name not in LENGTHS and value.is_integer() else value


def _unknown_shape(shape: str) -> InputError:
    if not shape[1:].isdecimal():
        return unknown_name("shape", shape, TYPED_SHAPES)
    return InputError(f"There is no standard {shape}.")
