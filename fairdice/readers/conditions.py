"""Tables and throws, by name or from a TOML file; and the text of such a file."""

import contextlib
import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fairdice.errors import InputError, check_names, checked_count, unknown_name
from fairdice.files import PathLike
from fairdice.physics.conditions import TABLE_SETTINGS, TABLES, THROW_SETTINGS, THROWS, UNITS, Table, Throw
from fairdice.readers.text import read_text
from fairdice.readers.toml import parse_toml, plain_keys

VERSION = 2  # adds "misfit"
MAX_BYTES = 100_000
MAX_PLAUSIBLE = 256

_TABLE_KEYS = (*TABLE_SETTINGS, "plausible", "misfit", "name")
_THROW_VALUES = (*THROW_SETTINGS, "style")
_THROW_KEYS = (*_THROW_VALUES, "name")
_FITTED = [name for name, setting in TABLE_SETTINGS.items() if setting.prior]
_ROW = f"[{', '.join(_FITTED)}]"
# Version 1 kept a calibration's miss only in this comment.
_MISS_COMMENT = re.compile(
    r"^# The fit misses by (\d+\.\d) points RMS; counting alone would give (\d+\.\d)", re.M
)
_MIN_COMMENTED_MISS = 0.3  # points; under 1% of a d7's ends
_THROW_TEXT = re.compile(
    rf"({'|'.join(_THROW_VALUES)}) *= *([^=]+?)[ ,;]*(?=(?:{'|'.join(_THROW_VALUES)}) *=|$)"
)


def read_table(source: Table | PathLike) -> tuple[Table, Throw | None]:
    """The table, and the throw if its file holds one."""
    if isinstance(source, Table):
        return source, None
    if preset := _preset("table", source, TABLES):
        return preset, None
    table, throw = _read_file(source)
    if table is None:
        raise InputError(f"{source} holds no table. Add the keys restitution and friction.")
    return table, throw


def read_throw(source: Throw | PathLike) -> Throw:
    if isinstance(source, Throw):
        return source
    throw = _preset("throw", source, THROWS) or _read_file(source)[1]
    if throw is None:
        raise InputError(f"{source} holds no throw. Add the keys height, speed and spin.")
    return throw


def parse_throw(text: str) -> Throw | None:
    """A throw typed as `height=100 speed=0 spin=20`; None if `text` does not begin like one."""
    text = " ".join(text.lower().split())[:200]
    if not re.match(r"\w+ *=", text):
        return None
    pairs = _THROW_TEXT.findall(text)
    if _THROW_TEXT.sub("", text) or len(dict(pairs)) < len(pairs):
        raise InputError(f"the throw {text[:80]!r} is not like height=100 speed=0 spin=20. Correct it.")
    return _throw(dict(pairs), "custom")


def table_to_toml(table: Table, throw: Throw, comments: Sequence[str] = ()) -> str:
    """The file that `read_table` reads back. The table takes its name from the file's."""
    lines = [f"# {''.join(c if c.isprintable() else ' ' for c in comment)}" for comment in comments]
    lines += [f"version = {VERSION}", "", "[table]"]
    lines += [f"{key} = {getattr(table, key)!r}" for key in _FITTED]
    if table.tray:
        lines += [f"tray = {table.tray!r}  # mm"]
    if table.misfit:
        lines += ["# It misses the rolls by more than counting explains, so no die is called fair on it."]
        lines += [f"misfit = {table.misfit!r}"]
    if table.plausible:
        lines += [f"# Other {_ROW} that the data allow, equally likely."]
        lines += ["plausible = [", *(f"    {json.dumps(draw)}," for draw in table.plausible), "]"]
    lines += ["", "[throw]", f"name = {json.dumps(throw.name, ensure_ascii=False)}"]
    lines += [f"{key} = {getattr(throw, key)!r}  # {UNITS.get(key, 'no unit')}" for key in THROW_SETTINGS]
    return "\n".join([*lines, f'style = "{throw.style}"', ""])


