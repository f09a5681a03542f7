import re
import shutil
import subprocess
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh

import fairdice as fd
from fairdice.printing.engrave import engrave
from fairdice.printing.fonts import find_font
from fairdice.printing.lettering import Lettering
from fairdice.printing.plating import piece
from fairdice.printing.record import recorded_dice
from fairdice.readers.dice.saved import die_to_json
from fairdice.readers.sets.source import read_set

D7 = "prism:sides=5,radius=10,length=15.8"


pytestmark = pytest.mark.usefixtures("one_figure")


@pytest.fixture(scope="module")
def d7(tmp_path_factory):
    folder = tmp_path_factory.mktemp("d7")
    return {suffix: fd.export(D7, folder / f"d7.{suffix}").path for suffix in ("stl", "3mf")}


@pytest.mark.parametrize("suffix", ["stl", "3mf"])
def test_the_same_input_gives_the_same_bytes(cli, d7, suffix):
    assert cli("export", D7, "--out", f"a.{suffix}", "--json").json["files"] == {suffix: f"a.{suffix}"}
    assert Path(f"a.{suffix}").read_bytes() == d7[suffix].read_bytes()


def test_a_saved_die_is_exported_with_its_own_lettering(cli):
    first = fd.export(D7, "first.stl", numbering="spindown", font="DejaVuSerif-Bold", depth=0.5, mark="bar")
    Path("die.json").write_text(die_to_json(first.die))
    assert not fd.export("die.json", "again.stl").warnings
    assert Path("again.stl").read_bytes() == first.path.read_bytes()
    assert "fitted at its own size" in fd.export("die.json", "b.stl", depth=0.6).warnings[0]


def test_a_saved_die_with_another_infill_is_no_longer_the_die_that_was_judged(cli):
    Path("die.json").write_text(die_to_json(engrave(fd.read_die("d4")).die, {"verdict": "Fair."}))
    ran = cli("export", "die.json", "--out", "a.stl", "--infill", 0.2)
    assert "no longer the die that was judged" in ran.err
    assert "as judged" not in ran.out and "design said" not in ran.out


def test_a_long_die_gives_its_length_too(tmp_path):
    written = fd.export("d7", tmp_path / "d7.stl", blank=True)
    length = trimesh.load_mesh(written.path).extents.max() - 3 * written.to_json()["fins"]
    assert f"and {length:.1f} mm long" in str(written)
    assert "mm long" not in str(fd.export("d6", tmp_path / "d6.stl", blank=True))


def test_the_two_parts_make_the_engraved_die_and_pass_the_strict_reader(d7):
    in_two, in_one = trimesh.load_mesh(d7["3mf"]), trimesh.load_mesh(d7["stl"])
    assert in_two.volume == pytest.approx(in_one.volume, rel=1e-4)
    assert in_two.center_mass == pytest.approx(in_one.center_mass, abs=1e-3)
    lib3mf = pytest.importorskip("lib3mf")
    model = lib3mf.get_wrapper().CreateModel()
    reader = model.QueryReader("3mf")
    reader.SetStrictModeActive(True)
    reader.ReadFromFile(str(d7["3mf"]))
    assert reader.GetWarningCount() == 0
    meshes = model.GetMeshObjects()
    assert meshes.Count() == 1 and meshes.MoveNext()
    assert meshes.GetCurrentMeshObject().IsManifoldAndOriented()


def slicer(path, *arguments):
    """With no arranging, so the file must be on the bed as it is."""
    command = [
        "prusa-slicer",
        "--datadir",
        path.parent,
        "--dont-arrange",
        "--loglevel",
        "2",
        *arguments,
        path,
    ]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "repair" not in ran.stdout + ran.stderr


@pytest.mark.skipif(not shutil.which("prusa-slicer"), reason="prusa-slicer is not installed")
@pytest.mark.parametrize(("suffix", "parts"), [("stl", ["d7.stl"]), ("3mf", ["body", "numerals"])])
def test_a_real_slicer_needs_no_repair(d7, suffix, parts, tmp_path):
    slicer(d7[suffix], "--export-3mf", "-o", tmp_path / "seen.3mf")
    with zipfile.ZipFile(tmp_path / "seen.3mf") as archive:
        (seen,) = ElementTree.fromstring(archive.read("Metadata/Slic3r_PE_model.config"))
    assert [name.get("value") for name in seen.findall("volume/metadata[@key='name']")] == parts
    assert {count for repairs in seen.iter("mesh") for count in repairs.attrib.values()} == {"0"}
    # The numerals are still in their cuts, not moved beside the body.
    extents = trimesh.load_mesh(tmp_path / "seen.3mf").extents
    assert extents == pytest.approx(trimesh.load_mesh(d7["stl"]).extents, abs=1e-3)


