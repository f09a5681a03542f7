import math
from collections import Counter
from fractions import Fraction
from itertools import permutations, product
from pathlib import Path

import numpy as np
import pytest

import fairdice as fd
from fairdice.printing.engrave import engrave
from fairdice.printing.pose import pose_of
from fairdice.printing.printers import printer_named
from fairdice.readers.sets.source import read_set
from fairdice.runs.conditions import Everyday
from fairdice.runs.measure import Plan
from fairdice.runs.printed import as_printed
from fairdice.runs.runner import Runner
from fairdice.sets.making import relabelled
from fairdice.sets.weighted import Ladder, best_placing, chances_from

ADDED = [[[1, 4], [0, 10, 3]], [[2, 4, 12]], [[3, 3, 9, 20]]]  # with a tie and a repeated label


def by_brute_force(dice, chances):
    """Each ordering's probability; `chances` has a list for each physical die."""
    found = dict.fromkeys(permutations(range(len(dice.players))), 0.0)
    faces = [
        zip(die.labels, chance, strict=True) for die, chance in zip(dice.physical_dice, chances, strict=True)
    ]
    for roll in product(*faces):
        labels = iter(label for label, _ in roll)
        totals = [sum(next(labels) for _ in player.dice) for player in dice.players]
        if len(set(totals)) == len(totals):
            found[tuple(np.argsort(totals)[::-1].tolist())] += math.prod(chance for _, chance in roll)
    return np.array(list(found.values()))


def test_biases_and_their_slopes_agree_with_brute_force():
    dice, random = read_set(ADDED), np.random.default_rng(0)
    chances = [random.dirichlet(np.ones(len(die.labels))) for die in dice.physical_dice]
    biases, slopes = Ladder(dice).biases(np.concatenate(chances))
    assert biases == pytest.approx(6 * by_brute_force(dice, chances) - 1)
    expected = [  # linear in each die, so these are the slopes
        6 * by_brute_force(dice, [*chances[:die], certain, *chances[die + 1 :]])
        for die in range(len(chances))
        for certain in np.eye(len(chances[die]))
    ]
    assert pytest.approx(np.array(expected)) == slopes.T


def test_the_slopes_of_going_first_agree_with_those_of_the_orderings():
    dice, random = read_set([[[1, 4], [0, 10, 30]], [[2, 5, 12]], [[3, 3, 9, 20]]]), np.random.default_rng(0)
    chances = np.concatenate([random.dirichlet(np.ones(len(die.labels))) for die in dice.physical_dice])
    _, orderings = Ladder(dice).biases(chances)
    assert 6 * Ladder(dice).first_slopes(chances) == pytest.approx(orderings.reshape(3, 2, -1).sum(axis=1))


def test_the_printed_4d12_strays_as_stated_and_far_less_than_in_the_usual_order(cli):
    answer = cli("sets", "export", "ford-4d12", "--out", "dice", "--json").json
    assert "goes first within" in Path(answer["report"]).read_text("utf-8")
    # With the labels in the files, on prints that they were not placed for: another fit, and no linear step.
    labels = [np.array(fd.read_die(file).labels, int) for file in answer["files"]]
    fdm, die = printer_named("fdm"), engrave(fd.read_die(answer["dice"][0])).die
    with Runner(1) as runner:
        fit = as_printed(runner, Plan(Everyday(), seed=7), die, fdm, pose_of(die, fdm))
    odds = [fit.face_probabilities(copy) for copy in range(4)]

    def stray_95(labels):
        beaten = [
            [p @ (other[:, None] < own) for p, other in zip(odds, labels, strict=True)] for own in labels
        ]
        first = [(odds[p] * np.delete(beaten[p], p, axis=0).prod(axis=0)).sum(axis=1) for p in range(4)]
        return np.quantile(np.abs(np.array(first) - 0.25).max(axis=0), 0.95)

    low, high = answer["as_printed"]["first_stray_95_interval"]
    usual = [np.sort(own)[np.array(die.labels, int) - 1] for own in labels]
    assert low < stray_95(labels) < high and answer["as_printed"]["first_stray_95"] < 0.0025
    assert stray_95(labels) < min(0.0025, 0.7 * stray_95(usual))


