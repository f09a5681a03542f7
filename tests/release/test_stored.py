"""What users stored with each release opens whole.

The files are as the release wrote them, but for the folder of a font and a logo, which reads FOLDER.
"""

import csv
import json
import shutil
import tomllib
from pathlib import Path

import matplotlib
import numpy as np
import pytest

import fairdice as fd
from fairdice.studio.rolls.store import Store

HERE = Path(__file__).parent
FIRST, SECOND = "8c0fcef", "21d2092"
DICE = [f"{FIRST}/{name}.json" for name in ("d7", "voronoi-d9", "d24", "coin-d3")]
DICE += [f"{SECOND}/{name}.json" for name in ("d7", "voronoi-d9", "sphere-d7", "coin-d3", "styled-d6")]
SWEEPS = {
    "prism": ("prism:sides=5,radius=10,length=15.8", "length=15,16", 3000),
    "coin": ("coin:radius=10,length=9", "friction=0.2,0.4", 1000),
    "d20": ("d20", "spin=30,50", 1000),
    "saved": ("d7.json", "spin=30,50", 1000),
    "sphere": ("sphere:faces=7,radius=12", "spin=30,50", 200),
    "mesh": ("compass.stl", "spin=30,50", 1000),
    "plain": ("short.stl", "spin=30,50", 1000),
}


def stored(pattern):
    return sorted(path.relative_to(HERE).as_posix() for path in HERE.glob(f"*/{pattern}"))


