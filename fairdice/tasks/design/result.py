"""A finished design: what was learnt about its die, what it says of that, and its files."""

import math
import shlex
from copy import copy
from dataclasses import replace
from pathlib import Path
from textwrap import shorten
from typing import Any, Self

import numpy as np

from fairdice.files import PathLike, check_writable, unused_stem, write_atomically, write_together
from fairdice.printing.write import write_solid
from fairdice.readers.dice.saved import die_to_json
from fairdice.report.blocks import biases, probabilities, tagged_solid
from fairdice.report.decimals import bias_figure
from fairdice.report.document import Block, Bullets, Document, Facts, Grid, Section, Solid
from fairdice.report.grades import grade_rule, graded_line, printed_blocks, printed_line
from fairdice.report.result import Result, write_report
from fairdice.runs.measure import Measurement
from fairdice.shapes.catalogue import FAMILIES, TYPED_SHAPES, describe
from fairdice.shapes.die import Die
from fairdice.shapes.fair_solids import fair_choices, fairest_shape
from fairdice.shapes.labels import expected_rolls
from fairdice.shapes.made_of import material_words
from fairdice.shapes.size import size_of
from fairdice.stats.verdict import USUAL_MAX_BIAS
from fairdice.tasks.design.bench import Bench, Found
from fairdice.tasks.design.blank import length_of, radius_of
from fairdice.tasks.design.judge import Judged
from fairdice.tasks.design.request import DesignRequest
from fairdice.tasks.export.text import how_to_print, how_to_read, size_words
from fairdice.tasks.options.printing import setup_for
from fairdice.tasks.toss import phrases
from fairdice.tasks.toss.phrases import result_names
from fairdice.tasks.toss.plot import views_of

SUFFIXES = {"stl": ".stl", "3mf": ".3mf", "die": ".json", "report": ".html"}

_NOTABLE_ROLLS = 1.01
_MAX_REPEATING_FACES = 12  # of a usual die with repeated labels, which then beats any that is tuned


