"""Tapping results in while rolling."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from nicegui import background_tasks, ui

import fairdice as fd
from fairdice.studio.calls import labels_text, safe_name
from fairdice.studio.rolls.result import Result
from fairdice.studio.rolls.store import Store, Tapped
from fairdice.studio.tab import Tab
from fairdice.studio.widgets import Notice, box, card, hint, whole
from fairdice.studio.work import in_thread, reporting
from fairdice.tasks.audit.request import AuditRequest
from fairdice.tasks.options.lettering import parse_labels

_LAST_SHOWN = 12
_SHORT_LABEL = 3  # characters that fit on a square key

_open: dict["Tapping", str] = {}  # the die that each tab has


class Tapping:
    def __init__(self, tab: Tab) -> None:
        self._tab, self._store, self._lock = tab, Store(tab.home), asyncio.Lock()
        self._judged: Tapped | None = None
        self._on_pad: list[str] = []
        self._is_filling = False
        with card("Roll, and tap the result", "form") as self._card:
            with box("line"):
                self._dice = ui.select({}, label="Die", on_change=lambda event: self._choose(event.value))
                self._dice.classes("grow")
                ui.button("Another", icon="add", on_click=lambda: self._choose(Store.new_key())).props(
                    "outline"
                )
            with box("pair"):
                self._faces = ui.number("Number of faces", step=1, on_change=self._set_faces).props(
                    "debounce=300"
                )
                self._name = ui.input("Name", placeholder="Optional", on_change=self._set_name)
                self._name.props("debounce=300 maxlength=60")
            self._labels = ui.input("Labels, if not 1, 2, 3…", placeholder="Such as heads, tails")
            self._labels.on_value_change(self._set_labels).props("debounce=800 spellcheck=false")
            self._pad = box("pad").props("role=group aria-label=Results")
            typed = ui.input("Or type a result, and press Enter").props("autocomplete=off")
            # The browser empties the field, so that a quick typist's next roll is not lost.
            typed.on(
                "keydown.enter",
                lambda event: self._type(str(event.args)),
                js_handler="({ target }) => { emit(target.value); target.value = ''; "
                "target.dispatchEvent(new Event('input')); }",
            )
            self._notice = Notice()
            self._last = hint().classes("last").props("role=status")
            with box("line"):
                self._undo = ui.button("Undo", icon="undo", on_click=self._take_back).props("outline")
                self._save = ui.button("Save as a log", icon="download", on_click=self._download).props(
                    "outline"
                )
        self._result = Result("Tap in your rolls, and look as often as you like: this test allows for it.")
        self._choose(self._first_key())
        ui.context.client.on_delete(lambda: _open.pop(self, None))

    def _first_key(self) -> str:
        """The address's die, or else the latest that no other tab has."""
        if Store.is_key(asked := self._tab.query.get("die", "")):
            return asked
        taken = {key for other, key in _open.items() if other._card.client.has_socket_connection}
        return next((key for key in self._store.all() if key not in taken), Store.new_key())

    def _choose(self, key: str | None) -> None:
        if key and key != _open.get(self):
            _open[self] = key
            self._tab.remember(die=key)
            self._others = {key: tapped.title + _count(tapped) for key, tapped in self._store.all().items()}
            self._notice.show()
            self._fill(Tapped(), fields=True)
            with reporting(self._notice):
                self._fill(self._store.read(key), fields=True)

    def _change(self, changed: Callable[[Tapped], Tapped]) -> None:
        """It is on disk before the page shows it."""
        if self._is_filling:
            return
        key = _open[self]
        self._notice.show()
        with reporting(self._notice):
            tapped = changed(self._store.read(key))
            self._store.write(key, tapped)
            for other in [other for other, own in _open.items() if own == key]:
                other._fill(tapped, fields=other is not self)

    def _type(self, text: str) -> None:
        self._change(lambda old: old.with_typed(text))

    def _take_back(self) -> None:
        self._change(lambda old: replace(old, rolls=old.rolls[:-1]))

    def _set_name(self) -> None:
        self._change(lambda old: replace(old, name=self._name.value[:60]))

    def _set_faces(self) -> None:
        if (faces := whole(self._faces.value)) is not None:
            self._change(lambda old: old.with_faces(faces, old.labels))

    def _set_labels(self) -> None:
        def with_labels(old: Tapped) -> Tapped:
            labels = parse_labels(self._labels.value.rstrip(", "))
            return old.with_faces(len(labels) or old.faces, labels)

        self._change(with_labels)
        self._quietly(self._faces, self._tapped.faces)

    def _quietly(self, field: ui.input | ui.number, value: Any) -> None:
        """Set a field with no change to the die."""
        if not self._is_filling:
            self._is_filling, field.value = True, value
            self._is_filling = False

    def _fill(self, tapped: Tapped, fields: bool) -> None:
        self._tapped = tapped
        if fields:
            self._quietly(self._faces, tapped.faces)
            self._quietly(self._name, tapped.name)
            self._quietly(self._labels, labels_text(tapped.labels))
        self._dice.set_options(
            {**self._others, _open[self]: tapped.title + _count(tapped)}, value=_open[self]
        )
        if tapped.shown != self._on_pad:
            self._on_pad = tapped.shown
            self._pad.props["data-words"] = str(max(map(len, tapped.shown)) > _SHORT_LABEL).lower()
            with self._pad.clear():
                for label in tapped.shown:
                    ui.button(label, color=None, on_click=partial(self._type, label))
        last = ", ".join(self._on_pad[roll - 1] for roll in tapped.rolls[-_LAST_SHOWN:])
        self._last.text = last and f"So far: {'… ' * (len(tapped.rolls) > _LAST_SHOWN)}{last}"
        for button in (self._undo, self._save):
            button.set_enabled(bool(tapped.rolls))
        background_tasks.create(self._judge())

    async def _judge(self) -> None:
        """Taps that come meanwhile are judged together."""
        async with self._lock:
            if (tapped := self._tapped) is self._judged:
                return
            self._judged = tapped
            if not tapped.rolls:
                self._result.clear()
            else:
                with reporting(self._notice):
                    audit = await in_thread(lambda: fd.audit(tapped.as_log(), faces=tapped.faces))
                    self._result.show(audit, AuditRequest(_file_name(tapped), faces=tapped.faces))

    def _download(self) -> None:
        ui.download.content(self._tapped.as_log(), _file_name(self._tapped))


def _count(tapped: Tapped) -> str:
    return f" ({len(tapped.rolls):,} roll{'s' * (len(tapped.rolls) != 1)})"


def _file_name(tapped: Tapped) -> str:
    return safe_name(f"{tapped.title}-rolls.csv")
