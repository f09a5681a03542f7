"""The studio in a real browser: it loses nothing, agrees with its commands, can be read, and is plain."""

import re
import runpy
import shlex
import zipfile
from pathlib import Path

import psutil
import trimesh

import fairdice as fd
from fairdice.studio.words import in_page_words
from fairdice.tasks.studio import regions_scene

until = runpy.run_path(str(Path(__file__).with_name("driving.py")))["until"]

MARKUP = "<b>{{7*7}}</b>"
STAR = '<svg xmlns="http://www.w3.org/2000/svg"><path d="M5 0L8 10L0 4H10L2 10Z"/></svg>'
MIDDLE = "const [c] = arguments; return c.getContext('2d').getImageData(c.width / 2, c.height / 2, 1, 1).data"
RECOLOUR = "arguments[0].value = '#aa0011'; arguments[0].dispatchEvent(new Event('input'))"
SQUAT = trimesh.creation.box([16, 16, 15]).export(file_type="stl_ascii")


def command_of(page, within, pattern="fairdice"):
    return shlex.split(page.text(f"{within} .code", pattern))[1:]


def repeated(page, cli, within, pattern="fairdice"):
    """Run a result's command on the files that it offers, and see that it gives the same headline."""
    words = command_of(page, f"{within} .made", pattern)
    for name in page.all(f"{within} .made .command .line .block", ".", "textContent"):
        Path(name).write_bytes(page.download(re.escape(name), name))
    ran = cli(*words, "--json").json
    assert page.text(f"{within} .verdict") == in_page_words(ran["headline"])
    return ran


def fits_a_phone(page):
    page.resize(360, 700)
    return page.run("return document.documentElement.scrollWidth <= document.documentElement.clientWidth")


def changes(page, selector, action):
    before = page.picture(selector)
    action()
    page.wait_for("return arguments[0].toDataURL() != arguments[1]", page.find(f"{selector} canvas"), before)


def test_no_work_is_lost_or_changed(page, server):
    page.open("view=rolls")
    page.wait_for("return !location.search.includes('token')")
    page.type("Labels", "+,-,blank")
    page.press("(1|\\+)$")  # at once, whether or not the keys have changed
    page.type("Or type", "+ - blank\n")
    page.find(".last", "blank")
    page.type("Labels", "-,blank")  # on the way to another order
    page.find(".rolls .notice", "has rolled")
    page.type("Labels", "blank,-,+")
    page.find(".rolls .made", "4 rolls")  # waiting for each answer spares a new worker
    page.go("Check a log")
    page.type("Paste rolls", "1 2 3")
    page.find(".log .made", "3 rolls")
    page.go("Use calipers")
    page.type("Width of 1/20", "19.6")
    page.go("Check my mesh")
    page.type("Infill", "150")
    page.drop_beside(".tossed", "squat.stl", SQUAT)  # a good file outlasts a bad setting
    page.find(".notice", "“Infill” is 150")

    # A logo waits for its own label.
    page.go("Design a die")
    page.type("Labels", "Y, X")
    page.find(".fitting .code", "Y, X")
    changes(page, ".stage", lambda: page.drop_beside(".stage", "my star.svg", STAR))
    page.type("Labels", "Y, Z")
    assert "--symbol" not in command_of(page, ".fitting", "Y, Z")
    page.type("Labels", "Y, X")
    asked = command_of(page, ".fitting", "X=my star.svg")

    # The server ends during a fit. Nothing can be entered meanwhile, and the fit is taken up again.
    page.press("Fit and check")
    page.wait_for("return !document.querySelector('.fitting .empty').innerText")
    server.__exit__()
    page.wait_for("return getComputedStyle(document.querySelector('.design')).visibility == 'hidden'")
    page.driver.get("about:blank")
    page.errors()
    server.__enter__()
    page.open()
    assert page.value("Labels") == "Y, X" and command_of(page, ".fitting .made") == asked
    page.driver.refresh()
    assert page.download("my star.svg", "my star.svg") == STAR.encode() and page.download("STL", "d2.stl")
    for view, field, value in (
        ("Check my mesh", "Infill", "150"),
        ("Check a log", "Paste rolls", "1 2 3"),
        ("Use calipers", "Width of 1/20", "19.6"),
        ("Tap in rolls", "Labels", "blank,-,+"),
    ):
        page.go(view)
        assert page.value(field) == value
    assert page.text(".last") == "So far: +, +, -, blank"

    # A tap that a hanging server has not confirmed is named, and is kept once it goes on.
    process = psutil.Process(server.process.pid)
    process.suspend()
    try:
        page.press("blank$")
        page.wait_for(
            "return getComputedStyle(document.body, '::after').content == '\"Not saved yet: blank\"'"
        )
    finally:
        process.resume()
    page.find(".last", "blank, blank$")
    page.wait_for("return !document.body.dataset.unconfirmed")

    # A second tab has the same die, and the first follows it.
    first = page.driver.current_window_handle
    page.driver.switch_to.new_window("tab")
    page.open("view=rolls")
    page.press("-$")
    page.find(".last", "blank, -$")
    page.driver.close()
    page.driver.switch_to.window(first)
    page.find(".made", "6 rolls")

    page.go("Check my mesh")
    page.find(".form", "Using squat.stl")
    page.press("Clear this view")
    page.press("Yes, delete")
    page.find(".form", "^(?![^]*squat)")
    assert page.value("Infill") == "" and not list(server.folder.rglob("squat.stl"))


