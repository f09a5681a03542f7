"""Fitting any family's free parameters, by the general search."""

import math
from collections.abc import Sequence

import numpy as np

from fairdice.errors import InputError
from fairdice.fit.search import Found, Parameters, Space, TooFarError, search
from fairdice.shapes.catalogue import build
from fairdice.shapes.die import Die
from fairdice.stats.intervals import tosses_to_judge
from fairdice.tasks.design.context import Context, all_tosses


def fit(context: Context) -> Die:
    model = context.model

    def make(**parameters: float) -> Die:
        try:
            return context.finish(build(model.shape, {**model.parameters, **parameters}))
        except InputError as error:  # a face has vanished, or has no room for its label
            raise TooFarError(error) from error

    bounds = context.spec.family.free
    space = Parameters(make, bounds, {name: model.parameters[name] for name in bounds})
    return build(model.shape, {**model.parameters, **space.values(searched(context, space).trial.numbers)})


def searched(context: Context, space: Space) -> Found:
    plan, toss, max_bias = context.plan(), context.tosser("Trying changes"), context.spec.max_bias

    def tossed(dice: Sequence[Die], tosses: int) -> list[np.ndarray]:
        found = toss([(die, plan, all_tosses(plan, die, math.ceil(tosses))) for die in dice])
        return [np.array([part.tally.counts for part in measured.each]) for measured in found]

    return search(space, tossed, max_bias, tosses_to_judge(context.model.target, max_bias))
