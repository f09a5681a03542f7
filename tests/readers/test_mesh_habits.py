"""One L-shaped prism, written by hand as different programs write it."""

import io
import json
import re
import struct
import zipfile
from contextlib import suppress

import numpy as np
import pytest
import trimesh

import fairdice as fd

OUTLINE = [(0.5, 0), (16.5, 0), (16.5, 9), (9.5, 9), (9.5, 14), (0.5, 14)]
POINTS = np.array([(x, y, z) for z in (0, 10) for x, y in OUTLINE])
VOLUME = 10 * (16 * 9 + 9 * 5)
# A fan from the first corner of either end runs outside the outline.
FACES = [
    *([i, (i + 1) % 6, (i + 1) % 6 + 6, i + 6] for i in range(6)),
    [8, 9, 10, 11, 6, 7],
    [2, 1, 0, 5, 4, 3],
]
TRIANGLES = [[face[0], *face[i : i + 2]] for face in FACES for i in range(1, len(face) - 1)]


def line(start, numbers):
    return " ".join([start, *map(str, numbers)]) + "\n"


def binary_stl(count=20):
    rows = (struct.pack("<12x9f2x", *POINTS[triangle].ravel()) for triangle in TRIANGLES)
    return b"solid".ljust(80) + struct.pack("<I", count) + b"".join(rows)


def text_stl(name="die", faces=TRIANGLES):
    loops = ("".join(line("vertex", POINTS[i]) for i in face) for face in faces)
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    return f"solid {name}\n{facets}endsolid {name}\n"


def obj(first=1):
    faces = (line("f", [i + first for i in face]) for face in FACES)
    return "".join([*(line("v", point) for point in POINTS), *faces])


def ply(form, faces=FACES):
    header = f"ply\nformat {form} 1.0\ncomment Würfel\nelement vertex 12\n"
    header += "".join(f"property double {axis}\n" for axis in "xyz")
    header += f"element face {len(faces)}\nproperty list uchar uint vertex_indices\nproperty uchar red\n"
    if form == "ascii":
        body = "".join(line("", row) for row in [*POINTS, *([len(f), *f, 9] for f in faces)]).encode()
    else:
        order = "<" if "little" in form else ">"
        body = POINTS.astype(f"{order}f8").tobytes()
        body += b"".join(struct.pack(f"{order}B{len(f)}IB", len(f), *f, 9) for f in faces)
    return f"{header}end_header\n".encode("cp1252") + body


def glb(scale=1, **more):
    data = (scale * POINTS[TRIANGLES, :]).astype("<f4").tobytes()
    scene = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": list(range(len(more.setdefault("nodes", [{"mesh": 0}]))))}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "buffers": [{"byteLength": len(data)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 60, "type": "VEC3"}],
    }
    text = json.dumps(scene | more).encode().ljust(800)
    start = struct.pack("<4s3I4s", b"glTF", 2, 828 + len(data), 800, b"JSON")
    return start + text + struct.pack("<I4s", len(data), b"BIN") + data


def mesh(points):
    vertices = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in points)
    triangles = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in TRIANGLES)
    return f"<mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh>"


def three_mf(own=None, unit="millimeter", more="", items=""):
    objects = f'<object id="1">{own or mesh(POINTS)}</object>{more}'
    model = f'<model unit="{unit}"><resources>{objects}</resources><build><item objectid="1"/>{items}</build>'
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("3D/3dmodel.model", f"{model}</model>")
    return stream.getvalue()


def cura(setting, value):
    group = f'<metadatagroup><metadata name="cura:{setting}">{value}</metadata></metadatagroup>'
    other = f'<object id="2">{group}{mesh(POINTS + np.array([0, 0, 10]))}</object>'
    return three_mf(more=other, items='<item objectid="2"/>')


