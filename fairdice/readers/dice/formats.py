"""STL, PLY, OBJ and GLB files. trimesh reads them; the code here is for what it misreads or refuses."""

import io
import json
import logging
import re
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from fairdice.errors import InputError
from fairdice.readers.text import loosely_decoded
from fairdice.shapes.mesh.die import MAX_TRIANGLES, check_triangle_count
from fairdice.shapes.mesh.parts import Part
from fairdice.shapes.surface import compacted

_STL_START, _STL_ROW = 84, 50  # bytes before the triangles, and in each
_STL_TRAILER = re.compile(rb"[\t\n\r -~]*+[\0\x1a\xff]*+")  # a closing remark, then padding to a whole block
_LOOP = r"outer\s++loop\s"
_PLY_TYPES = (
    "char int8 uchar uint8 short int16 ushort uint16 int int32 uint uint32 float float32 double float64"
)
_PLY_CODES = dict(zip(_PLY_TYPES.split(), "bbBBhhHHiiIIffdd", strict=True))
_END_OF_HEADER = r"[\r\n][ \t]*end_header[ \t]*(?:\r\n|\n|\r)"

# Otherwise trimesh prints a traceback for faults that do not matter here, such as a bad normal.
logging.getLogger("trimesh").addHandler(logging.NullHandler())


