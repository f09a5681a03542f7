"""The simulated half of `sets check`: toss the shapes, then weigh the set by what came up."""

import os
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fairdice.errors import InputError
from fairdice.files import write_atomically
from fairdice.readers.dice.saved import die_to_json
from fairdice.readers.dice.text import read_dice
from fairdice.readers.sets.saved import write_set
from fairdice.report.decimals import with_interval
from fairdice.report.document import Block, Facts, Grid, IntervalRow, Intervals, Section
from fairdice.runs.measure import Plan, measure
from fairdice.sets.analysis import Analysis
from fairdice.sets.labelled import LabelledDie, LabelledSet, sizes_text
from fairdice.sets.making import outcomes
from fairdice.sets.orderings import Group
from fairdice.sets.placing import RANDOM_PLACINGS, Rolled, judge
from fairdice.sets.weighted import MAX_ORDER_BIAS, Sample, check_work, worst_of
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import ROLL_AGAIN, Die
from fairdice.shapes.labels import rising
from fairdice.shapes.symmetry import face_classes
from fairdice.stats.intervals import Estimate
from fairdice.stats.tally import Tally, pool
from fairdice.stats.verdict import Grade, verdict
from fairdice.tasks.audit.result import Audit, Audits
from fairdice.tasks.options.limits import checked_tosses
from fairdice.tasks.options.shared import Reading, Tossing
from fairdice.tasks.options.simulation import Simulation
from fairdice.tasks.sets.checked import CheckedSet, labels_grid, ordering_text
from fairdice.tasks.sets.request import CheckRequest
from fairdice.tasks.toss.result import Tossed

if TYPE_CHECKING:
    from pandas import DataFrame

_DEFAULT_TOSSES = {"fast": 2_000_000, "bullet": 20_000}
_MIN_TOSSES = 1000
_MAX_DRAWN, _MAX_TABLED = 24, 6
_HOW_TO_PLACE = (
    "Each die's labels replace its own numbers in order: the first goes where it has its lowest. "
    "--out FILE.json saves this for `fairdice sets export`."
)
_SAID = {
    "fair": f"the order of play is fair within {MAX_ORDER_BIAS:.0%}",
    "biased": "the order of play is biased",
    "undecided": f"more tosses would tell if the order of play is fair within {MAX_ORDER_BIAS:.0%}",
}


