"""A finished design: what was learnt about its die, and its files."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Any, Self

from fairdice.files import PathLike, check_writable, unused_stem, write_atomically, write_together
from fairdice.printing.engrave import Engraved
from fairdice.printing.plating.piece import Setup
from fairdice.printing.write import write_solid
from fairdice.readers.dice.saved import die_to_json
from fairdice.report.result import Result, write_report
from fairdice.runs.measurement import Measurement, Survey
from fairdice.runs.printed import AsPrinted
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import Die
from fairdice.shapes.fair_solids import fair_choices, fairest_shape
from fairdice.shapes.redundancy import expected_rolls
from fairdice.shapes.size import size_of
from fairdice.stats.intervals import Estimate
from fairdice.stats.verdict import USUAL_MAX_BIAS, Grade, Verdict, shop_bias, verdict
from fairdice.tasks.design.cross_check import CrossCheck
from fairdice.tasks.design.fitters.length import LengthResult
from fairdice.tasks.design.request import DesignRequest
from fairdice.tasks.design.spec import Spec, radius_of
from fairdice.tasks.options.printing import setup_for
from fairdice.tasks.toss.phrases import doubts

SUFFIXES = {"stl": ".stl", "3mf": ".3mf", "die": ".json", "report": ".html"}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Findings(Result):
    spec: Spec
    shape: str
    engraved: Engraved | None
    setup: Setup
    as_printed: AsPrinted
    by_symmetry: bool  # the blank is fair on every table
    check: Measurement  # of the finished die, on fresh seeds, under the conditions that it was designed for
    elsewhere: tuple[Measurement, ...]  # on the other preset tables
    everyday: Survey  # in scenarios that no fit has seen
    untuned: Measurement | None  # before it was changed
    cross_check: CrossCheck | str  # or why there is none
    tosses: int  # all that the design made
    length: LengthResult | None = None
    files: Mapping[str, Path] = field(default_factory=dict)  # empty until it is saved

    @property
    def die(self) -> Die:
        """As finished: its mass allows for the engraving."""
        return self.check.die

    @property
    def max_bias(self) -> float:
        return self.spec.max_bias

    @property
    def measured(self) -> list[Measurement]:
        """By table: those that it was designed for, and then the others."""
        return [*self.check.each, *self.elsewhere]

    @property
    def doubts(self) -> list[str]:
        """Why the simulation cannot vouch for this die, whatever its tosses show."""
        disputed = isinstance(self.cross_check, CrossCheck) and not self.cross_check.agrees
        return [
            self.length.cliff if self.length else "",
            *([] if self.by_symmetry else doubts(self.check)),
            "The two engines disagree about it." * disputed,
        ]

    @property
    def fit(self) -> Verdict:
        """Of the exact solid."""
        return verdict(self.check.judged, self.max_bias, doubts=self.doubts)

    @property
    def verdict(self) -> Verdict:
        """Of the printed die."""
        playable = shop_bias(len(self.die.target))
        return verdict(self.as_printed.bias_95, self.max_bias, playable=playable, doubts=self.doubts)

    @property
    def grade(self) -> Grade:
        return self.verdict.grade

    @property
    def fair(self) -> bool:
        """Whether its grade is fair or, on a named table, whether the exact solid is fair there."""
        return (self.verdict if self.spec.on_range else self.fit).fair

    @property
    def competing(self) -> tuple[str, ...]:
        """The results at which another numeral competes from above."""
        return self.engraved.competing if self.engraved else ()

    @property
    def finished(self) -> bool:
        """Whether it is fair, and one glance gives each result."""
        return self.fair and not self.competing

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.engraved.warnings if self.engraved else ()

    @property
    def radius_mm(self) -> float:
        return radius_of(self.die)

    @property
    def ends_apart(self) -> Estimate | None:
        """In mm, on a prism or a coin, with a 95% interval: sampling error, and a calibration's."""
        if self.length:
            return self.length.interval
        length = self.die.parameters.get("length") if self.die.ends else None
        return length and Estimate(length, length, length)

    @property
    def length_mm(self) -> float | None:
        return self.ends_apart.value if self.ends_apart else None

    @property
    def length_interval_mm(self) -> tuple[float, float] | None:
        return (self.ends_apart.low, self.ends_apart.high) if self.ends_apart else None

    @property
    def worst_bias(self) -> dict[str, float | None]:
        """By table, from fresh seeds; None where no toss settled. For "everyday" it is `bias_95`."""
        return {m.conditions.name: m.worst.value if m.tally.settled else None for m in self.measured}

    @property
    def better_command(self) -> str | None:
        """If this die is poor on everyday tables, the command that designs a better one."""
        spec = self.spec
        is_usual = spec.on_range and (spec.weights or self.shape == fairest_shape(spec.outcomes))
        if self.by_symmetry or is_usual or self.everyday.bias_95.value <= USUAL_MAX_BIAS:
            return None
        target = f" --target {','.join(map(str, spec.weights))}" if spec.weights else ""
        return f"fairdice design {spec.outcomes}{target}"

    @property
    def choices(self) -> list[str]:
        """Dice with as many results that are fair on every table, and can be read."""
        exact = () if self.spec.weights or self.by_symmetry else fair_choices(self.spec.outcomes)
        return [str(choice) for choice in exact if choice.readable]

    def reprinted(self, request: DesignRequest) -> Self:
        """Unsaved, for a request that differs only in slicer, colours or bumpers, which change no odds."""
        spec = replace(self.spec, request=replace(request, progress=True))
        return replace(self, spec=spec, setup=setup_for(request), files={})

    def save(self, folder: PathLike, replace: bool = True) -> Self:
        """Write the STL, the 3MF, the die and the report, and return this design with its `files`.

        Without `replace`, they get the first name that no earlier design in the folder has, such as d7-2.
        """
        home, stem = check_writable(folder, folder=True), f"d{self.spec.outcomes}"
        stem = stem if replace else unused_stem(home, stem, tuple(SUFFIXES.values()))
        kinds = [kind for kind in SUFFIXES if kind != "stl" or len(self.die.parts) < 2]  # it has no parts
        return self._written({kind: check_writable(home / f"{stem}{SUFFIXES[kind]}") for kind in kinds})

    def _written(self, files: dict[str, Path]) -> Self:
        unsaved, command = replace(self, files={}), self.spec.request.words()
        with write_together():
            for kind in files.keys() & {"stl", "3mf"}:
                write_solid(self.engraved or self.die, files[kind], self.setup)
            write_atomically(files["die"], die_to_json(self.die, {**unsaved.to_json(), "command": command}))
            write_report(unsaved, files["report"], command)
        return replace(self, files=files)

    def to_json(self) -> dict[str, Any]:
        check, named = self.cross_check, {m.conditions.name: m for m in self.measured}
        rolls: Fraction | None = None if self.die.hull.ball_radius else expected_rolls(self.die)
        untuned = self.untuned.each if self.untuned else ()
        shown = ("engine", "table", "tosses", "p_value", "agrees", "detectable")
        return {
            "headline": self.headline,
            "grade": self.grade,
            "verdict": self.headline,
            "shape": self.shape,
            "die": describe(self.die),
            "fair": self.fair,
            "finished": self.finished,
            "competing": list(self.competing),
            "fair_by_symmetry": self.by_symmetry,
            "radius_mm": self.radius_mm,
            "size_mm": size_of(self.die),
            **self._length_json(),
            "tosses": self.tosses,
            "max_bias": self.max_bias,
            "worst_bias": self.worst_bias,
            "worst_bias_interval": {name: [m.worst.low, m.worst.high] for name, m in named.items()},
            "as_printed": self.as_printed.to_json(),
            "everyday": self.everyday.to_json(),
            "better_command": self.better_command,
            "unsettled": {name: m.tally.unsettled / m.tally.tosses for name, m in named.items()},
            "no_face": {name: m.no_face.value for name, m in named.items()},
            "untuned_worst_bias": {m.conditions.name: {**vars(m.worst)} for m in untuned},
            "expected_rolls": rolls and str(rolls),
            "fair_on_every_table": self.choices,
            "cross_check": None if isinstance(check, str) else {name: getattr(check, name) for name in shown},
            "warnings": list(self.warnings),
            "files": {kind: str(path) for kind, path in self.files.items()},
            **self.setup.to_json([self.die]),
            **self.spec.simulation.to_json(),
        }

    def _length_json(self) -> dict[str, Any]:
        if self.length_interval_mm is None:
            return {}
        keys = {"length_mm": self.length_mm, "length_interval_mm": list(self.length_interval_mm)}
        if not self.length:
            return keys
        sampling, by_table = self.length.fit.length, self.length.fair_lengths
        fair = {name: {**vars(length)} for name, length in by_table.items()}
        return {**keys, "sampling_interval_mm": [sampling.low, sampling.high], "fair_length_mm": fair}
