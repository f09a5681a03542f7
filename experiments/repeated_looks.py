"""How often is a die called biased if it is audited after every 100 rolls? And how long does a bias hide?

The loaded die has one face that comes up 20% too often.
"""

import numpy as np
from common import start
from scipy import special

from fairdice.stats.goodness import chi_square
from fairdice.stats.intervals import wilson
from fairdice.stats.judgement import LEVEL, POWER
from fairdice.stats.sequential import sequential_p_value

STEP, LAST, BIAS = 100, 20_000, 0.2


def accused(chances: np.ndarray, looks: int, trials: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """By test: for each die and each look, whether that look rejects equal odds."""
    equal = np.full(len(chances), 1 / len(chances))
    fixed, sequential = [], []
    for _ in range(trials):
        counts = rng.multinomial(STEP, chances, looks).cumsum(axis=0)
        pearson = special.chdtrc(len(equal) - 1, chi_square(counts, equal))
        fixed.append(pearson <= LEVEL)
        sequential.append(sequential_p_value(counts.astype(float), equal) <= LEVEL)
    return {"sequential": np.array(sequential), "fixed": np.array(fixed)}


def main(arguments: list[str] | None = None) -> None:
    run = start(__file__, __doc__, arguments)
    trials, rng, rows = 5 if run.quick else 4000, np.random.default_rng(0), []
    for faces in (6, 20):
        loaded = np.array([1 + BIAS] + [1 - BIAS / (faces - 1)] * (faces - 1)) / faces
        true = accused(np.full(faces, 1 / faces), LAST // STEP, trials, rng)
        caught = accused(loaded, 2 * LAST // STEP, trials, rng)
        for test in true:
            ever = wilson(int(true[test].any(axis=1).sum()), trials)
            # The fixed test allows one look. The sequential one allows stopping at the first alarm.
            once = caught[test].mean(axis=0)
            watched = np.maximum.accumulate(caught[test], axis=1).mean(axis=0)
            needed = [STEP * (1 + int(np.argmax(power >= POWER))) for power in (once, watched)]
            figures = [round(each, 4) for each in (ever.value, ever.low, ever.high)]
            rows.append([faces, test, trials, *figures, needed[0], needed[1] if test == "sequential" else ""])
    header = [
        "faces",
        "test",
        "trials",
        "ever_accused",
        "low",
        "high",
        "rolls_for_one_look",
        "rolls_if_watched",
    ]
    run.save_table(header, rows)


if __name__ == "__main__":
    main()
