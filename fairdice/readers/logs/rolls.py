"""A log of real rolls, of one die or of several."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fairdice.errors import InputError, unknown_name
from fairdice.readers.logs.asked import Asked, Labels
from fairdice.readers.logs.collect import Collector
from fairdice.readers.logs.dice import Doubt, NoDieError, which_die
from fairdice.readers.logs.formulas import DICE, faces_of, formula_odds, stated_roll
from fairdice.readers.logs.labels import GAP, Seen, match_labels
from fairdice.readers.logs.layout import Layout, find_layout
from fairdice.readers.logs.source import Rolls as Rolls
from fairdice.readers.logs.source import open_log
from fairdice.readers.tabular.cells import column_name, passed_over, quoted
from fairdice.readers.text import at_line
from fairdice.shapes.die import Die
from fairdice.shapes.labels import rising


@dataclass(frozen=True, eq=False)
class RollLog:
    counts: Mapping[str, int]  # for every label of the die, seen or not
    order: NDArray[np.int16] | None  # each roll's index into `counts`; None if only counts were given
    notes: tuple[str, ...]  # what was assumed of this die
    roll: str = ""  # the formula that the log says these are totals of, such as "2d6"
    doubt: Doubt | None = None  # what the log leaves open about the die


@dataclass(frozen=True)
class Log:
    """A log's results, before it is settled which dice they are of."""

    dice: Sequence[Seen]  # a lone die's name may be empty
    read_as: str  # a sentence
    notes: tuple[str, ...]  # what was passed over
    advice: str  # on reading it otherwise, with the flags of `audit`
    labels: Sequence[str]  # what the log says that 1, 2, 3… stand for

    def rolls_of(self, die: Seen, labels: Labels = None) -> RollLog:
        """One of `dice`, as rolls of a die with these labels."""
        named = faces_of(die.roll)
        size = labels if isinstance(labels, int | None) else len(labels)
        if len(self.dice) > 1 and named and size not in (None, named):
            raise InputError(
                f"{die.path} holds several dice, and {quoted(die.name)} does not have {size} faces. "
                "Choose one by its name with --column."
            )
        try:
            return self._rolls_of(die, labels, size, named)
        except InputError as error:
            alone = "To judge one die alone, name it with --column." * (len(self.dice) > 1)
            raise type(error)(" ".join(filter(None, (error.flagged, self.advice, alone)))) from error

    def _rolls_of(self, die: Seen, labels: Labels, size: int | None, named: int | None) -> RollLog:
        if not isinstance(labels, int | None) and set(labels) != set(self.labels):
            return _matched(die, labels)
        if len(set(self.labels)) == (size or len(self.labels)) > 1:
            log = _matched(die, [str(at + 1) for at in range(len(self.labels))])
            return replace(log, counts=dict(zip(self.labels, log.counts.values(), strict=True)))
        if die.roll and not named and labels is None:
            with at_line(die.path, die.lines[0]):
                totals = list(formula_odds(die.roll))
            advice = f" The log calls it {die.roll}. If it is not, give --faces or --expect."
            return replace(_matched(die, totals, advice), roll=die.roll)
        found, doubt = which_die(die, size or named, labels is not None)
        return replace(_matched(die, found, " For other faces, give --faces or --labels."), doubt=doubt)


def read_log(source: Rolls, asked: Asked) -> Log:
    table = open_log(source)
    if table.has_names and asked.by is not None:
        raise InputError(f"This log is read as {table.form}, so --by has no column to name. Leave it out.")
    layout = find_layout(table, asked)
    table, collector = layout.table, Collector(layout, asked)
    dice, notes = _wanted(collector.read(), layout), []
    for die in dice:
        if not die.listed:
            gaps, *die.counts = np.bincount(np.frombuffer(die.order, np.int16) - GAP, minlength=1).tolist()
            if gaps and layout.columns and table.width > 1:
                die.notes.append(f"Rows with an empty cell in place of the roll were left out: {gaps:,}.")
        if not sum(die.counts):
            notes.append(f"{quoted(die.name)} has no rolls.")
    if not (dice := [die for die in dice if sum(die.counts)]):
        raise table.refusal("there are no rolls. Add some.")
    _settle_names(dice, layout)
    rolls = sum(sum(die.counts) for die in dice)
    whose = f" of {len(dice)} dice" if len(dice) > 1 else f" of {quoted(dice[0].name)}" * bool(dice[0].name)
    read_as = f"Read as {table.form or layout}: {rolls:,} roll{'s' * (rolls != 1)}{whose}."
    # Above a lone column, a header that we do not know cannot be told from a title, or from a rare face.
    above = [table.header] if table.header and table.width == 1 and dice[0].header else []
    if layout.unused:
        notes.append(f"Not used: {', '.join(column.title for column in layout.unused[:8])}.")
    few = [c for c in layout.unused if c.is_full and c.is_text and 1 < c.distinct <= len(c.cells) / 5]
    apart = " or ".join(f"--by {column.at + 1} ({column.title})" for column in few[:3])
    advice = f"To judge the rolls apart, give {apart}." if few and not asked.by else ""
    return Log(
        dice, read_as, (*table.notes, *passed_over([*above, *collector.passed]), *notes), advice, table.labels
    )


