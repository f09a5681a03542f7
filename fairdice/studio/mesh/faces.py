"""A tossed mesh coloured by each result's bias, and the fields that name its results."""

from collections.abc import Awaitable, Callable, Hashable
from functools import partial

from nicegui import events, ui

from fairdice.report.decimals import estimate_parts
from fairdice.studio.tab import Tab
from fairdice.studio.widgets import Bar, Viewer, axis, box, colour_of, hint, reach_of
from fairdice.tasks.studio import Scene
from fairdice.tasks.toss.naming import faces_in_order, result_names
from fairdice.tasks.toss.result import Tossed

_LEAST_REACH = 0.1  # a bias of 1% must not look alarming
_CUTS, _CHOSEN = "#2a2f38", "#f2c230"


class Faces:
    def __init__(self, tab: Tab, on_name: Callable[[], Awaitable[None]]) -> None:
        self._on_name = on_name
        # The names that were typed for each die, by its source and its faces.
        self._names: dict[Hashable, dict[str, str]] = tab.carried("names", self._all_names, {})
        self._key: Hashable = None
        self._chosen: str | None = None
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
                hint("Drag to turn it. To name a face, click it or its box: it turns yellow.")
            self._rows = box("rows")

    @property
    def labels(self) -> list[str] | None:
        """For `labels=`, or None if no result was named."""
        if not any(field.value.strip() for field in self._fields.values()):
            return None
        return [field.value.strip() or field.props["placeholder"] for field in self._fields.values()]

    def show(self, tossed: Tossed, scene: Scene, source: Hashable) -> None:
        """Names are kept for as long as the source and its faces stay the same."""
        die = tossed.die
        key = source, die.labels, tuple(die.normals.round(1).flat)
        is_same, self._names, self._key, self._chosen = key == self._key, self._all_names(), key, None
        typed = self._names.get(key, {})
        names, biases = dict(zip(die.labels, result_names(die), strict=True)), tossed.bias.outcomes
        reach = reach_of(biases.values(), _LEAST_REACH)
        self._tossed, self._fields = tossed, {}
        shown = {} if tossed.fair_by_symmetry else biases
        self._colours = {f"face {i}": colour_of(shown.get(own), reach) for i, own in enumerate(die.labels)}
        with self._rows.clear():
            hint("Result")
            axis(reach)
            hint("Bias").classes("end")
            for label in dict.fromkeys(die.labels[face] for face in faces_in_order(die)):
                if label not in biases:
                    continue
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
        chosen = {f"face {i}": _CHOSEN for i, label in enumerate(die.labels) if label == self._chosen}
        self._viewer.paint({**self._colours, **chosen, "cuts": _CUTS}, tags)

    def _all_names(self) -> dict[Hashable, dict[str, str]]:
        return {**self._names, self._key: {label: field.value for label, field in self._fields.items()}}

    def _pick(self, event: events.GenericEventArguments) -> None:
        labels = dict(enumerate(self._tossed.die.labels if self._tossed else ()))  # the cuts are a part too
        if field := self._fields.get(labels.get(event.args, "")):
            self._is_picking = True
            field.run_method("focus")
            field.run_method("select")

    def _turn_to(self, label: str) -> None:
        """Unless the face was clicked, and so is in view already."""
        if not self._is_picking:
            self._viewer.face(self._above(label))
        self._is_picking, self._chosen = False, label
        self.retag()

    def _above(self, label: str) -> list[float]:
        assert self._tossed
        die = self._tossed.die
        return (-die.normals[die.labels.index(label)]).tolist()
