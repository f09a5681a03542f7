"""On rules from published games, are the odds icepool's, and how much faster do they come?"""

import gc
import statistics
import time
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import icepool
from common import start
from common_games import EXPLOSIONS, MECHANICS, Mechanic
from matplotlib.figure import Figure

import fairdice as fd

SCALES = (1, 10)


def ours(mechanic: Mechanic, scale: int) -> dict[int, Fraction]:
    found = fd.odds(mechanic.ours(scale), explosions=EXPLOSIONS)
    return {0: 1 - found, 1: found} if isinstance(found, Fraction) else found.distribution


def theirs(mechanic: Mechanic, scale: int) -> dict[int, Fraction]:
    die = mechanic.theirs(scale)
    return dict(zip(die.outcomes(), die.probabilities(), strict=True))


def forgetting() -> Callable[[], None]:
    """icepool remembers its answers, and would otherwise be timed on looking one up."""
    evaluators = [each for each in gc.get_objects() if issubclass(type(each), icepool.MultisetEvaluator)]

    def forget() -> None:
        icepool.d.cache_clear()
        icepool.generator.pool.PoolSource._new_raw.cache_clear()
        for evaluator in evaluators:
            vars(evaluator).pop("_cache", None)

    return forget


def compare(name: str, scale: int, seconds: float, forget: Callable[[], None]) -> tuple[Any, ...]:
    """Both go from the rule to its fractions, in turn, for about `seconds`. Each gives its median time."""
    times: dict[Any, list[float]] = {ours: [], theirs: []}
    while not times[ours] or sum(times[ours] + times[theirs]) < seconds:
        answers = []
        for work, own in times.items():
            forget()
            began = time.process_time()
            answers.append(work(MECHANICS[name], scale))
            own.append(time.process_time() - began)
        if +Counter(answers[0]) != +Counter(answers[1]):
            raise AssertionError(f"{name}, at {scale} times its size, differs from icepool's")
    our_time, their_time = (max(statistics.median(own), 1e-6) for own in times.values())
    return name, scale, *(float(f"{figure:.3g}") for figure in (our_time, their_time, their_time / our_time))


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    scales, seconds, forget = (
        SCALES[:1] if experiment.quick else SCALES,
        0 if experiment.quick else 0.5,
        forgetting(),
    )
    rows = [compare(name, scale, seconds, forget) for scale in scales for name in MECHANICS]
    experiment.save_table(("mechanic", "scale", "fairdice_cpu_s", "icepool_cpu_s", "ratio"), rows)

    figure = Figure(figsize=(7, 5.5), layout="constrained")
    axes = figure.add_subplot(xlabel=f"times as fast as icepool {icepool.__version__}", xscale="log")
    for scale in scales:
        ratios = [row[-1] for row in rows if row[1] == scale]
        print(f"Pools × {scale}: median {statistics.median(ratios):.2f}, least {min(ratios):.2f}")
        axes.plot(ratios, list(MECHANICS), "o", label=f"pools × {scale}")
    axes.axvline(1, color="black", linewidth=1)
    axes.invert_yaxis()
    axes.legend()
    experiment.save_figure(figure)


if __name__ == "__main__":
    main()
