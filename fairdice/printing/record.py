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
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from fairdice.shapes.hull import Floats
from fairdice.shapes.mesh.die import hull_corners
from fairdice.shapes.mesh.faces import face_record, moved_record

if TYPE_CHECKING:  # reading a mesh must not load the engraver
    from fairdice.printing.pose import Pose

VERSION = 1
AIDS = {"fins", "bumpers"}  # the parts of a 3MF that come off after printing
STL_START = 84  # bytes before the triangles
STL_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])

_IN_3MF = "Metadata/fairdice.json"
_MAX_BYTES = 10_000_000

Entry = dict[str, Any]


class EditedError(Exception):
    """The file has a record, but it is no longer the file that the record describes."""


def entry_for(pose: "Pose", placing: Floats, fused: bool = False) -> Entry:
    """`placing` (3, 4) put the die into the file. Fins or bumpers that are `fused` on are cut off again."""
    die, turn = pose.die, placing[:, :3]
    faces = moved_record(face_record(die), turn)
    entry = faces | {
        **{key: faces[key].round(4) + 0.0 for key in ("normals", "rests")},
        "centre": (turn @ die.mass.centre + placing[:, 3]).round(5),
        "labels": die.labels,
        "named": die.is_named,
        "weights": {label: str(weight) for label, weight in (die.weights or {}).items()} or None,
        "material": die.material.to_json(),
    }
    if fused:  # its mass goes in too: a fin's root may lie in a notch, within the hull
        entry["hull"] = hull_corners(np.array(die.build_mesh().vertices), 0).round(
            5
        )  # unplaced: it packs well
        entry["placing"], entry["volume"] = placing.round(7), round(die.mass.volume, 4)
        entry["inertia"] = (turn @ die.mass.inertia @ turn.T).round(5)
    if pose.guarded:  # the file allows for its printer, so it is not quite the die that is meant
        entry["meant"] = {
            "shape": die.shape,
            "parameters": {name: own for name, own in die.parameters.items() if name != "material"},
            "mass": {name: np.round(own, 7) + 0.0 for name, own in die.mass.to_json().items()},
            "engraved": die.lettering is not None,
            "turn": pose.turn.round(12) + 0.0,
            "pose": {"fins": pose.fins, "corrected": pose.corrected, "sink": pose.sink},
            "errors": vars(pose.errors),
        }
    return entry


def stl_with_record(content: bytes, entries: list[Entry]) -> bytes:
    triangles = np.frombuffer(content, STL_TRIANGLE, offset=STL_START).copy()
    while True:
        packed = zlib.compress(_text(entries, triangles["corners"].tobytes()), 9)
        if len(packed) <= (room := _low_bytes(triangles)).size:
            room.flat[: len(packed)] = list(packed)
            return content[: STL_START - 4] + len(triangles).to_bytes(4, "little") + triangles.tobytes()
        # The larger triangles are each cut into three.
        a, b, c = triangles["corners"].transpose(1, 0, 2)
        areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
        is_large = areas >= np.quantile(areas, 0.75)
        thirds = [triangles[is_large] for _ in range(3)]
        for corner, third in enumerate(thirds):
            third["corners"][:, corner] = third["corners"].mean(axis=1, dtype=float)
        triangles = np.concatenate([triangles[~is_large], *thirds])


def three_mf_record(files: Mapping[str, bytes], entries: list[Entry]) -> dict[str, bytes]:
    """The one more file for an archive of these."""
    return {_IN_3MF: _text(entries, b"".join(files[name] for name in _shaping(files)))}


def recorded_dice(content: bytes, file_type: str) -> list[Entry]:
    """The entries of an "stl" or "3mf" file, or none for another program's."""
    try:
        if file_type == "stl":
            triangles = np.frombuffer(content, STL_TRIANGLE, offset=STL_START)
            text = zlib.decompressobj().decompress(_low_bytes(triangles).tobytes(), _MAX_BYTES)
            geometry = triangles["corners"].tobytes()
        else:
            with zipfile.ZipFile(io.BytesIO(content)) as archive, archive.open(_IN_3MF) as entry:
                text = entry.read(_MAX_BYTES)
                geometry = b"".join(map(archive.read, _shaping(archive.namelist())))
        if (record := json.loads(text))["version"] == VERSION and record["digest"] != _digest(geometry):
            raise EditedError
        return list(record["dice"]) if record["version"] == VERSION else []
    except (ValueError, LookupError, TypeError, RuntimeError, EOFError, zlib.error, zipfile.BadZipFile):
        return []


def _text(entries: list[Entry], geometry: bytes) -> bytes:
    record = {"version": VERSION, "digest": _digest(geometry), "dice": entries}
    return json.dumps(record, separators=(",", ":"), default=np.ndarray.tolist).encode()


def _shaping(names: Iterable[str]) -> list[str]:
    """The files of a 3MF that say what is printed."""
    return sorted(name for name in names if name.endswith((".model", ".config")))


def _digest(geometry: bytes) -> str:
    return hashlib.sha256(geometry).hexdigest()[:16]


def _low_bytes(triangles: np.ndarray) -> np.ndarray:
    return triangles.view(np.uint8).reshape(-1, STL_TRIANGLE.itemsize)[:, 0:12:4]
