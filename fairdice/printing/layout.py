"""Where each label goes, so that it is read from above while its face is on the table."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fairdice.printing import polygons
from fairdice.printing.cuts import Cut
from fairdice.printing.fitting import best_uprights, box_reach, centre_in, largest_heights
from fairdice.printing.glyphs import Glyph, line
from fairdice.printing.rooms import (
    Panel,
    Room,
    ball_room,
    coin_side,
    panels,
    sector_rooms,
    side_room,
    top_room,
)
from fairdice.printing.tops import top_flats, top_places
from fairdice.shapes.die import ROLL_AGAIN, Die
from fairdice.shapes.hull import Floats

_SPARE_DEPTH = 1.25  # every cut has room to go this many times as deep, for evening
_SMALLEST_COPY = 0.6  # beside the label's largest copy
_NEAR_THE_TOP = 0.03  # of the height above the centre of mass
_DIVIDER_MM = 0.5


def written_faces(die: Die) -> list[int]:
    """All but a coin's edge that means "roll again", which needs no saying."""
    bare = die.sectors if len(die.sectors) == 1 else ()
    return [face for face, label in enumerate(die.labels) if not (face in bare and label == ROLL_AGAIN)]


def lay_out(die: Die, glyphs: Mapping[int, Glyph], depth: float) -> list[Cut]:
    """The cuts for each face's glyph, all `depth` mm deep. A face for which there is no room gets none."""
    spare = _SPARE_DEPTH * depth
    flats, tops = panels(die, spare), top_flats(die)
    dividers = _dividers(die, depth)
    rooms = [top_room(face, flats[top]) for face, top in enumerate(tops) if top is not None]
    for face in die.sectors:
        rooms += sector_rooms(die, face, spare, _DIVIDER_MM if dividers else 0)
    topless = [face for face, top in enumerate(tops) if top is None and face not in die.sectors]
    if topless:
        free = [panel for index, panel in enumerate(flats) if index not in tops]
        rooms += _rooms_round_tops(die, topless, free, _typical_size(glyphs), spare)
    groups: dict[str, list[Room]] = {}
    for room in rooms:
        if room.face in glyphs and _is_usable(room):
            groups.setdefault(f"{die.faces[room.face].kind} {room.place}", []).append(room)
    cuts = [cut for name, group in groups.items() for cut in _fitted(name, group, glyphs, depth)]
    by_surface = {panel.surface: panel for panel in flats}
    return [_with_depth_limit(cut, by_surface.get(cut.surface)) for cut in cuts] + dividers


def _fitted(group: str, rooms: list[Room], glyphs: Mapping[int, Glyph], depth: float) -> list[Cut]:
    """Labels of one size, but for the widest quarter, which are as large as fits."""
    own = [glyphs[room.face] for room in rooms]
    uprights = best_uprights(rooms, _typical_size(dict(enumerate(own))))
    placed = list(zip(rooms, uprights, own, strict=True))
    largest = largest_heights([(room, upright, glyph.half_size) for room, upright, glyph in placed])
    heights = 0.98 * np.minimum(largest, np.quantile(largest, 0.25, method="lower"))
    cuts = []
    for (room, upright, glyph), height in zip(placed, heights, strict=True):
        centre = centre_in(room, upright, height * glyph.half_size)
        cuts.append(Cut(room.face, group, glyph, room.surface, centre, upright, height, depth, depth))
    return cuts


def _typical_size(glyphs: Mapping[int, Glyph]) -> Floats:
    return np.quantile([glyph.half_size for glyph in glyphs.values()] or [[0.5, 0.5]], 0.75, axis=0)


def _is_usable(room: Room) -> bool:
    return len(room.corners) > 0 and polygons.inradius(room.corners) > 1e-3 * room.tallest


def _with_depth_limit(cut: Cut, panel: Panel | None) -> Cut:
    if panel is None:
        return replace(cut, deepest=_SPARE_DEPTH * cut.depth)
    reach = box_reach(panel.walls, cut.upright, cut.height * cut.glyph.half_size)
    gaps = panel.walls[:, 2] - panel.walls[:, :2] @ cut.centre - reach
    return replace(cut, deepest=(gaps / panel.rates).min(initial=np.inf))


def _rooms_round_tops(
    die: Die, faces: list[int], flats: list[Panel], half_size: Floats, depth: float
) -> list[Room]:
    """For faces with an edge, a point or a round patch on top: that patch, or the flats that meet there."""
    lofts = die.hull.reach(-die.normals[faces], die.mass.centre)
    claims = [(panel, _tops_touched(die, faces, lofts, panel)) for panel in flats]
    tops = top_places(die)
    rooms = _shared_out(die, claims, tops)
    if die.hull.ball_radius:
        rooms += filter(_is_usable, (ball_room(die, face, depth) for face in faces))
    uprights = best_uprights(rooms, half_size) if rooms else []
    heights = largest_heights([(room, up, half_size) for room, up in zip(rooms, uprights, strict=True)])
    kept: list[Room] = []
    for face in faces:
        own = {room: height for room, height in zip(rooms, heights, strict=True) if room.face == face}
        large = [room for room, height in own.items() if height >= _SMALLEST_COPY * max(own.values())]
        kept += [room for room in large if room.place == "round"] or large
    # Share the flats out again, among only the labels that use them.
    claims = [(panel, [room.face for room in kept if room.surface is panel.surface]) for panel in flats]
    return _shared_out(die, claims, tops) + [room for room in kept if room.place == "round"]


def _tops_touched(die: Die, faces: list[int], lofts: Floats, panel: Panel) -> list[int]:
    """Those of the faces that put an edge or a corner of this flat on top, or nearly."""
    ups = -die.normals[faces]
    level = ups @ panel.surface.axes[2]
    highest = (ups @ (panel.surface.raised(panel.outline) - die.mass.centre).T).max(axis=1)
    near = highest + die.hull.rounding * (1 - level) > (1 - _NEAR_THE_TOP) * lofts
    return [face for face, touches in zip(faces, near & (level > 0.1), strict=True) if touches]


def _shared_out(die: Die, claims: list[tuple[Panel, list[int]]], tops: Floats) -> list[Room]:
    """Each point of a flat goes to the claimant that brings it nearest the top."""
    ups = -die.normals
    ceilings, rooms = die.hull.reach(ups, np.zeros(3)), []
    for panel, faces in claims:
        for face in faces:
            rivals = [rival for rival in faces if rival != face]
            fences = panel.surface.fences(ups[rivals] - ups[face], ceilings[rivals] - ceilings[face])
            fences = polygons.moved_in(fences, 0.6 * panel.margin * np.linalg.norm(fences[:, :2], axis=1))
            rooms.append(
                side_room(face, panel, polygons.clipped(panel.corners, fences), ups[face], tops[face])
            )
    return list(filter(_is_usable, rooms))


def _dividers(die: Die, depth: float) -> list[Cut]:
    """Lines between the sectors of a coin, which can stop anywhere. They leave the rims whole."""
    if len(die.sectors) < 2:
        return []
    half_step, cuts = np.pi / len(die.sectors), []
    for x, y, _ in die.normals[list(die.sectors)]:
        surface, half_length = coin_side(die, np.arctan2(-y, -x) + half_step)
        length = 1.6 * half_length
        if min(length, 2 * half_step * surface.radius) < 6 * _DIVIDER_MM:
            return []
        glyph = line(_DIVIDER_MM / length)
        cuts.append(Cut(None, "line", glyph, surface, np.zeros(2), np.array([0, 1.0]), length, depth, depth))
    return cuts
