"""One search for fair faces: toss, learn, move to the best shape near by, and toss again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from fairdice.fit.voronoi.shape import Family, Polyhedra, encloses_origin, nearby, polyhedron
from fairdice.fit.voronoi.surrogate import Surrogate
from fairdice.shapes.hull import Floats

_NUDGE = 1e-6
_FLAW_COST = 1.0  # in bias
_MOVE_COST = 0.03  # in bias, for a move of length 1
_NEWTON_STEPS = 6
_DAMPINGS = _MOVE_COST**2 * 4.0 ** np.arange(10)  # tried in turn, as Levenberg and Marquardt do
_MIN_GAIN = 0.01  # of the cost, for a step to be taken
_BASE_WEIGHT = 0.3  # of a face that is fair already, where the worst has 1 more
_SETTLING_MOVES, _SETTLING_REACH = 6, 0.15  # in spacings: together, about as far as a face's neighbour
_SPAN = 0.1  # over which the cheap model's error changes, in spacings squared × √faces


@dataclass(frozen=True, eq=False)
class Goal:
    targets: Floats  # each face's probability
    tables: int
    count: Callable[[Floats, int], Floats]  # from poles and tosses to counts (tables, faces)
    is_sound: Callable[[Floats], bool]  # whether these poles make a die that can be used
    rough: "Goal | None" = None  # nearly the same and cheaper, for trying many starts


@dataclass(eq=False)
class Search:
    goal: Goal
    family: Family
    parameters: Floats
    last_tosses: int = 0
    _trials: list[tuple[Floats, Floats, Floats]] = field(default_factory=list)  # parameters, features, counts

    def __post_init__(self) -> None:
        faces = len(self.goal.targets)
        self._models = [Surrogate.prior(len(self.parameters), faces)]
        # The angle between neighbouring faces sets the scale of every move.
        self.spacing = float(np.sqrt(4 * np.pi / faces))

    @property
    def poles(self) -> Floats:
        return self.family.poles(self.parameters)

    def biases(self) -> Floats:
        """The log of each face's probability over its target, on each table in turn, as now believed."""
        return self._biases(self.parameters[None], [polyhedron(self.poles)])[0]

    def worst(self) -> float:
        return float(np.abs(np.expm1(self.biases())).max())

    def flaw(self) -> float:
        return float(polyhedron(self.poles).flaws().max())

    def settle(self) -> bool:
        """Go as far as the cheap model alone can say. False if that is no usable die."""
        if not encloses_origin(self.poles):
            return False
        for _ in range(_SETTLING_MOVES):
            self.move(_SETTLING_REACH)
        return self._is_sound(self.parameters)

    def toss(self, tosses: int) -> None:
        """Toss the present shape, and learn from the counts."""
        self.last_tosses = tosses
        self._trials.append(
            (self.parameters, polyhedron(self.poles).features()[0], self.goal.count(self.poles, tosses))
        )
        tried, features, counts = map(np.array, zip(*self._trials, strict=True))
        span = _SPAN * self.spacing**2 * np.sqrt(len(self.goal.targets))
        self._models = [
            Surrogate.fitted(tried, features, counts[:, table], self.family.orbits, span)
            for table in range(self.goal.tables)
        ]

    def move(self, reach: float) -> None:
        """To the best shape, as now believed, for which no pole moves by over `reach` spacings."""
        start, trail = self.parameters, [self.parameters]
        for _ in range(_NEWTON_STEPS):
            step = self._newton_step(trail[-1], start, reach * self.spacing)
            if step is None:
                break
            trail.append(trail[-1] + step)
        # If the best shape is no usable die, fall back along the way there.
        trail[1:1] = [start + (trail[1] - start) / part for part in (9, 3)] if trail[1:] else []
        self.parameters = next(
            (parameters for parameters in trail[:0:-1] if self._is_sound(parameters)), start
        )

    def _newton_step(self, parameters: Floats, start: Floats, reach: float) -> Floats | None:
        """A damped Gauss-Newton step that lowers the cost and stays within reach, if there is one."""
        here = polyhedron(self.family.poles(parameters))
        biases, flaws = self._biases(parameters[None], [here])[0], here.flaws()[0]
        nudges = _NUDGE * np.eye(len(parameters))
        around = nearby(here.poles[0], self.family.poles(nudges))
        # On several tables not all biases can vanish, so lean on the largest.
        weights = (
            _BASE_WEIGHT + np.abs(biases) / (np.abs(biases).max() + 1e-12) if len(self._models) > 1 else 1
        )
        slopes = weights * (self._biases(parameters + nudges, around) - biases) / _NUDGE
        gradient, normal_matrix = slopes @ (weights * biases), slopes @ slopes.T
        if flaws.any():
            slopes = _FLAW_COST * (np.vstack([some.flaws() for some in around]) - flaws) / _NUDGE
            gradient, normal_matrix = (
                gradient + slopes @ flaws * _FLAW_COST,
                normal_matrix + slopes @ slopes.T,
            )
        gradient += _MOVE_COST**2 * (parameters - start)
        cost = self._cost(parameters, start, weights)
        for damping in _DAMPINGS:
            step = -np.linalg.solve(normal_matrix + damping * np.eye(len(parameters)), gradient)
            moved = np.linalg.norm(self.family.poles(parameters + step - start), axis=1).max()
            if moved <= reach and self._cost(parameters + step, start, weights) < (1 - _MIN_GAIN) * cost:
                return step
        return None

    def _cost(self, parameters: Floats, start: Floats, weights: Floats | float) -> float:
        if not encloses_origin(poles := self.family.poles(parameters)):
            return np.inf
        shape = polyhedron(poles)
        terms = (
            weights * self._biases(parameters[None], [shape]),
            _FLAW_COST * shape.flaws(),
            _MOVE_COST * (parameters - start),
        )
        return float(sum((term**2).sum() for term in terms))

    def _biases(self, points: Floats, shapes: Sequence[Polyhedra]) -> Floats:
        features = np.vstack([some.features() for some in shapes])
        return np.hstack(
            [model.log_shares(points, features) - np.log(self.goal.targets) for model in self._models]
        )

    def _is_sound(self, parameters: Floats) -> bool:
        return self.goal.is_sound(self.family.poles(parameters))
