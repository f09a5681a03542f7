"""The pieces that the views share. Text is always shown as text."""

import re
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from nicegui import events, ui

from fairdice.report.document import Block, Bullets, Document, Estimate, Grid, Section
from fairdice.report.html.render import fragment
from fairdice.studio.calls import command_line, in_page_words
from fairdice.tasks.request import Request
from fairdice.tasks.studio import Scene

TONES = {"fair": "good", "playable": "plain", "biased": "bad", "undecided": "unsure", None: "plain"}
_EVEN, _OFTEN, _SELDOM = (214, 216, 220), (214, 72, 40), (36, 104, 200)
_PALEST = 0.3  # of the full colour: the least bias that is shown to be real must not look like none


def box(classes: str = "", tag: str = "div") -> ui.element:
    return ui.element(tag).classes(classes)


def card(title: str, classes: str = "") -> ui.element:
    with box(f"card {classes}", "section").props("tabindex=-1") as section:
        ui.label(title).classes("title").props("role=heading aria-level=2")
    return section


def vanishing(button: ui.button) -> ui.button:
    """One that goes when it is pressed. It hands the focus to its card, so that Tab goes on from there."""
    return button.on("click", js_handler="(e) => e.target.closest('.card').focus({ preventScroll: true })")


def hint(text: str = "") -> ui.label:
    return ui.label(text).classes("hint")


def folded(title: str) -> ui.element:
    """What is one click down."""
    with box("", "details"):
        with box("", "summary"):
            ui.label(title)
        return box("stack")


def whole(value: float | None) -> Any:
    """A number field's value as it would be typed: 20, and not 20.0."""
    return int(value) if value is not None and float(value).is_integer() else value


class Notice(ui.label):
    """A verdict or a message, which a screen reader speaks when it changes."""

    def __init__(self, classes: str = "") -> None:
        super().__init__()
        self.classes(f"notice {classes}").props("role=status")

    def show(self, text: str = "", tone: str = "plain") -> None:
        self.text, self.props["data-tone"] = in_page_words(text), tone


class Command(ui.element):
    """The command that gives the same result."""

    def __init__(self) -> None:
        super().__init__()
        with self.classes("command"):
            with box("grow"):
                hint("The same, as a command")
                self._code = box("code")
            self._button = ui.button(icon="content_copy", color=None, on_click=self._copy)
            self._button.props('flat round dense size=sm aria-label="Copy the command"')
        self.show()

    def show(self, request: Request | None = None) -> None:
        self._command = command = command_line(request) if request else ""
        self._button.icon = "content_copy"
        with self._code.clear():
            for word in re.findall(r"\S+ *", command):  # so that no line breaks within a flag
                ui.label(word)
        self.set_visibility(bool(command))

    def _copy(self) -> None:
        ui.clipboard.write(self._command)
        self._button.icon = "check"


class Answer(ui.element):
    """A result's document: its headline, anything that is put into `middle`, and its blocks."""

    def __init__(self, title: str = "The statistics") -> None:
        super().__init__()
        with self.classes("stack answer"):
            self._headline, self.middle = Notice("verdict"), box("stack")
            self._words = ui.html(sanitize=False)  # a fragment escapes its text
            with folded(title):
                self._evidence = ui.html(sanitize=False)

    def show(self, document: Document) -> None:
        """What it says in words is in sight, and its tables are one click down."""
        blocks = [_reworded(block) for block in document.blocks]
        words = [block for block in blocks if isinstance(block, str | Bullets)]
        evidence = [block for block in blocks if not isinstance(block, str | Bullets)]
        self._headline.show(document.headline, TONES[document.grade])
        self._words.content = fragment(Document("", "", words))
        self._evidence.content = fragment(Document("", "", evidence, figures=document.figures))


def _reworded(block: Block) -> Block:
    if isinstance(block, Section):
        return replace(block, blocks=[_reworded(each) for each in block.blocks])
    if isinstance(block, Bullets):
        return Bullets([in_page_words(item) for item in block.items])
    if isinstance(block, Grid):
        return replace(block, caption=in_page_words(block.caption))
    return in_page_words(block) if isinstance(block, str) else block


