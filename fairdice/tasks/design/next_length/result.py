"""A die at its next length. Its verdict rests on the real rolls, and never on a simulated table."""

from dataclasses import dataclass, replace
from typing import Any

from fairdice.fit.next_length import NextLength
from fairdice.report.blocks import probabilities
from fairdice.report.decimals import with_interval
from fairdice.report.document import Bullets, Document, Facts, Section
from fairdice.shapes.catalogue import describe
from fairdice.tasks.design.next_length.rolled import Rolled, length_of
from fairdice.tasks.design.result import Design
from fairdice.tasks.design.text import Wording, design_text
from fairdice.tasks.toss.phrases import millimetres

_SIMULATED = "The biases {} are simulated, on other tables than yours. The length does not rest on them."


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class NextDesign(Design):
    rolled: Rolled
    next: NextLength
    simulated_ends: tuple[float, float]  # the rolled die's least and most, on the tables that were tried

    @property
    def length_mm(self) -> float:
        return self.next.length.value

    @property
    def length_interval_mm(self) -> tuple[float, float]:
        """95%: the counting noise of the rolls, and how the slope differs from table to table."""
        return self.next.length.low, self.next.length.high

    @property
    def most_bias(self) -> float:
        """The worst bias that the rolls leave possible for the new die, where they were made."""
        rolled, share = self.rolled, self.next.share
        miss = max(share.high - rolled.target, rolled.target - share.low)
        classes = (rolled.end_labels, rolled.target), (rolled.side_labels, 1 - rolled.target)
        return max((1 + miss / part) * (1 + rolled.most_bias_among(labels)) - 1 for labels, part in classes)

    @property
    def fair(self) -> bool:
        return self.most_bias <= self.max_bias

    def to_json(self) -> dict[str, Any]:
        rolled = self.rolled
        return {
            **super().to_json(),
            "verdict": self._verdict(),
            "rolls": {
                "die": describe(rolled.die),
                "length_mm": length_of(rolled.die),
                "rolls": rolled.rolls,
                "ends": rolled.ends,
                "end_labels": rolled.end_labels,
                "most_bias": self.most_bias,
            },
            "notes": self._remarks(),
        }

    def _verdict(self) -> str:
        rolled, length, before = self.rolled, self.next.length, length_of(self.rolled.die)
        sentences = [
            f"Print the next one {length.value:.2f} mm long. At {before:.2f} mm, its ends "
            f"(the labels {' and '.join(rolled.end_labels)}) came up in {with_interval(rolled.share)} of "
            f"{rolled.rolls:,} rolls, and should get {rolled.target:.1%}."
        ]
        if length.low <= before <= length.high:
            sentences.append("These rolls do not show that the present length is wrong.")
        for name, labels in (("two ends", rolled.end_labels), ("sides", rolled.side_labels)):
            if rolled.differ(labels):
                sentences.append(
                    f"But the {name} did not come up equally often, which no length can mend. "
                    "Check that the print is even, and that the real ends bear those labels. If they do "
                    "not, name its faces with --labels, in the order that `fairdice toss` lists them."
                )
        if self.fair:
            sentences.append(f"Going by these rolls, it will be fair within {100 * self.max_bias:g}% there.")
        else:
            sentences.append(
                f"The rolls leave room for a bias of {self.most_bias:.0%} in the new die, so roll it too."
            )
        return " ".join(sentences)

    def _remarks(self) -> list[str]:
        share, (least, most) = self.rolled.share, self.simulated_ends
        remarks = [
            *self.rolled.log.notes,
            "The length holds for the same printer, material, table and hand. If that printer made the "
            "first die too long or too short, this allows for it, so print the new file as it is.",
        ]
        if share.low > most or share.high < least:
            remarks.append(
                f"No simulated table gave that die such a share: they gave {least:.0%} to {most:.0%}. "
                f"The print may be {'shorter' if share.low > most else 'longer'} than its file, or uneven."
            )
        if self.die.sectors:
            remarks.append(
                "A coin's share can jump with a small change of length, so it may take more tries."
            )
        return remarks

    def _facts(self) -> list[tuple[str, str]]:
        die, length = self.die, self.next.length
        shape = (
            f"{describe(die)}, stretched to {length.value:.2f} mm" if die.shape == "mesh" else describe(die)
        )
        return [
            ("Shape", shape + ", engraved" * bool(die.lettering)),
            ("Fair length (95%)", f"{millimetres(length)}, allowing for chance and for the unknown table."),
            ("Ends expected", with_interval(self.next.share)),
        ]

    def _page(self) -> Document:
        page, rolled = super()._page(), self.rolled
        labels = list(rolled.log.counts)
        counted = probabilities(labels, [rolled.log.counts[label] for label in labels], rolled.die.target)
        own = [
            Section("The die", [Facts(self._facts())]),
            Section("How the first die really rolled", [counted, Bullets(self._remarks())]),
            Section("On other tables", [_SIMULATED.format("below")]),
        ]
        return replace(
            page,
            headline=self._verdict(),
            grade="fair" if self.fair else "undecided",
            figures=[("Next length", millimetres(self.next.length)), ("Real rolls", f"{rolled.rolls:,}")],
            blocks=[*own, *page.blocks[1:]],
        )

    def __str__(self) -> str:
        own = Wording(self._verdict(), self._facts(), [*self._remarks(), _SIMULATED.format("above")])
        return design_text(self, self._engraved, self.files, self._setup, own)

    __repr__ = __str__
