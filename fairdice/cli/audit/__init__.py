"""The flag that the commands which read a log share."""

from typing import Annotated

import typer

Column = Annotated[str | None, typer.Option(help="The log's column of rolls, by name or number.")]
