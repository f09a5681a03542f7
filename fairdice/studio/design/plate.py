"""Several dice on one bed."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from nicegui import ui

from fairdice.errors import InputError
from fairdice.studio import jobs
from fairdice.studio.design.form import PRINTING, Form
from fairdice.studio.making import Making
from fairdice.studio.tab import Tab
from fairdice.studio.widgets import box, card, hint, vanishing, whole
from fairdice.studio.work import reporting
from fairdice.tasks.plate.request import PlateRequest
from fairdice.tasks.studio import published

_SETS = {"polyhedral": "Role-playing set of 7", "dcc": "Dungeon Crawl Classics set of 14"}
_SIZES = ("143x89", "180x180", "220x220", "250x210", "256x256", "300x300", "350x350")
_BEDS = {"": "Usual for the printer", **{bed: f"{bed.replace('x', ' × ')} mm" for bed in _SIZES}}
_FILES = {"plate.3mf": "3MF", "plate.stl": "STL"}
_LOOKS = ("size", "font", "symbol", "numeral_height", "depth", "numbering", "mark")  # that a set takes


@dataclass(frozen=True)
class _Item:
    fitted: jobs.Made | None  # None for a named set
    row: ui.element
    count: ui.number


class Plate:
    def __init__(self, tab: Tab, form: Form) -> None:
        self._tab, self._form = tab, form
        self._items: dict[str, _Item] = {}  # by the name that the command takes
        self._sets = _SETS | {name: f"Published set {name}" for name in published()}
        with card("Print several on one plate", "plate"):
            hint("Add a die that you have fitted, or a set. A set looks as chosen above, with sharp edges.")
            with box("line"):
                chosen = ui.select(self._sets, label="Set", value="polyhedral").classes("grow")
                ui.button("Add the set", icon="add", on_click=lambda: self._add(chosen.value)).props(
                    "outline"
                )
            self._list = box("stack")
            with box("line") as self._actions:
                self._bed = ui.select(_BEDS, label="Bed", value="").classes("grow")
                self._file = ui.select(_FILES, label="File", value="plate.3mf")
                ui.button("Lay out the plate", on_click=self._lay_out)
            self._making = Making(tab, "laid out", self.compare)
        tab.carry("plate", {"bed": self._bed, "file": self._file})
        for name, fitted, count in tab.carried("plated", self._contents, self._contents()):
            self._add(name, fitted, count)
        for field in (self._bed, self._file):
            field.on_value_change(self.compare)
        self.compare()

    def add_fitted(self, fitted: jobs.Made) -> None:
        """A second die of the same name gets a number. Its row offers it under that name, for the command."""
        name, content = fitted.files["die"]
        stem, number = Path(name).stem, 1
        while (item := self._items.get(name)) and item.fitted and item.fitted.files["die"][1] != content:
            name = f"{stem}-{(number := number + 1)}.json"
        self._add(name, fitted)

    def compare(self) -> None:
        """Its file is offered only beside the settings that made it."""
        wanted = None
        with suppress(InputError):
            wanted = self._request()
        self._actions.set_visibility(bool(self._items))
        self._making.result.set_visibility(self._making.is_for(wanted))

    def _add(self, name: str, fitted: jobs.Made | None = None, copies: float | None = 1) -> None:
        if item := self._items.get(name):
            item.count.value = (item.count.value or 0) + 1
            return
        with self._list, box("line item") as row:
            count = ui.number("How many", value=copies, min=1, precision=0, on_change=self.compare)
            count.classes("count")
            ui.label(self._sets.get(name, f"Your die {name}")).classes("grow")
            if fitted:
                save = ui.button(
                    icon="download",
                    color=None,
                    on_click=partial(ui.download.content, fitted.files["die"][1], name),
                )
                save.props('flat round dense aria-label="Save it, for the command"')
            remove = ui.button(icon="close", color=None, on_click=partial(self._remove, name))
            vanishing(remove).props('flat round dense aria-label="Take it off the plate"')
        self._items[name] = _Item(fitted, row, count)
        self.compare()

    def _contents(self) -> list[tuple[str, jobs.Made | None, float | None]]:
        return [(name, item.fitted, item.count.value) for name, item in self._items.items()]

    def _remove(self, name: str) -> None:
        self._items.pop(name).row.set_visibility(False)
        self.compare()

    def _request(self) -> PlateRequest:
        """Its options reach every die, so they must not change one that was fitted."""
        shared = ("printer", "fins", *(() if all(item.fitted for item in self._items.values()) else _LOOKS))
        options, items = self._form.options(*shared), []
        for name, item in self._items.items():
            if not isinstance(count := whole(item.count.value), int) or count < 1:
                raise InputError("Say how many of each you want, as a whole number from 1.")
            own = item.fitted.request.given(*shared) if item.fitted else options
            if other := [each for each in shared if own.get(each) != options.get(each)]:
                raise InputError(
                    f"{name} was fitted with another {PlateRequest.options()[other[0]].spelling} "
                    "than this plate has. Change that back, or take the die off and fit it again."
                )
            items.append(name if count == 1 else f"{count}*{name}")
        printing = self._form.options(*PRINTING)
        return PlateRequest(items, self._file.value, bed=self._bed.value or None, **options, **printing)

    async def _lay_out(self) -> None:
        with reporting(self._making.notice):
            saved = [(name, item.fitted.files["die"][1]) for name, item in self._items.items() if item.fitted]
            await self._making.start(jobs.make, self._request(), inputs=saved)
