"""A family, or a kind of conditions, that the package has never heard of."""

from dataclasses import replace

import pytest

import fairdice as fd
from fairdice.runs.conditions import Everyday
from fairdice.shapes.catalogue import FAMILIES
from fairdice.shapes.family import Family
from fairdice.tasks.options.simulation import RANGES

pytestmark = pytest.mark.usefixtures("rough_prints")


def slab(height):
    return replace(fd.cuboid(16, 16, height), shape="slab", parameters={"height": height})


class Loaded(Everyday):
    name = "loaded"

    def at(self, die, place):
        return super().at(replace(die, mass=replace(die.mass, centre=die.mass.centre + [0, 0, 1])), place)  # noqa: RUF005


def test_a_familys_free_parameter_is_fitted_by_the_general_search(monkeypatch):
    family = Family("slab", slab, start=lambda results, radius: slab(13), free={"height": (10, 25)})
    monkeypatch.setitem(FAMILIES, "slab", family)
    found = fd.design(6, "slab", table="felt", max_bias=0.08, blank=True, cross_check=False)
    assert found.die.parameters["height"] == pytest.approx(16, abs=0.2)


def test_faces_are_pooled_by_each_scenarios_own_symmetry(monkeypatch):
    monkeypatch.setitem(RANGES, "loaded", Loaded)
    tossed = fd.toss("d6", 5000, table="loaded")
    assert not tossed.fair_by_symmetry and tossed.grade == "biased"


def test_a_familys_own_height_is_swept_and_not_the_throws(monkeypatch):
    monkeypatch.setitem(FAMILIES, "slab", Family("slab", slab))
    monkeypatch.setattr("fairdice.readers.dice.text.TYPED_SHAPES", ("slab",))
    rows = fd.sweep("slab", {"height": [8, 30], "throw_height": [70]}, 200).rows()
    assert {(row["die_height"], row["height"]) for row in rows} == {(8, 70), (30, 70)}
    on_squares = [sum(row["count"] for row in rows[at : at + 6][4:]) for at in (0, 6)]
    assert on_squares[0] > 150 > 30 > on_squares[1]
