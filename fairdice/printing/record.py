"""The record by which our own STL and 3MF files come back with their labels and material.

It holds a digest of the file's geometry, so a file that was edited since is read as anybody's.
A 3MF keeps it as one more entry. An STL has no room for text, so it goes into the lowest byte of
each number of the triangles' normals, which no program needs to that precision. A small STL gets
more triangles, to make room.
"""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.mesh.corners import convex_hull
from fairdice.shapes.mesh.faces import face_record, moved_record

VERSION = 1
AIDS = {"fins", "bumpers"}  # the parts of a 3MF that come off after printing

_ENTRY, _TYPES = "Metadata/fairdice.json", "[Content_Types].xml"
_JSON_TYPE = b'<Default Extension="json" ContentType="application/json"/></Types>'
_MAX_BYTES = 10_000_000
_STL_START, _STL_ROW = 84, 50  # bytes before the triangles, and in each
_STL_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
_LOW_BYTES, _CORNERS = [0, 4, 8], slice(12, 48)  # within a triangle's row


class EditedError(Exception):
    """The file has a record, but it is no longer the file that the record describes."""


def with_record(
    content: bytes, file_type: str, dice: Sequence[tuple[Die, Floats]], aids: bool = True
) -> bytes:
    """A finished "stl" or "3mf" file, given each die and the (4, 4) matrix that placed it in the file.

    `aids` says that fins or bumpers are on. In an STL they are fused to the die, and must be cut off again.
    """
    entries = [_entry(*each) | (_bare(*each) if aids and file_type == "stl" else {}) for each in dice]
    while True:
        record = {"version": VERSION, "digest": _digest(content, file_type), "dice": entries}
        text = json.dumps(record, separators=(",", ":"), default=np.ndarray.tolist).encode()
        if file_type == "3mf":
            return _three_mf_with(content, text)
        rows, packed = _rows(content).copy(), np.frombuffer(zlib.compress(text, 9), np.uint8)
        if len(packed) <= len(room := rows[:, _LOW_BYTES].ravel()):
            rows[:, _LOW_BYTES] = np.append(packed, room[len(packed) :]).reshape(-1, 3)
            return content[:_STL_START] + rows.tobytes()
        content = _with_more_triangles(content)


def recorded_dice(content: bytes, file_type: str) -> list[dict[str, Any]]:
    """What `with_record` kept of each die, or nothing for another program's file."""
    try:
        record = json.loads(_stl_text(content) if file_type == "stl" else _three_mf_text(content))
        if record["version"] != VERSION:
            return []
        digest, dice = record["digest"], list(record["dice"])
    except (ValueError, LookupError, TypeError, RecursionError, zlib.error, zipfile.BadZipFile):
        return []
    if digest != _digest(content, file_type):
        raise EditedError
    return dice


def _entry(die: Die, matrix: Floats) -> dict[str, Any]:
    faces = moved_record(face_record(die), matrix[:3, :3])
    return faces | {
        **{key: faces[key].round(4) + 0.0 for key in ("normals", "rests")},
        "centre": (matrix[:3, :3] @ die.mass.centre + matrix[:3, 3]).round(5),
        "labels": die.labels,
        "named": die.is_named,
        "weights": {label: str(weight) for label, weight in (die.weights or {}).items()} or None,
        "material": die.material.to_json(),
    }


def _bare(die: Die, matrix: Floats) -> dict[str, Any]:
    """Its hull, and its mass too: a fin's root may lie in a notch, within the hull."""
    hull, turn = convex_hull(np.array(die.build_mesh().vertices)), matrix[:3, :3]
    return {
        "hull": hull.points[hull.vertices].round(5),  # in its own frame, where the numbers repeat
        "placing": matrix[:3].round(7),
        "volume": round(die.mass.volume, 4),
        "inertia": (turn @ die.mass.inertia @ turn.T).round(5),
    }


def _digest(content: bytes, file_type: str) -> str:
    if file_type == "stl":
        return hashlib.sha256(_rows(content)[:, _CORNERS].tobytes()).hexdigest()[:16]
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = sorted(name for name in archive.namelist() if name.endswith((".model", ".config")))
        return hashlib.sha256(b"".join(map(archive.read, names))).hexdigest()[:16]


def _rows(content: bytes) -> np.ndarray:
    return np.frombuffer(content, np.uint8, offset=_STL_START).reshape(-1, _STL_ROW)


def _with_more_triangles(content: bytes) -> bytes:
    """The same surface, with the larger triangles each cut into three."""
    triangles = np.frombuffer(content, _STL_TRIANGLE, offset=_STL_START)
    a, b, c = triangles["corners"].transpose(1, 0, 2)
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    is_large = areas >= np.quantile(areas, 0.75)
    thirds = [triangles[is_large] for _ in range(3)]
    for corner, third in enumerate(thirds):
        third["corners"][:, corner] = third["corners"].mean(axis=1, dtype=float)
    triangles = np.concatenate([triangles[~is_large], *thirds])
    return content[: _STL_START - 4] + len(triangles).to_bytes(4, "little") + triangles.tobytes()


def _stl_text(content: bytes) -> bytes:
    return zlib.decompressobj().decompress(_rows(content)[:, _LOW_BYTES].tobytes(), _MAX_BYTES)


def _three_mf_with(content: bytes, text: bytes) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(stream, "w") as new:
        for entry in old.infolist():
            data = old.read(entry)
            if entry.filename == _TYPES and b'Extension="json"' not in data:
                data = data.replace(b"</Types>", _JSON_TYPE)
            new.writestr(entry, data)
        entry = zipfile.ZipInfo(_ENTRY)
        entry.create_system = 0  # otherwise it records the platform
        new.writestr(entry, text, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def _three_mf_text(content: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive, archive.open(_ENTRY) as entry:
        return entry.read(_MAX_BYTES)
