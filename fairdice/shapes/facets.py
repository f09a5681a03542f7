"""The triangles of a convex hull, seen from the centre of mass: where a body rests, and where it falls."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fairdice.shapes.hull import Floats
from fairdice.shapes.polytope import Ints


@dataclass(frozen=True, eq=False)
class Facets:
    corners: Floats  # from the centre of mass
    triangles: Floats  # (n, 3, 3), from the centre of mass, anticlockwise from outside
    normals: Floats
    heights: Floats  # of the centre of mass, with this triangle on the table
    neighbours: Ints  # (n, 3): beyond the side from corner k to corner k + 1

    @classmethod
    def of(cls, points: Floats, centre: Floats) -> "Facets":
        from scipy.spatial import ConvexHull

        hull = ConvexHull(points - centre)
        triangles, normals = hull.points[hull.simplices], hull.equations[:, :3]
        clockwise = np.linalg.det(triangles) < 0
        triangles[clockwise] = triangles[clockwise, ::-1]
        opposite = np.where(clockwise[:, None], hull.neighbors[:, ::-1], hull.neighbors)
        return cls(hull.points, triangles, normals, -hull.equations[:, 3], np.roll(opposite, 1, axis=1))

    def seen_from(self, centre: Floats) -> "Facets":
        """The same triangles about another centre of mass, given from the present one."""
        heights = self.heights - self.normals @ centre
        return replace(
            self, corners=self.corners - centre, triangles=self.triangles - centre, heights=heights
        )

    @property
    def volume(self) -> float:
        return float(self.areas @ self.heights / 3)

    @cached_property
    def sides(self) -> Floats:
        return np.roll(self.triangles, -1, axis=1) - self.triangles

    @cached_property
    def areas(self) -> Floats:
        return np.linalg.det(self.triangles) / (2 * self.heights)

    @cached_property
    def margins(self) -> Floats:
        """How far inside each side (n, 3) the centre of mass stands; negative if it overhangs."""
        sides = self.sides
        twice_area = np.einsum("nsk,nk->ns", np.cross(self.triangles, sides), self.normals)
        return twice_area / np.linalg.norm(sides, axis=2)

    @cached_property
    def stable(self) -> Ints:
        """The triangles that the centre of mass stands over."""
        return np.flatnonzero(self.margins.min(axis=1) > -1e-9 * self.heights)

    def final_rests(self) -> Ints:
        """For each triangle, the stable one that the body topples to (Goldberg and others 1999)."""
        centroids = self.triangles.mean(axis=1, keepdims=True)
        # It tips over the side that the line from the centroid to the centre's foot crosses first.
        outward = np.cross(self.sides, self.normals[:, None])
        clearance = ((self.triangles - centroids) * outward).sum(axis=2).clip(1e-300)
        tipping_side = (-(centroids * outward).sum(axis=2) / clearance).argmax(axis=1)
        rests = self.neighbours[np.arange(len(tipping_side)), tipping_side]
        rests[self.stable] = self.stable
        for _ in range(len(rests).bit_length()):
            rests = rests[rests]
        return rests

    def barriers(self) -> Floats:
        """The highest that the centre of mass gets in rolling over each side (n, 3)."""
        margins = self.margins
        own = np.arange(len(margins))[:, None, None]
        back = (self.neighbours[self.neighbours] == own).argmax(axis=2)
        over_the_top = (margins > 0) & (margins[self.neighbours, back] > 0)
        higher = np.maximum(self.heights[:, None], self.heights[self.neighbours])
        return np.where(over_the_top, np.hypot(self.heights[:, None], margins), higher)
