"""What `design` says of its die, in short and in its report."""

from dataclasses import dataclass

import numpy as np

from fairdice.report.blocks import biases, probabilities, tagged_solid
from fairdice.report.decimals import with_interval
from fairdice.report.document import Block, Bullets, Chart, Document, Facts, Grid, Section, Series, Solid
from fairdice.report.grades import grade_rule, graded_line, printed_blocks, printed_line
from fairdice.shapes.catalogue import FAMILIES, describe
from fairdice.shapes.made_of import material_words
from fairdice.shapes.size import size_of
from fairdice.stats.intervals import Estimate, wilson
from fairdice.tasks.design.findings import Findings
from fairdice.tasks.design.fitters.length import LengthResult
from fairdice.tasks.export.text import how_to_print, how_to_read, size_words
from fairdice.tasks.toss import phrases
from fairdice.tasks.toss.naming import result_names

_NOTABLE_ROLLS = 1.01
_MAX_LISTED = 8


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Design(Findings):
    """A designed die, and how far to trust it."""

    @property
    def headline(self) -> str:
        if self.competing:
            results = ", ".join(self.competing[:_MAX_LISTED]) + " and others" * (
                len(self.competing) > _MAX_LISTED
            )
            unclear = f" But when it shows {results}, another numeral competes from above: try another shape."
        line = printed_line(self.verdict, self.as_printed, self.check.conditions.where)
        if not (self.spec.on_range or self.by_symmetry):
            line += f" On everyday tables it is up to {self.everyday.bias_95.value:.0%} off."
        return line + (unclear if self.competing else "")

    def document(self, full: bool = False) -> Document:
        title, figures = f"A die with {len(self.die.target)} results", self._figures()
        summary: list[Block] = [Facts(self._facts()), Bullets(self._summary())]
        if not full:
            files = ", ".join(map(str, self.files.values()))
            written = [f"Wrote {files}.", " ".join(self._printing())] if files else []
            blocks = [*summary, *written, self.spec.simulation.sentence(self.tosses)]
            return Document(title, self.headline, blocks, self.grade, figures)
        check, simulation = self.check, self.spec.simulation
        facts = [*simulation.facts(), ("Tosses", f"{self.tosses:,} in all")]
        beside = [fact for m in (*self.elsewhere, self.everyday) for fact in m.conditions.facts()]
        blocks = [
            *summary,
            Section("As printed", printed_blocks(self.as_printed)),
            *self._evidence(),
            Section("On everyday tables", phrases.spread(self.everyday, self.max_bias)),
            Section("What could make it unfair", [self._by_table(), Bullets(self._remarks())]),
            Section("Printing it", [Bullets(self._advice())]),
            Section("How it was tossed", [Facts([*dict.fromkeys(facts + beside)])]),
        ]
        shown = self.die.relabelled(result_names(self.die))
        solid = Solid(self.engraved.body, self.engraved.numerals) if self.engraved else tagged_solid(shown)
        motion = phrases.motion(shown, check.table, check.throw, simulation.seed)
        return Document(title, self.headline, blocks, self.grade, figures, solid, motion)

    def _figures(self) -> list[tuple[str, str]]:
        size = ("Size", f"{size_of(self.die):.2f} mm")
        return [
            ("Length", phrases.millimetres(self.ends_apart)) if self.ends_apart else size,
            (f"On {self.as_printed.where}", with_interval(self.as_printed.bias_95)),
            ("Exact, on 19 in 20 everyday tables", with_interval(self.everyday.bias_95)),
        ]

    def _facts(self) -> list[tuple[str, str]]:
        die, state = self.die, "engraved" if self.engraved else "blank"
        shape = describe(die) if FAMILIES[die.shape].typed else f"{self.shape} with {len(die.faces)} faces"
        facts = [("Shape", f"{shape}, {size_words(die)}, {state}")]
        if self.length:
            sampling, whole = self.length.fit.length, self.length.interval
            allows = "sampling error alone" if whole == sampling else "with the calibration's uncertainty"
            ratio = whole.value / self.radius_mm
            facts.append(("Length", f"{phrases.millimetres(whole)}, {allows}; {ratio:.3f} radii"))
        return facts

    def _summary(self) -> list[str]:
        """The few sentences that the short answer has."""
        survey, fit = self.everyday, self.fit
        exact = graded_line(fit, f"as an exact solid on {self.check.conditions.where}", self.spec.on_range)
        if self.by_symmetry and fit.fair:
            exact = "Its shape is fair by symmetry."
        cause = f"Most of the print's bias comes from {self.as_printed.limit}."
        rolls = survey.expected_rolls
        return [
            " ".join(
                [exact, *(each for each in fit.doubts if each not in exact), cause, grade_rule(self.verdict)]
            ),
            "" if self.spec.on_range or self.by_symmetry else phrases.over_the_range(survey),
            f"Some tosses give no result: roll again. A result takes {rolls:.2f} rolls on average."
            * (rolls > _NOTABLE_ROLLS),
            f"For a die that does better there, run `{self.better_command}`." if self.better_command else "",
            how_to_read(self.engraved) if self.engraved else "",
        ]

    def _printing(self) -> list[str]:
        return how_to_print(self.files["3mf"], self.setup, [self.die], bool(self.engraved))

    def _evidence(self) -> list[Block]:
        die, sections = self.die, list[Block]()
        for each in () if self.spec.on_range else self.check.each:
            shares = probabilities(die.labels, each.tally.counts, die.target)
            sections.append(
                Section(f"Fresh tosses on {each.table.name}", [shares, biases(each.bias, self.max_bias)])
            )
        return sections + (
            [Section("How the length was found", [_curve(self.length)])] if self.length else []
        )

    def _by_table(self) -> Grid:
        header, lengths = (
            ["Table", "Worst bias (95%)", "Tosses"],
            self.length.fair_lengths if self.length else {},
        )
        rows = [
            [
                m.conditions.name + ", 19 in 20" * m.conditions.sampled,
                phrases.worst_bias(m),
                f"{m.tally.tosses:,}",
            ]
            + [phrases.millimetres(lengths[m.table.name]) if m.table.name in lengths else ""] * bool(lengths)
            for m in dict.fromkeys([*self.measured, self.everyday])
        ]
        return Grid(header + ["Fair length there"] * bool(lengths), rows)

    def _remarks(self) -> list[str]:
        untuned, scenarios = self.untuned.each if self.untuned else (), self.check.scenarios
        calibrated = any(each.table.plausible for each in scenarios) and not self.by_symmetry
        return [
            str(self.cross_check),
            "Its table is a calibration's best fit, and the real table may differ from it." * calibrated,
            *(
                f"Before any change it was {phrases.worst_bias(m)} off on {m.conditions.where}."
                for m in untuned
            ),
            *(sentence for m in self.measured for sentence in phrases.faceless(m)),
            f"These are fair on every table: {'; '.join(self.choices)}." * bool(self.choices),
            *phrases.notes(self.die),
        ]

    def _advice(self) -> list[str]:
        die, pose = self.die, self.setup.pose_of(self.die)
        x, y, z = np.ptp(die.build_mesh().vertices @ pose.turn.T, axis=0)
        return [
            f"The figures hold only {material_words(die)}, and standing as it does in the file.",
            f"With calipers, it should be {x:.2f} × {y:.2f} × {z:.2f} mm along the file's x, y and z. "
            "The proportions matter; the overall scale hardly does.",
            FAMILIES[self.shape].advice,
            *self.warnings,
            "Roll it, and test the log with `fairdice audit`: your table is not the simulated one.",
        ]


def _curve(length: LengthResult) -> Chart:
    fit = length.fit
    trials = [trial for trial in fit.trials if fit.curve.covers(trial.length)]
    tried = [trial.length for trial in trials]
    line = np.linspace(min(tried), max(tried), 40).tolist()
    return Chart(
        "Length (mm)",
        "Share of the two ends",
        [
            Series("Fitted curve", line, *_columns([fit.curve.share(mm) for mm in line])),
            Series("Tosses", tried, *_columns([wilson(t.hits, t.tosses) for t in trials]), style="points"),
        ],
        "A binomial regression, with 95% intervals. The die is fair where the curve meets the level line.",
        x_mark=length.interval,
        y_mark=fit.target,
        percent=True,
    )


def _columns(estimates: list[Estimate]) -> tuple[list[float], list[float], list[float]]:
    return [e.value for e in estimates], [e.low for e in estimates], [e.high for e in estimates]
