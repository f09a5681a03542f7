"""Size, weight, spacing and place, by flags and by a style file; and kerning and kinds of font."""

import contextlib
import pickle

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTCollection
from hypothesis import given, settings
from hypothesis import strategies as st

import fairdice as fd
from fairdice.errors import InputError
from fairdice.printing.engrave import engrave
from fairdice.printing.fonts import load_font
from fairdice.printing.glyphs import glyphs_for
from fairdice.printing.lettering import Lettering
from fairdice.readers.dice.saved import die_to_json
from fairdice.readers.style import read_style
from fairdice.tasks.options.lettering import apply

DISC = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle cx="4.5" cy="4.5" r="4" {}/></svg>'


def lettered(shape, **options):
    return engrave(*apply(fd.read_die(shape), **options))


def cut_for(engraved, label):
    return next(cut for cut in engraved.cuts if engraved.die.labels[cut.face] == label)


def floor_of(engraved, label):
    """The corners of a cut's floor in the solid, in mm to the right and up from the middle of its face."""
    cut = cut_for(engraved, label)
    out, up = cut.surface.axes[2], cut.upright @ cut.surface.axes[:2]
    points = engraved.body.vertices - cut.surface.origin
    return points[np.abs(points @ out + cut.depth) < 1e-4] @ np.array([np.cross(up, out), up]).T


