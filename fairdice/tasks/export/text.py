"""What `export` and `sets export` print, and what every file to print is sent off with."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fairdice.printing.engrave import Engraved
from fairdice.printing.plating.piece import Setup
from fairdice.printing.pose import is_sharp_isohedron, pose_of
from fairdice.printing.write import holds_parts
from fairdice.shapes.die import Die, rising
from fairdice.shapes.made_of import material_words
from fairdice.shapes.size import size_of

_LONG = 0.9  # a ratio of lengths, or of moments of inertia, that the eye notices
_READINGS = {
    "on top": "on the top face",
    "at the top": "in the middle, as seen from above",
    "beside the top": "beside the top edge or point",
    "round": "uppermost on the round part",
}


def size_words(die: Die) -> str:
    length = length_of(die)
    return f"{size_of(die):.3g} mm across" + (f" and {length:.3g} mm long" if length else "")


def length_of(die: Die) -> float | None:
    """From end to end in mm, if the die is plainly longer than it is across."""
    moments, axes = np.linalg.eigh(die.mass.inertia)
    length = float(die.hull.reach(np.array([axes[:, 0], -axes[:, 0]]), die.mass.centre).sum())
    return length if moments[0] < _LONG * moments[1] and size_of(die) < _LONG * length else None


def how_to_print(path: Path, setup: Setup, dice: Sequence[Die], engraved: bool) -> list[str]:
    """What to do with the file, in three lines at most."""
    poses, lines = [setup.pose_of(die) for die in dice], []
    if sparse := dict.fromkeys(material_words(die) for die in dice if die.material.is_sparse):
        lines.append(f"Do not turn it in the slicer. Its odds hold only {', or '.join(sparse)}.")
    elif setup.printer.name == "resin":
        lines.append("Print it solid and as it stands: a hollow die rolls differently.")
    elif any(pose.name == "flat" and "hollow" in pose.die.parameters for pose in poses):
        lines.append("Print it with 100% infill, and with supports: a barrel lies on its ridges alone.")
    elif holds_parts(path):
        lines.append("Print it as it stands, with no supports. Check that the slicer kept its 100% infill.")
    else:
        brim = any(pose.name == "upright" and not pose.fins for pose in poses)
        settings = f"100% infill{', a brim' * brim} and aligned seams"
        lines.append(f"Print it as it stands, with no supports. Set {settings}, or write a 3MF, which does.")
    if any(pose.corrected for pose in poses):
        lines[0] += f" It is bent against the errors in {setup.printer.file}: do not turn it on the bed."
    if holds_parts(path) and engraved and any(die.material.cut_loss != 1 for die in dice):
        lines.append("Its numerals fill the cuts, and need a second material.")
    elif holds_parts(path) and engraved and any(map(setup.lines_cuts, dice)):
        cura = "" if setup.slicer == "cura" else " (in Cura, with --slicer cura)"
        lines.append(f"The 3MF prints in one colour, or with a second under the numerals{cura}.")
    removals = ["snap off the fins"] * any(pose.fins for pose in poses)
    removals += ["sand the bumpers level with the faces"] * setup.bumpers
    after = f"After printing, {' and '.join(removals)}."
    if any(pose.is_capped for pose in poses):
        after += " Do not sand the raised corners: for plain dice to sand, give --bumpers."
    return lines + [after] * bool(removals)


def how_to_improve(die: Die, setup: Setup, largest_source: str) -> str:
    """The one flag that would print it fairer, if any. It starts with a space."""
    if die.material.is_sparse:
        return " It prints fairer when solid, with --infill 1."
    pose, usual = setup.pose_of(die), pose_of(die, setup.printer)
    # Fins cancel the errors that depend on a face's slope, but leave stubs.
    gains_from_fins = is_sharp_isohedron(die) and largest_source in ("scale", "surfaces", "flare")
    if pose.name == "flat" and (usual.name == "upright" or gains_from_fins):
        return " It prints fairer with --pose upright."
    if die.parameters.get("round") and setup.printer.name == "fdm":
        return " Round edges cannot hide a printer's marks, so it prints fairer with --round 0."
    return ""


def how_to_read(engraved: Engraved) -> str:
    groups = {cut.group for cut in engraved.cuts}
    ways = [way for place, way in _READINGS.items() if any(group.endswith(place) for group in groups)]
    return f"Read the result {', or else '.join(ways)}."


def label_list(die: Die) -> str:
    return textwrap.shorten(", ".join(sorted(die.target, key=rising)), 50, placeholder=" …")
