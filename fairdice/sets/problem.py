"""What a search is asked for, and what it finds."""

from dataclasses import dataclass, field

from fairdice.errors import InputError
from fairdice.sets.catalogue import published
from fairdice.sets.fairness import LEVELS, measure_fairness
from fairdice.sets.labelled import LabelledSet, Word, sizes_text
from fairdice.sets.sizes import MAX_SEARCHED_DICE, MAX_SEARCHED_FACES, build_hint, why_impossible
from fairdice.sets.symmetry import symmetries_of, why_not_symmetric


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
