"""An audit as a document."""

import math
from collections.abc import Mapping, Sequence

from fairdice.report.blocks import biases
from fairdice.report.decimals import estimate_parts, upper_bound
from fairdice.report.document import Block, Bullets, Facts, Grid, Section
from fairdice.report.text import cell_text
from fairdice.stats.judgement import LEVEL
from fairdice.tasks.audit.findings import Findings

_FACE_HEADER = ("Face", "Count", "Share", "Expected", "Bias", "95% for all faces", "")
_DICE_HEADER = ("Die", "Rolls", "Of", "Mean", "True mean", "Worst bias", "p among all", "Verdict")
_MAX_IN_FULL = 6  # with more dice than this, only the biased ones get a table of faces
_MAX_NAMED = 5
_SUSPECT = 0.01  # Pearson's p, which the sequential test may not yet act on


def headline(found: Findings) -> str:
    judged, doubt, what = found.judgement.verdict, found.doubt, found.target.what
    rolls, shape = f"{found.rolls:,} roll{'s' * (found.rolls != 1)}", bool(found.target.simulation)
    shown = {"fair": _even, "biased": _off, "undecided": _so_far}[judged](found)
    if doubt and found.is_held_back:
        said = f"Undecided: {doubt.question} If {doubt.premise}, then in {rolls} {shown}. {doubt.advice}"
    else:
        said = f"{judged.title()}: in {rolls} of {what}{', judged against its shape' * shape}, {shown}."
        if more := found.judgement.more_rolls:
            said += f" A true die would be shown fair after about {more:,} more rolls."
        elif doubt:
            said += f" The log does not say that it is {what}, but the rolls are like one's."
    return f"{said} {found.target.caution}".strip()


def evidence(found: Findings, notes: Sequence[str], full: bool) -> list[Block]:
    table = Grid(_FACE_HEADER, [_face_row(found, label) for label in found.counts])
    picture = [biases(found.judgement.bias, found.max_bias)] * full
    conditions = [Facts(found.target.simulation.facts())] if found.target.simulation else []
    remarks = Bullets([*_cost(found), _dependence(found), *notes])
    return [f"{_test(found)} {_limits(found)}", *picture, table, remarks, *conditions]


def several_headline(dice: Mapping[str, Findings]) -> str:
    biased, fair = ([name for name, die in dice.items() if die.grade == each] for each in ("biased", "fair"))
    held = {name: die.doubt for name, die in dice.items() if die.doubt and die.is_held_back}
    short = [name for name in dice if name not in (*biased, *fair, *held)]
    parts = []
    if biased:
        whose = f"{_names(biased)}. On" if biased[1:] else "on"
        parts.append(f"Biased: {whose} {_names(biased[:1])}, {_off(dice[biased[0]])}.")
    for doubt in list(held.values())[:1]:
        whose = _names([name for name in held if held[name] == doubt])
        others = [name for name in held if held[name] != doubt]
        parts.append(f"Undecided: for {whose}, {doubt.question} {doubt.advice}")
        parts += [f"There are other doubts about {_names(others)}."] if others else []
    if short:
        suspects = [name for name in short if _is_suspect(dice[name])]
        shown = "a bias is suspected, but not proved," if suspects else "so far no bias shows"
        more = max(dice[name].judgement.more_rolls or 0 for name in short)
        parts.append(f"Undecided: {shown} in {_names(suspects or short)}.")
        parts.append(f"A true die would be shown fair after about {more:,} more rolls.")
    if fair:
        parts.append(f"Fair: on {_names(fair)}, {_even(dice[fair[0]])}.")
    return " ".join([*parts, *dict.fromkeys(die.target.caution for die in dice.values())]).strip()


def several_evidence(
    dice: Mapping[str, Findings],
    alike: Sequence[tuple[Sequence[str], float]],
    notes: Sequence[str],
    full: bool,
) -> list[Block]:
    lines = [f"Among {len(dice)} true dice one may look odd by luck, so the verdicts allow for their number."]
    for names, p_value in alike:
        shows = "These roll differently" if p_value <= LEVEL else "No difference shows between these"
        lines.append(f"{shows} ({p_text(p_value)}): {_names(names)}.")
    shown = [name for name, die in dice.items() if full or len(dice) <= _MAX_IN_FULL or die.grade == "biased"]
    lines += [*notes, "For the faces of another die, give its name to --column." * (len(shown) < len(dice))]
    sections = (
        Section(name, [headline(dice[name]), *evidence(dice[name], dice[name].notes, full)]) for name in shown
    )
    return [Grid(_DICE_HEADER, [_die_row(*each) for each in dice.items()]), Bullets(lines), *sections]


