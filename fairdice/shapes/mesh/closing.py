"""Closing a mesh that is not quite a closed surface."""

import numpy as np

from fairdice.errors import InputError
from fairdice.shapes.hull import Floats
from fairdice.shapes.polytope import Ints

# Cracks are closed by merging points this close, as shares of the mesh's size, tried in turn.
_CRACKS = (1e-6, 1e-5, 1e-4)
NOT_CLOSED = "The mesh is not closed."  # starts the note on holes
_MAX_MISSING = 0.3  # of the surface


def closed_surface(vertices: Floats, triangles: Ints) -> tuple[Floats, Ints, list[str]]:
    """The mesh with no cracks or holes and each body facing one way, and notes of the repairs."""
    given, notes = len(triangles), []
    vertices, triangles = _merged(vertices, triangles)
    if cracks := len(_open_edges(triangles)):  # if it is closed, a repeat belongs to another body
        triangles = _without_repeats(triangles)
        cracks = len(_open_edges(triangles))
    if spare := given - len(triangles):
        notes.append(
            f"The mesh is not watertight as saved. Collapsed or repeated triangles left out: {spare:,}."
        )
    if not cracks:
        return vertices, triangles, notes
    for crack in _CRACKS:
        triangles = _welded(vertices, triangles, crack * np.ptp(vertices, axis=0).max())
    if len(_open_edges(triangles)) < cracks:
        notes.append("The mesh is not closed as saved: its hairline cracks were joined.")
    turned = _against_their_neighbours(triangles)
    if turned.any():
        triangles = np.where(turned[:, None], triangles[:, ::-1], triangles)
        notes.append(f"{turned.sum():,} of the mesh's triangles faced the wrong way, and were turned.")
    if len(rims := _open_edges(triangles)):
        vertices, patches = _patches(vertices, rims)
        triangles = np.vstack([triangles, patches])
        notes.append(_holes_note(vertices, triangles, patches))
    return vertices, triangles, notes


def _groups(count: int, pairs: Ints) -> Ints:
    """A number for each of `count` things, the same for those that `pairs` (n, 2) link."""
    from trimesh.graph import connected_component_labels

    return connected_component_labels(pairs, count).astype(np.int64)


def body_of_each(triangles: Ints) -> Ints:
    """For each triangle of a closed mesh, the number of its body.

    Where several bodies meet at an edge, the triangles there pair off in the order of the file.
    """
    edges = _directed_edges(triangles)
    order = _edge_keys(edges).argsort(kind="stable")
    rising = (edges[:, 0] < edges[:, 1])[order]
    return _groups(len(triangles), np.column_stack([order[rising], order[~rising]]) // 3)


def _directed_edges(triangles: Ints) -> Ints:
    return np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=2).reshape(-1, 2)


def _merged(vertices: Floats, triangles: Ints) -> tuple[Floats, Ints]:
    """With equal points as one."""
    firsts, renumbered = _distinct_rows(vertices)
    return vertices[firsts], _without_collapsed(renumbered[triangles])


def _distinct_rows(rows: np.ndarray) -> tuple[Ints, Ints]:
    """As `np.unique(axis=0)`'s index and inverse, several times faster."""
    order = np.lexsort(rows.T)
    fresh = np.append(True, np.diff(rows[order], axis=0).any(axis=1))[: len(rows)]
    inverse = np.empty(len(rows), dtype=np.int64)
    inverse[order] = np.cumsum(fresh) - 1
    return order[fresh], inverse


def _without_collapsed(triangles: Ints) -> Ints:
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
    if not len(triangles):
        raise InputError("every triangle has collapsed to a line. Export the solid again.")
    return triangles


def _without_repeats(triangles: Ints) -> Ints:
    from_lowest = (triangles.argmin(axis=1)[:, None] + np.arange(3)) % 3
    return triangles[np.sort(_distinct_rows(np.take_along_axis(triangles, from_lowest, axis=1))[0])]


def _edge_keys(edges: Ints) -> Ints:
    return np.minimum(*edges.T) * (edges.max() + 1) + np.maximum(*edges.T)


def _open_edges(triangles: Ints) -> Ints:
    """The directed edges that no opposite one matches."""
    edges = _directed_edges(triangles)
    _, firsts, which = np.unique(_edge_keys(edges), return_index=True, return_inverse=True)
    excess = np.bincount(which, np.sign(edges[:, 1] - edges[:, 0])).astype(int)
    rising = np.sort(edges[firsts], axis=1)
    return np.repeat(np.where(excess[:, None] > 0, rising, rising[:, ::-1]), np.abs(excess), axis=0)


def _welded(vertices: Floats, triangles: Ints, gap: float) -> Ints:
    from scipy.spatial import KDTree

    loose = np.unique(_open_edges(triangles))
    if not len(loose):
        return triangles
    distances, near = KDTree(vertices[loose]).query(vertices[loose], k=8, distance_upper_bound=gap)
    found = np.isfinite(distances)
    groups = _groups(len(vertices), np.column_stack([loose[found.nonzero()[0]], loose[near[found]]]))
    return _without_collapsed(np.unique(groups, return_index=True)[1][groups][triangles])


def _against_their_neighbours(triangles: Ints) -> np.ndarray:
    """The fewest triangles to turn, so that those that share an edge run it in opposite directions."""
    edges, count = _directed_edges(triangles), len(triangles)
    _, which, uses = np.unique(_edge_keys(edges), return_inverse=True, return_counts=True)
    shared = np.flatnonzero(uses[which] == 2)
    one, other = shared[which[shared].argsort()].reshape(-1, 2).T
    clash = edges[one, 0] == edges[other, 0]
    # Each triangle is two nodes, as it is and turned; a link joins two that agree.
    links = [np.column_stack([one // 3 + count * way, other // 3 + count * (clash ^ way)]) for way in (0, 1)]
    as_it_is, turned = _groups(2 * count, np.vstack(links)).reshape(2, count)
    votes = np.bincount(as_it_is, minlength=2 * count) + np.linspace(0, 0.5, 2 * count)  # no ties
    return votes[turned] > votes[as_it_is]


def _patches(vertices: Floats, rims: Ints) -> tuple[Floats, Ints]:
    """A fan of triangles from the middle of each hole, and the vertices with those middles added."""
    _, hole = np.unique(_groups(len(vertices), rims)[rims[:, 0]], return_inverse=True)
    middles = np.column_stack([np.bincount(hole, axis) for axis in vertices[rims[:, 0]].T])
    patches = np.column_stack([rims[:, ::-1], len(vertices) + hole])
    return np.vstack([vertices, middles / np.bincount(hole)[:, None]]), patches


def _holes_note(vertices: Floats, triangles: Ints, patches: Ints) -> str:
    def area(chosen: Ints) -> float:
        a, b, c = vertices[chosen.T]
        return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum()

    missing, holes = area(patches) / area(triangles), len(np.unique(patches[:, 2]))
    if not missing <= _MAX_MISSING:
        raise InputError(
            f"{missing:.0%} of the surface is missing, and at most {_MAX_MISSING:.0%} can be filled in. "
            "The file may be cut short: export it again, as a closed solid."
        )
    filled = "1 hole was" if holes == 1 else f"{holes:,} holes were"
    return f"{NOT_CLOSED} To find its mass, {filled} filled flat ({missing:.2%} of the surface)."
