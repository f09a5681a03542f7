"""Where plastic stands out from a print: seams, the stubs of fins and the first layer's flare.

Points are in mm, in the die's frame. A mark counts only if the table can touch it.
"""

import math

import numpy as np

from fairdice.printing.pose import Pose
from fairdice.printing.printers import Errors, Range
from fairdice.shapes.hull import Floats, farthest, on_sphere, spiral_points

_MAX_LAYERS = 150
# PrusaSlicer 2.5 puts an aligned seam in a concave corner that turns by this much, sooner than on any ridge.
_HIDING = np.radians(45)
# The cosines of a face's slope from which its numeral begins to leave loops, and from which it always does.
# So it was in a sliced d4, d8, d10 and d20.
_LOOPS = (0.1, 0.75)
_GOLDEN_ANGLE = np.pi * (3 - 5**0.5)


def exposed_marks(
    pose: Pose, errors: Errors, prints: int, seed: int
) -> tuple[list[Floats], dict[str, float]]:
    """The tips (n, 3) of each print's marks, of the kinds that can lift a face or lie on a round die.

    Also each such kind's part in lifting the die unevenly; their squares sum to 1.
    """
    random, die, blank = np.random.default_rng(seed), pose.die, pose.blank
    sideways = on_sphere(np.arange(8) * np.pi / 4) @ pose.turn

    def standing_out(places: list[Floats], span: Range, ways: Floats) -> list[Floats]:
        sizes = np.interp(random.permutation(prints) + 0.5, [0, prints], span)
        return [(own[:, None] + size * ways).reshape(-1, 3) for own, size in zip(places, sizes, strict=True)]

    marks = {}
    if any(errors.seam_mm):
        marks["seams"] = standing_out(_seams(pose, errors.layer_mm, prints, random), errors.seam_mm, sideways)
    if pose.fins and any(errors.stub_mm):
        tops = [(top - pose.placing[:, 3]) @ pose.turn for top in pose.tops]
        each_fin = [standing_out([top] * prints, errors.stub_mm, pose.down[None]) for top in tops]
        marks["stubs"] = [np.vstack(own) for own in zip(*each_fin, strict=True)]
    if not pose.fins and any(errors.flare_mm):
        on_bed = blank.vertices[pose.heights < 1e-3 * pose.heights.max()]
        marks["flare"] = standing_out([on_bed] * prints, errors.flare_mm, sideways)
    directions = np.vstack([die.normals, spiral_points(100 * bool(die.hull.arcs))])
    plain, lifts = (blank.vertices @ directions.T).max(axis=0), {}
    for kind, own in marks.items():
        above = np.array([(tips @ directions.T).max(axis=0) - plain for tips in own]).clip(0)
        if above.max() > 1e-3:
            lifts[kind] = float(above.std()) + 1e-9
    tips = [np.vstack(own) for own in zip(*(marks[kind] for kind in lifts), strict=True)]
    return tips, {kind: lift / math.hypot(*lifts.values()) for kind, lift in lifts.items()}


def _seams(pose: Pose, layer: float, prints: int, random: np.random.Generator) -> list[Floats]:
    """Each print has them on a side of its own: in each layer the outermost point, or a groove's floor."""
    blank, top = pose.solid, pose.heights.max()
    one, other = np.cross(blank.face_normals[blank.face_adjacency.T], pose.down)
    turns = np.arctan2(np.abs(np.cross(one, other) @ pose.down), (one * other).sum(axis=1))
    ends, hiding = blank.face_adjacency_edges, ~blank.face_adjacency_convex & (turns > _HIDING)
    low, high = ((pose.blank.vertices @ pose.down).max() - blank.vertices @ pose.down)[ends].T
    sides = on_sphere(_GOLDEN_ANGLE * (np.arange(prints) + 0.1)) @ pose.turn
    layer, seams = max(layer, top / _MAX_LAYERS), []
    for level in np.arange(layer / 2, top, layer):
        crossed = (low < level) != (high < level)
        crossed &= hiding if (crossed & hiding).any() else True
        if crossed.any():
            start, end = blank.vertices[ends[crossed].T]
            points = start + ((level - low[crossed]) / (high - low)[crossed])[:, None] * (end - start)
            seams.append(points[farthest(points, sides)])
    return [np.vstack([own, *_in_numerals(pose, random)]) for own in np.swapaxes(seams, 0, 1)]


def _in_numerals(pose: Pose, random: np.random.Generator) -> list[Floats]:
    """On a sloping face, a numeral leaves thin walls and small loops, and each has a seam of its own.

    Level cuts leave none, unless those of two faces meet behind an acute edge.
    """
    die, seams = pose.die, []
    is_acute = np.sort(die.normals @ die.normals.T)[:, -2].max() < -0.1
    for flat in die.flats if die.lettering is not None and not die.hull.arcs else ():
        if random.uniform(*_LOOPS) < abs(flat.normal @ pose.down) and (
            is_acute or not pose.levels(flat.normal)
        ):
            point = 0.7 * flat.outline.mean(axis=0) + 0.3 * random.choice(flat.outline)
            sunk = min((pose.blank.vertices @ flat.normal).max() - point @ flat.normal, 0)
            seams.append(pose.scale * point + sunk * flat.normal)
    return seams
