"""A plate as people type it: its bed, and dice, Go First sets and named sets, each perhaps many times."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fairdice.errors import InputError, checked_count, checked_number, unknown_name
from fairdice.files import PathLike
from fairdice.printing.plating.bed import Bed
from fairdice.readers.dice import saved
from fairdice.readers.dice.mesh import MESH_SUFFIXES
from fairdice.readers.dice.text import parse_value, read_die
from fairdice.readers.sets.source import MAX_SET_BYTES, read_set
from fairdice.readers.text import read_bytes
from fairdice.sets.catalogue import published
from fairdice.sets.labelled import LabelledSet
from fairdice.shapes.catalogue import TYPED_SHAPES
from fairdice.shapes.die import Die
from fairdice.tasks.export.finish import Order, order_for
from fairdice.tasks.export.request import MESH_OPTIONS, Writing
from fairdice.tasks.options.printing import setup_for
from fairdice.tasks.sets.printed import Kit, kit_for

MAX_DICE = 200
MAX_FACES = 1500  # of all the dice together: each numeral takes a thousand triangles or more
NAMED_SETS = {
    "polyhedral": ("d4", "d6", "d8", "d10", "d%", "d12", "d20"),
    "dcc": ("d3", "d4", "d5", "d6", "d7", "d8", "d10", "d%", "d12", "d14", "d16", "d20", "d24", "d30"),
}

Item = Die | LabelledSet | PathLike

_MAX_BED_MM = 5000
_TIMES = "[x×*]|by"
_COPIES = re.compile(r"(\d{1,9})\s*(?:[*×]\s*(?=\S)|x\s*(?=\S)|(?=d[\d%]))(.*)", re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True, eq=False, kw_only=True)
class SetOrder(Order):
    kit: Kit  # the Go First set that this die belongs to


def read_items(items: Item | Sequence[Item], request: Writing) -> list[Order]:
    listed = [
        each for item in (items if isinstance(items, list | tuple) else [items]) for each in _split(item)
    ]
    if not listed:
        raise InputError("There is nothing to lay out. Give a die such as d20, or a set such as polyhedral.")
    orders: list[Order] = []
    for given in listed:
        copies, item = _counted(given)
        for order in _orders(item, request):
            orders.append(replace(order, copies=copies))
            _check_limits(orders)
    if not any(order.source.is_mesh for order in orders):
        request.refuse(*MESH_OPTIONS, because="none of these dice is a mesh")
    return orders


def _check_limits(orders: list[Order]) -> None:
    dice = sum(order.copies for order in orders)
    if dice > MAX_DICE or sum(order.copies * len(order.blank.faces) for order in orders) > MAX_FACES:
        raise InputError(
            f"There are too many dice: a plate takes up to {MAX_DICE}, with {MAX_FACES:,} faces in all. "
            "Make several plates."
        )


def _split(item: Any) -> list[Any]:
    """Names may have commas between them, as in "d4,d6". A shape's settings have too, and stay whole."""
    if not isinstance(item, str) or _is_file(item) or re.search("[=:.]", item):
        return [item]
    return [name for name in item.split(",") if name.strip()]


def _counted(item: Any) -> tuple[int, Any]:
    if not isinstance(item, str) or _is_file(item) or not (found := _COPIES.fullmatch(item.strip())):
        return 1, item
    return checked_count(f"The count in {item[:40]!r}", int(found[1]), 1, MAX_DICE), found[2]


def _orders(item: Any, request: Writing) -> Iterator[Order]:
    word = item.strip().lower() if isinstance(item, str) and not _is_file(item) else ""
    if word in NAMED_SETS:
        for name in NAMED_SETS[word]:
            yield order_for(name, replace(read_die(name), notes=()), request)
    elif isinstance(item, LabelledSet) or word in published() or _is_set_file(item):
        yield from _set_orders(read_set(item), request)
    elif re.fullmatch(r"[\w-]+", word) and not re.fullmatch(r"d\d+", word):
        yield order_for(word, _die_named(word), request)
    else:
        is_mesh = isinstance(item, str | os.PathLike) and Path(item).suffix.lower() in MESH_SUFFIXES
        die = read_die(item, **request.given(*MESH_OPTIONS)) if is_mesh else read_die(item)
        yield order_for(_name(item, die), die, request)


def _die_named(word: str) -> Die:
    try:
        return read_die(word)
    except InputError:
        if word in TYPED_SHAPES:
            raise
        raise unknown_name("item", word, [*NAMED_SETS, *published(), "d%", *TYPED_SHAPES]) from None


def _set_orders(labelled: LabelledSet, request: Writing) -> Iterator[Order]:
    if request.labels is not None:
        raise InputError("A Go First set has labels of its own. Leave out --labels.")
    kit = kit_for(labelled, request, setup_for(request))
    for player, blank in kit.blanks:
        name, own = f"{labelled.name or 'set'} {player}", None if request.blank else kit.lettering
        yield SetOrder(name, blank, blank, own, notes=kit.notes, kit=kit)


def _is_file(item: object) -> bool:
    return isinstance(item, str | os.PathLike) and os.path.isfile(os.path.expanduser(item))  # noqa: PTH111, PTH113


def _is_set_file(item: Any) -> bool:
    if not _is_file(item) or (suffix := Path(item).suffix.lower()) in MESH_SUFFIXES:
        return False
    if suffix != ".json":
        return True
    too_large = Path(item).expanduser().stat().st_size > MAX_SET_BYTES
    return not too_large and saved.FORMAT.encode() not in read_bytes(item, MAX_SET_BYTES).replace(b"\0", b"")


def _name(item: Any, die: Die) -> str:
    if isinstance(item, Die):
        return f"d{len(die.target)}"
    return Path(item).name if _is_file(item) else " ".join(str(item).split())


def read_bed(given: str | float | Sequence[float]) -> Bed:
    """From "220x220", "220 × 220 × 250 mm", "9x6in", a pair of numbers, or one number for a square."""
    sides: Sequence[object] = given if isinstance(given, list | tuple) else [given]
    if isinstance(given, str):
        sides = _typed_lengths(given.strip().lower()[:200])
    if not 1 <= len(sides) <= 3:
        raise InputError(
            f"--bed is {str(given)[:80]!r}, but must be a width and a depth in mm, such as 220x220."
        )
    lengths = [checked_number("A side of --bed", side, 10, _MAX_BED_MM, "mm") for side in sides]
    return Bed(*lengths * (2 if len(lengths) == 1 else 1))


def _typed_lengths(text: str) -> list[float]:
    """In mm; none if the text is something else. Without an x between them, a comma parts two lengths."""
    words = [word.strip() for word in re.split(_TIMES if re.search(_TIMES, text) else r"[,\s]+(?=\d)", text)]
    unit = re.sub(r".*[\d.]", "", words[-1])  # the last one's serves for all
    try:
        return [parse_value("size", word + unit if word[-1:].isdigit() else word) for word in words]
    except InputError:
        return []
