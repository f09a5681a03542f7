"""An audit's verdict with no statistics in it."""

from collections.abc import Mapping

from fairdice.tasks.audit.result import Audit, Audits
from fairdice.tasks.audit.text import several_headline

_MAX_NAMED = 3


def plain_verdict(audit: Audit | Audits, names: Mapping[str, str] | None = None) -> str:
    """`names` gives what to call any of a single die's faces."""
    if isinstance(audit, Audits):
        return several_headline(audit.findings)
    found, judgement = audit.findings, audit.findings.judgement
    rolls, limit = f"{found.rolls:,} roll{'s' * (found.rolls != 1)}", f"{100 * found.max_bias:g}%"
    noun, biases = "result" if found.expect else "face", judgement.bias.outcomes
    worst = sorted(judgement.off, key=lambda label: -abs(biases[label].value))[:_MAX_NAMED]
    off = ", and ".join(
        f"{(names or {}).get(label, label)} comes up too {'often' if biases[label].value > 0 else 'seldom'}"
        for label in worst
    )
    if judgement.verdict == "fair":
        verdict = f"Fair: after {rolls}, every {noun} is within {limit} of its share."
    elif judgement.verdict == "biased":
        verdict = f"Biased, going by {rolls}: {off or f'they are uneven, though no one {noun} stands out'}."
    else:
        verdict = (
            f"Too soon to say after {rolls}. {f'It looks as if {off}.' if off else 'No bias has shown.'} "
            f"To show a true die fair within {limit} would take about {judgement.more_rolls:,} more."
        )
    return f"{verdict} {found.caution}".rstrip()
