"""Designing a prism or a coin: the length at which its ends come up as often as they should."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, replace

import numpy as np
from scipy.special import expit, logit, stdtrit

from fairdice.errors import InputError, checked_number
from fairdice.fit.length import LengthFit, Trial, fit_length
from fairdice.report.document import Chart, Grid, Section, Series
from fairdice.runs.conditions import MAX_SCENARIOS
from fairdice.runs.job import reseed
from fairdice.runs.measure import Plan
from fairdice.shapes.die import Die
from fairdice.stats.intervals import Estimate, wilson, z_score
from fairdice.tasks.design.bench import MAX_BIAS_ON_A_TABLE, Bench, Found, ends_of
from fairdice.tasks.design.blank import at_size, length_of, radius_of, with_length
from fairdice.tasks.toss.phrases import millimetres

_TOLERANCE = 0.002  # radii, for the usual bias on a table
_LOOSEST = 2  # times that: over a range, the spread between tables dwarfs an error in the length
_FINEST_TOLERANCE = 2e-5  # radii: some six billion tosses
_ROUGH = 0.02  # radii: near enough to the fair length to show how the ends vary over a range
_ROUGHER = 3  # the tolerance for the other tables' lengths, over that for the design's
_AIM_TOSSES = 200_000
_TAIL = 0.05  # of a range, on each side. Rarer scenarios would only make the length noisy, and no fairer.
_REDRAWS = 400
# A coin's cliff moves by up to about 1% of its length with the facets of its rim, so look that far and more.
_CLIFF_REACH = 0.015
_CLIFF_SLOPE = 9  # of the logit against log length: over twice a smooth curve's
_FOR_CLIFF = {"fast": 30_000, "bullet": 2_000}  # tosses on each side


def fit(bench: Bench) -> Found:
    """On several tables, or a range, the ends are then as far off one way as the other."""
    start, size, plan, tables = bench.model, bench.request.size, bench.plan, bench.tables
    plan = replace(plan, conditions=plan.conditions.fixed(MAX_SCENARIOS, reseed(plan.seed, "length")))
    aim = target = float(bench.targets[list(start.ends)].sum())
    aim_doubt = 0.0
    _tolerance(bench, start)  # a bad one is refused before any tossing
    if size is not None or len(tables) != 1:
        # Size may be measured along the length, so the radius waits for a first answer, as the aim does.
        rough = _fit(bench, start, plan.on(), aim, _ROUGH * radius_of(start), "Finding the length roughly")
        start = at_size(with_length(start, rough.length.value), size)
    if len(tables) != 1:
        (seen,) = bench.tosser("Finding the best compromise")([(bench.finish(start), plan, _AIM_TOSSES)])
        counts = [(tally.on(start.ends), tally.settled) for tally in seen.tallies]
        aim, aim_doubt = compromise(counts, target, bench.on_range, seen.seed)
    tolerance, lengths = _tolerance(bench, start), {}
    for each in [*(tables if len(tables) > 1 else []), *bench.presets]:
        with suppress(InputError):  # no length is fair there; the report shows none
            name, rougher = each.table.name, _ROUGHER * tolerance
            lengths[name] = _fit(bench, start, each, target, rougher, f"Fitting the length on {name}").length
    found = _fit(bench, start, plan, aim, tolerance, "Fitting the length")
    blank = at_size(with_length(start, found.length.value), size)
    scale = length_of(blank) / found.length.value  # so near to 1 that the fair proportions stay the same
    sampling = Estimate(length_of(blank), scale * found.length.low, scale * found.length.high)
    sampling = _widened(sampling, aim_doubt / found.slope)
    lengths = ({plan.table.name: sampling} if len(tables) == 1 else {}) | lengths
    whole = _widened(sampling, _calibrations_doubt(bench, blank, found, aim))
    allows = "sampling error alone" if whole == sampling else "allowing for the calibration"
    by_table = Grid(["Table", "Fair length (95%)"], [[name, millimetres(mm)] for name, mm in lengths.items()])
    return Found(
        blank,
        length=whole,
        doubt=_cliff(bench, blank) if blank.sectors else "",
        facts=[("Length", f"{millimetres(whole)}, {allows}; {whole.value / radius_of(blank):.3f} radii")],
        evidence=[Section("How the length was found", [_chart(found, scale, whole, aim), by_table])],
        record={
            "sampling_interval_mm": [sampling.low, sampling.high],
            "fair_length_mm": {name: {**vars(mm)} for name, mm in lengths.items()},
        },
    )


def compromise(
    counts: Sequence[tuple[int, int]], target: float, is_sample: bool, seed: int
) -> tuple[float, float]:
    """From each scenario's ends and tosses: the mean share at the best length, and its logit's 95% error.

    That share is not the target itself where the scenarios lean one way, as they do for a coin. Its error
    is by the bootstrap, which draws the counts again, and the scenarios too if they are a sample.
    """
    (ends, tosses), random, tail = np.transpose(counts), np.random.default_rng(seed), _TAIL * is_sample
    redrawn = random.binomial(tosses, (ends + 0.5) / (tosses + 1), (_REDRAWS, len(ends)))
    logits = logit((np.vstack([ends, redrawn]) + 0.5) / (tosses + 1))
    picked = logits.copy()
    if is_sample:
        picked[1:] = np.take_along_axis(logits[1:], random.integers(len(ends), size=redrawn.shape), axis=1)
    # A change of length scales all the odds alike. This factor puts the two extremes' mean on the target.
    low, high = np.exp(np.quantile(picked, [tail, 1 - tail], axis=1, keepdims=True))
    lean = (low + high) * (1 - 2 * target)
    factor = 4 * target / (lean + np.sqrt(lean**2 + 16 * low * high * target * (1 - target)))
    aim, *others = expit(logits + np.log(factor)).mean(axis=1)
    return float(aim), z_score() * float(np.sqrt(np.mean((logit(others) - logit(aim)) ** 2)))


def shortest_length(blank: Die) -> float:
    """In mm: both ends' rounding fits, with a little to spare."""
    return 2.05 * blank.hull.rounding + 0.1


