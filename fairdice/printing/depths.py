"""Depths that keep an engraved die balanced."""

from dataclasses import replace

import numpy as np

from fairdice.printing.cuts import Cut
from fairdice.shapes.hull import Floats

SHALLOWEST, DEEPEST = 0.55, 1.7  # times the depth asked for

# What a fault costs, beside unequal depths: in the centre of mass, the total volume and the inertia.
_CENTRE_COST, _VOLUME_COST, _INERTIA_COST = 1e4, 30.0, 5.0
_LEAST_LEVER = 0.1  # of the radius


def evened(cuts: list[Cut], centre: Floats) -> list[Cut]:
    """The cuts at the most nearly equal depths that leave the centre of mass where it is.

    As far as the depths' range then allows, the inertia is as if like cuts removed equal volumes.
    """
    areas = np.array([cut.area for cut in cuts])
    shares = areas / areas.sum()
    groups = np.array([cut.group for cut in cuts])
    equal_shares = np.array([shares[groups == group].mean() for group in groups])
    asked = np.array([cut.depth for cut in cuts])
    most = np.minimum(DEEPEST, [cut.deepest / cut.depth for cut in cuts])
    places = np.array([cut.moments().first for cut in cuts]) / (areas * asked)[:, None] - centre
    inward = np.array([-cut.surface.axes[2] for cut in cuts])
    radius, ratios = np.linalg.norm(places, axis=1).mean(), np.ones(len(cuts))
    # Depths can move the centre of mass only along the directions in which the cuts are spread.
    variances, directions = np.linalg.eigh((places.T * shares) @ places / radius**2)
    levers = directions.T[variances > _LEAST_LEVER**2]
    for _ in range(4):  # a deeper cut has its centroid further in
        x, y, z = arms = (places + inward * (asked * (ratios - 1) / 2)[:, None]).T / radius
        spread = _INERTIA_COST * np.array([x * y, y * z, z * x, (x * x - y * y) / 2, (y * y - z * z) / 2])
        effects = np.vstack([_CENTRE_COST * levers @ arms, np.full(len(cuts), _VOLUME_COST), spread])
        wanted = np.concatenate([np.zeros(len(levers)), [_VOLUME_COST], spread @ equal_shares])
        ratios = _nearest_ones(effects, wanted, shares, most)
    return [replace(cut, depth=cut.depth * ratio) for cut, ratio in zip(cuts, ratios, strict=True)]


def _nearest_ones(effects: Floats, wanted: Floats, shares: Floats, most: Floats) -> Floats:
    """Least squares for `effects @ (shares * ratios) = wanted` and `ratios = 1`, within the bounds."""
    pull = effects * shares
    stiffness = pull @ effects.T + np.eye(len(wanted))
    ratios = 1 + effects.T @ np.linalg.solve(stiffness, wanted - pull.sum(axis=1))
    if (ratios >= SHALLOWEST).all() and (ratios <= most).all():
        return ratios
    from scipy.optimize import lsq_linear

    system = np.vstack([pull, np.diag(np.sqrt(shares))]), np.append(wanted, np.sqrt(shares))
    return lsq_linear(*system, bounds=(SHALLOWEST, most), method="bvls", tol=1e-14).x
