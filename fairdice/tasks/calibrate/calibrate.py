"""Fitting a table to real tosses."""

import itertools
import math
import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fairdice.errors import InputError
from fairdice.files import check_output
from fairdice.fit.calibration.likelihood import fit_gibbs
from fairdice.fit.calibration.search import Fit, fit_parameters
from fairdice.fit.calibration.space import ANY_TABLE, Space
from fairdice.physics.conditions import TABLE_SETTINGS, THROW_SETTINGS, Table, Throw
from fairdice.readers.conditions import read_table
from fairdice.readers.dice.saved import DESIGN_SAID
from fairdice.readers.dice.text import read_die
from fairdice.readers.logs.rolls import read_rolls_of
from fairdice.readers.measured.study import Measured, read_measured
from fairdice.report.figures import check_plot_path
from fairdice.runs.job import Batch
from fairdice.runs.measure import Plan
from fairdice.runs.runner import Runner
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.labels import rising
from fairdice.shapes.symmetry import is_fair_by_symmetry
from fairdice.stats.observed import Observed, explains, rms_error
from fairdice.tasks.calibrate.comparison import MIN_TOSSES, simulate, with_own_throws
from fairdice.tasks.calibrate.request import CalibrateRequest
from fairdice.tasks.calibrate.result import Calibration, Setting
from fairdice.tasks.options.limits import checked_tosses
from fairdice.tasks.options.shared import Reading
from fairdice.tasks.options.simulation import Simulation
from fairdice.tasks.request import public_call

_DEFAULT_TOSSES = {"fast": 5_000_000, "bullet": 20_000}  # a die
_DICE_PAID_FOR = (2, 8)  # fewer or more dice get these numbers' tosses between them
_CHECKING_SHARE = 0.05  # of the tosses, for each of the two errors
_SLOW_CORNERS, _SLOWER = 100, 4  # round and many-cornered dice take about this many times as long to toss
_PINNED_WIDTH = 1.6  # deviations: half of the prior's own 90% range


@public_call(CalibrateRequest)
def calibrate(request: CalibrateRequest) -> Calibration:
    """Fit a table to real tosses, so that dice can be designed for it.

    A setting that is given, such as `friction=0.2`, is held, and so is a `throw`. A `table` is where the
    search centres.

    Returns:
        The calibration, with its `table` and `throw`. Its errors `rms` and `loo_rms` are fractions, so 0.01
        is one point. If `explained` is false, the table misses the rolls, and no die is called fair on it.

    Example:
        >>> d7, rolls = fd.prism(5, 10, 15.7), dict.fromkeys(range(1, 8), 100)
        >>> fd.calibrate(rolls, die=d7, throw="roll", tosses=20_000).explained
        True
    """
    simulation = Simulation.of(request)
    path = None if request.out is None else check_output(request.out, "a table", [".toml"])
    plot = None if request.plot is None else check_plot_path(request.plot)
    study, plan = with_own_throws(_study(request), request, simulation)
    space = _space(plan, request, all(study.throws))
    budget = checked_tosses(request.tosses, _usual_tosses(study.dice, plan.engine), MIN_TOSSES)
    with simulation.runner() as runner:
        result = _calibrate(study, space, plan, runner, budget, path.stem if path else "calibrated")
    if plot:
        result._save_plot(plot, f"{study.name}: calibrated")
    return replace(result, file=result.save(path)) if path else result


def without_verdict(die: Die) -> Die:
    """What its design said of the die must not stand beside its real rolls."""
    return replace(die, notes=tuple(note for note in die.notes if not note.startswith(DESIGN_SAID)))


def _usual_tosses(dice: Sequence[Observed], engine: str) -> int:
    tosses = _DEFAULT_TOSSES[engine] * int(np.clip(len(dice), *_DICE_PAID_FOR))
    is_slow = any(seen.die.hull.arcs or len(seen.die.hull.corners) > _SLOW_CORNERS for seen in dice)
    return tosses // _SLOWER if is_slow and engine == "fast" else tosses


def _study(request: CalibrateRequest) -> Measured:
    if request.die is not None:
        die = without_verdict(read_die(request.die, **request.given(Reading)))
        log = read_rolls_of(die, request.measured, request.column)
        seen, (read_as, *notes) = Observed.of_labels(die, log.counts), log.notes
        if seen.by_ends:  # a real die that is numbered otherwise would be misread, so the user must see this
            labels = sorted({die.labels[face] for face in die.ends}, key=rising)
            notes.insert(0, f"Rolls of {' and '.join(labels)} were taken for the two ends.")
        study = Measured(describe(die), (seen,), (None,), read_as, tuple(notes))
    elif isinstance(request.measured, str | os.PathLike):
        request.refuse(Reading, "column", because="it is for a log of rolls, which needs --die")
        study = read_measured(request.measured)
    else:
        raise InputError("Rolls need the die that was rolled. Add --die.")
    if all(is_fair_by_symmetry(seen.die) for seen in study.dice):
        raise InputError(
            f"{describe(study.dice[0].die)} is fair on every table, so its rolls say nothing about yours. "
            "Calibrate with a die that has unlike faces, such as a prism; or use audit to test this one."
        )
    return study


