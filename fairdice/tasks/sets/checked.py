"""The result of checking one set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairdice.report.document import Document, Section
from fairdice.sets.analysis import Analysis
from fairdice.sets.fairness import GroupFairness
from fairdice.tasks.sets.text.blocks import page_text
from fairdice.tasks.sets.text.check import check_page, labels_grid

if TYPE_CHECKING:
    from pandas import DataFrame

    from fairdice.tasks.sets.rolled import TossedSet

_MAX_CYCLES = 100


@dataclass(frozen=True, eq=False)
class CheckedSet:
    """Levels are `permutation`, `place`, `go-first` or `none`, exact, and for ideal dice."""

    _analysis: Analysis
    _every_ordering: bool
    _tossed: "TossedSet | None"
    _files: tuple[Path, ...]

    @property
    def whole_set(self) -> str:
        return self._analysis.fairness.whole.level

    @property
    def every_subset(self) -> str:
        return self._analysis.fairness.every_subset

    @property
    def worst_bias(self) -> Fraction:
        """Of the whole set's orderings, on ideal dice."""
        return abs(self._analysis.fairness.whole.worst_bias)

    def to_frame(self) -> "DataFrame":
        """A row for each ordering of the whole set."""
        import pandas as pd

        frame = pd.DataFrame(self._orderings())
        if self._tossed:
            frame = frame.join(
                pd.DataFrame(self._tossed.to_json(self._analysis)["orderings"]).drop(columns="ordering")
            )
        return frame

    def to_json(self) -> dict[str, Any]:
        analysis, dice = self._analysis, self._analysis.set
        *subsets, whole = map(self._group, analysis.fairness.groups)
        del whole["players"], whole["level"]
        duels = [
            {
                "players": analysis.names((d.first, d.second)),
                "win": str(d.win),
                "draw": str(d.draw),
                "loss": str(d.loss),
            }
            for d in analysis.duels
        ]
        return {
            "whole_set": self.whole_set,
            "every_subset": self.every_subset,
            "name": dice.name,
            "names": list(dice.names),
            "sizes": list(dice.sizes),
            "use": dice.use,
            **whole,
            "subsets": subsets,
            "symmetries": analysis.symmetries,
            "duels": duels,
            "cycles": [analysis.names(cycle) for cycle in analysis.cycles[:_MAX_CYCLES]],
            **({"orderings": self._orderings()} if self._every_ordering else {}),
            **({"rolled": self._tossed.to_json(analysis)} if self._tossed else {}),
            "notes": list(dice.notes),
            "files": [str(path) for path in self._files],
        }

    def __str__(self) -> str:
        return page_text(self._page(drawn=False)) + "".join(f"\nWrote {path}" for path in self._files)

    def _page(self, drawn: bool, command: Sequence[str] = ()) -> Document:
        page = check_page(self._analysis, self._every_ordering, command)
        if self._tossed:
            return self._tossed.added_to(page, self._analysis, self._every_ordering, drawn)
        labels = [Section("The dice", [labels_grid(self._analysis.set)])] if drawn else []
        return replace(page, blocks=[*page.blocks, *labels])

    def _group(self, group: GroupFairness) -> dict[str, Any]:
        return {
            "players": self._analysis.names(group.group),
            "level": group.level,
            "tie": str(group.tie),
            "level_if_rerolled": group.level_if_rerolled,
            "first": [str(chance) for chance in group.first],
            "worst_bias": float(abs(group.worst_bias)),
            "worst_ordering": self._analysis.names(group.worst_ordering),
            "worst_probability": str(group.worst_probability),
        }

    def _orderings(self) -> list[dict[str, Any]]:
        fairness = self._analysis.fairness
        counts = fairness.orderings.items(fairness.whole.group)
        return [{"ordering": self._analysis.names(order), "count": count} for order, count in counts]
