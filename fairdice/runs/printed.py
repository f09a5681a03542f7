"""How fair a die is as printed: over a range of prints, as well as of tables and throws."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from fairdice.printing.marks import exposed_marks
from fairdice.printing.misprints import Misprints
from fairdice.printing.pose import Pose
from fairdice.printing.printers import Printer
from fairdice.runs.conditions import MAX_SCENARIOS
from fairdice.runs.measure import Measurement, Plan, Survey, measure
from fairdice.runs.response import DRAWS, Probes, Response, marks_effects, response_of
from fairdice.runs.runner import Runner
from fairdice.shapes.die import Die, Mass
from fairdice.shapes.hull import Floats, Hull, hull_triangles
from fairdice.shapes.mass import cone_moments
from fairdice.shapes.symmetry import face_classes
from fairdice.stats.intervals import Estimate

PRINTS = 2000
_TOSSES, _ROUND_TOSSES = 250_000, 80_000  # for a die whose own odds must be measured
_MARKED, _ROUND_MARKED = 24, 8  # prints that are tossed with their marks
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

# The change in each face's log odds (prints, faces), for a draw from 0, the likeliest, to DRAWS.
Effect = Callable[[int], Floats]


@dataclass(frozen=True, eq=False)
class _Odds:
    """A die's odds after small changes. Print k is tossed in scenario k, round and round."""

    die: Die
    response: Response
    classes: list[list[int]]  # of the faces that its hull makes alike
    shares: Floats  # (draws, scenarios, faces), if its mass were `mass`
    mass: Mass

    @classmethod
    def of(
        cls, runner: Runner, plan: Plan, die: Die, measured: Measurement | None, bevel: float = 0
    ) -> "_Odds":
        even = _evenly_filled(die)
        classes = face_classes(even)
        if _is_nearly_fair(plan, die, even):
            scenarios = plan.conditions.scenarios(die, MAX_SCENARIOS**2, plan.seed)
            response = response_of(runner, plan, die, classes, scenarios, bevel)
            shares = np.zeros((1, len(scenarios), len(die.faces)))
            for faces in classes:
                shares[..., faces] = response.counts[faces].mean() + 1
            return cls(die, response, classes, shares, even.mass)
        tosses = _ROUND_TOSSES if die.hull.arcs else _TOSSES
        measured = measured or measure(runner, [(die, replace(plan, engine="fast"), tosses)])[0]
        response = response_of(runner, plan, die, classes, measured.scenarios, bevel)
        if isinstance(measured, Survey):
            return cls(die, response, classes, measured.draws, die.mass)
        counts = np.array([tally.counts for tally in measured.tallies]) + 0.5
        drawn = np.random.default_rng(plan.seed).gamma(counts, size=(DRAWS, *counts.shape))
        return cls(die, response, classes, drawn, die.mass)

    @property
    def model_error(self) -> float:
        return float(np.hypot(_MODEL_ERROR, self.response.misfit / 2))

    @property
    def exact(self) -> tuple[Estimate, Estimate] | None:
        if self.mass is self.die.mass:  # it was tossed, and has no even twin
            return None
        effect = self.effect(self.of_mass(self.die.mass))
        most, typical = (self.quantile(effect, level) for level in (0.95, 0.5))
        if most.high < _UNSEEN:
            return replace(most, low=0.0, high=_UNSEEN), replace(typical, low=0.0, high=_UNSEEN)
        return most, typical

    def of_mass(self, mass: Mass) -> Floats:
        """The features of a change to this mass."""
        probes = self.response.probes
        rises = probes.directions @ (self.mass.centre - mass.centre)
        return probes.features(rises[None], (mass.spread - self.mass.spread)[None])

    def effect(self, features: Floats) -> Effect:
        return partial(self.response.logs, np.broadcast_to(features, (PRINTS, *features.shape[1:])))

    def faces(self, logs: Floats, shares: Floats) -> Floats:
        odds = _for_each_print(shares) * np.exp(logs.clip(-9, 9)) + 1e-300
        return odds / odds.sum(axis=1, keepdims=True)

    def biases(self, logs: Floats, shares: Floats) -> Floats:
        """Of each print's worst result."""
        target = self.die.target
        results = self.faces(logs, shares) @ (np.array(self.die.labels)[:, None] == list(target))
        wanted = results.sum(axis=1, keepdims=True) * np.array([*target.values()], float)
        return np.abs(results / wanted - 1).max(axis=1).round(12)

    def alone(self, logs: Floats) -> float:
        """The 95th percentile of the bias, had the die been fair without these changes."""
        labels, shares = np.array(self.die.labels), self.shares.mean(axis=0) + 1e-9
        wanted = np.array([float(self.die.target.get(label, 0)) for label in self.die.labels])
        fair = shares * wanted / (shares @ (labels[:, None] == labels))
        return float(np.quantile(self.biases(logs, fair), 0.95))

    def quantile(self, effect: Effect, level: float) -> Estimate:
        """The median over the draws. Its interval adds the sample of prints and the model's error."""
        random = np.random.default_rng(0)
        shares = random.choice(self.shares, DRAWS, replace=len(self.shares) < DRAWS)
        biases = [self.biases(effect(draw), each) for draw, each in enumerate(shares, 1)]
        value = float(np.median(np.quantile(biases, level, axis=1)))
        resampled = np.quantile([random.choice(own, PRINTS) for own in biases], level, axis=1)
        ends, own_error = np.quantile(resampled, [0.025, 0.975]), min(self.alone(effect(0)), value)
        below, above = np.hypot(ends - value, self.model_error * own_error).tolist()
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
    _marks: Floats = field(repr=False)  # what they add to the log odds of some prints (n, faces)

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

    def face_probabilities(
        self, copy: int = 0, mass: Mass | None = None, marked: slice = slice(None)
    ) -> Floats:
        """(prints, faces). Copies share each print's printer and table, and have their own random errors.

        `mass` is that of a twin with another engraving. `marked` picks from the prints that were tossed.
        """
        odds = self._odds
        bends = _features(replace(self.prints, copy=copy), odds.response.probes)
        logs = odds.response.logs(sum(bends.values(), odds.of_mass(mass or odds.die.mass)))
        logs += np.random.default_rng([self.prints.seed, copy]).choice(self._marks[marked], PRINTS)
        return odds.faces(logs, odds.shares.mean(axis=0))

    def to_json(self) -> dict[str, Any]:
        errors = {name: np.array(value).tolist() for name, value in vars(self.printer.errors).items()}
        return {
            "bias_95": self.bias_95.value,
            "bias_95_interval": [self.bias_95.low, self.bias_95.high],
            "bias_median": self.bias_median,
            "bias_95_at_twice_the_random_error": self.bias_95_doubled,
            "sources": self.sources,
            "down": self.prints.pose.down.tolist(),
            "printer": self.printer.file or self.printer.name,
            "corrected": self.prints.pose.corrected,
            "assumed_errors": errors,
        }


