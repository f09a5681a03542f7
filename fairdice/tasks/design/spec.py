"""What is to be designed, checked before any tossing, and the blank that it starts from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from fairdice.errors import InputError, checked_count, checked_number, unknown_name
from fairdice.physics.everyday import EVERYDAY
from fairdice.shapes.builders import voronoi
from fairdice.shapes.catalogue import FAMILIES, build, family_of
from fairdice.shapes.die import Die
from fairdice.shapes.fair_solids import fairest_shape, fitted_shape
from fairdice.shapes.family import Family
from fairdice.shapes.limits import MAX_PLANED_FACES, checked_length
from fairdice.shapes.size import scaled, size_of
from fairdice.stats.verdict import USUAL_MAX_BIAS, shop_bias
from fairdice.tasks.design.request import DesignRequest
from fairdice.tasks.options.limits import checked_max_bias
from fairdice.tasks.options.simulation import Simulation

_MAX_BIAS_ON_A_TABLE = 0.02
_RADIUS_ON_A_TABLE = 10.0  # mm
_DEFAULT_TOLERANCE = 0.002  # radii, for that bias
_LOOSEST = 2  # times that tolerance: over a range, the spread between tables dwarfs an error in the length
_FINEST_TOLERANCE = 2e-5  # radii: some six billion tosses
_WIDEST_ODDS = 50


@dataclass(frozen=True, eq=False)
class Spec:
    request: DesignRequest
    simulation: Simulation
    outcomes: int
    max_bias: float
    weights: tuple[Fraction, ...] | None  # of the outcomes 1 to N

    @classmethod
    def of(cls, request: DesignRequest) -> "Spec":
        # pybullet is too slow for a range, and real rolls come from one table.
        on_one = request.engine == "bullet" or request.rolls is not None
        simulation = Simulation.of(request, ranges=True, usual="hard" if on_one else EVERYDAY)
        is_range = simulation.conditions.sampled
        if is_range and simulation.engine == "bullet":
            raise InputError(
                "A design for a range of tables takes too many tosses for pybullet. Leave out --engine."
            )
        outcomes = checked_count("The number of faces", request.faces, 2, MAX_PLANED_FACES)
        max_bias = checked_max_bias(request.max_bias, USUAL_MAX_BIAS if is_range else _MAX_BIAS_ON_A_TABLE)
        weights = None if request.target is None else _weights(request.target, outcomes)
        return cls(request, simulation, outcomes, max_bias, weights)

    @property
    def on_range(self) -> bool:
        """Whether it is for any of many tables, and not for ones that are named."""
        return self.simulation.conditions.sampled

    @property
    def family(self) -> Family:
        if self.request.shape is not None:
            name, known = str(self.request.shape).strip().lower(), [n for n, f in FAMILIES.items() if f.start]
            if name not in known:
                raise unknown_name("shape", name, known)
            return family_of(name)
        if self.weights and self.outcomes > 3:
            return voronoi.FAMILY
        return family_of(
            (fairest_shape if self.on_range and not self.weights else fitted_shape)(self.outcomes)
        )

    @property
    def aim(self) -> float:
        """The bias that the exact solid is tuned and checked to.

        A plain design that needs tuning has so many faces that its print is far further off than `max_bias`.
        """
        is_plain = self.on_range and not self.request.given("shape", "max_bias", "target", "start")
        return max(self.max_bias, shop_bias(self.outcomes) / 2) if is_plain else self.max_bias

    def tolerance_at(self, radius: float) -> float:
        """Of a fitted length, in mm."""
        if self.request.tolerance is not None:
            return checked_number("tolerance", self.request.tolerance, _FINEST_TOLERANCE * radius, 1e4, "mm")
        looser = min(self.max_bias / _MAX_BIAS_ON_A_TABLE, _LOOSEST if self.on_range else 1)
        return radius * _DEFAULT_TOLERANCE * looser

    def blank(self) -> Die:
        """With its default labels and its weights, at about the right size."""
        request, family = self.request, self.family
        if request.radius is not None and request.size is not None:
            raise InputError(
                "Both radius and size are given, but either one decides the other. Leave one out."
            )
        assert family.start
        radius = None if request.radius is None else checked_length("radius", request.radius)
        die = family.start(self.outcomes, radius)
        if radius is None and not (self.on_range or die.hull.ball_radius):
            die = family.start(self.outcomes, _RADIUS_ON_A_TABLE)
        size = None if request.size is None else checked_length("size", request.size)
        die = die if size is None else scaled(die, size / size_of(die))
        usual = family.rounding(self.outcomes, radius_of(die))
        if (
            rounding := usual
            if request.round is None
            else checked_number("round", request.round, 0, 1e4, "mm")
        ):
            die = _rounded(die, rounding, size)
        self.tolerance_at(radius_of(die))
        return die if self.weights is None else _weighted(die, self.weights, family)


def radius_of(die: Die) -> float:
    """In mm: of a prism's or barrel's section, a coin or a ball; otherwise to the farthest corner."""
    if "radius" in die.parameters and (die.hull.ball_radius or not family_of(die).planed):
        return die.parameters["radius"]
    return float(((die.hull.corners**2).sum(axis=1) ** 0.5).max(initial=0) + die.hull.rounding)


def _rounded(sharp: Die, rounding: float, size: float | None) -> Die:
    if sharp.hull.ball_radius:
        raise InputError(
            f"--round is {rounding:g} mm, but this die is a sphere, whose flats must keep their rims. "
            "Leave it out, or give another --shape, such as barrel or voronoi."
        )
    for _ in range(1 if size is None else 8):  # rounding lowers a top edge or point
        die = build(sharp.shape, {**sharp.parameters, "round": rounding})
        sharp = scaled(sharp, (size or size_of(die)) / size_of(die))
    return die


def _weighted(die: Die, weights: tuple[Fraction, ...], family: Family) -> Die:
    outcomes = len(weights)
    pairs = ([index for index, other in enumerate(weights) if other == weight] for weight in set(weights))
    ends = next((pair for pair in sorted(pairs) if len(pair) == 2 and len(set(weights)) == 2), None)
    if die.ends and ends:  # the two outcomes of one weight go on the ends
        die = die.relabelled([str(i + 1) for i in (*ends, *sorted(set(range(outcomes)) - set(ends)))])
    elif outcomes < 4:
        raise InputError(
            f"This target is impossible on {outcomes} faces. Repeat labels on a fair solid instead, "
            "as `fairdice export d6 --labels 1,1,1,2,2,3 --out die.stl` does for 3:2:1."
        )
    elif die.ends or die.hull.ball_radius or not (family.fitter or family.free):
        raise InputError(
            f"This target is impossible for the shape {family.name}, whose like faces are equally likely. "
            "Use the shape voronoi."
        )
    return replace(die, weights={str(number): weight for number, weight in enumerate(weights, 1)})


def _weights(target: str | Sequence[float | Fraction], outcomes: int) -> tuple[Fraction, ...] | None:
    """None if they are all equal."""
    texts = re.findall(r"[^,;\s]+", target) if isinstance(target, str) else [str(w) for w in target]
    if len(texts) != outcomes:
        raise InputError(
            f"The target has {len(texts)} weights, but the die has {outcomes} faces. Give one each."
        )
    for text in texts:
        if not re.fullmatch(r"\d{1,30}/0*[1-9]\d{0,30}|\d{0,30}\.?\d{1,30}", text) or not Fraction(text):
            raise InputError(
                f"The target weight {text[:40]!r} is impossible: each must be above 0, as 2 or 1/36 is."
            )
    weights = tuple(map(Fraction, texts))
    if max(weights) > _WIDEST_ODDS * min(weights):
        raise InputError(
            f"The target is impossible: one face would be over {_WIDEST_ODDS} times as likely as another, "
            "and the rare one too small to rest on. Repeat labels on a fair solid instead."
        )
    return weights if len(set(weights)) > 1 else None
