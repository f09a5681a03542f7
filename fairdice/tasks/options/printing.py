"""The options of every task that writes a file to print. Light to import."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

from fairdice.errors import InputError, unknown_name
from fairdice.tasks.options.flags import Flags
from fairdice.tasks.options.style import Printing

if TYPE_CHECKING:
    from fairdice.printing.plating.piece import Setup

PRINTING: Flags = {
    "slicer": (str, "What a 3MF is for: prusa (default), bambu (also OrcaSlicer) or cura."),
    "pose": (str, "flat, on a face; or upright, on an axis of symmetry. Default: whichever prints fairest."),
    "fins": (bool, "Stand the die on a point, with snap-off fins and a foot."),
    "bumpers": (bool, "Guard its edges with beads, to be sanded off."),
    "colours": (str, "Of a 3MF's body and numerals, by name or in hex: navy,ffd700."),
}

_SLICER_NAMES = {"prusaslicer": "prusa", "bambustudio": "bambu", "orca": "bambu", "orcaslicer": "bambu"}


class PrintingOptions(TypedDict, total=False):
    slicer: str | None
    pose: str | None
    fins: bool
    bumpers: bool
    colours: str | Sequence[str] | None


def setup_for(request: Printing) -> "Setup":
    return take_setup(request.given(Printing))[0]


def take_setup(options: Mapping[str, Any]) -> tuple["Setup", dict[str, Any]]:
    """How to print, and the options that are left. `printer` stays among them unless the die is `blank`."""
    from fairdice.printing.plating.piece import Setup
    from fairdice.printing.pose import POSES
    from fairdice.printing.printers import printer_named
    from fairdice.printing.three_mf import SLICERS

    slicer = "".join(str(options.get("slicer") or "prusa").lower().split())
    slicer = _SLICER_NAMES.get(slicer, slicer)
    if slicer not in SLICERS:
        raise unknown_name("slicer", options["slicer"], SLICERS)
    printer = printer_named(options.get("printer"))
    taken = {*PRINTING, "printer"} if options.get("blank") else PRINTING
    rest = {name: value for name, value in options.items() if name not in taken}
    colours = _colours(options["colours"]) if options.get("colours") else Setup.colours
    pose = options.get("pose") and str(options["pose"]).strip().lower()
    if pose not in (None, *POSES):
        raise unknown_name("pose", options["pose"], POSES)
    fins, bumpers = bool(options.get("fins")), bool(options.get("bumpers"))
    return Setup(printer, slicer, fins, bumpers, colours, pose=pose), rest


def _colours(given: object) -> tuple[str, str]:
    """As #RRGGBB. The # may be left out, since a shell takes it for the start of a comment."""
    from PIL.ImageColor import colormap, getrgb

    words = map(str, given) if isinstance(given, list | tuple) else re.split("[,;]", str(given))
    names = ["".join(word.lower().split()).removeprefix("#") for word in words]
    if len(names) != 2 or not all(n in colormap or re.fullmatch("([0-9a-f]{3}){1,2}", n) for n in names):
        raise InputError(
            f"--colours is {str(given)[:80]!r}, but must be two colours, for the body and the numerals. "
            "Give web names or hex digits, such as navy,ffd700."
        )
    body, numerals = ("#" + bytes(getrgb(n if n in colormap else f"#{n}")).hex().upper() for n in names)
    return body, numerals
