"""The average shares at which a die is least biased over a range of conditions.

They are not the targets themselves where the range leans one way, as it does for a coin's ends.
"""

import numpy as np

from fairdice.shapes.hull import Floats

# The mean of the biases to this power stands for the worst that 19 conditions in 20 give.
_POWER = 8


def centred(shares: Floats, targets: Floats) -> Floats:
    """`shares` (conditions, faces), with each face's odds scaled alike everywhere so that bias is least."""
    from scipy.optimize import least_squares

    def scaled(logs: Floats) -> Floats:
        odds = (shares + 1e-9) * targets / (shares.mean(axis=0) + 1e-9) * np.exp(logs)
        return odds / odds.sum(axis=1, keepdims=True)

    def by_face(logs: Floats) -> Floats:
        return np.mean((scaled(logs) / targets - 1) ** _POWER, axis=0) ** 0.5

    start = np.zeros(len(targets))
    unit = by_face(start).max() + 1e-30
    # Scaling all the odds changes nothing, so the last term holds their mean.
    return scaled(least_squares(lambda x: np.append(by_face(x) / unit, x.mean()), start, max_nfev=30).x)
