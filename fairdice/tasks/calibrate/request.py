"""What `validate` and `calibrate` are asked."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated, Any

from fairdice.files import PathLike
from fairdice.physics.conditions import Table
from fairdice.tasks.options.shared import Reading, Tossing
from fairdice.tasks.request import Flag

if TYPE_CHECKING:
    from fairdice.shapes.die import Die

_STUDY = "A file of measured tosses, or the published square-prisms, pentagonal-prisms or coins."

Plot = Annotated[PathLike | None, Flag("Draw modelled against measured: .png, .svg or .pdf.", "FILE.png")]


@dataclass(frozen=True, eq=False)
class ValidateRequest(Tossing):
    """Predict measured tosses, beside the closed forms.

    Example: fairdice validate square-prisms --table felt
    """

    command = "validate"

    measured: Annotated[PathLike, Flag(f"{_STUDY} A row that names a throw gets that throw.", "FILE")]
    _: KW_ONLY
    tosses: Annotated[int | None, Flag("For each die. Default 100,000, or 2,000 on bullet.")] = None
    plot: Plot = None
    table: Annotated[
        Table | PathLike | None,
        Flag("hard (default), felt, a .toml file, or everyday: does each real die lie within that range?"),
    ] = None


@dataclass(frozen=True, eq=False)
class CalibrateRequest(Tossing, Reading):
    """Fit a table to real tosses.

    A setting given as an override is held, and so is a --throw. A --table is where the search centres.

    Example: fairdice calibrate rolls.txt --die out/d7.json --out desk.toml
    """

    command = "calibrate"

    measured: Annotated[
        PathLike | Iterable[Any] | Mapping[Any, int],
        Flag(
            f"{_STUDY} With a die, a log of its rolls.",
            "FILE",
            python="Or the results, or a mapping to counts.",
        ),
    ]
    _: KW_ONLY
    die: Annotated["Die | PathLike | None", Flag("The die that the log is of.")] = None
    out: Annotated[PathLike | None, Flag("The file to write the table and its throw in.", "FILE.toml")] = None
    tosses: Annotated[int | None, Flag("In all. Default: 5 million a die, from 10 to 40 million.")] = None
    plot: Plot = None
    column: Annotated[str | None, Flag("The log's column of rolls, by name or number.")] = None
