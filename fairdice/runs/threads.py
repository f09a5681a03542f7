"""Threads, for work that releases the GIL."""

from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any

from fairdice.physics.engine import Tosser
from fairdice.runs.backend import ready_tosser
from fairdice.runs.job import Job


class Threads:
    """A pool of daemon threads.

    Compiled code cannot be interrupted, and Python waits for the standard pool's threads before
    it exits, so with that pool Ctrl-C would wait for the work in hand.
    """

    chunk_seconds = 0.2

    def __init__(self, slots: int) -> None:
        self.slots = slots
        self._waiting: SimpleQueue[tuple[Future, Callable[..., Any], tuple] | None] = SimpleQueue()
        for _ in range(slots):
            Thread(target=self._work, name="fairdice-worker", daemon=True).start()

    def share(self, job: Job) -> Tosser:
        return ready_tosser(job)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        future: Future = Future()
        self._waiting.put((future, function, arguments))
        return future

    def result(self, future: Future) -> Any:
        return future.result()

    def check(self) -> None:
        """Threads do not get lost."""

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
