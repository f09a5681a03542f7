import pickle
import re
from dataclasses import replace

import numpy as np
import pytest

import fairdice as fd
from fairdice.report.text import as_text
from fairdice.shapes.builders.planed import planed
from fairdice.shapes.builders.sphere import tuned_sphere
from fairdice.shapes.builders.sphere_points import closest_angle
from fairdice.shapes.catalogue import describe
from fairdice.shapes.fair_solids import fair_choices
from fairdice.shapes.hull import on_sphere
from fairdice.stats.intervals import Estimate
from fairdice.stats.tally import Tally
from fairdice.tasks.design.bench import Bench
from fairdice.tasks.design.fitters import faces as face_fitter
from fairdice.tasks.design.preview import candidate_shapes, preview
from fairdice.tasks.design.request import DesignRequest

QUICK = {"cross_check": False, "blank": True}


@pytest.fixture(scope="module")
def d7():
    return fd.design(7)


@pytest.mark.parametrize("faces", [2, 3, 7, 14, 20, 21, 36, 60, 100])
def test_a_count_of_faces_names_the_die_that_design_starts_from(faces):
    die = preview(DesignRequest(faces, next(iter(candidate_shapes(faces))), blank=True)).die
    assert describe(die) == describe(fd.read_die(f"d{faces}")) and len(die.target) == faces


def test_only_fair_dice_that_can_be_read_are_named():
    assert fair_choices(100) == ["d120:outcomes=100 (6/5 rolls a result, on average)"]


def test_the_plain_d7_is_a_barrel_with_a_short_answer(d7, tmp_path):
    result, lines = d7.to_json(), str(d7.save(tmp_path)).splitlines()
    assert result["shape"] == "barrel" and result["table"]["name"] == "everyday"
    assert (
        lines[0] == result["headline"] and lines[0].lower().startswith(result["grade"]) and len(lines) <= 12
    )
    assert pickle.loads(pickle.dumps(d7)).to_json() == result


def test_a_die_whose_numerals_compete_is_not_finished(d7, monkeypatch):
    monkeypatch.setattr(type(d7), "competing", ("1", "5"))
    assert not d7.to_json()["finished"] and "when it shows 1, 5, another numeral competes" in d7.headline


def test_even_one_unsettled_toss_is_mentioned_with_its_cause():
    tossed = fd.toss("d6", 50, table=fd.Table(0.4, 0.3))
    measured = replace(tossed.measured, tallies=(Tally((9,) * 6, 1),))
    assert "no rolling friction" in str(replace(tossed, measured=measured))


def test_a_sphere_owns_up_to_its_round_part(rough_balls):
    found = fd.design(7, "sphere", max_bias=0.3, **QUICK)
    everyday = found.to_json()["everyday"]
    assert everyday["bias_95_interval"][0] < 0.08  # the untuned Voronoi die has 0.2
    assert 0.01 < everyday["no_face"] < 0.08 and "roll again" in str(found)
    assert everyday["expected_rolls"] == pytest.approx(1 / (1 - everyday["no_face"]))


def test_a_prism_for_the_range_is_off_as_far_one_way_as_the_other_and_is_called_biased(rough_prints):
    found = fd.design(13, "prism", tolerance=0.15, max_bias=0.14, **QUICK)
    low, high = found.everyday.range_of(found.die.ends)
    assert 1 - low * 13 / 2 == pytest.approx(high * 13 / 2 - 1, abs=0.15)
    short, long = found.to_json()["length_interval_mm"]
    assert short < 19.45 < long and long - short > 0.4  # as 768 tables put it; the tolerance is only a part
    assert (
        found.grade == "biased" and str(found).startswith("Biased") and "`fairdice design 13`" in str(found)
    )


