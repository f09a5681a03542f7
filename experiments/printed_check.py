"""Is the as-printed figure true? Prints are drawn afresh, built as solids and tossed, each on its own table.

Nothing here is linear, and the seams are where PrusaSlicer puts them, so `prusa-slicer` must be on the PATH.
Counting noise lifts a print's worst bias, so `expected` is the share of prints that should pass the figure
with that noise, and `bias_95_noisy` is the figure with it.
"""

import re
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import common
import numpy as np
from scipy.spatial import ConvexHull
from scipy.stats import binom
from trimesh import Trimesh
from trimesh.proximity import closest_point_naive

import fairdice as fd
from fairdice.printing.engrave import engrave
from fairdice.printing.plating.edges import placed
from fairdice.printing.plating.piece import Setup, prepared
from fairdice.printing.pose import Pose
from fairdice.runs.conditions import Everyday
from fairdice.runs.job import Batch, Job
from fairdice.runs.measure import Plan
from fairdice.runs.printed import as_printed
from fairdice.runs.response import with_hull
from fairdice.runs.runner import Runner
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.mass import Moments, cone_moments
from fairdice.shapes.polytope import intersect
from fairdice.shapes.surface import convex_mesh, on_sphere, spiral_points
from fairdice.stats.intervals import wilson

# DIE text → prints, and tosses of each
DICE = {
    "d7": (200, 150_000),
    "d20": (200, 40_000),
    "d6": (40, 40_000),
    "d10": (40, 25_000),
    "sphere:faces=7,radius=10": (150, 6_000),
}
SETUP = Setup()
ERRORS = SETUP.printer.errors
ROUND = on_sphere(np.arange(8) * np.pi / 4)


def seams_of(text: str, pose: Pose, body: Trimesh) -> tuple[Floats, Floats]:
    """Where each outer loop starts, on the surface of the standing die, and the normal there."""
    with tempfile.TemporaryDirectory() as folder:
        path = fd.export(text, Path(folder, "die.3mf")).path
        settings = ["--layer-height", "0.2", "--first-layer-height", "0.2", "--datadir", folder]
        subprocess.run(
            ["prusa-slicer", "-g", "--dont-arrange", *settings, path], check=True, capture_output=True
        )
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
    in_file = prepared(pose.die, SETUP, in_parts=False).placing
    starts = placed((np.array(starts) - in_file[:, 3]) @ in_file[:, :3], pose.placing)
    points, distances, triangles = closest_point_naive(body, starts)
    normals = body.face_normals[triangles]
    on_die = ((starts - points) * normals).sum(axis=1) < -0.5 * distances  # inside it, and not on a fin
    return points[on_die], normals[on_die]


def build(pose: Pose, seams: tuple[Floats, Floats], random: np.random.Generator) -> Die:
    """One print, standing as on the bed."""
    die, draw = pose.die, {k: random.uniform(*v) for k, v in vars(ERRORS).items() if isinstance(v, tuple)}
    blank = Trimesh(placed(pose.blank.vertices, pose.placing), pose.blank.faces, process=False)
    centre, faces = placed(die.mass.centre, pose.placing), die.normals @ pose.turn.T
    own, top = random.normal(0, ERRORS.face_mm, len(faces)), blank.bounds[1, 2]

    def outward(normals: Floats, places: Floats) -> Floats:
        up = normals[:, 2]
        slope = draw["overhangs_mm"] * (-up).clip(0) + ERRORS.layer_mm / 2 * np.abs(up)
        level = np.where(up < 0, draw["bed_face_mm"], ERRORS.layer_mm * round(top / ERRORS.layer_mm) - top)
        owners = ((places - centre) @ faces.T).argmax(axis=1)
        on_ball = bool(die.hull.ball_radius) & ((normals * faces[owners]).sum(axis=1) < 0.9999)
        walls = draw["walls_mm"] * np.sqrt((1 - up**2).clip(0))
        return np.where(np.abs(up) > 0.9999, level, slope) + walls + own[owners] * ~on_ball

    if "hollow" in die.parameters:  # its ridges are where its hollows' planes meet
        moves = outward(blank.face_normals, blank.triangles_center)
        around = (row[row >= 0] for row in blank.vertex_faces)
        corners = blank.vertices + [np.linalg.lstsq(blank.face_normals[t], moves[t])[0] for t in around]
    else:
        normals = np.unique(ConvexHull(blank.vertices).equations[:, :3].round(5) + 0.0, axis=0)
        if die.hull.ball_radius:
            normals = spiral_points(1500)
            normals = np.vstack(
                [
                    faces,
                    normals[
                        (normals @ faces.T < die.hull.ball_cuts[:, 3] / die.hull.ball_radius).all(axis=1)
                    ],
                ]
            )
        heights = ((blank.vertices - centre) @ normals.T).max(axis=0)
        corners = centre + intersect(normals, heights + outward(normals, centre + normals)).corners
    # What the numerals, notches and hollows take from the hull is the same in every print.
    mass = Moments.of(replace(die.mass, centre=centre, inertia=pose.turn @ die.mass.inertia @ pose.turn.T))
    if die.hull.ball_radius:
        blank = convex_mesh(centre + intersect(normals, heights).corners)
    mass += cone_moments(convex_mesh(corners).triangles) - cone_moments(convex_mesh(blank.vertices).triangles)

    points, normals = seams
    marks = [(points + outward(normals, points)[:, None] * normals)[:, None] + draw["seam_mm"] * ROUND]
    sag = draw["overhangs_mm"] + ERRORS.layer_mm / 2
    marks += [line - [0, 0, sag + random.uniform(*ERRORS.stub_mm)] for line in pose.tops]
    if not pose.fins:
        marks.append(corners[corners[:, 2] < corners[:, 2].min() + 0.02, None] + draw["flare_mm"] * ROUND)
    wide, skew = draw["x_against_y_percent"] / 200, np.radians(random.normal(0, ERRORS.skew_degrees))
    bend = np.array([[1 + wide, skew, 0], [0, 1 - wide, 0], [0, 0, 1 + draw["height_percent"] / 100]])
    corners = np.vstack([corners, *(mark.reshape(-1, 3) for mark in marks)]) @ bend.T
    solid = mass.mass()
    spread = bend @ solid.spread @ bend.T
    solid = replace(solid, centre=bend @ solid.centre, inertia=spread.trace() * np.eye(3) - spread)

    turned = tuple(replace(face, normal=pose.turn @ face.normal) for face in die.faces)
    flats = tuple(replace(flat, normal=pose.turn @ flat.normal) for flat in die.flats)
    return with_hull(replace(die, mass=solid, faces=turned, flats=flats), corners)


