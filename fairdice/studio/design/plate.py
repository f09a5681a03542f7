"""Several dice on one bed."""

from functools import partial
from pathlib import PurePath
from typing import Any

from nicegui import ui

from fairdice.errors import InputError, checked_count
from fairdice.studio.design.form import options_of
from fairdice.studio.jobs import AFTER_THE_FIT, Ask
from fairdice.studio.result import Result
from fairdice.studio.state import State
from fairdice.studio.widgets import Fields, box, card, icon_button, listed, vanishing
from fairdice.studio.work import ask_for, work_of
from fairdice.tasks.plate.request import PlateRequest
from fairdice.tasks.studio import published

_SETS = {"polyhedral": "Role-playing set of 7", "dcc": "Dungeon Crawl Classics set of 14"}
_SIZES = ("143x89", "180x180", "220x220", "250x210", "256x256", "300x300", "350x350")
_BEDS = {"": "Usual for the printer", **{bed: f"{bed.replace('x', ' × ')} mm" for bed in _SIZES}}
_FILES = {"plate.3mf": "3MF", "plate.stl": "STL"}
# What a set takes from the form.
_LOOKS = ("size", "round", "font", "symbol", "numeral_height", "depth", "numbering", "mark", "pips")


class Plate:
    """Its items are in the state by the name that the command takes: True for a set, or else a fit."""

    def __init__(self, state: State) -> None:
        self._state, fields = state, Fields(state)
        self._sets = _SETS | {name: f"Published set {name}" for name in published()}
        with card("Print several on one plate", "plate"):
            with box("line"):
                chosen = fields.select("set", "Set", self._sets).classes("grow")
                add = ui.button("Add the set", icon="add", on_click=lambda: self._add(chosen.value, True))
                add.props("outline")
            listed(lambda: state.group("item "), self._row)
            with box("line"):
                fields.select("bed", "Bed", _BEDS).classes("grow")
                fields.select("out", "File", _FILES)
            empty = "A set takes its looks from the form above, and a die that you have fitted keeps its own."
            Result(work_of(state, "plate"), self._wanted, empty, "Lay out the plate")

    def add_fitted(self, made: dict[str, Any]) -> None:
        """A second die of the same name gets a number."""
        state, saved = self._state, self._state.folder / made["files"]["die"]
        name, number = saved.name, 1
        while state.get(f"item {name}") and state.get(f"item {name}")["ask"] != made["ask"]:
            name = f"{saved.stem}-{(number := number + 1)}.json"
        self._add(name, {"ask": made["ask"], "die": state.keep(name, saved.read_bytes())})

    def _add(self, name: str, item: object) -> None:
        count = self._state.get(f"count {name}") if self._state.get(f"item {name}") else 0
        self._state.set({f"item {name}": item, f"count {name}": (count or 0) + 1})

    def _row(self, name: str) -> None:
        with box("line item"):
            Fields(self._state).number(f"count {name}", "How many", "", step=1).classes("count")
            ui.label(self._sets.get(name, f"Your die {PurePath(name).stem}")).classes("grow")
            remove = partial(self._state.set, {f"item {name}": None})
            vanishing(icon_button("close", "Take it off the plate", remove))

    def _wanted(self) -> Ask | None:
        """Its options reach every die, so they must not change one that was fitted."""
        state, items = self._state, self._state.group("item ")
        if not items:
            return None
        fitted = {name: item for name, item in items.items() if item is not True}
        shared = ("printer", "fins", "bumpers", *_LOOKS * (fitted != items))
        options = {k: v for k, v in options_of(state).items() if k in (*shared, *AFTER_THE_FIT)}
        counts = (checked_count("“How many”", state.get(f"count {name}") or 0, 1, 200) for name in items)
        typed = [name if count == 1 else f"{count}*{name}" for name, count in zip(items, counts, strict=True)]
        request = PlateRequest(typed, state.get("out", "plate.3mf"), **state.given("bed"), **options)
        ask = ask_for(request, [state.folder / item["die"] for item in fitted.values()])
        for name, own in ((name, item["ask"]) for name, item in fitted.items()):
            others = (key for key in shared if own["options"].get(key) != ask["options"].get(key))
            flags = [request.options()[key].spelling for key in others]
            files = [each for each, kept in own["files"].items() if ask["files"].get(each, kept) != kept]
            for other in (*flags, *files):
                raise InputError(
                    f"Your die {PurePath(name).stem} was fitted with another {other} than this plate has. "
                    "Change that back, or take the die off and fit it again."
                )
        return ask
