"""An audit in words."""

import math
from collections.abc import Mapping, Sequence

from fairdice.report.decimals import estimate_parts, upper_bound
from fairdice.report.text import cell_text, table
from fairdice.stats.intervals import wilson
from fairdice.stats.judgement import LEVEL
from fairdice.tasks.audit.findings import AuditResult, Comparison

FACE_HEADER = ("Face", "Count", "Share", "95% interval", "Expected", "Bias", "95% for all faces", "")
DICE_HEADER = ("Die", "Rolls", "Faces", "Mean", "True mean", "Worst bias", "p", "p among all", "Verdict")

_MAX_IN_FULL = 6  # with more dice than this, only the biased ones get a table of faces
_MAX_NAMED = 8


def audit_text(found: AuditResult) -> str:
    opening = "\n".join([headline(found), *cost_lines(found)])
    parts = [opening, table(FACE_HEADER, face_rows(found)), "\n".join(remarks(found)), found.conditions]
    return "\n\n".join(part for part in parts if part)


def several_text(
    dice: Mapping[str, AuditResult], comparisons: Sequence[Comparison], notes: Sequence[str]
) -> str:
    shown = in_full(dice)
    rest = ["For the faces of another die, give its name to --column."] * (len(shown) < len(dice))
    summary = "\n".join([*several_remarks(dice, comparisons), *notes, *rest])
    each = (f"== {cell_text(name)} ==\n{audit_text(dice[name])}" for name in shown)
    return "\n\n".join([several_headline(dice), table(DICE_HEADER, dice_rows(dice)), summary, *each])


def in_full(dice: Mapping[str, AuditResult]) -> list[str]:
    return [name for name, d in dice.items() if len(dice) <= _MAX_IN_FULL or d.judgement.verdict == "biased"]


def headline(found: AuditResult) -> str:
    return f"{_verdict(found)} {found.caution}".rstrip()


def _verdict(found: AuditResult) -> str:
    judgement, limit = found.judgement, f"{found.max_bias * 100:g}%"
    worst, fit, noun = judgement.bias.worst, p_text(judgement.p_value), _noun(found)
    if found.dice > 1:
        fit += f"; {p_text(found.adjusted_p_value)} among {found.dice} dice"
    subject = (
        f"{found.rolls:,} roll{'s' * (found.rolls != 1)} of {found.expect or f'{len(found.counts)} faces'}"
    )
    due = (
        "its shape's simulated share"
        if found.shape
        else "its exact share"
        if found.expect
        else "an equal share"
    )
    if judgement.verdict == "biased":
        against = f"the odds of {found.expect}" if found.expect else f"{due} each"
        return f"Biased: {subject} are too far from {against} to be chance ({fit})."
    if judgement.verdict == "undecided":
        shows = f"do not prove a bias ({fit}), but a {noun} could still be {upper_bound(worst)} off"
        if judgement.off:
            shows = f"pass the test as a whole ({fit}), but {_off(found)}, so a bias is suspected"
        return (
            f"Undecided: {subject} {shows}. {_ruled_out(found)} "
            f"If the die is true, about {judgement.more_rolls:,} more rolls should show it within {limit}."
        )
    opening = "Fair for its shape" if found.shape else "Fair"
    verdict = f"{opening}: in {subject}, every {noun} is within {limit} of {due}, with 95% confidence."
    if found.adjusted_p_value <= LEVEL:
        return f"{verdict} There is a smaller bias, of about {worst.value:.1%} on the worst {noun} ({fit})."
    if judgement.off:
        return f"{verdict} A smaller bias is suspected: {_off(found)}, though the whole passes ({fit})."
    return f"{verdict} No smaller bias is proved ({fit})."


def _noun(found: AuditResult) -> str:
    return "result" if found.expect else "face"


def _off(found: AuditResult) -> str:
    biases = found.judgement.bias.outcomes
    return " and ".join(
        f"{_noun(found)} {cell_text(label)} came up too {'often' if biases[label].value > 0 else 'seldom'}"
        for label in found.judgement.off[:3]
    )


def _ruled_out(found: AuditResult) -> str:
    biases = found.judgement.bias.outcomes.values()
    most = math.ceil(100 * (1 + max(bias.high for bias in biases))) / 100
    least = math.floor(100 * (1 + min(bias.low for bias in biases))) / 100
    below = f", or less than {least:g} times" if least > 0 else ""
    return (
        f"They rule out a {_noun(found)} that comes up more than {most:g} times as often as it should{below}."
    )