def _tolerance(bench: Bench, blank: Die) -> float:
    radius, given = radius_of(blank), bench.request.tolerance
    if given is not None:
        return checked_number("tolerance", given, _FINEST_TOLERANCE * radius, 1e4, "mm")
    return radius * _TOLERANCE * min(bench.max_bias / MAX_BIAS_ON_A_TABLE, _LOOSEST if bench.on_range else 1)


def _fit(bench: Bench, blank: Die, plan: Plan, aim: float, tolerance: float, purpose: str) -> LengthFit:
    toss = bench.tosser(purpose)

    def count(trials: Sequence[tuple[float, int]]) -> list[tuple[int, int]]:
        return [*map(ends_of, toss([(bench.finish(with_length(blank, mm)), plan, n) for mm, n in trials]))]

    return fit_length(count, aim, length_of(blank), tolerance, shortest_length(blank))


def _cliff(bench: Bench, blank: Die) -> str:
    """A warning if the ends' share falls steeply at this length or just beside it, on a design table.

    Any detail that moves such a cliff a little then moves the share a lot.
    """
    lengths = [length_of(blank) * (1 + way * _CLIFF_REACH) for way in (-1, 1)]
    dice, toss = [bench.finish(with_length(blank, mm)) for mm in lengths], bench.tosser("Looking for a cliff")
    for plan in bench.tables or [bench.plan]:
        found = toss([(die, plan, _FOR_CLIFF[plan.engine]) for die in dice])
        short, long = (wilson(*ends_of(each)) for each in found)
        if logit(short.low) - logit(long.high) > _CLIFF_SLOPE * 2 * _CLIFF_REACH:
            return (
                f"It hangs on fine detail: on {plan.conditions.name} its ends fall from {short.value:.0%} to "
                f"{long.value:.0%} between {lengths[0]:.2f} and {lengths[1]:.2f} mm long. On such a cliff "
                "even the facets or layer lines of the rim decide the odds."
            )
    return ""


def _calibrations_doubt(bench: Bench, blank: Die, fit: LengthFit, target: float) -> float:
    """How far the log of the fair length varies, at 95%, over the tables that a calibration allows."""
    toss, half = bench.tosser("Trying likely tables", must_settle=False), 0.0
    for plan in (plan for plan in bench.tables if len(plan.table.plausible) > 1):
        die, tosses = bench.finish(blank), sum(trial.tosses for trial in fit.trials) // 20 + 100
        found = toss([(die, plan.on(plan.table.with_row(row)), tosses) for row in plan.table.plausible])
        logits = np.array([Trial(length_of(blank), *ends_of(each)).logit for each in found])
        # One table is the fitted die's own, so measure the others from its target unless it is a compromise.
        misses = logits - (logit(target) if len(bench.tables) == 1 else logits.mean())
        half = max(half, stdtrit(len(logits) - 1, 0.975) * math.sqrt(np.mean(misses**2)) / fit.slope)
    return half


def _widened(length: Estimate, half: float) -> Estimate:
    """By a further, independent error in its log."""
    factor = math.exp(math.hypot(half, math.log(length.high / length.value)))
    return Estimate(length.value, length.value / factor, length.value * factor) if half else length


def _chart(fit: LengthFit, scale: float, length: Estimate, target: float) -> Chart:
    shares, lows, highs = zip(*(astuple(wilson(each.hits, each.tosses)) for each in fit.trials), strict=True)
    tossed = Series("Tosses", [scale * each.length for each in fit.trials], shares, lows, highs, "points")
    caption = "Each length that was tossed, with its 95% interval. The level line is the share wanted."
    return Chart("Length (mm)", "Share of the two ends", [tossed], caption, length, target, percent=True)
