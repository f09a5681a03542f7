"""How thick is Mosteller's fair three-sided coin under each throw, and which suits the measured coins?"""

import itertools
from functools import partial

import numpy as np
from common import start
from common_ends import RADIUS_MM, cells, ends_share, fair_length
from matplotlib.figure import Figure

import fairdice as fd
from fairdice.closed_forms import predict
from fairdice.readers.measured.study import read_measured

TABLES, THROWS = ("hard", "felt"), ("roll", "drop", "flip")
COIN, DIAMETER_MM = partial(fd.coin, RADIUS_MM), 2 * RADIUS_MM
MEASURED = read_measured("coins").dice
HEADER = (
    "table",
    "throw",
    "fair_thickness_over_diameter",
    "low",
    "high",
    "ends_of_thin",
    "ends_of_thick",
    "rms",
)


def measure(table: str, throw: str, tosses: int, tolerance: float) -> tuple:
    fair = fair_length(COIN, 3, tolerance, table=table, throw=throw)
    ends = [ends_share(seen.die, tosses, table=table, throw=throw).value for seen in MEASURED]
    rms = np.sqrt(
        np.mean([(share - seen.shares[0]) ** 2 for share, seen in zip(ends, MEASURED, strict=True)])
    )
    return table, throw, *cells(fair, DIAMETER_MM), *(round(float(value), 4) for value in (*ends, rms))


def draw(ratios: np.ndarray, tosses: int) -> Figure:
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    coins = [COIN(ratio * DIAMETER_MM) for ratio in ratios]
    thickness = [seen.die.parameters["length"] / DIAMETER_MM for seen in MEASURED]
    for table, axes in zip(TABLES, figure.subplots(1, 2, sharey=True), strict=True):
        for throw in THROWS:
            ends = [ends_share(coin, tosses, table=table, throw=throw).value for coin in coins]
            axes.plot(ratios, ends, ".-", lw=1, label=throw)
        for model, dashes in (("solid-angle", "k--"), ("dynamic", "k:")):
            axes.plot(ratios, [sum(predict(coin)[model][:2]) for coin in coins], dashes, lw=1, label=model)
        axes.plot(thickness, [seen.shares[0] for seen in MEASURED], "k*", markersize=9, label="measured")
        axes.axhline(2 / 3, color="0.7", lw=1, zorder=0)
        axes.set(title=table, xlabel="thickness ÷ diameter", ylim=(0, 1))
    figure.axes[0].set_ylabel("share of the two ends")
    figure.axes[0].legend(frameon=False, ncols=2)
    return figure


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    points, tosses, tolerance = (2, 100, 3.0) if experiment.quick else (8, 20_000, 0.1)
    rows = [measure(table, throw, tosses, tolerance) for table, throw in itertools.product(TABLES, THROWS)]
    experiment.save_table(HEADER, rows)
    experiment.save_figure(draw(np.linspace(0.2, 0.9, points), tosses))


if __name__ == "__main__":
    main()
