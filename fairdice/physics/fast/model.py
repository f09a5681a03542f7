"""What the kernel is told, in engine units and the body frame, and where it keeps each toss."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

Triple = tuple[float, float, float]

# Rows of the state array, which has a column for each lane. A vector takes three.
UP, VELOCITY, SPIN = 0, 3, 6
HEIGHT, HORIZON, TIME, ENDING = 9, 10, 11, 12
STILL_UP, STILL_SINCE = 13, 16
LEAP = 17  # the speed with which a rolling die last left the table
STATE_ROWS = 18

# Columns of a planed ball's flats. The normal takes three. The cap is what was planed off.
FLAT_NORMAL, CAP_COSINE, CAP_SINE = 0, 3, 4
FLAT_COLUMNS = 5


def triple(vector: NDArray[Any]) -> Triple:
    return float(vector[0]), float(vector[1]), float(vector[2])


class SupportLookup(NamedTuple):
    """The corners to try for the up directions in each cell of a cube map. No cells: try them all."""

    cells_across: int
    sweeps: tuple[float, float]  # rad: a step that turns up by less than these has a shorter list
    list_of: NDArray[Any]  # the number of the list for each length of sweep and, within that, each cell
    first_row: NDArray[Any]  # a list's rows run up to the next list's first
    blocks: NDArray[Any]  # (n, BLOCK) float32: a row of x, one of y and one of z for each block of corners


class Polytope(NamedTuple):
    corners: NDArray[Any]  # (n, 3)
    lookup: SupportLookup
    rounding: float


class Round(NamedTuple):
    """A planed ball or, with no flats, a cylinder."""

    centre: Triple
    radius: float
    half_axis: Triple  # from a cylinder's centre to the middle of one end
    flats: NDArray[Any]
    corners: NDArray[Any]  # (n, 3): where flats meet
    rounding: float


class Dynamics(NamedTuple):
    inertia: Triple
    inverse_inertia: Triple
    gyroscopic: Triple  # Euler's equations: the x rate is gyroscopic[0]·spin[1]·spin[2]
    restitution: float
    friction: float
    rolling_friction: float
    hop: float  # the least speed at which a contact leaves the table
    max_turn: float  # rad, in one step near the table
    free_turn: float  # rad, in one step out of its reach
    leap_turn: float  # rad, in one leap of a die that rolls
    rolling_weight: float  # how much more the square of its rate of rolling counts towards that turn
    midpoint_passes: int


class Stops(NamedTuple):
    """`Endings`, as plain numbers."""

    traps: NDArray[Any]
    side_axis: Triple
    side_moment: float
    side_radius: float
    side_max_lean: float  # 0: no round side
    side_barrier: float
    side_max_swerve: float
    side_slide_weight: float
    time_limit: float
    max_locked: float
    endless_energy: float
    max_energy: float  # far more than any throw gives
