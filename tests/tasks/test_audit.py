import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import fairdice as fd

BOX = "cuboid:x=13,y=20,z=23"


def write_log(rolls):
    Path("rolls.txt").write_text("".join(f"{roll}\n" for roll in rolls))
    return "rolls.txt"


def test_the_command_agrees_with_scipy_and_writes_its_files(cli):
    rolls = np.random.default_rng(0).integers(1, 21, 1000)
    counts = np.bincount(rolls)[1:]
    files = ("--out", "a.json", "--plot", "a.png", "--report", "a.html")
    result = cli("audit", write_log(rolls), "--json", *files).json
    assert list(result["counts"].values()) == counts.tolist()
    assert result["p_value"] == pytest.approx(stats.chisquare(counts).pvalue)
    assert (result["rolls"], result["verdict"]) == (1000, "undecided")
    assert json.loads(Path("a.json").read_text()) == result
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert f"about {result['more_rolls']:,} more rolls" in Path("a.html").read_text()


def test_a_face_that_never_came_up_makes_the_die_biased():
    result = fd.audit([1, 2, 3, 4, 5] * 40, faces=6)
    assert result.verdict == "biased"
    assert result.to_frame().query("off")["label"].tolist() == ["6"]


def test_a_fair_verdict_mentions_a_smaller_bias():
    text = str(fd.audit({1: 10_400, 2: 9_600, 3: 10_000, 4: 10_000}))
    assert text.startswith("Fair")
    assert "smaller bias, of about 4.0%" in text


def test_dependence_is_reported_apart():
    result = fd.audit([1, 2, 3, 4, 5, 6] * 2000)
    assert result.verdict == "fair"
    assert "Rolls depend on the one before (p < 0.0001" in str(result)


def test_a_box_is_biased_but_rolls_as_its_shape_should():
    tossed = fd.toss(BOX, tosses=3000, seed=99).to_frame()
    counts = dict(zip(tossed["label"], tossed["count"], strict=True))
    assert fd.audit(counts).verdict == "biased"
    assert fd.audit(counts, die=BOX, tosses=50_000).p_value > 0.01
    assert fd.audit(counts, die="cuboid:x=15,y=20,z=23", tosses=50_000).verdict == "biased"


@pytest.mark.parametrize(
    ("rolls", "flags", "message"),
    [
        ([], (), "line 1: the file is empty"),
        ([1, 7], ("--faces", 6), "line 2: the roll '7'"),
        ([1, 7], ("--die", "d6"), "line 2: the roll '7'"),
        ([1, 2], ("--die", "d6", "--faces", 8), "--faces is 8, but the die has 6"),
        ([1, 2], ("--max-bias", 10), "0.1 is 10%"),
        ([1, 2], ("--table", "felt"), "Add --die"),
        ([1, 2], ("--out", "rolls.txt"), "must end in .json"),
    ],
)
def test_bad_input_exits_2(cli, rolls, flags, message):
    ran = cli("audit", write_log(rolls), *flags)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