def cost_lines(found: AuditResult) -> list[str]:
    if not (cost := found.cost):
        return []
    true = "its shape" if found.shape else f"true {found.expect}" if found.expect else "a true die"
    mean, high = estimate_parts(cost.mean, as_percent=False), estimate_parts(cost.high)
    return [
        f"The mean roll is {mean[0]} (95% interval {mean[1]}), "
        f"against {round(cost.true_mean, 3):zg} for {true}.",
        f"A roll of {cost.high_from} or more comes up {high[0]} of the time ({high[1]}), "
        f"against {cost.true_high:.1%}.",
    ]


def p_text(value: float) -> str:
    return "p < 0.0001" if value < 1e-4 else f"p = {value:.3f}" if value >= 0.01 else f"p = {value:.2g}"


def face_rows(found: AuditResult) -> list[list[str]]:
    rows, rolls = [], found.rolls
    for label, count in found.counts.items():
        share, bias = wilson(count, rolls), found.judgement.bias.outcomes[label]
        off = "" if label not in found.judgement.off else "too often" if bias.value > 0 else "too seldom"
        shares = [f"{share.value:.2%}", f"{share.low:.2%} to {share.high:.2%}", f"{found.target[label]:.2%}"]
        rows.append(
            [label, f"{count:,}", *shares, f"{bias.value:+.1%}", f"{bias.low:+.1%} to {bias.high:+.1%}", off]
        )
    return rows


def remarks(found: AuditResult) -> list[str]:
    off, noun = [cell_text(label) for label in found.judgement.off], _noun(found)
    among = f" and the {found.dice} dice" * (found.dice > 1)
    tested = f"allowing for the {len(found.counts)} tested{among}"
    lines = [
        f"{noun.title()}s that are off, {tested}: {', '.join(off)}."
        if off
        else f"No one {noun} is shown to be off, {tested}."
    ]
    if order := found.dependence:
        p_value = min(1.0, order.p_value * found.dice)
        shows = "Rolls depend" if p_value <= LEVEL else "No sign that a roll depends"
        warning = " The verdict assumes that they do not: shake more, and keep the log in order."
        lines.append(
            f"{shows} on the one before ({p_text(p_value)}; {order.repeats:,} repeats, "
            f"{order.expected_repeats:,.0f} expected).{warning * (p_value <= LEVEL)}"
        )
    else:
        lines.append(
            "Dependence between rolls was not tested: that needs 20 or more that vary, in their order."
        )
    if own := found.shape_bias:
        lines.append(
            f"Expected shares are those of {found.shape}. That shape's own worst bias is "
            f"{own.value:.1%} ({own.low:.1%} to {own.high:.1%}); leave out --die to test for equal shares."
        )
    return [*lines, *found.notes]


def several_headline(dice: Mapping[str, AuditResult]) -> str:
    parts = []
    for verdict in ("biased", "undecided", "fair"):
        if names := [name for name, found in dice.items() if found.judgement.verdict == verdict]:
            parts.append(f"{verdict.title()}: {'every die' if len(names) == len(dice) else _names(names)}.")
    return " ".join(parts)


def dice_rows(dice: Mapping[str, AuditResult]) -> list[list[str]]:
    return [
        [
            *(name, f"{found.rolls:,}", found.expect or str(len(found.counts))),
            *((f"{found.cost.mean.value:z.2f}", f"{found.cost.true_mean:z.2f}") if found.cost else ("", "")),
            f"≤ {upper_bound(found.judgement.bias.worst)}",
            *(
                p_text(p).removeprefix("p ").removeprefix("= ")
                for p in (found.judgement.p_value, found.adjusted_p_value)
            ),
            found.judgement.verdict,
        ]
        for name, found in dice.items()
    ]


def several_remarks(dice: Mapping[str, AuditResult], comparisons: Sequence[Comparison]) -> list[str]:
    lines = [f"Among {len(dice)} true dice one may look odd by luck, so the verdicts allow for their number."]
    for alike in comparisons:
        shows = (
            "These roll differently from one another"
            if alike.p_value <= LEVEL
            else "No difference shows between these"
        )
        lines.append(f"{shows} ({p_text(alike.p_value)}): {_names(alike.names)}.")
    return lines if comparisons else [*lines, "No two have the same faces, so none were compared."]


def _names(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MAX_NAMED} more" * (len(names) > _MAX_NAMED)
    return ", ".join(map(cell_text, names[:_MAX_NAMED])) + more
