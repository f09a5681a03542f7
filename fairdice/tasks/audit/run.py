"""Is this real die fair?"""

import json
import os
from dataclasses import replace

from fairdice.errors import InputError, checked_count, checked_number
from fairdice.files import check_output, write_atomically, write_together
from fairdice.readers.logs.asked import Asked
from fairdice.readers.logs.labels import MAX_LABELS
from fairdice.readers.logs.rolls import RollLog, read_log
from fairdice.report.document import check_report_path
from fairdice.report.figures import check_plot_path, save_figure
from fairdice.report.result import write_report
from fairdice.stats.cost import cost
from fairdice.stats.dependence import dependence
from fairdice.stats.goodness import p_value
from fairdice.stats.judgement import judge
from fairdice.stats.sequential import judge_sequentially
from fairdice.tasks.audit.findings import Findings, compare
from fairdice.tasks.audit.request import AuditRequest
from fairdice.tasks.audit.result import Audit, Audits
from fairdice.tasks.audit.targets import Target, claims, own_claim, target_of
from fairdice.tasks.request import public_call


@public_call(AuditRequest)
def audit(request: AuditRequest) -> Audit | Audits:
    """Test real rolls for bias. The verdict holds however often a growing log is checked.

    Returns:
        The audit, with `headline`, `read_as`, `verdict` ("fair", "biased" or "undecided"), Pearson's
        `p_value`, `rolls` and `counts`. If the log holds several dice, `dice` has an audit for each, by name.

    Example:
        >>> fd.audit({1: 11, 2: 10, 3: 13, 4: 9, 5: 12, 6: 45}).verdict
        'biased'
    """
    request = _checked(request)
    claimed = claims(request)
    labels = [label for claim in claimed for label in claim.labels] or request.faces
    asked = Asked.about(labels, request.column, request.by)
    log = read_log(request.rolls, replace(asked, has_totals=request.expect is not None, dice=len(claimed)))
    advice = [log.advice] * bool(log.advice)
    dice = {}
    for seen in log.dice:
        claim = own_claim(claimed, seen, log.dice)
        rolls = log.rolls_of(seen, claim.labels if claim else request.faces)
        notes = [*log.notes, *advice] * (len(log.dice) == 1)
        found = _examine(rolls, target_of(claim, rolls, request), request, len(log.dice), notes)
        dice[seen.name] = Audit(found, log.read_as)
    result: Audit | Audits = next(iter(dice.values()))
    if len(dice) > 1:
        alike = compare({name: die.findings for name, die in dice.items()})
        result = Audits(dice, alike, log.read_as, [*log.notes, *advice])
    _write(result, request)
    return result


def _checked(request: AuditRequest) -> AuditRequest:
    if request.fixed and request.sequential:
        raise InputError("--fixed and --sequential are different tests. Give one.")
    if request.out is not None:
        check_output(request.out, "an audit", [".json"])
    for path, check in ((request.plot, check_plot_path), (request.report, check_report_path)):
        if path is not None:
            check(path)
    return replace(
        request,
        max_bias=checked_number("--max-bias", request.max_bias, 0.0001, 1, "(0.1 is 10%)"),
        faces=None if request.faces is None else checked_count("--faces", request.faces, 2, MAX_LABELS),
        fixed=request.fixed or request.sequential is False,
    )


def _examine(log: RollLog, target: Target, request: AuditRequest, dice: int, notes: list[str]) -> Findings:
    seen = {label: log.counts[label] for label in target.shares}
    counts, shares = target.grouped(seen), target.grouped(target.shares)
    # A simulated target has noise of its own, which leaves the rolls less weight.
    weight = 1 if target.tosses is None else target.tosses / (target.tosses + sum(seen.values()))
    weighed = {label: round(count * weight) for label, count in counts.items()}
    is_numbered = all(label.removeprefix("-").isdecimal() for label in seen)
    by_value = {int(label): share for label, share in target.shares.items()} if is_numbered else {}
    return Findings(
        counts,
        target,
        request.max_bias,
        request.fixed,
        dice,
        (judge if request.fixed else judge_sequentially)(weighed, shares, request.max_bias, dice),
        p_value(list(weighed.values()), list(shares.values())),
        None if log.order is None else dependence(log.order),
        cost({int(label): count for label, count in seen.items()}, by_value) if by_value else None,
        log.doubt,
        (*notes, *log.notes, *target.notes),
    )


def _write(result: Audit | Audits, request: AuditRequest) -> None:
    with write_together():
        if request.out is not None:
            write_atomically(request.out, json.dumps(result.to_json(), indent=1) + "\n")
        if request.plot is not None:
            from fairdice.tasks.audit.plot import audit_figure

            save_figure(audit_figure(result.by_name), request.plot)
        if request.report is not None:
            is_file = isinstance(request.rolls, str | os.PathLike) and "\n" not in str(request.rolls)
            write_report(result, request.report, request.words() if is_file else [])
