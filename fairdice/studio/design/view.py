"""Choosing a die, seeing it as it changes, and fitting it."""

import asyncio
import itertools
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from nicegui import background_tasks, ui

from fairdice.errors import ON_COMMAND_LINE
from fairdice.studio import jobs, workers
from fairdice.studio.design.form import FIRST_FACES, Form, colours_of, faces_of, options_of
from fairdice.studio.design.plate import Plate
from fairdice.studio.design.shapes import Shapes, chosen_shape
from fairdice.studio.result import Result
from fairdice.studio.state import Problem, State, attempt, watch
from fairdice.studio.widgets import Fields, Notice, Viewer, box, card, hint
from fairdice.studio.words import in_page_words, message_of
from fairdice.studio.work import ask_for, work_of
from fairdice.tasks.design.preview import preview
from fairdice.tasks.design.request import DesignRequest
from fairdice.tasks.studio import Scene, bed_scene, die_scene

# One at a time, since the cached fonts are not made for threads.
_ENGRAVING = ThreadPoolExecutor(1, "fairdice-engraving", ON_COMMAND_LINE.set, (True,))


def design_view(state: State) -> None:
    fields, fit = Fields(state), work_of(state, "fit")
    with card("Choose a shape", "choice"):
        fields.number("faces", "Number of faces", "", value=FIRST_FACES, step=1).classes("faces")
        Shapes(state)
    _Stage(state)
    Form(state)
    with card("Fit it and download it", "fitting"):
        fields.tick("cross_check", "Check in a second simulator", True)
        empty = "This tunes the die for everyday tables, judges it as printed, and makes its files."
        result = Result(fit, lambda: ask_for(_request(state)), empty, "Fit and check")
    plate = Plate(state)
    with result.middle:
        add = ui.button("Add to the plate", icon="add", on_click=lambda: plate.add_fitted(fit.made))
        add.props("flat").classes("start")


def _request(state: State) -> DesignRequest:
    options = options_of(state) | state.given("cross_check")
    return DesignRequest(faces_of(state), chosen_shape(state), **options)


class _Stage:
    """The preview."""

    def __init__(self, state: State) -> None:
        self._state, self._seeds = state, itertools.count(1)
        self._outline: tuple = ()  # the viewer keeps its turn while this stays the same
        with box("card stage", "section") as self._card:
            self._viewer, self._notice = Viewer("Your die"), Notice()
            with box("line"):
                self._caption = hint("Engraving…").classes("grow caption")
                Fields(state).tick("on bed", "On the bed")
                self._play = ui.button("Watch a toss", icon="play_arrow", on_click=self._toss).props("flat")
        watch(partial(colours_of, state), self._viewer.paint)
        # Changes that come while one is being engraved are taken together.
        watch(
            partial(attempt, lambda: (self._request().given(), state.get("on bed"))),
            lambda _: background_tasks.create_lazy(self._engrave(), name=f"preview {id(self)}"),
        )

    def _request(self) -> DesignRequest:
        """A colour is only painted on."""
        return replace(_request(self._state), colours=None, cross_check=True)

    async def _engrave(self) -> None:
        self._card.props("aria-busy=true")
        outcome = await asyncio.wrap_future(_ENGRAVING.submit(attempt, self._engraved))
        self._card.props(f"aria-busy=false data-behind={isinstance(outcome, Problem)}".lower())
        if isinstance(outcome, Problem):
            for kept in self._state.group("file ").values():
                outcome = outcome.replace(f"{(self._state.folder / kept).parent}{os.sep}", "")
            self._notice.show(outcome)
            return
        scene, outline, caption, warnings = outcome
        self._viewer.show(scene, keep_turn=outline == self._outline)
        self._outline, self._caption.text = outline, caption
        self._notice.show(in_page_words(warnings), "unsure")

    def _engraved(self) -> tuple[Scene, tuple, str, str]:
        request, is_on_bed = self._request(), self._state.get("on bed")
        shown, front = preview(request), next(reversed(list(request.symbol or ())), None)  # the newest logo
        scene = bed_scene(shown, request) if is_on_bed else die_scene(shown, front)
        return scene, (request.faces, request.shape, front, is_on_bed), str(shown), " ".join(shown.warnings)

    async def _toss(self) -> None:
        self._play.props("loading")
        try:
            request = self._request()
            scene, caption = await workers.run((jobs.one_toss, request, next(self._seeds)))
            while self._card.props["aria-busy"] == "true":  # a preview that came later would end the toss
                await asyncio.sleep(0.1)
            if request.given() == self._request().given():
                self._viewer.show(scene, keep_turn=True)
                self._caption.text = caption
        except Exception as error:
            self._notice.show(message_of(error))
        self._play.props(remove="loading")
