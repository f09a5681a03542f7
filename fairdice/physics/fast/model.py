"""What the kernel is told, in engine units and the body frame, and where it keeps each toss."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from fairdice.physics.body import Triple
from fairdice.physics.starts import COLUMNS

# The state array has a column for each lane. Its rows are a toss's columns, and then these.
STILL_UP, HORIZON = COLUMNS, COLUMNS + 3
LEAP = HORIZON + 1  # the speed with which a rolling die last left the table
WALL_TIME = LEAP + 1  # when it last met the wall
STATE_ROWS = WALL_TIME + 1

# Columns of a planed ball's flats. The normal takes three. The cap is what was planed off.
FLAT_NORMAL, CAP_COSINE, CAP_SINE = 0, 3, 4
FLAT_COLUMNS = 5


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
    gyroscopic: Triple
    restitution: float
    friction: float
    rolling_friction: float
    wall: float  # the radius of the tray, or 0
    hop: float  # the least speed at which a contact leaves the table
    max_turn: float  # rad, in one step near the table
    free_turn: float  # rad, in one step out of its reach
    leap_turn: float  # rad, in one leap of a die that rolls
    rolling_weight: float  # how much more the square of its rate of rolling counts towards that turn
    midpoint_passes: int
