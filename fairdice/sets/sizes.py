"""Dice sizes as people write them (`4d12`, `d4+d6+d8+d12`), and those that divisibility rules out."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

from fairdice.errors import InputError, checked_count
from fairdice.sets.labelled import MAX_PLAYERS, sizes_text

MAX_SIZE = 10_000
# What each command takes, so that one suggests another only where it would be accepted.
MAX_BUILT_PLAYERS = 7
MAX_NEAR_DICE = 7
MAX_NEAR_FACES = 600
MAX_SEARCHED_DICE = 8
MAX_SEARCHED_FACES = 1000

_TERM = re.compile(r"\s*([0-9]{0,9})\s*[x×*]?\s*d\s*([0-9]{1,9})\s*|\s*()([0-9]{1,9})\s*")
_EXAMPLE = "Write sizes as in 4d12 or d4+d6+d8+d12."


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
