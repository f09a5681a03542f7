"""The fields that say how a die looks and how it is printed."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from nicegui import ui

from fairdice.errors import InputError
from fairdice.studio.calls import labels_text
from fairdice.studio.tab import Tab
from fairdice.studio.widgets import DropZone, Notice, box, card, folded, hint, vanishing, whole
from fairdice.studio.work import in_thread, reporting
from fairdice.tasks.design.preview import font_names, preview
from fairdice.tasks.design.request import DesignRequest
from fairdice.tasks.options.lettering import parse_labels
from fairdice.tasks.studio import LETTERING_FILES, USUAL_COLOURS

PRINTING = ("slicer", "bumpers", "colours")  # the fields that need no new fit

_NUMBERINGS = {"": "Usual", "opposite": "Opposites add up", "balanced": "Balanced", "spindown": "Spindown"}
_MARKS = {"": "Dot, if needed", "bar": "Bar", "none": "None"}
_PRINTERS = {"": "Filament (FDM)", "resin": "Resin"}
_SLICERS = {"": "Prusa, Bambu or Orca", "cura": "Cura"}
_PARTS = {"body": "Die", "numerals": "Labels"}
_COLOURS = dict(zip(_PARTS, map(str.lower, USUAL_COLOURS), strict=True))
_TYPING = "debounce=120"  # ms
_ROOMY_MM = 40  # a cube on which any sound font or logo fits


class Form:
    """A select's value is always one of its own options, so a font or a logo is never a typed path."""

    def __init__(
        self, tab: Tab, on_change: Callable[[], Awaitable[None]], on_colour: Callable[[], None]
    ) -> None:
        self._tab, self._on_change, self._on_colour = tab, on_change, on_colour
        self._fields: dict[str, Any] = {}
        self._logos: dict[Path, ui.select] = {}
        self._results: list[str] = []
        self._usual_labels: list[str] = []
        self.colours = tab.carried("colours", lambda: self.colours, _COLOURS)
        with card("Make it yours", "form"):
            self._lettering()
            with folded("More about the labels"):
                self._details()
            with folded("Printer and slicer"):
                self._printing()
        fonts = self._fields["font"]
        fonts.set_options(tab.carried("fonts", lambda: fonts.options, fonts.options))
        tab.carry("design", self._fields)
        logos: dict[Path, str] = tab.carried(
            "logos", lambda: {path: field.value for path, field in self._logos.items()}, {}
        )
        for path, result in logos.items():
            self._add_logo(path, result)
        for field in self._fields.values():
            field.on_value_change(on_change)

    def options(self, *names: str) -> dict[str, Any]:
        """These keywords of `design`, or else all, where they are set."""
        values = {name: field.value for name, field in self._fields.items()}
        values["labels"] = self._labels()
        values["symbol"] = {
            field.value: path for path, field in self._logos.items() if field.value in self._results
        }
        if self.colours != _COLOURS:
            values["colours"] = ",".join(colour.removeprefix("#") for colour in self.colours.values())
        return {
            name: whole(value) if isinstance(value, float) else value
            for name, value in values.items()
            if (name in names or not names) and value is not False and value not in (None, "", {})
        }

    def offer_labels(self, labels: list[str]) -> None:
        """A new die's own, to be edited. Labels that were edited already stay."""
        is_edited, self._usual_labels = bool(self._labels()), labels
        self._fields["labels"].props["placeholder"] = ", ".join(labels)
        if not is_edited:
            self._fields["labels"].value = ", ".join(labels)

    def offer_results(self, results: list[str]) -> None:
        """The labels that a logo can replace. One whose label has gone waits for it to come back."""
        self._results = list(
            dict.fromkeys([*(x for x in parse_labels(self._labels()) if x in results), *results])
        )
        for field in self._logos.values():
            field.set_options(list(dict.fromkeys([*self._results, field.value])))
            field.props["hint"] = None if field.value in results else "Not used: this die has no such label."
        chosen = [field.value for field in self._logos.values() if field.value in results]
        if twice := [label for label in chosen if chosen.count(label) > 1]:
            raise InputError(f"Two logos are in place of {twice[0]!r}. Move one, or remove it.")

    def _labels(self) -> str:
        """With commas between them, or one a line. Empty if they are the usual."""
        text = self._fields["labels"].value
        lines = [line.strip().removesuffix(",") for line in text.splitlines() if line.strip()]
        if lines and len(lines) == len(self._usual_labels):
            return labels_text(lines)
        text = ", ".join(lines)
        return "" if text == ", ".join(self._usual_labels) else text

    def _lettering(self) -> None:
        with box("pair"):
            self._number("size", "Size", "mm", 1)
            self._number("round", "Rounded edges", "mm", 0.25, "Sharp")
        fonts = {"": "Usual", **{name: name for name in font_names()}}
        self._fields["font"] = ui.select(fonts, label="Font", value="", with_input=True)
        self._fields["labels"] = ui.textarea("Labels").props(f"autogrow spellcheck=false {_TYPING}")
        DropZone(
            "Drop a logo (SVG) or a font",
            LETTERING_FILES,
            lambda text: self._notice.show(text, "bad"),
            self._take,
        )
        self._notice = Notice()
        self._logo_list = box("stack")
        with box("line"):
            for part, title in _PARTS.items():
                with box("colour", "label"):
                    picker = box("", "input").props("type=color")
                    picker.props["defaultValue"] = self.colours[part]
                    ui.label(title)
                picker.on(
                    "input",
                    lambda event, part=part: self._recolour(part, str(event.args)),
                    js_handler="(event) => emit(event.target.value)",
                    throttle=0.05,
                )
            hint("These go into the 3MF. Your slicer may still ask for the filaments.").classes("grow")

    def _details(self) -> None:
        with box("pair"):
            self._number("numeral_height", "Height", "mm", 0.5)
            self._number("depth", "Depth", "mm", 0.1)
            self._fields["numbering"] = ui.select(_NUMBERINGS, label="Order", value="")
            self._fields["mark"] = ui.select(_MARKS, label="Mark on 6 and 9", value="")
        self._fields["pips"] = ui.checkbox("Pips, for up to 9").props("dense")

    def _printing(self) -> None:
        with box("pair"):
            self._fields["printer"] = ui.select(_PRINTERS, label="Printer", value="")
            self._fields["slicer"] = ui.select(_SLICERS, label="Slicer", value="")
        self._fields["fins"] = ui.checkbox("Fins, even where it prints fairer without").props("dense")
        self._fields["bumpers"] = ui.checkbox("Guard its edges with bumpers").props("dense")

    def _number(self, name: str, title: str, unit: str, step: float, usual: str = "Usual") -> None:
        self._fields[name] = ui.number(title, placeholder=usual, suffix=unit, step=step).props(_TYPING)

    async def _recolour(self, part: str, colour: str) -> None:
        self.colours = {**self.colours, part: colour}
        self._on_colour()
        await self._on_change()

    async def _take(self, name: str, content: bytes) -> None:
        """A file is tried before it replaces anything."""
        self._notice.show()
        with reporting(self._notice):
            copy = self._tab.put(name, content)
            is_logo = copy.suffix.lower() == ".svg"
            trial: dict[str, Any] = {"symbol": {"6": copy}} if is_logo else {"font": copy}
            try:
                await in_thread(lambda: preview(DesignRequest(6, size=_ROOMY_MM, **trial)), engraves=True)
            except InputError as error:
                if "has no glyph" not in str(error):  # a font of runes needs no digits
                    raise
            if is_logo:
                self._add_logo(copy, self._free_result())
                await self._on_change()
            else:
                fonts, path = self._fields["font"], str(copy)
                fonts.set_options({**fonts.options, path: copy.name}, value=path)

    def _add_logo(self, path: Path, result: str) -> None:
        async def remove() -> None:
            del self._logos[path]
            row.set_visibility(False)
            await self._on_change()

        if path in self._logos:
            return
        with self._logo_list, box("line") as row:
            results = list(dict.fromkeys([*self._results, result]))
            field = ui.select(results, label=f"{path.name} goes in place of", value=result)
            self._logos[path] = field.classes("grow").on_value_change(self._on_change)
            vanishing(ui.button(icon="close", color=None, on_click=remove)).props(
                'flat round dense aria-label="Remove the logo"'
            )

    def _free_result(self) -> str:
        taken = {field.value for field in self._logos.values()}
        return next((result for result in reversed(self._results) if result not in taken), "")
