"""Designing a ball or a Voronoi die: its faces are moved until tosses come out as they should."""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache, partial

import numpy as np

from fairdice.errors import InputError
from fairdice.fit.faces.ball import ball_model, from_poles, parted, terms_at, to_poles
from fairdice.fit.faces.polyhedron import about_centre, polyhedron_model
from fairdice.fit.faces.tune import Maker, settled, tune
from fairdice.fit.faces.tuner import Freedoms, Tuner
from fairdice.physics.everyday import SPANS
from fairdice.physics.settings import values_of
from fairdice.printing.tops import has_own_tops
from fairdice.runs.conditions import Everyday
from fairdice.shapes.builders.planed import planed, usual_radius
from fairdice.shapes.builders.sphere_points import first_down
from fairdice.shapes.builders.voronoi import face_offsets
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats, hull_triangles, unit_vectors
from fairdice.shapes.symmetry import symmetries
from fairdice.stats.verdict import USUAL_MAX_BIAS
from fairdice.tasks.design.bench import Bench, Found
from fairdice.tasks.design.blank import at_size

# The settings that matter most, and the levels of each into which a range is parted.
# Tuning drives a bias into whichever of them is left out.
BALL_FEELS, _FACES_FEEL = {"friction": 3, "spin": 3}, {"restitution": 2, "friction": 2, "spin": 2}
_RANGE_TOSSES = 4  # times one table's, for all the parts of a range
_FINEST_ON_A_RANGE = 0.012  # × √faces: the bias that a round of about a million tosses tunes to
_CLEAR_OF_BALL = 1.01  # the ball's radius over the farthest corner's, so that none of it is left
_SAME_SIZE = 0.2  # the share by which a radius may differ from the one that was tuned
_NO_SHIFT = 2e-5  # radii: it moves no flat's odds by 0.1%


def fit(bench: Bench) -> Found:
    start, targets, radius = bench.model, bench.targets, bench.model.hull.ball_radius
    finished, offsets = bench.finish(start), face_offsets(start)
    settings = [values_of(each.table) | values_of(each.throw) for each in bench.scenarios]
    places = np.array([[span.place_of(each[name]) for name, span in SPANS.items()] for each in settings])
    parts = parts_of(places, BALL_FEELS if radius else _FACES_FEEL) if bench.on_range else np.eye(len(places))
    if radius:
        shift = (finished.mass.centre - (start.uniform_mass or start.mass).centre) / radius
        if _is_as_tuned(bench) and np.linalg.norm(shift) < _NO_SHIFT:
            return Found(start)  # a few minutes of tosses would add nothing to those that it has had
        poles, build = to_poles(start.normals, np.arccos(offsets / radius)), partial(ball, radius=radius)
        model = ball_model(poles, parts @ terms_at(places) / parts.sum(axis=1)[:, None], shift)
    else:
        poles, build = start.normals * (offsets.mean() / offsets)[:, None], partial(_polyhedron, start=start)
        model = polyhedron_model(len(poles), len(parts))

    def blank(poles: Floats) -> Die:
        return at_size(build(poles), bench.request.size)

    maker = _maker(bench, parts, lambda poles: bench.finish(blank(poles)), "Tuning the faces")
    rough = _maker(bench, parts, lambda poles: bench.labelled(blank(poles)), "Tuning the faces roughly")
    tuner = Tuner(model, Freedoms.keeping(symmetries(finished if radius else start), targets), poles, targets)
    if "offsets" not in start.parameters:  # or else it was tuned before
        settled(tuner, rough)
    bias = bench.aim
    if radius and bench.on_range:  # only its mean over the parts can be tuned, and they all count for that
        bias = max(math.sqrt(2) * bias, _FINEST_ON_A_RANGE * math.sqrt(len(poles)))
    return Found(blank(tune(tuner, maker, bias, None if radius else rough, bench.simulation.seed)), finished)


def parts_of(places: Floats, levels: Mapping[str, int]) -> Floats:
    """(parts, scenarios): 1 where a scenario, at its place in the range, lies in a part."""
    cells = np.floor(places * [0.999 * levels.get(name, 1) for name in SPANS])
    return (np.unique(cells, axis=0)[:, None] == cells).all(axis=2).astype(float)


def ball(poles: Floats, radius: float) -> Die:
    """Lying on its first flat."""
    normals, angles = from_poles(parted(poles))
    return planed(first_down(normals), radius * np.cos(angles), radius)


def _polyhedron(poles: Floats, start: Die) -> Die:
    """About its centre of mass, lying on its first face."""
    (corners,), (heights,), _ = about_centre(poles[None], hull_triangles(poles))
    if not (heights > 0).all():
        raise InputError("These planes enclose no solid.")
    radius = start.parameters["radius"]
    offsets = heights * radius / np.linalg.norm(corners, axis=1).max()
    return planed(first_down(unit_vectors(poles)), offsets, _CLEAR_OF_BALL * radius, start.hull.rounding)


def _maker(bench: Bench, parts: Floats, make: Callable[[Floats], Die], purpose: str) -> Maker:
    toss, tables = bench.tosser(purpose), len(bench.tables) or _RANGE_TOSSES

    @lru_cache(maxsize=64)
    def usable(poles: bytes) -> Die | None:
        try:
            die = make(np.frombuffer(poles).reshape(-1, 3))
        except InputError:  # a face has vanished, cannot be rested on, or has no room for its label
            return None
        return die if die.hull.ball_radius or has_own_tops(die) else None

    def count(poles: Floats, tosses: int) -> Floats:
        (found,) = toss([(usable(poles.tobytes()) or make(poles), bench.plan, tosses * tables)])
        return parts @ np.array([tally.counts for tally in found.tallies])

    return Maker(count, lambda poles: usable(poles.tobytes()) is not None)


def _is_as_tuned(bench: Bench) -> bool:
    """Whether the start is a ball that was tuned at length, for just such conditions and such a print."""
    model, lettering = bench.model, bench.lettering
    return (
        "offsets" in model.parameters
        and str(bench.simulation.conditions) == str(Everyday())
        and model.material.is_uniform
        and (lettering is None or lettering.even)
        and bool(np.ptp(bench.targets) < 1e-9)
        and abs(model.hull.ball_radius / usual_radius(len(model.faces)) - 1) < _SAME_SIZE
        and bench.max_bias >= USUAL_MAX_BIAS
    )
