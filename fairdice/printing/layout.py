"""Where each label goes, so that it is read from above while its face is on the table."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from fairdice.printing import polygons
from fairdice.printing.cuts import Cut
from fairdice.printing.fitting import best_uprights, box_reach, centre_in, largest_heights, turned
from fairdice.printing.glyphs import Glyph, line
from fairdice.printing.peaks import peak_rooms
from fairdice.printing.rooms import (
    Panel,
    Room,
    coin_side,
    panels,
    sector_rooms,
    top_room,
)
from fairdice.printing.tops import top_flat_choices
from fairdice.shapes.die import NO_FACE, ROLL_AGAIN, Die
from fairdice.shapes.hull import Floats

_SPARE_DEPTH = 1.25  # every cut has room to go this many times as deep, for evening
_SNUG = 0.98  # of the largest size that fits
_GREATEST_RATIO = 2.8  # of the heights of two groups of labels
_MISREAD_COST = 0.1
_WORTH_SHARING = 1.4  # times the smallest label's height
_DIVIDER_MM = 0.5


def written_faces(die: Die) -> list[int]:
    """All but a coin's edge that means "roll again", which needs no saying."""
    bare = die.sectors if len(die.sectors) == 1 else ()
    return [face for face, label in enumerate(die.labels) if not (face in bare and label == ROLL_AGAIN)]


def lay_out(die: Die, glyphs: Mapping[int, Glyph], depth: float) -> list[Cut]:
    """The cuts for each face's glyph, all `depth` mm deep. A face for which there is no room gets none."""
    die = replace(die, flats=tuple(flat for flat in die.flats if flat.face != NO_FACE))
    flats = panels(die, _SPARE_DEPTH * depth)
    # A leaning top face is easiest to read with one label, but not if that squeezes the labels beside it.
    best, best_score = list[Cut](), -1.0
    for tops in dict.fromkeys(map(tuple, top_flat_choices(die))):
        cuts = _cuts(die, glyphs, depth, flats, tops)
        score = least_height(cuts, glyphs) * (_MISREAD_COST if misread_faces(die, cuts) else 1)
        if score > _WORTH_SHARING * best_score:
            best, best_score = cuts, score
        if _WORTH_SHARING**2 * best_score > max((cut.height for cut in best), default=0):
            break
    return best


def misread_faces(die: Die, cuts: Iterable[Cut]) -> list[int]:
    """The faces that, when down, bring another result's label higher than their own."""
    written = [(cut.face, cut.position) for cut in cuts if cut.face is not None]
    owners, labels = [face for face, _ in written], die.labels
    heights = -die.normals @ np.reshape([position for _, position in written], (-1, 3)).T
    return [face for face in sorted(set(owners)) if labels[owners[heights[face].argmax()]] != labels[face]]


def least_height(cuts: Iterable[Cut], faces: Iterable[int]) -> float:
    """The height of the smallest label, each taken at its largest copy: 0 if a face has none."""
    heights = {cut.face: cut.height for cut in sorted(cuts, key=lambda cut: cut.height)}
    return min(heights.get(face, 0) for face in faces)


def _cuts(
    die: Die, glyphs: Mapping[int, Glyph], depth: float, flats: list[Panel], tops: tuple[int | None, ...]
) -> list[Cut]:
    spare = _SPARE_DEPTH * depth
    dividers = _dividers(die, depth)
    rooms = [top_room(die, face, flats[top]) for face, top in enumerate(tops) if top is not None]
    for face in die.sectors:
        rooms += sector_rooms(die, face, spare, _DIVIDER_MM if dividers else 0)
    topless = [face for face, top in enumerate(tops) if top is None and face not in die.sectors]
    if topless:
        free = [panel for index, panel in enumerate(flats) if index not in tops]
        rooms += peak_rooms(die, topless, free, _typical_size(glyphs.values()), spare)
    groups: dict[str, list[Room]] = {}
    for room in rooms:
        if room.face in glyphs and room.is_usable:
            groups.setdefault(f"{die.faces[room.face].kind} {room.place}", []).append(room)
    cuts = _in_proportion(groups, glyphs, depth)
    by_surface = {panel.surface: panel for panel in flats}
    return [_with_depth_limit(cut, by_surface.get(cut.surface)) for cut in cuts] + dividers


def _in_proportion(groups: dict[str, list[Room]], glyphs: Mapping[int, Glyph], depth: float) -> list[Cut]:
    """Fit each group, then shrink any whose labels dwarf another's: no depths could even those out."""
    by_ink = _lie_in_a_plane([room for rooms in groups.values() for room in rooms])
    fitted = {name: _fitted(name, rooms, glyphs, depth, by_ink) for name, rooms in groups.items()}
    heights = {name: max(cut.height for cut in cuts) for name, cuts in fitted.items()}
    for name, height in heights.items():
        tallest = max(_GREATEST_RATIO * min(heights.values()), 0.4 * height)
        if tallest < height:
            rooms = [replace(room, tallest=min(room.tallest, tallest / _SNUG)) for room in groups[name]]
            fitted[name] = _fitted(name, rooms, glyphs, depth, by_ink)
    return [cut for cuts in fitted.values() for cut in cuts]


def _fitted(
    group: str, rooms: list[Room], glyphs: Mapping[int, Glyph], depth: float, by_ink: bool
) -> list[Cut]:
    """Labels of one size, but for the few that are as large as fits."""
    own = [glyphs[room.face] for room in rooms]
    typical = _typical_size(own)
    uprights, typical_heights = best_uprights(rooms, typical)
    largest = largest_heights([(r, u, g.half_size) for r, u, g in zip(rooms, uprights, own, strict=True)])
    usual = max(np.quantile(largest, 0.25, method="lower"), 0.7 * np.quantile(largest, 0.75))
    cuts = []
    for room, upright, glyph, most, typical_most in zip(
        rooms, uprights, own, largest, typical_heights, strict=True
    ):
        height, anchor = _SNUG * min(most, usual), room.anchor
        if anchor is None:  # where a typical label would be, so that wide and narrow ones line up
            box = _SNUG * min(typical_most, usual) * typical
            anchor = centre_in(room, upright, box, polygons.centroid(room.corners))
        if by_ink:
            anchor = anchor - height * np.average(glyph.points, axis=0, weights=glyph.areas) @ turned(upright)
        centre = centre_in(room, upright, height * glyph.half_size, anchor)
        cuts.append(Cut(room.face, group, glyph, room.surface, centre, upright, height, depth, depth))
    return cuts


def _lie_in_a_plane(rooms: list[Room]) -> bool:
    """Whether the large labels lie in one ring or on one axis: then no depths undo ink that is off centre."""
    pulls = np.reshape([polygons.inradius(room.corners) * room.surface.axes[2] for room in rooms], (-1, 3))
    spreads = np.linalg.eigvalsh(pulls.T @ pulls)
    return bool(spreads[0] < 0.1 * spreads[2])


def _typical_size(glyphs: Iterable[Glyph]) -> Floats:
    return np.quantile([glyph.half_size for glyph in glyphs], 0.75, axis=0)


def _with_depth_limit(cut: Cut, panel: Panel | None) -> Cut:
    if panel is None:
        return replace(cut, deepest=_SPARE_DEPTH * cut.depth)
    reach = box_reach(panel.walls, cut.upright, cut.height * cut.glyph.half_size)
    gaps = panel.walls[:, 2] - panel.walls[:, :2] @ cut.centre - reach
    return replace(cut, deepest=(gaps / panel.rates).min(initial=np.inf))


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
