"""How far does printing move the players of Ford's 4d12 from going first a quarter of the time?"""

from tempfile import TemporaryDirectory

from common import start
from matplotlib.figure import Figure

import fairdice as fd

HEADER = ("printer", "dice", "shape", "size_mm", "stray_95_points", "low", "high", "ordering_bias_95")
WAYS = {
    "on a face, in the usual order": {"size": 18, "pose": "flat", "numbering": "opposite"},
    "on fins, in the usual order": {"size": 18, "numbering": "opposite"},
    "as exported": {},
}


def measure(source: str, printer: str, way: str) -> tuple:
    with TemporaryDirectory() as folder:
        exported = fd.sets_export(source, folder, printer=printer, **WAYS[way])
    die, found = exported.dice[0][1], exported.to_json()["as_printed"]
    points = (round(100 * each, 3) for each in (found["first_stray_95"], *found["first_stray_95_interval"]))
    return (
        printer,
        way,
        die.shape,
        round(die.parameters["size"], 1),
        *points,
        round(found["ordering_bias_95"], 4),
    )


def figure(rows: list[tuple]) -> Figure:
    drawing = Figure(figsize=(7.5, 3.2), layout="constrained")
    axes = drawing.subplots()
    for printer, way, shape, size, stray, low, high, _ in rows[::-1]:
        axes.errorbar(
            stray, f"{printer}, {size:g} mm {shape}, {way}", xerr=[[stray - low], [high - stray]], fmt="oC0"
        )
    axes.set(xlabel="worst player on 19 in 20 prints (points from 25%)", xlim=(0, None))
    return drawing


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    if experiment.quick:
        rows = [measure("abba", "fdm", "on a face, in the usual order")]
    else:
        rows = [measure("ford-4d12", printer, way) for printer in ("fdm", "resin") for way in WAYS]
    experiment.save_table(HEADER, rows)
    experiment.save_figure(figure(rows))


if __name__ == "__main__":
    main()
