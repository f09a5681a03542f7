"""Tapped and pasted rolls."""

import json
import shlex

import pytest

import fairdice as fd
from fairdice.studio.rolls.store import Store, Tapped


def test_tapped_rolls_are_there_after_a_restart_and_a_damaged_file_is_kept(tmp_path):
    key, tapped = Store.new_key(), Tapped("Zoë's ../d20", 20, [20, 1])
    Store(tmp_path).write(key, tapped)
    assert Store(tmp_path).all() == {key: tapped}
    path = tmp_path / "rolls" / f"{key}.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 2}))
    assert Store(tmp_path).all() == {}
    for bad, why in ((key, "later fairdice"), (f"../rolls/{key}", "no such rolls")):
        with pytest.raises(fd.InputError, match=why):
            Store(tmp_path).read(bad)


def test_a_tapped_die_may_have_its_own_labels(tmp_path):
    labels = ["00", "On its edge", 'x,=1;"y', "d20"]
    tapped = Tapped().with_faces(4, labels).with_typed("0, D20 00").with_typed(" on its EDGE ")
    assert tapped.rolls == [1, 4, 1, 2] and not set(',;"') & set(tapped.as_log())
    assert fd.audit(tapped.as_log()).counts == dict(zip(labels, [2, 1, 0, 1], strict=True))
    for faces, bad, why in ((4, [*"abcA"], "each label once"), (3, [*"abc"], "has rolled d20")):
        with pytest.raises(fd.InputError, match=why):
            tapped.with_faces(faces, bad)

    Store(tmp_path).write(key := Store.new_key(), tapped)
    assert Store(tmp_path).read(key) == tapped
    unlabelled = {"format": "fairdice-tapped-rolls", "version": 1, "name": "", "faces": 2, "rolls": [2]}
    (tmp_path / "rolls" / f"{key}.json").write_text(json.dumps(unlabelled))
    assert Store(tmp_path).read(key) == Tapped("", 2, [2])


def test_a_saved_log_holds_its_number_of_faces():
    counts = fd.audit(Tapped("", 20, [*range(1, 20)] * 30).as_log()).counts
    assert (len(counts), counts["20"]) == (20, 0)


def test_changing_the_die_changes_no_past_roll():
    tapped = Tapped().with_faces(3, ["+", "-", "blank"]).with_typed("+ + - blank")
    reordered = tapped.with_faces(3, ["blank", "+", "-"])
    assert [reordered.shown[roll - 1] for roll in reordered.rolls] == ["+", "+", "-", "blank"]
    with pytest.raises(fd.InputError, match="has 3 labels"):
        tapped.with_faces(4, tapped.labels)
    assert Tapped("", 10).with_typed("3 0 5").rolls == [3, 10, 5]


def test_checking_rolls_by_keyboard_alone(page, cli, tmp_path):
    page.has_mouse = False
    page.open("view=rolls")
    page.type("Labels", "a,b,c,d,e,6")
    for label in "cab":
        page.press(f"{label}$")
    page.type("Or type", "6 " * 12 + "\n7\n")
    assert "No face of this die shows '7'" in page.text(".form .notice")
    page.press("Undo")
    assert "6 comes up too often" in page.text(".verdict", "14 rolls")

    # A second tab starts a die of its own.
    first = page.driver.current_window_handle
    page.driver.switch_to.new_window("tab")
    page.open("view=rolls")
    page.find("button", "^5$").click()
    assert page.text(".last") == "So far: 5"
    page.driver.close()
    page.driver.switch_to.window(first)

    page.driver.refresh()
    page.find(".last", "… b, 6, 6")
    page.find(".verdict", "14 rolls")
    (tmp_path / "d6-rolls.csv").write_bytes(page.download("Save as a log", "d6-rolls.csv"))
    saved = cli(*shlex.split(page.text(".tap .command .code", "fairdice"))[1:], "--json").json
    assert saved["counts"] == {"a": 1, "b": 1, "c": 1, "d": 0, "e": 0, "6": 11}
    assert saved["headline"] == page.text(".verdict")
    page.resize(360, 700)
    assert page.run("return document.documentElement.scrollWidth <= document.documentElement.clientWidth")

    # Pasted text is never a path.
    page.press("Paste or drop")
    page.type("Paste rolls", str(tmp_path / "d6-rolls.csv"))
    page.press("Check the rolls")
    assert "14 rolls" not in page.text(".log .notice")
    page.drop(tmp_path / "d6-rolls.csv")
    assert page.text(".log .verdict", "14 rolls").startswith("Biased")
    assert page.field("Paste rolls").get_property("value") == str(tmp_path / "d6-rolls.csv")
