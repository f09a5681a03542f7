"""A die's tosses, and what is said of them."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fairdice.physics.conditions import Table, Throw
from fairdice.report.blocks import biases, probabilities
from fairdice.report.decimals import estimate_parts, with_interval
from fairdice.report.document import Block, Bullets, Document, Facts, Grid, Section
from fairdice.report.figures import plot_biases
from fairdice.report.grades import grade_rule, graded_line, printed_blocks, printed_line
from fairdice.report.result import TabularResult
from fairdice.runs.measure import Measurement, Survey
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import Die
from fairdice.shapes.made_of import grams, material_words
from fairdice.stats.intervals import Bias, Estimate, wilson
from fairdice.stats.tally import Tally, pool
from fairdice.stats.verdict import Grade, Verdict, shop_bias, verdict
from fairdice.tasks.options.simulation import Simulation
from fairdice.tasks.toss import phrases
from fairdice.tasks.toss.phrases import faces_in_order, named, result_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from fairdice.runs.printed import AsPrinted
    from fairdice.tasks.toss.plot import Views

_MAX_SHOWN = 10  # results in the short answer
_SPARSE_CAUTION = (
    "A slicer may put a sparse print's centre of mass some 0.1 mm from where it is reckoned here, "
    "which can add a few percent of bias."
)


@dataclass(frozen=True)
class FaceShare:
    """How often one face was on the table, out of all tosses, with Wilson's 95% interval."""

    face: int
    label: str
    kind: str
    normal: tuple[float, ...]
    count: int
    p: float
    low: float
    high: float
    range: tuple[float, float] | None  # under the middle 95% of everyday conditions, if they were tossed


