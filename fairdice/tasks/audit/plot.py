"""Each face's bias with its interval, in one panel for each die."""

import math
from collections.abc import Mapping

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from fairdice.report.text import cell_text
from fairdice.tasks.audit.findings import Findings
from fairdice.tasks.audit.words import p_text

_MAX_PANELS = 24  # the dice that fit worst


def audit_figure(dice: Mapping[str, Findings]) -> Figure:
    worst = sorted(dice, key=lambda name: dice[name].judgement.p_value)[:_MAX_PANELS]
    names, faces = [name for name in dice if name in worst], max(len(die.counts) for die in dice.values())
    across = len(names) if len(names) <= 3 else 2 if len(names) == 4 else 3
    down = math.ceil(len(names) / across)
    size = (min(14, max(6.5, 0.3 * faces)), 4) if len(dice) == 1 else (4.2 * across, 0.6 + 2.9 * down)
    figure = Figure(figsize=size, layout="constrained")
    legend: dict[str, Artist] = {}
    for place, name in enumerate(names, 1):
        axes = figure.add_subplot(down, across, place, sharey=next(iter(figure.axes), None))
        draw(axes, {name: dice[name]}, is_panel=len(dice) > 1)
        legend |= {label: handle for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    if len(names) < len(dice):
        figure.suptitle(f"The {len(names)} of {len(dice)} dice that fit worst")
    figure.legend(handles=list(legend.values()), loc="outside lower center", ncols=3, frameon=False)
    return figure


def draw(axes: Axes, dice: Mapping[str, Findings], is_panel: bool = False) -> Axes:
    """The faces of these dice, side by side."""
    (name, first), *others = dice.items()
    faces = [
        (f"{name} {label}" if others else label, bias, label in die.judgement.off)
        for name, die in dice.items()
        for label, bias in die.judgement.bias.outcomes.items()
    ]
    axes.axhspan(-first.max_bias, first.max_bias, color="tab:green", alpha=0.15, label="allowed")
    axes.axhline(0, color="grey", linewidth=0.8)
    for wanted, colour, key in ((False, "tab:blue", "95% for all faces"), (True, "tab:red", "off")):
        if shown := {at: bias for at, (_, bias, is_off) in enumerate(faces) if is_off == wanted}:
            each = shown.values()
            axes.vlines(list(shown), [b.low for b in each], [b.high for b in each], color=colour)
            axes.plot(list(shown), [b.value for b in each], "o", color=colour, markersize=4, label=key)
    ticks = range(0, len(faces), 1 + len(faces) // (13 if is_panel else 41))
    labels = [cell_text(faces[at][0])[:12] for at in ticks]
    axes.set_xticks(ticks, labels, parse_math=False, rotation=90 * bool(others))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    if not others:
        heading, fit = (
            f"{cell_text(name)[:30]}\n" * is_panel,
            p_text(first.among_all(first.judgement.p_value)),
        )
        axes.set_title(f"{heading}{first.grade.title()}: {first.rolls:,} rolls, {fit}", parse_math=False)
    axes.set_xlabel("Result" if first.target.expect else "Face")
    axes.set_ylabel("Bias against its shape" if first.target.simulation else "Bias")
    return axes
