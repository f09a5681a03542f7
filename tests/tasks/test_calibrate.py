from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import fairdice as fd
from fairdice.readers.conditions import read_table

D7 = "prism:sides=5,radius=10,length=15.5"
KNOWN = fd.Table(0.3, 0.45, 0.005)


def ends(die, table, tosses, seed=0):
    return sum(face.count for face in fd.toss(die, tosses, table=table, seed=seed).faces[:2])


def test_validate_beats_the_closed_forms_and_admits_a_fit(cli):
    result = cli("validate", "pentagonal-prisms", "--tosses", 10_000, "--plot", "v.png", "--json").json
    misses = [die["predicted"] - die["measured"] for die in result["dice"]]
    assert result["dice"][0]["measured"] == 3985 / 4509
    assert result["rms"] == pytest.approx(np.sqrt(np.mean(np.square(misses))))
    assert result["rms"] < 0.012 < min(result["model_rms"].values())
    assert result["noise_rms"] == pytest.approx(0.008, abs=0.0005)
    assert "a fit, not a prediction" in result["notes"][0]
    assert Path("v.png").stat().st_size > 0


def test_a_validation_draws_its_misses_on_the_callers_axes():
    result, axes = fd.validate("pentagonal-prisms", tosses=100), Figure().subplots()
    assert result.plot(axes) is axes
    drawn = {line.get_label(): line.get_ydata() for line in axes.lines}
    sizes = [seen.die.parameters for seen in result.dice]
    side = 2 / np.pi * np.arctan([size["length"] / size["radius"] / 2 for size in sizes])
    assert drawn["dynamic"] == pytest.approx(100 * (1 - side - [seen.shares[0] for seen in result.dice]))


def test_validate_takes_a_row_a_face(cli):
    Path("m.csv").write_text(
        "die,face,count\n" + "".join(f"d6,{face},{90 + 20 * (face > 3)}\n" for face in range(1, 7))
    )
    result = cli("validate", "m.csv", "--table", "felt", "--json").json
    assert result["rms"] == pytest.approx(10 / 600, abs=0.002)
    assert result["dice"][0]["predicted"]["6"] == pytest.approx(1 / 6, abs=0.005)


def test_each_row_is_judged_under_its_own_throw(cli):
    rows = "".join(f"prism,11,10,16,150,1000,{throw}\n" for throw in ("drop", "roll", ""))
    Path("m.csv").write_text(f"shape,sides,radius_mm,length_mm,ends,tosses,throw\n{rows}")
    result = cli("validate", "m.csv", "--throw", "drop", "--tosses", 10_000, "--json").json
    dropped, rolled = (
        fd.toss(fd.prism(11, 10, 16), 10_000, table="hard", throw=throw).tally.on([0, 1]) / 10_000
        for throw in ("drop", "roll")
    )
    assert abs(dropped - rolled) > 0.03
    assert [die["predicted"] for die in result["dice"]] == pytest.approx([dropped, rolled, dropped], abs=0.02)


def test_the_everyday_range_allows_for_counting_noise(cli):
    rows = "".join(
        f"prism,5,10,15.7,{ends},{tosses}\n" for ends, tosses in ((280, 1000), (500, 1000), (10, 20))
    )
    Path("m.csv").write_text(f"shape,sides,radius_mm,length_mm,ends,tosses\n{rows}")
    result = cli("validate", "m.csv", "--table", "everyday", "--tosses", 20_000, "--json").json
    assert [die["within"] for die in result["dice"]] == [True, False, True]
    low, high = result["dice"][0]["range"]
    assert 0.18 < low < ends(fd.prism(5, 10, 15.7), KNOWN, 10_000) / 10_000 < high < 0.36


