"""A Dask cluster."""

import gc
import logging
import pkgutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from fairdice import __version__
from fairdice.errors import InputError
from fairdice.physics.engine import PHYSICS_VERSIONS
from fairdice.runs.backend import Backend
from fairdice.runs.job import Job

CONNECT_SECONDS = 5.0
WORKER_SECONDS = 5.0  # how long to wait for a first worker
REPLACEMENT_SECONDS = 60.0  # and for another once all are lost

# A task costs Dask's scheduler and our client some milliseconds, so chunks grow with the cluster
# to keep them under this many a second.
_TASKS_A_SECOND = 50
_ON_LOOPBACK = "--host 127.0.0.1 --dashboard-address 127.0.0.1:0"  # else it listens on every interface
_SAME_EVERYWHERE = "Install the same version on every worker and restart them."


class Cluster(Backend):
    def __init__(self, address: str) -> None:
        self._address, self._version = address, _describe(__version__, PHYSICS_VERSIONS)
        self._client = _connect(address)
        self._last_seen = time.monotonic()
        try:
            self.slots = self._count_threads()
            self._check_versions()
        except BaseException:
            self.close()
            raise
        self.chunk_seconds = max(1.0, self.slots / _TASKS_A_SECOND)

    def share(self, job: Job) -> Any:
        """A future, so that the die crosses the network once a worker and not once a chunk."""
        return self._client.submit(bytes, super().share(job), pure=False)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        self._check_scheduler()
        return self._client.submit(fairdice_task, self._version, function, *arguments, pure=False)

    def result(self, future: Any) -> Any:
        from distributed import CancelledError, KilledWorker

        try:
            value = future.result()
        except KilledWorker as error:
            raise InputError(
                f"Workers of the Dask scheduler at {self._address} keep dying. See their logs."
            ) from error
        except CancelledError as error:
            raise self._lost_scheduler() from error
        except Exception:
            self._check_versions()  # one that joined late may be too old even to unpack the task
            raise
        self._last_seen = time.monotonic()
        return value

    def check(self) -> None:
        self._check_scheduler()
        try:
            if self._client.nthreads():
                self._last_seen = time.monotonic()
        except OSError as error:
            raise self._lost_scheduler() from error
        if time.monotonic() - self._last_seen > REPLACEMENT_SECONDS:
            raise self._no_workers()

    def close(self) -> None:
        # A client that is closed while it looks for a lost scheduler logs a traceback.
        log = logging.getLogger("distributed.client")
        was_disabled, log.disabled = log.disabled, True
        try:
            with collector_paused():
                self._client.close()
        finally:
            log.disabled = was_disabled

    def _count_threads(self) -> int:
        deadline = time.monotonic() + WORKER_SECONDS
        while not (threads := self._client.nthreads()):
            if time.monotonic() > deadline:
                raise self._no_workers()
            time.sleep(0.1)
        return sum(threads.values())

    def _check_versions(self) -> None:
        """Only names travel, and no bytecode, which could crash a worker that runs another Python."""
        versions, physics = (
            self._client.run(pkgutil.resolve_name, name, on_error="return")
            for name in ("fairdice:__version__", "fairdice.physics.engine:PHYSICS_VERSIONS")
        )
        for worker in versions.keys() & physics.keys():
            if (theirs := _describe(versions[worker], physics[worker])) != self._version:
                raise InputError(
                    f"The Dask worker at {worker} has {theirs}, but this is {self._version}. "
                    + _SAME_EVERYWHERE
                )

    def _check_scheduler(self) -> None:
        if self._client.status != "running":
            raise self._lost_scheduler()

    def _lost_scheduler(self) -> InputError:
        return InputError(f"Lost the Dask scheduler at {self._address}. Restart it and run this again.")

    def _no_workers(self) -> InputError:
        return InputError(
            f"The Dask scheduler at {self._address} has no workers. "
            f"Start some with `dask worker {self._address} {_ON_LOOPBACK}`, if they are for this machine."
        )


@contextmanager
def collector_paused() -> Iterator[None]:
    """A Dask client starts and stops under a lock that an old client's finaliser also takes: a deadlock."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "A scheduler needs Dask, which is not installed. Run `pip install 'dask[distributed]'`."
        ) from error
    # It reports a send to a lost scheduler as information, with a traceback; we give our own message.
    logging.getLogger("distributed.batched").setLevel(logging.WARNING)
    remedy = "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
    if not isinstance(address, str) or not address.strip():
        raise InputError(f"The scheduler is {address!r}, which is no address. {remedy}")
    try:
        with collector_paused():
            return Client(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address[:200]}. {remedy}") from error


def _describe(version: object, physics: object) -> str:
    if not isinstance(version, str):
        return "no working fairdice"
    versions = ", ".join(map(str, physics.values())) if isinstance(physics, dict) else "unknown"
    return f"fairdice {version} (physics {versions})"


def fairdice_task(wanted: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Runs on a worker, and refuses if that is of another version: one may join at any time."""
    if (own := _describe(__version__, PHYSICS_VERSIONS)) != wanted:
        raise InputError(f"A Dask worker has {own}, but this is {wanted}. {_SAME_EVERYWHERE}")
    return function(*arguments)
