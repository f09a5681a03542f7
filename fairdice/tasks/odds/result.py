"""The answer that `odds` gives. With a measured die, each figure is an estimate with its own 95% interval."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from flint import fmpq

from fairdice.errors import InputError
from fairdice.exact.distribution import Distribution
from fairdice.exact.evaluate import Evaluation
from fairdice.exact.expression import Expression
from fairdice.exact.words import in_words
from fairdice.report.document import Document
from fairdice.report.result import Result
from fairdice.stats.intervals import Estimate
from fairdice.tasks.odds.reading import other_readings, repeated_pools, shortened, side_texts
from fairdice.tasks.odds.text import odds_blocks, rule_notes

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

    from fairdice.exact.uncertain import EstimatedDistribution, Estimation

CHANCES = ("probability", "win", "draw", "loss")

Figure = Fraction | Estimate


class Answer(Result):
    def records(self) -> list[dict[str, Any]]:
        """The rows of its CSV file and of its frame."""
        raise NotImplementedError

    def to_frame(self) -> "DataFrame":
        from pandas import DataFrame

        return DataFrame(self.records())


@dataclass(frozen=True, repr=False)
class Odds(Answer):
    """The odds of a roll. For a comparison, the figures other than its chances are of the left side."""

    expression: Expression
    evaluation: Evaluation  # for a measured die, with its counts as they are
    dialect: str | None = None
    estimation: "Estimation | None" = None
    measured: tuple[str, ...] = ()  # where each measured die's counts came from

    @property
    def read_as(self) -> str:
        """The expression in words."""
        return in_words(self.expression)

    @cached_property
    def alerts(self) -> tuple[str, ...]:
        """Where its writer may have meant something else."""
        rolls = self.expression.rolls
        portable = [roll for roll in rolls if not (self.dialect or roll.names or roll.values)]
        repeats = [note for roll in rolls for note in repeated_pools(roll)]
        return (*repeats, *(note for roll in portable for note in other_readings(roll)))

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.alerts, *self.measured, *rule_notes(self.expression, [self.evaluation]))

    @property
    def probability(self) -> Figure:
        """That the comparison holds."""
        if not self.expression.comparison:
            raise AttributeError(f"{self.expression.text} is no comparison; use .distribution or .mean")
        return self._chances[0]

    @property
    def win(self) -> Figure:
        """The chance of a higher result than the second roll's."""
        return self._duel()[1]

    @property
    def draw(self) -> Figure:
        return self._duel()[2]

    @property
    def loss(self) -> Figure:
        return self._duel()[3]

    @property
    def versus(self) -> "Odds | None":
        """The second roll's own odds."""
        if not (second := self.expression.versus):
            return None
        alone = self.evaluation._replace(sides=self.evaluation.sides[1:], chances=(), cut_offs=())
        estimation = self.estimation and replace(self.estimation, sides=self.estimation.sides[1:], chances=())
        return Odds(second, alone, self.dialect, estimation)

    @cached_property
    def distribution(self) -> dict[int, Figure]:
        """Result → its probability."""
        return dict(zip(self._sides[0].values, self._sides[0].probabilities, strict=True))

    @cached_property
    def at_least(self) -> dict[int, Figure]:
        """Result → the probability of that or more."""
        return dict(zip(self._sides[0].values, self._sides[0].at_least, strict=True))

    @property
    def mean(self) -> Figure:
        return self._sides[0].mean

    @property
    def deviation(self) -> float | Estimate:
        return self._sides[0].deviation

    def to_icepool(self) -> Any:
        """The roll as an `icepool.Die`. A measured die's counts are taken as exact."""
        return icepool_die(dict(self.evaluation.sides[0].items()))

    def plot(self, ax: "Axes | None" = None, *, at_least: bool = False) -> "Axes":
        """Draw the chance of each result, for each side of a comparison and for a second roll.

        Args:
            ax: The axes to draw on, which are returned. Default: those of a new figure.
            at_least: Draw the chance of each result or more instead.
        """
        from fairdice.tasks.odds.plot import draw_rolls

        return draw_rolls(ax, side_texts(self.expression, len(self._sides)), self._sides, at_least)

    def document(self, full: bool = False) -> Document:
        headline, tables = odds_blocks(self.expression, self.estimation or self.evaluation)
        words = ", versus ".join(shortened(in_words(roll)) for roll in self.expression.rolls)
        blocks = [f"Read as {words}.", *self.alerts, *tables, *self.notes[len(self.alerts) :]]
        return Document(self.expression.text, headline, blocks)

    def records(self) -> list[dict[str, Any]]:
        if self.expression.comparison:
            return [{"of": name} | as_record("p", p) for name, p in zip(CHANCES, self._chances, strict=False)]
        records = []
        for roll, side in zip(self.expression.rolls, self._sides, strict=True):
            columns: Any = side.values, side.probabilities, side.at_least
            for result, p, more in zip(*columns, strict=True):
                figures = as_record("p", p) | as_record("at_least", more, "at_least_")
                records.append(
                    {"result": result} | figures | ({"roll": roll.text} if self._sides[1:] else {})
                )
        return records

    def head(self) -> dict[str, Any]:
        """What the JSON of one answer and of a grid share."""
        exact, text = not self.estimation, self.expression.text
        return {"expression": text, "read_as": self.read_as, "exact": exact, "notes": list(self.notes)}

    def to_json(self) -> dict[str, Any]:
        found, side = self.head(), self._sides[0]
        for name, chance in list(zip(CHANCES, self._chances, strict=False))[bool(self.expression.versus) :]:
            found |= as_json(name, chance)
        if self.expression.comparison:
            return found
        found |= as_json("mean", side.mean) | as_json("deviation", side.deviation)
        found |= {"versus": second.to_json()} if (second := self.versus) else {}
        if isinstance(side, Distribution):  # FLINT reduces and prints long fractions many times as fast
            for name, ways in (("distribution", side.ways), ("at_least", side.ways_at_least[:-1])):
                found[name] = {
                    str(v): str(fmpq(n, side.total)) for v, n in zip(side.values, ways, strict=True)
                }
            return found
        for name, estimates in (("distribution", side.probabilities), ("at_least", side.at_least)):
            for value, estimate in zip(side.values, estimates, strict=True):
                for key, figure in as_json(name, estimate).items():
                    found.setdefault(key, {})[str(value)] = figure
        return found

    @property
    def _sides(self) -> "Sequence[Distribution | EstimatedDistribution]":
        return (self.estimation or self.evaluation).sides

    @property
    def _chances(self) -> Sequence[Figure]:
        return (self.estimation or self.evaluation).chances

    def _duel(self) -> Sequence[Figure]:
        if len(self._chances) < len(CHANCES):
            raise AttributeError(f"{self.expression.text} has no two sides; give a second roll as versus=")
        return self._chances


def icepool_die(ways: Mapping[Any, int]) -> Any:
    try:
        from icepool import Die
    except ImportError:
        raise InputError("This needs the icepool package. Install it with `pip install icepool`.") from None
    return Die({result: count for result, count in ways.items() if count})


def as_json(name: str, figure: Figure | float) -> dict[str, Any]:
    if isinstance(figure, Estimate):
        return {name: figure.value, f"{name}_interval": [figure.low, figure.high]}
    return {name: str(figure) if isinstance(figure, Fraction) else figure}


def as_record(name: str, figure: Figure | float, prefix: str = "") -> dict[str, Any]:
    if isinstance(figure, Estimate):
        return {name: figure.value, f"{prefix}low": figure.low, f"{prefix}high": figure.high}
    return {name: float(figure)}
