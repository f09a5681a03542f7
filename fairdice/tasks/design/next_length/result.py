"""A die at its next length. Its verdict rests on the real rolls, and never on a simulated table."""

from dataclasses import dataclass
from typing import Any

from fairdice.fit.next_length import NextLength
from fairdice.report.blocks import probabilities
from fairdice.report.decimals import with_interval
from fairdice.report.document import Block, Section
from fairdice.shapes.catalogue import describe
from fairdice.stats.intervals import Estimate
from fairdice.stats.verdict import Verdict, verdict
from fairdice.tasks.design.next_length.rolled import Rolled, length_of
from fairdice.tasks.design.result import Design
from fairdice.tasks.toss.phrases import millimetres

_SIMULATED = "The biases below are simulated, on other tables than yours. The length does not rest on them."


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class NextDesign(Design):
    rolled: Rolled
    next: NextLength
    simulated_ends: tuple[float, float]  # the rolled die's least and most, on the tables that were tried

    @property
    def ends_apart(self) -> Estimate:
        """Its interval allows for the counting noise of the rolls, and for the slope on an unknown table."""
        return self.next.length

    @property
    def most_bias(self) -> float:
        """The worst bias that the rolls leave possible for the new die, where they were made."""
        rolled, share = self.rolled, self.next.share
        miss = max(share.high - rolled.target, rolled.target - share.low)
        classes = (rolled.end_labels, rolled.target), (rolled.side_labels, 1 - rolled.target)
        return max((1 + miss / part) * (1 + rolled.most_bias_among(labels)) - 1 for labels, part in classes)

    @property
    def verdict(self) -> Verdict:
        return verdict(Estimate(0, 0, self.most_bias), self.max_bias)

    @property
    def fit(self) -> Verdict:
        return self.verdict

    def to_json(self) -> dict[str, Any]:
        rolled = self.rolled
        return {
            **super().to_json(),
            "rolls": {
                "die": describe(rolled.die),
                "length_mm": length_of(rolled.die),
                "rolls": rolled.rolls,
                "ends": rolled.ends,
                "end_labels": rolled.end_labels,
                "most_bias": self.most_bias,
            },
            "notes": self._notes(),
        }

    @property
    def headline(self) -> str:
        rolled = self.rolled
        return (
            f"Print the next one {self.next.length.value:.2f} mm long. "
            f"At {length_of(rolled.die):.2f} mm, its ends "
            f"(the labels {' and '.join(rolled.end_labels)}) came up in "
            f"{with_interval(rolled.share)} of {rolled.rolls:,} rolls, and should get {rolled.target:.1%}."
        )

    def _summary(self) -> list[str]:
        rolled, length, before, sentences = self.rolled, self.next.length, length_of(self.rolled.die), []
        if length.low <= before <= length.high:
            sentences.append("These rolls do not show that the present length is wrong.")
        for name, labels in (("two ends", rolled.end_labels), ("sides", rolled.side_labels)):
            if rolled.differ(labels):
                sentences.append(
                    f"The {name} did not come up equally often, which no length can mend. "
                    "Check that the print is even, and that the real ends bear those labels. If they do "
                    "not, name its faces with --labels, in the order that `fairdice toss` lists them."
                )
        if self.fair:
            sentences.append(f"Going by these rolls, it will be fair within {100 * self.max_bias:g}% there.")
        else:
            sentences.append(
                f"The rolls leave room for a bias of {self.most_bias:.0%} in the new die, so roll it too."
            )
        return [" ".join(sentences), " ".join(self._notes())]

    def _notes(self) -> list[str]:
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
        shape = f"{describe(die)}, stretched to {length.value:.2f} mm" if die.is_mesh else describe(die)
        return [
            ("Shape", shape + ", engraved" * bool(die.lettering)),
            ("Fair length (95%)", f"{millimetres(length)}, allowing for chance and for the unknown table."),
            ("Ends expected", with_interval(self.next.share)),
        ]

    def _figures(self) -> list[tuple[str, str]]:
        return [("Next length", millimetres(self.next.length)), ("Real rolls", f"{self.rolled.rolls:,}")]

    def _evidence(self) -> list[Block]:
        counts = self.rolled.log.counts
        counted = probabilities(list(counts), list(counts.values()), self.rolled.die.target)
        return [Section("How the first die really rolled", [counted]), _SIMULATED]
