"""Writing a die as STL or 3MF. Each file is read back and checked before it replaces anything."""

import io
import math
from pathlib import Path

import numpy as np
import trimesh
from trimesh import Trimesh

from fairdice.errors import InputError
from fairdice.files import PathLike, check_output, write_atomically
from fairdice.printing.engrave import Engraved
from fairdice.printing.solids import is_sound, to_manifold, to_printable
from fairdice.printing.three_mf import three_mf_bytes
from fairdice.shapes.die import Die

_STL_HEADER = b"fairdice, in millimetres".ljust(80)
_STL_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def check_solid_path(path: PathLike) -> Path:
    """Refuse now, before any long work, a solid that could not be written."""
    return check_output(path, "a die", (".stl", ".3mf"))


def write_solid(solid: Engraved | Die, path: PathLike) -> Path:
    """Write an engraved die, or a Die's blank. Only a 3MF holds the numerals, as a second part."""
    target = check_solid_path(path)
    file_type = target.suffix.lower().removeprefix(".")
    parts = {"body": solid.body if isinstance(solid, Engraved) else blank_body(solid)}
    if isinstance(solid, Engraved) and file_type == "3mf":
        parts["numerals"] = solid.numerals
    content = three_mf_bytes(parts) if file_type == "3mf" else _stl_bytes(parts["body"])
    if not _reads_back(content, file_type, list(parts.values())):
        raise InputError(
            f"Did not write {target}: read back, it was not the same closed solid. "
            "Try a slightly different size or depth, or another font."
        )
    return write_atomically(target, content)


def blank_body(die: Die) -> Trimesh:
    """The die with nothing cut into it."""
    return to_printable(to_manifold(die.build_mesh()))


def _stl_bytes(mesh: Trimesh) -> bytes:
    triangles = np.zeros(len(mesh.faces), _STL_TRIANGLE)
    triangles["normal"], triangles["corners"] = mesh.face_normals, mesh.triangles
    return _STL_HEADER + len(triangles).to_bytes(4, "little") + triangles.tobytes()


def _reads_back(content: bytes, file_type: str, parts: list[Trimesh]) -> bool:
    mesh = trimesh.load_mesh(io.BytesIO(content), file_type=file_type)
    mesh.merge_vertices()
    return (
        is_sound(mesh)
        and mesh.body_count == sum(part.body_count for part in parts)
        and math.isclose(mesh.volume, sum(part.volume for part in parts), rel_tol=1e-4)
    )
