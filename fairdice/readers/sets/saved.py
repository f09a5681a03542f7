"""A set as JSON: the versioned file that `--out` writes, or plain lists of labels."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeGuard

from fairdice.errors import InputError
from fairdice.files import PathLike, check_output, write_atomically
from fairdice.readers.sets.labels import checked_label, escaped, player_from_cells, told_apart
from fairdice.readers.sets.table import DIE, INDEX
from fairdice.readers.tabular.cells import number
from fairdice.readers.text import bad_line
from fairdice.sets.labelled import MAX_PLAYERS, LabelledDie, LabelledSet, Player, letter

FORMAT = "fairdice-set"
VERSION = 1

_PLAIN_NAME = re.compile(r"#\d+|[^\W\d_][\w'’.-]*( [^\W\d_][\w'’.-]*)*")
_EXAMPLE = "Give a list of labels for each die, as in [[1, 4], [2, 3]]."


def check_set_path(path: PathLike) -> Path:
    """Refuse now, before any long work, a set file that could not be written or read back."""
    return check_output(path, "a set", (".json", ".txt", ".csv"))


def write_set(dice: LabelledSet, path: Path) -> Path:
    suffix = path.suffix.lower()
    if suffix == ".json":
        return write_atomically(path, set_to_json(dice))
    credit = f"# {' '.join(dice.credit.split())}\n" * bool(dice.credit)
    # In cells, names end in a colon only if one might pass for a label or a header.
    plain = all(
        _PLAIN_NAME.fullmatch(n) and not DIE.fullmatch(n) and not INDEX.fullmatch(n) for n in dice.names
    )
    marks = ("," if plain else ":,", ",", ",+,") if suffix == ".csv" else ()
    return write_atomically(path, f"{credit}{set_text(dice, *marks)}\n")


def set_text(dice: LabelledSet, colon: str = ": ", comma: str = ", ", plus: str = " + ") -> str:
    """A player a line, as a person would type it."""
    return "\n".join(
        escaped(player.name) + colon + plus.join(comma.join(map(str, die.labels)) for die in player.dice)
        for player in dice.players
    )


def set_to_json(dice: LabelledSet) -> str:
    """The file's text, a player a line."""
    head = {"format": FORMAT, "version": VERSION, "name": dice.name, "credit": dice.credit, "use": dice.use}
    players = (
        {"name": player.name, "dice": [{"shape": die.shape, "labels": die.labels} for die in player.dice]}
        for player in dice.players
    )
    lines = ",\n  ".join(json.dumps(player) for player in players)
    return f'{json.dumps(head)[:-1]}, "players": [\n  {lines}\n]}}\n'


def parsed_json(text: str, path: PathLike) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for key in (key for key, count in Counter(key for key, _ in pairs).items() if count > 1):
            raise InputError(f"{path}: the key {key[:60]!r} is there twice. Give each die its own name.")
        return dict(pairs)

    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise bad_line(path, error.lineno, f"this is not JSON: {error.msg}. {_EXAMPLE}") from error
    except InputError:
        raise
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path} is nested too deeply, or a number is too long. {_EXAMPLE}") from error


def set_from_value(value: object) -> LabelledSet:
    """A set from parsed JSON, or from Python's lists and dicts."""
    if not isinstance(value, Mapping):
        return _set_of(value)
    fields = {str(key).strip().lower(): item for key, item in value.items()}
    _check_version(fields)
    about = {key: str(fields[key])[:200] for key in ("name", "credit", "use") if fields.get(key)}
    listed = next((fields[key] for key in ("players", "dice") if _is_list(fields.get(key))), None)
    if listed is None:
        return _set_of(value)
    if (
        _is_list(names := fields.get("names"))
        and not isinstance(listed, Mapping)
        and len(names) == len(listed)
    ):
        listed = [{"name": name, "dice": dice} for name, dice in zip(names, listed, strict=True)]
    return replace(_set_of(listed), **about)  # type: ignore[arg-type]


def _check_version(fields: Mapping[str, Any]) -> None:
    if fields.get("format", FORMAT) != FORMAT:
        raise InputError(f"its format is {str(fields['format'])[:60]!r}, not {FORMAT!r}. Name a set's file.")
    if "format" in fields and fields.get("version") != VERSION:
        raise InputError(
            f"its version is {str(fields.get('version'))[:20]}, but this fairdice reads version {VERSION}. "
            "Upgrade fairdice."
        )


def _is_list(value: object) -> TypeGuard[Any]:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _set_of(value: Any) -> LabelledSet:
    if not _is_list(value):
        raise InputError(f"{str(value)[:40]!r} is not a set. {_EXAMPLE}")
    named = (
        list(value.items()) if isinstance(value, Mapping) else [(letter(i), v) for i, v in enumerate(value)]
    )
    if len(named) > MAX_PLAYERS:
        raise InputError(f"It lists {len(named):,} dice, over the limit of {MAX_PLAYERS}. Use fewer.")
    return LabelledSet(told_apart([_player(str(name)[:60], item) for name, item in named]))


def _player(name: str, value: Any) -> Player:
    if isinstance(value, Mapping):
        fields = {str(key).strip().lower(): item for key, item in value.items()}
        name = str(fields.get("name") or fields.get("die") or name)[:60]
        if "credit" in fields:
            raise InputError(f"it lists whole sets, such as {name!r}. Save one set to a file.")
        value = next((fields[key] for key in ("dice", "labels", "faces", "values") if key in fields), None)
    if isinstance(value, str):
        return player_from_cells(name, [value])
    if not _is_list(value) or isinstance(value, Mapping):
        raise InputError(f"{name} has no list of labels. {_EXAMPLE}")
    items = list(value)
    return Player(
        name, tuple(_die(name, die) for die in (items if items and all(map(_is_list, items)) else [items]))
    )


def _die(name: str, value: Any) -> LabelledDie:
    shape, labels = (value.get("shape"), value.get("labels")) if isinstance(value, Mapping) else (None, value)
    if not _is_list(labels) or not isinstance(shape, str | None):
        raise InputError(f"{name}'s die needs a list of labels, and a shape that is text. {_EXAMPLE}")
    return LabelledDie(
        tuple(_label(name, place, label) for place, label in enumerate(labels, start=1)), shape
    )


def _label(name: str, place: int, value: object) -> int:
    found = number(str(value).strip()) if "," not in str(value) else None
    if found is not None and found == int(found):
        return checked_label(int(found))
    raise InputError(f"{name}'s label {place} is {str(value)[:40]!r}, but must be a whole number.")