def _preset(what: str, source: PathLike, presets: dict[str, Any]) -> Any:
    """The preset that `source` names, or None if it names a file."""
    if isinstance(source, str):
        if (name := source.strip().lower()) in presets:
            return presets[name]
        if not re.search(r"[./\\]", source):
            raise InputError(f"{unknown_name(what, source, presets)} Or name a .toml file.")
    return None


def _read_file(path: PathLike) -> tuple[Table | None, Throw | None]:
    text = read_text(path, MAX_BYTES)
    document = parse_toml(text, path, "friction = 0.3")
    try:
        table, throw = _sections(document)
        if document.get("version") == 1 and "plausible" in table:
            table.setdefault("misfit", _commented_misfit(text))
        name = Path(path).stem
        return _table(table, name), _throw(throw, name)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _commented_misfit(text: str) -> float:
    miss, noise = map(float, found.groups()) if (found := _MISS_COMMENT.search(text)) else (0, 0)
    return round(miss / 100, 3) if miss > max(2 * noise, _MIN_COMMENTED_MISS) else 0.0


def _sections(document: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The table's and the throw's values, whether or not they stand under [table] and [throw]."""
    top = _plain_keys(document)
    version = checked_count("version", _value("version", top.pop("version", VERSION)), 1, 10**6)
    if version > VERSION:
        raise InputError(f"its version is {version}, but this fairdice reads {VERSION}. Upgrade fairdice.")
    if isinstance(top.get("throw"), str):
        if (preset := top["throw"].strip().lower()) not in THROWS:
            raise unknown_name("throw", top["throw"], THROWS)
        top["throw"] = {key: getattr(THROWS[preset], key) for key in _THROW_KEYS}
    table, throw = _plain_keys(top.pop("table", {})), _plain_keys(top.pop("throw", {}))
    for key, value in top.items():
        section = throw if key in _THROW_VALUES else table
        if key in section:
            raise InputError(f"{key} is given twice. Keep one.")
        section[key] = value
    if not throw.keys() & _THROW_VALUES:  # a throw's keys typed straight below a table's
        throw |= {key: table.pop(key) for key in _THROW_VALUES if key in table}
    check_names("table key", sorted(table), _TABLE_KEYS)
    check_names("throw key", sorted(throw), _THROW_KEYS)
    return table, throw


def _plain_keys(section: object) -> dict[str, Any]:
    if not isinstance(section, dict):
        raise InputError("table and throw must be sections. Write [table], then one key a line.")
    return plain_keys(section)


def _value(key: str, value: Any) -> Any:
    """A number in quotes, with or without its unit, is still that number."""
    if not isinstance(value, str):
        return value
    text = unicodedata.normalize("NFKC", value).strip().lower()
    with contextlib.suppress(ValueError):
        return float(text.removesuffix(UNITS.get(key, "")).replace(",", "."))
    return text


def _name(section: dict[str, Any], default: str) -> str:
    name = unicodedata.normalize("NFC", str(section.get("name") or default))
    return " ".join(name.split())[:80]


def _table(section: dict[str, Any], name: str) -> Table | None:
    if section.keys() <= {"name"}:
        return None
    for key in sorted({"restitution", "friction"} - section.keys()):
        raise InputError(f"the table has no {key}. Add a line such as `{key} = 0.3`.")
    draws = section.get("plausible", [])
    if not (isinstance(draws, list) and all(isinstance(row, list) and len(row) == 3 for row in draws)):
        raise InputError(f"plausible must be a list of {_ROW}.")
    checked_count("The number of plausible tables", len(draws), 0, MAX_PLAUSIBLE)
    section = {"rolling_friction": TABLES["hard"].rolling_friction} | section  # with none, a coin never stops
    values = {key: _value(key, section[key]) for key in (*TABLE_SETTINGS, "misfit") if key in section}
    table = Table(**values, name=_name(section, name))
    return replace(table, plausible=tuple(table.with_row(row).row for row in draws))


def _throw(section: dict[str, Any], name: str) -> Throw | None:
    values = {key: _value(key, section[key]) for key in _THROW_VALUES if key in section}
    if not values:
        return None
    usual = next((each for each in THROWS.values() if each.style == values.get("style")), THROWS["roll"])
    return replace(usual, **values, name=_name(section, name))
