"""How fair a labelled set is."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from fairdice.errors import InputError
from fairdice.files import PathLike, write_atomically
from fairdice.readers.sets.saved import check_set_path, write_set
from fairdice.readers.sets.source import SetSource, read_sets
from fairdice.readers.sets.word_list import WordList
from fairdice.report.document import check_report_path
from fairdice.sets.analysis import Analysis
from fairdice.tasks.options.flags import PROGRESS, SIMULATION, public_call
from fairdice.tasks.sets.check_list import CheckedList, check_list
from fairdice.tasks.sets.checked import CheckedSet

if TYPE_CHECKING:
    from fairdice.shapes.die import Die
    from fairdice.tasks.options.simulation import SimulationOptions


@public_call(SIMULATION, PROGRESS)
def sets_check(
    source: SetSource,
    *,
    use: str | None = None,
    orderings: bool = False,
    die: "Die | PathLike | Sequence[Die | PathLike] | None" = None,
    tosses: int | None = None,
    unit: str | None = None,
    out: PathLike | None = None,
    report: PathLike | None = None,
    **options: "Unpack[SimulationOptions]",
) -> CheckedSet | CheckedList:
    """Check a set, or each set in a list, exactly and, with `die`, on dice as they really roll.

    Args:
        source: A catalogue name, a word such as "abccba", a file, or a list of labels for each die. A list of
            words, or a file with a word on each line, is a list of sets.
        use: Which dice a smaller group takes: "any" (the default), "smallest" or "first".
        orderings: Whether to show every ordering's count.
        die: Shapes to toss: one for each size in the set, or one for each die.
        tosses: For each shape. Default 2,000,000.
        unit: A mesh file's unit: mm, cm, m or in.
        out: A .json, .txt or .csv file for the set, with its labels best placed if `die` is given.
        report: An .html file for a page to share.

    Returns:
        The levels `whole_set` and `every_subset`, and the exact `worst_bias`. For a list, `sets` has one such
        result for each set.

    Example:
        >>> fd.sets_check([[1, 4], [2, 3]]).whole_set
        'permutation'
        >>> [each.whole_set for each in fd.sets_check(["aabb", "abba"]).sets]
        ['none', 'permutation']
    """
    dice, use = read_sets(source), None if use is None else use.strip().lower()
    shapes = list(die) if isinstance(die, list | tuple) else [] if die is None else [die]
    flags = {"die": shapes, "tosses": tosses, "unit": unit, **options}
    if not shapes and (stray := [name for name, value in flags.items() if value and name != "progress"]):
        raise InputError(f"--{stray[0].replace('_', '-')} is for simulated dice. Add --die, or leave it out.")
    if isinstance(dice, WordList):
        for flag in (
            name for name, value in {"--die": shapes, "--out": out, "--report": report}.items() if value
        ):
            raise InputError(
                f"{flag} is for one set, but this is a list of {len(dice.words):,}. Give one of its words."
            )
        return check_list(dice, use or "any", orderings, options.get("progress", True))
    dice = dice if use is None else replace(dice, use=use)
    set_path = None if out is None else check_set_path(out)
    page_path = None if report is None else check_report_path(report)
    analysis, tossed, files = Analysis.of(dice), None, []
    if shapes:
        from fairdice.tasks.sets.rolled import toss_set

        tossed = toss_set(dice, shapes, tosses, unit, set_path, options)
    if set_path:
        files = tossed.save(set_path) if tossed else [write_set(dice, set_path)]
    result = CheckedSet(analysis, orderings, tossed, (*files, *filter(None, [page_path])))
    if page_path:
        flags |= {"die": tossed and tossed.names, "use": use, "orderings": orderings, "report": page_path}
        _write_report(result, page_path, source, shapes, flags)
    return result


def _write_report(
    result: CheckedSet, path: Path, source: SetSource, shapes: Sequence[Any], flags: dict[str, Any]
) -> None:
    from fairdice.report.html.render import render
    from fairdice.tasks.options.reproduce import can_be_typed, command_words

    in_words = isinstance(source, str | os.PathLike) and all(map(can_be_typed, shapes))
    command = command_words(["sets", "check", source], flags) if in_words else ()
    write_atomically(path, render(result._page(drawn=True, command=command)))
