"""The command line that repeats a call, for its report."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from fairdice.files import PathLike
from fairdice.physics.conditions import TABLE_SETTINGS, TABLES, THROW_SETTINGS, THROWS, Table, Throw
from fairdice.shapes.catalogue import TYPED_SHAPES
from fairdice.shapes.die import Die

_NO_EFFECT = ("progress", "workers", "scheduler")
_JOINED = ("labels", "target", "colours")


def command_words(start: Sequence[object], flags: Mapping[str, Any]) -> list[str]:
    given = {name: value for name, value in flags.items() if value is not None and value is not False}
    words = ["fairdice", *map(str, start)]
    # Tables and throws go first, so that an override that follows wins.
    for name in sorted(given, key=lambda name: not isinstance(given[name], Table | Throw)):
        if name not in _NO_EFFECT:
            words += _words(name, given[name])
    return words


def can_be_typed(die: Die | PathLike) -> bool:
    """Whether DIE text gives this very die. It holds no engraving, planes or mesh."""
    return not isinstance(die, Die) or (die.shape in TYPED_SHAPES and die.lettering is None)


def _words(name: str, value: Any) -> Iterator[str]:
    flag = f"--{name.replace('_', '-')}"
    if isinstance(value, Table | Throw):
        if value in (*TABLES.values(), *THROWS.values()):
            yield from (flag, value.name)
            return
        if isinstance(value, Throw) and value.style == "flip":
            yield from (flag, "flip")
        for setting in TABLE_SETTINGS if isinstance(value, Table) else THROW_SETTINGS:
            yield from _words(setting, getattr(value, setting))
    elif isinstance(value, Mapping) and name == "adjust":
        yield from _words(
            name, [f"{k}:{key}={item}" for k, own in value.items() for key, item in own.items()]
        )
    elif isinstance(value, Mapping):
        yield from _words(name, [f"{key}={item}" for key, item in value.items()])
    elif isinstance(value, list | tuple) and name in _JOINED:
        yield from (flag, ",".join(map(str, value)))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _words(name, item)
    else:
        yield from (flag,) if value is True else (flag, str(value))