def test_a_set_takes_size_rounding_order_and_logo_as_export_does(tmp_path, unmarked_prints):
    (logo := tmp_path / "logo.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg"><circle r="5"/></svg>'
    )
    options = {"size": 20, "round": 1, "numbering": "spindown", "symbol": {"17": logo}, "workers": 1}
    exported = fd.sets_export("ford-3d6", tmp_path, format="3mf", **options)
    alone = fd.export("d6", tmp_path / "alone.3mf", labels=[1, 5, 10, 11, 13, 17], **options).die
    [die] = (die for _, die, _ in exported.dice if "17" in die.labels)
    assert (die.parameters, die.labels, die.mass.volume) == (
        alone.parameters,
        alone.labels,
        alone.mass.volume,
    )
    assert len(str(exported).splitlines()) <= 12


def test_a_repeated_number_is_wanted_as_often_as_it_is_repeated(tmp_path, rough_prints):
    faces = [[0, 0, 4, 4, 4, 4], [1, 1, 1, 1, 1, 6], [2, 2, 2, 5, 5, 5]]
    alone = [fd.export("d6", tmp_path / "alone.stl", labels=own) for own in faces]
    biases = [each.as_printed.bias_95.value for each in alone]
    assert max(biases) == biases[1] < 0.05  # the lone 6
    exported = fd.sets_export(faces, tmp_path, format="3mf")
    for answer in (exported, fd.plate(read_set(faces), tmp_path / "a.3mf")):
        assert answer.to_json()["as_printed"]["bias_95"] == pytest.approx(biases[1], rel=0.1)
        assert answer.to_json()["grade"] == alone[1].grade and "B)" in answer.headline
    assert fd.read_die(exported.dice[1][2]).target == {"1": Fraction(5, 6), "6": Fraction(1, 6)}


@pytest.mark.parametrize("shape_of", [(0, 0, 0), (0, 1, 2)])
def test_intervals_hold_95_times_in_100_and_are_not_slack(shape_of):
    dice, random = read_set("ford-3d6"), np.random.default_rng(1)
    truth, ladder, misses = random.dirichlet(np.full(6, 100), size=3), Ladder(dice), 0
    placing = random.permuted(np.arange(18).reshape(3, 6), axis=1)
    biases = 6 * by_brute_force(dice, chances_from(truth, shape_of)[placing]) - 1
    for _ in range(400):
        counts = [random.multinomial(200_000, chances) for chances in truth[: max(shape_of) + 1]]
        found = ladder.estimates(counts, shape_of, placing.ravel())
        misses += not all(b.low <= bias <= b.high for b, bias in zip(found, biases, strict=True))
    assert 3 <= misses <= 28


def test_the_placing_is_the_best_of_all():
    dice, own = read_set("ford-3d6"), np.array([115, 115, 100, 100, 100, 100]) / 630
    ladder, odds = Ladder(dice), np.tile(own, 3)
    placing = best_placing(dice, odds, lambda at: ladder.biases(odds[at]))
    rolls = np.array(list(product(*dice.dice)))
    orders = np.unique(rolls.argsort(axis=1), axis=0, return_inverse=True)[1].reshape(6, 6, 6, 1) == range(6)
    each = np.array(sorted(set(permutations(own))))
    every = np.einsum("ai,bj,ck,ijko->abco", each, each, each, orders, optimize=True)
    found = by_brute_force(dice, odds[placing].reshape(3, 6))
    assert np.abs(6 * found - 1).max() == pytest.approx(np.abs(6 * every - 1).max(axis=3).min())


def test_a_squashed_dodecahedron_shows_its_bias_and_a_placing_halves_it(cli):
    die = fd.read_die("d12")
    mesh, normal = die.build_mesh(), die.normals[0]
    mesh.vertices = mesh.vertices - 0.04 * np.outer(mesh.vertices @ normal, normal)
    mesh.export("squashed.stl")
    flags = ("--die", "squashed.stl", "--table", "felt", "--tosses", 100_000, "--out", "sets/placed.json")
    rolled = cli("sets", "check", "ford-4d12", *flags, "--report", "page.html", "--json").json["rolled"]
    assert rolled["worst_bias_interval"][0] > 0.01
    counts, random = np.array(rolled["shapes"][0]["counts"]), np.random.default_rng(0)
    shuffled = random.permuted(np.tile(counts / counts.sum(), (201, 4, 1)), axis=2).reshape(201, -1)
    ladder = Ladder(read_set("ford-4d12"))
    by_chance = np.median([np.abs(ladder.biases(chances)[0]).max() for chances in shuffled])
    assert rolled["placing"]["worst_bias"] < by_chance / 2

    # The saved set, made as export makes it, has the labels on the faces that were chosen.
    placed = read_set("sets/placed.json")
    made = [relabelled(fd.read_die(die.shape), die.labels).labels for die in placed.physical_dice]
    as_made = read_set([list(map(int, labels)) for labels in made])
    worst = np.abs(24 * by_brute_force(as_made, [counts / counts.sum()] * 4) - 1).max()
    assert worst < by_chance / 2


