"""A set as it will be printed: the shapes and placing at which its errors cancel, and who then goes first."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fairdice.errors import InputError
from fairdice.printing.lettering import Lettering
from fairdice.printing.plating.piece import Setup
from fairdice.readers.dice.text import read_die
from fairdice.report.document import Block, IntervalRow, Intervals
from fairdice.report.grades import grade_rule, printed_line
from fairdice.runs.conditions import Everyday
from fairdice.runs.measure import Plan
from fairdice.runs.printed import AsPrinted, as_printed
from fairdice.runs.runner import Runner
from fairdice.sets.fairness import level_by_places, sole_wins
from fairdice.sets.labelled import LabelledSet
from fairdice.sets.making import outcomes, relabelled, with_shape
from fairdice.sets.placing import placed, steadiest_placing
from fairdice.sets.weighted import MAX_ORDER_BIAS, Ladder
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.limits import MAX_PLANED_FACES
from fairdice.shapes.size import size_of
from fairdice.stats.intervals import Estimate
from fairdice.stats.verdict import USUAL_MAX_BIAS, Grade, Verdict, shop_bias, verdict
from fairdice.tasks.export.finish import resized
from fairdice.tasks.options.lettering import apply
from fairdice.tasks.options.shared import Filling
from fairdice.tasks.options.style import Styling

_AIM = 0.01  # of a player's fair chance: a quarter of a point among four
_LARGER_MM = 28  # across the ball round a die: a larger one feels the same errors less
_CONES = (12, 20, 24)  # faces that a bipyramid has too, all at one slope on the bed
_WORTH_IT = 0.9  # short of the aim, each less usual choice must cut the bias to this share
_MAX_ORDERED = 5  # players; with more, only going first is weighed


@dataclass(frozen=True, eq=False)
class GoingFirst:
    """Each player's chance of the highest roll, over a range of prints and everyday tables."""

    names: Sequence[str]
    ideal: Floats  # (players,)
    strays: Floats  # (prints, players), from those
    orderings: Floats  # (prints, orderings): each one's stray, over 1/n!. Empty if there are too many.
    worst_die: AsPrinted

    @property
    def stray_95(self) -> Estimate:
        """What every player stays within on 19 in 20 prints. It is as unsure as one die's figure is."""
        value, die = _percentile(self.strays), self.worst_die.bias_95
        return Estimate(*(value * each / (die.value or 1) for each in astuple(die)))

    @property
    def verdict(self) -> Verdict:
        """On the players' chances or, in a set that is not made for going first, on its worst die."""
        if not self._is_even:
            return verdict(
                self.worst_die.bias_95,
                USUAL_MAX_BIAS,
                playable=shop_bias(len(self.worst_die.prints.pose.die.target)),
            )
        bias = Estimate(*(len(self.names) * each for each in astuple(self.stray_95)))
        return verdict(bias, MAX_ORDER_BIAS, playable=shop_bias(len(self.names)))

    @property
    def grade(self) -> Grade:
        return self.verdict.grade

    @property
    def headline(self) -> str:
        if not self._is_even:
            return printed_line(self.verdict, self.worst_die)
        within = f"within {100 * self.stray_95.value:.2f} point of {100 * self.ideal[0]:.3g}%"
        return f"{self.grade.title()} as printed: on {self.worst_die.where}, each player goes first {within}."

    def blocks(self, full: bool = False) -> list[Block]:
        rows = list(map(IntervalRow, self.names, self._chances, self.ideal.tolist()))
        ranges = ", ".join(f"{row.label} {row.estimate.low:.2%} to {row.estimate.high:.2%}" for row in rows)
        caption = "Each one's own chance of the highest roll, on 19 in 20 prints"
        stray = (
            f"The figure may be from {100 * self.stray_95.low:.2f} to {100 * self.stray_95.high:.2f} point."
        )
        stray += f" One die alone is up to {self.worst_die.bias_95.value:.1%} off"
        stray += f", and an order of play {_percentile(self.orderings):.1%}." if self.orderings.size else "."
        return [
            Intervals(rows, f"{caption}.") if full else f"{caption}: {ranges}.",
            stray * self._is_even,
            grade_rule(self.verdict) * full,
            "The printer's errors are assumed. Print every die on the same one, so that they cancel.",
        ]

    def to_json(self) -> dict[str, Any]:
        stray = self.stray_95
        first = [
            {"player": name, "p": chance.value, "low": chance.low, "high": chance.high}
            for name, chance in zip(self.names, self._chances, strict=True)
        ]
        return {
            "first": first,
            "first_stray_95": stray.value,
            "first_stray_95_interval": [stray.low, stray.high],
            "ordering_bias_95": _percentile(self.orderings) if self.orderings.size else None,
        }

    @property
    def _is_even(self) -> bool:
        return np.allclose(self.ideal, 1 / len(self.names))

    @property
    def _chances(self) -> list[Estimate]:
        levels = (self.ideal + np.quantile(self.strays, [0.5, 0.025, 0.975], axis=0)).clip(0, 1)
        return [Estimate(*each) for each in levels.T.tolist()]


