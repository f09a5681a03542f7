"""A die as the engines see it.

Engine units make gravity, the mass and the die's reach (from its centre of mass to its farthest
point) all 1. The body frame has its origin at the centre of mass and lies along the principal axes.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fairdice.errors import InputError
from fairdice.physics.conditions import Table
from fairdice.physics.everyday import EVERYDAY, SPANS
from fairdice.physics.smoothing import smoothed
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.units import GRAVITY_MM_S2

BOUNCE_THRESHOLD = 0.1  # slower impacts are inelastic
EDGE_FADE = 0.3  # the most rolling friction on an edge, over the spin
CONTACT_TIME = 0.04  # impacts this close together overlap: 1.3 ms for a reach of 10 mm (assumed)
_LEAST_WALL = 3.0
NOISE_DECIMALS = 12  # beyond these, a zero holds noise that differs between versions of numpy
MANY_CORNERS = 48
TIME_LIMIT = 2000.0  # a toss still moving then is unsettled: about a minute for a reach of 10 mm

Triple = tuple[float, float, float]


def triple(vector: Floats) -> Triple:
    return float(vector[0]), float(vector[1]), float(vector[2])


@dataclass(frozen=True, eq=False)
class Body:
    die: Die
    reach_mm: float
    axes: Floats  # columns: the principal axes in the die's frame, right-handed
    inertia: Floats  # the principal moments

    @staticmethod
    @lru_cache(maxsize=8)
    def of(die: Die) -> "Body":
        die = smoothed(die)
        reach = _reach(die)
        inertia = die.mass.inertia
        if np.abs(inertia - np.diag(np.diag(inertia))).max() < 1e-12 * inertia.trace():
            # Equal moments leave the axes free, and rounding would choose them differently on each CPU.
            moments, axes = np.diag(inertia), np.eye(3)
        else:
            moments, axes = np.linalg.eigh(inertia)
            axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), range(3)])
            axes[:, 2] *= np.sign(np.linalg.det(axes))
        return Body(die, reach, axes, moments / reach**2)

    @property
    def time_s(self) -> float:
        """Seconds in one engine unit of time."""
        return math.sqrt(self.reach_mm / GRAVITY_MM_S2)

    @property
    def gyroscopic(self) -> Floats:
        """Euler's equations: the spin's x rate is the first of these times its y and its z."""
        return ((np.roll(self.inertia, -1) - np.roll(self.inertia, -2)) / self.inertia).round(NOISE_DECIMALS)

    def wall(self, table: Table) -> float:
        """The tray's radius, or 0."""
        least_mm = 2 * _LEAST_WALL * self.reach_mm
        if table.name == EVERYDAY and table.tray >= SPANS["tray"].low:
            return max(table.tray / 2 / self.reach_mm, _LEAST_WALL)  # a giant die is rolled in a giant tray
        if 0 < table.tray < least_mm:
            raise InputError(
                f"A tray of {table.tray:g} mm is too small to roll this die in. It must be at least "
                f"{math.ceil(least_mm)} mm across, which is {_LEAST_WALL:g} times the die."
            )
        return table.tray / 2 / self.reach_mm

    def points(self, in_die_frame: Floats) -> Floats:
        """Points in the die's frame and millimetres, in the body frame and engine units."""
        return (in_die_frame - self.die.mass.centre) @ self.axes / self.reach_mm

    def directions(self, in_die_frame: Floats) -> Floats:
        return in_die_frame @ self.axes

    def die_directions(self, in_body_frame: Floats) -> Floats:
        return in_body_frame @ self.axes.T


def shape_kind(die: Die) -> str:
    if smoothed(die).hull.arcs:
        return "round"
    return "many-cornered" if len(die.hull.corners) > MANY_CORNERS else "polyhedron"


def _reach(die: Die) -> float:
    hull, centre = die.hull, die.mass.centre
    reaches = [np.linalg.norm(hull.corners - centre, axis=1).max(initial=0.0)]
    if hull.ball_radius:
        # Every rim and corner of a planed sphere lies within its ball.
        return float(hull.ball_radius + np.linalg.norm(centre) + hull.rounding)
    for arc in hull.arcs:
        along = (arc.centre - centre) @ arc.axis
        across = np.linalg.norm(arc.centre - centre - along * arc.axis)
        reaches.append(math.hypot(along, across + arc.radius))
    return float(max(reaches) + hull.rounding)
