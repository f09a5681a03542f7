"""What `sweep` returns: its rows, its crossings and its words."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairdice.physics.conditions import SETTINGS
from fairdice.physics.settings import in_words
from fairdice.report.decimals import with_interval
from fairdice.report.document import Block, Document, Facts, Grid
from fairdice.report.figures import axes
from fairdice.report.result import TabularResult
from fairdice.shapes.catalogue import describe
from fairdice.stats.intervals import Estimate
from fairdice.tasks.sweep.grid import NAMED, shape_values, values_text
from fairdice.tasks.sweep.plot import draw
from fairdice.tasks.sweep.points import Curve, Point, differing
from fairdice.tasks.toss.phrases import millimetres

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_SHOWN = 100  # points, when a file holds them all


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(TabularResult):
    points: Sequence[Point]
    curves: Sequence[Curve]
    tossed: int  # by this call; the rest came from the store
    notes: list[str]
    files: dict[str, Path]

    @property
    def crossings(self) -> list[dict[str, Any]]:
        """For each panel: its values, and the fair value of the varied length, from `low` to `high` at 95%.

        Those three are None where the range does not surely hold it.
        """
        return [
            {**curve.others, **_fields(curve.along, curve.crossing)}
            | ({"measured": _fields(curve.along, curve.real_crossing)} if curve.real else {})
            for curve in self.curves
            if curve.kinds
        ]

    def rows(self) -> list[dict[str, Any]]:
        """One for each face at each point, with the conditions, as in the CSV file."""
        rows = []
        for point in self.points:
            settings, columns = point.plan.to_json(), dict[str, Any](die=describe(point.die))
            for group in NAMED:
                own = {name: value for name, value in settings[group].items() if name in SETTINGS}
                columns |= {group: point.values.get(group, settings[group]["name"]), **own}
            columns |= {"engine": point.plan.engine, "seed": point.plan.seed, "physics": point.physics}
            rows += [row | columns for row in _face_rows(point)]
        return rows

    def to_json(self) -> dict[str, Any]:
        first, *others = (point.plan.to_json() for point in self.points)
        for group in NAMED:
            differing_settings = {n for each in others for n, _ in each[group].items() - first[group].items()}
            first[group] |= dict.fromkeys(differing_settings)
        return {
            "headline": self.headline,
            "crossings": self.crossings,
            "rows": [row for point in self.points for row in _face_rows(point)],
            "tossed": self.tossed,
            "older_physics": any(point.is_outdated for point in self.points),
            **first,
            "notes": self.notes,
            "files": {kind: str(path) for kind, path in self.files.items()},
        }

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw every curve on these axes, or on new ones, and give them back."""
        draw(ax := axes(ax), self.curves)
        return ax

    def facts(self) -> list[tuple[str, str]]:
        """The die, tables, throws and engine, as far as the points share them."""
        first = self.points[0]
        facts = [("Die", describe(first.die, shape_values(first.values)))]
        for plan in {tuple(map(point.values.get, NAMED)): point.plan for point in self.points}.values():
            held = [(name.title(), in_words(getattr(plan, name), first.values)) for name in NAMED]
            facts += plan.conditions.facts() if plan.conditions.sampled else held
        older = " with older physics" * any(point.is_outdated for point in self.points)
        engine = "Engine", f"{first.plan.engine}{older}, seed {first.plan.seed}"
        return [*sorted(dict.fromkeys(facts), key=lambda fact: fact[0]), engine]

    def document(self, full: bool = False) -> Document:
        points, each, along = self.points, self.points[0].found.tally.tosses, self.curves[0].along
        crossed, blocks = [curve for curve in self.curves if curve.kinds], list[Block]()
        if len(crossed) > 1:
            lengths = (millimetres(c.crossing) if c.crossing else "not surely in the range" for c in crossed)
            rows = [(*curve.others.values(), length) for curve, length in zip(crossed, lengths, strict=True)]
            blocks.append(Grid([*crossed[0].others, f"fair {along}"], rows))
        for at in filter(None, dict.fromkeys(curve.real_crossing for curve in crossed)):
            blocks.append(f"The real dice are fair at a {along} of {millimetres(at)}.")
        if len(points) <= _MAX_SHOWN or "csv" not in self.files:
            blocks.append(_points_grid(points))
        kept = f" ({self.tossed:,} made now, the rest reused)" if self.tossed < each * len(points) else ""
        blocks.append(f"{each:,} tosses a point{kept}. Intervals are 95%, point by point.")
        wrote = f"Wrote {', '.join(map(str, self.files.values()))}" * bool(self.files)
        return Document("A sweep", self.headline, [*blocks, Facts(self.facts()), *self.notes, wrote])

    @property
    def headline(self) -> str:
        crossed, along = [curve for curve in self.curves if curve.kinds], self.curves[0].along
        found = [curve.crossing for curve in crossed if curve.crossing]
        if found and len(crossed) == 1:
            conditions = crossed[0].points[0].plan.conditions
            where = "average over " * conditions.sampled + conditions.where
            return f"The odds are even at a {along} of {millimetres(found[0])}, on {where}."
        if found:
            span = " to ".join(f"{end(each.value for each in found):.4g}" for end in (min, max))
            some = f" In {len(crossed) - len(found)} cases it is out of range." * (len(found) < len(crossed))
            others = " and ".join(differing(crossed))
            return f"The {along} that evens the odds is {span} mm, depending on the {others}.{some}"
        if not (judged := {point: point.worst_bias for point in self.points if point.worst_bias}):
            return "No toss ended on a face."
        if all(point.found.fair_by_symmetry for point in self.points):
            return "Fair by symmetry at every point. Any bias below is counting noise."
        best = min(judged, key=lambda point: judged[point].value)
        rivals = sum(bias.low <= judged[best].high for bias in judged.values()) - 1
        doubt = f" These tosses cannot tell it from {rivals:,} of the other points." * bool(rivals)
        least = f"Least biased: {values_text(best.values)}"
        return f"{least}, with a worst bias of {with_interval(judged[best])}.{doubt}"


def _fields(name: str, estimate: Estimate | None) -> dict[str, float | None]:
    return dict(zip((name, "low", "high"), astuple(estimate) if estimate else [None] * 3, strict=True))


def _face_rows(point: Point) -> list[dict[str, Any]]:
    tally = point.found.tally
    return [
        {**point.values, "face": at, "label": face.label, "kind": face.kind}
        | {"count": tally.counts[at], "tosses": tally.tosses, **_fields("p", point.share([at]))}
        | {"unsettled": tally.unsettled, "on_round": tally.on_round}
        | {model: shares[at] for model, shares in point.models.items()}
        for at, face in enumerate(point.die.faces)
    ]


def _points_grid(points: Sequence[Point]) -> Grid:
    columns = {name: [point.values[name] for point in points] for name in points[0].values}
    if all(point.die.ends for point in points):
        columns["both ends"] = [with_interval(point.share(point.die.ends)) for point in points]
    columns["worst bias"] = [with_interval(p.worst_bias) if p.worst_bias else "-" for p in points]
    for heading, name in (("unsettled", "unsettled"), ("on no face", "on_round")):
        if any(counts := [getattr(point.found.tally, name) for point in points]):
            columns[heading] = counts
    caption = "Over everyday tables, a share is their average, and 19 in 20 stay within the worst bias."
    ranged = any(point.plan.conditions.sampled for point in points)
    return Grid(list(columns), list(zip(*columns.values(), strict=True)), caption * ranged)
