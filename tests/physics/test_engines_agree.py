"""Coarse checks, for the tests' time; experiments/engines.py and engines_round.py make finer ones."""

import pytest
import trimesh
from common_small_steps import SmallSteps
from scipy.stats import chi2_contingency

import fairdice as fd
from fairdice.physics.conditions import TABLES, THROWS
from fairdice.physics.engine import is_installed, prepare

needs_bullet = pytest.mark.skipif(not is_installed("bullet"), reason="needs pybullet")

COIN = fd.coin(10, 11.54)
SHORT_TOSS = {"table": "felt", "height": 40, "speed": 0.31, "workers": 1}


def p_value(die, other):
    fast = fd.toss(other, 20_000, seed=1, **SHORT_TOSS).tally
    bullet = fd.toss(die, 500, engine="bullet", **SHORT_TOSS).tally
    assert (fast.settled, bullet.settled) == (20_000, 500)
    return chi2_contingency([fast.counts, bullet.counts]).pvalue


def ends_gap(other, case, tosses):
    """Between the very same tosses."""
    one, two = (sum(tosser.toss(0, 0, tosses).counts[:2]) for tosser in (prepare("fast", *case), other))
    return abs(one - two) / tosses


@pytest.mark.parametrize(("throw", "tosses"), [("drop", 2000), ("flip", 4000)])
def test_small_steps_agree_on_a_coin_that_falls_on_felt(throw, tosses):
    case = COIN, TABLES["felt"], THROWS[throw]
    assert ends_gap(SmallSteps(*case), case, tosses) < 0.025


def test_small_steps_agree_on_how_often_a_sphere_stops_on_no_face():
    case = fd.read_die("sphere:faces=4,radius=10"), fd.Table(0.2, 0.6, 0.1), THROWS["drop"]
    fast, small = prepare("fast", *case).toss(0, 0, 500), SmallSteps(*case).toss(0, 0, 500)
    assert 50 < small.on_round == pytest.approx(fast.on_round, abs=20)


@needs_bullet
@pytest.mark.parametrize(("throw", "tosses", "within"), [("drop", 400, 0.07), ("flip", 100, 0.13)])
def test_pybullet_agrees_on_a_coin_that_falls_on_felt(throw, tosses, within):
    case = COIN, TABLES["felt"], THROWS[throw]
    assert ends_gap(prepare("bullet", *case), case, tosses) < within


@needs_bullet
@pytest.mark.parametrize("die", ["cuboid:x=13,y=20,z=23", "voronoi:faces=7"])
def test_engines_agree(die):
    assert p_value(die, die) > 0.001


@needs_bullet
def test_engines_agree_on_a_hollow_mesh_with_its_mass_off_centre_and_not_with_the_solid(tmp_path):
    solid = trimesh.creation.box((16, 16, 16))
    hollow = trimesh.creation.box((14, 14, 9)).apply_translation((0.5, 0, 3))
    hollow.invert()
    solid.export(tmp_path / "solid.stl")
    (solid + hollow).export(tmp_path / "loaded.stl")
    assert p_value(tmp_path / "loaded.stl", tmp_path / "loaded.stl") > 0.001
    assert p_value(tmp_path / "loaded.stl", tmp_path / "solid.stl") < 0.001
