"""Phrases and page parts about one die's tosses, shared by `toss` and `design`."""

from fairdice.physics.conditions import TABLES, Table, Throw
from fairdice.report.decimals import estimate_parts, with_interval
from fairdice.report.document import Motion
from fairdice.runs.measurement import Measurement
from fairdice.shapes.die import NO_FACE, Die
from fairdice.stats.intervals import Estimate

_LIVELY = 0.9  # restitution
_SLIPPERY = 0.02  # friction


def millimetres(length: Estimate) -> str:
    """`15.79 mm (15.77 to 15.81)`."""
    return "{} mm ({})".format(*estimate_parts(length, as_percent=False))


def worst_bias(measured: Measurement) -> str:
    return with_interval(measured.bias.worst) if measured.tally.settled else "unknown"


def faceless(measured: Measurement) -> list[str]:
    """Sentences on the tosses that gave no face, if there were any."""
    tally, table = measured.tally, measured.table
    kinds = (
        (tally.unsettled, f"did not settle. {why_unsettled(table)}"),
        (tally.on_round, "stopped on no face, which means roll again."),
    )
    return [
        f"On {table.name}, {count:,} of {tally.tosses:,} tosses {what} They are counted apart."
        for count, what in kinds
        if count
    ]


def why_unsettled(table: Table) -> str:
    """The likeliest cause, as a sentence."""
    if not table.rolling_friction:
        return (
            "The table has no rolling friction, so a die can roll or spin for ever: give it some, such as "
            f"the {TABLES['hard'].rolling_friction:g} that a .toml table has by default."
        )
    if table.restitution > _LIVELY:
        return f"With a restitution of {table.restitution:g}, the die is likely to be bouncing still."
    if table.friction < _SLIPPERY:
        return f"With a friction of {table.friction:g}, the die is likely to be sliding still."
    return "The die is likely to be rolling or spinning still, for want of more rolling friction."


def motion(die: Die, table: Table, throw: Throw, seed: int) -> Motion:
    from fairdice.physics.fast.replay import replay

    toss = replay(die, table, throw, seed)
    face = die.face_under(-toss.rotations[-1, 2])[0]
    ending = "" if face == NO_FACE else f" It ends showing {die.labels[face]}."
    caption = f"One toss by the fast engine: table {table.name}, throw {throw.name}.{ending}"
    return Motion(toss.times, toss.positions, toss.rotations, die.mass.centre, caption)
