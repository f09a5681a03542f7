"""How do Taniguchi and Uehara's fair thicknesses for 3 to 13 outcomes compare with tossed dice?"""

import math
from functools import partial

from common import start
from common_ends import RADIUS_MM, cells, fair_length
from matplotlib.figure import Figure

import fairdice as fd
from fairdice.closed_forms import fair_lengths

TOSSED = (
    ("coin", "hard", "flip"),
    ("coin", "hard", "roll"),
    ("prism", "hard", "roll"),
    ("prism", "felt", "roll"),
)
HEADER = ("outcomes", "source", "length_over_radius", "low", "high")


def closed_forms(outcomes: int) -> list[tuple]:
    tabulated = 1 / math.tan(math.pi / outcomes)
    geometric = fair_lengths(fd.coin(RADIUS_MM, RADIUS_MM, outcomes - 2))["solid-angle"] / RADIUS_MM
    ratios = {
        "Table 1, in radii": tabulated,
        "Table 1, in diameters": 2 * tabulated,
        "solid angle, coin": geometric,
    }
    return [(outcomes, source, round(ratio, 4), None, None) for source, ratio in ratios.items()]


def tossed(outcomes: int, tolerance: float) -> list[tuple]:
    makers = {"coin": partial(fd.coin, RADIUS_MM), "prism": partial(fd.prism, outcomes - 2, RADIUS_MM)}
    rows = []
    for shape, table, throw in TOSSED:
        if shape == "coin" or outcomes >= 5:
            finer = 4 if shape == "prism" and tolerance < 1 else 1  # prisms are quick to toss
            length = fair_length(makers[shape], outcomes, tolerance / finer, table=table, throw=throw)
            rows.append((outcomes, f"{shape}, {table}, {throw}", *cells(length, RADIUS_MM)))
    return rows


def draw(rows: list[tuple]) -> Figure:
    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    axes = figure.subplots()
    for source in dict.fromkeys(row[1] for row in rows):
        outcomes, _, ratios, low, _ = zip(*(row for row in rows if row[1] == source), strict=True)
        axes.plot(outcomes, ratios, "--" if low[0] is None else ".-", lw=1, label=source)
    axes.plot([7, 13], [1.581, 2.0255], "k*", markersize=9, label="measured prisms")
    axes.set(xlabel="outcomes", ylabel="fair length ÷ radius", ylim=(0, 8.5))
    figure.legend(loc="outside right center", frameon=False)
    return figure


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    counts, tolerance = ((5,), 2.0) if experiment.quick else (range(3, 14), 0.2)
    rows = [row for outcomes in counts for row in (*closed_forms(outcomes), *tossed(outcomes, tolerance))]
    experiment.save_table(HEADER, rows)
    experiment.save_figure(draw(rows))


if __name__ == "__main__":
    main()
