"""The die to turn, drawn by the reports' own painter, which needs no graphics card."""

from collections.abc import Mapping, Sequence

from nicegui import ui

from fairdice.tasks.studio import Scene


class Viewer(ui.element, component="viewer.js"):
    """Emits `pick` with the index of a part that is clicked."""

    def __init__(self, label: str, still: bool = False) -> None:
        super().__init__()
        self.props.update(label=label, still=still)
        self.classes("viewer")

    def show(self, scene: Scene | None, keep_turn: bool = False) -> None:
        """A scene with frames plays its toss."""
        self.props["scene"] = scene and {**scene, "keepTurn": keep_turn}

    def paint(self, colours: Mapping[str, str], tags: Sequence[str] | None = None) -> None:
        """Colours by part, as #rrggbb, and the tags' text. This does not send the scene again."""
        self.run_method("paint", dict(colours), tags)

    def face(self, direction: Sequence[float]) -> None:
        self.run_method("face", list(direction))
