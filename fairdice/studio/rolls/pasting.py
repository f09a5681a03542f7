"""Checking a log that is pasted or dropped."""

from pathlib import Path

from nicegui import background_tasks, ui

from fairdice.errors import InputError
from fairdice.readers.text import MAX_BYTES
from fairdice.studio import jobs
from fairdice.studio.calls import Call
from fairdice.studio.rolls.result import Result
from fairdice.studio.tab import Tab
from fairdice.studio.widgets import DropZone, Notice, box, card, folded, hint, whole
from fairdice.studio.work import Work, in_thread, reporting

_PASTED_AS = "rolls.txt"
_MAX_PASTED = 200_000  # characters; the browser sends no message over a megabyte


class Pasting:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._file: Path | None = None  # the source, unless text was entered since
        with card("Your log", "form"):
            self._text = ui.textarea("Paste rolls or counts", placeholder="4 17 9 20 3 …").props("rows=6")
            DropZone(
                "Or drop a log", {"": MAX_BYTES}, lambda text: self._notice.show(text, "bad"), self._take
            )
            self._source = hint()
            self._faces = ui.number("Number of faces", placeholder="As the log shows", step=1)
            self._growing = ui.checkbox("I will roll more and check again").props("dense")
            with folded("If it was misread"), box("pair"):
                self._column = ui.input("Column of rolls", placeholder="Name or number")
                self._by = ui.input("Column of dice", placeholder="Such as player")
                self._expect = ui.input("They are totals of", placeholder="Such as 2d6")
            ui.button("Check the rolls", on_click=self._check)
            self._work, self._notice = Work(), Notice()
        self._result = Result("Paste or drop a log: a list of rolls, counts, a spreadsheet or a chat export.")
        names = ("text", "faces", "growing", "column", "by", "expect")
        tab.carry("log", {name: getattr(self, f"_{name}") for name in names})
        self._text.on_value_change(self._typed)
        self._dropped: tuple[str, bytes] | None = tab.carried("dropped log", lambda: self._dropped, None)
        if self._dropped:
            background_tasks.create(self._take(*self._dropped))

    def _typed(self) -> None:
        self._file, self._dropped, self._source.text = None, None, ""

    async def _take(self, name: str, content: bytes) -> None:
        with reporting(self._notice):
            self._file = await in_thread(lambda: self._tab.put(name, content))
            self._dropped = name, content
            self._source.text = f"Using {self._file.name}, until you change the text above."
            await self._check()

    async def _check(self) -> None:
        self._notice.show()
        self._result.clear()
        options = {name: getattr(self, f"_{name}").value.strip() for name in ("column", "by", "expect")}
        options |= {"faces": whole(self._faces.value), "sequential": self._growing.value or None}
        file = self._file
        with reporting(self._notice):
            pasted = None if file else await self._pasted()
            call = Call("audit", [file.name if file else _PASTED_AS], options)
            folder = file.parent if file else self._tab.folder
            self._result.show(await self._work.run("Reading", jobs.audit, call, pasted, folder=folder), call)

    async def _pasted(self) -> str:
        """Text that was too long to be sent must not leave older text to be judged in its place."""
        length = await ui.run_javascript(f"getHtmlElement({self._text.id}).value.length", timeout=10)
        if length > _MAX_PASTED:
            raise InputError(f"That is over {_MAX_PASTED:,} characters. Save it as a file, and drop that in.")
        if not self._text.value.strip():
            raise InputError("Paste some rolls, or drop in a log.")
        return self._text.value
