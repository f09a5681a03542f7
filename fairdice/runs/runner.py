"""Runs batches of tosses, or any other work, on all cores or on a Dask cluster."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence, Sized
from contextlib import closing
from functools import lru_cache, partial
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, Self, TypeVar

from fairdice.physics.engine import check_engine
from fairdice.runs.backend import Backend, BusyClock, Cutter, Threads, toss_chunk
from fairdice.runs.job import Batch
from fairdice.runs.progress import Progress, ProgressBar
from fairdice.stats.tally import Tally

Item = TypeVar("Item")
Value = TypeVar("Value")

_POLL_SECONDS = 0.25


class Runner:
    """A context manager. Workers start when they are first needed, and stop when it ends."""

    def __init__(self, workers: int | None = None, scheduler: str | None = None, progress: Progress = False):
        self.workers = workers or usable_cores()
        self._scheduler, self._progress = scheduler, progress
        self._backends: dict[str, Backend] = {}
        self._clock = BusyClock()
        self.tosses = 0  # so far

    def __enter__(self) -> Self:
        if self._scheduler is not None:
            self._backend()  # a bad cluster is refused before any work
        return self

    def __exit__(self, *_: object) -> None:
        while self._backends:
            self._backends.popitem()[1].close()

    @property
    def seconds(self) -> float:
        """Wall time spent tossing so far, without compiling, preparing or starting workers."""
        return self._clock.seconds

    def toss(self, batches: Sequence[Batch], description: str = "Tossing") -> list[Tally]:
        """A tally for each batch. The counts do not depend on the workers."""
        tallies = [Tally((0,) * len(batch.job.die.faces)) for batch in batches]
        with closing(self.chunks(batches, description)) as finished:
            for index, _, tally in finished:
                tallies[index] += tally
        return tallies

    def chunks(
        self, batches: Sequence[Batch], description: str = "Tossing"
    ) -> Generator[tuple[int, int, Tally], None, None]:
        """Each chunk as it finishes: its batch's index, its first toss's number and its tally."""
        with ProgressBar(description, sum(batch.tosses for batch in batches), self._progress) as bar:
            for engine in dict.fromkeys(batch.job.engine for batch in batches if batch.tosses):
                check_engine(engine)
                backend = self._backend(holds_gil=engine == "bullet")
                numbered = [(i, batch) for i, batch in enumerate(batches) if batch.job.engine == engine]
                cutter = Cutter(numbered, backend.slots, backend.chunk_seconds)
                share = lru_cache(maxsize=1)(backend.share)
                calls = (
                    (
                        (index, chunk.first),
                        toss_chunk,
                        share(chunk.job),
                        chunk.job.seed,
                        chunk.first,
                        chunk.tosses,
                    )
                    for index, chunk in cutter
                )
                with closing(_as_finished(backend, calls, bar)) as finished:
                    for (index, first), (tally, seconds), end in finished:
                        cutter.took(index, tally.tosses, seconds)
                        self._clock.add(end - seconds, end)
                        bar.advance(tally.tosses)
                        self.tosses += tally.tosses
                        yield index, first, tally

    def map(
        self, function: Callable[[Item], Value], items: Iterable[Item], description: str = ""
    ) -> Generator[Value, None, None]:
        """`function` of each item, in order. Items are drawn as needed, so stopping early saves work.

        Locally it runs in threads, so it should release the GIL. It must not use this runner.
        """
        total = len(items) if isinstance(items, Sized) else None
        calls = ((index, function, item) for index, item in enumerate(items))
        early: dict[int, Value] = {}
        wanted = 0
        with (
            ProgressBar(description, total, bool(description) and self._progress) as bar,
            closing(_as_finished(self._backend(), calls, bar)) as finished,
        ):
            for index, value, _ in finished:
                bar.advance(1)
                early[index] = value
                while wanted in early:
                    yield early.pop(wanted)
                    wanted += 1

    def _backend(self, holds_gil: bool = False) -> Backend:
        local = "processes" if holds_gil and self.workers > 1 else "threads"
        kind = local if self._scheduler is None else "cluster"
        if kind not in self._backends:
            self._backends[kind] = self._start(kind)
        return self._backends[kind]

    def _start(self, kind: str) -> Backend:
        if self._scheduler is not None:
            from fairdice.runs.cluster import Cluster

            return Cluster(self._scheduler)
        if kind == "processes":
            from fairdice.runs.processes import Processes

            return Processes(self.workers)
        return Threads(self.workers)


def usable_cores() -> int:
    """The cores that this process may use, allowing for affinity and a container's quota."""
    import loky

    return loky.cpu_count()


def _as_finished(
    backend: Backend, calls: Iterator[tuple], bar: ProgressBar
) -> Generator[tuple[Any, Any, float], None, None]:
    """Run calls (tag, function, arguments...), yielding (tag, value, the time at which it ended).

    Only enough calls are drawn to keep the workers busy, so memory does not grow with their number.
    """
    ended: SimpleQueue[tuple[Any, float]] = SimpleQueue()
    running: dict[Any, Any] = {}  # tag → future

    def note_end(tag: Any, _: object) -> None:
        ended.put((tag, time.perf_counter()))

    try:
        while True:
            for tag, *call in islice(calls, max(0, 2 * backend.slots - len(running))):
                running[tag] = backend.submit(*call)
                running[tag].add_done_callback(partial(note_end, tag))
            if not running:
                return
            try:
                tag, end = ended.get(timeout=_POLL_SECONDS)
            except Empty:
                bar.advance()
                backend.check()
            else:
                yield tag, backend.result(running.pop(tag)), end
    finally:
        for future in running.values():
            future.cancel()
