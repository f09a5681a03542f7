"""A piece of work on the page: its progress, its answer, its files, and the command that repeats it."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import Any

from nicegui import ui

from fairdice.studio.jobs import Ask
from fairdice.studio.state import Problem, attempt, watch
from fairdice.studio.widgets import Notice, Viewer, box, drawn, hint, icon_button, listed, vanishing
from fairdice.studio.work import Work

_DOWNLOADS = {"stl": "STL", "3mf": "3MF", "report": "Report", "die": "Saved die", "toml": "Printer's file"}
_MOVED_ON = "The form has changed since this was made. The command below has the settings that made it."


class Result:
    """`wanted` gives what the form now asks for: None if it is empty, and an InputError if it is wrong.

    With a `button`, the work waits for that. Otherwise it follows the form. `middle` is left for the view.
    `reword` is given the reason why the work was refused.
    """

    def __init__(
        self,
        work: Work,
        wanted: Callable[[], Ask | None],
        empty: str,
        button: str = "",
        reword: Callable = str,
    ) -> None:
        self._work, self._wanted, self._reword = work, partial(attempt, wanted), reword
        start = vanishing(ui.button(button or "Try again", on_click=self._start)).classes("start")
        if button:
            watch(lambda: self._ahead() not in (None, work.is_pending and work.asked), start.set_enabled)
        else:
            watch(lambda: work.ended[1:] not in ([], ["bad"]), start.set_visibility)
            watch(self._wanted, lambda ask: None if ask == work.asked else self._start())
        watch(lambda: work.is_pending, lambda _: work.resume())
        drawn(lambda: work.is_pending and bool(work.progress), lambda _: self._progress(), "work")
        notice = Notice()
        watch(self._message, lambda message: notice.show(*message))
        drawn(lambda: not (work.made or work.is_pending), lambda _: ui.label(empty), "empty")
        drawn(lambda: button and self._ahead(), self._command, "command")
        with box("stack made") as made:
            self._answer()
        watch(lambda: bool(work.made), made.set_visibility)
        watch(self._is_behind, lambda is_behind: made.props(f"data-behind={str(is_behind).lower()}"))

    def _start(self) -> None:
        self._work.start(wanted if isinstance(wanted := self._wanted(), dict) else None)

    def _message(self) -> list[str]:
        if isinstance(wanted := self._wanted(), Problem):
            return [wanted, "unsure"]
        ended = self._work.ended if wanted == self._work.asked else []
        return ended and [self._reword(ended[0]), ended[1]]

    def _ahead(self) -> Ask | None:
        """What the form asks for, unless that is what was made."""
        wanted = self._wanted()
        return wanted if isinstance(wanted, dict) and wanted != self._work.made.get("ask") else None

    def _is_behind(self) -> bool:
        """An answer that will be replaced in a moment does not count."""
        work = self._work
        is_coming = work.is_pending and not work.progress
        return bool(work.made) and work.made["ask"] != self._wanted() and not is_coming

    def _progress(self) -> None:
        def show(progress: tuple) -> None:
            name, done, total = progress
            stage.text, bar.value = f"{name}…", done / total if total else 0
            bar.props["indeterminate"] = not (total and done)

        with box("grow"):
            stage, bar = hint(), ui.linear_progress(0, show_value=False, size="8px")
            bar.props("rounded instant-feedback aria-label=Progress")
        vanishing(ui.button("Stop", icon="stop", on_click=self._work.stop)).props("outline")
        watch(lambda: self._work.progress or ("", 0, 0), show)

    def _answer(self) -> None:
        def part(name: str) -> Callable[[], Any]:
            return lambda: self._work.made.get(name, "")

        behind = Notice().classes("behind")
        watch(self._is_behind, lambda is_behind: behind.show(_MOVED_ON * is_behind, "unsure"))
        # The report's templates escape their text.
        watch(part("headline"), ui.html(sanitize=False).props("role=status").set_content)
        listed(part("warnings"), lambda warning: Notice().show(warning, "unsure"))
        drawn(part("files"), self._files)
        self.middle = box("stack")
        watch(part("evidence"), ui.html(sanitize=False).set_content)
        drawn(part("ask"), self._command, "command")

    def _files(self, files: dict[str, str]) -> None:
        with box("line"):
            for kind in (kind for kind in files if kind in _DOWNLOADS):
                save = ui.button(_DOWNLOADS[kind], icon="download", on_click=partial(self._save, files[kind]))
                save.props("" if kind in ("stl", "3mf") else "outline")
        if files.keys() & {"stl", "3mf"}:
            Viewer("The file, as it stands on the bed").show(self._work.scene())

    def _command(self, ask: Ask) -> None:
        def copy() -> None:
            ui.clipboard.write(ask["line"])
            copied.icon = "check"

        saves = {name: partial(self._save, kept) for name, kept in ask["files"].items()}
        saves |= {name: partial(ui.download.content, text, name) for name, text in ask["texts"].items()}
        with box("grow"):
            hint("The same, as a command")
            with box("code"):
                for word in re.findall(r"\S+ *", ask["line"]):  # so that no line breaks within a flag
                    ui.label(word)
            with box("line hint").set_visibility(bool(saves)):
                ui.label("It reads")
                for name, save in saves.items():
                    ui.button(name, icon="download", on_click=save).props("flat dense size=sm")
        copied = icon_button("content_copy", "Copy the command", copy).props("size=sm")

    def _save(self, kept: str) -> None:
        ui.download.content((self._work.state.folder / kept).read_bytes(), PurePath(kept).name)
