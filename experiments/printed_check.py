"""Is the as-printed figure true? Prints are drawn afresh, built as solids and tossed, each on its own table.

Nothing here is linear, and the seams are where PrusaSlicer puts them, so `prusa-slicer` must be on the PATH.
Counting noise would lift a print's worst bias, so one that comes near the figure is tossed again, more often,
and only the last tosses count. `expected` is the share that should pass it with the noise that is left.
"""

import re
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import common
import numpy as np
from numpy.random import Generator
from scipy.spatial import ConvexHull
from scipy.stats import binom
from trimesh import Trimesh
from trimesh.proximity import closest_point_naive

import fairdice as fd
from fairdice.printing.engrave import Engraved
from fairdice.printing.misprints import counter_bend
from fairdice.printing.plating.edges import placed
from fairdice.printing.plating.piece import Setup, prepared
from fairdice.printing.pose import Pose
from fairdice.runs.conditions import Everyday
from fairdice.runs.job import Batch, Job
from fairdice.runs.response import with_hull
from fairdice.runs.runner import Runner
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats, on_sphere, spiral_points
from fairdice.shapes.mass import cone_moments
from fairdice.shapes.mesh.solids import to_manifold, to_printable, union
from fairdice.shapes.polytope import convex_mesh, intersect
from fairdice.stats.intervals import wilson

# DIE text and printer → prints, and the first tosses of each
DICE = {
    ("d7", "fdm"): (200, 25_000),
    ("d20", "fdm"): (200, 12_000),
    ("sphere:faces=7,radius=10", "fdm"): (200, 1_500),
    ("d10", "fdm"): (100, 15_000),
    ("d4", "fdm"): (100, 10_000),
    ("d6", "fdm"): (100, 12_000),
    ("d8", "fdm"): (100, 10_000),
    ("d12", "fdm"): (100, 8_000),
    ("d5", "fdm"): (100, 30_000),
    ("d11", "fdm"): (100, 8_000),
    ("d9", "resin"): (100, 25_000),
    # No setting was chosen with these in view.
    ("d13", "fdm"): (100, 8_000),
    ("trapezohedron:faces=14", "fdm"): (100, 6_000),
    ("d12:round=1", "fdm"): (100, 2_000),
    ("prism:sides=5,radius=10,length=15.73", "fdm"): (100, 2_000),
    ("d20", "resin"): (100, 8_000),
    ("d14", "resin"): (100, 8_000),
}
LOOKS, MORE = 3, 5  # each look has this many times the tosses of the last
CLEAR = 2  # standard errors from the figure, at which a print needs no further look
SETUP = Setup()
ERRORS = SETUP.printer.errors
ROUND = on_sphere(np.arange(8) * np.pi / 4)


def seams_of(path: Path, body: Trimesh) -> tuple[Floats, Floats]:
    """Where each outer loop of the die starts, on its surface, and the normal there."""
    settings = ["--layer-height", "0.2", "--first-layer-height", "0.2", "--datadir", path.parent]
    settings += ["--output", path.with_suffix(".gcode")]
    subprocess.run(["prusa-slicer", "-g", "--dont-arrange", *settings, path], check=True, capture_output=True)
    lines = path.with_suffix(".gcode").read_text().splitlines()
    starts, place, outer, moved = [], np.zeros(3), False, False
    for line in lines:
        outer = line == ";TYPE:External perimeter" if line.startswith(";TYPE:") else outer
        if line.startswith("G1") and (axes := re.findall(r" ([XYZ])([-\d.]+)", line)):
            if outer and moved and " E" in line:
                starts.append(place - [0, 0, ERRORS.layer_mm / 2])
            moved = " E" not in line
            for axis, value in axes:
                place["XYZ".index(axis)] = float(value)
    points, distances, triangles = closest_point_naive(body, starts)
    normals = body.face_normals[triangles]
    on_die = ((np.array(starts) - points) * normals).sum(
        axis=1
    ) < -0.5 * distances  # inside it, and not on a fin
    return points[on_die], normals[on_die]


