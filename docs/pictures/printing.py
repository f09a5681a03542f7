"""Draws plate.png and fins.png from the 3MF files that `plate` and `export` write."""

import tempfile
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image

import fairdice as fd
from fairdice.report.overhead import nearest_triangles

COLOURS = {
    "body": (38, 110, 168),
    "numerals": (255, 250, 236),
    "fins": (235, 150, 60),
    "bumpers": (120, 190, 120),
}
BED = (225, 225, 222)
LAMP = np.array([-0.45, 0.55, 0.7])


def parts_in(path):
    """Each part's triangles (n, 3, 3) and colour."""
    for name, mesh in trimesh.load_scene(path).geometry.items():
        yield mesh.triangles, COLOURS.get(name.split("_")[0], COLOURS["body"])


def picture(parts, above, turn, pixels):
    """Seen from `above` degrees over the bed, and `turn` degrees round it."""
    view = trimesh.transformations.euler_matrix(np.radians(turn), 0, np.radians(above - 90), "szyx")[:3, :3]
    triangles = np.vstack([each for each, _ in parts]) @ view.T
    colours = np.vstack([np.tile(colour, (len(each), 1)) for each, colour in parts])
    normals = trimesh.util.unitize(trimesh.triangles.cross(triangles))
    facing = normals[:, 2] > 0
    shades = colours[facing] * (0.6 + 0.45 * (normals[facing] @ LAMP).clip(0, 1))[:, None]
    points = triangles[facing] * [1, -1, 1]
    points -= points.min(axis=(0, 1))
    points *= 2 * pixels / points[..., :2].max()
    width, height = np.ceil(points[..., :2].max(axis=(0, 1))).astype(int)
    seen = nearest_triangles(points, 2 * pixels)[0][:height, :width]
    image = Image.fromarray(np.vstack([shades.clip(0, 255), [255] * 3]).astype(np.uint8)[seen])
    return image.reduce(2)


def bed(width, depth):
    return trimesh.creation.box(bounds=[[0, 0, -1], [width, depth, 0]]).triangles, BED


if __name__ == "__main__":
    here = Path(__file__).parent
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "dice.3mf")
        fd.plate(["polyhedral", "d7"], path, bed="250x40", slicer="cura")
        picture([*parts_in(path), bed(250, 40)], 22, 0, 1000).save(here / "plate.png", optimize=True)
        pair = []
        for shift, bumpers in ((0, False), (32, True)):
            fd.export("d20", path, bumpers=bumpers, slicer="cura")
            pair += [(triangles + np.array([shift, 0, 0]), colour) for triangles, colour in parts_in(path)]
        picture(pair, 4, 0, 700).save(here / "fins.png", optimize=True)
