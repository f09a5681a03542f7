"""A plate as people type it: its bed, and dice, Go First sets and named sets, each perhaps many times."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from fairdice.errors import InputError, checked_count, checked_number, unknown_name
from fairdice.files import PathLike
from fairdice.printing.plating.bed import Bed
from fairdice.readers.dice import saved
from fairdice.readers.dice.text import is_mesh_file, parse_value, read_die
from fairdice.readers.sets.source import MAX_SET_BYTES, read_set
from fairdice.readers.text import read_bytes
from fairdice.sets.catalogue import published
from fairdice.sets.labelled import LabelledSet
from fairdice.shapes.catalogue import TYPED_SHAPES
from fairdice.shapes.die import Die
from fairdice.tasks.export.finish import Order, order_for
from fairdice.tasks.export.request import MESH_OPTIONS, Writing
from fairdice.tasks.options.printing import setup_for
from fairdice.tasks.sets.export import kit_for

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


def read_items(items: Item | Sequence[Item], request: Writing) -> Iterator[Order]:
    given = items if isinstance(items, list | tuple) else [items]
    if not (listed := [each for item in given for each in _split(item)]):
        raise InputError("There is nothing to lay out. Give a die such as d20, or a set such as polyhedral.")
    counted, dice, faces = [*map(_counted, listed)], 0, 0
    if not any(is_mesh_file(item) for _, item in counted):
        request.refuse(*MESH_OPTIONS, because="none of these dice is a mesh")
    for copies, item in counted:
        for order in _orders(item, request):
            dice, faces = dice + copies, faces + copies * len(order.blank.faces)
            if dice > MAX_DICE or faces > MAX_FACES:
                limits = f"a plate takes up to {MAX_DICE}, with {MAX_FACES:,} faces in all"
                raise InputError(f"There are too many dice: {limits}. Make several plates.")
            yield replace(order, copies=copies)


def _split(item: Any) -> list[Any]:
    """Names may have commas between them, as in "d4,d6". A shape's settings have too, and stay whole."""
    if not isinstance(item, str) or _is_file(item) or re.search("[=:.]", item):
        return [item]
    return [name for name in item.split(",") if name.strip()]


def _counted(item: Any) -> tuple[int, Any]:
    if not isinstance(item, str) or _is_file(item) or not (found := _COPIES.fullmatch(item.strip())):
        return 1, item
    return checked_count(f"The count in {item[:40]!r}", int(found[1]), 1, MAX_DICE), found[2]


def _orders(item: Any, request: Writing) -> list[Order]:
    name = Path(item).name if _is_file(item) else " ".join(item.split()) if isinstance(item, str) else ""
    word = "" if _is_file(item) else name.lower()
    if word in NAMED_SETS:
        return [order_for(each, replace(read_die(each), notes=()), request) for each in NAMED_SETS[word]]
    if isinstance(item, LabelledSet) or word in published() or _is_set_file(item):
        request.refuse("labels", because="a Go First set has labels of its own")
        kit = kit_for(read_set(item), request, setup_for(request))
        lettering, title = None if request.blank else kit.lettering, kit.title
        return [Order(f"{title} {who}", die, die, lettering, kit.notes, kit=kit) for who, die in kit.blanks]
    try:
        die = read_die(item, **request.given(*MESH_OPTIONS) if is_mesh_file(item) else {})
    except InputError:
        if word in TYPED_SHAPES or not re.fullmatch(r"(?!d\d+$)[\w-]+", word):
            raise
        raise unknown_name("item", word, [*NAMED_SETS, *published(), "d%", *TYPED_SHAPES]) from None
    return [order_for(name or f"d{len(die.target)}", die, request)]


def _is_file(item: object) -> bool:
    return isinstance(item, str | os.PathLike) and os.path.isfile(os.path.expanduser(item))  # noqa: PTH111, PTH113


def _is_set_file(item: Any) -> bool:
    if not _is_file(item) or is_mesh_file(item) or Path(item).suffix.lower() != ".json":
        return _is_file(item) and not is_mesh_file(item)
    too_large = Path(item).expanduser().stat().st_size > MAX_SET_BYTES
    return not too_large and saved.FORMAT.encode() not in read_bytes(item, MAX_SET_BYTES).replace(b"\0", b"")


def read_bed(given: str | float | Sequence[float]) -> Bed:
    """From "220x220", "220 × 220 × 250 mm", "9x6in", a pair of numbers, or one number for a square."""
    sides: Sequence[object] = given if isinstance(given, list | tuple) else [given]
    if isinstance(given, str):
        text, sides = given.strip().lower()[:200], []
        # Without an x between them, a comma parts two lengths. The last one's unit serves for all.
        words = [w.strip() for w in re.split(_TIMES if re.search(_TIMES, text) else r"[,\s]+(?=\d)", text)]
        unit = re.sub(r".*[\d.]", "", words[-1])
        with suppress(InputError):
            sides = [parse_value("size", word + unit * word[-1:].isdigit()) for word in words]
    if not 1 <= len(sides) <= 3:
        raise InputError(f"--bed is {str(given)[:80]!r}, but must be two sides in mm, such as 220x220.")
    lengths = [checked_number("A side of --bed", side, 10, _MAX_BED_MM, "mm") for side in sides]
    return Bed(*lengths * (2 if len(lengths) == 1 else 1))
