"""How a die's odds answer small changes in its shape and mass, learnt by tossing a few bent copies.

The logarithm of a face's odds is taken to be linear in its *features*: how much higher the centre of mass
stands, averaged over rings of tilts about that face, and the change in its inertia. Like faces share their
coefficients, so every face of every copy counts towards them, and the coefficients drift with the table.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle, islice

import numpy as np
from scipy.spatial import ConvexHull

from fairdice.physics.smoothing import smoothed
from fairdice.runs.conditions import Scenario
from fairdice.runs.job import Batch, Job
from fairdice.runs.measure import Plan
from fairdice.runs.runner import Runner
from fairdice.shapes.die import NO_FACE, Die, Flat
from fairdice.shapes.facets import Facets
from fairdice.shapes.hull import Floats, Hull, farthest, on_sphere, plane_axes, spiral_points, unit_vectors
from fairdice.shapes.polytope import intersect

DRAWS = 60  # from the posterior of the coefficients

_RINGS = np.array([0.3, 0.7, 1.1, 1.6, 2.4, 3.6, 5.4, 8])  # in halves of the angle between faces
_AROUND = on_sphere((np.arange(24) + 0.5) * np.pi / 12)  # between the mirror lines of a face
_TABLES = 12
_MAX_CLASSES = 4  # of like faces with their own coefficients
_ROUND_PLANES, _RIM_PLANES = 180, 36  # that stand in for a round hull, and for a coin's side
_ROUND_CORNERS = 1000  # of a round hull with marks, which fewer would hide among their facets
# Copies with more planes than the first are slow to prepare, and with more than the second, slow to toss.
_FEW_PLANES, _MANY_PLANES = 26, 50
_COPIES, _SLOW_COPIES = 12, 8
_TOSSES, _SLOW_TOSSES = 160_000, 60_000  # twice the first if there are few planes
_BEND = 0.15  # of the climb from a face to its edge: it moves the odds by a tenth or two
_BEYOND_LINEAR = 1.08  # built prints stray more than the bends say. This was set on the d10 and the d20.
_BEVELLED_BEND = 0.06  # more would drown the effect of the bevels' widths
_SAME_FLAT, _ON_A_FLAT = np.cos(0.04), np.cos(0.14)  # before a die is bent, and after
_MARK_TOSSES, _SLOW_MARK_TOSSES = 400_000, 80_000
_MARK_EFFORT = (10, 20, 30, 45), (1, 2, 0.5, 0.2)  # by the number of faces
_MARK_DOUBT = 0.2  # of the logarithm of their effect, as a slicer puts its seams elsewhere than we do
_TOSSES_A_FACE = 12_000
_RIDGES = np.geomspace(1e-6, 1, 25)


@dataclass(frozen=True, eq=False)
class Probes:
    """The tilts at which a die's height is read."""

    die: Die

    @cached_property
    def _nearest(self) -> Floats:
        normals = self.die.normals
        return normals[(normals @ normals.T - 3 * np.eye(len(normals))).argmax(axis=1)]

    @cached_property
    def directions(self) -> Floats:
        """(faces × rings × around, 3), towards the table."""
        normals = self.die.normals
        half = np.median(np.arccos((normals * self._nearest).sum(axis=1).clip(-1, 0.9999))) / 2
        rings = (half * _RINGS[half * _RINGS < np.pi])[:, None, None]
        spare = plane_axes(normals)[:, 0]
        first = unit_vectors(np.cross(normals, self._nearest + 1e-9 * spare))
        level = _AROUND[:, :2] @ np.stack([first, np.cross(normals, first)], axis=1)
        return (np.cos(rings) * normals[:, None, None] + np.sin(rings) * level[:, None]).reshape(-1, 3)

    @cached_property
    def heights(self) -> Floats:
        return self.die.hull.reach(self.directions, self.die.mass.centre)

    @cached_property
    def climb(self) -> float:
        """About how far the centre of mass rises from a face to its lowest edge: mm."""
        die = self.die
        rests = die.hull.reach(die.normals, die.mass.centre)
        ways = unit_vectors(die.normals + np.linspace(0, 1, 8)[:, None, None] * (self._nearest + 1e-6))
        passes = die.hull.reach(ways.reshape(-1, 3), die.mass.centre).reshape(8, -1).max(axis=0)
        return float(np.clip(np.median(passes - rests), 0.002 * rests.min(), 0.2 * rests.min()))

    @cached_property
    def _weights(self) -> Floats:
        """(faces, rings, around, 2): evenly round a ring, and by how low the die lies there."""
        heights = self.heights.reshape(len(self.die.faces), -1, len(_AROUND))
        low = np.exp((heights.min(axis=2, keepdims=True) - heights) / self.climb)
        weights = np.stack([np.ones_like(low), low], axis=3)
        return weights / weights.sum(axis=2, keepdims=True) / self.climb

    def features(self, rises: Floats, spreads: Floats | None = None) -> Floats:
        """(n, faces, features), from changes in `heights` (n, directions) and in `Mass.spread` (n, 3, 3)."""
        normals, weights = self.die.normals, self._weights
        rings = np.moveaxis(rises.reshape(-1, *weights.shape[:3]), 0, 2) @ weights
        rings = np.moveaxis(rings, 2, 0).reshape(len(rises), len(normals), -1)
        spreads = np.zeros((len(rises), 3, 3)) if spreads is None else spreads
        along = ((normals @ spreads) * normals).sum(axis=2) / self.die.mass.spread.trace()
        return np.dstack([rings, 10 * along])


