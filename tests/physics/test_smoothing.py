import numpy as np
import pytest
import trimesh

import fairdice as fd
from fairdice.physics.body import shape_kind
from fairdice.physics.smoothing import smoothed
from fairdice.shapes.builders.planed import planed
from fairdice.shapes.mesh.die import mesh_die

CUTS = fd.read_die("sphere:faces=7,radius=10").hull.ball_cuts
AWAY = np.array([1, 2, 0.5])


def planed_mesh(ball, depth=1.0):
    for *normal, offset in CUTS:
        block = trimesh.creation.box((40, 40, 20)).apply_translation((0, 0, 10 + depth * offset))
        ball = ball.difference(block.apply_transform(trimesh.geometry.align_vectors([0, 0, 1], normal)))
    return mesh_die((ball.vertices + AWAY).astype(np.float32), ball.faces)


@pytest.mark.parametrize("depth", [1, 0.8], ids=["flats apart", "flats meet"])
def test_a_finely_faceted_planed_sphere_becomes_the_true_one_with_the_same_faces(depth):
    die = planed_mesh(trimesh.creation.icosphere(4, 10), depth)
    smooth = smoothed(die)
    assert shape_kind(die) == "round"
    assert smooth.hull.ball_radius == pytest.approx(10, abs=0.01)
    assert np.sort(smooth.hull.ball_cuts[:, 3]) == pytest.approx(np.sort(depth * CUTS[:, 3]), abs=0.01)
    assert smooth.mass.centre == pytest.approx(
        planed(CUTS[:, :3], depth * CUTS[:, 3], 10).mass.centre, abs=0.01
    )
    assert smooth.face_under(die.normals).tolist() == list(range(7))


@pytest.mark.parametrize(
    "ball",
    [trimesh.creation.icosphere(3, 10), trimesh.creation.icosphere(4, 10).apply_scale((1, 1, 1.02))],
    ids=["coarse", "egg"],
)
def test_other_shapes_keep_their_facets(ball):
    die = planed_mesh(ball)
    assert smoothed(die) is die
