"""A fitted member of a family, and what is said of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fairdice.report.decimals import estimate_parts
from fairdice.report.document import Block, Document, Grid
from fairdice.report.figures import plot_biases
from fairdice.report.grades import graded_line
from fairdice.report.result import Result
from fairdice.runs.measure import Plan
from fairdice.runs.measurement import Measurement
from fairdice.shapes.die import Die
from fairdice.stats.intervals import Estimate
from fairdice.stats.verdict import Grade, Verdict, verdict
from fairdice.tasks.toss.phrases import doubts, faceless

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Fitted(Result):
    estimates: Mapping[str, Estimate]
    bounds: Mapping[str, tuple[float, float]]
    check: Measurement  # on fresh seeds
    simulation: Plan
    max_bias: float
    tosses: int  # all that the fit made

    @property
    def die(self) -> Die:
        return self.check.die

    @property
    def parameters(self) -> dict[str, float]:
        return {name: each.value for name, each in self.estimates.items()}

    @property
    def parameter_intervals(self) -> dict[str, tuple[float, float]]:
        """95%, from counting noise. A parameter that the odds do not depend on has its whole bounds."""
        return {name: (each.low, each.high) for name, each in self.estimates.items()}

    @property
    def verdict(self) -> Verdict:
        return verdict(self.check.judged, self.max_bias, doubts=doubts(self.check))

    @property
    def grade(self) -> Grade:
        return self.verdict.grade

    @property
    def fair(self) -> bool:
        return self.verdict.fair

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each result's bias in the fresh tosses, and return the axes."""
        return plot_biases(
            ax, self.check.bias, self.max_bias, self.simulation.sentence(self.check.tally.tosses)
        )

    def to_json(self) -> dict[str, Any]:
        worst = self.check.worst
        return {
            "headline": self.headline,
            "grade": self.grade,
            "parameters": self.parameters,
            "parameter_intervals": {name: list(ends) for name, ends in self.parameter_intervals.items()},
            "worst_bias": worst.value,
            "worst_bias_interval": [worst.low, worst.high],
            "max_bias": self.max_bias,
            "tosses": self.tosses,
            **self.simulation.to_json(),
        }

    def document(self, full: bool = False) -> Document:
        conditions, rows = self.check.conditions, []
        for name, each in self.estimates.items():
            low, high = self.bounds[name]
            at_bound = min(each.value - low, high - each.value) < 1e-6 * (high - low)
            rows.append(
                [
                    name,
                    *estimate_parts(each, as_percent=False),
                    f"{low:g} to {high:g}" + ", reached" * at_bound,
                ]
            )
        best = ", ".join(f"{name} = {value}" for name, value, *_ in rows)
        line = graded_line(self.verdict, f"on {conditions.where} at {best}", conditions.sampled)
        if self.grade == "biased":
            line = f"No fair member was found within the bounds. {line}"
        blocks: list[Block] = [
            Grid(["Parameter", "Value", "95% interval", "Bounds"], rows),
            " ".join(faceless(self.check)),
        ]
        return Document("A fitted die", line, [*blocks, self.simulation.sentence(self.tosses)], self.grade)
