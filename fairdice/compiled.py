"""Compiling with numba, with a cache that can only save time and never stops the work."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _ForgivingCache(FunctionCache):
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


def cached_njit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """As `njit(cache=True, **options)`."""

    def compile_lazily(function: Callable[..., Any]) -> Any:
        dispatcher = njit(**options)(function)
        with suppress(RuntimeError, OSError):  # there is nowhere to write
            dispatcher._cache = _ForgivingCache(function)
        return dispatcher

    return compile_lazily
