"""Do a die's odds change smoothly as its corners move, and by as much as on a springy table?

Each corner is moved by a Gaussian amount along each axis, and the hull is tossed as a mesh. The move of
0.001 mm is too small to count, so it is also given as a tenth of that of 0.01 mm in the same directions.
"""

import numpy as np
from common import start
from common_small_steps import apply, at_most, cross, dot, plus, row, times
from numba import njit

import fairdice as fd
from fairdice.physics.body import CONTACT_TIME
from fairdice.physics.conditions import TABLES, THROWS
from fairdice.physics.fast.tosser import FastTosser
from fairdice.physics.starts import HEIGHT, SPIN, UP, VELOCITY, in_body, vectors
from fairdice.shapes.hull import hull_triangles
from fairdice.shapes.mesh.die import mesh_die
from fairdice.stats.intervals import z_score

HEADER = ("die", "table", "move_at_0.001_mm", "tenth_of_move_at_0.01_mm", "noise_of_largest_move")
DICE = (
    *(f"d{faces}" for faces in (4, 6, 8, 10, 12, 20, 3, 5, 7, 13, 16, 24, 30, 60)),
    "prism:sides=5,radius=10,length=15.8",
)
ROUND_DICE = ("d2", "sphere:faces=7,radius=10", "d6:round=2")
GRIPPING = fd.Table(0.35, 0.6), fd.Throw(40, 0.3, 40)


def bent(die: fd.Die, deviation_mm: float) -> fd.Die:
    corners = die.hull.corners + deviation_mm * np.random.default_rng(0).normal(size=die.hull.corners.shape)
    mesh = mesh_die(corners, hull_triangles(corners))
    return mesh.relabelled([str(face) for face in (mesh.normals @ die.normals.T).argmax(axis=1)])


def moves(die: fd.Die, counts: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Of each face's share, relative, in the order of the unbent die."""
    return counts[np.argsort([int(label) for label in die.labels])] / counts.sum() / usual - 1


@njit(error_model="numpy")
def toss_on_springs(starts, corners, moments, traps, bounce, friction):
    """Each corner sinks into a spring that gives back `bounce` squared of its work. Counts for each trap."""
    stiffness, small = 0.4 * (np.pi / CONTACT_TIME) ** 2, CONTACT_TIME / 14  # 0.4: the mass at a corner
    a, b, c = moments
    inertia = (a, 0.0, 0.0), (0.0, b, 0.0), (0.0, 0.0, c)
    yielding = (1 / a, 0.0, 0.0), (0.0, 1 / b, 0.0), (0.0, 0.0, 1 / c)
    counts = np.zeros(len(traps))
    for n in range(len(starts)):
        up, velocity, spin, height = row(starts, n), row(starts, n, 3), row(starts, n, 6), starts[n, 9]
        for _ in range(300_000):
            push, twist, lowest = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0), 9.0
            for k in range(len(corners)):
                gap = height + dot(up, row(corners, k))
                lowest = min(lowest, gap)
                if gap < 0:
                    motion = plus(velocity, 1, cross(spin, row(corners, k)))
                    rising = dot(motion, up) / (abs(dot(motion, up)) + 0.005)
                    load = -gap * stiffness * small * (1 + bounce**2 - (1 - bounce**2) * rising) / 2
                    rub = at_most(friction * load, times(-0.12, plus(motion, -dot(motion, up), up)))
                    impulse = plus(rub, load, up)
                    push, twist = plus(push, 1, impulse), plus(twist, 1, cross(row(corners, k), impulse))
            velocity, spin = plus(velocity, 1, push), plus(spin, 1, apply(yielding, twist))
            rate = np.sqrt(dot(spin, spin))
            step = max(small, min(lowest / (abs(dot(up, velocity)) + rate + 0.1), 0.1 / rate, 0.1))
            middle = spin
            for _ in range(2):
                middle = plus(spin, step / 2, apply(yielding, cross(apply(inertia, middle), middle)))
            spin, turn = plus(times(2.0, middle), -1, spin), times(step / 2, middle)
            height, weight = height + step * (dot(up, velocity) - step / 2), 2 / (1 + dot(turn, turn))
            up = plus(up, weight, plus(cross(up, turn), 1, cross(cross(up, turn), turn)))
            swept = cross(velocity, turn)
            velocity = plus(plus(velocity, weight, plus(swept, 1, cross(swept, turn))), -step, up)
            energy = height + (dot(velocity, velocity) + dot(spin, apply(inertia, spin))) / 2
            held = -1
            for k in range(len(traps)):
                if energy < traps[k, 4] and -dot(up, row(traps, k)) > traps[k, 3] and lowest > -0.002:
                    held = k
            if held >= 0:
                counts[held] += 1
                break
    return counts


