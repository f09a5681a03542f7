"""How the odds of a sphere's flats respond to their layout, under each of the everyday conditions.

A flat's log odds are taken as linear in a few *features* of the layout, with weights that are smooth in the
conditions. `python experiments/sphere_response.py` fits the weights to tosses of many spheres.

Each flat is a *pole*: its normal, times 1 + its angular radius in rad. The ball's radius is 1.
"""

import json
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

import numpy as np

from fairdice.physics.everyday import SPANS
from fairdice.shapes.builders.sphere_points import cell_shares
from fairdice.shapes.hull import Floats
from fairdice.shapes.polytope import Ints

_MAX_DEGREE = 8
FEATURES = (
    "size",
    "centre",
    "inertia",
    "cell area",
    "cell spread",
    *(f"harmonic {n + 1}" for n in range(_MAX_DEGREE)),
)
# Restitution and height have no effect that tosses could find.
TERMS = ("mean", "friction", "rolling friction", "speed", "spin", "friction²", "spin²", "friction × spin")

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(6)
_NODES, _WEIGHTS = (_NODES + 1) / 2, _WEIGHTS / 2


def to_poles(normals: Floats, angles: Floats) -> Floats:
    return normals * (1 + angles[..., None])


def from_poles(poles: Floats) -> tuple[Floats, Floats]:
    """The flats' normals, and their angular radii."""
    lengths = np.linalg.norm(poles, axis=-1)
    return poles / lengths[..., None], lengths - 1


@cache
def response_weights() -> Floats:
    """(features, terms)."""
    rows = json.loads(files(__package__).joinpath("response.json").read_text("utf-8"))
    return np.array([rows[name] for name in FEATURES])


def terms_at(places: Floats) -> Floats:
    """(conditions, terms), from places in the range's unit cube. The terms are orthonormal over it."""
    scaled = dict(zip(SPANS, (places.T - 0.5) * np.sqrt(12), strict=True))
    friction, spin = scaled["friction"], scaled["spin"]
    squares = [(each**2 - 1) * np.sqrt(5) / 2 for each in (friction, spin)]
    linear = [friction, scaled["rolling_friction"], scaled["speed"], spin]
    return np.column_stack([np.ones(len(places)), *linear, *squares, friction * spin])


def features(poles: Floats, triangles: Ints, shift: Floats) -> Floats:
    """(layouts, flats, features), each less its mean, for nearly equal layouts (layouts, flats, 3).

    `triangles` joins neighbouring flats, and `shift` is what the engraving adds to the centre of mass.
    """
    normals, angles = from_poles(poles)
    cosines = normals @ normals.mT
    by_flat = [
        np.log(angles.clip(1e-6)),
        *_mass_features(normals, angles, cosines, shift),
        *_cell_features(normals, triangles),
        *_harmonics(angles, cosines),
    ]
    stacked = np.stack(by_flat, axis=2)
    return stacked - stacked.mean(axis=1, keepdims=True)


def _mass_features(normals: Floats, angles: Floats, cosines: Floats, shift: Floats) -> list[Floats]:
    """The centre of mass and the mean of x², along each normal. Each missing cap is a stack of discs."""
    depths = 1 - np.cos(angles)[..., None]
    heights = 1 - depths * _NODES
    volumes = np.pi * (1 - heights**2) * depths * _WEIGHTS
    volumes /= 4 * np.pi / 3 - volumes.sum(axis=(1, 2), keepdims=True)
    centre = normals @ shift - _weighted_sums(cosines, (volumes * heights).sum(axis=2))
    inertia = -_weighted_sums(cosines**2, (volumes * (heights**2 - (1 - heights**2) / 4)).sum(axis=2))
    # More flats are shallower, so the same imbalance counts for more.
    return [each * np.sqrt(angles.shape[1]) for each in (centre, inertia)]


def _cell_features(normals: Floats, triangles: Ints) -> list[Floats]:
    """The logs of the area of each flat's Voronoi cell, and of how far it is from a disc."""
    shares = cell_shares(normals[:, triangles].reshape(-1, 3, 3)).reshape(len(normals), -1, 4)
    cells = (triangles.ravel() == np.arange(normals.shape[1])[:, None]) @ shares
    areas = cells[..., 0].clip(1e-6)
    return [np.log(areas), np.log((areas - (cells[..., 1:] * normals).sum(axis=2)).clip(1e-9) / areas**2)]


def _harmonics(angles: Floats, cosines: Floats) -> list[Floats]:
    """At each flat, each spherical harmonic of the hollows that the flats make in the die's height.

    A die that still rolls fast feels only these broad swells, and not each flat.
    """
    tilts = angles[..., None] * _NODES
    hollows = (1 - np.cos(angles[..., None] - tilts)) * np.sin(tilts) * angles[..., None] * _WEIGHTS
    hollows /= hollows.sum(axis=(1, 2), keepdims=True)
    degrees = zip(_legendre(cosines), _legendre(np.cos(tilts)), strict=True)
    return [_weighted_sums(between, (within * hollows).sum(axis=2)) for between, within in degrees]


def _legendre(x: Floats) -> Iterator[Floats]:
    """The polynomials from degree 1 up, by Bonnet's recursion."""
    before, now = np.ones_like(x), x
    for n in range(1, _MAX_DEGREE + 1):
        yield now
        before, now = now, ((2 * n + 1) * x * now - n * before) / (n + 1)


def _weighted_sums(by_pair: Floats, weights: Floats) -> Floats:
    return (by_pair @ weights[..., None])[..., 0]
