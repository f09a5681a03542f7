"""Finished work on disk: a file that only ever grows, so that a crash can spoil only its last line."""

import os
import sys
import time
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, Self

from fairdice.errors import InputError
from fairdice.runs.records import CHUNKS, Format, Stored

_SYNC_SECONDS = 1.0  # a killed run loses no finished chunk; a power cut, about this much work


class Store(Generic[Stored]):
    """A context manager. A second run on the same file waits for the first."""

    def __init__(self, path: Path, format_: Format[Any] = CHUNKS) -> None:
        self.path, self._format = path, format_
        self._synced = time.monotonic()

    def __enter__(self) -> Self:
        with self._explaining_failure():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self.path.open("a+b", buffering=0)
        try:
            self._lock()
            with self._explaining_failure():
                self._check_opening()
                self._end_torn_line()
        except BaseException:
            self._file.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with self._file, self._explaining_failure():
            os.fsync(self._file.fileno())

    def records(self) -> Iterator[Stored]:
        """The sound records, oldest first. They may repeat or overlap."""
        with self._explaining_failure(), self.path.open("rb") as lines:
            yield from filter(None, (self._format.decode(line, self.path) for line in lines))

    def add(self, record: Stored) -> None:
        line = self._format.encode(record)
        with self._explaining_failure():
            while line:  # a nearly full disk takes part of it, and refuses the rest
                line = line[self._file.write(line) :]
            if time.monotonic() - self._synced > _SYNC_SECONDS:
                os.fsync(self._file.fileno())
                self._synced = time.monotonic()

    def _lock(self) -> None:
        """This only saves work. Where there are no locks, both runs work and the repeats are ignored."""
        if sys.platform == "win32":
            return
        import fcntl

        with suppress(OSError):
            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                print(f"Waiting for another run that is using {self.path}.", file=sys.stderr, flush=True)
                fcntl.flock(self._file, fcntl.LOCK_EX)

    def _check_opening(self) -> None:
        self._file.seek(0)
        if self._file.read(len(BOM_UTF8)) != BOM_UTF8:  # which an editor may have added
            self._file.seek(0)
        opening = self._file.read(len(self._format.opening)).partition(b"\n")[0].partition(b"\0")[0]
        if not self._format.opening.startswith(opening):
            raise InputError(
                f"{self.path} is not a store of {self._format.holds}. Move it, or choose another output."
            )

    def _end_torn_line(self) -> None:
        self._file.seek(max(0, self._file.seek(0, os.SEEK_END) - 1))
        if self._file.read(1) not in (b"", b"\n"):
            self._file.write(b"\n")

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot write {self.path}: {error.strerror}. The {self._format.holds} in it are safe: "
                "put that right and run the same command again."
            ) from error
