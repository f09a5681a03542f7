"""Writing files so that a failure never leaves half of one."""

import os
import uuid
from collections.abc import Sequence
from pathlib import Path

from fairdice.errors import InputError

PathLike = str | os.PathLike[str]


def check_writable(path: PathLike, *, folder: bool = False) -> Path:
    """Refuse now, before any long work, an output that could not be written. Creates nothing."""
    target = Path(path).expanduser()
    try:
        if target.exists() and target.is_dir() != folder:
            found, wanted = ("file", "folder") if folder else ("folder", "file")
            raise InputError(f"Cannot write {target}: it is a {found}. Name a {wanted}.")
        if not folder and target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise InputError(f"Cannot write {target}: it is not a writable file. Choose another path.")
        home = target.absolute() if folder else target.absolute().parent
        probe = _scratch_in(next(place for place in (home, *home.parents) if place.exists()))
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise _cannot_write(target, error) from error
    return target


def check_output(path: PathLike, what: str, suffixes: Sequence[str]) -> Path:
    """As `check_writable`, for a file whose suffix names its format. `what` is such as "a plot"."""
    if Path(path).suffix.lower() not in suffixes:
        *others, last = suffixes
        endings = f"{', '.join(others)} or {last}" if others else last
        raise InputError(f"Cannot write {what} as {path}: the name must end in {endings}.")
    return check_writable(path)


def write_atomically(path: PathLike, content: bytes | str) -> Path:
    """Write the whole file, text as UTF-8, or leave what was there. Makes missing folders."""
    target = check_writable(path)
    real = target.resolve()
    scratch = _scratch_in(real.parent)
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        with scratch.open("wb") as stream:
            stream.write(content.encode() if isinstance(content, str) else content)
            stream.flush()
            os.fsync(stream.fileno())
        scratch.replace(real)
    except OSError as error:
        raise _cannot_write(target, error) from error
    finally:
        scratch.unlink(missing_ok=True)
    return target


def _scratch_in(folder: Path) -> Path:
    return folder / f".fairdice-{uuid.uuid4().hex}.tmp"


def _cannot_write(target: Path, error: OSError) -> InputError:
    return InputError(f"Cannot write {target}: {error.strerror}. Choose a place that can be written.")
