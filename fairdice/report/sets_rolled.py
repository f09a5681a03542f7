"""What `sets check --die` adds: the set on dice as they really roll."""

from collections.abc import Sequence
from dataclasses import replace

from fairdice.report.decimals import estimate_parts
from fairdice.report.page import Block, Facts, Grid, IntervalRow, Intervals, Page, Section
from fairdice.report.sets_check import labels_grid, ordering_text
from fairdice.sets.analysis import Analysis
from fairdice.sets.placing import RANDOM_PLACINGS, Rolled
from fairdice.sets.rolled import worst_of
from fairdice.stats.intervals import Estimate

_MOST_ORDERINGS = 24


def with_rolls(
    page: Page,
    analysis: Analysis,
    rolled: Rolled,
    conditions: Sequence[tuple[str, str]],
    every_ordering: bool,
    drawn: bool,
) -> Page:
    """`conditions` are the dice, the table and the throw. With `drawn`, intervals are drawn, not tabled."""
    listed, placed = worst_of(rolled.listed), worst_of(rolled.placed)
    if listed.low > 0:
        verdict = f"On these dice the orderings are biased, by up to {_text(listed)}."
    else:
        verdict = f"On these dice no bias shows; it is at most {100 * listed.high:.2g}%."
    orders = sorted(rolled.listed, key=lambda order: -abs(rolled.listed[order].value))
    orders = orders if every_ordering else orders[:_MOST_ORDERINGS]
    caption = f"The {len(orders)} most biased of {len(rolled.listed):,}. " * (
        len(orders) < len(rolled.listed)
    )
    caption += "The 95% intervals hold all at once."

    def biases(estimates: dict[tuple[int, ...], Estimate]) -> Block:
        if drawn:
            return Intervals(
                [IntervalRow(ordering_text(analysis, o), estimates[o], 0.0) for o in orders],
                caption,
                signed=True,
            )
        rows = [
            (ordering_text(analysis, o), _text(rolled.listed[o], True), _text(rolled.placed[o], True))
            for o in orders
        ]
        return Grid(("ordering", "bias as listed", "bias as placed"), rows, caption)

    subsets = [(", ".join(analysis.names(group)), _text(worst)) for group, worst in rolled.subsets.items()]
    subsets.sort(key=lambda row: row[0].count(","))
    tossed: list[Block] = [Facts(conditions), biases(rolled.listed)]
    if subsets:
        tossed.append(Grid(("subset", "worst bias as listed"), subsets))
    advice = (
        f"The best placing found has a worst bias of {_text(placed)}, measured on tosses that took no part "
        f"in choosing it. On them, the median of {RANDOM_PLACINGS} random placings has "
        f"{100 * rolled.median_random:.2g}%."
    )
    order = "Each die's labels replace its own numbers in order: the first goes where it has its 1."
    placing = [advice, labels_grid(rolled.set, order), *([biases(rolled.placed)] if drawn else [])]
    ideal = [replace(section, title=f"{section.title}, on ideal dice") for section in page.sections]
    return replace(
        page,
        verdict=f"{verdict} On ideal dice: {page.verdict[0].lower()}{page.verdict[1:]}",
        tone="bad" if listed.low > 0 else page.tone,
        headlines=[
            ("Worst bias as listed", _text(listed)),
            ("With the best placing", _text(placed)),
            *page.headlines,
        ],
        sections=[Section("As the dice roll", tossed), Section("Where to put the labels", placing), *ideal],
    )


def _text(estimate: Estimate, signed: bool = False) -> str:
    return "{} ({})".format(*estimate_parts(estimate, signed=signed))
