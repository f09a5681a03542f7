"""Which of a mesh's resting places a person would count as faces."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fairdice.errors import InputError
from fairdice.shapes.basins import Basin
from fairdice.shapes.die import NO_FACE, Die, Face, Kind
from fairdice.shapes.facets import Facets
from fairdice.shapes.hull import Floats, farthest
from fairdice.shapes.labels import numbered_faces
from fairdice.shapes.mesh.rests import SAME_FACE, is_round_about, owners_of
from fairdice.shapes.polytope import plane_axes, unit_vectors

Group = list[Basin]  # the resting places of one face, the main one first
Counted = tuple[tuple[Face, ...], list[int]]  # the faces, and each basin's face or NO_FACE

# Creases split one face if its pieces lie within this angle, and any other face is this many times as far.
_CREASE, _CLEAR = np.radians(8), 3
_WIDEST_CREASE, _JUST_CLEAR = np.radians(40), 1.2  # the same, when the user has counted fewer faces
# A die almost never stops on a place that is this many times smaller and shallower than its usual face...
_SMALLER, _SHALLOWER = 2, 6
_SPECK = 100  # ...but a thin tile's distinct rim is a face, unless it is so much smaller
# A coarse ball's facets lie this near its radius, and each flat cut into it is so much larger and deeper.
_ON_BALL, _CUT_LARGER, _CUT_DEEPER = 0.93, 1.5, 2.5
_UPRIGHT = 0.02  # rad: a side of a prism leans less than this from its axis


def count_faces(facets: Facets, basins: list[Basin], count: int | None = None) -> Counted:
    """`basins` has the deepest first. `count` is the user's own, and overrules ours."""
    largest, surface = max(basins, key=lambda basin: basin.area), facets.areas.sum()
    axis, ring = largest.normal, []
    if is_round_about(axis, facets, surface - 2 * largest.area) and count != len(basins):
        ring = [basin for basin in basins if abs(basin.normal @ axis) < _UPRIGHT]
    on_ring = set(ring)
    owners = owners_of([basin for basin in basins if basin not in on_ring], surface)
    split: dict[Basin, Group] = {}
    for basin, main in owners.items():
        if main is not None:
            split.setdefault(main, []).append(basin)
    groups = _without_ball(_firm(_uncreased(list(split.values()))), facets)
    if count is not None and not (ring and count > len(groups)):
        strays = [[basin] for basin, main in owners.items() if main is None]
        groups, ring = _as_counted(count, groups, list(split.values()), strays), []
    groups.sort(key=lambda group: (-_normal(group)[::-1]).round(3).tolist())  # from the top down
    normals = np.array([_normal(group) for group in groups])
    face_of = {basin: face for face, group in enumerate(groups) for basin in group}
    if not ring:
        return numbered_faces(normals, _kinds(normals)), [face_of.get(basin, NO_FACE) for basin in basins]
    sectors = _sectors(ring[0].normal, axis, count - len(groups) if count else 1)
    nearest = farthest(sectors, np.array([basin.normal for basin in ring]))
    face_of.update(zip(ring, (len(groups) + nearest).tolist(), strict=True))
    kinds: list[Kind] = ["end" if abs(normal @ axis) > 0.99 else "face" for normal in normals]
    kinds += ["side"] * len(sectors)
    return numbered_faces(np.vstack([normals, sectors]), kinds), [face_of.get(b, NO_FACE) for b in basins]


def face_record(die: Die) -> dict[str, Any]:
    """What `recorded_faces` needs to give a mesh these very faces again."""
    flats = [flat for flat in die.flats if flat.face != NO_FACE]
    return {
        "normals": die.normals,
        "kinds": [face.kind for face in die.faces],
        "round": bool(die.sectors),
        "rests": np.array([flat.normal for flat in flats]).round(4),
        "rest_faces": [flat.face for flat in flats],
    }


def recorded_faces(record: Mapping[str, Any], basins: list[Basin]) -> Counted:
    normals, own = np.array(record["normals"], dtype=float), np.array([basin.normal for basin in basins])
    rests = unit_vectors(np.array(record.get("rests", normals), dtype=float))
    rest_faces = np.array(record.get("rest_faces", range(len(normals))), dtype=int)
    kinds = list(record["kinds"])
    fits = len(kinds) == len(normals) and 0 <= rest_faces.min() <= rest_faces.max() < len(kinds)
    lengths = np.linalg.norm(np.vstack([normals, rests]), axis=1)
    if not fits or set(kinds) - {"end", "side", "face"} or not np.allclose(lengths, 1, atol=1e-3):
        raise ValueError("The record of faces is damaged.")
    if "rests" not in record:  # its normals were rounded, and the mesh's own are finer
        found = own[farthest(own, rests)]
        normals = np.where(np.linalg.norm(found - rests, axis=1, keepdims=True) < 1e-3, found, rests)
    nearest = farthest(rests, own)
    faces_of = np.where((rests[nearest] * own).sum(axis=1) > SAME_FACE, rest_faces[nearest], NO_FACE)
    return numbered_faces(normals, kinds), faces_of.tolist()


def _area(group: Group) -> float:
    return sum(basin.area for basin in group)


