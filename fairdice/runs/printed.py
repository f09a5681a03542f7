"""How fair a die is as printed: over a range of prints, as well as of tables and throws."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fairdice.printing.misprints import Misprints
from fairdice.printing.pose import Pose
from fairdice.printing.printers import Printer
from fairdice.runs.conditions import MAX_SCENARIOS
from fairdice.runs.measure import Plan, measure
from fairdice.runs.measurement import Measurement, Survey
from fairdice.runs.response import DRAWS, Probes, Response, response_of, with_scatter
from fairdice.runs.runner import Runner
from fairdice.shapes.die import Die, Mass
from fairdice.shapes.hull import Floats
from fairdice.shapes.mass import cone_moments
from fairdice.shapes.surface import hull_triangles
from fairdice.shapes.symmetry import face_classes
from fairdice.stats.intervals import Estimate

PRINTS = 2000
_TOSSES, _ROUND_TOSSES = 250_000, 80_000  # for a die whose own odds must be measured
_MARKED = 4  # prints that are tossed with their marks
# A slicer's seams wander over the faces, and scatter the odds more than our straight ones. This makes up for
# some of that; it was set on the d10, the d20 and the ball of experiments/printed_check.py.
_ENLARGED = 1.5
_UNSEEN = 0.001  # no finer bias of an exact solid is claimed
_NEARLY_EVEN = 0.3  # the largest small change: of the centre, over the climb off a face; and of the inertia
# Allowed for the features' own faults, beyond the misfit. experiments/printed_check.py tests the interval.
_MODEL_ERROR = 0.15

SOURCES = {
    "shape": "its shape, from table to table",
    "mass": "its engraving and infill",
    "scale": "stretch and skew",
    "surfaces": "layers, walls and overhangs",
    "faces": "each face's random error",
    "flare": "the first layer's flare",
    "seams": "seams",
    "stubs": "the stubs of fins",
}


@dataclass(frozen=True, eq=False)
class _Odds:
    """A die's odds after small changes. Print k is tossed in scenario k, round and round."""

    die: Die
    response: Response
    shares: Floats  # (draws, scenarios, faces), if its mass were `mass`
    mass: Mass

    @classmethod
    def of(cls, runner: Runner, plan: Plan, die: Die, measured: Measurement | None) -> "_Odds":
        even = _evenly_filled(die)
        classes = face_classes(even)
        if _is_nearly_fair(plan, die, even):
            scenarios = plan.conditions.scenarios(die, MAX_SCENARIOS**2, plan.seed)
            response = response_of(runner, plan, die, classes, scenarios)
            shares = np.zeros((1, len(scenarios), len(die.faces)))
            for faces in classes:
                shares[..., faces] = response.counts[faces].mean() + 1
            return cls(die, response, shares, even.mass)
        tosses = _ROUND_TOSSES if die.hull.arcs else _TOSSES
        measured = measured or measure(runner, [(die, replace(plan, engine="fast"), tosses)])[0]
        response = response_of(runner, plan, die, classes, measured.scenarios)
        if isinstance(measured, Survey):
            return cls(die, response, measured.draws, die.mass)
        counts = np.array([tally.counts for tally in measured.tallies]) + 0.5
        drawn = np.random.default_rng(plan.seed).gamma(counts, size=(DRAWS, *counts.shape))
        return cls(die, response, drawn, die.mass)

    @property
    def model_error(self) -> float:
        return float(np.hypot(_MODEL_ERROR, self.response.misfit / 2))

    @property
    def exact(self) -> tuple[Estimate, Estimate] | None:
        if self.mass is self.die.mass:  # it was tossed, and has no even twin
            return None
        features = self.of_mass(self.die.mass)
        most, typical = (self.quantile(features, level) for level in (0.95, 0.5))
        if most.high < _UNSEEN:
            return replace(most, low=0.0, high=_UNSEEN), replace(typical, low=0.0, high=_UNSEEN)
        return most, typical

    def of_mass(self, mass: Mass) -> Floats:
        """The features of a change to this mass."""
        probes = self.response.probes
        rises = probes.directions @ (self.mass.centre - mass.centre)
        return probes.features(rises[None], (mass.spread - self.mass.spread)[None])

    def faces(self, features: Floats, shares: Floats, draw: int = 0) -> Floats:
        scenario = np.arange(PRINTS) % len(shares)
        logs = self.response.parts(features, draw) @ self.response.drifts[scenario, :, None]
        odds = shares[scenario] * np.exp(logs[..., 0].clip(-9, 9)) + 1e-300
        return odds / odds.sum(axis=1, keepdims=True)

    def biases(self, features: Floats, shares: Floats, draw: int = 0) -> Floats:
        """Of each print's worst result."""
        target = self.die.target
        results = self.faces(features, shares, draw) @ (np.array(self.die.labels)[:, None] == list(target))
        wanted = results.sum(axis=1, keepdims=True) * np.array([*target.values()], float)
        return np.abs(results / wanted - 1).max(axis=1).round(12)

    def alone(self, features: Floats) -> float:
        """The 95th percentile of the bias, had the die been fair without these changes."""
        labels, shares = np.array(self.die.labels), self.shares.mean(axis=0) + 1e-9
        wanted = np.array([float(self.die.target.get(label, 0)) for label in self.die.labels])
        fair = shares * wanted / (shares @ (labels[:, None] == labels))
        return float(np.quantile(self.biases(features, fair), 0.95))

    def quantile(self, features: Floats, level: float) -> Estimate:
        """Its interval allows for the tosses, the sample of prints and the model's own error."""
        random = np.random.default_rng(0)
        shares = random.choice(self.shares, DRAWS, replace=len(self.shares) < DRAWS)
        likeliest = [np.quantile(self.biases(features, each), level) for each in shares[: len(self.shares)]]
        drawn = [
            random.choice(self.biases(features, each, draw), PRINTS) for draw, each in enumerate(shares, 1)
        ]
        value, ends = (
            float(np.median(likeliest)),
            np.quantile(np.quantile(drawn, level, axis=1), [0.025, 0.975]),
        )
        below, above = np.hypot(ends - value, self.model_error * min(self.alone(features), value)).tolist()
        return Estimate(value, max(value - below, 0), value + above)


