"""How often do the intervals of `fit` hold the member that symmetry makes fair?"""

import itertools

import numpy as np
from common import start

import fairdice as fd
from fairdice.stats.intervals import wilson


def antiprism(height):
    angles = np.arange(6) * np.pi / 3
    return np.column_stack([10 * np.cos(angles), 10 * np.sin(angles), height / 2 * (-1) ** np.arange(6)])


def rhombohedron(edge):
    """Its edges meet at 80°, and two of them are 16 mm long."""
    ways = np.linalg.cholesky(np.where(np.eye(3), 1, np.cos(np.radians(80))))
    return np.array([*itertools.product((0, 1), repeat=3)]) * [16, 16, edge] @ ways


FAMILIES = {  # the family, its bounds, and the truth
    "cuboid": (lambda y, z: fd.cuboid(16, y, z), {"y": (10, 20), "z": (14, 26)}, 16),
    "antiprism": (antiprism, {"height": (9, 18)}, 200**0.5),
    "rhombohedron": (rhombohedron, {"edge": (14, 24)}, 16),
}


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    trials, rows = 1 if experiment.quick else 100, []
    for name, (make, bounds, truth) in FAMILIES.items():
        fits = [fd.fit(make, bounds, max_bias=0.06, seed=seed, progress=False) for seed in range(trials)]
        for parameter in bounds:
            lows, highs = np.transpose([each.parameter_intervals[parameter] for each in fits])
            held = wilson(int(((lows <= truth) & (truth <= highs)).sum()), trials)
            figures = (held.value, held.low, held.high, np.median(highs - lows) / 2)
            rows.append((name, parameter, trials, *(round(float(each), 3) for each in figures)))
    experiment.save_table(("family", "parameter", "trials", "coverage", "low", "high", "half_width_mm"), rows)


if __name__ == "__main__":
    main()
