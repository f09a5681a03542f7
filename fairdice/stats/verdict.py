"""The one place that decides whether a die is fair."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from fairdice.stats.intervals import Estimate

Grade = Literal["fair", "playable", "biased", "undecided"]

USUAL_MAX_BIAS = 0.05
NO_BIAS = Estimate(0.0, 0.0, 0.0)  # what symmetry proves

# The worst face of a typical shop die, from Mark Fickett's machine rolls of six d6s and twenty d20s.
_SHOP_D6, _SHOP_D20 = 0.05, 0.25


@dataclass(frozen=True)
class Verdict:
    grade: Grade
    bias: Estimate  # of the worst result
    max_bias: float
    playable: float  # the bias up to which it is no worse than a shop's die; 0 if that grade is not used
    doubts: tuple[str, ...]

    @property
    def fair(self) -> bool:
        return self.grade == "fair"

    @property
    def straddles(self) -> bool:
        """Whether a narrower interval could change the grade."""
        limits = {self.max_bias, max(self.max_bias, self.playable)}
        return any(self.bias.low <= limit < self.bias.high for limit in limits)


def verdict(
    bias: Estimate, max_bias: float, *, playable: float = 0, doubts: Iterable[str] = (), refuted: bool = False
) -> Verdict:
    """Grade a die by the interval of its worst bias.

    It is fair if the whole interval lies within `max_bias`, playable if within `playable`, and biased if
    beyond both. `doubts` are sentences, each a reason why the figure cannot vouch for the die, such as a
    cliff or a misfit; empty ones are dropped. `refuted` says that a test has rejected the odds wanted, which
    makes a die biased unless it is shown to be fair.
    """
    reasons = tuple(filter(None, doubts))
    grade: Grade = "undecided"
    if bias.high <= max_bias and not reasons:
        grade = "fair"
    elif refuted or bias.low > max(max_bias, playable):
        grade = "biased"
    elif bias.high <= playable and not reasons:
        grade = "playable"
    return Verdict(grade, bias, max_bias, playable, reasons)


def shop_bias(outcomes: int) -> float:
    """A shop die's worst bias: 5% up to six results, 25% from twenty, and a power law between them."""
    power = math.log(_SHOP_D20 / _SHOP_D6) / math.log(20 / 6)
    return round(_SHOP_D6 * (min(max(outcomes, 6), 20) / 6) ** power, 2)
