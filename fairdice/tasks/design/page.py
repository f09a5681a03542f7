"""The report that `design` writes."""

from collections.abc import Sequence

import numpy as np

from fairdice.printing.engrave import Engraved
from fairdice.report.blocks import biases, probabilities, tagged_solid
from fairdice.report.decimals import with_interval
from fairdice.report.document import (
    Block,
    Bullets,
    Chart,
    Document,
    Facts,
    Grid,
    IntervalRow,
    Intervals,
    Section,
    Series,
    Solid,
)
from fairdice.shapes.labels import rising
from fairdice.shapes.made_of import material_words
from fairdice.shapes.size import size_of
from fairdice.stats.intervals import Estimate, wilson
from fairdice.tasks.design import text as says
from fairdice.tasks.design.findings import DesignResult, LengthResult
from fairdice.tasks.design.verdict import better_die, verdict
from fairdice.tasks.export.text import how_to_read
from fairdice.tasks.toss.everyday import everyday_verdict
from fairdice.tasks.toss.phrases import millimetres, motion, worst_bias


def design_page(found: DesignResult, engraved: Engraved | None, command: Sequence[str]) -> Document:
    die, check = found.die, found.checks[0]
    size = (
        ("Length", millimetres(found.length.interval)) if found.length else ("Size", f"{size_of(die):.2f} mm")
    )
    sections = [Section("The die", [Facts(says.dimensions(found))])]
    for each in () if found.for_everyday else found.checks:
        shares = probabilities(die.labels, each.tally.counts, die.target)
        sections.append(
            Section(f"Fresh tosses on {each.table.name}", [shares, biases(each.bias, found.max_bias)])
        )
    sections.append(Section("On everyday tables", _everyday(found)))
    if found.length:
        sections.append(Section("How the length was found", [_curve(found.length)]))
    doubts: list[Block] = [Grid(*says.by_table(found))]
    remarks = [says.print_error(found), says.cross_check(found), *says.other_remarks(found)]
    return Document(
        title=f"A die with {len(die.target)} results",
        headline=f"{verdict(found)} {better_die(found)}".rstrip(),
        grade="fair" if found.finished else "biased" if found.misses else "undecided",
        figures=[
            size,
            *((f"Worst bias on {m.table.name}", worst_bias(m)) for m in found.on_tables),
            ("On 19 in 20 everyday tables", with_interval(found.everyday.bias_95)),
        ],
        solid=Solid(engraved.body, engraved.numerals) if engraved else tagged_solid(die),
        motion=motion(die, check.table, check.throw, found.seed),
        blocks=[
            *sections,
            Section(
                "What could make it unfair", [*doubts, Bullets([remark for remark in remarks if remark])]
            ),
            Section("Printing it", [Bullets(_advice(found, engraved))]),
            Section("How it was tossed", [Facts(says.conditions(found))]),
        ],
        command=command,
    )


def _everyday(found: DesignResult) -> list[Block]:
    die, survey = found.die, found.everyday
    counted = [face for face, label in enumerate(die.labels) if label in die.target]
    scale, rows = survey.shares[:, counted].sum(axis=1).mean() or 1, []
    for label in sorted(die.target, key=rising):
        faces = [face for face in counted if die.labels[face] == label]
        low, high = survey.range_of(faces, of_all=False)
        mean = float(np.clip(survey.shares[:, faces].sum(axis=1).mean(), low, high))
        wanted = float(scale * die.target[label])
        rows.append(IntervalRow(label, Estimate(*(share / wanted - 1 for share in (mean, low, high))), 0.0))
    caption = (
        "How much more or less often each result comes up than it should: on average, and the range that "
        f"holds 95% of {len(survey.tallies)} fresh tables and throws, with the counting noise taken out."
    )
    band = (-found.max_bias, found.max_bias) if found.for_everyday else None
    return [everyday_verdict(survey), Intervals(rows, caption, band, signed=True)]


def _curve(length: LengthResult) -> Chart:
    fit = length.fit
    trials = [trial for trial in fit.trials if fit.curve.covers(trial.length)]
    tried = [trial.length for trial in trials]
    line = np.linspace(min(tried), max(tried), 40).tolist()
    return Chart(
        "Length (mm)",
        "Share of the two ends",
        [
            Series("Fitted curve", line, *_columns([fit.curve.share(mm) for mm in line])),
            Series("Tosses", tried, *_columns([wilson(t.hits, t.tosses) for t in trials]), style="points"),
        ],
        "A binomial regression, with 95% intervals. The die is fair where the curve meets the level line.",
        x_mark=length.interval,
        y_mark=fit.target,
        percent=True,
    )


def _columns(estimates: Sequence[Estimate]) -> tuple[list[float], list[float], list[float]]:
    return [e.value for e in estimates], [e.low for e in estimates], [e.high for e in estimates]


def _advice(found: DesignResult, engraved: Engraved | None) -> list[str]:
    die = found.die
    x, y, z = np.ptp(die.build_mesh().vertices, axis=0)
    measure = (
        f"With calipers, it should be {x:.2f} × {y:.2f} × {z:.2f} mm along the file's x, y and z. "
        "The proportions matter; the overall scale hardly does."
    )
    inside = f"The figures hold only {material_words(die)}, and lying as it does in the file."
    advice = [
        inside if die.material.is_sparse else "Print it solid (100% infill): a hollow die rolls differently.",
        measure,
    ]
    if found.length:
        advice.append(f"Stand it on an end, and use layers that divide its {z:.2f} mm length closely.")
    if found.shape == "sphere":
        advice.append(
            "Print it in resin if you can, and sand every flat alike or not at all: a deeper flat "
            "comes up more. If it stops on the round part, with no flat on the table, roll again."
        )
    if engraved:
        advice += [
            how_to_read(engraved),
            "The figures are for empty labels. With them filled, from the 3MF, it rolls like its blank.",
            *engraved.warnings,
        ]
    return [*advice, "Roll it, and test the log with `fairdice audit`: your table is not the simulated one."]