def build(
    pose: Pose,
    body: Trimesh,
    seams: tuple[Floats, Floats],
    random: Generator,
    printer: Generator | None = None,
) -> Die:
    """One print, standing as on the bed. `printer` draws the errors that a whole plate shares."""
    printer, errors = printer or random, pose.errors
    die, draw = pose.die, {k: printer.uniform(*v) for k, v in vars(errors).items() if isinstance(v, tuple)}
    blank = pose.outside
    blank = Trimesh(placed(blank.vertices, pose.placing), blank.faces, process=False)
    centre, faces = placed(die.mass.centre, pose.placing), die.normals @ pose.turn.T
    own, top = random.normal(0, errors.face_mm, len(faces)), blank.bounds[1, 2]

    def outward(normals: Floats, places: Floats) -> Floats:
        up = normals[:, 2]
        slope = draw["overhangs_mm"] * (-up).clip(0) + errors.layer_mm / 2 * np.abs(up)
        level = np.where(up < 0, draw["bed_face_mm"], errors.layer_mm * round(top / errors.layer_mm) - top)
        owners = ((places - centre) @ faces.T).argmax(axis=1)
        on_ball = bool(die.hull.ball_radius) & ((normals * faces[owners]).sum(axis=1) < 0.9999)
        walls = draw["walls_mm"] * np.sqrt((1 - up**2).clip(0))
        return np.where(np.abs(up) > 0.9999, level, slope) + walls + own[owners] * ~on_ball

    if "hollow" in die.parameters:  # its ridges are where its hollows' planes meet
        moves = outward(blank.face_normals, blank.triangles_center)
        around = (row[row >= 0] for row in blank.vertex_faces)
        corners = blank.vertices + [np.linalg.lstsq(blank.face_normals[t], moves[t])[0] for t in around]
        before, after = blank.triangles, corners[blank.faces]
    else:
        normals = np.unique(ConvexHull(blank.vertices).equations[:, :3].round(5) + 0.0, axis=0)
        if die.hull.ball_radius:
            normals, cuts = spiral_points(1500), die.hull.ball_cuts[:, 3] / die.hull.ball_radius
            normals = np.vstack([faces, normals[(normals @ faces.T < cuts).all(axis=1)]])
        heights = ((body.vertices - centre) @ normals.T).max(axis=0)
        corners = centre + intersect(normals, heights + outward(normals, centre + normals)).corners
        unmoved = centre + intersect(normals, heights).corners if die.hull.ball_radius else blank.vertices
        before, after = convex_mesh(unmoved).triangles, convex_mesh(corners).triangles
    # What the numerals take away is the same in every print.
    mass = cone_moments(body.triangles) + cone_moments(after) - cone_moments(before)

    points, normals = seams
    marks = [(points + outward(normals, points)[:, None] * normals)[:, None] + draw["seam_mm"] * ROUND]
    marks[0][..., 2] = marks[0][..., 2].clip(corners[:, 2].min(), corners[:, 2].max())  # within the layers
    sag = draw["overhangs_mm"] + errors.layer_mm / 2
    marks += [line - [0, 0, sag + random.uniform(*errors.stub_mm)] for line in pose.tops]
    if not pose.fins:
        marks.append(corners[corners[:, 2] < corners[:, 2].min() + 0.02, None] + draw["flare_mm"] * ROUND)
    wide, skew = draw["x_against_y_percent"] / 200, np.radians(printer.normal(0, errors.skew_degrees))
    bend = np.array([[1 + wide, skew, 0], [0, 1 - wide, 0], [0, 0, 1 + draw["height_percent"] / 100]])
    bend = bend @ counter_bend(pose)
    corners = np.vstack([corners, *(mark.reshape(-1, 3) for mark in marks)]) @ bend.T
    solid = mass.mass()
    spread = bend @ solid.spread @ bend.T
    solid = replace(solid, centre=bend @ solid.centre, inertia=spread.trace() * np.eye(3) - spread)

    turned = tuple(replace(face, normal=pose.turn @ face.normal) for face in die.faces)
    flats = tuple(replace(flat, normal=pose.turn @ flat.normal) for flat in die.flats)
    return with_hull(replace(die, mass=solid, faces=turned, flats=flats), corners)


