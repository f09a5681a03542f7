"""What an SVG file draws, as a filled outline.

resvg paints it as a browser would, with its strokes, styles, clones, clips and masks. The edge of the paint
is then traced, to about a thousandth of the figure's size. What resvg would draw otherwise is refused.
"""

import functools
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from html.entities import name2codepoint
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring, tostring

import numpy as np
import resvg_py
from contourpy import contour_generator
from manifold3d import CrossSection
from numpy.typing import NDArray
from PIL import Image

from fairdice.errors import InputError
from fairdice.files import note_input

MAX_SVG_BYTES = 1_000_000
MAX_SVG_ELEMENTS = 10_000  # each clone counts afresh
SVG = "{http://www.w3.org/2000/svg}"

_PLAIN = "Save it as plain SVG, with presentation attributes"
_ELEMENTS = {
    **dict.fromkeys(("text", "flowRoot"), "Convert the text to paths"),
    **dict.fromkeys(("image", "feImage"), "Trace the image as paths"),
    **dict.fromkeys(
        ("script", "animate", "animateTransform", "animateMotion", "set"), "Save one still frame"
    ),
    "foreignObject": "Redraw it as paths",
}
# The CSS that the renderer lacks. It would draw the rest without a word.
_VALUES = re.compile(
    r"\b(?:var|calc|min|max|clamp|circle|ellipse|inset|polygon|path|rect|xywh|hwb|(?:ok)?l(?:ab|ch)"
    r"|color(?:-mix)?|light-dark)\(|non-scaling-stroke|\b(?:fill|stroke|content|border|padding)-box"
)
_PROPERTIES = re.compile(
    r"(?:^|[;{\s])(d|r[xy]?|c?[xy]|rotate|scale|translate|offset(?:-path)?|animation(?:-name)?|all|mask-image)\s*:"
    r"|(?:^|[;{\s])(transform)\s*:[^;}]*\d(?:deg|px|turn|rad|em|%)"
)
_SELECTOR = re.compile(r"(?:[\w\s.#*>+,-]|:first-child|\[[\w-]+(?:[~|]?=[^]]*)?])*")
_REFERENCE = re.compile(r"url\(\s*['\"]?([^)'\"]*)")
_DISPLAY = re.compile(r"(?:^|;)\s*display\s*:\s*([\w-]+(?:\s*!)?)")
# Remarks, and fonts, which only text would use.
_NO_EFFECT = re.compile(r"/\*.*?(?:\*/|$)|@font-face\s*\{[^}]*\}?", re.DOTALL)
# Figma follows each colour with a wide-gamut one, for the browsers that know those.
_SECOND_COLOUR = re.compile(r"(?<![\w-])([\w-]+)(:[^;:]+);\s*\1:\s*color\([^)]*\)")
_NO_CSS = re.compile(r"d|id|class|href|(?:aria|data)-.*|\{.*")  # attributes
_LENGTH = re.compile(r"[cr]?[xy][12]?|r|width|height|stroke-width")
_ONLY_IF_WORDED = ("text", "flowRoot", "script")  # editors leave empty ones behind
_NOT_DRAWN = re.compile("defs|symbol|clipPath|mask|pattern|marker|filter|metadata|title|desc|flowRegion")
MAX_SVG_SEGMENTS = 5_000  # of the traced outline
_PIXELS = 800  # along the page's longer side
_MAX_PIXELS = 3000  # for a figure that is small on its page
_INK = 0.15  # paint is engraved if it is at least this far from white, on a scale to 1
_NOTICEABLE = 0.01  # of the figure's area


def read_document(name: str) -> Element:
    """The file's root element."""
    try:
        if not Path(name).is_file():
            raise refusal(name, "does not exist", "Give the path of an .svg file")
        note_input(Path(name))
        with Path(name).open("rb") as stream:
            content = _unpacked(stream.read(MAX_SVG_BYTES + 1))
    except OSError as error:
        raise refusal(name, f"cannot be read ({error.strerror})", "Give another file") from error
    if len(content) > MAX_SVG_BYTES:
        raise refusal(name, f"is over {MAX_SVG_BYTES // 10**6} MB", "Simplify its paths")
    for text in _readings(content):
        try:
            root = fromstring(text)
        except (ParseError, ValueError, LookupError):
            continue
        if root.tag in ("svg", f"{SVG}svg"):
            return root
    raise refusal(name, "is not an SVG file, or is cut short", "Save it as plain SVG")


def _tidy(root: Element) -> None:
    """Respell what a browser would understand but the renderer would not."""
    for element in root.iter():
        if "{" not in element.tag:  # as in a drawing copied out of a web page
            element.tag = SVG + element.tag
        if "viewbox" in element.attrib:  # likewise: a page ignores case
            element.attrib.setdefault("viewBox", element.attrib.pop("viewbox"))
        if "color(" in element.get("style", ""):
            element.set("style", _SECOND_COLOUR.sub(r"\1\2", element.attrib["style"]))
        if element.tag == f"{SVG}style" and "@font-face" in (element.text or ""):
            element.text = _NO_EFFECT.sub("", element.text or "")


