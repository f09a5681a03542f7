"""Finished work on disk: a file that only ever grows, so that a crash can spoil only its last line."""

import json
import os
import sys
import time
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, NamedTuple, Self, TypeVar

from fairdice.errors import InputError
from fairdice.files import write_atomically
from fairdice.stats.tally import Tally

Stored = TypeVar("Stored")

_SYNC_SECONDS = 1.0  # a killed run loses no finished chunk; a power cut, about this much work


@dataclass(frozen=True)
class Format(Generic[Stored]):
    """One finished piece of work a line, as JSON with a checksum."""

    name: str
    version: int
    holds: str  # a plural, for messages
    to_fields: Callable[[Stored], dict[str, Any]]
    from_fields: Callable[[dict[str, Any]], Stored]

    @property
    def opening(self) -> bytes:
        """How every line starts, in every version."""
        return b'{"format":"%s"' % self.name.encode()

    def encode(self, record: Stored) -> bytes:
        content = {"format": self.name, "version": self.version, **self.to_fields(record)}
        return _compact({**content, "crc32": zlib.crc32(_compact(content))}) + b"\n"

    def decode(self, line: bytes, source: object) -> Stored | None:
        """The line's record, or None if it is torn, damaged or of an older version."""
        try:
            content = json.loads(line)
        except (ValueError, RecursionError):
            return None
        if not isinstance(content, dict):
            return None
        if isinstance(content.get("version"), int) and content["version"] > self.version:
            raise InputError(
                f"{source} has format version {content['version']}, but this fairdice reads up to "
                f"{self.version}. Upgrade fairdice, or choose another output."
            )
        is_sound = content.pop("crc32", None) == zlib.crc32(_compact(content))
        return self.from_fields(content) if is_sound and content["version"] == self.version else None


class Record(NamedTuple):
    job: str  # its fingerprint
    first: int  # the number of the chunk's first toss
    tally: Tally
    physics: int  # the version, for the die's kind of shape


def _chunk_fields(record: Record) -> dict[str, Any]:
    tally = record.tally
    return {
        "job": record.job,
        "physics": record.physics,
        "first": record.first,
        "counts": tally.counts,
        "unsettled": tally.unsettled,
        "on_round": tally.on_round,
        "steps": tally.steps,
        "cocked": tally.cocked,
    }


def _chunk(fields: dict[str, Any]) -> Record:
    others = fields["unsettled"], fields["on_round"], fields["steps"], fields.get("cocked", 0)
    tally = Tally(tuple(fields["counts"]), *others)
    return Record(fields["job"], fields["first"], tally, fields["physics"])


CHUNKS = Format("fairdice-chunk", 2, "tosses", _chunk_fields, _chunk)


class Store(Generic[Stored]):
    """A context manager. A second run on the same file waits for the first."""

    def __init__(self, path: Path, format_: Format[Any] = CHUNKS) -> None:
        self.path, self._format = path, format_
        self._synced = time.monotonic()

    def __enter__(self) -> Self:
        with self._explaining_failure(), ExitStack() as stack:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(_locked(self.path))
            self._open()
            self._release = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self._release, self._file, self._explaining_failure():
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

    def rewrite(self, content: bytes) -> None:
        """For a migration."""
        self._file.close()  # Windows replaces no open file
        try:
            write_atomically(self.path, content)
        finally:
            self._open()

    def _open(self) -> None:
        with self.path.open("a+b") as file:
            file.seek(0)
            opening = file.readline(100).removeprefix(BOM_UTF8)  # which an editor may have added
            opening = opening.rstrip(b"\n").partition(b"\0")[0]  # as a crash may have left it
            if not self._format.opening.startswith(opening[: len(self._format.opening)]):
                raise InputError(
                    f"{self.path} is not a store of {self._format.holds}. Move it, or choose another output."
                )
            file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
            if file.read(1) not in (b"", b"\n"):  # a torn line
                file.write(b"\n")
        self._file = self.path.open("ab", buffering=0)

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot write {self.path}: {error.strerror}. The {self._format.holds} in it are safe: "
                "put that right and run the same command again."
            ) from error


@contextmanager
def _locked(store: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    path = Path(f"{store}.lock")
    lock = FileLock(path)
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for another run that is using {store}.", file=sys.stderr, flush=True)
        held = lock.acquire()
    with held:
        try:
            yield
        finally:
            with suppress(OSError):  # on Windows, which removes it itself
                path.unlink()


def _compact(content: dict[str, Any]) -> bytes:
    return json.dumps(content, separators=(",", ":")).encode()
