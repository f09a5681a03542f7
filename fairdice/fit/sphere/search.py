"""The search for a sphere's flats: toss, learn what the known response misses, and move."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import nnls

from fairdice.fit.sphere.response import features, from_poles, response_weights, to_poles
from fairdice.fit.voronoi.shape import Family
from fairdice.shapes.builders.sphere import FLAT_FILL
from fairdice.shapes.hull import Floats
from fairdice.shapes.polytope import Ints
from fairdice.shapes.surface import hull_triangles

# The deviation of what the response misses in a flat's log odds, by term, on a new layout.
MISFIT = np.array([0.008, 0.006, 0.003, 0.003, 0.006, 0.003, 0.003, 0.004])
_NEW_MISFIT_AFTER = 0.08  # spacings: a move of this RMS size leaves nothing known of the misfit

# The costs are in RMS bias.
_DOUBT_COST = 0.2  # of each feature's own effect, so that no two large effects are trusted to cancel
_NO_FACE_COST = 0.08
_LIMIT_COST, _LIMIT_STEEPNESS = (
    0.003,
    10,
)  # on reaching the limit of such stops, and the power that it grows by
MAX_NO_FACE = 0.043
_NO_FACE_RATE = 0.045  # × flats × (the ball's bare share)² is the share that stops there, for 7 to 19 flats

_NUDGE = 1e-6
_MAX_AT_ONCE = 1_000_000  # pairs of flats
_MAX_STEPS = 20
_MIN_GAIN = 0.002  # of the cost, for the steps to go on


@dataclass(eq=False)
class FlatSearch:
    """A Kalman filter tracks what the response misses at the present layout, for each class of like flats."""

    family: Family
    poles: Floats
    goal_terms: Floats  # (conditions, terms): the conditions under which it should be fair
    misfit: Floats  # (terms,): the deviations before any toss
    targets: Floats | float = 1.0  # each flat's wanted odds
    shift: Floats = field(
        default_factory=lambda: np.zeros(3)
    )  # of the centre of mass by the engraving, in radii

    def __post_init__(self) -> None:
        classes, terms = self.family.orbits.max() + 1, len(self.misfit)
        self._missed = np.zeros((classes, terms))
        self._covariance = np.tile(np.diag(self.misfit**2), (classes, 1, 1))
        known = response_weights()
        self._weights = np.pad(
            known, ((0, 0), (0, terms - known.shape[1]))
        )  # any further terms are the caller's
        self._to_rms = np.linalg.qr(self.goal_terms / np.sqrt(len(self.goal_terms))).R.T
        self._spacing = np.sqrt(4 * np.pi / len(self.poles))
        self.most_no_face = max(MAX_NO_FACE, float(no_face(self.poles)))

    def biases(self) -> Floats:
        """(flats, terms): the log of each flat's odds over its target, as now believed."""
        return self._biases(self._features(self.poles[None]))[0]

    def mean_bias(self) -> float:
        """The largest of the flats' averages over the conditions."""
        return float(np.abs(self.biases() @ self.goal_terms.mean(axis=0)).max())

    def rms_bias(self) -> float:
        return float(np.sqrt(((self.biases() @ self._to_rms) ** 2).sum(axis=1).mean()))

    def cost(self) -> float:
        """What a move makes least, to compare layouts by."""
        return float(np.linalg.norm(self._faults(self.poles[None])))

    def learn(self, terms: Floats, counts: Floats) -> None:
        """From the present layout's counts (conditions, flats), under conditions with these terms."""
        members = self.family.orbits[:, None] == np.arange(len(self._missed))
        odds = np.exp(terms @ self.biases().T) * self.targets
        expected = (odds / odds.sum(axis=1, keepdims=True) * counts.sum(axis=1, keepdims=True)) @ members
        information = np.einsum("ck,ca,cb->kab", expected, terms, terms)
        self._covariance = np.linalg.inv(np.linalg.inv(self._covariance) + information)
        self._missed += np.einsum("kab,kb->ka", self._covariance, (counts @ members - expected).T @ terms)

    def move(self) -> None:
        """To the best layout near by. The response is too rough to be followed far."""
        family, pairs = self.family, self._neighbours()
        start = found = family.to_parameters(parted(self.poles))
        scale = _NEW_MISFIT_AFTER * self._spacing * np.sqrt(len(self.poles))
        damping = np.linalg.norm(self.misfit @ self._to_rms) / scale
        batches = min(1 + len(start) * len(self.poles) ** 2 // _MAX_AT_ONCE, len(start))

        def faults(parameters: Floats) -> Floats:
            return np.hstack([self._faults(family.poles(parameters)), damping * (parameters - start)])

        def gaps(parameters: Floats) -> Floats:
            normals, angles = from_poles(family.poles(parameters))
            apart = np.arccos((normals[:, pairs[0]] * normals[:, pairs[1]]).sum(axis=2).clip(-1, 1))
            return FLAT_FILL * apart - angles[:, pairs].sum(axis=1)

        # Gauss and Newton's steps, each kept to where no two flats meet.
        cost = np.linalg.norm(faults(found[None]))
        for _ in range(_MAX_STEPS):
            step = _bounded_step(*_linearised(faults, found, batches), *_linearised(gaps, found, batches))
            trials = [
                family.to_parameters(parted(family.poles(found + step / part))) for part in (1, 2, 4, 8)
            ]
            costs = [np.linalg.norm(faults(trial[None])) for trial in trials]
            before, cost = cost, min(cost, *costs)
            found = trials[np.argmin(costs)] if cost < before else found
            if cost > (1 - _MIN_GAIN) * before:
                break
        self.poles = family.poles(found)
        forgotten = min(float(np.linalg.norm(found - start) / scale), 1) ** 2
        self._missed *= np.sqrt(1 - forgotten)
        self._covariance += forgotten * (np.diag(self.misfit**2) - self._covariance)

    def _features(self, poles: Floats) -> Floats:
        return features(poles, hull_triangles(from_poles(poles[0])[0]), self.shift)

    def _biases(self, measured: Floats) -> Floats:
        biases = measured @ self._weights + self._missed[self.family.orbits]
        biases[..., 0] -= np.log(self.targets)
        return biases - biases.mean(axis=1, keepdims=True)

    def _neighbours(self) -> Ints:
        """(2, pairs): the pairs of flats that could come to touch."""
        normals = from_poles(self.poles)[0]
        near = normals @ normals.T > np.cos(min(1.8 * self._spacing, np.pi))
        return np.argwhere(np.triu(near, 1)).T

    def _faults(self, poles: Floats) -> Floats:
        """For each layout, a row whose length is its cost."""
        measured, stopped = self._features(poles), no_face(poles)[:, None]
        doubts = _DOUBT_COST * measured * np.linalg.norm(self._weights @ self._to_rms, axis=1)
        by_flat = np.concatenate([self._biases(measured) @ self._to_rms, doubts], axis=2)
        near_limit = _LIMIT_COST * (stopped / self.most_no_face) ** _LIMIT_STEEPNESS
        return np.hstack(
            [by_flat.reshape(len(poles), -1) / np.sqrt(poles.shape[1]), _NO_FACE_COST * stopped, near_limit]
        )


def _linearised(rows: Callable[[Floats], Floats], point: Floats, batches: int) -> tuple[Floats, Floats]:
    """The values at `point`, and their Jacobian."""
    here = rows(point[None])[0]
    ahead = [rows(point + some) for some in np.array_split(_NUDGE * np.eye(len(point)), batches)]
    return here, (np.vstack(ahead) - here).T / _NUDGE


def _bounded_step(faults: Floats, fault_slopes: Floats, gaps: Floats, gap_slopes: Floats) -> Floats:
    """The step that makes the faults least and leaves no gap negative (Lawson and Hanson 1974)."""
    whitening = np.linalg.inv(np.linalg.cholesky(fault_slopes.T @ fault_slopes)).T
    free = -whitening @ whitening.T @ (fault_slopes.T @ faults)
    system = np.column_stack([gap_slopes @ whitening, -gaps - gap_slopes @ free]).T
    system /= np.linalg.norm(system, axis=0)
    wanted = np.eye(len(system))[-1]
    left = system @ nnls(system, wanted, maxiter=50 * system.shape[1])[0] - wanted
    return free - whitening @ left[:-1] / left[-1]


def no_face(poles: Floats) -> Floats:
    """About the share of everyday tosses that stop on the round part. For many flats it is too high."""
    bare = 1 - (1 - np.cos(from_poles(poles)[1])).sum(axis=-1) / 2
    return _NO_FACE_RATE * poles.shape[-2] * bare**2


def parted(poles: Floats) -> Floats:
    """With all flats scaled alike until the closest two almost touch."""
    normals, angles = from_poles(poles)
    apart = np.arccos((normals @ normals.T).clip(-1, 1)) + np.diag(np.full(len(poles), np.inf))
    return to_poles(normals, angles * FLAT_FILL * (apart / (angles + angles[:, None])).min())
