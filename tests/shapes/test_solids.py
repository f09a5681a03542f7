import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fairdice as fd
from fairdice.shapes.builders.planed import planed
from fairdice.shapes.catalogue import build, describe
from fairdice.shapes.die import NO_FACE
from fairdice.shapes.hull import spiral_points, unit_vectors
from fairdice.shapes.labels import opposite_faces
from fairdice.shapes.mass import polytope_mass
from fairdice.shapes.polytope import BOX_NORMALS, intersect, polytope_mesh
from fairdice.shapes.size import scaled, size_of

SHAPES = {
    "prism:sides=5,radius=10,length=15.8": 7,
    "prism:sides=3,radius=10,length=10,round=1.5": 5,
    "coin:radius=10,length=11": 3,
    "coin:radius=10,length=11,sectors=5,round=2": 7,
    "cuboid:x=13,y=20,z=23,round=3": 6,
    "barrel:faces=3,round=1": 3,
    "barrel:faces=7,radius=8,length=8": 7,
    "bipyramid:faces=36": 36,
    "trapezohedron:faces=14,skew=1": 14,
    "voronoi:faces=2": 2,
    "voronoi:faces=3": 3,
    "voronoi:faces=7,planing=0.7": 7,
    "voronoi:faces=13,round=1": 13,
    **{f"d{n}": n for n in (4, 6, 8, 10, 12, 20, 24, 30, 48, 60, 120)},
}


@pytest.mark.parametrize(("text", "faces"), SHAPES.items())
def test_mass_hull_and_flats_agree_with_the_mesh(text, faces):
    die = pickle.loads(pickle.dumps(fd.read_die(text)))
    mesh = die.build_mesh()
    close = 1.5e-3 if die.hull.arcs or die.hull.rounding else 1e-9  # the mesh of a curve is faceted
    assert mesh.is_volume
    assert die.mass.volume == pytest.approx(mesh.volume, rel=close)
    assert die.mass.centre == pytest.approx(mesh.center_mass, abs=10 * close)
    assert die.mass.inertia == pytest.approx(mesh.moment_inertia / mesh.volume, abs=50 * close)
    directions = spiral_points(200)
    reach = (directions @ mesh.vertices.T).max(axis=1)
    assert die.hull.reach(directions, np.zeros(3)) == pytest.approx(reach, rel=close)
    assert die.face_under(die.normals).tolist() == list(range(faces))
    assert sorted(map(int, die.labels)) == list(range(1, faces + 1))
    for flat in die.flats:
        assert flat.holds(die.mass.centre)
        assert flat.outline @ flat.normal == pytest.approx((mesh.vertices @ flat.normal).max())
    assert fd.read_die(describe(die)).mass.volume == pytest.approx(die.mass.volume)


@pytest.mark.parametrize("text", ["d30:round=1e-11", "coin:radius=10,length=5,round=1e-11"])
def test_the_finest_rounding_still_gives_a_solid(text):
    assert fd.read_die(text).build_mesh().is_volume


def test_mass_matches_the_textbook():
    assert np.diag(fd.cuboid(3, 4, 5).mass.inertia) == pytest.approx(np.array([41, 34, 25]) / 12)
    coin = fd.coin(10, 6).mass
    assert coin.volume == pytest.approx(600 * np.pi, rel=1e-13)
    assert np.diag(coin.inertia) == pytest.approx([28, 28, 50], rel=1e-13)
    steiner = 2 * 3 * 4 + 2 * (6 + 8 + 12) + np.pi * (2 + 3 + 4) + 4 * np.pi / 3
    assert fd.cuboid(4, 5, 6, round=1).mass.volume == pytest.approx(steiner, rel=1e-13)
    pappus = np.pi * (9**2 * 6 + (10**2 - 9**2) * 4) + 2 * np.pi * (9 + 4 / (3 * np.pi)) * np.pi / 2
    assert fd.coin(10, 6, round=1).mass.volume == pytest.approx(pappus, rel=1e-13)


def test_a_ball_less_two_caps_has_the_mass_of_its_slices():
    mass = planed([[0, 0, 1], [0, 0, -1]], [3, 8], 10).mass
    z, squared_radius = np.polynomial.Polynomial([0, 1]), np.polynomial.Polynomial([100, 0, -1])
    volume, moment, spin = (
        np.pi * (squared_radius * f).integ(lbnd=-8)(3) for f in (1, z, squared_radius / 2)
    )
    assert (mass.volume, mass.centre[2], mass.inertia[2, 2]) == pytest.approx(
        (volume, moment / volume, spin / volume), rel=1e-10
    )


@given(st.integers(0, 10**6))
def test_any_polytope_has_the_mass_of_its_hull(seed):
    random = np.random.default_rng(seed)
    core = intersect(unit_vectors(random.normal(size=(12, 3))), random.uniform(1, 3, 12), box=4)
    mass, mesh = polytope_mass(core), polytope_mesh(core, 0)
    assert mass.centre == pytest.approx(mesh.center_mass)
    assert mass.inertia == pytest.approx(mesh.moment_inertia / mesh.volume)