def read_stl(data: bytes) -> list[Part]:
    from trimesh.exchange.stl import load_stl_binary

    if binary := binary_stl(data):
        check_triangle_count((len(binary) - _STL_START) // _STL_ROW)
        mesh = load_stl_binary(io.BytesIO(binary))
        return [_part(mesh["vertices"], mesh["faces"])]
    if re.search(_LOOP, text := loosely_decoded(data).lower()):
        return [_text_stl(text)]
    if len(data) > _STL_START and 0 < (stated := _stated(data)) <= 50 * MAX_TRIANGLES and b"\0" in data:
        raise InputError(
            f"it should hold {stated:,} triangles but has room for {(len(data) - _STL_START) // _STL_ROW:,}"
            ", so it is cut short or damaged. Export it again."
        )
    raise InputError("it is cut short, holds no triangles or is not STL. Export the mesh again.")


def binary_stl(data: bytes) -> bytes:
    """A binary STL with its count of triangles filled in, and nothing after them; else nothing."""
    # A program that writes to a stream cannot go back to fill in the count.
    count = _stated(data) or max(0, len(data) - _STL_START) // _STL_ROW
    end = _STL_START + _STL_ROW * count
    has_trailer = _stated(data) and (len(data) < end + _STL_ROW or _STL_TRAILER.fullmatch(data, end))
    is_whole = _STL_START < end <= len(data) and (len(data) == end or has_trailer)
    return data[: _STL_START - 4] + count.to_bytes(4, "little") + data[_STL_START:end] if is_whole else b""


def _stated(data: bytes) -> int:
    return int.from_bytes(data[_STL_START - 4 : _STL_START], "little")


def _text_stl(text: str) -> Part:
    """trimesh takes every three corners for a triangle, even in a loop of four."""
    if re.search(_LOOP, text[max(0, text.rfind("endsolid"), text.rfind("end solid")) :]):
        raise InputError("it is cut short, with no `endsolid` after its last facet. Export it again.")
    loops = re.findall(rf"{_LOOP}([^lo]*+)loop", text)
    check_triangle_count(len(loops))
    sizes = np.array([loop.count("vertex") for loop in loops])
    words = " ".join(loops).replace("vertex", " ").replace("end", " ").replace(",", ".").split()
    corners = np.array(words, dtype=float).reshape(-1, 3)
    if len(loops) != len(re.findall(_LOOP, text)) or len(corners) != sizes.sum() or sizes.min() < 3:
        raise ValueError("A loop is broken.")
    return _part(corners, np.split(np.arange(len(corners)), np.cumsum(sizes)[:-1]))


def read_ply(data: bytes) -> list[Part]:
    if end := re.search(_END_OF_HEADER.encode(), data):
        header, body = loosely_decoded(data[: end.start()]), data[end.end() :]
    else:  # text in UTF-16
        header, text = re.split(_END_OF_HEADER, loosely_decoded(data), maxsplit=1)
        body = text.encode()
    form, *declared = re.findall(r"(?m)^\s*((?:format|element|property)\s.*)", header.lower())
    counts = dict(re.findall(r"element\s+(\S+)\s+(\d+)", "\n".join(declared)))
    check_triangle_count(int(counts.get("face", 0)))
    if "ascii" in form:
        rows = list(filter(str.strip, loosely_decoded(body).replace(",", ".").split("\n")))
        if len(rows) != sum(map(int, counts.values())):
            raise ValueError("The header declares another number of rows.")
    else:
        try:
            mesh = _loaded_ply([form, *declared], body)
            if mesh["faces"].shape[1] == 3:
                return [_part(mesh["vertices"], mesh["faces"])]
        except ValueError:
            pass  # trimesh takes every binary face to be as long as the first, and Blender's are not
        rows = list(_ply_rows(declared, body, ">" if "big" in form else "<"))
    mesh = _loaded_ply(["format ascii 1.0", *declared], "\n".join(rows).encode())
    return [_part(mesh["vertices"], mesh["faces"])]


def _loaded_ply(header: list[str], body: bytes) -> dict[str, Any]:
    from trimesh.exchange.ply import load_ply

    stream = io.BytesIO("\n".join(["ply", *header, "end_header\n"]).encode() + body)
    return {"faces": np.empty((0, 3))} | load_ply(stream, fix_texture=False, skip_materials=True)


def _ply_rows(declared: list[str], body: bytes, order: str) -> Iterator[str]:
    """A binary body as lines of text."""
    stream = io.BytesIO(body)

    def read(kind: str, count: int = 1) -> tuple[Any, ...]:
        form = f"{order}{count}{_PLY_CODES[kind]}"
        return struct.unpack(form, stream.read(struct.calcsize(form)))

    for element in "\n".join(declared).split("element")[1:]:
        (_, count), *properties = map(str.split, element.strip().split("\n"))
        for _ in range(int(count) if properties else 0):
            row: list[Any] = []
            for _, kind, *of_list, _ in properties:
                row += read(of_list[0] if of_list else kind)
                row += read(of_list[1], row[-1]) if of_list else ()
            yield " ".join(map(str, row))
    if stream.read().strip(b"\0\x1a\r\n "):
        raise ValueError("There is more than the header declares.")


def read_obj(data: bytes) -> list[Part]:
    """trimesh gets only the geometry, as names and materials would split one surface into many."""
    # A backslash continues a line of numbers. In a remark it may just end a path.
    found = re.findall(r"(?m)^[ \t]*([vf])[ \t]+((?:[^#\n\\]++|\\\n)*+)", loosely_decoded(data))
    check_triangle_count(sum(kind == "f" for kind, _ in found))
    lines, vertices = [], 0
    for kind, rest in found:
        words = rest.replace("\\", " ").split()
        if kind == "v":
            vertices += 1
        else:
            words = [word.partition("/")[0] for word in words]
            if len(words) < 3 and rest is found[-1][1]:
                raise InputError("it is cut short, in the middle of a face. Export the mesh again.")
            if "0" in words:
                raise InputError("a face names vertex 0, but OBJ counts from 1. Export the mesh again.")
            if "-" in rest:  # counted back from the latest vertex, where trimesh counts from the last of all
                words = [word if int(word) > 0 else str(range(1, vertices + 1)[int(word)]) for word in words]
        lines.append(f"{kind} {' '.join(words)}")
    return _scene(re.sub(r"(?<=\d),(?=\d)", ".", "\n".join(lines)).encode(), "obj")


def spare_vertices(obj: bytes, parts: list[Part]) -> int:
    """How many an OBJ lists that no face uses. Its faces come last, so these show that some are lost."""
    return len(re.findall(r"(?m)^[ \t]*v[ \t]", loosely_decoded(obj))) - sum(len(p.vertices) for p in parts)


def read_glb(data: bytes) -> list[Part]:
    """Refuses a shape that trimesh would read without what makes it."""
    scene = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    if any(name.endswith("_compression") for name in scene.get("extensionsRequired", ())):
        raise InputError("its mesh is compressed. Export it again without Draco or meshopt compression.")
    if any(any(each.get("weights", ())) for each in (*scene.get("meshes", ()), *scene.get("nodes", ()))):
        raise InputError("shape keys (morph targets) change its shape. Apply them, and export it again.")
    for piece in (piece for mesh in scene.get("meshes", ()) for piece in mesh["primitives"]):
        indexes = [piece["attributes"]["POSITION"], *([piece["indices"]] if "indices" in piece else [])]
        for accessor in (scene["accessors"][index] for index in indexes):
            if "sparse" in accessor or accessor.get("normalized"):
                packing = "sparse" if "sparse" in accessor else "quantized"
                raise InputError(f"its vertices are {packing}, which is not read. Export it as STL.")
    return _scene(data, "glb")


def _scene(data: bytes, file_type: str) -> list[Part]:
    """Every mesh of the scene, where the scene puts it."""
    import trimesh

    scene: Any = trimesh.load_scene(io.BytesIO(data), file_type, process=False, skip_materials=True)
    placings = [scene.graph[node] for node in scene.graph.nodes_geometry]
    meshes = [(matrix, scene.geometry[name]) for matrix, name in placings]
    meshes = [(matrix, mesh) for matrix, mesh in meshes if len(getattr(mesh, "faces", ()))]
    check_triangle_count(sum(len(mesh.faces) for _, mesh in meshes))
    parts = []
    for matrix, mesh in meshes:
        points, faces = compacted(np.asarray(mesh.vertices), np.asarray(mesh.faces))
        outward = faces[:, :: -1 if np.linalg.det(matrix) < 0 else 1]
        parts.append(Part("", points @ matrix[:3, :3].T + matrix[:3, 3], outward))
    return parts


def _part(vertices: Any, faces: Any) -> Part:
    """A face of more than three corners becomes a fan. Even if it is concave, the signed triangles add up."""
    from trimesh.geometry import triangulate_quads

    return Part("", np.asarray(vertices, dtype=float), triangulate_quads(faces).reshape(-1, 3))


READERS = {".stl": read_stl, ".obj": read_obj, ".ply": read_ply, ".glb": read_glb}
