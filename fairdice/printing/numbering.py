"""Which label goes on which face."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import LinearConstraint, milp
from scipy.sparse import coo_array

from fairdice.errors import InputError, unknown_name
from fairdice.shapes.die import ROLL_AGAIN, Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.labels import numbered_faces, opposite_faces, rising
from fairdice.shapes.polytope import Ints
from fairdice.shapes.symmetry import symmetries

NUMBERINGS = ("opposite", "balanced", "spindown", "plain")
_STEPS = 20_000  # from each starting face
_STARTS = 12
_SWAPS = 4000
_WINDOW = 3  # the integer programme may move each number this far
_NODES = 200  # its effort; a limit on time would make the result depend on the machine
_MAX_FOR_MILP = 60  # pairs and lone faces
_MAX_FOR_EXACT = 12  # so few are searched without a window, and for longer


def renumbered(die: Die, numbering: str) -> Die:
    """The die with the same labels, arranged another way."""
    if numbering not in NUMBERINGS:
        raise unknown_name("numbering", numbering, NUMBERINGS)
    faces = _counted_faces(die)
    _check_interchangeable(die, faces)
    normals, notes = die.normals[faces], die.notes
    if numbering == "plain":
        numbers = list(range(1, len(faces) + 1))
    elif numbering == "opposite":
        numbers = [int(face.label) for face in numbered_faces(normals, [die.faces[f].kind for f in faces])]
    elif numbering == "spindown":
        numbers = _spindown_numbers(normals, _faces_round_vertices(die, faces))
    else:
        vertices = _faces_round_vertices(die, faces)
        numbers = balanced_numbers(vertices, opposite_faces(normals))
        if (worst := worst_imbalance(vertices, numbers)) > 0.5:
            notes += (f"No exactly balanced numbering was found: a vertex's sum is up to {worst:g} off.",)
    in_order = sorted((die.faces[face].label for face in faces), key=rising)
    return replace(_with(die, {f: in_order[n - 1] for f, n in zip(faces, numbers, strict=True)}), notes=notes)


def mirrored(die: Die) -> Die:
    """The die whose labels are arranged as in a mirror. The numerals themselves are not reversed."""
    for symmetry in symmetries(die):
        if np.linalg.det(symmetry.matrix) < 0:
            return die.relabelled([die.labels[face] for face in symmetry.permutation])
    raise InputError("This die is not its own mirror image, so has no mirror numbering. Leave out --mirror.")


def with_labels(die: Die, labels: Sequence[str]) -> Die:
    """The die with these labels in place of its own, from the lowest up: one a result, or one a face."""
    target, faces = die.target, _counted_faces(die)
    shares: Counter[str] = Counter()
    if len(labels) == len(target):
        new = dict(zip(sorted(target, key=rising), labels, strict=True))
        changes = {face: new[die.labels[face]] for face in faces}
        for old, label in new.items():
            shares[label] += target[old]  # type: ignore[assignment]
    elif len(labels) in (len(faces), len(die.faces)) and die.weights is None:
        chosen = faces if len(labels) == len(faces) else range(len(die.faces))
        changes = dict(zip(sorted(chosen, key=lambda face: rising(die.labels[face])), labels, strict=True))
        shares.update(labels)
    else:
        raise InputError(
            f"There are {len(labels)} labels, but the die has {len(target)} results. "
            f"Give {len(target)}, with commas between them."
        )
    shares.pop(ROLL_AGAIN, None)
    if not shares:
        raise InputError(f"Every label is {ROLL_AGAIN!r}, so the die has no result. Give it at least one.")
    # Repeating a label makes it likelier; it must not set a fitter to undo that.
    weights = {label: Fraction(share) for label, share in shares.items()}
    return replace(_with(die, changes), weights=weights if len(set(weights.values())) > 1 else None)


def _counted_faces(die: Die) -> list[int]:
    return [face for face, label in enumerate(die.labels) if label != ROLL_AGAIN]


def _with(die: Die, changes: dict[int, str]) -> Die:
    return die.relabelled([changes.get(face, label) for face, label in enumerate(die.labels)])


def _check_interchangeable(die: Die, faces: list[int]) -> None:
    counts = Counter(die.labels[face] for face in faces)
    if len({share / counts[label] for label, share in die.target.items()}) > 1:
        raise InputError(
            "This die's faces are meant to be unequally likely, so moving its labels would change its odds. "
            "Leave out --numbering."
        )


def _faces_round_vertices(die: Die, faces: list[int]) -> NDArray[np.bool_]:
    """A row for each vertex, with a column for each of `faces`: whether it touches that vertex."""
    normals = die.normals[faces]
    if not die.is_mesh and not die.hull.arcs:
        heights = die.hull.corners @ normals.T
        touches = heights > heights.max(axis=0) - 1e-7 * np.ptp(heights)
    elif np.linalg.matrix_rank(normals - normals[0], tol=1e-6) < 3:
        touches = np.ones((1, len(faces)), dtype=bool)
    else:
        # With no sharp corners, take those of the polyhedron whose faces touch a sphere.
        from scipy.spatial import ConvexHull

        planes = ConvexHull(normals).equations
        touches = planes[:, :3] @ normals.T + planes[:, 3:] > -1e-3 / len(faces)
    return np.unique(touches[touches.sum(axis=1) > 1], axis=0)


def _spindown_numbers(normals: Floats, vertices: NDArray[np.bool_]) -> list[int]:
    """Each face's number, along a path that spirals from one pole to the other."""
    shared = vertices.T.astype(int) @ vertices - np.diag(vertices.sum(axis=0))
    beside = [np.flatnonzero(row >= min(2, max(1, row.max()))).tolist() for row in shared]
    for start in range(min(len(normals), _STARTS)):
        if path := _spiral(beside, (-normals @ normals[start]).round(9).tolist(), start):
            return (len(path) - np.argsort(path)).tolist()
    raise InputError("No path was found from face to face over this die. Choose another --numbering.")


