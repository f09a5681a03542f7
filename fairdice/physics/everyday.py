"""The everyday range: the tables and throws that people have, since nobody knows their own."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fairdice.physics.conditions import SETTINGS, TABLE_SETTINGS, THROW_SETTINGS, Table, Throw
from fairdice.shapes.hull import Floats

EVERYDAY = "everyday"


class Span(NamedTuple):
    low: float
    high: float
    logarithmic: bool

    def at(self, place: float) -> float:
        """The value at a place from 0 to 1, to four figures."""
        low, high = self.low, self.high
        return float(f"{low * (high / low) ** place if self.logarithmic else low + (high - low) * place:.4g}")

    def place_of(self, value: float) -> float:
        """The place from 0 to 1 that is nearest to a value."""
        scale = np.log if self.logarithmic else np.asarray
        return float(np.interp(scale(max(value, self.low)), scale([self.low, self.high]), [0, 1]))


# Our choice, made to hold both presets and the calibrations on published dice. Each is drawn independently.
SPANS = {
    "restitution": Span(0.3, 0.7, False),
    "friction": Span(0.08, 0.7, True),
    "rolling_friction": Span(0.003, 0.02, True),
    "height": Span(40, 200, True),
    "speed": Span(0, 0.8, False),
    "spin": Span(5, 80, False),
    "tray": Span(150, 1500, True),
}


def draw_places(count: int, seed: int) -> Floats:
    """`count` points of the unit cube, each uniform, and even along every axis: a Latin hypercube."""
    random = np.random.default_rng(seed)
    slices = random.permuted(np.tile(np.arange(count), (len(SPANS), 1)), axis=1).T
    return (slices + random.random(slices.shape)) / count


@dataclass(frozen=True)
class EverydayRange:
    held: Mapping[str, Any] = field(default_factory=dict)  # settings that the user fixed, and a throw's style

    def at(self, place: Floats) -> tuple[Table, Throw]:
        """The conditions at a point of the unit cube."""
        values = {name: span.at(x) for (name, span), x in zip(SPANS.items(), place, strict=True)}
        given: dict[str, Any] = {**values, **self.held}
        table = {name: value for name, value in given.items() if name in TABLE_SETTINGS}
        throw = {name: value for name, value in given.items() if name not in TABLE_SETTINGS}
        return Table(**table, name=EVERYDAY), Throw(**throw, name=EVERYDAY)

    def draw(self, count: int, seed: int) -> list[tuple[Table, Throw]]:
        return [self.at(place) for place in draw_places(count, seed)]

    @property
    def middle(self) -> tuple[Table, Throw]:
        return self.at(np.full(len(SPANS), 0.5))

    @property
    def spans(self) -> dict[str, Span]:
        """Of the settings that vary."""
        return {name: span for name, span in SPANS.items() if name not in self.held}

    def in_words(self) -> tuple[str, str]:
        """The tables, and the throws."""

        def words(name: str) -> str:
            span = self.spans.get(name)
            value = f"{span.low:g} to {span.high:g}" if span else f"{self.held[name]:g}"
            return f"{name.replace('_', ' ')} {value} {SETTINGS[name].unit}".rstrip()

        table, throw = (
            ", ".join(words(name) for name in names if name in SPANS or name in self.held)
            for names in (TABLE_SETTINGS, THROW_SETTINGS)
        )
        style = self.held.get("style", "tumble")
        return f"{EVERYDAY} ({table})", f"{EVERYDAY} ({throw}{f', as a {style}' * (style != 'tumble')})"