def test_a_lopsided_rounded_solid_has_the_mass_that_finer_meshes_tend_to(monkeypatch):
    normals = unit_vectors(np.array([[1.0, 1, 1], [1, -2, -1], [-1, 1, -3], [-2, -1, 1]]))
    core = intersect(normals, np.array([0.2, 1, 0.5, 2]))
    monkeypatch.setattr("fairdice.shapes.polytope.ROUNDING_STEP", np.radians(2))
    mass, mesh = polytope_mass(core, 2), polytope_mesh(core, 2)
    assert mass.centre == pytest.approx(mesh.center_mass, abs=2e-4)
    assert mass.inertia == pytest.approx(mesh.moment_inertia / mesh.volume, abs=1e-3)


@pytest.mark.parametrize("text", ["d6", "d8", "d10", "d12", "d20", "d120", "voronoi:faces=18", "d14", "d16"])
def test_opposite_faces_sum_to_one_more_than_their_number(text):
    die = fd.read_die(text)
    sums = {int(die.labels[a]) + int(die.labels[b]) for a, b in enumerate(opposite_faces(die.normals))}
    assert sums == {len(die.faces) + 1}


def test_a_coins_side_is_split_evenly_and_a_tilted_die_is_on_no_face():
    angles = np.radians(np.arange(360) + 0.5)
    faces = fd.coin(10, 20, sectors=5).face_under(
        np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    )
    assert np.bincount(faces).tolist() == [0, 0, 72, 72, 72, 72, 72]
    assert fd.cuboid(1, 1, 1).face_under(np.array([0.6, 0.8, 0])) == NO_FACE


def test_size_is_face_to_face_or_the_height_at_rest():
    assert fd.read_die("d20:size=22").mass.volume == pytest.approx(2.181695 * (11 / 0.7557613) ** 3, rel=1e-6)
    assert fd.read_die("d4:size=10").mass.volume == pytest.approx(3**0.5 / 8 * 10**3)
    assert size_of(fd.read_die("d4:size=10")) == pytest.approx(10)
    assert size_of(fd.read_die("barrel:faces=3,radius=8")) == pytest.approx(12)
    assert size_of(fd.prism(5, 10, 15.8)) == pytest.approx(15.8)
    assert size_of(fd.coin(10, 2)) == pytest.approx(20)


@pytest.mark.parametrize("text", ["d8:outcomes=7,round=1", "barrel:faces=5", "voronoi:faces=5,planing=0.5"])
def test_scaling_keeps_the_shape_and_the_labels(text):
    die = fd.read_die(text)
    die = die.relabelled(die.labels[::-1])
    assert scaled(die, 2).mass.volume == pytest.approx(8 * die.mass.volume)
    assert scaled(die, 2).labels == die.labels


@pytest.mark.parametrize(
    ("shape", "parameters", "message"),
    [
        ("prism", {"sides": 2, "radius": 1, "length": 1}, "sides is 2"),
        ("prism", {"sides": 999, "radius": 1, "length": 1}, "to 998"),
        ("prism", {"sides": 5, "radius": 1, "length": float("nan")}, "length is nan"),
        ("prism", {"sides": 5}, "needs radius and length"),
        ("coin", {"radius": 10, "length": 2, "round": 1}, "less than 0.99"),
        ("bipyramid", {"faces": 7}, "barrel:faces=7"),
        ("barrel", {"faces": 12, "length": 8, "well": 3}, "well is 3.* to 2.13"),  # it would cut off corners
        ("barrel", {"faces": 12, "hollow": 1, "well": 0.5}, "from 1.16"),
        ("d20", {"skew": 0.5}, "no skewed form"),
        ("voronoi", {"faces": 201}, "2 to 200"),
        ("voronoi", {"faces": 3, "round": 1}, "fully planed"),
        ("planed", {"normals": BOX_NORMALS, "offsets": [5, 5, 5, 5, 5, 11], "radius": 10}, "5 .* cut away"),
        ("planed", {"normals": BOX_NORMALS, "offsets": [5, 5], "radius": 10}, "as many normals"),
    ],
)
def test_impossible_shapes_are_refused(shape, parameters, message):
    with pytest.raises(fd.InputError, match=message):
        build(shape, parameters)


@pytest.mark.parametrize("radius", [8.2, 100])
def test_a_face_that_cannot_hold_the_die_is_refused(radius):
    with pytest.raises(fd.InputError, match=r"Face 6 .* topple"):
        planed([*BOX_NORMALS, [1, 0.2, 0]], [5, 5, 5, 5, 5, 5, 5.6], radius)


def test_the_d20s_labels_are_nearly_balanced_round_each_corner():
    die = fd.read_die("d20")
    touches = die.hull.corners @ die.normals.T > 9.999
    assert set(touches @ np.array(die.labels, dtype=int)) <= set(range(50, 56))


def test_the_d6_is_right_handed():
    die = fd.read_die("d6")
    assert np.linalg.det([-die.normals[die.labels.index(label)] for label in "123"]) > 0
