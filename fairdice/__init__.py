"""Is this die fair, and how do I make one that is?

The names in `__all__` are the public interface; everything in the subpackages may change.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that a call pays only for the libraries that it needs.
_HOMES = {
    "InputError": "errors",
    "Die": "shapes.die",
    "Table": "physics.conditions",
    "Throw": "physics.conditions",
    "prism": "shapes.prism",
    "coin": "shapes.coin",
    "cuboid": "shapes.cuboid",
    "read_die": "readers.die_text",
    "design": "tasks.design",
    "toss": "tasks.toss",
    "theory": "tasks.theory",
    "sweep": "tasks.sweep",
    "export": "tasks.export",
    "validate": "tasks.validate",
    "calibrate": "tasks.calibrate",
    "audit": "tasks.audit",
    "odds": "tasks.odds",
    "sets_check": "tasks.sets_check",
    "sets_search": "tasks.sets_search",
    "sets_build": "tasks.sets_build",
    "sets_near": "tasks.sets_near",
    "sets_list": "tasks.sets_list",
    "sets_export": "tasks.sets_export",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fairdice' has no attribute {name!r}")
    return getattr(import_module(f"fairdice.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
