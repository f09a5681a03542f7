"""How do time and memory grow with workers and tosses, and what does a Dask task cost?"""

import resource
import sys
import time
from importlib.util import find_spec

from common import start
from matplotlib.figure import Figure

import fairdice as fd
from fairdice.runs.job import Batch, Job
from fairdice.runs.runner import Runner

REFERENCE = Job(fd.prism(sides=3, radius=10, length=10), fd.Table(0.5, 0.4), fd.Throw(40, 0.31, 41))
HEADER = ("run", "tosses", "seconds", "speed_over_one_worker", "peak_mb")
EMPTY_TASKS = 3000


def timed(name: str, runner: Runner, tosses: int) -> tuple[str, int, float, int]:
    runner.toss([Batch(REFERENCE, min(tosses, 500_000))])  # compiles, on every worker
    begun = time.perf_counter()
    (tally,) = runner.toss([Batch(REFERENCE, tosses)])
    seconds = time.perf_counter() - begun
    assert tally.tosses == tosses
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return name, tosses, seconds, round(peak)


def on_threads(tosses: int) -> list[tuple]:
    runs = []
    for name, workers, count in (
        ("1 worker", 1, tosses),
        ("2 workers", 2, tosses),
        ("2 workers, ×10", 2, 10 * tosses),
    ):
        with Runner(workers) as runner:
            runs.append(timed(name, runner, count))
    return runs


def on_dask(tosses: int) -> tuple[tuple, float]:
    """A run on two workers, and the CPU seconds that the client and the scheduler spend on a task."""
    from distributed import LocalCluster

    private = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **private) as cluster,
        Runner(scheduler=cluster.scheduler_address) as runner,
    ):
        run = timed("2 Dask workers", runner, tosses)
        begun = time.process_time()  # the scheduler is in this process; the workers are not
        list(runner.map(abs, range(EMPTY_TASKS)))
        return run, (time.process_time() - begun) / EMPTY_TASKS


def draw(rows: list[tuple]) -> Figure:
    figure = Figure(figsize=(5.5, 2.4), layout="constrained")
    axes = figure.subplots()
    axes.bar_label(axes.barh([row[0] for row in rows], [row[3] for row in rows]), padding=3)
    axes.set(xlabel="tosses a second, over one worker's", xlim=(0, 2.4))
    axes.invert_yaxis()
    return figure


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    tosses = 10_000 if experiment.quick else 4_000_000
    runs = on_threads(tosses)
    if find_spec("distributed") and not experiment.quick:
        run, task_seconds = on_dask(5 * tosses)
        runs.append(run)
        experiment.save_table(
            ("tasks", "cpu_ms_a_task"), [(EMPTY_TASKS, round(1000 * task_seconds, 2))], "_dask"
        )
    alone = tosses / runs[0][2]
    rows = [
        (name, n, round(seconds, 2), round(n / seconds / alone, 2), peak) for name, n, seconds, peak in runs
    ]
    experiment.save_table(HEADER, rows)
    experiment.save_figure(draw(rows))


if __name__ == "__main__":
    main()
