"""Finding every fair set of given sizes."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairdice.errors import checked_count, unknown_name
from fairdice.report.document import Document, Verbatim
from fairdice.report.result import Result
from fairdice.runs.progress import ProgressBar
from fairdice.sets.fairness import LEVELS
from fairdice.sets.labelled import LabelledSet, Word, dice_of, letter, sizes_text
from fairdice.sets.problem import SYMMETRIES, Problem, SearchResult, build_hint, near_takes, read_sizes
from fairdice.tasks.options.limits import checked_time_limit, checked_workers
from fairdice.tasks.request import public_call
from fairdice.tasks.sets.request import SearchRequest

if TYPE_CHECKING:
    from fairdice.sets.search.method import Method

MAX_LISTED_LABELS = 50_000_000


@dataclass(frozen=True, eq=False, repr=False)
class FoundSets(Result):
    """`count` is None unless the search was complete: `at_least` is then how many it had found."""

    _problem: Problem
    _result: SearchResult
    _listing: bool
    reason: str | None  # why none can exist, where that needs no search
    _catalogued: tuple[LabelledSet, ...] = ()
    _file: Path | None = None

    @property
    def count(self) -> int | None:
        return self._result.count if self._result.complete else None

    @property
    def at_least(self) -> int:
        return self._result.count

    @property
    def status(self) -> str:
        """`found`, `none` or, for a search that stopped before it found any, `unknown`."""
        return "found" if self.at_least else "none" if self._result.complete else "unknown"

    @property
    def sets(self) -> list[list[list[int]]]:
        return [dice_of(word) for word in self._result.words]

    def to_json(self) -> dict[str, Any]:
        # An empty list says "none exists", so a search that does not know gives null.
        listed = {"sets": None if self.status == "unknown" else self.sets} if self._listing else {}
        return {
            "status": self.status,
            "complete": self._result.complete,
            "count": self.count,
            "at_least": self.at_least,
            "reason": self.reason,
            "exhaustive": self._result.exhaustive,
            "catalogued": [{"name": dice.name, "credit": dice.credit} for dice in self._catalogued],
            "from_catalogue": self._result.from_catalogue,
            "files": [str(self._file)] if self._file else [],
            **vars(self._problem),
            **listed,
        }

    def document(self, full: bool = False) -> Document:
        headline, *lines = self._verdict()
        lines += [f"The catalogue has such a set: {dice.name} ({dice.credit})." for dice in self._catalogued]
        if self._file:
            resumes = " The same command goes on from here." * self._result.timed_out
            lines.append(f"The sets found are in {self._file}.{resumes}")
        sets = "\n\n".join(
            "\n".join(f"{letter(die)}: {', '.join(map(str, labels))}" for die, labels in enumerate(dice))
            for dice in self.sets
        )
        again = [headline, *lines] if len(self._result.words) > 5 else []  # the first has scrolled away
        return Document("A search for sets", headline, [*lines, Verbatim(sets), *again])

    def _verdict(self) -> list[str]:
        problem, result, count = self._problem, self._result, self.at_least
        sizes, kind = sizes_text(problem.sizes), problem.kind
        if self.status == "none":
            near = near_takes(problem.sizes)
            hint = f"Try `fairdice sets near {sizes}`." if near else build_hint(len(problem.sizes)).strip()
            return [f"None: no {sizes} set is {kind}; {self.reason or 'the search was exhaustive'}.", hint]
        found = f"1 set of {sizes} is {kind}" if count == 1 else f"{count:,} sets of {sizes} are {kind}"
        if result.complete:
            return [f"{found}."]
        stop = f"The list stops at its limit of {min(count, result.at_limit):,}."
        return [
            f"At least {found}; the total is unknown."
            if count
            else f"Unknown: no {sizes} set was found that is {kind}.",
            "The search itself found none: this set is from the catalogue." * result.from_catalogue,
            "This search joins blocks of dice, and is not exhaustive." * (not result.exhaustive),
            "Time ran out: raise --time-limit." * result.timed_out,
            (stop + " Use --count for the total." * result.exhaustive) * bool(result.at_limit),
        ]


@public_call(SearchRequest)
def sets_search(request: SearchRequest) -> FoundSets:
    """Find the fair sets of these sizes. Renaming equal dice gives the same set; reversing gives another.

    For five or more permutation-fair dice it joins blocks where the sizes suit, which is not exhaustive.

    Returns:
        The sets found. `sets` has their labels, and `count` is None unless the search was complete.

    Example:
        >>> fd.sets_search("3d6").count
        11
    """
    symmetry, count = request.symmetry, request.count
    wanted = {
        _name("symmetry", name, SYMMETRIES)
        for name in ([symmetry] if isinstance(symmetry, str) else symmetry)
    }
    level = _name("level", request.level, LEVELS[1:])
    problem = Problem(read_sizes(request.sizes), level, request.subsets, tuple(sorted(wanted)))
    keep = min(checked_count("limit", request.limit, 1, 10**7), MAX_LISTED_LABELS // sum(problem.sizes))
    if count and request.out is None:
        request.refuse("limit", because="--count lists no sets")
    seconds, workers = checked_time_limit(request.time_limit), checked_workers(request.workers)
    if reason := problem.why_impossible():
        return FoundSets(problem, SearchResult(complete=True), not count, reason)

    from fairdice.runs.runner import Runner
    from fairdice.sets.search.blocks import block_methods
    from fairdice.sets.search.run import PROGRESS_STEPS, Journal, Search, exhaustive_method
    from fairdice.tasks.sets.journal import check_list_path, open_journal

    if not (by_blocks := block_methods(problem)):
        problem.check_size()
    path, catalogued = None if request.out is None else check_list_path(request.out), problem.catalogued()
    # Dealing labels has never found five permutation-fair dice, but it may show that there are none.
    hopeless = bool(catalogued) and len(problem.sizes) > 4 and problem.level == "permutation"
    result = SearchResult()
    with (
        Runner(workers, request.scheduler) as runner,
        open_journal(path, problem) if path else nullcontext(Journal()) as journal,
    ):

        def run(stage: str, methods: Sequence["Method"], kept: int, time_left: float) -> SearchResult:
            with ProgressBar(f"{stage} (a rough guess)", PROGRESS_STEPS, request.progress) as bar:
                return Search(problem, kept, count, time_left, runner.map, bar.advance, journal).run(methods)

        began = time.monotonic()
        if by_blocks:
            result = run("Joining blocks", by_blocks, keep, seconds)
        if problem.within_limits and not (
            result.count or result.timed_out or (hopeless and not problem.symmetries)
        ):
            kept = 0 if count and not path else keep
            result = run(
                "Searching", [exhaustive_method(problem)], kept, seconds - (time.monotonic() - began)
            )
    if catalogued and not result.count:
        result = replace(
            result, count=1, words=[_in_order(catalogued[0], problem.sizes)], from_catalogue=True
        )
    return FoundSets(
        problem, replace(result, words=[]) if count else result, not count, None, tuple(catalogued), path
    )


def _in_order(dice: LabelledSet, sizes: tuple[int, ...]) -> Word:
    """The set's word, with its dice in the order of `sizes`."""
    theirs, ours = (sorted(range(len(sizes)), key=own.__getitem__) for own in (dice.sizes, sizes))
    return tuple(map(dict(zip(theirs, ours, strict=True)).__getitem__, dice.word or ()))


def _name(what: str, given: str, known: Sequence[str]) -> str:
    name = "-".join(str(given).lower().replace("_", " ").split())
    if name not in known:
        raise unknown_name(what, given, known)
    return name
