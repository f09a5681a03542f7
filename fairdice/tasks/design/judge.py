"""Finishing a design's blank, and finding out how far it can be trusted."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from fairdice.physics.everyday import EVERYDAY
from fairdice.printing.engrave import engrave
from fairdice.runs.measure import Plan, measure_until
from fairdice.runs.measurement import Measurement, Survey
from fairdice.runs.printed import as_engraved, as_printed
from fairdice.shapes.die import Die
from fairdice.stats.intervals import tosses_to_judge
from fairdice.stats.verdict import shop_bias, verdict
from fairdice.tasks.design.context import Context, all_tosses
from fairdice.tasks.design.cross_check import cross_check
from fairdice.tasks.options.printing import setup_for

_MOST = 8  # times the first look's tosses, on named tables
_MOST_ON_A_RANGE = 4
# A range's first look, over the tosses that judge one table: as the verdict's basis, and beside a verdict.
_TO_JUDGE, _BESIDE = 12, 1.5
_SURVEY_TOSSES = (20_000, 3_000_000)  # at the first look
_MAX_SURVEY_WORK = 100_000_000  # tosses × faces, at the first look: a die with more faces rolls for longer
_BESIDE_STEPS = 150_000_000  # of the fast engine: a few seconds
_MAX_FOR_CONTEXT = 1_000_000  # tosses for a figure on which no verdict rests
_MIN_ON_BULLET = 4_000


def judge(context: Context, blank: Die, untuned: Die | None = None) -> dict[str, Any]:
    """The fields of a `Design`. `untuned` is the finished die as it was before any change."""
    spec, blank = context.spec, context.labelled(blank)
    engraved = None if context.lettering is None else engrave(blank, context.lettering).checked()
    die, by_symmetry = engraved.die if engraved else blank, spec.simulation.keeps_symmetry(blank)
    runner, plan, setup = context.runner, spec.simulation, setup_for(spec.request)
    printing = die, setup.for_die(die).printer, setup.pose_of(die)
    # A symmetric blank's engraving is too small a change for tosses to see, so it is judged as a misprint is.
    printed = as_printed(runner, plan, *printing) if by_symmetry else None
    exact = printed.exact if printed else None
    check = checked(context, die, is_known=exact is not None).sharpened(exact)
    printed = printed or as_printed(runner, plan, *printing, check)
    tosses = min(tosses_to_judge(die.target, spec.aim), _MAX_FOR_CONTEXT, check.each[0].tally.tosses)
    beside = context.tosser("Trying other tables", must_settle=False)
    elsewhere = [] if by_symmetry else beside([(die, each, tosses) for each in context.presets])
    tosses = min(check.tally.tosses, _MAX_FOR_CONTEXT) if spec.on_range else all_tosses(plan, die, tosses)
    before = beside([(untuned, plan, tosses)]) if untuned else []
    everyday = check
    if not isinstance(check, Survey):
        anywhere, tosses = _everyday(context, check)
        (everyday,) = beside([(die, anywhere, tosses)])
        everyday = everyday.sharpened(as_engraved(runner, anywhere, die) if by_symmetry else None)
    second: Any = "The pybullet check was skipped."
    if by_symmetry:
        second = "Its blank is fair by symmetry in any engine, so pybullet was not asked."
    elif spec.request.cross_check:  # pybullet is too slow to try a range, so there it checks a preset table
        second = cross_check(context, elsewhere[0] if spec.on_range else check.each[0])
    return {
        "spec": replace(spec, request=replace(spec.request, progress=True)),
        "engraved": engraved,
        "setup": setup,
        "as_printed": printed,
        "by_symmetry": by_symmetry,
        "check": check,
        "elsewhere": tuple(elsewhere),
        "everyday": everyday,
        "untuned": before[0] if before else None,
        "cross_check": second,
        "tosses": context.runner.tosses,
    }


def checked(context: Context, die: Die, is_known: bool = False) -> Measurement:
    """Fresh tosses in fresh scenarios, until the grade is sure, within reason."""
    spec, plan = context.spec, context.spec.simulation.reseeded("check")
    first, limit = all_tosses(plan, die, tosses_to_judge(die.target, spec.aim)), math.inf
    if spec.on_range:
        first = int(np.clip(first * _TO_JUDGE, *_SURVEY_TOSSES))
        first = min(first, _MAX_SURVEY_WORK // len(die.faces))
    if is_known or plan.keeps_symmetry(die):
        limit = _SURVEY_TOSSES[0]  # they can only show how often it must be rolled again
    if plan.engine == "bullet" and spec.request.max_bias is None:
        limit = max(context.runner.tosses, _MIN_ON_BULLET)  # a full verdict could take hours there

    def is_sure(found: Measurement) -> bool:
        playable = shop_bias(len(die.target)) * spec.on_range
        return not (found.tally.settled and verdict(found.judged, spec.aim, playable=playable).straddles)

    most = min(first * (_MOST_ON_A_RANGE if spec.on_range else _MOST), limit)
    return measure_until(
        context.runner, (die, plan, first), is_sure, most, f"Checking on {plan.conditions.name}"
    )


def _everyday(context: Context, check: Measurement) -> tuple[Plan, int]:
    """For a die that was designed for named tables. It keeps a throw that was asked for."""
    tosses = _BESIDE * check.each[0].tally.tosses
    if check.engine == "fast":
        tosses = min(tosses, _BESIDE_STEPS * check.tally.tosses / max(check.tally.steps, 1))
    plan = Plan(context.with_own_throw(EVERYDAY), "fast", check.seed)
    return plan, int(np.clip(tosses, *_SURVEY_TOSSES))
