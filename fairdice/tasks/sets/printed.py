"""A set as it will be printed: the placing at which its errors cancel, and who then goes first."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fairdice.printing.lettering import Lettering
from fairdice.report.decimals import estimate_parts
from fairdice.report.document import Block, IntervalRow, Intervals
from fairdice.report.grades import as_printed_on, badness, grade_rule, printed_line
from fairdice.runs.printed import AsPrinted
from fairdice.sets.fairness import first_chances
from fairdice.sets.labelled import LabelledSet
from fairdice.sets.making import outcomes, relabelled
from fairdice.sets.weighted import MAX_ORDER_BIAS, Ladder, best_placing, placed
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.stats.intervals import Estimate
from fairdice.stats.verdict import USUAL_MAX_BIAS, Grade, Verdict, shop_bias, verdict

_MAX_ORDERED = 5  # players; with more, only going first is weighed


@dataclass(frozen=True, eq=False)
class GoingFirst:
    """Each player's chance of the highest roll, over a range of prints and everyday tables."""

    title: str  # of the set
    names: Sequence[str]
    ideal: Floats  # (players,)
    strays: Floats  # (prints, players), from those
    ordering_bias_95: float | None  # None if there are too many orderings
    dice: Sequence[tuple[str, AsPrinted]]  # each alone, with its player

    @property
    def is_even(self) -> bool:
        """Whether the set is made for going first. If not, it is graded by its dice."""
        return np.allclose(self.ideal, 1 / len(self.names))

    @property
    def worst_die(self) -> AsPrinted:
        return self._worst[1]

    @property
    def stray_95(self) -> Estimate:
        """What every player stays within on 19 in 20 prints. It is as unsure as one die's figure is."""
        value, die = _percentile(self.strays), self.worst_die.bias_95
        return Estimate(*(value * each / (die.value or 1) for each in astuple(die)))

    @property
    def verdict(self) -> Verdict:
        if not self.is_even:
            return _alone(self.worst_die)
        bias = Estimate(*(len(self.names) * each for each in astuple(self.stray_95)))
        return verdict(bias, MAX_ORDER_BIAS, playable=shop_bias(len(self.names)))

    @property
    def grade(self) -> Grade:
        return self.verdict.grade

    @property
    def headline(self) -> str:
        if not self.is_even:
            tables = f"everyday tables, for its lowest-graded die ({self._worst[0]})"
            return printed_line(self.verdict, self.worst_die, tables)
        grade = f"{self.grade.title()} {as_printed_on(self.worst_die)}"
        return f"{grade}: on 19 in 20 prints, each player goes first {self._within}."

    @property
    def summary(self) -> str:
        """For a plate that holds other dice too."""
        fair = self._points(self.verdict.max_bias)
        return (
            f"{self.title} is {self.grade}, with each player {self._within} (fair means within {fair} point)."
        )

    def chances(self, full: bool) -> Block:
        ranges = ", ".join(f"{row.label} {estimate_parts(row.estimate)[1]}" for row in self._chances)
        caption = "Each one's own chance of the highest roll, on 19 in 20 prints"
        return Intervals(self._chances, f"{caption}.") if full else f"{caption}: {ranges}."

    def blocks(self, full: bool = False) -> list[Block]:
        chances, stray = self.chances(full), self.stray_95
        if not self.is_even:
            return [chances, grade_rule(self.verdict)]
        orders = f", and an order of play {self.ordering_bias_95:.1%}" if self.ordering_bias_95 else ""
        figures = f"The figure may be from {100 * stray.low:.2f} to {100 * stray.high:.2f} point. "
        figures += f"One die alone is up to {self.worst_die.bias_95.value:.1%} off{orders}."
        fair, playable = map(self._points, (self.verdict.max_bias, self.verdict.playable))
        rule = f"Fair means shown to be within {fair} point, and playable within {playable}, as when a "
        rule += "typical shop's die picks the player."
        return [chances, figures, rule, "Print every die on one printer, so that its errors cancel."]

    def to_json(self) -> dict[str, Any]:
        value, *interval = astuple(self.stray_95)
        keys = ("player", "p", "low", "high")
        return {
            "first": [dict(zip(keys, (r.label, *astuple(r.estimate)), strict=True)) for r in self._chances],
            "first_stray_95": value,
            "first_stray_95_interval": interval,
            "ordering_bias_95": self.ordering_bias_95,
        }

    def _points(self, bias: float) -> str:
        """A bias of a player's chance, in percentage points."""
        return f"{100 * bias / len(self.names):.2f}"

    @property
    def _within(self) -> str:
        return f"within {100 * self.stray_95.value:.2f} point of {100 * self.ideal[0]:.3g}%"

    @property
    def _worst(self) -> tuple[str, AsPrinted]:
        if self.is_even:
            return max(self.dice, key=lambda each: each[1].bias_95.value)
        return max(self.dice, key=lambda each: badness(_alone(each[1])))

    @property
    def _chances(self) -> list[IntervalRow]:
        levels = (self.ideal + np.quantile(self.strays, [0.5, 0.025, 0.975], axis=0)).clip(0, 1)
        return list(map(IntervalRow, self.names, map(Estimate, *levels.tolist()), self.ideal.tolist()))