@pytest.fixture
def copy_of(tmp_path, monkeypatch):
    """Gives a file in a copy of its release's folder, and goes there: opening it may change it."""

    def copy(name):
        path = tmp_path / name
        monkeypatch.chdir(shutil.copytree((HERE / name).parent, path.parent))
        if b"FOLDER" in path.read_bytes():
            shutil.copy(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSerif-Bold.ttf"), ".")
            path.write_text(path.read_text().replace("FOLDER", path.parent.as_posix()))
        return path

    return copy


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize("name", DICE)
def test_a_saved_die_keeps_its_labels_and_mass_and_is_printed_as_it_was_fitted(name, copy_of):
    path = copy_of(name)
    saved, die = json.loads(path.read_text()), fd.read_die(path)
    assert die.mass.volume == saved["mass"]["volume"]
    assert np.array_equal(die.mass.inertia, saved["mass"]["inertia"])
    assert die.material.infill == saved.get("material", {"infill": 1})["infill"]
    written = fd.export(path, "die.stl").die
    assert list(written.labels) == list(die.labels) == saved["labels"]
    assert written.mass.volume == pytest.approx(die.mass.volume, rel=1e-6)
    assert written.mass.centre == pytest.approx(die.mass.centre, abs=1e-5)


def test_a_corrected_mesh_keeps_its_shape_and_faces():
    path = HERE / SECOND / "mesh-d6.json"
    saved, die = json.loads(path.read_text()), fd.read_die(path)
    assert list(die.labels) == saved["labels"]
    assert die.normals == pytest.approx(np.array(saved["parameters"]["faces"]["normals"]))
    assert die.mass.volume == pytest.approx(np.ptp(saved["parameters"]["vertices"], axis=0).prod())


@pytest.mark.parametrize(
    ("name", "opposites", "volume", "infill"),
    [
        ("compass.stl", dict.fromkeys("NETW"), 845.68, 1),
        ("styled-d6.3mf", dict(zip("123456", "654321", strict=True)), 1539.38, 0.3),
        ("coin.3mf", {"1": "3", "3": "1", "2": None}, 2826.93, 1),
    ],
)
def test_a_printed_file_keeps_its_labels_and_material(name, opposites, volume, infill):
    die = fd.read_die(HERE / SECOND / name)
    facing = {die.labels[i]: die.labels[j] for i, j in np.argwhere(die.normals @ die.normals.T < -0.99)}
    assert {label: facing.get(label) for label in die.labels} == opposites
    assert (die.mass.volume, die.material.infill) == (pytest.approx(volume, rel=1e-3), infill)


def test_a_style_file_means_what_its_flags_do(copy_of):
    flags = {"font": "DejaVuSerif-Bold", "stroke_weight": 0.02, "depth": 0.6, "mark": "bar"}
    logo = {"symbol": ["4=star.svg"], "adjust": ["4:fill,weight=0.05"]}
    styled = fd.export("d6", "styled.stl", style=copy_of(f"{SECOND}/style.toml")).die
    assert styled.mass.volume == fd.export("d6", "flagged.stl", **flags, **logo).die.mass.volume


@pytest.mark.parametrize("name", stored("desk.toml"))
def test_a_table_keeps_its_settings_and_its_plausible_ones(name):
    saved, tossed = tomllib.loads((HERE / name).read_text()), fd.toss("d6", 10, table=HERE / name)
    assert [list(each[:3]) for each in tossed.table.plausible] == saved["table"].pop("plausible")
    for section in ("table", "throw"):
        assert {key: getattr(getattr(tossed, section), key) for key in saved[section]} == saved[section]


@pytest.mark.parametrize("name", stored("set.*"))
def test_a_set_keeps_its_players_and_labels(name, copy_of):
    assert fd.sets_check(copy_of(name), out="again.json").whole_set == "permutation"
    again, saved = (json.loads(Path(each).read_text())["players"] for each in ("again.json", "set.json"))
    assert again == saved


def test_a_placed_set_keeps_its_shape_and_the_order_of_its_labels(copy_of):
    path = copy_of(f"{SECOND}/placed.json")
    shape = fd.read_die("placed.die1.json")
    files = [file for *_, file in fd.sets_export(path, "out").dice]
    for player, file in zip(json.loads(path.read_text())["players"], files, strict=True):
        die = fd.read_die(file)
        assert np.sort(np.ptp(die.hull.corners @ die.normals.T, axis=0)) == pytest.approx(
            [15, 15, 16, 16, 16, 16], abs=0.01
        )
        broad = {die.labels[i] for i in np.argsort(np.ptp(die.hull.corners @ die.normals.T, axis=0))[:2]}
        assert broad == {str(player["dice"][0]["labels"][int(label) - 1]) for label in shape.labels[4:]}


def test_a_finished_search_gives_its_sets_without_searching(copy_of):
    path = copy_of(f"{SECOND}/found.txt")
    words, store = path.read_text(), Path("found.txt.chunks").read_bytes()
    path.unlink()
    assert fd.sets_search("3d6", out=path).count == 11
    assert (path.read_text(), Path("found.txt.chunks").read_bytes()) == (words, store)


@pytest.mark.parametrize("name", [*stored("audit.json"), *stored("toss.json")])
def test_saved_counts_can_still_be_rolled(name, copy_of, cli):
    path = copy_of(name)
    counts = {face["label"]: face["count"] for face in json.loads(path.read_text())["faces"]}
    high = sum(count for label, count in counts.items() if int(label) >= 6) / sum(counts.values())
    assert cli("odds", f"1@{path.name} >= 6", "--json").json["probability"] == pytest.approx(high)


def test_tapped_rolls_keep_their_name_and_labels(copy_of):
    log = copy_of(f"{SECOND}/tapped.txt")
    (tapped,) = Store(log.parent).all().values()
    assert (tapped.name, list(tapped.labels)) == ("fate die", ["+", "-", "blank"])
    assert [tapped.labels[roll - 1] for roll in tapped.rolls] == ["+", "+", "-", "blank", "+"]
    assert list(fd.audit(log, faces=3).counts.values()) == [3, 1, 1]


@pytest.mark.parametrize("name", [name.removesuffix(".chunks") for name in stored("*.csv.chunks")])
def test_a_finished_sweep_gives_its_rows_without_tossing(name, copy_of):
    path = copy_of(name)
    before = rows(path)
    assert fd.sweep(*SWEEPS[path.stem], out=path).tossed == 0
    kept = [column for column in before[0] if column != "label"]  # default numbering is not stored
    assert [[row[c] for c in kept] for row in rows(path)] == [[row[c] for c in kept] for row in before]
