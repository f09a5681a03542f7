"""A verdict as the plain line that an answer leads with."""

from fairdice.report.decimals import upper_bound, with_interval
from fairdice.stats.verdict import Verdict


def graded_line(verdict: Verdict, where: str, sampled: bool = False) -> str:
    """`where` follows the grade, as in `on the felt table`. If `sampled`, the bias is that of 19 in 20."""
    bias, allowed = verdict.bias, f"{100 * verdict.max_bias:g}%"
    often, up_to = ("19 times in 20, ", "up to ") if sampled else ("", "")
    figure = f"{often}its worst result is {up_to}{with_interval(bias)} off"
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
    return f"Undecided {where}: {figure}, and {allowed} is allowed."


def grade_rule(verdict: Verdict) -> str:
    """What the grades mean."""
    fair = f"Fair means shown to be within {100 * verdict.max_bias:g}%"
    if verdict.playable <= verdict.max_bias:
        return f"{fair}."
    return f"{fair}, and playable within {verdict.playable:.0%}, as a typical shop's die of as many faces is."
