"""Estimating how often each face comes down, and listing the same tosses one by one."""

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from fairdice.errors import checked_count
from fairdice.physics.engine import prepare
from fairdice.physics.everyday import EVERYDAY
from fairdice.physics.settings import values_of
from fairdice.readers.dice.text import read_die
from fairdice.readers.printer import read_printer
from fairdice.report.figures import check_plot_path, save_figure
from fairdice.report.result import check_report_path, write_report
from fairdice.runs.job import Batch
from fairdice.runs.measure import Measurement, Order, batches_of, measure, measure_until
from fairdice.runs.runner import Runner
from fairdice.shapes.catalogue import describe
from fairdice.shapes.made_of import material_words
from fairdice.stats.intervals import Estimate
from fairdice.stats.verdict import USUAL_MAX_BIAS, shop_bias, verdict
from fairdice.tasks.options.shared import DEFAULT_TOSSES, Reading, checked_max_bias, checked_tosses
from fairdice.tasks.options.simulation import Simulation
from fairdice.tasks.request import public_call
from fairdice.tasks.toss.phrases import named
from fairdice.tasks.toss.request import TossRequest, TraceRequest
from fairdice.tasks.toss.result import Tossed

if TYPE_CHECKING:
    from pandas import DataFrame

_MORE_FOR_A_RANGE = 4  # times the usual tosses, on the fast engine
_MOST = 4  # times that, while the grade is unsure
_MAX_STEPS = 200_000_000  # of the fast engine: some seconds
_MAX_TRACED = 20_000_000
_TRACED_AT_ONCE = {"fast": 25_000, "bullet": 100}


@public_call(TossRequest)
def toss(request: TossRequest) -> Tossed:
    """Toss a die in simulation, and count how often each result comes up.

    Returns:
        The tosses. `headline` and `grade` are the verdict, `faces` has each face's count, share and 95%
        interval, `bias.worst` is the worst bias, and `to_frame()` has a row for each face.

    Example:
        >>> tossed = fd.toss("d6", 1000)
        >>> len(tossed.faces), tossed.fair_by_symmetry
        (6, True)
    """
    simulation = Simulation.of(request, ranges=True, usual=EVERYDAY)
    times = _MORE_FOR_A_RANGE if simulation.conditions.varied and simulation.engine == "fast" else 1
    tosses = checked_tosses(request.tosses, times * DEFAULT_TOSSES[simulation.engine])
    max_bias = checked_max_bias(request.max_bias, USUAL_MAX_BIAS)
    page = None if request.report is None else check_report_path(request.report)
    plot = None if request.plot is None else check_plot_path(request.plot)
    printer = None if request.printer is None else read_printer(request.printer)
    if printer is None:
        request.refuse("pose", because="without --printer, the die has no pose")
    die = read_die(request.die, **request.given(Reading))
    die = die if request.labels is None else named(die, request.labels)
    with simulation.runner() as runner:
        order = die, simulation, tosses
        if request.tosses is None and simulation.engine == "fast" and not printer:
            measured = _until_graded(runner, order, max_bias)
        else:
            (measured,) = measure(runner, [order])
        result = Tossed(measured, simulation, max_bias, runner.seconds)
        if printer:
            from fairdice.runs.printed import as_printed
            from fairdice.tasks.toss.standing import standing

            pose, down, words = standing(die, printer, request.pose)
            printed = as_printed(runner, simulation, pose.die, printer, pose, None if die.meant else measured)
            measured = measured.sharpened(printed.exact)
            result = replace(result, measured=measured, as_printed=printed, standing=(down.tolist(), words))
    if plot:
        from fairdice.tasks.toss.plot import views_figure

        tossed = f"{describe(die)}, {material_words(die)}. {simulation.sentence(result.tosses)}"
        save_figure(views_figure(result.views, tossed), plot)
    if page:
        write_report(result, page, request.words())
    return result


@public_call(TraceRequest)
def trace(request: TraceRequest) -> "DataFrame":
    """Toss a die, and give a row for each toss. Its faces add up to the counts of `toss` for the same seed.

    Returns:
        A frame with `face` (-1 for no face, -2 if it never settled), `label`, `seconds`, `bounces` and
        `distance_mm`. The start is the die's state at `start_s`: `height_mm`, and in its own frame
        `down_x` to `down_z` and `spin_x` to `spin_z` (rad/s). A setting that varies has a column, and
        the others are in `attrs`.

    Example:
        >>> rows = fd.trace("d6", 1000, table="felt")
        >>> tuple(rows["face"].value_counts().sort_index()) == fd.toss("d6", 1000, table="felt").tally.counts
        True
    """
    import pandas as pd

    simulation = Simulation.of(request, ranges=True, usual=EVERYDAY)
    tosses = checked_count("tosses", request.tosses, 1, _MAX_TRACED)
    die = read_die(request.die, **request.given(Reading))
    size = _TRACED_AT_ONCE[simulation.engine]
    chunks = [
        Batch(batch.job, min(size, batch.tosses - first), first)
        for batch in batches_of((die, simulation, tosses)).values()
        for first in range(0, batch.tosses, size)
    ]
    columns: dict[str, np.ndarray] = {}
    done = 0
    with simulation.runner() as runner:
        for chunk, records in zip(chunks, runner.map(_records, chunks, "Tracing"), strict=True):
            settings = values_of(chunk.job.table) | values_of(chunk.job.throw)
            records |= {name: np.float32(settings[name]) for name in simulation.conditions.varied}
            for name, values in records.items():
                if name not in columns:
                    columns[name] = np.empty(tosses, values.dtype)
                columns[name][done : done + chunk.tosses] = values
            done += chunk.tosses
    names = list(dict.fromkeys(die.labels))
    codes = np.array([*map(names.index, die.labels), -1, -1])[columns["face"]]
    frame = pd.DataFrame(columns, copy=False)
    frame.insert(1, "label", pd.Categorical.from_codes(codes, names))
    frame.attrs.update(simulation.to_json())
    return frame


def _until_graded(runner: Runner, order: Order, max_bias: float) -> Measurement:
    """A die that is almost symmetric is judged by that small step. A range is tossed further if need be."""
    die, plan, tosses = order

    @cache
    def inferred() -> tuple[Estimate, Estimate] | None:
        from fairdice.runs.printed import as_engraved

        return as_engraved(runner, plan, die)

    def is_sure(found: Measurement) -> bool:
        return not verdict(found.judged, max_bias, playable=shop_bias(len(die.target))).straddles

    def is_enough(found: Measurement) -> bool:
        return is_sure(found) or is_sure(found.sharpened(inferred())) or found.tally.steps > _MAX_STEPS

    if plan.conditions.sampled:
        found = measure_until(runner, order, is_enough, _MOST * tosses, "Tossing")
    else:
        (found,) = measure(runner, [order])
    return found if is_sure(found) else found.sharpened(inferred())


def _records(chunk: Batch) -> dict[str, Any]:
    job, columns = chunk.job, dict[str, Any]()
    records = prepare(job.engine, job.die, job.table, job.throw).records(job.seed, chunk.first, chunk.tosses)
    for name, values in records.items():
        parts = {f"{name}_{axis}": part for axis, part in zip("xyz", values.T, strict=False)}
        columns |= parts if values.ndim > 1 else {name: values}
    return columns
