"""Directions and convex hulls: that of some points, and the exact one that touches the table."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

LEVEL = 0.9999  # the cosine from which a facet is level, or lies on the bed


@dataclass(frozen=True, eq=False)
class Arc:
    """A circular edge, such as a coin's rim. It spans `half_angle` (rad) either side of `middle`."""

    centre: Floats
    axis: Floats  # unit, normal to the circle's plane
    radius: float
    middle: Floats  # unit, in the circle's plane
    half_angle: float = np.pi

    def points(self, shares: Floats) -> Floats:
        """The points at these shares (0 to 1) of the way along, anticlockwise about `axis`."""
        angle = self.half_angle * (2 * shares[:, None] - 1)
        across = np.cross(self.axis, self.middle)
        return self.centre + self.radius * (np.cos(angle) * self.middle + np.sin(angle) * across)


@dataclass(frozen=True, eq=False)
class Hull:
    """The convex hull of corners, arcs and what is left of a ball, grown outward by `rounding`.

    A polytope has only corners, a cylinder two arcs, and a planed sphere a ball, the rims of its
    flats and the corners where they meet (the ends of partial arcs among them). Millimetres, in
    the die's own frame.
    """

    corners: Floats = field(default_factory=lambda: np.empty((0, 3)))
    arcs: tuple[Arc, ...] = ()
    ball_radius: float = 0.0  # about the origin; 0 for no ball
    # A row (unit normal, distance from the origin) for each plane that cuts a cap off the ball.
    ball_cuts: Floats = field(default_factory=lambda: np.empty((0, 4)))
    rounding: float = 0.0

    def reach(self, directions: Floats, origin: Floats) -> Floats:
        """How far the hull extends from `origin` along each unit direction (n, 3)."""
        return ((self.support(directions) - origin) * directions).sum(axis=1)

    def support(self, directions: Floats) -> Floats:
        """The farthest point (n, 3) along each unit direction (n, 3)."""
        directions = np.atleast_2d(directions)
        best = np.zeros_like(directions, dtype=float)
        best_reach = np.full(len(directions), -np.inf)

        def offer(points: Floats, allowed: NDArray[np.bool_] | np.bool_ | bool) -> None:
            reach = np.einsum("ij,ij->i", points, directions)
            better = allowed & (reach > best_reach)
            best[better], best_reach[better] = points[better], reach[better]

        if len(self.corners):
            offer(self.corners[farthest(self.corners, directions)], True)
        for arc in self.arcs:
            angle = np.arctan2(directions @ np.cross(arc.axis, arc.middle), directions @ arc.middle)
            offer(arc.points((angle / arc.half_angle).clip(-1, 1) / 2 + 0.5), True)
        if self.ball_radius:
            points = self.ball_radius * directions
            offer(points, (points @ self.ball_cuts[:, :3].T <= self.ball_cuts[:, 3]).all(axis=1))
        return best + self.rounding * directions


def farthest(points: Floats, directions: Floats) -> Ints:
    """The index of the farthest point along each direction; in blocks, so as to need little memory."""
    blocks = np.array_split(directions, 1 + len(directions) * len(points) // 2_000_000)
    return np.concatenate([(block @ points.T).argmax(axis=1) for block in blocks])


def convex_hull(points: Floats) -> tuple[Ints, Ints, Floats]:
    """Its triangles, anticlockwise from outside; the one opposite each of their corners; their planes.

    Stored dice and sweeps rest on Qhull's order of them, which breaks the ties between like corners.
    """
    from scipy.spatial import ConvexHull

    hull = ConvexHull(points)
    clockwise = np.linalg.det(points[hull.simplices] - points[hull.vertices].mean(axis=0))[:, None] < 0
    corners, across = (np.where(clockwise, rows[:, ::-1], rows) for rows in (hull.simplices, hull.neighbors))
    return corners.astype(np.int64), across, hull.equations


def solid_angles(triangles: Floats) -> Floats:
    """The signed solid angle of each triangle (n, 3, 3) from the origin (Van Oosterom and Strackee 1983)."""
    unit = unit_vectors(triangles)
    return 2 * np.arctan2(np.linalg.det(unit), 1 + np.einsum("nij,nij->n", unit, np.roll(unit, 1, axis=1)))


def unit_vectors(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def plane_axes(normal: Floats) -> Floats:
    """Two unit vectors (2, 3) that make a right-handed frame with `normal`; or (n, 2, 3), for n normals."""
    first = np.eye(3)[np.abs(normal).argmin(axis=-1)]
    first = unit_vectors(first - (first * normal).sum(axis=-1, keepdims=True) * normal)
    return np.stack([first, np.cross(normal, first)], axis=-2)


def hull_triangles(points: Floats) -> Ints:
    """The convex hull's triangles, anticlockwise from outside."""
    return convex_hull(points)[0]


def spiral_points(count: int) -> Floats:
    """Fibonacci's nearly even points on the unit sphere."""
    z = 1 - (2 * np.arange(count) + 1) / count
    return on_sphere(np.arange(count) * np.pi * (3 - np.sqrt(5)), z)


def on_sphere(longitudes: Floats, z: Floats | float = 0.0) -> Floats:
    """Unit vectors at these longitudes (rad) and heights."""
    across = np.sqrt(1 - np.square(z))
    return np.column_stack(np.broadcast_arrays(across * np.cos(longitudes), across * np.sin(longitudes), z))
