"""What a search is asked for, what rules that out before any search, and what it finds."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from fairdice.errors import InputError, checked_count
from fairdice.sets.catalogue import published
from fairdice.sets.fairness import LEVELS, measure_fairness
from fairdice.sets.labelled import MAX_PLAYERS, LabelledSet, Word, sizes_text

MAX_SIZE = 10_000
# What each command takes, so that one suggests another only where it would be accepted.
MAX_BUILT_PLAYERS = 7
MAX_NEAR_DICE = 7
MAX_NEAR_FACES = 600
MAX_SEARCHED_DICE = 8
MAX_SEARCHED_FACES = 1000

_TERM = re.compile(r"\s*([0-9]{0,9})\s*[x×*]?\s*d\s*([0-9]{1,9})\s*|\s*()([0-9]{1,9})\s*")
_EXAMPLE = "Write sizes as in 4d12 or d4+d6+d8+d12."
MIRRORED = "mirrored"  # labels k and N+1−k share a die
COLUMN_GROUPED = "column-grouped"  # each block of as many labels as dice has one on each die
PAIRED_COLUMN = "paired-column"  # every die's first two labels have one sum, and so do its next two, ...
SYMMETRIES = (MIRRORED, COLUMN_GROUPED, PAIRED_COLUMN)


@dataclass(frozen=True)
class Problem:
    sizes: tuple[int, ...]
    level: str = "permutation"
    subsets: bool = False
    symmetries: tuple[str, ...] = ()

    @property
    def kind(self) -> str:
        """Such as "mirrored, place-fair in every subset"."""
        everywhere = self.subsets and self.level != "permutation"
        return ", ".join([*self.symmetries, f"{self.level}-fair"]) + " in every subset" * everywhere

    @property
    def within_limits(self) -> bool:
        """Those of the exhaustive search."""
        return len(self.sizes) <= MAX_SEARCHED_DICE and sum(self.sizes) <= MAX_SEARCHED_FACES

    def is_met_by(self, dice: LabelledSet) -> bool:
        if sorted(dice.sizes) != sorted(self.sizes) or dice.word is None:
            return False
        fairness = measure_fairness(dice)
        level = fairness.every_subset if self.subsets else fairness.whole.level
        return level in LEVELS[LEVELS.index(self.level) :] and set(self.symmetries) <= set(
            symmetries_of(dice.word)
        )

    def catalogued(self) -> list[LabelledSet]:
        return list(filter(self.is_met_by, published().values()))

    def why_impossible(self) -> str | None:
        """The search assumes that there is no such reason."""
        return why_impossible(self.sizes, self.level, self.subsets) or why_not_symmetric(
            self.sizes, self.symmetries
        )

    def check_size(self) -> None:
        if not self.within_limits:
            raise InputError(
                f"{sizes_text(self.sizes)} is over the search's limit of {MAX_SEARCHED_DICE} dice and "
                f"{MAX_SEARCHED_FACES:,} faces. Use fewer or smaller dice.{build_hint(len(self.sizes))}"
            )


@dataclass
class SearchResult:
    count: int = 0
    words: list[Word] = field(default_factory=list)
    complete: bool = False
    timed_out: bool = False
    exhaustive: bool = True  # whether the method would find every set, given time
    at_limit: int = 0  # the limit on the list, if that stopped the search
    from_catalogue: bool = False


def read_sizes(source: str | Iterable[int]) -> tuple[int, ...]:
    if not isinstance(source, Iterable):
        raise InputError(f"{source!r} is not a list of sizes. {_EXAMPLE}")
    sizes = _parse(source) if isinstance(source, str) else list(source)
    checked_count("The number of dice", len(sizes), 2, MAX_PLAYERS)
    return tuple(checked_count("A die's size", size, 1, MAX_SIZE) for size in sizes)


def _parse(text: str) -> list[int]:
    if len(text) > 1000:
        raise InputError(f"The sizes are longer than the limit of 1,000 characters. {_EXAMPLE}")
    plain = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    sizes, column = [], 1
    for term in re.split("[+,]", re.sub(r"(d[0-9]+) (?=[0-9]*d)", r"\1+", plain)):
        if not (match := _TERM.fullmatch(term)):
            found = f"{term.strip()[:20]!r} is not a die" if term.strip() else "a die is missing"
            raise InputError(f"In {plain[:80]!r} at character {column}, {found}. {_EXAMPLE}")
        count = checked_count(f"The number of dice in {term.strip()!r}", int(match[1] or 1), 1, MAX_PLAYERS)
        sizes += [
            checked_count(f"The size in {term.strip()!r}", int(match[2] or match[4]), 1, MAX_SIZE)
        ] * count
        column += len(term) + 1
    return sizes


def why_impossible(sizes: Sequence[int], level: str, subsets: bool = False) -> str | None:
    """Equally likely outcomes must share the rolls evenly. A permutation-fair set is fair in every subset."""
    everyone = len(sizes)
    counts = range(everyone, 1, -1) if subsets or level == "permutation" else [everyone]
    for count in counts:
        outcomes = math.factorial(count) if level == "permutation" else count
        for factor in range(2, count + 1):
            # For a prime, the dice that hold it least often are the likeliest to fail.
            group = sorted(sizes, key=lambda size: math.gcd(size, factor**14))[:count]
            if (rolls := math.prod(group)) % outcomes:
                what = "orderings" if level == "permutation" else "winners"
                reason = f"the {rolls:,} rolls of {sizes_text(group)} cannot be shared evenly"
                reason += f" among {outcomes:,} {what}"
                return reason if count == everyone else f"every subset must be fair too, and {reason}"
    return None


def near_takes(sizes: Sequence[int]) -> bool:
    return len(sizes) <= MAX_NEAR_DICE and sum(sizes) <= MAX_NEAR_FACES


def build_hint(players: int) -> str:
    """A sentence to follow another, or nothing."""
    return f" `fairdice sets build {players}` makes a fair set of other sizes." * (
        players <= MAX_BUILT_PLAYERS
    )


def symmetries_of(word: Word) -> list[str]:
    players = max(word) + 1
    columns = all(len(set(block)) == players for block in _blocks(word, players))
    # Equal sums force each block of two columns to be one column and then its reverse.
    paired = columns and all(
        len(block) == 2 * players and block == block[::-1] for block in _blocks(word, 2 * players)
    )
    return [
        name for name, holds in zip(SYMMETRIES, (word == word[::-1], columns, paired), strict=True) if holds
    ]


def why_not_symmetric(sizes: Sequence[int], symmetries: Sequence[str]) -> str | None:
    if MIRRORED in symmetries and sum(size % 2 for size in sizes) > 1:
        return "a mirrored set has at most one die with an odd number of faces"
    if {COLUMN_GROUPED, PAIRED_COLUMN} & set(symmetries) and len(set(sizes)) > 1:
        return "columns need dice of one size"
    if PAIRED_COLUMN in symmetries and sizes[0] % 2:
        return "paired columns need an even number of faces"
    return None


def _blocks(word: Word, length: int) -> list[Word]:
    return [word[start : start + length] for start in range(0, len(word), length)]
