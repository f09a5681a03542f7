"""A corrected die, and what is said of it."""

import textwrap
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from fairdice.files import PathLike, check_writable, write_atomically, write_together
from fairdice.printing.write import write_solid
from fairdice.readers.dice.saved import die_to_json
from fairdice.report.blocks import biases
from fairdice.report.document import Bullets, Document, Facts, Grid, Section
from fairdice.report.html.render import render
from fairdice.report.text import table
from fairdice.shapes.die import Die
from fairdice.stats.intervals import Estimate
from fairdice.tasks.design import text as says
from fairdice.tasks.design.correct import words
from fairdice.tasks.design.correct.change import Change
from fairdice.tasks.design.result import Design
from fairdice.tasks.toss.naming import result_names
from fairdice.tasks.toss.phrases import motion, worst_bias
from fairdice.tasks.toss.plot import views_of

_FILES = {
    "stl": (".stl", "To print"),
    "3mf": (".3mf", "As 3MF"),
    "die": (".json", "To toss again"),
    "report": (".html", "Report"),
}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Corrected(Design):
    """A design that started from the user's own die. `untuned` holds that die's tosses."""

    start: Die
    change: Change
    cavity_allowed: bool
    between_ends: Estimate | None  # mm, on a prism or a coin

    @property
    def length_mm(self) -> float | None:
        return self.between_ends.value if self.between_ends else None

    @property
    def length_interval_mm(self) -> tuple[float, float] | None:
        return (self.between_ends.low, self.between_ends.high) if self.between_ends else None

    def save(self, folder: PathLike) -> "Corrected":
        """Write its files. A die of several parts gets no STL, which could not keep them apart."""
        home = check_writable(folder, folder=True)
        kinds = [kind for kind in _FILES if kind != "stl" or len(self.die.parts) < 2]
        files: dict[str, Path] = {
            kind: check_writable(home / f"{self._name}{_FILES[kind][0]}") for kind in kinds
        }
        page = render(self._page())
        record = {**replace(self, files={}).to_json(), "command": self._command}
        with write_together():
            for kind in kinds[:-2]:
                write_solid(self.die, files[kind], self._setup)
            write_atomically(files["die"], die_to_json(self.die, record))
            write_atomically(files["report"], page)
        return replace(self, files=files)

    def to_json(self) -> dict[str, Any]:
        cavity = self.change.cavity
        return {
            **super().to_json(),
            "verdict": words.headline(self),
            "stretch": [{"axis": np.round(a, 6).tolist(), "factor": f} for a, f in self.change.stretches],
            "cavity": cavity and {"volume_mm3": cavity.volume, "from_centre_mm": cavity.centre.tolist()},
            "notes": list(self.start.notes),
        }

    def _page(self) -> Document:
        check, shown = self.checks[0], self.die.relabelled(result_names(self.die))
        views = views_of(check)
        return Document(
            title=f"{self.die.parameters['name']}, corrected",
            headline=words.headline(self),
            grade="fair" if self.fair else "biased" if self.misses else "undecided",
            figures=[("Worst bias before", worst_bias(self.untuned[0])), ("After", worst_bias(check))],
            solid=views.solid,
            motion=motion(shown, check.table, check.throw, self.seed),
            blocks=[
                Section("What was changed", [Facts(words.changes(self))]),
                *(
                    Section(f"{when}, on {m.table.name}", [biases(replace(m, die=shown).bias, self.max_bias)])
                    for when, tossed in (("Before", self.untuned), ("After", self.checks))
                    for m in tossed
                ),
                Section("Which result is which", [views.block()]),
                Section(
                    "What could make it unfair", [Grid(*says.by_table(self)), Bullets(words.remarks(self))]
                ),
                Section("Printing it", [Bullets(words.advice(self))]),
                Section("How it was tossed", [Facts(says.conditions(self))]),
            ],
            command=self._command,
        )

    def __str__(self) -> str:
        wrap = textwrap.TextWrapper(100, subsequent_indent="  ", break_on_hyphens=False).fill
        parts = [
            [wrap(words.headline(self))],
            [wrap(f"{name}: {value}") for name, value in words.changes(self)],
            [table(*says.by_table(self))],
            [wrap(remark) for remark in words.remarks(self)],
            [f"{name}: {value}" for name, value in says.conditions(self)],
            [f"{_FILES[kind][1]}: {path}" for kind, path in self.files.items()],
            [wrap(line) for line in words.advice(self) if self.files],
        ]
        return "\n\n".join("\n".join(lines) for lines in parts if lines)

    __repr__ = __str__
