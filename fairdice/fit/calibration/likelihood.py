"""How well candidate predictions explain real tosses, allowing for scatter beyond counting's.

Shares are compared by their square roots, whose counting variance is 1 / (4 tosses) at any share.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from fairdice.closed_forms import gibbs
from fairdice.shapes.hull import Floats
from fairdice.stats.observed import Observed

# Real dice differ in ways that no table explains: edges, hands, miscounts. This is that extra
# deviation of a root share; 0.01 is about one point at a share of a half.
_SCATTERS = np.geomspace(0.002, 0.2, 13)
_LOG_SCATTER_PRIOR = -np.log1p((_SCATTERS / 0.01) ** 2)  # half-Cauchy
_BETAS = np.linspace(0.5, 12, 231)  # of the Gibbs model

Counts = NDArray[np.int64]
Mask = NDArray[np.bool_]


def root_shares(counts: Counts | Floats) -> Floats:
    """Along the last axis. The quarter takes the first-order bias out of a small count's root."""
    return np.sqrt((counts + 0.25) / (counts + 0.25).sum(axis=-1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Posterior:
    weights: Floats  # of the candidates; they sum to 1
    precisions: Floats  # of each die's root shares; 0 for a die that was left out
    scatter: float
    log_evidence: float


@dataclass(frozen=True, eq=False)
class Likelihood:
    counts: Sequence[Counts]  # for each die, of each outcome
    blur: float = 0.0  # the variance of the predictions' own root shares

    def distances(self, roots: Floats) -> Floats:
        """Squared misses (candidates, dice) of root shares (candidates, every die's outcomes in turn)."""
        starts = np.cumsum([0, *map(len, self.counts)])[:-1]
        measured = np.concatenate([root_shares(die) for die in self.counts])
        return np.add.reduceat((roots - measured) ** 2, starts, axis=1)

    def posterior(self, distances: Floats, kept: Mask) -> Posterior:
        """For candidates drawn from the prior, going by the `kept` dice, at the likeliest scatter."""
        counting = np.array([1 / (4 * die.sum()) for die in self.counts])
        freedoms = np.array([len(die) - 1 for die in self.counts]) * kept
        variances = counting + self.blur + _SCATTERS[:, None] ** 2
        logs = -(distances @ (kept / variances).T + np.log(variances) @ freedoms) / 2
        totals = logsumexp(logs, axis=0)
        best = int((totals + _LOG_SCATTER_PRIOR).argmax())
        return Posterior(
            np.exp(logs[:, best] - totals[best]),
            kept / variances[best],
            float(_SCATTERS[best]),
            float(totals[best] + _LOG_SCATTER_PRIOR[best] - np.log(len(distances))),
        )


def leaving_one_out(dice: int) -> list[Mask]:
    """For each die, the others. One die leaves nothing to fit."""
    return list(~np.eye(dice, dtype=bool)) if dice > 1 else []


class GibbsFit(NamedTuple):
    """The Gibbs model, fitted as a table is: the closed form for a calibration to beat."""

    beta: float
    fitted: Sequence[Floats]  # each die's shares
    left_out: Sequence[Floats]  # the same, with β fitted on the other dice


def fit_gibbs(dice: Sequence[Observed]) -> GibbsFit:
    shares = [np.array([seen.shares_of(gibbs(seen.die, beta)) for beta in _BETAS]) for seen in dice]
    likelihood = Likelihood([np.array(seen.counts) for seen in dice])
    distances = likelihood.distances(np.sqrt(np.hstack(shares)))

    def best(kept: Mask) -> int:
        return int(likelihood.posterior(distances, kept).weights.argmax())

    overall = best(np.ones(len(dice), dtype=bool))
    return GibbsFit(
        float(_BETAS[overall]),
        [die[overall] for die in shares],
        [shares[at][best(others)] for at, others in enumerate(leaving_one_out(len(dice)))],
    )
