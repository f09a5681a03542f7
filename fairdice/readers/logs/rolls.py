"""A log of real rolls, of one die or of several."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fairdice.errors import InputError, unknown_name
from fairdice.readers.logs.collect import Collector, Gathered
from fairdice.readers.logs.columns import stated_dice, whole
from fairdice.readers.logs.counts import USUAL_SIZES, Known
from fairdice.readers.logs.labels import MAX_LABELS, match_labels
from fairdice.readers.logs.layout import Asked, Layout
from fairdice.readers.logs.source import Rolls, open_log
from fairdice.readers.tabular.cells import column_name, passed_over, quoted
from fairdice.readers.text import bad_line
from fairdice.shapes.die import Die

Labels = Sequence[str] | int | None  # the die's, or their number; if None they are judged from the rolls


@dataclass(frozen=True, eq=False)
class RollLog:
    counts: Mapping[str, int]  # for every label of the die, seen or not
    order: NDArray[np.int16] | None  # each roll's index into `counts`; None if only counts were given
    notes: tuple[str, ...]  # what was assumed of this die
    roll: str = ""  # the sum that the log says these are totals of, such as "2d6"


@dataclass(frozen=True)
class Logs:
    dice: Mapping[str, RollLog]  # by name, which may be empty for a lone die
    read_as: str  # a sentence
    notes: tuple[str, ...]  # what was passed over


def read_roll_logs(
    source: Rolls, labels: Labels = None, column: str | None = None, by: str | None = None, sums: bool = False
) -> Logs:
    """Every die in a log. `column` picks one, the column `by` names them, and `sums` allows totals."""
    asked = Asked(_known(labels), *(None if name is None else str(name) for name in (column, by)))
    opened = open_log(source, asked)
    layout, collector = opened.layout, Collector(opened.path, opened.layout)
    dice = _wanted(collector.read(opened.rows), layout.wanted)
    for die in dice:
        die.seen.may_be_sums = sums
        if not die.seen.listed:
            die.seen.counts = np.bincount(np.frombuffer(die.order, np.int16)).tolist()
    empty = [f"{quoted(die.name)} has no rolls." for die in dice if not sum(die.seen.counts)]
    if not (dice := [die for die in dice if sum(die.seen.counts)]):
        raise bad_line(
            opened.path, layout.above[-1].line if layout.above else 1, "there are no rolls. Add some."
        )
    stated = _stated(dice, layout) if labels is None else [None] * len(dice)
    logs = {die.name: _log(die, labels, size) for die, size in zip(dice, stated, strict=True)}
    rolls = sum(sum(log.counts.values()) for log in logs.values())
    whose = f" of {len(logs)} dice" if len(logs) > 1 else f" of {quoted(dice[0].name)}" * bool(dice[0].name)
    read_as = f"Read as {opened.form or layout}: {rolls:,} roll{'s' * (rolls != 1)}{whose}."
    notes = (*layout.notes, *passed_over(collector.passed), *_unused(layout), *opened.notes, *empty)
    return Logs(logs, read_as, notes)


def read_roll_log(
    source: Rolls, labels: Labels = None, column: str | None = None, sums: bool = False
) -> RollLog:
    """A log of one die. Its notes open with how it was read."""
    logs = read_roll_logs(source, labels, column, sums=sums)
    if len(logs.dice) > 1:
        names = ", ".join(map(quoted, list(logs.dice)[:8]))
        raise InputError(
            f"The log holds {len(logs.dice)} dice ({names}), but one is needed. Name it with --column; "
            "for odds, first save it with `fairdice audit LOG --column NAME --out die.json`."
        )
    [log] = logs.dice.values()
    return replace(log, notes=(logs.read_as, *logs.notes, *log.notes))


def read_rolls_of(die: Die, source: Rolls, column: str | None = None) -> RollLog:
    """Rolls of this die. Its notes come too: they say whether its labels are those on the real one."""
    return checked_for(die, read_roll_log(source, die.labels, column))


def checked_for(die: Die, log: RollLog) -> RollLog:
    if not any(log.counts[label] for label in die.target):
        raise InputError("Every roll in the log is a 'roll again'. Add rolls that count.")
    return replace(log, notes=(*log.notes, *die.notes))


def _known(labels: Labels) -> Known:
    if isinstance(labels, int | None):
        return Known(labels, labels)
    return Known(len(set(labels)), max((whole(label) or 0 for label in labels), default=0))


def _wanted(dice: list[Gathered], name: str | None) -> list[Gathered]:
    if name is None:
        return dice
    if found := [die for die in dice if column_name(die.name) == column_name(name)]:
        return found
    raise unknown_name("column or die", name, [die.name for die in dice[:20]])


def _stated(dice: Sequence[Gathered], layout: Layout) -> list[tuple[int, int] | None]:
    """The number of dice and of faces that each die's name gives, or that the other dice suggest."""
    titles = [column.name for column in layout.columns] + [" ".join(row.cells) for row in layout.above]
    alone = stated_dice(" ".join(titles[:1])) or stated_dice(
        " ".join(row for row in titles[1:] if not layout.header)
    )
    sizes = [stated_dice(die.name) or (alone if len(dice) == 1 else None) for die in dice]
    numbers = [die.seen.numbers or {0: 0} for die in dice]
    tops = [max(each) for each in numbers]
    # Dice called d1, d2, d3 are only numbered.
    if len(dice) > 1 and any(size and size[1] == 1 for size in sizes):
        sizes = [None] * len(dice)
    return [
        _if_it_fits(*size, each) if size else _like_the_others(each, tops)
        for size, each in zip(sizes, numbers, strict=True)
    ]


def _if_it_fits(dice: int, faces: int, rolls: Collection[int]) -> tuple[int, int] | None:
    """A name may mislead. A roll or two beyond the faces are slips, and are reported later."""
    if not 2 <= faces <= dice * faces <= MAX_LABELS or not any(rolls):
        return None
    if max(rolls) <= faces or (dice == 1 and sum(roll > faces for roll in rolls) < 2):
        return 1, faces
    return (dice, faces) if dice <= min(rolls) and max(rolls) <= dice * faces else None


def _like_the_others(rolls: Collection[int], tops: Sequence[int]) -> tuple[int, int] | None:
    """Beside a d20, a die whose highest roll is 19 is a d20 too."""
    usual = next((faces for faces in USUAL_SIZES if faces >= max(rolls)), 0)
    return (1, usual) if usual > max(rolls) and usual in tops and min(rolls) == 1 else None


def _log(die: Gathered, labels: Labels, stated: tuple[int, int] | None) -> RollLog:
    roll = ""
    if stated and stated[0] > 1:
        roll, labels = "{}d{}".format(*stated), [str(n) for n in range(stated[0], stated[0] * stated[1] + 1)]
    elif stated:
        labels = stated[1]
        die.seen.notes.append(f"The die was taken to be a d{labels}. If it is not, give --faces.")
    counts, places = match_labels(die.seen, labels)
    order = None if die.seen.listed else np.array(places, dtype=np.int16)[np.frombuffer(die.order, np.int16)]
    return RollLog(counts, order, tuple(die.seen.notes), roll)


def _unused(layout: Layout) -> list[str]:
    if not layout.unused:
        return []
    few = [column for column in layout.unused if 1 < column.distinct <= len(column.cells) / 5]
    words = [column for column in few if column.is_text] or [column for column in few if column.is_index]
    advice = (
        f" To judge the rolls apart by {words[0].title}, audit with --by {words[0].at + 1}." if words else ""
    )
    return [f"Not used: {', '.join(column.title for column in layout.unused[:8])}.{advice}"]
