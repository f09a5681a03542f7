"""Dice as STL or 3MF. Each file is read back and checked before it replaces anything."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from trimesh import Trimesh

from fairdice.errors import InputError
from fairdice.files import PathLike, check_output, write_atomically
from fairdice.printing.engrave import Engraved
from fairdice.printing.plating.piece import Piece, Setup, prepared
from fairdice.printing.record import with_record
from fairdice.printing.solids import is_sound
from fairdice.printing.three_mf import meshes_in, three_mf_bytes
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.polytope import Ints

_STL_HEADER = b"fairdice, in millimetres".ljust(80)
_STL_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def check_solid_path(path: PathLike) -> Path:
    """Refuse now, before any long work, a solid that could not be written."""
    return check_output(path, "a die", (".stl", ".3mf"))


def holds_parts(path: Path) -> bool:
    return path.suffix.lower() == ".3mf"


def write_solid(solid: Engraved | Die, path: PathLike, setup: Setup | None = None) -> Path:
    """Write an engraved die, or a Die's blank. A 3MF has a part for a second colour."""
    target, setup = check_solid_path(path), setup or Setup()
    piece = prepared(solid, setup, in_parts=holds_parts(target))
    return write_atomically(target, file_content([piece], target, setup))


def file_content(pieces: Sequence[Piece], path: Path, setup: Setup) -> bytes:
    """What to write in `path`, once it has been read back as the same closed solids."""
    parts = [part for piece in pieces for part in piece.parts.values()]
    content = three_mf_bytes(pieces, setup) if holds_parts(path) else _stl_bytes(parts)
    file_type = path.suffix.lower().removeprefix(".")
    if not _reads_back(content, file_type, parts):
        raise InputError(
            f"Did not write {path}: read back, it was not the same closed solid. "
            "Try a slightly different size or depth, or another font."
        )
    placings = [(piece.die, np.vstack([piece.placing, [0, 0, 0, 1]])) for piece in pieces]
    return with_record(content, file_type, placings)


def _stl_bytes(meshes: Sequence[Trimesh]) -> bytes:
    triangles = np.zeros(sum(len(mesh.faces) for mesh in meshes), _STL_TRIANGLE)
    triangles["normal"] = np.vstack([mesh.face_normals for mesh in meshes])
    triangles["corners"] = np.vstack([mesh.triangles for mesh in meshes])
    return _STL_HEADER + len(triangles).to_bytes(4, "little") + triangles.tobytes()


def _reads_back(content: bytes, file_type: str, parts: list[Trimesh]) -> bool:
    """As a slicer would take it, with equal points merged."""
    bodies, volume = 0, 0.0
    for vertices, faces in meshes_in(content) if file_type == "3mf" else _stl_meshes(content, parts):
        mesh = Trimesh(vertices, faces)
        if not is_sound(mesh):
            return False
        bodies, volume = bodies + mesh.body_count, volume + mesh.volume
    meant = np.sum([(copy.body_count, copy.volume) for copy in map(Trimesh.copy, parts)], axis=0)
    return bodies == meant[0] and math.isclose(volume, meant[1], rel_tol=1e-4)


def _stl_meshes(content: bytes, parts: list[Trimesh]) -> Iterator[tuple[Floats, Ints]]:
    """A die at a time, which needs less memory than a whole plate."""
    corners = np.frombuffer(content, _STL_TRIANGLE, offset=len(_STL_HEADER) + 4)["corners"]
    for own in np.split(corners, np.cumsum([len(part.faces) for part in parts[:-1]], dtype=int)):
        yield own.reshape(-1, 3).astype(float), np.arange(3 * len(own)).reshape(-1, 3)
