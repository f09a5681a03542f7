"""How far does printing move the players of Ford's 4d12 from going first a quarter of the time?

The stated figures come from the linear model. The last row checks the default without it: plates of four
prints are built as solids, with seams where PrusaSlicer puts them, and tossed. Their counting noise is known,
and is taken out of their variance.
"""

from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from common import start
from matplotlib.figure import Figure
from printed_check import build, sliced
from scipy.stats import chi2

import fairdice as fd
from fairdice.printing.engrave import engrave
from fairdice.printing.lettering import Lettering
from fairdice.printing.pose import is_sharp_isohedron
from fairdice.runs.conditions import Everyday
from fairdice.runs.job import Batch, Job
from fairdice.runs.runner import Runner

HEADER = ("printer", "dice", "stray_95_points", "low", "high")
PLAIN = {"pose": "flat", "numbering": "opposite"}
WAYS = {
    ("fdm", "plain 18 mm d12s on a face, in the usual order"): PLAIN,
    ("fdm", "18 mm d12s on fins, placed"): {"size": 18},
    ("resin", "22 mm d12s on fins, placed (the default)"): {},
    ("fdm", "22 mm d12s on fins, placed (the default)"): {},
}
PLATES, TOSSES = 96, 100_000


def first_chances(labels, odds):
    """(plates, players), from each die's labels and its odds (plates, faces)."""
    beaten = [[p @ (other[:, None] < own) for p, other in zip(odds, labels, strict=True)] for own in labels]
    return np.array([(p * np.delete(beaten[at], at, 0).prod(axis=0)).sum(1) for at, p in enumerate(odds)]).T


def built(exported, plates, tosses):
    """What 19 in 20 plates stay within, and its interval, taking the strays as normal."""
    labels, solids = [np.array(die.labels, int) for _, die, _ in exported.dice], []
    for player, die, path in exported.dice:  # the slicer names its output after the object
        engraved = engrave(die, Lettering.from_record(die.lettering))
        solids.append(sliced(path.rename(path.with_stem(player)), engraved))
    random, counts = np.random.default_rng(4), []
    with Runner() as runner:
        for plate, (table, throw) in enumerate(Everyday().range.draw(plates, 4)):
            dice = [build(*solid, random, np.random.default_rng([5, plate])) for solid in solids]
            jobs = [Job(die, table, throw, seed=4 * plate + at) for at, die in enumerate(dice)]
            counts.append([tally.counts for tally in runner.toss([Batch(job, tosses) for job in jobs])])
    seen, noise = (
        first_chances(labels, (own / own.sum(axis=2, keepdims=True)).swapaxes(0, 1)) - 0.25
        for own in (np.array(counts), random.multinomial(tosses, np.full(12, 1 / 12), (20_000, 4)))
    )
    freedom = 3 * plates  # the four strays sum to nothing
    variances = np.mean(seen**2) * freedom / np.array([freedom, *chi2.ppf([0.975, 0.025], freedom)])
    return np.sqrt((variances / np.mean(noise**2) - 1).clip(0)) * np.quantile(np.abs(noise).max(axis=1), 0.95)


def figure(rows):
    drawing = Figure(figsize=(7.5, 3.2), layout="constrained")
    axes = drawing.subplots()
    for printer, way, stray, low, high in rows[::-1]:
        axes.errorbar(stray, f"{printer}, {way}", xerr=[[stray - low], [high - stray]], fmt="oC0")
    axes.set(xlabel="worst player on 19 in 20 prints (points from 25%)", xlim=(0, None))
    return drawing


def main(arguments=None):
    experiment, rows = start(__file__, __doc__, arguments), []
    with TemporaryDirectory() as folder:
        for (printer, way), options in list(WAYS.items())[: 1 if experiment.quick else None]:
            source = "abba" if experiment.quick else "ford-4d12"
            gets_bevels = (lambda _: False) if options is PLAIN else is_sharp_isohedron
            with patch("fairdice.printing.pose.is_sharp_isohedron", gets_bevels):
                out = f"{folder}/{len(rows)}"
                exported = fd.sets_export(source, out, format="3mf", printer=printer, **options)
            rows.append((printer, way, *vars(exported.going_first.stray_95).values()))
        if not experiment.quick:
            rows.append(("fdm", "the default, built and tossed", *built(exported, PLATES, TOSSES)))
    rows = [(*row[:2], *(round(100 * float(each), 3) for each in row[2:])) for row in rows]
    experiment.save_table(HEADER, rows)
    experiment.save_figure(figure(rows))


if __name__ == "__main__":
    main()
