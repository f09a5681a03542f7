"""Whether an engraved die will print, can be read, and is balanced."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from fairdice.errors import InputError
from fairdice.printing.cuts import Cut
from fairdice.printing.lettering import Lettering
from fairdice.printing.printers import PRINTERS, Printer, printer_named
from fairdice.printing.tops import is_ball_like
from fairdice.shapes.die import Die, Mass
from fairdice.shapes.hull import Floats, unit_vectors
from fairdice.shapes.size import size_of

_SMALL_DIE_MM = 10
_STURDY_STROKE = 0.1  # of a digit's height: a font this heavy is not to blame for thin strokes
_NOTABLE_SHIFT = 2e-4  # of the die's size
# Seen from above, any other numeral must be this many times as far from the middle as the result.
_PLAINLY_FARTHER = 2.0
_LEAST_TILT = np.radians(20)  # between results: with less, an eye 10° from overhead sees two alike
_LOOKS_LEVEL = np.radians(25)  # a flat that leans less passes for the top face


def review(blank: Die, mass: Mass, cuts: Sequence[Cut], lettering: Lettering) -> tuple[str, ...]:
    """What the maker should be warned of. Refuses a font or symbol that is too fine to print."""
    printer = printer_named(lettering.printer)
    _check_deep_enough(cuts, printer)
    warnings = (
        _thin_strokes(blank, cuts, printer),
        _misread(blank, cuts) or _crowded(blank),
        _unbalanced(blank, mass, lettering),
    )
    return tuple(filter(None, warnings))


def check_large_enough(die: Die, cuts: Sequence[Cut]) -> None:
    """Refuse a die that was made too small for its labels. One of an ordinary size is only warned of."""
    printer = printer_named((die.lettering or {}).get("printer"))
    if size_of(die) < _SMALL_DIE_MM and stroke_of(_finest(cuts)) < printer.min_stroke:
        raise InputError(f"{_thin_strokes(die, cuts, printer)} Or give --blank.")


def legible_height(cuts: Sequence[Cut], printer: Printer) -> float:
    """The least height of a digit, in mm, at which this printer draws every stroke well."""
    return printer.good_stroke / min(cut.glyph.stroke for cut in cuts if cut.face is not None)


def _check_deep_enough(cuts: Sequence[Cut], printer: Printer) -> None:
    depth = min(cut.least_depth for cut in cuts)
    if depth < printer.min_depth - 1e-6:
        raise InputError(
            f"A cut is {depth:.2f} mm deep, but on {printer.limited_by} it needs {printer.min_depth:g} mm "
            "to survive sanding. Give a greater --depth, or a larger die."
        )


def _finest(cuts: Sequence[Cut]) -> Cut:
    """A label is legible if its largest copy is."""
    largest = {cut.face: cut for cut in sorted(cuts, key=stroke_of) if cut.face is not None}
    return min(largest.values(), key=stroke_of)


def stroke_of(cut: Cut) -> float:
    return cut.glyph.stroke * cut.height


def _thin_strokes(die: Die, cuts: Sequence[Cut], printer: Printer) -> str | None:
    cut = _finest(cuts)
    stroke = stroke_of(cut)
    if stroke >= printer.good_stroke:
        return None
    size = math.ceil(size_of(die) * printer.good_stroke / stroke)
    strokes = f"The strokes of {die.labels[cut.face or 0]!r} are {math.floor(stroke * 100) / 100:.2f} mm wide"
    remedy = f"For {printer.good_stroke} mm, make the die {size} mm across"
    if cut.glyph.stroke < _STURDY_STROKE:
        remedy += ", or choose a bolder font or symbol"
    if stroke >= printer.min_stroke:
        resin = ", but not for resin" if stroke >= PRINTERS["resin"].good_stroke else ""
        return f"{strokes}: too thin for {printer.limited_by}{resin}. {remedy}."
    if stroke >= PRINTERS["resin"].good_stroke:
        remedy += ", or give --printer resin"
    if cut.glyph.stroke < _STURDY_STROKE:
        raise InputError(f"{strokes}: too thin to print. {remedy}.")
    return f"{strokes}: too thin to print. {remedy}."


def _misread(die: Die, cuts: Sequence[Cut]) -> str | None:
    labels = [die.labels[face] for face in competing_faces(die, cuts)]
    if not labels:
        return None
    return (
        f"When the result is {', '.join(labels[:8])}{' and others' * (len(labels) > 8)}, another label is "
        "as near the top, so the die could be misread. A die with an even number of faces is clearer."
    )


def _crowded(die: Die) -> str | None:
    labels = np.array(die.labels)
    tilt = np.arccos((die.normals @ die.normals.T)[labels[:, None] != labels].max(initial=-1).clip(-1, 1))
    if tilt > 0.999 * _LEAST_TILT:
        return None
    pair = " Two d10s are plain, and fairer: fairdice plate d% d10 --out pair.3mf" * (len(die.target) == 100)
    return f"It is hard to read: two results differ in tilt by only {np.degrees(tilt):.0f}°.{pair}"


def _unbalanced(blank: Die, mass: Mass, lettering: Lettering) -> str | None:
    shift = np.linalg.norm(mass.centre - blank.mass.centre)
    if shift < _NOTABLE_SHIFT * blank.mass.volume ** (1 / 3):
        return None
    why = "Even with varied depths, the" if lettering.even else "At one depth, the"
    return f"{why} engraving moves the centre of mass by {shift:.3f} mm."


def misread_faces(die: Die, cuts: Iterable[Cut]) -> list[int]:
    """The faces that, when down, bring another result's label higher than their own."""
    owners, places = _written(die, cuts)
    heights, labels = -die.normals @ places.T, die.labels
    return [face for face in sorted(set(owners)) if labels[owners[heights[face].argmax()]] != labels[face]]


def competing_faces(die: Die, cuts: Sequence[Cut]) -> list[int]:
    """Those, and on a round die the faces that bring another label nearly as close to the middle,
    or on to the same top face.
    """
    unclear = set(misread_faces(die, cuts))
    if is_ball_like(die) and len(die.faces) > 4:
        (owners, places), labels = _written(die, cuts), np.array(die.labels)
        angles = np.arccos((-die.normals @ unit_vectors(places).T).clip(-1, 1))
        own = labels[:, None] == labels[owners]
        nearest, rival = (np.where(which, angles, np.inf).min(axis=1) for which in (own, ~own))
        surfaces = [cut.surface for cut in cuts if cut.face is not None]
        for face, surface in zip(owners, surfaces, strict=True):
            is_shared = not own[face, [other is surface for other in surfaces]].all()
            is_on_top = -die.faces[face].normal @ surface.axes[2] > np.cos(_LOOKS_LEVEL)
            if rival[face] < _PLAINLY_FARTHER * nearest[face] or (is_shared and is_on_top):
                unclear.add(face)
    return sorted(unclear)


def _written(die: Die, cuts: Iterable[Cut]) -> tuple[list[int], Floats]:
    """The face that each label stands for, and where it is from the centre of mass."""
    written = [(cut.face, cut.position - die.mass.centre) for cut in cuts if cut.face is not None]
    return [face for face, _ in written], np.reshape([place for _, place in written], (-1, 3))
