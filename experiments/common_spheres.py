"""What the experiments on spheres share: layouts of flats, and tossing them over the everyday range."""

import json
from collections.abc import Iterator, Mapping
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

import fairdice as fd
from fairdice.files import write_atomically
from fairdice.fit.sphere.response import from_poles, terms_at, to_poles
from fairdice.fit.sphere.search import MAX_NO_FACE, MISFIT, FlatSearch, parted
from fairdice.fit.voronoi.shape import Family
from fairdice.fit.voronoi.tune import cyclic_group
from fairdice.physics.everyday import EverydayRange, draw_places
from fairdice.runs.job import Batch, Job
from fairdice.runs.runner import Runner
from fairdice.shapes.builders.planed import planed, usual_radius
from fairdice.shapes.builders.spherical_design import closest_angle, crowding, design_points
from fairdice.shapes.polytope import unit_vectors
from fairdice.shapes.symmetry import symmetries

LEAST_COVER = 0.62  # of the ball by the flats; with less, too many tosses stop on the round part


def blank(poles: np.ndarray) -> fd.Die:
    (normals, angles), radius = from_poles(poles), usual_radius(len(poles))
    return planed(normals, radius * np.cos(angles), radius)


def search_from(poles: np.ndarray) -> FlatSearch:
    """It keeps the layout's symmetry, and aims at the whole range."""
    family = Family.keeping(symmetries(blank(poles)), len(poles))
    symmetric = parted(family.poles(family.to_parameters(poles)))
    search = FlatSearch(family, symmetric, terms_at(draw_places(256, seed=0)), MISFIT)
    search.most_no_face = MAX_NO_FACE
    return search


def best_layouts(faces: int, starts: int) -> list[np.ndarray]:
    """From several symmetric starts, the best poles of each kind by the response alone, the best first."""
    searches = {}
    for normals in (design_points(faces), *islice(spread_points(faces), starts)):
        angle = closest_angle(normals) / 2
        kind = round(angle, 2), round(float(((normals @ normals.T) ** 6).sum()), 1)
        if kind not in searches and faces * (1 - np.cos(angle)) / 2 > LEAST_COVER:
            searches[kind] = search = search_from(parted(to_poles(normals, np.full(faces, angle))))
            search.move()
    worst_first = sorted(searches.values(), key=FlatSearch.cost, reverse=True)
    by_classes = {search.family.orbits.max(): search for search in worst_first}
    return [search.poles for search in sorted(by_classes.values(), key=FlatSearch.cost)]


def spread_points(faces: int) -> Iterator[np.ndarray]:
    random = np.random.default_rng(faces)
    for order in cycle(order for order in (1, 2, 3, 4, 5) if faces % order <= 2):
        family = Family.keeping(cyclic_group(faces, order), faces)
        points = unit_vectors(family.poles(random.normal(size=family.basis.shape[1])))
        points[: faces % order] = [[1, 0, 0], [-1, 0, 0]][: faces % order] or np.empty((0, 3))

        def cost(parameters: np.ndarray, power: int, family: Family = family) -> tuple[float, np.ndarray]:
            value, slope = crowding(family.poles(parameters).ravel(), False, power)
            return value, slope @ family.basis

        for power in (2, 6):
            found = minimize(cost, family.to_parameters(points), (power,), "L-BFGS-B", jac=True)
            points = unit_vectors(family.poles(found.x))
        yield points


def counts_at(runner: Runner, die: fd.Die, places: np.ndarray, tosses: int, seed: int) -> np.ndarray:
    """(conditions, faces), from `tosses` in all."""
    jobs = [Job(die, *EverydayRange().at(place), seed=seed).reseeded(i) for i, place in enumerate(places)]
    tallies = runner.toss([Batch(job, max(tosses // len(jobs), 1)) for job in jobs])
    return np.array([tally.counts for tally in tallies], dtype=float)


def save_rows(path: Path, rows: Mapping[str, list]) -> None:
    """As JSON, with one line for each key."""
    lines = (f" {json.dumps(key, ensure_ascii=False)}: {json.dumps(row)}" for key, row in rows.items())
    write_atomically(path, "{\n" + ",\n".join(lines) + "\n}\n")