def read_roll_log(
    source: Rolls, labels: Labels = None, column: str | None = None, sums: bool = False
) -> RollLog:
    """A log of one die, for commands other than `audit`. Its notes open with how it was read.

    With `sums`, its faces are the numbers that it shows, whether they are one die's or totals.
    """
    log = read_log(source, replace(Asked.about(labels, column), has_totals=sums))
    if len(log.dice) > 1:
        names = ", ".join(quoted(die.name) for die in log.dice[:8])
        raise InputError(
            f"The log holds {len(log.dice)} dice ({names}), but one is needed. Name it with --column."
            + " `fairdice audit LOG --column NAME --out die.json` saves one, to roll." * sums
        )
    found = _as_they_come(log) if sums else log.rolls_of(log.dice[0], labels)
    return replace(found, notes=(log.read_as, *log.notes, *found.notes))


def read_rolls_of(die: Die, source: Rolls, column: str | None = None) -> RollLog:
    """Rolls of this die. Its notes come too: they say whether its labels are those on the real one."""
    return checked_for(die, read_roll_log(source, die.labels, column))


def checked_for(die: Die, log: RollLog) -> RollLog:
    if not any(log.counts[label] for label in die.target):
        raise InputError("Every roll in the log is a 'roll again'. Add rolls that count.")
    return replace(log, notes=(*log.notes, *die.notes))


def _as_they_come(log: Log) -> RollLog:
    """A d10's 0 is still its 10, and a slip is still refused."""
    [die] = log.dice
    try:
        found = log.rolls_of(die)
    except NoDieError:
        if die.header:
            raise
        found = _matched(die, sorted(die.results, key=rising))
    counts = {label: count for label, count in found.counts.items() if count}
    notes = (note for note in found.notes if not note.startswith("The die was taken to be a d"))
    return RollLog(counts, None, (*notes, f"Its faces are taken to be the {len(counts)} that it showed."))


def _wanted(dice: list[Seen], layout: Layout) -> list[Seen]:
    if layout.wanted is None:
        return dice
    if found := [die for die in dice if column_name(die.name) == column_name(layout.wanted)]:
        return found
    columns = [column.name or str(column.at + 1) for column in (*layout.columns, *layout.unused)]
    raise unknown_name("column or die", layout.wanted, [die.name for die in dice[:20] if die.name] or columns)


def _settle_names(dice: Sequence[Seen], layout: Layout) -> None:
    """A title names a lone die. `d1`, `d2` only number the dice, and `2d6` may head each die's own rolls."""
    if len(dice) == 1 and not dice[0].roll:
        above = [*layout.table.titles, layout.table.header if layout.face else None]
        dice[0].roll = stated_roll(" ".join(cell for row in above if row for cell in row.cells))
    are_numbered = any(die.roll in ("d0", "d1") for die in dice)
    for die in dice:
        plain = None if layout.formula else DICE.fullmatch(die.roll)
        if are_numbered and not layout.formula:
            die.roll = ""
        elif plain and not plain[3] and plain[2] != "f" and "1" in die.results:
            die.roll = f"d{plain[2]}"


def _matched(die: Seen, labels: Sequence[str], advice: str = "") -> RollLog:
    counts, places = match_labels(die, labels, advice)
    codes = np.frombuffer(die.order, np.int16)
    order = None if die.listed else np.array(places, np.int16)[codes[codes != GAP]]
    return RollLog(counts, order, tuple(die.notes))