def test_a_sphere_is_tuned_against_a_lopsided_start(monkeypatch, rough_balls):
    start = tuned_sphere(7, 12)
    lopsided = planed(start.normals, start.parameters["offsets"] + 0.9 * (np.arange(7) == 2), 12)
    monkeypatch.setattr("fairdice.shapes.builders.sphere.tuned_sphere", lambda *_: lopsided)
    found = fd.design(7, "sphere", table="felt", max_bias=0.12, **QUICK)
    assert found.fair and fd.toss(lopsided, 20_000, table="felt").bias.worst.low > 0.12


def test_the_tuner_sees_a_bias_that_only_the_throw_brings_out(monkeypatch):
    """Averaged over spins, this die is within 5% on every kind of table. Its `bias_95` is 15%."""
    ring, seen = np.arange(3) * 2 * np.pi / 3, []
    lower, upper = 0.937 * on_sphere(ring) - [0, 0, 0.348], 0.71 * on_sphere(ring + 2.252) + [0, 0, 0.705]
    die = planed(np.vstack([[0, 0, -1], lower, upper]), [5.929, *[5.444] * 3, *[5.711] * 3], 12.12)
    monkeypatch.setattr(
        face_fitter,
        "tune",
        lambda tuner, maker, *_: seen.extend(maker.toss(tuner.poles, 40_000)) or tuner.poles,
    )
    bench = Bench(DesignRequest(7, "voronoi"), die, die)
    with bench.runner:
        face_fitter.fit(bench)
    by_class = np.add.reduceat(seen, [0, 1, 4], axis=1) / [1, 3, 3] / np.mean(seen, axis=1, keepdims=True)
    assert np.abs(by_class - 1).max() > 0.06


@pytest.mark.parametrize(("faces", "angle"), [(17, 0.8584), (19, 0.8151)])
def test_tuning_the_shipped_spheres_again_moves_no_flat_of_a_named_one(faces, angle):
    assert closest_angle(fd.read_die(f"sphere:faces={faces}").normals) == pytest.approx(angle, abs=1e-4)


@pytest.mark.parametrize("faces", [7, 9, 11, 13, 15, 17, 19])
def test_the_shipped_spheres_have_flats_that_do_not_meet(faces):
    die = preview(DesignRequest(faces, "sphere", blank=True)).die
    assert die.shape == "planed" and len(die.hull.corners) == 0 and len(die.hull.arcs) == faces
    assert die.normals[0] == pytest.approx([0, 0, -1], abs=1e-7)


@pytest.mark.parametrize("faces", [13, 17])
def test_a_symmetric_dies_report_gives_its_figure_one_way_and_no_zeros(faces, tmp_path, rough_prints):
    design = fd.design(faces).save(tmp_path)
    page = as_text(document := design.document(full=True))
    figure = re.search(r"up to (\S+ \(.*?\))", design.headline)[1]
    assert page.count(figure) == 2 and [value for _, value in document.figures[1:]] == [figure]
    assert not re.search(r"(?<![\d.])0(\.0+)?%", page)
    assert ("If it shows an arrow, roll again" in str(design)) == (faces == 17)


def test_odds_that_a_small_fair_die_can_give_are_pointed_to_it(tmp_path, monkeypatch, cli, rough_prints):
    monkeypatch.chdir(tmp_path)
    found = fd.design(4, target="1,1,1,2", table="hard", max_bias=0.2, cross_check=False)
    assert found.better_command == "fairdice export d5 --labels 1,2,3,4,4 --out die.3mf"
    assert cli(*found.better_command.split()[1:]).status == 0
    assert fd.read_die("die.3mf").target == found.die.target


def test_a_few_unlucky_tosses_do_not_outweigh_what_symmetry_shows():
    die = fd.read_die("d2")
    measured = fd.toss(die, 100, table="hard").measured
    known = (Estimate(0, 0, 0.001),) * 2

    def worst(*counts):
        return replace(measured, tallies=(Tally(counts),)).sharpened(known).worst

    assert worst(5125, 4875, *[0] * (len(die.faces) - 2)) == known[0]  # 2.5 standard errors
    assert worst(5400, 4600, *[0] * (len(die.faces) - 2)).low > 0.05
