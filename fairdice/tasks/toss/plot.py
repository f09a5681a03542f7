"""Each result as it is seen from above: its picture, and its region of the die's surface."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import compress
from operator import add
from textwrap import wrap
from typing import TYPE_CHECKING

import numpy as np
from trimesh import Trimesh
from trimesh.intersections import slice_faces_plane

from fairdice.errors import InputError
from fairdice.report.blocks import tagged_solid
from fairdice.report.decimals import with_interval
from fairdice.report.document import Pictures, Solid
from fairdice.report.overhead import overhead_views, png_bytes
from fairdice.runs.measure import Measurement
from fairdice.shapes.die import Die
from fairdice.stats.intervals import wilson
from fairdice.tasks.toss.phrases import faces_in_order, result_names

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from PIL.Image import Image

    from fairdice.printing.engrave import Engraved

_MAX_PICTURES = 200
_PIXELS = (240, 160)  # for a few faces, and for many
_FEW = 30
_TILE_INCHES = 2.0
_MAX_NEIGHBOURS = 32  # of a face, whose regions may border its own
_ROUND_WAYS = 24  # in which a round side is taken to lie


@dataclass(frozen=True, eq=False)
class Views:
    solid: Solid  # for the report to turn
    tiles: list[tuple[str, str, "Image"]]  # a result's name, its share and its picture
    caption: str

    def block(self) -> Pictures:
        return Pictures([(name, share, png_bytes(image)) for name, share, image in self.tiles], self.caption)


def views_of(measured: Measurement) -> Views:
    die, tally, names = measured.die, measured.tally, result_names(measured.die)
    engraved, faces = _engraved(die), faces_in_order(die)[:_MAX_PICTURES]
    solid = tagged_solid(die.relabelled(names))
    if engraved and die.lettering:
        solid = Solid(engraved.body, engraved.numerals)
    mesh, is_inlaid = engraved.body if engraved else solid.body, len(die.parts) > 1 and not engraved
    parts = list(die.parts.values()) if is_inlaid else [(np.asarray(mesh.vertices), np.asarray(mesh.faces))]
    uprights = [_upright(engraved, face) if engraved else None for face in faces]
    images = overhead_views(parts, die.normals[faces], uprights, _PIXELS[len(faces) > _FEW])
    shares = [with_interval(wilson(tally.counts[face], tally.tosses)) for face in faces]
    which = "Each result" if len(faces) == len(names) else f"Each of the first {len(faces)} results"
    caption = f"{which} as seen from above, with its share of the tosses."
    if not die.is_named:
        caption += " The letters are ours: read the engraving, and give it to --labels in this order."
    elif engraved and not die.lettering:
        caption += " It was tossed blank; the numerals are as `export` would cut them."
    return Views(solid, list(zip([names[face] for face in faces], shares, images, strict=True)), caption)


def views_figure(views: Views, footnote: str) -> "Figure":
    from matplotlib.figure import Figure

    count = len(views.tiles)
    columns = max(3, math.ceil(count / max(1, round(math.sqrt(count / 1.6)))))
    rows = math.ceil(count / columns)
    words = [line for part in (views.caption, *footnote.splitlines()) for line in wrap(part, 28 * columns)]
    size = _TILE_INCHES * columns, 1.2 * _TILE_INCHES * rows + 0.17 * len(words)
    figure = Figure(size, layout="constrained")
    for place, (name, share, image) in enumerate(views.tiles, 1):
        axes = figure.add_subplot(rows, columns, place, xticks=[], yticks=[], frame_on=False)
        axes.imshow(image)
        axes.set_title(name, weight="bold", parse_math=False)
        axes.set_xlabel(share, size=8.5)
    figure.supxlabel("\n".join(words), x=0.01, ha="left", size=8.5, parse_math=False)
    return figure


def top_regions(die: Die, mesh: Trimesh) -> list[Trimesh]:
    """For each face, the part of `mesh` that is nearest the top while that face is down."""
    centre, (ups, faces) = die.mass.centre, _ways_up(die)
    # A point's product with one of these is its height over the centre, as a share of the top's.
    gauges = ups / die.hull.reach(ups, centre)[:, None]
    vertices, triangles = np.asarray(mesh.vertices), np.asarray(mesh.faces)
    blocks = np.array_split(vertices - centre, len(vertices) // 10_000 + 1)
    owners = np.concatenate([(block @ gauges.T).argmax(axis=1) for block in blocks])[triangles]
    is_whole = (owners == owners[:, :1]).all(axis=1)
    shared = vertices[triangles[~is_whole]].reshape(-1, 3)
    regions = []
    for way, gauge in enumerate(gauges):
        points, pieces = shared, np.arange(len(shared)).reshape(-1, 3)
        for other in np.argsort(-ups @ ups[way])[1 : None if faces[way] in die.ends else _MAX_NEIGHBOURS + 1]:
            if len(pieces):
                points, pieces, _ = slice_faces_plane(points, pieces, gauge - gauges[other], centre)
        whole = triangles[is_whole & (owners[:, 0] == way)]
        region = Trimesh(
            np.vstack([vertices, points]), np.vstack([whole, pieces + len(vertices)]), process=False
        )
        region.remove_unreferenced_vertices()
        regions.append(region)
    return [reduce(add, compress(regions, faces == face)) for face in range(len(die.faces))]


def _ways_up(die: Die) -> tuple[np.ndarray, np.ndarray]:
    """Directions that are up while it rests, and the face that is then down. A round side has many."""
    ways = [(-normal, face) for face, normal in enumerate(die.normals) if face not in die.sectors]
    for face in die.sectors:
        count, (x, y, _) = math.ceil(_ROUND_WAYS / len(die.sectors)), -die.normals[face]
        turns = math.atan2(y, x) + ((np.arange(count) + 0.5) / count - 0.5) * 2 * np.pi / len(die.sectors)
        ways += [(np.array([np.cos(turn), np.sin(turn), 0]), face) for turn in turns]
    return np.array([up for up, _ in ways]), np.array([face for _, face in ways])


def _engraved(die: Die) -> "Engraved | None":
    """A mesh shows its own engraving. Any other die shows the one that it has, or would get."""
    if die.is_mesh and die.lettering is None:
        return None
    from fairdice.printing.engrave import engrave
    from fairdice.printing.lettering import Lettering

    with suppress(InputError):  # no room for labels, or a saved die's font is gone
        return engrave(die, Lettering.from_record(die.lettering) if die.lettering else None).checked()
    return None


def _upright(engraved: "Engraved", face: int) -> np.ndarray | None:
    up = -engraved.die.faces[face].normal
    own = [cut for cut in engraved.cuts if cut.face == face]
    cut = max(own, key=lambda cut: round(cut.height * (cut.surface.axes[2] @ up), 6), default=None)
    return cut.upright @ cut.surface.axes[:2] if cut else None
