"""Designing a prism or a coin: the length at which its ends come up as often as they should."""

import math
import statistics
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from scipy.special import logit, stdtrit

from fairdice.errors import InputError
from fairdice.fit.aim import centred
from fairdice.fit.length import LengthFit, fit_length
from fairdice.runs.measure import Plan
from fairdice.runs.measurement import Measurement
from fairdice.shapes.catalogue import build
from fairdice.shapes.die import Die
from fairdice.shapes.size import size_of
from fairdice.stats.intervals import Estimate, wilson
from fairdice.tasks.design.context import Context

_ROUGHER = 3  # the tolerance for the other tables' lengths, over that for the design's
_ROUGH_TOLERANCE = 0.02  # radii: near enough to the fair length to show how the ends vary over a range
_AIM_TOSSES = 200_000
_SPARE_MM = 0.1
# A coin's cliff moves by up to about 1% of its length with the facets of its rim, so look that far and more.
_CLIFF_REACH = 0.015
_CLIFF_SLOPE = 9  # of the logit against log length: over twice a smooth curve's
_FOR_CLIFF = {"fast": 30_000, "bullet": 2_000}  # tosses on each side


@dataclass(frozen=True, eq=False)
class LengthResult:
    blank: Die
    fit: LengthFit  # on the design's table, or the compromise among several
    interval: Estimate  # the sampling interval, widened by the table's calibration if it has one
    fair_lengths: dict[str, Estimate]  # by table; without those on which no length is fair
    cliff: str  # a sentence, if the ends' share hangs on details that the model cannot know


def fit(context: Context) -> LengthResult:
    """For several tables, or a range, the length is that at which the worst bias is least."""
    spec, shape, tables = context.spec, dict(context.model.parameters), context.tables
    size, plan, aimed = spec.request.size, context.plan(), context
    if size is not None or len(tables) != 1:
        # Size may be measured along the length, so the radius waits for a first answer, as the aim does.
        rough = _fit(context, shape, plan, _ROUGH_TOLERANCE * shape["radius"], "Finding the length roughly")
        shape["length"] = rough.length.value
        shape = shape if size is None else _resized(context, shape, size)
    if len(tables) != 1:
        (seen,) = context.tosser("Finding the best compromise")([(_made(context, shape), plan, _AIM_TOSSES)])
        aimed = replace(context, targets=centred(seen.shares, context.targets).mean(axis=0))
    tolerance, lengths = spec.tolerance_at(shape["radius"]), {}
    for each in [*(tables if len(tables) > 1 else []), *context.presets]:
        with suppress(InputError):  # no length is fair there; the report shows none
            purpose = f"Fitting the length on {each.table.name}"
            lengths[each.table.name] = _fit(context, shape, each, _ROUGHER * tolerance, purpose).length
    found = _fit(aimed, shape, plan, tolerance, "Fitting the length")
    shape["length"] = found.length.value
    if size is not None:
        radius, shape = shape["radius"], _resized(context, shape, size)
        found = found.scaled(shape["radius"] / radius)  # by so little that the fair proportions stay the same
    if len(tables) == 1:
        lengths = {plan.table.name: found.length, **lengths}
    blank = build(context.model.shape, shape)
    cliff = _cliff(context, shape) if blank.sectors else ""
    return LengthResult(blank, found, _with_calibration(context, blank, found), lengths, cliff)


def shortest_length(rounding: float) -> float:
    """In mm: both ends' rounding fits, with a little to spare."""
    return 2.05 * rounding + _SPARE_MM


def _made(context: Context, shape: dict, **changes: float) -> Die:
    return context.finish(build(context.model.shape, {**shape, **changes}))


def _fit(context: Context, shape: dict, plan: Plan, tolerance: float, purpose: str) -> LengthFit:
    toss = context.tosser(purpose)

    def count(trials: Sequence[tuple[float, int]]) -> list[tuple[int, int]]:
        return [*map(_ends, toss([(_made(context, shape, length=mm), plan, n) for mm, n in trials]))]

    return fit_length(
        count,
        float(context.targets[list(context.model.ends)].sum()),
        shape["length"],
        tolerance,
        shortest_length(shape["round"]),
        scan=bool(context.model.sectors) and plan.engine == "fast",  # pybullet is too slow for it
    )


def _ends(found: Measurement) -> tuple[int, int]:
    return found.tally.on(found.die.ends), found.tally.settled


def _resized(context: Context, shape: dict, size: float) -> dict:
    for _ in range(5):  # rounding does not scale, and may lower the top
        factor = size / size_of(build(context.model.shape, shape))
        shape = {**shape, "radius": shape["radius"] * factor, "length": shape["length"] * factor}
    return shape


def _cliff(context: Context, shape: dict) -> str:
    """A warning if the ends' share falls steeply at this length or just beside it, on a design table.

    Any detail that moves such a cliff a little then moves the share a lot.
    """
    lengths = [shape["length"] * (1 + way * _CLIFF_REACH) for way in (-1, 1)]
    dice, toss = [_made(context, shape, length=mm) for mm in lengths], context.tosser("Looking for a cliff")
    for plan in context.tables or [context.plan()]:
        short, long = (
            wilson(*_ends(m)) for m in toss([(die, plan, _FOR_CLIFF[plan.engine]) for die in dice])
        )
        if logit(short.low) - logit(long.high) > _CLIFF_SLOPE * 2 * _CLIFF_REACH:
            return (
                f"It hangs on fine detail: on {plan.conditions.name} its ends fall from {short.value:.0%} to "
                f"{long.value:.0%} between {lengths[0]:.2f} and {lengths[1]:.2f} mm long. On such a cliff "
                "even the facets or layer lines of the rim decide the odds."
            )
    return ""


def _with_calibration(context: Context, blank: Die, fit: LengthFit) -> Estimate:
    """Widen the interval by how the fair length varies over the tables that a calibration allows."""
    length, half_widths, toss = (
        fit.length.value,
        [],
        context.tosser("Trying likely tables", must_settle=False),
    )
    for plan in context.tables:
        if len(plan.table.plausible) < 2:
            continue
        die, tosses = context.finish(blank), sum(trial.tosses for trial in fit.trials) // 20 + 100
        found = toss([(die, plan.on(plan.table.with_row(row)), tosses) for row in plan.table.plausible])
        logits = [logit((m.tally.on(m.die.ends) + 0.5) / (m.tally.settled + 1)) for m in found]
        # One table is the fitted die's own, so measure the others from its target unless it is a compromise.
        middle = logit(fit.target) if len(context.tables) == 1 else statistics.fmean(logits)
        spread = math.sqrt(statistics.fmean((value - middle) ** 2 for value in logits))
        half_widths.append(stdtrit(len(logits) - 1, 0.975) * spread / fit.curve.steepness(length))
    if not half_widths:
        return fit.length
    half = math.hypot(max(half_widths), math.log(fit.length.high / length))
    return Estimate(length, length * math.exp(-half), length * math.exp(half))