@pytest.mark.parametrize(
    ("faces", "table", "published", "within"),
    [(7, "hard", 15.8, 0.02), (7, "felt", 15.1, 0.02), (13, "hard", 20.3, 0.03)],
)
def test_the_presets_fair_lengths_are_near_the_published_ones(faces, table, published, within):
    short, long = (fd.prism(faces - 2, 10, published * (1 + way * within)) for way in (-1, 1))
    assert ends(short, table, 50_000) > 50_000 * 2 / faces > ends(long, table, 50_000)


def test_calibrating_on_a_known_table_recovers_its_fair_length(cli):
    rows = [f"prism,5,10,{mm},{ends(fd.prism(5, 10, mm), KNOWN, 30_000)},30000\n" for mm in (11, 14, 17, 21)]
    Path("m.csv").write_text("shape,sides,radius_mm,length_mm,ends,tosses\n" + "".join(rows))
    result = cli(
        "calibrate", "m.csv", "--out", "desk.toml", "--tosses", 800_000, "--throw", "roll", "--json"
    ).json
    assert result["rms"] < 0.012
    assert result["loo_rms"] < 0.02
    table, _ = read_table("desk.toml")
    assert (table.restitution, table.friction) == (result["restitution"], result["friction"])
    fitted, true = fd.sweep(
        D7, {"length": [14.5, 16.5], "table": [replace(table, name="custom"), KNOWN]}, 50_000
    ).crossings
    assert fitted["length"] == pytest.approx(true["length"], rel=0.01)


def test_one_dies_log_gives_a_table_that_matches_it(cli):
    faces = fd.toss(D7, 20_000, table=KNOWN).faces
    Path("rolls.txt").write_text("".join(f"{face.label}\n" * face.count for face in faces))
    flags = ("--die", D7, "--restitution", 0.3, "--out", "desk.toml", "--tosses", 300_000, "--json")
    result = cli("calibrate", "rolls.txt", *flags).json
    assert (result["loo_rms"], result["restitution"]) == (None, 0.3)
    assert result["rms"] < 0.012
    assert any("cannot pin down" in note for note in result["notes"])
    assert len(set(read_table("desk.toml")[0].plausible)) > 10
    assert result["explained"]


def test_a_table_that_misses_its_own_rolls_never_makes_a_die_fair(cli):
    Path("rolls.csv").write_text("face,count\n1,523\n2,392\n3,385\n4,396\n5,388\n6,389\n7,527\n")
    ran = cli("calibrate", "rolls.csv", "--die", D7, "--out", "desk.toml", "--tosses", 60_000)
    assert "cannot show that a die is fair" in ran.out
    assert "Rolls of 1 and 7 were taken for the two ends" in ran.out
    assert read_table("desk.toml")[0].misfit > 0.02


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("validate", "bad.csv"), "line 2: ends is 11, which is more than the 10 tosses"),
        (("calibrate", "bad.csv", "--out", "t.toml"), "line 2: ends is 11"),
        (("calibrate", "coins", "--out", "t.csv"), "must end in .toml"),
        (("calibrate", "rolls.txt", "--die", "d6"), "is fair on every table"),
        (("calibrate", "rolls.txt", "--die", "d4"), "line 3: the roll '6'"),
        (("calibrate", "rolls.txt"), "For one die's rolls"),
    ],
)
def test_bad_input_exits_2(cli, arguments, message):
    Path("bad.csv").write_text("shape,sides,radius_mm,length_mm,ends,tosses\nprism,5,10,15,11,10\n")
    Path("rolls.txt").write_text("1\n2\n6\n")
    ran = cli(*arguments)
    assert ran.status == 2
    assert message in ran.err


def test_a_tray_is_held_in_a_calibration_and_tossed_in_a_validation():
    fitted = fd.calibrate([*range(1, 8)] * 9, die=D7, tray=150, throw="roll", friction=0.3, tosses=100)
    assert fitted.table.tray == fitted.table.with_row(fitted.table.plausible[0]).tray == 150
    open_, walled = (fd.validate("pentagonal-prisms", tosses=100, tray=tray).rms for tray in (None, 150))
    assert open_ != walled
