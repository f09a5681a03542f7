"""What every engine offers: prepare a die once, then toss batches."""

from importlib.util import find_spec
from typing import Protocol

from fairdice.errors import InputError, unknown_name
from fairdice.physics.conditions import Table, Throw
from fairdice.shapes.die import Die
from fairdice.stats.tally import Tally

ENGINES = ("fast", "bullet")

# Raise this with any change that alters a toss, so that stored counts never mix with new ones.
PHYSICS_VERSION = 1


class Tosser(Protocol):
    def toss(self, seed: int, first: int, count: int) -> Tally:
        """Tosses number `first` to `first + count - 1`. Each depends on the seed and its number alone."""


def is_installed(engine: str) -> bool:
    return engine == "fast" or find_spec("pybullet") is not None


def check_engine(engine: str) -> None:
    if engine not in ENGINES:
        raise unknown_name("engine", engine, ENGINES)
    if not is_installed(engine):
        raise InputError(
            "The engine 'bullet' needs pybullet, which is not installed. "
            "Run `pip install pybullet`, or use the engine 'fast'."
        )


def prepare(engine: str, die: Die, table: Table, throw: Throw, step_scale: float = 1.0) -> Tosser:
    """A tosser for this die. `step_scale` multiplies the time step, to test convergence."""
    check_engine(engine)
    if engine == "bullet":
        from fairdice.physics.bullet import BulletTosser

        return BulletTosser(die, table, throw, step_scale)
    from fairdice.physics.fast.tosser import FastTosser

    return FastTosser(die, table, throw, step_scale)
