"""A permutation-fair set for a number of players."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from fairdice.errors import InputError
from fairdice.sets.catalogue import published
from fairdice.sets.construct import MAX_GAPS, insert, lift, sizes_of, smallest_rule
from fairdice.sets.fairness import measure_fairness
from fairdice.sets.labelled import LabelledDie, LabelledSet, Player, Word, letter, sizes_text
from fairdice.sets.making import isohedron_for, with_shape

ONE_DIE: Word = (0,)


Built = tuple[LabelledSet, list[str]]  # the set, and the steps that made it


def smallest(players: int, make: Callable[[LabelledSet | None], Built], equal: bool = False) -> Built:
    """The set with the fewest faces that `make` gives, from nothing or from a fair set in the catalogue.

    With `equal`, sets of equal dice come first. A tie goes to the set that needs no catalogue.
    """
    made = []
    for start in (None, *published().values()):
        if start is None or (
            len(start.players) <= players
            and (len(set(start.sizes)) == 1 or not equal)
            and measure_fairness(start).whole.level == "permutation"
        ):
            with suppress(InputError):
                made.append(make(start))
    if not made:
        return make(None)  # raises the reason
    return min(made, key=lambda built: (equal and len(set(built[0].sizes)) > 1, _cost(built[0])))


def _cost(dice: LabelledSet) -> tuple[int, int]:
    """Adding dice at the table is worse than any number of faces."""
    return len(dice.physical_dice), sum(len(die.labels) for die in dice.physical_dice)


def grow(word: Word, players: int, lifting: bool, copies: int | None = None) -> tuple[Word, list[str]]:
    """Add dice to a fair word, or drop its last ones. `copies` is for the last insertion."""
    steps = []
    if max(word) >= players:
        word = tuple(die for die in word if die < players)
        steps.append(f"{sizes_text(sizes_of(word))}: kept the first {players} dice")
    while (dice := max(word) + 1) < players:
        last = dice + 1 == players
        # The fewest faces for two players are d1+d2, and nobody wants to roll a d1.
        lifts = lifting or (last and word == ONE_DIE and copies is None)
        word, how = lift(word) if lifts else insert(word, copies if last else None)
        steps.append(f"{sizes_text(sizes_of(word))}: {how}")
    return word, steps


def makeable(players: int, start: LabelledSet | None) -> Built:
    """A set of isohedra alone, for up to six players, in which a player may add several dice."""
    if start is None:
        word, steps = grow(ONE_DIE, min(players, 4), lifting=False)  # a fifth die would make a d36
        dice = LabelledSet.from_word(word)
    else:
        dice = start
        steps = [f"{sizes_text(dice.sizes)}: started from {dice.name or 'the given set'}"]
        dice = replace(
            dice,
            players=dice.players[:players],
            name="",
            credit=credit_after(dice, players),
            use="any",
            notes=(),
        )
    while len(dice.players) < players:
        dice, how = _insert_by_adding(dice)
        steps.append(f"{sizes_text(dice.sizes)}: {how}")
    for player in dice.players:
        if odd := [len(die.labels) for die in player.dice if not isohedron_for(len(die.labels))]:
            raise InputError(f"{player.name}'s d{odd[0]} fits no isohedron. Start from a set whose dice do.")
    return dice.with_dice(LabelledDie(with_shape(die).labels) for die in dice.physical_dice), steps


def credit_after(start: LabelledSet | None, players: int) -> str:
    if start is None or not start.credit:
        return ""
    return start.credit if players == len(start.players) else f"built on a set by {start.credit}"


def _insert_by_adding(dice: LabelledSet) -> tuple[LabelledSet, str]:
    """Insertion in which the old players keep their dice, and add one that says which copy they are in."""
    rules = (
        smallest_rule(copies, len(dice.players)) for copies in range(1, MAX_GAPS + 1) if isohedron_for(copies)
    )
    rule = next(rule for rule in rules if rule and isohedron_for(sum(rule)))
    totals = [total for player in dice.players for total in player.totals]
    # Round numbers, so that the sum can be read off without arithmetic.
    stride = 10 ** len(str(max(totals) - min(totals) + max(rule) + 1))
    copy = LabelledDie(tuple(range(stride, len(rule) * stride, stride)))
    gaps = (gap * stride + max(totals) + 1 + face for gap, run in enumerate(rule) for face in range(run))
    old = (replace(player, dice=(*player.dice, copy)) for player in dice.players)
    name = next(name for name in map(letter, range(len(dice.players), 99)) if name not in dice.names)
    new = Player(name, (LabelledDie(tuple(gaps)),))
    how = f"inserted runs of {', '.join(map(str, rule))}; the others add a die that picks their copy"
    return replace(dice, players=(*old, new)), how