def test_a_design_and_its_plate_agree_with_the_form_and_with_their_commands(page, cli):
    page.open()
    page.type("Labels", "Y\nN, O\nZ")
    page.find(".stage .notice", "There are 3 labels")
    page.type("Labels", "Y,\nN, O")  # one a line
    page.type("Size", "24")
    page.find(".caption", "^24.0 mm")
    page.run(RECOLOUR, page.find("input[type=color]"))
    page.find(".fitting .code", "--colours")
    page.drop_beside(".stage", "my star.svg", "not a drawing")
    assert page.text(".stage .notice").startswith("The symbol my star.svg is not an SVG file")
    page.drop_beside(".stage", "my star.svg", STAR)
    page.find(".stage[data-behind=false]")
    page.press("Fit and check")
    repeated(page, cli, ".fitting", "(?=.*--colours)(?=.*N, O=my star.svg)")
    for button, name in (("STL", "d2.stl"), ("3MF", "d2.3mf"), ("Report", "d2.html"), ("Saved", "d2.json")):
        assert page.download(button, name) == Path("out", name).read_bytes(), name
    assert re.search(r"as printed.*\d%", page.text(".choice .hint"))

    # A result keeps its own request. A fitted die is not engraved anew for a plate.
    page.press("Add to the plate")
    page.type("How many", "2")
    page.type("Size", "25")
    page.find(".fitting .notice", "form has changed")
    assert "24" in command_of(page, ".fitting .made")
    page.press("Lay out the plate")
    assert len(repeated(page, cli, ".plate")["dice"]) == 2
    page.find(".plate .made button", "3MF").click()
    assert page.downloaded("plate.3mf") == Path("plate.3mf").read_bytes()
    assert b'displaycolor="#AA0011"' in zipfile.ZipFile("plate.3mf").read("3D/3dmodel.model")

    # A set takes the form's size and rounding, which the fitted die must not.
    page.type("Rounded", "1")
    page.press("Add the set")
    page.find(".plate .notice", "d2 was fitted with another “Size”")
    page.press("Take it off")
    assert {"polyhedral", "--size", "--round", "--symbol"} <= {*command_of(page, ".plate", "polyh.*--round")}

    page.run("arguments[0].focus()", page.find(".stage canvas"))
    changes(page, ".stage", lambda: page.key("ArrowRight"))
    changes(page, ".stage", lambda: page.press("Zoom"))
    changes(page, ".stage", lambda: page.press("On the bed"))
    page.press("Watch a toss")
    assert re.search("It ends showing [YN]", page.text(".caption", "One toss"))
    page.press("Back to the die")
    assert fits_a_phone(page)


def test_a_meshs_result_can_be_read_and_corrected(page, server, cli):
    server.start_with("mesh", {"table": "hard", "max_bias": 0.05, "cross_check": False})
    page.open("view=mesh")
    Path("squat.stl").write_text(SQUAT)
    page.drop(Path("squat.stl").absolute())
    assert page.text(".verdict").startswith("Biased")
    assert len(page.all(".bias", r"^\+")) == 2 and len(page.all(".bias", "^-")) == 4

    # The worst result is in front: a broad face, which is red, and which a click selects and marks.
    canvas = page.find(".viewer[data-drawn] canvas")
    red, green, blue, _ = page.run(MIDDLE, canvas)
    assert red > 2 * blue and red > 1.5 * green
    page.run("arguments[0].scrollIntoView({block: 'center'})", canvas)
    changes(page, ".faces", canvas.click)
    page.wait_for("return document.activeElement.tagName == 'INPUT'")
    page.driver.execute_cdp_cmd("Input.insertText", {"text": f"{MARKUP},"})
    said = page.text(".made p", "<b>")
    assert f"{MARKUP}, comes up" in said and not page.all("b")
    assert not [text for text in page.all(".fairdice", ".", "innerText") if re.search(r"--\w", text)]
    assert f"{MARKUP}," in [face["label"] for face in repeated(page, cli, ".tossed")["faces"]]

    # Names stay with their own file.
    page.drop_beside(".tossed", "cut.stl", SQUAT[:300])
    page.find(".notice[data-tone=bad]", "cut.stl")
    assert not page.all(".names") and page.text(".made p", "<b>") == said
    page.drop_beside(".tossed", "squat.stl", SQUAT)

    # Another table does not end a correction, which then says that it is for other settings.
    page.press("Correct it")
    page.choose("Rolled on", "Felt")
    page.find(".correction .notice", "form has changed")
    assert {"squat.stl", "hard"} <= set(command_of(page, ".correction .made"))
    assert MARKUP in " ".join(command_of(page, ".tossed", "felt"))
    repeated(page, cli, ".correction")
    for button, name in (("STL", "d6.stl"), ("3MF", "d6.3mf"), ("Report", "d6.html"), ("Saved", "d6.json")):
        assert page.download(button, name) == Path("out", name).read_bytes(), name
    assert "out/" not in page.text(".correction .made")
    sides = trimesh.load_mesh(page.downloads / "d6.stl").bounding_box_oriented.extents
    assert sides.max() / sides.min() < 1.005
    assert fits_a_phone(page)

    # Stop ends the process that does the work.
    before = set(psutil.Process(server.process.pid).children())
    page.press("Correct it")
    page.press("Stop")
    page.find(".notice", "Stopped")
    until(lambda: before - set(psutil.Process(server.process.pid).children()))


