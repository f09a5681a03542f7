import pickle

import numpy as np
import pytest
import trimesh
from matplotlib.figure import Figure

import fairdice as fd

QUICK = {"max_bias": 0.06, "progress": False}


def antiprism(height):
    """The octahedron, at a height of √2 radii."""
    angles = np.arange(6) * np.pi / 3
    return np.column_stack([10 * np.cos(angles), 10 * np.sin(angles), height / 2 * (-1) ** np.arange(6)])


def test_corners_are_fitted_to_the_octahedron():
    found = fd.fit(antiprism, {"height": (9, 18)}, **QUICK)
    low, high = found.parameter_intervals["height"]
    assert low < 200**0.5 < high < low + 0.3 and found.grade == "fair"
    assert pickle.loads(pickle.dumps(found)).to_json() == found.to_json()
    assert fd.toss(found, 10).die is found.die


def test_two_edges_of_a_mesh_are_fitted_to_the_cube():
    found = fd.fit(lambda y, z: trimesh.creation.box([16, y, z]), {"y": (10, 20), "z": (14, 30)}, **QUICK)
    assert found.parameters == pytest.approx({"y": 16, "z": 16}, abs=0.2)


def test_target_odds_hold_on_other_seeds():
    weights = [1, 2, 2, 2, 2, 1]
    found = fd.fit(lambda length: fd.prism(4, 10, length), {"length": (10, 25)}, target=weights, **QUICK)
    tally = fd.toss(found, 100_000, table="hard", seed=5).tally
    assert tally.on(found.die.ends) / tally.settled == pytest.approx(0.2, abs=0.007)


def test_it_says_when_no_member_within_the_bounds_is_fair():
    found = fd.fit(lambda z: fd.cuboid(16, 16, z), {"z": (18, 24)}, **QUICK)
    assert found.parameters["z"] == pytest.approx(18) and found.headline.startswith("No fair member")


def test_a_parameter_that_changes_no_odds_keeps_its_whole_bounds():
    found = fd.fit(lambda skew: fd.read_die(f"d4:skew={skew:.6f}"), {"skew": (0.1, 0.9)}, **QUICK)
    assert found.parameter_intervals["skew"] == pytest.approx((0.1, 0.9))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda z: 1 / 0, r"make\(z=20\) raised ZeroDivisionError"),
        (lambda z: None, r"make\(z=20\) gave nothing"),
        (lambda z: np.zeros((5, 3)), r"make\(z=20\) gave a ndarray that is no solid"),
        (lambda z: fd.prism(5 + (z > 20.1), 10, z), r"make\(z=20.8\d*\) gave a die of 8 faces"),
    ],
)
def test_a_make_that_fails_gets_one_message_with_its_parameters(make, words):
    with pytest.raises(fd.InputError, match=words):
        fd.fit(make, {"z": (10, 40)}, **QUICK)


@pytest.mark.parametrize("bounds", [{}, {"z": 3}, {"z": (3, 1)}, {"z": (1, np.nan)}, [(1, 2)]])
def test_bad_bounds_are_refused(bounds):
    with pytest.raises(fd.InputError):
        fd.fit(lambda z: fd.cuboid(16, 16, z), bounds)


def test_a_plot_goes_on_the_callers_axes_and_a_notebook_gets_pictures():
    tossed, ax = fd.toss("d6", 600, table="hard"), Figure().subplots()
    assert tossed.plot(ax) is ax
    assert list(ax.lines[0].get_ydata()) == [tossed.bias.outcomes[label].value for label in "123456"]
    assert "<table>" in tossed._repr_html_() and "data:image/png" in tossed._repr_html_()
    assert tossed.die._repr_svg_().count("<text") == 3  # the faces of a cube that can be seen at once


def test_a_gentle_slope_is_followed_far():
    found = fd.fit(lambda x: fd.cuboid(16, 16, 16 * (x / 3) ** 0.04), {"x": (0.2, 5)}, **QUICK)
    assert found.parameters["x"] == pytest.approx(3, rel=0.2)


def test_an_audit_goes_into_a_toss_if_it_knows_its_shape():
    rolls = dict.fromkeys(range(1, 7), 20)
    assert fd.toss(fd.audit(rolls, die="d6:size=20", tosses=1000), 10).to_json()["die"] == "d6:size=20"
    with pytest.raises(fd.InputError, match="no shape"):
        fd.toss(fd.audit(rolls), 10)
