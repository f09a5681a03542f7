"""What the rolls of each die show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from fairdice.readers.logs.dice import Doubt
from fairdice.stats.cost import Cost
from fairdice.stats.dependence import Dependence
from fairdice.stats.goodness import alike_p_value
from fairdice.stats.judgement import Judgement
from fairdice.stats.verdict import Grade, verdict
from fairdice.tasks.audit.targets import Target


@dataclass(frozen=True)
class Findings:
    counts: Mapping[str, int]
    target: Target
    max_bias: float
    is_fixed: bool  # the test holds for one look only
    dice: int  # how many were judged together
    judgement: Judgement  # if the die is as it was taken to be
    p_value: float  # Pearson's
    dependence: Dependence | None
    cost: Cost | None  # None if the faces are words
    doubt: Doubt | None
    notes: Sequence[str]

    @cached_property
    def rolls(self) -> int:
        return sum(self.counts.values())

    @cached_property
    def shares(self) -> Mapping[str, float]:
        return self.target.grouped(self.target.shares)

    @property
    def grade(self) -> Grade:
        is_refuted = self.judgement.verdict == "biased" and "biased" not in self.forbidden
        doubts = [self.doubt.question] if self.doubt and "fair" in self.forbidden else []
        worst = replace(self.judgement.bias.worst, low=0)  # only the test of fit may call it biased
        return verdict(worst, self.max_bias, doubts=doubts, refuted=is_refuted).grade

    @property
    def forbidden(self) -> tuple[str, ...]:
        """The grades that a doubt holds back. Unevenness with no face to blame may be no die's at all."""
        return (*self.doubt.forbids, *["biased"] * (not self.judgement.off)) if self.doubt else ()

    def among_all(self, p_value: float) -> float:
        return min(1.0, self.dice * p_value)


@dataclass(frozen=True)
class Comparison:
    """Whether dice with the same faces roll alike."""

    names: tuple[str, ...]
    p_value: float  # allowing for the number of such comparisons


def compare(dice: Mapping[str, Findings]) -> list[Comparison]:
    kinds: dict[tuple[str, ...], list[str]] = {}
    for name, found in dice.items():
        kinds.setdefault((found.target.expect, *found.counts), []).append(name)
    groups = [names for names in kinds.values() if len(names) > 1]
    tables = ([list(dice[name].counts.values()) for name in names] for names in groups)
    return [
        Comparison(tuple(names), min(1.0, len(groups) * alike_p_value(table)))
        for names, table in zip(groups, tables, strict=True)
    ]
