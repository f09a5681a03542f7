"""What to call a die's results. Our own count of a mesh's faces goes by letters, never by numbers."""

from collections.abc import Sequence
from dataclasses import replace

from fairdice.errors import InputError
from fairdice.shapes.die import Die
from fairdice.shapes.labels import rising
from fairdice.shapes.mesh.die import UNNAMED

HOW_TO_NAME = (
    "Numbers on the mesh are not read, so its results are lettered here. --plot FILE.png shows each from "
    "above. Then name them with --labels, in the order A, B, C…"
)


def result_names(die: Die) -> list[str]:
    """For each face, what to call the result that shows while it is down."""
    if die.is_named:
        return list(die.labels)
    letters = {label: _letters(index) for index, label in enumerate(sorted(set(die.labels), key=rising))}
    return [letters[label] for label in die.labels]


def faces_in_order(die: Die) -> list[int]:
    """From the lowest label up, which is the order that `labels=` takes."""
    return sorted(range(len(die.faces)), key=lambda face: rising(die.labels[face]))


def named(die: Die, labels: str | Sequence[object]) -> Die:
    """The same solid, with these labels in place of its own from the lowest up."""
    from fairdice.printing.numbering import with_labels
    from fairdice.tasks.options.lettering import parse_labels

    if die.lettering is not None:
        raise InputError("This saved die is engraved with its own labels. Leave out --labels.")
    die = with_labels(die, parse_labels(labels))
    if not die.is_mesh:
        return die
    notes = tuple(note for note in die.notes if note != UNNAMED)
    return replace(die, parameters={**die.parameters, "named": True}, notes=notes)


def _letters(index: int) -> str:
    """A to Z, then AA and so on."""
    return ("" if index < 26 else _letters(index // 26 - 1)) + chr(ord("A") + index % 26)
