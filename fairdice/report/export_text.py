"""What `export` and `sets export` print."""

from pathlib import Path

from fairdice.printing.engrave import Engraved
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import Die
from fairdice.shapes.size import size_of

_READINGS = {
    "on top": "on the top face",
    "beside the top": "beside the top edge or point",
    "round": "uppermost on the round part",
}


def export_text(path: Path, die: Die, engraved: Engraved | None) -> str:
    state = "engraved" if engraved else "not engraved"
    lines = [f"Wrote {path}: {describe(die)}, {size_of(die):.4g} mm across, {state}."]
    if engraved:
        lines += [_engraving(engraved), how_to_read(engraved)]
    return "\n".join([*lines, *die.notes, "Print it solid (100% infill): a hollow die rolls differently."])


def how_to_read(engraved: Engraved) -> str:
    groups = {cut.group for cut in engraved.cuts}
    ways = [way for place, way in _READINGS.items() if any(group.endswith(place) for group in groups)]
    return f"Read the result {', or else '.join(ways)}."


def _engraving(engraved: Engraved) -> str:
    cuts = [cut for cut in engraved.cuts if cut.face is not None]
    heights, depths = _span([cut.height for cut in cuts], 1), _span([cut.depth for cut in cuts], 2)
    return f"Labels are {heights} mm high and {depths} mm deep."


def _span(values: list[float], digits: int) -> str:
    return " to ".join(dict.fromkeys(f"{value:.{digits}f}" for value in (min(values), max(values))))
