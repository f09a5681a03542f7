"""An audit as a page to share."""

from collections.abc import Sequence

from fairdice.report.decimals import upper_bound
from fairdice.report.document import Block, Bullets, Document, Grid, IntervalRow, Intervals, Section
from fairdice.tasks.audit import text
from fairdice.tasks.audit.findings import AuditResult
from fairdice.tasks.audit.result import Audit, Audits


def audit_page(result: Audit | Audits, command: Sequence[str]) -> Document:
    figures = [("Rolls", f"{result.rolls:,}")]
    sections = [Section("How the log was read", [result.read_as])]
    if isinstance(result, Audit):
        found = result.findings
        verdict = text.headline(found)
        figures.append(("Worst bias", f"at most {upper_bound(found.judgement.bias.worst)}"))
        sections += [
            Section("Each face", _faces(found)),
            Section("What else the rolls show", [_remarks(found)]),
        ]
    else:
        dice = result.findings
        verdict = text.several_headline(dice)
        figures.append(("Dice", str(len(dice))))
        remarks = Bullets([*text.several_remarks(dice, result.comparisons), *result.notes])
        sections.append(Section("Each die", [Grid(text.DICE_HEADER, text.dice_rows(dice)), remarks]))
        sections += [Section(name, [text.headline(d), *_faces(d), _remarks(d)]) for name, d in dice.items()]
    title = f"An audit of {result.rolls:,} rolls"
    return Document(title, verdict, sections, result.verdict, figures, command=command)  # type: ignore[arg-type]


def _faces(found: AuditResult) -> list[Block]:
    rows = [
        IntervalRow(label, bias, 0.0, f"{found.counts[label]:,} rolls")
        for label, bias in found.judgement.bias.outcomes.items()
    ]
    caption = "How much too often or too seldom each face came up. All intervals hold together at 95%."
    caption += f" The band is the {found.max_bias * 100:g}% that a fair die may be off."
    biases = Intervals(rows, caption, (-found.max_bias, found.max_bias), signed=True)
    return [biases, Grid(text.FACE_HEADER[:5], [row[:5] for row in text.face_rows(found)])]


def _remarks(found: AuditResult) -> Bullets:
    return Bullets([*text.cost_lines(found), *text.remarks(found), *found.conditions.splitlines()])
