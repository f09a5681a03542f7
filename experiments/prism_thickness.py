"""How does a prism's share of ends fall with its thickness, and do the closed forms see it?"""

from common import start
from matplotlib.figure import Figure

import fairdice as fd
from fairdice.physics.conditions import THROWS

FACES = (5, 7, 13)
TABLES = ("hard", "felt")
MODELS = {"solid-angle": "--", "dynamic": ":"}
RADIUS_MM = 10
HEADER = ("faces", "table", "throw", "length_over_radius", "tosses", "ends", "low", "high", *MODELS)


def measure(faces: int, table: str, points: int, tosses: int) -> list[tuple]:
    result = fd.sweep(
        f"prism:sides={faces - 2},radius={RADIUS_MM}", f"length=4:44:{points}", tosses, table=table
    )
    rows = []
    for point in result.points:
        ends, models = point.share(point.die.ends), point.models
        shares = (ends.value, ends.low, ends.high, *(sum(models[model][:2]) for model in MODELS))
        ratio = point.values["length"] / RADIUS_MM
        rows.append((faces, table, point.found.throw.name, ratio, tosses, *(round(s, 5) for s in shares)))
    return rows


def draw(rows: list[tuple]) -> Figure:
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    for faces, axes in zip(FACES, figure.subplots(1, len(FACES), sharey=True), strict=True):
        for table in TABLES:
            ratio, _, ends, low, high, *models = zip(
                *(r[3:] for r in rows if r[:2] == (faces, table)), strict=True
            )
            axes.plot(ratio, ends, ".-", lw=1, label=f"tossed on {table}")
            axes.fill_between(ratio, low, high, alpha=0.3)
        for (name, dashes), shares in zip(MODELS.items(), models, strict=True):
            axes.plot(ratio, shares, dashes, color="0.2", label=f"{name} model")
        axes.axhline(2 / faces, color="0.7", lw=1, label="fair", zorder=0)
        axes.set(title=f"d{faces}", xlabel="length ÷ radius", ylim=(0, 1))
    figure.axes[0].set_ylabel("share of the two ends")
    figure.axes[0].legend(frameon=False)
    figure.suptitle(
        f"Radius {RADIUS_MM} mm, throw {THROWS['roll']}, {rows[0][4]:,} tosses a point", size="medium"
    )
    return figure


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    points, tosses = (3, 100) if experiment.quick else (21, 50_000)
    rows = [row for faces in FACES for table in TABLES for row in measure(faces, table, points, tosses)]
    experiment.save_table(HEADER, rows)
    experiment.save_figure(draw(rows))


if __name__ == "__main__":
    main()
