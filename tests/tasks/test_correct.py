import pickle

import numpy as np
import pytest
import trimesh
from manifold3d import Manifold

import fairdice as fd
from fairdice.shapes.mesh.die import mesh_die
from fairdice.shapes.mesh.reshape import Hollower
from fairdice.shapes.mesh.solids import arrays, manifold

pytestmark = pytest.mark.usefixtures("rough_prints")

QUICK = {"table": "hard", "max_bias": 0.08, "cross_check": False, "workers": 1, "progress": False}


def pitted(pit):
    return Manifold.cube([16] * 3, True) - Manifold.cube([pit, pit, 3], True).translate([0, 0, 8])


def test_a_short_cube_is_stretched_back_with_its_engraving(tmp_path):
    trimesh.Trimesh(*arrays(pitted(2).scale([1, 0.9, 1]))).export(tmp_path / "short.stl")
    design = fd.design(6, start=tmp_path / "short.stl", out=tmp_path, **QUICK)
    written = fd.read_die(design.files["stl"])
    assert pickle.loads(pickle.dumps(design)).fair and len(str(design).splitlines()) <= 12
    assert written.build_mesh().extents == pytest.approx([16] * 3, rel=0.012)
    assert written.build_mesh().convex_hull.volume - written.mass.volume == pytest.approx(6, rel=0.03)
    assert not written.is_named  # our own count of its faces must not come back as the engraved numbers


def test_it_says_when_no_stretch_can_do_it():
    design = fd.design(
        6, start=mesh_die(*arrays(pitted(6) - Manifold.sphere(5).translate([0, 0, 6]))), **QUICK
    )
    assert not design.fair
    assert design.headline.startswith("Biased")
    assert "--cavity" in str(design)


@pytest.mark.parametrize(("shift", "is_ball"), [([0.02, 0, 0.03], True), ([0.2, -0.1, 0.4], False)])
def test_a_cavity_moves_the_centre_as_asked_and_is_sealed(shift, is_ball):
    die = mesh_die(*arrays(pitted(4)))
    cavity = Hollower(die).cavity(np.array(shift))
    assert cavity.die.mass.centre - die.mass.centre == pytest.approx(shift, abs=1e-4)
    bodies = cavity.die.build_mesh().split()
    assert sum(body.volume > 0 for body in bodies) == 1  # nothing is loose
    inner = min(bodies, key=lambda body: body.volume)
    assert (cavity.is_ball, inner.volume) == (is_ball, pytest.approx(-cavity.volume))
    air = Manifold.cube([20] * 3, True) - pitted(4)
    assert air.min_gap(manifold(inner.vertices, inner.faces[:, ::-1]), 2) > 0.95


@pytest.mark.parametrize(
    ("faces", "options", "message"),
    [
        (6, {"cavity": True}, "a die of your own"),
        (6, {"start": "d6", "size": 20}, "`size` does not apply"),
        (7, {"start": "d6", "blank": True}, "6 results, not 7"),
        (6, {"start": "d6", "blank": True, "cavity": True, "infill": 0.2}, "saves no weight"),
    ],
)
def test_what_cannot_be_corrected_is_refused(faces, options, message):
    with pytest.raises(fd.InputError, match=message):
        fd.design(faces, **options)


def test_a_count_of_faces_that_cannot_be_evened_is_refused_with_the_reason(tmp_path):
    corners = [np.roll([x, y, z], n) for x in (-8, 8) for y in (-8, 8) for z in (-5, 5) for n in range(3)]
    trimesh.convex.convex_hull(corners).export(tmp_path / "cut.stl")
    with pytest.raises(fd.InputError, match=r"14 faces that you count.*a die of 6 faces"):
        fd.design(14, start=tmp_path / "cut.stl")
