"""Checking a log that is pasted or dropped."""

import os
from functools import partial
from pathlib import PurePath
from typing import Any

from nicegui import ui

from fairdice.errors import InputError
from fairdice.studio.jobs import Ask
from fairdice.studio.result import Result
from fairdice.studio.state import State, watch
from fairdice.studio.widgets import DropZone, Fields, box, card, drawn, folded, hint, vanishing
from fairdice.studio.work import ask_for, work_of
from fairdice.tasks.audit.request import AuditRequest
from fairdice.tasks.studio import MAX_BYTES, MESH_FILES

_PASTED = "pasted.txt"
_MAX_ASIDE = 5
_AN_EDIT = 8  # characters that may go at once, even from a short log, and leave it the same log


class Pasting:
    """What was said of one log is not true of the next, so its settings are put aside with it."""

    def __init__(self, state: State) -> None:
        self._state, settings = state, Fields(state, "setting ")
        with card("Your log", "form"):
            text = ui.textarea(
                "Paste rolls or counts", placeholder="4 17 9 20 3 …", value=state.get("text", "")
            )
            text.props("rows=6 spellcheck=false debounce=200")
            text.on("beforeinput", js_handler=f"(event) => sendIfLong(event, '{_PASTED}')")
            watch(lambda: state.get("text", ""), text.set_value)
            text.on_value_change(lambda event: self._type(event.value))
            DropZone("Or drop a log", {"": MAX_BYTES}, self._take)
            Fields(state).file("file", lambda: self._use({}, True))
            drawn(lambda: state.get("aside"), self._ways_back, "line")
            settings.number("faces", "Number of faces", "As the log shows", step=1)
            with folded("If it was misread"), box("pair"):
                settings.text("column", "Column of rolls", "Name or number")
                settings.text("by", "Column of dice", "Such as player")
                settings.text("labels", "Labels", "Such as sun, sun, rain")
                settings.text("expect", "They are totals of", "Such as 2d6")
            settings.clear_button()
        with card("What the rolls show", "results"):
            empty = "Paste or drop a log: a list of rolls, counts, a spreadsheet or a chat export."
            Result(work_of(state, "audit"), self._wanted, empty)

    def _type(self, new: str) -> None:
        if new != (old := self._state.get("text", "")):
            left = sum(len(os.path.commonprefix([old[::way], new[::way]])) for way in (1, -1))  # noqa: RUF071
            is_another = bool(self._state.get("file")) or len(old) - left > max(len(old) / 2, _AN_EDIT)
            self._use({"text": new}, is_another)

    def _take(self, name: str, content: bytes) -> None:
        if PurePath(name).suffix.lower() in MESH_FILES:
            raise InputError(f"{name[:80]!r} is a mesh, and no log. Drop it into “Check my mesh”.")
        old = self._state.path("file")
        self._use({"file": self._state.keep(name, content)}, name == _PASTED or not old or old.name != name)

    def _use(self, log: dict[str, Any], is_another: bool) -> None:
        """Its text or its file. A pasted log may have no other copy, so the last few can be brought back."""
        state, changes = self._state, dict[str, Any](text="", file=None)
        aside = state.get("aside", [])
        if is_another and (old := state.given("text", "file")):
            settings = {f"setting {name}": value for name, value in state.group("setting ").items()}
            changes |= dict.fromkeys(settings)
            aside = [old | settings, *(each for each in aside if each != old | settings)]
        state.set(changes | log | {"aside": [each for each in aside if each != log][:_MAX_ASIDE]})

    def _ways_back(self, logs: list[dict[str, Any]]) -> None:
        hint("Earlier logs were put aside with their settings.").props("role=status")
        for log in logs:
            name = PurePath(log["file"]).name if "file" in log else f"“{log['text'].strip()[:20]}…”"
            back = ui.button(f"Bring back {name}", on_click=partial(self._use, log, True))
            vanishing(back).props("flat dense")

    def _wanted(self) -> Ask | None:
        file, text = self._state.path("file"), self._state.get("text", "")
        request = AuditRequest(file or _PASTED, **self._state.group("setting "))
        return ask_for(request, (), {} if file else {_PASTED: text}) if file or text.strip() else None