@dataclass(frozen=True, eq=False, repr=False)
class Tossed(TabularResult):
    measured: Measurement
    simulation: Simulation
    max_bias: float
    seconds: float  # from the first toss to the last
    as_printed: "AsPrinted | None" = None  # if a printer was named
    standing: tuple[Sequence[float], str] = (), ""  # then, the direction to the bed, and that in a sentence

    @property
    def die(self) -> Die:
        return self.measured.die

    @property
    def table(self) -> Table:
        return self.measured.table

    @property
    def throw(self) -> Throw:
        return self.measured.throw

    @property
    def tally(self) -> Tally:
        return self.measured.tally

    @property
    def tosses(self) -> int:
        return self.tally.tosses

    @property
    def bias(self) -> Bias:
        """Of all the counts together, and so of the average table if there were many."""
        return self.measured.bias

    @property
    def fair_by_symmetry(self) -> bool:
        return self.measured.fair_by_symmetry

    @property
    def everyday(self) -> Survey | None:
        """How the odds vary over the range, if one was tossed."""
        return self.measured if isinstance(self.measured, Survey) else None

    @property
    def verdict(self) -> Verdict:
        bias = self.as_printed.bias_95 if self.as_printed else self.measured.judged
        playable = shop_bias(len(self.die.target))
        return verdict(bias, self.max_bias, playable=playable, doubts=phrases.doubts(self.measured))

    @property
    def grade(self) -> Grade:
        return self.verdict.grade

    @property
    def faces(self) -> tuple[FaceShare, ...]:
        faces = []
        for at, (face, count) in enumerate(zip(self.die.faces, self.tally.counts, strict=True)):
            (p, low, high), normal = astuple(wilson(count, self.tosses)), tuple((face.normal + 0.0).tolist())
            span = self.everyday.range_of([at]) if self.everyday else None
            faces.append(FaceShare(at, face.label, face.kind, normal, count, p, low, high, span))
        return tuple(faces)

    @cached_property
    def views(self) -> "Views":
        """Each result as it is seen from above."""
        from fairdice.tasks.toss.plot import views_of

        return views_of(self.measured)

    def renamed(self, labels: str | Sequence[object]) -> "Tossed":
        """What `toss` gives with these `labels`, which change no count."""
        return replace(self, measured=self.measured.relabelled(named(self.die, labels)))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each result's bias, and return the axes."""
        return plot_biases(ax, self._shown.bias, self.max_bias, self.simulation.sentence(self.tosses))

    def rows(self) -> list[dict[str, Any]]:
        """One for each face."""
        return [
            {
                key: list(own) if isinstance(own, tuple) else own
                for key, own in vars(face).items()
                if own is not None
            }
            for face in self.faces
        ]

    def to_frame(self) -> Any:
        """A row for each face, with the conditions in `attrs`."""
        frame = super().to_frame()
        frame.attrs.update(self.simulation.to_json(), tosses=self.tosses, unsettled=self.tally.unsettled)
        return frame

    def to_json(self) -> dict[str, Any]:
        worst = self.bias.worst if self.tally.settled else None
        return {
            "headline": self.headline,
            "grade": self.grade,
            "max_bias": self.max_bias,
            "die": describe(self.die),
            "tosses": self.tosses,
            "unsettled": self.tally.unsettled,
            "on_round": self.tally.on_round,
            "cocked": self.tally.cocked,
            "seconds": self.seconds,
            "faces": self.rows(),
            "worst_bias": worst and worst.value,
            "worst_bias_interval": worst and [worst.low, worst.high],
            "fair_by_symmetry": self.fair_by_symmetry,
            **({"everyday": self.everyday.to_json()} if self.everyday else {}),
            **(
                {"as_printed": self.as_printed.to_json() | {"down": self.standing[0]}}
                if self.as_printed
                else {}
            ),
            "centre_mm": (self.die.mass.centre.round(6) + 0.0).tolist(),
            "mass_g": grams(self.die),
            "material": self.die.material.to_json(),
            "labels_known": self.die.is_named,
            "notes": list(self.die.notes),
            **self.simulation.to_json(),
        }

    @property
    def headline(self) -> str:
        if not self.tally.settled:
            return "No toss ended on a face. Use a table with more friction and less restitution."
        line = graded_line(self.verdict, f"on {self.measured.conditions.where}", self.everyday is not None)
        if self.as_printed:
            line = printed_line(self.verdict, self.as_printed, self.measured.conditions.where)
        elif self.fair_by_symmetry:
            line = f"Fair by symmetry, on every table, {material_words(self.die)}."
        return " ".join([line, *phrases.assumed(self.measured)])

    def document(self, full: bool = False) -> Document:
        die, shown, printed = self.die, self._shown, self.as_printed
        remarks = [*phrases.faceless(shown), *phrases.notes(die), _SPARSE_CAUTION * die.material.is_sparse]
        figures = [("Worst bias", with_interval(self.verdict.bias)), ("Tosses", f"{self.tosses:,}")]
        page = Document(describe(die), self.headline, [], self.grade, figures)
        if not full:
            tossed = f"The die is {describe(die)}. {self.simulation.sentence(self.tosses)}"
            return replace(page, blocks=[self._summary(), self._shares(), " ".join(remarks).strip(), tossed])
        shares = probabilities(shown.die.labels, self.tally.counts, shown.die.target)
        blocks: list[Block] = [
            self._summary(),
            *([Section("As printed", printed_blocks(printed))] if printed else []),
            Section("How often each result comes up", [shares]),
            Section("Which result is which", [self.views.block()]),
            Section("Bias", [biases(shown.bias, self.max_bias), *phrases.spread(shown, self.max_bias)]),
            Section("How it was tossed", [Facts(self.simulation.facts()), Bullets(remarks)]),
        ]
        motion = phrases.motion(shown.die, self.table, self.throw, shown.seed)
        return replace(page, blocks=blocks, solid=self.views.solid, motion=motion)

    @cached_property
    def _shown(self) -> Measurement:
        return self.measured.relabelled(self.die.relabelled(result_names(self.die)))

    def _summary(self) -> str:
        printed, each, said = self.as_printed, self._shown.bias.outcomes, []
        if not self.tally.settled:
            return ""
        if printed:
            said += [self.standing[1], f"Most of the bias comes from {printed.limit}."]
            said += ["The shares are the exact solid's."]
        if not self.fair_by_symmetry:
            most, least = (pick(each, key=lambda label: each[label].value) for pick in (max, min))
            over, under = each[most], Estimate(-each[least].value, -each[least].high, -each[least].low)
            leans = [
                f"{name} comes up too {way}, by {with_interval(by)}"
                for name, way, by in ((most, "often", over), (least, "seldom", under))
                if by.low > 0
            ]
            where = "On the average table" if self.everyday else "On this table"
            said += [f"{where}, result {', and '.join(leans)}."] * bool(leans)
            said.append(f"The figures hold {material_words(self.die)}.")
        if printed or not self.fair_by_symmetry:
            said.append(grade_rule(self.verdict))
        if not printed and self.grade == "fair":
            said.append("That is the exact solid. To judge a print of it, give --printer fdm.")
        return " ".join(said)

    def _shares(self) -> Grid:
        labels, tosses = self._shown.die.labels, self.tosses
        counts = pool(labels, self.tally.counts, [labels[face] for face in faces_in_order(self.die)])
        names, which = list(counts), ""
        if len(names) > _MAX_SHOWN:
            ranked, half = sorted(names, key=counts.__getitem__, reverse=True), _MAX_SHOWN // 2
            names = ranked[:half] + ranked[-half:]
            which = f"Here are the {half} most and least common of {len(ranked)} results. --report has all. "
        shares = [wilson(counts[name], tosses) for name in names]
        margin = max(max(share.high - share.value, share.value - share.low) for share in shares)
        caption = f"{which}Each share is good to {100 * margin:.2g} points (95%)."
        if ends := self.die.ends:
            share = with_interval(wilson(self.tally.on(ends), tosses))
            caption += f" Its ends, {' and '.join(labels[end] for end in ends)}, have {share}."
        row = ["Share", *(estimate_parts(share, width=2 * margin)[0] for share in shares)]
        return Grid(["Result", *names], [row], caption)
