"""The dice that have some measured widths, and how they roll."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations_with_replacement

import numpy as np

from fairdice.errors import InputError
from fairdice.printing.printers import Range
from fairdice.readers.widths import sharing_a_width
from fairdice.runs.job import Batch, Job
from fairdice.runs.measure import Plan, measure
from fairdice.runs.response import Probes, planes_of
from fairdice.runs.runner import Runner
from fairdice.shapes.die import Die, Flat, Mass
from fairdice.shapes.hull import Floats, Hull
from fairdice.shapes.mass import polytope_mass
from fairdice.shapes.polytope import Ints, Polytope, intersect, unit_vectors
from fairdice.shapes.size import widths_of
from fairdice.shapes.surface import polytope_mesh

CALIPERS_MM = 0.02  # their error, as a deviation: assumed
COPIES = 32  # of the die, each on its own table

_SLOW_COPIES = 8  # of a round one
_STRAIN, _FACE_MM = 0.01, 0.05  # assumed deviations, which share the widths between a stretch and the faces
# What widths cannot show, as an error of each face: this much gives the worst face of Fickett's typical shop
# d20. Beyond it, two opposite faces are taken to be as far out of place together as they are apart.
_UNSEEN_MM = 0.06
_DRAWS = 4000
_PRODUCTS = [np.outer(a, b) + np.outer(b, a) for a, b in combinations_with_replacement(np.eye(3), 2)]
_STRAINS = np.array([each / np.linalg.norm(each) for each in _PRODUCTS])


@dataclass(frozen=True, eq=False)
class Bendable:
    """A die as a polytope that can be stretched, and have each face moved. `moves` are in deviations."""

    die: Die

    def fitted(self, widths: Floats, rounding: float) -> Die:
        """The likeliest die that has these widths, with edges of this radius. Millimetres."""
        moves = np.zeros(self._slopes.shape[1])
        scale = float(np.mean(widths / self._widths(moves, 1, rounding)))
        slopes = self._slopes * scale
        gain = slopes.T @ np.linalg.inv(slopes @ slopes.T + CALIPERS_MM**2 * np.eye(len(widths)))
        for _ in range(3):  # the widths are nearly linear in the moves
            moves = gain @ (widths - self._widths(moves, scale, rounding) + slopes @ moves)
        return self.bent(moves, scale, rounding)

    def bent(self, moves: Floats, scale: float, rounding: float) -> Die:
        """The change in the polytope's mass is added to the die's own, which has its engraving and infill."""
        core, own = self._core(moves, scale, rounding), self.die.mass
        new, old = polytope_mass(core, rounding), self._plain_mass
        mass = replace(
            own,
            volume=own.volume * new.volume / old.volume,
            centre=new.centre - scale * old.centre,
            inertia=new.inertia + scale**2 * (own.inertia - old.inertia),
        )
        flats = tuple(
            Flat(core.normals[at], core.outline(at) + rounding * core.normals[at], self._faces[at])
            for at in np.flatnonzero(core.holds(mass.centre)).tolist()
        )
        hull, mesh = Hull(core.corners, rounding=rounding), partial(polytope_mesh, core, rounding)
        return replace(self.die, shape="bent", hull=hull, mass=mass, flats=flats, sectors=(), build_mesh=mesh)

    @cached_property
    def _planes(self) -> tuple[Floats, Floats]:
        normals = planes_of(self.die)
        return normals, self.die.hull.reach(normals, self.die.mass.centre)

    @cached_property
    def _faces(self) -> Ints:
        return self.die.face_under(self._planes[0])

    @cached_property
    def _plain_mass(self) -> Mass:
        (normals, offsets), rounding = self._planes, self.die.hull.rounding
        return polytope_mass(intersect(normals, offsets - rounding), rounding)

    @cached_property
    def _slopes(self) -> Floats:
        """(faces, moves)."""
        steps = np.eye(len(_STRAINS) + len(self.die.faces))
        return np.column_stack([self._widths(step, 1, 0) - self._widths(-step, 1, 0) for step in steps]) / 2

    def _core(self, moves: Floats, scale: float, rounding: float) -> Polytope:
        (normals, offsets), (strains, shifts) = self._planes, np.split(moves, [len(_STRAINS)])
        turned = normals @ _unstretched(strains)
        offsets = (offsets + _FACE_MM * np.append(shifts, 0)[self._faces]) / np.linalg.norm(turned, axis=1)
        return intersect(unit_vectors(turned), scale * offsets - rounding)

    def _widths(self, moves: Floats, scale: float, rounding: float) -> Floats:
        normals = unit_vectors(self.die.normals @ _unstretched(moves[: len(_STRAINS)]))
        return np.ptp(self._core(moves, scale, rounding).corners @ normals.T, axis=0) + 2 * rounding


@dataclass(frozen=True, eq=False)
class Odds:
    """Each face's share of the tosses that ended on a face."""

    shares: Floats
    tosses: int  # that ended on a face
    seen: Floats  # (draws, faces): as plausible, for the tables, the calipers, the edges and the tosses
    unseen: float  # the deviation of each face's log odds that widths cannot show

    @cached_property
    def draws(self) -> Floats:
        """(draws, faces), for all of that."""
        odds = self.seen * np.random.default_rng(0).lognormal(0, self.unseen, self.seen.shape)
        return odds / odds.sum(axis=1, keepdims=True)


