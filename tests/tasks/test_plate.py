import json
import pickle
import shutil
import subprocess
import zipfile
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

import fairdice as fd
from fairdice.printing.plating.bed import Bed, arranged
from fairdice.readers.dice.saved import die_to_json
from fairdice.readers.sets.source import read_set
from fairdice.tasks.export.request import Writing
from fairdice.tasks.plate.items import read_bed, read_items

ITEMS, NAMES, BED = ["2*d4", "d%", "barrel:faces=3"], ["d4", "d4", "d%", "barrel:faces=3"], (70, 60)
SAVITAR = """
import Savitar, json, sys, zipfile
scene = Savitar.ThreeMFParser().parse(zipfile.ZipFile(sys.argv[1]).read("3D/3dmodel.model").decode())
def seen(part):
    return part.getName(), part.getSettings()["extruder_nr"], len(part.getMeshData().getFacesAsBytes())
dice = [[seen(part) for part in node.getChildren()] for node in scene.getSceneNodes()]
print(json.dumps(dice, default=lambda entry: entry.value))
"""


@pytest.fixture(scope="module")
def plates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plates")
    return {
        name: fd.plate(ITEMS, folder / f"{name}.3mf", bed=BED, slicer=name, pose="flat")
        for name in ("prusa", "cura")
    }


def apart(a, b, gap):
    return (np.maximum(a[0] - b[1], b[0] - a[1])[:2] > gap).any()


@pytest.mark.usefixtures("one_figure")
def test_dice_lie_on_a_face_within_the_bed_and_the_command_writes_the_same(cli):
    said = cli("plate", *ITEMS, "--pose", "flat", "--bed", "70x60", "--out", "a.stl", "--json").json
    assert said["files"] == {"stl": "a.stl"} and [die["name"] for die in said["dice"]] == NAMES
    again = pickle.loads(pickle.dumps(fd.plate(ITEMS, "b.stl", bed=BED, pose="flat")))
    assert again.path.read_bytes() == Path("a.stl").read_bytes()
    bodies = trimesh.load_mesh("a.stl").split()
    kept = np.sort([body.volume for body in bodies]) / np.sort([each.die.mass.volume for each in again.dice])
    assert ((kept > 0.96) & (kept < 1.00001)).all()  # bevels, and the steps that layers will add
    for body in bodies:
        assert (body.bounds[0] >= [2.99, 2.99, 0]).all() and (
            body.bounds[1, :2] <= np.subtract(BED, 2.99)
        ).all()
        assert body.area_faces[(body.triangles[:, :, 2] == 0).all(axis=1)].sum() > 30
    assert all(apart(a.bounds, b.bounds, 2.99) for a, b in combinations(bodies, 2))


def test_a_plate_is_graded_by_its_worst_die_in_one_short_answer_and_one_report(tmp_path):
    (folder := tmp_path / "private").mkdir()
    laid = fd.plate(["2*d4", "d8"], folder / "a.stl", blank=True, report=folder / "a.html", workers=1)
    said, lines = laid.to_json(), str(laid).splitlines()
    d4, _, d8 = (die["as_printed"]["bias_95"] for die in said["dice"])
    assert d4 < d8 and said["dice"][2]["grade"] == laid.grade != "fair"
    assert said["as_printed"] == said["dice"][2]["as_printed"] and said["headline"] == lines[0]
    assert all(word in lines[0] for word in (laid.grade.title(), "d8", "assumed")) and len(lines) <= 12
    assert "--pose upright" in str(laid)
    page = (folder / "a.html").read_text()
    assert "On 19 in 20 FDM prints" in page and "private" not in page


def test_numerals_match_where_alone_they_would_not(plates, tmp_path):
    heights = [each.engraved.height for each in plates["prusa"].dice]
    assert max(heights) < 1.03 * min(heights)
    alone = [fd.export(die, tmp_path / "a.stl").engraved.height for die in ("d4", "d%", "barrel:faces=3")]
    assert max(alone) > 1.1 * min(alone) and min(heights) > 0.97 * min(alone)


def test_a_saved_die_keeps_its_engraving_beside_a_set(cli):
    first = fd.export("d6", "first.stl", depth=0.5)
    Path("die.json").write_text(die_to_json(first.die))
    Path("set.txt").write_text("<Red & Co>: 1, 4\nBlue: 2, 3\n")
    laid = fd.plate(["die.json", "set.txt"], "a.3mf")
    assert [each.name for each in laid.dice] == ["die.json", "set <Red & Co>", "set Blue"]
    assert laid.dice[0].die.mass.volume == first.die.mass.volume and not laid.warnings
    assert [each["player"] for each in laid.going_first[0].to_json()["first"]] == ["<Red & Co>", "Blue"]


