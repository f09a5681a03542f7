"""The simulated half of `sets check`: toss the shapes, then weigh the set by what came up."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from fairdice.errors import InputError
from fairdice.files import write_atomically
from fairdice.readers.dice.saved import die_to_json
from fairdice.readers.dice.text import read_dice
from fairdice.readers.sets.saved import write_set
from fairdice.report.decimals import with_interval
from fairdice.report.document import Block, Facts, Grid, IntervalRow, Intervals, Section
from fairdice.runs.job import Batch
from fairdice.sets.labelled import LabelledDie, LabelledSet, sizes_text
from fairdice.sets.making import outcomes
from fairdice.sets.orderings import Group
from fairdice.sets.placing import RANDOM_PLACINGS, Rolled, judge
from fairdice.sets.weighted import Ladder, Sample, worst_of
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import Die
from fairdice.shapes.symmetry import face_classes
from fairdice.stats.intervals import Estimate
from fairdice.stats.tally import Tally, pool
from fairdice.stats.verdict import Grade, verdict
from fairdice.tasks.options.limits import checked_tosses
from fairdice.tasks.options.shared import Reading
from fairdice.tasks.options.simulation import Simulation
from fairdice.tasks.sets.checked import labels_grid, ordering_text
from fairdice.tasks.sets.request import CheckRequest

_DEFAULT_TOSSES = {"fast": 2_000_000, "bullet": 20_000}
_MIN_TOSSES = 1000
_MAX_BIAS = 0.02  # of an ordering, for the order of play to be called fair
_MAX_DRAWN, _MAX_TABLED = 24, 6
_SAID = {
    "fair": f"the order of play is fair within {_MAX_BIAS:.0%}",
    "biased": "the order of play is biased",
    "undecided": f"more tosses would tell if the order of play is fair within {_MAX_BIAS:.0%}",
}


@dataclass(frozen=True, eq=False)
class TossedSet:
    rolled: Rolled
    shapes: list[Die]
    names: list[str]  # as typed
    shape_of: list[int]  # by physical die
    tallies: list[Tally]
    simulation: Simulation

    @property
    def grade(self) -> Grade:
        return verdict(
            worst_of(self.rolled.listed), _MAX_BIAS, doubts=[die.doubt for die in self.shapes]
        ).grade

    @property
    def headline(self) -> str:
        worst = with_interval(worst_of(self.rolled.listed))
        return f"On these dice {_SAID[self.grade]}: its worst bias is {worst}."

    def sections(self, full: bool, every_ordering: bool) -> list[Section]:
        rolled, dice = self.rolled, self.rolled.set
        most = None if every_ordering else _MAX_DRAWN if full else _MAX_TABLED
        owners = [player.name for player in dice.players for _ in player.dice]
        facts = []
        for shape, (name, die, tally) in enumerate(zip(self.names, self.shapes, self.tallies, strict=True)):
            users = dict.fromkeys(
                owner for owner, own in zip(owners, self.shape_of, strict=True) if own == shape
            )
            counted = (
                f"{name}, tossed {tally.tosses:,} times ({tally.tosses - tally.settled:,} gave no face)."
            )
            facts.append(
                (f"Die of {', '.join(users)}", " ".join([counted, *filter(None, [die.doubt]), *die.notes]))
            )
        tossed: list[Block] = [Facts([*facts, *self.simulation.facts()]), _biases(dice, rolled.listed, most)]
        if rolled.subsets:
            rows = [
                (", ".join(dice.names[p] for p in group), with_interval(w))
                for group, w in rolled.subsets.items()
            ]
            tossed.append(Grid(("subset", "worst bias"), rows))
        placing: list[Block] = [_placing_text(rolled), labels_grid(dice, _HOW_TO_PLACE)]
        if rolled.moved and (full or every_ordering):
            placing.append(_biases(dice, rolled.placed, most))
        return [Section("As the dice roll", tossed), Section("Where to put the labels", placing)]

    def to_json(self) -> dict[str, Any]:
        rolled, names = self.rolled, self.rolled.set.names
        return {
            **_worst(worst_of(rolled.listed)),
            "orderings": [
                {
                    "ordering": [names[p] for p in order],
                    "bias": bias.value,
                    "low": bias.low,
                    "high": bias.high,
                }
                for order, bias in rolled.listed.items()
            ],
            "subsets": [
                {"players": [names[p] for p in group], **_worst(w)} for group, w in rolled.subsets.items()
            ],
            "placing": {
                "players": [[list(die.labels) for die in player.dice] for player in rolled.set.players],
                **_worst(worst_of(rolled.placed)),
                "median_random_bias": rolled.median_random,
            },
            "shapes": [
                {
                    "die": name,
                    "labels": list(die.labels),
                    "normals": (die.normals + 0.0).tolist(),
                    "counts": list(tally.counts),
                    "tosses": tally.tosses,
                }
                for name, die, tally in zip(self.names, self.shapes, self.tallies, strict=True)
            ],
            "shape_of": self.shape_of,
            **self.simulation.to_json(),
        }

    def save(self, path: Path) -> list[Path]:
        """The placed set and, beside it, each shape as a saved die, so that export makes what was tossed."""
        saved = [
            write_atomically(path.with_name(f"{path.stem}.die{number}.json"), die_to_json(die))
            for number, die in enumerate(self.shapes, start=1)
        ]
        dice = zip(self.rolled.set.physical_dice, self.shape_of, strict=True)
        placed = self.rolled.set.with_dice(replace(die, shape=saved[shape].name) for die, shape in dice)
        return [write_set(placed, path), *saved]


_HOW_TO_PLACE = (
    "Each die's labels replace its own numbers in order: the first goes where it has its lowest. "
    "--out FILE.json saves this for `fairdice sets export`."
)


def _worst(worst: Estimate) -> dict[str, Any]:
    return {"worst_bias": worst.value, "worst_bias_interval": [worst.low, worst.high]}


def _biases(dice: LabelledSet, biases: dict[Group, Estimate], most: int | None) -> Intervals:
    orders = sorted(biases, key=lambda order: -abs(biases[order].value))[:most]
    some = f"The {len(orders)} most biased of {len(biases):,} orderings. " * (len(orders) < len(biases))
    rows = [IntervalRow(ordering_text(dice, order), biases[order], 0.0) for order in orders]
    return Intervals(rows, f"{some}The 95% intervals hold all at once.", signed=True)


def _placing_text(rolled: Rolled) -> str:
    if not rolled.moved:
        return "Keep the labels as listed: these tosses show no better placing."
    placed = worst_of(rolled.placed)
    unsure = " It is not surely better than the labels as listed. More --tosses would tell."
    return (
        f"This placing's worst bias is {with_interval(placed)}, on tosses that took no part in choosing it. "
        f"On them, the median of {RANDOM_PLACINGS} random placings has {100 * rolled.median_random:.3g}%."
    ) + unsure * (placed.high >= worst_of(rolled.listed).low)


def toss_set(dice: LabelledSet, request: CheckRequest) -> TossedSet:
    simulation = Simulation.of(request)
    count = checked_tosses(request.tosses, _DEFAULT_TOSSES[simulation.engine], _MIN_TOSSES)
    if request.out is not None and Path(request.out).suffix.lower() != ".json":
        raise InputError(f"Only JSON keeps a placing's shapes. End the name of {request.out} in .json.")
    shapes, names, given = _read_shapes(request)
    shape_of = _by_engraving(dice, shapes)
    if shape_of:  # each face is a result of its own, and keeps the label that it has
        dice = dice.with_dice(LabelledDie(tuple(map(int, shapes[shape].labels))) for shape in shape_of)
        shapes = [
            replace(die.relabelled([str(n + 1) for n in range(len(die.faces))]), weights=None)
            for die in shapes
        ]
    else:
        shape_of = _by_size(dice, given, shapes, names)
        dice = dice.with_dice(
            LabelledDie(tuple(np.repeat(die.labels, len(shapes[shape].target) // len(die.labels)).tolist()))
            for die, shape in zip(dice.physical_dice, shape_of, strict=True)
        )
    Ladder.of(dice)  # refuses a set that is too large, before any tossing
    # Shapes get seeds of their own, as the intervals take their errors to be independent.
    jobs = [simulation.job(die).reseeded("set", number) for number, die in enumerate(shapes)]
    halves = ((count // 2, 0), (count - count // 2, count // 2))
    with simulation.runner() as runner:
        tallies = runner.toss([Batch(job, *half) for half in halves for job in jobs])
    first, second = tallies[: len(jobs)], tallies[len(jobs) :]
    totals = [a + b for a, b in zip(first, second, strict=True)]

    def sample(counts: Iterable[Sequence[float]]) -> Sample:
        return Sample([_by_result(*tossed) for tossed in zip(shapes, names, counts, strict=True)], shape_of)

    choosing = sample(map(_smoothed, shapes, first))
    judging, both = (sample(tally.counts for tally in some) for some in (second, totals))
    rolled = judge(dice, choosing, judging, both, simulation.seed)
    return TossedSet(rolled, shapes, names, shape_of, totals, simulation)


def _read_shapes(request: CheckRequest) -> tuple[list[Die], list[str], list[int]]:
    """The distinct shapes, their names, and their numbers in the order given. A plate gives all its dice."""
    sources: Any = request.die if isinstance(request.die, list | tuple) else [request.die]
    shapes: list[Die] = []
    names, numbers = list[str](), {}
    for source in dict.fromkeys(sources):
        held = read_dice(source, **request.given(Reading))
        name = describe(source) if isinstance(source, Die) else os.fspath(source)
        names += [name] if len(held) == 1 else [f"die {n + 1} of {name}" for n in range(len(held))]
        numbers[source] = range(len(shapes), len(shapes) + len(held))
        shapes += held
    return shapes, names, [number for source in sources for number in numbers[source]]


def _by_engraving(dice: LabelledSet, shapes: list[Die]) -> list[int]:
    """Each physical die's shape, if the shapes are engraved with just the set's labels; otherwise none."""

    def shares(labels: Sequence[object]) -> dict[str, float]:
        return {label: count / len(labels) for label, count in Counter(map(str, labels)).items()}

    left = {at: shares(die.labels) for at, die in enumerate(shapes) if die.is_mesh or die.lettering}
    shape_of = []
    for die in dice.physical_dice:
        shape_of += [at for at in left if at not in shape_of and left[at] == shares(die.labels)][:1]
    return shape_of if len(shape_of) == len(shapes) == len(dice.physical_dice) else []


def _by_size(dice: LabelledSet, given: list[int], shapes: list[Die], names: list[str]) -> list[int]:
    """Each physical die's shape: in order if there is one for each, and otherwise by size."""
    faces = [len(shape.target) for shape in shapes]
    sizes = [len(die.labels) for die in dice.physical_dice]
    if len(given) == len(sizes) and not any(
        faces[shape] % size for shape, size in zip(given, sizes, strict=True)
    ):
        return given
    remedy = f"Give one --die for each size in {sizes_text(sizes)}, or one for each die in order."
    shape_of = []
    for size in sizes:
        if not (fitting := [shape for shape in given if faces[shape] % size == 0]):
            raise InputError(
                f"No --die can carry {size} labels: they have {', '.join(map(str, faces))} results. {remedy}"
            )
        shape_of.append(min(fitting, key=faces.__getitem__))
    for unused in set(given) - set(shape_of):
        raise InputError(f"No die of the set would go on {names[unused]}. {remedy}")
    return shape_of


def _by_result(die: Die, name: str, by_face: Sequence[float]) -> np.ndarray:
    counts = np.array([*pool(die.labels, by_face, outcomes(die)).values()], dtype=float)
    if not counts.any():
        raise InputError(f"{name} never came to rest on a face. Try another table, or check the shape.")
    return counts


def _smoothed(die: Die, tally: Tally) -> list[float]:
    """Faces alike by symmetry share their mean count, which leaves less noise for a placing to fit."""
    counts = np.array(tally.counts, dtype=float)
    for alike in map(list, face_classes(die)):
        counts[alike] = counts[alike].mean()
    return counts.tolist()
