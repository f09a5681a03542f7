"""What a die's widths say about it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import chdtri, chndtrinc

from fairdice.readers.widths import CALIPERS_MM, sharing_a_width
from fairdice.report.blocks import biases
from fairdice.report.decimals import with_interval
from fairdice.report.document import Block, Document, Facts, Grid, Picture, Section, Solid
from fairdice.report.figures import figure_bytes
from fairdice.report.result import Result
from fairdice.runs.response import Probes
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import Die, rising
from fairdice.shapes.hull import Floats
from fairdice.shapes.size import widths_of
from fairdice.stats.intervals import Bias, Estimate, z_score
from fairdice.stats.verdict import Grade, verdict
from fairdice.tasks.options.simulation import Simulation
from fairdice.tasks.toss.result import FaceShare

_NEVER_FAIR = "Widths cannot show a die to be fair: they see no bubble, nor tell a face from its opposite."
# What widths hide, as an error of each face. The least gives the worst face of Fickett's typical shop d20.
# Opposite faces may also be as far out of place together as they are apart, up to his worst die's.
_LEAST_HIDDEN_MM, _MOST_HIDDEN_MM = 0.06, 0.2
_UNITS = {"percent": "%", "degrees": "°", "mm": " mm"}
_ERRORS = {
    "height": "Height against width",
    "x_against_y": "X against Y",
    "mean_skew": "Skew",
    "skew": "Doubt in the skew",
    "face": "Each face's random error",
}
_MAX_NAMED = 6
_NOTABLE_MM = 0.05
_MAX_SHUFFLED = 20  # with more faces, a mild stretch in the wrong order looks like a gross fault


@dataclass(frozen=True, eq=False, repr=False)
class Measured(Result):
    die: Die  # as it should be, with the numbers that it was found to have
    widths: Floats  # of each face, in mm
    numbering: str  # "unknown" if it is not known which numbers are neighbours
    notes: list[str]
    simulation: Simulation
    max_bias: float
    path: Path | None  # of the printer's file
    printer_errors: dict[str, Any]
    _counts: Floats
    _seen: Floats  # (draws, faces): counts that are as plausible, were the widths the whole story

    @property
    def faces(self) -> tuple[FaceShare, ...]:
        """Of the tosses that end on a face. The 95% intervals allow for what widths cannot show."""
        return tuple(
            FaceShare(at, f.label, f.kind, tuple(f.normal.tolist()), int(n), **self._share([at]), range=None)
            for at, (f, n) in enumerate(zip(self.die.faces, self._counts, strict=True))
        )

    @cached_property
    def pairs(self) -> list[dict[str, Any]]:
        """For each width, from the shortest: its `labels`, `width_mm`, `long_mm`, `p`, `low` and `high`."""
        rows = []
        for faces in sorted(sharing_a_width(self.die), key=lambda faces: self._long[faces[0]]):
            labels = sorted((self.die.labels[face] for face in faces), key=rising)
            sizes = {"width_mm": self.widths[faces[0]].round(4), "long_mm": self._long[faces[0]].round(4)}
            rows.append({"labels": labels, **sizes, **self._share(faces)})
        return rows

    @property
    def favoured(self) -> list[str]:
        """The results whose whole 95% interval lies above their share, the most common first."""
        return [label for label, bias in self._bias(0.025).outcomes.items() if bias.low > 0][::-1]

    @property
    def starved(self) -> list[str]:
        return [label for label, bias in self._bias(0.025).outcomes.items() if bias.high < 0]

    @cached_property
    def worst_bias(self) -> Estimate:
        """What widths cannot show may add to a bias, but is not counted as evidence of one."""
        likeliest, seen, drawn = map(self._biases, (self._counts, self._seen, self._drawn))
        sure = np.abs(likeliest) - z_score(comparisons=len(likeliest)) * seen.std(axis=0)
        sure *= self.numbering != "unknown" or len(self.widths) <= _MAX_SHUFFLED
        most = np.quantile(np.abs(drawn).max(axis=1), 0.975)
        return Estimate(*map(float, (np.abs(likeliest).max(), max(sure.max(), 0), most)))

    @property
    def grade(self) -> Grade:
        return verdict(self.worst_bias, self.max_bias, doubts=[_NEVER_FAIR]).grade

    @property
    def rolls(self) -> int:
        """Enough, four times in five, to find the bias predicted, or one of `max_bias` if that is more."""
        target = np.array([*self.die.target.values()], float)
        effect = self.max_bias**2 * target.min() / (1 - target.min())
        if self.worst_bias.value > self.max_bias:
            effect = target @ self._biases(self._counts) ** 2
        freedom = max(len(target) - 1, 1)
        return int(float(f"{chndtrinc(chdtri(freedom, 0.05), freedom, 0.2) / effect:.2g}"))

    def to_json(self) -> dict[str, Any]:
        printer = {"printer_errors": self.printer_errors, "files": {"toml": str(self.path)}}
        return {
            "format": "fairdice-measure",
            "version": 1,
            **{name: getattr(self, name) for name in ("headline", "grade", "max_bias", "rolls", "notes")},
            **{name: getattr(self, name) for name in ("pairs", "favoured", "starved", "numbering")},
            "die": describe(self.die),
            "tosses": int(self._counts.sum()),
            "faces": [{**vars(face), "normal": list(face.normal)} for face in self.faces],
            "worst_bias": self.worst_bias.value,
            "worst_bias_interval": [self.worst_bias.low, self.worst_bias.high],
            **(printer if self.path else {}),
            **self.simulation.to_json(),
        }

    def document(self, full: bool = False) -> Document:
        title, worst = f"{describe(self.die)}, by its widths", with_interval(self.worst_bias)
        headline = f"Undecided: its widths show no sure bias, and put its worst result {worst} off."
        if self.grade == "biased":
            headline = f"Biased, by its widths: its worst result is {worst} off."
        sure = {"favours": self.favoured, "starves": self.starved}
        leans = " and ".join(f"{verb} {', '.join(own[:_MAX_NAMED])}" for verb, own in sure.items() if own)
        is_large, top = self.worst_bias.value > self.max_bias, [*self._bias().outcomes][-1]
        likeliest = " and ".join(next(pair["labels"] for pair in self.pairs if top in pair["labels"]))
        guess = f" Which numbers it favours is not sure; the best guess is {likeliest}." * is_large
        headline += f" It {leans}." if leans else guess
        aim = "settle it" if is_large else f"find one result {100 * self.max_bias:g}% off"
        shown = self.pairs if full or len(self.pairs) <= 12 else self.pairs[:6] + self.pairs[-6:]
        rows = [
            ["/".join(labels), f"{width:.2f}", f"{long:+z.2f}", with_interval(Estimate(*share))]
            for labels, width, long, *share in (pair.values() for pair in shown)
        ]
        blocks: list[Block] = [
            f"{_NEVER_FAIR} About {self.rolls:,} rolls would {aim}, four times in five.",
            Grid(["Shows", "Width, mm", "Long or short", "Share (95%)"], rows),
            " ".join([*self.notes, f"The calipers are taken to be good to {CALIPERS_MM} mm."]),
            self.simulation.sentence(int(self._counts.sum())),
        ]
        if name := self.path and (self.path.name if full else self.path):
            use = f"Wrote {name}. A die that is made with --printer {name} is bent against these errors."
            blocks[1:1] = [use, Facts([_error_in_words(*each) for each in self.printer_errors.items()])]
        if not full:
            return Document(title, headline, blocks, self.grade)
        from fairdice.tasks.measure.picture import what_to_measure

        picture = Picture(figure_bytes(what_to_measure(self.die), "png"))
        blocks += [biases(self._bias(), self.max_bias), Section("What to measure", [picture])]
        signs = ["+" * (mm > _NOTABLE_MM) + "−" * (mm < -_NOTABLE_MM) for mm in self._long.tolist()]
        tags = [(face.label + sign, -face.normal) for face, sign in zip(self.die.faces, signs, strict=True)]
        caption = f"+ marks a width that is long by over {_NOTABLE_MM} mm, and − one that is as short."
        solid = Solid(self.die.build_mesh(), None, caption, tags)
        return Document(title, headline, blocks, self.grade, solid=solid)

    @cached_property
    def _long(self) -> Floats:
        """Of each face's width over the exact die's, at their mean scale."""
        return self.widths - widths_of(self.die) * np.mean(self.widths / widths_of(self.die))

    @cached_property
    def _drawn(self) -> Floats:
        """Shares (draws, faces), with what widths hide too."""
        hidden = np.hypot(_LEAST_HIDDEN_MM, min(self._long.std() / 2**0.5, _MOST_HIDDEN_MM))
        random, deviation = np.random.default_rng(0), hidden / Probes(self.die).climb
        odds = self._seen * random.lognormal(0, deviation, self._seen.shape)
        return odds / odds.sum(axis=1, keepdims=True)

    def _share(self, faces: list[int]) -> dict[str, float]:
        low, high = np.quantile(self._drawn[:, faces].sum(axis=1), [0.025, 0.975]).tolist()
        return {"p": float(self._counts[faces].sum() / self._counts.sum()), "low": low, "high": high}

    def _bias(self, tail: float = 0) -> Bias:
        """From the rarest result up. Without each interval's `tail`, they hold all at once."""
        labels, likeliest = list(self.die.target), self._biases(self._counts)
        tail = tail or 0.025 / len(labels)
        rows = np.vstack([likeliest, np.quantile(self._biases(self._drawn), [tail, 1 - tail], axis=0)]).T
        return Bias({labels[at]: Estimate(*rows[at].tolist()) for at in likeliest.argsort()})

    def _biases(self, counts: Floats) -> Floats:
        """Of each result, from counts (…, faces)."""
        target = self.die.target
        results = counts @ (np.array(self.die.labels)[:, None] == list(target))
        return results / results.sum(axis=-1, keepdims=True) / np.array([*target.values()], float) - 1


def _error_in_words(key: str, value: Any) -> tuple[str, str]:
    """For a key of a printer's file."""
    name, _, unit = key.rpartition("_")
    amount = " to ".join(f"{each:g}{_UNITS[unit]}" for each in np.ravel(value))
    return _ERRORS.get(name, name.replace("_", " ").capitalize()), amount