@dataclass(frozen=True, eq=False)
class Response:
    probes: Probes
    groups: Floats  # (faces, groups): each face's part in each set of coefficients
    drifts: Floats  # (scenarios, terms)
    coefficients: Floats  # (draws, terms, groups, features): the likeliest, and then draws from the posterior
    misfit: float  # what the features leave unexplained, over what they explain: root mean squares
    counts: Floats  # (faces,), of all the copies together

    def logs(self, features: Floats, draw: int = 0) -> Floats:
        """The change in each face's log odds (n, faces). Row k is for scenario k, round and round."""
        own = np.einsum("fg,tgj->fjt", self.groups, self.coefficients[draw])
        parts = (features.swapaxes(0, 1) @ own).swapaxes(0, 1)
        return (parts @ self.drifts[np.arange(len(features)) % len(self.drifts), :, None])[..., 0]


def response_of(
    runner: Runner,
    plan: Plan,
    die: Die,
    classes: list[list[int]],
    scenarios: Sequence[Scenario],
    bevel: float = 0,
) -> Response:
    """`classes` are the faces that the hull's symmetry makes alike. `bevel` is that of `Pose`."""
    probes, random, normals = Probes(die), np.random.default_rng(plan.seed), planes_of(die)
    copies = _SLOW_COPIES if len(normals) > _FEW_PLANES else _COPIES
    tosses = _slow(die, _SLOW_TOSSES) if die.hull.arcs or len(normals) > _MANY_PLANES else _TOSSES
    tosses *= 1 + (len(normals) <= _FEW_PLANES)
    tried = plan.conditions.fixed(_TABLES, plan.seed).scenarios(die, 1, 0)
    dice = [_bent(probes, normals, bevel, random) for _ in range(copies)]
    # Preparing a die for a table can cost as much as tossing it, so many copies take turns at the tables.
    turns = 1 + (copies > _SLOW_COPIES and len(tried) > 1 and not bevel)
    which = np.arange(0, copies, turns)[:, None] + np.arange(len(tried)) % turns
    order = np.argsort(which, axis=None, kind="stable")
    counts = _toss(runner, plan, [(dice[which.flat[at]], tried[at % len(tried)]) for at in order], tosses)
    counts = counts[order.argsort()].reshape(*which.shape, -1)
    heights = np.array([own.hull.reach(probes.directions, own.mass.centre) for own in dice])
    features = probes.features(heights, np.array([own.mass.spread for own in dice]))[which]
    groups, drifts = _groups(die, classes), _drifts([*tried, *scenarios])
    terms = np.einsum("ct,fg,dcfj->dcftgj", drifts[: len(tried)], groups, features - features.mean(axis=0))
    fitted, misfit = _fit(terms.reshape(*counts.shape, -1), counts, random)
    coefficients = fitted.reshape(-1, *terms.shape[3:]) * _BEYOND_LINEAR
    return Response(probes, groups, drifts[len(tried) :], coefficients, misfit, counts.sum(axis=(0, 1)))


