"""Opening an SVG file, and refusing what would not be engraved as a browser draws it."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from html.entities import name2codepoint
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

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
_NOT_DRAWN = (
    "defs",
    "symbol",
    "clipPath",
    "mask",
    "pattern",
    "marker",
    "filter",
    "metadata",
    "title",
    "desc",
    "flowRegion",
)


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


def tidy(root: Element) -> None:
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


def check_drawable(name: str, root: Element) -> None:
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
        waiting += [child for child in element if child.tag.removeprefix(SVG) not in _NOT_DRAWN]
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
