"""Constructing a fair set for a number of players."""

import math
import textwrap
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations
from pathlib import Path
from typing import Any

from fairdice.errors import InputError, checked_count, unknown_name
from fairdice.files import PathLike, check_output, write_atomically
from fairdice.readers.sets.saved import check_set_path, set_text, write_set
from fairdice.readers.sets.source import SetSource, read_set
from fairdice.report.document import Block, Document, Grid, Section, Verbatim
from fairdice.report.result import Result
from fairdice.sets import build, construct
from fairdice.sets.fairness import measure_fairness
from fairdice.sets.labelled import LabelledDie, LabelledSet, letter, sizes_text
from fairdice.sets.making import isohedron_for, relabelled, with_shape
from fairdice.sets.problem import MAX_BUILT_PLAYERS
from fairdice.shapes.builders.isohedra import LISTED_FACES
from fairdice.shapes.limits import MAX_PLANED_FACES
from fairdice.tasks.request import public_call
from fairdice.tasks.sets.checked import wrote
from fairdice.tasks.sets.request import BuildRequest

METHODS = ("insertion", "lifting", "orderings")

_NO_MAKEABLE_SET = (
    "None exists: seven players need a number of rolls that 7 divides, and no isohedron on the list has a "
    "multiple of 7 faces. Leave out --makeable for a set that uses other solids."
)


@dataclass(frozen=True, eq=False, repr=False)
class BuiltSet(Result):
    """A set that was verified permutation-fair; `set` is None where none exists."""

    set: LabelledSet | None
    steps: tuple[str, ...] = ()
    _file: Path | None = None

    @property
    def dice(self) -> list[list[int]]:
        """Each player's results: their labels, or the sums of the dice that they add."""
        return self.set.dice if self.set else []

    def to_json(self) -> dict[str, Any]:
        players = self.set.players if self.set else ()
        return {
            "dice": self.dice,
            "players": [[list(die.labels) for die in player.dice] for player in players],
            "shapes": [[with_shape(die).shape for die in player.dice] for player in players],
            "credit": self.set.credit if self.set else "",
            "steps": list(self.steps),
            "reason": None if self.set else _NO_MAKEABLE_SET,
            "files": [str(self._file)] if self._file else [],
        }

    def document(self, full: bool = False) -> Document:
        if (dice := self.set) is None:
            return Document("A fair set", _NO_MAKEABLE_SET)
        sizes, players = [len(die.labels) for die in dice.physical_dice], len(dice.players)
        too_fine = ""
        if any(len(with_shape(die).labels) > MAX_PLANED_FACES for die in dice.physical_dice):
            too_fine = f"A solid of over {MAX_PLANED_FACES} faces is fair, but too fine to print."
            too_fine += f" Try `fairdice sets build {players} --makeable`." * (players < MAX_BUILT_PLAYERS)
        blocks: list[Block] = [
            "A player with several dice rolls them all and adds them." * (len(sizes) > players),
            f"Credit: {dice.credit}." * bool(dice.credit),
            Verbatim(set_text(dice)),
            Grid(
                ("player", "made on"),
                [(p.name, " + ".join(map(_made_on, p.dice))) for p in dice.players],
                too_fine,
            ),
            Section("How it was built", self.steps),
            *wrote(self._file),
        ]
        fair = f"Verified permutation-fair for {players} players and every subset"
        return Document("A fair set", f"{fair}: {sizes_text(sizes)}, {sum(sizes):,} faces.", blocks)


def _made_on(die: LabelledDie) -> str:
    made = with_shape(die)
    repeats = len(made.labels) // len(die.labels)
    return f"{made.shape}" + f" (each label {repeats} times)" * (repeats > 1)


@dataclass(frozen=True, eq=False, repr=False)
class OrderingsDie(Result):
    """One die that shows the whole order of play."""

    shape: str
    labels: tuple[str, ...]
    _file: Path | None

    def to_json(self) -> dict[str, Any]:
        return {
            "dice": [list(self.labels)],
            "shapes": [[self.shape]],
            "files": [str(self._file)] if self._file else [],
        }

    def document(self, full: bool = False) -> Document:
        headline = f"One {self.shape} shows each of the {len(set(self.labels))} orderings equally often."
        after = (
            f"Wrote {self._file}; `fairdice export` engraves it."
            if self._file
            else "--out FILE.json saves it."
        )
        labels = Verbatim(textwrap.fill(" ".join(self.labels), 96))
        return Document("A die of orderings", headline, ["Skip any absent player's letter.", labels, after])


