"""Tune the spheres that `design N --shape sphere` starts from, with their engraving.

To ship them, move tuned_spheres.json from the results to fairdice/shapes/builders/.
"""

import itertools

import numpy as np
from common import start
from common_spheres import best_layouts, blank, counts_at, save_rows, search_from

from fairdice.fit.sphere.response import from_poles, terms_at
from fairdice.fit.sphere.search import FlatSearch
from fairdice.physics.everyday import draw_places
from fairdice.printing.engrave import engrave
from fairdice.runs.runner import Runner
from fairdice.shapes.builders.sphere_points import upright

FACES = (7, 9, 11, 13, 15, 17, 19)
COUNTS = (30_000, 50_000)  # on each flat, round by round
RIVALS = 3
HEADER = ("faces", "classes", "tosses", "rms_bias_seen", "rms_bias_expected_next")


def tune(runner: Runner, search: FlatSearch, count: int, conditions: int, seed: int) -> tuple:
    """One round, and its row."""
    faces, places = len(search.poles), draw_places(conditions, seed)
    search.learn(
        terms_at(places), counts_at(runner, engrave(blank(search.poles)).die, places, count * faces, seed)
    )
    seen = search.rms_bias()
    search.move()
    return (
        faces,
        int(search.family.orbits.max()) + 1,
        count * faces,
        round(seen, 4),
        round(search.rms_bias(), 4),
    )


def typical_bias(search: FlatSearch) -> float:
    return float(np.median(np.abs(search.goal_terms @ search.biases().T).max(axis=1)))


def main(arguments: list[str] | None = None) -> None:
    experiment, rows, flats, seeds = start(__file__, __doc__, arguments), [], {}, itertools.count()
    wanted, counts, starts, conditions = (
        ((9,), (50,), 1, 16) if experiment.quick else (FACES, COUNTS, 60, 128)
    )
    with Runner(1 if experiment.quick else None) as runner:
        for faces in wanted:
            # The response misses much of what hard spin does, so the first round chooses between layouts.
            searches = [search_from(poles) for poles in best_layouts(faces, starts)[:RIVALS]]
            for count in counts:
                rows += [tune(runner, search, count, conditions, next(seeds)) for search in searches]
                searches = [min(searches, key=typical_bias)]
            flats[str(faces)] = _flats(searches[0].poles)
    save_rows(experiment.out / "tuned_spheres.json", flats)
    experiment.save_table(HEADER, rows)


def _flats(poles: np.ndarray) -> list[list[float]]:
    normals, angles = from_poles(poles)
    return np.column_stack([upright(normals), np.cos(angles)]).round(8).tolist()


if __name__ == "__main__":
    main()
