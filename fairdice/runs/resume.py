"""Tossing only what a store lacks."""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import closing

from fairdice.runs.fingerprint import fingerprint
from fairdice.runs.job import Batch, Job
from fairdice.runs.records import Record
from fairdice.runs.runner import Runner
from fairdice.runs.store import Store
from fairdice.stats.tally import Tally


class Ledger:
    """Which of a job's first `tosses` tosses are counted. None can be counted twice."""

    def __init__(self, job: Job, tosses: int) -> None:
        self.job = job
        self.tally = Tally((0,) * len(job.die.faces))
        self.missing = [range(tosses)]  # disjoint, in order

    def offer(self, first: int, tally: Tally) -> None:
        """Count a chunk, if all its tosses are wanted and missing."""
        end = first + tally.tosses
        index = bisect_right(self.missing, first, key=lambda gap: gap.start) - 1
        if index >= 0 and end <= (gap := self.missing[index]).stop:
            self.missing[index : index + 1] = filter(None, (range(gap.start, first), range(end, gap.stop)))
            self.tally += tally


def toss_missing(runner: Runner, jobs: Sequence[Job], tosses: int, store: Store) -> tuple[list[Tally], int]:
    """Each job's tally of its first `tosses` tosses, and how many tosses this call had to make."""
    names = [fingerprint(job) for job in jobs]
    ledgers = {name: Ledger(job, tosses) for name, job in zip(names, jobs, strict=True)}
    for name, first, tally in store.records():
        if name in ledgers:
            ledgers[name].offer(first, tally)
    gaps = [(name, gap) for name, ledger in ledgers.items() for gap in ledger.missing]
    batches = [Batch(ledgers[name].job, gap.stop - gap.start, gap.start) for name, gap in gaps]
    with closing(runner.chunks(batches, "Sweeping")) as finished:
        for index, first, tally in finished:
            name = gaps[index][0]
            store.add(Record(name, first, tally))
            ledgers[name].offer(first, tally)
    return [ledgers[name].tally for name in names], sum(batch.tosses for batch in batches)
