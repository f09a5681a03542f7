"""What `sets search --out FILE` keeps: the sets in FILE, a word a line, and finished work in FILE.chunks.

Both only grow. Work is stored before its sets are written, so a rerun restores whatever a kill cut off.
"""

import base64
import re
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np

from fairdice.errors import InputError
from fairdice.files import PathLike, check_writable
from fairdice.runs.store import Format, Store
from fairdice.sets.labelled import LabelledSet, Word, word_text
from fairdice.sets.problem import Problem
from fairdice.sets.search.method import Explored, renamed
from fairdice.sets.search.run import Job, Journal

_OTHER_FORMATS = (".json", ".xlsx", ".chunks")


class _Record(NamedTuple):
    search: str
    method: str
    branch: str  # hexadecimal
    listing: bool
    found: int
    words: str  # packed, like the next two
    left: str
    shares: str


def _from_fields(fields: dict[str, Any]) -> _Record:
    return _Record(*(fields[name] for name in _Record._fields))


BRANCHES = Format("fairdice-branch", 1, "search results", _Record._asdict, _from_fields)


def check_list_path(out: PathLike) -> Path:
    if Path(out).suffix.lower() in _OTHER_FORMATS:
        raise InputError(
            f"Cannot write {out}: a search saves plain text, a set a line. End the name in .txt."
        )
    check_writable(f"{out}.chunks")
    return check_writable(out)


@contextmanager
def open_journal(path: Path, problem: Problem) -> Iterator[Journal]:
    store_path = Path(f"{path}.chunks")
    if not store_path.exists():  # refuse a stranger's file before anything is made beside it
        _saved_words(path, problem, verify=True)
    with Store[_Record](store_path, BRANCHES) as store:
        yield _FileJournal(path, problem, store)


class _FileJournal(Journal):
    def __init__(self, path: Path, problem: Problem, store: Store[_Record]) -> None:
        self._path, self._store, self._length = path, store, sum(problem.sizes)
        self._search = "+".join(f"d{size}" for size in problem.sizes) + f", {problem.kind}"
        self._records = {}
        for record in store.records():
            if record.search != self._search:
                raise InputError(f"{path} belongs to another search ({record.search}). Choose another --out.")
            self._records[record.method, record.branch, record.listing] = record
        self._saved, whole = _saved_words(path, problem, verify=False)
        self._append(b"", keep=whole)

    def recall(self, job: Job) -> Explored | None:
        if (record := self._records.pop((job.method.name, job.branch.hex(), job.room > 0), None)) is None:
            return None
        return Explored(
            record.found,
            np.frombuffer(_unpacked(record.words), np.int8).reshape(-1, self._length),
            [bytes.fromhex(branch) for branch in _unpacked(record.left).decode().split(",")[:-1]],
            np.frombuffer(_unpacked(record.shares), "<f8").tolist(),
        )

    def save(self, job: Job, explored: Explored) -> None:
        left = "".join(f"{branch.hex()}," for branch in explored.left).encode()
        parts = map(_packed, (explored.words.tobytes(), left, np.array(explored.shares, "<f8").tobytes()))
        self._store.add(
            _Record(self._search, job.method.name, job.branch.hex(), job.room > 0, explored.found, *parts)
        )

    def found(self, words: Sequence[Word]) -> None:
        if new := [text for text in map(word_text, words) if text not in self._saved]:
            self._saved.update(new)
            self._append("".join(f"{text}\n" for text in new).encode())

    def _append(self, lines: bytes, keep: int | None = None) -> None:
        """With `keep`, the file is first cut to that many bytes, and its last line is ended."""
        try:
            with self._path.open("a+b") as file:
                if keep is not None:
                    file.truncate(keep)
                    file.seek(max(0, keep - 1))
                    lines = b"\n" * (file.read(1) not in b"\n") + lines
                file.write(lines)
        except OSError as error:
            raise InputError(
                f"Cannot write {self._path}: {error.strerror}. The search's work is safe: "
                "put that right and run the same command again."
            ) from error


def _saved_words(path: Path, problem: Problem, verify: bool) -> tuple[set[str], int]:
    """The sets in the file, and its length without a last line that a kill tore."""
    data = path.read_bytes() if path.exists() else b""
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or re.search(rb"\r[^\r\n]", data):
        raise InputError(
            f"{path} is in UTF-16 or has old Mac line ends, so the search cannot add to it. "
            "Save it as plain UTF-8, or choose another --out."
        )
    lines = data.decode("utf-8-sig", "replace").split("\n")
    torn = (
        not verify and len(lines[-1]) < sum(problem.sizes) and set(lines[-1]) <= set(ascii_lowercase + "\0")
    )
    sizes, saved = dict(zip(ascii_lowercase, problem.sizes, strict=False)), set()
    for number, line in enumerate(lines[: len(lines) - torn], start=1):
        if text := line.partition("#")[0].strip():
            word = [ascii_lowercase.find(letter) for letter in text]
            if Counter(text) != sizes or (verify and not problem.is_met_by(LabelledSet.from_word(word))):
                raise InputError(
                    f"{path}, line {number}: this is not one of the sets that this search finds. "
                    "Remove the line, or choose another --out."
                )
            saved.add(word_text(renamed(word, problem.sizes)))
    return saved, len(data) - torn * len(lines[-1])


def _packed(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data)).decode() if data else ""


def _unpacked(text: str) -> bytes:
    return zlib.decompress(base64.b64decode(text)) if text else b""
