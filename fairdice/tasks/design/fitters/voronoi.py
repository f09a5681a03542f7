"""Designing a Voronoi die: its faces are moved and tilted until the tosses come out as they should."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from fairdice.errors import InputError
from fairdice.fit.voronoi.search import Goal
from fairdice.fit.voronoi.shape import polyhedron
from fairdice.fit.voronoi.tune import tune
from fairdice.printing.tops import has_own_tops
from fairdice.runs.conditions import Scenario
from fairdice.shapes.builders.planed import planed
from fairdice.shapes.builders.sphere_points import first_down
from fairdice.shapes.builders.voronoi import face_offsets
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.size import size_of
from fairdice.shapes.symmetry import symmetries
from fairdice.tasks.design.context import Context

_CLEAR_OF_BALL = 1.01  # the ball's radius over the farthest corner's, so that none of it is left
_SCENARIOS = 32  # of a range; each costs as much to prepare as some thousand tosses


def fit(context: Context) -> Die:
    """The tuned blank."""
    start, targets = context.model, context.targets
    offsets = face_offsets(start)
    poles = start.normals * (offsets.mean() / offsets)[:, None]
    group = [s for s in symmetries(start) if np.array_equal(targets[s.permutation], targets)]
    rough = _goal(context, context.labelled, "Tuning the faces roughly")
    goal = replace(_goal(context, context.finish, "Tuning the faces"), rough=rough)
    return _blank(tune(poles, group, goal, context.spec.max_bias, context.spec.simulation.seed), context)


def _goal(context: Context, finish: Callable[[Die], Die], purpose: str) -> Goal:
    plan, toss = context.plan(_SCENARIOS), context.tosser(purpose)
    groups = _groups(context, plan.conditions.scenarios(context.model, 1, 0))

    @lru_cache(maxsize=64)
    def usable(poles: bytes) -> Die | None:
        try:
            die = finish(_blank(np.frombuffer(poles).reshape(-1, 3), context))
        except InputError:  # a face has vanished, cannot be rested on, or has no room for its label
            return None
        return die if has_own_tops(die) else None

    def count(poles: Floats, tosses: int) -> Floats:
        die = usable(poles.tobytes()) or finish(_blank(poles, context))
        (found,) = toss([(die, plan, tosses * len(groups))])
        return groups @ np.array([tally.counts for tally in found.tallies])

    return Goal(context.targets, len(groups), count, lambda poles: usable(poles.tobytes()) is not None)


def _groups(context: Context, scenarios: list[Scenario]) -> Floats:
    """(groups, scenarios): each named table, or a range by low and high restitution and friction.

    A polyhedron feels those two most.
    """
    if not context.spec.on_range:
        return np.eye(len(scenarios))
    values = np.array([(each.table.restitution, each.table.friction) for each in scenarios])
    quarters = (values > np.median(values, axis=0)) @ [1, 2]
    return (np.unique(quarters)[:, None] == quarters).astype(float)


def _blank(poles: Floats, context: Context) -> Die:
    """The die about its centre of mass, at the size asked for, lying on its first face."""
    shape = polyhedron(poles)
    if not (shape.heights > 0).all():
        raise InputError("These planes enclose no solid.")
    reach = np.linalg.norm(shape.corners - shape.centre, axis=2).max()
    normals, radius = (
        first_down(poles / np.linalg.norm(poles, axis=1, keepdims=True)),
        context.model.parameters["radius"],
    )
    size, rounding = context.spec.request.size, context.model.hull.rounding
    for _ in range(1 if size is None else 4):  # rounding may lower the top, and does not scale
        die = planed(normals, shape.heights[0] * radius / reach, _CLEAR_OF_BALL * radius, rounding)
        radius *= (size or 1) / size_of(die)
    return die
