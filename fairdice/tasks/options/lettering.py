"""From the options of a command that engraves to a labelled die and its lettering."""

import csv
import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fairdice.errors import InputError
from fairdice.files import PathLike
from fairdice.printing.engrave import unengraved
from fairdice.printing.fonts import find_font
from fairdice.printing.lettering import Adjustment, Lettering, adjustment_from
from fairdice.printing.numbering import mirrored, renumbered, with_labels
from fairdice.readers.printer import read_printer
from fairdice.readers.style import number_settings, read_style
from fairdice.shapes.die import Die

MAX_LABEL_LENGTH = 20


def apply(die: Die, **options: Any) -> tuple[Die, Lettering | None]:
    """The blank die, labelled as asked, and how to engrave it: None for `blank`.

    The options are those of `Labelling`, and `printer`. A saved die keeps whichever of its own settings they
    leave alone, and they win over a style file.
    """
    given: dict[str, Any] = {name: v for name, v in options.items() if v is not None and v is not False}
    own = Lettering.from_record(die.lettering) if die.lettering else Lettering()
    die = unengraved(die)
    if "numbering" in given:
        die = renumbered(die, str(given["numbering"]).strip().lower())
    if "mirror" in given:
        die = mirrored(die)
    if "labels" in given:
        die = with_labels(die, parse_labels(given["labels"]))
    settings = _settings(given)
    if "blank" in given and (settings or "style" in given):
        raise InputError("--blank engraves nothing, so it takes no font, depth or the like. Leave one out.")
    if "blank" in given:
        return die, None
    if "style" in given:
        style = read_style(given["style"])
        named = {*style["symbols"], *style["adjustments"]}
        own = replace(_changed(own, style), optional_labels=frozenset(named))
    if "printer" in given:
        settings["printer"] = read_printer(given["printer"]).name
    return die, _changed(own, settings)


def parse_labels(labels: str | Sequence[object]) -> list[str]:
    """From a list, or text with commas, semicolons or spaces between them. Quotes keep a comma."""
    if isinstance(labels, str):
        text = " ".join(labels.split())[:100_000]
        separator = next((mark for mark in ",;" if mark in text), " ")
        labels = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    texts = [unicodedata.normalize("NFC", str(label).strip()) for label in labels]
    for text in texts:
        if len(text) > MAX_LABEL_LENGTH:
            raise InputError(f"The label {text[:40]!r} is over {MAX_LABEL_LENGTH} characters. Shorten it.")
    return texts


def _changed(lettering: Lettering, settings: dict[str, Any]) -> Lettering:
    """With these settings. What they say of one label leaves the others as they were."""
    symbols, adjustments = settings.get("symbols", {}), settings.get("adjustments", {})
    redrawn = {*symbols, *(lettering.letters.keys() - lettering.symbols.keys() if "font" in settings else ())}
    by_label: dict[str, Any] = {
        "symbols": {**lettering.symbols, **symbols},
        "adjustments": {**lettering.adjustments, **adjustments},
        "optional_labels": lettering.optional_labels - {*symbols, *adjustments},
        "letters": {label: own for label, own in lettering.letters.items() if label not in redrawn},
    }
    return replace(lettering, **settings | by_label)


def _settings(given: dict[str, Any]) -> dict[str, Any]:
    settings: dict[str, Any] = number_settings(given)
    if "pips" in given:
        settings["pips"] = bool(given["pips"])
    if given.get("adjust"):
        settings["adjustments"] = _adjustments(given["adjust"])
    if "mark" in given:
        settings["mark"] = str(given["mark"]).strip().lower()
    if "uneven" in given:
        settings["even"] = False
    if "font" in given:
        settings["font"] = find_font(os.fspath(given["font"]))
    if given.get("symbol"):
        settings["symbols"] = _symbols(given["symbol"])
    return settings


def _adjustments(given: Mapping[str, Mapping[str, Any]] | Sequence[str]) -> dict[str, Adjustment]:
    if isinstance(given, Mapping):
        pairs = [(str(label), own) for label, own in given.items()]
    else:
        pairs = [_typed_adjustment(str(text)) for text in ([given] if isinstance(given, str) else given)]
    merged: dict[str, dict[str, Any]] = {}
    for label, own in pairs:
        if not isinstance(own, Mapping):
            raise InputError(f"--adjust must give {label[:80]!r} its settings by name: {{'turn': 90}}.")
        merged.setdefault(unicodedata.normalize("NFC", label), {}).update(own)
    return {label: adjustment_from(own) for label, own in merged.items()}


def _typed_adjustment(text: str) -> tuple[str, dict[str, Any]]:
    label, _, rest = text.rpartition(":")
    # A comma before a digit is a decimal one.
    parts = [part.partition("=") for part in re.split(r";|,(?!\d)", rest.lower()) if part.strip()]
    try:
        if label.strip() and parts:
            return label.strip(), {key.strip(): _typed_value(value.strip()) for key, _, value in parts}
    except ValueError:
        pass
    raise InputError(
        f"--adjust is {text[:80]!r}, but must be a label and its settings, such as 6:scale=1.2,turn=90."
    )


def _typed_value(text: str) -> float | bool:
    return text != "false" if text in ("", "true", "false") else float(text.replace(",", "."))


def _symbols(given: Mapping[str, PathLike] | Sequence[str]) -> dict[str, str]:
    if not isinstance(given, Mapping):
        pairs = [text.partition("=") for text in ([given] if isinstance(given, str) else given)]
        for label, _, path in pairs:
            if not path.strip():
                raise InputError(f"symbol is {label[:80]!r}, but must be LABEL=FILE, such as 6=star.svg.")
        given = {label.strip(): path.strip() for label, _, path in pairs}
        if len(given) < len(pairs):
            raise InputError("Two symbols are for the same label. Give each label one.")
    return {str(label): str(Path(path).expanduser().absolute()) for label, path in given.items()}
