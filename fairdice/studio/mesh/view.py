"""Tossing a user's own mesh, and correcting it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from nicegui import background_tasks, ui

from fairdice.errors import InputError, checked_number
from fairdice.studio import jobs
from fairdice.studio.calls import labels_text
from fairdice.studio.making import Making
from fairdice.studio.mesh.faces import Faces
from fairdice.studio.tab import Tab
from fairdice.studio.widgets import (
    Answer,
    Command,
    DropZone,
    Notice,
    box,
    card,
    folded,
    hint,
    vanishing,
    whole,
)
from fairdice.studio.work import StoppedError, Work, in_thread, reporting
from fairdice.tasks.design.request import DesignRequest
from fairdice.tasks.studio import MESH_FILES
from fairdice.tasks.toss.request import TossRequest
from fairdice.tasks.toss.result import Tossed

_TABLES = {"": "Any everyday table", "hard": "A hard table", "felt": "Felt"}
_UNITS = {
    "": "As the file says, or mm",
    "mm": "Millimetres",
    "cm": "Centimetres",
    "m": "Metres",
    "in": "Inches",
}
_LIMITS = {"": "Usual", "0.05": "5%, quicker", "0.02": "2%, slower"}
_OF_ONE_FILE = {"faces": None, "pick": None, "unit": ""}  # not held against the next


class MeshView:
    """The file and the fields make a request. A result keeps its own, and is dimmed while they differ."""

    def __init__(self, tab: Tab) -> None:
        self._tab, self._is_filling = tab, False
        self._file: Path | None = tab.carried("mesh", lambda: self._file, None)
        self._tossed: tuple[TossRequest, Tossed] | None = None
        self._densities: dict[str, ui.number] = {}
        with card("Your mesh", "form"):
            self._form()
        with box("stack results"):
            with card("How it would roll"):
                self._work, self._notice = Work(), Notice()
                self._resume = ui.button("Toss it", icon="refresh", on_click=self._toss)
                vanishing(self._resume).classes("start")
                self._empty = ui.label("Drop in a die's mesh to see which faces it favours.").classes("empty")
                with box("stack") as self._found:
                    self._name_of_file = ui.label().classes("strong")
                    self._answer, self._command = Answer(), Command()
                    with self._answer.middle:
                        self._faces = Faces(tab, self._name)
            with card("Correct it", "correction") as self._correction:
                self._correction_form()
        for part in (self._found, self._correction, self._resume):
            part.set_visibility(False)
        self._ask_densities(tab.carried("densities", self._given_densities, {}))
        background_tasks.create(self._toss())  # the tosses are seeded, so they come out as before

    def _form(self) -> None:
        DropZone(
            "Drop a mesh, or choose one", MESH_FILES, lambda text: self._notice.show(text, "bad"), self._take
        )
        hint("STL, 3MF, OBJ, PLY or GLB. It stays on this computer.")
        self._fields = fields = dict[str, Any](table=ui.select(_TABLES, label="Rolled on", value=""))
        with box("pair"):
            fields["infill"] = ui.number("Infill", placeholder="As the file says", suffix="%", step=5)
            fields["shell"] = ui.number("Solid skin", placeholder="Usual", suffix="mm", step=0.2)
        self._parts = box("stack")
        with folded("If it was misread"):
            with box("pair"):
                fields["faces"] = ui.number("Number of faces", placeholder="As found", step=1)
                fields["pick"] = ui.number("Which die", placeholder="The largest", step=1)
            fields["unit"] = ui.select(_UNITS, label="Unit", value="")
        self._tab.carry("reading", fields)
        fields["pick"].on_value_change(lambda: self._ask_densities({}))  # another die has other parts
        for field in fields.values():
            self._follow(field)

    def _correction_form(self) -> None:
        hint("This finds the least stretch that evens the die, engraving and all. It can take minutes.")
        with box("line"):
            ui.button("Correct it", icon="balance", on_click=self._correct)
            self._limit = ui.select(_LIMITS, label="Bias allowed", value="").classes("limit")
            self._cavity = ui.checkbox("Sealed cavity, if it helps").props("dense")
            self._twice = ui.checkbox("Check in a second simulator", value=True).props("dense")
        fields = {"limit": self._limit, "cavity": self._cavity, "twice": self._twice}
        self._tab.carry("correction", fields)
        self._moved_on = Notice()
        self._making = Making(self._tab, "corrected", self._compare)
        for field in fields.values():
            field.on_value_change(self._compare)

    def _follow(self, field: ui.number | ui.select) -> None:
        field.on_value_change(lambda: None if self._is_filling else self._toss())
        if isinstance(field, ui.number):
            field.props("debounce=600")

    def _request(self) -> TossRequest:
        assert self._file
        values = {name: field.value for name, field in self._fields.items() if field.value not in (None, "")}
        given = {name: whole(value) if isinstance(value, float) else value for name, value in values.items()}
        if "infill" in given:
            given["infill"] = round(checked_number("--infill", given["infill"], 0, 100, "per cent") / 100, 6)
        densities = {part: whole(each) for part, each in self._given_densities().items() if each is not None}
        return TossRequest(self._file, density=densities or None, **given)

    async def _take(self, name: str, content: bytes) -> None:
        """Only a file that no setting could mend is turned away, and then nothing changes."""
        with reporting(self._notice):
            file = await in_thread(lambda: self._tab.put(name, content))
            try:
                await self._work.run("Reading the mesh", jobs.read, file, folder=self._tab.folder)
            except InputError as error:
                if error.option not in _OF_ONE_FILE:
                    self._compare()
                    raise
            self._file, self._is_filling = file, True
            for keyword, blank in _OF_ONE_FILE.items():
                self._fields[keyword].value = blank
            self._is_filling = False
            self._ask_densities({})
            await self._toss()

    async def _toss(self) -> None:
        if not (file := self._file):
            return
        self._notice.show()
        self._work.stop()
        self._compare()
        self._resume.set_visibility(False)
        with reporting(self._notice):
            request = self._request()
            try:
                tossed, scene = await self._work.run(
                    "Getting ready", jobs.toss, request, folder=self._tab.folder
                )
            except StoppedError as stop:
                self._resume.set_visibility(bool(stop.args))
                raise
            self._tossed = request, tossed
            self._name_of_file.text = file.name
            self._show_material(tossed)
            self._empty.set_visibility(False)
            self._found.set_visibility(True)
            self._correction.set_visibility(True)
            self._faces.show(tossed, scene, (file, request.pick))
            await self._name()

    def _show_material(self, tossed: Tossed) -> None:
        """An empty field shows what was used, which may be the file's own."""
        material, parts = tossed.die.material, list(tossed.die.parts) if len(tossed.die.parts) > 1 else []
        if list(self._densities) != parts:
            self._ask_densities(dict.fromkeys(parts))
        used = [(self._fields["infill"], 100 * material.infill), (self._fields["shell"], material.shell)]
        for field, value in (*used, *((self._densities[part], material.density(part)) for part in parts)):
            field.props["placeholder"] = f"{value:g}" if field.value is None else "As the file says"

    def _given_densities(self) -> dict[str, float | None]:
        return {part: field.value for part, field in self._densities.items()}

    def _ask_densities(self, parts: Mapping[str, float | None]) -> None:
        with self._parts.clear():
            self._densities = {
                part: ui.number(f"Density of {part}", value=value, suffix="g/cm³", step=0.1)
                for part, value in parts.items()
            }
        for field in self._densities.values():
            self._follow(field)

    def _labels(self) -> str | None:
        return labels_text(labels) if (labels := self._faces.labels) else None

    async def _name(self) -> None:
        """Names change no toss, so the counts are kept."""
        assert self._tossed
        (request, tossed), labels = self._tossed, self._labels()
        self._notice.show()
        with reporting(self._notice):
            document = await in_thread(lambda: (tossed.renamed(labels) if labels else tossed).document())
            if self._tossed[1] is tossed and self._labels() == labels:
                self._answer.show(document)
                self._faces.retag()
                self._command.show(replace(request, labels=labels))
        self._compare()

    def _correction_request(self) -> DesignRequest:
        if not (self._tossed and self._is_tossed()):
            raise InputError("It has to be tossed with these settings before it can be corrected.")
        (request, tossed), labels = self._tossed, self._labels()
        return DesignRequest(
            len((tossed.renamed(labels) if labels else tossed).die.target),
            start=request.die,
            **request.given("table", "unit", "pick", "infill", "shell", "density"),
            labels=labels,
            cavity=self._cavity.value,
            max_bias=float(self._limit.value) if self._limit.value else None,
            cross_check=self._twice.value,
        )

    def _is_tossed(self) -> bool:
        """Whether the result on show is for the file and the settings on show."""
        with suppress(InputError):
            return bool(self._tossed and self._tossed[0].given() == self._request().given())
        return False

    def _compare(self) -> None:
        """Says of each result whether the form has moved on."""
        is_tossed, wanted = self._is_tossed(), None
        self._found.props["data-stale"] = str(not is_tossed).lower()
        self._resume.set_visibility(bool(self._file) and not is_tossed)
        with suppress(InputError):
            wanted = self._correction_request()
        self._making.result.set_visibility(bool(self._making.made))
        is_old = self._making.made and not self._making.is_for(wanted)
        self._moved_on.show("The settings have changed since this was made." if is_old else "", "unsure")

    async def _correct(self) -> None:
        with reporting(self._making.notice):
            await self._making.start(jobs.make, self._correction_request())
