"""Tossing dice under conditions, a set number of times or until a rule is sure, and how far off they are."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import islice
from operator import add
from typing import Any, Self

import numpy as np

from fairdice.physics.conditions import Table, Throw
from fairdice.physics.settings import values_of
from fairdice.runs.conditions import MAX_SCENARIOS, Conditions, Scenario, Tables, keeps_symmetry, like_faces
from fairdice.runs.job import Batch, Job, reseed
from fairdice.runs.runner import Runner
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.stats.intervals import Bias, Estimate, measure_bias, wilson
from fairdice.stats.spread import draw_shares
from fairdice.stats.tally import Tally, pool
from fairdice.stats.verdict import NO_BIAS

_RANGE = (0.025, 0.975)  # the quantiles over the scenarios that a range spans


@dataclass(frozen=True, eq=False)
class Measurement:
    """It is judged by its worst scenario."""

    die: Die  # as it was meant; each scenario has it as made
    conditions: Conditions
    engine: str
    seed: int
    scenarios: tuple[Scenario, ...]
    tallies: tuple[Tally, ...]  # one for each scenario
    # The 95th and 50th percentile of the bias, where a small step from a symmetric die tells them better.
    inferred: tuple[Estimate, Estimate] | None = None

    @property
    def table(self) -> Table:
        return self.conditions.typical[0]

    @property
    def throw(self) -> Throw:
        return self.conditions.typical[1]

    @cached_property
    def tally(self) -> Tally:
        return reduce(add, self.tallies)

    @cached_property
    def bias(self) -> Bias:
        """Of the counts of all scenarios together."""
        return measure_bias(self.die.labels, self.tally.counts, self.die.target)

    @cached_property
    def fair_by_symmetry(self) -> bool:
        return keeps_symmetry(self.scenarios)

    @property
    def no_face(self) -> Estimate:
        """The share of all tosses that did not settle, or stopped on no face."""
        return wilson(self.tally.tosses - self.tally.settled, self.tally.tosses)

    @property
    def expected_rolls(self) -> float:
        """For one result, where a stop on no face means "roll again" too."""
        results = sum(pool(self.die.labels, self.tally.counts, self.die.target).values())
        return self.tally.tosses / max(results, 1)

    @property
    def shares(self) -> Floats:
        """(scenarios, faces): the likeliest true shares, among the tosses that ended on a face."""
        return np.array([np.divide(tally.counts, max(tally.settled, 1)) for tally in self.tallies])

    @property
    def each(self) -> Sequence["Measurement"]:
        """The parts that have names of their own, such as each table."""
        if len(self.scenarios) == 1:
            return [self]
        return [
            Measurement(self.die, Tables.of(own.table, own.throw), self.engine, self.seed, (own,), (tally,))
            for own, tally in zip(self.scenarios, self.tallies, strict=True)
        ]

    @property
    def worst(self) -> Estimate:
        """The worst result's bias, as the conditions sum it up over their scenarios."""
        if self.inferred:
            return self.inferred[0]
        return Estimate(*np.max([[*vars(part.bias.worst).values()] for part in self.each], axis=0).tolist())

    @property
    def judged(self) -> Estimate:
        """What a verdict rests on: the tosses, unless symmetry settles it."""
        return NO_BIAS if self.fair_by_symmetry else self.worst

    def sharpened(self, inferred: tuple[Estimate, Estimate] | None) -> Self:
        """With these figures in place of its own, if they are narrower and its tosses do not deny them."""
        own = self.worst
        least = 2 * own.low - own.value  # chance alone lifts `low` above the truth once in forty
        is_better = inferred and least <= inferred[0].high < own.high and inferred[0].low <= own.high
        return replace(self, inferred=inferred) if is_better else self

    def relabelled(self, die: Die) -> Self:
        """The same tosses, of `die`, which differs only in its labels."""
        made = {
            each.die: replace(each.die.relabelled(die.labels), weights=die.weights) for each in self.scenarios
        }
        return replace(self, die=die, scenarios=tuple(replace(s, die=made[s.die]) for s in self.scenarios))

    def __add__(self, other: Self) -> Self:
        """With more tosses, in the same scenarios or in further ones."""
        if [each.place for each in self.scenarios] == [each.place for each in other.scenarios]:
            return replace(self, tallies=tuple(map(add, self.tallies, other.tallies)))
        return replace(self, scenarios=self.scenarios + other.scenarios, tallies=self.tallies + other.tallies)


