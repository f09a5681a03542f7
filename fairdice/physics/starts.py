"""How each numbered toss leaves the hand, from the seed and its number alone."""

import json
import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numba import njit

from fairdice.compiled import cached_njit
from fairdice.physics.body import Body
from fairdice.physics.conditions import Throw
from fairdice.shapes.hull import Floats
from fairdice.shapes.polytope import plane_axes

# A toss is a row of these, in engine units and the body frame: first its start, and then its last state.
# A vector takes three columns. PLACE is level, from the tray's centre, and is followed only in a tray.
UP, VELOCITY, SPIN, PLACE = 0, 3, 6, 9
HEIGHT, TIME, BOUNCES, STILL_SINCE, ENDING = 12, 13, 14, 15, 16
COLUMNS = 17

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FLIP_WOBBLE = 0.02  # each spin component's deviation in a flip, over the flip's rate
_EXIT_BLUR = 0.1  # the same after a tower or a cup, so that no two tosses have one spin
_CLEARANCE = 1.05  # the lowest start, in reaches
_NEARLY_A_TOP = 1e-3  # the product of the gyroscopic factors, by which the rate of spin wanders
_MIDDLE = 0.5  # of a tray's radius: a toss starts anywhere within this


def vectors(tosses: Floats, column: int) -> Floats:
    return tosses[..., column : column + 3]


@dataclass(frozen=True, eq=False)
class Starts:
    """A throw of one body, in engine units."""

    height: float
    speed: float
    spin: float
    flips: bool
    fall: float  # the time of free fall that changes nothing but the height, and may be skipped
    scatter: float  # the radius within which it starts
    coin_axes: Floats  # rows: two diameters and the axis, in the body frame; empty unless the die has ends
    exits: (
        Floats  # rows: height, speed, climb, and the spin ahead, to the left and up, over the throw's means
    )

    @classmethod
    def of(cls, body: Body, throw: Throw, wall: float) -> "Starts":
        axis = next((body.die.faces[face].normal for face in body.die.ends), None)
        coin_axes = np.empty((0, 3)) if axis is None else np.vstack([plane_axes(axis), axis])
        height, flips = max(throw.height / body.reach_mm, _CLEARANCE), throw.style == "flip"
        speed, scatter = throw.speed * 1000 * body.time_s / body.reach_mm, _MIDDLE * wall
        # With two equal moments a tumble keeps its law: any orientation, and a Gaussian spin.
        is_top = abs(body.gyroscopic.prod()) < _NEARLY_A_TOP and throw.style == "tumble"
        fall = is_top * math.sqrt(2 * (height - _CLEARANCE))
        if wall and speed:
            fall = min(fall, (wall - scatter - 1) / speed)
        spin, exits = throw.spin * body.time_s, np.reshape(_exits().get(throw.style, []), (-1, 6))
        return cls(height, speed, spin, flips, fall, scatter, body.directions(coin_axes), exits)

    def draw(self, seed: int, first: int, count: int, fallen: bool = False) -> Floats:
        """A row a toss: as it leaves the hand or, if `fallen`, as it might be after `fall`."""
        throw = self.height, self.speed, self.spin, self.scatter, fallen * self.fall
        return _draw(np.uint64(seed), np.uint64(first), count, throw, self.flips, self.coin_axes, self.exits)


@cache
def _exits() -> dict[str, list[list[float]]]:
    """From experiments/tower_and_cup.py."""
    return json.loads(files(__package__).joinpath("exits.json").read_text("utf-8"))


