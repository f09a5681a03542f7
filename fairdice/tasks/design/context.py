"""What the steps of a fit share: finishing a trial shape, and tossing it on seeds never used before."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from fairdice.errors import InputError
from fairdice.physics.conditions import TABLES, THROW_SETTINGS
from fairdice.printing.engrave import engrave
from fairdice.printing.lettering import Lettering
from fairdice.runs.conditions import Conditions
from fairdice.runs.job import reseed
from fairdice.runs.measure import Order, Plan, measure
from fairdice.runs.measurement import Measurement
from fairdice.runs.runner import Runner
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.made_of import made_of
from fairdice.tasks.design.spec import Spec
from fairdice.tasks.options.simulation import read_conditions
from fairdice.tasks.toss.phrases import why_unsettled

_FIT_SCENARIOS = 64
_MAX_UNSETTLED = 0.01  # they may all be bound for one kind of face, and so would skew a fit


def face_targets(numbered: Die, labelled: Die) -> Floats:
    """Each face's wanted probability. A face that was relabelled "roll again" keeps the share that it had."""
    before, after = _shares(numbered), _shares(labelled)
    return np.where(after > 0, after * before[after > 0].sum(), before)


def _shares(die: Die) -> Floats:
    faces_with, target = Counter(die.labels), die.target
    return np.array([float(target.get(label, 0)) / faces_with[label] for label in die.labels])


@dataclass(frozen=True, eq=False)
class Context:
    spec: Spec
    runner: Runner
    model: Die  # the blank that it starts from, with the labels, weights and material that every trial gets
    targets: Floats  # each face's wanted probability
    lettering: Lettering | None

    def plan(self, scenarios: int = _FIT_SCENARIOS) -> Plan:
        """With the scenarios that every step of a fit uses. The verdict draws others."""
        own = self.spec.simulation
        return Plan(own.conditions.fixed(scenarios, reseed(own.seed, "fit")), own.engine, own.seed)

    @property
    def tables(self) -> list[Plan]:
        """One for each table that it is designed for by name."""
        plan = self.plan()
        scenarios = [] if self.spec.on_range else plan.conditions.scenarios(self.model, 1, 0)
        return [plan.on(each.table, each.throw) for each in scenarios]

    @property
    def presets(self) -> list[Plan]:
        """One for each other preset table."""
        plan, used = self.plan(), [each.table for each in self.tables]
        throw = self.with_own_throw("hard").typical[1] if self.spec.on_range else plan.throw
        return [plan.on(table, throw) for table in TABLES.values() if table not in used]

    def with_own_throw(self, table: str) -> Conditions:
        """Another table or range, with whatever was asked of the throw."""
        return read_conditions(table, self.spec.request.given("throw", *THROW_SETTINGS))

    def labelled(self, blank: Die) -> Die:
        blank = made_of(blank, self.model.material)
        return replace(blank.relabelled(self.model.labels), weights=self.model.weights)

    def finish(self, blank: Die) -> Die:
        """The die as it will be printed."""
        die = self.labelled(blank)
        return die if self.lettering is None else engrave(die, self.lettering).die

    def tosser(
        self, purpose: str, *, must_settle: bool = True
    ) -> Callable[[Sequence[Order]], list[Measurement]]:
        """Its seeds follow from the purpose, which the progress bar shows, and are new for every order."""
        numbers = count()

        def toss(orders: Sequence[Order]) -> list[Measurement]:
            fresh = [(die, plan.reseeded(purpose, next(numbers)), tosses) for die, plan, tosses in orders]
            found = measure(self.runner, fresh, purpose)
            for part in (part for measured in found for part in measured.each if must_settle):
                if part.tally.unsettled > _MAX_UNSETTLED * part.tally.tosses or not part.tally.settled:
                    raise InputError(
                        f"Too many tosses do not settle on {part.conditions}. {why_unsettled(part.table)}"
                    )
            return found

        return toss


def all_tosses(plan: Plan, die: Die, each: int) -> int:
    """The tosses that give every named table `each`. A range counts as one."""
    return each * (1 if plan.conditions.sampled else len(plan.conditions.scenarios(die, 1, 0)))