def box_font(width=360, kerning=0, name="Box"):
    """A font whose only character, 1, is a box 720 high, on an advance of 720."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in ((0, 720), (width, 720), (width, 0)):
        pen.lineTo(corner)
    pen.closePath()
    builder = FontBuilder(1000, isTTF=True)
    builder.setupGlyphOrder([".notdef", "one"])
    builder.setupCharacterMap({ord("1"): "one"})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "one": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (720, 0), "one": (720, 0)})
    builder.setupHorizontalHeader()
    builder.setupNameTable({"familyName": name, "styleName": "Regular"})
    builder.addOpenTypeFeatures(f"feature kern {{ pos one one {kerning}; }} kern;")
    return builder.font


def width_of(label, font, **settings):
    return 720 * 2 * glyphs_for([label], Lettering(font=str(font), **settings))[label].half_size[0]


@pytest.mark.parametrize("flavour", [None, "woff"])
def test_a_font_is_kerned_and_spaced(flavour, tmp_path):
    font, path = box_font(kerning=-200), tmp_path / "box.ttf"
    font.flavor = flavour
    font.save(path)
    assert width_of("11", path) == pytest.approx(720 - 200 + 360, abs=6)
    assert width_of("11", path, spacing=0.25) == pytest.approx(720 - 200 + 180 + 360, abs=6)
    assert width_of("1", path, weight=0.1) == pytest.approx(360 + 72, abs=10)


@pytest.mark.parametrize(
    ("label", "from_the_left"),
    [("١٢", "١٢"), ("יום 12", "12 םוי"), ("12 יום", "םוי 12"), ("אב (ג)", "(ג) בא"), ("لا ٣", "٣ \ufefb")],
)
def test_a_label_follows_the_bidirectional_rules(label, from_the_left):
    font = load_font(None)
    assert [each.outline for each in font.typeset(label)] == [
        font.character(c).outline for c in from_the_left
    ]


def test_any_face_of_a_collection_can_be_chosen(tmp_path):
    collection, path = TTCollection(), tmp_path / "boxes.ttc"
    collection.fonts = [box_font(200, name="Thin Box"), box_font(500, -100, name="Wide Box")]
    collection.save(path)
    assert width_of("1", path) == pytest.approx(200, abs=6)
    assert width_of("11", f"{path}#1") == width_of("11", f"{path}#wide box") == pytest.approx(1120, abs=6)
    with pytest.raises(InputError, match="#0 Thin Box, #1 Wide Box"):
        width_of("1", f"{path}#2")


def test_a_symbol_font_is_typed_as_plain_characters(tmp_path):
    font = box_font()
    table = font["cmap"].getcmap(3, 1)
    table.platEncID, table.cmap, font["cmap"].tables = 0, {0xF041: "one"}, [table]
    font.save(tmp_path / "symbols.ttf")
    assert width_of("AA", tmp_path / "symbols.ttf") == pytest.approx(1080, abs=6)
    assert width_of("\uf041", tmp_path / "symbols.ttf") == pytest.approx(360, abs=6)


def test_digits_are_as_high_as_asked_or_as_fits():
    assert np.ptp(floor_of(lettered("d6", numeral_height=5), "1")[:, 1]) == pytest.approx(5, rel=0.03)
    assert lettered("d20", numeral_scale=0.8).height == pytest.approx(0.8 * lettered("d20").height)
    largest = lettered("d8", numeral_height=50)
    assert largest.checked().body.body_count == 1 and largest.height > lettered("d8").height


def test_one_label_is_moved_and_turned():
    plain, changed = lettered("d6"), lettered("d6", adjust=["1:scale=0.5,x=2,y=-1", "2:turn=90"])
    floor = floor_of(changed, "1")
    assert (floor.min(axis=0) + floor.max(axis=0)) / 2 == pytest.approx([2, -1], abs=0.02)
    assert np.ptp(floor, axis=0) == pytest.approx(np.ptp(floor_of(plain, "1"), axis=0) / 2, rel=0.01)
    (a, b), (c, d) = cut_for(plain, "2").upright, cut_for(changed, "2").upright
    assert a * d - b * c == pytest.approx(1)  # a quarter turn anticlockwise
    assert "short of where" in lettered("d6", adjust={1: {"x": 9}}).warnings[0]
    assert "times its usual size" in lettered("d6", adjust="1:scale=3").warnings[0]


def test_a_logo_fills_its_face_and_a_thin_one_is_thickened(tmp_path):
    (tmp_path / "ring.svg").write_text(DISC.format('fill="none" stroke="black" stroke-width="0.1"'))
    symbol = {"20": tmp_path / "ring.svg"}
    with pytest.raises(InputError, match="too thin"):
        lettered("d20", symbol=symbol)
    engraved = lettered("d20", symbol=symbol, adjust="20:fill,weight=0.12")
    inradius = 10 * (3 - 5**0.5) / 2  # of a face
    assert 0.8 * inradius < np.linalg.norm(floor_of(engraved, "20"), axis=1).max() < inradius
    assert not engraved.warnings


def test_a_style_file_does_what_its_flags_do_and_is_saved_with_the_die(tmp_path):
    (tmp_path / "disc.svg").write_text(DISC.format(""))
    style = tmp_path / "set.toml"
    text = "version = 1\nStroke-Weight = 0,02\nmark = “bar”\ndepth = 2\n"
    text += "[label.8]\nsymbol = 'disc.svg'\nturn = 9\n"
    style.write_text(text + "[label.20]\nfill = true\n", encoding="utf-16")
    styled = lettered("d8", style=style, depth=0.8)
    flagged = lettered(
        "d8", stroke_weight=0.02, mark="bar", depth=0.8, symbol={8: tmp_path / "disc.svg"}, adjust="8:turn=9"
    )
    assert styled.die.lettering == flagged.die.lettering
    assert "settings for 20" in styled.warnings[0]
    (tmp_path / "die.json").write_text(die_to_json(pickle.loads(pickle.dumps(styled.die))))
    assert lettered(tmp_path / "die.json").die.mass.volume == styled.die.mass.volume


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stroke_wieght = 0.1", "Did you mean 'stroke_weight'"),
        ("[label.6]\nturm = 9", r"label\.6.*Did you mean 'turn'"),
        ("version = 2\nnew = 1", "Upgrade"),
        ("depth = 'deep'", "depth is 'deep'"),
        ("pips = 'no'", "true or false"),
        ("label = 6", r"\[label\.20\]"),
        ("[label.6]\nsymbol = 'gone.svg'", "does not exist"),
        ('\nfont = "C:\\Windows\\a.ttf"', "line 2.*single quotes"),
    ],
)
def test_a_faulty_style_gets_one_message_and_no_file(text, message, tmp_path):
    (tmp_path / "set.toml").write_text(text)
    with pytest.raises(InputError, match=f"set.toml.*{message}"):
        fd.export("d6", tmp_path / "die.stl", style=tmp_path / "set.toml")
    assert not (tmp_path / "die.stl").exists()


@pytest.mark.parametrize(
    ("adjust", "message"),
    [("6", "such as"), ("7:fill", "no such label"), ("6:tunr=3", "turn"), ("6:x", "mm")],
)
def test_a_faulty_adjustment_is_refused(adjust, message):
    with pytest.raises(InputError, match=message):
        lettered("d6", adjust=adjust)


KEYS = st.sampled_from(
    ["depth", "mark", "printer", "label", "label.6", "label.6.x", "label.6.symbol", "version"]
)
VALUES = st.sampled_from(
    ["1", "nan", "-inf", "true", "''", '"\\u0000"', "[1]", "{a=1}", "2020-01-01", "1e999", ""]
)


@settings(max_examples=60, deadline=None)
@given(st.dictionaries(KEYS, VALUES, max_size=3))
def test_any_style_is_read_or_refused(tmp_path_factory, entries):
    path = tmp_path_factory.getbasetemp() / "style.toml"
    path.write_text("\n".join(f"{key} = {value}" for key, value in entries.items()))
    with contextlib.suppress(InputError):
        assert Lettering(**read_style(path)).to_record()
