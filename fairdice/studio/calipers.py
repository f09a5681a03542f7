"""The view “Use calipers”: judging a real die, or its printer, by its widths."""

import base64
import csv
from pathlib import Path, PurePath
from typing import Any

from fairdice.errors import InputError
from fairdice.studio.design.form import PRINTERS
from fairdice.studio.jobs import Ask
from fairdice.studio.result import Result
from fairdice.studio.state import Problem, State, attempt, watch
from fairdice.studio.widgets import DropZone, Fields, box, card, drawn, folded, hint
from fairdice.studio.words import labels_text
from fairdice.studio.work import ask_for, work_of
from fairdice.tasks.measure.request import MeasureRequest
from fairdice.tasks.studio import MAX_BYTES, widths_to_take

_DICE = {f"d{faces}": f"d{faces}" for faces in (20, *range(3, 20), 24, 30)}
_NUMBERINGS = {"": "Usual", "shop": "As in shops", "ours": "As fairdice numbers it", "spindown": "Spindown"}
_KINDS = {".json": "saved die", ".toml": "earlier printer"}  # any other file is a table of widths


class CalipersView:
    def __init__(self, state: State) -> None:
        self._state, fields = state, Fields(state)
        with card("Measure your die", "form"):
            with box("pair"):
                kind = fields.select("die", "Die", _DICE)
                fields.select("numbering", "Order", _NUMBERINGS)
            watch(lambda: not state.get("saved die"), kind.set_enabled)
            drawn(lambda: not state.get("table") and self._prefix(), self._width_fields, "widths")
            DropZone("Or drop a table of widths, or a saved die", {"": MAX_BYTES}, self._take)
            for key in ("table", *_KINDS.values()):
                fields.file(key)
            with folded("More about it"), box("pair"):
                fields.number("round", "Rounded edges", suffix="mm", step=0.25)
                fields.text("which", "Which die", "If a table has several")
            fields.tick("profile", "I printed it: make a file that corrects my printer")
            with box("stack") as printing:
                fields.select("printer", "Printer", PRINTERS)
                hint("If the print was already corrected, drop in the printer's file that was used.")
                hint("To use the new file, download it and drop it into “Design a die”.")
            watch(lambda: bool(state.get("profile")), printing.set_visibility)
            fields.clear_button()
        with box("stack results"):
            with card("What to measure"):
                drawn(lambda: attempt(lambda: widths_to_take(self._die())[1]), _picture)
            with card("What the widths show", "measured"):
                empty = "Widths can show that a die is biased, but never that it is fair."
                Result(work_of(state, "measure"), self._wanted, empty, "Judge it", self._by_field)

    def _die(self) -> Path | str:
        return self._state.path("saved die") or self._state.get("die", "d20")

    def _prefix(self) -> str:
        """Each die has widths of its own."""
        return f"{PurePath(self._die()).name} "

    def _take(self, name: str, content: bytes) -> None:
        self._state.set({_KINDS.get(PurePath(name).suffix.lower(), "table"): self._state.keep(name, content)})

    def _width_fields(self, prefix: str) -> None:
        if isinstance(pairs := attempt(lambda: widths_to_take(self._die())[0]), Problem):
            return
        hint("One width for each pair of opposite faces. If your die's pairs differ, change them.")
        fields = Fields(self._state, prefix)
        for at, pair in enumerate(pairs):
            # Tab goes down the widths.
            fields.text(f"faces {at}", None, pair, pair).props("tabindex=-1 prefix=Shows aria-label=Faces")
            width = fields.text(f"width {at}", None, "Width").props("inputmode=decimal suffix=mm")
            width.props["aria-label"] = f"Width of {pair}"

    def _by_field(self, refusal: str) -> str:
        """Typed widths have no lines that the user could count."""
        typed = (self._wanted() or {}).get("texts", {}).get("widths.csv", "")
        for number, row in enumerate(csv.reader(typed.splitlines()), 1):
            refusal = refusal.replace(f"widths.csv, line {number}:", f"For {row[0]},")
        return refusal

    def _wanted(self) -> Ask | None:
        state, texts = self._state, {}
        options: dict[str, Any] = state.given("numbering", "round", *["which"] * bool(state.get("table")))
        if not state.get("table"):
            typed, pairs = state.group(self._prefix()), widths_to_take(self._die())[0]
            rows = [(typed.get(f"faces {at}", p), typed.get(f"width {at}", "")) for at, p in enumerate(pairs)]
            if not any(width for _, width in rows):
                return None
            if missing := [pair for pair, width in rows if not width]:
                raise InputError(f"Still to measure: {', '.join(missing)}.")
            texts["widths.csv"] = "".join(f"{labels_text(row)}\n" for row in [("face", "width_mm"), *rows])
        if state.get("profile"):
            earlier = state.path("earlier printer")
            options["printer"] = earlier or state.get("printer") or None
            options["out"] = f"{earlier.stem}-2.toml" if earlier else "printer.toml"
        return ask_for(MeasureRequest(self._die(), state.path("table") or "widths.csv", **options), (), texts)


def _picture(png: bytes | Problem) -> None:
    if not isinstance(png, Problem):
        picture = box("picture", "img").props('alt="A die that lies on a face, between the jaws of calipers"')
        picture.props["src"] = f"data:image/png;base64,{base64.b64encode(png).decode()}"