def _normal(group: Group) -> Floats:
    """Specks beside the main resting place do not tilt it."""
    pieces = [basin for basin in group if _SMALLER * basin.area > group[0].area]
    return (
        unit_vectors(np.sum([b.area * b.normal for b in pieces], axis=0))
        if len(pieces) > 1
        else group[0].normal
    )


def _uncreased(groups: list[Group], count: int | None = None) -> list[Group]:
    """With the pieces of each creased face as one; if `count` is given and that is plain, into so many."""
    if len(groups) < 3:
        return groups
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import pdist

    normals = np.array([group[0].normal for group in groups])
    links = linkage(normals, "single")  # the chord between two normals is nearly their angle
    members = [[index] for index in range(len(groups))]
    first_of = np.arange(len(groups))
    for step, (one, other, gap, _) in enumerate(links):
        if count is not None and step == len(groups) - count:
            plain = links[step - 1, 2] < min(_WIDEST_CREASE, gap / _JUST_CLEAR)
            first_of = first_of if plain else np.arange(len(groups))
            break
        halves = members[int(one)], members[int(other)]
        members.append(halves[0] + halves[1])
        if count is not None:
            first_of[members[-1]] = min(members[-1])
            continue
        for half in halves:
            if 1 < len(half) < 200 and pdist(normals[half]).max() < min(_CREASE, gap / _CLEAR):
                first_of[half] = min(half)
    return [
        [b for i in np.flatnonzero(first_of == first) for b in groups[i]] for first in np.unique(first_of)
    ]


def _firm(groups: list[Group]) -> list[Group]:
    areas, depths = np.array([(_area(group), max(b.depth for b in group)) for group in groups]).T
    normals = np.array([_normal(group) for group in groups])
    sides = areas[[index for index, kind in enumerate(_kinds(normals, _CREASE) or ()) if kind == "side"]]
    if len(sides) and _SMALLER**2 * sides.min() > sides.max():
        return groups  # however short a prism is, its sides are faces
    # The usual face is the median one, with each weighed by how well it holds the die.
    order = np.argsort(areas)
    held = np.cumsum((areas * depths)[order])
    usual = order[np.searchsorted(held, held[-1] / 2)]
    deep = np.median(depths[areas >= areas[usual] / 1.01])
    slight = (_SMALLER * areas < areas[usual]) & (_SHALLOWER * depths < deep)
    distinct = np.array([group[0].distinct for group in groups]) & (_SPECK * areas > areas[usual])
    distinct &= np.abs(normals @ normals[usual]) < _CREASE
    return [groups[index] for index in np.flatnonzero(distinct | ~slight)]


def _without_ball(groups: list[Group], facets: Facets) -> list[Group]:
    """Only the flats, if these are flats cut into a ball so coarse that it also rests on its facets."""
    radius = np.linalg.norm(facets.triangles, axis=2).max()
    on_ball = facets.heights > _ON_BALL * radius
    normals, weights = facets.normals[on_ball], facets.areas[on_ball]
    if np.linalg.eigvalsh(normals.T * weights @ normals)[0] <= 0.1 * weights.sum():  # a mere band, or nothing
        return groups
    ranked = sorted(groups, key=lambda group: -_area(group))
    areas, depths, heights = np.array([(_area(g), g[0].depth, g[0].height) for g in ranked]).T
    for cut in np.flatnonzero(areas[:-1] > _CUT_LARGER * areas[1:]) + 1:
        is_deeper = depths[:cut].min() > _CUT_DEEPER * depths[cut:].max()
        # A cut's corners lie between the ball's own, and so inside it. A solid's faces all reach as far.
        corners = np.linalg.norm(np.vstack([group[0].outline for group in ranked[:cut]]), axis=1)
        is_inside = np.median(corners) < 0.997 * radius
        if is_deeper and is_inside and heights[cut:].min() > max(heights[:cut].max(), _ON_BALL * radius):
            return ranked[:cut]
    return groups


def _as_counted(count: int, ours: list[Group], split: list[Group], strays: list[Group]) -> list[Group]:
    for groups in (ours, split):
        if len(groups) == count:
            return groups
    if count < len(ours) and len(merged := _uncreased(ours, count)) == count:
        return merged
    pieces = [[basin] for group in (*split, *strays) for basin in group]
    for groups in (ours, _uncreased(split) + strays, split + strays, pieces):
        if len(groups) >= count:
            return sorted(groups, key=lambda group: -_area(group))[:count]
    raise InputError(f"--faces is {count}, but it can rest in only {len(pieces)} ways. Count them again.")


def _kinds(normals: Floats, lean: float = _UPRIGHT) -> list[Kind] | None:
    """A prism has two ends, with every other face along its axis. A box has no one axis."""
    across = np.abs(normals @ normals.T) < lean
    ends = across.sum(axis=1) == len(normals) - 2
    if len(normals) < 5 or ends.sum() != 2 or normals[ends][0] @ normals[ends][1] > -np.cos(lean):
        return None
    return ["end" if end else "side" for end in ends]


def _sectors(first: Floats, axis: Floats, count: int) -> Floats:
    if count == 1:
        return first[None]
    angles = 2 * np.pi / count * np.arange(count)
    return np.column_stack([np.cos(angles), np.sin(angles)]) @ plane_axes(axis)
