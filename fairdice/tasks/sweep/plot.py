"""A sweep as a picture, with the closed forms and any real tosses beside the simulated ones."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from fairdice.errors import InputError
from fairdice.physics.conditions import UNITS
from fairdice.report.document import Chart, Series
from fairdice.shapes.die import Die
from fairdice.stats.intervals import Estimate, wilson
from fairdice.stats.tally import pool
from fairdice.tasks.sweep.grid import NAMED, is_length, values_text
from fairdice.tasks.sweep.grid import Axes as Varied
from fairdice.tasks.sweep.points import Curve, Point, differing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MAX_PANELS = 25
_PANELS_BEFORE_MAP = 6
_MAX_FACE_CURVES = 8
_MAX_MODEL_POINTS = 60  # at which the closed forms are drawn, in a panel
_DASHES = ("--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)))
_REAL, _FAIR = "real tosses", "fair"


def check_plottable(varied: Varied, along: str) -> None:
    others = [len(values) for name, values in varied.items() if len(values) > 1 and name != along]
    if len(others) > 1 and math.prod(others) > _MAX_PANELS:
        raise InputError(
            f"The plot would need {math.prod(others):,} panels, but the limit is {_MAX_PANELS}. "
            "Vary fewer values, or leave out the plot."
        )


def sweep_figure(curves: Sequence[Curve], heading: str) -> "Figure":
    """A panel for each curve, or one map of them all."""
    from matplotlib.figure import Figure

    panels = [curves] if _is_map(curves) else [[curve] for curve in curves]
    columns = min(len(panels), max(3, math.ceil(math.sqrt(len(panels)))))
    rows = math.ceil(len(panels) / columns)
    figure = Figure(figsize=(4.6 + 3.4 * columns, 2 + 2.8 * rows), layout="constrained")
    for place, panel in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, place, sharey=figure.axes[0] if figure.axes else None)
        draw(axes, panel)
        axes.grid(alpha=0.2)
        if len(panel) == 1:
            axes.set_title(values_text(panel[0].others), fontsize="medium", parse_math=False)
    named = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(named.values(), named, loc="outside right center", frameon=False)
    figure.suptitle(heading, fontsize="small", x=0.02, ha="left", parse_math=False)
    return figure


def draw(axes: "Axes", curves: Sequence[Curve]) -> None:
    """Tosses with their 95% intervals, closed forms as broken lines, and a band where the die is fair."""
    if _is_map(curves):
        _draw_map(axes, curves)
        return
    drawn: list[Series] = []
    for curve in curves:
        chart, whose = chart_of(curve), f"{values_text(curve.others)}: " * (len(curves) > 1)
        lines = list(dict.fromkeys(series.name for series in chart.series if series.low is None))
        for series in (series for series in chart.series if series not in drawn):
            x, y, name = series.x, 100 * np.array(series.y), series.name
            if series.low is None:
                dashes, colour = ("-", "0.75") if name == _FAIR else (_DASHES[lines.index(name) % 4], "0.35")
                is_new = all(each.name != name for each in drawn)
                axes.plot(x, y, linestyle=dashes, color=colour, lw=1, label=name * is_new)
            else:
                bars = np.abs(100 * np.array([series.low, series.high]) - y)
                if name == _REAL:
                    axes.errorbar(x, y, bars, fmt="sk", ms=5, capsize=3, label=name, zorder=4)
                else:
                    style, label = "o" if curve.along in NAMED else "o-", (whose + name).replace("$", r"\$")
                    tossed = axes.errorbar(x, y, bars, fmt=style, ms=3, lw=1, label=label, zorder=3)[0]
            drawn.append(series)
        if at := chart.x_mark:
            label = f"fair {curve.along}, 95%" * (curve is curves[0])
            axes.axvspan(at.low, at.high, color=tossed.get_color(), alpha=0.3, label=label)
        axes.set(xlabel=chart.x_label, ylabel=f"{chart.y_label} (%)")


def chart_of(curve: Curve) -> Chart:
    """The ends' share if the die has ends, each face's if it has few, and otherwise the worst bias."""
    points, first = curve.points, curve.points[0].die
    shown: dict[str, Sequence[int] | None] = {"simulated": None}
    if all(point.die.ends for point in points):
        shown = {"simulated": first.ends}
    elif len(first.faces) <= _MAX_FACE_CURVES and all(p.die.labels == first.labels for p in points):
        shown = {f"face {face}, simulated": [face] for face in range(len(first.faces))}
    series = [_with_bars(name, curve.x, [_tossed(p, faces) for p in points]) for name, faces in shown.items()]
    real = [wilson(*counts) for counts in curve.real.values()]
    series += [_with_bars(_REAL, list(curve.real), real)] if real else []
    some = [*points[: -1 : 1 + len(points) // _MAX_MODEL_POINTS], points[-1]]
    x = [point.values[curve.along] for point in some]
    for model in (model for model in some[0].models if all(model in point.models for point in some)):
        for faces in shown.values():
            series.append(
                Series(f"{model} model", x, [_predicted(p.die, p.models[model], faces) for p in some])
            )
    if ends := len(shown) == 1 and shown["simulated"]:
        series.append(Series(_FAIR, x, [_fair_share(point.die, ends) for point in some]))
    what = "share of both ends" if ends else "share of tosses" if len(shown) > 1 else "worst bias"
    return Chart(
        _axis_label(curve.along), what, series, values_text(curve.others), curve.crossing, percent=True
    )


def _is_map(curves: Sequence[Curve]) -> bool:
    others = differing(curves) if len(curves) > _PANELS_BEFORE_MAP else []
    return len(others) == 1 and others[0] not in NAMED and not curves[0].measured


def _draw_map(axes: "Axes", curves: Sequence[Curve]) -> None:
    [up] = differing(curves)
    curves = sorted(curves, key=lambda curve: curve.others[up])
    has_ends, y = all(p.die.ends for c in curves for p in c.points), [curve.others[up] for curve in curves]
    cells = [
        [[*vars(_tossed(p, p.die.ends if has_ends else None)).values()] for p in c.points] for c in curves
    ]
    value, low, high = 100 * np.array(cells).transpose(2, 0, 1)
    doubt = np.nan_to_num(np.maximum(value - low, high - value)).max()
    label = f"{'both ends' if has_ends else 'worst bias'} (%), each within ±{doubt:.2g} at 95%"
    axes.figure.colorbar(axes.pcolormesh(curves[0].x, y, value, shading="nearest"), label=label)
    if any(curve.crossing for curve in curves):
        axes.plot([c.crossing.value if c.crossing else math.nan for c in curves], y, "C3.-", label=_FAIR)
    axes.set(xlabel=_axis_label(curves[0].along), ylabel=_axis_label(up))


def _with_bars(name: str, x: Sequence[Any], estimates: Sequence[Estimate]) -> Series:
    values, lows, highs = zip(*((each.value, each.low, each.high) for each in estimates), strict=True)
    return Series(name, x, values, lows, highs, "points")


def _tossed(point: Point, faces: Sequence[int] | None) -> Estimate:
    return point.share(faces) if faces else point.worst_bias or Estimate(math.nan, math.nan, math.nan)


def _predicted(die: Die, shares: Sequence[float], faces: Sequence[int] | None) -> float:
    if faces is not None:
        return sum(shares[face] for face in faces)
    pooled = np.array([*pool(die.labels, shares, die.target).values()])
    return float(np.abs(pooled / pooled.sum() / np.array([*die.target.values()], float) - 1).max())


def _fair_share(die: Die, faces: Sequence[int]) -> float:
    """Of these faces, or NaN where the labels leave it open."""
    labels, target = {die.labels[face] for face in faces}, die.target
    if set(die.labels) != set(target) or sum(label in labels for label in die.labels) != len(faces):
        return math.nan
    return float(sum(target[label] for label in labels))


def _axis_label(name: str) -> str:
    unit = "mm" if is_length(name) else UNITS.get(name)
    return name.replace("_", " ") + f" ({unit})" * bool(unit)