def test_the_named_sets_hold_the_usual_dice():
    dcc = {order.name: order.blank for order in read_items("DCC", Writing())}
    assert [len(die.target) for die in dcc.values()] == [3, 4, 5, 6, 7, 8, 10, 10, 12, 14, 16, 20, 24, 30]
    assert all(die.mass.volume == fd.read_die(name).mass.volume for name, die in dcc.items())
    assert sorted(dcc["d%"].labels) == [f"{tens}0" for tens in range(10)]
    typed = read_items(["2 x polyhedral,", "3d6, d%", "d6:size=9,round=1"], Writing())
    assert [order.copies for order in typed] == [2] * 7 + [3, 1, 1]


@pytest.mark.parametrize("slicer", ["prusa", "cura"])
def test_the_strict_reader_takes_both_layouts(plates, slicer):
    lib3mf = pytest.importorskip("lib3mf")
    model = lib3mf.get_wrapper().CreateModel()
    reader = model.QueryReader("3mf")
    reader.SetStrictModeActive(True)
    reader.ReadFromFile(str(plates[slicer].path))
    assert reader.GetWarningCount() == 0 and model.GetBuildItems().Count() == 4
    meshes, names = model.GetMeshObjects(), []
    while meshes.MoveNext():
        assert meshes.GetCurrentMeshObject().IsManifoldAndOriented()
        names.append(meshes.GetCurrentMeshObject().GetName())
    assert names == (NAMES if slicer == "prusa" else ["body", "numerals"] * 4)


def test_curas_reader_finds_the_numerals_on_the_second_extruder(plates):
    python = "/usr/bin/python3"  # Debian packages libSavitar for its own Python
    if (
        not shutil.which(python)
        or subprocess.run([python, "-c", "import Savitar"], capture_output=True).returncode
    ):
        pytest.skip("python3-savitar is not installed")
    ran = subprocess.run([python, "-c", SAVITAR, plates["cura"].path], capture_output=True, check=True)
    seen = json.loads(ran.stdout)
    assert [[part[:2] for part in die] for die in seen] == [[["body", "0"], ["numerals", "1"]]] * 4
    assert min(part[2] for die in seen for part in die) > 1000


@pytest.mark.skipif(not shutil.which("prusa-slicer"), reason="prusa-slicer is not installed")
def test_prusaslicer_finds_each_die_with_its_numerals_and_repairs_nothing(plates, tmp_path):
    command = ["prusa-slicer", "--datadir", tmp_path, "--export-3mf", "-o", tmp_path / "seen.3mf"]
    subprocess.run([*command, plates["prusa"].path], capture_output=True, check=True)
    with zipfile.ZipFile(tmp_path / "seen.3mf") as archive:
        seen = ElementTree.fromstring(archive.read("Metadata/Slic3r_PE_model.config"))
    parts = [[name.get("value") for name in die.findall("volume/*[@key='name']")] for die in seen]
    assert parts == [["body", "numerals"]] * 4
    assert {count for repairs in seen.iter("mesh") for count in repairs.attrib.values()} == {"0"}


def test_the_default_file_asks_every_slicer_for_solid_infill_and_aligned_seams(plates):
    with zipfile.ZipFile(plates["prusa"].path) as archive:
        model = ElementTree.fromstring(archive.read("3D/3dmodel.model"))
        objects = ElementTree.fromstring(archive.read("Metadata/Slic3r_PE_model.config"))
    assert model.find("{*}metadata[@name='Application']").text.startswith("PrusaSlicer-2.")
    for each in objects:
        own = {entry.get("key"): entry.get("value") for entry in each.findall("metadata")}
        assert (
            own["fill_density"] == own["sparse_infill_density"] == "100%"
            and own["seam_position"] == "aligned"
        )
    cura = [entry.text for entry in model.iterfind(".//{*}metadata[@name='cura:infill_sparse_density']")]
    assert cura == ["100"] * len(objects) == ["100"] * 4


