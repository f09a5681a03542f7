"""What a viewer is sent: the report's scene, and from where to look at it."""

from pathlib import Path
from typing import Any

from trimesh import Trimesh, load_mesh

from fairdice.readers.dice.three_mf import read_three_mf
from fairdice.report.blocks import tagged_solid
from fairdice.report.document import Motion, Solid
from fairdice.report.html.scene import packed_mesh, scene
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.material import NUMERALS
from fairdice.shapes.mesh.parts import Part, joined
from fairdice.tasks.design.preview import Preview, preview
from fairdice.tasks.toss.regions import top_regions

Scene = dict[str, Any]

_FOR_COLOURS = {"lean": 0.6, "ambient": 0.35}  # more faces in view, and clearer edges
_OVER_A_BED = [[0, -0.45, 0.9], [0, 1, 0]]


def die_scene(shown: Preview, label: str | None = None, motion: Motion | None = None) -> Scene:
    """With `label`, or else its last result, in front."""
    front = [None if vector is None else vector.tolist() for vector in shown.front(label)]
    return {**scene(shown.solid, motion), "front": front}


def blank_scene(faces: int, shape: str) -> Scene:
    return scene(preview(faces, shape, blank=True).solid, None)


def regions_scene(die: Die) -> Scene:
    """A part and a tag for each face, in their order."""
    solid = tagged_solid(die)
    middle: Floats = solid.body.bounds.mean(axis=0)
    regions = enumerate(top_regions(die, solid.body))
    parts = {f"face {face}": packed_mesh(region, middle) for face, region in regions}
    return {**scene(solid, None), "parts": parts, **_FOR_COLOURS}


def plate_scene(path: Path) -> Scene:
    """From the file itself. Only a 3MF keeps the numerals apart."""
    if path.suffix == ".stl":
        solid = Solid(load_mesh(path))
    else:
        parts = [part for item in read_three_mf(path.read_bytes()).items for part in item]
        bodies, numerals = ([p for p in parts if (p.name == NUMERALS) == wanted] for wanted in (False, True))
        solid = Solid(_one_mesh(bodies), _one_mesh(numerals) if numerals else None)
    return {**scene(solid, None), "front": _OVER_A_BED, "lean": 0}


def _one_mesh(parts: list[Part]) -> Trimesh:
    return Trimesh(*joined(parts), process=False)
