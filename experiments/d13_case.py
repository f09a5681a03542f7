"""Why was Taniguchi and Uehara's d13 fair at 2.03 radii, far short of what the closed forms say?"""

from functools import partial

import numpy as np
from common import start
from common_ends import RADIUS_MM, cells, ends_share, fair_length
from matplotlib.figure import Figure

import fairdice as fd
from fairdice.closed_forms import solid_angle
from fairdice.physics.conditions import TABLES, THROWS
from fairdice.physics.fast.tosser import FastTosser
from fairdice.physics.starts import SPIN, vectors
from fairdice.stats.intervals import wilson

MEASURED_MM = 20.255
COMPARED = ("drop", "roll")
D13 = partial(fd.prism, 11, RADIUS_MM)
LENGTHS, FRICTIONS = (16, 18, 20, 22, 24, 27, 31), (0.02, 0.04, 0.08, 0.15, 0.3, 0.5)
HEADER = ("varied", "value", "series", "ends", "low", "high")


def measure(tosses: int, step: int) -> list[tuple]:
    die, rows = D13(MEASURED_MM), []

    def add(varied: str, value: float, series: str, tossed: fd.Die, **options: object) -> None:
        rows.append((varied, value, series, *cells(ends_share(tossed, tosses, **options))))

    for throw in COMPARED:
        for length in LENGTHS[::step]:
            add("length (mm)", length, throw, D13(length), throw=throw)
        for friction in FRICTIONS[::step]:
            add("friction", friction, throw, die, throw=throw, friction=friction)
    return rows + by_axial_spin(die, tosses, "hard") + by_axial_spin(die, tosses, "felt")


def by_axial_spin(die: fd.Die, tosses: int, table: str) -> list[tuple]:
    """Tosses of one throw, in fifths by how fast they start to turn about the axis."""
    tosser = FastTosser(die, TABLES[table], THROWS["roll"])
    tossed = tosser.starts.draw(0, 0, 5 * tosses)
    axial = np.abs(tosser.body.die_directions(vectors(tossed, SPIN))[:, 2]) / tosser.body.time_s
    tosser.run(tossed)
    on_end = np.isin(tosser.endings.faces(tossed), (0, 1))
    return [
        (
            "first spin about the axis (rad/s)",
            round(axial[fifth].mean()),
            "roll" if table == "hard" else f"roll on {table}",
            *cells(wilson(int(on_end[fifth].sum()), tosses)),
        )
        for fifth in np.split(axial.argsort(), 5)
    ]


def draw(rows: list[tuple]) -> Figure:
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    panels = dict(zip(dict.fromkeys(row[0] for row in rows), figure.subplots(1, 3, sharey=True), strict=True))
    colours: dict[str, str] = {}
    for varied, series in dict.fromkeys((row[0], row[2]) for row in rows):
        _, values, _, ends, *_ = zip(
            *(row for row in rows if (row[0], row[2]) == (varied, series)), strict=True
        )
        panels[varied].plot(
            values, ends, ".-", color=colours.setdefault(series, f"C{len(colours)}"), lw=1, label=series
        )
    by_length, *others = panels.values()
    by_length.plot(
        LENGTHS, [solid_angle(D13(mm))[:2].sum() for mm in LENGTHS], "k--", lw=1, label="solid angle"
    )
    by_length.plot([MEASURED_MM], [2 / 13], "k*", markersize=9, label="measured")
    by_length.set_ylabel("share of the two ends")
    for varied, axes in panels.items():
        axes.axhline(2 / 13, color="0.7", lw=1, zorder=0)
        axes.set(
            xlabel=varied, ylim=(0, 0.42), title=f"{MEASURED_MM} mm long" if axes in others else "table hard"
        )
        axes.legend(frameon=False)
    return figure


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    tosses, step, tolerance = (100, 4, 3.0) if experiment.quick else (50_000, 1, 0.1)
    rows = measure(tosses, step)
    experiment.save_table(HEADER, rows)
    experiment.save_figure(draw(rows))
    lengths = [(throw, *cells(fair_length(D13, 13, tolerance, throw=throw), RADIUS_MM)) for throw in COMPARED]
    experiment.save_table(("throw", "fair_length_over_radius", "low", "high"), lengths, "_fair")


if __name__ == "__main__":
    main()
