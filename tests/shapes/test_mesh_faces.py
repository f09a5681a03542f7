import numpy as np
import pytest
import trimesh
from manifold3d import Manifold
from scipy.spatial.transform import Rotation

import fairdice as fd
from fairdice.shapes.mesh.die import mesh_die
from fairdice.shapes.mesh.solids import arrays, manifold
from fairdice.shapes.surface import convex_mesh, on_sphere, spiral_points

TURN = Rotation.from_euler("xyz", (0.4, 1.0, 2.2))


def turned(vertices, triangles, **options):
    return mesh_die((TURN.apply(np.array(vertices)) + 70).astype(np.float32), triangles, **options)


def hull_die(points, **options):
    mesh = convex_mesh(points)
    return turned(mesh.vertices, mesh.faces, **options)


def peaked(die, height):
    """With a low pyramid on every face."""
    return np.vstack([die.hull.corners, [f.outline.mean(axis=0) + height * f.normal for f in die.flats]])


def cube(at=(0, 0, 0), size=16):
    return Manifold.cube([size] * 3, True).translate(at)


def apart(*solids, **options):
    mesh = trimesh.util.concatenate([trimesh.Trimesh(*arrays(solid)) for solid in solids])
    return turned(mesh.vertices, mesh.faces, **options)


@pytest.mark.parametrize("text", ["d6", "d10", "d12", "d30", "prism:sides=20,radius=10,length=8"])
def test_slight_creases_split_no_face(text):
    die = fd.read_die(text)
    shaken = die.hull.corners + np.random.default_rng(0).normal(0, 0.03, die.hull.corners.shape)
    for points in (shaken, peaked(die, 0.02)):
        found = hull_die(points)
        assert sorted(found.face_under(TURN.apply(die.normals))) == list(range(len(die.faces)))
        assert len(found.faces) == len(die.faces)


@pytest.mark.parametrize(
    "ball", [trimesh.creation.uv_sphere(10, [12, 12]), trimesh.creation.icosphere(3, 10)]
)
def test_the_facets_of_a_planed_ball_are_no_faces(ball):
    solid = manifold(ball.vertices, ball.faces)
    for normal in on_sphere(np.arange(3) * 2 * np.pi / 3):
        solid = solid.trim_by_plane(-normal, -6.5)
    assert len(turned(*arrays(solid)).faces) == 3


@pytest.mark.parametrize(("flats", "height"), [(9, 8.7), (14, 9.2)])
def test_nor_are_those_of_a_very_coarse_ball(flats, height):
    ball = trimesh.creation.uv_sphere(10, [8, 8])
    solid = manifold(ball.vertices, ball.faces)
    for normal in TURN.apply(fd.read_die(f"voronoi:faces={flats}").normals):
        solid = solid.trim_by_plane(-normal, -height)
    assert len(turned(*arrays(solid)).faces) == flats


def test_the_users_count_overrules_ours():
    slight, steep = peaked(fd.read_die("d6"), 0.1), peaked(fd.read_die("d6"), 1.0)
    assert [len(hull_die(points).faces) for points in (slight, steep)] == [6, 24]
    assert len(hull_die(slight, faces=24).faces) == 24
    merged = hull_die(steep, faces=6)
    assert np.bincount([flat.face for flat in merged.flats]).tolist() == [4] * 6
    with pytest.raises(fd.InputError, match="only 24 ways"):
        hull_die(steep, faces=25)


def test_a_prism_keeps_its_ends_and_a_coin_takes_sectors():
    prism = hull_die(fd.prism(5, 10, 16).hull.corners)
    assert np.abs(prism.normals[list(prism.ends)] @ TURN.apply([0, 0, 1])) == pytest.approx([1, 1])
    assert not hull_die(fd.cuboid(13, 20, 23).hull.corners).ends
    mesh = fd.coin(10, 9).build_mesh()
    assert mesh_die(mesh.vertices, mesh.faces, faces=6).sectors == (2, 3, 4, 5)
    sides = [flat.face for flat in turned(mesh.vertices, mesh.faces, faces=5).flats]
    assert sorted(np.bincount(sides)) == pytest.approx([1, 1, 64, 64, 64], abs=1)


@pytest.mark.parametrize("at", [(26, 0, 0), (16.2, 0, 0), (17, 17, 3)])
def test_dice_that_do_not_touch_are_separate_however_they_are_turned(at):
    first, second = (apart(cube(), cube(at, 15), pick=pick) for pick in (None, 2))
    assert [first.mass.volume, second.mass.volume] == pytest.approx([16**3, 15**3], rel=1e-4)
    assert "2 separate dice" in first.notes[0]
    with pytest.raises(fd.InputError, match="only 2 dice"):
        apart(cube(), cube(at, 15), pick=3)


def test_an_inlay_with_a_clearance_belongs_to_its_die():
    die = apart(cube() - cube((0, 0, 6), 6), cube((0, 0, 5.55), 4.9))
    assert die.mass.volume == pytest.approx(16**3 - 180 + 4.9**3, rel=1e-4)


def test_fins_are_noticed_but_deep_pips_are_not_taken_for_them():
    fin = Manifold.cube((30, 0.6, 8), True).translate((0, 0, -9))
    assert "fins or supports" in " ".join(apart(cube() + fin + fin.rotate((0, 0, 90))).notes)
    pitted = cube() - cube((0, 0, 8), 9) - cube((8, 0, 0), 7)
    assert "fins" not in " ".join(apart(pitted).notes)


def test_a_very_fine_hull_is_thinned_without_moving_it(monkeypatch):
    monkeypatch.setattr("fairdice.shapes.mesh.corners._MAX_CORNERS", 1000)
    points = np.clip(10 * spiral_points(8000), -7.5, 7.5)
    die, probes = hull_die(points), spiral_points(200)
    assert len(die.faces) == 6
    reach = (points @ probes.T).max(axis=0)
    assert die.hull.reach(TURN.apply(probes), die.mass.centre) == pytest.approx(reach, abs=0.001 * 10)
