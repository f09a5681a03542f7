"""What to call a die's results, and the phrases and page parts about its tosses, for `toss` and `design`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from fairdice.errors import InputError
from fairdice.physics.body import Body
from fairdice.physics.conditions import TABLES, Table, Throw
from fairdice.report.decimals import bias_figure, estimate_parts, upper_bound
from fairdice.report.document import Block, IntervalRow, Intervals, Motion
from fairdice.runs.measure import Measurement, Survey
from fairdice.shapes.die import NO_FACE, ROLL_AGAIN, Die, rising
from fairdice.shapes.mesh.die import UNNAMED
from fairdice.shapes.mesh.parts import WARNING
from fairdice.stats.intervals import Estimate

if TYPE_CHECKING:
    from fairdice.printing.engrave import Engraved

HOW_TO_NAME = (
    "Numbers on the mesh are not read, so its results are lettered here. Name them with --labels, in the "
    "order of the letters. --plot FILE.png shows each from above."
)

_LIVELY = 0.9  # restitution
_SLIPPERY = 0.02  # friction


def result_names(die: Die) -> list[str]:
    """For each face, the result that shows while it is down. Our own count goes by letters, never numbers."""
    if die.is_named:
        return list(die.labels)
    letters = {label: _letters(index) for index, label in enumerate(sorted(set(die.labels), key=rising))}
    return [letters[label] for label in die.labels]


def faces_in_order(die: Die) -> list[int]:
    """From the lowest label up, which is the order that `labels=` takes."""
    return sorted(range(len(die.faces)), key=lambda face: rising(die.labels[face]))


def named(die: Die, labels: str | Sequence[object]) -> Die:
    """The same solid, with these labels in place of its own from the lowest up."""
    from fairdice.printing.numbering import with_labels
    from fairdice.tasks.options.lettering import parse_labels

    if die.lettering is not None:
        raise InputError("This saved die is engraved with its own labels. Leave out --labels.")
    die = with_labels(die, parse_labels(labels))
    if not die.is_mesh:
        return die
    notes = tuple(note for note in die.notes if note != UNNAMED)
    return replace(die, parameters={**die.parameters, "named": True}, notes=notes)


def has_arrows(engraved: "Engraved") -> bool:
    """Whether some face bears the arrow that means "roll again"."""
    die = engraved.die
    is_cut = any(cut.face is not None and die.labels[cut.face] == ROLL_AGAIN for cut in engraved.cuts)
    return is_cut and ROLL_AGAIN not in (die.lettering or {}).get("symbols", ())


def millimetres(length: Estimate) -> str:
    """`15.79 mm (15.77 to 15.81)`."""
    return "{} mm ({})".format(*estimate_parts(length, as_percent=False))


def worst_bias(measured: Measurement) -> str:
    return bias_figure(measured.worst) if measured.tally.settled else "unknown"


def doubts(measured: Measurement) -> list[str]:
    """Why these tosses cannot vouch for the die, whatever they show."""
    misfits = () if measured.fair_by_symmetry else (each.table.misfit_warning for each in measured.scenarios)
    return [measured.die.doubt, *dict.fromkeys(misfits)]


def assumed(measured: Measurement) -> list[str]:
    """What a headline must add about how the die was read."""
    die, tally = measured.die, measured.tally
    sentences = [note for note in die.notes if note.startswith(WARNING)]
    if die.assumed:
        often = f"once in {tally.tosses / max(tally.on_round, 1):,.0f}" if tally.on_round else "in none of"
        count = "" if tally.on_round else f" {tally.tosses:,}"
        sentences.append(f"{die.assumed} It stopped elsewhere {often}{count} tosses.")
    return sentences


def notes(die: Die) -> list[str]:
    return [HOW_TO_NAME if note == UNNAMED else note for note in die.notes if not note.startswith(WARNING)]


def faceless(measured: Measurement) -> list[str]:
    """Sentences on the tosses that gave no face, if there were any."""
    sentences = []
    for part in measured.each:
        tally, on = part.tally, f" on {part.conditions.name}" * (len(measured.each) > 1)
        of = f"of {tally.tosses:,} tosses{on}"
        if tally.on_round:
            cocked = f" {tally.cocked:,} of them were cocked against a wall." * bool(tally.cocked)
            sentences.append(f"{tally.on_round:,} {of} ended on no face, which means roll again.{cocked}")
        if tally.unsettled:
            sentences.append(f"{tally.unsettled:,} {of} did not settle. {why_unsettled(part.table)}")
    return sentences


def over_the_range(survey: Survey) -> str:
    name = survey.conditions.name
    if survey.bias_95.low == 0:
        return f"On 19 in 20 {name} tables, no result is over {upper_bound(survey.bias_95)} off."
    return (
        f"On {name} tables its worst result is typically {bias_figure(survey.bias_median)} off, "
        f"and within {bias_figure(survey.bias_95)} on 19 in 20 of them."
    )


def shows_only_noise(survey: Survey) -> bool:
    """Whether symmetry gives its figure, and not its tosses."""
    return bool(survey.inferred) or survey.fair_by_symmetry


def spread(survey: Measurement, max_bias: float) -> list[Block]:
    """How each result's bias varies over a range. Nothing, for named tables."""
    if not isinstance(survey, Survey):
        return []
    if shows_only_noise(survey):
        return [over_the_range(survey)]
    die, shares, rows = survey.die, survey.shares, []
    counted = [face for face, label in enumerate(die.labels) if label in die.target]
    scale = shares[:, counted].sum(axis=1).mean() or 1
    for label in sorted(die.target, key=rising):
        faces = [face for face in counted if die.labels[face] == label]
        low, high = survey.range_of(faces, of_all=False)
        mean = float(np.clip(shares[:, faces].sum(axis=1).mean(), low, high))
        wanted = float(scale * die.target[label])
        rows.append(IntervalRow(label, Estimate(*(share / wanted - 1 for share in (mean, low, high))), 0.0))
    caption = (
        "How much more or less often each result comes up than it should: on average, and the range that "
        f"holds 95% of {len(survey.tallies)} tables and throws, with the counting noise taken out."
    )
    return [over_the_range(survey), Intervals(rows, caption, (-max_bias, max_bias), signed=True)]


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
    caption = f"One toss by the fast engine, on the table “{table.name}”.{ending}"
    body = Body.of(die)
    wall = body.wall(table) * body.reach_mm
    return Motion(toss.times, toss.positions, toss.rotations, die.mass.centre, caption, wall)


def _letters(index: int) -> str:
    """A to Z, then AA and so on."""
    return ("" if index < 26 else _letters(index // 26 - 1)) + chr(ord("A") + index % 26)
