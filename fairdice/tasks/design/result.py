"""A finished design, and its files."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from fairdice.files import PathLike, check_writable, write_atomically, write_together
from fairdice.printing.engrave import Engraved
from fairdice.printing.plating.piece import Setup
from fairdice.printing.write import write_solid
from fairdice.readers.dice.saved import die_to_json
from fairdice.report.document import Document
from fairdice.report.html.render import render
from fairdice.shapes.catalogue import describe
from fairdice.shapes.size import size_of
from fairdice.stats.intervals import Estimate
from fairdice.tasks.design.findings import TOLERANCES_MM, DesignResult, rolls_a_result
from fairdice.tasks.design.page import design_page
from fairdice.tasks.design.text import design_text, print_bias
from fairdice.tasks.design.verdict import verdict

_SUFFIXES = {"stl": ".stl", "3mf": ".3mf", "die": ".json", "report": ".html"}


def check_folder(folder: PathLike, outcomes: int) -> None:
    for suffix in _SUFFIXES.values():
        check_writable(check_writable(folder, folder=True) / f"d{outcomes}{suffix}")


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Design(DesignResult):
    files: Mapping[str, Path] = field(default_factory=dict)  # empty until it is saved
    _engraved: Engraved | None
    _name: str
    _command: tuple[str, ...]
    _settings: Mapping[str, Any]
    _setup: Setup = field(default_factory=Setup)

    @property
    def length_mm(self) -> float | None:
        return self.die.parameters["length"] if self.shape in ("prism", "coin") else None

    @property
    def length_interval_mm(self) -> tuple[float, float] | None:
        """95%: sampling error, and the calibration's if the table has one."""
        if self.length:
            return self.length.interval.low, self.length.interval.high
        return None if self.length_mm is None else (self.length_mm, self.length_mm)

    @property
    def worst_bias(self) -> dict[str, float | None]:
        """By table, from fresh seeds; None where no toss settled. For "everyday" it is `bias_95`."""
        return {
            m.table.name: self.judged.get(m.table.name, m.bias.worst).value if m.tally.settled else None
            for m in (*self.checks, *self.elsewhere)
        }

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._engraved.warnings if self._engraved else ()

    def save(self, folder: PathLike) -> "Design":
        """Write the STL, the 3MF, the die and the report. Returns this design with its `files`."""
        home = check_writable(folder, folder=True)
        files = {kind: check_writable(home / f"{self._name}{suffix}") for kind, suffix in _SUFFIXES.items()}
        page = render(self._page())
        record = {**replace(self, files={}).to_json(), "command": self._command}
        with write_together():
            for kind in ("stl", "3mf"):
                write_solid(self._engraved or self.die, files[kind], self._setup)
            write_atomically(files["die"], die_to_json(self.die, record))
            write_atomically(files["report"], page)
        return replace(self, files=files)

    def to_json(self) -> dict[str, Any]:
        measured, check = (*self.checks, *self.elsewhere), self.cross_check
        return {
            "shape": self.shape,
            "die": describe(self.die),
            "fair": self.fair,
            "finished": self.finished,
            "competing": list(self.competing),
            "verdict": verdict(self),
            "fair_by_symmetry": self.by_symmetry,
            "radius_mm": self.radius_mm,
            "size_mm": size_of(self.die),
            **self._length_json(),
            "tosses": self.tosses,
            "max_bias": self.max_bias,
            "worst_bias": self.worst_bias,
            "worst_bias_interval": {
                m.table.name: _ends(self.judged.get(m.table.name, m.bias.worst)) for m in measured
            },
            "everyday": {
                **self.everyday.to_json(),
                "expected_rolls": rolls_a_result(self.die, self.everyday.tally),
            },
            "better_command": " ".join(self.better) or None,
            "print_tolerance": self.depth_effect
            and {
                printer: {"tolerance_mm": mm, "bias": _record(print_bias(self.depth_effect, printer))}
                for printer, mm in TOLERANCES_MM.items()
            },
            "unsettled": {m.table.name: m.tally.unsettled / m.tally.tosses for m in measured},
            "no_face": {m.table.name: m.faceless_share for m in measured},
            "untuned_worst_bias": {m.table.name: _record(m.bias.worst) for m in self.untuned},
            "expected_rolls": self.expected_rolls and str(self.expected_rolls),
            "fair_on_every_table": list(self.choices),
            "cross_check": None
            if isinstance(check, str)
            else {
                name: getattr(check, name)
                for name in ("engine", "table", "tosses", "p_value", "agrees", "detectable")
            },
            "warnings": list(self.warnings),
            "files": {kind: str(path) for kind, path in self.files.items()},
            **self._setup.for_die(self.die).to_json(),
            **self._settings,
        }

    def _page(self) -> Document:
        return design_page(self, self._engraved, self._command)

    def _length_json(self) -> dict[str, Any]:
        if self.length_interval_mm is None:
            return {}
        keys: dict[str, Any] = {
            "length_mm": self.length_mm,
            "length_interval_mm": list(self.length_interval_mm),
        }
        if self.length:
            keys["sampling_interval_mm"] = _ends(self.length.fit.length)
            keys["fair_length_mm"] = {name: _record(mm) for name, mm in self.length.fair_lengths.items()}
            keys["print_error_bias"] = {
                "short": _record(self.length.too_short),
                "long": _record(self.length.too_long),
            }
        return keys

    def __str__(self) -> str:
        return design_text(self, self._engraved, self.files, self._setup)

    __repr__ = __str__


def _ends(estimate: Estimate) -> list[float]:
    return [estimate.low, estimate.high]


def _record(estimate: Estimate) -> dict[str, float]:
    return dict(vars(estimate))