def test_calipers(page, server, cli):
    server.start_with("calipers", {"die": "d6", "profile": True})
    page.open("view=calipers")
    assert page.run("return arguments[0].naturalWidth", page.find(".picture")) > 300
    page.type("Width of 1/6", "16,0")
    page.type("Width of 2/5", "16.05")
    page.find(".notice", "Still to measure: 3/4")
    page.type("Width of 3/4", "157")
    page.press("Judge it")
    page.find(".notice", "^For 3/4, the width is 157 mm")
    page.type("Width of 3/4", "15.7")
    page.find(".measured", "^(?![^]*157 mm)")
    page.press("Judge it")
    widths = {pair["labels"][0]: pair["width_mm"] for pair in repeated(page, cli, ".measured")["pairs"]}
    assert widths == {"1": 16, "2": 16.05, "3": 15.7}
    assert page.download("Printer's file", "printer.toml") == Path("printer.toml").read_bytes()
    assert fits_a_phone(page)


def test_plain_things_work_by_keyboard_alone(page, server, cli):
    page.has_mouse = False
    page.open("view=rolls")
    page.type("Labels", "a,b,c,d,e,6")
    for label in "cab":
        page.press(f"{label}$")
    page.type("Or type", "6 " * 12 + "\n7\n")
    assert "No face of this die shows '7'" in page.text(".form .notice")
    page.press("Undo")
    assert "6 comes up too often" in page.text(".made", "14 rolls")
    assert repeated(page, cli, ".rolls")["counts"] == {"a": 1, "b": 1, "c": 1, "d": 0, "e": 0, "6": 11}
    assert page.download("Save as a log", "d6-rolls.csv") == Path("d6-rolls.csv").read_bytes()
    assert fits_a_phone(page)
    page.has_mouse = True
    page.press("Delete this die")
    page.press("Yes, delete")
    page.find(".empty", "Tap in your rolls")
    assert not list(server.folder.glob("home/rolls/*"))
    page.wait_for("return !document.querySelector('.q-dialog')")

    # Pasted text is never a path, and a long one never enters the field.
    page.go("Check a log")
    page.type("Paste rolls", str(Path("d6-rolls.csv").absolute()))
    page.find(".log .notice[data-tone=bad]")
    page.type("Number of faces", "20")
    page.find(".log .notice[data-tone=bad]")
    page.paste("Paste rolls", "1\n2\n3\n4\n5\n6\n" * 2500)
    page.find(".log .made", "15,000 rolls")
    assert page.value("Paste rolls") == page.value("Number of faces") == ""
    assert repeated(page, cli, ".log")["counts"] == dict.fromkeys("123456", 2500)
    page.type("Number of faces", "6")
    page.type("Paste rolls", "4")  # a slip, which must not cost the long log
    page.find(".log .made", "in 1 roll")
    page.drop_beside(".log .results", "scan.pdf", "%PDF-1.4\0\0")  # nor must a second
    page.find(".log .notice[data-tone=bad]", "scan.pdf")
    page.press("Bring back pasted.txt")
    page.find(".log .made", "15,000 rolls")
    assert (page.value("Paste rolls"), page.value("Number of faces")) == ("", "6")
    page.drop_beside(".log .results", "squat.stl", SQUAT)
    page.find(".notice", "Check my mesh")
    page.driver.back()
    page.find(".view.rolls .card")


def test_a_meshs_cuts_are_drawn_apart_and_no_tag_hides_them(tmp_path):
    written = fd.export("d6", tmp_path / "d6.stl", pips=True)
    engraved, blank = (regions_scene(fd.read_die(die)) for die in (written.path, "d6:round=1"))
    assert "cuts" in engraved["parts"] and not engraved["tags"]
    assert "cuts" not in blank["parts"] and len(blank["tags"]) == 6
