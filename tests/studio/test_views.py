"""The three jobs, done in a real browser."""

import re
import shlex
import zipfile

import pytest
import trimesh

MARKUP = "<b>{{7*7}}</b>"
STAR = '<svg xmlns="http://www.w3.org/2000/svg"><path d="M5 0L8 10L0 4H10L2 10Z"/></svg>'


def command_of(page, within, pattern="fairdice"):
    return shlex.split(page.text(f"{within} .command .code", pattern))[1:]


def fits_a_phone(page):
    page.resize(360, 700)
    return page.run("return document.documentElement.scrollWidth <= document.documentElement.clientWidth")


def test_designing_a_die(page, cli, tmp_path):
    page.open("faces=2")
    page.find(".shape[aria-pressed=true]", "Coin\nFair on any table")
    page.press("Classic")
    page.find(".fitting .code", "isohedron")
    before = page.picture(".stage")
    page.type("Labels", "Y, N")
    page.type("Size", "24")
    page.find(".caption", "^24.0 mm")
    page.find(".fitting .code", "Y, N")

    # A bad file is explained, and changes nothing.
    (tmp_path / "my star.svg").write_text("not a drawing")
    page.drop(tmp_path / "my star.svg")
    assert "The symbol my star.svg is not an SVG file" in page.text(".form .notice")
    assert page.field("Labels").get_property("value") == "Y, N"
    (tmp_path / "my star.svg").write_text(STAR)
    page.drop(tmp_path / "my star.svg")
    page.find(".fitting .code", "--symbol")
    now = page.picture(".stage")
    assert now != before
    page.run("arguments[0].focus()", page.find(".stage canvas"))
    page.key("ArrowRight")
    page.wait_for("return arguments[0].toDataURL() != arguments[1]", page.find(".stage canvas"), now)

    page.press("Check in a second")
    page.find(".fitting .code", "--no-cross-check")
    page.press("Fit and check")
    assert "fair" in page.text(".fitting .verdict")

    # A new colour needs no new fit, and a reload loses neither.
    recolour = "arguments[0].value = '#aa0011'; arguments[0].dispatchEvent(new Event('input'))"
    page.run(recolour, page.find("input[type=color]"))
    page.find(".fitting .code", "--colours")
    command = command_of(page, ".fitting")
    page.driver.refresh()
    page.press("Update the files")
    assert command_of(page, ".fitting") == command and cli(*command).status == 0
    assert page.download("STL", "d2.stl") == (tmp_path / "out/d2.stl").read_bytes()
    assert page.download("3MF", "d2.3mf") == (tmp_path / "out/d2.3mf").read_bytes()
    assert b"<!doctype html>" in page.download("Report", "d2.html")

    (tmp_path / "d2.json").write_bytes(page.download("Saved die", "d2.json"))
    assert (tmp_path / "d2.json").read_text().count("aa0011,fff6de") == 1  # in its command
    page.press("Add to the plate")
    page.type("How many", "2")
    page.type("Size", "25")  # the files on offer were for another size
    page.find(".fitting .hint", "has changed")
    assert not page.all("button", "STL")
    page.press("Lay out the plate")
    assert page.text(".plate .verdict").startswith("2 dice fit")
    assert cli(*command_of(page, ".plate")).status == 0
    assert page.download("3MF", "plate.3mf") == (tmp_path / "plate.3mf").read_bytes()
    assert b'"body" displaycolor="#AA0011"' in zipfile.ZipFile("plate.3mf").read("3D/3dmodel.model")

    page.press("Watch a toss")
    assert re.search("It ends showing [YN]", page.text(".caption", "One toss"))
    page.press("Back to the die")
    assert fits_a_phone(page)


def test_checking_a_mesh(page, server, cli, tmp_path):
    psutil = pytest.importorskip("psutil")
    trimesh.creation.box([16, 16, 15]).export(tmp_path / "squat.stl")
    (tmp_path / "cut.stl").write_bytes((tmp_path / "squat.stl").read_bytes()[:300])
    page.open("view=mesh")
    page.choose("Rolled on", "A hard table")
    page.drop(tmp_path / "squat.stl")
    assert "Biased by over 5% on the hard table" in page.text(".verdict")
    assert len(page.all(".bar[data-off=often]")) == 2 and len(page.all(".bar[data-off=seldom]")) == 4

    # The worst result is in front: a broad face, which is red, and which a click selects.
    canvas = page.find(".viewer[data-drawn] canvas")
    pixel = (
        "const [c] = arguments; return c.getContext('2d').getImageData(c.width / 2, c.height / 2, 1, 1).data"
    )
    red, _, blue, _ = page.run(pixel, canvas)
    assert red > 2 * blue
    page.run("arguments[0].scrollIntoView({block: 'center'})", canvas)
    canvas.click()
    page.wait_for("return document.activeElement.tagName == 'INPUT'")
    page.driver.execute_cdp_cmd("Input.insertText", {"text": f"{MARKUP},"})
    verdict = page.text(".verdict", "<b>")
    assert f"{MARKUP}, comes up too often" in verdict and not page.all("b")
    page.press("The statistics")
    assert page.text(".printout", "<b>") == cli(*command_of(page, ".mesh", "--labels")).out.rstrip("\n")

    page.drop(tmp_path / "cut.stl")
    assert "cut short" in page.text(".notice[data-tone=bad]:not(.verdict)")
    assert page.text(".verdict") == verdict

    page.press("Check in a second")
    page.press("Correct it")
    assert "corrected by a stretch" in page.text(".verdict", "corrected")
    page.download("STL", "d6.stl")
    sides = trimesh.load_mesh(page.downloads / "d6.stl").bounding_box_oriented.extents
    assert sides.max() / sides.min() < 1.005
    assert fits_a_phone(page)

    # Stop ends the process that does the work.
    before = set(psutil.Process(server.process.pid).children())
    page.press("Correct it")
    page.press("Stop")
    page.find(".notice", "Stopped")
    assert len(before - set(psutil.Process(server.process.pid).children())) == 1