class DropZone(ui.element):
    """Takes a file that is dropped on it or chosen, within its reader's limit."""

    def __init__(
        self,
        title: str,
        limits: Mapping[str, int],
        notice: Callable[[str], object],
        on_file: Callable[[str, bytes], Awaitable[None]],
    ) -> None:
        """`limits` gives the most bytes for each suffix, or under "" for any."""
        super().__init__()
        self._limits, self._refuse, self._on_file = limits, notice, on_file
        with self.classes("drop"):
            self._upload = ui.upload(
                auto_upload=True, max_file_size=max(limits.values()), on_upload=self._take
            )
            self._upload.props("no-thumbnails")
            self._upload.on_rejected(lambda: self._too_large("The file", max(limits.values())))
            # Only once the browser has its answer: a reset before that would abort the upload as failed.
            self._upload.on("uploaded", lambda: self._upload.reset(), args=[])
            self._upload.on("failed", lambda: self._failed(), args=[])
            # The title is ours, never the user's: a slot is a template.
            self._upload.add_slot(
                "header",
                f'<q-btn flat no-caps icon="upload_file" label="{title}" @click="props.pickFiles" />'
                "<div hidden><q-uploader-add-trigger /></div>",
            )

    async def _take(self, event: events.UploadEventArguments) -> None:
        name = event.file.name
        limit = self._limits.get(PurePath(name).suffix.lower(), self._limits.get(""))
        if limit is None:
            self._refuse(f"Cannot use {name[:80]!r}: its name must end in one of {', '.join(self._limits)}.")
        elif event.file.size() > limit:
            self._too_large(repr(name[:80]), limit)
        else:
            await self._on_file(name, await event.file.read())

    def _too_large(self, name: str, limit: int) -> None:
        self._refuse(f"{name} is over the limit of {limit / 1e6:g} MB. Choose a smaller one.")

    def _failed(self) -> None:
        self._upload.reset()
        self._refuse("The file could not be read. Choose one file, and not a folder.")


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


def reach_of(biases: Iterable[Estimate], least: float) -> float:
    """How far from zero the axis runs: a round number that holds every interval, up to ±100%."""
    widest = max(least, *(max(-bias.low, bias.high) for bias in biases))
    return next((reach for reach in (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75) if widest <= reach), 1.0)


def is_off(bias: Estimate) -> bool:
    return bias.low > 0 or bias.high < 0


def colour_of(bias: Estimate | None, reach: float) -> str:
    """Grey unless the interval leaves out zero, so that noise is not taken for bias."""
    strength = _PALEST + (1 - _PALEST) * min(abs(bias.value) / reach, 1) if bias and is_off(bias) else 0
    full = _OFTEN if bias and bias.value > 0 else _SELDOM
    return "#" + "".join(f"{round(a + strength * (b - a)):02x}" for a, b in zip(_EVEN, full, strict=True))


def axis(reach: float) -> None:
    with box("axis"):
        for text in (f"−{reach:.0%}", "fair", f"+{reach:.0%}"):
            ui.label(text)


class Bar(ui.element):
    """An interval about a middle line, drawn by the style sheet."""

    def __init__(self) -> None:
        super().__init__()
        self.classes("bar").props("role=img")

    def show(self, bias: Estimate, reach: float, band: float = 0) -> None:
        places = {"low": bias.low, "value": bias.value, "high": bias.high, "from": -band, "to": band}
        for name, value in places.items():
            self.style[f"--{name}"] = f"{50 + 50 * min(max(value / reach, -1), 1):.1f}%"
        self.props["data-off"] = "" if not is_off(bias) else "often" if bias.value > 0 else "seldom"
        self.props["aria-label"] = self.props["title"] = f"{bias.low:+.1%} to {bias.high:+.1%}"
