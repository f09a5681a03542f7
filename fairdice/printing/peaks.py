"""Rooms for the faces that put an edge, a point or a round patch on top."""

from collections import Counter

import numpy as np

from fairdice.printing import polygons
from fairdice.printing.fitting import best_uprights
from fairdice.printing.rooms import Panel, Room, ball_room, side_room
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats

Claims = dict[Panel, list[int]]  # the faces whose labels share each flat

_SMALLEST_COPY = 0.6  # beside the label's largest copy
_NEAR_THE_TOP = 0.03  # of the height above the centre of mass
_SQUEEZED = 0.7  # beside the usual label


def peak_rooms(die: Die, faces: list[int], flats: list[Panel], half_size: Floats, depth: float) -> list[Room]:
    """For each face, the round patch on top or else the flats that meet there."""
    lofts = die.hull.reach(-die.normals[faces], die.mass.centre)
    claims = {panel: _tops_touched(die, faces, lofts, panel) for panel in flats}
    rooms = _shared_out(die, claims)
    if die.hull.ball_radius:
        rooms += [room for face in faces if (room := ball_room(die, face, depth)).is_usable]
    heights = dict(zip(rooms, best_uprights(rooms, half_size)[1], strict=True))
    best = {face: max((heights[room] for room in rooms if room.face == face), default=0) for face in faces}
    large = [room for room in rooms if heights[room] >= _SMALLEST_COPY * best[room.face]]
    patches = [room for room in large if room.place == "round"]
    squeezed = {face for face in faces if best[face] < _SQUEEZED * np.quantile(list(best.values()), 0.75)}
    wanted = {panel.surface for panel, own in claims.items() if squeezed.intersection(own)}
    copies = Counter(room.face for room in large)
    wanted |= {room.surface for room in large if copies[room.face] == 1}
    # Share the flats out again, without small copies, or spare ones beside a squeezed or a lone label.
    users: dict[object, list[int]] = {}
    for face in sorted(set(faces) - {room.face for room in patches}):
        own = [room.surface for room in large if room.face == face]
        own = own or [panel.surface for panel in flats if face in claims[panel]]
        for surface in own if face in squeezed else [s for s in own if s not in wanted] or own:
            users.setdefault(surface, []).append(face)
    return _shared_out(die, {panel: users.get(panel.surface, []) for panel in flats}) + patches


def _tops_touched(die: Die, faces: list[int], lofts: Floats, panel: Panel) -> list[int]:
    """Those of the faces that put an edge or a corner of this flat on top, or nearly."""
    ups = -die.normals[faces]
    level = ups @ panel.surface.axes[2]
    highest = (ups @ (panel.surface.raised(panel.outline) - die.mass.centre).T).max(axis=1)
    near = highest + die.hull.rounding * (1 - level) > (1 - _NEAR_THE_TOP) * lofts
    return [face for face, touches in zip(faces, near & (level > 0.1), strict=True) if touches]


def _shared_out(die: Die, claims: Claims) -> list[Room]:
    """Each point of a flat goes to the claimant that brings it most nearly above the centre of mass."""
    ups, rooms = -die.normals, []
    for panel, faces in claims.items():
        for face in faces:
            towards_rivals = ups[[rival for rival in faces if rival != face]] - ups[face]
            fences = panel.surface.fences(towards_rivals, towards_rivals @ die.mass.centre)
            fences = polygons.moved_in(fences, 0.6 * panel.margin * np.linalg.norm(fences[:, :2], axis=1))
            rooms.append(side_room(die, face, panel, polygons.clipped(panel.corners, fences)))
    return [room for room in rooms if room.is_usable]
