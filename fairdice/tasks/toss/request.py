"""What `toss` and `trace` are asked."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from fairdice.files import PathLike
from fairdice.physics.conditions import Table
from fairdice.tasks.options.shared import DieArgument, Reading, Report, Tossing
from fairdice.tasks.request import Flag


@dataclass(frozen=True, eq=False)
class TossRequest(Tossing, Reading):
    """Estimate how often each face comes up.

    Example: fairdice toss prism:sides=5,radius=10,length=15.8 --table felt
    """

    command = "toss"

    die: DieArgument
    tosses: Annotated[
        int | None, Flag("Default 400000 or more, or 100000 on one table, or 2000 on bullet.")
    ] = None
    _: KW_ONLY
    table: Annotated[
        Table | PathLike | None, Flag("everyday (default: any ordinary table), hard, felt or a .toml file.")
    ] = None
    max_bias: Annotated[float | None, Flag("It is called fair within this. Default 0.05.")] = None
    printer: Annotated[
        PathLike | None, Flag("Judge it as this prints it: fdm, resin or a printer's .toml file.")
    ] = None
    pose: Annotated[str | None, Flag("With --printer: flat or upright. Default: as in its file.")] = None
    report: Report = None
    plot: Annotated[PathLike | None, Flag("Draw each result as it is seen from above.", "FILE.png")] = None
    labels: Annotated[
        str | Sequence[object] | None,
        Flag("Names for the results, in place of 1, 2, 3… or a mesh's A, B, C…, with commas between them."),
    ] = None


@dataclass(frozen=True, eq=False)
class TraceRequest(Tossing, Reading):
    die: DieArgument
    tosses: Annotated[int, Flag("How many. Default 10,000.")] = 10_000
    _: KW_ONLY
    table: Annotated[Table | PathLike | None, Flag("everyday (default), hard, felt or a .toml file.")] = None