def marks_effects(
    runner: Runner,
    plan: Plan,
    response: Response,
    solid: Floats,
    marks: list[Floats],
    classes: list[list[int]],
    kinds: Floats | None = None,
) -> Floats:
    """The change in each face's log odds (draws, prints, faces), when each print's `marks` are added.

    A mark that stands above a face makes the die land askew, which matters far more than its height, and
    most on a table that grips. So the hull of the `solid`'s points is tossed with each print's marks, on a
    table of its own. The draws after the first are as plausible, for the tosses and the sample of prints.
    Faces with the same number in `kinds` are known to be marked alike.
    """
    probes, die = response.probes, response.probes.die
    random, solid = np.random.default_rng(plan.seed), _corners_of(solid)
    # More faces need more tosses, until their other errors dwarf the marks.
    tosses = int(_MARK_TOSSES * np.interp(len(die.faces), *_MARK_EFFORT))
    # A hull with fewer corners is quicker to toss. Those that matter are lowest as it tilts about a face.
    tilts = probes.directions.reshape(len(die.faces), -1, len(_AROUND), 3)[:, 0, ::3].reshape(-1, 3)
    tilts, kept = np.vstack([tilts, die.normals]), solid
    if die.hull.arcs or len(solid) > _ROUND_PLANES:
        # It is thinned together with its marks: a rim that was finer than the others would change the odds.
        tilts, tosses = np.vstack([tilts, spiral_points(_ROUND_CORNERS)]), _slow(die, _SLOW_MARK_TOSSES)
        marks, kept = [np.vstack([solid, own]) for own in marks], solid[:0]
        solid = solid[farthest(solid, tilts)]
    unmarked = with_hull(die, solid)
    marked = [with_hull(die, np.vstack([kept, own[farthest(own, tilts)]])) for own in marks]
    tables = list(
        islice(cycle(plan.conditions.fixed(len(marks), plan.seed).scenarios(die, 1, 0)), len(marks))
    )
    counts = _toss(runner, plan, list(zip(marked, tables, strict=True)), tosses) + 0.5
    plain, noise = np.ones_like(counts), 1 / counts
    if len(classes) > 1:
        plain = _toss(runner, plan.reseeded("plain"), [(unmarked, each) for each in tables], tosses) + 0.5
        for faces in classes:
            plain[:, faces] = plain[:, faces].mean(axis=1, keepdims=True)
            noise[:, faces] += 1 / plain[:, faces] / len(faces)
    heights = np.array([own.hull.reach(probes.directions, die.mass.centre) for own in (unmarked, *marked)])
    by_height = response.logs(probes.features(heights[1:] - heights[0]))
    beyond = np.log(counts / plain) - by_height
    if len(classes) == 1:  # it was compared with a die that has no bevels, and no allowance for its printer
        beyond -= response.logs(probes.features(heights[:1] - probes.heights))
    beyond -= np.average(beyond, axis=1, weights=counts, keepdims=True)
    # Each draw takes a sample of the prints. What they share is known far better than how they differ.
    picks = np.vstack([range(len(marks)), random.integers(len(marks), size=(DRAWS, len(marks)))])
    alike = np.eye(len(die.faces)) if kinds is None else kinds[:, None] == kinds
    beyond = beyond @ alike / alike.sum(axis=0)
    shared, free = beyond.mean(axis=0), len(np.unique(alike, axis=0)) - 1
    own = (beyond - shared) * np.sqrt(len(marks) / (len(marks) - 1))
    real = _real_share((own**2 / noise).sum(axis=1)[picks].sum(axis=1), free * len(marks))
    shared *= _real_share((shared**2 / noise.mean(axis=0)).sum() * len(marks), free)
    doubts = np.append(1, random.lognormal(0, _MARK_DOUBT, DRAWS))
    return (by_height[picks] + shared + own[picks] * real[:, None, None]) * doubts[:, None, None]


