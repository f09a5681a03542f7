"""An audit: its verdict, and each face with its interval."""

from collections.abc import Mapping

from nicegui import ui

from fairdice.studio.bars import Bar, axis, reach_of
from fairdice.studio.calls import Call, in_page_words
from fairdice.studio.widgets import Command, Notice, box, card, folded, hint, printout
from fairdice.tasks.audit.findings import AuditResult
from fairdice.tasks.audit.plain import plain_verdict
from fairdice.tasks.audit.result import Audit, Audits

_TONES = {"fair": "good", "biased": "bad", "undecided": "unsure"}
_MAX_DICE, _MAX_FACES = 12, 200  # that are drawn; the printout has them all


class Result:
    def __init__(self, when_empty: str) -> None:
        with card("What the rolls show", "results"):
            self._empty = ui.label(when_empty).classes("empty")
            with box("stack") as self._found:
                self._verdict, self._read_as, self._dice = Notice("verdict"), hint(), box("stack")
                self._key = hint()
                with folded("The statistics"):
                    self._printout = printout()
                self._command = Command()
        self.clear()

    def clear(self) -> None:
        self._empty.set_visibility(True)
        self._found.set_visibility(False)

    def show(self, audit: Audit | Audits, call: Call, names: Mapping[str, str] | None = None) -> None:
        """`names` gives the labels of tapped faces, whose reading needs no remark."""
        dice = {"": audit.findings} if isinstance(audit, Audit) else audit.findings
        first = next(iter(dice.values()))
        self._empty.set_visibility(False)
        self._found.set_visibility(True)
        self._verdict.show(plain_verdict(audit, names), _TONES[audit.verdict])
        notes = first.notes if isinstance(audit, Audit) else audit.notes
        self._read_as.text = in_page_words(" ".join([audit.read_as, *notes])) if names is None else ""
        key = ", ".join(f"{face} is {name}" for face, name in (names or {}).items())
        self._printout.text = f"Here and in the log, {key}.\n\n{audit}" if key else str(audit)
        self._command.show(call.command)
        self._key.text = (
            "Each bar spans what that face's true bias could be, and narrows with more rolls. "
            f"The die is called fair once all lie within the green band of {100 * first.max_bias:g}%."
        )
        drawn = sorted(dice, key=lambda name: dice[name].judgement.verdict != "biased")[:_MAX_DICE]
        with self._dice.clear():
            for name in drawn:
                if name:
                    ui.label(f"{name}: {dice[name].judgement.verdict}").classes("strong")
                if len(dice[name].counts) <= _MAX_FACES:
                    _faces(dice[name], names or {})
            if len(dice) > len(drawn):
                hint(f"The other {len(dice) - len(drawn)} dice are under “The statistics”.")


def _faces(found: AuditResult, names: Mapping[str, str]) -> None:
    biases = found.judgement.bias.outcomes
    reach = reach_of(biases.values(), 2 * found.max_bias)
    with box("rows"):
        hint("Face")
        axis(reach)
        hint("Rolls").classes("end")
        for label, bias in biases.items():
            ui.label(names.get(label, label)).classes("strong")
            Bar().show(bias, reach, found.max_bias)
            ui.label(f"{found.counts[label]:,}").classes("end")