@dataclass(frozen=True, eq=False)
class Survey(Measurement):
    """Its scenarios are a sample, and it is judged by 19 in 20 of them.

    Counting noise widens the intervals of its figures, and is not taken for bias.
    """

    @property
    def bias_95(self) -> Estimate:
        """The worst bias that 95% of the range's conditions stay within."""
        return self._biases[0]

    @property
    def bias_median(self) -> Estimate:
        return self._biases[1]

    @property
    def worst(self) -> Estimate:
        return self.bias_95

    @property
    def each(self) -> Sequence[Measurement]:
        return [self]

    @property
    def shares(self) -> Floats:
        return self.draws.mean(axis=0)

    def range_of(self, faces: Iterable[int], of_all: bool = True) -> tuple[float, float]:
        """These faces' share under the middle 95% of conditions: of all tosses, or of those on a face."""
        shares = self.draws[..., list(faces)].sum(axis=2)
        if of_all:
            shares = shares * [tally.settled / tally.tosses for tally in self.tallies]
        low, high = np.quantile(shares, _RANGE) * 1e6
        return math.floor(low) / 1e6, min(math.ceil(high) / 1e6, 1)

    def to_json(self) -> dict[str, Any]:
        figures: dict[str, Any] = {}
        for name in ("bias_95", "bias_median", "no_face"):
            estimate = getattr(self, name)
            figures |= {name: estimate.value, f"{name}_interval": [estimate.low, estimate.high]}
        counts = {"conditions": len(self.tallies), "tosses": self.tally.tosses}
        return {**figures, **counts, "expected_rolls": self.expected_rolls}

    @cached_property
    def draws(self) -> Floats:
        """(draws, scenarios, faces): the posterior of the true shares. Like faces pool their counts."""
        die, counts = self.die, np.array([tally.counts for tally in self.tallies], dtype=float)
        members = np.array([np.isin(range(len(die.faces)), f) for f in like_faces(self.scenarios)], float)
        wanted = np.array([float(die.target.get(x, 0)) / die.labels.count(x) for x in die.labels])
        # A face that means "roll again" has no target, and is expected as often as the average one.
        wanted = np.where(wanted > 0, wanted * np.mean(wanted > 0), 1 / len(wanted))
        expected, used = members @ wanted, counts.any(axis=1)
        if not used.any():
            return np.zeros((1, *counts.shape))
        places = np.array([scenario.place for scenario in self.scenarios])
        drawn = draw_shares(counts[used] @ members.T, places[used], expected, self.seed)
        shares = np.zeros((len(drawn), *counts.shape))
        shares[:, used] = drawn / members.sum(axis=1) @ members
        return shares

    @cached_property
    def _biases(self) -> tuple[Estimate, Estimate]:
        """The 95th and the 50th percentile of the worst bias."""
        if self.inferred:
            return self.inferred
        die, draws = self.die, self.draws
        target = np.array([*die.target.values()], dtype=float)
        outcomes = np.stack([*pool(die.labels, np.moveaxis(draws, 2, 0), die.target).values()], axis=2)
        worst = np.abs(outcomes / (outcomes.sum(axis=2, keepdims=True) + 1e-300) / target - 1).max(axis=2)
        # Where nothing ended on a face, every outcome is wholly missing.
        worst = np.where([tally.settled > 0 for tally in self.tallies], worst.round(12), 1)
        # The conditions are a sample too, so the interval draws them again.
        picks = np.random.default_rng(self.seed).integers(worst.shape[1], size=worst.shape)
        redrawn = np.take_along_axis(worst, picks, axis=1)

        def quantile(level: float) -> Estimate:
            own, other = (
                np.quantile(each, level, axis=1, method="median_unbiased") for each in (worst, redrawn)
            )
            value, (low, high) = float(np.median(own)), np.quantile(other, [0.025, 0.975]).tolist()
            return Estimate(value, min(low, value), max(high, value))

        return quantile(0.95), quantile(0.5)