@dataclass(frozen=True, eq=False)
class Kit:
    """A set's blanks. Its labels are in the order of each shape's own results."""

    set: LabelledSet
    shapes: Sequence[Die]  # by physical die, as are `prints`
    prints: Sequence[AsPrinted]
    lettering: Lettering

    @property
    def blanks(self) -> list[tuple[str, Die]]:
        """Each die's player, and the die with its labels."""
        players = [player.name for player in self.set.players for _ in player.dice]
        labels = (die.labels for die in self.set.physical_dice)
        return list(zip(players, map(relabelled, self.shapes, labels), strict=True))

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.set.notes, *[f"Credit for the set: {self.set.credit}."] * bool(self.set.credit))

    def going_first(self, finished: Sequence[Die] = ()) -> GoingFirst:
        """For the `finished` dice, or else the blanks, on prints that had no part in the placing."""
        errors, players = self._errors(finished or self.shapes, 1), len(self.set.players)
        strays = np.hstack(errors) @ np.hstack(self._slopes).T
        ideal = np.array([wins / math.prod(self.set.sizes) for wins in sole_wins(self.set.dice)])
        orderings = strays[:, players:] * math.factorial(players) / _ordering_scale(players)
        worst = max(self.prints, key=lambda each: each.bias_95.value)
        return GoingFirst(self.set.names, ideal, strays[:, :players] / players, orderings, worst)

    def best_placed(self) -> "Kit":
        placing = steadiest_placing(self._slopes, self._errors(self.shapes, 0), seed=0)
        return replace(self, set=placed(self.set, placing))

    @cached_property
    def _slopes(self) -> list[Floats]:
        """For each die: of every player's bias in going first, and then of every ordering's, scaled down."""
        ladder, players = Ladder.of(self.set), len(self.set.players)
        even = [np.full(len(die.labels), 1 / len(die.labels)) for die in self.set.physical_dice]
        events = [(ladder.first_gradients(even), float(players))]
        if players <= _MAX_ORDERED:
            events.append((ladder.gradients(even, tuple(range(players))), _ordering_scale(players)))
        return [np.vstack([scale * slopes[die] for slopes, scale in events]) for die in range(len(even))]

    def _errors(self, dice: Sequence[Die], batch: int) -> list[Floats]:
        """For each die (prints, results): how far each chance is from even. Each batch has its own luck."""
        errors = []
        for number, (shape, printed, die) in enumerate(zip(self.shapes, self.prints, dice, strict=True)):
            faces = printed.face_probabilities(batch * len(dice) + number, die.mass)
            results = faces @ (np.array(shape.labels)[:, None] == outcomes(shape))
            own = results / results.sum(axis=1, keepdims=True) - 1 / results.shape[1]
            # Like dice share whatever the model has wrong of their printer, so no placing may count on it.
            wrong = np.random.default_rng([batch, own.shape[1]]).standard_normal(own.shape)
            errors.append(own + printed.model_error * own.std() * (wrong - wrong.mean(axis=1, keepdims=True)))
        return errors


