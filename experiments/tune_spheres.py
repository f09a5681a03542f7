"""Tune the spheres that `design N --shape sphere` starts from, with their engraving.

The shipped ball competes with new layouts. To ship the winners, move tuned_spheres.json from the
results to fairdice/shapes/builders/.
"""

import itertools

import numpy as np
from common import start
from common_spheres import PARTS, PLACES, REACH, best_layouts, blank, cost, counts_at, save_rows, tuner_from

from fairdice.fit.faces.ball import from_poles, parted, to_poles
from fairdice.fit.faces.tuner import Tuner
from fairdice.printing.engrave import engrave
from fairdice.runs.runner import Runner
from fairdice.shapes.builders.sphere import tuned_sphere
from fairdice.shapes.builders.sphere_points import upright

FACES = (7, 9, 11, 13, 15, 17, 19)
COUNTS = (30_000, 50_000)  # on each flat, round by round
RIVALS = 3
HEADER = ("faces", "classes", "tosses", "rms_bias_seen", "rms_bias_expected_next")


def tune(runner: Runner, tuner: Tuner, count: int, seed: int) -> tuple:
    """One round, and its row."""
    faces = len(tuner.poles)
    tuner.learn(PARTS @ counts_at(runner, engrave(blank(tuner.poles)).die, PLACES, count * faces, seed))
    seen = tuner.biases().std()
    tuner.move(REACH)
    classes = int(tuner.freedoms.orbits.max()) + 1
    return faces, classes, count * faces, round(seen, 4), round(tuner.biases().std(), 4)


def main(arguments: list[str] | None = None) -> None:
    experiment, rows, flats, seeds = start(__file__, __doc__, arguments), [], {}, itertools.count()
    wanted, counts, starts = ((9,), (50,), 1) if experiment.quick else (FACES, COUNTS, 60)
    with Runner(1 if experiment.quick else None) as runner:
        for faces in wanted:
            # The response misses much of what hard spin does, so the first round chooses between layouts.
            shipped = tuned_sphere(faces, 1)
            layouts = [to_poles(shipped.normals, np.arccos(shipped.parameters["offsets"]))]
            searches = [tuner_from(poles) for poles in layouts + best_layouts(faces, starts)[:RIVALS]]
            for count in counts:
                rows += [tune(runner, search, count, next(seeds)) for search in searches]
                searches = [min(searches, key=cost)]
            flats[str(faces)] = _flats(searches[0].poles)
    save_rows(experiment.out / "tuned_spheres.json", flats)
    experiment.save_table(HEADER, rows)


def _flats(poles: np.ndarray) -> list[list[float]]:
    normals, angles = from_poles(parted(poles))
    return np.column_stack([upright(normals), np.cos(angles)]).round(8).tolist()


if __name__ == "__main__":
    main()
