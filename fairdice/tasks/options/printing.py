"""From the options of a command that writes a file to print, to its setup."""

import re

from PIL.ImageColor import colormap, getrgb

from fairdice.errors import InputError, unknown_name
from fairdice.printing.plating.piece import Setup
from fairdice.printing.pose import POSES
from fairdice.printing.write import SLICERS
from fairdice.readers.printer import read_printer
from fairdice.tasks.options.style import Printing

_HEX = "([0-9a-f]{3}){1,2}"
_SLICER_NAMES = {"prusaslicer": "prusa", "bambustudio": "bambu", "orca": "bambu", "orcaslicer": "bambu"}


def checked_pose(name: str | None) -> str | None:
    pose = None if name is None else str(name).strip().lower()
    if pose not in (None, *POSES):
        raise unknown_name("pose", name, POSES)
    return pose


def setup_for(request: Printing) -> Setup:
    slicer = "".join(str(request.slicer or "prusa").lower().split())
    slicer = _SLICER_NAMES.get(slicer, slicer)
    if slicer not in SLICERS:
        raise unknown_name("slicer", request.slicer, SLICERS)
    pose = checked_pose(request.pose)
    colours = _colours(request.colours) if request.colours else Setup.colours
    printer = read_printer(request.printer)
    return Setup(printer, slicer, bool(request.fins), bool(request.bumpers), colours, pose)


def _colours(given: object) -> tuple[str, ...]:
    """As #RRGGBB. The # may be left out, since a shell takes it for the start of a comment."""
    words = map(str, given) if isinstance(given, list | tuple) else re.split("[,;]", str(given))
    names = ["".join(word.lower().split()).removeprefix("#") for word in words]
    if len(names) not in (1, 2) or not all(n in colormap or re.fullmatch(_HEX, n) for n in names):
        problem = f"--colours is {str(given)[:80]!r}, but must be one colour or two, for body and numerals."
        raise InputError(f"{problem} Give web names or hex digits, such as navy,ffd700.")
    return tuple("#" + bytes(getrgb(n if n in colormap else f"#{n}")).hex().upper() for n in names)
