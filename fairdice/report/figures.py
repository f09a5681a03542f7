"""Writing matplotlib figures: atomically, and the same bytes for the same figure."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from fairdice.files import PathLike, check_output, write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# For each format, the metadata that would differ between runs or versions.
_UNSTAMPED: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
}


def check_plot_path(path: PathLike) -> Path:
    """Refuse now, before any long work, a plot that could not be written."""
    return check_output(path, "a plot", [f".{name}" for name in _UNSTAMPED])


def save_figure(figure: "Figure", path: PathLike, dpi: int = 120) -> Path:
    """Write the figure in the format that the path's suffix names."""
    return write_atomically(check_plot_path(path), figure_bytes(figure, _format(path), dpi))


def figure_bytes(figure: "Figure", file_format: str, dpi: int = 120) -> bytes:
    from matplotlib import rc_context

    stream = io.BytesIO()
    with rc_context({"svg.hashsalt": "fairdice"}):  # otherwise an SVG's ids are random
        figure.savefig(stream, format=file_format, dpi=dpi, metadata=_UNSTAMPED[file_format])
    return stream.getvalue()


def _format(path: PathLike) -> str:
    return Path(path).suffix.lower().removeprefix(".")
