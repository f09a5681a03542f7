"""What `audit` is asked."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated

from fairdice.files import PathLike
from fairdice.tasks.options.shared import Filling, Pick, Report, Tossing, Unit
from fairdice.tasks.request import Flag

if TYPE_CHECKING:
    from fairdice.readers.logs.source import Rolls
    from fairdice.sets.labelled import LabelledSet
    from fairdice.shapes.die import Die

_IN_PYTHON = (
    "Or an open file, or pasted text of several lines; a list, array, Series or DataFrame; or a mapping of "
    "face to count, or of each die's name to its rolls or counts."
)


@dataclass(frozen=True, eq=False)
class AuditRequest(Tossing, Filling):
    """Test a log of real rolls for bias.

    Example: fairdice audit rolls.txt --faces 20
    """

    command = "audit"

    rolls: Annotated["Rolls", Flag("Rolls or counts, of one die or several.", "FILE", python=_IN_PYTHON)]
    _: KW_ONLY
    faces: Annotated[int | None, Flag("The number of faces. Default: as the log shows.")] = None
    labels: Annotated[
        str | Sequence[object] | None,
        Flag(
            "What each face shows, such as sun,sun,rain. With --die, the names of its results, as for toss."
        ),
    ] = None
    expect: Annotated[str | None, Flag("Dice notation, such as 2d6, that the rolls are totals of.")] = None
    die: Annotated[
        "Die | PathLike | LabelledSet | Sequence[Die | PathLike] | None",
        Flag(
            "Test against this shape's simulated chances; repeat it for each die of the log. "
            "Or a set, such as ford-4d12.",
            repeats=True,
        ),
    ] = None
    column: Annotated[str | None, Flag("The column of rolls, by name or number; or one die's name.")] = None
    by: Annotated[str | None, Flag("Judge the rolls apart by this column, such as player.")] = None
    max_bias: Annotated[float, Flag("The most that a fair die's face may be off. Default 0.1: 10%.")] = 0.1
    fixed: Annotated[bool, Flag("Use a test that needs fewer rolls, but holds for one look only.")] = False
    sequential: Annotated[bool | None, Flag("Use a test that holds however often you look: the default.")] = (
        None
    )
    tosses: Annotated[int | None, Flag("To simulate for --die. Default: 100 a roll, from 200000.")] = None
    unit: Unit = None
    pick: Pick = None
    out: Annotated[PathLike | None, Flag("Save the audit, which odds can roll.", "FILE.json")] = None
    plot: Annotated[PathLike | None, Flag("Draw each face's bias: .png, .svg or .pdf.", "FILE.png")] = None
    report: Report = None
