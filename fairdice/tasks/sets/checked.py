"""The result of checking one set, and its words."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairdice.readers.sets.saved import write_set
from fairdice.report import decimals
from fairdice.report.document import Block, Bullets, Document, Facts, Grid, Section
from fairdice.report.result import Result
from fairdice.sets.analysis import Analysis
from fairdice.sets.fairness import LEVELS, Fairness, GroupFairness, weakest
from fairdice.sets.labelled import LabelledSet, sizes_text
from fairdice.sets.problem import why_impossible
from fairdice.stats.intervals import Estimate
from fairdice.stats.verdict import Grade, verdict

if TYPE_CHECKING:
    from pandas import DataFrame

_MEANINGS = {
    "permutation": "Permutation-fair: every ordering is equally likely.",
    "place": "Place-fair: every player is equally likely in each place, but some orderings are favoured.",
    "go-first": "Go-first-fair: every player is equally likely to go first, but not in the other places.",
    "none": "Unfair: the players are not equally likely to go first.",
}
_GROUPS = {"any": "Every subset", "smallest": "Taking the smallest dice", "first": "Taking the first dice"}
_CYCLES_SHOWN, _CYCLES_KEPT = 3, 100


@dataclass(frozen=True, eq=False, repr=False)
class CheckedSet(Result):
    """Levels are `permutation`, `place`, `go-first` or `none`, exact, and for ideal dice.

    Where a set has too many orderings to count, whatever needs them is None.
    """

    _analysis: Analysis
    _every_ordering: bool = False
    _files: tuple[Path, ...] = ()

    @property
    def whole_set(self) -> str:
        return self._analysis.whole_set

    @property
    def every_subset(self) -> str | None:
        return self._analysis.every_subset

    @property
    def worst_bias(self) -> Fraction | None:
        """Of the whole set's orderings, on ideal dice."""
        fairness = self._analysis.fairness
        return abs(fairness.whole.worst_bias) if fairness else None

    @property
    def grade(self) -> Grade:
        """Of each player's chance to go first, which is exact, and so is allowed no bias."""
        first = self._analysis.first
        bias = float(max(abs(chance * len(first) - 1) for chance in first))
        return verdict(Estimate(bias, bias, bias), 0).grade

    @property
    def headline(self) -> str:
        return _headline(self._analysis)

    def to_frame(self) -> "DataFrame":
        """A row for each ordering of the whole set."""
        from pandas import DataFrame

        return DataFrame(self._orderings())

    def to_json(self) -> dict[str, Any]:
        analysis, dice = self._analysis, self._analysis.set
        groups = list(map(self._group, analysis.fairness.groups)) if analysis.fairness else [{}]
        whole = ("tie", "level_if_rerolled", "worst_bias", "worst_ordering", "worst_probability")
        duels = [
            {"players": analysis.set.named((d.first, d.second))}
            | {"win": str(d.win), "draw": str(d.draw), "loss": str(d.loss)}
            for d in analysis.duels
        ]
        return {
            "headline": self.headline,
            "grade": self.grade,
            "whole_set": self.whole_set,
            "every_subset": self.every_subset,
            "name": dice.name,
            "names": list(dice.names),
            "sizes": list(dice.sizes),
            "use": dice.use,
            "first": list(map(str, analysis.first)),
            **{key: groups[-1].get(key) for key in whole},
            "subsets": groups[:-1],
            "symmetries": analysis.symmetries,
            "duels": duels,
            "cycles": [analysis.set.named(cycle) for cycle in analysis.cycles[:_CYCLES_KEPT]],
            **({"orderings": self._orderings()} if self._every_ordering else {}),
            "notes": list(dice.notes),
            "files": [str(path) for path in self._files],
        }

    def document(self, full: bool = False) -> Document:
        dice = self._analysis.set
        title = f"{dice.name or 'A set'}: {sizes_text(dice.sizes)}" + f" ({dice.credit})" * bool(dice.credit)
        blocks = self._blocks(full)
        return Document(
            title, self.headline, blocks if full else [title, *blocks, *wrote(*self._files)], self.grade
        )

    def _blocks(self, full: bool) -> list[Block]:
        analysis, dice = self._analysis, self._analysis.set
        levels = Facts(
            [("Whole set", level_text(self.whole_set)), (_GROUPS[dice.use], level_text(self.every_subset))]
        )
        blocks: list[Block] = [levels, *_fairness(analysis), *_duels(analysis)]
        if self._every_ordering and analysis.fairness:
            blocks.append(Section("Every ordering", [_orderings(analysis, analysis.fairness)]))
        return [*blocks, Section("The dice", [labels_grid(dice)])] if full else blocks

    def _save(self, path: Path) -> list[Path]:
        return [write_set(self._analysis.set, path)]

    def _group(self, group: GroupFairness) -> dict[str, Any]:
        return {
            "players": self._analysis.set.named(group.group),
            "level": group.level,
            "tie": str(group.tie),
            "level_if_rerolled": group.level_if_rerolled,
            "first": [str(chance) for chance in group.first],
            "worst_bias": float(abs(group.worst_bias)),
            "worst_ordering": self._analysis.set.named(group.worst_ordering),
            "worst_probability": str(group.worst_probability),
        }

    def _orderings(self) -> list[dict[str, Any]]:
        fairness = self._analysis.fairness
        counts = fairness.orderings.items(fairness.whole.group) if fairness else ()
        return [{"ordering": self._analysis.set.named(order), "count": count} for order, count in counts]


