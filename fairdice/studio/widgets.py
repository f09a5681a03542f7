"""The pieces that the views share. Text is always shown as text."""

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import PurePath
from typing import Any
from urllib.parse import urlencode

from nicegui import events, ui

from fairdice.studio.state import Problem, State, attempt, watch
from fairdice.tasks.studio import Scene

_TYPING = "debounce=50"  # ms


def box(classes: str = "", tag: str = "div") -> ui.element:
    return ui.element(tag).classes(classes)


def card(title: str, classes: str = "") -> ui.element:
    with box(f"card {classes}", "section").props("tabindex=-1") as section:
        ui.label(title).classes("title").props("role=heading aria-level=2")
    return section


def hint(text: str = "") -> ui.label:
    return ui.label(text).classes("hint")


def folded(title: str) -> ui.element:
    """What is one click down."""
    with box("", "details"):
        with box("", "summary"):
            ui.label(title)
        return box("stack")


def vanishing(button: ui.button) -> ui.button:
    """One that goes when it is pressed. It hands the focus to its card, so that Tab goes on from there."""
    return button.on("click", js_handler="(e) => e.target.closest('.card').focus({ preventScroll: true })")


def icon_button(icon: str, spoken: str, action: Callable[[], object]) -> ui.button:
    return ui.button(icon=icon, color=None, on_click=action).props(f'flat round dense aria-label="{spoken}"')


def delete_button(title: str, question: str, action: Callable[[], object]) -> None:
    """It asks first."""
    with ui.dialog() as dialog, ui.card():
        ui.label(question)
        with box("line"):
            ui.button("Keep it", on_click=dialog.close)
            ui.button("Yes, delete", color="negative", on_click=dialog.close).on_click(action).props("flat")
    ui.button(title, icon="delete", color=None).on_click(dialog.open).props("flat dense").classes("delete")


def drawn(value: Callable[[], Any], draw: Callable[[Any], object], classes: str = "stack") -> None:
    """A part of the page that is drawn anew when the value changes, and is empty while there is none."""
    part = box(classes)

    def redraw(now: Any) -> None:
        part.clear()
        if now:
            with part, box("contents"):  # which owns any watchers, so that they go with it
                draw(now)

    watch(value, redraw)


def listed(items: Callable[[], Iterable], draw: Callable[[Any], object], classes: str = "stack") -> None:
    """As `drawn`, for each of some items."""
    drawn(lambda: list(items()), lambda now: list(map(draw, now)), classes)


class Address:
    """Where one tab is. That alone is kept in its address, and not in a view's state."""

    def __init__(self, query: Mapping[str, str]) -> None:
        self.query, self._client = {k: v for k, v in query.items() if k != "token"}, ui.context.client

    def remember(self, is_new_step: bool = False, **settings: str) -> None:
        """The browser's Back undoes a step."""
        self.query |= settings
        how, address = "push" if is_new_step else "replace", json.dumps(f"?{urlencode(self.query)}")
        self._client.run_javascript(f"history.{how}State(null, '', {address})")


class Notice(ui.label):
    """A message, which a screen reader speaks when it changes."""

    def __init__(self) -> None:
        super().__init__()
        self.classes("notice").props("role=status")

    def show(self, text: str = "", tone: str = "bad") -> None:
        self.text, self.props["data-tone"] = str(text), tone


class Fields:
    """Makes fields that each show one key of a state, and change it."""

    def __init__(self, state: State, prefix: str = "") -> None:
        self._state, self._prefix = state, prefix

    def bound(self, key: str, field: Any, usual: Any = None) -> Any:
        """`usual`, or else its present value, stands for as long as the key is unset."""
        state, key, usual = self._state, self._prefix + key, field.value if usual is None else usual

        def save(value: Any) -> None:
            if value != state.get(key, usual):  # 20.0 is saved as it would be typed
                state.set({key: int(value) if isinstance(value, float) and value.is_integer() else value})

        watch(lambda: state.get(key, usual), field.set_value)
        return field.on_value_change(lambda event: save(event.value))

    def number(self, key: str, title: str, empty: str = "Usual", **settings: Any) -> ui.number:
        return self.bound(key, ui.number(title, placeholder=empty, **settings).props(_TYPING))

    def text(self, key: str, title: str | None, empty: str = "", value: str = "") -> ui.input:
        """A text field is made with its text: one that is set later would undo what is typed meanwhile."""
        field = ui.input(title, placeholder=empty, value=self._state.get(self._prefix + key, value))
        return self.bound(key, field.props(_TYPING), value)

    def select(self, key: str, title: str, options: dict[Any, str], **settings: Any) -> ui.select:
        """The first is the usual."""
        return self.bound(key, ui.select(options, label=title, value=next(iter(options)), **settings))

    def tick(self, key: str, title: str, usual: bool = False) -> ui.checkbox:
        return self.bound(key, ui.checkbox(title, value=usual).props("dense"))

    def file(self, key: str, remove: Callable[[], object] | None = None) -> None:
        """The name of the file that is kept under this key, if any."""

        def draw(path: PurePath) -> None:
            ui.label(f"Using {path.name}").classes("grow strong")
            vanishing(
                icon_button("close", "Remove the file", remove or (lambda: self._state.set({key: None})))
            )

        drawn(lambda: self._state.path(key), draw, "line")

    def clear_button(self) -> None:
        question = "Delete this view's settings, results and copies of your files from the studio?"
        delete_button("Clear this view", question, self._state.clear)


class DropZone(ui.element):
    """Takes a file that is dropped on it or chosen, within its reader's limit."""

    def __init__(self, title: str, limits: Mapping[str, int], take: Callable[[str, bytes], object]) -> None:
        """`limits` gives the most bytes for each suffix, or under "" for any."""
        super().__init__()
        self._limits, self._on_file, most = limits, take, max(limits.values())
        with self.classes("drop stack"):
            self._upload = ui.upload(auto_upload=True, max_file_size=most, on_upload=self._take)
            self._notice = Notice()
        self._upload.props("no-thumbnails").on_rejected(lambda: self._too_large("The file", most))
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
        name, content = event.file.name, await event.file.read()
        limit = self._limits.get(PurePath(name).suffix.lower(), self._limits.get(""))
        if limit is None:
            self._notice.show(f"Cannot use {name[:80]!r}: it must end in one of {', '.join(self._limits)}.")
        elif len(content) > limit:
            self._too_large(repr(name[:80]), limit)
        else:
            outcome = attempt(lambda: self._on_file(name, content))
            self._notice.show(outcome if isinstance(outcome, Problem) else "")

    def _too_large(self, name: str, limit: int) -> None:
        self._notice.show(f"{name} is over the limit of {limit / 1e6:g} MB. Choose a smaller one.")

    def _failed(self) -> None:
        self._upload.reset()
        self._notice.show("The file could not be read. Choose one file, and not a folder.")


class Viewer(ui.element, component="viewer.js"):
    """Emits `pick` with the index of a part that is clicked."""

    def __init__(self, label: str, still: bool = False) -> None:
        super().__init__()
        self.props.update(label=label, still=still)
        self.classes("viewer")

    def show(self, scene: Scene | None, keep_turn: bool = False) -> None:
        """A scene with frames plays its toss."""
        self.props["scene"] = scene and {**scene, "keepTurn": keep_turn}

    def paint(self, colours: Mapping[str, str], tags: Mapping[int, str] | None = None) -> None:
        """Colours by part, as #rrggbb, and the tags' text by face. This does not send the scene again."""
        self.run_method("paint", dict(colours), tags)
