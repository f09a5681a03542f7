"""The candidate shapes, side by side."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from nicegui import background_tasks, ui

from fairdice.errors import InputError
from fairdice.studio import jobs
from fairdice.studio.calls import in_page_words
from fairdice.studio.tab import Tab
from fairdice.studio.viewer import Viewer
from fairdice.studio.widgets import TONES, box, folded, hint
from fairdice.studio.work import in_worker

_PATIENCE_SECONDS = 2  # for a trial that is no longer wanted: ending it costs the start of a new worker

_tried: dict[tuple[int, str], jobs.Trial] = {}  # for all tabs


class Shapes:
    def __init__(self, tab: Tab, on_choice: Callable[[], object]) -> None:
        self.chosen: str | None = None
        self._tab, self._on_choice = tab, on_choice
        self._buttons: dict[str, ui.element] = {}
        self._verdicts: dict[str, ui.label] = {}
        self._undrawn: dict[tuple[int, str], Viewer] = {}
        self._waiting: dict[tuple[int, str], Callable[[jobs.Trial], None]] = {}
        self._task: asyncio.Task | None = None
        self._earlier: str | None = None  # the choice before a reload
        self._row = box("shapes").props("role=group aria-label=Shape")
        with folded("How these were judged"):
            hint(
                "A range is how far off the worst result could be on 19 in 20 everyday tables, once fitted. "
                "It comes from a quick simulation of the blank shape. Only a fit judges your own die."
            )
            self._details, self._conditions = box("stack"), hint()
        self._earlier = tab.carried("shape", lambda: self.chosen or self._earlier, None)
        ui.context.client.on_delete(self.pause)

    def offer(self, faces: int, shapes: Mapping[str, str]) -> None:
        """By name, with their titles. The first is chosen. Pictures and figures come as they are found."""
        self._row.clear()
        self._details.clear()
        self._buttons, self._undrawn = {}, {}
        self._waiting = {(faces, shape): self._card(faces, shape, title) for shape, title in shapes.items()}
        earlier = None if self.chosen else self._earlier
        self._mark(earlier if earlier and earlier in shapes else next(iter(shapes)))
        self.resume()

    def resume(self) -> None:
        if not self._task or self._task.done():
            self._say("Trying…")
            self._task = background_tasks.create(self._try_all())

    def pause(self) -> None:
        if self._task:
            self._task.cancel()
            self._task = None
            self._say("Click to try it")

    def _say(self, words: str) -> None:
        for _, shape in self._waiting:
            self._verdicts[shape].text = words

    def _card(self, faces: int, shape: str, title: str) -> Callable[[jobs.Trial], None]:
        with self._row, box("shape", "button").props("type=button") as button:
            self._undrawn[faces, shape] = Viewer("", still=True).props("aria-hidden=true")
            ui.label(title).classes("strong")
            verdict = self._verdicts[shape] = ui.label("Trying…").classes("figure")
            aside = ui.label().classes("figure")
        with self._details:
            detail = hint()
        self._buttons[shape] = button.on("click", partial(self._choose, shape), args=[])

        def fill(trial: jobs.Trial) -> None:
            aside.text = trial.aside
            verdict.text, verdict.props["data-tone"] = trial.headline, TONES[trial.grade]
            detail.text = f"{title}. {in_page_words(trial.detail)}"
            if trial.conditions:
                self._conditions.text = trial.conditions

        return fill

    def _choose(self, shape: str) -> object:
        self._mark(shape)
        self.resume()
        return self._on_choice()

    def _mark(self, shape: str) -> None:
        self.chosen = shape
        for other, button in self._buttons.items():
            button.props["aria-pressed"] = "true" if other == shape else "false"

    async def _try_all(self) -> None:
        while self._waiting or self._undrawn:
            for key in _tried.keys() & self._waiting.keys():
                self._waiting.pop(key)(_tried[key])
            if self._undrawn:
                await self._draw_in_worker(next(iter(self._undrawn)))
            elif self._waiting:
                await self._try(next(iter(self._waiting)))

    async def _draw_in_worker(self, key: tuple[int, str]) -> None:
        scene = None
        with suppress(InputError, RuntimeError):  # its trial says why
            scene = await in_worker(jobs.draw_shape, *key, folder=self._tab.folder)
        if picture := self._undrawn.pop(key, None):
            picture.show(scene)

    async def _try(self, key: tuple[int, str]) -> None:
        trial = asyncio.ensure_future(in_worker(jobs.try_shape, *key, folder=self._tab.folder))
        try:
            while key in self._waiting and not trial.done():
                await asyncio.wait([trial], timeout=_PATIENCE_SECONDS)
            if trial.done():
                _tried[key] = trial.result()
        except (InputError, RuntimeError) as error:
            if fill := self._waiting.pop(key, None):
                fill(jobs.Trial("Not judged", "undecided", str(error).splitlines()[-1]))
        finally:
            trial.cancel()
