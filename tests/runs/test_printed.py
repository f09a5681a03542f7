from dataclasses import replace

import numpy as np
import pytest
import trimesh

import fairdice as fd
from fairdice.printing.engrave import engrave
from fairdice.printing.marks import exposed_marks
from fairdice.printing.misprints import Misprints
from fairdice.printing.pose import pose_of
from fairdice.printing.printers import PRINTERS, Errors
from fairdice.runs.conditions import Tables
from fairdice.runs.measure import Plan, measure
from fairdice.runs.printed import _as_written, as_printed
from fairdice.runs.response import Probes, marks_effects, response_of, with_hull
from fairdice.runs.runner import Runner
from fairdice.shapes.builders.faceted import faceted_die
from fairdice.shapes.hull import spiral_points

FDM = PRINTERS["fdm"]
PERFECT = Errors(*[(0, 0)] * 8, 0, 0, 0)
FLUSH = {"density": {"numerals": 1.2}}
HARD = Plan(Tables.of(fd.Table(0.45, 0.08, 0.005), fd.Throw(60, 0.6, 60)))


def figure(die, errors=FDM.errors, pose=None):
    printer = replace(FDM, errors=errors)
    with Runner(1) as runner:
        return as_printed(runner, HARD, die, printer, pose_of(die, printer, pose))


def tossed(die, tosses):
    return np.array([face.p for face in fd.toss(die, tosses, table="hard", workers=1).faces])


def test_a_known_misprint_has_the_odds_of_that_solid_when_tossed():
    d20 = fd.read_die("d20")
    found = figure(d20, replace(PERFECT, bed_face_mm=(-0.2, -0.2), height_percent=(1, 1)), "flat")
    slopes = d20.normals @ found.prints.pose.down
    normals = d20.normals - np.outer(slopes * (1 - 1 / 1.01), found.prints.pose.down)
    lengths = np.linalg.norm(normals, axis=1)
    solid = faceted_die("planed", {}, normals / lengths[:, None], (10 - 0.2 * (slopes > 0.999)) / lengths)
    true, stated = 20 * tossed(solid, 300_000) - 1, 20 * found.face_probabilities().mean(axis=0) - 1
    assert true.max() > 0.1 and np.abs(true - stated).max() < 0.035
    assert found.bias_95.low < true.max() < found.bias_95.high


def test_a_moved_centre_counts_without_any_printer_error():
    d6 = fd.read_die("d6")
    loaded = replace(d6, mass=replace(d6.mass, centre=np.array([0, 0, 0.3])))
    found = figure(loaded, PERFECT)
    assert found.bias_95.value == pytest.approx(np.abs(6 * tossed(loaded, 300_000) - 1).max(), rel=0.2)
    assert next(iter(found.sources)) == "mass"


def test_the_usual_barrel_hides_its_seams_and_cancels_its_slopes():
    usual = figure(engrave(fd.read_die("d7")).die)
    plain = figure(fd.read_die("barrel:faces=7,radius=13,length=27.3,tip=4.7"))
    assert max(usual.sources.get(name, 0) for name in ("seams", "surfaces", "flare", "mass")) < 0.002
    assert plain.sources["seams"] > 0.01 and usual.sources["faces"] < plain.sources["faces"]
    assert usual.bias_median < usual.bias_95.value < min(0.04, usual.bias_95_doubled)
    # Two copies share a printer, but not their random errors.
    first, second = (usual.face_probabilities(copy)[:, 0] for copy in (0, 1))
    assert 0.2 < np.corrcoef(first, second)[0, 1] < 0.8


def test_marks_on_a_gripping_table_have_the_odds_of_that_solid_when_tossed():
    """A blob by one corner of a kite makes the d10 land askew, which its height alone does not explain."""
    d10, felt = fd.read_die("d10"), Plan(Tables.of(fd.Table(0.35, 0.6, 0.02), fd.Throw(60, 0.6, 60)))
    blob = np.array([[0.85, 0.05, 0.05, 0.05]]) @ d10.flats[0].outline + 0.3 * d10.normals[0]
    with Runner(1) as runner:
        classes = [list(range(10))]
        response = response_of(runner, felt, d10, classes, felt.conditions.scenarios(d10, 1, 0))
        effects = marks_effects(runner, felt, response, d10.hull.corners, [blob] * 4, classes)
    marked = trimesh.convex.convex_hull(np.vstack([d10.hull.corners, blob]))
    true = fd.toss(with_hull(d10, marked.vertices), 60_000, table="felt", workers=1)
    true = np.log([10 * face.p for face in true.faces])
    assert np.abs(true).max() > 0.04 and effects[0].mean(axis=0) == pytest.approx(true, abs=0.03)


