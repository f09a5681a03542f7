"""Work that writes files: its progress, and then its answer, its downloads and its command."""

import tempfile
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from nicegui import background_tasks, ui

from fairdice.studio.jobs import File, Made
from fairdice.studio.tab import Tab
from fairdice.studio.widgets import Answer, Command, Notice, Viewer, box
from fairdice.studio.work import Job, Work, reporting
from fairdice.tasks.request import Request

_DOWNLOADS = {"stl": "STL", "3mf": "3MF", "report": "Report", "die": "Saved die"}


class Making:
    """Neither a reload nor a change in the form ends the work, or loses what it made."""

    def __init__(self, tab: Tab, name: str, on_end: Callable[[], object]) -> None:
        self._tab, self._on_end = tab, on_end
        self._work, self.notice = Work(), Notice()
        with box("stack made") as self.result:
            self._answer, self._command = Answer("The details"), Command()
        self.result.set_visibility(False)
        self.made: Made | None = tab.carried(name, lambda: self.made, None)
        job: Job | None = tab.carried(f"{name} job", lambda: self._work.job, None)
        self._show()
        if job and not job.task.cancelled():
            background_tasks.create(self._follow(job))

    async def start(
        self, function: Callable[..., Made], *arguments: Any, inputs: Iterable[File] = ()
    ) -> None:
        """In a new folder, which holds only `inputs`."""
        folder = Path(tempfile.mkdtemp(dir=self._tab.folder))
        for name, content in inputs:
            (folder / name).write_bytes(content)
        await self._follow(Job("Getting ready", function, *arguments, folder=folder))

    def is_for(self, request: Request | None) -> bool:
        return bool(self.made and request and self.made.request.given() == request.given())

    async def _follow(self, job: Job) -> None:
        self.notice.show()
        with reporting(self.notice):
            if (made := await self._work.follow(job)) is not self.made:
                self.made = made
                self._show()
        self._on_end()

    def _show(self) -> None:
        if not (made := self.made):
            return
        self._answer.show(made.document)
        self._command.show(made.request)
        with self._answer.middle.clear():
            for warning in made.warnings:
                Notice().show(warning, "unsure")
            _downloads(made.files)
            Viewer("The file, as it stands on the bed").show(made.scene)


def _downloads(files: Mapping[str, File]) -> None:
    with box("line"):
        for kind, (name, content) in files.items():
            save = partial(ui.download.content, content, name)
            ui.button(_DOWNLOADS[kind], icon="download", on_click=save).props(
                "" if kind in ("stl", "3mf") else "outline"
            )
