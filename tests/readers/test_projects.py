"""Slicer projects, parts, and our own files read back."""

import json
import zipfile
from contextlib import suppress

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

import fairdice as fd
from fairdice.readers.dice.saved import die_to_json
from fairdice.shapes.surface import convex_mesh


def box(edges, z=0):
    return trimesh.creation.box(edges).apply_translation([0, 0, z])


CUBE, DENT, CHARM = box([16] * 3), box([6, 6, 4], 7), box([6, 6, 3], 4)
PRUSA = (
    '<config><object id="1"><volume firstid="0" lastid="11"/>'
    '<volume firstid="12" lastid="23">{}</volume></object></config>'
)
BAMBU = '<config><object id="9"><part id="1"/><part id="2" subtype="{}"/></object></config>'


def solid(number, mesh, more=""):
    vertices = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in mesh.vertices)
    triangles = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in mesh.faces)
    surface = f"<mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh>"
    return f'<object id="{number}" {more}>{surface}</object>'


def model(objects, items=""):
    return f'<model xmlns:p="urn:p"><resources>{objects}</resources><build>{items}</build></model>'


def project(path, main, **others):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in {"3D/3dmodel.model": main, **others}.items():
            archive.writestr(name, text)
    return path


def charmed(path):
    parts = solid(1, CUBE, 'name="resin"') + solid(2, CHARM, 'name="Charm"')
    return project(path, model(parts, '<item objectid="1"/><item objectid="2"/>'))


@pytest.mark.parametrize(
    ("prusa", "bambu", "volume"),
    [
        ("ModelPart", "normal_part", 4096 + 36),
        ("NegativeVolume", "negative_part", 4096 - 108),
        ("ParameterModifier", "modifier_part", 4096),
        ("SupportBlocker", "support_blocker", 4096),
    ],
)
def test_each_slicers_parts_play_their_role(tmp_path, prusa, bambu, volume):
    role = f'<metadata type="volume" key="volume_type" value="{prusa}"/>'
    main = model(solid(1, CUBE + DENT), '<item objectid="1" transform="0 1 0 1 0 0 0 0 1 90 90 8"/>')
    one = project(tmp_path / "a.3mf", main, **{"Metadata/Slic3r_PE_model.config": PRUSA.format(role)})
    links = "".join(f'<component p:path="/3D/Objects/A%20b.model" objectid="{n}"/>' for n in (1, 2))
    files = {
        "3D/Objects/a b.model": model(solid(1, CUBE) + solid(2, DENT, 'type="other"')),
        "Metadata/model_settings.config": BAMBU.format(bambu),
    }
    main = model(f'<object id="9"><components>{links}</components></object>', '<item objectid="9"/>')
    other = project(tmp_path / "b.3mf", main, **files)
    assert [fd.read_die(path).mass.volume for path in (one, other)] == pytest.approx([volume] * 2)


def test_an_item_may_lie_in_another_model_file(tmp_path):
    main = model("", '<item objectid="1" p:path="/3D/x.model"/><item objectid="7" printable="0"/>')
    path = project(tmp_path / "a.3mf", main, **{"3D/x.model": model(solid(1, CUBE))})
    assert fd.read_die(path).mass.volume == pytest.approx(4096)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.data())
def test_a_damaged_project_never_gives_a_traceback(tmp_path_factory, data):
    role = '<metadata type="volume" key="volume_type" value="NegativeVolume"/>'
    pieces = "|".join([model(solid(1, CUBE + DENT), '<item objectid="1"/>'), PRUSA.format(role)]).split('"')
    place = data.draw(st.sampled_from([1, 3, 5, 151, *range(len(pieces) - 22, len(pieces), 2)]))
    pieces[place] = data.draw(st.sampled_from(["", "-1", "99", "nan", "1e400", "x", "<", "0"]))
    main, config = '"'.join(pieces).split("|")
    path = project(
        tmp_path_factory.getbasetemp() / "f.3mf", main, **{"Metadata/Slic3r_PE_model.config": config}
    )
    with suppress(fd.InputError):
        assert fd.read_die(path).mass.volume > 0


def test_a_dense_part_moves_the_centre_and_is_kept_by_saving_and_export(tmp_path):
    path = charmed(tmp_path / "charm.3mf")
    assert (
        "if solid and its 2 parts have the same density" in str(fd.toss(path, 100, workers=1)).splitlines()[1]
    )
    die = fd.read_die(path, density=["resin=1.1", "charm=8,5"])
    (tmp_path / "die.json").write_text(die_to_json(die), encoding="utf-8")
    assert not fd.export(die, tmp_path / "again.3mf", blank=True).warnings
    assert "holds one material" in fd.export(die, tmp_path / "again.stl", blank=True).warnings[0]
    for each in (die, fd.read_die(tmp_path / "die.json"), fd.read_die(tmp_path / "again.3mf")):
        assert each.mass.centre == pytest.approx([0, 0, 4 * 108 * 7.4 / (4096 * 1.1 + 108 * 7.4)], abs=1e-3)


def test_gltf_is_in_metres_where_that_gives_a_die(tmp_path):
    CUBE.copy().apply_scale(0.001).export(tmp_path / "die.glb")
    assert fd.read_die(tmp_path / "die.glb").mass.volume == pytest.approx(4096)


@pytest.mark.parametrize(
    ("text", "suffix"), [("d8:outcomes=7", "stl"), ("coin:radius=10,length=14,sectors=3", "3mf")]
)
def test_our_own_file_comes_back_with_its_labels(tmp_path, text, suffix):
    written = fd.export(text, tmp_path / f"die.{suffix}").die
    with (tmp_path / f"die.{suffix}").open("ab") as file:
        file.write(b"\n")  # as some transfers add
    die = fd.read_die(tmp_path / f"die.{suffix}")
    assert die.is_named
    assert (die.labels, die.ends, die.sectors) == (written.labels, written.ends, written.sectors)
    assert die.normals == pytest.approx(written.normals, abs=1e-4)


def test_an_edited_file_gets_no_labels(tmp_path):
    path = fd.export("d6", tmp_path / "die.stl").path
    rows = np.frombuffer(
        bytearray(path.read_bytes()[84:]), [("n", "<f4", 3), ("v", "<f4", (3, 3)), ("a", "<u2")]
    )
    rows["v"] = np.roll(rows["v"], 1, axis=2)  # turned into itself, with the record left in place
    path.write_bytes(path.read_bytes()[:84] + rows.tobytes())
    die = fd.read_die(path)
    assert not die.is_named
    assert "changed after" in die.notes[0]


def test_a_saved_mesh_keeps_the_faces_that_it_was_saved_with(tmp_path):
    tips = 8.1 * np.vstack([np.eye(3), -np.eye(3)])
    convex_mesh(np.vstack([CUBE.vertices, tips])).export(tmp_path / "bent.stl")
    die, path = fd.read_die(tmp_path / "bent.stl", faces=24), tmp_path / "die.json"
    record = json.loads(die_to_json(die))
    old = {name: record["parameters"][name] for name in ("vertices", "triangles", "name")}
    for saved in (record, record | {"version": 1, "parameters": old}):
        path.write_text(json.dumps(saved), encoding="utf-8")
        assert fd.read_die(path).normals == pytest.approx(die.normals)
