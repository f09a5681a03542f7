"""Which parts of a dropped mesh are drawn as engraving."""

from pathlib import Path

import pytest

import fairdice as fd
from fairdice.tasks.studio import _is_cut

GALLERY = Path(__file__).parents[2] / "meshes/everyday"


@pytest.mark.parametrize("name", ["d7", "d20"])
def test_a_surface_that_caps_or_ribs_hold_off_the_table_is_no_cut(name):
    mesh = (die := fd.read_die(GALLERY / f"{name}.stl")).build_mesh()
    assert 0.02 < mesh.area_faces[_is_cut(die, mesh)].sum() / mesh.area < 0.3