def p_text(value: float) -> str:
    return "p < 0.0001" if value < 1e-4 else f"p = {value:.3f}" if value >= 0.01 else f"p = {value:.2g}"


def _is_suspect(found: Findings) -> bool:
    return bool(found.judgement.off) or found.among_all(found.p_value) <= _SUSPECT


def _even(found: Findings) -> str:
    return f"every {_noun(found)} comes up as often as it should, to within {100 * found.max_bias:g}%"


def _so_far(found: Findings) -> str:
    if found.judgement.off:
        return f"it looks as if {_off(found)}, but that is not proved"
    return "a bias is suspected, but not proved" if _is_suspect(found) else "no bias shows so far"


def _noun(found: Findings) -> str:
    return "result" if found.target.expect else "face"


def _off(found: Findings) -> str:
    each = found.judgement.bias.outcomes
    if not found.judgement.off:
        return f"the {_noun(found)}s are more uneven than luck allows"
    label = max(found.judgement.off, key=lambda label: abs(each[label].value))
    shares = f"{100 * found.counts[label] / found.rolls:.3g}% of rolls, not {100 * found.shares[label]:.3g}%"
    return f"{cell_text(label)} comes up too {'often' if each[label].value > 0 else 'seldom'} ({shares})"


def _test(found: Findings) -> str:
    own = found.among_all(found.judgement.p_value)
    fit = f"The counts {'prove' if own <= LEVEL else 'do not prove'} a departure from the odds expected"
    fit += f", allowing for the {found.dice} dice" * (found.dice > 1)
    if found.is_fixed:
        return f"{fit} ({p_text(own)}), by a test that holds for one look."
    single = f"One look, planned beforehand, would give {p_text(found.among_all(found.p_value))}."
    return f"{fit} ({p_text(own)}), by a test that holds however often you look. {single}"


def _limits(found: Findings) -> str:
    each = found.judgement.bias.outcomes.values()
    most = math.ceil(100 * (1 + max(bias.high for bias in each))) / 100
    least = math.floor(100 * (1 + min(bias.low for bias in each))) / 100
    below = f", or less than {least:g} times" if least > 0 else ""
    above = f"more than {most:g} times as often as it should"
    return f"The counts rule out a {_noun(found)} that comes up {above}{below}."


def _cost(found: Findings) -> list[str]:
    if not (cost := found.cost):
        return []
    mean, high = estimate_parts(cost.mean, as_percent=False), estimate_parts(cost.high)
    return [
        f"The mean roll is {mean[0]} (95% interval {mean[1]}), against {round(cost.true_mean, 3):zg}.",
        f"A roll of {cost.high_from} or more comes up {high[0]} of the time ({high[1]}), "
        f"against {cost.true_high:.1%}.",
    ]


def _dependence(found: Findings) -> str:
    if not (order := found.dependence):
        return "Dependence between rolls was not tested: that needs 20 or more that vary, in their order."
    p_value = found.among_all(order.p_value)
    figures = f"{p_text(p_value)}; {order.repeats:,} repeats, {order.expected_repeats:,.0f} expected"
    if p_value > LEVEL:
        return f"No sign shows that a roll depends on the one before ({figures})."
    return (
        f"Rolls depend on the one before ({figures}). "
        "The verdict assumes that they do not: shake more, and keep the log in order."
    )


def _face_row(found: Findings, label: str) -> list[str]:
    count, bias = found.counts[label], found.judgement.bias.outcomes[label]
    off = "" if label not in found.judgement.off else "too often" if bias.value > 0 else "too seldom"
    shares = f"{count / found.rolls:.2%}", f"{found.shares[label]:.2%}"
    return [label, f"{count:,}", *shares, f"{bias.value:+.1%}", f"{bias.low:+.1%} to {bias.high:+.1%}", off]


def _die_row(name: str, found: Findings) -> list[str]:
    means = (f"{found.cost.mean.value:z.2f}", f"{found.cost.true_mean:z.2f}") if found.cost else ("", "")
    fit = p_text(found.among_all(found.judgement.p_value)).removeprefix("p ").removeprefix("= ")
    worst = f"≤ {upper_bound(found.judgement.bias.worst)}"
    return [name, f"{found.rolls:,}", found.target.what, *means, worst, fit, found.grade]


def _names(names: Sequence[str]) -> str:
    shown = [f"'{cell_text(name)}'" for name in names[:_MAX_NAMED]]
    *first, last = [*shown, f"{len(names) - _MAX_NAMED} more"][: len(names)]
    return f"{', '.join(first)} and {last}" if first else last
