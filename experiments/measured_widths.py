"""How well do widths predict the rolls of real shop dice?"""

import tempfile
from pathlib import Path

import numpy as np
from common import start

import fairdice as fd

# Mark Fickett, markfickett/dicehistogram (CC BY-NC 4.0), rolled by machine. For the faces from 1 up: the
# width in mm, the count, and that of the opposite face.
DICE = {
    "Wiz d20": (
        [19.53, 19.6, 19.87, 19.83, 19.36, 19.39, 19.53, 19.33, 19.5, 19.36],
        [172, 179, 106, 158, 132, 171, 201, 165, 138, 105],
        [190, 171, 170, 99, 119, 152, 175, 144, 145, 109],
    ),
    "Crystal Caste d20": (
        [18.98, 19.17, 19.54, 19.77, 19.59, 19.61, 19.2, 19.18, 19.5, 19.75],
        [231, 184, 153, 118, 119, 127, 208, 202, 129, 53],
        [186, 205, 136, 62, 137, 135, 170, 161, 140, 145],
    ),
    "Chessex d6": ([15.12, 15.14, 15.11], [178, 144, 176], [165, 190, 148]),
}
D12 = [17.75, 17.40, 17.51, 17.39, 17.46, 17.43]  # Doublesix Dice, 2015: shares from 14.8% to 18.1%
ROUNDINGS_MM = (0, 0.5, 1, 1.5, 2, 2.5, 3)


def measured(widths: list[float], tosses: int, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "widths.csv")
        path.write_text("".join(f"{face},{width}\n" for face, width in enumerate(widths, 1)))
        return fd.measure(f"d{2 * len(widths)}", path, tosses=tosses, progress=False, **options)


def real_pairs(name: str) -> np.ndarray:
    counts = np.sum(DICE[name][1:], axis=0)
    return counts / counts.sum()


def pairs(result) -> np.ndarray:
    """Rows of share, low and high, for the faces from 1 up."""
    rows = sorted(result.pairs, key=lambda pair: int(pair["labels"][0]))
    return np.array([[pair["p"], pair["low"], pair["high"]] for pair in rows])


def held(predicted: np.ndarray, real: np.ndarray, rolls: int) -> list[int]:
    """How many counted shares lie in their intervals: as they stand, and with the counts' own noise added."""
    share, low, high = predicted.T
    reach, noise = (
        np.where(real < share, share - low, high - share),
        1.96 * np.sqrt(share * (1 - share) / rolls),
    )
    return [(abs(real - share) <= each).sum() for each in (reach, np.hypot(reach, noise))]


def points(misses) -> float:
    return round(100 * float(np.sqrt(np.mean(np.square(misses)))), 2)


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    tosses, roundings = (3200, [1.5]) if experiment.quick else (200_000, ROUNDINGS_MM)
    misses = {
        name: np.array([pairs(measured(own[0], tosses, round=mm))[:, 0] for mm in roundings])
        - real_pairs(name)
        for name, own in DICE.items()
    }
    rows = []
    for name, (widths, counts, opposite_counts) in DICE.items():
        result, real = measured(widths, tosses), real_pairs(name)
        rolls, predicted = sum(counts + opposite_counts), pairs(result)
        by_label = np.array([*counts, *opposite_counts[::-1]]) / rolls
        faces = np.array([[f.p, f.low, f.high] for f in sorted(result.faces, key=lambda f: int(f.label))])
        best = sum((own**2).sum(axis=1) for other, own in misses.items() if other != name).argmin()
        each = (real - real.mean(), predicted[:, 0] - real, misses[name][best])
        inside = [*held(predicted, real, rolls), *held(faces, by_label, rolls)]
        rows.append([name, len(real), *map(points, each), roundings[best], *inside, result.grade])
    header = ["die", "pairs", "miss_if_fair", "miss_by_default", "miss_left_out", "round_left_out_mm"]
    header += ["pairs_held", "pairs_held_with_noise", "faces_held", "faces_held_with_noise", "grade"]
    experiment.save_table(header, rows)
    shares = pairs(measured(D12, tosses))[:, 0].round(3)
    experiment.save_table(
        ["share", "real", "predicted"],
        [["least", 0.148, min(shares)], ["greatest", 0.181, max(shares)]],
        "_d12",
    )


if __name__ == "__main__":
    main()
