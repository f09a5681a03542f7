"""Simulated shares beside measured ones: all that `validate` and `calibrate` have in common."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fairdice.errors import InputError
from fairdice.physics.conditions import THROW_SETTINGS, Throw
from fairdice.physics.settings import values_of
from fairdice.readers.measured.study import Measured
from fairdice.report import figures
from fairdice.report.document import Block, Facts, Grid
from fairdice.report.result import Result
from fairdice.runs.measure import Plan, measure
from fairdice.runs.measurement import Measurement
from fairdice.runs.runner import Runner
from fairdice.shapes.catalogue import describe
from fairdice.shapes.hull import Floats
from fairdice.stats.intervals import wilson, z_score
from fairdice.stats.observed import Observed, rms_error, rms_noise
from fairdice.tasks.options.shared import Tossing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

MIN_TOSSES = 100


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Result):
    """Errors are fractions: 0.01 is one point."""

    _study: Measured
    _plan: Plan
    predictions: Mapping[str, Sequence[Floats]]  # by name, the main one first: each die's shares
    notes: Sequence[str]
    _ranges: Sequence[Floats] = ()  # for each die, (outcomes, 2): what 95% of a range's conditions lie within

    @property
    def dice(self) -> Sequence[Observed]:
        return self._study.dice

    @property
    def rms(self) -> float:
        return rms_error(self.dice, next(iter(self.predictions.values())))

    @property
    def noise_rms(self) -> float:
        return rms_noise(self.dice)

    @property
    def within(self) -> list[bool]:
        """For each die, whether it lies within the everyday range. Empty for any other table."""
        return [all(self._inside(at)) for at in range(len(self._ranges))]

    def to_frame(self) -> "DataFrame":
        """A row for each share that is compared: the ends' of a prism or coin, and otherwise every one."""
        from pandas import DataFrame

        return DataFrame(self._rows())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each model's misses, over the measured shares' intervals, on these axes or on new ones."""
        self._draw(ax := figures.axes(ax), as_misses=True)
        ax.legend()
        return ax

    def _save_plot(self, path: Path, title: str) -> None:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(9.5, 4.4), layout="constrained")
        for axes, as_misses in zip(figure.subplots(1, 2), (False, True), strict=True):
            self._draw(axes, as_misses)
        figure.suptitle(title, parse_math=False, fontsize=11)
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
        figures.save_figure(figure, path)

    def _draw(self, axes: "Axes", as_misses: bool) -> None:
        rows = self._rows()
        x = 100 * np.array([row["measured"] for row in rows])

        def y(key: str) -> Floats:
            return 100 * np.array([row[key] for row in rows]) - x * as_misses

        axes.axline((x[0], y("measured")[0]), slope=int(not as_misses), color="grey", linewidth=0.8)
        axes.vlines(x, y("low"), y("high"), color="lightgrey", linewidth=4, label="measured, 95%")
        if self._ranges:
            axes.vlines(x, y("range_low"), y("range_high"), color="C0", label="everyday range")
        for place, (name, marker) in enumerate(zip(self.predictions, "os^vD<>", strict=False)):
            fill = "none" if place else "full"
            axes.plot(x, y(name), f"{marker}C{place}", fillstyle=fill, label=name.replace("_", " "))
        what = "share of the ends (%)" if all(seen.by_ends for seen in self.dice) else "share (%)"
        axes.set(xlabel=f"measured {what}", ylabel="miss (points)" if as_misses else f"modelled {what}")

    def _inside(self, at: int) -> list[bool]:
        """Whether each outcome's real share may lie in its range. The intervals hold together."""
        seen, (lows, highs) = self.dice[at], self._ranges[at].T.tolist()
        z = z_score(comparisons=len(seen.compared(seen.shares)))
        real = (wilson(count, seen.tosses, z) for count in seen.counts)
        return [low <= own.high and own.low <= high for own, low, high in zip(real, lows, highs, strict=True)]

    def _rows(self) -> list[dict[str, Any]]:
        rows, throws = [], self._study.throws
        for at, seen in enumerate(self.dice):
            for place in range(len(seen.compared(seen.shares))):
                share = wilson(seen.counts[place], seen.tosses)
                row = {"die": describe(seen.die), "outcome": seen.outcomes[place], "tosses": seen.tosses}
                row |= {"measured": share.value, "low": share.low, "high": share.high}
                row |= {name: float(shares[at][place]) for name, shares in self.predictions.items()}
                if len(set(throws)) > 1:
                    row["throw"] = _throw_name(throws[at])
                if self._ranges:
                    row["range_low"], row["range_high"] = self._ranges[at][place].tolist()
                    row["within"] = self._inside(at)[place]
                rows.append(row)
        return rows

    def _json(self, *predictions: str) -> dict[str, Any]:
        """A die's share is the ends' for a prism or coin, and by outcome for other shapes."""
        records = []
        for at, (seen, throw) in enumerate(zip(self.dice, self._study.throws, strict=True)):
            shown = {"measured": seen.shares} | {name: self.predictions[name][at] for name in predictions}
            record: dict[str, Any] = {"die": describe(seen.die), "tosses": seen.tosses}
            if self._ranges:
                shown["range"], record["within"] = self._ranges[at], self.within[at]
            for name, values in shown.items():
                by_outcome = dict(zip(seen.outcomes, values.tolist(), strict=True))
                record[name] = by_outcome["ends"] if seen.by_ends else by_outcome
            if throw:
                record["throw"] = {"name": throw.name, **values_of(throw), "style": throw.style}
            records.append(record)
        said = {"headline": self.headline, "read_as": self._study.read_as, "notes": list(self.notes)}
        return {**said, "rms": self.rms, "noise_rms": self.noise_rms, "dice": records, **self._plan.to_json()}

    def _said(self) -> list[Block]:
        return [self._study.read_as, *self.notes, Facts(self._plan.facts())]

    def _grid(self, *predictions: str) -> Grid:
        shown = []
        for row in self._rows():
            cells = [(name, row[name]) for name in list(row) if name in ("die", "throw", "outcome")]
            cells += [("tosses", f"{row['tosses']:,}"), ("measured", f"{row['measured']:.1%}")]
            cells += [("95% interval", f"{row['low']:.1%} to {row['high']:.1%}")]
            if self._ranges:
                cells += [("everyday range", f"{row['range_low']:.1%} to {row['range_high']:.1%}")]
                cells += [("within", "yes" if row["within"] else "no")]
            for name in () if self._ranges else predictions:
                miss = 100 * (row[name] - row["measured"])
                cells += [(name.replace("_", " "), f"{row[name]:.1%}"), ("miss", f"{miss:+z.1f}")]
            shown.append(cells)
        return Grid([name for name, _ in shown[0]], [[text for _, text in cells] for cells in shown])


