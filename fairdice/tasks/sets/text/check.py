"""What `sets check` says, as a page's sections."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from fairdice.report import decimals
from fairdice.report.document import Block, Bullets, Document, Facts, Grid, Section
from fairdice.sets.analysis import Analysis
from fairdice.sets.fairness import LEVELS, weakest
from fairdice.sets.labelled import LabelledSet, sizes_text
from fairdice.sets.orderings import Group
from fairdice.sets.sizes import why_impossible

MEANINGS = {
    "permutation": "Permutation-fair: every ordering is equally likely",
    "place": "Place-fair: every player is equally likely in each place, but some orderings are favoured",
    "go-first": "Go-first-fair: every player is equally likely to go first, but not to take the other places",
    "none": "Unfair: the players are not equally likely to go first",
}
_GROUPS = {"any": "Every subset", "smallest": "Taking the smallest dice", "first": "Taking the first dice"}
_MAX_CYCLES = 3


def check_page(analysis: Analysis, every_ordering: bool, command: Sequence[str] = ()) -> Document:
    fairness, dice = analysis.fairness, analysis.set
    whole = fairness.whole
    tied = whole.level == "none" and len(set(whole.first)) == 1
    sections = [
        Section("Fairness", list(_fairness(analysis))),
        Section("Who beats whom", list(_duels(analysis))),
        Section("Every ordering", [_orderings(analysis)] if every_ordering else []),
    ]
    return Document(
        title=f"{dice.name or 'A set'}: {sizes_text(dice.sizes)}" + f" ({dice.credit})" * bool(dice.credit),
        headline=("Not a Go First set: players can tie for first place" if tied else MEANINGS[whole.level])
        + ".",
        grade="fair"
        if fairness.every_subset == "permutation"
        else "biased"
        if whole.level == "none"
        else "undecided",
        figures=[
            ("Whole set", level_text(whole.level)),
            (_GROUPS[dice.use], level_text(fairness.every_subset)),
        ],
        blocks=[section for section in sections if section.blocks],
        command=command,
    )


def ordering_text(analysis: Analysis, order: Group) -> str:
    return " > ".join(analysis.names(order))


def signed_percent(bias: Fraction) -> str:
    return "+" * (bias > 0) + decimals.percent(bias)


def labels_grid(dice: LabelledSet, caption: str = "") -> Grid:
    rows = [
        (player.name, f"d{len(die.labels)}", " ".join(map(str, die.labels)))
        for player in dice.players
        for die in player.dice
    ]
    return Grid(("player", "die", "labels"), rows, caption)


def _fairness(analysis: Analysis) -> Iterator[Block]:
    fairness, dice = analysis.fairness, analysis.set
    whole = fairness.whole
    facts = [
        (
            "Ties",
            f"{_chance(whole.tie)}; rerolling them makes it {level_text(whole.level_if_rerolled)}"
            if whole.tie
            else "none",
        ),
        ("Symmetries", ", ".join(analysis.symmetries) or "none"),
    ]
    if whole.level != "permutation":
        fair = Fraction(1, math.factorial(len(whole.group)))
        odds = f"{whole.worst_probability} instead of {fair}, a bias of {signed_percent(whole.worst_bias)}"
        facts.append(("Worst ordering", f"{ordering_text(analysis, whole.worst_ordering)}: {odds}"))
    yield Facts(facts)
    if remarks := [*dice.notes, *_remarks(analysis)]:
        yield Bullets(remarks)
    if whole.level == "none":
        yield Grid(("player", "goes first"), list(zip(dice.names, map(_chance, whole.first), strict=True)))
    if fairness.every_subset != "permutation" and len(dice.players) > 2:
        yield Grid(
            ("players", "groups", "weakest level", "worst bias", "in the ordering"), list(_by_count(analysis))
        )


def _remarks(analysis: Analysis) -> Iterator[str]:
    fairness, dice = analysis.fairness, analysis.set
    for better in LEVELS[LEVELS.index(fairness.whole.level) + 1 :]:
        if reason := why_impossible(dice.sizes, better):
            yield f"It is impossible for these sizes to be {better}-fair: {reason}."
            break
    if dice.use == "any" and fairness.every_subset == "none":
        allowed = LabelledSet(dice.players, use="smallest").groups()
        level = weakest([group.level for group in fairness.groups if group.group in allowed])
        if level != "none" and len(set(dice.sizes)) > 1:
            yield f"It is {level}-fair if fewer players always take the smallest dice (--use smallest)."


def _by_count(analysis: Analysis) -> Iterator[tuple[object, ...]]:
    for count in range(2, len(analysis.set.players) + 1):
        groups = [group for group in analysis.fairness.groups if len(group.group) == count]
        worst = max(groups, key=lambda group: abs(group.worst_bias))
        where = ordering_text(analysis, worst.worst_ordering) if worst.worst_bias else ""
        yield (
            count,
            len(groups),
            level_text(weakest([g.level for g in groups])),
            signed_percent(worst.worst_bias),
            where,
        )


def _duels(analysis: Analysis) -> Iterator[Block]:
    if all(duel.win == duel.loss for duel in analysis.duels):
        yield "No die beats another."
        return
    if cycles := analysis.cycles:
        circles = [" beats ".join(analysis.names((*cycle, cycle[0]))) for cycle in cycles[:_MAX_CYCLES]]
        yield f"Nontransitive, with {len(cycles):,} cycle{'s' * (len(cycles) > 1)}. The longest:"
        yield Bullets(circles)
    rows = [
        (*analysis.names((duel.first, duel.second)), *map(_chance, (duel.win, duel.draw, duel.loss)))
        for duel in analysis.duels
        if duel.win != duel.loss
    ]
    yield Grid(
        ("die", "against", "wins", "draws", "loses"),
        rows,
        "Other pairs are even." * (len(rows) < len(analysis.duels)),
    )


def _orderings(analysis: Analysis) -> Grid:
    orderings, group = analysis.fairness.orderings, analysis.fairness.whole.group
    rolls, count = orderings.rolls(group), math.factorial(len(group))
    biases = {
        ways: signed_percent(Fraction(ways * count, rolls) - 1) for ways in set(orderings.of(group).tolist())
    }
    rows = [
        (ordering_text(analysis, order), f"{ways:,}", biases[ways]) for order, ways in orderings.items(group)
    ]
    return Grid(("ordering", "rolls", "bias"), rows, f"Out of {rolls:,} rolls.")


def level_text(level: str) -> str:
    return "unfair" if level == "none" else f"{level}-fair"


def _chance(chance: Fraction) -> str:
    return (
        f"{decimals.percent(chance)} ({chance})"
        if 1 < chance.denominator < 10**12
        else decimals.percent(chance)
    )
