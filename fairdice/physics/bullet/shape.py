"""A die's hull as a pybullet collision shape, in the body frame and engine units.

Cylinders are exact, and so is rounding, which is pybullet's collision margin. pybullet snaps a
polytope's corners to a grid, by up to 0.0003 of the reach. It has no planed sphere, so that
becomes the hull of points on its surface.
"""

import math
from typing import Any

import numpy as np

from fairdice.physics.body import Body
from fairdice.physics.bullet.library import pybullet
from fairdice.physics.bullet.rotations import quaternion
from fairdice.shapes.hull import Arc, Floats, Hull
from fairdice.shapes.surface import spiral_points

_TINY_MARGIN = 1e-6  # the default, 0.001, would grow the hull and round its edges
_SPACING = 0.04  # rad, between the points on a curved part at the usual step


def collision_shape(body: Body, step_scale: float) -> dict[str, Any]:
    """The arguments of `createCollisionShape`."""
    hull = body.die.hull
    if not _is_cylinder(hull):
        points = body.points(_surface_points(hull, _SPACING * math.sqrt(step_scale)))
        return {"shapeType": pybullet.GEOM_MESH, "vertices": points.tolist()}
    one, other = hull.arcs
    frame = body.directions(np.array([one.middle, np.cross(one.axis, one.middle), one.axis])).T
    # A hull's margin grows outward, but a cylinder's is taken out of its size.
    return {
        "shapeType": pybullet.GEOM_CYLINDER,
        "radius": (one.radius + hull.rounding) / body.reach_mm,
        "height": (np.linalg.norm(one.centre - other.centre) + 2 * hull.rounding) / body.reach_mm,
        "collisionFramePosition": body.points((one.centre + other.centre) / 2).tolist(),
        "collisionFrameOrientation": quaternion(frame),
    }


def collision_margin(body: Body) -> float:
    return max(body.die.hull.rounding / body.reach_mm, _TINY_MARGIN)


def _is_cylinder(hull: Hull) -> bool:
    if len(hull.arcs) != 2 or len(hull.corners) or hull.ball_radius:
        return False
    one, other = hull.arcs
    in_line = np.allclose(np.cross([other.axis, other.centre - one.centre], one.axis), 0)
    return (
        in_line
        and math.isclose(one.radius, other.radius)
        and min(one.half_angle, other.half_angle) >= math.pi
    )


def _surface_points(hull: Hull, spacing: float) -> Floats:
    return np.vstack(
        [hull.corners, *(_arc_points(arc, spacing) for arc in hull.arcs), _ball_points(hull, spacing)]
    )


def _arc_points(arc: Arc, spacing: float) -> Floats:
    return arc.points(np.linspace(0, 1, 2 + int(2 * arc.half_angle / spacing)))


def _ball_points(hull: Hull, spacing: float) -> Floats:
    """Even points over what the flats leave of the ball."""
    points = hull.ball_radius * spiral_points(round(4 * math.pi / spacing**2) if hull.ball_radius else 0)
    return points[(points @ hull.ball_cuts[:, :3].T <= hull.ball_cuts[:, 3]).all(axis=1)]
