"""The die that `design --table everyday` starts from, engraved at once and with no tossing."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Unpack

from fairdice.printing.engrave import Engraved, engrave
from fairdice.printing.fonts import installed_fonts
from fairdice.printing.legibility import check_large_enough
from fairdice.report.document import Solid
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.labels import rising
from fairdice.shapes.size import size_of
from fairdice.tasks.design.result import Design
from fairdice.tasks.design.spec import checked_spec, starting_die
from fairdice.tasks.export.text import how_to_read
from fairdice.tasks.options.lettering import LetteringOptions, apply


@dataclass(frozen=True, eq=False)
class Preview:
    die: Die
    engraved: Engraved | None

    @classmethod
    def of(cls, design: Design) -> "Preview":
        return cls(design.die, design._engraved)

    @property
    def solid(self) -> Solid:
        if self.engraved:
            return Solid(self.engraved.body, self.engraved.numerals)
        return Solid(self.die.build_mesh())

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.engraved.warnings if self.engraved else ()

    @property
    def results(self) -> list[str]:
        return sorted(self.die.target, key=rising)

    def front(self, label: str | None = None) -> tuple[Floats, Floats | None]:
        """The direction from which to read this result, or else the last, and which way is then up."""
        face = self.die.labels.index(label if label in self.results else self.results[-1])
        above = -self.die.normals[face]
        own = [cut for cut in self.engraved.cuts if cut.face == face] if self.engraved else []
        if not own:
            return above, None
        cut = max(own, key=lambda cut: round(cut.height * (cut.surface.axes[2] @ above), 6))
        return cut.surface.axes[2], cut.upright @ cut.surface.axes[:2]

    def __str__(self) -> str:
        size = f"{size_of(self.die):.1f} mm from face to face"
        if not self.engraved:
            return f"{size}."
        return f"{size}, with labels {self.engraved.height:.1f} mm high. {how_to_read(self.engraved)}"


def preview(
    faces: int,
    shape: str | None = None,
    size: float | None = None,
    round: float | None = None,
    **options: Unpack[LetteringOptions],
) -> Preview:
    """It refuses what `design` would. A fit may still move the faces a little."""
    die, lettering = apply(_blank(faces, shape, size, round), **options)
    if lettering is None:
        return Preview(die, None)
    engraved = engrave(die, lettering)
    check_large_enough(engraved.die, engraved.cuts)
    return Preview(engraved.die, engraved.checked())


def font_names() -> list[str]:
    """What `font=` takes without a path."""
    return sorted({path.stem for path in installed_fonts().values()}, key=str.lower)


@lru_cache(maxsize=16)
def _blank(faces: int, shape: str | None, size: float | None, rounding: float | None) -> Die:
    return starting_die(checked_spec(faces, shape, None, size, rounding, None, None, None, everyday=True))