class Design(Judged, Result):
    """A designed die, and how far to trust it."""

    def __init__(self, bench: Bench, found: Found, shape: str) -> None:
        super().__init__(bench, found)
        self.shape, self.files = shape, dict[str, Path]()  # it has files once it is saved

    @property
    def competing(self) -> tuple[str, ...]:
        """The results at which another numeral competes from above."""
        return self.engraved.competing if self.engraved else ()

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.engraved.warnings if self.engraved else ()

    @property
    def length_mm(self) -> float | None:
        """Between the ends of a prism or a coin."""
        return length_of(self.die) if len(self.die.ends) == 2 else None

    @property
    def better_command(self) -> str | None:
        """If this die is poor on everyday tables, the command that designs a better one."""
        outcomes, weights = self.request.faces, self.die.weights
        is_usual = self.check.conditions.sampled and (weights or self.shape == fairest_shape(outcomes))
        if self.by_symmetry or self.everyday.bias_95.value <= USUAL_MAX_BIAS:
            return None
        faces = math.lcm(*(share.denominator for share in self.die.target.values()))
        if weights and faces <= _MAX_REPEATING_FACES:
            labels = (",".join([label] * int(p * faces)) for label, p in self.die.target.items())
            return f"fairdice export d{faces} --labels {shlex.quote(','.join(labels))} --out die.3mf"
        if is_usual:
            return None
        target = f" --target {','.join(map(str, weights.values()))}" if weights else ""
        return f"fairdice design {outcomes}{target}"

    def reprinted(self, request: DesignRequest) -> Self:
        """Unsaved, for a request that differs only in slicer or colours, which change no odds."""
        return self._with(request=replace(request, progress=True), setup=setup_for(request), files={})

    def save(self, folder: PathLike, replace: bool = True) -> Self:
        """Write the STL, the 3MF, the die and the report, and return this design with its `files`.

        Without `replace`, they get the first name that no earlier design in the folder has, such as d7-2.
        """
        home, stem = check_writable(folder, folder=True), f"d{self.request.faces}"
        stem = stem if replace else unused_stem(home, stem, tuple(SUFFIXES.values()))
        kinds = [kind for kind in SUFFIXES if kind != "stl" or len(self.die.parts) < 2]  # it has no parts
        files = {kind: check_writable(home / f"{stem}{SUFFIXES[kind]}") for kind in kinds}
        unsaved, command = self._with(files={}), self.request.words()
        with write_together():
            for kind in files.keys() & {"stl", "3mf"}:
                write_solid(self.engraved or self.die, files[kind], self.setup)
            write_atomically(files["die"], die_to_json(self.die, {**unsaved.to_json(), "command": command}))
            write_report(unsaved, files["report"], command)
        return self._with(files=files)

    def to_json(self) -> dict[str, Any]:
        check, named, untuned = self.cross_check, self._by_table, self.untuned.each if self.untuned else ()
        rolls = None if self.die.hull.ball_radius else expected_rolls(self.die)
        shown, mm = ("engine", "table", "tosses", "p_value", "agrees", "detectable"), self.length_mm
        interval = [self.found.length.low, self.found.length.high] if self.found.length else [mm, mm]
        return {
            "headline": self.headline,
            "grade": self.grade,
            "verdict": self.headline,
            "shape": self.shape,
            "die": describe(self.die),
            "fair": self.fair,
            "finished": self.fair and not self.competing,
            "competing": list(self.competing),
            "fair_by_symmetry": self.by_symmetry,
            "radius_mm": radius_of(self.die),
            "size_mm": size_of(self.die),
            **({"length_mm": mm, "length_interval_mm": interval} if mm else {}),
            **self.found.record,
            "tosses": self.tosses,
            "max_bias": self.max_bias,
            "worst_bias": {name: m.worst.value if m.tally.settled else None for name, m in named.items()},
            "worst_bias_interval": {name: [m.worst.low, m.worst.high] for name, m in named.items()},
            "as_printed": self.as_printed.to_json(),
            "everyday": self.everyday.to_json(),
            "better_command": self.better_command,
            "unsettled": {name: m.tally.unsettled / m.tally.tosses for name, m in named.items()},
            "no_face": {name: m.no_face.value for name, m in named.items()},
            "untuned_worst_bias": {m.conditions.name: {**vars(m.worst)} for m in untuned},
            "expected_rolls": rolls and str(rolls),
            "fair_on_every_table": self._choices(),
            "cross_check": None if isinstance(check, str) else {name: getattr(check, name) for name in shown},
            "warnings": list(self.warnings),
            "files": {kind: str(path) for kind, path in self.files.items()},
            **self.setup.to_json([self.die]),
            **self.simulation.to_json(),
        }

    @property
    def headline(self) -> str:
        if self.found.by_rolls:
            return self.found.by_rolls[0]
        sentences = [printed_line(self.verdict, self.as_printed, self.check.conditions.where)]
        if (elsewhere := self.everyday.bias_95).low > self.as_printed.bias_95.value:
            sentences += [f"On everyday tables even a perfect print is up to {elsewhere.value:.0%} off."]
        if self.competing:
            results = shorten(", ".join(self.competing), 40, placeholder=" and others")
            sentences += [f"But when it shows {results}, another numeral competes: try another shape."]
        return " ".join(sentences + (phrases.assumed(self.untuned) if self.untuned else []))

    def document(self, full: bool = False) -> Document:
        die, check, length = self.die, self.check, self.found.length
        title = f"A die with {len(die.target)} results"
        shape = die.shape if die.shape in TYPED_SHAPES else self.shape
        is_counted = len(die.faces) == len(die.target) or die.ends or shape == f"d{len(die.faces)}"
        shape += f" with {len(die.faces)} faces" * (not is_counted)
        shape = describe(die) if die.is_mesh else f"{shape}, {'engraved' if self.engraved else 'blank'}"
        facts = [("Your die" if die.is_mesh else "Shape", f"{shape}, {size_words(die)}"), *self.found.facts]
        if die.is_mesh and (before := self.untuned):
            facts.append(("Worst bias before", f"{phrases.worst_bias(before)} on {before.conditions.where}"))
        blocks: list[Block] = [Facts(facts), Bullets([*self._findings(), *self.found.remarks])]
        figures = [
            ("Length", phrases.millimetres(length)) if length else ("Size", f"{size_of(die):.2f} mm"),
            (f"On {self.as_printed.where}", bias_figure(self.as_printed.bias_95)),
            ("A perfect print, on everyday tables", bias_figure(self.everyday.bias_95)),
        ][: 2 if phrases.shows_only_noise(self.everyday) else 3]
        rolls, arrows = (
            self.everyday.expected_rolls,
            bool(self.engraved and phrases.has_arrows(self.engraved)),
        )
        when = "it shows an arrow" if arrows else "a toss gives no result"
        again = f"If {when}, roll again: a result takes {rolls:.2f} rolls on average."
        reading = [how_to_read(self.engraved)] if self.engraved else []
        blocks += [" ".join(reading + [again] * (arrows or rolls > _NOTABLE_ROLLS))]
        if not full:
            printing = self.files and how_to_print(self.files["3mf"], self.setup, [die], bool(self.engraved))
            wrote = f"Wrote {', '.join(map(str, self.files.values()))}." * bool(self.files)
            blocks += [wrote, " ".join(printing or ()), self.simulation.sentence(self.tosses)]
            return Document(title, self.headline, blocks, self.grade, figures)
        shown = die.relabelled(result_names(die))
        solid = Solid(self.engraved.body, self.engraved.numerals) if self.engraved else tagged_solid(shown)
        motion = phrases.motion(shown, check.table, check.throw, self.simulation.seed)
        return Document(
            title, self.headline, blocks + self._report(shown), self.grade, figures, solid, motion
        )

    @property
    def _by_table(self) -> dict[str, Measurement]:
        """Those that it was designed for, and then the others."""
        return {m.conditions.name: m for m in (*self.check.each, *self.elsewhere)}

    def _choices(self) -> list[str]:
        """Dice with as many results that are fair on every table, and can be read."""
        return [] if self.die.weights or self.by_symmetry else fair_choices(self.request.faces)

    def _findings(self) -> list[str]:
        """The few sentences that explain the headline."""
        fit, conditions = self.fit, self.check.conditions
        exact = graded_line(fit, f"as an exact solid on {conditions.where}", conditions.sampled)
        exact = "Its shape is fair by symmetry." if self.by_symmetry and fit.fair else exact
        cause = f"Most of the print's bias comes from {self.as_printed.limit}."
        cause = self.found.obstacle * (fit.grade == "biased") or cause
        elsewhere = "" if conditions.sampled or self.by_symmetry else phrases.over_the_range(self.everyday)
        better = f" For a die that does better, run `{self.better_command}`." * bool(self.better_command)
        return [
            " ".join([exact, *(doubt for doubt in fit.doubts if doubt not in exact), cause]),
            grade_rule(self.verdict) * (self.grade != "fair"),
            (elsewhere + better).strip(),
        ] * (not self.found.by_rolls)

    def _report(self, shown: Die) -> list[Block]:
        """`shown` is the die with a name for every result."""
        die, check, pose = self.die, self.check, self.setup.pose_of(self.die)
        tossed = list[Block]()
        for when, measured in (("Fresh tosses", check), ("Before any change", self.untuned)):
            for part in measured.relabelled(shown).each if measured and not check.conditions.sampled else ():
                shares = probabilities(shown.labels, part.tally.counts, shown.target)
                title = f"{when} on {part.table.name}"
                tossed += [Section(title, [shares, biases(part.bias, self.max_bias)])]
        tossed += [Section("Which result is which", [views_of(check).block()])] if die.is_mesh else []
        rows = [
            [name + ", 19 in 20" * m.conditions.sampled, phrases.worst_bias(m), f"{m.tally.tosses:,}"]
            for name, m in (self._by_table | {self.everyday.conditions.name: self.everyday}).items()
        ]
        calibrated = any(each.table.plausible for each in check.scenarios) and not self.by_symmetry
        remarks = [
            self.cross_check if isinstance(self.cross_check, str) else self.cross_check.sentence,
            "Its table is a calibration's best fit, and the real table may differ from it." * calibrated,
            *(sentence for m in self._by_table.values() for sentence in phrases.faceless(m)),
            f"These are fair on every table: {'; '.join(self._choices())}." * bool(self._choices()),
            *phrases.notes(die),
        ]
        x, y, z = np.ptp(die.build_mesh().vertices @ pose.turn.T, axis=0)
        advice = [
            f"The figures hold only {material_words(die)}, and standing as it does in the file.",
            f"With calipers, it should be {x:.2f} × {y:.2f} × {z:.2f} mm along the file's x, y and z. "
            "The proportions matter; the overall scale hardly does.",
            FAMILIES[self.shape].advice,
            *self.warnings,
            "Roll it, and test the log with `fairdice audit`: your table is not the simulated one.",
        ]
        facts = [("Die", describe(die)), *self.simulation.facts(), ("Tosses", f"{self.tosses:,} in all")]
        facts += [fact for m in (*self.elsewhere, self.everyday) for fact in m.conditions.facts()]
        by_table = Grid(["Table", "Worst bias (95%)", "Tosses"], rows)
        unprinted = [
            Section("On everyday tables", phrases.spread(self.everyday, self.max_bias)),
            Section("What could make it unfair", [by_table, Bullets(remarks)]),
        ] * (not phrases.shows_only_noise(self.everyday))
        return [
            *self.found.evidence,
            Section("As printed", printed_blocks(self.as_printed)),
            *tossed,
            *unprinted,
            Section("Printing it", [Bullets(advice)]),
            Section(
                "How it was tossed", [Facts([*dict.fromkeys(facts)]), Bullets(remarks * (not unprinted))]
            ),
        ]

    def _with(self, **changes: object) -> Self:
        vars(other := copy(self)).update(changes)
        return other
