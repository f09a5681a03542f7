"""One figure cut into a die: the solid that it removes."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from manifold3d import Manifold

from fairdice.printing.crowns import Crown
from fairdice.printing.glyphs import Glyph
from fairdice.printing.regions import Surface, turned
from fairdice.shapes.hull import Floats
from fairdice.shapes.mass import Moments
from fairdice.shapes.mesh.solids import union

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
    lean: Floats | float = 0  # (3,): how far its walls stray from a flat's normal, for each mm of depth

    @property
    def area(self) -> float:
        return float(self.glyph.areas.sum() * self.height**2)

    @property
    def position(self) -> Floats:
        return self.surface.raised(self.centre[None])[0]

    @property
    def least_depth(self) -> float:
        """Measured square to the die's surface, as sanding wears it: mm."""
        return self.depth * self.surface.squareness(self._in_plane(self.glyph.points))

    def moments(self, origin: Floats) -> Moments:
        points = self.surface.raised(self._in_plane(self.glyph.points), -self.depth / 2) - origin
        volumes, normal = self.glyph.areas * self.height**2 * self.depth, self.surface.axes[2]
        along_walls = volumes.sum() * self.depth**2 / 12 * np.outer(normal, normal)
        return Moments(volumes.sum(), volumes @ points, (points.T * volumes) @ points + along_walls)

    def layer(self, blank: Manifold, start: float | None, end: float) -> Manifold:
        """The figure between two depths, in mm. With no `start`, it begins above the surface."""
        if isinstance(self.surface, Crown):
            prism, down = self._through_creases(end), -self.surface.axes[2]
            below = prism if start is None else prism ^ blank.translate(start * down)
            return below - blank.translate(end * down)
        thickness = 1.2 * end if start is None else end - start
        prism = self.glyph.shape.scale((self.height, self.height)).extrude(0.01 * self.height)
        if np.isfinite(self.surface.radius):
            prism = prism.refine_to_length(_FLOOR_STEP * self.surface.radius)

        def place(points: Floats) -> Floats:
            lift = points[:, 2] / (0.01 * self.height) * thickness - end
            square = self.surface.raised(self._in_plane(points[:, :2] / self.height), lift)
            return square - lift[:, None] * self.lean

        return prism.warp_batch(place)

    def in_figure(self, points: Floats) -> Floats:
        """Points of the surface's plane, in the glyph's own axes and units."""
        return (points - self.centre) @ turned(self.upright).T / self.height

    def _through_creases(self, depth: float) -> Manifold:
        surface, up = self.surface, self.surface.axes[2]
        heights = surface.heights(self._in_plane(np.vstack(self.glyph.shape.to_polygons())))
        low, high = heights.min() - 2 * depth, heights.max() + self.height
        axes = np.vstack([self.height * turned(self.upright) @ surface.axes[:2], up])
        start = surface.origin + self.centre @ surface.axes[:2] + low * up
        return self.glyph.shape.extrude(high - low).transform(np.column_stack([axes.T, start]))

    def _in_plane(self, points: Floats) -> Floats:
        return self.centre + self.height * points @ turned(self.upright)


def all_cutters(cuts: Iterable[Cut], blank: Manifold) -> Manifold:
    return union(cut.layer(blank, None, cut.depth) for cut in cuts)
