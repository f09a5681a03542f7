"""What the studio's page needs beside the commands: limits, choices, and scenes for its viewer."""

import functools
from pathlib import Path
from typing import Any

import numpy as np
from trimesh import Trimesh, load_mesh
from trimesh.creation import box

from fairdice.printing.fonts import MAX_FONT_BYTES
from fairdice.printing.plating.piece import Setup, prepared
from fairdice.printing.svg import MAX_SVG_BYTES
from fairdice.readers.dice import MAX_MESH_BYTES, MESH_SUFFIXES
from fairdice.readers.dice.text import read_die
from fairdice.readers.dice.three_mf import read_three_mf
from fairdice.readers.text import MAX_BYTES as MAX_BYTES
from fairdice.readers.widths import sharing_a_width
from fairdice.report.blocks import tagged_solid
from fairdice.report.decimals import with_interval
from fairdice.report.document import Motion, Solid
from fairdice.report.figures import figure_bytes
from fairdice.report.html.scene import packed_mesh, scene
from fairdice.sets.catalogue import published as published
from fairdice.shapes.die import Die, rising
from fairdice.shapes.material import NUMERALS
from fairdice.shapes.mesh.parts import Part, joined
from fairdice.tasks.design.preview import Preview
from fairdice.tasks.options.printing import setup_for
from fairdice.tasks.options.simulation import Simulation
from fairdice.tasks.options.style import Printing
from fairdice.tasks.toss.phrases import faces_in_order, result_names
from fairdice.tasks.toss.phrases import motion as tossed_once
from fairdice.tasks.toss.plot import top_regions
from fairdice.tasks.toss.request import TossRequest
from fairdice.tasks.toss.result import Tossed

Scene = dict[str, Any]  # the report's, and from where to look at it

# The most bytes for each suffix.
MESH_FILES = dict.fromkeys(MESH_SUFFIXES, MAX_MESH_BYTES)
FONT_FILES = dict.fromkeys((".ttf", ".otf", ".ttc", ".woff"), MAX_FONT_BYTES)
LOGO_FILES, PRINTER_FILES = {".svg": MAX_SVG_BYTES}, {".toml": MAX_BYTES}
USUAL_COLOURS = Setup.colours

_EVEN, _OFTEN, _SELDOM = np.array([(214, 216, 220), (214, 72, 40), (36, 104, 200)])
_PALEST = 0.3  # of the full colour: the least bias that is shown to be real must not look like none
_FULL_COLOUR = 0.1  # the least bias that has it: 1% must not look alarming
_FOR_COLOURS = {"lean": 0.6, "ambient": 0.35}  # more faces in view, and clearer edges
_OVER_A_BED, _BESIDE_A_DIE = [[0, -0.45, 0.9], [0, 1, 0]], [[0.3, -0.9, 0.25], [0, 0, 1]]
_CUT_MM = 0.15  # a surface that lies deeper than this is engraving; a hull may be rougher than its mesh
_MAX_PRODUCTS = 10**9  # of triangles and corners, in looking for cuts: a second's work


def die_scene(shown: Preview, label: str | None = None, motion: Motion | None = None) -> Scene:
    """With `label`, or else its last result, in front."""
    front = [None if vector is None else vector.tolist() for vector in shown.front(label)]
    return {**scene(shown.solid, motion), "front": front}


def usual_motion(die: Die, seed: int) -> Motion:
    usual = Simulation.of(TossRequest(die))
    return tossed_once(die, usual.table, usual.throw, seed)


def result_rows(tossed: Tossed) -> dict[str, Any]:
    """Each result's name, faces, bias and colour, in the order of `labels=`.

    With them come the die's scene, in which the worst is in front, and what it is made of.
    """
    die, biases, rows = tossed.die, tossed.bias.outcomes, []
    names, worst = result_names(die), max(biases, key=lambda label: abs(biases[label].value))
    for label in dict.fromkeys(die.labels[face] for face in faces_in_order(die)):
        if bias := biases.get(label):
            faces = [face for face, own in enumerate(die.labels) if own == label]
            # Grey unless the interval leaves out zero, so that noise is not taken for bias.
            is_off = (bias.low > 0 or bias.high < 0) and not tossed.fair_by_symmetry
            share = _PALEST + (1 - _PALEST) * abs(bias.value) / max(abs(biases[worst].value), _FULL_COLOUR)
            colour = _EVEN + is_off * share * ((_OFTEN if bias.value > 0 else _SELDOM) - _EVEN)
            rows.append(
                {"name": names[faces[0]], "faces": faces, "above": (-die.normals[faces[0]]).tolist()}
                | {"bias": with_interval(bias, signed=True), "colour": f"#{bytes(colour.astype('u1')).hex()}"}
            )
    return {
        "rows": rows,
        "scene": regions_scene(die) | {"front": [(-die.normals[die.labels.index(worst)]).tolist(), None]},
        "material": {"infill": 100 * die.material.infill, "shell": die.material.shell},
        "densities": {part: die.material.density(part) for part in die.parts if len(die.parts) > 1},
    }


