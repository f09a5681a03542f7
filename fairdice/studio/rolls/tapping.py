"""Tapping results in while rolling."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain, repeat

from nicegui import events, ui

from fairdice.studio.jobs import Ask
from fairdice.studio.result import Result
from fairdice.studio.rolls.store import KEY, Store, Tapped, new_key
from fairdice.studio.state import Problem, State, attempt, refresh, watch
from fairdice.studio.widgets import Address, Fields, Notice, box, card, delete_button, drawn, hint
from fairdice.studio.words import labels_text, safe_name
from fairdice.studio.work import ask_for, work_of
from fairdice.tasks.audit.request import AuditRequest
from fairdice.tasks.options.lettering import parse_labels

_LAST_SHOWN = 12
_SHORT_LABEL = 3  # characters that fit on a square key


class Tapping:
    """Each tab has its own choice of die.

    A die is its stored rolls, under the name, faces and labels that the state has for it. Those are stored
    with the next roll, so that half-typed labels never change the past.
    """

    def __init__(self, state: State, store: Store, address: Address) -> None:
        self._state, self._store, self._address = state, store, address
        asked, self._keys = address.query.get("die", ""), list[ui.button]()
        self._key = asked if KEY.fullmatch(asked) else self._latest()
        with card("Roll, and tap the result", "form"):
            with box("line"):
                dice = ui.select({}, label="Die", on_change=lambda event: self._choose(event.value))
                dice.classes("grow")
                ui.button("Another", icon="add", on_click=lambda: self._choose(new_key())).props("outline")
            watch(lambda: (self._titles(), self._key), lambda now: dice.set_options(now[0], value=now[1]))
            drawn(lambda: (self._key, replace(self._stored(self._key), rolls=[])), self._settings)
            self._pad = box("pad").props("role=group aria-label=Results")
            watch(lambda: self._die().shown, self._label_keys)
            typed = ui.input("Or type a result, and press Enter").props("autocomplete=off")
            typed.on("keydown.enter", self._enter, js_handler="(e) => emit(awaited(takeText(e)))")
            self._notice, problem = Notice(), Notice()  # below the keys, which must not move
            edited = partial(attempt, lambda: self._edited(self._key))
            watch(edited, lambda outcome: problem.show(outcome if isinstance(outcome, Problem) else ""))
            watch(self._last, hint().classes("last").props("role=status").set_text)
            with box("line"):
                undo = ui.button("Undo", icon="undo").props("outline")
                save = ui.button("Save as a log", icon="download").props("outline")
            undo.on_click(lambda: self._change(lambda die: replace(die, rolls=die.rolls[:-1])))
            save.on_click(lambda: ui.download.content(*self._log()))
            watch(lambda: bool(self._die().rolls), lambda any_: [b.set_enabled(any_) for b in (undo, save)])
            delete_button("Delete this die", "Delete this die and all its rolls?", self._delete)
        with card("What the rolls show", "results"):
            empty = "Tap in your rolls, and look as often as you like: this test allows for it."
            drawn(lambda: self._key, lambda key: Result(work_of(state, f"{key} audit"), self._wanted, empty))
        address.remember(die=self._key)

    def _latest(self) -> str:
        return next(iter(self._dice()), new_key())

    def _choose(self, key: str | None) -> None:
        if key and key != self._key:
            self._key = key
            self._address.remember(die=key)
            self._notice.show()
            refresh()

    def _edited(self, key: str) -> Tapped:
        stored, get = self._store.read(key), self._state.get
        labels = parse_labels(get(f"{key} labels", labels_text(stored.labels)).rstrip(", "))
        faces = len(labels) or get(f"{key} faces") or stored.faces
        return replace(stored, name=get(f"{key} name", stored.name)).with_faces(faces, labels)

    def _stored(self, key: str) -> Tapped:
        return Tapped() if isinstance(die := attempt(partial(self._store.read, key)), Problem) else die

    def _die(self, key: str = "") -> Tapped:
        """While its fields are wrong, it stays as it was."""
        edited = attempt(partial(self._edited, key := key or self._key))
        return self._stored(key) if isinstance(edited, Problem) else edited

    def _dice(self) -> list[str]:
        """The latest first, and then any that were named but not yet rolled."""
        return [*self._store.all(), *(key.split()[0] for key in self._state.group(""))]

    def _titles(self) -> dict[str, str]:
        dice = {key: self._die(key) for key in {*self._dice(), self._key}}
        titles = {k: f"{d.title} ({len(d.rolls):,} roll{'s' * (len(d.rolls) != 1)})" for k, d in dice.items()}
        return dict(sorted(titles.items(), key=lambda item: item[::-1]))

    def _settings(self, stored: tuple[str, Tapped]) -> None:
        key, die = stored
        fields = Fields(self._state, f"{key} ")
        with box("pair"):
            faces = fields.number("faces", "Number of faces", "", value=die.faces, step=1)
            fields.text("name", "Name", "Optional", die.name).props("maxlength=60")
        fields.text("labels", "Labels, if not 1, 2, 3…", "Such as heads, tails", labels_text(die.labels))
        watch(lambda: not self._die().labels, faces.set_visibility)  # labels say how many there are

    def _label_keys(self, labels: list[str]) -> None:
        """The keys stay, so that one which is being pressed still counts."""
        self._pad.props["data-words"] = str(max(map(len, labels)) > _SHORT_LABEL).lower()
        with self._pad:
            for place in range(len(self._keys), len(labels)):
                key, pressed = ui.button(color=None), "(e) => emit(awaited(e.currentTarget.innerText))"
                self._keys.append(key.on("click", partial(self._tap, place), js_handler=pressed))
        for key, label in zip(self._keys, chain(labels, repeat("")), strict=False):
            key.set_text(label).set_visibility(bool(label))

    def _tap(self, place: int, event: events.GenericEventArguments) -> None:
        """The labels may have changed since the key was drawn."""
        shown = self._die().shown
        self._add(shown[place] if event.args not in shown and place < len(shown) else str(event.args))

    def _enter(self, event: events.GenericEventArguments) -> None:
        self._add(str(event.args))

    def _add(self, text: str) -> None:
        self._change(lambda die: die.with_typed(text))
        self._pad.client.run_javascript("confirmed()")

    def _change(self, changed: Callable[[Tapped], Tapped]) -> None:
        """It is on disk before the page shows it."""
        self._notice.show(attempt(lambda: self._store.write(self._key, changed(self._die()))) or "")
        refresh()

    def _delete(self) -> None:
        self._store.delete(self._key)
        self._state.clear(self._key)
        self._choose(self._latest())

    def _last(self) -> str:
        die = self._die()
        last = ", ".join(die.shown[roll - 1] for roll in die.rolls[-_LAST_SHOWN:])
        return last and f"So far: {'… ' * (len(die.rolls) > _LAST_SHOWN)}{last}"

    def _log(self) -> tuple[str, str]:
        die = self._die()
        return die.as_log(), safe_name(f"{die.title}-rolls.csv")

    def _wanted(self) -> Ask | None:
        (text, name), die = self._log(), self._die()
        return ask_for(AuditRequest(name, faces=die.faces), (), {name: text}) if die.rolls else None
