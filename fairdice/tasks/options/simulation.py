"""The settings that every task that simulates takes."""

from dataclasses import dataclass, field, replace
from typing import Any, TypedDict, Unpack

from fairdice.errors import InputError, check_names
from fairdice.files import PathLike
from fairdice.physics.conditions import SETTINGS, TABLE_SETTINGS, THROW_SETTINGS, Table, Throw
from fairdice.physics.engine import check_engine
from fairdice.physics.everyday import EVERYDAY, EverydayRange
from fairdice.physics.settings import values_of
from fairdice.readers.conditions import read_table, read_throw
from fairdice.report.conditions import condition_facts, facts_text
from fairdice.runs.job import Job
from fairdice.runs.progress import Progress
from fairdice.runs.runner import Runner
from fairdice.shapes.die import ROLL_AGAIN, Die
from fairdice.shapes.symmetry import is_fair_by_symmetry
from fairdice.tasks.options.limits import (
    checked_seed,
    checked_workers,
)
from fairdice.tasks.options.shared import Tossing


class OptionsButTable(TypedDict, total=False):
    throw: Throw | PathLike | None
    engine: str
    seed: int
    workers: int | None
    scheduler: str | None
    restitution: float | None
    friction: float | None
    rolling_friction: float | None
    height: float | None
    speed: float | None
    spin: float | None
    progress: Progress


class SimulationOptions(OptionsButTable, total=False):
    table: Table | PathLike | None


@dataclass(frozen=True)
class Simulation:
    """Checked settings: making one refuses bad input before any tossing."""

    table: Table
    throw: Throw
    engine: str
    seed: int
    workers: int | None
    scheduler: str | None
    progress: Progress = field(compare=False)
    everyday: EverydayRange | None = None  # for `--table everyday`; `table` and `throw` are then its middle

    @classmethod
    def of(cls, request: Tossing, *, ranges: bool = False) -> "Simulation":
        """`ranges` allows a range of tables, such as everyday."""
        return cls.from_options(ranges, **request.given(Tossing))

    @classmethod
    def from_options(
        cls, takes_everyday: bool = False, /, **options: Unpack[SimulationOptions]
    ) -> "Simulation":
        given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        check_names("option", options, SimulationOptions.__annotations__)
        everyday = _everyday(given, takes_everyday)
        table, throw = everyday.middle if everyday else _conditions(given)
        engine = given.get("engine", "fast")
        check_engine(engine)
        seed, workers = checked_seed(given.get("seed", 0)), checked_workers(given.get("workers"))
        scheduler, progress = given.get("scheduler"), given.get("progress", True)
        return cls(table, throw, engine, seed, workers, scheduler, progress, everyday)

    def __getstate__(self) -> dict[str, Any]:
        """A result keeps its settings and must pickle, which the caller's function may not."""
        return {**vars(self), "progress": self.progress is True}

    def job(self, die: Die) -> Job:
        return Job(die, self.table, self.throw, self.engine, self.seed)

    def runner(self) -> Runner:
        return Runner(self.workers, self.scheduler, self.progress)

    def keeps_symmetry(self, die: Die) -> bool:
        """Whether the die is fair by symmetry with this throw. A flip tells a prism's ends from its sides."""
        on_ends = {face in die.ends for face, label in enumerate(die.labels) if label != ROLL_AGAIN}
        return not (self.throw.style == "flip" and len(on_ends) > 1) and is_fair_by_symmetry(die)

    def to_json(self) -> dict[str, Any]:
        """What every simulated figure must carry. A setting that varies is None."""
        varied = dict.fromkeys(self.everyday.spans if self.everyday else ())
        table, throw = (
            {name: varied.get(name, value) for name, value in values_of(each).items()}
            for each in (self.table, self.throw)
        )
        return {
            "engine": self.engine,
            "seed": self.seed,
            "table": {"name": self.table.name, **table},
            "throw": {"name": self.throw.name, **throw, "style": self.throw.style},
        }

    def facts(self) -> list[tuple[str, str]]:
        table, throw = self.everyday.in_words() if self.everyday else (self.table, self.throw)
        return condition_facts(table, throw, self.engine, self.seed)

    def __str__(self) -> str:
        return facts_text(self.facts())


def names_everyday(source: object) -> bool:
    return isinstance(source, str) and source.strip().lower() == EVERYDAY


def _everyday(given: dict[str, Any], allowed: bool) -> EverydayRange | None:
    """The range, if it is asked for. A throw or a setting that is also given is held."""
    if not names_everyday(given.get("table")):
        return None
    if not allowed:
        raise InputError(
            "everyday is a range of tables, which only toss, design and validate take. "
            "Give --table hard, felt or a .toml file."
        )
    held: dict[str, Any] = {}
    if "throw" in given and not names_everyday(given["throw"]):
        throw = read_throw(given["throw"])
        held = {**values_of(throw), "style": throw.style}
    return EverydayRange(held | {name: given[name] for name in SETTINGS if name in given})


def _conditions(given: dict[str, Any]) -> tuple[Table, Throw]:
    table, table_throw = read_table(given.get("table", "hard"))
    throw = read_throw(given.get("throw", table_throw or "roll"))
    if changes := {name: given[name] for name in TABLE_SETTINGS if name in given}:
        table = replace(table, **changes, name=f"adjusted {table.name}", plausible=())
    if changes := {name: given[name] for name in THROW_SETTINGS if name in given}:
        throw = replace(throw, **changes, name=f"adjusted {throw.name}")
    return table, throw
