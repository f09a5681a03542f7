"""What every command gives back."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from fairdice.errors import InputError
from fairdice.files import PathLike, write_atomically
from fairdice.report.document import Document, Picture
from fairdice.report.figures import figure_bytes
from fairdice.report.text import as_text


class Result:
    """It says what it has to say once, as a document, and prints and shows in a notebook by that."""

    def document(self, full: bool = False) -> Document:
        """The short answer or, if `full`, the report with all its evidence, which may take a while."""
        raise NotImplementedError

    def to_json(self) -> dict[str, Any]:
        raise NotImplementedError

    @property
    def headline(self) -> str:
        """The answer, in one plain line."""
        return self.document().headline

    def __str__(self) -> str:
        return as_text(self.document())

    def _repr_html_(self) -> str:
        from fairdice.report.html.render import fragment

        page = self.document()
        return fragment(replace(page, blocks=[*page.blocks, *self._pictures()]))

    def __repr__(self) -> str:
        return str(self)

    def _pictures(self) -> list[Picture]:
        """Its plot, if it has one."""
        if not hasattr(self, "plot"):
            return []
        from matplotlib.figure import Figure

        figure = Figure((6.4, 3.6), layout="constrained")
        try:
            self.plot(figure.subplots())
        except InputError:  # it needs more than one pair of axes
            return []
        return [Picture(figure_bytes(figure, "png", 100))]


def write_report(result: Result, path: PathLike, command: list[str]) -> Path:
    """`command` is the request's words."""
    from fairdice.report.html.render import render

    return write_atomically(path, render(replace(result.document(full=True), command=command)))