@njit(inline="always")
def _mix(bits: np.uint64) -> np.uint64:
    """The output function of SplitMix64 (Steele, Lea and Flood 2014)."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@njit
def _in_disc(stream: np.uint64) -> tuple[np.uint64, float, float, float]:
    """The advanced stream, a uniform point of the unit disc, and its squared length."""
    while True:
        stream += _GOLDEN
        bits = _mix(stream)
        x = (np.int64(bits >> np.uint64(32)) + 0.5) / 2.0**31 - 1
        y = (np.int64(bits & np.uint64(0xFFFFFFFF)) + 0.5) / 2.0**31 - 1
        if x * x + y * y < 1:
            return stream, x, y, x * x + y * y


@njit
def _normal_pair(stream: np.uint64) -> tuple[np.uint64, float, float]:
    stream, x, y, square = _in_disc(stream)
    factor = math.sqrt(-2 * math.log(square) / square)
    return stream, x * factor, y * factor


@njit
def _orient_uniformly(stream: np.uint64, frame: Floats) -> np.uint64:
    """Marsaglia's (1972) uniform quaternion: the law of a normalised Gaussian one, with no logarithm."""
    stream, w, x, first_square = _in_disc(stream)
    stream, y, z, second_square = _in_disc(stream)
    factor = math.sqrt((1 - first_square) / second_square)
    y, z = y * factor, z * factor
    frame[0, 0], frame[0, 1], frame[0, 2] = 2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)
    frame[1, 0], frame[1, 1], frame[1, 2] = 1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)
    return stream


@njit
def _orient_on_diameter(stream: np.uint64, coin_axes: Floats, frame: Floats) -> np.uint64:
    """Any phase of a turn about any diameter, which lies level and across the direction of travel."""
    stream, x, y, across = _in_disc(stream)
    stream, cos, sin, turn = _in_disc(stream)
    for k in range(3):
        radial = (x * coin_axes[0, k] + y * coin_axes[1, k]) / math.sqrt(across)
        frame[0, k] = (cos * coin_axes[2, k] + sin * radial) / math.sqrt(turn)
        frame[1, k] = (cos * radial - sin * coin_axes[2, k]) / math.sqrt(turn)
    return stream


@cached_njit(nogil=True, error_model="numpy")
def _draw(
    seed: np.uint64, first: np.uint64, count: int, throw: tuple, flips: bool, coin_axes: Floats, exits: Floats
) -> Floats:
    height, speed, spin, scatter, fall = throw
    tosses = np.zeros((count, COLUMNS), np.float32)
    frame, normal = np.empty((2, 3)), np.empty(3)  # up and ahead; three Gaussian numbers
    key = _mix(seed + _GOLDEN)
    for toss in range(count):
        stream = _mix(key ^ _mix((first + np.uint64(toss)) * _GOLDEN))
        if flips and len(coin_axes):
            stream = _orient_on_diameter(stream, coin_axes, frame)
        else:
            stream = _orient_uniformly(stream, frame)
        stream, normal[0], normal[1] = _normal_pair(stream)
        stream, normal[2], _ = _normal_pair(stream)
        x = y = 0.0
        if scatter:
            stream, x, y, _ = _in_disc(stream)
        high, fast, climb, about = height - fall**2 / 2, speed, -fall, (0.0, 1.0 * flips, 0.0)
        noise = _FLIP_WOBBLE if flips else 1.0
        if len(exits):
            bits = _mix(stream + _GOLDEN)
            own, mirror = (
                exits[(bits >> np.uint64(1)) % np.uint64(len(exits))],
                1.0 - 2.0 * (bits & np.uint64(1)),
            )
            high, fast, climb = max(height * own[0], _CLEARANCE), speed * own[1], speed * own[2]
            about, noise = (mirror * own[3], own[4], mirror * own[5]), _EXIT_BLUR
        for k in range(3):
            i, j = (k + 1) % 3, (k + 2) % 3
            up, ahead, left = frame[0, k], frame[1, k], frame[0, i] * frame[1, j] - frame[0, j] * frame[1, i]
            tosses[toss, UP + k], tosses[toss, VELOCITY + k] = up, fast * ahead + climb * up
            tosses[toss, SPIN + k] = spin * (
                about[0] * ahead + about[1] * left + about[2] * up + noise * normal[k]
            )
            tosses[toss, PLACE + k] = scatter * (x * ahead + y * left) + fall * speed * ahead
        tosses[toss, HEIGHT], tosses[toss, TIME] = high, fall
    return tosses  # type: ignore[return-value]
