"""Does a prism's share of ends lie between those of its inscribed and circumscribed cylinders?"""

import itertools
import math

from common import start
from common_ends import RADIUS_MM, ends_share
from matplotlib.figure import Figure

import fairdice as fd
from fairdice.stats.intervals import z_score

CONDITIONS = (("hard", "roll"), ("hard", "drop"), ("felt", "roll"))
SIDES, LENGTHS = (3, 5, 11), (6, 9, 12, 15, 18, 22)
HEADER = ("table", "throw", "sides", "length_mm", "tosses", "inscribed", "prism", "circumscribed", "prism_is")


def measure(table: str, throw: str, sides: int, length: float, tosses: int, z: float) -> tuple:
    inner = RADIUS_MM * math.cos(math.pi / sides)
    dice = fd.coin(inner, length), fd.prism(sides, RADIUS_MM, length), fd.coin(RADIUS_MM, length)
    shares = [ends_share(die, tosses, table=table, throw=throw, seed=at).value for at, die in enumerate(dice)]
    prism = shares[1]
    gaps = [(prism - p) / math.sqrt((prism * (1 - prism) + p * (1 - p) + 1e-9) / tosses) for p in shares[::2]]
    verdict = "above" if min(gaps) > z else "below" if max(gaps) < -z else "between or unclear"
    return table, throw, sides, length, tosses, *(round(share, 4) for share in shares), verdict


def draw(rows: list[tuple], all_sides: tuple[int, ...]) -> Figure:
    figure = Figure(figsize=(8, 6.5), layout="constrained")
    grid = figure.subplots(len(all_sides), len(CONDITIONS), sharex=True, sharey=True, squeeze=False)
    for (sides, conditions), axes in zip(itertools.product(all_sides, CONDITIONS), grid.flat, strict=True):
        chosen = (row[3:] for row in rows if row[:3] == (*conditions, sides))
        lengths, _, inner, prism, outer, _ = zip(*chosen, strict=True)
        axes.fill_between(lengths, inner, outer, color="0.75", label="between the cylinders")
        axes.plot(lengths, prism, ".-", lw=1, label="prism")
        axes.set_title(f"{sides} sides, {', '.join(conditions)}", size="medium")
    figure.supxlabel(f"length (mm), at radius {RADIUS_MM} mm", size="medium")
    figure.supylabel("share of the two ends", size="medium")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    all_sides, lengths, tosses = ((5,), (9, 15), 100) if experiment.quick else (SIDES, LENGTHS, 20_000)
    cases = list(itertools.product(CONDITIONS, all_sides, lengths))
    z = z_score(comparisons=len(cases))
    rows = [measure(*conditions, sides, length, tosses, z) for conditions, sides, length in cases]
    experiment.save_table(HEADER, rows)
    experiment.save_figure(draw(rows, all_sides))


if __name__ == "__main__":
    main()
