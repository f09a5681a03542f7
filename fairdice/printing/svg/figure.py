"""What an SVG file draws, as a filled outline.

resvg paints it as a browser would, with its strokes, styles, clones, clips and masks. The edge of the
paint is then traced, to about a thousandth of the figure's size.
"""

import functools
import io
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import tostring

import numpy as np
import resvg_py
from contourpy import contour_generator
from manifold3d import CrossSection
from numpy.typing import NDArray
from PIL import Image

from fairdice.printing.svg.document import check_drawable, read_document, refusal, tidy

MAX_SVG_SEGMENTS = 5_000  # of the traced outline
_PIXELS = 800  # along the page's longer side
_MAX_PIXELS = 3000  # for a figure that is small on its page
_INK = 0.15  # paint is engraved if it is at least this far from white, on a scale to 1
_NOTICEABLE = 0.01  # of the figure's area


class Figure(NamedTuple):
    shape: CrossSection  # y is up from the page's top left corner, and its longer side is 1
    warning: str | None = None


def read_figure(name: str) -> Figure:
    """Whatever is painted, in any colour but white. White erases, unless all is white."""
    root = read_document(name)
    tidy(root)
    check_drawable(name, root)
    try:
        return _traced(name, tostring(root, encoding="unicode"))
    except RecursionError as error:
        raise refusal(name, "has groups nested too deeply", "Ungroup them") from error


@functools.lru_cache(maxsize=32)
def _traced(name: str, text: str) -> Figure:
    pixels = _PIXELS
    paint, corner = _painted(name, text, pixels)
    if max(paint.shape[:2]) < _PIXELS / 3:  # small on its page
        pixels = min(_MAX_PIXELS, _PIXELS**2 // max(paint.shape[:2]))
        paint, corner = _painted(name, text, pixels)
    colours, opacity = paint[..., :3], paint[..., 3] / np.float32(255)
    darkness = opacity * (1 - np.minimum.reduce(colours.transpose(2, 0, 1)) / np.float32(255))
    if darkness.max() < _INK:
        darkness = opacity
    # The usual tone is full ink, so that the outline runs through the middle of each soft edge.
    inked = darkness[darkness >= _INK]
    if not len(inked):
        raise refusal(name, "fills nothing that can be seen", "Draw the symbol in black")
    plain = _is_one_tone(paint, darkness)
    level = max(0.9 * _INK, np.median(inked) / 2 if plain else 0)
    lines = contour_generator(z=np.pad(darkness[::-1], 1), line_type="Separate").lines(level)
    shape = CrossSection.even_odd([np.asarray(line) for line in lines]).simplify(0.3)
    if shape.num_vert() > MAX_SVG_SEGMENTS:
        raise refusal(name, f"has an outline of over {MAX_SVG_SEGMENTS:,} segments", "Simplify its paths")
    if shape.area() < 4:
        raise refusal(name, "fills nothing that can be seen", "Draw the symbol larger")
    warning = (
        f"The symbol {Path(name).name} has several colours or shades. All but white and the palest are "
        "engraved alike, so look at the result, or redraw it in black and white."
    )
    return Figure(shape.translate(corner).scale((1 / pixels,) * 2), None if plain else warning)


def _painted(name: str, text: str, pixels: int) -> tuple[NDArray[np.uint8], tuple[float, float]]:
    """Red, green, blue and opacity (rows, columns, 4) of the painted part, and its bottom left corner."""
    try:
        png = resvg_py.svg_to_bytes(text, width=pixels, height=pixels, dpi=96, skip_system_fonts=True)
    except ValueError as error:
        raise refusal(name, f"cannot be drawn ({str(error)[:100]})", "Save it again as plain SVG") from error
    image = Image.open(io.BytesIO(bytes(png))).convert("RGBA")
    if (box := image.getbbox()) is None:
        raise refusal(name, "fills nothing that can be seen", "Draw the symbol in black, on its page")
    return np.asarray(image.crop(box)), (box[0] - 0.5, -box[3] - 0.5)


def _is_one_tone(paint: NDArray[np.uint8], darkness: NDArray[np.float32]) -> bool:
    """Whether nearly all the paint is of one colour, away from its soft edges."""
    tones, shades = paint[::2, ::2].astype(np.int16), darkness[::2, ::2]
    steady = np.maximum(
        np.abs(np.diff(tones, axis=0))[:, :-1].max(axis=2), np.abs(np.diff(tones, axis=1))[:-1].max(axis=2)
    )
    tones = tones[:-1, :-1][(steady < 8) & (shades[:-1, :-1] > _INK / 3)]
    others = np.abs(tones - np.median(tones, axis=0)).max(axis=1) > 255 * _INK if len(tones) else np.zeros(1)
    return bool(others.mean() < _NOTICEABLE)
