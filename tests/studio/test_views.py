"""Designing a die and checking a mesh, in a real browser."""

import re
import shlex
import zipfile

import pytest
import trimesh

import fairdice as fd
from fairdice.tasks.studio import regions_scene

MARKUP = "<b>{{7*7}}</b>"
STAR = '<svg xmlns="http://www.w3.org/2000/svg"><path d="M5 0L8 10L0 4H10L2 10Z"/></svg>'
MIDDLE = "const [c] = arguments; return c.getContext('2d').getImageData(c.width / 2, c.height / 2, 1, 1).data"


def command_of(page, within, pattern="fairdice"):
    return shlex.split(page.text(f"{within} .command .code", pattern))[1:]


def fits_a_phone(page):
    page.resize(360, 700)
    return page.run("return document.documentElement.scrollWidth <= document.documentElement.clientWidth")


def changes(page, selector, action):
    before = page.picture(selector)
    action()
    page.wait_for("return arguments[0].toDataURL() != arguments[1]", page.find(f"{selector} canvas"), before)


def test_designing_a_die(page, cli, tmp_path):
    page.open("faces=2")
    page.wait_for("return !location.search.includes('token')")
    page.press("Classic")
    page.find(".fitting .code", "isohedron")
    page.type("Labels", "Y,\nN, O")  # one a line
    page.type("Size", "24")
    page.find(".caption", "^24.0 mm")
    page.find(".fitting .code", '"N, O"')

    # A bad file is explained, and changes nothing. A good one may be dropped anywhere.
    (tmp_path / "my star.svg").write_text("not a drawing")
    page.drop(tmp_path / "my star.svg")
    assert "The symbol my star.svg is not an SVG file" in page.text(".form .notice")
    (tmp_path / "my star.svg").write_text(STAR)
    changes(page, ".stage", lambda: page.drop_beside(".stage", "my star.svg", STAR))
    page.find(".fitting .code", "N, O=my star.svg")
    page.run("arguments[0].focus()", page.find(".stage canvas"))
    changes(page, ".stage", lambda: page.key("ArrowRight"))
    changes(page, ".stage", lambda: page.press("Zoom"))

    # A logo waits for its own label.
    page.type("Labels", "Y, X")
    assert "--symbol" not in command_of(page, ".fitting", "Y, X")
    page.type("Labels", 'Y, "N, O"')
    page.find(".fitting .code", "N, O=my star.svg")

    # A reload loses no fit that is running, and a new colour needs no new one.
    page.press("Check in a second")
    page.find(".fitting .code", "--no-cross-check")
    page.press("Fit and check")
    page.find(".fitting .work")
    page.driver.refresh()
    page.find(".fitting .verdict")
    recolour = "arguments[0].value = '#aa0011'; arguments[0].dispatchEvent(new Event('input'))"
    page.run(recolour, page.find("input[type=color]"))
    page.press("Update the files")
    ran = cli(*command_of(page, ".fitting .made", "--colours"), "--json").json
    assert page.text(".fitting .verdict") == ran["headline"]
    assert page.download("STL", "d2.stl") == (tmp_path / "out/d2.stl").read_bytes()
    assert page.download("3MF", "d2.3mf") == (tmp_path / "out/d2.3mf").read_bytes()
    report, saved = page.download("Report", "d2.html"), page.download("Saved die", "d2.json")
    assert b"<!doctype html>" in report and b"fairdice-studio" not in report + saved

    page.press("Add to the plate")
    page.type("How many", "2")
    page.type("Size", "25")  # the files on offer were for another size
    page.find(".fitting .hint", "has changed")
    assert not page.all("button", "STL")
    page.press("Lay out the plate")
    (tmp_path / "d2.json").write_bytes(page.download("Save it, for", "d2.json"))
    ran = cli(*command_of(page, ".plate"), "--json").json
    assert len(ran["dice"]) == 2 and page.text(".plate .verdict") == ran["headline"]
    assert page.download("3MF", "plate.3mf") == (tmp_path / "plate.3mf").read_bytes()
    assert b'displaycolor="#AA0011"' in zipfile.ZipFile("plate.3mf").read("3D/3dmodel.model")

    # A set takes the form's size, which the fitted die must not.
    page.press("Add the set")
    page.press("Lay out the plate")
    assert "d2.json was fitted with another “Size”" in page.text(".plate .notice")
    assert not page.all("button", "3MF")

    changes(page, ".stage", lambda: page.press("On the bed"))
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

    # A good file outlasts a bad setting.
    page.type("Infill", "150")
    page.drop(tmp_path / "squat.stl")
    assert "“Infill” is 150" in page.text(".notice[data-tone=bad]")
    page.type("Infill", "100")
    assert page.text(".verdict").startswith("Biased")
    assert len(page.all(".bar[data-off=often]")) == 2 and len(page.all(".bar[data-off=seldom]")) == 4

    # The worst result is in front: a broad face, which is red, and which a click selects and marks.
    canvas = page.find(".viewer[data-drawn] canvas")
    red, green, blue, _ = page.run(MIDDLE, canvas)
    assert red > 2 * blue and red > 1.5 * green
    page.run("arguments[0].scrollIntoView({block: 'center'})", canvas)
    changes(page, ".faces", canvas.click)
    page.wait_for("return document.activeElement.tagName == 'INPUT'")
    page.driver.execute_cdp_cmd("Input.insertText", {"text": f"{MARKUP},"})
    said = page.text(".answer p", "<b>")
    assert f"{MARKUP}, comes up" in said and not page.all("b")
    printed = cli(*command_of(page, ".mesh", "--labels")).out
    assert " ".join(f"{page.text('.verdict')} {said}".split()) in " ".join(printed.split())

    page.drop(tmp_path / "cut.stl")
    assert "cut short" in page.text(".notice[data-tone=bad]:not(.verdict)")
    assert page.text(".answer p", "<b>") == said

    # Neither another table nor a reload ends a correction, which then says that it is for other settings.
    page.press("Check in a second")
    page.press("Correct it")
    page.choose("Rolled on", "Felt")
    page.driver.refresh()
    page.find(".correction .notice", "settings have changed")
    assert {"squat.stl", "hard"} <= set(command_of(page, ".correction"))
    assert MARKUP in " ".join(command_of(page, ".mesh", "felt"))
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

    page.press("Check my rolls")
    page.find(".view.rolls .card")
    page.driver.back()
    page.find(".view.mesh .card")


def test_a_meshs_cuts_are_drawn_apart_and_no_tag_hides_them(tmp_path):
    written = fd.export("d6", tmp_path / "d6.stl", pips=True)
    engraved, blank = (regions_scene(fd.read_die(die)) for die in (written.path, "d6:round=1"))
    assert "cuts" in engraved["parts"] and not engraved["tags"]
    assert "cuts" not in blank["parts"] and len(blank["tags"]) == 6
