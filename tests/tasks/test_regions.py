import numpy as np
import pytest

import fairdice as fd
from fairdice.tasks.toss.plot import top_regions


@pytest.mark.parametrize("text", ["d4", "d6", "d20"])
def test_a_fair_solid_is_divided_equally_and_each_part_lies_opposite_its_face(text):
    die = fd.read_die(text)
    mesh = die.build_mesh()
    for normal, region in zip(die.normals, top_regions(die, mesh), strict=True):
        assert region.area == pytest.approx(mesh.area / len(die.faces))
        middle = region.centroid - die.mass.centre
        assert middle / np.linalg.norm(middle) == pytest.approx(-normal, abs=1e-6)


@pytest.mark.parametrize("sectors", [1, 3])
def test_a_round_side_is_divided_among_its_own_sectors(sectors):
    die = fd.coin(10, 12, sectors)
    areas = [region.area for region in top_regions(die, die.build_mesh())]
    assert areas == pytest.approx([np.pi * 10**2] * 2 + [2 * np.pi * 10 * 12 / sectors] * sectors, rel=0.01)
