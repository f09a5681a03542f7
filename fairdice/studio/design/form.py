"""The fields that say how a die looks and how it is printed, and the options that they stand for."""

from functools import partial
from pathlib import PurePath
from typing import Any

from nicegui import events, ui

from fairdice.errors import checked_count
from fairdice.studio.state import Problem, State, attempt, watch
from fairdice.studio.widgets import DropZone, Fields, box, card, drawn, folded, hint, icon_button, vanishing
from fairdice.studio.words import labels_text
from fairdice.tasks.design.preview import font_names
from fairdice.tasks.options.lettering import parse_labels
from fairdice.tasks.studio import FONT_FILES, LOGO_FILES, PRINTER_FILES, USUAL_COLOURS

FIRST_FACES = 20
PRINTERS = {"": "Filament (FDM)", "resin": "Resin"}

_NUMBERINGS = {"": "Usual", "opposite": "Opposites add up", "balanced": "Balanced", "spindown": "Spindown"}
_MARKS = {"": "Dot, if needed", "bar": "Bar", "none": "None"}
_SLICERS = {"": "Prusa, Bambu or Orca", "cura": "Cura"}
_PARTS = {"body": "Die", "numerals": "Labels"}
_COLOURS = dict(zip(_PARTS, map(str.lower, USUAL_COLOURS), strict=True))
_AS_TYPED = "size round font numeral_height depth numbering mark pips printer slicer fins bumpers"


def faces_of(state: State) -> int:
    return checked_count("The number of faces", state.get("faces", FIRST_FACES) or 0, 2, 200)


def colours_of(state: State) -> dict[str, str]:
    return _COLOURS | state.group("colour ")


def options_of(state: State) -> dict[str, Any]:
    """The keywords of `design` that this form sets. A logo whose label has gone waits for it to come back."""
    options = {k: state.path(f"file {v}") or v for k, v in state.given(*_AS_TYPED.split()).items()}
    results, logos = _results(state), state.group("logo ")
    options["labels"] = _labels(state)
    options["symbol"] = {on: state.path(f"file {name}") for on, name in logos.items() if on in results}
    if (colours := colours_of(state)) != _COLOURS:
        options["colours"] = ",".join(colour.removeprefix("#") for colour in colours.values())
    return {name: value for name, value in options.items() if value is not False and value not in ("", {})}


def _usual_labels(state: State) -> str:
    faces = attempt(partial(faces_of, state))
    return "" if isinstance(faces, Problem) else ", ".join(map(str, range(1, faces + 1)))


def _labels(state: State) -> str:
    """One a line or with commas between them, whichever comes nearer to the faces. Empty if the usual."""
    lines = [line.strip().removesuffix(",") for line in (state.get("labels") or "").splitlines()]
    lines = [line for line in lines if line]
    joined, faces = ", ".join(lines), state.get("faces", FIRST_FACES) or 0
    is_by_line = len(lines) > 1 and abs(len(lines) - faces) <= abs(joined.count(",") + 1 - faces)
    return labels_text(lines) if is_by_line else joined


def _results(state: State) -> list[str]:
    labels = attempt(lambda: parse_labels(_labels(state) or _usual_labels(state)))
    return [] if isinstance(labels, Problem) else list(dict.fromkeys(labels))


