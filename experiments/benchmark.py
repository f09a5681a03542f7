"""How fast is the fast engine beside pybullet, per core, and do they give the same answer?

Both run in this process, one after the other, with the same stop rule, and are timed by CPU time.
"""

import re
import time
from timeit import repeat

import numpy as np
from common import start
from numba import njit

import fairdice as fd
from fairdice.physics.conditions import TABLES, THROWS, Table, Throw
from fairdice.physics.engine import is_installed, prepare
from fairdice.physics.fast.flight import fly, path_ahead
from fairdice.physics.fast.impact import Demand, OnCorner, strike
from fairdice.physics.fast.landing import _landing
from fairdice.physics.fast.lanes import WIDTH, fma, load, store
from fairdice.physics.fast.model import Dynamics
from fairdice.physics.fast.vectors import load_vector, store_vector
from fairdice.shapes.mesh.die import mesh_die
from fairdice.shapes.surface import convex_mesh, spiral_points
from fairdice.stats.intervals import wilson

REFERENCE = fd.prism(sides=3, radius=10, length=10), Table(0.5, 0.4), Throw(40, 0.31, 41)


def rounded_box(corners: int) -> fd.Die:
    """A mesh such as a modelling program writes: flat faces, and finely faceted edges."""
    directions = spiral_points(corners)
    blocks = np.sign(directions) * [5, 6, 7]
    rims = [np.where(np.arange(3) == axis, np.sign(blocks), 0) for axis in range(3)]
    mesh = convex_mesh(np.vstack([blocks + 2 * offset for offset in (directions, *rims)]))
    return mesh_die(mesh.vertices, mesh.faces, "rounded box")


def cases(quick: bool) -> dict[str, tuple[fd.Die, Table, Throw]]:
    dice = {"d7": fd.prism(sides=5, radius=10, length=15.8)}
    if not quick:
        dice["d13"] = fd.prism(sides=11, radius=10, length=20.3)
        dice["coin"] = fd.coin(radius=10, length=11)
        dice["sphere d13"] = fd.read_die("sphere:faces=13,radius=10")
        dice["d20"] = fd.read_die("d20")
        dice["d100"] = fd.read_die("voronoi:faces=100,radius=10")
        dice["7,000-vertex mesh"] = rounded_box(7000)
    return {"reference": REFERENCE} | {
        name: (die, TABLES["hard"], THROWS["roll"]) for name, die in dice.items()
    }


def timed(engine: str, case: tuple[fd.Die, Table, Throw], seconds: float):
    """A tally, and the tosses a second."""
    tosser, count = prepare(engine, *case), 16_384 if engine == "fast" else 8
    tally = tosser.toss(0, 0, 0)
    began = time.process_time()
    while (spent := time.process_time() - began) < seconds:
        tally += tosser.toss(0, tally.tosses, count)
    return tally, tally.tosses / spent


def watched_faces(case: tuple[fd.Die, Table, Throw]) -> np.ndarray:
    """The ends or, without any, the likelier half of the faces on another seed."""
    kinds = np.array([face.kind for face in case[0].faces])
    if "end" in kinds:
        return np.flatnonzero(kinds == "end")
    return np.argsort(prepare("fast", *case).toss(1, 0, 50_000).counts)[len(kinds) // 2 :]


@njit(error_model="numpy")
def _step_but_corners(dynamics, state):
    up, velocity, spin = load_vector(state, 0), load_vector(state, 3), load_vector(state, 6)
    # As constants, so that the code holds just what runs: no rolling friction, and two midpoint passes.
    dynamics = Dynamics(*dynamics[:5], 0.0, *dynamics[6:-1], 2)
    path = path_ahead(dynamics, up, velocity, spin, load(state, 9), load(state, 10), 1)
    up, velocity, spin, height, _ = fly(dynamics, up, velocity, spin, load(state, 9), load(state, 11))
    arm = load_vector(state, 12)
    demand = Demand(height, load_vector(state, 15), load_vector(state, 15))
    velocity, spin = strike(dynamics, up, velocity, spin, arm, demand, OnCorner())
    for row, vector in enumerate((up, velocity, spin, path[1], path[2], path[3])):
        store_vector(state, 3 * row, vector)


@njit(error_model="numpy")
def _one_corner(state):
    path = load_vector(state, 0), load_vector(state, 3), load_vector(state, 6), load_vector(state, 9)
    order = load_vector(state, 15), load(state, 14)
    lands, turn = _landing(path, order, load_vector(state, 12))
    store(state, 0, lands + turn)


@njit
def _independent_fmas(state, repeats):
    a, b, c, d, e, f = load_vector(state, 0) + load_vector(state, 3)
    for _ in range(repeats):
        a, b, c, d, e, f = fma(a, a, a), fma(b, b, b), fma(c, c, c), fma(d, d, d), fma(e, e, e), fma(f, f, f)
    store(state, 0, a + b + c + d + e + f)


def arithmetic_limit(steps_a_second: float) -> list[tuple[str, str]]:
    """For the reference case: the multiplications in a step, against the most that this core can do."""
    state = np.zeros((18, WIDTH), np.float32)
    _step_but_corners(prepare("fast", *REFERENCE).dynamics, state)
    _one_corner(state)
    step, corner = (
        len(re.findall(rf"= (?:fmul|tail call) <{WIDTH} x float>", *function.inspect_llvm().values()))
        for function in (_step_but_corners, _one_corner)
    )
    _independent_fmas(state, 1)
    # The best of many short runs, since a shared core is often slowed.
    times = repeat(lambda: _independent_fmas(state, 10**7), timer=time.process_time, number=1, repeat=30)
    peak = 6 * WIDTH * 10**7 / min(times)
    products = step + len(REFERENCE[0].hull.corners) * corner
    assembly = "".join(_step_but_corners.inspect_asm().values())
    packed, scalar = (
        len(re.findall(rf"\bv?(?:fn?m\w+|mul|add|sub|div|sqrt){kind}\b", assembly)) for kind in ("ps", "ss")
    )
    return [
        ("multiplications a step", f"{products}"),
        ("multiply-adds a second, at most", f"{peak:.3g}"),
        ("steps a second, at most", f"{peak / products:.3g}"),
        ("steps a second, reached", f"{steps_a_second:.3g}"),
        ("share of the limit", f"{steps_a_second * products / peak:.0%}"),
        ("x86 arithmetic instructions in a step: vector, scalar", f"{packed}, {scalar}"),
    ]


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    seconds = {"fast": 0.02, "bullet": 0.02} if experiment.quick else {"fast": 1.0, "bullet": 3.0}
    rows, step_rates = [], []
    for name, case in cases(experiment.quick).items():
        watched = watched_faces(case)
        runs = {
            engine: timed(engine, case, limit) for engine, limit in seconds.items() if is_installed(engine)
        }
        for engine, (tally, rate) in runs.items():
            share = wilson(sum(tally.counts[face] for face in watched), tally.tosses)
            answer = f"{share.value:.4f} ± {(share.high - share.low) / 2:.4f}"
            ratio = round(rate / runs["bullet"][1]) if "bullet" in runs else None
            rows.append((name, engine, round(rate), ratio, round(tally.steps / tally.tosses), answer))
            step_rates.append(rate * tally.steps / tally.tosses)
    experiment.save_table(
        ("die", "engine", "tosses/s/core", "× pybullet", "steps a toss", "share (95%)"), rows
    )
    if not experiment.quick:
        experiment.save_table(("reference case", "value"), arithmetic_limit(step_rates[0]), "_limit")


if __name__ == "__main__":
    main()
