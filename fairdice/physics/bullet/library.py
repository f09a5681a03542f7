"""pybullet, imported without the banner that its C code prints on standard error."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any


def _import_quietly() -> Any:
    try:
        screen = os.dup(2)
    except OSError:  # there is no standard error to keep clean
        return import_module("pybullet")
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        return import_module("pybullet")
    finally:
        os.dup2(screen, 2)
        os.close(screen)


pybullet = _import_quietly()
