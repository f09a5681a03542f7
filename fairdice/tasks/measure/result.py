"""What a die's widths say about it."""

from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import chdtri, chndtrinc

from fairdice.readers.widths import Widths, sharing_a_width
from fairdice.report.blocks import biases
from fairdice.report.decimals import with_interval
from fairdice.report.document import Block, Document, Facts, Grid, Picture, Section, Solid
from fairdice.report.figures import figure_bytes, plot_biases
from fairdice.report.result import Result
from fairdice.shapes.catalogue import describe
from fairdice.shapes.hull import Floats
from fairdice.shapes.labels import rising
from fairdice.stats.intervals import Bias, Estimate, z_score
from fairdice.stats.verdict import Grade, Verdict, verdict
from fairdice.tasks.measure.odds import CALIPERS_MM, Odds, excess
from fairdice.tasks.options.simulation import Simulation
from fairdice.tasks.toss.result import FaceShare

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NEVER_FAIR = (
    "Widths cannot show a die to be fair: they see no bubble, and cannot tell a face from its opposite."
)
_MAX_NAMED = 6
_NOTABLE_MM = 0.05
_MAX_SHUFFLED = 20  # with more faces, a mild stretch in the wrong order looks like a gross fault
_NUMBERINGS = {
    "shop": "Its numbers are taken to lie as on most shop dice; for one of ours, give --numbering ours.",
    "unknown": "Which of its numbers are neighbours is not known; for one of ours, give --numbering ours.",
}


