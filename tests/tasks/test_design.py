import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh

import fairdice as fd
from fairdice.physics import engine
from fairdice.physics.conditions import TABLES
from fairdice.runs.runner import Runner
from fairdice.shapes.size import size_of
from fairdice.tasks.design import cross_check
from fairdice.tasks.design.blank import blank_for
from fairdice.tasks.design.request import DesignRequest

pytestmark = pytest.mark.usefixtures("rough_prints")

QUICK = {"table": "hard", "cross_check": False, "blank": True, "tolerance": 0.3, "max_bias": 0.15}
needs_bullet = pytest.mark.skipif(not engine.is_installed("bullet"), reason="needs pybullet")


@pytest.fixture
def no_other_tables(monkeypatch, rough_balls):
    """For tests that are not about how the die does elsewhere, or as printed."""
    monkeypatch.setattr("fairdice.tasks.design.bench.Bench.presets", [])
    monkeypatch.setattr("fairdice.tasks.design.judge._SURVEY_TOSSES", (2000, 2000))
    monkeypatch.setattr("fairdice.tasks.design.fitters.length._FOR_CLIFF", {"fast": 1000})


def test_the_d7_from_the_command_to_its_files(cli):
    result = cli("design", 7, "--table", "hard", "--out", "made", "--no-cross-check", "--json").json
    length, (low, high) = result["length_mm"], result["length_interval_mm"]
    assert 15.3 < length < 16.3 and length - 0.02 <= low < length < high <= length + 0.02
    assert result["fair"] and result["worst_bias"]["hard"] < 0.02 < 0.05 < result["worst_bias"]["felt"]
    assert result["fair_length_mm"]["felt"]["high"] < low
    assert 0.1 < result["everyday"]["bias_95"] < 0.2 and "everyday tables" in result["verdict"]
    assert result["better_command"] == "fairdice design 7"
    mesh = trimesh.load_mesh(result["files"]["stl"])
    assert mesh.is_watertight and mesh.extents[2] == pytest.approx(length, abs=1e-4)
    saved = fd.read_die(result["files"]["die"])
    assert saved.mass.volume == pytest.approx(mesh.volume, rel=1e-4)  # what was tossed is what is printed
    assert "the hard table" in saved.notes[-1]
    assert json.loads(Path(result["files"]["die"]).read_text())["extra"]["table"]["name"] == "hard"
    assert "fairdice design 7" in Path(result["files"]["report"]).read_text()


def test_a_second_design_replaces_the_first_only_in_a_folder_that_is_named(cli):
    plain = ("design", 6, "--blank", "--json")
    first, second = (cli(*plain, "--size", size).json["files"] for size in (16, 20))
    assert [size_of(fd.read_die(files["die"])) for files in (first, second)] == pytest.approx([16, 20])
    assert cli(*plain, "--out", "out").json["files"] == first


