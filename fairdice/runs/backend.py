"""What the runner needs from a place where work runs, and the work that it sends there."""

import pickle
import time
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, NoReturn, Protocol

from fairdice.physics.conditions import Table, Throw
from fairdice.physics.engine import Tosser, prepare
from fairdice.runs.job import Job
from fairdice.shapes.die import Die
from fairdice.stats.tally import Tally

_KEPT = 3  # prepared dice; few, because a world in pybullet takes 35 MB


class Backend(Protocol):
    slots: int  # pieces of work that run at once
    chunk_seconds: float  # long enough to hide the cost of sending a chunk

    def share(self, job: Job) -> Any:
        """The job in the form in which `toss_chunk` is sent it."""

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """A future, with `add_done_callback` and `cancel`."""

    def result(self, future: Any) -> Any:
        """A finished future's value."""

    def check(self) -> None:
        """Raise if waiting longer is useless. Called while no work finishes."""

    def close(self) -> None:
        """Stop at once, abandoning unfinished work."""


def toss_chunk(shared: Tosser | bytes, seed: int, first: int, count: int) -> tuple[Tally, float]:
    """The chunk's tally, and the seconds that the tossing alone took."""
    tosser = _unpack(shared) if isinstance(shared, bytes) else shared
    start = time.perf_counter()
    return tosser.toss(seed, first, count), time.perf_counter() - start


def ready_tosser(job: Job) -> Tosser:
    return _prepared(job.engine, job.die, job.table, job.throw, job.step_scale)


def pack(job: Job) -> bytes:
    """The job for another process. Its seed and its mesh stay behind: preparing needs neither."""
    return pickle.dumps(replace(job, seed=0, die=replace(job.die, build_mesh=_left_behind)))


@lru_cache(maxsize=_KEPT)
def _unpack(packed: bytes) -> Tosser:
    return ready_tosser(pickle.loads(packed))


@lru_cache(maxsize=_KEPT)
def _prepared(engine: str, die: Die, table: Table, throw: Throw, step_scale: float) -> Tosser:
    tosser = prepare(engine, die, table, throw, step_scale)
    tosser.toss(0, 0, 0)  # compiles, so that no chunk's time includes that
    return tosser


def _left_behind() -> NoReturn:
    raise RuntimeError("A die that was sent to a worker has no mesh.")
