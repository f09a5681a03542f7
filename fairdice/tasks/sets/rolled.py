"""The simulated half of `sets check`: toss the shapes, then weigh the set by what came up."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from fairdice.errors import InputError
from fairdice.files import PathLike, write_atomically
from fairdice.readers.dice.saved import die_to_json
from fairdice.readers.dice.text import read_die
from fairdice.readers.sets.saved import write_set
from fairdice.report.document import Document
from fairdice.runs.job import Batch
from fairdice.sets.analysis import Analysis
from fairdice.sets.labelled import LabelledDie, LabelledSet, sizes_text
from fairdice.sets.making import outcomes
from fairdice.sets.placing import Rolled, judge
from fairdice.sets.rolled import Sample, worst_of
from fairdice.sets.weighted import Ladder
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import Die
from fairdice.shapes.symmetry import face_classes
from fairdice.stats.intervals import Estimate
from fairdice.stats.tally import Tally, pool
from fairdice.tasks.options.limits import (
    checked_tosses,
)
from fairdice.tasks.options.simulation import Simulation, SimulationOptions
from fairdice.tasks.sets.text.rolled import with_rolls

_DEFAULT_TOSSES = {"fast": 2_000_000, "bullet": 20_000}
_MIN_TOSSES = 1000


@dataclass(frozen=True, eq=False)
class TossedSet:
    rolled: Rolled
    shapes: list[Die]
    names: list[str]  # as typed
    shape_of: list[int]  # by physical die
    tallies: list[Tally]
    simulation: Simulation

    def added_to(self, page: Document, analysis: Analysis, every_ordering: bool, drawn: bool) -> Document:
        tossed = map(_tossed_text, self.names, self.shapes, self.tallies)
        conditions = [*(("Die", text) for text in tossed), *self.simulation.facts()]
        return with_rolls(page, analysis, self.rolled, conditions, every_ordering, drawn)

    def to_json(self, analysis: Analysis) -> dict[str, Any]:
        rolled = self.rolled
        return {
            **_worst(worst_of(rolled.listed)),
            "orderings": [
                {"ordering": analysis.names(order), "bias": bias.value, "low": bias.low, "high": bias.high}
                for order, bias in rolled.listed.items()
            ],
            "subsets": [
                {"players": analysis.names(group), **_worst(w)} for group, w in rolled.subsets.items()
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


def _tossed_text(name: str, die: Die, tally: Tally) -> str:
    counted = f"{name}, tossed {tally.tosses:,} times ({tally.tosses - tally.settled:,} gave no face)."
    return " ".join([counted, *die.notes])


def _worst(worst: Estimate) -> dict[str, Any]:
    return {"worst_bias": worst.value, "worst_bias_interval": [worst.low, worst.high]}


def toss_set(
    dice: LabelledSet,
    sources: Sequence[Any],
    tosses: int | None,
    unit: str | None,
    out: PathLike | None,
    options: SimulationOptions,
) -> TossedSet:
    simulation = Simulation.from_options(**options)
    count = checked_tosses(tosses, _DEFAULT_TOSSES[simulation.engine], _MIN_TOSSES)
    if out is not None and Path(out).suffix.lower() != ".json":
        raise InputError(
            f"Cannot write a placing as {out}: only JSON keeps the shapes. End the name in .json."
        )
    distinct = list(dict.fromkeys(sources))
    shapes = [read_die(source, unit) for source in distinct]
    names = [describe(s) if isinstance(s, Die) else os.fspath(s) for s in distinct]
    shape_of = _match(dice, [distinct.index(source) for source in sources], shapes, names)
    faces = [len(shapes[shape].target) for shape in shape_of]
    dice = dice.with_dice(
        LabelledDie(tuple(np.repeat(die.labels, n // len(die.labels)).tolist()))
        for die, n in zip(dice.physical_dice, faces, strict=True)
    )
    Ladder.of(dice)  # refuses a set that is too large, before any tossing
    # Shapes get seeds of their own, as the intervals take their errors to be independent.
    jobs = [simulation.job(die).reseeded("set", number) for number, die in enumerate(shapes)]
    halves = [Batch(job, count // 2) for job in jobs] + [
        Batch(job, count - count // 2, count // 2) for job in jobs
    ]
    with simulation.runner() as runner:
        tallies = runner.toss(halves)
    first, second = tallies[: len(jobs)], tallies[len(jobs) :]
    totals = [a + b for a, b in zip(first, second, strict=True)]

    def sample(counts: Iterable[Sequence[float]]) -> Sample:
        return Sample([_by_result(*tossed) for tossed in zip(shapes, names, counts, strict=True)], shape_of)

    choosing = sample(map(_smoothed, shapes, first))
    judging, both = (sample(tally.counts for tally in some) for some in (second, totals))
    rolled = judge(dice, choosing, judging, both, simulation.seed)
    return TossedSet(rolled, shapes, names, shape_of, totals, simulation)


def _smoothed(die: Die, tally: Tally) -> list[float]:
    """Faces alike by symmetry share their mean count, which leaves less noise for a placing to fit."""
    counts = np.array(tally.counts, dtype=float)
    for alike in map(list, face_classes(die)):
        counts[alike] = counts[alike].mean()
    return counts.tolist()


def _match(dice: LabelledSet, given: list[int], shapes: list[Die], names: list[str]) -> list[int]:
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
