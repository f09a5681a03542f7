"""Designing a Voronoi die: its faces are moved and tilted until the tosses come out as they should."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from fairdice.errors import InputError
from fairdice.fit.tuning import tune
from fairdice.fit.tuning_search import Goal
from fairdice.fit.tuning_shape import polyhedron
from fairdice.printing.tops import has_own_tops
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.planed import planed
from fairdice.shapes.size import size_of
from fairdice.shapes.symmetry import symmetries
from fairdice.shapes.voronoi import face_offsets
from fairdice.tasks.design_brief import Brief
from fairdice.tasks.design_checks import check_settles
from fairdice.tasks.design_workshop import Workshop

_CLEAR_OF_BALL = 1.01


def design_voronoi(brief: Brief, shop: Workshop) -> tuple[Die, Die]:
    """The tuned blank, and the finished die that it was before tuning."""
    start, targets = shop.model, shop.face_targets()

    @lru_cache(maxsize=64)
    def finished(poles: bytes) -> Die | None:
        try:
            die = shop.finish(_blank(np.frombuffer(poles).reshape(-1, 3), brief))
        except InputError:  # a face has vanished, cannot be rested on, or has no room for its label
            return None
        return die if has_own_tops(die) else None

    def count(plan: Sequence[tuple[Floats, int]]) -> Floats:
        dice = [(finished(poles.tobytes()) or shop.labelled(_blank(poles, brief)), n) for poles, n in plan]
        found = shop.toss([(die, how, n) for die, n in dice for how in shop.simulations], "Tuning the faces")
        check_settles(found)
        return np.reshape([measured.tally.counts for measured in found], (len(plan), -1, len(targets)))

    goal = Goal(targets, len(shop.simulations), count, lambda poles: finished(poles.tobytes()) is not None)
    offsets = face_offsets(start)
    group = [s for s in symmetries(start) if np.array_equal(targets[s.permutation], targets)]
    poles = start.normals * (offsets.mean() / offsets)[:, None]
    return _blank(tune(poles, group, goal, brief.max_bias, shop.simulations[0].seed), brief), shop.finish(
        start
    )


def _blank(poles: Floats, brief: Brief) -> Die:
    """The die about its centre of mass, at the size asked for, lying on its first face."""
    shape = polyhedron(poles)
    if not (shape.heights > 0).all():
        raise InputError("These planes enclose no solid.")
    reach = np.linalg.norm(shape.corners - shape.centre, axis=2).max()
    normals, radius = _first_down(poles / np.linalg.norm(poles, axis=1, keepdims=True)), brief.radius
    for _ in range(1 if brief.size is None else 4):  # rounding may lower the top, and does not scale
        die = planed(normals, shape.heights[0] * radius / reach, _CLEAR_OF_BALL * radius, brief.rounding)
        radius *= (brief.size or 1) / size_of(die)
    return die


def _first_down(normals: Floats) -> Floats:
    """Turned the short way until the first is -z."""
    x, y, z = normals[0]
    axis = np.array([-y, x, 0])
    swept = np.cross(axis, normals)
    return normals + swept + np.cross(axis, swept) / (1 - z)
