"""Tosses in pybullet, one after another, each until its result can no longer change."""

import math
from threading import Lock

import numpy as np

from fairdice.physics.body import BOUNCE_THRESHOLD
from fairdice.physics.bullet.resistance import braked, can_roll, is_lively, resistance
from fairdice.physics.bullet.world import STEPS_A_CALL, State, World
from fairdice.physics.conditions import Table, Throw
from fairdice.physics.endings import AT_REST, MOVING
from fairdice.physics.fast.kernel import judge_one
from fairdice.physics.fast.model import STATE_ROWS
from fairdice.physics.starts import COLUMNS, HEIGHT, STILL_SINCE, TIME
from fairdice.physics.tosser import Engine
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats

_LONGEST_STEP = 0.013
_MAX_TRAVEL = 0.06  # reaches that a corner may fall, or radians that the die may turn, in a step
_MAX_GAIN = 0.002  # share of its spin's energy that the integrator may add in a unit of time
_ON_RIM = 0.125  # of the step: a coin that wobbles on its rim gathers an error in proportion to it
_TIME_TO_FALL = 10.0


class BulletTosser(Engine):
    def __init__(self, die: Die, table: Table, throw: Throw, step_scale: float = 1.0) -> None:
        super().__init__(die, table, throw)
        self._world = World(self.body, table, step_scale, 2 * self.starts.height + 20)
        self._step_scale, self._inertia = step_scale, self.body.inertia.tolist()
        self._coin_axis = self.body.axes[2].tolist() if die.sectors else None
        self._one_at_a_time = Lock()
        judge_one(self.stops, np.zeros((STATE_ROWS, 1)))  # compile now, so that tossing can be timed alone

    def run(self, tosses: Floats) -> int:
        with self._one_at_a_time:
            return sum(map(self._toss_one, tosses))

    def _toss_one(self, toss: Floats) -> int:
        self._world.place(State(*toss[:HEIGHT].reshape(-1, 3).tolist(), float(toss[HEIGHT])))
        judged = np.zeros((STATE_ROWS, 1))
        ending, steps = self._follow(judged, resist_from=0)
        if ending == AT_REST and not can_roll(self.body, self._world.state()):
            # It may be balanced on an edge, by rolling friction or by luck. If so, this lets it fall.
            self._world.resist(0, 0)
            self._world.forget_contacts()
            judged[STILL_SINCE] = judged[TIME]
            steps += self._follow(judged, resist_from=judged[TIME, 0] + _TIME_TO_FALL)[1]
        toss[:] = judged[:COLUMNS, 0]
        return steps

    def _follow(self, judged: Floats, resist_from: float) -> tuple[int, int]:
        """The ending and the steps. The stop rules get a copy of the state, so their coasting is ignored."""
        state, time, steps, column = self._world.state(), judged[TIME, 0], 0, judged[:, 0]
        while True:
            up, velocity, spin, place, height = state
            # Sinking into the table is no loss of energy.
            height += self._world.depth() if height < 1 else 0
            column[: TIME + 1] = (*up, *velocity, *spin, *place, height, time)
            if (ending := judge_one(self.stops, judged)) != MOVING:
                return ending, steps
            step = self._step_scale * safe_step(state, self._inertia)
            step *= _ON_RIM if self._may_be_on_a_rim(state) else 1
            state = self._advance(state, step, self.stops.rolling_friction if time >= resist_from else 0)
            time, steps = time + step * STEPS_A_CALL, steps + STEPS_A_CALL

    def _advance(self, state: State, step: float, rolling_friction: float) -> State:
        by_hand = rolling_friction and self.body.die.hull.arcs and is_lively(state)
        if rolling_friction:
            self._world.resist(*((0, 0) if by_hand else resistance(self.body, rolling_friction, state)))
        self._world.advance(step)
        before, state = state, self._world.state()
        # The table's push, from what the die's climb gained over free fall.
        if by_hand and (load := state.climb - before.climb + step * STEPS_A_CALL) > 1e-9:
            if self._coin_axis and load > step * STEPS_A_CALL + BOUNCE_THRESHOLD:
                load = 0.0  # a coin bounces freely
            state = braked(self.body, rolling_friction * load, state)
            self._world.set_motion(state)
        return state

    def _may_be_on_a_rim(self, state: State) -> bool:
        if self._coin_axis is None or state.height > 1:
            return False
        return 0.02 < abs(sum(u * a for u, a in zip(state.up, self._coin_axis, strict=True))) < 0.9995


def safe_step(state: State, inertia: list[float]) -> float:
    """The usual step, or a shorter one while the die falls or spins too fast for it."""
    (a, b, c), (x, y, z) = inertia, state.spin
    spin = math.hypot(x, y, z)
    landing = math.sqrt(state.climb**2 + 2 * abs(state.height))
    step = _MAX_TRAVEL / max(landing, spin, _MAX_TRAVEL / _LONGEST_STEP)
    # pybullet steps Euler's equations explicitly, which adds this energy each step, over the step squared.
    gain = ((b - c) * y * z) ** 2 / a + ((c - a) * z * x) ** 2 / b + ((a - b) * x * y) ** 2 / c
    allowed = _MAX_GAIN * (a * x * x + b * y * y + c * z * z)
    return step if gain * step <= allowed else allowed / gain