def test_no_file_of_a_design_names_a_folder(tmp_path):
    home = tmp_path / "secret"
    home.mkdir()
    (home / "star.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"><circle r="5"/></svg>')
    (home / "desk.toml").write_text("restitution = 0.4\nfriction = 0.3")
    found = fd.design(
        6, symbol={"6": home / "star.svg"}, table=str(home / "desk.toml"), max_bias=0.2, out=home
    )
    assert all(b"secret" not in path.read_bytes() for path in found.files.values())
    assert "--table desk.toml --symbol 6=star.svg" in found.files["report"].read_text()


def test_tossing_alone_finds_the_cube(no_other_tables):
    found = fd.design(6, "prism", **QUICK | {"tolerance": 0.025})
    assert found.length_mm == pytest.approx(10 * 2**0.5, rel=0.003)


@pytest.mark.parametrize(("shape", "counts"), [("prism", (5, 8, 13)), ("coin", (3, 4, 9))])
def test_lengths_rise_with_the_number_of_faces(no_other_tables, shape, counts):
    lengths = [
        fd.design(faces, shape, **QUICK | {"table": "felt", "tolerance": 0.6}).length_mm for faces in counts
    ]
    assert lengths == sorted(lengths)


def test_a_design_depends_on_its_seed_and_not_on_the_workers():
    one, two, other = (
        fd.design(5, workers=w, seed=s, **QUICK).to_json() for w, s in ((1, 0), (2, 0), (2, 1))
    )
    assert one == two != other


def test_two_tables_share_a_prisms_bias_evenly(no_other_tables):
    found = fd.design(7, table=["hard", "felt"], cross_check=False, blank=True)
    lengths = found.to_json()["fair_length_mm"]
    assert lengths["felt"]["high"] < found.length_mm < lengths["hard"]["low"]
    assert np.ptp([*found.to_json()["worst_bias"].values()]) < 0.025
    assert not found.fair and found.fit.grade == "biased"


def test_a_face_labelled_roll_again_keeps_its_share(no_other_tables):
    found = fd.design(7, labels="1,2,3,4,5,6,roll again", **QUICK)
    assert found.length_mm == pytest.approx(15.75, abs=0.4) and len(found.die.target) == 6


def test_tosses_that_end_on_no_face_are_owned_up_to(no_other_tables):
    result = fd.design(2, "voronoi", **QUICK | {"table": "felt", "tolerance": None})
    assert result.to_json()["no_face"]["felt"] > 0.1 and "roll again" in str(result)
    with pytest.raises(fd.InputError, match=r"do not settle.*no rolling friction"):
        fd.design(3, rolling_friction=0, **QUICK | {"table": "felt"})


def test_size_and_rounding_are_fitted(no_other_tables):
    found = fd.design(9, size=18, round=1.5, **QUICK | {"tolerance": 0.1, "max_bias": 0.05})
    assert size_of(found.die) == pytest.approx(18, abs=1e-3) and found.die.hull.rounding == 1.5
    low, high = found.to_json()["length_interval_mm"]
    assert found.fair and low < found.length_mm < high


def test_a_calibration_widens_the_interval_by_what_it_leaves_open(no_other_tables):
    allowed = tuple((0.45, friction, 0.005) for friction in (0.08, 0.15, 0.25, 0.4) * 2)
    table = replace(TABLES["hard"], friction=0.2, name="mine", plausible=allowed)
    found = fd.design(7, **QUICK | {"table": table, "tolerance": 0.08})
    (low, high), sampling = found.to_json()["length_interval_mm"], found.to_json()["sampling_interval_mm"]
    assert high - low > 2 * np.ptp(sampling)
    assert low < fd.design(7, friction=0.15, **QUICK | {"tolerance": 0.08}).length_mm < high


def test_a_tuned_voronoi_die_is_fair_on_other_seeds_too(no_other_tables, tmp_path):
    found = fd.design(11, "voronoi", table="hard", max_bias=0.06, cross_check=False, out=tmp_path)
    assert found.fair and found.untuned.bias.worst.low > 0.1
    assert fd.toss(found.files["die"], 200_000, table="hard", seed=99).bias.worst.high < 0.06
    assert trimesh.load_mesh(found.files["stl"]).is_watertight


def test_a_die_rolls_like_2d6(no_other_tables):
    ways = [1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1]
    found = fd.design(
        11, target=ways, labels=range(2, 13), table="hard", max_bias=0.1, blank=True, cross_check=False
    )
    shares = {int(face.label): face.p for face in fd.toss(found.die, 300_000, table="hard", seed=7).faces}
    assert [36 * shares[total] for total in range(2, 13)] == pytest.approx(ways, rel=0.08)


def test_a_tuning_that_does_not_converge_is_never_called_fair(no_other_tables, monkeypatch):
    monkeypatch.setattr("fairdice.tasks.design.fitters.faces.tune", lambda tuner, *_: tuner.poles)
    found = fd.design(11, "voronoi", table="hard", max_bias=0.05, blank=True, cross_check=False)
    assert not found.to_json()["fair"] and found.headline.startswith("Biased")


@pytest.mark.parametrize(
    ("faces", "shape"),
    {2: "coin", 3: "coin", 4: "d4", 5: "prism", 13: "prism", 14: "trapezohedron", 15: "voronoi",
     36: "bipyramid", 50: "trapezohedron", 52: "voronoi", 60: "d60", 120: "d120"}.items(),
)  # fmt: skip
def test_the_usual_shape(faces, shape):
    die = blank_for(DesignRequest(faces, table="hard"))[1]
    assert (die.shape, len(die.target)) == (shape, faces)


@pytest.mark.parametrize(("faces", "shape"), [(4, None), (5, "barrel"), (20, None)])
def test_size_is_that_of_the_rounded_die(faces, shape):
    die = blank_for(DesignRequest(faces, shape, size=18, round=1))[1]
    assert size_of(die) == pytest.approx(18, abs=1e-3) and die.hull.rounding == 1


@pytest.mark.parametrize("text", ["d4:size=18,round=1", "bipyramid:faces=10,size=18,round=1"])
def test_die_text_gives_the_rounded_size_too(text):
    assert size_of(fd.read_die(text)) == pytest.approx(18)


def test_an_isohedron_repeats_labels_where_it_must():
    found = fd.design(5, "isohedron", size=16, **QUICK | {"tolerance": None})
    assert found.by_symmetry and len(found.die.faces) == 10 and size_of(found.die) == pytest.approx(16)


@needs_bullet
def test_pybullet_checks_the_design_and_would_notice_a_disagreement(no_other_tables, monkeypatch):
    monkeypatch.setattr(cross_check, "_BULLET_TOSSES", (200, 200))
    options = QUICK | {"cross_check": True, "table": "felt", "workers": 1, "tolerance": 0.1}
    check = fd.design(7, **options).cross_check
    assert check.agrees and check.detectable == pytest.approx(2.12 * np.sqrt(10 / 49 / 200), rel=0.15)
    real = Runner.toss

    def with_a_longer_die(self, batches, description):
        if batches and batches[0].job.engine == "bullet":
            batches = [replace(batch, job=replace(batch.job, die=fd.prism(5, 10, 19))) for batch in batches]
        return real(self, batches, description)

    monkeypatch.setattr(Runner, "toss", with_a_longer_die)
    disputed = fd.design(7, **options).to_json()
    assert disputed["grade"] not in ("fair", "playable") and not disputed["cross_check"]["agrees"]
    assert not disputed["fair"]


@needs_bullet
@pytest.mark.parametrize("workers", [1, 2])
def test_no_design_waits_for_a_check_that_cannot_change_its_verdict(no_other_tables, monkeypatch, workers):
    monkeypatch.setattr(cross_check, "_BULLET_TOSSES", (10**6, 10**6))
    found = fd.design(
        7, workers=workers, **QUICK | {"cross_check": True, "table": ["hard", "felt"], "max_bias": 0.04}
    )
    assert not found.fair and "none was asked" in found.cross_check


@needs_bullet
def test_a_design_on_pybullet(no_other_tables):
    found = fd.design(
        9, engine="bullet", table="felt", tolerance=0.8, max_bias=0.5, blank=True, workers=1, seed=4
    )
    felt, hard = (fd.design(9, **QUICK | {"table": table, "tolerance": 0.1}) for table in ("felt", "hard"))
    assert found.length_mm == pytest.approx(felt.length_mm, abs=0.8)
    assert found.length_mm != pytest.approx(hard.length_mm, abs=0.8)  # 1.7 mm longer
    assert found.cross_check.engine == "fast" and found.cross_check.agrees


def test_without_pybullet_the_design_says_so(no_other_tables, cli, monkeypatch):
    monkeypatch.setattr(engine, "find_spec", lambda _: None)
    assert "pybullet is not installed" in fd.design(5, **QUICK | {"cross_check": True}).cross_check
    refused = cli("design", 7, "--engine", "bullet")
    assert refused.status == 2 and "environment.yml" in refused.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("design 1", "from 2 to 200"),
        ("design 4 --shape prism", "at least 5"),
        ("design 7 --shape prisim", "Did you mean 'prism'"),
        ("design 7 --radius nan", "radius is nan"),
        ("design 7 --radius 9 --size 16", "Leave one out"),
        ("design 7 --table hard --tolerance 0", "tolerance is 0"),
        ("design 7 --tolerance 0.1", "no length to fit"),
        ("design 7 --cavity", "--from"),
        ("design 7 --seed 1 --seed 2", "Give it once"),
        ("design 7 --shape prism --round 9", "no flat face"),
        ("design 7 --restitution 1.5", "from 0 to 1"),
        ("design 7 --table oak", "oak"),
        ("design 7 --out file/under", "Cannot write"),
        ("design 7 --labels a,b", "2 labels"),
        ("design 5 --shape sphere", "barrel:faces=5"),
        ("design 7 --shape sphere --round 1", "sphere"),
        ("design 7 --table everyday --table felt", "Give it alone"),
        ("design 7 --target 1,2", "2 weights"),
        ("design 4 --target 1,1,0,1", "impossible"),
        ("design 4 --target 1,1,-1,1", "impossible"),
        ("design 4 --target 1,1,1,1000", "impossible"),
        ("design 5 --shape prism --target 1,2,3,4,5", "impossible"),
        ("toss prism:sides=5,radius=10,length=-1", "length is -1"),
        ("toss prism:sides=5,radius=10,length=nan", "length"),
        ("toss d6 --tosses 0", "tosses is 0"),
        ("toss d6 --workers 0", "workers is 0"),
    ],
)
def test_bad_input_gets_one_message_before_any_tossing(cli, monkeypatch, arguments, words):
    monkeypatch.setattr(Runner, "chunks", lambda *_: pytest.fail("tossed"))
    Path("file").touch()
    ran = cli(*arguments.split())
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1) and words in ran.err
    assert [path.name for path in Path().iterdir()] == ["file"]
