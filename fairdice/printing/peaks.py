"""Regions for the faces that put an edge, a point or a round patch on top."""

from collections import Counter

import numpy as np

from fairdice.printing import polygons
from fairdice.printing.regions import Panel, Region, ball_region, best_uprights, side_region
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats

Claims = dict[Panel, list[int]]  # the faces whose labels share each flat

_SMALLEST_COPY = 0.6  # beside the label's largest copy
_NEAR_THE_TOP = 0.03  # of the height above the centre of mass
_SQUEEZED = 0.7  # beside the usual label


def peak_regions(
    die: Die, faces: list[int], flats: list[Panel], half_size: Floats, depth: float
) -> list[Region]:
    """For each face, the round patch on top or else the flats that meet there."""
    lofts = die.hull.reach(-die.normals[faces], die.mass.centre)
    claims = {panel: _tops_touched(die, faces, lofts, panel) for panel in flats}
    regions = _shared_out(die, claims)
    if die.hull.ball_radius:
        regions += [region for face in faces if (region := ball_region(die, face, depth)).is_usable]
    heights = dict(zip(regions, best_uprights(regions, half_size)[1], strict=True))
    best = {
        face: max((heights[region] for region in regions if region.face == face), default=0) for face in faces
    }
    large = [region for region in regions if heights[region] >= _SMALLEST_COPY * best[region.face]]
    patches = [region for region in large if region.place == "round"]
    squeezed = {face for face in faces if best[face] < _SQUEEZED * np.quantile(list(best.values()), 0.75)}
    wanted = {panel.surface for panel, own in claims.items() if squeezed.intersection(own)}
    copies = Counter(region.face for region in large)
    wanted |= {region.surface for region in large if copies[region.face] == 1}
    # Share the flats out again, without small copies, or spare ones beside a squeezed or a lone label.
    users: dict[object, list[int]] = {}
    for face in sorted(set(faces) - {region.face for region in patches}):
        own = [region.surface for region in large if region.face == face]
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


def _shared_out(die: Die, claims: Claims) -> list[Region]:
    """Each point of a flat goes to the claimant that brings it most nearly above the centre of mass."""
    ups, regions = -die.normals, []
    for panel, faces in claims.items():
        for face in faces:
            towards_rivals = ups[[rival for rival in faces if rival != face]] - ups[face]
            half_planes = panel.surface.half_planes(towards_rivals, towards_rivals @ die.mass.centre)
            half_planes = polygons.moved_in(
                half_planes, 0.6 * panel.margin * np.linalg.norm(half_planes[:, :2], axis=1)
            )
            regions.append(side_region(die, face, panel, polygons.clipped(panel.corners, half_planes)))
    return [region for region in regions if region.is_usable]
