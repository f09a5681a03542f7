"""A die's tosses, and what is said of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fairdice.physics.conditions import Table, Throw
from fairdice.report.blocks import biases, probabilities
from fairdice.report.decimals import estimate_parts, with_interval
from fairdice.report.document import Block, Bullets, Document, Facts, Grid, Section
from fairdice.report.figures import plot_biases
from fairdice.report.grades import grade_rule, graded_line, printed_blocks, printed_line
from fairdice.report.result import Result
from fairdice.runs.measurement import Measurement, Survey
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import Die
from fairdice.shapes.made_of import grams, material_words
from fairdice.stats.intervals import Bias, wilson
from fairdice.stats.tally import Tally, pool
from fairdice.stats.verdict import Grade, Verdict, shop_bias, verdict
from fairdice.tasks.options.simulation import Simulation
from fairdice.tasks.toss import phrases
from fairdice.tasks.toss.naming import faces_in_order, named, result_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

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
class Tossed(Result):
    measured: Measurement
    simulation: Simulation
    max_bias: float
    seconds: float  # tossing alone
    as_printed: "AsPrinted | None" = None  # if a printer was named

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
    def unsettled(self) -> int:
        return self.tally.unsettled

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
        return tuple(
            FaceShare(
                index,
                face.label,
                face.kind,
                tuple((face.normal + 0.0).tolist()),
                count,
                share.value,
                share.low,
                share.high,
                self.everyday.range_of([index]) if self.everyday else None,
            )
            for index, (face, count) in enumerate(zip(self.die.faces, self.tally.counts, strict=True))
            for share in [wilson(count, self.tosses)]
        )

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

    def to_frame(self) -> "DataFrame":
        import pandas as pd

        frame = pd.DataFrame(map(_face_record, self.faces))
        frame.attrs.update(self.simulation.to_json(), tosses=self.tosses, unsettled=self.unsettled)
        return frame

    def to_json(self) -> dict[str, Any]:
        worst = self.bias.worst if self.tally.settled else None
        return {
            "headline": self.headline,
            "grade": self.grade,
            "max_bias": self.max_bias,
            "die": describe(self.die),
            "tosses": self.tosses,
            "unsettled": self.unsettled,
            "on_round": self.tally.on_round,
            "cocked": self.tally.cocked,
            "seconds": self.seconds,
            "faces": [
                {key: list(value) if isinstance(value, tuple) else value for key, value in record.items()}
                for record in map(_face_record, self.faces)
            ],
            "worst_bias": worst and worst.value,
            "worst_bias_interval": worst and [worst.low, worst.high],
            "fair_by_symmetry": self.fair_by_symmetry,
            **({"everyday": self.everyday.to_json()} if self.everyday else {}),
            **({"as_printed": self.as_printed.to_json()} if self.as_printed else {}),
            "centre_mm": (self.die.mass.centre.round(6) + 0.0).tolist(),
            "mass_g": grams(self.die),
            "material": self.die.material.to_json(),
            "labels_known": self.die.is_named,
            "notes": list(self.die.notes),
            **self.simulation.to_json(),
        }

    @property
    def title(self) -> str:
        return f"{describe(self.die)}, tossed {self.tosses:,} times, {material_words(self.die)}"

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
        measured, die, shown = self.measured, self.die, self._shown
        remarks = [*phrases.faceless(measured), *phrases.notes(die), _SPARSE_CAUTION * die.material.is_sparse]
        figures = [("Worst bias", with_interval(self.verdict.bias)), ("Tosses", f"{self.tosses:,}")]
        printed = self.as_printed
        summary = [
            f"Most of the bias comes from {printed.limit}. The shares below are the exact solid's."
            if printed
            else "",
            self._leaning(shown),
            grade_rule(self.verdict) if printed or not self.fair_by_symmetry else "",
            "That is the exact solid: --printer fdm judges a print." * (not printed and self.grade == "fair"),
        ]
        if not full:
            blocks: list[Block] = [_joined(summary), self._shares(shown), _joined(remarks)]
            tossed = f"The die is {describe(die)}. {self.simulation.sentence(self.tosses)}"
            return Document(self.title, self.headline, [*blocks, tossed], self.grade, figures)
        shares = probabilities(shown.die.labels, self.tally.counts, shown.die.target)
        blocks = [
            _joined(summary),
            *([Section("As printed", printed_blocks(printed))] if printed else []),
            Section("How often each result comes up", [shares, self._by_face()]),
            Section("Which result is which", [self.views.block()]),
            Section("Bias", [biases(shown.bias, self.max_bias), *phrases.spread(shown, self.max_bias)]),
            Section("How it was tossed", [Facts(self.simulation.facts()), Bullets(remarks)]),
        ]
        motion = phrases.motion(shown.die, self.table, self.throw, measured.seed)
        return Document(describe(die), self.headline, blocks, self.grade, figures, self.views.solid, motion)

    @property
    def _shown(self) -> Measurement:
        return self.measured.relabelled(self.die.relabelled(result_names(self.die)))

    def _leaning(self, shown: Measurement) -> str:
        if self.fair_by_symmetry or not self.tally.settled:
            return ""
        each = shown.bias.outcomes
        most, least = (pick(each, key=lambda label: each[label].value) for pick in (max, min))
        leans = [
            f"{name} comes up too {way}, by {with_interval(each[name], signed=True)}"
            for name, way, is_sure in (
                (most, "often", each[most].low > 0),
                (least, "seldom", each[least].high < 0),
            )
            if is_sure
        ]
        average = "On the average table" if self.everyday else "There"
        held = f"The figures hold {material_words(self.die)}."
        return f"{average}, result {', and '.join(leans)}. {held}" if leans else held

    def _shares(self, shown: Measurement) -> Grid:
        labels, tosses = shown.die.labels, self.tosses
        counts = pool(labels, self.tally.counts, [labels[face] for face in faces_in_order(self.die)])
        names, which = list(counts), ""
        if len(names) > _MAX_SHOWN:
            ranked, half = sorted(names, key=counts.__getitem__, reverse=True), _MAX_SHOWN // 2
            names = ranked[:half] + ranked[-half:]
            which = f"Here are the {half} most and least common of {len(ranked)} results. --report has all. "
        shares = [wilson(counts[name], tosses) for name in names]
        width = max(share.high - share.low for share in shares)
        margin = max(max(share.high - share.value, share.value - share.low) for share in shares)
        caption = f"{which}Each share is good to {100 * margin:.2g} points (95%)."
        if ends := self.die.ends:
            share = with_interval(wilson(self.tally.on(ends), tosses))
            caption += f" Its ends, {' and '.join(labels[end] for end in ends)}, have {share}."
        return Grid(
            ["Result", *names], [["Share", *(estimate_parts(s, width=width)[0] for s in shares)]], caption
        )

    def _by_face(self) -> Grid:
        names, faces = result_names(self.die), self.faces
        rows = [
            [
                names[at],
                faces[at].kind,
                f"{faces[at].count:,}",
                " ".join(f"{x:+z.2f}" for x in faces[at].normal),
            ]
            for at in faces_in_order(self.die)
        ]
        return Grid(["Shows", "Face down", "Count", "Its normal"], rows)


def _joined(sentences: Sequence[str]) -> str:
    return " ".join(filter(None, sentences))


def _face_record(face: FaceShare) -> dict[str, Any]:
    return {key: value for key, value in vars(face).items() if value is not None}
