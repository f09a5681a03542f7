"""One toss, step by step, in the world's frame."""

from dataclasses import dataclass

import numpy as np

from fairdice.physics.conditions import Table, Throw
from fairdice.physics.fast.model import STATE_ROWS
from fairdice.physics.fast.tosser import FastTosser
from fairdice.physics.starts import HEIGHT, PLACE, SPIN, TIME, UP, VELOCITY, vectors
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.polytope import plane_axes

_MAX_STEPS = 60_000
_LONGEST_S = 10.0
_FRAME_S = 0.005


@dataclass(frozen=True, eq=False)
class Replay:
    times: Floats  # (n,) s
    positions: Floats  # (n, 3) mm, of the centre of mass, z up, from a tray's centre
    rotations: Floats  # (n, 3, 3), from the die's own frame to the world


def replay(die: Die, table: Table, throw: Throw, seed: int = 0) -> Replay:
    """The seed's first toss, followed until the die is still rather than until its result is certain."""
    tosser = FastTosser(die, table, throw, step_scale=0.5).without_early_stops()
    body, start = tosser.body, tosser.starts.draw(seed, 0, 1)
    ahead = vectors(start[0], VELOCITY).copy() if throw.speed else plane_axes(vectors(start[0], UP))[0]
    trace = np.full((_MAX_STEPS, STATE_ROWS), np.nan)
    tosser.run(start, trace)
    trace = trace[trace[:, TIME] * body.time_s <= _LONGEST_S]
    ups = trace[:, UP : UP + 3]
    lively = np.flatnonzero((ups @ ups[-1] < np.cos(0.02)) | (_speeds(trace) > 0.15))
    trace = trace[: lively.max(initial=0) + 50]
    rotations, durations = _rotations(trace, ahead), np.diff(trace[:, TIME])
    positions = np.zeros((len(trace), 3))
    velocities = np.einsum("nij,nj->ni", rotations, trace[:, VELOCITY : VELOCITY + 3])
    positions[1:] = np.cumsum(velocities[:-1] * durations[:, None], axis=0)
    positions += rotations[0] @ vectors(trace[0], PLACE)
    positions[:, 2] = trace[:, HEIGHT]
    times = trace[:, TIME] * body.time_s
    frames = np.unique(times // _FRAME_S, return_index=True)[1]
    return Replay(times[frames], positions[frames] * body.reach_mm, rotations[frames] @ body.axes.T)


def _speeds(trace: Floats) -> Floats:
    return np.linalg.norm(trace[:, VELOCITY : SPIN + 3], axis=1)


def _rotations(trace: Floats, ahead: Floats) -> Floats:
    """The kernel keeps only which way is up, so carry the first direction of travel along with the spin."""
    rotations = np.empty((len(trace), 3, 3))
    turns = trace[:, SPIN : SPIN + 3] * np.diff(trace[:, TIME], append=trace[-1, TIME])[:, None] / 2
    for rotation, up, turn in zip(rotations, trace[:, UP : UP + 3], turns, strict=True):
        rotation[2] = up / np.linalg.norm(up)
        ahead = ahead - (ahead @ rotation[2]) * rotation[2]
        rotation[0] = ahead = ahead / np.linalg.norm(ahead)
        swept = np.cross(ahead, turn)
        ahead = ahead + 2 * (swept + np.cross(swept, turn)) / (1 + turn @ turn)
    rotations[:, 1] = np.cross(rotations[:, 2], rotations[:, 0])
    return rotations
