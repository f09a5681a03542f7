"""The answers that `audit` gives."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fairdice.errors import InputError
from fairdice.report.document import Block, Document
from fairdice.report.result import Result
from fairdice.stats.cost import Cost
from fairdice.stats.intervals import wilson
from fairdice.stats.verdict import Grade
from fairdice.tasks.audit import words
from fairdice.tasks.audit.findings import Comparison, Findings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

    from fairdice.shapes.die import Die

FORMAT, VERSION = "fairdice-audit", 1


class _Audited(Result):
    """What an audit of one die and an audit of several have in common."""

    read_as: str

    @property
    def by_name(self) -> Mapping[str, Findings]:
        raise NotImplementedError

    @property
    def verdict(self) -> Grade:
        """With several dice, the worst."""
        return min((die.grade for die in self.by_name.values()), key=["biased", "undecided", "fair"].index)

    grade = verdict

    @property
    def p_value(self) -> float:
        """Pearson's, which holds for one look. With several dice, the least, allowing for their number."""
        return min(die.among_all(die.p_value) for die in self.by_name.values())

    @property
    def counts(self) -> Mapping[str, int]:
        total: Counter[str] = Counter()
        for die in self.by_name.values():
            total.update(die.counts)
        return dict(total)

    @property
    def rolls(self) -> int:
        return sum(die.rolls for die in self.by_name.values())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each face's bias with its interval, on `ax` or on new axes, and return them."""
        from fairdice.report.figures import axes
        from fairdice.tasks.audit.plot import draw

        return draw(axes(ax), self.by_name)

    def to_frame(self) -> "DataFrame":
        from pandas import DataFrame

        named = ((name, face) for name, die in self.by_name.items() for face in _faces(die))
        return DataFrame({"die": name} | face if len(self.by_name) > 1 else face for name, face in named)

    def to_json(self) -> dict[str, Any]:
        return {
            **{"format": FORMAT, "version": VERSION, "headline": self.headline, "grade": self.verdict},
            **{name: getattr(self, name) for name in ("read_as", "rolls", "counts", "p_value", "verdict")},
        }

    def _document(self, headline: str, evidence: Sequence[Block]) -> Document:
        title = f"An audit of {self.rolls:,} rolls"
        return Document(title, headline, [self.read_as, *evidence], self.verdict)


@dataclass(frozen=True)
class Audit(_Audited):
    """What a log of rolls shows. `print` it, or read `verdict`, `p_value` and `counts`."""

    findings: Findings
    read_as: str

    @property
    def by_name(self) -> Mapping[str, Findings]:
        return {"": self.findings}

    @property
    def die(self) -> "Die":
        """The shape that the rolls were tested against."""
        if self.findings.target.die is None:
            raise InputError(
                "This audit knows the rolls, but no shape. Give `audit` the die that was rolled."
            )
        return self.findings.target.die

    @property
    def p_value(self) -> float:
        """Pearson's, which holds for one look."""
        return self.findings.p_value

    def document(self, full: bool = False) -> Document:
        return self._document(words.headline(self.findings), words.evidence(self.findings, full))

    def to_json(self) -> dict[str, Any]:
        found, judgement = self.findings, self.findings.judgement
        return {
            **super().to_json(),
            "adjusted_p_value": found.among_all(found.p_value),
            "sequential_p_value": None if found.is_fixed else judgement.p_value,
            "max_bias": found.max_bias,
            "worst_bias": judgement.bias.worst.value,
            "worst_bias_interval": [judgement.bias.worst.low, judgement.bias.worst.high],
            "more_rolls": judgement.more_rolls,
            "dependence_p_value": found.dependence.p_value if found.dependence else None,
            "expect": found.target.expect or None,
            **_cost(found.cost),
            "faces": _faces(found),
            "notes": list(found.notes),
            **(found.target.simulation.to_json() if found.target.simulation else {}),
        }

    def to_icepool(self) -> Any:
        """The die as it rolled, as an `icepool.Die`. Its counts are taken as exact."""
        from fairdice.tasks.odds.result import icepool_die

        is_numbered = all(label.removeprefix("-").isdecimal() for label in self.counts)
        return icepool_die({int(k) if is_numbered else k: count for k, count in self.counts.items()})


@dataclass(frozen=True)
class Audits(_Audited):
    """What a log of several dice shows. `print` it, or read each die's Audit in `dice`."""

    dice: Mapping[str, Audit]
    comparisons: Sequence[Comparison]
    read_as: str
    notes: Sequence[str]

    @property
    def by_name(self) -> Mapping[str, Findings]:
        return {name: die.findings for name, die in self.dice.items()}

    def document(self, full: bool = False) -> Document:
        evidence = words.several_evidence(self.by_name, self.comparisons, self.notes, full)
        return self._document(words.several_headline(self.by_name), evidence)

    def to_json(self) -> dict[str, Any]:
        return {
            **super().to_json(),
            "dice": {name: die.to_json() for name, die in self.dice.items()},
            "comparisons": [{"dice": list(c.names), "p_value": c.p_value} for c in self.comparisons],
            "notes": list(self.notes),
        }


def _faces(found: Findings) -> list[dict[str, Any]]:
    faces = []
    for label, count in found.counts.items():
        share, bias = wilson(count, found.rolls), found.judgement.bias.outcomes[label]
        faces.append(
            {"label": label, "count": count, "p": share.value, "low": share.low, "high": share.high}
            | {"target": found.shares[label], "bias": bias.value}
            | {"bias_low": bias.low, "bias_high": bias.high, "off": label in found.judgement.off}
        )
    return faces


def _cost(cost: Cost | None) -> dict[str, Any]:
    if cost is None:
        return {"mean": None, "high_roll": None}
    mean, high = cost.mean, cost.high
    return {
        "mean": {"value": mean.value, "low": mean.low, "high": mean.high, "target": cost.true_mean},
        "high_roll": {"from": cost.high_from, "p": high.value, "low": high.low, "high": high.high}
        | {"target": cost.true_high},
    }
