from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fairdice as fd
from fairdice.errors import InputError
from fairdice.tasks.sweep.grid import MAX_POINTS, points, read_varied


@pytest.mark.parametrize(
    ("vary", "values"),
    [
        ("length=8:24:5", (8, 12, 16, 20, 24)),
        (" Length = 24mm : 0.8cm : 3 ", (24, 16, 8)),
        ("length=0.1:0.4:4", (0.1, 0.2, 0.3, 0.4)),
        ("length=8,5:9,5:2", (8.5, 9.5)),
        ("length=8, 10,0.5in,8,", (8, 10, 12.7)),
        ("length=8,5; 9,5", (8.5, 9.5)),
        ("length=9:9:1", (9,)),
        ({"length": np.linspace(0.1, 0.4, 4)}, (0.1, 0.2, 0.3, 0.4)),
        ({"length": 9}, (9,)),
        ({"length": "8:10:2"}, (8, 10)),
    ],
)
def test_values_as_people_type_them(vary, values):
    assert read_varied(vary) == {"length": values}


@pytest.mark.parametrize("name", ["thickness", "r", "diameter", "rounding", "height"])
def test_a_length_may_carry_a_unit_under_any_of_its_names(name):
    assert read_varied(f"{name}=0.5in,2cm") == {name: (12.7, 20)}


@pytest.mark.parametrize("die", ["cylinder:diameter=20", "Coin(r=1cm)", " coin radius=10 ", '"coin:r=10"'])
def test_any_spelling_of_a_die_may_leave_out_its_length(die):
    assert fd.theory(die).fair_length_mm["dynamic"] == pytest.approx(20 / 3**0.5)
    assert [point.die.parameters["length"] for point in fd.sweep(die, "thickness=8,9", 10).points] == [8, 9]


def test_several_names_make_a_grid():
    assert points(read_varied(["rolling-friction=0,0.1", "spin=5"])) == [
        {"rolling_friction": 0, "spin": 5},
        {"rolling_friction": 0.1, "spin": 5},
    ]


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ([], "something to vary"),
        ("length", "not name=values"),
        ("length=", "no values"),
        ("length=8:24", "three parts"),
        ("length=8:24:0.5", "not a step"),
        ("length=8:24:1", "2 or more"),
        ("length=nan", "must be a number"),
        ("length=1e999", "must be a number"),
        ({"length": [float("nan")]}, "must be a number"),
        ("length=1,2,radius=3", "Repeat `vary`"),
        (["x=1", "X=2"], "varied twice"),
        (f"x=0:1:{MAX_POINTS + 1}", "limit is 10,000"),
        (f"x=0:1:{10**30}", "limit is 10,000"),
        ({"x": range(10**12)}, "limit is 10,000"),
        (["x=0:1:101", "y=0:1:100"], "limit is 10,000"),
    ],
)
def test_bad_values_get_a_message(vary, message):
    with pytest.raises(InputError, match=message):
        read_varied(vary)


@given(st.text("0123456789:,;.-e/ min²=", max_size=12))
def test_any_text_gives_finite_values_or_a_message(text):
    with suppress(InputError):
        assert np.isfinite(read_varied(f"length={text}")["length"]).all()


@pytest.mark.parametrize("name", ["table", "throw"])
@pytest.mark.parametrize("value", [["hard"], ("hard", "felt"), {"friction": 1}, None, np.array(3)])
def test_each_point_has_one_table_and_one_throw(name, value):
    with pytest.raises(InputError, match=f"is not a {name}"):
        fd.sweep("d6", {name: [value]}, 10)


def test_a_length_that_was_typed_as_a_height_is_not_mixed_up_with_the_throws():
    die = "coin:radius=10,height=9"
    with pytest.raises(InputError, match="Vary length or throw_height"):
        fd.sweep(die, "height=8,9", 10)
    assert [point.plan.throw.height for point in fd.sweep(die, "throw-height=5cm,90", 10).points] == [50, 90]
    with pytest.raises(InputError, match="varied twice"):
        fd.sweep("d6", ["height=50", "throw_height=60"], 10)


@pytest.mark.parametrize("shape", ["coin:", "prism:sides=5,"])
def test_the_fair_length_of_a_large_rounded_die_needs_no_length(shape):
    large, small = (fd.theory(f"{shape}radius={10 * x},round={3 * x}").fair_length_mm for x in (10, 1))
    assert large == pytest.approx({model: 10 * mm for model, mm in small.items()}) and large
    with pytest.raises(InputError, match=r"less than (99|80\.09) mm"):
        fd.theory(f"{shape}radius=100,round=120")