@dataclass(frozen=True, eq=False)
class _Counted:
    """A die, and how often each of its faces came up. One that was only rolled by hand has no shape."""

    name: str
    labels: Sequence[str]
    die: Die | None = None
    tally: Tally | None = None  # None until it is tossed
    plan: Plan | None = None

    @property
    def results(self) -> list[str]:
        return outcomes(self.die) if self.die else sorted(self.labels, key=rising)

    def facts(self, players: str) -> list[tuple[str, str]]:
        assert self.tally is not None
        tosses, missed = self.tally.tosses, self.tally.tosses - self.tally.settled
        said = [f"{self.name}, {'tossed' if self.die else 'rolled'} {tosses:,} times"]
        said[0] += f" ({missed:,} gave no face)." if missed else "."
        said += filter(None, [self.die.assumed, self.die.doubt, *self.die.notes]) if self.die else ()
        return [(f"Die of {players}", " ".join(said)), *(self.plan.facts() if self.plan else ())]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TossedSet(CheckedSet):
    """Its grade and headline are for the dice as they roll."""

    rolled: Rolled
    shapes: list[_Counted]
    shape_of: list[int]  # by physical die

    @property
    def grade(self) -> Grade:
        doubts = [shape.die.doubt for shape in self.shapes if shape.die]
        return verdict(worst_of(self.rolled.listed), MAX_ORDER_BIAS, doubts=doubts).grade

    @property
    def headline(self) -> str:
        worst = with_interval(worst_of(self.rolled.listed))
        return f"On these dice {_SAID[self.grade]}: its worst bias is {worst}."

    def to_frame(self) -> "DataFrame":
        """A row for each ordering of the whole set, with its bias as the dice roll."""
        frame = super().to_frame()
        frame[["bias", "low", "high"]] = list(map(astuple, self.rolled.listed.values()))
        return frame

    def _blocks(self, full: bool) -> list[Block]:
        rolled, dice, every_ordering = self.rolled, self.rolled.set, self._every_ordering
        most = None if every_ordering else _MAX_DRAWN if full else _MAX_TABLED
        owners = np.array([player.name for player in dice.players for _ in player.dice])
        users = (
            ", ".join(dict.fromkeys(owners[np.equal(self.shape_of, n)])) for n in range(len(self.shapes))
        )
        facts = dict.fromkeys(fact for shape in self.shapes for fact in shape.facts(next(users)))
        tossed: list[Block] = [Facts(sorted(facts, key=lambda fact: fact[0][:3] != "Die"))]
        tossed.append(_biases(dice, rolled.listed, most))
        if rows := [(", ".join(dice.named(group)), with_interval(w)) for group, w in rolled.subsets.items()]:
            tossed.append(Grid(("subset", "worst bias"), rows))
        placing: list[Block] = [_placing_text(rolled), labels_grid(dice, _HOW_TO_PLACE)]
        if rolled.moved and (full or every_ordering):
            placing.append(_biases(dice, rolled.placed, most))
        ideal = Section("On ideal dice", super()._blocks(False))
        return [Section("As the dice roll", tossed), Section("Where to put the labels", placing), ideal]

    def to_json(self) -> dict[str, Any]:
        rolled, named = self.rolled, self.rolled.set.named
        found = {
            **_worst(worst_of(rolled.listed)),
            "orderings": [
                {"ordering": named(order), "bias": bias.value, "low": bias.low, "high": bias.high}
                for order, bias in rolled.listed.items()
            ],
            "subsets": [{"players": named(group), **_worst(w)} for group, w in rolled.subsets.items()],
            "placing": {
                "players": [[list(die.labels) for die in player.dice] for player in rolled.set.players],
                **_worst(worst_of(rolled.placed)),
                "median_random_bias": rolled.median_random,
            },
            "shapes": [
                {
                    "die": shape.name,
                    "labels": list(shape.labels),
                    "normals": shape.die and (shape.die.normals + 0.0).tolist(),
                    "counts": list(shape.tally.counts),
                    "tosses": shape.tally.tosses,
                }
                for shape in self.shapes
                if shape.tally
            ],
            "shape_of": self.shape_of,
            **next((shape.plan.to_json() for shape in self.shapes if shape.plan), {}),
        }
        return {**super().to_json(), "rolled": found}

    def _save(self, path: Path) -> list[Path]:
        """The placed set and, beside it, each shape as a saved die, so that export makes what was tossed."""
        saved = {
            at: write_atomically(path.with_name(f"{path.stem}.die{at + 1}.json"), die_to_json(shape.die))
            for at, shape in enumerate(self.shapes)
            if shape.die
        }
        dice = zip(self.rolled.set.physical_dice, self.shape_of, strict=True)
        placed = (replace(die, shape=saved[at].name if at in saved else None) for die, at in dice)
        return [write_set(self.rolled.set.with_dice(placed), path), *saved.values()]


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


def toss_set(analysis: Analysis, request: CheckRequest) -> TossedSet:
    dice, simulation = analysis.set, Simulation.of(request)
    count = checked_tosses(request.tosses, _DEFAULT_TOSSES[simulation.engine], _MIN_TOSSES)
    if request.out is not None and Path(request.out).suffix.lower() != ".json":
        raise InputError(f"Only JSON keeps a placing's shapes. End the name of {request.out} in .json.")
    sources: Any = request.die if isinstance(request.die, list | tuple) else [request.die]
    keys = [source if isinstance(source, str | os.PathLike) else id(source) for source in sources]
    read = {key: _read(source, request) for key, source in dict(zip(keys, sources, strict=True)).items()}
    given = [shape for key in keys for shape in read[key]]
    shapes = list(dict.fromkeys(given))
    if all(shape.tally for shape in shapes):
        idle = (name for name in Tossing.options() if name not in ("seed", "progress"))
        request.refuse("tosses", *idle, because="these dice are judged by their own counts")
    dice, chosen = _by_engraving(dice, given) or _by_size(dice, given)
    check_work(dice)
    shape_of = [shapes.index(shape) for shape in chosen]
    with simulation.runner() as runner:
        for at, shape in enumerate(shapes):
            if shape.die and not shape.tally:  # the intervals need each to have its own seed
                [found] = measure(runner, [(shape.die, simulation.reseeded("set", at), count)])
                shapes[at] = replace(shape, tally=found.tally, plan=simulation)
    both = [np.array(shape.tally.counts) for shape in shapes if shape.tally]
    first = [
        np.random.default_rng([simulation.seed, at]).binomial(counts, 0.5) for at, counts in enumerate(both)
    ]
    halves = list(map(_smoothed, shapes, first)), list(map(np.subtract, both, first))
    choosing, judging, whole = (Sample(list(map(_by_result, shapes, c)), shape_of) for c in (*halves, both))
    rolled = judge(dice, choosing, judging, whole, simulation.seed)
    return TossedSet(analysis, request.orderings, rolled=rolled, shapes=shapes, shape_of=shape_of)


