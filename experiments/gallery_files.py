"""Does each gallery die roll alike from its JSON, its STL and its 3MF?

The 3MF has its numerals filled, which is a slightly different solid. The first two columns of figures compare
the solids as the engine reads them. The rest compare tosses on `hard`, with like faces pooled.
"""

from pathlib import Path

import numpy as np
from common import start
from scipy.stats import chi2_contingency

import fairdice as fd
from fairdice.physics.body import Body
from fairdice.shapes.symmetry import face_classes
from fairdice.stats.intervals import z_score

GALLERY = Path(__file__).parents[1] / "meshes"
HEADER = ("file", "heights (µm)", "inertia", "tosses", "largest move", "noise (95%)", "p")


def solid(die: fd.Die) -> tuple[np.ndarray, np.ndarray]:
    """For each face: the height (mm) of the centre of mass above it, and the inertia about its normal."""
    die = Body.of(die).die
    normals = die.normals
    return die.hull.reach(normals, die.mass.centre), ((normals @ die.mass.inertia) * normals).sum(axis=1)


def compare(saved: Path, budget: int) -> list[tuple]:
    die = fd.read_die(saved)
    classes = face_classes(die)
    classes = classes if len(classes) > 1 else [[face] for face in classes[0]]
    tosses = budget // (8 if die.hull.arcs else 1)  # a round die is that much slower

    def pooled(die: fd.Die, seed: int) -> np.ndarray:
        counts = np.array(fd.toss(die, tosses, seed=seed, progress=False).tally.counts)
        return np.array([counts[faces].sum() for faces in classes])

    (heights, inertia), counts, rows = solid(die), pooled(die, 0), []
    for seed, path in enumerate(filter(Path.exists, map(saved.with_suffix, (".stl", ".3mf"))), 1):
        printed = fd.read_die(path)
        (own_heights, own_inertia), own = solid(printed), pooled(printed, seed)
        moves = own / own.sum() / (counts / counts.sum()) - 1
        noise = z_score(comparisons=len(classes)) * np.sqrt(2 / counts - 2 / counts.sum())
        worst = np.abs(moves / noise).argmax()
        rows.append(
            (
                path.relative_to(GALLERY).as_posix(),
                round(1000 * float(np.ptp(own_heights - heights)), 2),
                f"{np.abs(own_inertia / inertia - 1).max():.2%}",
                tosses,
                f"{moves[worst]:+.2%}",
                f"{noise[worst]:.2%}",
                round(float(chi2_contingency([counts, own]).pvalue), 3),
            )
        )
    return rows


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    dice, budget = ([GALLERY / "d5.json"], 500) if experiment.quick else (GALLERY.rglob("*.json"), 2_000_000)
    experiment.save_table(HEADER, [row for saved in sorted(dice) for row in compare(saved, budget)])


if __name__ == "__main__":
    main()
