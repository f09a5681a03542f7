"""What `theory` is asked."""

from dataclasses import dataclass
from typing import Annotated

from fairdice.tasks.options.shared import DieArgument, Reading
from fairdice.tasks.request import Flag


@dataclass(frozen=True, eq=False)
class TheoryRequest(Reading):
    """Give the odds that published formulas predict, and a prism's or a coin's fair length.

    Example: fairdice theory coin:radius=10
    """

    command = "theory"

    die: DieArgument
    beta: Annotated[float | None, Flag("The Gibbs model's β: 2.7 to 5.6 fit real tables. Default 4.")] = None
