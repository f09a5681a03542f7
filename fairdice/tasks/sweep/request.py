"""What `sweep` is asked."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from fairdice.files import PathLike
from fairdice.tasks.options.shared import DieArgument, Reading, Tossing
from fairdice.tasks.request import Flag


@dataclass(frozen=True, eq=False)
class SweepRequest(Tossing, Reading):
    """Toss a die over a range of shapes, tables or throws, and find where it is fair.

    Example: fairdice sweep prism:sides=5,radius=10 --vary length=8:24:17 --out d7.csv --plot d7.png
    """

    command = "sweep"

    die: DieArgument
    vary: Annotated[
        str | Sequence[str] | Mapping[str, Any],
        Flag(
            "A parameter, which the die may then leave out, or a setting: length=8:24:17 (from:to:points), "
            "friction=0.1,0.4 or table=hard,felt,everyday. May repeat.",
            "NAME=VALUES",
            repeats=True,
            python='Or a mapping, such as {"friction": [0.1, 0.4]}. Lengths are in mm.',
        ),
    ]
    tosses: Annotated[int | None, Flag("At each point. Default 100000, or 2000 on bullet.")] = None
    _: KW_ONLY
    out: Annotated[
        PathLike | None, Flag("The results. Tosses are kept beside it, so a rerun resumes.", "FILE.csv")
    ] = None
    plot: Annotated[PathLike | None, Flag("A plot: .png, .svg or .pdf.", "FILE.png")] = None
    measured: Annotated[
        PathLike | None,
        Flag("Real tosses to set beside them, in columns such as thickness, heads, tails and edge.", "FILE"),
    ] = None
    fresh: Annotated[bool, Flag("Toss anew what older physics stored.")] = False
