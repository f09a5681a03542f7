"""The loop: step every lane, judge them, and refill those that have finished."""

import numpy as np

from fairdice.compiled import cached_njit
from fairdice.physics.endings import MOVING, Stops
from fairdice.physics.fast.flight import LONGEST_STEP
from fairdice.physics.fast.model import HORIZON, STATE_ROWS, Dynamics, Polytope, Round
from fairdice.physics.fast.steps import advance
from fairdice.physics.fast.stopping import judge
from fairdice.physics.starts import COLUMNS, ENDING
from fairdice.shapes.hull import Floats

_IDLE = -1


@cached_njit(nogil=True, error_model="numpy")
def toss_all(
    surface: Polytope | Round,
    dynamics: Dynamics,
    stops: Stops,
    tosses: Floats,
    state: Floats,
    scratch: Floats,
    steps_a_round: int,
    trace: Floats,
) -> int:
    """Replace each toss's start by its last state. Gives the steps taken in all.

    The rows of `trace` get the first lane's state before each round.
    """
    in_lane = np.full(state.shape[1], _IDLE)
    launched = busy = rounds = steps = 0
    while True:
        for lane in range(len(in_lane)):
            toss = in_lane[lane]
            if toss != _IDLE:
                if state[ENDING, lane] == MOVING:
                    continue
                for row in range(COLUMNS):
                    tosses[toss, row] = state[row, lane]
                in_lane[lane], busy = _IDLE, busy - 1
            if launched < len(tosses):
                for row in range(STATE_ROWS):
                    state[row, lane] = tosses[launched, row] if row < COLUMNS else 0
                state[HORIZON, lane] = LONGEST_STEP
                in_lane[lane], launched, busy = launched, launched + 1, busy + 1
        for row in range(STATE_ROWS if rounds < len(trace) else 0):
            trace[rounds, row] = state[row, 0]
        if not busy:
            return steps
        advance(surface, dynamics, state, scratch, steps_a_round)
        judge(stops, state)
        rounds, steps = rounds + 1, steps + busy * steps_a_round


@cached_njit(error_model="numpy")
def judge_one(stops: Stops, state: Floats) -> int:
    """The ending, or MOVING, of another engine's toss, whose `state` is (STATE_ROWS, 1)."""
    judge(stops, state)
    return int(state[ENDING, 0])