def points(share: float) -> str:
    return f"{100 * share:.1f}"


def _throw_name(throw: Throw | None) -> str:
    if throw is None or throw.name != "custom":
        return throw.name if throw else ""
    return " ".join(f"{name}={value:g}" for name, value in values_of(throw).items())


def with_own_throws(study: Measured, request: Tossing, plan: Plan) -> tuple[Measured, Plan]:
    """The study with the throws that stand and a note on them, and the plan with any that all its dice share.

    A user's row says how its die was thrown. A published study's throw is only our reading of it, so
    it gives way to one that is asked for.
    """
    if isinstance(request.table, list | tuple) and len(request.table) > 1:
        raise InputError("Real tosses are compared with one table at a time. Give one.")
    study = replace(study, notes=tuple(map(request.advice, study.notes)))
    asked, ranged = bool(request.given("throw", *THROW_SETTINGS)), plan.conditions.sampled
    if study.published and (asked or ranged):
        return replace(study, throws=(None,) * len(study.dice)), plan
    if not (listed := "; ".join(map(str, dict.fromkeys(filter(None, study.throws))))):
        return study, plan
    if len(set(study.throws)) == 1 and not ranged:
        plan = plan.on(throw=study.throws[0])
        if not asked:
            return study, plan
    if all(study.throws):
        instead = ", and not the one asked for" * asked
        note = f"Each die was given the throw that its row names{instead}: {listed}."
    else:
        note = f"Rows that name a throw were given it: {listed}. The others were given the throw below."
    return replace(study, notes=(note, *study.notes)), plan


def simulate(
    runner: Runner, dice: Sequence[Observed], plans: Sequence[Plan], tosses: int
) -> tuple[list[Measurement], list[Floats], list[str]]:
    """Each die's tosses by its plan, their shares of its outcomes, and notes on how sure those are."""
    orders = [(seen.die, plan, tosses) for seen, plan in zip(dice, plans, strict=True)]
    found = measure(runner, orders, "Predicting")
    tallies = [each.tally for each in found]
    for seen, tally in zip(dice, tallies, strict=True):
        if not seen.pooled(tally.counts).any():
            raise InputError(f"No simulated toss of {describe(seen.die)} came to rest. Check the table.")
    margin = 100 * z_score() * math.sqrt(0.25 / min(tally.settled for tally in tallies))
    notes = [f"Each simulated share is from {tosses:,} tosses: within ±{margin:.1f} points at 95%."]
    if faceless := sum(tally.tosses - tally.settled for tally in tallies):
        notes.append(f"{faceless:,} simulated tosses ended on no face. Shares are of those that did.")
    return found, [seen.shares_of(tally.counts) for seen, tally in zip(dice, tallies, strict=True)], notes
