import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fairdice as fd
from fairdice.shapes.catalogue import TYPED_SHAPES, describe, parameter_names
from fairdice.shapes.size import size_of

PRISM = "prism:sides=5,radius=12.7,length=15.8"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" Prism : Sides = 5 , Radius = 12.7 , Length = 15.8 mm ", PRISM),
        ("prism sides=5 radius=0.5in length=1.58cm", PRISM),
        ("prism:sides=5,diameter=1in,thickness=15.8,", PRISM),
        ('prism:sides=5.0;radius=1/2";length=15,8', PRISM),
        ("prism:sides=5,radius=12,7,length=15,8", PRISM),
        ("prism(sides=5, radius=12.7, length=15.8)", PRISM),
        (f'"{PRISM}"', PRISM),
        ("D20", "d20:size=20"),
        ("1d6", "d6:size=16"),
        ("d 20: size=22mm", "d20:size=22"),
    ],
)
def test_text_as_people_type_it(typed, meant):
    assert describe(fd.read_die(typed)) == meant


@pytest.mark.parametrize("name", ["d2", "d7", "d14", "d26"])
def test_any_count_of_faces_takes_a_size(name):
    assert size_of(fd.read_die(f"{name}:size=20")) == pytest.approx(20)


def test_a_name_with_no_standard_shape_says_what_it_stands_for():
    die = fd.read_die("D7")
    assert die.shape == "barrel" and "`fairdice design 7`" in die.notes[0]
    assert (fd.read_die("d2").sectors, len(fd.read_die("d2").target)) == ((2,), 2)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("prsim:sides=5", "Did you mean 'prism'"),
        ("coin:raduis=5,length=2", "Did you mean 'radius'"),
        ("coin:radius=5,diameter=10,length=2", "radius is given twice"),
        ("coin:radius=5ft,length=2", "Unknown unit"),
        ("coin:radius=1,250,length=2", "1.250 or 1250"),
        ("coin:radius=-5,length=2", "radius is -5"),
        ("coin:radius=nan,length=2", "radius is 'nan'"),
        ("coin:radius=1e999,length=2", "radius is inf"),
        ("coin:10,2", "not name=value"),
        ("barrel:faces=7mm", "no length"),
        ("barrel:faces=7.5", "whole number"),
        ("d1", "2 to 200"),
        ("3d6", "not a die"),
        ("", "not a die"),
        ("die.step", "must end in .stl"),
        ("missing.stl", "Cannot read missing.stl"),
        ("d6" + " " * 999, "limit of 1,000"),
        (6, "not a die"),
    ],
)
def test_mistakes_are_named(typed, message):
    with pytest.raises(fd.InputError, match=message):
        fd.read_die(typed)


def test_a_unit_is_not_silently_ignored():
    with pytest.raises(fd.InputError, match="mesh files only"):
        fd.read_die("d6:size=1", unit="in")


PIECES = [*TYPED_SHAPES, *":=,;.-/e( ", "radius", "size", "faces", "0", "1", "7", "mm", "in", ".stl", ".json"]
VALUES = ["0", "0.01", "0.5", "1", "2", "3", "6", "8", "10000"]


@settings(max_examples=200)
@given(st.text(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_gives_a_die_or_a_message(text):
    with suppress(fd.InputError):
        assert fd.read_die(text).faces


@settings(max_examples=150)
@given(st.sampled_from(TYPED_SHAPES), st.data())
def test_any_proportions_give_a_solid_or_a_message(shape, data):
    names = [
        n
        for n in parameter_names(shape)
        if n not in ("round", "skew", "outcomes") or data.draw(st.booleans())
    ]
    text = ",".join(f"{name}={data.draw(st.sampled_from(VALUES))}" for name in names)
    with suppress(fd.InputError):
        assert fd.read_die(f"{shape}:{text}").mass.inertia.trace() > 0


def test_a_typed_die_loads_no_mesh_reader():
    script = "import sys, fairdice; fairdice.read_die('d6'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "fairdice.readers.dice.text" in loaded.split()
    assert not {"trimesh", "fairdice.readers.dice.mesh", "fairdice.readers.dice.saved"} & set(loaded.split())


def test_the_mesh_reader_does_not_load_the_engraver():
    script = "import sys, fairdice.readers.dice.mesh; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "fairdice.printing.record" in loaded.split() and "fairdice.printing.engrave" not in loaded.split()