SOUND = {
    "padded.stl": binary_stl().ljust(1536, b"\0"),
    "closed with a remark.stl": binary_stl() + b"endsolid " * 9,
    "streamed.stl": binary_stl(0),
    "named in keywords.stl": text_stl("faceted solid, vertex up, loop"),
    "named in Japanese.stl": text_stl("サイコロ　１").encode("shift_jis") + b"\0",
    "one line.stl": " ".join(text_stl().replace("end", "end ").split()),
    "polygons.stl": text_stl(faces=FACES),
    "path in a remark.obj": "# C:\\dice\\\n" + obj().replace("f ", "f \\\n"),
    "named in Polish.obj": f"o Kość Ź\n{obj()}".encode("cp1250"),
    "counted back.obj": "".join(
        "".join(line("v", POINTS[i]) for i in face) + line("f", range(-len(face), 0)) for face in FACES
    ),
    "polygons.ply": ply("binary_little_endian") + b"\n",
    "triangles.ply": ply("binary_big_endian", TRIANGLES),
    "commas.ply": ply("ascii").replace(b".", b",").replace(b"\n", b"\r\n"),
    "as long as if all were quads.ply": ply("binary_big_endian", [*FACES[:4], *FACES[6:], *TRIANGLES[8:12]]),
    "wide.ply": ply("ascii", TRIANGLES).decode("cp1252").encode("utf-16"),
    "far apart in metres.glb": glb(0.001, nodes=[{"mesh": 0}, {"mesh": 0, "translation": [0.6, 0, 0]}]),
    "unit.3mf": three_mf(mesh(POINTS / 10), "CM"),
    "slices.3mf": three_mf(more='<s:slicestack><s:vertex x="1" y="2"/></s:slicestack>'),
    "Cura's blocker.3mf": cura("anti_overhang_mesh", "True"),
}
FAULTY = {
    "miscounted.stl": (binary_stl(19), "should hold 19 triangles"),
    "corner lost.stl": (re.sub("vertex.*\n", "", text_stl(), count=1), "damaged"),
    "from zero.obj": (obj(0), "counts from 1"),
    "cut in a face.obj": (obj()[:-11], "cut short"),
    "cut after a face.obj": (obj().rpartition("f ")[0] + "v 1 1 1\n", "cut short"),
    "in metres.stl": (
        trimesh.Trimesh(POINTS / 1000, TRIANGLES).export(file_type="stl"),
        "If it is in metres",
    ),
    "volumetric.3mf": (three_mf(unit='mm" xmlns:v="urn:volumetric" requiredextensions="v'), "urn:volumetric"),
    "too far back.obj": (obj(-13), "damaged"),
    "last face lost.ply": (ply("ascii").rpartition(b"\n 6")[0], "cut short"),
    "a face too many.ply": (ply("binary_big_endian").replace(b"face 8", b"face 7"), "damaged"),
    "Draco.glb": (glb(extensionsRequired=["KHR_draco_mesh_compression"]), "compressed"),
    "morphed.glb": (glb(nodes=[{"mesh": 0, "weights": [0.5]}]), "shape keys"),
    "sparse.glb": (glb(accessors=[{"sparse": {}}]), "vertices are sparse"),
    "quantized.glb": (glb(accessors=[{"normalized": True}]), "vertices are quantized"),
    "unit.3mf": (three_mf(unit="yard"), "unit 'yard' is unknown"),
    "lattice.3mf": (three_mf(mesh(POINTS) + "<b:beam/>"), "beam lattice"),
    "commas.3mf": (three_mf(mesh(POINTS).replace(".", ",")), "decimal commas"),
    "ampersand.3mf": (three_mf(more='<object id="2" name="D&D"/>'), "not sound XML.*line 1"),
}


def read(path, data):
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return fd.read_die(path)


@pytest.mark.parametrize("name", SOUND)
def test_it_is_read_whole(tmp_path, name):
    die = read(tmp_path / name, SOUND[name])
    assert (len(die.faces), die.mass.volume) == (7, pytest.approx(VOLUME))
    assert "not closed" not in str(die.notes)


@pytest.mark.parametrize("name", FAULTY)
def test_it_is_refused_with_the_cause(tmp_path, name):
    with pytest.raises(fd.InputError, match=FAULTY[name][1]):
        read(tmp_path / name, FAULTY[name][0])


def test_a_hollow_obj_is_never_taken_for_whole_wherever_it_is_cut(tmp_path):
    hollow = trimesh.creation.box([6] * 3).apply_translation([0, 0, 3])
    hollow.invert()
    text = (trimesh.creation.box([16] * 3) + hollow).export(file_type="obj").strip()
    for end in range(len(text) - 130, len(text), 2):
        with suppress(fd.InputError):
            assert read(tmp_path / "a.obj", text[:end]).doubt, text[:end][-20:]


def test_an_obj_that_lost_a_whole_body_is_in_doubt(tmp_path):
    assert "cut short" in read(tmp_path / "a.obj", obj() + "".join(line("v", p) for p in POINTS / 2)).doubt


def test_an_object_that_cura_prints_counts(tmp_path):
    assert read(tmp_path / "a.3mf", cura("infill_mesh", "False")).mass.volume == pytest.approx(2 * VOLUME)
