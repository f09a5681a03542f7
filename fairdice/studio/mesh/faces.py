"""A tossed mesh coloured by each result's bias, and the fields that name its results."""

from collections.abc import Awaitable, Callable
from functools import partial

from nicegui import events, ui

from fairdice.report.decimals import estimate_parts
from fairdice.shapes.labels import rising
from fairdice.studio.bars import Bar, axis, colour_of, reach_of
from fairdice.studio.tab import Tab
from fairdice.studio.viewer import Viewer
from fairdice.studio.widgets import box, hint
from fairdice.tasks.studio import Scene
from fairdice.tasks.toss.naming import result_names
from fairdice.tasks.toss.run import Tossed

_LEAST_REACH = 0.1  # a bias of 1% must not look alarming


class Faces:
    def __init__(self, tab: Tab, on_name: Callable[[], Awaitable[None]]) -> None:
        self._on_name = on_name
        self._earlier: dict[str, str] = tab.carried("names", lambda: self._typed() or self._earlier, {})
        self._tossed: Tossed | None = None
        self._fields: dict[str, ui.input] = {}  # by the die's own label, from the lowest up
        self._colours: dict[str, str] = {}
        self._is_picking = False
        with box("faces"):
            with box("stack"):
                self._viewer = Viewer("Your mesh, coloured by bias").on("pick", self._pick)
                with box("line legend"):
                    for kind, text in (
                        ("often", "Too often"),
                        ("even", "No bias shown"),
                        ("seldom", "Too seldom"),
                    ):
                        hint(text).classes(kind)
                hint("Drag to turn it. To name a face, click it or type in its box.")
            self._rows = box("rows")

    @property
    def labels(self) -> list[str] | None:
        """For `labels=`, or None if no result was named."""
        if not any(field.value.strip() for field in self._fields.values()):
            return None
        return [field.value.strip() or field.props["placeholder"] for field in self._fields.values()]

    def show(self, tossed: Tossed, scene: Scene, is_same_file: bool) -> None:
        """Names are kept if the faces are still the same."""
        die, old = tossed.die, self._tossed
        is_same = bool(is_same_file and old and _same_faces(old, tossed))
        typed = self._typed() if is_same else self._earlier if is_same_file and not old else {}
        names, biases = dict(zip(die.labels, result_names(die), strict=True)), tossed.bias.outcomes
        reach = reach_of(biases.values(), _LEAST_REACH)
        self._tossed, self._fields = tossed, {}
        shown = {} if tossed.fair_by_symmetry else biases
        self._colours = {f"face {i}": colour_of(shown.get(own), reach) for i, own in enumerate(die.labels)}
        with self._rows.clear():
            hint("Result")
            axis(reach)
            hint("Bias").classes("end")
            for label in sorted(biases, key=rising):
                field = ui.input(
                    value=typed.get(label, ""), placeholder=names[label], on_change=self._on_name
                )
                field.props.update({"aria-label": f"What result {names[label]} shows", "debounce": 200})
                self._fields[label] = field.on("focus", partial(self._turn_to, label), args=[])
                Bar().show(biases[label], reach)
                ui.label(estimate_parts(biases[label], signed=True, width=0.05)[0]).classes("end")
        worst = max(biases, key=lambda label: abs(biases[label].value))
        self._viewer.show({**scene, "front": [self._above(worst), None]}, keep_turn=is_same)
        self.retag()

    def retag(self) -> None:
        assert self._tossed
        names = dict(zip(self._fields, self.labels or (), strict=False))
        die = self._tossed.die
        tags = [names.get(label, own) for label, own in zip(die.labels, result_names(die), strict=True)]
        self._viewer.paint(self._colours, tags)

    def _typed(self) -> dict[str, str]:
        return {label: field.value for label, field in self._fields.items()}

    def _pick(self, event: events.GenericEventArguments) -> None:
        if self._tossed and (field := self._fields.get(self._tossed.die.labels[int(event.args)])):
            self._is_picking = True
            field.run_method("focus")
            field.run_method("select")

    def _turn_to(self, label: str) -> None:
        """Unless the face was clicked, and so is in view already."""
        if not self._is_picking:
            self._viewer.face(self._above(label))
        self._is_picking = False

    def _above(self, label: str) -> list[float]:
        assert self._tossed
        die = self._tossed.die
        return (-die.normals[die.labels.index(label)]).tolist()


def _same_faces(one: Tossed, other: Tossed) -> bool:
    first, second = one.die, other.die
    return first.labels == second.labels and bool(abs(first.normals - second.normals).max() < 0.05)
