"""What `sweep` returns: its rows, its crossings and its words."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairdice.physics.conditions import SETTINGS
from fairdice.physics.settings import in_words
from fairdice.report.decimals import estimate_parts, with_interval
from fairdice.report.document import Block, Document, Facts, Grid
from fairdice.report.figures import axes
from fairdice.report.result import Result
from fairdice.runs.measure import Plan
from fairdice.shapes.catalogue import describe
from fairdice.stats.intervals import Estimate, wilson
from fairdice.tasks.sweep.grid import NAMED, SYNONYMS, describe_without, values_text
from fairdice.tasks.sweep.plot import draw
from fairdice.tasks.sweep.points import Curve, Point, differing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

_MAX_SHOWN = 100  # points, when a file holds them all


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Result):
    points: tuple[Point, ...]
    curves: tuple[Curve, ...]
    tossed: int  # by this call; the rest came from the store
    notes: tuple[str, ...]
    files: dict[str, Path]

    @property
    def crossings(self) -> list[dict[str, Any]]:
        """For each panel: its values, and the fair value of the varied length, from `low` to `high` at 95%.

        Those three are None where the range does not surely hold it.
        """
        return [
            {**curve.others, **_crossing(curve.along, curve.crossing)}
            | ({"measured": _crossing(curve.along, curve.real_crossing)} if curve.real else {})
            for curve in self.curves
            if curve.can_cross
        ]

    def to_json(self) -> dict[str, Any]:
        first, *others = (_settings(point) for point in self.points)
        for group in NAMED:
            first[group] = {
                n: v if all(o[group][n] == v for o in others) else None for n, v in first[group].items()
            }
        return {
            "headline": self.headline,
            "crossings": self.crossings,
            "rows": [row for point in self.points for row in _face_rows(point)],
            **({"measured": real} if (real := self._real_rows()) else {}),
            "tossed": self.tossed,
            "older_physics": any(point.is_outdated for point in self.points),
            **first,
            "notes": list(self.notes),
            "files": {kind: str(path) for kind, path in self.files.items()},
        }

    def to_frame(self) -> "DataFrame":
        """A row for each face at each point, as in the CSV file."""
        from pandas import DataFrame

        return DataFrame(self.rows())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw every curve on these axes, or on new ones, and give them back."""
        draw(ax := axes(ax), self.curves)
        ax.legend()
        return ax

    def rows(self) -> list[dict[str, Any]]:
        """With the conditions, which let each row stand alone."""
        rows = []
        for point in self.points:
            settings = _settings(point)
            columns: dict[str, Any] = {"die": describe(point.die)}
            for group in NAMED:
                own = {name: value for name, value in settings[group].items() if name in SETTINGS}
                columns |= {group: point.values.get(group, settings[group]["name"]), **own}
            columns |= {"engine": settings["engine"], "seed": settings["seed"], "physics": point.physics}
            rows += [row | columns for row in _face_rows(point)]
        return rows

    def facts(self) -> list[tuple[str, str]]:
        """The die, tables, throws and engine, as far as the points share them."""
        first, varied = self.points[0].found, self.points[0].values
        facts = {
            ("Die", describe_without(first.die, [SYNONYMS.get(name, (name,))[0] for name in varied])): None
        }
        for point in {tuple(map(point.values.get, NAMED)): point for point in self.points}.values():
            conditions = point.found.conditions
            words = [
                (name.title(), in_words(own, varied))
                for name, own in zip(NAMED, conditions.typical, strict=True)
            ]
            facts |= dict.fromkeys(conditions.facts() if conditions.sampled else words)
        older = " with older physics" * any(point.is_outdated for point in self.points)
        return [
            *sorted(facts, key=lambda fact: fact[0]),
            ("Engine", f"{first.engine}{older}, seed {first.seed}"),
        ]

    def document(self, full: bool = False) -> Document:
        points, each = self.points, self.points[0].tally.tosses
        crossed, blocks = [curve for curve in self.curves if curve.can_cross], list[Block]()
        if len(crossed) > 1:
            rows = [(*curve.others.values(), _length(curve.crossing)) for curve in crossed]
            blocks.append(Grid([*crossed[0].others, f"fair {crossed[0].along}"], rows))
        if real := self._real_rows():
            along, found = self.curves[0].along, (curve.real_crossing for curve in self.curves if curve.real)
            blocks += [
                f"The real dice are fair at a {along} of {_length(at)}." for at in dict.fromkeys(found) if at
            ]
            rows = [
                (row[along], f"{row['tosses']:,}", with_interval(wilson(row["ends"], row["tosses"])))
                for row in real
            ]
            blocks.append(Grid([along, "real tosses", "both ends"], rows))
        if len(points) <= _MAX_SHOWN or "csv" not in self.files:
            blocks.append(_points_grid(points))
        kept = f" ({self.tossed:,} made now, the rest reused)" if self.tossed < each * len(points) else ""
        blocks += [
            f"{each:,} tosses a point{kept}. Intervals are 95%, point by point.",
            Facts(self.facts()),
            *self.notes,
        ]
        wrote = f"Wrote {', '.join(map(str, self.files.values()))}" * bool(self.files)
        return Document("A sweep", self.headline, [*blocks, wrote])

    @property
    def headline(self) -> str:
        crossed = [curve for curve in self.curves if curve.can_cross]
        if found := [curve.crossing for curve in crossed if curve.crossing]:
            along = crossed[0].along
            if len(crossed) == 1:
                conditions = crossed[0].points[0].found.conditions
                where = f"average over {conditions.name} tables" if conditions.sampled else conditions.where
                return f"The odds are even at a {along} of {_length(found[0])}, on {where}."
            span = " to ".join(f"{end(each.value for each in found):.4g}" for end in (min, max))
            some = f" In {len(crossed) - len(found)} cases it is out of range." * (len(found) < len(crossed))
            others = " and ".join(differing(crossed))
            return f"The {along} that evens the odds is {span} mm, depending on the {others}.{some}"
        judged = {point: point.worst_bias for point in self.points if point.worst_bias}
        if not judged:
            return "No toss ended on a face."
        best = min(judged, key=lambda point: judged[point].value)
        rivals = sum(bias.low <= judged[best].high for bias in judged.values()) - 1
        doubt = f" These tosses cannot tell it from {rivals:,} of the other points." * bool(rivals)
        least = f"Least biased: {values_text(best.values)}"
        return f"{least}, with a worst bias of {with_interval(judged[best])}.{doubt}"

    def _real_rows(self) -> list[dict[str, Any]]:
        real = dict.fromkeys(
            (curve.along, x, *counts) for curve in self.curves for x, counts in curve.real.items()
        )
        return [
            {along: x, "ends": ends, "tosses": tosses, "p": share.value, "low": share.low, "high": share.high}
            for along, x, ends, tosses in real
            for share in [wilson(ends, tosses)]
        ]