def test_only_the_poles_of_a_capped_die_show_their_marks():
    die = engrave(fd.read_die("d20")).die
    pose = pose_of(die, FDM)

    def farthest_from_the_axis(guarded):
        tips = np.vstack(exposed_marks(replace(pose, guarded=guarded), FDM.errors, 6, 0)[0])
        proud = tips[(tips @ die.normals.T).max(axis=1) > 10.001]
        return np.linalg.norm(np.cross(proud, pose.down), axis=1).max()

    assert farthest_from_the_axis(True) < 2 and farthest_from_the_axis(False) > 8


def test_a_d12_from_a_perfect_printer_has_the_odds_of_its_file_when_tossed():
    die, perfect = fd.read_die("d12"), replace(FDM, errors=PERFECT)
    pose, plan = pose_of(die, perfect), Plan(Tables.of(fd.Table(0.35, 0.6), fd.Throw(40, 0.3, 40)))
    with Runner(1) as runner:
        odds = as_printed(runner, plan, die, perfect, pose).face_probabilities().mean(axis=0)
        counts = np.array(
            measure(runner, [(with_hull(die, pose.outside.vertices), plan, 400_000)])[0].tally.counts
        )
    at_poles = np.abs(die.normals @ pose.down) > 0.5
    seen = counts[at_poles].sum() / counts.sum()
    assert abs(seen - 0.5) > 0.01 and odds[at_poles].sum() == pytest.approx(seen, abs=0.003)


def test_resin_gets_caps_only_where_stubs_would_not_cancel():
    resin, d20 = PRINTERS["resin"], engrave(fd.read_die("d20")).die
    capped = [
        faces for faces in (4, 6, 8, 10, 12, 20, 30) if pose_of(fd.read_die(f"d{faces}"), resin).guarded
    ]
    assert capped == [12, 20, 30]
    pose = pose_of(d20, resin)
    assert 10 * (1 - pose.scale) == pytest.approx(0.2)
    with Runner(1) as runner:
        guarded, bare = (
            as_printed(runner, HARD, d20, resin, replace(pose, guarded=on)).bias_95 for on in (True, False)
        )
    assert guarded.value < 0.7 * bare.value


def test_a_die_with_bumpers_is_judged_as_sanded(tmp_path):
    plain, sanded = (
        fd.export("d8", tmp_path / "d8.stl", printer="resin", bumpers=on).to_json()["as_printed"]["sources"]
        for on in (False, True)
    )
    assert "stubs" in plain and "stubs" not in sanded
    assert sanded["faces"] == pytest.approx(3 * plain["faces"], rel=0.1)  # 0.03 mm against 0.01


def test_a_balls_open_numerals_count_and_filled_ones_do_not():
    open_, filled = (engrave(fd.read_die("sphere:faces=7", **own)).die for own in ({}, FLUSH))
    open_, filled = (np.abs(_as_written(pose_of(die, FDM), Probes(die))).max() for die in (open_, filled))
    assert open_ > 1e-4 and filled == 0


def test_a_die_that_is_biased_anyway_is_limited_by_its_shape():
    found = figure(fd.cuboid(14, 16, 18))
    assert next(iter(found.sources)) == "shape" and found.bias_95.value > 0.3


def test_offsets_lift_a_cube_as_they_lift_the_larger_box():
    d6, directions = fd.read_die("d6"), spiral_points(50)
    pose = pose_of(d6, FDM)
    bend = Misprints(pose, replace(PERFECT, walls_mm=(0.1, 0.1)), directions, 1, 0).bends["surfaces"]
    sideways = np.abs(directions) @ (1 - np.abs(pose.down))
    assert bend.amounts @ bend.rises == pytest.approx(0.1 * sideways[None], abs=1e-6)


@pytest.mark.parametrize("faces", [3, 5, 7, 13, 15])
def test_the_usual_barrel_fits_the_hand_and_has_the_mass_of_its_mesh(faces):
    die = fd.read_die(f"d{faces}")
    mesh = die.build_mesh()
    assert len(die.target) == faces and mesh.is_volume and mesh.volume < mesh.convex_hull.volume
    assert 2 * np.linalg.norm(mesh.vertices[:, :2], axis=1).max() < 26.001 and mesh.extents[2] <= 45
    assert die.mass.inertia == pytest.approx(mesh.moment_inertia / mesh.volume, abs=1e-6)
    directions = spiral_points(200)
    assert die.hull.reach(directions, 0) == pytest.approx((mesh.vertices @ directions.T).max(axis=0))


@pytest.mark.parametrize(
    ("die", "options", "advice", "better"),
    [
        ("d7", {"pose": "flat"}, "--pose upright", {"pose": "upright"}),
        ("d8", {}, "--pose upright", {"pose": "upright"}),
        ("d12", {"infill": 0.2}, "--infill 1", {}),
    ],
)
def test_advice_on_a_fairer_print_is_true(die, options, advice, better, tmp_path):
    first, second = (fd.export(die, tmp_path / "a.stl", **own) for own in (options, better))
    assert advice in str(first) and second.as_printed.bias_95.value < 0.7 * first.as_printed.bias_95.value
