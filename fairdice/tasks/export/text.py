"""What `export` and `sets export` print, and what every file to print is sent off with."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from fairdice.printing.engrave import Engraved
from fairdice.printing.plating.piece import Setup
from fairdice.printing.three_mf import SLICERS
from fairdice.printing.write import holds_parts
from fairdice.report.text import table
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import Die
from fairdice.shapes.labels import rising
from fairdice.shapes.made_of import material_words
from fairdice.shapes.size import size_of

_READINGS = {
    "on top": "on the top face",
    "at the top": "in the middle, as seen from above",
    "beside the top": "beside the top edge or point",
    "round": "uppermost on the round part",
}


def export_text(path: Path, die: Die, engraved: Engraved | None, setup: Setup) -> str:
    state = "engraved" if engraved else "not engraved"
    lines = [f"Wrote {path}: {describe(die)}, {size_of(die):.4g} mm across, {state}."]
    if engraved:
        lines += [_engraving(engraved), how_to_read(engraved)]
    return "\n".join([*lines, *die.notes, *how_to_print(path, setup, [die], bool(engraved))])


def how_to_print(path: Path, setup: Setup, dice: Sequence[Die], engraved: bool) -> list[str]:
    """What the file is for, and what to do with it."""
    lines, resin = [], setup.printer.name == "resin"
    if holds_parts(path) and engraved and resin:
        lines.append("The 3MF is for a resin printer, in any slicer: its cuts are left open.")
    elif holds_parts(path) and engraved:
        others = ", or ".join(
            f"--slicer {name} for {who}" for name, who in SLICERS.items() if name != setup.slicer
        )
        lines += [
            f"The 3MF is for {SLICERS[setup.slicer]}. Give {others}.",
            "Its cuts are left open, since filling them with a second colour would change this die's odds."
            if setup.open_cuts
            else "Its numerals fill the cuts, for a second colour. With one colour, print an STL instead.",
        ]
    fins = any(setup.pose_of(die).fins for die in dice)
    removals = ["snap off the fins"] * fins + ["sand the bumpers level with the faces"] * setup.bumpers
    if removals:
        lines.append(f"After printing, {' and '.join(removals)}. They count in no figure of fairness.")
    if sparse := dict.fromkeys(material_words(die) for die in dice if die.material.is_sparse):
        return [*lines, f"Do not turn it in the slicer. It rolls as judged only {', or '.join(sparse)}."]
    solid = "Print it solid" if resin else "Print with 100% infill"
    return [*lines, f"{solid}: a hollow die rolls differently."]


def how_to_read(engraved: Engraved) -> str:
    groups = {cut.group for cut in engraved.cuts}
    ways = [way for place, way in _READINGS.items() if any(group.endswith(place) for group in groups)]
    return f"Read the result {', or else '.join(ways)}."


def _engraving(engraved: Engraved) -> str:
    cuts = [cut for cut in engraved.cuts if cut.face is not None]
    heights, depths = span([cut.height for cut in cuts], 1), span([cut.depth for cut in cuts], 2)
    return f"Labels are {heights} mm high and {depths} mm deep."


def span(values: list[float], digits: int) -> str:
    return " to ".join(dict.fromkeys(f"{value:.{digits}f}" for value in (min(values), max(values))))


def set_export_text(rows: Sequence[tuple[str, Die, Path]], notes: Sequence[str], setup: Setup) -> str:
    """A row is a player, one of that player's dice, and its file."""
    cells = [(player, describe(die), label_list(die), str(path)) for player, die, path in rows]
    listing = table(["Player", "Shape", "Labels", "File"], cells)
    return "\n".join(
        [
            f"Wrote {len(rows)} engraved dice.",
            listing,
            *notes,
            *how_to_print(rows[0][2], setup, [die for _, die, _ in rows], True),
        ]
    )


def label_list(die: Die) -> str:
    return textwrap.shorten(", ".join(sorted(die.target, key=rising)), 50, placeholder=" …")