@pytest.mark.skipif(not shutil.which("prusa-slicer"), reason="prusa-slicer is not installed")
@pytest.mark.parametrize("nozzles", ["0.4", "0.4,0.4"])
def test_one_3mf_prints_solid_with_open_cuts_in_one_colour_or_two(nozzles, tmp_path):
    written = fd.export("d6:size=10", tmp_path / "die.3mf", depth=1.1, stroke_weight=0.1)
    slicer(
        written.path,
        "--nozzle-diameter",
        nozzles,
        "--skirts",
        "0",
        "--layer-height",
        "0.25",
        "--first-layer-height",
        "0.25",
        "--export-gcode",
    )
    gcode = (tmp_path / "die.gcode").read_text()
    used = [1000 * float(cm3) for cm3 in re.search(r"used \[cm3\] = (.*)", gcode)[1].split(",")]
    assert len(used) == len(nozzles.split(",")) and min(used) > 0
    assert sum(used) == pytest.approx(written.die.mass.volume, rel=0.035)
    assert written.die.mass.volume < 0.93 * 1000  # so filled cuts would show


def test_no_file_names_a_folder(tmp_path):
    (folder := tmp_path / "private").mkdir()
    trimesh.creation.box([12] * 3).export(folder / "cube.stl")
    font = shutil.copy(find_font("DejaVuSerif-Bold"), folder)
    for suffix in ("stl", "3mf"):
        written = fd.export(folder / "cube.stl", folder / f"a.{suffix}", font=font)
        contents = [str(recorded_dice(written.path.read_bytes(), suffix)), die_to_json(written.die)]
        assert b"private" not in written.path.read_bytes() + "".join(contents).encode()
    with zipfile.ZipFile(written.path) as archive:
        assert not any(b"private" in archive.read(name) for name in archive.namelist())


@pytest.mark.parametrize("name", ["d101", "d121"])
def test_a_die_of_many_faces_can_be_read(name):
    engraved = engrave(fd.read_die(name), Lettering(even=False))
    assert min(cut.height for cut in engraved.cuts) > 2.5 and not engraved.competing
    assert not any("too thin" in warning for warning in engraved.warnings)


@pytest.mark.parametrize(("slicer", "colours"), [("prusa", "Navy, #FD0"), ("cura", ("000080", "ffdd00"))])
def test_a_3mf_takes_its_colours(slicer, colours, tmp_path):
    written = fd.export("d4", tmp_path / "d4.3mf", blank=True, slicer=slicer, colours=colours)
    model = ElementTree.fromstring(zipfile.ZipFile(written.path).read("3D/3dmodel.model"))
    assert [base.get("displaycolor") for base in model.iterfind(".//{*}base")] == ["#000080", "#FFDD00"]
    for bad in ("red,white,blue", 'navy,"/>', "navy,12345", 7):
        with pytest.raises(fd.InputError, match="one colour or two"):
            fd.export("d4", tmp_path / "d4.3mf", colours=bad)


def test_one_colour_gives_one_part(tmp_path):
    with zipfile.ZipFile(fd.export("d4", tmp_path / "d4.3mf", colours="navy").path) as archive:
        settings = ElementTree.fromstring(archive.read("Metadata/Slic3r_PE_model.config"))
    assert [each.get("value") for each in settings.iterfind(".//volume/*[@key='extruder']")] == ["1"]


def test_edges_are_rounded_at_the_final_size(tmp_path):
    written = fd.export("d6", tmp_path / "a.stl", blank=True, size=20, round=2)
    exact = 16**3 + 6 * 16**2 * 2 + 3 * 16 * np.pi * 4 + 4 / 3 * np.pi * 8
    assert trimesh.load_mesh(written.path).volume == pytest.approx(exact, rel=0.002)


def test_size_is_from_face_to_face(cli):
    assert cli("export", "d6", "--blank", "--size", 20, "--out", "a.stl").status == 0
    assert trimesh.load_mesh("a.stl").volume == pytest.approx(8000)


def test_a_blank_mesh_is_engraved_and_an_engraved_one_is_left_alone(cli):
    box = trimesh.creation.box(
        [16, 16, 16], trimesh.transformations.rotation_matrix(1, [1, 2, 3], [90, 0, 0])
    )
    box.export("blank.stl")
    assert not cli("export", "blank.stl", "--out", "cut.stl").err
    volume = trimesh.load_mesh("cut.stl").volume
    assert volume == pytest.approx(engrave(fd.read_die("d6")).die.mass.volume, rel=1e-4)
    assert "no engraving" in cli("export", "cut.stl", "--out", "copy.stl").err
    assert trimesh.load_mesh("copy.stl").volume == pytest.approx(volume)
    assert "engraved already" in cli("export", "cut.stl", "--out", "twice.stl", "--pips").err
    assert "an input too" in cli("export", "blank.stl", "--out", "./blank.stl").err


