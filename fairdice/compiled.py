"""Compiling with numba, with a cache that can only save time: it never stops the work or gives old code."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

# At a module's top level. Parsing each file in full would add a tenth of a second to every run.
_IMPORT = re.compile(r"^(?:from ([\w.]+) )?import (\([^)]*\)|.*)", re.MULTILINE)


def cached_njit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """As `njit(cache=True, **options)`, but a change in any file that it imports also recompiles it."""

    def compile_lazily(function: Callable[..., Any]) -> Any:
        dispatcher = njit(**options)(function)
        with suppress(RuntimeError, OSError):  # there is nowhere to write
            dispatcher._cache = _ForgivingCache(function)
        return dispatcher

    return compile_lazily


class _ForgivingCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _SignedFiles(self.cache_path, self._impl.filename_base, _sources_digest(function))

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # numba would first import all that it can compile, which a cached function does not need.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:  # numba unpickles an old index, with its old names, before it checks its age
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # a full disk, or an old index that could not be replaced
            super().save_overload(signature, compiled)


class _SignedFiles(IndexDataCacheFile):
    """Each file of code says what it was compiled from.

    numba writes its index first and reuses file names, so a failed write, or two runs that compile at once,
    leave the index pointing at other code.
    """

    def save(self, key: Any, code: Any) -> None:
        super().save(key, ((self._source_stamp, key), code))

    def load(self, key: Any) -> Any:
        origin, code = super().load(key) or (None, None)
        return code if origin == (self._source_stamp, key) else None


def _sources_digest(function: Callable[..., Any]) -> str:
    """Of the function's file, and of all in its package that this imports, directly or not."""
    own, module = Path(function.__code__.co_filename), function.__module__
    root, package = own.parents[module.count(".")], module.partition(".")[0]
    sources: dict[Path, str] = {}
    waiting = [own]
    while waiting:
        if (file := waiting.pop()) in sources or not file.is_file():
            continue
        sources[file] = file.read_text("utf-8")
        for origin, names in _IMPORT.findall(sources[file]):
            for name in (origin, *(f"{origin}.{each}".lstrip(".") for each in re.findall(r"[\w.]+", names))):
                if name.startswith(f"{package}."):
                    place = root.joinpath(*name.split("."))
                    waiting += [place.with_suffix(".py"), place / "__init__.py"]
    return hashlib.sha256("\0".join(sources.values()).encode()).hexdigest()
