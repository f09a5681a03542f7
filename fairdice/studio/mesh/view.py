"""Tossing a user's own mesh, and correcting it."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from nicegui import background_tasks, ui

from fairdice.errors import InputError, checked_number
from fairdice.shapes.material import DEFAULT_DENSITY, DEFAULT_SHELL_MM
from fairdice.shapes.mesh.die import UNNAMED
from fairdice.shapes.mesh.parts import WARNING
from fairdice.studio import jobs
from fairdice.studio.calls import Call, in_page_words, labels_text
from fairdice.studio.mesh.faces import Faces
from fairdice.studio.tab import Tab
from fairdice.studio.widgets import (
    Command,
    DropZone,
    Notice,
    box,
    card,
    folded,
    hint,
    printout,
    show_made,
    vanishing,
    whole,
)
from fairdice.studio.work import StoppedError, Work, in_thread, reporting
from fairdice.tasks.studio import MESH_FILES, Scene
from fairdice.tasks.toss.plain import is_fair, plain_verdict
from fairdice.tasks.toss.renaming import renamed
from fairdice.tasks.toss.run import Tossed

_TABLES = {"everyday": "Any everyday table", "hard": "A hard table", "felt": "Felt"}
_UNITS = {
    "": "As the file says, or mm",
    "mm": "Millimetres",
    "cm": "Centimetres",
    "m": "Metres",
    "in": "Inches",
}
_LIMITS = {"": "Usual", "0.05": "5%, quicker", "0.02": "2%, slower"}
_READING = ("unit", "faces", "pick")


class MeshView:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._file: Path | None = None  # the last that could be read
        self._wanted: Path | None = None  # that one, or a later one that is being read
        self._refused: Path | None = None  # a later one that could not be, which other settings may mend
        self._is_filling = False
        self._tossed: tuple[Call, Tossed] | None = None
        self._densities: dict[str, ui.number] = {}
        with card("Your mesh", "form"):
            self._form()
        with box("stack results"):
            with card("How it would roll"):
                self._work, self._notice = Work(), Notice()
                self._resume = ui.button("Toss it", icon="refresh", on_click=self._again)
                vanishing(self._resume).classes("start")
                self._empty = ui.label("Drop in a die's mesh to see which faces it favours.").classes("empty")
                with box("stack") as self._found:
                    self._name_of_file = ui.label().classes("strong")
                    self._verdict, self._warnings = Notice("verdict"), Notice()
                    self._faces = Faces(tab, self._name)
                    self._notes = hint()
                    with folded("The statistics"):
                        self._printout = printout()
                    self._command = Command()
            with card("Correct it") as self._correction:
                hint(
                    "This finds the smallest stretch that evens the die, and keeps its engraving. "
                    "It can take some minutes."
                )
                with box("line"):
                    ui.button("Correct it", icon="balance", on_click=self._correct)
                    self._limit = ui.select(_LIMITS, label="Bias allowed", value="").classes("limit")
                    self._cavity = ui.checkbox("Sealed cavity, if it helps").props("dense")
                    self._twice = ui.checkbox("Check in a second simulator", value=True).props("dense")
                self._correcting, self._outcome, self._result = Work(), Notice(), box("stack")
        for part in (self._found, self._correction, self._resume):
            part.set_visibility(False)
        tab.carry("correction", {"limit": self._limit, "cavity": self._cavity, "twice": self._twice})
        self._dropped: tuple[str, bytes] | None = tab.carried("mesh", lambda: self._dropped, None)
        self._ask_densities(tab.carried("densities", self._given_densities, {}))
        if self._dropped:  # the tosses are seeded, so they come out as before
            self._file = self._wanted = tab.put(*self._dropped)
            background_tasks.create(self._again())

    def _form(self) -> None:
        DropZone(
            "Drop a mesh, or choose one", MESH_FILES, lambda text: self._notice.show(text, "bad"), self._take
        )
        hint("STL, 3MF, OBJ, PLY or GLB. It stays on this computer.")
        self._table = ui.select(_TABLES, label="Rolled on", value="everyday")
        with box("pair"):
            self._infill = ui.number("Infill", placeholder="100", suffix="%", step=5)
            self._shell = ui.number("Solid skin", placeholder=f"{DEFAULT_SHELL_MM:g}", suffix="mm", step=0.2)
        self._parts = box("stack")
        with folded("If it was misread"):
            with box("pair"):
                self._count = ui.number("Number of faces", placeholder="As found", step=1)
                self._pick = ui.number("Which die", placeholder="The largest", step=1)
            self._unit = ui.select(_UNITS, label="Unit", value="")
        names = ("table", "infill", "shell", "count", "pick", "unit")
        self._tab.carry("reading", {name: getattr(self, f"_{name}") for name in names})
        for field in (self._table, self._infill, self._shell):
            self._follow(field, self._again)
        for field in (self._count, self._pick, self._unit):
            self._follow(field, self._reread)

    def _follow(self, field: ui.number | ui.select, action: Callable[[], Awaitable[None]]) -> None:
        field.on_value_change(lambda: None if self._is_filling else action())
        if isinstance(field, ui.number):
            field.props("debounce=600")

    def _reading(self, file: Path) -> dict[str, Any]:
        """The densities belong to the file on show."""
        infill = self._infill.value
        is_sparse = (
            infill is not None and checked_number("The infill", whole(infill), 0, 100, "per cent") < 100
        )
        densities = {
            part: whole(given) for part, given in self._given_densities().items() if given is not None
        }
        return {
            "table": self._table.value,
            "unit": self._unit.value,
            "faces": whole(self._count.value),
            "pick": whole(self._pick.value),
            "infill": None if infill is None else round(infill / 100, 6),
            "shell": whole(self._shell.value) if is_sparse else None,
            "density": (densities or None) if file == self._file else None,
        }

    async def _take(self, name: str, content: bytes) -> None:
        """What was said of how to read one file is not held against the next."""
        with reporting(self._notice):
            await self._toss(await in_thread(lambda: self._tab.put(name, content)), afresh=True)

    async def _again(self) -> None:
        with reporting(self._notice):
            if file := self._wanted or self._refused:
                await self._toss(file, afresh=file not in (self._file, self._refused))

    async def _reread(self) -> None:
        with reporting(self._notice):
            if file := self._refused or self._wanted:
                await self._toss(file)

    async def _toss(self, file: Path, afresh: bool = False) -> None:
        """Until it is done, any result that its settings no longer match is dimmed."""
        self._notice.show()
        self._resume.set_visibility(False)
        self._wanted, self._refused = file, None
        self._found.props["data-stale"] = "true"
        try:
            call = Call("toss", [file.name], self._reading(file) | dict.fromkeys(_READING * afresh))
            tossed, scene = await self._work.run("Getting ready", jobs.toss, call, folder=file.parent)
        except StoppedError as stop:
            self._resume.set_visibility(bool(stop.args))
            raise
        except InputError:
            self._work.stop()
            if file != self._file:
                self._wanted, self._refused = self._file, file
                self._found.props["data-stale"] = str(not self._is_current()).lower()
            raise
        self._is_filling = afresh
        if afresh:
            self._count.value, self._pick.value, self._unit.value = None, None, ""
        self._is_filling = False
        await self._show(file, call, tossed, scene)

    def _is_current(self) -> bool:
        """Whether the result on show is for the file and the settings on show."""
        with suppress(InputError):
            if self._file and self._tossed and self._wanted == self._file:
                return Call("", [], self._reading(self._file)).keywords == self._tossed[0].keywords
        return False

    async def _show(self, file: Path, call: Call, tossed: Tossed, scene: Scene) -> None:
        is_same, self._file, self._tossed = file == self._file, file, (call, tossed)
        self._found.props["data-stale"] = "false"
        self._correcting.stop()
        self._result.clear()
        self._outcome.show()
        self._name_of_file.text = file.name
        if not is_same or list(self._densities) != _parts(tossed):
            self._ask_densities(dict.fromkeys(_parts(tossed)))
        if not is_same:
            self._dropped = file.name, file.read_bytes()
        self._empty.set_visibility(False)
        self._found.set_visibility(True)
        self._correction.set_visibility(True)
        self._faces.show(tossed, scene, is_same)
        notes = [note for note in tossed.die.notes if note != UNNAMED]
        self._warnings.show(" ".join(note for note in notes if note.startswith(WARNING)), "unsure")
        self._notes.text = in_page_words(" ".join(note for note in notes if not note.startswith(WARNING)))
        await self._name()

    def _given_densities(self) -> dict[str, float | None]:
        return {part: field.value for part, field in self._densities.items()}

    def _ask_densities(self, parts: dict[str, float | None]) -> None:
        with self._parts.clear():
            self._densities = {
                part: ui.number(
                    f"Density of {part}",
                    value=value,
                    placeholder=f"{DEFAULT_DENSITY:g}",
                    suffix="g/cm³",
                    step=0.1,
                )
                for part, value in parts.items()
            }
        for field in self._densities.values():
            self._follow(field, self._again)

    def _labels(self) -> str | None:
        return labels_text(labels) if (labels := self._faces.labels) else None

    async def _name(self) -> None:
        """Names change no toss, so the counts are kept."""
        assert self._tossed
        (call, tossed), labels = self._tossed, self._labels()

        def in_words() -> tuple[str, str, str]:
            named = renamed(tossed, labels) if labels else tossed
            return plain_verdict(named), jobs.TONES[is_fair(named)], str(named)

        self._notice.show()
        with reporting(self._notice):
            verdict, tone, text = await in_thread(in_words)
            if self._tossed[1] is tossed and self._labels() == labels:
                self._verdict.show(verdict, tone)
                self._printout.text = text
                self._faces.retag()
                self._command.show(Call("toss", call.arguments, {**call.options, "labels": labels}).command)

    async def _correct(self) -> None:
        self._outcome.show()
        self._result.clear()
        with reporting(self._outcome):
            assert self._file and self._tossed
            if not self._is_current():
                raise InputError("It has to be tossed with these settings before it can be corrected.")
            (tossing, tossed), labels = self._tossed, self._labels()
            options = {name: value for name, value in tossing.options.items() if name != "faces"}
            options |= {"labels": labels, "cavity": self._cavity.value or None, "out": "corrected"}
            options |= {"max_bias": float(self._limit.value)} if self._limit.value else {}
            options |= {} if self._twice.value else {"cross_check": False}
            outcomes = len((renamed(tossed, labels) if labels else tossed).die.target)
            call = Call("design", [outcomes], {"start": self._file.name, **options})
            made = await self._correcting.run("Getting ready", jobs.design, call, folder=self._file.parent)
            with self._result:
                show_made(made, "What was changed, and the statistics")
                Command().show(call.command)


def _parts(tossed: Tossed) -> list[str]:
    return list(tossed.die.parts) if len(tossed.die.parts) > 1 else []
