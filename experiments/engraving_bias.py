"""How much bias does engraving put into a fair die, and does evening the depths take it out?"""

import numpy as np
from common import start
from matplotlib.figure import Figure

import fairdice as fd
from fairdice.printing.engrave import engrave
from fairdice.printing.lettering import Lettering
from fairdice.stats.intervals import z_score

DICE = {"d6": ("d6", False), "d6 with pips": ("d6", True), "d20": ("d20", False)}
HEADER = (
    *("die", "depths", "table", "throw", "tosses", "centre_shift_mm"),
    *("worst_bias", "worst_low", "worst_high", "lean", "lean_low", "lean_high"),
)


def measure(name: str, even: bool, tosses: int, seed: int) -> tuple:
    shape, pips = DICE[name]
    blank = fd.read_die(shape)
    uneven, engraved = (engrave(blank, Lettering(even=e, pips=pips)) for e in (False, even))
    tossed = fd.toss(engraved.die, tosses, table="hard", seed=seed)
    # Lean is the bias of a face at the side that cuts of one depth leave heavy. It is fitted to all faces
    # at once, so it has less noise than any one of them, and is not pushed up by noise as the worst is.
    heavy = uneven.die.mass.centre - blank.mass.centre
    scores = 3 * blank.normals @ heavy / np.linalg.norm(heavy)
    lean = np.average(scores, weights=tossed.tally.counts)
    error = z_score() * scores.std() / np.sqrt(sum(tossed.tally.counts))
    figures = (*vars(tossed.bias.worst).values(), lean, lean - error, lean + error)
    conditions = name, "evened" if even else "equal", tossed.table.name, tossed.throw.name, tosses
    shift = np.linalg.norm(engraved.body.center_mass - blank.mass.centre)
    return *conditions, float(f"{shift:.2g}"), *(round(float(figure), 5) for figure in figures)


def draw(rows: list[tuple]) -> Figure:
    figure = Figure(figsize=(8, 3), layout="constrained")
    worst, lean = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, columns in ((worst, slice(-6, -3)), (lean, slice(-3, None))):
        for offset, depths in ((-0.12, "equal"), (0.12, "evened")):
            value, low, high = 100 * np.array([row[columns] for row in rows if row[1] == depths]).T
            places = np.arange(len(value)) + offset
            axes.errorbar(value, places, xerr=(value - low, high - value), fmt="o", label=f"{depths} depths")
        axes.axvline(0, color="0.7", lw=1, zorder=0)
    worst.set_yticks(range(len(DICE)), DICE)
    worst.set(xlabel="worst bias, %", ylim=(len(DICE) - 0.5, -0.5))
    lean.set(xlabel="bias of the heavy side, %")
    figure.legend(*lean.get_legend_handles_labels(), frameon=False, loc="outside lower center", ncols=2)
    figure.suptitle(f"Table {rows[0][2]}, throw {rows[0][3]}, {rows[0][4]:,} tosses each, 95% intervals")
    return figure


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    tosses = 200 if experiment.quick else 10_000_000
    cases = [(name, even) for name in DICE for even in (False, True)]
    rows = [measure(name, even, tosses, seed) for seed, (name, even) in enumerate(cases)]
    experiment.save_table(HEADER, rows)
    experiment.save_figure(draw(rows))


if __name__ == "__main__":
    main()
