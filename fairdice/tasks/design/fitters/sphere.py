"""Designing a sphere: its flats are moved and sized until tosses of the engraved die come out even."""

import math

import numpy as np

from fairdice.fit.sphere.response import from_poles, terms_at, to_poles
from fairdice.fit.sphere.search import MISFIT, FlatSearch
from fairdice.fit.voronoi.shape import Family
from fairdice.physics.everyday import SPANS
from fairdice.physics.settings import values_of
from fairdice.runs.conditions import Everyday
from fairdice.shapes.builders.planed import planed, usual_radius
from fairdice.shapes.builders.sphere_points import first_down
from fairdice.shapes.builders.voronoi import face_offsets
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.size import scaled, size_of
from fairdice.shapes.symmetry import symmetries
from fairdice.stats.verdict import USUAL_MAX_BIAS
from fairdice.tasks.design.context import Context, all_tosses

# The deviation of a flat's bias in the last round, over the bias allowed on a table, or on 19 in 20 of them.
_FINAL_NOISE, _FINAL_NOISE_EVERYDAY = 0.16, 0.11
_GROWTH = 4  # of the count, from one round to the next
_FIRST_COUNT = 1_500
_MAX_ROUNDS = 6
_MAX_EVERYDAY_ROUND = 1_200_000  # tosses
_SURPRISE = 4  # deviations of noise: a move that mends a larger bias must be tried again
_TABLE_MISFIT = 0.02  # what the response may miss in a flat's log odds on a table that the user names
_SAME_SIZE = 0.2  # the share by which a radius may differ from the one that was tuned
_NO_SHIFT = 2e-5  # radii: it moves no flat's odds by 0.1%
_TUNED_MISFIT = 0.4  # of the usual, for a sphere that was tuned at length


def fit(context: Context) -> Die:
    """The tuned blank."""
    spec, plan, toss = context.spec, context.plan(), context.tosser("Tuning the flats")
    if _is_tuned(context) and _is_as_tuned(context):
        return context.model  # a few minutes of tosses would add nothing to those that it has had
    search, terms = _search(context), _terms(context)
    rarest = np.bincount(search.family.orbits, context.targets).min()
    if spec.on_range:
        most = min((_FINAL_NOISE_EVERYDAY * spec.aim) ** -2, _MAX_EVERYDAY_ROUND * rarest)
    else:
        most = (_FINAL_NOISE * spec.max_bias) ** -2
    count = most if _is_tuned(context) else min(most, max(most / _GROWTH**2, _FIRST_COUNT))
    if not _is_tuned(context):
        search.move()  # by the response alone
    for _ in range(_MAX_ROUNDS):
        die = _finished(search, context)
        (found,) = toss([(die, plan, all_tosses(plan, die, math.ceil(count / rarest)))])
        search.learn(terms, np.array([tally.counts for tally in found.tallies], dtype=float))
        settled = count >= most and search.mean_bias() < _SURPRISE / math.sqrt(count)
        search.move()
        if settled:
            break
        count = min(_GROWTH * count, most)
    return _blank(search.poles, context)


def poles_of(sphere: Die) -> Floats:
    return to_poles(sphere.normals, np.arccos(face_offsets(sphere) / sphere.hull.ball_radius))


def _search(context: Context) -> FlatSearch:
    start, targets, terms = context.model, context.targets, _terms(context)
    finished = context.finish(start)
    group = [s for s in symmetries(finished) if np.array_equal(targets[s.permutation], targets)]
    misfit = MISFIT * (_TUNED_MISFIT if _is_tuned(context) else 1)
    misfit = np.append(misfit, [_TABLE_MISFIT] * (terms.shape[1] - len(MISFIT)))
    family = Family.keeping(group, len(targets))
    return FlatSearch(family, poles_of(start), terms, misfit, targets, _shift(finished, start))


def _terms(context: Context) -> Floats:
    """A row for each of the design's conditions. A named table also has a term of its own."""
    scenarios = context.plan().conditions.scenarios(context.model, 1, 0)
    values = [values_of(each.table) | values_of(each.throw) for each in scenarios]
    terms = terms_at(
        np.array([[span.place_of(each[name]) for name, span in SPANS.items()] for each in values])
    )
    return terms if context.spec.on_range else np.hstack([terms, np.eye(len(terms))])


def _finished(search: FlatSearch, context: Context) -> Die:
    blank = _blank(search.poles, context)
    die = context.finish(blank)
    search.shift = _shift(die, blank)
    return die


def _shift(finished: Die, blank: Die) -> Floats:
    """How far the engraving and the material move the centre of mass, in radii."""
    return (finished.mass.centre - (blank.uniform_mass or blank.mass).centre) / blank.hull.ball_radius


def _blank(poles: Floats, context: Context) -> Die:
    """At the size asked for, lying on its first flat."""
    (normals, angles), radius = from_poles(poles), context.model.hull.ball_radius
    die = planed(first_down(normals), radius * np.cos(angles), radius)
    size = context.spec.request.size
    return die if size is None else scaled(die, size / size_of(die))


def _is_tuned(context: Context) -> bool:
    """Whether the start was tuned at length, for just such conditions and such a print."""
    model, lettering = context.model, context.lettering
    usual = str(context.spec.simulation.conditions) == str(Everyday()) and model.material.is_uniform
    even = np.ptp(context.targets) < 1e-9 and (lettering is None or lettering.even)
    return "offsets" in model.parameters and usual and bool(even)


def _is_as_tuned(context: Context) -> bool:
    """Whether it has about the size and just the balance that it was tuned with, and no more is asked."""
    model = context.model
    same_size = abs(model.hull.ball_radius / usual_radius(len(model.faces)) - 1) < _SAME_SIZE
    balanced = np.linalg.norm(_shift(context.finish(model), model)) < _NO_SHIFT
    return bool(same_size and balanced and context.spec.max_bias >= USUAL_MAX_BIAS)
