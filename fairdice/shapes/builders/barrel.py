"""Barrels: rolling logs whose tapered ends cannot hold them up."""

from dataclasses import replace
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from manifold3d import Manifold

from fairdice.errors import checked_count, checked_number
from fairdice.shapes.builders.faceted import polytope_die
from fairdice.shapes.builders.prism import END_NORMALS, side_normals
from fairdice.shapes.die import NO_FACE, Die, Flat
from fairdice.shapes.family import MAX_LENGTH_MM, MAX_PLANED_FACES, Family, checked_length, checked_rounding
from fairdice.shapes.hull import Floats, Ints, unit_vectors
from fairdice.shapes.labels import with_outcomes
from fairdice.shapes.mass import cone_moments
from fairdice.shapes.mesh.solids import arrays, manifold, union
from fairdice.shapes.polytope import intersect, solid_mesh

if TYPE_CHECKING:
    from trimesh import Trimesh

# With more sides the numerals are too fine, and an eye that is 10° from overhead sees two of them alike.
MAX_READABLE = 16

# On an end's facet the die is balanced when taper × half the length = apothem². This is the margin past that.
_TOPPLING_MARGIN = 1.5
_BLUNT_MARGIN = 1.2  # with flat tips, to keep it short

# The barrel that prints fairest: as large as a hand likes, 26 mm across and under 45 mm long. The rest are
# in radii, and were chosen on the as-printed figures of the d5, d7 and d13.
_RADIUS_MM, _LENGTH = 13, 2.1
_TIP = 0.4  # of the apothem: enough to stand on, and it stops there about once in a thousand tosses
_HOLLOW = 0.08  # sharpens the ridges, so that a face's error moves them less
_GROOVE = 0.05  # hides the seams
_WAIST, _WAIST_SINK = 0.42, 0.03  # of the length; and of the radius, below the faces: seams hide there too
_MAX_FLAT_SIDES = 6  # with so few, the ridges are sharp already
# With this many sides, a neighbour looks nearly as level as the result. This well hides half of it.
_MIN_WELL_SIDES, _WELL = 9, 0.28
_WELL_LENGTH = 0.36  # of the length
_NUMERAL, _WELL_WIDTH = 0.8, 0.85  # of the width of a flat, were the flats to meet


def barrel(
    faces: int,
    radius: float = 8,
    length: float | None = None,
    round: float = 0,
    tip: float = 0,
    hollow: float = 0,
    groove: float = 0,
    well: float = 0,
) -> Die:
    """A prism about z with a pyramid on each end.

    Millimetres. `radius` reaches the corners. `length` is that of the faces: 2.5 radii unless given. `tip` is
    the apothem of a flat on each end, to stand on in printing. Each face dips by `hollow` from its edges to
    its middle, where a right-angled `groove` goes that much deeper. Both taper with the ends, and give
    way in the middle to a smooth waist for the numerals, or to a `well` for each, that far below the faces.
    """
    faces = checked_count("faces", faces, 3, MAX_PLANED_FACES)
    radius = checked_length("radius", radius)
    if length is not None:
        length = checked_number("length", length, radius, MAX_LENGTH_MM, "mm")
    half = (2.5 * radius if length is None else length) / 2
    apothem, half_width = radius * np.cos(np.pi / faces), radius * np.sin(np.pi / faces)
    round = checked_rounding(round, apothem)
    tip = checked_number("tip", tip, 0, np.round(0.7 * apothem, 2), "mm")
    hollow = checked_number("hollow", hollow, 0, np.round(min(0.3 * apothem, half_width), 2), "mm")
    widest = min(0.3 * apothem, 0.8 * half_width * (1 - round / apothem))
    groove = checked_number("groove", groove, 0, np.round(widest, 2), "mm")
    deepest = min(apothem / 2, 0.6 * half - (radius - apothem)) * (
        faces > _MAX_FLAT_SIDES
    )  # to miss the ends
    least = np.round(hollow + groove + radius / 50, 2) * bool(well and deepest)
    well = checked_number("well", well, least, np.round(deepest, 2), "mm")
    taper = apothem * max(1, (_BLUNT_MARGIN if tip else _TOPPLING_MARGIN) * apothem / half)
    end = half + taper * (1 - tip / apothem)
    sides = side_normals(faces)
    slopes = unit_vectors(np.vstack([taper * sides + apothem * way for way in END_NORMALS]))
    normals = np.vstack([sides, slopes, END_NORMALS[: 2 * bool(tip)]])
    offsets = np.concatenate(
        [[apothem] * faces, (half + taper) * np.abs(slopes[:, 2]), [end] * 2 * bool(tip)]
    )
    core = intersect(normals, offsets - round)
    parameters = {"faces": faces, "radius": radius, "length": length, "round": round}
    extras = {"tip": tip, "hollow": hollow, "groove": groove, "well": well}
    parameters |= {name: mm for name, mm in extras.items() if mm}
    die = polytope_die("barrel", parameters, core, 3 * faces, ["side"] * faces)
    tips = [at for at in range(3 * faces, len(normals)) if core.loops[at]]
    flats = [Flat(normals[at], core.outline(at) + round * normals[at], NO_FACE) for at in tips]
    die = replace(die, flats=(*flats, *die.flats))
    if not (hollow or groove or well):
        return die
    # Half a side's outline, from its middle: along the side, and out from the axis.
    lip, span = hollow * (1 - groove / half_width), half_width * (1 - round / apothem)
    outline = [(0, apothem - lip - groove), *[(groove, apothem - lip)] * bool(groove)]
    outline += [(span, apothem), (1.01 * half_width, 1.01 * apothem)] if round else [(span, apothem)]
    vertices, triangles = _fluted(
        die, np.array(outline), max(tip / apothem, 1e-3), half, end + bool(round) * 1e-3
    )
    if well:
        vertices, triangles = arrays(manifold(vertices, triangles) - _wells(die))
    build_mesh = partial(_fluted_mesh, die, vertices, triangles)
    solid = build_mesh().triangles if round else vertices[triangles]
    return replace(die, build_mesh=build_mesh, mass=cone_moments(solid).mass())


