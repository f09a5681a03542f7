"""`toss --printer` judges a file as it stands, and text as `export` writes it."""

import numpy as np
import pytest
import trimesh

import fairdice as fd
from fairdice.printing.printers import PRINTERS
from fairdice.tasks.toss.standing import standing

FDM = PRINTERS["fdm"]


@pytest.mark.parametrize(("die", "suffix"), [("d8", "3mf"), ("d20", "stl")])
def test_our_own_file_gets_the_figure_that_it_was_written_with(die, suffix, tmp_path):
    written = fd.export(die, tmp_path / f"die.{suffix}")
    tossed = fd.toss(written.path, 20_000, printer="fdm")
    assert tossed.as_printed.bias_95.value == pytest.approx(written.as_printed.bias_95.value, rel=0.12)
    assert tossed.to_json()["as_printed"]["down"] == pytest.approx([0, 0, -1], abs=1e-9)
    assert "as in its file" in str(tossed)
    # Its allowances for the printer are no bias of the die, whose faces still point as in the file.
    widths = tossed.die.hull.reach(tossed.die.normals, tossed.die.mass.centre)
    assert np.ptp(widths) < 1e-3 and tossed.die.labels == written.die.labels
    mesh = trimesh.load_mesh(written.path)
    assert (tossed.die.normals @ mesh.face_normals.T).max(axis=1).min() > 0.9999


def test_a_barrel_that_lies_flat_in_its_file_is_not_called_fair(tmp_path, rough_prints):
    path = fd.export("d7", tmp_path / "d7.stl", pose="flat").path
    flat, upright = (fd.toss(path, 20_000, printer="fdm", pose=pose) for pose in (None, "upright"))
    assert flat.grade != "fair" and flat.as_printed.bias_95.value > 1.5 * upright.as_printed.bias_95.value
    assert "on a face" in str(flat) and "on its tip" in str(upright)


@pytest.mark.parametrize("seed", range(3))
def test_a_mesh_that_rests_on_no_face_is_judged_on_fins(seed, tmp_path):
    turn = trimesh.transformations.random_rotation_matrix(np.random.default_rng(seed).random(3))
    trimesh.creation.box([16] * 3, turn).export(tmp_path / "cube.stl")
    pose, down, _ = standing(fd.read_die(tmp_path / "cube.stl"), FDM, None)
    assert pose.fins and pose.tops and down == pytest.approx([0, 0, -1])


def test_a_typed_d8_has_the_bevels_that_export_gives_it():
    pose, *_ = standing(fd.read_die("d8"), FDM, None)
    assert pose.bevel > 0.05 and pose.name == "flat"


def test_a_pose_needs_a_printer():
    with pytest.raises(fd.InputError, match="without `printer`"):
        fd.toss("d6", pose="flat")
