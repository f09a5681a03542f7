"""What the tosses so far say about shapes not yet tossed, on one table.

A face's log probability is a weighted sum of its cheap features, plus a Gaussian process for what
those miss. Far from the data it is the cheap model; near them it averages their noise.
"""

from dataclasses import dataclass

import numpy as np

from fairdice.fit.emulator import matern
from fairdice.shapes.hull import Floats
from fairdice.shapes.polytope import Ints

# Before any toss: proportional to solid angle, and falling with height as in the Gibbs model.
PRIOR_WEIGHTS = np.array([1.0, -2.5])
_PRIOR_DEVIATIONS = np.array([0.4, 4.0])
_MISFIT = 0.25  # deviation of the log probability about the cheap model
_ROUGHNESS = 0.001  # what no smooth model follows, such as the engraving


@dataclass(frozen=True, eq=False)
class Surrogate:
    weights: Floats  # of the features
    points: Floats  # (trials, unknowns)
    coefficients: Floats  # (trials, faces)
    span: float  # the distance over which the misfit changes

    @classmethod
    def prior(cls, unknowns: int, faces: int) -> "Surrogate":
        return cls(PRIOR_WEIGHTS, np.zeros((0, unknowns)), np.zeros((0, faces)), 1.0)

    @classmethod
    def fitted(
        cls, points: Floats, features: Floats, counts: Floats, orbits: Ints, span: float
    ) -> "Surrogate":
        """From each trial's parameters, its features (faces, 2) and its counts. Like faces pool theirs."""
        sizes, firsts = np.bincount(orbits), np.unique(orbits, return_index=True)[1]
        pooled = counts @ (orbits[:, None] == np.arange(len(sizes))) + 0.5
        logs = np.log(pooled / sizes)
        logs = (logs - logs[:, orbits].mean(axis=1, keepdims=True)).T
        noise = (1 / pooled.T + _ROUGHNESS**2)[..., None] * np.eye(len(points))
        precisions = np.linalg.inv(_kernel(points, points, span) + noise)
        terms = features[:, firsts].transpose(1, 0, 2)
        weighted = terms.mT @ precisions
        weights = np.linalg.solve(
            (weighted @ terms).sum(axis=0) + np.diag(_PRIOR_DEVIATIONS**-2.0),
            (weighted @ logs[..., None]).sum(axis=0)[:, 0] + PRIOR_WEIGHTS / _PRIOR_DEVIATIONS**2,
        )
        coefficients = (precisions @ (logs - terms @ weights)[..., None])[..., 0]
        return cls(weights, points, coefficients[orbits].T, span)

    def log_shares(self, points: Floats, features: Floats) -> Floats:
        logs = features @ self.weights + _kernel(points, self.points, self.span) @ self.coefficients
        return logs - np.log(np.exp(logs).sum(axis=1, keepdims=True))


def _kernel(some: Floats, others: Floats, span: float) -> Floats:
    squares = (some**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * some @ others.T
    return _MISFIT**2 * matern(np.sqrt(5 * squares.clip(0)) / span)
