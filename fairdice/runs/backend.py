"""Where work runs, and the chunks in which tosses are sent there.

A toss depends on its seed and number alone, so how a batch is cut changes no count.
"""

import pickle
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import lru_cache
from queue import SimpleQueue
from threading import Thread
from typing import Any, NoReturn

from fairdice.physics.conditions import Table, Throw
from fairdice.physics.engine import Tosser, prepare
from fairdice.runs.job import Batch, Job
from fairdice.shapes.die import Die
from fairdice.stats.tally import Tally

_KEPT = 3  # prepared dice; few, because a world in pybullet takes 35 MB
# The smallest chunk, for each second that chunks should take: on threads 8,192 tosses, which keep the
# fast engine's lanes full, and more on a cluster, where a chunk costs more to send.
_SMALLEST = {"fast": 40_960, "bullet": 40}
# A short chunk is a poor guide to the speed, so sizes grow by steps.
_MAX_GROWTH = 16


class Backend(ABC):
    slots: int  # pieces of work that run at once
    chunk_seconds = 0.2  # long enough to hide the cost of sending a chunk

    def share(self, job: Job) -> Any:
        """The job in the form in which `toss_chunk` is sent it. Preparing needs neither seed nor mesh."""
        return pickle.dumps(replace(job, seed=0, die=replace(job.die, build_mesh=_left_behind)))

    @abstractmethod
    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """A future, with `add_done_callback` and `cancel`."""

    def result(self, future: Any) -> Any:
        return future.result()

    def check(self) -> None:  # noqa: B027
        """Raise if waiting longer is useless. Called while no work finishes."""

    @abstractmethod
    def close(self) -> None:
        """Stop at once, abandoning unfinished work."""


class Threads(Backend):
    """For work that releases the GIL.

    Python waits for the standard pool's threads before it exits, and compiled code cannot be interrupted.
    Ctrl-C would then wait seconds, for a search to compile or to build its tables. These are daemons.
    """

    def __init__(self, slots: int) -> None:
        self.slots = slots
        self._waiting: SimpleQueue[tuple[Future, Callable[..., Any], tuple] | None] = SimpleQueue()
        for _ in range(slots):
            Thread(target=self._work, name="fairdice-worker", daemon=True).start()

    def share(self, job: Job) -> Tosser:
        return _ready(job)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        future: Future = Future()
        self._waiting.put((future, function, arguments))
        return future

    def close(self) -> None:
        for _ in range(self.slots):
            self._waiting.put(None)

    def _work(self) -> None:
        for future, function, arguments in iter(self._waiting.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function(*arguments))
                except BaseException as error:  # raised again in the thread that waits for it
                    future.set_exception(error)


class Cutter:
    """Makes chunks one at a time, each sized by how long the last of its batch took."""

    def __init__(self, batches: Sequence[tuple[int, Batch]], slots: int, chunk_seconds: float) -> None:
        self._batches, self._slots, self._chunk_seconds = batches, slots, chunk_seconds
        self._sizes: dict[int, int] = {}

    def __iter__(self) -> Iterator[tuple[int, Batch]]:
        left = sum(batch.tosses for _, batch in self._batches)
        for index, batch in self._batches:
            smallest = max(1, round(_SMALLEST[batch.job.engine] * self._chunk_seconds))
            first, end = batch.first, batch.first + batch.tosses
            while first < end:
                # Chunks shrink towards the end, so that the workers finish together.
                size = max(smallest, min(self._sizes.get(index, 0), left // (2 * self._slots)))
                if end - first < size + smallest // 2:
                    size = end - first
                yield index, Batch(batch.job, size, first)
                first, left = first + size, left - size

    def took(self, index: int, tosses: int, seconds: float) -> None:
        self._sizes[index] = int(tosses * min(_MAX_GROWTH, self._chunk_seconds / max(seconds, 1e-9)))


class BusyClock:
    """Adds up the time during which at least one worker was tossing."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._spans: deque[tuple[float, float]] = deque(maxlen=4096)  # the latest, disjoint and in order

    def add(self, start: float, end: float) -> None:
        """Count a span. Spans come in the order of their ends."""
        while self._spans and self._spans[-1][1] >= start:
            earlier_start, earlier_end = self._spans.pop()
            self.seconds -= earlier_end - earlier_start
            start, end = min(start, earlier_start), max(end, earlier_end)
        self._spans.append((start, end))
        self.seconds += end - start


def toss_chunk(shared: Tosser | bytes, seed: int, first: int, count: int) -> tuple[Tally, float]:
    """The chunk's tally, and the seconds that the tossing alone took."""
    tosser = _unpack(shared) if isinstance(shared, bytes) else shared
    start = time.perf_counter()
    return tosser.toss(seed, first, count), time.perf_counter() - start


def _ready(job: Job) -> Tosser:
    return _prepared(job.engine, job.die, job.table, job.throw, job.step_scale)


@lru_cache(maxsize=_KEPT)
def _unpack(packed: bytes) -> Tosser:
    return _ready(pickle.loads(packed))


@lru_cache(maxsize=_KEPT)
def _prepared(engine: str, die: Die, table: Table, throw: Throw, step_scale: float) -> Tosser:
    tosser = prepare(engine, die, table, throw, step_scale)
    tosser.toss(0, 0, 0)  # compiles, so that no chunk's time includes that
    return tosser


def _left_behind() -> NoReturn:
    raise RuntimeError("A die that was sent to a worker has no mesh.")
