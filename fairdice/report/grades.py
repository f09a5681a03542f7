"""A verdict as the plain line that an answer leads with, and the evidence for a printed die's."""

from typing import TYPE_CHECKING

from fairdice.report.decimals import bias_figure, upper_bound
from fairdice.report.document import Block, Grid
from fairdice.stats.verdict import Verdict

if TYPE_CHECKING:
    from fairdice.runs.printed import AsPrinted

_FROM_THE_BEST = ("fair", "playable", "undecided", "biased")


def badness(verdict: Verdict) -> tuple[int, float]:
    """A sort key: by grade, and then by bias."""
    return _FROM_THE_BEST.index(verdict.grade), verdict.bias.value


def graded_line(verdict: Verdict, where: str, sampled: bool = False) -> str:
    """`where` follows the grade, as in `on the felt table`. If `sampled`, the bias is that of 19 in 20."""
    bias, allowed = verdict.bias, f"{100 * verdict.max_bias:g}%"
    often, up_to = ("19 times in 20, ", "up to ") if sampled else ("", "")
    figure = f"{often}its worst result is {up_to}{bias_figure(bias)} off"
    off = figure if bias.low else f"{often}no result is over {upper_bound(bias)} off"
    match verdict.grade:
        case "fair":
            return f"Fair {where}: {off}."
        case "playable":
            return f"Playable {where}: {off}, which is no worse than a shop's die."
        case "biased":
            return f"Biased {where}: {off}."
    if verdict.doubts:
        return f"Undecided {where}. {verdict.doubts[0]}"
    between = " between playable and biased" * (bias.low > verdict.max_bias)
    if verdict.max_bias < min(bias.value, verdict.playable):
        return f"Undecided{between} {where}: {figure}, and a shop's die is {verdict.playable:.0%} off."
    return f"Undecided {where}: {figure}, and {allowed} is allowed."


def grade_rule(verdict: Verdict) -> str:
    """What the grades mean."""
    fair = f"Fair means shown to be within {100 * verdict.max_bias:g}%"
    if verdict.playable <= verdict.max_bias:
        return f"{fair}."
    return f"{fair}, and playable within {verdict.playable:.0%}, as a typical shop's die of as many faces is."


def printed_line(verdict: Verdict, printed: "AsPrinted", tables: str = "everyday tables") -> str:
    return graded_line(verdict, f"{as_printed_on(printed)} on {tables}", sampled=True)


def as_printed_on(printed: "AsPrinted") -> str:
    """`as printed (FDM, errors assumed)`."""
    return f"as printed ({printed.printer.title}, errors {_origin(printed)})"


def printed_blocks(printed: "AsPrinted") -> list[Block]:
    """For a report: where a printed die's bias comes from."""
    from fairdice.runs.printed import SOURCES

    rows = [[SOURCES[name].capitalize(), f"{b:.1%}"] for name, b in printed.sources.items() if round(b, 3)]
    said = (
        f"On {printed.where}, every result is within {bias_figure(printed.bias_95)} of its share, limited by "
        f"{printed.limit}. The printer's errors are {_origin(printed)}. "
        f"With each face's random error twice as large, it would be {printed.bias_95_doubled:.1%}."
    )
    caption = "The bias that each would give alone. Together they give less than their sum."
    return [said, Grid(["Source", "On 19 in 20 prints"], rows, caption) if rows else ""]


def _origin(printed: "AsPrinted") -> str:
    """Of the printer's errors: a file may give only some."""
    return f"from {printed.printer.file} or else " * bool(printed.printer.file) + "assumed"
