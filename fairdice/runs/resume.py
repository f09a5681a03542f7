"""Tossing only what a store lacks."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

from fairdice.physics.engine import PHYSICS_VERSIONS, physics_version, shape_kind
from fairdice.runs.fingerprint import fingerprint
from fairdice.runs.job import Batch, Job
from fairdice.runs.runner import Runner
from fairdice.runs.store import Record, Store
from fairdice.runs.version_1 import migrate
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


class Resumed(NamedTuple):
    tallies: list[Tally]  # of each job's first tosses
    physics: list[int]  # the version that made each
    tossed: int  # by this call
    passed_over: bool  # whether the store also holds counts of these jobs from other physics


def toss_missing(runner: Runner, wanted: Sequence[Batch], store: Store, fresh: bool = False) -> Resumed:
    """Unless `fresh`, a sweep that older physics finished is given as it is. No tally mixes versions."""
    names = [fingerprint(batch.job) for batch in wanted]
    by_name = {name: batch.job for name, batch in zip(names, wanted, strict=True)}
    tosses = {name: batch.tosses for name, batch in zip(names, wanted, strict=True)}
    migrate(store, by_name)
    ledgers = _read_ledgers(store, by_name, tosses)
    versions = None if fresh else _finished_versions(ledgers, by_name)
    versions = versions or {name: physics_version(job.die) for name, job in by_name.items()}
    used = {
        name: ledgers.pop((name, versions[name]), Ledger(job, tosses[name])) for name, job in by_name.items()
    }
    gaps = [(name, gap) for name, ledger in used.items() for gap in ledger.missing]
    batches = [Batch(by_name[name], gap.stop - gap.start, gap.start) for name, gap in gaps]
    with closing(runner.chunks(batches, "Sweeping")) as finished:
        for index, first, tally in finished:
            name = gaps[index][0]
            store.add(Record(name, first, tally, versions[name]))
            used[name].offer(first, tally)
    tallies, tossed = [used[name].tally for name in names], sum(batch.tosses for batch in batches)
    return Resumed(tallies, [versions[name] for name in names], tossed, bool(ledgers))


def _read_ledgers(
    store: Store, jobs: Mapping[str, Job], tosses: Mapping[str, int]
) -> dict[tuple[str, int], Ledger]:
    """By job and physics version."""
    ledgers: dict[tuple[str, int], Ledger] = {}
    for name, first, tally, physics in store.records():
        if name in jobs:
            ledgers.setdefault((name, physics), Ledger(jobs[name], tosses[name])).offer(first, tally)
    return ledgers


def _finished_versions(
    ledgers: Mapping[tuple[str, int], Ledger], jobs: Mapping[str, Job]
) -> dict[str, int] | None:
    """For each job, the newest version that finished all the jobs of its kind of shape, if each has one."""
    finished = {key for key, ledger in ledgers.items() if not ledger.missing}
    versions: dict[str, int] = {}
    for kind, current in PHYSICS_VERSIONS.items():
        names = [name for name, job in jobs.items() if shape_kind(job.die) == kind]
        whole = [old for old in range(1, current + 1) if all((name, old) in finished for name in names)]
        if not whole:
            return None
        versions |= dict.fromkeys(names, max(whole))
    return versions
