"""Does one measured print correct a printer? Made-up printers bend real solids, which are then tossed."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import start
from trimesh import Trimesh

import fairdice as fd
from fairdice.physics.everyday import EverydayRange
from fairdice.printing.misprints import counter_bend
from fairdice.printing.plating.piece import Setup
from fairdice.printing.printers import PRINTERS
from fairdice.readers.printer import read_printer
from fairdice.shapes.size import widths_of
from fairdice.tasks.measure.profile import printer_errors, printer_text

FDM = PRINTERS["fdm"]
TABLE, THROW = EverydayRange().middle
FAMILIES = {"assumed range": 1, "three times its scale errors": 3}


def made_up(random: np.random.Generator, times: float) -> tuple[np.ndarray, np.ndarray]:
    """A printer's matrix, and how far it moves walls and overhangs. It leaves no seams, stubs or flare."""
    errors = FDM.errors
    height, across = times * random.uniform(*errors.height_percent), times * random.uniform(-0.15, 0.15)
    matrix = np.diag([1 + across / 200, 1 - across / 200, 1 + height / 100]) * random.normal(1, 0.002)
    matrix[0, 1] = np.radians(times * random.normal(0, errors.skew_degrees))
    return matrix, np.array([random.uniform(*errors.walls_mm), random.uniform(*errors.overhangs_mm)])


def printed(die, setup, printer, random, folder) -> tuple[fd.Die, np.ndarray]:
    """The solid, read from a mesh, and its widths. Each corner follows the planes of its facets."""
    (matrix, (walls, overhangs)), pose, blank = printer, setup.pose_of(die), die.build_mesh()
    matrix = matrix @ counter_bend(pose, setup.printer.errors) @ pose.turn
    mesh = Trimesh(blank.vertices @ matrix.T, blank.faces, process=False)
    up = mesh.face_normals[:, 2]
    moves = (
        walls * np.sqrt((1 - up**2).clip(0)) + overhangs * (-up).clip(0) + FDM.errors.layer_mm / 2 * abs(up)
    )
    own = random.normal(0, FDM.errors.face_mm, len(die.faces))
    moves += own[(blank.triangles_center @ die.normals.T).argmax(axis=1)]
    facets = [around[around >= 0] for around in mesh.vertex_faces]
    shifts = [np.linalg.lstsq(mesh.face_normals[each], moves[each], rcond=0.02)[0] for each in facets]
    Trimesh(mesh.vertices + shifts, blank.faces).export(folder / "print.stl")
    solid = fd.read_die(folder / "print.stl", faces=len(die.faces))
    return solid, widths_of(solid)[(die.normals @ pose.turn.T @ solid.normals.T).argmax(axis=1)]


def trial(name: str, times: float, seed: int, tosses: int, folder: Path) -> tuple[float, float]:
    """The worst bias of a print before the correction, and of a new one after it."""
    random, die, setup = np.random.default_rng(seed), fd.read_die(name), Setup()
    printer = made_up(random, times)
    before, widths = printed(die, setup, printer, random, folder)
    measured = (widths + random.normal(0, 0.02, len(widths))).round(2)
    errors = printer_errors(setup.pose_of(die), FDM, measured[None])
    (folder / "printer.toml").write_text(printer_text(FDM, errors, 1))
    after, _ = printed(
        die, replace(setup, printer=read_printer(folder / "printer.toml")), printer, random, folder
    )
    tossed = (
        fd.toss(each, tosses, table=TABLE, throw=THROW, workers=1, progress=False) for each in (before, after)
    )
    return tuple(each.bias.worst.value for each in tossed)


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    printers, tosses = (1, 1000) if experiment.quick else (20, 300_000)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for family, times in FAMILIES.items():
            for name in ("d20", "d13"):
                found = [trial(name, times, seed, tosses, Path(folder)) for seed in range(printers)]
                before, after = np.array(found).T
                medians = [np.median(each).round(3) for each in (before, after, after / before)]
                rows.append([family, name, printers, tosses, *medians, (after > before).sum()])
    header = ["printers", "die", "count", "tosses", "median_before", "median_after", "median_ratio", "worse"]
    experiment.save_table(header, rows)


if __name__ == "__main__":
    main()
