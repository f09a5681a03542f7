"""Cutting a die's labels into it, and the mass that is left."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from manifold3d import Manifold
from trimesh import Trimesh

from fairdice.errors import InputError
from fairdice.printing import legibility
from fairdice.printing.cuts import Cut, all_cutters
from fairdice.printing.glyphs import Glyph, glyphs_for, with_letters
from fairdice.printing.layout import lay_out, least_height
from fairdice.printing.legibility import competing_faces
from fairdice.printing.lettering import MIN_DEPTH_MM, Lettering
from fairdice.printing.printers import PRINTERS
from fairdice.printing.regions import WALL_MM
from fairdice.printing.weighing import weighed
from fairdice.shapes.die import ROLL_AGAIN, Die, Mass, rising
from fairdice.shapes.mesh.solids import apart, to_manifold, to_printable, union
from fairdice.shapes.size import widths_of

_LINING_MM = 0.6  # of a second colour under a cut: wider than a nozzle's line, and deep enough to be opaque
_ROOM_TO_EVEN = 1.25  # the least mean depth, over the least that the printer allows


class NoRoomError(InputError):
    """The die has no plain surface on which to cut a label."""


@dataclass(frozen=True, eq=False)
class Engraved:
    """An engraved die. Its meshes are made on first use; its mass needs none."""

    die: Die  # the blank's hull, with the engraved solid's mass
    cuts: tuple[Cut, ...] = field(repr=False)
    warnings: tuple[str, ...]

    @property
    def height(self) -> float:
        """The usual height of its digits, in mm."""
        return float(np.median([cut.height for cut in self.cuts if cut.face is not None]))

    @property
    def competing(self) -> tuple[str, ...]:
        """The results at which, seen from above, another numeral could be taken for the answer."""
        return tuple(dict.fromkeys(self.die.labels[face] for face in competing_faces(self.die, self.cuts)))

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}  # meshes are made again

    def checked(self) -> "Engraved":
        """Itself, once cutting has shown that the die is solid where its labels go."""
        _ = self.solids
        return self

    @cached_property
    def body(self) -> Trimesh:
        return to_printable(self.solids[1])

    @cached_property
    def numerals(self) -> Trimesh:
        """What the cuts took away."""
        return to_printable(apart(self.solids[0]))

    def lined(self) -> tuple[Manifold, Manifold]:
        """The body in two parts, for two colours: a lining under each open cut, and the rest."""
        blank, cutters, linings = to_manifold(self.die.build_mesh()), [], []
        for cut in self.cuts:
            end = min(cut.depth + _LINING_MM, cut.deepest + 0.9 * WALL_MM)  # short of any other cut
            cutters.append(cut.layer(blank, None, end))
            linings.append(cut.layer(blank, cut.depth, end))
        return union(linings), blank - union(cutters)

    @cached_property
    def solids(self) -> tuple[Manifold, Manifold]:
        """What the cuts take away, and what they leave."""
        blank = to_manifold(self.die.build_mesh())
        removed, body = blank.split(all_cutters(self.cuts, blank))
        # The mass was worked out for whole cuts in solid material. The slack is for facets on round parts.
        whole = math.isclose(removed.volume(), sum(cut.area * cut.depth for cut in self.cuts), rel_tol=0.03)
        if not whole or len(body.decompose()) > len(blank.decompose()):
            raise NoRoomError(
                "The die is not plain and solid where its labels go: it may be engraved already. "
                "Give --blank to write it as it is, or start from a blank mesh."
            )
        return removed, body


def engrave(die: Die, lettering: Lettering | None = None) -> Engraved:
    """The die with its labels cut in, in place of any earlier engraving."""
    die, lettering = unengraved(die), lettering or Lettering()
    if not die.sectors and die.is_mesh and [face.kind for face in die.faces].count("side") == 1:
        raise NoRoomError("A mesh's round side takes no label. Give --blank, or use coin:radius=…,length=…")
    bare = die.sectors if len(die.sectors) == 1 else ()  # a coin's edge need not say "roll again"
    labels = {face: label for face, label in enumerate(die.labels) if face not in bare or label != ROLL_AGAIN}
    lettering, notes = with_letters(lettering, list(labels.values()))
    drawn = glyphs_for(list(labels.values()), lettering)
    glyphs = {face: drawn[label] for face, label in labels.items() if label in drawn}
    if unused := sorted(lettering.optional_labels - set(labels.values()), key=rising):
        notes.append(f"The style has settings for {', '.join(unused[:8])}, but this die has no such label.")
    lettering = lettering.for_labels(labels.values())
    if not glyphs:
        raise InputError("Every label is empty, so there is nothing to engrave. Give --blank instead.")
    cuts, misfits = _cuts(die, glyphs, lettering)
    cuts, mass = weighed(die, cuts, lettering)
    finished = replace(die, mass=mass, lettering={**lettering.to_record(), "blank": die.mass.to_json()})
    return Engraved(finished, tuple(cuts), (*notes, *misfits, *legibility.review(die, mass, cuts, lettering)))


def unengraved(die: Die) -> Die:
    """The die with its blank's mass again."""
    if die.lettering is None:
        return die
    try:
        return replace(die, mass=Mass.from_json(die.lettering["blank"]), lettering=None)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError("The saved die's lettering is damaged. Design the die again.") from error


def _cuts(die: Die, glyphs: dict[int, Glyph], lettering: Lettering) -> tuple[list[Cut], list[str]]:
    depth, printer = lettering.depth, PRINTERS[lettering.printer]
    usual = min(printer.default_depth, 0.2 * widths_of(die).min(), 0.08 * die.mass.volume ** (1 / 3))
    usual = max(usual, _ROOM_TO_EVEN * printer.min_depth)
    if depth is not None and depth < printer.min_depth:
        raise InputError(
            f"depth is {depth:g} mm, but on {printer.limited_by} a cut needs {printer.min_depth:g} mm to "
            "survive sanding. Give a greater --depth, or leave it out."
        )
    cuts, misfits = lay_out(die, glyphs, depth or usual, lettering)
    if depth is not None and depth > usual:
        _check_depth(die, glyphs, Lettering(across_creases=lettering.across_creases), depth, usual)
    for face in glyphs.keys() - {cut.face for cut in cuts}:
        raise NoRoomError(
            f"There is no room on top of the die for the label {die.labels[face]!r}. "
            "Make it larger, or choose a shape with a flat face opposite each that it rests on. "
            "--blank leaves it plain."
        )
    return cuts, misfits


def _check_depth(die: Die, glyphs: dict[int, Glyph], plain: Lettering, depth: float, usual: float) -> None:
    """Deep cuts need wide margins. Refuse a depth that leaves a label less than half its usual size."""

    def height_at(trial: float) -> float:
        return least_height(lay_out(die, glyphs, trial, plain)[0], glyphs)

    needed = height_at(usual) / 2
    if height_at(depth) >= needed:
        return
    fits, fails = usual, min(depth, 2 * die.mass.volume ** (1 / 3))
    for _ in range(7):
        trial = (fits + fails) / 2
        fits, fails = (trial, fails) if height_at(trial) >= needed else (fits, trial)
    raise InputError(
        f"depth is {depth:g} mm, at which the labels would cut through the die or into each other. "
        f"Use at most {max(math.floor(fits * 20) / 20, MIN_DEPTH_MM):g} mm, or a larger die."
    )
