"""Regions for one numeral at the very top of the die, across whatever creases lie there.

Such a numeral is cut straight down, as the die lies, so that from above it is not distorted.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from fairdice.printing import polygons
from fairdice.printing.regions import WALL_MM, Region, Surface, margin_for
from fairdice.printing.tops import gaps_between, has_flat_tops, is_ball_like, top_places
from fairdice.shapes.builders.barrel import waist_of
from fairdice.shapes.die import NO_FACE, Die
from fairdice.shapes.hull import Floats, plane_axes, unit_vectors

_STEEPEST = np.radians(56)  # on a steeper top, such as a d4's or a d5's, numerals stand on its sides
# How far a numeral moves from the middle towards the highest point, as a share of the angle to the next.
# On a sphere, that point is often the far rim of a nearly level flat, where the eye does not look.
_MAX_STRAY, _MAX_STRAY_ON_A_SPHERE = 0.2, 0.1
_TALLEST = 0.58  # of the die's radius
_CIRCLE = np.column_stack([f(np.arange(16) * np.pi / 8) for f in (np.cos, np.sin)])
_TALLEST_ON_A_RIDGE = 0.75  # of the distance from the axis to a side
_MIDDLE_PART = 0.38  # of a steep ridge's length, kept for the numeral across it
_MIN_STEEP_LENGTH = 0.7  # of the radius
_SMALL_COPY = 0.4  # of the radius
_MIN_SIDES_TO_ZIGZAG = 7
_ZIGZAG = 1.0  # of half a side's width, each way: any farther, and a neighbour is nearly as central


@dataclass(frozen=True, eq=False)
class Crown(Surface):
    """A level plane through a point on top of the die, and the flats and the ball that lie about it."""

    planes: Floats = field(default_factory=lambda: np.empty((0, 3)))  # rows (a, b, c): height c - ax - by
    ball_centre: Floats = field(default_factory=lambda: np.zeros(3))  # in its own axes

    def heights(self, points: Floats) -> Floats:
        heights = (self.planes[:, 2] - points @ self.planes[:, :2].T).min(axis=1, initial=np.inf)
        if not self.is_ball:
            return heights
        across = ((points - self.ball_centre[:2]) ** 2).sum(axis=1)
        return np.minimum(heights, self.ball_centre[2] + np.sqrt((self.radius**2 - across).clip(0)))

    def squareness(self, points: Floats) -> float:
        step = 1e-4
        slopes = [(self.heights(points + step * axis) - self.heights(points)) / step for axis in np.eye(2)]
        return float(1 / np.sqrt(1 + np.quantile(np.square(slopes).sum(axis=0), 0.99)))


def ball_regions(die: Die, depth: float) -> list[Region]:
    """A disc on top for each face of a sphere or a Voronoi die. None if its tops are flat or steep."""
    ups, centre = -die.normals, die.mass.centre
    if not is_ball_like(die) or len(ups) < 4 or has_flat_tops(die) or _steepest_top(die) > _STEEPEST:
        return []
    highest = unit_vectors(top_places(die) - centre)
    strays = np.linalg.norm(highest - ups, axis=1)
    most = _MAX_STRAY_ON_A_SPHERE if die.hull.ball_radius else _MAX_STRAY
    shares = np.minimum(1, most * gaps_between(ups) / (strays + 1e-12))
    directions = unit_vectors(ups + shares[:, None] * (highest - ups))
    places = directions * _distances(die, directions)[:, None]
    tallest = _TALLEST * (0.75 * die.mass.volume / np.pi) ** (1 / 3)
    regions = []
    for face, up in enumerate(ups):
        surface = _crown(die, centre + places[face], np.vstack([plane_axes(up), up]))
        # Each cut stays on its own side of the plane halfway to each other one, down to its floor.
        others = np.delete(directions, face, axis=0)
        others = others[np.argsort(-others @ directions[face])[: max(3, min(8, len(others) // 2))]]
        halfway = unit_vectors(others + directions[face])
        floors = centre + halfway * (_distances(die, halfway) - depth)[:, None]
        radius = np.linalg.norm(surface.flattened(floors), axis=1).min() - WALL_MM / 2
        corners = radius * _CIRCLE[: len(_CIRCLE) * int(radius > 0)]
        regions.append(_region(face, surface, corners, tallest, np.zeros(2)))
    return regions


def ridge_regions(die: Die, faces: list[int], depth: float) -> list[Region]:
    """A strip along the top edge for each side of an odd prism or barrel. None if its edges are too sharp.

    Where the sides are many, the labels zigzag along the length, so that they do not run together.
    """
    half_step = np.pi / len(faces)
    steep = half_step > _STEEPEST
    sides = _sides(die)
    if not sides or (steep and not is_long_and_steep(die)) or len(faces) % 2 == 0:
        return []
    apothem, half_length = sides.apothem, sides.half_length
    half_length -= max(margin_for(half_length), depth + WALL_MM - die.hull.rounding if die.ends else 0)
    half_width = (apothem - depth) * np.sin(half_step) - WALL_MM / 2
    tallest = _TALLEST_ON_A_RIDGE * apothem
    if steep:
        half_length, tallest = _MIDDLE_PART * sides.half_length - WALL_MM, 2 * apothem
        half_width = (apothem - depth * np.cos(half_step)) * np.sin(half_step) - WALL_MM
    corners = polygons.box(np.array([half_length, half_width]))[: 4 * int(min(half_length, half_width) > 0)]
    swing = _ZIGZAG * apothem * np.tan(half_step) if len(faces) >= _MIN_SIDES_TO_ZIGZAG else 0
    regions = []
    for place, face in enumerate(faces):
        up = -die.faces[face].normal
        surface = _crown(die, up * apothem / np.cos(half_step), _along_z(up))
        anchor = np.array([swing * (-1) ** place if place else 0, 0])  # the odd one out stays in the middle
        regions.append(_region(face, surface, corners, tallest, anchor))
    return regions


def fluted_regions(die: Die, depth: float) -> list[Region]:
    """The flats of a fluted barrel's waist. They are in single file, so the result is in the very middle."""
    if not (waist := waist_of(die)):
        return []
    apothem, half_length, half_width = waist
    half_width = min(half_width, (apothem - depth) * np.tan(np.pi / len(die.faces)) - WALL_MM / 2)
    corners = polygons.box(np.array([half_length - margin_for(half_length), half_width]))[
        : 4 * int(half_width > 0)
    ]
    surfaces = [Crown(apothem * up, _along_z(up), planes=np.zeros((1, 3))) for up in -die.normals]
    tallest = _TALLEST_ON_A_RIDGE * apothem
    return [_region(face, surface, corners, tallest, np.zeros(2)) for face, surface in enumerate(surfaces)]