class Form:
    """A list's value is always one of its own options, so a font or a printer is never a typed path."""

    def __init__(self, state: State) -> None:
        self._state, self._fields = state, (fields := Fields(state))
        with card("Make it yours", "form"):
            with box("pair"):
                fields.number("size", "Size", suffix="mm", step=1)
                fields.number("round", "Rounded edges", "Sharp", suffix="mm", step=0.25)
            self._list("font", "Font", {"": "Usual", **{name: name for name in font_names()}}, FONT_FILES)
            self._labels_field()
            limits = LOGO_FILES | FONT_FILES | PRINTER_FILES
            DropZone("Drop a logo (SVG), a font or a printer file", limits, self._take)
            drawn(lambda: (state.group("logo "), _results(state)), lambda now: self._logos(*now))
            with box("line"):
                for part in _PARTS:
                    self._colour(part)
                hint("These colour the 3MF for a filament printer.").classes("grow")
            with folded("More about the labels"), box("pair"):
                fields.number("numeral_height", "Height", suffix="mm", step=0.5)
                fields.number("depth", "Depth", suffix="mm", step=0.1)
                fields.select("numbering", "Order", _NUMBERINGS)
                fields.select("mark", "Mark on 6 and 9", _MARKS)
                fields.tick("pips", "Pips, for up to 9")
            with folded("Printer and slicer"):
                with box("pair"):
                    self._list("printer", "Printer", PRINTERS, PRINTER_FILES)
                    fields.select("slicer", "Slicer", _SLICERS)
                fields.tick("fins", "Fins, even where it prints fairer without")
                fields.tick("bumpers", "Guard its edges with bumpers")
            fields.clear_button()

    def _list(self, key: str, title: str, usual: dict[str, str], suffixes: dict[str, int]) -> None:
        """It also offers the dropped files that have these suffixes."""

        def options() -> dict[str, str]:
            dropped = self._state.group("file ")
            return usual | {name: name for name in dropped if PurePath(name).suffix.lower() in suffixes}

        drawn(options, lambda now: self._fields.select(key, title, now, with_input=key == "font"))

    def _labels_field(self) -> None:
        """It offers each die's own labels to edit, but those that were edited stay."""
        state = self._state

        def shown() -> str:
            return _usual_labels(state) if state.get("labels") is None else state.get("labels")

        def save(text: str) -> None:
            if text != shown():
                state.set({"labels": None if text == _usual_labels(state) else text})

        field = ui.textarea("Labels, with commas or one a line", placeholder="1, 2, 3…", value=shown())
        field.on_value_change(lambda event: save(event.value))
        watch(shown, field.props("autogrow spellcheck=false debounce=50").set_value)

    def _colour(self, part: str) -> None:
        with box("colour", "label"):
            picker = box("", "input").props("type=color")
            ui.label(_PARTS[part])
        watch(lambda: colours_of(self._state)[part], lambda colour: picker.props(f"value={colour}"))
        picker.on(
            "input",
            lambda event: self._state.set({f"colour {part}": str(event.args)}),
            js_handler="(event) => emit(event.target.value)",
            throttle=0.1,
        )

    def _take(self, name: str, content: bytes) -> None:
        """A logo goes in place of the last label that has none. A file replaces its earlier version."""
        state, logos = self._state, self._state.group("logo ")
        kept = state.keep(name, content)
        name, suffix = PurePath(kept).name, PurePath(kept).suffix.lower()
        key = "font" if suffix in FONT_FILES else "printer"
        if suffix in LOGO_FILES:
            is_update = state.get(f"file {name}") != kept
            own = [label for label in logos if logos[label] == name and is_update]
            free = [label for label in reversed(_results(state)) if label not in logos]
            key = f"logo {[*own, *free, '1'][0]}"
        state.set({f"file {name}": kept, key: name})

    def _logos(self, logos: dict[str, str], results: list[str]) -> None:
        def move(label: str, event: events.ValueChangeEventArguments) -> None:
            """Any logo that was there takes its place, so that no label has two."""
            self._state.set({f"logo {label}": logos.get(event.value), f"logo {event.value}": logos[label]})

        for label, name in logos.items():
            with box("line"):
                field = ui.select([*results, *{label} - {*results}], label=f"{name} goes in place of")
                field.set_value(label).classes("grow").on_value_change(partial(move, label))
                field.props("" if label in results else 'hint="Not used: this die has no such label."')
                remove = partial(self._state.set, {f"logo {label}": None})
                vanishing(icon_button("close", "Remove the logo", remove))
