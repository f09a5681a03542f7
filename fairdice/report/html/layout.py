"""Where the marks of a page's plots go. Places are percentages of the plot, so any width will do."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from fairdice.report.decimals import estimate_parts
from fairdice.report.document import Chart, Grid, Intervals, Series
from fairdice.report.text import cell_text, is_numeric

_MARGIN = 0.06  # of the data's range, at each end


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    @classmethod
    def around(cls, values: Iterable[float | None]) -> "Axis":
        finite = [value for value in values if value is not None and math.isfinite(value)] or [0.0]
        low, high = min(finite), max(finite)
        margin = _MARGIN * (high - low if high - low > 1e-9 * abs(high) else abs(high) or 1)
        return cls(low - margin, high + margin)

    def at(self, value: float) -> float:
        return round(min(max(100 * (value - self.low) / (self.high - self.low), 0), 100), 2)

    def span(self, low: float, high: float) -> tuple[float, float]:
        """Start and length."""
        return self.at(low), round(self.at(high) - self.at(low), 2)

    def ticks(self, most: int, percent: bool = False) -> list[tuple[float, str]]:
        """Round values: each one's place and text."""
        rough = (self.high - self.low) / most
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
        scale, unit = (100, "%") if percent else (1, "")
        places = max(-math.floor(math.log10(step * scale) + 1e-9), 0)
        values = (
            index * step for index in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        )
        return [(self.at(value), _minus(f"{value * scale:z,.{places}f}{unit}")) for value in values]


def lay_out_grid(grid: Grid) -> dict[str, Any]:
    rows = [[cell_text(cell) for cell in row] for row in grid.rows]
    return {"rows": rows, "numeric": [is_numeric(row[i] for row in rows) for i in range(len(grid.header))]}


def lay_out_intervals(block: Intervals) -> dict[str, Any]:
    ends = (end for row in block.rows for end in (row.estimate.low, row.estimate.high, row.target))
    axis = Axis.around([*ends, *(block.band or ())])
    # One width for all rows gives them all the same digits.
    width = statistics.median([row.estimate.high - row.estimate.low for row in block.rows] or [0])
    width = width or (axis.high - axis.low) / 50  # exact figures
    ticks = axis.ticks(5, percent=True)
    if sum(len(text) for _, text in ticks) > 22:  # they would touch on a phone
        ticks = ticks[::2]
    rows = []
    for row in block.rows:
        estimate = row.estimate
        value, interval = map(_minus, estimate_parts(estimate, signed=block.signed, width=width))
        rows.append(
            {
                "label": row.label,
                "note": row.note,
                "value": value,
                "interval": interval if estimate.low < estimate.high else "",
                "dot": axis.at(estimate.value),
                "bar": axis.span(estimate.low, estimate.high),
                "target": None if row.target is None else axis.at(row.target),
                "outside": bool(
                    block.band and (estimate.low > block.band[1] or estimate.high < block.band[0])
                ),
            }
        )
    return {
        "rows": rows,
        "band": axis.span(*block.band) if block.band else None,
        "ticks": ticks,
        "label_width": max((max(len(row.label), 0.8 * len(row.note)) for row in block.rows), default=0),
        "value_width": max((len(str(row["interval"])) for row in rows), default=0),
    }


def lay_out_chart(chart: Chart) -> dict[str, Any]:
    mark = (chart.x_mark.low, chart.x_mark.high) if chart.x_mark else ()
    across = Axis.around([*mark, *(x for series in chart.series for x in series.x)])
    heights = (y for s in chart.series for ys in (s.y, s.low, s.high) if ys is not None for y in ys)
    up = Axis.around([chart.y_mark, *heights])
    y_ticks = up.ticks(7, chart.percent)
    return {
        "x_ticks": across.ticks(7),
        "y_ticks": y_ticks,
        "tick_width": max(len(text) for _, text in y_ticks),
        "x_mark": (across.at(chart.x_mark.value), *across.span(*mark)) if chart.x_mark else None,
        "y_mark": None if chart.y_mark is None else up.at(chart.y_mark),
        "series": [_paths(series, across, up) for series in chart.series],
    }


def _paths(series: Series, across: Axis, up: Axis) -> dict[str, str]:
    """SVG paths by the class that styles them."""

    def points(ys: Sequence[float] | None) -> list[str]:
        pairs = () if ys is None else zip(series.x, ys, strict=True)
        return [f"{across.at(x):g},{100 - up.at(y):.2f}" for x, y in pairs if not math.isnan(y)]

    middle, low, high = points(series.y), points(series.low), points(series.high)
    if series.style == "points":
        bars = "".join(f"M{bottom}L{top}" for bottom, top in zip(low, high, strict=False))
        return {"bars": bars, "dots": "".join(f"M{point}h0" for point in middle)}
    outline = low + high[::-1]
    return {"area": f"M{'L'.join(outline)}Z" * bool(outline), "line": f"M{'L'.join(middle)}" * bool(middle)}


def _minus(text: str) -> str:
    return text.replace("-", "−")
