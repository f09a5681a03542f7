"""Numerals that lie across creases, on spheres, Voronoi dice and odd prisms."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from fairdice.printing.engrave import engrave
from fairdice.printing.lettering import Lettering
from fairdice.readers.dice.text import read_die
from fairdice.report.overhead import nearest_triangles, overhead_views
from fairdice.shapes.hull import spiral_points

D13 = "prism:sides=11,radius=10,length=20"
D12 = "prism:sides=10,radius=10,length=20"
RELEASED_D9 = Path(__file__).parents[1] / "release/8c0fcef/voronoi-d9.json"


@pytest.mark.parametrize("shape", ["sphere:faces=7", "voronoi:faces=13", "voronoi:faces=9,round=1", D13])
def test_each_result_is_cut_once_and_the_printed_solid_rolls_as_the_simulated_one(shape):
    die = read_die(shape)
    engraved, blank = engrave(die), die.build_mesh()
    assert sorted(cut.face for cut in engraved.cuts) == list(range(len(die.faces)))
    assert engraved.body.center_mass == pytest.approx(blank.center_mass, abs=1e-3)
    assert blank.volume - engraved.body.volume == pytest.approx(
        die.mass.volume - engraved.die.mass.volume, rel=0.01
    )
    # Whichever way it lies, the cuts lower it by less than a layer of a fine print; a polyhedron, not at all.
    directions = spiral_points(600)
    before, after = ((mesh.vertices @ directions.T).max(axis=0) for mesh in (blank, engraved.body))
    assert (before - after).max() < (0.06 if die.hull.ball_radius or die.hull.rounding else 1e-4)


def test_a_numeral_lies_on_the_highest_corner():
    die = read_die("voronoi:faces=9")
    for cut in engrave(die).cuts:
        highest = die.hull.support(-die.normals[cut.face])[0]
        assert np.linalg.norm(highest - cut.position) < 0.5 * cut.height


def test_a_many_sided_prism_has_larger_numerals_along_its_length():
    new, old = (engrave(read_die(D13), Lettering(across_creases=across)) for across in (True, False))
    assert new.height > 2 * old.height
    assert np.ptp([cut.position[2] for cut in new.cuts if cut.face > 1]) > 5
    assert np.ptp([cut.position[2] for cut in engrave(read_die(D12)).cuts if cut.face > 1]) > 5
    assert old.warnings and not new.warnings


def test_a_numeral_nearly_as_central_as_the_result_competes_with_it():
    engraved = engrave(read_die("sphere:faces=13"))
    own, *others = engraved.cuts
    rival = max(others, key=lambda cut: cut.position @ own.position)
    towards = own.surface.flattened(rival.position)
    moved = replace(engraved, cuts=(replace(own, centre=0.7 * towards), *others))
    assert not engraved.competing
    assert engraved.die.labels[own.face] in moved.competing


def test_two_numerals_on_one_top_face_compete():
    die = read_die("voronoi:faces=13")
    assert engrave(die, Lettering(across_creases=False)).competing and not engrave(die).competing


def test_a_released_die_keeps_its_numerals_beside_the_top():
    die = read_die(RELEASED_D9)
    engraved = engrave(die, Lettering.from_record(die.lettering))
    assert len(engraved.cuts) > 9


@pytest.mark.parametrize("shape", ["d20", "voronoi:faces=9"])
def test_resin_cuts_survive_sanding(shape):
    die = read_die(shape)
    engraved = engrave(die, Lettering(printer="resin"))
    planes = die.normals, die.hull.reach(die.normals, np.zeros(3))
    body = engraved.body
    floors = (body.face_normals @ planes[0].T).max(axis=1) > 1 - 1e-6
    sunk = (planes[1] - body.triangles_center[floors] @ planes[0].T).min(axis=1)
    areas = body.area_faces[floors]
    assert areas[sunk > 0.599].sum() > 0.98 * areas[sunk > 0.01].sum()


@pytest.mark.parametrize("shape", ["barrel:faces=3,radius=10", "prism:sides=3,radius=10,length=11"])
def test_three_sides_have_a_numeral_on_the_top_edge_and_smaller_copies_beside_it(shape):
    engraved = engrave(read_die(shape)).checked()
    top, *copies = (cut for cut in engraved.cuts if cut.face == len(engraved.die.faces) - 1)
    assert top.position == pytest.approx(-10 * engraved.die.normals[-1], abs=1)
    assert len(copies) == 2 and all(copy.height < 0.8 * top.height for copy in copies)
    assert not engraved.warnings


@pytest.mark.parametrize("faces", [7, 14])
def test_a_barrels_result_lies_level_in_its_very_middle_and_off_the_table(faces):
    die = read_die(f"d{faces}")
    engraved = engrave(die)
    points = engraved.numerals.vertices
    assert (die.hull.reach(die.normals, 0) - (points @ die.normals.T).max(axis=0)).min() > 0.3
    for cut in engraved.cuts:
        assert np.linalg.norm(np.cross(cut.position, die.normals[cut.face])) < 0.25 * cut.height
        assert cut.least_depth == pytest.approx(cut.depth)
    assert not engraved.warnings


@pytest.mark.parametrize("faces", [9, 13, 15])
def test_on_a_barrel_of_many_sides_only_the_result_is_seen_whole_from_above(faces):
    engraved = engrave(read_die(f"d{faces}"))
    up, ink, axis = -engraved.die.normals[0], engraved.numerals.triangles, np.array([0, 0, 1])
    owners = (ink.mean(axis=1) @ engraved.die.normals.T).argmin(axis=1)

    def pixels(eye, *walls):
        """Of each numeral, at 12 to a millimetre."""
        view = np.array([axis, np.cross(eye, axis), eye])
        seen = nearest_triangles(np.vstack([ink, *walls]) @ view.T * 12 + 120, 240)[0]
        return np.bincount(owners[seen[(seen >= 0) & (seen < len(ink))]], minlength=faces)

    whole = np.array([pixels(-down)[face] for face, down in enumerate(engraved.die.normals)])
    for lean, most in ((0, 0.6), (0.07, 0.72), (-0.07, 0.72)):  # 4°, as each eye is at reading distance
        shown = pixels(up * np.cos(lean) + np.cross(up, axis) * np.sin(lean), engraved.body.triangles) / whole
        assert shown[0] > 0.9 and shown[1:].max() < most


def test_the_picture_from_above_darkens_the_numeral_and_not_its_well():
    engraved = engrave(read_die("d13"))
    cut, body = engraved.cuts[0], (engraved.body.vertices, engraved.body.faces)
    (picture,) = overhead_views([body], engraved.die.normals[:1], [cut.surface.axes[1]], 184)  # 4 to a mm
    dark = np.asarray(picture.convert("L"))[85:99, 72:112] < 130
    assert dark.sum() / 16 == pytest.approx(cut.area, rel=0.3)


def test_results_that_differ_little_in_tilt_draw_a_warning():
    assert not engrave(read_die("barrel:faces=18,radius=20")).warnings
    assert "by only 18°" in engrave(read_die("barrel:faces=20,radius=20")).warnings[0]
