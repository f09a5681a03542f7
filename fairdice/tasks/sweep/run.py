"""`sweep`: a die's face probabilities over a range of shapes, tables or throws."""

import re
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from fairdice.closed_forms import is_prism_or_coin
from fairdice.errors import InputError
from fairdice.files import check_output, check_writable, write_atomically
from fairdice.physics.engine import shape_kind
from fairdice.readers.dice.text import completed, read_die
from fairdice.report.figures import check_plot_path, save_figure
from fairdice.report.text import csv_text
from fairdice.runs.measure import Order, measure
from fairdice.runs.resume import Resuming
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import Die
from fairdice.shapes.made_of import material_words
from fairdice.tasks.options.shared import DEFAULT_TOSSES, Reading, Tossing, checked_tosses
from fairdice.tasks.options.simulation import Simulation
from fairdice.tasks.request import public_call
from fairdice.tasks.sweep import grid
from fairdice.tasks.sweep.grid import CONDITIONS, NAMED, Varied, parameter, shape_values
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
    varied, simulation = grid.read_varied(request.vary), Simulation.of(request, ranges=True)
    first = grid.points(varied)[0]
    die = read_die(completed(request.die, first | shape_values(first))[0], **request.given(Reading))
    varied = grid.told_apart(varied, die, request.die)
    request.refuse(*varied.keys() & CONDITIONS, because="it is varied too")
    if isinstance(request.table, list | tuple) and len(request.table) > 1:
        raise InputError("A point has one table. Name several with --vary, as in table=hard,felt.")
    tosses, files = checked_tosses(request.tosses, DEFAULT_TOSSES[simulation.engine]), _outputs(request)
    # Curves run along a length, or else along the setting with most values.
    sizes = {name: len(values) for name, values in varied.items()}
    along = max(sizes, key=lambda n: (sizes[n] > 1, grid.is_length(n), n not in NAMED, sizes[n]))
    if "plot" in files:
        check_plottable([size for name, size in sizes.items() if size > 1 and name != along])
    orders = _orders(request, die, varied, simulation, tosses)
    real, real_notes = _real_tosses(request, [order[0] for order in orders], along)

    where = simulation.workers, simulation.scheduler, simulation.progress
    with Resuming(files.get("store"), request.fresh, *where) as runner:
        found = measure(runner, orders, "Sweeping")
    names = {name: _names(varied[name]) for name in NAMED if name in varied}
    versions = (runner.physics[shape_kind(each.die)] for each in found)
    points = list(map(Point, grid.points(varied | names), (order[1] for order in orders), found, versions))
    notes = [*([] if die.material.is_uniform else [f"The figures hold {material_words(die)}."]), *die.notes]
    if die.lettering and varied.keys() - CONDITIONS:
        notes.append("The engraving fits only the saved shape, so the die is tossed blank.")
    if any(point.is_outdated for point in points):
        notes.append("These counts were stored by an older version of the physics. --fresh tosses them anew.")
    elif runner.passed_over and runner.tosses:
        notes.append("The store's counts from another version of the physics were kept, but not used.")
    result = Sweep(points, curves(points, along, real), runner.tosses, notes + real_notes, files)
    if "csv" in files:
        rows = result.rows()
        header = list(dict.fromkeys(name for row in rows for name in row))
        write_atomically(files["csv"], csv_text(header, ([*map(row.get, header)] for row in rows)))
    if "plot" in files:
        heading = "\n".join(f"{name}: {value}" for name, value in result.facts())
        save_figure(sweep_figure(result.curves, f"{heading}, {tosses:,} tosses a point"), files["plot"])
    return result


def _outputs(request: SweepRequest) -> dict[str, Path]:
    files = {}
    if request.out is None:
        request.refuse("fresh", because="tosses are stored only with --out")
    else:
        path = files["csv"] = check_output(request.out, "a sweep", [".csv"])
        # A rerun replaces its own table without asking, so it must not take anything else for that.
        with suppress(FileNotFoundError), path.open("rb") as stream:
            header = stream.readline(_MAX_HEADER_BYTES).replace(b"\0", b"")
            if header and not set(re.findall(rb"\w+", header)) >= _OWN_COLUMNS:
                raise InputError(f"{path} is not a sweep's table, and would be lost. Choose another --out.")
        files["store"] = check_writable(f"{path}.chunks")
    return files | ({} if request.plot is None else {"plot": check_plot_path(request.plot)})


def _orders(request: SweepRequest, die: Die, varied: Varied, plan: Simulation, tosses: int) -> list[Order]:
    """One for each point. Making them checks every value before any tossing."""
    grid.check_varied(die, varied)
    shaped = cache(partial(grid.reshaped, die))
    planned = cache(partial(grid.replanned, plan, request.given(Tossing)))
    orders, rows = [], 0
    for point in grid.points(varied):
        settings = {name: value for name, value in point.items() if name in CONDITIONS}
        orders.append((shaped(**shape_values(point)), planned(**settings), tosses))
        if (rows := rows + len(orders[-1][0].faces)) > MAX_ROWS:
            raise InputError(f"Its points and faces pass the limit of {MAX_ROWS:,} rows. Use fewer values.")
    return orders


def _names(given: tuple[Any, ...]) -> tuple[str, ...]:
    """Of tables or throws, or of their files. Those that share one are numbered."""
    names = [each if isinstance(each, str) else each.name for each in given]
    return tuple(name + f" {at}" * (names.count(name) > 1) for at, name in enumerate(names, 1))


def _real_tosses(request: SweepRequest, dice: list[Die], along: str) -> tuple[tuple, list[str]]:
    """The real dice that were asked for, and notes on them."""
    if request.measured is None:
        return (), []
    from fairdice.readers.measured.study import read_measured

    if not is_prism_or_coin(dice[0]) or parameter(along) not in ("length", "radius"):
        request.refuse("measured", because="real tosses go along the length or radius of a prism or a coin")
    real = read_measured(request.measured, dice[0])
    for seen in real.dice:
        if not any(lies_along(seen, die, along) for die in dice):
            raise InputError(
                f"The real {describe(seen.die)} differs from the swept die in more than its {along}, or "
                "its ends were not counted apart. Sweep that shape, or compare it with `fairdice validate`."
            )
    thrown = [f"The real dice were thrown as {throw}." for throw in dict.fromkeys(real.throws) if throw]
    return real.dice, [real.read_as, *thrown, *real.notes]
