"""A sweep's points, the curves that they lie on, and where each curve is fair."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import permutations
from typing import Any

import numpy as np

from fairdice.closed_forms import predict
from fairdice.physics.engine import physics_version
from fairdice.runs.conditions import like_faces
from fairdice.runs.measure import Measurement, Plan
from fairdice.shapes.die import Die
from fairdice.stats.intervals import Estimate, wilson, z_score
from fairdice.stats.observed import Observed
from fairdice.tasks.sweep.grid import is_length, parameter

_STEPS = 50_000  # over a curve, at which a crossing's interval may end
_SAME_SHAPE = 0.01  # a real die is on a curve if its other lengths are within this share of the curve's

_predicted = lru_cache(maxsize=16)(predict)  # neighbouring points often share their die


@dataclass(frozen=True, eq=False)
class Point:
    """One combination of the varied values, and how its tosses ended."""

    values: Mapping[str, Any]
    plan: Plan
    found: Measurement
    physics: int  # the version that made the tosses

    @property
    def die(self) -> Die:
        return self.found.die

    @property
    def is_outdated(self) -> bool:
        return self.physics != physics_version(self.die)

    @cached_property
    def models(self) -> dict[str, list[float]]:
        """Each closed form's probability for each face."""
        return _predicted(self.die)

    @cached_property
    def worst_bias(self) -> Estimate | None:
        return self.found.worst if self.found.tally.settled else None

    def share(self, faces: Sequence[int], among: Sequence[int] | None = None) -> Estimate:
        """Of all tosses, or of those on these faces. Over a range of tables, it allows for their sampling."""
        each = [(t.on(faces), t.tosses if among is None else t.on(among)) for t in self.found.tallies]
        counts, totals = np.array(each).T
        pooled = wilson(int(counts.sum()), int(totals.sum()))
        if len(each) == 1 or not totals.any():
            return pooled
        half = z_score() * float(np.linalg.norm(counts - pooled.value * totals) / totals.sum())
        low, high = max(pooled.value - half, 0), min(pooled.value + half, 1)
        return Estimate(pooled.value, min(pooled.low, low), max(pooled.high, high))


@dataclass(frozen=True, eq=False)
class Curve:
    """The points that differ only in one name's value, in its order."""

    along: str
    others: Mapping[str, Any]
    points: Sequence[Point]
    measured: Sequence[Observed] = ()  # any real dice; those of its shape lie on it

    @property
    def x(self) -> list[Any]:
        return [point.values[self.along] for point in self.points]

    @cached_property
    def kinds(self) -> tuple[list[int], list[int], float] | None:
        """Only if a length can make it fair, as its results are of just two kinds.

        The first kind's faces, both kinds' faces, and the first's fair share.
        """
        die, labels = self.points[0].die, {point.die.labels for point in self.points}
        if not is_length(self.along) or len(self.points) < 2 or len(labels) > 1:
            return None
        counted = [face for face, label in enumerate(die.labels) if label in die.target]
        groups = [list(die.ends), [face for face in counted if face not in die.ends]]
        if not die.ends:
            groups = like_faces([point.found.scenarios[0] for point in (self.points[0], self.points[-1])])
        groups = [own for faces in groups if (own := [face for face in faces if face in counted])]
        shares = [fair_share(die, faces) for faces in groups]
        return (groups[0], counted, shares[0]) if len(groups) == 2 and sum(shares) > 0 else None

    @cached_property
    def crossing(self) -> Estimate | None:
        """The length at which the simulated die is fair, if it is surely within the range."""
        if not self.kinds:
            return None
        faces, counted, fair = self.kinds
        return crossing(self.x, [point.share(faces, counted) for point in self.points], fair)

    @cached_property
    def real(self) -> dict[float, tuple[int, int]]:
        """At each length, rising: how many real tosses rested on an end, and of how many."""
        real, factor = dict[float, tuple[int, int]](), 2 if self.along == "diameter" else 1
        for seen in self.measured:
            if lies_along(seen, self.points[0].die, self.along):
                ends, tosses = real.get(x := seen.die.parameters[parameter(self.along)] * factor, (0, 0))
                real[x] = ends + seen.counts[0], tosses + seen.tosses
        return dict(sorted(real.items()))

    @cached_property
    def real_crossing(self) -> Estimate | None:
        shares = [wilson(*counts) for counts in self.real.values()]
        return crossing(list(self.real), shares, self.kinds[2]) if self.kinds else None