@functools.lru_cache(8)
def widths_to_take(source: Path | str) -> tuple[list[str], bytes]:
    """The labels that share each width, such as 1/20, and a picture of how to take one."""
    from fairdice.tasks.measure.picture import what_to_measure

    die = read_die(source)
    pairs = {
        tuple(sorted({die.labels[face] for face in faces}, key=rising)) for faces in sharing_a_width(die)
    }
    names = ["/".join(pair) for pair in sorted(pairs, key=lambda pair: rising(pair[0]))]
    return names, figure_bytes(what_to_measure(die), "png")


def regions_scene(die: Die) -> Scene:
    """A part for each face, in their order, and then the cuts. Only a die with no cuts has tags."""
    solid = tagged_solid(die)
    body, is_cut = solid.body, _is_cut(die, solid.body)
    outside, cuts = (Trimesh(body.vertices, body.faces[which], process=False) for which in (~is_cut, is_cut))
    parts = {f"face {face}": region for face, region in enumerate(top_regions(die, outside))}
    if is_cut.any():
        solid, parts["cuts"] = Solid(body), cuts
    packed = {name: packed_mesh(part, body.bounds.mean(axis=0)) for name, part in parts.items()}
    return {**scene(solid, None), "parts": packed, **_FOR_COLOURS}


def _is_cut(die: Die, mesh: Trimesh) -> np.ndarray:
    """For each triangle, whether its plane lies well below the die's surface."""
    if len(mesh.faces) * len(die.hull.corners) > _MAX_PRODUCTS:
        return np.zeros(len(mesh.faces), bool)
    blocks = np.array_split(mesh.face_normals, len(mesh.faces) // 1000 + 1)
    reach = np.concatenate([die.hull.reach(normals, np.zeros(3)) for normals in blocks])
    depths, areas = reach - (mesh.face_normals * mesh.triangles_center).sum(axis=1), mesh.area_faces
    if areas[depths > _CUT_MM].sum() > mesh.area / 3:
        # Caps or ribs hold the surface off the hull. It is where each direction has its largest triangle.
        ways = np.unique(mesh.face_normals.round(2), axis=0, return_inverse=True)[1].ravel()
        order = np.argsort(-areas)
        largest = order[np.unique(ways[order], return_index=True)[1]]
        depths -= depths[largest][ways]
    return depths > _CUT_MM


def bed_scene(shown: Preview, request: Printing) -> Scene:
    """As it would be printed, with any fins."""
    piece = prepared(shown.engraved or shown.die, setup_for(request), in_parts=True)
    return _standing([Part(name, m.vertices, m.faces) for name, m in piece.parts.items()], _BESIDE_A_DIE)


def file_scene(path: Path) -> Scene:
    """What stands on the bed, from the file itself. Only a 3MF keeps the numerals apart."""
    if path.suffix == ".stl":
        mesh = load_mesh(path)
        return _standing([Part("", mesh.vertices, mesh.faces)], _OVER_A_BED)
    items = read_three_mf(path.read_bytes()).items
    return _standing([part for item in items for part in item], _OVER_A_BED if items[1:] else _BESIDE_A_DIE)


def _standing(parts: list[Part], front: object) -> Scene:
    bodies, numerals = ([p for p in parts if (p.name == NUMERALS) == wanted] for wanted in (False, True))
    solid = Solid(_one_mesh(bodies), _one_mesh(numerals) if numerals else None)
    shown, (low, high) = scene(solid, None), solid.body.bounds
    margin = 0.15 * (high[2] - low[2])
    bed = box(bounds=[low - margin * np.array([1, 1, 0.2]), [high[0] + margin, high[1] + margin, low[2]]])
    shown["parts"]["bed"] = packed_mesh(bed, (low + high) / 2)
    return {**shown, "radius": shown["radius"] + margin, "front": front, "lean": 0}


def _one_mesh(parts: list[Part]) -> Trimesh:
    return Trimesh(*joined(parts), process=False)
