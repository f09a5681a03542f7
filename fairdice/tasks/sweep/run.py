"""`sweep`: a die's face probabilities over a range of shapes, tables or throws."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from fairdice.errors import InputError
from fairdice.files import PathLike, check_output, check_writable, write_atomically
from fairdice.physics.engine import physics_version
from fairdice.report.csv import csv_text
from fairdice.report.figures import check_plot_path, save_figure
from fairdice.runs.job import Batch, Job
from fairdice.runs.resume import Resumed, toss_missing
from fairdice.runs.store import Record, Store
from fairdice.shapes.die import Die
from fairdice.tasks.options.die import DIE, DieOptions, take_die_options
from fairdice.tasks.options.flags import PROGRESS, SIMULATION, public_call
from fairdice.tasks.options.limits import (
    DEFAULT_TOSSES,
    checked_tosses,
)
from fairdice.tasks.options.simulation import Simulation, SimulationOptions
from fairdice.tasks.sweep.grid import Vary, points, read_axes
from fairdice.tasks.sweep.jobs import read_swept_die, sweep_jobs, sweep_notes
from fairdice.tasks.sweep.plot import check_plottable, sweep_figure
from fairdice.tasks.sweep.text import Point, conditions, face_rows, sweep_text

if TYPE_CHECKING:
    from pandas import DataFrame

_OWN_COLUMNS = {b"face", b"count", b"tosses", b"low", b"high", b"on_round", b"engine", b"seed"}
_MAX_HEADER_BYTES = 10_000


@dataclass(frozen=True)
class Sweep:
    points: tuple[Point, ...]
    tossed: int  # by this call; the rest came from the store
    simulation: Simulation
    notes: tuple[str, ...]
    files: dict[str, Path]

    def to_json(self) -> dict[str, Any]:
        varied, settings = self.points[0].values, self.simulation.to_json()
        for group in ("table", "throw"):
            settings[group] = {
                name: None if name in varied else value for name, value in settings[group].items()
            }
        return {
            "rows": [row for point in self.points for row in face_rows(point)],
            "tossed": self.tossed,
            "older_physics": any(point.is_outdated for point in self.points),
            **settings,
            "notes": list(self.notes),
            "files": {kind: str(path) for kind, path in self.files.items()},
        }

    def to_frame(self) -> "DataFrame":
        """A row for each face at each point, as in the CSV file."""
        from pandas import DataFrame

        return DataFrame(_full_rows(self.points))

    def __str__(self) -> str:
        return sweep_text(self.points, self.tossed, self.notes, self.files)


class SweepOptions(SimulationOptions, DieOptions, total=False):
    pass


@public_call(SIMULATION, PROGRESS, DIE)
def sweep(
    die: Die | PathLike,
    vary: Vary,
    tosses: int | None = None,
    *,
    out: PathLike | None = None,
    plot: PathLike | None = None,
    unit: str | None = None,
    fresh: bool = False,
    **options: Unpack[SweepOptions],
) -> Sweep:
    """Toss a die at every combination of the varied values.

    Args:
        die: A Die, DIE text (which may leave out what is varied), a mesh file or a saved die.
        vary: "length=8:24:17" (from, to and points), a list of such texts, or a mapping such as
            {"friction": [0.1, 0.4]}. Lengths are in mm, and other settings in their own units.
        tosses: At each point. Default 100,000, or 2,000 on bullet.
        out: A CSV file for the rows. Finished tosses are kept beside it, and are never made twice.
        plot: A .png, .svg or .pdf file to draw them in.
        unit: A mesh file's unit: mm, cm, m or in.
        fresh: Toss anew where the stored counts come from older physics.

    Returns:
        The sweep. `to_frame()` has a row for each face at each point.

    Example:
        >>> len(fd.sweep("prism:sides=5,radius=10", "length=14:18:3", 1000).to_frame())
        21
    """
    settings: dict[str, Any] = dict(options)
    reading = take_die_options(settings)
    axes, simulation = read_axes(vary), Simulation.from_options(**settings)
    for name in axes:
        if options.get(name) is not None:
            raise InputError(f"{name} is both set and varied. Do one or the other.")
    tosses = checked_tosses(tosses, DEFAULT_TOSSES[simulation.engine])
    files = _outputs(out, plot)
    if plot is not None:
        check_plottable(axes)
    die = read_swept_die(die, unit, axes, reading)
    jobs = sweep_jobs(die, axes, simulation)

    resumed = _toss(simulation, jobs, tosses, files.get("store"), fresh)
    results = tuple(map(Point, points(axes), jobs, resumed.tallies, resumed.physics))
    if "csv" in files:
        rows = _full_rows(results)
        write_atomically(files["csv"], csv_text(list(rows[0]), (list(row.values()) for row in rows)))
    if "plot" in files:
        save_figure(sweep_figure(results, axes), files["plot"])
    notes = (*sweep_notes(die, axes), *_physics_notes(results, resumed))
    return Sweep(results, resumed.tossed, simulation, notes, files)


def _outputs(out: PathLike | None, plot: PathLike | None) -> dict[str, Path]:
    files = {}
    if out is not None:
        files["csv"] = check_output(out, "a sweep", [".csv"])
        _check_is_a_sweep(files["csv"])
        files["store"] = check_writable(f"{files['csv']}.chunks")
    if plot is not None:
        files["plot"] = check_plot_path(plot)
    return files


def _check_is_a_sweep(path: Path) -> None:
    """A rerun replaces its own table without asking, so it must not take anything else for that."""
    with suppress(FileNotFoundError), path.open("rb") as stream:
        header = stream.readline(_MAX_HEADER_BYTES).replace(b"\0", b"")
        if header and not set(re.findall(rb"\w+", header)) >= _OWN_COLUMNS:
            raise InputError(f"{path} is not a sweep's table, and would be lost. Choose another --out.")


def _toss(simulation: Simulation, jobs: list[Job], tosses: int, kept: Path | None, fresh: bool) -> Resumed:
    with simulation.runner() as runner:
        if kept is None:
            tallies = runner.toss([Batch(job, tosses) for job in jobs], "Sweeping")
            return Resumed(tallies, [physics_version(job.die) for job in jobs], tosses * len(jobs), False)
        with Store[Record](kept) as store:
            return toss_missing(runner, jobs, tosses, store, fresh)


def _physics_notes(results: tuple[Point, ...], resumed: Resumed) -> list[str]:
    if any(point.is_outdated for point in results):
        return ["These counts were stored by an older version of the physics. --fresh tosses them anew."]
    if resumed.passed_over and resumed.tossed:
        return [
            "The store also holds counts from another version of the physics. They were kept, but not used."
        ]
    return []


def _full_rows(results: tuple[Point, ...]) -> list[dict[str, Any]]:
    return [
        row | settings for point in results for settings in [conditions(point)] for row in face_rows(point)
    ]
