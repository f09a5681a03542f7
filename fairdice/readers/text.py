"""The one way in for a file that someone brings: any usual encoding and line ending."""

import codecs
import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fairdice.errors import InputError
from fairdice.files import PathLike, note_input

MAX_BYTES = 200_000_000

_MARKS = (  # UTF-32's mark starts with UTF-16's, so it goes first
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DOS_END_OF_FILE = "\x1a"


def read_text(path: PathLike, max_bytes: int = MAX_BYTES) -> str:
    """The file's text, with "\\n" for every line ending. An empty file is refused."""
    return decode(read_bytes(path, max_bytes), path)


def read_json(path: PathLike, remedy: str, max_bytes: int = MAX_BYTES) -> Any:
    """The file's JSON value. `remedy` ends the message if it holds none."""
    text = read_text(path, max_bytes)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise bad_line(path, error.lineno, f"this is not JSON ({error.msg}). {remedy}") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path} nests too deeply or has too long a number. {remedy}") from error


def read_bytes(path: PathLike, max_bytes: int = MAX_BYTES) -> bytes:
    try:
        file = Path(path).expanduser()
        note_input(file)
        with file.open("rb") as stream:
            # A pipe has no size, so the read itself is bounded too.
            if file.stat().st_size <= max_bytes and len(data := stream.read(max_bytes + 1)) <= max_bytes:
                return data
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {str(path)[:200]}: {error.strerror}. Check the path.") from error
    except (TypeError, ValueError, RuntimeError) as error:  # not a path; a NUL in it; ~ of no user
        raise InputError(f"Cannot read {repr(path)[:200]}: it is not a path. Name a file.") from error
    raise InputError(f"{path} is larger than the limit of {max_bytes / 1e6:g} MB. Use a smaller file.")


def decode(data: bytes, path: PathLike) -> str:
    """`read_text` for bytes that are already read; `path` is for messages."""
    text = _decoded(data, path).replace("\r\n", "\n").replace("\r", "\n")
    # Files joined end to end keep each one's byte-order mark.
    text = text.replace("\ufeff", "").removesuffix(_DOS_END_OF_FILE)
    if (at := text.find("\0")) >= 0:
        raise bad_line(path, text.count("\n", 0, at) + 1, "a NUL byte is not text. Save it as plain text.")
    if not text or text.isspace():
        raise bad_line(path, 1, "the file is empty. Check that it was saved.")
    return text


def loosely_decoded(data: bytes) -> str:
    """For a format whose keywords and numbers are ASCII, so that a name in any encoding does no harm."""
    text = data.decode(_likely_encodings(data)[0], "replace").replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\ufeff", "").rstrip("\0" + _DOS_END_OF_FILE)


def bad_line(path: PathLike, line: int, problem: object) -> InputError:
    """The error for one line of a file."""
    return InputError(f"{path}, line {line}: {problem}")


@contextlib.contextmanager
def at_line(path: PathLike, line: int) -> Iterator[None]:
    """Add the file and the line to any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise bad_line(path, line, error) from error


def _decoded(data: bytes, path: PathLike) -> str:
    for encoding in _likely_encodings(data):
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")


def _likely_encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    # Without a mark, UTF-16 shows in the zero half of each Latin character.
    head = data[:4000]
    for encoding, halves in (("utf-16-le", head[1::2]), ("utf-16-be", head[::2])):
        if 2 * halves.count(0) > len(halves):
            return (encoding,)
    return ("utf-8", "cp1252")
