"""Is a die's stated everyday bias passed by one fresh condition in twenty?

The fresh conditions are drawn independently, and judged from raw counts: each is tossed until it is clear
on which side of the stated figure it lies.
"""

import numpy as np
from common import start

import fairdice as fd
from fairdice.physics.everyday import SPANS, EverydayRange
from fairdice.runs.job import Batch, Job
from fairdice.runs.runner import Runner
from fairdice.stats.intervals import measure_bias, wilson
from fairdice.stats.tally import Tally

DICE = {
    "prism": "prism:sides=5,radius=10,length=15.73",
    "Voronoi": "voronoi:faces=7,radius=10",
    "sphere": "sphere:faces=7,radius=12",
    "d20": "d20",
}
LOOKS = 3  # each has three times the tosses so far


def count_passing(runner, die, stated, conditions, tosses):
    places = np.random.default_rng(1).random((conditions, len(SPANS)))
    jobs = [Job(die, *EverydayRange().at(place), seed=seed) for seed, place in enumerate(places)]
    tallies, unclear = [Tally((0,) * len(die.faces))] * conditions, range(conditions)
    for _ in range(LOOKS):
        batches = [Batch(jobs[i], 3 * tallies[i].tosses or tosses, tallies[i].tosses) for i in unclear]
        for index, more in zip(unclear, runner.toss(batches), strict=True):
            tallies[index] += more
        worst = [measure_bias(die.labels, tally.counts, die.target).worst for tally in tallies]
        unclear = [i for i in unclear if abs(worst[i].value - stated) < (worst[i].high - worst[i].value)]
    return sum(each.value > stated for each in worst)


def main(arguments=None):
    experiment = start(__file__, __doc__, arguments)
    surveyed, conditions, tosses = (160, 2, 10) if experiment.quick else (1_500_000, 120, 8_000)
    rows = []
    with Runner() as runner:
        for name, text in DICE.items():
            die = fd.read_die(text)
            stated = fd.toss(die, surveyed, table="everyday").everyday.bias_95
            row = [name, *(round(value, 4) for value in vars(stated).values())]
            if stated.high:
                passing = wilson(count_passing(runner, die, stated.value, conditions, tosses), conditions)
                row += [conditions, *(round(value, 3) for value in vars(passing).values())]
            rows.append([*row, *[None] * (8 - len(row))])
    header = ["die", "bias_95", "low", "high", "fresh", "passing", "passing_low", "passing_high"]
    experiment.save_table(header, rows)


if __name__ == "__main__":
    main()