def curves(points: Sequence[Point], along: str, measured: Sequence[Observed] = ()) -> list[Curve]:
    found = defaultdict(list)
    for point in points:
        found[tuple((name, value) for name, value in point.values.items() if name != along)].append(point)
    for own in found.values():
        own.sort(key=lambda point: 0 if isinstance(point.values[along], str) else point.values[along])
    return [Curve(along, dict(others), own, measured) for others, own in found.items()]


def fair_share(die: Die, faces: Sequence[int]) -> float:
    """Of the tosses that count, for faces that come up alike. NaN if no share makes them fair."""
    labels = Counter(die.labels[face] for face in faces)
    each = {die.target.get(label, 0) / count for label, count in labels.items()}
    is_own = all(die.labels.count(label) == count for label, count in labels.items())
    share = float(len(faces) * min(each))
    return share if is_own and len(each) == 1 and 0 < share < 1 else math.nan


def differing(curves: Sequence[Curve]) -> list[str]:
    """The names whose values tell them apart."""
    return [name for name in curves[0].others if len({curve.others[name] for curve in curves}) > 1]


def lies_along(seen: Observed, die: Die, along: str) -> bool:
    """Whether a real prism or coin is this one, but for the length that is varied."""
    held = {"radius", "length"} - {parameter(along)}
    alike = seen.by_ends and seen.die.shape == die.shape and len(seen.die.faces) == len(die.faces)
    return alike and all(abs(seen.die.parameters[n] / die.parameters[n] - 1) < _SAME_SHAPE for n in held)


def crossing(x: Sequence[float], shares: Sequence[Estimate], fair: float) -> Estimate | None:
    """Where the shares pass `fair`, if the first and the last lie surely on its two sides.

    The interval is where the band of their 95% intervals holds it, in log odds. Between two points the band
    bulges by twice what either misses the line through its own neighbours by: curves have kinks, as a
    square prism's has at the cube.
    """
    if len(x) < 2 or not any(a.high < fair < b.low for a, b in permutations([shares[0], shares[-1]])):
        return None
    from scipy.interpolate import PchipInterpolator
    from scipy.special import logit

    at, bounds = np.array(x, float), np.array([[share.low, share.high] for share in shares]).T
    low, high = logit(bounds.clip(1e-9, 1 - 1e-9)) - logit(fair)
    y, gaps = (low + high) / 2, np.diff(at)
    misses = np.abs(y[1:-1] - (y[:-2] * gaps[1:] + y[2:] * gaps[:-1]) / (gaps[1:] + gaps[:-1]))
    misses = np.pad(misses, 1) if len(misses) else np.abs(y)
    parts = np.linspace(0, 1, 2 + _STEPS // len(x))
    grid = (at[:-1, None] + np.outer(gaps, parts)).ravel()
    bulge = np.outer(2 * np.maximum(misses[:-1], misses[1:]), 4 * parts * (1 - parts)).ravel()
    above, below = np.interp(grid, at, low) > bulge, np.interp(grid, at, high) < -bulge
    before, after = (above, below) if y[0] > 0 else (below, above)
    least, most = grid[before.argmin() - 1], grid[len(grid) - after[::-1].argmin()]
    # Noise may give several roots. This is the only one, were the points put in order.
    curve = PchipInterpolator(at, y)(np.linspace(least, most, 1000))
    return Estimate(float(least + (most - least) * np.mean(curve * y[0] > 0)), float(least), float(most))
