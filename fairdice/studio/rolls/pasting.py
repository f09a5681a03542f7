"""Checking a log that is pasted or dropped."""

import io
from pathlib import Path
from typing import Any

from nicegui import background_tasks, ui

from fairdice.errors import InputError
from fairdice.studio.rolls.result import Result
from fairdice.studio.tab import Tab
from fairdice.studio.widgets import DropZone, Notice, box, card, folded, hint, whole
from fairdice.studio.work import Work, in_thread, reporting
from fairdice.studio.workers import Listener
from fairdice.tasks.audit.request import AuditRequest
from fairdice.tasks.audit.result import Audit, Audits
from fairdice.tasks.studio import MAX_BYTES

_MAX_PASTED = 200_000  # characters; the browser sends no message over a megabyte
_SETTINGS = ("column", "by", "labels", "expect")


class Pasting:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._judged: str | None = None  # the name of the last log
        with card("Your log", "form"):
            self._text = ui.textarea("Paste rolls or counts", placeholder="4 17 9 20 3 …").props("rows=6")
            DropZone(
                "Or drop a log", {"": MAX_BYTES}, lambda text: self._notice.show(text, "bad"), self._take
            )
            self._source = hint()
            self._faces = ui.number("Number of faces", placeholder="As the log shows", step=1)
            with folded("If it was misread"), box("pair"):
                self._column = ui.input("Column of rolls", placeholder="Name or number")
                self._by = ui.input("Column of dice", placeholder="Such as player")
                self._labels = ui.input("Labels", placeholder="Such as sun, sun, rain")
                self._expect = ui.input("They are totals of", placeholder="Such as 2d6")
            ui.button("Check the rolls", on_click=self._check)
            self._work, self._notice = Work(), Notice()
        self._result = Result("Paste or drop a log: a list of rolls, counts, a spreadsheet or a chat export.")
        tab.carry("log", {name: getattr(self, f"_{name}") for name in ("text", "faces", *_SETTINGS)})
        self._text.on_value_change(self._typed)
        self._file: Path | None = tab.carried("dropped log", lambda: self._file, None)
        if self._file:
            background_tasks.create(self._check())

    def _typed(self) -> None:
        self._file, self._source.text = None, ""

    async def _take(self, name: str, content: bytes) -> None:
        with reporting(self._notice):
            self._file = await in_thread(lambda: self._tab.put(name, content))
            if self._judged not in (None, name):  # what was said of one log is not true of the next
                self._faces.value = None
                for setting in _SETTINGS:
                    getattr(self, f"_{setting}").value = ""
            await self._check()

    async def _check(self) -> None:
        self._notice.show()
        self._result.clear()
        settings: dict[str, Any] = {
            name: getattr(self, f"_{name}").value.strip() or None for name in _SETTINGS
        }
        file, self._judged = self._file, self._file.name if self._file else ""
        self._source.text = f"Using {file.name}, until you change the text above." if file else ""
        with reporting(self._notice):
            rolls = file or io.StringIO(await self._pasted())  # pasted text is never a path
            request = AuditRequest(rolls, faces=whole(self._faces.value), **settings)
            audit = await self._work.run("Reading", _audit, request, folder=self._tab.folder)
            self._result.show(audit, request if file else None)

    async def _pasted(self) -> str:
        """Text that was too long to be sent must not leave older text to be judged in its place."""
        length = await ui.run_javascript(f"getHtmlElement({self._text.id}).value.length", timeout=10)
        if length > _MAX_PASTED:
            raise InputError(f"That is over {_MAX_PASTED:,} characters. Save it as a file, and drop that in.")
        if not self._text.value.strip():
            raise InputError("Paste some rolls, or drop in a log.")
        return self._text.value


def _audit(request: AuditRequest, progress: Listener) -> Audit | Audits:
    progress("Reading the log", 0, None)
    return request.run()