def _settings(point: Point) -> dict[str, Any]:
    return Plan(point.found.conditions, point.found.engine, point.found.seed).to_json()


def _crossing(along: str, at: Estimate | None) -> dict[str, float | None]:
    return {along: at.value, "low": at.low, "high": at.high} if at else dict.fromkeys((along, "low", "high"))


def _length(at: Estimate | None) -> str:
    return "{} mm ({})".format(*estimate_parts(at, as_percent=False)) if at else "not surely in the range"


def _face_rows(point: Point) -> list[dict[str, Any]]:
    return [
        {
            **point.values,
            "face": index,
            "label": face.label,
            "kind": face.kind,
            "count": point.tally.counts[index],
            "tosses": point.tally.tosses,
            "p": share.value,
            "low": share.low,
            "high": share.high,
            "unsettled": point.tally.unsettled,
            "on_round": point.tally.on_round,
            **{model: shares[index] for model, shares in point.models.items()},
        }
        for index, face in enumerate(point.die.faces)
        for share in [point.share([index])]
    ]


def _points_grid(points: Sequence[Point]) -> Grid:
    columns = {name: [point.values[name] for point in points] for name in points[0].values}
    if all(point.die.ends for point in points):
        columns["both ends"] = [with_interval(point.share(point.die.ends)) for point in points]
    columns["worst bias"] = [with_interval(p.worst_bias) if p.worst_bias else "-" for p in points]
    for heading, name in (("unsettled", "unsettled"), ("on no face", "on_round")):
        if any(counts := [getattr(point.tally, name) for point in points]):
            columns[heading] = counts
    ranged = any(point.found.conditions.sampled for point in points)
    caption = (
        "Over everyday tables, a share is their average, and 19 in 20 stay within the worst bias." * ranged
    )
    return Grid(list(columns), list(zip(*columns.values(), strict=True)), caption)