def level_text(level: str | None) -> str:
    return "too many to count" if level is None else "unfair" if level == "none" else f"{level}-fair"


def ordering_text(dice: LabelledSet, order: Iterable[int]) -> str:
    return " > ".join(dice.named(order))


def signed_percent(bias: Fraction) -> str:
    return "+" * (bias > 0) + decimals.percent(bias)


def labels_grid(dice: LabelledSet, caption: str = "") -> Grid:
    rows = [
        (player.name, f"d{len(die.labels)}", " ".join(map(str, die.labels)))
        for player in dice.players
        for die in player.dice
    ]
    return Grid(("player", "die", "labels"), rows, caption)


def wrote(*files: Path | None) -> list[str]:
    return [f"Wrote {file}" for file in files if file]


def _headline(analysis: Analysis) -> str:
    """Dice that beat each other in a circle were made for that, and not to choose who goes first."""
    if analysis.whole_set != "none":
        return _MEANINGS[analysis.whole_set]
    if analysis.cycles and len(ring := analysis.cycles[0]) == len(analysis.set.players):
        wins = {(duel.first, duel.second): duel.win for duel in analysis.duels}
        least, *others = sorted({wins[pair] for pair in zip(ring, (*ring[1:], ring[0]), strict=True)})
        chance = "at least " * bool(others) + _chance(least)
        return f"Nontransitive: each die beats the next in a circle, winning {chance} of the rolls."
    tied = len(set(analysis.first)) == 1
    return "Not a Go First set: players can tie for first place." if tied else _MEANINGS["none"]


def _fairness(analysis: Analysis) -> Iterator[Block]:
    fairness, dice = analysis.fairness, analysis.set
    facts = [("Symmetries", ", ".join(analysis.symmetries) or "none")]
    if fairness:
        whole = fairness.whole
        rerolled = f"{_chance(whole.tie)}; rerolling them makes it {level_text(whole.level_if_rerolled)}"
        facts.append(("Ties", rerolled if whole.tie else "none"))
        if whole.level != "permutation":
            odds = f"{whole.worst_probability} instead of 1/{math.factorial(len(whole.group))}"
            worst = f"{ordering_text(dice, whole.worst_ordering)}, with {odds}"
            facts.append(("Worst ordering", f"{worst}, a bias of {signed_percent(whole.worst_bias)}"))
    yield Facts(facts)
    yield Bullets([*dice.notes, *_remarks(analysis)])
    if analysis.whole_set == "none":
        yield Grid(("player", "goes first"), list(zip(dice.names, map(_chance, analysis.first), strict=True)))
    if fairness and fairness.every_subset != "permutation" and len(dice.players) > 2:
        header = ("players", "groups", "weakest level", "worst bias", "in the ordering")
        yield Grid(header, [_of_count(dice, fairness, count) for count in range(2, len(dice.players) + 1)])


def _remarks(analysis: Analysis) -> Iterator[str]:
    fairness, dice = analysis.fairness, analysis.set
    for better in LEVELS[LEVELS.index(analysis.whole_set) + 1 :]:
        if reason := why_impossible(dice.sizes, better):
            yield f"It is impossible for these sizes to be {better}-fair: {reason}."
            break
    if not fairness:
        yield "The set is too large for its orderings to be counted, so only its places and its pairs are."
    elif dice.use == "any" and fairness.every_subset == "none":
        allowed = LabelledSet(dice.players, use="smallest").groups()
        level = weakest([group.level for group in fairness.groups if group.group in allowed])
        if level != "none" and len(set(dice.sizes)) > 1:
            yield f"It is {level}-fair if fewer players always take the smallest dice (--use smallest)."


def _of_count(dice: LabelledSet, fairness: Fairness, count: int) -> tuple[object, ...]:
    groups = [group for group in fairness.groups if len(group.group) == count]
    worst = max(groups, key=lambda group: abs(group.worst_bias))
    where = ordering_text(dice, worst.worst_ordering) if worst.worst_bias else ""
    level = level_text(weakest([group.level for group in groups]))
    return count, len(groups), level, signed_percent(worst.worst_bias), where


def _duels(analysis: Analysis) -> Iterator[Block]:
    if not (uneven := analysis.uneven):
        yield "No die beats another."
        return
    circles = [" beats ".join(analysis.set.named((*c, c[0]))) for c in analysis.cycles[:_CYCLES_SHOWN]]
    rows = [
        (*analysis.set.named((duel.first, duel.second)), *map(_chance, (duel.win, duel.draw, duel.loss)))
        for duel in uneven
    ]
    even = "Other pairs are even." * (len(uneven) < len(analysis.duels))
    grid = Grid(("die", "against", "wins", "draws", "loses"), rows, even)
    yield Section("Who beats whom", ["The longest circles found:" * bool(circles), Bullets(circles), grid])


def _orderings(analysis: Analysis, fairness: Fairness) -> Grid:
    orderings, group = fairness.orderings, fairness.whole.group
    rolls, count = orderings.rolls(group), math.factorial(len(group))
    biases = {n: signed_percent(Fraction(n * count, rolls) - 1) for n in set(orderings.of(group).tolist())}
    rows = [(ordering_text(analysis.set, order), f"{n:,}", biases[n]) for order, n in orderings.items(group)]
    return Grid(("ordering", "rolls", "bias"), rows, f"Out of {rolls:,} rolls.")


def _chance(chance: Fraction) -> str:
    return decimals.percent(chance) + f" ({chance})" * (1 < chance.denominator < 10**12)