def worst(counts: Floats) -> Floats:
    return np.abs(counts / np.mean(counts, axis=-1, keepdims=True) - 1).max(axis=-1)


def sliced(
    path: Path, engraved: Engraved, setup: Setup = SETUP
) -> tuple[Pose, Trimesh, tuple[Floats, Floats]]:
    """The pose, the body and the seams of the die in this 3MF, as it stands before any bend."""
    piece = prepared(engraved, setup, in_parts=True)
    body = to_printable(union(to_manifold(own) for name, own in piece.parts.items() if name != "fins"))
    points, normals = seams_of(path, body) if any(setup.printer.errors.seam_mm) else np.empty((2, 0, 3))
    plain, written = (np.vstack([each.placing, [0, 0, 0, 1]]) for each in (piece.pose, piece))
    unbent = plain @ np.linalg.inv(written)
    return piece.pose, body.apply_transform(unbent), (placed(points, unbent[:3]), normals)


def tossed_bias(runner: Runner, job: Job, tosses: int, figure: float) -> float:
    for look in range(LOOKS):
        counts = runner.toss([Batch(job.reseeded(look), tosses * MORE**look)])[0].counts
        # Noise lifts the worst of many faces, so it takes less to show that one is below the figure.
        gap = (worst(counts) - figure) / np.sqrt((len(counts) - 1) / sum(counts))
        if not -CLEAR / 2 < gap < 2 * CLEAR:
            break
    return worst(counts)


def check(runner: Runner, text: str, printer: str, prints: int, tosses: int) -> list:
    with tempfile.TemporaryDirectory() as folder:
        written = fd.export(text, Path(folder, "die.3mf"), printer=printer)
        figure, (pose, body, seams) = (
            written.as_printed,
            sliced(written.path, written.engraved, written.setup),
        )
    faces = pose.die.normals @ pose.turn.T
    gaps = (body.vertices @ faces.T).max(axis=0) - seams[0] @ faces.T
    exposed = (gaps < ERRORS.seam_mm[1] * np.hypot(*faces[:, :2].T)).any(axis=1).sum() / max(len(gaps), 1)

    random, stated = np.random.default_rng(3), figure.bias_95
    jobs = (
        Job(build(pose, body, seams, random), table, throw, seed=seed)
        for seed, (table, throw) in enumerate(Everyday().range.draw(prints, 3))
    )
    tossed = np.sort([tossed_bias(runner, job, tosses, stated.value) for job in jobs])
    noisy = worst(random.multinomial(tosses * MORE ** (LOOKS - 1), figure.face_probabilities()))
    passed = wilson(int((tossed > stated.value).sum()), prints)
    ends = tossed[(binom.ppf([0.025, 0.975], prints, 0.95).astype(int) - [1, 0]).clip(0, prints - 1)]
    figures = [*vars(stated).values(), np.quantile(tossed, 0.95), *ends, *vars(passed).values()]
    figures += [np.mean(noisy > stated.value), exposed]
    print(text, printer, prints, np.round(figures, 4).tolist(), flush=True)
    return [text, printer, prints, tosses, *(f"{each:.4f}" for each in figures)]


def main(arguments: list[str] | None = None) -> None:
    experiment = common.start(__file__, __doc__, arguments)
    dice = {("d5", "fdm"): (2, 300)} if experiment.quick else DICE
    with Runner() as runner:
        rows = [check(runner, *printing, *effort) for printing, effort in dice.items()]
    header = "die printer prints tosses bias_95 low high tossed tossed_low tossed_high"
    header += " passed passed_low passed_high expected seams_exposed"
    experiment.save_table(header.split(), rows)


if __name__ == "__main__":
    main()
