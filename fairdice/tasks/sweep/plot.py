"""A sweep as a picture, with the closed forms and any real tosses beside the simulated ones."""

import math
from collections.abc import Sequence
from dataclasses import astuple
from typing import TYPE_CHECKING, Any

import numpy as np

from fairdice.errors import InputError
from fairdice.physics.conditions import UNITS
from fairdice.shapes.die import Die
from fairdice.stats.intervals import Estimate, wilson
from fairdice.stats.tally import pool
from fairdice.tasks.sweep.grid import NAMED, is_length, values_text
from fairdice.tasks.sweep.grid import Axes as Varied
from fairdice.tasks.sweep.points import Curve, Point, differing, fair_share

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MAX_PANELS = 25
_PANELS_BEFORE_MAP = 6
_MAX_FACE_CURVES = 8
_MAX_MODEL_POINTS = 60  # at which the closed forms are drawn, in a panel
_DASHES = ("--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)))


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
    """The ends' share if the die has ends, each face's if it has few, and otherwise the worst bias."""
    if _is_map(curves):
        _draw_map(axes, curves)
        return
    dice = [point.die for curve in curves for point in curve.points]
    shown, what = dict[str, Sequence[int]](simulated=()), "worst bias"
    if all(die.ends for die in dice):
        shown, what = {"simulated": dice[0].ends}, "share of both ends"
    elif len(dice[0].faces) <= _MAX_FACE_CURVES and all(die.labels == dice[0].labels for die in dice):
        shown, what = (
            {f"face {face}, simulated": [face] for face in range(len(dice[0].faces))},
            "share of tosses",
        )
    for curve in curves:
        whose, style = (
            f"{values_text(curve.others)}: " * (len(curves) > 1),
            "o" + "-" * (curve.along not in NAMED),
        )
        for name, faces in shown.items():
            colour = _with_bars(
                axes, whose + name, curve.x, [_tossed(p, faces) for p in curve.points], fmt=style, ms=3
            )
        if at := curve.crossing:
            axes.axvspan(
                at.low,
                at.high,
                color=colour,
                alpha=0.3,
                label=f"fair {curve.along}, 95%" * (not axes.patches),
            )
    # Curves on different tables share their dice, and so their closed forms and real tosses.
    for curve in {curve.points[0].die: curve for curve in curves}.values():
        _draw_models(axes, curve, list(shown.values()))
        if real := [wilson(*counts) for counts in curve.real.values()]:
            _with_bars(axes, "real tosses", list(curve.real), real, fmt="sk", ms=5, capsize=3)
    axes.set(xlabel=_axis_label(curves[0].along), ylabel=f"{what} (%)")


def _draw_models(axes: "Axes", curve: Curve, shown: Sequence[Sequence[int]]) -> None:
    some = [*curve.points[: -1 : 1 + len(curve.points) // _MAX_MODEL_POINTS], curve.points[-1]]
    x, named = [point.values[curve.along] for point in some], axes.get_legend_handles_labels()[1]
    models = [model for model in some[0].models if all(model in point.models for point in some)]
    for model, dashes in zip(models, _DASHES, strict=False):
        shares = [[_predicted(point.die, point.models[model], faces) for faces in shown] for point in some]
        line, *_ = axes.plot(x, 100 * np.array(shares), linestyle=dashes, color="0.35", lw=1)
        line.set_label(f"{model} model" * (f"{model} model" not in named))
    if all(point.die.ends for point in some):
        fair = [fair_share(point.die, point.die.ends) for point in some]
        axes.plot(x, 100 * np.array(fair), color="0.75", lw=1, label="fair" * ("fair" not in named))


def _is_map(curves: Sequence[Curve]) -> bool:
    others = differing(curves) if len(curves) > _PANELS_BEFORE_MAP else []
    return len(others) == 1 and others[0] not in NAMED and not curves[0].measured


def _draw_map(axes: "Axes", curves: Sequence[Curve]) -> None:
    [up] = differing(curves)
    curves = sorted(curves, key=lambda curve: curve.others[up])
    has_ends, y = all(p.die.ends for c in curves for p in c.points), [curve.others[up] for curve in curves]
    cells = [[astuple(_tossed(p, p.die.ends * has_ends)) for p in c.points] for c in curves]
    value, low, high = 100 * np.array(cells).transpose(2, 0, 1)
    doubt = np.nan_to_num(np.maximum(value - low, high - value)).max()
    label = f"{'both ends' if has_ends else 'worst bias'} (%), each within ±{doubt:.2g} at 95%"
    axes.figure.colorbar(axes.pcolormesh(curves[0].x, y, value, shading="nearest"), label=label)
    if any(curve.crossing for curve in curves):
        axes.plot([c.crossing.value if c.crossing else math.nan for c in curves], y, "C3.-", label="fair")
    axes.set(xlabel=_axis_label(curves[0].along), ylabel=_axis_label(up))


def _with_bars(axes: "Axes", name: str, x: Sequence[Any], estimates: Sequence[Estimate], **style: Any) -> Any:
    """Gives their colour."""
    values, *ends = 100 * np.array(list(map(astuple, estimates))).T
    label = name.replace("$", r"\$")  # a file's name is no formula
    return axes.errorbar(x, values, np.abs(ends - values), lw=1, label=label, zorder=3, **style)[
        0
    ].get_color()


def _tossed(point: Point, faces: Sequence[int]) -> Estimate:
    return point.share(faces) if faces else point.worst_bias or Estimate(math.nan, math.nan, math.nan)


def _predicted(die: Die, shares: Sequence[float], faces: Sequence[int]) -> float:
    if faces:
        return sum(shares[face] for face in faces)
    pooled = np.array([*pool(die.labels, shares, die.target).values()])
    return float(np.abs(pooled / pooled.sum() / np.array([*die.target.values()], float) - 1).max())


def _axis_label(name: str) -> str:
    unit = "mm" if is_length(name) else UNITS.get(name)
    return name.replace("_", " ") + f" ({unit})" * bool(unit)
