import io
import zipfile

import numpy as np
import pytest
import trimesh
from scipy.stats import chi2_contingency

import fairdice as fd
from fairdice.physics.conditions import TABLES, THROWS
from fairdice.physics.engine import prepare
from fairdice.printing.engrave import engrave
from fairdice.printing.write import write_solid
from fairdice.readers.dice import three_mf

BOX = trimesh.creation.box((13, 20, 23))
FORMATS = ("stl", "stl_ascii", "obj", "ply", "3mf", "glb")


def content(file_type, mesh=BOX):
    data = mesh.export(file_type=file_type)
    return data.encode() if isinstance(data, str) else data


@pytest.fixture
def read(tmp_path):
    def read(file_type, data, unit=None):
        path = tmp_path / f"My Die.{file_type[:3].upper()}"
        path.write_bytes(data)
        return fd.read_die(path, unit)

    return read


def with_model(change):
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content("3mf"))) as old, zipfile.ZipFile(changed, "w", 8) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name.endswith(".model") else old.read(name))
    return changed.getvalue()


@pytest.mark.parametrize("file_type", FORMATS)
def test_each_format_is_read_in_millimetres(read, file_type):
    die = read(file_type, content(file_type))
    assert (len(die.faces), die.mass.volume) == (6, pytest.approx(5980))


def test_units_come_from_the_flag_or_a_3mf_file(read):
    in_cm = with_model(lambda model: model.replace(b'"millimeter"', b'"centimeter"'))
    assert read("stl", content("stl"), "Inches").mass.volume == pytest.approx(5980 * 25.4**3)
    assert read("3mf", in_cm).mass.volume == pytest.approx(5980e3)
    assert read("3mf", in_cm, "mm").mass.volume == pytest.approx(5980)
    assert "--unit" in read("stl", content("stl", BOX.copy().apply_scale(0.1))).notes[0]
    with pytest.raises(fd.InputError, match="If it is in inches"):
        read("stl", content("stl", BOX.copy().apply_scale(1 / 25.4)))
    with pytest.raises(fd.InputError, match="Unknown unit 'yard'"):
        read("stl", content("stl"), "yard")


@pytest.mark.parametrize(
    ("file_type", "data"),
    [
        ("stl", b"solid facet".ljust(80) + content("stl")[80:]),
        ("stl", content("stl") + b"\r\n"),
        ("stl", content("stl_ascii").decode().upper().replace("\n", "\r\n").encode("utf-16")),
        ("stl", content("stl_ascii").replace(b".", b",")),
        ("obj", "# Würfel\nmtllib gone.mtl\n".encode("cp1252") + content("obj").replace(b" ", b"\t ")),
        ("obj", content("obj") + b"\nv 500 500 500\n"),
        ("stl", content("stl_ascii").replace(b"normal -1.0", b"normal -1.#IND00")),
    ],
    ids=range(7),
)
def test_files_as_programs_save_them(read, file_type, data):
    assert read(file_type, data).mass.volume == pytest.approx(5980)


def test_a_scenes_placing_is_applied(read):
    scene = trimesh.Scene()
    scene.add_geometry(BOX, transform=np.diag([-2.0, 1, 1, 1]))
    die = read("glb", content("glb", scene))
    assert die.mass.volume == pytest.approx(2 * 5980)
    assert "inside out" not in " ".join(die.notes)


@pytest.mark.parametrize("file_type", FORMATS)
def test_empty_truncated_and_foreign_files_are_refused(read, file_type):
    whole = content(file_type)
    for data in (b"", whole[: len(whole) // 2], b"Dear diary,\nI rolled a six.\n" * 9, bytes(range(256))):
        with pytest.raises(fd.InputError, match=r"Cannot use .*My Die"):
            read(file_type, data)


def test_a_3mf_file_that_unpacks_or_nests_too_far_is_refused(read, monkeypatch):
    monkeypatch.setattr(three_mf, "MAX_UNPACKED_BYTES", 1_000_000)
    with pytest.raises(fd.InputError, match="limit of 1 MB"):
        read("3mf", with_model(lambda model: model + b" " * 1_000_000))
    doubling = "".join(
        f'<object id="{n + 1}"><components>' + f'<component objectid="{n}"/>' * 2 + "</components></object>"
        for n in range(1, 14)
    )
    nested = f'{doubling}</resources><build><item objectid="14"/></build></model>'.encode()
    with pytest.raises(fd.InputError, match="5,000 parts"):
        read("3mf", with_model(lambda model: model.split(b"</resources>")[0] + nested))


@pytest.mark.parametrize(("text", "suffix"), [("d20:round=1", "stl"), ("coin:radius=10,length=9", "3mf")])
def test_our_engraved_dice_read_back(tmp_path, text, suffix):
    engraved = engrave(fd.read_die(text))
    die = fd.read_die(write_solid(engraved, tmp_path / f"die.{suffix}"))
    assert die.labels == engraved.die.labels
    assert list(die.face_under(die.normals)) == list(range(len(die.faces)))
    assert die.mass.volume == pytest.approx(engraved.die.mass.volume, rel=1e-3)


def test_a_box_saved_turned_and_far_away_tosses_like_the_cuboid(read):
    placing = trimesh.transformations.compose_matrix(angles=(0.3, 1.1, 2), translate=(900, -400, 2000))
    saved, cuboid = read("stl", content("stl", BOX.copy().apply_transform(placing))), fd.cuboid(13, 20, 23)
    own, built_in = (
        np.array(prepare("fast", die, TABLES["felt"], THROWS["roll"]).toss(0, 0, 50_000).counts)
        for die in (saved, cuboid)
    )
    assert own.sum() == 50_000
    assert (
        chi2_contingency([own[saved.face_under(cuboid.normals @ placing[:3, :3].T)], built_in]).pvalue > 0.001
    )
