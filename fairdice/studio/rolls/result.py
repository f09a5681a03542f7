"""An audit: its verdict, and each face with its interval."""

from dataclasses import replace

from nicegui import ui

from fairdice.studio.calls import in_page_words
from fairdice.studio.widgets import Answer, Bar, Command, axis, box, card, hint, reach_of
from fairdice.tasks.audit.findings import Findings
from fairdice.tasks.audit.request import AuditRequest
from fairdice.tasks.audit.result import Audit, Audits

_MAX_DICE, _MAX_FACES = 12, 200  # that are drawn; the statistics have the rest


class Result:
    def __init__(self, when_empty: str) -> None:
        with card("What the rolls show", "results"):
            self._empty = ui.label(when_empty).classes("empty")
            with box("stack") as self._found:
                self._answer, self._command = Answer(), Command()
        self.clear()

    def clear(self) -> None:
        self._empty.set_visibility(True)
        self._found.set_visibility(False)

    def show(self, audit: Audit | Audits, request: AuditRequest | None) -> None:
        """`request` repeats it, if the user has a file to give."""
        dice, document = audit.by_name, audit.document()
        self._empty.set_visibility(False)
        self._found.set_visibility(True)
        self._answer.show(replace(document, headline=in_page_words(document.headline)))
        self._command.show(request)
        with self._answer.middle.clear():
            for name in sorted(dice, key=lambda name: dice[name].grade != "biased")[:_MAX_DICE]:
                if name:
                    ui.label(f"{name}: {dice[name].grade}").classes("strong")
                if len(dice[name].counts) <= _MAX_FACES:
                    _faces(dice[name])
            if len(dice) > _MAX_DICE:
                hint(f"The other {len(dice) - _MAX_DICE} dice are under “The statistics”.")
            hint(
                "Each bar spans what that face's true bias could be, and narrows with more rolls. "
                "The die is called fair once all lie within the green band."
            )


def _faces(found: Findings) -> None:
    biases = found.judgement.bias.outcomes
    reach = reach_of(biases.values(), 2 * found.max_bias)
    with box("rows"):
        hint("Face")
        axis(reach)
        hint("Rolls").classes("end")
        for label, bias in biases.items():
            ui.label(label).classes("strong")
            Bar().show(bias, reach, found.max_bias)
            ui.label(f"{found.counts[label]:,}").classes("end")