def _spiral(beside: list[list[int]], remoteness: list[float], start: int) -> list[int] | None:
    """A depth-first search that keeps as near the start as it can."""
    path, unvisited = [start], set(range(len(beside))) - {start}

    def next_faces() -> list[int]:
        if _is_stuck(beside, unvisited, path[-1]):
            return []
        return sorted(unvisited.intersection(beside[path[-1]]), key=lambda face: (-remoteness[face], face))

    choices = [next_faces()]
    for _ in range(_STEPS):
        if not unvisited or not choices:
            break
        if choices[-1]:
            path.append(choices[-1].pop())
            unvisited.remove(path[-1])
            choices.append(next_faces())
        else:
            choices.pop()
            unvisited.add(path.pop())
    return None if unvisited else path


def _is_stuck(beside: list[list[int]], unvisited: set[int], here: int) -> bool:
    """Whether some faces are cut off, or two are dead ends."""
    reached, frontier, dead_ends = {here}, [here], 0
    while frontier:
        face = frontier.pop()
        exits = [other for other in beside[face] if other in unvisited or other == here]
        dead_ends += face != here and len(exits) < 2
        frontier += [other for other in exits if other not in reached]
        reached.update(exits)
    return dead_ends > 1 or len(reached) <= len(unvisited)


def balanced_numbers(vertices: NDArray[np.bool_], opposites: list[int | None]) -> list[int]:
    """Each face's number: as near to balanced as a search by swaps and then an integer programme come.

    After Bosch, Fathauer and Segerman, *Numerically Balanced Dice* (2017): opposite faces sum to N + 1, and
    the k faces round each vertex to k(N + 1)/2, rounded either way. Here numbers are counted from their
    mean and doubled, so that each of those sums should be 0.
    """
    count = len(opposites)
    pairs = [(face, other) for face, other in enumerate(opposites) if other is not None and face < other]
    lone = [face for face, other in enumerate(opposites) if other is None]
    # A unit is a pair or a lone face. It holds one value; the other face of a pair holds its negative.
    units = np.zeros((count, len(pairs) + len(lone)), dtype=np.int64)
    for unit, (face, other) in enumerate(pairs):
        units[[face, other], unit] = 1, -1
    units[lone, len(pairs) + np.arange(len(lone))] = 1
    paired = np.arange(units.shape[1]) < len(pairs)
    values = _swapped(vertices @ units, 1 - count + 2 * np.arange(units.shape[1]), paired)
    if len(values) <= _MAX_FOR_MILP and np.abs(vertices @ units @ values).max(initial=0) > 1:
        values = _polished(vertices @ units, values, paired)
    return ((units @ values + count + 1) // 2).tolist()


def worst_imbalance(vertices: NDArray[np.bool_], numbers: list[int]) -> float:
    """How far the worst vertex's sum is from k(N + 1)/2."""
    return float(np.abs(vertices @ (np.array(numbers) - (len(numbers) + 1) / 2)).max(initial=0))


def _swapped(sums: Ints, values: Ints, paired: NDArray[np.bool_]) -> Ints:
    """A tabu search for the least sum of squares. A move swaps two units' values, or their negatives."""
    gram, count = sums.T @ sums, len(values)
    signs, own = np.array([1, -1])[:, None, None], gram.diagonal()
    curvature = own[:, None] + own - 2 * signs * gram
    allowed = np.array([(paired[:, None] == paired) & ~np.eye(count, dtype=bool), np.outer(paired, paired)])
    curvature[1][np.diag_indices(count)] = own  # a pair turned over
    best, least, resting = values.copy(), np.inf, np.zeros(count, dtype=int)
    for step in range(min(_SWAPS, 10**8 // count**2)):
        faults = sums @ values
        if (score := faults @ faults + 1e6 * np.abs(faults).max(initial=0)) < least:
            best, least = values.copy(), score
        if np.abs(faults).max(initial=0) <= 1:
            break
        slope, change = sums.T @ faults, signs * values - values[:, None]
        gradient = slope[:, None] - signs * slope
        gradient[1][np.diag_indices(count)] = slope
        free = resting <= step
        costs = np.where(allowed & free & free[:, None], change * (2 * gradient + change * curvature), 2**60)
        negated, a, b = np.unravel_index(costs.argmin(), costs.shape)
        if costs.min() < 2**60:
            values[[a, b]] = values[[b, a]] * (-1 if negated else 1)
            resting[[a, b]] = step + 2 + step % 3, step + 1 + step % 7 * count // 40
    return best


def _polished(sums: Ints, values: Ints, paired: NDArray[np.bool_]) -> Ints:
    """The assignment of nearby values to units that makes the worst sum least."""
    options = [
        (unit, slot, value)
        for unit, now in enumerate(values)
        for slot in np.flatnonzero(paired == paired[unit])
        for value in ((values[slot], -values[slot]) if paired[unit] else (values[slot],))
        if abs(value - now) <= 2 * _WINDOW or len(values) <= _MAX_FOR_EXACT
    ]
    unit, slot, value = np.array(options).T
    ones, columns, worst = np.ones(len(options)), np.arange(len(options)), np.ones((len(sums), 1))
    once_each = [coo_array((ones, (rows, columns)), (len(values), len(options) + 1)) for rows in (unit, slot)]
    faults = sums[:, unit] * value
    solution = milp(
        np.append(0 * ones, 1),
        integrality=1,
        bounds=(np.append(0 * ones, 1), np.append(ones, np.abs(sums @ values).max() - 1)),
        constraints=[
            *(LinearConstraint(rows, 1, 1) for rows in once_each),
            LinearConstraint(np.block([[faults, -worst], [-faults, -worst]]), ub=0),
        ],
        options={"node_limit": _NODES * (20 if len(values) <= _MAX_FOR_EXACT else 1)},
    )
    return values if solution.x is None else value[solution.x[:-1] > 0.5]
