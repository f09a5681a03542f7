import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

pytest.importorskip("fairdice.physics.bullet", exc_type=ImportError)

from scipy.stats import chisquare

import fairdice as fd
from fairdice.physics.bullet import BulletTosser
from fairdice.physics.conditions import TABLES, THROWS

REFERENCE_DIE = fd.prism(sides=3, radius=10, length=10)
REFERENCE_THROW = fd.Throw(40, 0.31, 41)


def test_the_reference_value():
    """Within three deviations. Only experiments/engines.py has the tosses to tell its three tables apart."""
    tally = BulletTosser(REFERENCE_DIE, fd.Table(0.5, 0.4), REFERENCE_THROW).toss(0, 0, 1500)
    assert sum(tally.counts[:2]) / 1500 == pytest.approx(0.450, abs=0.038)
    assert tally.settled == 1500


def test_a_cube_is_uniform():
    tally = BulletTosser(fd.read_die("d6"), TABLES["felt"], REFERENCE_THROW).toss(0, 0, 600)
    assert tally.settled == 600
    assert chisquare(tally.counts).pvalue > 0.01


def test_a_toss_depends_on_its_seed_and_number_alone():
    low = fd.Throw(0, 0.2, 20)  # starts close enough to the table to inherit the last toss's contacts
    tosser = BulletTosser(fd.coin(10, 11, sectors=3), TABLES["felt"], low)
    whole = tosser.toss(5, 0, 60)
    with ThreadPoolExecutor(3) as threads:
        parts = list(threads.map(lambda first: tosser.toss(5, first, 1), reversed(range(60))))
    assert sum(parts[1:], parts[0]) == whole
    assert tosser.toss(6, 0, 60) != whole


def test_a_die_four_times_the_size_in_a_scaled_throw_moves_the_same():
    small = BulletTosser(fd.coin(8, 8), TABLES["felt"], fd.Throw(64, 0.5, 32))
    large = BulletTosser(fd.coin(32, 32), TABLES["felt"], fd.Throw(256, 1.0, 16))
    assert small.toss(0, 0, 30) == large.toss(0, 0, 30)


def test_a_die_that_slides_for_ever_is_given_up_at_once():
    tally = BulletTosser(fd.read_die("d6"), fd.Table(1, 0), THROWS["roll"]).toss(0, 0, 1)
    assert (tally.unsettled, tally.steps) == (1, 0)


def test_a_stop_on_the_round_part_is_counted_apart():
    ball = fd.read_die("voronoi:faces=4,radius=10,planing=0.05")
    tally = BulletTosser(ball, fd.Table(0.1, 0.5, 0.3), REFERENCE_THROW).toss(0, 0, 20)
    assert tally.on_round > 10
    assert (tally.unsettled, tally.tosses) == (0, 20)


def test_rolling_friction_balances_no_die_on_an_edge():
    tosser = BulletTosser(fd.prism(5, 10, 15.8), fd.Table(0.1, 0.6, 0.1), fd.Throw(12, 0.1, 20))
    stalling = (469, 748, 781)  # tosses that come to a stand on an edge
    assert [tosser.toss(0, number, 1).settled for number in stalling] == [1, 1, 1]


def test_the_import_prints_nothing():
    script = "import sys, fairdice.physics.bullet.shape; print('heard', file=sys.stderr)"
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert (ran.stdout, ran.stderr) == ("", "heard\n")
