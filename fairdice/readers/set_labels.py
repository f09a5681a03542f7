"""A die's labels as people type them: `1, 8, 11`, `{1 8 11}`, `1400–1404`, `1, 2 + 10, 20`, `abccba`."""

import re
from collections import Counter
from collections.abc import Sequence
from string import ascii_lowercase

from fairdice.errors import InputError
from fairdice.sets.labelled import MAX_FACES, MAX_LABEL, LabelledDie, LabelledSet, Player

_PLAIN = str.maketrans({"−": "-", "–": "-", "—": "-", **dict.fromkeys("[]{}()", " ")})
_WHOLE = re.compile(r"([-+]?[0-9]{1,40})(?:[.,]0{1,2}|\.)?")
_RANGE = re.compile(r"([0-9]{1,16})(?:-|\.\.)([0-9]{1,16})")
_DECIMAL = re.compile(r"-?[0-9]*[.,][0-9]+")
_GROUPED = re.compile(r"0[0-9][0-9]|-?[0-9]{1,3}([.,'’][0-9]{3})+")
_TOKEN = re.compile(r"\+|[^\s,;+]+")


def tokens(cell: str) -> list[str]:
    """A cell's labels and plus signs. One comma with no space after it stays, as it may be a decimal one."""
    text = cell.translate(_PLAIN).strip(" ,;'")
    return [text] if _DECIMAL.fullmatch(text) or _WHOLE.fullmatch(text) else _TOKEN.findall(text)


def is_numeric(token: str) -> bool:
    return any(pattern.fullmatch(token) for pattern in (_WHOLE, _RANGE, _DECIMAL, _GROUPED))


def player_from_cells(name: str, cells: Sequence[str]) -> Player:
    dice: list[list[int]] = [[]]
    faces = 0
    for place, cell in enumerate(cells, start=1):
        if not cell:
            raise InputError(f"{name}'s label {place} is blank. Fill it in, or close the gap.")
        for token in tokens(cell):
            if token == "+":
                dice.append([])
                continue
            labels = _labels(token)
            if (faces := faces + len(labels)) > MAX_FACES:
                raise InputError(f"{name} has more than the limit of {MAX_FACES:,} faces. Use a smaller die.")
            dice[-1].extend(labels)
    return Player(name, tuple(LabelledDie(tuple(labels)) for labels in dice))


def checked_label(label: int) -> int:
    if abs(label) > MAX_LABEL:
        raise InputError("a label is over the limit of 10^15. Use smaller labels.")
    return label


def _labels(token: str) -> range:
    if _GROUPED.fullmatch(token):
        raise InputError(
            f"{token[:40]!r} may be all or part of a number with its thousands marked. "
            "Write each label in plain digits, as in 1000."
        )
    if whole := _WHOLE.fullmatch(token):
        return range(label := checked_label(int(whole[1])), label + 1)
    if (span := _RANGE.fullmatch(token)) and int(span[1]) < int(span[2]):
        return range(int(span[1]), checked_label(int(span[2])) + 1)
    if _DECIMAL.fullmatch(token):
        raise InputError(
            f"{token[:40]!r} is not a whole number. If it is two labels, put a space between them; "
            "if it is a fraction, multiply every label by 10."
        )
    raise InputError(f"{token[:40]!r} is not a label. Write whole numbers, as in 'Red: 1, 8, 11'.")


def as_word(text: str) -> LabelledSet | None:
    """The set that a word such as abccba stands for; None if the text reads as ordinary words."""
    letters = "".join(text.lower().split())
    counts = Counter(letters)
    names = sorted(counts)
    if not (letters.isascii() and letters.isalpha() and len(names) > 1):
        return None
    if not ascii_lowercase.startswith("".join(names)) and min(counts.values()) < 2:
        return None
    labels: dict[str, list[int]] = {name: [] for name in names}
    for label, name in enumerate(letters, start=1):
        labels[name].append(label)
    return LabelledSet(tuple(Player(name.upper(), (LabelledDie(tuple(labels[name])),)) for name in names))