def is_long_and_steep(die: Die) -> bool:
    """Whether it has three sides, and the length for a numeral on the top edge with copies beside it."""
    sides = _sides(die)
    return bool(sides and sides.number == 3 and 2 * sides.half_length >= _MIN_STEEP_LENGTH * sides.radius)


def towards_the_ends(die: Die, regions: list[Region]) -> list[Region]:
    """Small copies on the slopes, clear of the middle: from a seat, half of a steep ridge is out of sight."""
    sides, moved = _sides(die), []
    assert sides
    start = _MIDDLE_PART * sides.half_length
    for region in regions:
        surface = region.surface
        end = np.sign(np.cross(surface.axes[2], die.faces[region.face].normal)[2]) * np.array([[0, 0, 1.0]])
        corners = polygons.clipped(region.corners, surface.half_planes(-end, np.array([-start])))
        anchor = surface.flattened(sides.radius * -die.faces[region.face].normal + 2 * start * end[0])
        moved.append(replace(region, corners=corners, anchor=anchor, tallest=_SMALL_COPY * sides.radius))
    return moved


def zigzagged(die: Die, regions: list[Region]) -> list[Region]:
    """The top faces of a many-sided prism, with labels that run along its length and zigzag as on a ridge."""
    sides = _sides(die)
    if not sides or not die.ends or sides.number < _MIN_SIDES_TO_ZIGZAG:
        return regions
    swing = _ZIGZAG * sides.radius * np.sin(np.pi / sides.number)

    def moved(region: Region) -> Region:
        x, y = along = region.surface.axes[:2, 2]
        anchor = along * swing * (-1) ** region.face
        return replace(region, uprights=np.array([[-y, x]]), preferences=np.ones(1), anchor=anchor)

    return [region if region.face in die.ends else moved(region) for region in regions]


class _Sides(NamedTuple):
    """The flat sides of a prism or a barrel, in mm."""

    number: int
    apothem: float
    radius: float
    half_length: float


def _sides(die: Die) -> _Sides | None:
    """None unless they are alike and evenly spaced about z."""
    flats = [flat for flat in die.flats if flat.face != NO_FACE and die.faces[flat.face].kind == "side"]
    normals = np.reshape([flat.normal for flat in flats], (-1, 3))
    apothems = [flat.outline[0] @ flat.normal for flat in flats]
    if len(flats) < 3 or max(*np.abs(normals[:, 2]), np.ptp(apothems), np.ptp(gaps_between(normals))) > 1e-6:
        return None
    radius = apothems[0] / np.cos(np.pi / len(flats))
    return _Sides(len(flats), apothems[0], radius, flats[0].outline[:, 2].max())


def _along_z(up: Floats) -> Floats:
    return np.array([[0, 0, 1], np.cross(up, [0, 0, 1]), up])


def _region(face: int, surface: Crown, corners: Floats, tallest: float, anchor: Floats) -> Region:
    return Region(face, "at the top", surface, corners, np.array([[0, 1.0]]), np.ones(1), tallest, anchor)


def _crown(die: Die, origin: Floats, axes: Floats) -> Crown:
    normals, offsets = _planes(die)
    rises = normals @ axes[2]
    upper = rises > 1e-3
    planes = np.column_stack([normals @ axes[:2].T, offsets - normals @ origin])[upper] / rises[upper, None]
    radius = die.hull.ball_radius
    return Crown(origin, axes, radius or np.inf, bool(radius), planes, -axes @ origin)


def _planes(die: Die) -> tuple[Floats, Floats]:
    normals = np.array([flat.normal for flat in die.flats])
    return normals, np.array([flat.outline[0] @ flat.normal for flat in die.flats])


def _distances(die: Die, directions: Floats) -> Floats:
    """From the centre of mass to the surface, along each unit direction."""
    (normals, offsets), centre = _planes(die), die.mass.centre
    distances = ((offsets - normals @ centre) / (directions @ normals.T).clip(1e-9)).min(axis=1)
    if not die.hull.ball_radius:
        return distances
    ahead = directions @ centre
    return np.minimum(distances, np.sqrt(ahead**2 + die.hull.ball_radius**2 - centre @ centre) - ahead)


def _steepest_top(die: Die) -> float:
    """The greatest slope (rad) of the surface straight above the centre of mass, whichever face is down."""
    normals, offsets = _planes(die)
    ups = -die.normals
    levelness = ups @ normals.T
    distances = (offsets - normals @ die.mass.centre) / levelness.clip(1e-9)
    on_flat = distances.min(axis=1) <= _distances(die, ups) + 1e-9
    cosines = levelness[np.arange(len(ups)), distances.argmin(axis=1)]
    return float(np.arccos(cosines[on_flat].min(initial=1).clip(-1, 1)))
