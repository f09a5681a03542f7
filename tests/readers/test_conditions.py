import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairdice.errors import InputError
from fairdice.physics.conditions import TABLES, THROWS, Table, Throw
from fairdice.readers.conditions import read_table, read_throw, table_to_toml


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "desk.toml").write_text(text, encoding="utf-8")
        return tmp_path / "desk.toml"

    return write


def test_presets_in_any_case():
    assert read_table(" Felt") == (TABLES["felt"], None)
    assert read_throw("DROP") == THROWS["drop"]
    with pytest.raises(InputError, match="Did you mean 'felt'"):
        read_table("flet")


def test_what_is_written_reads_back(written):
    table = Table(0.41, 0.23, 0.01, "desk", ((0.4, 0.2, 0.01), (0.5, 0.3, 0.02)), misfit=0.061)
    throw = Throw(120, 0.5, 30, "flip", 'my "é" throw')
    path = written(table_to_toml(table, throw, ["two\nfriction = 9"]))
    assert read_table(path) == (table, throw)
    assert read_throw(str(path)) == throw


@pytest.mark.parametrize(
    "text",
    [
        "restitution = 0.4\nfriction = 0.25\nrolling_friction = 0.01\nheight = 50",
        '[Table]\nRestitution = 0,4\nfriction = "0.25"\nrolling-friction = 1e-2\n[THROW]\nheight = "50 mm"',
        "[table]\nrestitution\u00a0= 0.4  # bouncy\nfriction = 0.25\nrolling_friction = 0.01\nheight = 50\n",
    ],
)
def test_files_written_by_hand(written, text):
    roll = THROWS["roll"]
    assert read_table(written(text)) == (
        Table(0.4, 0.25, 0.01, "desk"),
        Throw(50, roll.speed, roll.spin, name="desk"),
    )


@pytest.mark.parametrize(("miss", "misfit"), [(6.1, 0.061), (1.2, 0)])
def test_a_version_1_calibration_keeps_the_miss_that_its_comment_gives(written, miss, misfit):
    comment = f"# The fit misses by {miss} points RMS; counting alone would give 0.9.\n"
    text = "version = 1\n[table]\nrestitution = 0.4\nfriction = 0.2\nplausible = [[0.4, 0.2, 0.01]]"
    assert read_table(written(comment + text))[0].misfit == misfit


def test_a_table_with_no_rolling_friction_takes_the_default_tables(written):
    table, throw = read_table(written("restitution = 0.4\nfriction = 0.25"))
    assert (table.rolling_friction, throw) == (TABLES["hard"].rolling_friction, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 3\nsurface = 1", "version is 3, .* Upgrade"),
        ("restitution = 1.5\nfriction = 0.1", "restitution is 1.5"),
        ("restitution = 0.5\nfricton = 0.1", "Did you mean 'friction'"),
        ("restitution = 0.5", "has no friction"),
        ("restitution = 0.5\nfriction 0.1\n", "line 2: 'friction 0.1' is not TOML"),
        ("restitution = 0.5\nfriction = 0.1\nplausible = [[0.5, -1, 0]]", "friction is -1"),
        ("height = 50", "holds no table"),
        ("a = " + "[" * 5000, "too deeply nested|is not TOML"),
    ],
    ids=range(8),
)
def test_refusals(written, text, message):
    with pytest.raises(InputError, match=message):
        read_table(written(text))


KEYS = ["version", "table", "throw", "restitution", "friction", "plausible", "name", "height", "style"]
KEYS += ["misfit"]
VALUES = ["0.5", "1", "nan", "true", '"drop"', "[]", "[[1, 1, 1]]", "[1]", "{a = 1}", "2025-01-01", ""]


@settings(max_examples=200)
@given(st.dictionaries(st.sampled_from(KEYS), st.sampled_from(VALUES)))
def test_fuzz(tmp_path_factory, values):
    path = tmp_path_factory.getbasetemp() / "fuzz.toml"
    values = {"restitution": "0.5", "friction": "0.5"} | values
    path.write_text("".join(f"{key} = {value}\n" for key, value in values.items()))
    with contextlib.suppress(InputError):
        assert read_table(path)[0].friction == float(values["friction"])
