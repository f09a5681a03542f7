"""One figure cut into a die: the solid that it removes."""

from dataclasses import dataclass

import numpy as np
from manifold3d import Manifold

from fairdice.printing.fitting import turned
from fairdice.printing.glyphs import Glyph
from fairdice.printing.rooms import Surface
from fairdice.shapes.hull import Floats
from fairdice.shapes.mass import Moments

_FLOOR_STEP = 0.08  # rad: the size of the facets of a curved floor


@dataclass(frozen=True, eq=False)
class Cut:
    """Its walls run along the surface's normal, and its floor follows the surface."""

    face: int | None  # whose result it shows; None for a line between sectors
    group: str  # cuts of one group are alike, and are cut to one size
    glyph: Glyph
    surface: Surface
    centre: Floats  # (2,), in the surface's plane
    upright: Floats  # (2,)
    height: float  # mm, of a digit
    deepest: float  # mm, before it would meet another cut
    depth: float  # mm

    @property
    def area(self) -> float:
        return float(self.glyph.areas.sum() * self.height**2)

    @property
    def position(self) -> Floats:
        return self.surface.raised(self.centre[None])[0]

    def moments(self, origin: Floats) -> Moments:
        points = self.surface.raised(self._in_plane(self.glyph.points), -self.depth / 2) - origin
        volumes, normal = self.glyph.areas * self.height**2 * self.depth, self.surface.axes[2]
        along_walls = volumes.sum() * self.depth**2 / 12 * np.outer(normal, normal)
        return Moments(volumes.sum(), volumes @ points, (points.T * volumes) @ points + along_walls)

    def cutter(self) -> Manifold:
        """The removed solid, standing a little proud of the surface."""
        prism = self.glyph.shape.scale((self.height, self.height)).extrude(0.01 * self.height)
        if np.isfinite(self.surface.radius):
            prism = prism.refine_to_length(_FLOOR_STEP * self.surface.radius)

        def place(points: Floats) -> Floats:
            lift = (points[:, 2] / (0.01 * self.height) * 1.2 - 1) * self.depth
            return self.surface.raised(self._in_plane(points[:, :2] / self.height), lift)

        return prism.warp_batch(place)

    def _in_plane(self, points: Floats) -> Floats:
        return self.centre + self.height * points @ turned(self.upright)