def _check_drawable(name: str, root: Element) -> None:
    """Refuse a drawing that uses what the renderer would leave out, or would draw in its own way."""
    for sheet in root.iter(f"{SVG}style"):
        _check_sheet(name, "".join(sheet.itertext()))
    by_id = {element.get("id"): element for element in reversed(list(root.iter()))}
    sheets = "".join(text for sheet in root.iter(f"{SVG}style") for text in sheet.itertext())
    waiting, displays = [root, *_targets(name, _REFERENCE.findall(sheets), by_id)], _displays(sheets)
    for _ in range(MAX_SVG_ELEMENTS):
        if not waiting:
            return
        element = waiting.pop()
        tag, attributes = element.tag.removeprefix(SVG), element.attrib
        if "requiredExtensions" in attributes or "{" in tag or _is_hidden(element, displays):
            continue
        if tag in _ELEMENTS and (tag not in _ONLY_IF_WORDED or "".join(element.itertext()).strip()):
            raise refusal(name, f"holds <{tag}>, which cannot be engraved", _ELEMENTS[tag])
        if tag == "filter":
            raise refusal(name, "uses a filter, such as a blur or a shadow", "Remove the filter")
        values = ";".join(value for key, value in attributes.items() if not _NO_CSS.fullmatch(key))
        _check_css(name, values, attributes.get("style", ""))
        for key, value in attributes.items():
            if element is not root and _LENGTH.fullmatch(key) and re.fullmatch(r"-?\d+,\d+\w*", value):
                raise refusal(name, f"has {key}={value[:20]!r}", "Write its numbers with decimal points")
        if "pathLength" in attributes:
            raise refusal(name, "uses pathLength", "Convert its strokes to paths")
        links = [value for key, value in attributes.items() if key.endswith("href") and tag != "a"]
        waiting += _targets(name, links + _REFERENCE.findall(values), by_id)
        waiting += [child for child in element if not _NOT_DRAWN.fullmatch(child.tag.removeprefix(SVG))]
    raise refusal(name, f"draws over {MAX_SVG_ELEMENTS:,} shapes, or holds a clone of itself", "Simplify it")


def refusal(name: str, fault: str, remedy: str) -> InputError:
    return InputError(f"The symbol {name[:200]} {fault}. {remedy}.")


def _readings(content: bytes) -> Iterator[bytes | str]:
    """As it stands, and then as an editor or a web page may have left it."""
    yield content
    # It may be in another encoding than it declares, and pasting puts space before the declaration.
    wide = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    yield (text := content.decode(wide, "replace").strip("\0\x1a \t\r\n"))
    # A web page knows more entities than XML does, and needs no prefix declared.
    text = re.sub(
        r"&(\w+);", lambda e: f"&#{name2codepoint[e[1]]};" if e[1] in name2codepoint else e[0], text
    )
    yield text if "xmlns:xlink" in text else text.replace("xlink:href", "href")


def _unpacked(content: bytes) -> bytes:
    """Inkscape and Illustrator can save it compressed, as .svgz."""
    with suppress(OSError, EOFError, zlib.error), gzip.open(io.BytesIO(content)) as stream:
        return stream.read(MAX_SVG_BYTES + 1)
    return content


def _displays(sheets: str) -> dict[str, str] | None:
    """The `display` that each class gets, the strongest last; None if other rules may show an element."""
    displays: dict[str, str] = {}
    for selectors, declarations in _rules(sheets):
        for value in _DISPLAY.findall(declarations):
            for selector in map(str.strip, selectors.split(",")):
                if re.fullmatch(r"\.[\w-]+", selector) and "!" not in value:
                    displays.pop(selector[1:], None)
                    displays[selector[1:]] = value
                elif not value.startswith("none"):
                    return None
    return displays


def _is_hidden(element: Element, displays: dict[str, str] | None) -> bool:
    if own := _DISPLAY.findall(element.get("style", "")):
        return own[-1].startswith("none")
    if displays is None:
        return False
    classes = element.get("class", "").split()
    return [element.get("display"), *(displays[name] for name in displays if name in classes)][-1] == "none"


def _rules(sheet: str) -> Iterator[tuple[str, str]]:
    for rule in _NO_EFFECT.sub("", sheet).split("}"):
        selectors, _, declarations = rule.partition("{")
        yield selectors, declarations


def _targets(name: str, links: list[str], by_id: dict[str | None, Element]) -> list[Element]:
    for link in links:
        if not link.strip().startswith("#"):
            raise refusal(name, f"refers to {link[:60]!r}, outside itself", "Copy that into the file")
    return [by_id[key] for link in links if (key := link.strip()[1:]) in by_id]


def _check_sheet(name: str, sheet: str) -> None:
    for selector, declarations in _rules(sheet):
        if "{" in declarations or not _SELECTOR.fullmatch(selector):
            raise refusal(name, f"uses the CSS rule {selector.strip()[:60]!r}, which is not read", _PLAIN)
        _check_css(name, declarations, declarations)


def _check_css(name: str, values: str, declarations: str) -> None:
    if found := _VALUES.search(values):
        raise refusal(name, f"uses the CSS {found[0].rstrip('(')!r}, which is not read", _PLAIN)
    if found := _PROPERTIES.search(declarations):
        raise refusal(name, f"sets {found[1] or found[2]!r} by CSS, which is not read", _PLAIN)


class Figure(NamedTuple):
    shape: CrossSection  # y is up from the page's top left corner, and its longer side is 1
    warning: str | None = None


def read_figure(name: str) -> Figure:
    """Whatever is painted, in any colour but white. White erases, unless all is white."""
    root = read_document(name)
    _tidy(root)
    _check_drawable(name, root)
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
