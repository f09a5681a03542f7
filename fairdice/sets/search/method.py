"""What every way of searching offers: a tree whose branches can be explored apart, a little at a time."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numba import njit

from fairdice.sets.labelled import Word

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


class Explored(NamedTuple):
    """What a short spell of work made of a branch. Its other sets are all in the branches that are left."""

    found: int
    words: np.ndarray  # int8, a row for each set found; no rows if they were only counted
    left: list[bytes]  # in the order of a depth-first search
    shares: list[float]  # each one's part of the branch, were all branches alike


class Method(Protocol):
    """It pickles, and a branch names the same work on any machine."""

    @property
    def name(self) -> str:
        """Stored branches are found by this: change it when their meaning changes."""

    @property
    def exhaustive(self) -> bool:
        """Whether it finds every set, and each only once."""

    def roots(self) -> list[bytes]: ...

    def explore(self, room: int, branch: bytes) -> Explored:
        """List at most `room` sets or, with no room, count them. Takes about 0.2 s at most."""


def renamed(word: Sequence[int], sizes: Sequence[int]) -> Word:
    """The word with equal dice numbered in the order of their first letters."""
    free = {size: iter([die for die, own in enumerate(sizes) if own == size]) for size in set(sizes)}
    names = {die: next(free[sizes[die]]) for die in dict.fromkeys(word)}
    return tuple(map(names.__getitem__, word))


@njit
def bits(mask: int) -> int:
    """How many are set, without a loop."""
    mask -= mask >> 1 & 0x5555555555555555
    mask = (mask & 0x3333333333333333) + (mask >> 2 & 0x3333333333333333)
    return ((mask + (mask >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56
