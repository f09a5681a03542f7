"""Choosing a die, seeing it as it changes, and fitting it."""

import asyncio
from collections.abc import Mapping
from functools import partial
from typing import Any

from nicegui import background_tasks, ui

from fairdice.errors import InputError
from fairdice.studio import jobs
from fairdice.studio.calls import Call
from fairdice.studio.design.form import Form
from fairdice.studio.design.plate import Plate
from fairdice.studio.design.shapes import Shapes
from fairdice.studio.tab import Tab
from fairdice.studio.viewer import Viewer
from fairdice.studio.widgets import Command, Notice, box, card, hint, show_made, whole
from fairdice.studio.work import Work, in_thread, reporting
from fairdice.tasks.design.everyday import candidate_shapes
from fairdice.tasks.design.preview import Preview, preview
from fairdice.tasks.options.printing import PRINTING
from fairdice.tasks.studio import Scene, die_scene

_FIRST_FACES = 20


class DesignView:
    def __init__(self, tab: Tab) -> None:
        self._tab, self._tosses, self._lock = tab, 0, asyncio.Lock()
        self._offered: object = None  # the number of faces whose shapes are on show
        self._previewed: Call | None = None  # None after an error
        self._drawn: Call | None = None
        self._shown: Preview | None = None
        self._outline: tuple = ()  # the viewer keeps its turn while this stays the same
        self._fitted: jobs.Made | None = tab.carried("fitted", lambda: self._fitted, None)
        asked = tab.query.get("faces", "")
        with card("Choose a shape", "choice"):
            faces = int(asked) if asked.isdecimal() and len(asked) < 4 else _FIRST_FACES
            self._faces = ui.number("Number of faces", value=faces, step=1, on_change=self._update)
            self._faces.props("debounce=300").classes("faces")
            self._shapes = Shapes(tab, self._update)
        with box("card stage", "section") as self._stage:
            self._viewer = Viewer("Your die")
            self._notice = Notice()
            with box("line"):
                self._caption = hint("Engraving…").classes("grow caption")
                ui.button("Watch a toss", icon="play_arrow", on_click=self._toss).props("flat")
            self._tossing = Work()
        self._form = Form(tab, self._update, self._paint)
        with card("Fit it and download it", "fitting"):
            with box("line"):
                self._start = ui.button("Fit and check", icon="balance", on_click=self._fit)
                self._twice = ui.checkbox("Check in a second simulator", value=True).props("dense")
                tab.carry("fit", {"twice": self._twice})
                self._twice.on_value_change(self._update)
            self._work, self._outcome = Work(), Notice()
            self._advice, self._result, self._command = hint(), box("stack"), Command()
        self._plate = Plate(tab, self._form)
        self._paint()
        self._offer_files()
        self._result.set_visibility(False)
        background_tasks.create(self._update())

    def _call(self) -> Call:
        options = {"shape": self._shapes.chosen, "table": "everyday", **self._form.options()}
        checking = {} if self._twice.value else {"cross_check": False}
        return Call("design", [whole(self._faces.value)], {**options, **checking, "out": "out"})

    def _paint(self) -> None:
        self._viewer.paint(self._form.colours)
        self._plate.paint()

    async def _update(self) -> None:
        """Changes that come while one is being engraved are taken together."""
        async with self._lock:
            if self._call() == self._previewed:
                return
            self._stage.props["aria-busy"] = "true"
            self._outcome.show()
            self._plate.follow_form()
            self._previewed, is_sound = None, False
            with reporting(self._notice):
                await self._offer_shapes()
                await self._engrave()
                is_sound = True
            self._stage.props["aria-busy"] = "false"
            self._stale(not is_sound)

    async def _offer_shapes(self) -> None:
        faces = whole(self._faces.value)
        if faces is None:
            raise InputError("Say how many faces the die should have.")
        if faces != self._offered:
            blank = await in_thread(lambda: preview(faces, blank=True))  # which refuses a bad number
            self._shapes.offer(faces, await in_thread(lambda: candidate_shapes(len(blank.results))))
            self._form.offer_labels(blank.results)
            self._offered = faces
            self._tab.remember(faces=faces)

    async def _engrave(self) -> None:
        faces, shape, labels = self._offered, self._shapes.chosen, self._form.options("labels")
        assert isinstance(faces, int)
        blank = await in_thread(lambda: preview(faces, shape, blank=True, **labels))
        self._form.offer_results(blank.results)
        call = self._call()
        looks = {name: v for name, v in self._form.options().items() if name not in PRINTING}
        front = _logo_label(looks)

        def engraved() -> tuple[Preview, Scene]:
            shown = preview(faces, shape, **looks)
            return shown, die_scene(shown, front)

        if not (self._shown and _is_same_die(call, self._drawn)):
            if self._fitted and self._fitted.preview and _is_same_die(call, self._fitted.call):
                self._shown, scene = self._fitted.preview, self._fitted.scene
            else:
                self._shown, scene = await in_thread(engraved, engraves=True)
            self._viewer.show(scene, keep_turn=self._outline == (faces, shape, front))
        self._previewed, self._drawn, self._outline = call, call, (faces, shape, front)
        self._caption.text = str(self._shown)
        self._notice.show(" ".join(self._shown.warnings), "unsure")
        self._command.show(call.command)

    def _stale(self, has_error: bool) -> None:
        """Files are offered only beside the settings that made them."""
        is_current = not has_error and self._fitted is not None and self._fitted.call == self._call()
        is_fitted = not has_error and self._fitted and _is_same_die(self._call(), self._fitted.call)
        self._result.set_visibility(is_current)
        self._start.text = "Update the files" if is_fitted and not is_current else "Fit and check"
        self._stage.props["data-stale"] = str(has_error).lower()
        if has_error:
            self._command.show("")
        self._advice.text = (
            ""
            if is_current
            else "Only how it is printed has changed, so the fit still holds."
            if is_fitted
            else "The die has changed since it was fitted. Fit it again to download it."
            if self._fitted
            else "This tunes the die for everyday tables, tests it on simulated tosses, and makes its files."
        )

    async def _fit(self) -> None:
        self._outcome.show()
        await self._update()
        if not (call := self._previewed):
            self._outcome.show(self._notice.text, "bad")
            return
        self._shapes.pause()
        with reporting(self._outcome):
            run = partial(self._work.run, folder=self._tab.folder)
            if self._fitted and _is_same_die(call, self._fitted.call):
                self._fitted = await run("Writing the files", jobs.reprint, call, self._fitted.design)
            else:
                self._fitted = await run("Getting ready", jobs.design, call)
            self._previewed = self._drawn = None
            self._offer_files()
            self._shapes.resume()
            await self._update()

    def _offer_files(self) -> None:
        if self._fitted:
            with self._result.clear():
                show_made(self._fitted)
                ui.button("Add to the plate", icon="add", on_click=self._add).props("flat").classes("start")

    def _add(self) -> None:
        assert self._fitted
        self._plate.add(*self._fitted.files["die"])
        self._outcome.show("It is on the plate, below.")

    async def _toss(self) -> None:
        if not (shown := self._shown):
            return
        self._tosses += 1
        with reporting(self._notice):
            motion = await self._tossing.run(
                "Tossing", jobs.one_toss, shown.die, self._tosses, folder=self._tab.folder
            )
            scene = await in_thread(lambda: die_scene(shown, motion=motion))
            if shown is self._shown:
                self._viewer.show(scene, keep_turn=True)
                self._caption.text = f"{shown} {motion.caption}"


def _is_same_die(one: Call, other: Call | None) -> bool:
    """Whether they differ at most in how the die is printed."""
    unset = dict.fromkeys(PRINTING)
    return other is not None and (one.arguments, {**one.options, **unset}) == (
        other.arguments,
        {**other.options, **unset},
    )


def _logo_label(options: Mapping[str, Any]) -> str | None:
    """That of the newest logo, which is worth turning to the front."""
    return next(reversed(options.get("symbol", {})), None)
