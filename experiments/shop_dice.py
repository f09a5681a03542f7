"""What do 100 tosses of a shop's d5 and d7 show, and could rounded edges give the d5's 51 ends?"""

from functools import partial

import numpy as np
from common import start
from common_ends import RADIUS_MM, cells, ends_share, fair_length
from matplotlib.figure import Figure
from scipy.stats import binom

import fairdice as fd
from fairdice.stats.goodness import binomial_p_value
from fairdice.stats.intervals import wilson

ENDS_SEEN, TOSSES_SEEN = {5: 51, 7: 28}, 100  # Taniguchi and Uehara 2018
D5 = partial(fd.prism, 3, RADIUS_MM)
TABLES = ("hard", "felt")
ROUNDINGS_MM = (0, 0.5, 1, 1.5, 2, 2.5, 3)


def evidence(faces: int) -> tuple:
    fair, ends = 2 / faces, ENDS_SEEN[faces]
    rejected = [n for n in range(TOSSES_SEEN + 1) if binomial_p_value(n, TOSSES_SEEN, fair) <= 0.05]
    power = binom.pmf(rejected, TOSSES_SEEN, 1.1 * fair).sum()
    p_value = binomial_p_value(ends, TOSSES_SEEN, fair)
    return faces, round(fair, 4), *cells(wilson(ends, TOSSES_SEEN)), round(p_value, 4), round(float(power), 3)


def rounded(table: str, roundings: tuple[float, ...], tosses: int, tolerance: float) -> list[tuple]:
    """A d5 that is fair while sharp, with ever rounder edges."""
    length = round(fair_length(D5, 5, tolerance, table=table).value, 2)
    return [(table, length, mm, *cells(ends_share(D5(length, mm), tosses, table=table))) for mm in roundings]


def draw(rows: list[tuple]) -> Figure:
    figure = Figure(figsize=(6.5, 3.8), layout="constrained")
    axes, seen = figure.subplots(), wilson(ENDS_SEEN[5], TOSSES_SEEN)
    axes.axhspan(seen.low, seen.high, color="0.9", label="51 in 100: 95% interval")
    axes.axhline(seen.value, color="0.5", lw=1, ls=":")
    axes.axhline(2 / 5, color="0.3", lw=1, label="fair")
    for table in TABLES:
        rounding, ends, low, high = np.array([row[2:] for row in rows if row[0] == table]).T
        axes.errorbar(rounding, ends, [ends - low, high - ends], fmt=".-", lw=1, label=f"d5 on {table}")
    axes.set(xlabel=f"rounding (mm), at radius {RADIUS_MM} mm", ylabel="share of the two ends")
    figure.legend(frameon=False, loc="outside upper center", ncols=4, fontsize="small")
    return figure


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    sizes = ((0, 1), 200, 2.0) if experiment.quick else (ROUNDINGS_MM, 100_000, 0.03)
    header = ("faces", "fair", "seen", "low", "high", "p_value", "chance_to_catch_10_percent")
    experiment.save_table(header, [evidence(faces) for faces in ENDS_SEEN])
    rows = [row for table in TABLES for row in rounded(table, *sizes)]
    experiment.save_table(("table", "length_mm", "round_mm", "ends", "low", "high"), rows, "_rounded")
    experiment.save_figure(draw(rows))


if __name__ == "__main__":
    main()