def as_printed(
    runner: Runner, plan: Plan, die: Die, printer: Printer, pose: Pose, measured: Measurement | None = None
) -> AsPrinted:
    """The figure for `die` as it is written, with its engraving and infill, standing in `pose`.

    The odds of each print follow from the die's `Response`, and from tossing prints with any marks that can
    touch the table. `measured` spares tossing a die that symmetry does not make fair.
    """
    plan, pose = plan.reseeded("as printed"), replace(pose, die=die)
    points = np.asarray(pose.outside.vertices)
    odds = _Odds.of(runner, plan, die, measured, pose.bevel)
    probes = odds.response.probes
    prints = Misprints(pose, printer.errors, probes.directions, PRINTS, plan.seed)
    features = {"mass": odds.of_mass(die.mass), **_features(prints, probes)}
    tips, kinds = exposed_marks(pose, printer.errors, _ROUND_MARKED if die.hull.arcs else _MARKED, plan.seed)
    marks = np.zeros((DRAWS + 1, _MARKED, len(die.faces)))
    effects = partial(marks_effects, runner, plan.reseeded("marks"), odds.response, points)
    if tips:
        marks = effects(tips, odds.classes)
    elif pose.is_capped and np.ptp(slopes := np.abs(die.normals @ pose.down).round(2)):
        # Sunken poles do more than their height says.
        marks = effects([points] * _MARKED, odds.classes, slopes)
    smooth = odds.effect(sum(features.values(), np.zeros(1)))

    def total(draw: int) -> Floats:
        return smooth(draw) + _for_each_print(marks[draw])

    logs = {name: odds.effect(own)(0) for name, own in features.items()}
    logs |= {kind: part * _for_each_print(marks[0]) for kind, part in kinds.items()}
    sources = {name: odds.alone(own) for name, own in logs.items()}
    if odds.mass is die.mass:
        sources["shape"] = odds.quantile(lambda _: 0 * logs["mass"], 0.95).value
    bias_95, usual, likeliest = odds.quantile(total, 0.95), odds.shares.mean(axis=0), total(0)
    single, double = (np.quantile(odds.biases(likeliest + n * logs["faces"], usual), 0.95) for n in (0, 1))
    median = float(np.median([odds.biases(likeliest, each) for each in odds.shares[::20]]))
    sources = dict(sorted(sources.items(), key=lambda pair: -pair[1]))
    return AsPrinted(
        printer, bias_95, median, bias_95.value + float(double - single), sources, prints, odds, marks[0]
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
    """(prints, faces, features), for each source."""
    features = {
        name: np.tensordot(bend.amounts, probes.features(bend.rises, bend.spreads), 1)
        for name, bend in prints.bends.items()
    }
    features["surfaces"] += _as_written(prints.pose, probes)
    # A guarded die's file offsets one mean error by another, so only their sum tells.
    for name in sorted(features.keys() & {"scale", "flare"}) if prints.pose.guarded else ():
        features["surfaces"] += (mean := features[name].mean(axis=0))
        features[name] -= mean
    return features


def _as_written(pose: Pose, probes: Probes) -> Floats | float:
    """The features of its bevels, its sunken poles, or a ball's open numerals, which the table bridges."""
    die = pose.die
    if not (pose.guarded or die.hull.ball_radius):
        return 0.0
    plain = die.build_mesh()
    before, after = (cone_moments(mesh.triangles).mass() for mesh in (plain, pose.blank))
    rises = Hull(np.asarray(pose.solid.vertices)).reach(probes.directions, after.centre)
    rises -= Hull(np.asarray(plain.vertices)).reach(probes.directions, before.centre)
    return probes.features(rises[None], (after.spread - before.spread)[None])


def _for_each_print(rows: Floats) -> Floats:
    return rows[np.arange(PRINTS) % len(rows)]
