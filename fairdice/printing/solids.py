"""Passing solids between trimesh, which holds them, and manifold3d, which cuts them."""

import numpy as np
from manifold3d import Manifold, ManifoldError, Mesh64
from scipy.spatial import ConvexHull
from trimesh import Trimesh

from fairdice.errors import InputError
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.mesh.solids import manifold, moments

# Files hold single precision and readers merge equal points, so slivers must go first.
# These are tried in turn, as fractions of the solid's reach from the origin.
_SLIVERS = (2e-6, 2e-5, 1e-4, 4e-4)
_SHRINK = 0.9998  # by microns, so that a reader that merges equal points keeps the parts apart
_OVERLAP = 0.01  # of a part's volume: less is only rounding error


def to_manifold(mesh: Trimesh) -> Manifold:
    vertices = np.ascontiguousarray(mesh.vertices, dtype=np.float64)
    try:
        return Manifold(Mesh64(vertices, np.ascontiguousarray(mesh.faces, dtype=np.uint64)))
    except ManifoldError as error:
        raise InputError(
            "The mesh is not a closed solid, so it cannot be printed or engraved. "
            "Repair it in your modelling program or slicer first."
        ) from error


def to_printable(solid: Manifold) -> Trimesh:
    """The solid in single precision, still closed when a reader merges its equal points."""
    reach = np.abs(solid.bounding_box()).max()
    for sliver in _SLIVERS:
        plain = solid.as_original().simplify(sliver * reach).to_mesh64()
        points = np.asarray(plain.vert_properties)[:, :3].astype(np.float32)
        mesh = Trimesh(points, np.asarray(plain.tri_verts, dtype=np.int64))
        if is_sound(mesh):
            return mesh
    raise InputError(
        "The solid touches itself at an edge or a point, so no slicer would take it as closed. "
        "Try another font or symbol, or repair the mesh."
    )


def around(points: Floats, offsets: Floats) -> Manifold:
    """The convex hull of the points (n, 3), each moved by every offset (k, 3)."""
    points = points[ConvexHull(points, qhull_options="QJ").vertices]
    return Manifold.hull_points((points[:, None] + offsets).reshape(-1, 3))


def is_sound(mesh: Trimesh) -> bool:
    """Closed, facing outward, and with no triangle collapsed to a line."""
    corners = np.sort(mesh.faces, axis=1)
    return bool(len(corners) and np.diff(corners, axis=1).all() and mesh.is_volume)


def named_parts(die: Die) -> dict[str, Trimesh]:
    """The largest first. Where two overlap, the smaller displaces the larger."""
    solids: dict[str, Manifold] = {}
    for name, mesh in reversed(list(die.parts.items())):
        solid = manifold(*mesh)
        for smaller in solids.values():
            if (solid ^ smaller).volume() > _OVERLAP * smaller.volume():
                solid -= smaller
        solids[name] = solid
    main, *others = die.parts
    for name in others:
        centre = moments(solids[name]).mass().centre
        solids[name] = solids[name].translate(-centre).scale([_SHRINK] * 3).translate(centre)
    return {name: to_printable(solids[name]) for name in (main, *others)}
