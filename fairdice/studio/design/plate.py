"""Several dice on one bed."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from nicegui import ui

from fairdice.errors import InputError
from fairdice.studio import jobs
from fairdice.studio.calls import Call
from fairdice.studio.design.form import Form
from fairdice.studio.tab import Tab
from fairdice.studio.viewer import Viewer
from fairdice.studio.widgets import Command, Notice, box, card, hint, show_made, vanishing, whole
from fairdice.studio.work import Work, reporting
from fairdice.tasks.studio import published

_SETS = {"polyhedral": "Role-playing set of 7", "dcc": "Dungeon Crawl Classics set of 14"}
_BEDS = ("143x89", "180x180", "220x220", "250x210", "256x256", "300x300", "350x350")
_FILES = {"plate.3mf": "3MF, two colours", "plate.stl": "STL"}
_PRINTING = ("printer", "slicer", "fins", "bumpers", "colours")
_STYLE = ("font", "depth", "mark")


@dataclass(frozen=True)
class _Item:
    saved: bytes | None  # a fitted die's file; None for a named set
    row: ui.element
    count: ui.number


class Plate:
    def __init__(self, tab: Tab, form: Form) -> None:
        self._tab, self._form = tab, form
        self._items: dict[str, _Item] = {}  # by the name that the command takes
        self._asked: dict[str, Any] | None = None  # what the form said when the plate was laid out
        self._sets = _SETS | {name: f"Published set {name}" for name in published()}
        with card("Print several on one plate", "plate"):
            hint("Add a die that you have fitted, or start from a set. A set takes the font chosen above.")
            with box("line"):
                chosen = ui.select(self._sets, label="Set", value="polyhedral").classes("grow")
                ui.button("Add the set", icon="add", on_click=lambda: self.add(chosen.value)).props("outline")
            self._list = box("stack")
            with box("line") as self._actions:
                beds = {
                    "": "Usual for the printer",
                    **{bed: f"{bed.replace('x', ' × ')} mm" for bed in _BEDS},
                }
                self._bed = ui.select(beds, label="Bed", value="").classes("grow")
                self._file = ui.select(_FILES, label="File", value="plate.3mf")
                ui.button("Lay out the plate", on_click=self._lay_out)
            self._work, self._notice = Work(), Notice()
            self._viewer = Viewer("The plate")
            self._result, self._command = box("stack"), Command()
        tab.carry("plate", {"bed": self._bed, "file": self._file})
        for name, saved, count in tab.carried("plated", self._contents, self._contents()):
            self.add(name, saved)
            self._items[name].count.value = count
        for field in (self._bed, self._file):
            field.on_value_change(self._changed)
        self._changed()

    def add(self, name: str, saved: bytes | None = None) -> None:
        """A second die of the same name gets a number, as a second download would."""
        stem, copies = name.removesuffix(".json"), 1
        while name in self._items and self._items[name].saved != saved:
            name, copies = f"{stem}-{copies + 1}.json", copies + 1
        if item := self._items.get(name):
            item.count.value = (item.count.value or 0) + 1
            return
        with self._list, box("line item") as row:
            count = ui.number("How many", value=1, min=1, precision=0, on_change=self._changed).classes(
                "count"
            )
            ui.label(self._sets.get(name, f"Your die {name}")).classes("grow")
            remove = ui.button(icon="close", color=None, on_click=partial(self._remove, name))
            vanishing(remove).props('flat round dense aria-label="Take it off the plate"')
        self._items[name] = _Item(saved, row, count)
        self._changed()

    def paint(self) -> None:
        self._viewer.paint(self._form.colours)

    def follow_form(self) -> None:
        """Its file is offered only beside the settings that made it."""
        if self._asked is not None and self._asked != self._style():
            self._changed()

    def _style(self) -> dict[str, Any]:
        has_set = not all(item.saved for item in self._items.values())
        return self._form.options(*_PRINTING, *(_STYLE if has_set else ()))

    def _contents(self) -> list[tuple[str, bytes | None, float | None]]:
        return [(name, item.saved, item.count.value) for name, item in self._items.items()]

    def _remove(self, name: str) -> None:
        self._items.pop(name).row.set_visibility(False)
        self._changed()

    def _changed(self) -> None:
        self._asked = None
        self._work.stop()
        self._actions.set_visibility(bool(self._items))
        self._notice.show()
        self._viewer.show(None)
        self._result.clear()
        self._command.show("")

    async def _lay_out(self) -> None:
        self._changed()
        saved = {name: item.saved for name, item in self._items.items() if item.saved}
        with reporting(self._notice):
            counts = {name: whole(item.count.value) for name, item in self._items.items()}
            if not all(isinstance(count, int) and count > 0 for count in counts.values()):
                raise InputError("Say how many of each you want, as a whole number from 1.")
            items = [name if count == 1 else f"{count}*{name}" for name, count in counts.items()]
            style = self._asked = self._style()
            call = Call("plate", items, {"bed": self._bed.value, **style, "out": self._file.value})
            made = await self._work.run("Laying out", jobs.plate, call, saved, folder=self._tab.folder)
            self._viewer.show(made.scene)
            self.paint()
            with self._result:
                show_made(made, "What is on it")
            self._command.show(call.command)
