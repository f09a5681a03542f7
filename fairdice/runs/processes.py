"""Processes, for pybullet, which holds the GIL.

loky starts them afresh without importing the caller's main module, so they work from a notebook
and from a script with no main guard.
"""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from threading import Thread
from typing import Any

import loky

from fairdice.errors import InputError
from fairdice.runs.backend import Backend


class Processes(Backend):
    def __init__(self, slots: int) -> None:
        self.slots = slots
        # Nothing is ever sent: the workers see this pipe close when we end, however we end.
        self._lifeline = multiprocessing.Pipe(duplex=False)
        self._pool = loky.ProcessPoolExecutor(
            slots, initializer=_follow_parent, initargs=self._lifeline[:1], env={"OPENBLAS_NUM_THREADS": "1"}
        )
        with _interrupts_held():
            self._pool.submit(int)  # the first piece of work starts every worker

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        with _explaining_lost_workers():
            future = self._pool.submit(function, *arguments)
        future.cancel = lambda: False  # loky's shutdown trips over those that were cancelled
        return future

    def result(self, future: Future) -> Any:
        with _explaining_lost_workers():
            return future.result()

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)
        for end in self._lifeline:
            end.close()


@contextmanager
def _explaining_lost_workers() -> Iterator[None]:
    try:
        yield
    except loky.BrokenProcessPool as error:
        raise InputError(
            "A worker process was killed, perhaps for want of memory. Try again with fewer workers."
        ) from error


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Processes started in here never see Ctrl-C, not even while they import; we stop them ourselves."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # now, because starting it lifts the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_parent(lifeline: Connection) -> None:
    """In a worker: leave Ctrl-C to the parent, and end when its end of this pipe closes."""

    def exit_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=exit_with_parent, daemon=True).start()
