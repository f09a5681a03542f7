"""`sweep`: a die's face probabilities over a range of shapes, tables or throws."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any

from fairdice.closed_forms import is_prism_or_coin
from fairdice.errors import InputError, unknown_name
from fairdice.files import check_output, check_writable, write_atomically
from fairdice.physics.conditions import SETTINGS, TABLE_SETTINGS, THROW_SETTINGS
from fairdice.physics.engine import physics_version
from fairdice.readers.dice.text import read_die
from fairdice.readers.measured.study import Measured, read_measured
from fairdice.report.csv import csv_text
from fairdice.report.figures import check_plot_path, save_figure
from fairdice.runs.job import Batch
from fairdice.runs.measure import Order, Plan, measure
from fairdice.runs.resume import toss_missing
from fairdice.runs.runner import Runner
from fairdice.runs.store import Record, Store
from fairdice.shapes.catalogue import LENGTHS, build, describe, parameter_names
from fairdice.shapes.die import Die
from fairdice.shapes.made_of import material_words
from fairdice.stats.tally import Tally
from fairdice.tasks.options.limits import DEFAULT_TOSSES, checked_tosses
from fairdice.tasks.options.shared import Reading, Tossing
from fairdice.tasks.options.simulation import Simulation, read_conditions
from fairdice.tasks.request import public_call
from fairdice.tasks.sweep.grid import NAMED, SYNONYMS, Axes, completed, is_length, points, read_axes
from fairdice.tasks.sweep.plot import check_plottable, sweep_figure
from fairdice.tasks.sweep.points import Point, curves, lies_along
from fairdice.tasks.sweep.request import SweepRequest
from fairdice.tasks.sweep.result import Sweep

MAX_ROWS = 250_000  # points × faces

_OWN_COLUMNS = {b"face", b"count", b"tosses", b"low", b"high", b"on_round", b"engine", b"seed"}
_MAX_HEADER_BYTES = 10_000


@public_call(SweepRequest)
def sweep(request: SweepRequest) -> Sweep:
    """Toss a die at every combination of the varied values.

    Returns:
        The sweep. `to_frame()` has a row for each face at each point, with the closed forms beside it.
        `crossings` has the fair value of a varied length, and `plot()` draws it all.

    Example:
        >>> round(fd.sweep("prism:sides=4,radius=10", "length=10:18:5", 4000).crossings[0]["length"])
        14
    """
    axes, simulation = read_axes(request.vary), Simulation.of(request, ranges=True)
    for name in axes.keys() & Tossing.options():
        request.refuse(name, because="it is varied too")
    if isinstance(request.table, list | tuple) and len(request.table) > 1:
        raise InputError("A point has one table. Name several with --vary, as in table=hard,felt.")
    tosses = checked_tosses(request.tosses, DEFAULT_TOSSES[simulation.engine])
    # Curves run along a length, or else along the setting with most values.
    along = max(axes, key=lambda n: (len(axes[n]) > 1, is_length(n), n not in NAMED, len(axes[n])))
    files = _outputs(request)
    if "plot" in files:
        check_plottable(axes, along)
    die = read_die(completed(request.die, _parameters(points(axes)[0]))[0], **request.given(Reading))
    _check_names(die, axes)
    orders = _orders(request, die, axes, simulation, tosses)
    real = _real_tosses(request, [order[0] for order in orders], along)

    with _Resuming(simulation, files.get("store"), request.fresh) as runner:
        found = measure(runner, orders, "Sweeping")
    values = points({name: _names(own) if name in NAMED else own for name, own in axes.items()})
    results = tuple(map(Point, values, found, (runner.version_for(each.die) for each in found)))
    notes = [*_die_notes(die, axes), *([real.read_as, *real.notes] if real else [])]
    if any(point.is_outdated for point in results):
        notes.append("These counts were stored by an older version of the physics. --fresh tosses them anew.")
    elif runner.passed_over and runner.tosses:
        notes.append("The store's counts from another version of the physics were kept, but not used.")
    lines = curves(results, along, real.dice if real else ())
    result = Sweep(results, tuple(lines), runner.tosses, tuple(notes), files)
    if "csv" in files:
        rows = result.rows()
        write_atomically(files["csv"], csv_text(list(rows[0]), (list(row.values()) for row in rows)))
    if "plot" in files:
        heading = "\n".join(f"{name}: {value}" for name, value in result.facts())
        save_figure(sweep_figure(result.curves, f"{heading}, {tosses:,} tosses a point"), files["plot"])
    return result


class _Resuming(Runner):
    """With a store, it tosses only what that lacks."""

    def __init__(self, simulation: Simulation, store: Path | None, fresh: bool) -> None:
        super().__init__(simulation.workers, simulation.scheduler, simulation.progress)
        self._store, self._fresh, self._versions, self.passed_over = store, fresh, dict[Die, int](), False

    def toss(self, batches: Sequence[Batch], description: str = "") -> list[Tally]:
        if self._store is None:
            return super().toss(batches, description)
        with Store[Record](self._store) as store:
            resumed = toss_missing(self, batches, store, self._fresh)
        self._versions = dict(zip((batch.job.die for batch in batches), resumed.physics, strict=True))
        self.passed_over = resumed.passed_over
        return resumed.tallies

    def version_for(self, die: Die) -> int:
        """Of the physics that made its tosses."""
        return self._versions.get(die) or physics_version(die)


def _outputs(request: SweepRequest) -> dict[str, Path]:
    files = {}
    if request.out is not None:
        path = files["csv"] = check_output(request.out, "a sweep", [".csv"])
        # A rerun replaces its own table without asking, so it must not take anything else for that.
        with suppress(FileNotFoundError), path.open("rb") as stream:
            header = stream.readline(_MAX_HEADER_BYTES).replace(b"\0", b"")
            if header and not set(re.findall(rb"\w+", header)) >= _OWN_COLUMNS:
                raise InputError(f"{path} is not a sweep's table, and would be lost. Choose another --out.")
        files["store"] = check_writable(f"{path}.chunks")
    else:
        request.refuse("fresh", because="tosses are stored only with --out")
    if request.plot is not None:
        files["plot"] = check_plot_path(request.plot)
    return files


def _check_names(die: Die, axes: Axes) -> None:
    own = () if die.is_mesh else parameter_names(die.shape)
    numbers = [name for name in own if isinstance(die.parameters.get(name), Real | None)]
    synonyms = [name for name, (meant, _) in SYNONYMS.items() if meant in numbers]
    for name in axes:
        if name not in (*numbers, *synonyms, *SETTINGS, *NAMED):
            raise unknown_name(f"setting of a {die.shape} to vary", name, (*numbers, *SETTINGS, *NAMED))
        if name in synonyms and SYNONYMS[name][0] in axes:
            raise InputError(f"{name} and {SYNONYMS[name][0]} are the same setting. Vary one of them.")


def _orders(request: SweepRequest, die: Die, axes: Axes, simulation: Simulation, tosses: int) -> list[Order]:
    """One for each point. Making them checks every value before any tossing."""
    shaped = cache(lambda changes: _reshaped(die, dict(changes)))
    planned = cache(lambda changes: _plan(simulation, request.given(Tossing), dict(changes)))
    orders, rows = [], 0
    for point in points(axes):
        settings = tuple((name, value) for name, value in point.items() if name in (*SETTINGS, *NAMED))
        orders.append((shaped(tuple(_parameters(point).items())), planned(settings), tosses))
        if (rows := rows + len(orders[-1][0].faces)) > MAX_ROWS:
            raise InputError(f"Its points and faces pass the limit of {MAX_ROWS:,} rows. Use fewer values.")
    return orders


def _plan(plan: Plan, given: dict[str, Any], varied: dict[str, Any]) -> Plan:
    """A table or a throw keeps its name while its settings vary."""
    given = {"table": "hard"} | given | {name: varied[name] for name in NAMED if name in varied}
    plan = replace(plan, conditions=read_conditions(given["table"], given))
    if plan.conditions.sampled:
        return replace(plan, conditions=read_conditions(given["table"], given | varied))
    table, throw = ({n: varied[n] for n in varied.keys() & own} for own in (TABLE_SETTINGS, THROW_SETTINGS))
    return plan.on(replace(plan.table, **table), replace(plan.throw, **throw))


def _parameters(point: dict[str, Any]) -> dict[str, float]:
    """The shape's parameters among a point's values."""
    meant = {name: SYNONYMS.get(name, (name, 1)) for name in point if name not in (*SETTINGS, *NAMED)}
    return {parameter: point[name] * factor for name, (parameter, factor) in meant.items()}


def _reshaped(die: Die, changes: dict[str, float]) -> Die:
    if not changes:
        return die
    shaped = build(die.shape, {**die.parameters, **changes})
    if changes.keys() <= LENGTHS and len(shaped.faces) == len(die.faces):
        return replace(shaped.relabelled(die.labels), weights=die.weights)
    return shaped


def _names(given: Sequence[Any]) -> tuple[str, ...]:
    """Of tables or throws, or of their files. Those that share one are numbered."""
    names = [each if isinstance(each, str) else each.name for each in given]
    return tuple(name + f" {at}" * (names.count(name) > 1) for at, name in enumerate(names, 1))


def _real_tosses(request: SweepRequest, dice: list[Die], along: str) -> Measured | None:
    if request.measured is None:
        return None
    if not is_prism_or_coin(dice[0]) or SYNONYMS.get(along, (along,))[0] not in ("length", "radius"):
        request.refuse("measured", because="real tosses go along the length or radius of a prism or a coin")
    real = read_measured(request.measured, dice[0])
    for seen in real.dice:
        if not any(lies_along(seen, die, along) for die in dice):
            raise InputError(
                f"The real {describe(seen.die)} differs from the swept die in more than its {along}, or "
                "its ends were not counted apart. Sweep that shape, or compare it with `fairdice validate`."
            )
    thrown = [f"The real dice were thrown as {throw}." for throw in dict.fromkeys(real.throws) if throw]
    return replace(real, notes=(*thrown, *real.notes))


def _die_notes(die: Die, axes: Axes) -> list[str]:
    blank = bool(die.lettering) and any(name not in (*SETTINGS, *NAMED) for name in axes)
    return [
        *([] if die.material.is_uniform else [f"The figures hold {material_words(die)}."]),
        *die.notes,
        *["The engraving fits only the saved shape, so the die is tossed blank."] * blank,
    ]
