"""Does pybullet agree with the fast engine about the everyday d7 and d13, under conditions far apart?"""

import numpy as np
from common import start
from scipy.stats import chi2_contingency

import fairdice as fd
from fairdice.physics.engine import is_installed
from fairdice.printing.engrave import engrave
from fairdice.report.decimals import with_interval
from fairdice.runs.job import Batch, Job
from fairdice.runs.runner import Runner
from fairdice.shapes.builders.sphere import FAMILY
from fairdice.stats.intervals import wilson

# Far apart, each near a corner of the range.
CONDITIONS = {
    "slippery, lively, spun hard": (fd.Table(0.65, 0.1, 0.004), fd.Throw(60, 0.1, 70)),
    "gripping, dead, dropped": (fd.Table(0.3, 0.65, 0.018), fd.Throw(180, 0.05, 18)),
    "middling, thrown fast": (fd.Table(0.5, 0.3, 0.008), fd.Throw(45, 0.75, 30)),
}
HEADER = ("faces", "conditions", "bullet_tosses", "p_faces", "no_face_fast", "no_face_bullet")


def compare(runner: Runner, faces: int, tosses: int) -> list[tuple]:
    die, rows = engrave(FAMILY.start(faces, None)).die, []
    for name, (table, throw) in CONDITIONS.items():
        batches = [
            Batch(Job(die, table, throw, engine, 1), n)
            for engine, n in (("fast", 20 * tosses), ("bullet", tosses))
        ]
        tallies = runner.toss(batches, name)
        counts = np.array([tally.counts for tally in tallies])
        chance = chi2_contingency(counts[:, counts.any(axis=0)]).pvalue
        no_face = (with_interval(wilson(each.tosses - each.settled, each.tosses)) for each in tallies)
        rows.append((faces, name, tosses, round(float(chance), 3), *no_face))
    return rows


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    wanted, tosses = ((7,), 2) if experiment.quick else ((7, 13), 500)
    if not is_installed("bullet"):
        print("This needs pybullet.")
        return
    with Runner(1 if experiment.quick else None, progress=True) as runner:
        experiment.save_table(HEADER, [row for faces in wanted for row in compare(runner, faces, tosses)])


if __name__ == "__main__":
    main()
