"""A coarse check, for the tests' time; experiments/engines.py makes a finer one."""

import pytest
import trimesh
from scipy.stats import chi2_contingency

import fairdice as fd
from fairdice.physics.engine import is_installed

pytestmark = pytest.mark.skipif(not is_installed("bullet"), reason="needs pybullet")

SHORT_TOSS = {"table": "felt", "height": 40, "speed": 0.31, "workers": 1}


def p_value(die, other):
    fast = fd.toss(other, 20_000, seed=1, **SHORT_TOSS).tally
    bullet = fd.toss(die, 500, engine="bullet", **SHORT_TOSS).tally
    assert (fast.settled, bullet.settled) == (20_000, 500)
    return chi2_contingency([fast.counts, bullet.counts]).pvalue


@pytest.mark.parametrize(
    "die", ["cuboid:x=13,y=20,z=23", "coin:radius=10,length=11,sectors=2", "voronoi:faces=7"]
)
def test_engines_agree(die):
    assert p_value(die, die) > 0.001


def test_engines_agree_on_a_hollow_mesh_with_its_mass_off_centre_and_not_with_the_solid(tmp_path):
    solid = trimesh.creation.box((16, 16, 16))
    hollow = trimesh.creation.box((14, 14, 9)).apply_translation((0.5, 0, 3))
    hollow.invert()
    solid.export(tmp_path / "solid.stl")
    (solid + hollow).export(tmp_path / "loaded.stl")
    assert p_value(tmp_path / "loaded.stl", tmp_path / "loaded.stl") > 0.001
    assert p_value(tmp_path / "loaded.stl", tmp_path / "solid.stl") < 0.001
