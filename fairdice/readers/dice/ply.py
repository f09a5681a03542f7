"""PLY files, binary or text. trimesh cannot read a binary one whose faces differ in size, as Blender's do."""

import re
import struct
from typing import Any, NamedTuple

import numpy as np

from fairdice.readers.dice.polygons import numbers, triangulated
from fairdice.readers.text import loosely_decoded
from fairdice.shapes.mesh.die import check_triangle_count
from fairdice.shapes.mesh.parts import Part

_NAMES = "char int8 uchar uint8 short int16 ushort uint16 int int32 uint uint32 float float32 double float64"
_CODES = dict(zip(_NAMES.split(), "bbBBhhHHiiIIffdd", strict=True)) | {"int64": "q", "uint64": "Q"}
_ORDERS = {"binary_little_endian": "<", "binary_big_endian": ">", "ascii": "="}
_END_OF_HEADER = r"[\r\n][ \t]*end_header[ \t]*(?:\r\n|\n|\r)"


class _Property(NamedTuple):
    name: str
    code: str  # of its type, for `struct` and numpy
    length_code: str  # only a list has one


def read_ply(data: bytes) -> Part:
    if end := re.search(_END_OF_HEADER.encode(), data):
        header, body = loosely_decoded(data[: end.start()]), data[end.end() :]
    else:  # text in UTF-16
        header, text = re.split(_END_OF_HEADER, loosely_decoded(data), maxsplit=1)
        body = text.encode()
    order, elements = _declared(header)
    if is_text := order == _ORDERS["ascii"]:  # read as a binary file of doubles
        body = numbers(loosely_decoded(body)).tobytes()
    found, at = {}, 0
    for name, (count, properties) in elements.items():
        stored = [
            p._replace(code="d", length_code=p.length_code and "d") if is_text else p for p in properties
        ]
        found[name], at = _element(body, at, count, stored, order)
    if body[at:] if is_text else body[at:].strip(b"\0\x1a\r\n "):
        raise ValueError("There is more than the header declares.")
    codes = {each.name: each.code for each in elements["vertex"][1]}
    points = np.column_stack([found["vertex"][axis][0].astype(codes[axis]) for axis in "xyz"]).astype(float)
    if not (faces := found.get("face")):
        return Part("", points, np.empty((0, 3), dtype=np.int64))
    corners, sizes = faces.get("vertex_indices") or faces["vertex_index"]
    return Part("", points, triangulated(corners.astype(np.int64), sizes))


def _declared(header: str) -> tuple[str, dict[str, tuple[int, list[_Property]]]]:
    """The byte order, and each element's count and properties."""
    elements: dict[str, tuple[int, list[_Property]]] = {}
    order, properties = "", list[_Property]()
    for line in header.lower().split("\n"):
        match line.split():
            case ["format", name, *_]:
                order = _ORDERS[name]
            case ["element", name, count]:
                elements[name] = (int(count), properties := [])
                check_triangle_count(int(count) if name == "face" else 0)
            case ["property", "list", length, kind, name]:
                properties.append(_Property(name, _CODES[kind], _CODES[length]))
            case ["property", kind, name]:
                properties.append(_Property(name, _CODES[kind], ""))
    if not order or any(count < 0 for count, _ in elements.values()):
        raise ValueError("The header is damaged.")
    return order, elements


def _element(
    body: bytes, at: int, count: int, properties: list[_Property], order: str
) -> tuple[dict[str, tuple[Any, Any]], int]:
    """For each property, all its values and how many each row has; and where the element ends."""
    if not count or not properties:
        return {}, at
    first, end = _row(body, at, properties, order)
    if at + count * (end - at) <= len(body):  # usually every row is like the first, and is read at once
        fields: list[Any] = []
        for each, values in zip(properties, first, strict=True):
            fields += [(f"{each.name} length", order + each.length_code)] * bool(each.length_code)
            fields += [(each.name, order + each.code, (len(values),))]
        table = np.frombuffer(body, np.dtype(fields), count, at)
        if all(np.ptp(table[f"{each.name} length"]) == 0 for each in properties if each.length_code):
            columns = {each.name: table[each.name] for each in properties}
            return {n: (c.ravel(), np.full(count, c.shape[1])) for n, c in columns.items()}, at + table.nbytes
    lists: list[tuple[list[Any], list[int]]] = [([], []) for _ in properties]
    for _ in range(count):
        row, at = _row(body, at, properties, order)
        for (joined, sizes), values in zip(lists, row, strict=True):
            joined += values
            sizes.append(len(values))
    return {p.name: (np.array(v), np.array(n)) for p, (v, n) in zip(properties, lists, strict=True)}, at


def _row(body: bytes, at: int, properties: list[_Property], order: str) -> tuple[list[Any], int]:
    row = []
    for _, code, length_code in properties:
        length = 1
        if length_code:
            length = int(struct.unpack_from(order + length_code, body, at)[0])
            at += struct.calcsize(order + length_code)
        row.append(struct.unpack_from(form := f"{order}{length}{code}", body, at))
        at += struct.calcsize(form)
    return row, at