@dataclass(frozen=True)
class Plan:
    """All that decides a die's counts, but their number."""

    conditions: Conditions
    engine: str = "fast"
    seed: int = 0

    @property
    def table(self) -> Table:
        return self.conditions.typical[0]

    @property
    def throw(self) -> Throw:
        return self.conditions.typical[1]

    def on(self, table: Table | None = None, throw: Throw | None = None) -> Self:
        """On one table, with one throw. By default each is the typical one."""
        return replace(self, conditions=Tables.of(table or self.table, throw or self.throw))

    def reseeded(self, *purpose: object) -> Self:
        """On a seed that is independent of this one's, and of any other purpose's."""
        return replace(self, seed=reseed(self.seed, *purpose))

    def job(self, die: Die) -> Job:
        """On the typical table."""
        return Job(die, self.table, self.throw, self.engine, self.seed)

    def keeps_symmetry(self, die: Die) -> bool:
        return keeps_symmetry(self.conditions.scenarios(die, MAX_SCENARIOS, self.seed))

    def to_json(self) -> dict[str, Any]:
        """What every simulated figure must carry. A setting that varies is None."""
        varied = dict.fromkeys(self.conditions.varied)
        table, throw = (
            {name: varied.get(name, value) for name, value in values_of(each).items()}
            for each in (self.table, self.throw)
        )
        return {
            "engine": self.engine,
            "seed": self.seed,
            "table": {"name": self.table.name, **table},
            "throw": {"name": self.throw.name, **throw, "style": self.throw.style},
        }

    def facts(self) -> list[tuple[str, str]]:
        return [*self.conditions.facts(), ("Engine", f"{self.engine}, seed {self.seed}")]

    def sentence(self, tosses: int) -> str:
        """The facts in one line."""
        count = f"{tosses:,} toss{'es' * (tosses != 1)}"
        return f"Simulated in {count}: {self.conditions}; {self.engine} engine, seed {self.seed}."


Order = tuple[Die, Plan, int]  # what to toss, how, and how often in all


def batches_of(order: Order) -> dict[Scenario, Batch]:
    """Its tosses are shared evenly among its scenarios, of which each gets at least one."""
    die, plan, tosses = order
    scenarios, batches = plan.conditions.scenarios(die, tosses, reseed(plan.seed, "conditions")), {}
    for index, each in enumerate(scenarios):
        seed = plan.seed if len(scenarios) == 1 else reseed(plan.seed, "scenario", index)
        job = Job(each.die, each.table, each.throw, plan.engine, seed)
        batches[each] = Batch(job, max((tosses + index) // len(scenarios), 1))
    return batches


def measure(runner: Runner, orders: Sequence[Order], description: str = "Tossing") -> list[Measurement]:
    drawn = [batches_of(order) for order in orders]
    tallies = iter(runner.toss([batch for own in drawn for batch in own.values()], description))
    return [
        (Survey if plan.conditions.sampled else Measurement)(
            die, plan.conditions, plan.engine, plan.seed, tuple(own), tuple(islice(tallies, len(own)))
        )
        for (die, plan, _), own in zip(orders, drawn, strict=True)
    ]


def measure_until(
    runner: Runner, order: Order, is_sure: Callable[[Measurement], bool], most: float, description: str
) -> Measurement:
    """As `measure`, and then double the tosses until `is_sure` of their sum, or `most` are made."""
    die, plan, first = order

    def toss(look: int, tosses: float) -> Measurement:
        # A sample is unsure for want both of tosses and of scenarios, so each is doubled in turn.
        conditions = plan.conditions.fixed(MAX_SCENARIOS, reseed(plan.seed, "conditions", *range(look // 2)))
        again = replace(plan.reseeded("look", look) if look else plan, conditions=conditions)
        return measure(runner, [(die, again, math.ceil(tosses))], description)[0]

    look, found = 0, toss(0, min(first, most))
    while (done := found.tally.tosses) < most and not is_sure(found):
        look += 1
        found += toss(look, min(done, most - done))
    return found
