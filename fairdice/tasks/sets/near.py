"""The fairest set found for given sizes."""

import math
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from fairdice.errors import checked_count
from fairdice.readers.sets.saved import check_set_path, set_text, write_set
from fairdice.report.document import Document, Verbatim
from fairdice.report.result import Result
from fairdice.runs.progress import ProgressBar
from fairdice.runs.runner import Runner
from fairdice.sets.fairness import Fairness, measure_fairness
from fairdice.sets.labelled import LabelledSet, sizes_text
from fairdice.sets.near import check_size, least_possible_bias, nearest, published_match
from fairdice.sets.problem import read_sizes
from fairdice.tasks.options.limits import checked_seed, checked_time_limit, checked_workers
from fairdice.tasks.request import public_call
from fairdice.tasks.sets.checked import ordering_text, signed_percent, wrote
from fairdice.tasks.sets.request import NearRequest


@dataclass(frozen=True, eq=False, repr=False)
class NearSet(Result):
    set: LabelledSet
    _fairness: Fairness
    tries: int  # made; 0 for a published set
    _timed_out: bool
    _file: Path | None

    @property
    def dice(self) -> list[list[int]]:
        return self.set.dice

    @property
    def worst_bias(self) -> Fraction:
        """Exact, over the whole set's orderings. No subset's is larger."""
        return abs(self._fairness.whole.worst_bias)

    def to_json(self) -> dict[str, Any]:
        whole = self._fairness.whole
        return {
            "dice": self.dice,
            "worst_bias": float(self.worst_bias),
            "worst_ordering": self.set.named(whole.worst_ordering),
            "worst_probability": str(whole.worst_probability),
            "whole_set": whole.level,
            "every_subset": self._fairness.every_subset,
            "credit": self.set.credit,
            "tries": self.tries,
            "files": [str(self._file)] if self._file else [],
        }

    def document(self, full: bool = False) -> Document:
        whole, sizes = self._fairness.whole, sizes_text(self.set.sizes)
        headline, lines = (
            f"Exactly permutation-fair: {sizes}.",
            [f"Credit: {self.set.credit}." * bool(self.set.credit)],
        )
        if self.worst_bias:
            odds = f"{whole.worst_probability} instead of 1/{math.factorial(len(whole.group))}"
            flag = "--time-limit" if self._timed_out else "--tries"
            headline = (
                f"Not exactly fair: this {sizes} set's worst bias is {signed_percent(whole.worst_bias)}."
            )
            lines = [
                f"That is {ordering_text(self.set, whole.worst_ordering)}, with {odds}.",
                "Divisibility allows no less."
                if self.worst_bias == least_possible_bias(self.set.sizes)
                else f"The best of {self.tries:,} tries; a higher {flag} may find better.",
            ]
        return Document(
            f"A set of {sizes}", headline, [*lines, Verbatim(set_text(self.set)), *wrote(self._file)]
        )


@public_call(NearRequest)
def sets_near(request: NearRequest) -> NearSet:
    """The fairest set of these sizes that a local search finds, for sizes that may have no exact one.

    Returns:
        The set. `dice` has its labels, and `worst_bias` is an exact fraction.

    Example:
        >>> fd.sets_near("3d4", tries=4).worst_bias
        Fraction(1, 8)
    """
    sizes = read_sizes(request.sizes)
    check_size(sizes)
    tries, seed = checked_count("tries", request.tries, 1, 10**9), checked_seed(request.seed)
    seconds, workers = checked_time_limit(request.time_limit), checked_workers(request.workers)
    path = None if request.out is None else check_set_path(request.out)
    dice, made = published_match(sizes), 0
    if dice is None:
        with (
            Runner(workers, request.scheduler) as runner,
            ProgressBar("Searching", tries, request.progress) as bar,
        ):
            word, made = nearest(sizes, tries, seed, seconds, runner.map, bar.advance)
        dice = LabelledSet.from_word(word)
    return NearSet(dice, measure_fairness(dice), made, made < tries, write_set(dice, path) if path else None)
