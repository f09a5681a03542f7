import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

import fairdice as fd
from fairdice.stats.judgement import judge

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
    assert (result["grade"], result["headline"]) == (
        "undecided",
        cli("audit", "rolls.txt").out.splitlines()[0],
    )
    assert json.loads(Path("a.json").read_text()) == result
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert f"about {result['more_rolls']:,} more rolls" in Path("a.html").read_text()


def test_a_face_that_never_came_up_makes_the_die_biased():
    result = fd.audit([1, 2, 3, 4, 5] * 40, faces=6)
    assert result.verdict == "biased"
    assert result.to_frame().query("off")["label"].tolist() == ["6"]


def test_a_fair_verdict_mentions_a_smaller_bias():
    text = str(fd.audit({1: 10_400, 2: 9_600, 3: 10_000, 4: 10_000}))
    assert text.startswith("Fair: in 40,000 rolls of a d4") and "The counts prove a departure" in text


def test_dependence_is_reported_apart():
    result = fd.audit([1, 2, 3, 4, 5, 6] * 2500)
    assert result.verdict == "fair"
    assert "Rolls depend on the one before (p < 0.0001" in str(result)


def test_a_box_is_biased_but_rolls_as_its_shape_should():
    tossed = fd.toss(BOX, tosses=3000, seed=99, table="hard").to_frame()
    counts = dict(zip(tossed["label"], tossed["count"], strict=True))
    assert fd.audit(counts).verdict == "biased"
    assert fd.audit(counts, die=BOX, tosses=20_000).p_value > 0.01
    assert fd.audit(counts, die="cuboid:x=15,y=20,z=23", tosses=20_000).verdict == "biased"


@pytest.mark.parametrize(
    ("rolls", "flags", "message"),
    [
        ([], (), "line 1: the file is empty"),
        ([1, 7], ("--faces", 6), "line 2: the roll '7'"),
        ([1, 7], ("--die", "d6"), "line 2: the roll '7'"),
        ([1, 2], ("--die", "d6", "--faces", 8), "--faces is 8, but the die has 6"),
        ([1, 2], ("--max-bias", 10), "0.1 is 10%"),
        ([1, 2], ("--table", "felt"), "--table does not apply"),
        ([1, 2], ("--seed", 1), "--seed does not apply"),
        ([1, 2], ("--expect", "2d6", "--faces", 6), "--faces does not apply"),
        ([1, 2], ("--die", "ford-4d12", "--tosses", 1000), "--tosses does not apply"),
        ([1, 2], ("--fixed", "--sequential"), "Give one"),
        ([1, 2], ("--out", "rolls.txt"), "must end in .json"),
    ],
)
def test_bad_input_exits_2(cli, rolls, flags, message):
    ran = cli("audit", write_log(rolls), *flags)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


def test_several_dice_are_each_judged_and_then_compared(cli):
    red, blue = [98, 104, 101, 96, 103, 98], [160, 95, 88, 92, 79, 86]
    Path("two.csv").write_text("Wurf;Rot;Blau\n" + "".join(f"{n + 1};{red[n]};{blue[n]}\n" for n in range(6)))
    result = cli(
        "audit", "two.csv", "--json", "--plot", "a.svg", "--report", "a.html", "--out", "a.json"
    ).json
    assert [die["verdict"] for die in result["dice"].values()] == ["undecided", "biased"]
    assert result["dice"]["Blau"]["p_value"] == pytest.approx(stats.chisquare(blue).pvalue)
    assert result["comparisons"][0]["p_value"] == pytest.approx(stats.chi2_contingency([red, blue]).pvalue)
    assert cli("audit", "two.csv", "--column", "blau", "--json").json["rolls"] == 600
    assert "Blau" in Path("a.html").read_text()
    assert all("dice" in cli("odds", f"2@{name}").err for name in ("a.json", "two.csv"))
    assert str(pickle.loads(pickle.dumps(fd.audit("two.csv")))).startswith(
        "Biased: on 'Blau', 1 comes up too often"
    )


def test_twenty_fair_dice_seldom_hold_one_that_is_called_biased():
    files = np.random.default_rng(0).multinomial(600, [1 / 6] * 6, (300, 20))
    worst = files[np.arange(300), stats.chisquare(files, axis=2).statistic.argmax(axis=1)]
    target = dict.fromkeys("123456", 1 / 6)
    called = [judge(dict(zip(target, die, strict=True)), target, 0.1, 20) for die in worst]
    assert 0 < sum(each.verdict == "biased" for each in called) <= 22
    near = next(at for at, each in enumerate(called) if 0.005 < each.p_value < 0.04)
    assert (
        fd.audit({n: dict(enumerate(die, 1)) for n, die in enumerate(files[near])}, fixed=True).verdict
        == "undecided"
    )


def test_sums_are_held_to_their_own_odds(cli):
    rolls = np.random.default_rng(0).integers(1, 7, (2000, 2)).sum(axis=1)
    assert "--expect 2d6" in cli("audit", write_log(rolls)).err
    expected = [2000 * (6 - abs(total - 7)) / 36 for total in range(2, 13)]
    result = cli("audit", "rolls.txt", "--expect", "2d6", "--json").json
    assert result["p_value"] == pytest.approx(stats.chisquare(np.bincount(rolls)[2:], expected).pvalue)
    assert fd.audit(rolls, expect="d11+1").verdict == "biased"
    assert fd.audit("2d6 = 7\n" * 50).to_json()["expect"] == "2d6"
    assert list(fd.audit(rolls, expect="d6!+d6").counts)[-1].endswith("or more")


def test_a_plot_is_drawn_on_the_callers_axes():
    axes = Figure().add_subplot()
    assert fd.audit({"a": {1: 30, 2: 10}, "b": {1: 20, 2: 20}}).plot(axes) is axes
    assert sorted(y for line in axes.lines[1:] for y in line.get_ydata()) == pytest.approx([-0.5, 0, 0, 0.5])


def test_the_cost_of_a_bias_is_given():
    result = fd.audit({1: 11, 2: 10, 3: 13, 4: 9, 5: 12, 6: 45}).to_json()
    assert [result["mean"][key] for key in ("value", "target")] == pytest.approx([4.36, 3.5])
    assert [result["high_roll"][key] for key in ("from", "p", "target")] == pytest.approx([5, 0.57, 1 / 3])


def test_the_headline_names_a_face_that_the_table_marks():
    result = fd.audit(dict.fromkeys(range(1, 20), 49) | {20: 76}, fixed=True)
    assert result.verdict == "undecided"
    assert "20 comes up too often" in result.headline and "counts rule out" in str(result)


def test_a_mesh_whose_faces_are_unnamed_gets_a_caution_beside_its_verdict(cli):
    fd.cuboid(13, 20, 23).build_mesh().export("box.stl")
    command = ("audit", write_log([1, 2, 3, 4, 5, 6] * 5), "--die", "box.stl", "--tosses", 1000)
    assert "--labels" in cli(*command).out.splitlines()[0]
    assert "--labels" not in cli(*command, "--labels", "6,5,4,3,2,1", "--faces", 6).out.splitlines()[0]
