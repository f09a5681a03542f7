"""The candidate shapes, side by side."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from nicegui import background_tasks, ui

from fairdice.errors import InputError
from fairdice.studio import jobs
from fairdice.studio.calls import in_page_words
from fairdice.studio.tab import Tab
from fairdice.studio.widgets import TONES, Viewer, box, folded, hint
from fairdice.studio.work import Job

_found: dict[tuple, asyncio.Future] = {}  # pictures and trials, for all tabs


class _Card(NamedTuple):
    title: str
    button: ui.element
    picture: Viewer
    verdict: ui.label
    detail: ui.label


class Shapes:
    def __init__(self, tab: Tab, on_choice: Callable[[], object]) -> None:
        self._tab, self._on_choice = tab, on_choice
        self.chosen: str | None = tab.carried("shape", lambda: self.chosen, None)
        self._cards: dict[str, _Card] = {}
        self._row = box("shapes").props("role=group aria-label=Shape")
        with folded("How these were judged"):
            hint(
                "A range is how far off the worst result could be on 19 in 20 everyday tables, once fitted. "
                "It comes from a quick simulation of the exact blank. Only a fit judges your die as printed."
            )
            self._details = box("stack")

    def offer(self, faces: int, shapes: Mapping[str, str]) -> None:
        """By name, with their titles. The first is chosen, unless another was before a reload."""
        chosen = self.chosen if self.chosen in shapes and not self._cards else None
        self._row.clear()
        self._details.clear()
        self._cards = {shape: self._card(shape, title) for shape, title in shapes.items()}
        self._mark(chosen or next(iter(shapes)))
        background_tasks.create(self._fill(faces, self._cards))

    def _card(self, shape: str, title: str) -> _Card:
        with self._row, box("shape", "button").props("type=button") as button:
            picture = Viewer("", still=True).props("aria-hidden=true")
            ui.label(title).classes("strong")
            verdict = ui.label("Trying…").classes("figure")
        button.on("click", partial(self._mark, shape), args=[]).on("click", self._on_choice, args=[])
        with self._details:
            return _Card(title, button, picture, verdict, hint())

    def _mark(self, shape: str) -> None:
        self.chosen = shape
        for other, card in self._cards.items():
            card.button.props["aria-pressed"] = "true" if other == shape else "false"

    async def _fill(self, faces: int, cards: Mapping[str, _Card]) -> None:
        """One job at a time, for as long as these cards are on the page."""
        for step in (self._draw, self._try):
            for shape, card in cards.items():
                if not card.button.is_deleted:
                    await step(faces, shape, card)

    async def _draw(self, faces: int, shape: str, card: _Card) -> None:
        with suppress(InputError, RuntimeError):  # its trial says why
            card.picture.show(await self._once(jobs.draw_shape, faces, shape))

    async def _try(self, faces: int, shape: str, card: _Card) -> None:
        try:
            headline, grade, detail = await self._once(jobs.try_shape, faces, shape)
        except (InputError, RuntimeError) as error:
            headline, grade, detail = "Not judged", "undecided", str(error).splitlines()[-1]
        card.verdict.text, card.verdict.props["data-tone"] = headline, TONES[grade]
        card.detail.text = f"{card.title}. {in_page_words(detail)}"

    def _once(self, *call: Any) -> asyncio.Future:
        if call not in _found or (_found[call].done() and _found[call].exception()):
            _found[call] = Job("", *call, folder=self._tab.folder).task
        return _found[call]