def kit_for(dice: LabelledSet, request: Any, setup: Setup) -> Kit:
    """The most usual dice that meet the aim as printed, or else the best. `request` is a plate's or a set's.

    The labels stay where they are if the set or the request places them, or it is no Go First set.
    """
    shaped = any(die.shape for die in dice.physical_dice)
    if shaped:
        request.refuse("numbering", "mirror", because="this set says which face each label goes on")
    is_free = not (shaped or request.given("numbering", "mirror")) and level_by_places(dice) != "none"
    dice = dice.with_dice(map(with_shape, dice.physical_dice))
    if (most := max(len(die.labels) for die in dice.physical_dice)) > MAX_PLANED_FACES:
        raise InputError(
            f"The set needs a solid of {most:,} faces, but the limit is {MAX_PLANED_FACES}. "
            "`fairdice sets build --makeable` gives smaller dice that are added."
        )
    plan, kits, prints = Plan(Everyday()), list[tuple[float, Kit]](), dict[Die, AsPrinted]()
    with Runner(request.workers, request.scheduler, request.progress) as runner:
        for shapes in _choices(dice, request):
            lettering = _lettering(dice, shapes[0], request)
            for shape in (shape for shape in shapes if shape not in prints):
                prints[shape] = as_printed(runner, plan, shape, setup.printer, setup.pose_of(shape))
            kit = Kit(dice, shapes, [prints[shape] for shape in shapes], lettering)
            if not is_free:
                return kit
            kit = kit.best_placed()
            if kit.going_first().stray_95.value * len(dice.players) <= _AIM:
                return kit
            # What a placing gains varies much from fit to fit, so the dice themselves are compared.
            kits.append((max(each.bias_95.value for each in kit.prints) / _WORTH_IT ** len(kits), kit))
    return min(kits, key=lambda pair: pair[0])[1]


def _choices(dice: LabelledSet, request: Any) -> Iterator[list[Die]]:
    """Each physical die's shape: the usual ones, then larger ones, and then bipyramids of the usual size."""
    texts = [str(die.shape) for die in dice.physical_dice]

    def made(text: str, size: float | None) -> Die:
        shape, _ = apply(read_die(text, **request.given(Filling)), **request.given("numbering", "mirror"))
        return resized(shape, size)

    usual = {text: made(text, request.size) for text in dict.fromkeys(texts)}
    yield [usual[text] for text in texts]
    if any(len(die.faces) > max(_CONES) for die in usual.values()):  # those are large, and limit the set
        return
    growth = {
        text: _LARGER_MM / (2 * np.linalg.norm(die.hull.corners, axis=1).max()) for text, die in usual.items()
    }
    if request.size is None and (small := [text for text in usual if growth[text] > 1.1]):
        larger = {text: made(text, math.floor(growth[text] * size_of(usual[text]))) for text in small}
        yield [(usual | larger)[text] for text in texts]
    if round_ := {text: shape for text, shape in usual.items() if len(shape.faces) in _CONES}:
        usual |= {text: made(f"bipyramid:faces={len(s.faces)}", size_of(s)) for text, s in round_.items()}
        yield [usual[text] for text in texts]


def _lettering(dice: LabelledSet, shape: Die, request: Any) -> Lettering:
    style = {n: v for n, v in request.given(Styling, "printer").items() if n not in ("numbering", "mirror")}
    lettering = apply(shape, **style)[1] or Lettering()
    # One player's 6 must not pass for another's 9.
    confusable = {6, 9} <= {label for die in dice.physical_dice for label in die.labels}
    return replace(lettering, mark=lettering.mark or ("dot" if confusable else None))


def _ordering_scale(players: int) -> float:
    """Going first matters most, but placing for that alone doubles the orderings' biases."""
    return math.sqrt(math.factorial(players)) / 2


def _percentile(strays: Floats) -> float:
    return float(np.quantile(np.abs(strays).max(axis=1), 0.95))
