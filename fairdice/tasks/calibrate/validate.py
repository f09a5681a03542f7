"""How well does the simulation predict real tosses?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fairdice.closed_forms import predict
from fairdice.physics.conditions import TABLES, THROW_SETTINGS, Throw
from fairdice.readers.measured.study import read_measured
from fairdice.report.document import Document, Grid
from fairdice.report.figures import check_plot_path
from fairdice.runs.measure import Plan
from fairdice.runs.measurement import Survey
from fairdice.shapes.hull import Floats
from fairdice.stats.observed import Observed, rms_error
from fairdice.tasks.calibrate.comparison import MIN_TOSSES, Comparison, points, simulate, with_own_throws
from fairdice.tasks.calibrate.request import ValidateRequest
from fairdice.tasks.options.limits import DEFAULT_TOSSES, checked_tosses
from fairdice.tasks.options.shared import Tossing
from fairdice.tasks.options.simulation import Simulation, read_conditions
from fairdice.tasks.request import public_call

_FITTED_ON = {"hard": "pentagonal-prisms"}


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Comparison):
    """Simulated and closed-form shares beside measured ones. Errors are fractions: 0.01 is one point."""

    @property
    def predicted(self) -> Sequence[Floats]:
        return self.predictions["predicted"]

    @property
    def model_rms(self) -> dict[str, float]:
        """Of the closed forms that apply to every die."""
        return {
            name: rms_error(self.dice, each) for name, each in self.predictions.items() if name != "predicted"
        }

    @property
    def headline(self) -> str:
        outside, dice = self.within.count(False), len(self.dice)
        if not self._ranges:
            miss = f"The simulation misses the measured shares by {points(self.rms)} points RMS"
            return f"{miss}; counting alone would give {points(self.noise_rms)}."
        claim = f"Of the {dice} real dice, {outside} {'lies' if outside == 1 else 'lie'} outside"
        if dice == 1:
            claim = f"The real die lies {'outside' if outside else 'within'}"
        elif not outside:
            claim = f"{'Both' if dice == 2 else f'All {dice}'} real dice lie within"
        return f"{claim} the everyday range of tables and throws, allowing for counting noise."

    def to_json(self) -> dict[str, Any]:
        everyday = {"everyday": {"within": sum(self.within), "dice": len(self.dice)}} if self._ranges else {}
        return {**self._json("predicted"), **everyday, "model_rms": self.model_rms}

    def document(self, full: bool = False) -> Document:
        simulated = "simulation" + ", averaged over the range" * bool(self._ranges)
        errors = {simulated: self.rms, **self.model_rms, "counting noise": self.noise_rms}
        models = Grid(["model", "RMS miss (points)"], [(name, points(rms)) for name, rms in errors.items()])
        return Document(self._study.name, self.headline, [self._grid("predicted"), models, *self._said()])


@public_call(ValidateRequest)
def validate(request: ValidateRequest) -> Validation:
    """Compare real tosses with the simulation and with the closed forms.

    Returns:
        The comparison, which `plot()` draws. `rms` is the simulation's miss as a fraction, so 0.01 is one
        point. With `table="everyday"`, `within` says of each die whether it lies within that range.

    Example:
        >>> fd.validate("pentagonal-prisms", tosses=2000).rms < 0.02
        True
    """
    simulation = Simulation.of(request, ranges=True)
    tosses = checked_tosses(request.tosses, DEFAULT_TOSSES[simulation.engine], MIN_TOSSES)
    path = None if request.plot is None else check_plot_path(request.plot)
    study, plan = with_own_throws(read_measured(request.measured), request, simulation)
    dice = study.dice
    plans = [_thrown(plan, throw, request).reseeded("validate", at) for at, throw in enumerate(study.throws)]
    with simulation.runner() as runner:
        found, predicted, notes = simulate(runner, dice, plans, tosses)
    ranges = [_ranges(seen, each) for seen, each in zip(dice, found, strict=True) if isinstance(each, Survey)]
    if ranges:
        notes[0] = f"Each range holds 95% of everyday tables and throws, and is from {tosses:,} tosses."
    notes = [*_caution(dice, plan), *notes, *study.notes]
    predictions = {"predicted": predicted, **_closed_forms(dice)}
    result = Validation(_study=study, _plan=plan, predictions=predictions, notes=notes, _ranges=ranges)
    if path:
        throw = "each die's own throw" if len(set(study.throws)) > 1 else f"throw {plan.throw.name}"
        result._save_plot(
            path, f"{study.name}: table {plan.table.name}, {throw}, {points(result.rms)} points RMS"
        )
    return result


def _thrown(plan: Plan, throw: Throw | None, request: ValidateRequest) -> Plan:
    """With a die's own throw, if it has one: only the table may then vary."""
    if throw is None:
        return plan
    given = {name: value for name, value in request.given(Tossing).items() if name not in THROW_SETTINGS}
    return replace(plan, conditions=read_conditions(given.get("table", "hard"), given | {"throw": throw}))


def _ranges(seen: Observed, found: Survey) -> Floats:
    """Real shares leave out the faces that mean "roll again"."""
    counted = seen.pooled(found.tally.counts).sum() / found.tally.settled
    return np.minimum(np.array([found.range_of(faces, of_all=False) for faces in seen.faces]) / counted, 1)


def _closed_forms(dice: Sequence[Observed]) -> dict[str, list[Floats]]:
    each = [predict(seen.die) for seen in dice]
    shared = [name for name in each[0] if all(name in models for models in each)]
    return {name: [seen.shares_of(m[name]) for seen, m in zip(dice, each, strict=True)] for name in shared}


def _caution(dice: Sequence[Observed], plan: Plan) -> list[str]:
    """A fit must never pass for a prediction."""
    name = plan.table.name
    if plan.conditions.sampled:
        return ["The range was chosen with the published dice in view, so they are not a blind test of it."]
    if plan.table.plausible:
        return ["If this table was calibrated on these dice, this is a fit and not a prediction."]
    if name in _FITTED_ON and plan.table == TABLES[name]:
        used = {seen.counts for seen in read_measured(_FITTED_ON[name]).dice}
        if shared := sum(seen.counts in used for seen in dice):
            return [
                f"The table {name} was fitted on {shared} of these dice: that is a fit, not a prediction."
            ]
    return []
