"""Does a measured print correct a printer, and is the figure that follows true? Real solids are tossed."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from common import start
from trimesh import Trimesh

import fairdice as fd
from fairdice.physics.everyday import EverydayRange
from fairdice.printing.misprints import counter_bend
from fairdice.printing.plating.piece import Setup
from fairdice.printing.printers import PRINTERS
from fairdice.readers.printer import printer_text, read_printer
from fairdice.runs.conditions import Everyday
from fairdice.shapes.size import widths_of
from fairdice.tasks.measure.profile import printer_errors

FDM = PRINTERS["fdm"]
CLEAN = {"seam_mm": 0, "stub_mm": 0, "flare_mm": 0}  # these solids have no marks
# How many times the assumed stretch and skew, and the most backlash in mm, which the fit knows nothing of.
FAMILIES = {"assumed": (1, 0), "poor": (3, 0.05)}
# A print is tossed with all its errors this many times as large, and its log odds are divided by as much.
# So counting noise is a third of what it would be.
ENLARGED = 3


@dataclass
class MadeUp:
    strain: np.ndarray
    walls: float
    overhangs: float
    backlash: float  # taken off walls that face along x
    folder: Path

    @classmethod
    def drawn(cls, random, times, backlash, folder):
        errors = FDM.errors
        height, across = (
            times * random.uniform(*e) for e in (errors.height_percent, errors.x_against_y_percent)
        )
        strain = np.diag([across / 200, -across / 200, height / 100]) + random.normal(0, 0.002) * np.eye(3)
        strain[0, 1] = np.radians(times * random.normal(0, errors.skew_degrees))
        moves = (random.uniform(*each) for each in (errors.walls_mm, errors.overhangs_mm, (0, backlash)))
        return cls(strain, *moves, folder)

    def printed(self, die, setup, faces, times=1):
        """The solid, read from a mesh, and its widths. Each corner follows the planes of its facets."""
        pose, blank = setup.pose_of(die), die.build_mesh()
        bend = (np.eye(3) + self.strain) @ counter_bend(pose) - np.eye(3)
        mesh = Trimesh(
            blank.vertices @ ((np.eye(3) + times * bend) @ pose.turn).T, blank.faces, process=False
        )
        x, _, up = mesh.face_normals.T
        moves = self.walls * np.sqrt((1 - up**2).clip(0)) + self.overhangs * (-up).clip(0)
        moves += FDM.errors.layer_mm / 2 * abs(up) - self.backlash / 2 * abs(x)
        moves += faces[(blank.triangles_center @ die.normals.T).argmax(axis=1)]
        facets = [around[around >= 0] for around in mesh.vertex_faces]
        shifts = [np.linalg.lstsq(mesh.face_normals[each], moves[each], rcond=0.02)[0] for each in facets]
        Trimesh(mesh.vertices + times * np.array(shifts), blank.faces).convex_hull.export(
            self.folder / "a.stl"
        )
        solid = fd.read_die(self.folder / "a.stl", faces=len(die.faces))
        return solid, widths_of(solid)[(die.normals @ pose.turn.T @ solid.normals.T).argmax(axis=1)]

    def profile(self, die, prints, random):
        """The setup that follows from measuring so many prints."""
        errors = random.normal(0, FDM.errors.face_mm, (prints, len(die.faces)))
        widths = np.array([self.printed(die, Setup(), faces)[1] for faces in errors])
        widths = (widths + random.normal(0, 0.02, widths.shape)).round(2)
        found = printer_errors(Setup().pose_of(die), FDM, widths)
        (self.folder / "printer.toml").write_text(printer_text("fdm", found | CLEAN))
        return replace(Setup(), printer=read_printer(self.folder / "printer.toml"))


def trial(name, family, seed, tosses, folder) -> dict[str, float]:
    """The worst bias of a new print under each way of correcting, on one everyday table."""
    random, die = np.random.default_rng(seed), fd.read_die(name)
    printer = MadeUp.drawn(random, *FAMILIES[family], folder)
    scenario = Everyday(EverydayRange()).scenarios(die, 64, seed)[seed % 4]
    faces = random.normal(0, FDM.errors.face_mm, len(die.faces))

    def bias(made_by, setup, faces):
        solid, _ = made_by.printed(die, setup, faces, ENLARGED)
        tossed = fd.toss(solid, tosses, table=scenario.table, throw=scenario.throw, seed=seed, workers=1)
        odds = np.array([face.count + 0.5 for face in tossed.faces]) ** (1 / ENLARGED)
        return np.abs(odds / odds.mean() - 1).max()

    three, one = printer.profile(die, 3, random), printer.profile(die, 1, random)
    perfect = MadeUp(np.zeros((3, 3)), 0, 0, 0, folder)
    level = replace(FDM.errors, height_percent=(0, 0), walls_mm=(0, 0), overhangs_mm=(0, 0))
    stated = fd.export(
        die, folder / "b.stl", blank=True, printer=folder / "printer.toml", workers=1
    ).as_printed
    return {
        "before": bias(printer, Setup(), faces),
        "after": bias(printer, one, faces),
        "after_three": bias(printer, three, faces),
        "perfect": bias(perfect, Setup(replace(FDM, errors=level, file="exact")), faces),
        "smooth_before": bias(printer, Setup(), 0 * faces),
        "smooth_after": bias(printer, one, 0 * faces),
        "stated_median": stated.bias_median,
        "stated_95": stated.bias_95.value,
    }


def main(arguments: list[str] | None = None) -> None:
    """A `perfect` printer has only layers and random errors. `smooth` prints have no random errors."""
    experiment = start(__file__, __doc__, arguments)
    printers, tosses = (1, 1000) if experiment.quick else (20, 80_000)
    cases = [(family, name) for family in FAMILIES for name in ("d20", "d13")]
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for family, name in cases[:1] if experiment.quick else cases:
            seeds = range(
                printers * list(FAMILIES).index(family), printers * (list(FAMILIES).index(family) + 1)
            )
            trials = [trial(name, family, seed, tosses, Path(folder)) for seed in seeds]
            found = {key: np.array([each[key] for each in trials]) for key in trials[0]}
            row = {key: found[key] for key in ("before", "after", "stated_median", "stated_95")}
            row |= {
                f"{key}_ratio": found[key] / found["before"] for key in ("after", "after_three", "perfect")
            }
            row["smooth_ratio"] = found["smooth_after"] / found["smooth_before"]
            counts = [(found["after"] > found[key]).sum() for key in ("before", "stated_median", "stated_95")]
            rows.append(
                [family, name, printers, *(np.median(each).round(3) for each in row.values()), *counts]
            )
    experiment.save_table(["printers", "die", "count", *row, "worse", "past_median", "past_95"], rows)


if __name__ == "__main__":
    main()
