"""A label's size and place in its region: the default, and then what the maker asked for."""

from dataclasses import dataclass, replace

import numpy as np

from fairdice.printing import polygons
from fairdice.printing.cuts import Cut
from fairdice.printing.glyphs import Glyph, hugged
from fairdice.printing.lettering import Adjustment
from fairdice.printing.regions import Region, centre_in, largest_heights, turned
from fairdice.shapes.hull import Floats

SNUG = 0.98  # of the largest size that fits


@dataclass(frozen=True, eq=False)
class Placement:
    """Where one copy of a label is meant to go."""

    region: Region
    group: str
    glyph: Glyph
    upright: Floats
    height: float  # mm, of a digit
    anchor: Floats  # it goes as near this as it can
    by_ink: bool  # whether its ink is centred there, and not its box

    @property
    def wanted_centre(self) -> Floats:
        if not self.by_ink:
            return self.anchor
        ink = np.average(self.glyph.points, axis=0, weights=self.glyph.areas)
        return self.anchor - self.height * ink @ turned(self.upright)

    def cut(self, depth: float) -> Cut:
        region, height = self.region, self.height
        centre = centre_in(region, self.upright, height * self.glyph.outline, self.wanted_centre)
        return Cut(
            region.face, self.group, self.glyph, region.surface, centre, self.upright, height, depth, depth
        )


def adjusted(placement: Placement, height: float | None, own: Adjustment) -> tuple[Placement, str | None]:
    """The placement with this digit height (mm) and adjustment, as far as they fit; and what did not."""
    if height is None and not (own.scale != 1 or own.x or own.y or own.turn or own.fill):
        return placement, None
    region, glyph, angle = placement.region, hugged(placement.glyph), np.radians(own.turn)
    upright = np.array([-np.sin(angle), np.cos(angle)]) @ turned(placement.upright)
    usual = placement.height if height is None else height
    wanted = own.scale * usual
    start = placement.cut(0).centre
    edges = polygons.half_planes_of(region.corners)
    corners = start + wanted * glyph.outline @ turned(upright)
    most = wanted
    if own.fill or (edges[:, :2] @ corners.T > edges[:, 2:]).any():
        most = SNUG * largest_heights([(replace(region, tallest=np.inf), upright, glyph.outline)])[0]
    if own.fill:
        wanted = min(own.scale, 1) * most
    placed = replace(placement, glyph=glyph, upright=upright, height=min(wanted, most))
    if own.x or own.y:
        shift = np.array([own.x, own.y]) @ turned(placement.upright)
        placed = replace(placed, anchor=placed.cut(0).centre + shift, by_ink=False)
        if (short := np.linalg.norm(placed.cut(0).centre - placed.anchor)) > 0.05:
            return placed, f"stops {short:.1f} mm short of where it was moved to"
    if own.scale > 1 and most < SNUG * wanted:
        return placed, f"is only {most / usual:.2f} times its usual size"
    return placed, None