@dataclass(frozen=True, eq=False)
class AsPrinted:
    """Each bias is that of the worst result, as a share of its target."""

    printer: Printer
    bias_95: Estimate  # 19 in 20 prints stay within it
    bias_median: float
    bias_95_doubled: float  # at twice each face's random error
    sources: dict[str, float]  # `bias_95` from each of `SOURCES` alone, the largest first
    prints: Misprints = field(repr=False)
    _odds: _Odds = field(repr=False)

    @property
    def down(self) -> Floats:
        return self.prints.pose.down

    @property
    def model_error(self) -> float:
        """About the most by which the effect of a misprint is wrong, as a share of itself."""
        return self._odds.model_error

    @property
    def exact(self) -> tuple[Estimate, Estimate] | None:
        """What `as_engraved` gives."""
        return self._odds.exact

    @property
    def where(self) -> str:
        return f"19 in 20 {self.printer.title} prints"

    @property
    def limit(self) -> str:
        """Its largest source, in words."""
        return SOURCES[next(iter(self.sources))]

    def face_probabilities(self, copy: int = 0, mass: Mass | None = None, draw: int = 0) -> Floats:
        """(prints, faces). Copies share each print's printer and table, and have their own random errors.

        `mass` is that of a twin with another engraving. A `draw` from 1 to 60 is as plausible as 0.
        """
        odds = self._odds
        features = _features(replace(self.prints, copy=copy), odds.response.probes)
        total = sum(features.values(), odds.of_mass(mass or odds.die.mass))
        return odds.faces(total, odds.shares.mean(axis=0), draw)

    def sentence(self) -> str:
        bias, file = self.bias_95, self.printer.file
        return (
            f"On {self.where}, every result is within {bias.value:.1%} of its share ({bias.low:.1%} to "
            f"{bias.high:.1%}), limited by {self.limit}. "
            f"The printer's errors are {f'from {file}, or else ' * bool(file)}assumed."
        )

    def to_json(self) -> dict[str, Any]:
        errors = {name: np.array(value).tolist() for name, value in vars(self.printer.errors).items()}
        return {
            "bias_95": self.bias_95.value,
            "bias_95_interval": [self.bias_95.low, self.bias_95.high],
            "bias_median": self.bias_median,
            "bias_95_at_twice_the_random_error": self.bias_95_doubled,
            "sources": self.sources,
            "down": self.down.tolist(),
            "printer": self.printer.file or self.printer.name,
            "corrected": self.prints.pose.corrected,
            "assumed_errors": errors,
        }


