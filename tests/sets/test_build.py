from fractions import Fraction
from pathlib import Path

import pytest

import fairdice as fd
from fairdice.readers.sets.source import read_set
from fairdice.sets.construct import smallest_rule
from fairdice.sets.making import relabelled
from fairdice.shapes.builders.isohedra import LISTED_FACES


@pytest.mark.parametrize(("players", "faces"), [(2, 4), (3, 12), (4, 30), (5, 164), (6, 746), (7, 5316)])
def test_insertion(cli, brute, players, faces):
    built = cli("sets", "build", players, "--json").json
    assert sorted(label for die in built["dice"] for label in die) == list(range(1, faces + 1))
    assert (len(built["dice"]), "Cohen" in built["credit"]) == (players, players > 4)
    smallest = sorted(built["dice"], key=len)[: {5: 3, 6: 2, 7: 2}.get(players, players)]
    assert players == 7 or brute.level(smallest) == "permutation"
    assert fd.sets_check(built["dice"]).every_subset == "permutation"


@pytest.mark.parametrize(("players", "size"), [(2, 2), (3, 6), (4, 12), (5, 60), (6, 360)])
def test_lifting_gives_equal_dice(players, size):
    assert fd.sets_build(players, method="lifting").set.sizes == (size,) * players


@pytest.mark.parametrize(
    ("intervals", "degree", "rule"),
    [
        (2, 3, (1, 4, 1)),
        (4, 5, (7, 32, 12, 32, 7)),
        (6, 4, (1, 5, 1, 6, 1, 5, 1)),
        (6, 6, (41, 216, 27, 272, 27, 216, 41)),
        (3, 4, None),
    ],
)
def test_known_quadrature_rules(intervals, degree, rule):
    assert smallest_rule(intervals, degree) == rule


def test_nine_copies_of_4d18_give_the_published_sizes(cli):
    built = cli("sets", "build", 5, "--from", "enright-4d18", "--copies", 9, "--json").json
    assert list(map(len, built["dice"])) == [162, 162, 162, 162, 160]
    assert "Enright" in built["credit"]


def test_padding_merging_and_dropping():
    assert fd.sets_build(5, start="harshbarger-30", pad=True).set.sizes == (720,) * 5
    assert fd.sets_build(5, pad=True).set.sizes == (60,) * 5
    assert fd.sets_build(3, merge=True).dice == [[3, 7], [2, 4, 6, 8], [1, 5, 5, 5, 5, 9]]
    assert fd.sets_build(3, start="meyer-5d60").set.sizes == (60, 60, 60)


@pytest.mark.parametrize("suffix", ["json", "txt", "csv"])
@pytest.mark.parametrize("players", [2, 3, 5, 6])
def test_makeable_sets_are_saved_and_read_back(cli, players, suffix):
    built = cli("sets", "build", players, "--makeable", "--out", f"set.{suffix}", "--json").json
    assert {len(die) for dice in built["players"] for die in dice} <= set(LISTED_FACES)
    assert [[list(die.labels) for die in p.dice] for p in read_set(f"set.{suffix}").players] == built[
        "players"
    ]
    assert cli("sets", "check", f"set.{suffix}", "--json").json["every_subset"] == "permutation"


def test_every_size_that_the_catalogue_can_reach_is_no_smaller():
    fair = [entry for entry in fd.sets_list().sets if entry["whole_set"] == "permutation"]
    least = min(sum(entry["sizes"]) for entry in fair if len(entry["sizes"]) == 5)
    assert sum(fd.sets_build(5).set.sizes) == least
    assert sorted(fd.sets_build(5, makeable=True).set.sizes) == [30, 48, 48, 48, 48]


def test_each_named_shape_has_a_face_for_every_label():
    built = fd.sets_build(5, start="harshbarger-30").to_json()
    for labels, (shape,) in zip(built["dice"], built["shapes"], strict=True):
        assert sum(label.isdecimal() for label in fd.read_die(shape).labels) == len(labels)