@pytest.mark.usefixtures("one_figure")
def test_resin_gets_open_cuts_that_survive_sanding(cli):
    ran = cli(
        "plate", "d4", "d6", "--printer", "resin", "--fins", "--out", "a.3mf", "--slicer", "orca", "--json"
    )
    assert ran.json["bed_mm"] == [143, 89] and min(die["depth_mm"][0] for die in ran.json["dice"]) > 0.599
    settings = ElementTree.fromstring(zipfile.ZipFile("a.3mf").read("Metadata/Slic3r_PE_model.config"))
    assert [name.get("value") for name in settings.findall("*/volume/*[@key='name']")] == ["body", "fins"] * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["20*d6", "--bed", "60x60"], "room for the first 9"),  # 3 × 16 + 4 × 3 = 60
        (["d6", "d20:size=70", "--bed", "60"], "d20:size=70 needs"),
        (["d6", "--bed", "60x60x10"], "more than the bed"),
        (["150*d6", "51*d4"], "too many dice"),
        (["0*d6"], "count in '0*d6'"),
        (["d6", "polyhedra"], "Did you mean 'polyhedral'"),
        (["d6", "nothing.stl"], "nothing.stl"),
        (["d6", "--bed", "large"], "such as 220x220"),
        (["d6", "--slicer", "slic3r"], "prusa, bambu, cura"),
        (["d6", "--printer", "sls"], "fdm, resin"),
        (["d6", "--printer", "resin", "--depth", "0.3"], "0.6 mm"),
        (["d6", "--fins", "--infill", "0.2"], "cannot stand on fins"),
        (["d4", "d6", "--symbol", "7=star.svg"], "no die has that label"),
        (["d4", "d12", "--pips"], "d12: Pips"),
        (["ford-4d12", "--labels", "a,b"], "labels of its own"),
        (["d6", "--pose", "tilted"], "flat, upright"),
        (["d6", "--pose", "flat", "--fins"], "do not go with --pose flat"),
        (["d6", "--unit", "cm"], "none of these dice is a mesh"),
        (["d6", "--style", "style.toml"], "dpeth"),
    ],
)
def test_bad_input_gets_one_message_and_replaces_nothing(cli, arguments, message):
    Path("style.toml").write_text("dpeth = 1\n")
    Path("plate.3mf").write_text("before")
    ran = cli("plate", *arguments, "--out", "plate.3mf")
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert message in ran.err
    assert Path("plate.3mf").read_text() == "before" and len(list(Path().iterdir())) == 2


@pytest.mark.parametrize(
    "typed",
    ["254x127", "254 × 127 mm", "25.4X12,7cm", "10*5in", "254,127", "254 127", "254mm by 127mm", [254, 127]],
)
def test_a_bed_as_people_type_it(typed):
    assert vars(read_bed(typed)) == pytest.approx(vars(Bed(254, 127)))


@given(st.text("0123456789x×*,. minbye-/", max_size=12))
def test_any_text_is_a_bed_or_a_message(text):
    try:
        assert 10 <= read_bed(text).depth <= 5000
    except fd.InputError as error:
        assert "bed" in str(error)


@given(st.lists(st.tuples(st.floats(1, 60), st.floats(1, 60)), min_size=1, max_size=12))
def test_boxes_never_overlap_or_leave_the_bed(sizes):
    spots = arranged(np.array(sizes), (130, 90))
    assert spots is not None or len(sizes) > 2
    boxes = [] if spots is None else spots[:, None] + np.array(sizes)[:, None] * [[-0.5], [0.5]]
    assert all((box[0] > 2.999).all() and (box[1] < [127.001, 87.001]).all() for box in boxes)
    assert all(apart(a, b, 2.999) for a, b in combinations(boxes, 2))


def test_no_die_is_turned_on_the_bed_which_would_reverse_a_printers_profile(tmp_path):
    options = {"blank": True, "pose": "flat"}
    alone = np.ptp(fd.export("barrel:faces=5", tmp_path / "a.stl", **options).dice[0].box, axis=0)
    for bed in ("200x60", "60x200"):
        laid = fd.plate("3*barrel:faces=5", tmp_path / "b.stl", bed=bed, **options)
        assert all(np.ptp(each.box, axis=0) == pytest.approx(alone, abs=1e-3) for each in laid.dice)


def test_a_mixed_plate_names_each_set_with_its_rule_in_twelve_lines(tmp_path, rough_prints):
    sets = [replace(read_set("abba"), name=name) for name in "pqrs"]
    laid = fd.plate([*sets, "efron", "d6"], tmp_path / "a.3mf", report=tmp_path / "a.html")
    said, page = str(laid), (tmp_path / "a.html").read_text("utf-8")
    assert len(said.splitlines()) <= 12 and said.count("as printed") == 1
    for name, own in zip("pqrs", laid.going_first[:4], strict=True):
        assert f"{name} is {own.grade}, with each player within {100 * own.stray_95.value:.2f} point" in said
    assert "fair means within 1.00 point" in said
    assert page.count("chance of the highest roll") == 5