def as_printed(
    runner: Runner, plan: Plan, die: Die, printer: Printer, pose: Pose, measured: Measurement | None = None
) -> AsPrinted:
    """The figure for `die` as it is written, with its engraving and infill, standing in `pose`.

    No print is tossed: the odds of each follow from the die's `Response`. `measured` spares tossing a die
    that symmetry does not make fair.
    """
    plan = plan.reseeded("as printed")
    odds = _Odds.of(runner, plan, die, measured)
    probes = odds.response.probes
    prints = Misprints(replace(pose, die=die), printer.errors, probes.directions, PRINTS, plan.seed)
    if prints.exposed:
        marks = [prints.points(prints.exposed, index, _ENLARGED) for index in range(_MARKED)]
        odds = replace(odds, response=with_scatter(runner, plan, odds.response, pose.blank.vertices, marks))
    features = {"mass": odds.of_mass(die.mass), **_features(prints, probes)}
    total = sum(features.values(), np.zeros(1))
    sources = {name: odds.alone(own) for name, own in features.items()}
    if odds.mass is die.mass:
        sources["shape"] = odds.quantile(features["mass"], 0.95).value
        del sources["mass"]
    bias_95, usual = odds.quantile(total, 0.95), odds.shares.mean(axis=0)
    single, double = (
        np.quantile(odds.biases(own, usual), 0.95) for own in (total, total + features["faces"])
    )
    median = np.median([odds.biases(total, each) for each in odds.shares[::20]])
    sources = dict(sorted(sources.items(), key=lambda pair: -pair[1]))
    return AsPrinted(
        printer, bias_95, float(median), bias_95.value + float(double - single), sources, prints, odds
    )


def as_engraved(runner: Runner, plan: Plan, die: Die) -> tuple[Estimate, Estimate] | None:
    """The exact solid's bias under 19 in 20 of the conditions, and under half: sharper than by tossing it.

    None unless symmetry would make it fair but for a small change of mass, such as its engraving.
    """
    if not _is_nearly_fair(plan, die, _evenly_filled(die)):
        return None
    return _Odds.of(runner, plan.reseeded("as printed"), die, None).exact


def _evenly_filled(die: Die) -> Die:
    """With the mass of its hull, which has all of the hull's symmetry."""
    vertices = die.build_mesh().vertices
    return replace(die, mass=cone_moments(vertices[hull_triangles(vertices)]).mass())


def _is_nearly_fair(plan: Plan, die: Die, even: Die) -> bool:
    shift = np.linalg.norm(die.mass.centre - even.mass.centre) / Probes(die).climb
    ratios = np.linalg.eigvals(die.mass.spread @ np.linalg.inv(even.mass.spread))
    return bool(max(shift, np.ptp(np.log(np.abs(ratios)))) < _NEARLY_EVEN) and plan.keeps_symmetry(even)


def _features(prints: Misprints, probes: Probes) -> dict[str, Floats]:
    """(prints, faces, features), for each source that this printer and pose have."""
    features = {
        name: np.tensordot(bend.amounts, probes.features(bend.rises, bend.spreads), 1)
        for name, bend in prints.bends.items()
    }
    for name, marks in prints.marks.items():
        if marks:
            features[name] = np.concatenate([probes.features(block) for block in prints.rises(marks)])
    for name in prints.exposed[:1]:  # all the scatter is put down to one kind, and grows with its size
        sizes = np.max([mark.sizes for mark in prints.marks[name]], axis=0)
        draws = np.random.default_rng([prints.seed, prints.copy]).standard_normal(features[name].shape[:2])
        features[name][..., -1] = draws * sizes[:, None] / (np.sqrt(np.mean(sizes[:_MARKED] ** 2)) + 1e-9)
    return features
