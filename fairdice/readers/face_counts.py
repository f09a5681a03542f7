"""How often each label came up, from the JSON of `toss`, `audit` or `measure`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fairdice.errors import InputError, checked_count, checked_number
from fairdice.files import PathLike
from fairdice.readers.text import read_json
from fairdice.stats.intervals import wilson

_NEWEST_VERSION = 1
_MAX_BYTES = 50_000_000
_MAX_COUNT = 10**13
_WIDENED = "The intervals are widened for what its widths cannot show."
_AVERAGED = "They are pooled over many tables and throws, on any one of which the odds may differ."


class FaceCounts(NamedTuple):
    counts: Mapping[str, int]  # by label
    source: str  # what was counted, such as "recorded rolls"
    worth: float = 1  # how much a count tells, against a real roll of the die
    notes: Sequence[str] = ()


def read_face_counts(path: PathLike) -> FaceCounts | None:
    """None if the file holds something else."""
    return face_counts(read_json(path, "Save it again from toss, audit or design.", _MAX_BYTES), str(path))


def face_counts(saved: object, path: str) -> FaceCounts | None:
    if not isinstance(saved, dict):
        return None
    if saved.get("format") == "fairdice-audit" and "dice" in saved:
        raise InputError(f"{path} holds several dice. Audit one of them with --column, and save that.")
    faces = saved.get("faces")
    if isinstance(saved.get("counts"), Mapping):
        pairs, source = list(saved["counts"].items()), "recorded rolls"
    elif isinstance(faces, list) and faces and all(isinstance(f, dict) and "count" in f for f in faces):
        pairs, source = [(face.get("label"), face["count"]) for face in faces], _simulation(saved)
    else:
        return None
    version = saved.get("version", _NEWEST_VERSION)
    if version not in (_NEWEST_VERSION, str(_NEWEST_VERSION)):
        raise InputError(
            f"{path} has version {version!r:.20}, but this fairdice reads version 1. Upgrade it."
        )
    counts: Counter[str] = Counter()
    for label, count in pairs:
        counts[str(label)] += checked_count(f"In {path}, the count of {label!r:.40}", count, 0, _MAX_COUNT)
    if saved.get("format") == "fairdice-measure" and "counts" not in saved and faces:
        return FaceCounts(dict(counts), source, _worth(faces, counts.total(), path), [_WIDENED])
    return FaceCounts(dict(counts), source, notes=[_AVERAGED] * bool(saved.get("everyday")))


def _worth(faces: list[dict[str, Any]], total: int, path: str) -> float:
    """So little that no face's interval is narrower than `measure`'s, even if opposites err together."""
    worth = 1.0
    for face in faces:
        low, high = (
            checked_number(f"In {path}, a face's {end}", face.get(end), 0, 1) for end in ("low", "high")
        )
        own = wilson(checked_count(f"In {path}, a face's count", face.get("count"), 0, total), total)
        worth = min(worth, ((own.high - own.low) / max(high - low, 1e-9)) ** 2)
    return worth / 2


def _simulation(saved: dict[str, Any]) -> str:
    settings = {kind: saved.get(kind) for kind in ("table", "throw")}
    named = [f"{kind} {s.get('name')!s:.60}" for kind, s in settings.items() if isinstance(s, dict)]
    return "simulated tosses" + (f" ({', '.join(named)})" if named else "")