@dataclass(frozen=True, eq=False)
class Kit:
    """A set's blanks. Its labels are in the order of each shape's own results."""

    set: LabelledSet
    shapes: Sequence[Die]  # by physical die, as are `prints`
    prints: Sequence[AsPrinted]
    lettering: Lettering | None

    @property
    def title(self) -> str:
        return self.set.name or "set"

    @property
    def blanks(self) -> list[tuple[str, Die]]:
        """Each die's player, and the die with its labels."""
        shapes = iter(self.shapes)
        return [(p.name, relabelled(next(shapes), die.labels)) for p in self.set.players for die in p.dice]

    @property
    def notes(self) -> tuple[str, ...]:
        return (
            *self.set.notes,
            *[f"Credit for {self.set.name or 'the set'}: {self.set.credit}."] * bool(self.set.credit),
        )

    def going_first(self, dice: Sequence[Die]) -> GoingFirst:
        """For these finished dice, on prints that had no part in the placing."""
        errors, (first, orderings) = self._errors(dice, 1), self._slopes
        ideal = np.array(first_chances(self.set.dice), float)
        ordering_bias = _percentile(errors @ orderings.T) if len(orderings) else None
        alone = [(player, own) for (player, _), own in zip(self.blanks, self.prints, strict=True)]
        return GoingFirst(self.title, self.set.names, ideal, errors @ first.T, ordering_bias, alone)

    def best_placed(self) -> "Kit":
        # Only the errors' second moments count, and a few patterns have the same ones as all the prints.
        patterns = np.asarray(np.linalg.qr(self._errors(self.shapes, 0), mode="r")).T
        first, orderings = self._slopes
        # Going first matters most, but placing for that alone doubles the orderings' biases.
        slopes = np.vstack([len(first) * first, orderings / math.sqrt(4 * len(orderings) or 1)])
        placing = best_placing(self.set, patterns, lambda at: (slopes @ patterns[at], slopes))
        return replace(self, set=placed(self.set, placing))

    @cached_property
    def _slopes(self) -> tuple[Floats, Floats]:
        """In each label's chance: of every player's chance to go first, and of every ordering's bias."""
        even = np.array([1 / len(die.labels) for die in self.set.physical_dice for _ in die.labels])
        first = (ladder := Ladder(self.set)).first_slopes(even)
        return first, ladder.biases(even)[1] if len(first) <= _MAX_ORDERED else first[:0]

    def _errors(self, dice: Sequence[Die], batch: int) -> Floats:
        """(prints, results of every die): how far each chance is from even. Each batch has its own luck."""
        errors = []
        for number, (shape, printed, die) in enumerate(zip(self.shapes, self.prints, dice, strict=True)):
            faces = printed.face_probabilities(2 * number + batch, die.mass, slice(batch, None, 2))
            # The model errs too: on each face alone, and alike on a plate's faces of one slope.
            slopes = np.unique((shape.normals @ printed.prints.pose.down).round(3), return_inverse=True)[1]
            wrong = np.random.default_rng([batch, number, 1]).standard_normal(faces.shape)
            wrong += np.random.default_rng(batch).standard_normal(faces.shape)[:, slopes]
            faces = faces + printed.model_error * faces.std() * wrong
            results = faces @ (np.array(shape.labels)[:, None] == outcomes(shape))
            errors.append(results / results.sum(axis=1, keepdims=True) - 1 / results.shape[1])
        return np.hstack(errors)


def _alone(die: AsPrinted) -> Verdict:
    return verdict(die.bias_95, USUAL_MAX_BIAS, playable=shop_bias(len(die.prints.pose.die.target)))


def _percentile(strays: Floats) -> float:
    return float(np.quantile(np.abs(strays).max(axis=1), 0.95))
