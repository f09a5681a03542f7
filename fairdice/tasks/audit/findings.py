"""What the rolls of each die show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fairdice.readers.logs.rolls import RollLog
from fairdice.stats.cost import Cost, cost
from fairdice.stats.dependence import Dependence, dependence
from fairdice.stats.goodness import alike_p_value
from fairdice.stats.intervals import Estimate
from fairdice.stats.judgement import Judgement, judge
from fairdice.stats.sequential import judge_sequentially
from fairdice.tasks.audit.targets import Target

_SEQUENTIAL = (
    "The verdict, its p and the intervals of bias hold however often you look as the log grows. "
    "The other figures hold for one look."
)


@dataclass(frozen=True)
class AuditResult:
    counts: Mapping[str, int]
    target: Mapping[str, float]
    max_bias: float
    judgement: Judgement
    dependence: Dependence | None
    notes: Sequence[str]
    cost: Cost | None = None  # None if the faces are words
    dice: int = 1  # how many were judged together
    expect: str = ""  # the dice notation that the rolls were held to
    # Only where the target is a shape's simulated probabilities:
    shape: str = ""
    shape_bias: Estimate | None = None  # its own worst bias
    conditions: str = ""
    caution: str = ""

    @property
    def rolls(self) -> int:
        return sum(self.counts.values())

    @property
    def adjusted_p_value(self) -> float:
        return min(1.0, self.dice * self.judgement.p_value)


@dataclass(frozen=True)
class Comparison:
    """Whether dice with the same faces roll alike."""

    names: tuple[str, ...]
    p_value: float  # allowing for the number of such comparisons


def examine(
    log: RollLog, target: Target, max_bias: float, dice: int, notes: Sequence[str], sequential: bool = False
) -> AuditResult:
    seen = {label: log.counts[label] for label in target.shares}
    counts, shares, rolls = target.grouped(seen), target.grouped(target.shares), sum(seen.values())
    # A simulated target has noise of its own, which leaves the rolls less weight.
    weight = 1 if target.tosses is None else target.tosses / (target.tosses + rolls)
    weighed = {label: round(count * weight) for label, count in counts.items()}
    return AuditResult(
        counts,
        shares,
        max_bias,
        (judge_sequentially if sequential else judge)(weighed, shares, max_bias, dice),
        None if log.order is None else dependence(log.order),
        (*notes, *log.notes, *[_SEQUENTIAL] * sequential),
        _cost(seen, target.shares),
        dice,
        target.expect,
        target.shape,
        target.shape_bias,
        target.conditions,
        target.caution,
    )


def compare(dice: Mapping[str, AuditResult]) -> list[Comparison]:
    kinds: dict[tuple[str, ...], list[str]] = {}
    for name, found in dice.items():
        kinds.setdefault(tuple(found.counts), []).append(name)
    groups = [names for names in kinds.values() if len(names) > 1]
    tables = ([list(dice[name].counts.values()) for name in names] for names in groups)
    return [
        Comparison(tuple(names), min(1.0, len(groups) * alike_p_value(table)))
        for names, table in zip(groups, tables, strict=True)
    ]


def _cost(counts: Mapping[str, int], shares: Mapping[str, float]) -> Cost | None:
    if not all(label.removeprefix("-").isdecimal() for label in shares):
        return None
    return cost({int(k): n for k, n in counts.items()}, {int(k): share for k, share in shares.items()})
