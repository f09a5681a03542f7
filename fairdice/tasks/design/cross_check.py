"""Checking a design on the other engine."""

import math
from dataclasses import dataclass

import numpy as np

from fairdice.physics.engine import is_installed
from fairdice.report.decimals import with_interval
from fairdice.runs.measure import Plan, measure_until
from fairdice.runs.measurement import Measurement
from fairdice.stats.goodness import p_value
from fairdice.stats.intervals import Estimate, wilson
from fairdice.tasks.design.context import Context

_AGREEMENT_LEVEL = 0.01
_BULLET_WORK = 250_000  # in steps of the fast engine: a few seconds of pybullet
_BULLET_TOSSES = (500, 5_000)
_AMPLE = 50  # the fast engine's tosses, for each of a design on pybullet
_IF_IT_DISAGREES = 3  # times the tosses: one check in a hundred fails by chance, but a real difference grows


@dataclass(frozen=True)
class CrossCheck:
    """The same die on the other engine."""

    engine: str
    table: str
    tosses: int  # in pybullet, the scarcer side
    p_value: float
    watched: str  # what `shares` and `detectable` are about, such as "the ends"
    shares: tuple[Estimate, Estimate]  # on the design's engine, and on the other
    detectable: float  # the difference in that share that it would catch four times in five
    agrees: bool

    def __str__(self) -> str:
        name = "pybullet" if self.engine == "bullet" else "The fast engine"
        own, other = map(with_interval, self.shares)
        return (
            f"{name} {'agrees' if self.agrees else 'disagrees'} on {self.table} (p = {self.p_value:.2g}): "
            f"for {self.watched} it gives {other}, against {own}. With {self.tosses:,} tosses in pybullet, "
            f"this check would catch a difference of {100 * self.detectable:.1f} points four times in five."
        )


def cross_check(context: Context, own: Measurement) -> CrossCheck | str:
    """Or else the reason why there is none. The fast engine's counts are many enough to stand as odds."""
    if not is_installed("bullet"):
        return "pybullet is not installed, so it did not check this die."
    engine, tosses, times = "fast", _AMPLE * own.tally.tosses, 1
    if own.engine == "fast":
        engine, times = "bullet", _IF_IT_DISAGREES
        tosses = int(np.clip(_BULLET_WORK * own.tally.tosses / own.tally.steps, *_BULLET_TOSSES))

    def is_sure(other: Measurement) -> bool:
        return getattr(_compared(own, other), "agrees", True)

    order = own.die, Plan(own.conditions, engine, own.seed).reseeded("cross-check"), tosses
    return _compared(
        own, measure_until(context.runner, order, is_sure, times * tosses, f"Checking on {engine}")
    )


def _compared(own: Measurement, other: Measurement) -> CrossCheck | str:
    engine = other.engine
    scarce, ample = sorted((_grouped(own), _grouped(other)), key=sum)
    if not sum(scarce):
        return "No toss ended on a face, so the engines could not be compared."
    # Allow for the noise in the ample counts by trusting the scarce ones a little less.
    worth = sum(ample) / (sum(ample) + sum(scarce))
    shares = (np.array(ample) + 0.5) / (sum(ample) + len(ample) / 2)
    chance = p_value([round(count * worth) for count in scarce], shares.tolist())
    first, second = (wilson(counts[0], sum(counts)) for counts in (_grouped(own), _grouped(other)))
    watched = "the ends" if len(scarce) < len(own.die.faces) else f"the face that shows {own.die.labels[0]}"
    error = math.sqrt(shares[0] * (1 - shares[0]) / (worth * sum(scarce)))
    bullet = other if engine == "bullet" else own
    detectable = _detectable_deviations(len(scarce) - 1) * error
    agrees = chance >= _AGREEMENT_LEVEL
    return CrossCheck(
        engine, own.table.name, bullet.tally.tosses, chance, watched, (first, second), detectable, agrees
    )


def _grouped(measured: Measurement) -> list[int]:
    """Ends against sides where the die has both, which is the sharper test; otherwise face by face."""
    counts = measured.tally.counts
    ends = measured.tally.on(measured.die.ends)
    return [ends, sum(counts) - ends] if measured.die.ends else list(counts)


def _detectable_deviations(freedoms: int) -> float:
    """How many standard errors one share must be off for χ² to catch it four times in five."""
    from scipy.special import chdtri, chndtrinc

    return math.sqrt(chndtrinc(chdtri(freedoms, _AGREEMENT_LEVEL), freedoms, 0.2))
