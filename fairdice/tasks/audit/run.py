"""Is this real die fair?"""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeGuard, Unpack

from fairdice.errors import InputError, checked_count, checked_number
from fairdice.files import PathLike, check_output, write_atomically, write_together
from fairdice.readers.logs.labels import MAX_LABELS
from fairdice.readers.logs.rolls import Logs, Rolls, checked_for, read_roll_logs
from fairdice.report.document import check_report_path
from fairdice.report.figures import check_plot_path, save_figure
from fairdice.shapes.die import Die
from fairdice.tasks.audit.findings import compare, examine
from fairdice.tasks.audit.result import Audit, Audits
from fairdice.tasks.audit.targets import Target, equal_target, notation_target, shape_target
from fairdice.tasks.options.die import DIE, MaterialOptions, take_die_options
from fairdice.tasks.options.flags import PROGRESS, SIMULATION, public_call
from fairdice.tasks.options.limits import MAX_TOSSES
from fairdice.tasks.options.reproduce import command_words
from fairdice.tasks.options.simulation import Simulation, SimulationOptions


class AuditOptions(SimulationOptions, MaterialOptions, total=False):
    pick: int | None


@public_call(SIMULATION, DIE, PROGRESS)
def audit(
    rolls: Rolls,
    *,
    faces: int | None = None,
    die: Die | PathLike | None = None,
    max_bias: float = 0.1,
    column: str | None = None,
    by: str | None = None,
    expect: str | None = None,
    sequential: bool = False,
    labels: str | Sequence[object] | None = None,
    unit: str | None = None,
    tosses: int | None = None,
    out: PathLike | None = None,
    plot: PathLike | None = None,
    report: PathLike | None = None,
    **options: Unpack[AuditOptions],
) -> Audit | Audits:
    """Test real rolls for bias.

    Args:
        rolls: A log's path, an open file or pasted text of several lines; a list, array, Series or
            DataFrame; or a mapping of face to count, or of each die's name to its rolls or counts.
        faces: The number of faces. Default: what the log calls the die, or else its highest roll.
        die: A Die, DIE text or a file. The rolls are held to its simulated chances, not to equal ones.
        max_bias: The most that a fair die's face may be off, as a fraction: 0.1 is 10%.
        column: The column of rolls or counts, by name or number from 1; or the name of one die.
        by: The column that says which die, or whose, each roll is.
        expect: Dice notation, such as "2d6", that the rolls are totals of.
        sequential: Use a test that stays valid however often the growing log is checked.
        labels: What the results A, B, C… of a mesh given as `die` are called, as for `toss`.
        unit: The unit of a mesh given as `die`: mm, cm, m or in.
        tosses: To simulate for `die`. Default: 100 for each roll, and at least 200,000.
        out: A .json file for the result, which `odds` can roll.
        plot: A .png, .svg or .pdf file for each face's bias.
        report: An .html file for a page to share.

    Returns:
        The audit, with `read_as`, `verdict` ("fair", "biased" or "undecided"), `p_value`, `rolls` and
        `counts`. If the log holds several dice, `dice` has an audit for each, by name.

    Example:
        >>> fd.audit({1: 11, 2: 10, 3: 13, 4: 9, 5: 12, 6: 45}).verdict
        'biased'
    """
    max_bias = checked_number("--max-bias", max_bias, 0.0001, 1, "(0.1 is 10%)")
    faces = None if faces is None else checked_count("faces", faces, 2, MAX_LABELS)
    tosses = None if tosses is None else checked_count("tosses", tosses, 1000, MAX_TOSSES)
    _check_outputs(out, plot, report)
    settings: dict[str, Any] = dict(options)
    reading = take_die_options(settings)
    simulation = Simulation.from_options(**settings)
    if expect is not None and (die is not None or faces is not None):
        raise InputError("--expect says what was rolled. Leave out --die and --faces.")
    if die is None:
        _refuse_unused({"labels": labels, "unit": unit, "tosses": tosses, **options})
        target = None if expect is None else notation_target(expect)
        logs = read_roll_logs(rolls, list(target.shares) if target else faces, column, by)
        result = _judge(logs, target, max_bias, sequential)
    else:
        from fairdice.readers.dice.text import is_mesh_file, read_die
        from fairdice.tasks.toss.naming import named

        reading["faces"] = faces if is_mesh_file(die) else None
        shape = read_die(die, unit, **reading)
        shape = shape if labels is None else named(shape, labels)
        if faces not in (None, len(shape.target)):
            raise InputError(f"--faces is {faces}, but the die has {len(shape.target)}. Leave --faces out.")
        logs = read_roll_logs(rolls, shape.labels, column, by)
        logs = replace(logs, dice={name: checked_for(shape, log) for name, log in logs.dice.items()})
        most = max(sum(log.counts[label] for label in shape.target) for log in logs.dice.values())
        result = _judge(logs, shape_target(shape, simulation, most, tosses), max_bias, sequential, simulation)
    with write_together():
        if out is not None:
            write_atomically(out, json.dumps(result.to_json(), indent=1) + "\n")
        if plot is not None:
            from fairdice.tasks.audit.plot import audit_figure

            save_figure(
                audit_figure({"": result.findings} if isinstance(result, Audit) else result.findings), plot
            )
        if report is not None:
            from fairdice.report.html.render import render
            from fairdice.tasks.audit.page import audit_page

            given = {
                "faces": faces,
                "die": die,
                "max_bias": max_bias,
                "column": column,
                "by": by,
                "expect": expect,
                "sequential": sequential,
            }
            flags = {**given, "labels": labels, "unit": unit, "tosses": tosses, **options, "report": report}
            command = (
                command_words(["audit", rolls], flags) if _is_path(rolls) and not isinstance(die, Die) else []
            )
            write_atomically(report, render(audit_page(result, command)))
    return result


def _judge(
    logs: Logs, target: Target | None, max_bias: float, sequential: bool, simulation: Simulation | None = None
) -> Audit | Audits:
    dice, notes = {}, logs.notes if len(logs.dice) == 1 else ()
    for name, log in logs.dice.items():
        own = target or (notation_target(log.roll) if log.roll else equal_target(log.counts))
        found = examine(log, own, max_bias, len(logs.dice), notes, sequential)
        dice[name] = Audit(found, simulation, logs.read_as)
    if len(dice) == 1:
        return dice.popitem()[1]
    return Audits(dice, compare({name: die.findings for name, die in dice.items()}), logs.read_as, logs.notes)


def _is_path(rolls: Rolls) -> TypeGuard[PathLike]:
    return isinstance(rolls, os.PathLike) or (isinstance(rolls, str) and "\n" not in rolls)


def _check_outputs(out: PathLike | None, plot: PathLike | None, report: PathLike | None) -> None:
    check_out = partial(check_output, what="an audit", suffixes=[".json"])
    for path, check in ((out, check_out), (plot, check_plot_path), (report, check_report_path)):
        if path is not None:
            check(path)


def _refuse_unused(settings: Mapping[str, object]) -> None:
    for name, value in settings.items():
        if value is not None and name not in ("progress", "seed", "workers"):
            raise InputError(f"--{name.replace('_', '-')} applies only to a simulated shape. Add --die.")
