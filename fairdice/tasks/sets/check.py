"""How fair a labelled set is."""

from dataclasses import replace

from fairdice.readers.sets.saved import check_set_path
from fairdice.readers.sets.source import read_sets
from fairdice.readers.sets.word_list import WordList
from fairdice.report.document import check_report_path
from fairdice.report.result import write_report
from fairdice.sets.analysis import Analysis
from fairdice.tasks.request import public_call
from fairdice.tasks.sets.checked import CheckedSet
from fairdice.tasks.sets.list import CheckedList, check_list
from fairdice.tasks.sets.request import CheckRequest


@public_call(CheckRequest)
def sets_check(request: CheckRequest) -> CheckedSet | CheckedList:
    """Check a set, or each set in a list of words, exactly and, with `die`, on dice as they really roll.

    Returns:
        The levels `whole_set` and `every_subset`, and the exact `worst_bias`. For a list, `sets` has one such
        result for each set.

    Example:
        >>> fd.sets_check([[1, 4], [2, 3]]).whole_set
        'permutation'
        >>> [each.whole_set for each in fd.sets_check(["aabb", "abba"]).sets]
        ['none', 'permutation']
    """
    dice, use = read_sets(request.source), (request.use or "").strip().lower()
    if not request.die:
        exact = ("source", "use", "orderings", "die", "out", "report", "progress")
        request.refuse(
            *(n for n in request.options() if n not in exact), because="nothing is tossed without --die"
        )
    if isinstance(dice, WordList):
        request.refuse(
            "die", "out", "report", because=f"it is for one set, and this lists {len(dice.words):,}"
        )
        return check_list(dice, use or "any", request.orderings, request.progress)
    dice = replace(dice, use=use or dice.use)
    set_path = None if request.out is None else check_set_path(request.out)
    page = None if request.report is None else check_report_path(request.report)
    result = CheckedSet(analysis := Analysis.of(dice), request.orderings)
    if analysis.fairness is None:
        request.refuse("orderings", because="this set has too many to count")
    if request.die:
        from fairdice.tasks.sets.rolled import toss_set

        result = toss_set(analysis, request)
    result = replace(result, _files=(*(result._save(set_path) if set_path else ()), *filter(None, [page])))
    if page:
        write_report(result, page, request.words())
    return result
