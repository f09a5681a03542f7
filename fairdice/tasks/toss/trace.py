"""The tosses that `toss` counts, a row each."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd

from fairdice.errors import checked_count
from fairdice.files import PathLike
from fairdice.physics.conditions import Table
from fairdice.physics.engine import prepare
from fairdice.physics.everyday import EVERYDAY
from fairdice.physics.settings import values_of
from fairdice.readers.dice.text import read_die
from fairdice.runs.job import Batch
from fairdice.runs.measure import batches_of
from fairdice.tasks.options.shared import DieArgument, Reading, Tossing
from fairdice.tasks.options.simulation import Simulation
from fairdice.tasks.request import Flag, public_call

MAX_ROWS = 20_000_000
_CHUNK = {"fast": 25_000, "bullet": 100}


@dataclass(frozen=True, eq=False)
class TraceRequest(Tossing, Reading):
    die: DieArgument
    tosses: Annotated[int, Flag("How many. Default 10,000.")] = 10_000
    _: KW_ONLY
    table: Annotated[Table | PathLike | None, Flag("everyday (default), hard, felt or a .toml file.")] = None


@public_call(TraceRequest)
def trace(request: TraceRequest) -> pd.DataFrame:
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
    simulation = Simulation.of(request, ranges=True, usual=EVERYDAY)
    tosses = checked_count("tosses", request.tosses, 1, MAX_ROWS)
    die = read_die(request.die, **request.given(Reading))
    size = _CHUNK[simulation.engine]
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


def _records(chunk: Batch) -> dict[str, Any]:
    job, columns = chunk.job, dict[str, Any]()
    records = prepare(job.engine, job.die, job.table, job.throw).records(job.seed, chunk.first, chunk.tosses)
    for name, values in records.items():
        parts = {f"{name}_{axis}": part for axis, part in zip("xyz", values.T, strict=False)}
        columns |= parts if values.ndim > 1 else {name: values}
    return columns