@dataclass(frozen=True, eq=False, repr=False)
class Measured(Result):
    widths: Widths
    odds: Odds
    numbering: str
    roundings: tuple[float, float]  # mm: the least and the greatest radius of the edges that was tossed
    simulation: Simulation
    max_bias: float
    path: Path | None  # of the printer's file
    printer_errors: dict[str, Any]

    @property
    def faces(self) -> tuple[FaceShare, ...]:
        """Of the tosses that end on a face. The 95% intervals allow for what widths cannot show."""
        faces = []
        for at, face in enumerate(self.widths.die.faces):
            (p, low, high), normal = astuple(self._share([at])), tuple((face.normal + 0.0).tolist())
            faces.append(
                FaceShare(at, face.label, face.kind, normal, round(p * self.odds.tosses), p, low, high, None)
            )
        return tuple(faces)

    @cached_property
    def pairs(self) -> list[dict[str, Any]]:
        """For each width, from the shortest: its `labels`, `width_mm`, `long_mm`, `p`, `low` and `high`."""
        die, widths = self.widths.die, self.widths.mm.mean(axis=0)
        rows = []
        for faces in sharing_a_width(die):
            share, labels = self._share(faces), sorted((die.labels[at] for at in faces), key=rising)
            sizes = {"width_mm": widths[faces[0]].round(4), "long_mm": self._excess[faces[0]].round(4)}
            rows.append({"labels": labels, **sizes, "p": share.value, "low": share.low, "high": share.high})
        return sorted(rows, key=lambda row: row["long_mm"])

    @property
    def favoured(self) -> list[str]:
        """The results that its shape makes too common, the most first."""
        return self._leaning(1)

    @property
    def starved(self) -> list[str]:
        return self._leaning(-1)

    @cached_property
    def verdict(self) -> Verdict:
        """What widths cannot show may add to a bias, but is not counted as evidence of one."""
        likeliest, seen, drawn = map(self._biases, (self.odds.shares, self.odds.seen, self.odds.draws))
        sure = np.abs(likeliest) - z_score(comparisons=len(likeliest)) * seen.std(axis=0)
        if self.numbering == "unknown" and len(self.odds.shares) > _MAX_SHUFFLED:
            sure *= 0
        ends = max(sure.max(), 0), np.quantile(np.abs(drawn).max(axis=1), 0.975)
        return verdict(
            Estimate(*map(float, (np.abs(likeliest).max(), *ends))), self.max_bias, doubts=[_NEVER_FAIR]
        )

    @property
    def grade(self) -> Grade:
        return self.verdict.grade

    @property
    def rolls(self) -> int:
        """Enough, four times in five, to find the bias predicted, or one of `max_bias` if that is more."""
        target = np.array([*self.widths.die.target.values()], float)
        effect = self.max_bias**2 * target.min() / (1 - target.min())
        if self.verdict.bias.value > self.max_bias:
            effect = target @ self._biases(self.odds.shares) ** 2
        freedom = max(len(target) - 1, 1)
        return int(float(f"{chndtrinc(chdtri(freedom, 0.05), freedom, 0.2) / effect:.2g}"))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each result's bias, and return the axes."""
        return plot_biases(ax, self._bias, self.max_bias, self.simulation.sentence(self.odds.tosses))

    def to_json(self) -> dict[str, Any]:
        worst = self.verdict.bias
        faces = [{**vars(face), "normal": list(face.normal)} for face in self.faces]
        return {
            "format": "fairdice-measure",
            "version": 1,
            "headline": self.headline,
            "grade": self.grade,
            "max_bias": self.max_bias,
            "die": describe(self.widths.die),
            "tosses": self.odds.tosses,
            "faces": [{key: value for key, value in face.items() if key != "range"} for face in faces],
            "pairs": self.pairs,
            "favoured": self.favoured,
            "starved": self.starved,
            "worst_bias": worst.value,
            "worst_bias_interval": [worst.low, worst.high],
            "rolls": self.rolls,
            "numbering": self.numbering,
            "round_mm": list(self.roundings),
            **(
                {"printer_errors": self.printer_errors, "files": {"toml": str(self.path)}}
                if self.path
                else {}
            ),
            "notes": self.widths.notes,
            **self.simulation.to_json(),
        }

    @property
    def headline(self) -> str:
        worst = with_interval(self.verdict.bias)
        leans = [
            f"{verb} {', '.join(own[:_MAX_NAMED])}"
            for verb, own in (("favours", self.favoured), ("starves", self.starved))
            if own
        ]
        lean = f" Its shape {', and '.join(leans)}." * bool(leans)
        if self.grade == "biased":
            return f"Biased, by its widths: its worst result is {worst} off.{lean}"
        return f"Undecided: its widths show no sure bias, and put its worst result {worst} off.{lean}"

    def document(self, full: bool = False) -> Document:
        die, (low, high), copies = self.widths.die, self.roundings, len(self.widths.mm)
        is_large = self.verdict.bias.value > self.max_bias
        aim = "confirm such a bias" if is_large else f"find one result {100 * self.max_bias:g}% off"
        shown = self.pairs if full or len(self.pairs) <= 12 else self.pairs[:6] + self.pairs[-6:]
        rows = [
            ["/".join(labels), f"{width:.2f}", f"{long:+z.2f}", with_interval(Estimate(*share))]
            for labels, width, long, *share in (pair.values() for pair in shown)
        ]
        remarks = [
            f"These are the mean widths of {copies} prints." * (copies > 1),
            _NUMBERINGS.get(self.numbering, "") * (len(die.faces) > 8),
            f"Its edges are taken to be rounded by {low:.1f} to {high:.1f} mm; --round sets that."
            * bool(low < high),
            f"The calipers are taken to be good to {CALIPERS_MM} mm.",
            *self.widths.notes,
        ]
        blocks: list[Block] = [
            f"{_NEVER_FAIR} About {self.rolls:,} rolls would {aim}, four times in five.",
            *self._printer(full),
            Grid(["Shows", "Width, mm", "Long or short", "Share (95%)"], rows),
            " ".join(filter(None, remarks)),
        ]
        title = f"{describe(die)}, by its widths"
        if not full:
            return Document(
                title, self.headline, [*blocks, self.simulation.sentence(self.odds.tosses)], self.grade
            )
        from fairdice.tasks.measure.picture import what_to_measure

        blocks += [
            Section("Bias", [biases(self._bias, self.max_bias)]),
            Section("What to measure", [Picture(figure_bytes(what_to_measure(die), "png"))]),
            Section("How it was tossed", [Facts(self.simulation.facts())]),
        ]
        signs = ["+" * (mm > _NOTABLE_MM) + "−" * (mm < -_NOTABLE_MM) for mm in self._excess.tolist()]
        tags = [(face.label + sign, -face.normal) for face, sign in zip(die.faces, signs, strict=True)]
        caption = f"+ marks a width that is long by over {_NOTABLE_MM} mm, and − one that is as short."
        solid = Solid(die.build_mesh(), None, caption, tags)
        return Document(title, self.headline, blocks, self.grade, solid=solid)

    def _printer(self, full: bool) -> list[Block]:
        if not self.path:
            return []
        name = self.path.name if full else self.path
        use = f"Wrote {name}. With --printer {name}, design, export and plate bend a die the other way."
        shown = [(key, " to ".join(map(str, np.ravel(value)))) for key, value in self.printer_errors.items()]
        return [
            f"{use} It holds only if the die was printed as export stands it, and not turned.",
            Facts(shown),
        ]

    @cached_property
    def _excess(self) -> Floats:
        return excess(self.widths.die, self.widths.mm.mean(axis=0))

    @property
    def _bias(self) -> Bias:
        """With intervals that hold all at once."""
        labels, likeliest = self.widths.die.target, self._biases(self.odds.shares)
        tail = 0.025 / len(labels)
        ends = np.quantile(self._biases(self.odds.draws), [tail, 1 - tail], axis=0)
        return Bias(
            {
                label: Estimate(*each)
                for label, each in zip(labels, np.vstack([likeliest, ends]).T.tolist(), strict=True)
            }
        )

    def _share(self, faces: list[int]) -> Estimate:
        ends = np.quantile(self.odds.draws[:, faces].sum(axis=1), [0.025, 0.975])
        return Estimate(float(self.odds.shares[faces].sum()), *ends.tolist())

    def _biases(self, shares: Floats) -> Floats:
        """Of each result, from shares (…, faces)."""
        die = self.widths.die
        results = shares @ (np.array(die.labels)[:, None] == list(die.target))
        return results / results.sum(axis=-1, keepdims=True) / np.array([*die.target.values()], float) - 1

    def _leaning(self, sign: int) -> list[str]:
        """Those that lean this way by half the bias allowed, and on 19 in 20 tables."""
        likeliest, seen = (sign * self._biases(shares) for shares in (self.odds.shares, self.odds.seen))
        is_sure = (likeliest > self.max_bias / 2) & (np.quantile(seen, 0.05, axis=0) > 0)
        return [list(self.widths.die.target)[at] for at in np.argsort(-likeliest) if is_sure[at]]
