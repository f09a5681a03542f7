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
from fairdice.studio.workers import Listener, Worker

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


async def in_worker(
    function: Callable[..., Value], *arguments: Any, folder: Path, listener: Listener = lambda *_: None
) -> Value:
    """For work that may be long. Cancelling this ends it at once."""
    worker = Worker.take()
    try:
        return await in_thread(lambda: worker.call(function, arguments, folder, listener))
    except asyncio.CancelledError:
        worker.kill()
        raise
    finally:
        worker.give_back()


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


class Work:
    """A progress bar with a stop button, for one job at a time."""

    def __init__(self) -> None:
        self._task: asyncio.Future | None = None
        self._why: tuple[str, ...] = ()
        with box("work") as self._row:
            with box("grow"):
                self._stage = ui.label().classes("hint")
                self._bar = ui.linear_progress(0, show_value=False, size="8px")
                self._bar.props("rounded instant-feedback aria-label=Progress")
            vanishing(ui.button("Stop", icon="stop", on_click=lambda: self.stop("Stopped."))).props("outline")
        self._row.set_visibility(False)
        ui.context.client.on_delete(lambda: self.stop())

    async def run(self, stage: str, function: Callable[..., Value], *arguments: Any, folder: Path) -> Value:
        """In place of any job in hand. Raises StoppedError if it is stopped or replaced."""
        self.stop()
        loop = asyncio.get_running_loop()

        def listener(*progress: Any) -> None:
            loop.call_soon_threadsafe(self._show, task, *progress)

        task = asyncio.ensure_future(in_worker(function, *arguments, folder=folder, listener=listener))
        self._task = task
        self._show(task, stage, 0, None)
        self._row.set_visibility(True)
        await asyncio.wait([task])
        if self._task is not task:
            raise StoppedError
        self._task = None
        self._row.set_visibility(False)
        if task.cancelled():
            raise StoppedError(*self._why)
        return task.result()

    def stop(self, *why: str) -> None:
        if self._task:
            self._why = why
            self._task.cancel()

    def _show(self, task: asyncio.Future, stage: str, done: int, total: int | None) -> None:
        if task is self._task:
            self._stage.text, self._bar.value = f"{stage}…", done / total if total else 0
            self._bar.props["indeterminate"] = not (total and done)
