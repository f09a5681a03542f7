"""Choosing a die, seeing it as it changes, and fitting it."""

import asyncio

from nicegui import background_tasks, ui

from fairdice.errors import InputError
from fairdice.studio import jobs
from fairdice.studio.design.form import PRINTING, Form
from fairdice.studio.design.plate import Plate
from fairdice.studio.design.shapes import Shapes
from fairdice.studio.making import Making
from fairdice.studio.tab import Tab
from fairdice.studio.widgets import Command, Notice, Viewer, box, card, hint, whole
from fairdice.studio.work import Work, in_thread, reporting
from fairdice.tasks.design.preview import Preview, candidate_shapes, preview
from fairdice.tasks.design.request import DesignRequest
from fairdice.tasks.studio import Scene, bed_scene, die_scene

_FIRST_FACES = 20


class DesignView:
    def __init__(self, tab: Tab) -> None:
        self._tab, self._tosses, self._lock = tab, 0, asyncio.Lock()
        self._offered: object = None  # the number of faces whose shapes are on show
        self._previewed: DesignRequest | None = None  # None after an error
        self._shown: Preview | None = None
        self._drawn: tuple = (), {}  # the viewer keeps its turn while the first stays the same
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
                self._on_bed = ui.checkbox("On the bed", on_change=self._update).props("dense")
                ui.button("Watch a toss", icon="play_arrow", on_click=self._toss).props("flat")
            self._tossing = Work()
        self._form = Form(tab, self._update, self._paint)
        with card("Fit it and download it", "fitting"):
            with box("line"):
                self._start = ui.button("Fit and check", icon="balance", on_click=self._fit)
                self._twice = ui.checkbox("Check in a second simulator", value=True).props("dense")
                tab.carry("fit", {"twice": self._twice})
                self._twice.on_value_change(self._update)
            self._advice, self._command = hint(), Command()
            self._making = Making(tab, "fitted", self._compare)
            with self._making.result:
                ui.button("Add to the plate", icon="add", on_click=self._add).props("flat").classes("start")
        self._plate = Plate(tab, self._form)
        self._paint()
        background_tasks.create(self._update())

    def _request(self) -> DesignRequest:
        options = self._form.options()
        return DesignRequest(
            whole(self._faces.value), self._shapes.chosen, cross_check=self._twice.value, **options
        )

    def _paint(self) -> None:
        self._viewer.paint(self._form.colours)

    async def _update(self) -> None:
        """Changes that come while one is being engraved are taken together."""
        async with self._lock:
            self._stage.props["aria-busy"] = "true"
            self._previewed = None
            with reporting(self._notice):
                await self._offer_shapes()
                await self._engrave()
            self._stage.props["aria-busy"] = "false"
            self._compare()
            self._plate.compare()

    async def _offer_shapes(self) -> None:
        faces = whole(self._faces.value)
        if faces is None:
            raise InputError("Say how many faces the die should have.")
        if faces != self._offered:
            blank = await in_thread(lambda: preview(DesignRequest(faces, blank=True)))
            self._shapes.offer(faces, await in_thread(lambda: candidate_shapes(len(blank.results))))
            self._form.offer_labels(blank.results)
            self._offered = faces
            self._tab.remember(faces=faces)

    async def _engrave(self) -> None:
        faces, shape, labels = self._offered, self._shapes.chosen, self._form.options("labels")
        assert isinstance(faces, int)
        blank = await in_thread(lambda: preview(DesignRequest(faces, shape, blank=True, **labels)))
        self._form.offer_results(blank.results)
        request, is_on_bed = self._request(), self._on_bed.value
        front = next(reversed(self._form.options().get("symbol", {})), None)  # the newest logo
        outline = faces, shape, front, is_on_bed

        def engraved() -> tuple[Preview, Scene]:
            shown = preview(request)
            return shown, bed_scene(shown, request) if is_on_bed else die_scene(shown, front)

        # A colour is only painted on.
        wanted = outline, request.given() | {"colours": None, "cross_check": None}
        if not self._shown or wanted != self._drawn:
            self._shown, scene = await in_thread(engraved, engraves=True)
            self._viewer.show(scene, keep_turn=self._drawn[0] == outline)
        self._previewed, self._drawn = request, wanted
        self._caption.text = str(self._shown)
        self._notice.show(" ".join(self._shown.warnings), "unsure")

    def _compare(self) -> None:
        """Files are offered only beside the settings that made them."""
        made, is_current = self._making.made, self._making.is_for(self._previewed)
        is_fitted = made and _is_same_die(made.request, self._previewed)
        self._making.result.set_visibility(is_current)
        self._start.text = "Update the files" if is_fitted and not is_current else "Fit and check"
        self._stage.props["data-stale"] = str(not self._previewed).lower()
        self._command.show(None if is_current else self._previewed)
        self._advice.text = (
            ""
            if is_current
            else "Only how it is printed has changed, so the fit still holds."
            if is_fitted
            else "The die has changed since it was fitted. Fit it again to download it."
            if made
            else "This tunes the die for everyday tables, tests it on simulated tosses, and makes its files."
        )

    async def _fit(self) -> None:
        await self._update()
        if not (request := self._previewed):
            self._making.notice.show(self._notice.text, "bad")
            return
        if (made := self._making.made) and _is_same_die(made.request, request):
            await self._making.start(jobs.reprint, request, made)
        else:
            await self._making.start(jobs.make, request)

    def _add(self) -> None:
        assert self._making.made
        self._plate.add_fitted(self._making.made)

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


def _is_same_die(one: DesignRequest, other: DesignRequest | None) -> bool:
    """Whether they differ at most in how the die is printed."""
    unset = dict.fromkeys(PRINTING)
    return other is not None and one.given() | unset == other.given() | unset