def _space(plan: Plan, request: CalibrateRequest, throws_known: bool) -> Space:
    overrides, start = request.given(*TABLE_SETTINGS), request.table
    if all(name in overrides for name, setting in TABLE_SETTINGS.items() if setting.prior):
        raise InputError("Every setting of the table is given, so none is left to fit. Use validate.")
    held = [*overrides, *request.given(*THROW_SETTINGS)]
    if throws_known or request.throw is not None or (start is not None and read_table(start)[1]):
        held += THROW_SETTINGS
    return Space.around(replace(ANY_TABLE, **overrides) if start is None else plan.table, plan.throw, held)


def _calibrate(
    study: Measured, space: Space, plan: Plan, runner: Runner, budget: int, name: str
) -> Calibration:
    dice, uses = study.dice, itertools.count()
    own_throws = dict(zip(dice, study.throws, strict=True))

    def planned(seen: Observed, parameters: Floats) -> Plan:
        table, throw = space.at(parameters)
        return plan.on(table, own_throws[seen] or throw).reseeded("fit", next(uses))

    def toss(points: Floats, tosses: int) -> list[Floats]:
        batches = [Batch(planned(seen, at).job(seen.die), tosses) for seen in dice for at in points]
        tallies = iter(runner.toss(batches, "Fitting"))
        return [np.array([seen.pooled(next(tallies).counts) for _ in points]) for seen in dice]

    counts, searching = [np.array(seen.counts) for seen in dice], round(budget * (1 - 2 * _CHECKING_SHARE))
    fit = fit_parameters(toss, counts, len(space.needed), len(space.optional), searching, plan.seed)
    # Both errors come from fresh tosses, so that no luck in the search flatters them.
    checking = max(MIN_TOSSES, math.ceil(budget * _CHECKING_SHARE / len(dice)))
    _, fitted, notes = simulate(runner, dice, [planned(seen, fit.best) for seen in dice], checking)
    predictions = {"fitted": fitted}
    if fit.left_out:
        predictions["left_out"] = simulate(runner, dice, list(map(planned, dice, fit.left_out)), checking)[1]
    settings, (table, throw) = _settings(space, fit), _conditions(space, fit, name)
    misfit = 0.0 if explains(dice, fitted, checking) else float(f"{rms_error(dice, fitted):.2g}")
    return Calibration(
        _study=study,
        _plan=plan.on(replace(table, misfit=misfit), throw),
        predictions=predictions,
        notes=[*_cautions(study, misfit, space, fit, settings), *notes, *study.notes],
        gibbs=fit_gibbs(dice),
        settings=settings,
    )


def _conditions(space: Space, fit: Fit, name: str) -> tuple[Table, Throw]:
    table, throw = space.at(fit.best)
    plausible = tuple(space.at(parameters)[0].row for parameters in fit.plausible)
    throw = replace(throw, name=name) if fit.freed else space.throw
    return replace(table, name=name, plausible=plausible), throw


def _settings(space: Space, fit: Fit) -> list[Setting]:
    settings = []
    for at, name in enumerate(space.names if fit.freed else space.needed):
        low, high = np.quantile(fit.spread[:, at], [0.05, 0.95])
        parameters = fit.best[at], min(low, fit.best[at]), max(high, fit.best[at])
        value, lowest, highest = (space.value(name, parameter) for parameter in parameters)
        settings.append(Setting(name, value, lowest, highest, pinned=bool(high - low < _PINNED_WIDTH)))
    return settings


def _cautions(study: Measured, misfit: float, space: Space, fit: Fit, settings: list[Setting]) -> list[str]:
    notes = []
    if loose := [setting.name.replace("_", " ") for setting in settings if not setting.pinned]:
        notes.append(
            f"The data cannot pin down {', '.join(loose[:-1])}{' or ' * (len(loose) > 1)}{loose[-1]}: "
            "other values explain the counts as well. "
            "Use the table for dice like these, and do not read it as a measurement of the surface."
        )
    if not fit.freed and not all(study.throws):
        reason = ": the data do not clearly favour another" if space.optional else ""
        notes.append(f"The throw was not fitted{reason}. The table makes up for how yours differs.")
    if misfit:
        notes.append(
            "The misses are larger than counting explains, so something differs that no table accounts for: "
            "check each die's size, the rounding of its edges, that it is solid, and how it was thrown."
        )
    return notes