def toss_prints(runner: Runner, pose: Pose, seams: tuple[Floats, Floats], prints: int, tosses: int) -> Floats:
    random, counts = np.random.default_rng(1), []
    for seed, (table, throw) in enumerate(Everyday().range.draw(200, 1)[:prints]):
        job = Job(build(pose, seams, random), table, throw, seed=seed)
        counts.append(runner.toss([Batch(job, tosses)])[0].counts)
    return np.array(counts)


def worst(counts: Floats) -> Floats:
    return np.abs(counts / counts.mean(axis=1, keepdims=True) - 1).max(axis=1)


def check(runner: Runner, text: str, prints: int, tosses: int) -> list:
    engraved, random = engrave(fd.read_die(text)), np.random.default_rng(2)
    pose = SETUP.pose_of(engraved.die)
    figure = as_printed(runner, Plan(Everyday()), engraved.die, SETUP.printer, pose)
    piece = prepared(engraved, SETUP, in_parts=True)
    body = piece.parts["body"]
    body = Trimesh(body.vertices + pose.placing[:, 3] - piece.placing[:, 3], body.faces, process=False)
    seams = seams_of(text, pose, body)
    hull = ConvexHull(placed(pose.blank.vertices, pose.placing)).equations
    exposed = np.mean((seams[0] @ hull[:, :3].T + hull[:, 3]).max(axis=1) > -ERRORS.seam_mm[1])
    counts = toss_prints(runner, pose, seams, prints, tosses)
    tossed, stated = np.sort(worst(counts)), figure.bias_95.value
    noisy = worst(random.multinomial(tosses, figure.face_probabilities()))
    passed = wilson(int((tossed > stated).sum()), prints)
    ends = tossed[
        (binom.ppf([0.025, 0.975], prints, 0.95).astype(int) - np.array([1, 0])).clip(0, prints - 1)
    ]
    figures = [np.quantile(tossed, 0.95), *ends, np.quantile(noisy, 0.95), stated]
    figures += [np.median(tossed), np.median(noisy), *vars(passed).values(), np.mean(noisy > stated), exposed]
    print(text, prints, np.round(figures, 4).tolist(), flush=True)
    return [text, prints, tosses, *(f"{each:.4f}" for each in figures)]


def main(arguments: list[str] | None = None) -> None:
    experiment = common.start(__file__, __doc__, arguments)
    dice = {"d5": (2, 1000)} if experiment.quick else DICE
    with Runner() as runner:
        rows = [check(runner, text, *effort) for text, effort in dice.items()]
    header = "die prints tosses bias_95_tossed low high bias_95_noisy bias_95 median_tossed median_noisy"
    header += " passed passed_low passed_high expected seams_exposed"
    experiment.save_table(header.split(), rows)


if __name__ == "__main__":
    main()