def _read(source: Any, request: CheckRequest) -> list[_Counted]:
    """A toss or an audit brings its own counts. An audit or a plate may hold several dice."""
    if isinstance(source, Tossed):
        return [
            _Counted(describe(source.die), source.die.labels, source.die, source.tally, source.simulation)
        ]
    if isinstance(source, Audit | Audits):
        counted = {
            name: {r: n for r, n in own.counts.items() if r != ROLL_AGAIN}
            for name, own in source.by_name.items()
        }
        return [
            _Counted(name or "a real die", list(own), None, Tally(tuple(own.values())))
            for name, own in counted.items()
        ]
    dice = read_dice(source, **request.given(Reading))
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else describe(dice[0])
    return [
        _Counted(f"die {n} of " * (len(dice) > 1) + name, die.labels, die) for n, die in enumerate(dice, 1)
    ]


def _by_engraving(dice: LabelledSet, given: list[_Counted]) -> tuple[LabelledSet, list[_Counted]] | None:
    """The set and each physical die's shape, if these already bear just its labels."""
    left = [shape for shape in given if not shape.die or shape.die.is_mesh or shape.die.lettering]
    chosen = []
    for die in dice.physical_dice:
        own = [shape for shape in left if set(shape.results) == set(map(str, die.labels))]
        if not own or len(given) != len(dice.physical_dice):
            return None
        chosen.append(left.pop(left.index(own[0])))
    return dice.with_dice(LabelledDie(tuple(map(int, shape.results))) for shape in chosen), chosen


def _by_size(dice: LabelledSet, given: list[_Counted]) -> tuple[LabelledSet, list[_Counted]]:
    """With a label for each result. Shapes go in order if each die has one, and otherwise by size."""
    faces, sizes = {shape: len(shape.results) for shape in given}, [len(d.labels) for d in dice.physical_dice]
    chosen = given
    if len(given) != len(sizes) or any(faces[shape] % size for shape, size in zip(given, sizes, strict=True)):
        remedy = f"Give one --die for each size in {sizes_text(sizes)}, or one for each die in order."
        for size in (size for size in sizes if all(count % size for count in faces.values())):
            had = ", ".join(map(str, faces.values()))
            raise InputError(f"No --die can carry {size} labels: they have {had} results. {remedy}")
        chosen = [
            min((shape for shape in given if faces[shape] % size == 0), key=faces.__getitem__)
            for size in sizes
        ]
        for unused in (shape for shape in given if shape not in chosen):
            raise InputError(f"No die of the set would go on {unused.name}. {remedy}")
    repeated = (
        LabelledDie(tuple(np.repeat(die.labels, faces[shape] // len(die.labels)).tolist()))
        for die, shape in zip(dice.physical_dice, chosen, strict=True)
    )
    return dice.with_dice(repeated), chosen


def _by_result(shape: _Counted, by_face: np.ndarray) -> np.ndarray:
    counts = np.array([*pool(shape.labels, by_face.tolist(), shape.results).values()], dtype=float)
    if not counts.any():
        raise InputError(f"{shape.name} came to rest on a face too seldom. Try another table, or more rolls.")
    return counts


def _smoothed(shape: _Counted, counts: np.ndarray) -> np.ndarray:
    """Faces alike by symmetry share their mean count, which leaves less noise for a placing to fit."""
    smooth = counts.astype(float)
    for alike in face_classes(shape.die) if shape.die else ():
        smooth[alike] = counts[alike].mean()
    return smooth
