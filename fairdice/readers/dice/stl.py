"""STL files, binary or text."""

import re

import numpy as np

from fairdice.errors import InputError
from fairdice.readers.dice.polygons import numbers, triangulated
from fairdice.readers.text import loosely_decoded
from fairdice.shapes.mesh.die import MAX_TRIANGLES, check_triangle_count
from fairdice.shapes.mesh.parts import Part

_START = 84  # bytes before the triangles: a title, and their number
_ROW = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("colour", "<u2")])
_TRAILER = re.compile(rb"[\t\n\r -~]*+[\0\x1a\xff]*+")  # a closing remark, then padding to a whole block
_LOOP = r"outer\s++loop\s"


def read_stl(data: bytes) -> Part:
    if binary := binary_part(data):
        check_triangle_count((len(binary) - _START) // _ROW.itemsize)
        corners = np.frombuffer(binary, _ROW, offset=_START)["corners"].reshape(-1, 3)
        return Part("", corners.astype(float), np.arange(len(corners)).reshape(-1, 3))
    if re.search(_LOOP, text := loosely_decoded(data).lower()):
        return _from_text(text)
    if len(data) > _START and 0 < (stated := _stated(data)) <= 50 * MAX_TRIANGLES and b"\0" in data:
        raise InputError(
            f"it should hold {stated:,} triangles but has room for {(len(data) - _START) // _ROW.itemsize:,}"
            ", so it is cut short or damaged. Export it again."
        )
    raise InputError("it is cut short, holds no triangles or is not STL. Export the mesh again.")


def binary_part(data: bytes) -> bytes:
    """A binary file without what some programs add after its triangles; nothing, for any other file."""
    # A program that writes to a stream cannot go back to fill in the number.
    end = _START + _ROW.itemsize * (_stated(data) or max(0, len(data) - _START) // _ROW.itemsize)
    is_whole = _START < end <= len(data) and (
        len(data) == end
        or (_stated(data) and (len(data) < end + _ROW.itemsize or _TRAILER.fullmatch(data, end)))
    )
    return data[:end] if is_whole else b""


def _stated(data: bytes) -> int:
    return int.from_bytes(data[_START - 4 : _START], "little")


def _from_text(text: str) -> Part:
    """Only the loops are read, so a solid's name may be anything."""
    if re.search(_LOOP, text[max(0, text.rfind("endsolid"), text.rfind("end solid")) :]):
        raise InputError("it is cut short, with no `endsolid` after its last facet. Export it again.")
    loops = re.findall(rf"{_LOOP}([^lo]*+)loop", text)
    sizes = np.array([loop.count("vertex") for loop in loops], dtype=np.int64)
    check_triangle_count(len(loops))
    corners = numbers(" ".join(loops).replace("vertex", " ").replace("end", " ")).reshape(-1, 3)
    if len(loops) != len(re.findall(_LOOP, text)) or len(corners) != sizes.sum() or sizes.min() < 3:
        raise ValueError("A loop is broken.")
    return Part("", corners, triangulated(np.arange(len(corners)), sizes))
