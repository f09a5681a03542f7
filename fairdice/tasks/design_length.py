"""Designing a prism or a coin: the length at which its ends come up as often as they should."""

import math
import statistics
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from scipy.special import logit, stdtrit

from fairdice.errors import InputError
from fairdice.fit.findings import PRINT_ERROR_MM, LengthFindings, Measurement
from fairdice.fit.thickness import LengthFit, fit_length
from fairdice.physics.conditions import Table
from fairdice.shapes.catalogue import build
from fairdice.shapes.die import Die
from fairdice.shapes.size import size_of
from fairdice.stats.intervals import Estimate, wilson
from fairdice.tasks.design_brief import Brief
from fairdice.tasks.design_checks import check_settles
from fairdice.tasks.design_workshop import Workshop
from fairdice.tasks.simulation import Simulation

_FOR_MISPRINT = (100_000, 250_000)  # tosses, at least and at most
_ROUGHER = 3  # the tolerance for the other tables' lengths, over that for the design's


def design_length(brief: Brief, shop: Workshop) -> tuple[Die, LengthFindings]:
    """The blank die of fair length. For several tables, the length at which the worst bias is least."""
    shape = dict(shop.model.parameters)
    if brief.size is not None:
        # Size may be measured along the length, so the radius waits for a first answer.
        rough = _fit(shop, shape, shop.simulations, _ROUGHER * brief.tolerance_at(shape["radius"]))
        shape = _resized(shop, {**shape, "length": rough.length.value}, brief.size)
    tolerance = brief.tolerance_at(shape["radius"])
    several = len(shop.simulations) > 1
    in_rough = [*shop.simulations, *shop.others] if several else shop.others
    lengths = _fair_lengths(shop, shape, in_rough, _ROUGHER * tolerance)
    tables = _extremes(shop.simulations, lengths) if several else shop.simulations
    fit = _fit(shop, shape, tables, tolerance)
    shape["length"] = fit.length.value
    if brief.size is not None:
        radius, shape = shape["radius"], _resized(shop, shape, brief.size)
        fit = fit.scaled(shape["radius"] / radius)  # by so little that the fair proportions stay the same
    if not several:
        lengths = {tables[0].table.name: fit.length, **lengths}
    blank = build(shop.model.shape, shape)
    return blank, LengthFindings(
        fit, _with_calibration(shop, blank, fit), lengths, *_print_errors(shop, shape, fit)
    )


def _fit(shop: Workshop, shape: dict, tables: Sequence[Simulation], tolerance: float) -> LengthFit:
    def count(plan: Sequence[tuple[float, int]]) -> list[tuple[int, int]]:
        dice = [(shop.finish(build(shop.model.shape, {**shape, "length": mm})), n) for mm, n in plan]
        orders = [(die, how, math.ceil(n / len(tables))) for die, n in dice for how in tables]
        found = shop.toss(orders, f"Fitting the length on {' and '.join(how.table.name for how in tables)}")
        return [_ends(found[i : i + len(tables)]) for i in range(0, len(found), len(tables))]

    return fit_length(
        count,
        float(shop.face_targets[:2].sum()),
        shape["length"],
        tolerance,
        2.05 * shape["round"] + PRINT_ERROR_MM,
    )


def _ends(found: Sequence[Measurement]) -> tuple[int, int]:
    check_settles(found)
    return sum(sum(m.tally.counts[:2]) for m in found), sum(m.tally.settled for m in found)


def _fair_lengths(
    shop: Workshop, shape: dict, tables: Sequence[Simulation], tolerance: float
) -> dict[str, Estimate]:
    lengths = {}
    for how in tables:
        with suppress(InputError):  # no length is fair there; the report says so
            lengths[how.table.name] = _fit(shop, shape, [how], tolerance).length
    return lengths


def _extremes(tables: Sequence[Simulation], lengths: dict[str, Estimate]) -> list[Simulation]:
    """The tables that want the shortest and the longest die. Their biases cancel where their mean is fair."""
    if missing := [how.table.name for how in tables if how.table.name not in lengths]:
        raise InputError(f"No length makes this die fair on the table {missing[0]}. Leave that table out.")
    in_order = sorted(tables, key=lambda how: lengths[how.table.name].value)
    return [in_order[0], in_order[-1]]


def _resized(shop: Workshop, shape: dict, size: float) -> dict:
    for _ in range(5):  # rounding does not scale, and may lower the top
        factor = size / size_of(build(shop.model.shape, shape))
        shape = {**shape, "radius": shape["radius"] * factor, "length": shape["length"] * factor}
    return shape


def _print_errors(shop: Workshop, shape: dict, fit: LengthFit) -> tuple[Estimate, Estimate]:
    """Tossed, and not read off the curve, which may be steeper a little farther on."""
    changes = -PRINT_ERROR_MM, PRINT_ERROR_MM
    dice = [shop.finish(build(shop.model.shape, {**shape, "length": shape["length"] + e})) for e in changes]
    least = _FOR_MISPRINT[0] if shop.simulations[0].engine == "fast" else 0
    tosses = min(max(sum(trial.tosses for trial in fit.trials) // 4, least), _FOR_MISPRINT[1])
    found = shop.toss([(die, shop.simulations[0], tosses) for die in dice], "Trying misprints")
    short, long = (Estimate(*(p / fit.target - 1 for p in vars(wilson(*_ends([m]))).values())) for m in found)
    return short, long


def _with_calibration(shop: Workshop, blank: Die, fit: LengthFit) -> Estimate:
    """Widen the interval by how the fair length varies over the tables that a calibration allows."""
    length, half_widths = fit.length.value, []
    for how in shop.simulations:
        if len(how.table.plausible) < 2:
            continue
        die, tosses = shop.finish(blank), sum(trial.tosses for trial in fit.trials) // 20 + 100
        tables = [Table(*row, name=how.table.name) for row in how.table.plausible]
        found = shop.toss(
            [(die, replace(how, table=table), tosses) for table in tables], "Trying likely tables"
        )
        logits = [logit((sum(m.tally.counts[:2]) + 0.5) / (m.tally.settled + 1)) for m in found]
        # One table is the fitted die's own, so measure the others from its target unless it is a compromise.
        middle = logit(fit.target) if len(shop.simulations) == 1 else statistics.fmean(logits)
        spread = math.sqrt(statistics.fmean((value - middle) ** 2 for value in logits))
        half_widths.append(stdtrit(len(logits) - 1, 0.975) * spread / fit.curve.steepness(length))
    if not half_widths:
        return fit.length
    half = math.hypot(max(half_widths), math.log(fit.length.high / length))
    return Estimate(length, length * math.exp(-half), length * math.exp(half))
