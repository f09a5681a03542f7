"""From a die as it was given to the solid that is printed."""

from collections.abc import Iterable
from dataclasses import dataclass

from fairdice.errors import InputError
from fairdice.printing.engrave import Engraved, NoRoomError, engrave
from fairdice.printing.legibility import check_large_enough
from fairdice.printing.lettering import Lettering
from fairdice.readers.dice.text import read_die
from fairdice.shapes.die import Die
from fairdice.shapes.limits import checked_length
from fairdice.shapes.size import scaled, size_of
from fairdice.tasks.export.request import Writing
from fairdice.tasks.options.lettering import apply
from fairdice.tasks.options.shared import Filling
from fairdice.tasks.options.style import Labelling


@dataclass(frozen=True, eq=False)
class Order:
    """One kind of die, and how many of it."""

    name: str
    source: Die  # as it was given
    blank: Die  # at its size and in its material, with its labels
    lettering: Lettering | None
    copies: int = 1
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Finished:
    die: Die
    engraved: Engraved | None
    warnings: tuple[str, ...]

    @property
    def solid(self) -> Engraved | Die:
        return self.engraved or self.die


def order_for(name: str, source: Die, request: Writing) -> Order:
    blank, lettering = apply(in_material(source, request), **request.given(Labelling, "printer"))
    notes = tuple(f"{name}: {note}" for note in blank.notes)
    return Order(name, source, resized(blank, request.size), lettering, notes=notes)


def in_material(die: Die, request: Writing) -> Die:
    return read_die(die, **request.given(Filling))


def resized(die: Die, size: float | None) -> Die:
    """The blank die at this size from face to face, in mm."""
    return die if size is None else scaled(die, checked_length("size", size) / size_of(die))


def finished(source: Die, blank: Die, lettering: Lettering | None, *, must_engrave: bool) -> Finished:
    """`blank` is `source` at its new size, with its new labels. A mesh may be left as it is."""
    engraved, warnings = None, tuple[str, ...]()
    if lettering is not None:
        try:
            engraved = engrave(blank, lettering).checked()
            warnings = engraved.warnings
        except NoRoomError:
            if not source.is_mesh or must_engrave:
                raise
            warnings = ("The mesh lacks a plain flat for some label, so it is written with no engraving.",)
    die = engraved.die if engraved else blank
    if engraved and (source.lettering is None or size_of(source) != size_of(die)):
        check_large_enough(die, engraved.cuts)
    if source.lettering is not None and _differs(source, die):
        warnings += (
            "This is no longer the die that was judged: the saved one was fitted at its own size, with its "
            "own engraving and infill.",
        )
    return Finished(die, engraved, warnings)


def check_named_labels(lettering: Lettering, dice: Iterable[Die]) -> None:
    """Refuse a symbol or an adjustment that would go unused."""
    for label in sorted(lettering.named_labels - {label for die in dice for label in die.labels}):
        raise InputError(
            f"There is a symbol or an adjustment for {label!r}, but no die has that label. "
            "Choose one of the set's."
        )


def _differs(saved: Die, written: Die) -> bool:
    recut = abs(saved.mass.volume / written.mass.volume - 1) > 1e-6
    return recut or saved.labels != written.labels or saved.material != written.material
