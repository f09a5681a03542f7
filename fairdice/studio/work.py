"""Waiting for work without holding up the page."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from nicegui import ui

from fairdice.errors import ON_COMMAND_LINE, InputError
from fairdice.studio.widgets import Notice, box, vanishing
from fairdice.studio.workers import REPORT_SECONDS, Worker

Value = TypeVar("Value")

_WAITING = ThreadPoolExecutor(64, "fairdice-waiting")
# One at a time, since the cached fonts are not made for threads.
_ENGRAVING = ThreadPoolExecutor(1, "fairdice-engraving")


class StoppedError(Exception):
    pass


async def in_thread(function: Callable[[], Value], engraves: bool = False) -> Value:
    """For work that takes a moment."""

    def call() -> Value:
        ON_COMMAND_LINE.set(True)
        return function()

    return await asyncio.get_running_loop().run_in_executor(_ENGRAVING if engraves else _WAITING, call)


@contextmanager
def reporting(notice: Notice) -> Iterator[None]:
    """Shows in place why the work within did not finish."""
    try:
        yield
    except StoppedError as stop:
        if stop.args:
            notice.show(stop.args[0], "plain")
    except InputError as error:
        notice.show(str(error), "bad")
    except Exception:
        logging.getLogger("fairdice").exception("The studio met a fault in fairdice.")
        notice.show("That failed through a fault in fairdice. The terminal has the details.", "bad")


class Job:
    """Work in a worker. It can outlast the page that started it, so that a reload loses nothing."""

    def __init__(self, stage: str, function: Callable[..., Any], *arguments: Any, folder: Path) -> None:
        self.progress: tuple[str, int, int | None] = stage, 0, None
        self.task = asyncio.ensure_future(self._run(function, arguments, folder))

    async def _run(self, function: Callable[..., Any], arguments: tuple, folder: Path) -> Any:
        worker = Worker.take()
        try:
            return await in_thread(lambda: worker.call(function, arguments, folder, self._note))
        except asyncio.CancelledError:
            worker.kill()
            raise
        finally:
            worker.give_back()

    def _note(self, stage: str, done: int, total: int | None) -> None:
        self.progress = stage, done, total


class Work:
    """A progress bar with a stop button, for one job at a time."""

    def __init__(self) -> None:
        self.job: Job | None = None  # the latest
        self._why: tuple[str, ...] = ()
        with box("work") as self._row:
            with box("grow"):
                self._stage = ui.label().classes("hint")
                self._bar = ui.linear_progress(0, show_value=False, size="8px")
                self._bar.props("rounded instant-feedback aria-label=Progress")
            vanishing(ui.button("Stop", icon="stop", on_click=lambda: self.stop("Stopped."))).props("outline")
        self._row.set_visibility(False)

    async def run(self, stage: str, function: Callable[..., Value], *arguments: Any, folder: Path) -> Value:
        """As `follow`, for a new job that ends with the page."""
        job = Job(stage, function, *arguments, folder=folder)
        try:
            return await self.follow(job)
        finally:
            job.task.cancel()

    async def follow(self, job: Job) -> Any:
        """In place of any job in hand. Raises StoppedError if it is stopped or replaced, or the page goes."""
        self.stop()
        self.job = job
        while self.job is job and not self._row.is_deleted:
            stage, done, total = job.progress
            self._stage.text, self._bar.value = f"{stage}…", done / total if total else 0
            self._bar.props["indeterminate"] = not (total and done)
            self._row.set_visibility(not job.task.done())
            if job.task.cancelled():
                raise StoppedError(*self._why)
            if job.task.done():
                return job.task.result()
            await asyncio.wait([job.task], timeout=REPORT_SECONDS)
        raise StoppedError

    def stop(self, *why: str) -> None:
        if self.job:
            self._why = why
            self.job.task.cancel()
