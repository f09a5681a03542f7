"""Each result's bias as a bar, and as a colour."""

from collections.abc import Iterable

from nicegui import ui

from fairdice.report.document import Estimate
from fairdice.studio.widgets import box

_EVEN, _OFTEN, _SELDOM = (214, 216, 220), (214, 72, 40), (36, 104, 200)
_PALEST = 0.3  # of the full colour: the least bias that is shown to be real must not look like none


def reach_of(biases: Iterable[Estimate], least: float) -> float:
    """How far from zero the axis runs: a round number that holds every interval, up to ±100%."""
    widest = max(least, *(max(-bias.low, bias.high) for bias in biases))
    return next((reach for reach in (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75) if widest <= reach), 1.0)


def is_off(bias: Estimate) -> bool:
    return bias.low > 0 or bias.high < 0


def colour_of(bias: Estimate | None, reach: float) -> str:
    """Grey unless the interval leaves out zero, so that noise is not taken for bias."""
    strength = _PALEST + (1 - _PALEST) * min(abs(bias.value) / reach, 1) if bias and is_off(bias) else 0
    full = _OFTEN if bias and bias.value > 0 else _SELDOM
    return "#" + "".join(f"{round(a + strength * (b - a)):02x}" for a, b in zip(_EVEN, full, strict=True))


def axis(reach: float) -> None:
    with box("axis"):
        for text in (f"−{reach:.0%}", "fair", f"+{reach:.0%}"):
            ui.label(text)


class Bar(ui.element):
    """An interval about a middle line, drawn by the style sheet."""

    def __init__(self) -> None:
        super().__init__()
        self.classes("bar").props("role=img")

    def show(self, bias: Estimate, reach: float, band: float = 0) -> None:
        places = {"low": bias.low, "value": bias.value, "high": bias.high, "from": -band, "to": band}
        for name, value in places.items():
            self.style[f"--{name}"] = f"{50 + 50 * min(max(value / reach, -1), 1):.1f}%"
        self.props["data-off"] = "" if not is_off(bias) else "often" if bias.value > 0 else "seldom"
        self.props["aria-label"] = self.props["title"] = f"{bias.low:+.1%} to {bias.high:+.1%}"