@public_call(BuildRequest)
def sets_build(request: BuildRequest) -> BuiltSet | OrderingsDie:
    """A permutation-fair set with the fewest faces that the method reaches, from the catalogue too.

    Returns:
        The set, verified. `dice` has each player's results, and `steps` says how it was made.

    Example:
        >>> sorted(map(len, fd.sets_build(5).dice))
        [20, 36, 36, 36, 36]
    """
    players, lifting = (
        checked_count("players", request.players, 2, MAX_BUILT_PLAYERS),
        request.method == "lifting",
    )
    if request.method not in METHODS:
        raise unknown_name("method", request.method, METHODS)
    if request.method == "orderings":
        request.refuse("start", "copies", "pad", "merge", because="--method orderings makes one die")
        return _orderings_die(players, request.out)
    if request.makeable:
        request.refuse("method", "copies", "pad", "merge", because="--makeable builds in a way of its own")
    if lifting:
        request.refuse("copies", because="--method lifting inserts no die")
    path = None if request.out is None else check_set_path(request.out)
    base = None if request.start is None else _fair_start(request.start)
    if request.makeable and math.prod(LISTED_FACES) % players:
        return BuiltSet(None)
    make = partial(build.makeable, players) if request.makeable else partial(_grown, players, request)
    dice, steps = make(base) if base else build.smallest(players, make, equal=lifting)
    if measure_fairness(dice).every_subset != "permutation":
        raise AssertionError(f"The set that was built is not fair: {steps}")
    return BuiltSet(dice, tuple(steps), write_set(dice, path) if path else None)


def _grown(players: int, request: BuildRequest, base: LabelledSet | None) -> build.Built:
    copies, lifting, merge = request.copies, request.method == "lifting", request.merge
    if copies is not None:
        copies = checked_count("copies", copies, 1, construct.MAX_GAPS)
        if base and len(base.players) >= players:
            raise InputError(
                f"--copies is for adding a die, but the set has {len(base.players)} already. Leave it out."
            )
    word, steps = build.grow((base and base.word) or build.ONE_DIE, players, lifting, copies)
    if base:
        steps.insert(0, f"{sizes_text(base.sizes)}: started from {base.name or 'the given set'}")
    if request.pad:
        word = construct.pad(word)
        steps.append(f"{sizes_text(construct.sizes_of(word))}: padded to the least common multiple")
    dice = LabelledSet.of(construct.merged(word)) if merge else LabelledSet.from_word(word)
    if merge:
        steps.append(f"{sizes_text(dice.sizes)}: merged consecutive labels")
    return replace(dice, credit=build.credit_after(base, players)), steps


def _fair_start(source: SetSource) -> LabelledSet:
    dice = read_set(source)
    if (level := measure_fairness(dice).whole.level) != "permutation":
        raise InputError(
            f"The level of {dice.name or 'the set'} is {level!r}, but only a permutation-fair set can be "
            "built on. Choose one from `fairdice sets list`."
        )
    return dice


def _orderings_die(players: int, out: PathLike | None) -> OrderingsDie:
    count = math.factorial(players)
    if (faces := isohedron_for(count)) is None:
        raise InputError(
            f"{players} players have {count:,} orderings, but the largest die has {LISTED_FACES[-1]} faces. "
            "Use the die for five, with a d6 for the sixth player's place and a d7 for the seventh's."
        )
    path = None if out is None else check_output(out, "a saved die", [".json"])
    labels = tuple("".join(map(letter, order)) for order in permutations(range(players))) * (faces // count)
    if path:
        from fairdice.readers.dice.saved import die_to_json
        from fairdice.readers.dice.text import read_die

        write_atomically(path, die_to_json(relabelled(read_die(f"d{faces}"), labels)))
    return OrderingsDie(f"d{faces}", labels, path)