def test_fair_dice_of_several_sizes_show_no_bias_and_keep_their_labels():
    checked = fd.sets_check("d2+d4+d6", die=["d6", "d4"], tosses=20_000, table="felt")
    assert "biased" not in checked.headline and "Keep the labels" in str(checked)
    assert checked.to_json()["rolled"]["placing"]["players"][2] == [[3, 3, 10, 10]]
    assert (checked.to_frame().eval("low < 0 < high")).all()


@pytest.mark.parametrize(
    ("source", "dice", "message"),
    [
        ("ford-4d12", ["d20"], "carry 12 labels"),
        ("ford-3d6", ["d6", "d8"], "would go on d8"),
        ("abcdefgh" * 6, ["d6"], "at most 1,500,000"),
    ],
)
def test_dice_that_do_not_suit_the_set_are_refused(source, dice, message):
    with pytest.raises(fd.InputError, match=message):
        fd.sets_check(source, die=dice)


@pytest.mark.parametrize("blank", [False, True])
def test_each_player_gets_their_own_die_from_a_plate(blank, tmp_path, monkeypatch):
    """One of them is a brick, and the plate's order is not the players'."""
    monkeypatch.chdir(tmp_path)
    cube, brick = fd.cuboid(16, 16, 16), fd.cuboid(16, 16, 9)
    labels = [[1, 5, 10, 11, 13, 17], [3, 4, 7, 12, 15, 16], [2, 6, 8, 9, 14, 18]]
    if blank:
        fd.plate([cube, cube, brick], "plate.3mf", blank=True)
    else:
        dice = zip((brick, cube, cube), labels[::-1], strict=True)
        fd.plate([relabelled(die, own) for die, own in dice], "plate.3mf")
    rolled = fd.sets_check("ford-3d6", die="plate.3mf", tosses=2000, table="felt").to_json()["rolled"]
    spreads = [np.ptp(rolled["shapes"][shape]["counts"]) for shape in rolled["shape_of"]]
    assert rolled["shape_of"] == ([0, 1, 2] if blank else [2, 1, 0])
    assert max(spreads[:2]) < 200 < spreads[2]


def test_a_toss_and_an_audit_are_judged_by_their_own_counts():
    low, high = fd.audit({1: 300, 4: 100}, labels="1,4"), fd.audit({2: 200, 3: 200}, labels="2,3")
    rolled = fd.sets_check("abba", die=[high, low]).to_json()["rolled"]
    assert [row["bias"] for row in rolled["orderings"]] == pytest.approx(
        [-0.5, 0.5]
    )  # A wins only with its 4
    tossed = fd.toss("d6", 1000, table="felt")
    assert fd.sets_check("ford-3d6", die=tossed).to_json()["rolled"]["shapes"][0]["counts"] == [
        *tossed.tally.counts
    ]
    with pytest.raises(fd.InputError, match="`tosses` does not apply"):
        fd.sets_check("ford-3d6", die=tossed, tosses=5000)


def test_a_set_states_its_rule_in_points_and_how_to_read_each_kind_of_die(tmp_path, rough_prints):
    evens = list(range(2, 38, 2))
    exported = fd.sets_export([[1, 37], evens], tmp_path)
    said = str(exported)
    assert "errors assumed" in exported.headline and len(said.splitlines()) <= 12
    assert "Fair means shown to be within 1.00 point, and playable within 2.50" in said
    assert (
        "A: Read the result beside the top edge" in said
        and "The rest: Read the result on the top face" in said
    )
    assert Counter(exported.dice[1][1].labels) == Counter([*map(str, evens), *["roll again"] * 2])
    assert "arrow" in said