def test_a_solid_that_is_not_closed_replaces_nothing(cli, monkeypatch):
    Path("die.stl").write_text("before")
    whole = piece.to_printable
    monkeypatch.setattr(piece, "to_printable", lambda solid: whole(solid).submesh([range(11)])[0])
    assert "closed solid" in cli("export", "d6", "--blank", "--out", "die.stl").err
    assert Path("die.stl").read_text() == "before"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["d6", "--font", "Nonesuch"], "No font 'Nonesuch'"),
        (["d6", "--font", "elsewhere/DejaVuSans.ttf"], "No font"),
        (["d6", "--font", __file__], "as a font"),
        (["d4", "--labels", "1,2,3,漢"], "no glyph for '漢'"),
        (["d6", "--labels", "1,2,3"], "3 labels, but the die has 6"),
        (["d4", "--labels", ",,,"], "nothing to engrave"),
        (["d4", "--labels", "1,2,3," + "4" * 21], "over 20 characters"),
        (["d6", "--depth", "9"], "cut through"),
        (["coin:radius=10,length=2,outcomes=2", "--depth", "1.1"], "cut through"),
        (["d6", "--depth", "nan"], "depth is nan"),
        (["d20:size=4"], "too thin to print"),
        (["d12", "--pips"], "Pips can show 0 to 9"),
        (["d6", "--symbol", "7=star.svg"], "no such label"),
        (["d6", "--symbol", "6=star.svg"], "does not exist"),
        (["d6", "--symbol", "star.svg"], "LABEL=FILE"),
        (["d6", "--numbering", "spindwn"], "Did you mean 'spindown'"),
        (["d6", "--mark", "star"], "dot, bar, none"),
        (["d6", "--blank", "--depth", "1"], "engraves nothing"),
        (["d6", "--size", "0"], "size is 0"),
        (["d24:skew=1", "--mirror"], "not its own mirror image"),
        (["d6", "--colours", "red,blue"], "--colours does not apply"),
        (["d6", "--out", "die.obj"], ".stl or .3mf"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(cli, arguments, message):
    ran = cli("export", *arguments, *["--out", "die.stl"] * ("--out" not in arguments))
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert message in ran.err
    assert not list(Path().iterdir())


def test_a_set_is_engraved_on_fair_solids(tmp_path):
    exported = fd.sets_export("ford-4d12", tmp_path, pose="flat", size=18, numbering="opposite")
    for (_, die, path), labels in zip(exported.dice, read_set("ford-4d12").dice, strict=True):
        assert sorted(map(int, die.labels)) == labels
        mesh = trimesh.load_mesh(path)
        assert die.shape == "d12" and mesh.is_volume
        # Overhangs will add to its lower faces and bevels, and bring the centre back down.
        assert mesh.center_mass[2] == pytest.approx(9.015, abs=3e-3)


@pytest.mark.usefixtures("rough_prints")
def test_a_rounded_die_that_is_not_fair_says_that_sharp_edges_print_fairer(tmp_path):
    assert "fairer with --round 0" in str(fd.export("d12", tmp_path / "a.stl", round=1, blank=True))


def test_players_names_stay_inside_the_folder(cli):
    Path("set.txt").write_text("../Red: 1, 4\n..\\Red?: 2, 3 + 0, 10\n")
    files = cli("sets", "export", "set.txt", "--out", "dice", "--format", "3mf", "--json").json["files"]
    assert files == [str(Path("dice", name)) for name in ("1-red.3mf", "2-red-die1.3mf", "2-red-die2.3mf")]
    assert sorted(map(str, Path("dice").iterdir())) == [*files, str(Path("dice", "report.html"))]


def test_a_set_with_one_bad_die_writes_none(cli):
    Path("set.txt").write_text("1, 4\n2, 30\n")
    assert "Pips" in cli("sets", "export", "set.txt", "--out", "dice", "--pips").err
    assert not Path("dice").exists()


def test_without_a_name_no_file_is_replaced(cli, rough_prints):
    names = [
        cli(*words, "--blank", "--json").json["files"]["3mf"]
        for words in [("export", "d4")] * 2 + [("plate", "d4")]
    ]
    assert [Path(name).as_posix() for name in names] == ["out/d4.3mf", "out/d4-2.3mf", "out/plate.3mf"]
    assert all(Path(name).stat().st_size > 500 for name in names)


def test_a_die_wider_than_the_usual_bed_starts_at_its_corner(tmp_path):
    path = fd.export("d6", tmp_path / "huge.stl", size=200, blank=True).path
    assert (trimesh.load_mesh(path).bounds[0] >= 0).all()