def _real_share(squares: Floats, by_chance: int) -> Floats:
    """By how much to shrink effects to take their counting noise out. `squares` is their chi-squared."""
    real = 1 - by_chance / (squares + 1e-9)
    doubt = 1.35 * np.sqrt(2 / by_chance) * (1 - real)
    return np.sqrt((real + np.hypot(real, doubt)) / 2).clip(max=1)  # its median, as it is above 0


def _slow(die: Die, most: int) -> int:
    """The tosses for a die that is slow to toss. With few faces, fewer are as sharp."""
    return min(most, _TOSSES_A_FACE * len(die.faces))


def _toss(runner: Runner, plan: Plan, trials: list[tuple[Die, Scenario]], tosses: int) -> Floats:
    """Counts (trials, faces)."""
    jobs = [Job(die, each.table, each.throw, "fast", plan.seed) for die, each in trials]
    batches = [Batch(job.reseeded(index), tosses // len(jobs)) for index, job in enumerate(jobs)]
    return np.array([tally.counts for tally in runner.toss(batches, "Trying misprints")])


def planes_of(die: Die) -> Floats:
    """The normals of a polytope that tosses as the die does."""
    faces = np.array([flat.normal for flat in die.flats if flat.face != NO_FACE])
    if die.sectors:
        return np.vstack([faces, on_sphere(np.arange(_RIM_PLANES) * 2 * np.pi / _RIM_PLANES)])
    if not die.hull.arcs:
        facets = ConvexHull(die.hull.corners).equations[:, :3]
        facets = facets[np.unique(facets.round(3) + 0.0, axis=0, return_index=True)[1]]
        if len(facets) < _ROUND_PLANES + len(faces):
            return facets
    # On a ball, none touches a flat's rim, which must be free to slide as the flat moves.
    cuts = smoothed(die).hull.ball_cuts
    nears = (cuts[:, :3], cuts[:, 3] / smoothed(die).hull.ball_radius) if len(cuts) else (faces, _SAME_FLAT)

    def between(count: int) -> Floats:
        points = spiral_points(count)
        return points[(points @ nears[0].T < nears[1]).all(axis=1)]

    return np.vstack([faces, between(_ROUND_PLANES**2 // max(len(between(_ROUND_PLANES)), 9))])


def _bent(probes: Probes, normals: Floats, bevel: float, random: np.random.Generator) -> Die:
    """For tossing only: with each kind of change that a print can have, made large enough to measure."""
    die, mass, rounding = probes.die, probes.die.mass, probes.die.hull.rounding
    size, radius = (_BEVELLED_BEND if bevel else _BEND) * probes.climb, np.sqrt(mass.spread.trace())
    own = np.array([flat.normal for flat in die.flats])
    nearest = own[farthest(own, normals)]
    is_flat = (nearest * normals).sum(axis=1) > _SAME_FLAT
    waves = random.normal(0, np.sqrt(len(die.faces)) / 2, (3, 20))
    moves = np.cos(normals @ waves + random.uniform(0, 2 * np.pi, 20)) @ random.normal(0, 0.1, 20)
    moves += (normals @ random.normal(0, 0.5, (3, 3)) * normals).sum(axis=1)  # a stretch
    moves += normals @ random.normal(0, 0.7, 3) + random.normal(0, 0.5, len(normals)) * is_flat
    tilts = random.normal(0, 0.7, normals.shape) * is_flat[:, None] * size / radius
    offsets = die.hull.reach(normals, mass.centre) - rounding + size * moves
    core = intersect(unit_vectors(normals + tilts), offsets.clip(size))
    strain = np.eye(3) + random.normal(0, 0.03, (3, 3))
    spread = strain @ mass.spread @ strain.T
    mass = replace(mass, centre=np.zeros(3), inertia=spread.trace() * np.eye(3) - spread)
    corners = core.corners
    if bevel:  # a printer changes their widths, too
        faces = map(core.outline, range(len(normals)))
        corners = np.vstack(
            [own + bevel * random.uniform(0.3, 1.7) * (own.mean(axis=0) - own) for own in faces]
        )
    return with_hull(replace(die, mass=mass), corners, rounding)


def with_hull(die: Die, points: Floats, rounding: float = 0) -> Die:
    """For tossing only: the die with the hull of these points, which is nearly its own."""
    corners, centre = _corners_of(points), die.mass.centre
    facets, own = Facets.of(corners, centre), np.array([flat.normal for flat in die.flats])
    normals, outlines = facets.normals[facets.stable], facets.triangles[facets.stable] + centre
    nearest = own[farthest(own, normals)]
    faces = die.face_under(np.where((nearest * normals).sum(axis=1)[:, None] > _ON_A_FLAT, nearest, normals))
    flats = tuple(
        Flat(n, o + rounding * n, f) for n, o, f in zip(normals, outlines, faces, strict=True) if f != NO_FACE
    )
    return replace(die, shape="bent", hull=Hull(corners, rounding=rounding), flats=flats, sectors=())


def _corners_of(points: Floats) -> Floats:
    """Without those that stand out by under a micron, which would only slow the tosses."""
    return points[ConvexHull(points, qhull_options="W0.001 Q12").vertices]


def _groups(die: Die, like: list[list[int]]) -> Floats:
    """All faces share one set of coefficients, and each kind of face adds its own."""
    classes = [np.isin(range(len(die.faces)), faces) for faces in like]
    if len(classes) > _MAX_CLASSES:
        kinds = np.array([face.kind for face in die.faces])
        classes = [kinds == kind for kind in np.unique(kinds)]
    return np.column_stack([np.ones(len(die.faces)), *(classes if len(classes) > 1 else [])])


def _drifts(scenarios: Sequence[Scenario]) -> Floats:
    """1, and the tables' settings about their mean. These are scaled down, as they matter less."""
    tables = [scenario.table for scenario in scenarios]
    settings = np.log(np.array([[t.restitution, t.friction, t.rolling_friction] for t in tables]) + 1e-3)
    scaled = (settings - settings.mean(axis=0)) / (settings.std(axis=0) + 1e-6)
    return np.column_stack([np.ones(len(tables)), scaled / 3])


def _fit(terms: Floats, counts: Floats, random: np.random.Generator) -> tuple[Floats, float]:
    """Ridge regression of counts (copies, tables, faces) about their mean over the copies."""
    shares = (counts.sum(axis=0) + 0.5) / (counts.sum(axis=0) + 0.5).sum(axis=1, keepdims=True)
    expected = shares * counts.sum(axis=2, keepdims=True) + 1e-9
    terms = terms - (terms * shares[..., None]).sum(axis=2, keepdims=True)  # shares sum to 1
    design = (terms * np.sqrt(expected)[..., None]).reshape(counts.size, -1)
    seen = ((counts - expected) / np.sqrt(expected)).ravel()  # with unit noise
    strengths, axes = np.linalg.eigh(design.T @ design)
    strengths, along = strengths.clip(0), seen @ design @ axes
    freedom = max((len(counts) - 1) * counts.shape[1] * (counts.shape[2] - 1), 1)
    ridges = (strengths.max() + 1) * _RIDGES[:, None]
    noises = ((seen @ seen - (along**2 / (strengths + ridges)).sum(axis=1)) / freedom).clip(1)
    best = (freedom * np.log(noises) + np.log1p(strengths / ridges).sum(axis=1)).argmin()
    precision, noise = strengths + ridges[best], noises[best]
    doubts = random.standard_normal((DRAWS, len(along))) * np.sqrt(noise / precision)
    fitted = (along / precision + np.vstack([np.zeros(len(along)), doubts])) @ axes.T
    return fitted, float(np.sqrt(freedom * (noise - 1) / (((design @ fitted[0]) ** 2).sum() + freedom)))
