"""Triangle meshes of the built-in solids, all of which are convex."""

from typing import TYPE_CHECKING

import numpy as np

from fairdice.shapes.hull import Floats
from fairdice.shapes.polytope import Ints, Polytope, unit_vectors

if TYPE_CHECKING:
    from trimesh import Trimesh

# The angle between neighbouring facets of a rounded edge, at most (rad).
ROUNDING_STEP = np.radians(7.5)


def hull_triangles(points: Floats) -> Ints:
    """The convex hull's triangles, anticlockwise from outside."""
    from scipy.spatial import ConvexHull

    triangles = ConvexHull(points).simplices
    inside = points[np.unique(triangles)].mean(axis=0)
    clockwise = np.linalg.det(points[triangles] - inside)[:, None] < 0
    return np.where(clockwise, triangles[:, ::-1], triangles).astype(np.int64)


def solid_mesh(vertices: Floats, triangles: Ints) -> "Trimesh":
    from trimesh import Trimesh

    used, renumbered = np.unique(triangles, return_inverse=True)
    return Trimesh(vertices[used], renumbered.reshape(-1, 3), process=False)


def convex_mesh(points: Floats) -> "Trimesh":
    return solid_mesh(points, hull_triangles(points))


def polytope_mesh(core: Polytope, rounding: float) -> "Trimesh":
    """`core` grown by `rounding`, with its faces exactly in their planes."""
    if not rounding:
        return convex_mesh(core.corners)
    owner = {(a, b): face for face, a, b in core.half_edges.tolist()}
    rims, clearance = [], np.full(len(_BALL), np.inf)
    nearest = (_BALL @ core.corners.T).argmax(axis=1)
    for (start, end), face in owner.items():
        normals = _arc(core.normals[face], core.normals[owner[end, start]])
        rims.append(core.corners[start] + rounding * normals[:-1])
        own = nearest == start
        back = unit_vectors(core.corners[start] - core.corners[end])
        clearance[own] = np.minimum(clearance[own], _BALL[own] @ back)
    clear = clearance > ROUNDING_STEP / 3  # nearer a rim, a point would only make slivers
    return convex_mesh(np.vstack([*rims, core.corners[nearest[clear]] + rounding * _BALL[clear]]))


def spiral_points(count: int) -> Floats:
    """Fibonacci's nearly even points on the unit sphere."""
    z = 1 - (2 * np.arange(count) + 1) / count
    return on_sphere(np.arange(count) * np.pi * (3 - np.sqrt(5)), z)


def on_sphere(longitudes: Floats, z: Floats | float = 0.0) -> Floats:
    """Unit vectors at these longitudes (rad) and heights."""
    across = np.sqrt(1 - np.square(z))
    return np.column_stack(np.broadcast_arrays(across * np.cos(longitudes), across * np.sin(longitudes), z))


def _arc(start: Floats, end: Floats) -> Floats:
    angle = np.arccos(np.clip(start @ end, -1, 1))
    # An even count leaves an edge in the middle, not a facet on which the die could balance.
    share = np.linspace(0, 1, 2 * int(np.ceil(angle / ROUNDING_STEP / 2 - 1e-9)) + 1)[:, None]
    return unit_vectors(np.sin((1 - share) * angle) * start + np.sin(share * angle) * end)


_BALL = spiral_points(900)