def against_springs(tosses: int) -> list[tuple]:
    """The d10's worst move, read from all faces by the pattern that the fast engine gives at 0.03 mm."""
    d10, rows = fd.read_die("d10"), []

    def fast(die: fd.Die) -> np.ndarray:
        return moves(die, np.array(FastTosser(die, *GRIPPING).toss(0, 0, 20 * tosses).counts), np.array(0.1))

    pattern = fast(bent(d10, 0.03))
    weights = pattern * np.abs(pattern).max() / (pattern @ pattern)
    for deviation in (0.003, 0.01, 0.03, 0.1):
        tosser = FastTosser(die := bent(d10, deviation), *GRIPPING)
        shape = tosser.body.points(die.hull.corners), tosser.stops.inertia, tosser.stops.traps
        drawn = tosser.starts.draw(1, 0, tosses, fallen=True)
        velocities = in_body(drawn, vectors(drawn, VELOCITY))
        starts = np.column_stack([vectors(drawn, UP), velocities, vectors(drawn, SPIN), drawn[:, HEIGHT]])
        held = toss_on_springs(starts, *shape, GRIPPING[0].restitution, GRIPPING[0].friction)
        springs = moves(die, np.bincount(tosser.endings.trap_faces, held), np.array(0.1))
        error = z_score() * np.linalg.norm(weights) * np.sqrt(10 / tosses)
        rows.append(
            (deviation, *(round(float(x), 4) for x in (weights @ fast(die), weights @ springs, error)))
        )
    return rows


def round_moves(tosses: int) -> list[tuple]:
    """A round die's corners are those of its mesh. Each flat is compared with that of the unmoved mesh."""
    rows = []
    for text in ROUND_DICE:
        die = fd.read_die(text)
        corners = np.asarray(die.build_mesh().vertices)
        flats = die.normals[list(die.ends)] if die.sectors else die.normals
        noise = np.random.default_rng(0).normal(size=corners.shape)
        meshes = [
            mesh_die(own, hull_triangles(own)) for own in (corners + mm * noise for mm in (0, 0.001, 0.01))
        ]
        for table in TABLES.values():
            before, *after = (
                np.array(FastTosser(mesh, table, THROWS["roll"]).toss(seed, 0, tosses).counts)[
                    (flats @ mesh.normals.T).argmax(axis=1)
                ]
                for seed, mesh in enumerate(meshes)
            )
            error = z_score(comparisons=len(flats)) * np.sqrt(2 / before.min() - 2 / tosses)
            worst = np.abs(after / before - 1).max(axis=1) / [1, 10]
            rows.append((text, table.name, *worst.round(4).tolist(), round(float(error), 4)))
    return rows


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    tosses, rows = 2000 if experiment.quick else 300_000, []
    for text in DICE[3:4] if experiment.quick else DICE:
        die = fd.read_die(text)
        kinds = np.array([face.kind for face in die.faces])
        for table in TABLES.values():
            counts = np.array(
                FastTosser(die, table, THROWS["roll"]).toss(1, 0, tosses if die.ends else 1).counts
            )
            usual = np.array([counts[kinds == kind].mean() for kind in kinds]) / counts.sum()
            worst = []
            for mesh in bent(die, 0.001), bent(die, 0.01):
                counts = np.array(FastTosser(mesh, table, THROWS["roll"]).toss(0, 0, tosses).counts)
                worst.append(np.abs(moves(mesh, counts, usual)).max())
            noise = z_score(comparisons=len(kinds)) * np.sqrt((len(kinds) - 1) / tosses)
            rows.append((text, table.name, *(round(float(x), 4) for x in (worst[0], worst[1] / 10, noise))))
    experiment.save_table(HEADER, rows + ([] if experiment.quick else round_moves(tosses)))
    if not experiment.quick:
        experiment.save_table(
            ("deviation_mm", "fast", "springs", "error"), against_springs(30_000), "_springs"
        )


if __name__ == "__main__":
    main()
