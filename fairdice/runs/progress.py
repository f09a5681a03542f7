"""A progress bar on standard error, for long work on a terminal."""

import sys
import time
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_SECONDS = 0.7  # work that ends sooner shows no bar


class ProgressBar:
    """A context manager. `total` is None where the amount of work is unknown."""

    def __init__(self, description: str, total: int | None, wanted: bool = True) -> None:
        self._description, self._total, self._done = description, total, 0
        self._wanted = wanted and sys.stderr is not None and sys.stderr.isatty()
        self._started = time.monotonic()
        self._display: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._display:
            self._display.stop()

    def advance(self, amount: int = 0) -> None:
        self._done += amount
        if self._display:
            self._display.update(self._display.task_ids[0], completed=self._done)
        elif self._wanted and time.monotonic() - self._started >= QUIET_SECONDS:
            self._show()

    def _show(self) -> None:
        from rich import progress
        from rich.console import Console

        self._display = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        self._display.add_task(self._description, total=self._total, completed=self._done)
        self._display.start()
