"""What `sets check --die` adds: the set on dice as they really roll."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fairdice.report.decimals import with_interval
from fairdice.report.document import Block, Document, Facts, Grid, IntervalRow, Intervals, Section
from fairdice.sets.analysis import Analysis
from fairdice.sets.orderings import Group
from fairdice.sets.placing import RANDOM_PLACINGS, Rolled
from fairdice.sets.rolled import worst_of
from fairdice.stats.intervals import Estimate
from fairdice.tasks.sets.text.check import labels_grid, ordering_text

_MAX_DRAWN, _MAX_TABLED = 24, 6


def with_rolls(
    page: Document,
    analysis: Analysis,
    rolled: Rolled,
    conditions: Sequence[tuple[str, str]],
    every_ordering: bool,
    drawn: bool,
) -> Document:
    """`conditions` are the dice, the table and the throw. With `drawn`, intervals are drawn, not tabled."""
    listed = worst_of(rolled.listed)
    verdict = (
        "On these dice the order of play is biased." if listed.low > 0 else "On these dice no bias shows."
    )
    most = None if every_ordering else _MAX_DRAWN if drawn else _MAX_TABLED
    tossed = [Facts(conditions), _biases(analysis, rolled.listed, most, drawn)]
    if rolled.subsets:
        rows = [
            (", ".join(analysis.names(group)), with_interval(worst))
            for group, worst in rolled.subsets.items()
        ]
        tossed.append(Grid(("subset", "worst bias"), rows))
    placing = list(_placing(rolled))
    headlines = [("Worst bias as listed", with_interval(listed))]
    if rolled.moved:
        headlines.append(("With the labels moved", with_interval(worst_of(rolled.placed))))
        placing += [_biases(analysis, rolled.placed, most, drawn)] if drawn or every_ordering else []
    ideal = [
        replace(section, title=f"{section.title}, on ideal dice")
        for section in page.blocks
        if isinstance(section, Section)
    ]
    return replace(
        page,
        headline=verdict,
        grade="biased" if listed.low > 0 else page.grade,
        figures=[*headlines, *((f"{name}, on ideal dice", level) for name, level in page.figures)],
        blocks=[Section("As the dice roll", tossed), Section("Where to put the labels", placing), *ideal],
    )


def _biases(analysis: Analysis, biases: dict[Group, Estimate], most: int | None, drawn: bool) -> Block:
    orders = sorted(biases, key=lambda order: -abs(biases[order].value))[:most]
    caption = f"The {len(orders)} most biased of {len(biases):,} orderings. " * (len(orders) < len(biases))
    caption += "The 95% intervals hold all at once."
    named = [(ordering_text(analysis, order), biases[order]) for order in orders]
    if drawn:
        return Intervals([IntervalRow(name, bias, 0.0) for name, bias in named], caption, signed=True)
    return Grid(
        ("ordering", "bias"), [(name, with_interval(bias, signed=True)) for name, bias in named], caption
    )


def _placing(rolled: Rolled) -> Iterator[Block]:
    listed, placed = worst_of(rolled.listed), worst_of(rolled.placed)
    if not rolled.moved:
        yield "Keep the labels as listed: these tosses show no better placing."
    else:
        yield (
            f"This placing's worst bias is {with_interval(placed)}, on tosses that took no part in "
            f"choosing it. On them, the median of {RANDOM_PLACINGS} random placings has "
            f"{100 * rolled.median_random:.3g}%."
        )
        if placed.high >= listed.low:
            yield "It is not surely better than the labels as listed. More --tosses would tell."
    order = "Each die's labels replace its own numbers in order: the first goes where it has its 1."
    order += " --out FILE.json saves this for `fairdice sets export`."
    yield labels_grid(rolled.set, order)