def waist_of(die: Die) -> tuple[float, float, float] | None:
    """The apothem, half length and half width (mm) of the room for each numeral of a fluted barrel.

    With three or five sides it would be too thin, and the ridge on top is wide enough to read across.
    """
    sides, given = len(die.faces), die.parameters
    if die.shape != "barrel" or not {"hollow", "groove", "well"} & given.keys() or sides in (3, 5):
        return None
    radius, cosine = given["radius"], np.cos(np.pi / sides)
    half, tangent = (given["length"] or 2.5 * radius) / 2, np.tan(np.pi / sides)
    if "well" in given:
        floor = radius * cosine - given["well"]
        return floor, _WELL_LENGTH * half, _NUMERAL * floor * tangent
    apothem = (radius * (cosine - _WAIST_SINK) - given["round"] * (1 - cosine)) * cosine ** (sides % 2)
    return apothem, _WAIST * half, _NUMERAL * apothem * tangent


def _wells(plain: Die) -> Manifold:
    """Their sides are upright, to hide a tilted floor. Their ends slope at 45°, to need no support."""
    waist, top = waist_of(plain), 1.01 * plain.parameters["radius"]
    assert waist
    floor, half_length, half_width = np.multiply(waist, [1, 1, _WELL_WIDTH / _NUMERAL])
    ways = product((-1, 1), (-half_width, half_width), (floor, top))
    corners = np.array([(end * (half_length + out - floor), side, out) for end, side, out in ways])
    axis = END_NORMALS[0]
    return union(Manifold.hull_points(corners @ [axis, np.cross(up, axis), up]) for up in -plain.normals)


def _fluted(plain: Die, outline: Floats, at_tip: float, half: float, end: float) -> tuple[Floats, Ints]:
    """Vertices and triangles. The section keeps its size up to `half`, and is `at_tip` of that at `end`."""
    across, out = np.vstack([outline[:0:-1] * [-1, 1], outline[:-1]]).T[:, :, None]
    sides = plain.normals[:, None]
    section = (out * sides + across * np.cross(END_NORMALS[0], sides)).reshape(-1, 3)
    levels = [(section, half), (at_tip * section, end)]
    if "well" not in plain.parameters and (waist := waist_of(plain)):
        smooth = section * waist[0] / (section @ -plain.normals.T).max(axis=1, keepdims=True)
        slope = min(np.linalg.norm(smooth - section, axis=1).max(), half / 2)  # 45°, to need no support
        levels = [(smooth, waist[1]), (section, waist[1] + slope), *levels]
    rings = [ring + way * z * END_NORMALS[0] for way in (-1, 1) for ring, z in levels[::way]]
    here = np.arange(len(rings) * len(section)).reshape(len(rings), -1)
    ahead, hubs = np.roll(here, -1, axis=1), np.full(len(section), here.size)
    corners = [(here[:-1], ahead[:-1], ahead[1:]), (here[:-1], ahead[1:], here[1:])]
    corners += [(hubs, ahead[0], here[0]), (hubs + 1, here[-1], ahead[-1])]
    triangles = np.vstack([np.stack(each, axis=-1).reshape(-1, 3) for each in corners])
    return np.vstack([*rings, END_NORMALS[::-1] * end]), triangles


def _fluted_mesh(plain: Die, vertices: Floats, triangles: Ints) -> "Trimesh":
    mesh = solid_mesh(vertices, triangles)
    return mesh.intersection(plain.build_mesh()) if plain.hull.rounding else mesh


def _start(results: int, radius: float | None = None) -> Die:
    """Three results are each on two sides: on a triangle, two more numerals show beside the answer."""
    faces = 2 * results if results == 3 else results
    radius = radius or max(_RADIUS_MM, faces * _RADIUS_MM / MAX_READABLE)
    half_width = np.sin(np.pi / faces)
    shares = {
        "length": _LENGTH,
        "tip": _TIP * np.cos(np.pi / faces),
        "hollow": min(_HOLLOW, 0.6 * half_width) * (faces > _MAX_FLAT_SIDES),
        "groove": min(_GROOVE, half_width / 5),
        "well": _WELL * (faces >= _MIN_WELL_SIDES),
    }
    die = barrel(faces, radius, **{name: float(f"{radius * share:.3g}") for name, share in shares.items()})
    if faces == results:
        return die
    return replace(with_outcomes(die, results), parameters={**die.parameters, "outcomes": results})


FAMILY = Family(
    "barrel",
    barrel,
    lengths=("tip", "hollow", "groove", "well"),
    start=_start,
    title="Barrel",
    suits=range(3, MAX_READABLE + 1),
    unevenness_mm=0.006,  # its ridges bend by microns. This was set on built prints of the d7, d9 and d11.
)
