"""What `toss` shows, in the terminal and as a page."""

from collections.abc import Sequence
from dataclasses import replace

from fairdice.report.blocks import biases, probabilities
from fairdice.report.conditions import condition_facts, facts_text
from fairdice.report.decimals import estimate_parts, upper_bound, with_interval
from fairdice.report.document import Bullets, Document, Facts, Pictures, Section, Solid
from fairdice.report.text import table
from fairdice.runs.measurement import Measurement
from fairdice.runs.survey import Survey
from fairdice.shapes.catalogue import describe
from fairdice.shapes.made_of import material_words
from fairdice.shapes.mesh.die import UNNAMED
from fairdice.shapes.mesh.parts import WARNING
from fairdice.stats.intervals import wilson
from fairdice.tasks.toss.everyday import everyday_verdict, range_remarks, range_text
from fairdice.tasks.toss.naming import HOW_TO_NAME, faces_in_order, result_names
from fairdice.tasks.toss.phrases import faceless, motion, worst_bias

_SPARSE_CAUTION = (
    "It is taken to be printed on its lowest face. A slicer may put the centre of mass some 0.1 mm "
    "from where it is reckoned here, which can add a few percent of bias."
)


def toss_text(measured: Measurement, by_symmetry: bool, survey: Survey | None) -> str:
    die, tally, names = measured.die, measured.tally, result_names(measured.die)
    rows = [
        [index, names[index], face.kind, f"{count:,}", *estimate_parts(wilson(count, tally.tosses))]
        for index, (face, count) in enumerate(zip(die.faces, tally.counts, strict=True))
    ]
    header = ["Face down", "Shows", "Kind", "Count", "Share", "95% interval"]
    if survey:
        header.append("Everyday range")
        for index, row in enumerate(rows):
            row.append(range_text(*survey.range_of([index])))
    if die.shape == "mesh":  # say where each face is
        header.append("Normal")
        for row, normal in zip(rows, die.normals, strict=True):
            row.append(" ".join(f"{part:+z.2f}" for part in normal))
    if not die.is_named:  # no number may look like the engraved one
        header, rows = ["Result", *header[2:]], [rows[face][1:] for face in faces_in_order(die)]
    return "\n".join(
        [
            f"{describe(die)}, tossed {tally.tosses:,} times",
            toss_verdict(measured, by_symmetry, survey),
            *_warnings(measured),
            "",
            table(header, rows),
            "",
            *_remarks(measured, survey),
            facts_text(_conditions(measured, survey)),
        ]
    )


def toss_page(
    measured: Measurement,
    by_symmetry: bool,
    solid: Solid,
    views: Pictures,
    command: Sequence[str],
    survey: Survey | None,
) -> Document:
    shown = _as_shown(measured)
    die, tally = shown.die, shown.tally
    return Document(
        title=describe(die),
        headline=" ".join([toss_verdict(measured, by_symmetry, survey), *_warnings(measured)]),
        grade="fair"
        if by_symmetry
        else "biased"
        if (survey.bias_95 if survey else measured.bias.worst).low > 0
        else None,
        figures=[
            ("Everyday bias", with_interval(survey.bias_95))
            if survey
            else ("Worst bias", worst_bias(measured)),
            ("Tosses", f"{tally.tosses:,}"),
        ],
        solid=solid,
        motion=motion(die, measured.table, measured.throw, measured.seed),
        blocks=[
            Section("How often each result comes up", [probabilities(die.labels, tally.counts, die.target)]),
            Section("Which result is which", [views]),
            Section("Bias", [biases(shown.bias)]),
            Section(
                "How it was tossed",
                [Facts(_conditions(measured, survey)), Bullets(_remarks(measured, survey))],
            ),
        ],
        command=command,
    )


def plot_footnote(measured: Measurement, survey: Survey | None) -> str:
    heading = (
        f"{describe(measured.die)}, tossed {measured.tally.tosses:,} times, {material_words(measured.die)}"
    )
    return f"{heading}\n{facts_text(_conditions(measured, survey))}"


def _as_shown(measured: Measurement) -> Measurement:
    return replace(measured, die=measured.die.relabelled(result_names(measured.die)))


def _warnings(measured: Measurement) -> list[str]:
    return [note for note in measured.die.notes if note.startswith(WARNING)]


def toss_verdict(measured: Measurement, by_symmetry: bool, survey: Survey | None) -> str:
    if not measured.tally.settled:
        return "No toss ended on a face. Use a table with more friction and less restitution."
    assumed = material_words(measured.die)
    if by_symmetry:
        return f"It is fair by symmetry, on every table, {assumed}."
    if survey:
        return f"{everyday_verdict(survey)} That holds {assumed}."
    worst, where = measured.bias.worst, f"on the {measured.table.name} table"
    if worst.low > 0:
        name, bias = max(_as_shown(measured).bias.outcomes.items(), key=lambda item: abs(item[1].value))
        name = name if measured.die.is_named else f"result {name}"
        return f"It is biased {where}, {assumed}. Worst is {name}, at {with_interval(bias, signed=True)}."
    unbiased = f"No bias shows {where}, and any is under {upper_bound(worst)}, {assumed}."
    return f"{unbiased} {measured.table.misfit_warning}".rstrip()


def _remarks(measured: Measurement, survey: Survey | None) -> list[str]:
    die, tally = measured.die, measured.tally
    on_ends = [f"Either end: {with_interval(wilson(tally.on(die.ends), tally.tosses))}."] if die.ends else []
    notes = [HOW_TO_NAME if note == UNNAMED else note for note in die.notes if not note.startswith(WARNING)]
    if die.material.is_sparse:
        notes.append(_SPARSE_CAUTION)
    return [*on_ends, *(range_remarks(survey) if survey else []), *faceless(measured), *notes]


def _conditions(measured: Measurement, survey: Survey | None) -> list[tuple[str, str]]:
    surface, throw = survey.everyday.in_words() if survey else (measured.table, measured.throw)
    return condition_facts(surface, throw, measured.engine, measured.seed)
