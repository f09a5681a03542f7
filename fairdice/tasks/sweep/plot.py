"""A sweep as a picture, with the closed forms and any real tosses beside the simulated ones."""

import math
from collections.abc import Sequence
from dataclasses import astuple
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from fairdice.errors import InputError
from fairdice.report.figures import panels, with_unit
from fairdice.shapes.die import Die
from fairdice.stats.intervals import Estimate, wilson
from fairdice.stats.tally import pool
from fairdice.tasks.sweep.grid import NAMED, is_length, values_text
from fairdice.tasks.sweep.points import Curve, Point, differing, fair_share

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MAX_PANELS = 25
_PANELS_BEFORE_MAP = 6
_MAX_FACE_CURVES = 8
_DASHES = ("--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)))


def check_plottable(others: list[int]) -> None:
    """`others` are the numbers of values of the names that tell curves apart."""
    if len(others) > 1 and (count := math.prod(others)) > _MAX_PANELS:
        advice = "Vary fewer values, or leave out the plot."
        raise InputError(f"The plot would need {count:,} panels, but the limit is {_MAX_PANELS}. {advice}")


def sweep_figure(curves: Sequence[Curve], heading: str) -> "Figure":
    """A panel for each curve, or one map of them all."""
    groups = [curves] if _is_map(curves) else [[curve] for curve in curves]
    return panels(heading, [partial(draw, curves=each) for each in groups], share_y=True)


def draw(ax: "Axes", curves: Sequence[Curve]) -> None:
    """The ends' share if the die has ends, each face's if it has few, and otherwise the worst bias."""
    along, dice = curves[0].along, [point.die for curve in curves for point in curve.points]
    shown, what = dict[str, Sequence[int]](simulated=()), "worst bias (%)"
    if all(die.ends for die in dice):
        shown, what = {"simulated": dice[0].ends}, "share of both ends (%)"
    ax.set_xlabel(_label(along))
    if _is_map(curves):
        _draw_map(ax, curves, shown["simulated"], what)
        return
    if not dice[0].ends and len({die.labels for die in dice}) == 1 and len(dice[0].faces) <= _MAX_FACE_CURVES:
        shown, what = {f"face {at}": [at] for at in range(len(dice[0].faces))}, "share of tosses (%)"
    for curve in curves:
        whose, style = f"{values_text(curve.others)}: " * (len(curves) > 1), "o" if along in NAMED else "o-"
        for name, faces in shown.items():
            colour = _with_bars(ax, whose + name, curve.x, [_tossed(p, faces) for p in curve.points], style)
        if at := curve.crossing:
            label = f"fair {along}, 95%" * (not ax.patches)
            ax.axvspan(at.low, at.high, color=colour, alpha=0.3, label=label)
    # Curves on different tables share their dice, and so their closed forms and real tosses.
    for curve in {curve.points[0].die: curve for curve in curves}.values():
        _draw_models(ax, curve, list(shown.values()))
        if real := [wilson(*counts) for counts in curve.real.values()]:
            _with_bars(ax, "real tosses", list(curve.real), real, "sk")
    ax.set_ylabel(what)
    ax.set_title(values_text(curves[0].others) * (len(curves) == 1), fontsize="medium", parse_math=False)
    ax.legend()


def _draw_models(ax: "Axes", curve: Curve, shown: Sequence[Sequence[int]]) -> None:
    points, named = curve.points, ax.get_legend_handles_labels()[1]
    models = [model for model in points[0].models if all(model in point.models for point in points)]
    for model, dashes in zip(models, _DASHES, strict=False):
        shares = [[_predicted(point.die, point.models[model], faces) for faces in shown] for point in points]
        line, *_ = ax.plot(curve.x, 100 * np.array(shares), linestyle=dashes, color="0.35", lw=1)
        line.set_label(f"{model} model" * (f"{model} model" not in named))
    if all(point.die.ends for point in points):
        fair = [100 * fair_share(point.die, point.die.ends) for point in points]
        ax.plot(curve.x, fair, color="0.75", lw=1, label="fair" * ("fair" not in named))


def _is_map(curves: Sequence[Curve]) -> bool:
    others = differing(curves) if len(curves) > _PANELS_BEFORE_MAP else []
    return len(others) == 1 and others[0] not in NAMED and not curves[0].measured


def _draw_map(ax: "Axes", curves: Sequence[Curve], faces: Sequence[int], what: str) -> None:
    [up] = differing(curves)
    curves = sorted(curves, key=lambda curve: curve.others[up])
    y = [curve.others[up] for curve in curves]
    cells = [[astuple(_tossed(point, faces)) for point in curve.points] for curve in curves]
    value, *ends = 100 * np.array(cells).transpose(2, 0, 1)
    label = f"{what}, each ±{np.nan_to_num(np.abs(ends - value)).max():.2g} at 95%"
    ax.figure.colorbar(ax.pcolormesh(curves[0].x, y, value, shading="nearest"), label=label)
    ax.set_ylabel(_label(up))
    if any(curve.crossing for curve in curves):
        ax.plot([c.crossing.value if c.crossing else math.nan for c in curves], y, "C3.-", label="fair")
        ax.legend()


def _with_bars(ax: "Axes", name: str, x: Sequence[Any], estimates: Sequence[Estimate], style: str) -> Any:
    """Gives their colour."""
    values, *ends = 100 * np.array(list(map(astuple, estimates))).T
    label = name.replace("$", r"\$")  # a file's name is no formula
    bars = ax.errorbar(x, values, np.abs(ends - values), fmt=style, lw=1, ms=4, label=label, zorder=3)
    return bars[0].get_color()


def _tossed(point: Point, faces: Sequence[int]) -> Estimate:
    return point.share(faces) if faces else point.worst_bias or Estimate(math.nan, math.nan, math.nan)


def _predicted(die: Die, shares: Sequence[float], faces: Sequence[int]) -> float:
    if faces:
        return sum(shares[face] for face in faces)
    pooled = np.array([*pool(die.labels, shares, die.target).values()])
    return float(np.abs(pooled / pooled.sum() / np.array([*die.target.values()], float) - 1).max())


def _label(name: str) -> str:
    return f"{name} (mm)" if is_length(name) else with_unit(name)
