"""The closed forms by name. To add one, write its function and list it in `_models`."""

from collections.abc import Callable
from functools import partial

import numpy as np

from fairdice.closed_forms.dynamic import dynamic
from fairdice.closed_forms.gibbs import DEFAULT_BETA, gibbs
from fairdice.closed_forms.solid_angle import solid_angle
from fairdice.closed_forms.toppling import toppling
from fairdice.errors import checked_number
from fairdice.shapes.catalogue import build
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.units import MAX_LENGTH_MM, MIN_LENGTH_MM

Model = Callable[[Die], Floats | None]  # None for a shape that it does not apply to


def predict(die: Die, beta: float = DEFAULT_BETA) -> dict[str, list[float]]:
    """Each model that applies to this die, and its probability for each face. `beta` is Gibbs's."""
    predictions = {name: model(die) for name, model in _models(beta).items()}
    return {name: shares.tolist() for name, shares in predictions.items() if shares is not None}


def fair_lengths(die: Die, beta: float = DEFAULT_BETA) -> dict[str, float]:
    """For a prism or coin, the length (mm) at which each model, if it can, makes all faces equally likely."""
    if die.shape not in ("prism", "coin"):
        return {}
    lengths = {name: _fair_length(die, model) for name, model in _models(beta).items()}
    return {name: length for name, length in lengths.items() if length is not None}


def _models(beta: float) -> dict[str, Model]:
    beta = checked_number("beta", beta, 0, 100)
    return {
        "solid-angle": solid_angle,
        "dynamic": dynamic,
        "toppling": toppling,
        "gibbs": partial(gibbs, beta=beta),
    }


def _fair_length(die: Die, model: Model) -> float | None:
    from scipy.optimize import brentq

    def excess(log_length: float) -> float:
        shares = model(build(die.shape, {**die.parameters, "outcomes": None, "length": np.exp(log_length)}))
        assert shares is not None
        return shares[0] - 1 / len(shares)

    radius = die.parameters["radius"]
    shortest = np.log(max(radius / 20, 2.03 * die.parameters["round"], 1.001 * MIN_LENGTH_MM))
    longest = np.log(min(radius * len(die.faces), 0.999 * MAX_LENGTH_MM))
    if not excess(shortest) > 1e-12 > -1e-12 > excess(longest):
        return None
    return float(np.exp(brentq(excess, shortest, longest, xtol=1e-10)))