def test_no_makeable_set_for_seven_is_an_answer(cli):
    built = cli("sets", "build", 7, "--makeable", "--json").json
    assert (built["dice"], "7 divides" in built["reason"]) == ([], True)


def test_one_die_with_every_ordering(cli):
    assert cli("sets", "build", 5, "--method", "orderings", "--out", "order.json").status == 0
    labels = fd.read_die("order.json").labels
    assert len(set(labels)) == 120 and {"".join(sorted(label)) for label in labels} == {"ABCDE"}


def test_a_wrong_construction_is_never_shown(monkeypatch):
    monkeypatch.setattr("fairdice.sets.construct.smallest_rule", lambda copies, degree: (1, 3, 1))
    with pytest.raises(AssertionError, match="not fair"):
        fd.sets_build(4, start="ford-3d6")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("8", "from 2 to 7"),
        ("5 --copies 3", "Try 4, 5, 6"),
        ("5 --from efron", "only a permutation-fair set"),
        ("5 --makeable --pad", "--pad does not apply"),
        ("7 --pad", "over the limit"),
        ("6 --method orderings", "720 orderings"),
        ("4 --makeable --from enright-4d18", "d18 fits no isohedron"),
        ("3 --out set.stl", "must end in .json"),
    ],
)
def test_refusals(cli, arguments, message):
    ran = cli("sets", "build", *arguments.split())
    assert (ran.status, message in ran.err) == (2, True), ran.err


def worst_bias(brute, dice):
    counts = brute.orderings(dice)
    biases = [abs(Fraction(6 * count, counts.total()) - 1) for count in counts.values()]
    return max(biases) if len(counts) == 6 else max(1, *biases)


@pytest.mark.parametrize("sizes", [(2, 3, 4), (3, 3, 3), (2, 2, 5)])
def test_near_finds_the_best_small_set(brute, sizes):
    near = fd.sets_near(sizes, tries=8)
    assert tuple(map(len, near.dice)) == sizes
    assert (
        near.worst_bias
        == worst_bias(brute, near.dice)
        == min(worst_bias(brute, dice) for dice in brute.all_sets(sizes))
    )


def test_near_5d30_is_within_a_fifth_of_a_percent(cli):
    near = cli("sets", "near", "5d30", "--tries", 5, "--out", "near.txt", "--json").json
    assert 0 < near["worst_bias"] < 0.002
    assert float(fd.sets_check("near.txt").worst_bias) == near["worst_bias"]


def test_near_does_not_depend_on_the_workers():
    one, three = (fd.sets_near("4d7", tries=4, seed=3, workers=workers).dice for workers in (1, 3))
    assert one == three


def test_near_pads_a_published_set_and_credits_it():
    near = fd.sets_near("d60+d120+3d60")
    assert (near.worst_bias, list(map(len, near.dice))) == (0, [60, 120, 60, 60, 60])
    assert near.to_json()["credit"]


def test_a_sets_labels_replace_negative_results_in_rising_order():
    fudge = fd.read_die("d6").relabelled(["-1", "-1", "0", "0", "1", "1"])
    assert relabelled(fudge, [10, 20, 30]).labels == ("10", "10", "20", "20", "30", "30")


def test_export_gives_advice_that_it_can_take_and_replaces_no_other_set(cli, unmarked_prints):
    plain = ("--out", "dice", "--numbering", "plain")
    small = cli("sets", "export", "abba", *plain, "--size", 2)
    assert small.status == 2 and "too thin" in small.err and "--blank" not in small.err
    Path("dice").mkdir()
    Path("dice/2-b.stl").write_text("another set's")
    files = cli("sets", "export", "abba", *plain, "--json").json["files"]
    assert [Path(file).name for file in files] == ["1-a-2.stl", "2-b-2.stl"]
