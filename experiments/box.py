"""How often does an a×b×c box rest on each pair of faces, and does a formula give that?"""

import itertools

import numpy as np
from common import start
from matplotlib.figure import Figure

import fairdice as fd
from fairdice.closed_forms import gibbs, solid_angle

TABLES = ("hard", "felt")
SHORTEST_MM, RATIOS = 14, (1, 1.03, 1.15, 1.3, 1.5, 1.8, 2.2)
BETAS = np.arange(1, 10, 0.05)


def by_axis(die: fd.Die, by_face: np.ndarray) -> np.ndarray:
    """The shares in which a, b and c stand upright."""
    return np.bincount(np.abs(die.normals).argmax(axis=1), by_face) / np.sum(by_face)


def rms(misses: np.ndarray) -> float:
    return round(float(np.sqrt(np.mean(misses**2))), 4)


def compare(boxes: list[fd.Die], table: str, tosses: int) -> tuple[float, dict[str, np.ndarray]]:
    """The best β, and the shares (boxes, 3) as tossed and by each formula."""
    tossed = np.array([by_axis(box, fd.toss(box, tosses, table=table).tally.counts) for box in boxes])
    by_beta = {beta: np.array([by_axis(box, gibbs(box, beta)) for box in boxes]) for beta in BETAS}
    beta = min(BETAS, key=lambda beta: rms(by_beta[beta] - tossed))
    geometric = np.array([by_axis(box, solid_angle(box)) for box in boxes])
    return round(float(beta), 2), {"tossed": tossed, "solid angle": geometric, "Gibbs": by_beta[beta]}


def draw(results: dict[str, tuple[float, dict[str, np.ndarray]]]) -> Figure:
    figure = Figure(figsize=(8, 4), layout="constrained")
    for (table, (beta, shares)), axes in zip(
        results.items(), figure.subplots(1, 2, sharey=True), strict=True
    ):
        axes.axline((0, 0), slope=1, color="0.7", lw=1, zorder=0)
        for model, label in (("solid angle", "solid angle"), ("Gibbs", f"Gibbs, β = {beta}")):
            axes.plot(shares["tossed"].ravel(), shares[model].ravel(), ".", label=label)
        axes.set(title=f"{table}, roll", xlabel="tossed share of a pair of faces")
        axes.legend(frameon=False)
    figure.axes[0].set_ylabel("share by the formula")
    return figure


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    ratios, tosses = ((1, 1.5), 200) if experiment.quick else (RATIOS, 200_000)
    sizes = list(itertools.combinations_with_replacement(ratios, 2))
    boxes = [fd.cuboid(SHORTEST_MM, SHORTEST_MM * b, SHORTEST_MM * c) for b, c in sizes]
    results = {table: compare(boxes, table, tosses) for table in TABLES}
    rows, fits = [], []
    for table, (beta, shares) in results.items():
        rows += [
            (table, *size, tosses, *p.round(4).tolist())
            for size, p in zip(sizes, shares["tossed"], strict=True)
        ]
        fits.append(
            (table, beta, *(rms(shares[model] - shares["tossed"]) for model in ("Gibbs", "solid angle")))
        )
    experiment.save_table(
        ("table", "b_over_a", "c_over_a", "tosses", "a_upright", "b_upright", "c_upright"), rows
    )
    experiment.save_table(("table", "best_beta", "gibbs_rms", "solid_angle_rms"), fits, "_formulas")
    experiment.save_figure(draw(results))


if __name__ == "__main__":
    main()
