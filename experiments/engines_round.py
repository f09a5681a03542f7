"""Do the fast engine, pybullet and the small-step reference agree on a coin and a sphere?

The slow engines toss for a fixed time, 40 minutes in all. The fast one makes the very same tosses, and then
many more. The error is that of the slow engine's own share, so it overstates the noise between
like tosses.
"""

import time

import common_small_steps
import numpy as np
from common import start

import fairdice as fd
from fairdice.physics.conditions import TABLES, THROWS
from fairdice.physics.engine import is_installed, prepare
from fairdice.shapes.symmetry import face_classes
from fairdice.stats.intervals import z_score
from fairdice.stats.tally import Tally

DICE = {"coin": "coin:radius=10,length=11.54", "sphere": "sphere:faces=7,radius=10"}
SECONDS = {"small steps": 40.0, "bullet": 150.0}
HEADER = (
    "die",
    "table",
    "throw",
    "engine",
    "tosses",
    "outcome",
    "%",
    "fast %",
    "fast %, same tosses",
    "± (95%)",
)


def shares(die: fd.Die, tally: Tally) -> dict[str, float]:
    """In percent: of each class of like faces, and of stops on no face."""
    pooled = {f"faces {faces}": sum(tally.counts[face] for face in faces) for faces in face_classes(die)}
    return {name: 100 * n / tally.tosses for name, n in (pooled | {"no face": tally.on_round}).items()}


def tossed_for(seconds: float, engine: str, case: tuple) -> Tally:
    tosser = prepare(engine, *case) if engine == "bullet" else common_small_steps.SmallSteps(*case)
    tally, began = tosser.toss(0, 0, 2), time.process_time()
    while time.process_time() - began < seconds:
        tally += tosser.toss(0, tally.tosses, 20 if engine == "bullet" else 200)
    return tally


def compared(engine: str, case: tuple, seconds: float) -> tuple:
    """For the outcome on which the two differ most."""
    tally, fast = tossed_for(seconds, engine, case), prepare("fast", *case)
    slow, many, same = (
        shares(case[0], t) for t in (tally, fast.toss(1, 0, 20 * tally.tosses), fast.toss(0, 0, tally.tosses))
    )
    outcome = max(slow, key=lambda name: round(abs(slow[name] - same[name]), 6))
    error = z_score() * np.sqrt(many[outcome] * (100 - many[outcome]) / tally.tosses)
    return engine, tally.tosses, outcome, *np.round([slow[outcome], many[outcome], same[outcome], error], 1)


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    cases = [(name, table, throw) for name in DICE for table in TABLES for throw in ("roll", "drop", "flip")]
    rows = []
    for name, table, throw in [("coin", "felt", "drop")] if experiment.quick else cases:
        case = fd.read_die(DICE[name]), TABLES[table], THROWS[throw]
        for engine, seconds in SECONDS.items():
            if engine != "bullet" or is_installed(engine):
                rows.append((name, table, throw, *compared(engine, case, 0 if experiment.quick else seconds)))
                print(*rows[-1], flush=True)
    experiment.save_table(HEADER, rows)


if __name__ == "__main__":
    main()