def odds_of(
    runner: Runner, plan: Plan, die: Die, widths: Floats, edges: Range, shuffle: bool, tosses: int
) -> Odds:
    """Of copies that differ in their table, the calipers' errors and the radius of their `edges`.

    If `shuffle`, only the pairs of opposite numbers are known, and each copy arranges them anew.
    """
    random, model, pairs = np.random.default_rng(plan.seed), Bendable(die), sharing_a_width(die)
    copies, count = _SLOW_COPIES if die.hull.arcs else COPIES, len(widths)
    plan = replace(plan, conditions=plan.conditions.fixed(copies, plan.seed))
    errors, orders = np.zeros((copies, count)), np.tile(np.arange(count), (copies, 1))
    for faces in pairs:
        errors[:, faces] = random.normal(0, CALIPERS_MM, (copies, 1))
    errors -= errors.mean(axis=0)
    scenarios, batches = plan.conditions.scenarios(die, copies, plan.seed), []
    for copy, rounding in enumerate(np.linspace(*edges, copies)):
        if shuffle:
            orders[copy, np.array(pairs)] = random.permutation(pairs)
        own, each = (
            model.fitted((widths + errors[copy])[orders[copy]], rounding),
            scenarios[copy % len(scenarios)],
        )
        job = Job(own, each.table, each.throw, "fast", plan.seed)
        batches.append(Batch(job.reseeded("copy", copy), tosses // copies))
    counts = np.array([tally.counts for tally in runner.toss(batches, "Tossing")])
    counts = np.take_along_axis(counts, orders.argsort(axis=1), axis=1)
    if not counts.sum(axis=1).all():
        raise InputError("No toss ended on a face. Use a table with more friction and less restitution.")
    totals = counts.sum(axis=0) + 0.5
    logs = _departures(counts)[random.integers(copies, size=_DRAWS)]
    noise = 1 / totals
    if die.hull.arcs or die.is_mesh:  # the polytope only stands in for it, and so gives only the change
        plain = model.bent(np.zeros(len(_STRAINS) + count), 1, die.hull.rounding)
        measured = measure(runner, [(die, plan, tosses), (plain, plan, tosses)])
        true, stood = np.array([each.tally.counts for each in measured]) + 0.5
        totals, noise = totals * true / stood, noise + 1 / true + 1 / stood
    seen = totals * np.exp(logs + random.normal(0, noise**0.5, logs.shape))
    unseen = np.hypot(_UNSEEN_MM, excess(die, widths).std() / 2**0.5) / Probes(die).climb
    return Odds(totals / totals.sum(), int(counts.sum()), seen / seen.sum(axis=1, keepdims=True), unseen)


def excess(die: Die, widths: Floats) -> Floats:
    """Of each face's width over the exact die's, at their mean scale."""
    return widths - widths_of(die) * np.mean(widths / widths_of(die))


def _departures(counts: Ints) -> Floats:
    """Of each copy's odds from the mean, as shares of it, with the counting noise taken out."""
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0) + 0.5) / counts.sum()
    departures, noise = counts / expected - 1, np.mean((1 - 1 / counts.shape[1]) / expected)
    return departures * np.sqrt(max(1 - noise / (departures.var() + 1e-12), 0))


def _unstretched(strains: Floats) -> Floats:
    return np.linalg.inv(np.eye(3) + _STRAIN * np.tensordot(strains, _STRAINS, 1)).astype(float)
