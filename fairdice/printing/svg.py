"""Reading an SVG file as one filled figure."""

import io
from pathlib import Path
from xml.etree.ElementTree import ParseError, fromstring

import numpy as np
import svgelements as svg
from manifold3d import CrossSection

from fairdice.errors import InputError

MAX_SVG_BYTES = 1_000_000
MAX_SVG_SEGMENTS = 5_000
_CURVE_STEPS = np.linspace(0, 1, 13)[1:]
_REFUSED = {
    "text": "Convert the text to paths",
    "image": "Trace the image as paths",
    "clipPath": "Apply its clipping to the paths",
    "mask": "Apply its mask to the paths",
    "use": "Unlink its clones",
}
# What svgelements raises on attributes that it cannot make sense of.
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


def read_symbol(name: str) -> CrossSection:
    """What the drawing fills, with y up. A white fill erases, unless all is white."""
    content = _content(name)
    try:
        shapes = [s for s in svg.SVG.parse(io.BytesIO(content)).elements() if isinstance(s, svg.Shape)]
        paths = [abs(svg.Path(shape)) for shape in shapes if shape.values.get("visibility") != "hidden"]
    except _DAMAGE as error:
        raise _refusal(name, "is damaged", "Save it again as plain SVG") from error
    if sum(map(len, paths)) > MAX_SVG_SEGMENTS:
        raise _refusal(name, f"has over {MAX_SVG_SEGMENTS:,} segments", "Simplify its paths")
    if any(_is_painted(path.stroke) and (not _is_painted(path.fill) or _is_white(path)) for path in paths):
        raise _refusal(
            name, "is drawn with lines, but only fills are engraved", "Convert its strokes to paths"
        )
    filled = [path for path in paths if _is_painted(path.fill)]
    all_white = all(map(_is_white, filled))
    figure = CrossSection()
    for path in filled:
        erases = _is_white(path) and not all_white
        figure = figure - _area(name, path) if erases else figure + _area(name, path)
    if figure.is_empty():
        raise _refusal(name, "fills nothing", "Draw the symbol as filled shapes")
    return figure


def _content(name: str) -> bytes:
    try:
        if not Path(name).is_file():
            raise _refusal(name, "does not exist", "Give the path of an .svg file")
        with Path(name).open("rb") as stream:
            content = stream.read(MAX_SVG_BYTES + 1)
    except OSError as error:
        raise _refusal(name, f"cannot be read ({error.strerror})", "Give another file") from error
    if len(content) > MAX_SVG_BYTES:
        raise _refusal(name, f"is over {MAX_SVG_BYTES // 10**6} MB", "Simplify its paths")
    content = content.lstrip()  # XML allows nothing before its declaration, but pasting puts it there
    try:
        tags = {element.tag.rpartition("}")[2] for element in fromstring(content).iter()}
    except (ParseError, ValueError, LookupError) as error:
        raise _refusal(name, "is not an SVG file", "Save it as plain SVG") from error
    for tag in sorted(tags & _REFUSED.keys()):
        raise _refusal(name, f"holds <{tag}>, which cannot be engraved", _REFUSED[tag])
    return content


def _is_painted(colour: svg.Color | None) -> bool:
    return colour is not None and colour.value is not None and colour.alpha > 0


def _is_white(path: svg.Path) -> bool:
    return path.fill.lightness > 0.95


def _area(name: str, path: svg.Path) -> CrossSection:
    contours: list[list[tuple[float, float]]] = [[]]
    try:
        for segment in path:
            if isinstance(segment, svg.Move):
                contours.append([])
            points = segment.npoint(_CURVE_STEPS) if isinstance(segment, svg.Curve) else [segment.end]
            contours[-1] += [(float(x), -float(y)) for x, y in points]
    except _DAMAGE as error:
        raise _refusal(name, "has a damaged path", "Save it again as plain SVG") from error
    polygons = [np.array(contour) for contour in contours if len(contour) > 2]
    if not all((np.abs(polygon) < 1e7).all() for polygon in polygons):
        raise _refusal(name, "has a point beyond 10,000,000", "Scale the drawing down")
    even_odd = path.values.get("fill-rule") == "evenodd"
    return CrossSection.even_odd(polygons) if even_odd else CrossSection.non_zero(polygons)


def _refusal(name: str, fault: str, remedy: str) -> InputError:
    return InputError(f"The symbol {name[:200]} {fault}. {remedy}.")
