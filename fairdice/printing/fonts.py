"""Finding a font and reading its outlines. Nothing is ever substituted."""

import contextlib
import functools
import io
import logging
import re
import struct
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from fontTools.pens.basePen import BasePen
from fontTools.ttLib import TTCollection, TTFont, TTLibError

from fairdice.errors import InputError
from fairdice.printing.lettering import Letter, Outline

MAX_FONT_BYTES = 100_000_000
_CURVE_STEPS = np.linspace(0, 1, 9)[1:, None]
_DIGIT_HEIGHT = 0.72  # of the em, in most fonts
_DEFAULT_WIDTH = 0.88  # DejaVu Sans Bold is wide; narrowed, two digits stand taller in a face
_DEFAULT_TIGHTNESS = 0.95  # of its own letter spacing
# What fontTools raises on a file that is not a font, or is cut short.
_DAMAGE = (
    *(TTLibError, OSError, struct.error, zlib.error, ImportError, RuntimeError, AssertionError),
    *(LookupError, ValueError, TypeError, AttributeError),
)

# Otherwise fontTools prints its own remarks on harmless faults, and on those that get our message.
logging.getLogger("fontTools").addHandler(logging.NullHandler())


def find_font(font: str, folder: Path = Path()) -> str:
    """The file for a path from `folder`, or for an installed font's name such as "Liberation Sans Bold".

    A face of a collection follows a #, by its number from 0 or by its name, and is kept.
    """
    path, face = _located(font, folder)
    return f"{path}#{face}" if face else str(path)


def _located(font: str, folder: Path) -> tuple[Path, str]:
    for name, face in ((font, ""), font.rpartition("#")[::2]):
        path = Path(name)
        with contextlib.suppress(OSError, RuntimeError):  # too long for a path, or an unknown ~user
            if (folder / path.expanduser()).is_file():
                return (folder / path.expanduser()).absolute(), face
        if path.name == name and (installed := installed_fonts().get(_plain(path.stem))):
            return installed, face
    raise InputError(
        f"No font {font[:200]!r} was found. Give the path of a .ttf or .otf file, or an installed font's "
        "file name, such as DejaVuSerif-Bold; or leave out --font for the default."
    )


def _default_font() -> Path:
    matplotlib = find_spec("matplotlib")  # by path: importing it is slow
    assert matplotlib and matplotlib.origin
    return Path(matplotlib.origin).parent / "mpl-data/fonts/ttf/DejaVuSans-Bold.ttf"


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower())).removesuffix("regular")


@functools.cache
def installed_fonts() -> dict[str, Path]:
    from matplotlib.font_manager import findSystemFonts

    paths = [*sorted(map(Path, findSystemFonts())), *sorted(_default_font().parent.glob("*.ttf"))]
    return {_plain(path.stem): path for path in paths}


class Font:
    """A font's characters as filled outlines, in units of the height of its digits."""

    def __init__(self, path: Path, face: str, is_default: bool) -> None:
        self.name = path.name
        width = _DEFAULT_WIDTH if is_default else 1.0
        self.tightness = _DEFAULT_TIGHTNESS if is_default else 1.0
        if path.stat().st_size > MAX_FONT_BYTES:
            raise InputError(f"The font {path} is over {MAX_FONT_BYTES // 10**6} MB. Choose a smaller one.")
        try:
            self._data = path.read_bytes()
            self._number = _face_number(self._data, face, self.name)
            self._font = TTFont(io.BytesIO(self._data), fontNumber=self._number)
            self._glyphs, self._names = self._font.getGlyphSet(), _character_map(self._font)
            self._scale = np.array([width, 1]) / (_DIGIT_HEIGHT * self._font["head"].unitsPerEm)
        except InputError:
            raise
        except _DAMAGE as error:
            raise self._unreadable() from error

    def character(self, character: str) -> Letter:
        name = self._names.get(ord(character), ".notdef")
        if name == ".notdef" or not (self._outline(name) or character.isspace()):
            raise InputError(
                f"The font {self.name} has no glyph for {character!r} (U+{ord(character):04X}). "
                "Choose a --font that has it, or change the label."
            )
        return self._letter(name, 0, 0, self._glyphs[name].width)

    @functools.lru_cache(maxsize=1024)  # noqa: B019 (fonts are cached too)
    def typeset(self, text: str) -> tuple[Letter, ...]:
        """The text's letters from the left, with kerning, ligatures and accents."""
        plain = tuple(map(self.character, text))
        if len(text) == 1:
            return plain
        import uharfbuzz

        letters = []
        for run, direction in _runs(text):
            line = uharfbuzz.Buffer()
            line.add_str(run)
            line.guess_segment_properties()
            line.direction, line.language = direction, "und"  # and not the machine's language
            uharfbuzz.shape(self._shaper, line)
            if not all(glyph.codepoint for glyph in line.glyph_infos):  # HarfBuzz lacks this character map
                return plain
            letters += [
                self._letter(self._font.getGlyphName(glyph.codepoint), at.x_offset, at.y_offset, at.x_advance)
                for glyph, at in zip(line.glyph_infos, line.glyph_positions, strict=True)
            ]
        return tuple(letters)

    def _letter(self, name: str, x: float, y: float, advance: float) -> Letter:
        place = np.array([x, y, self.tightness * advance]) * self._scale[[0, 1, 0]]
        return Letter(self._outline(name), *place.tolist())

    @functools.cached_property
    def _shaper(self) -> Any:
        import uharfbuzz

        data = self._data
        if self._font.flavor:  # a web font, which HarfBuzz cannot unpack
            unpacked, font = io.BytesIO(), TTFont(io.BytesIO(data))
            font.flavor = None
            font.save(unpacked)
            data = unpacked.getvalue()
        return uharfbuzz.Font(uharfbuzz.Face(data, self._number))

    @functools.lru_cache(maxsize=1024)  # noqa: B019
    def _outline(self, name: str) -> Outline:
        pen = _Contours(self._glyphs)
        try:
            self._glyphs[name].draw(pen)
        except _DAMAGE as error:
            raise self._unreadable() from error
        return outline_of(np.array(contour) * self._scale for contour in pen.contours)

    def _unreadable(self) -> InputError:
        return InputError(f"Cannot read {self.name} as a font. Give an undamaged .ttf or .otf file.")


def load_font(font: str | None) -> Font:
    path, face = (_default_font(), "") if font is None else _located(font, Path())
    return _load(path, face, path.stat().st_mtime_ns, font is None)


@functools.lru_cache(maxsize=8)
def _load(path: Path, face: str, _changed: int, is_default: bool) -> Font:
    return Font(path, face, is_default)


def outline_of(contours: Iterable[Any]) -> Outline:
    """From an array (n, 2) for each contour."""
    return tuple(tuple(np.ravel(contour).tolist()) for contour in contours)


def _runs(text: str) -> Iterator[tuple[str, str]]:
    """Its stretches of one direction, from the left, by Unicode's bidirectional rules. Each is as typed."""
    from bidi.algorithm import get_display

    shown = str(get_display(text))
    kinds = "".join({"R": "R", "AL": "R", "NSM": "m"}.get(unicodedata.bidirectional(c), "L") for c in shown)
    # Shown from the right, a mark comes before the letter that it sits on.
    for run in re.finditer("((?:m*R)+)|(?:(?!m*R).)+", kinds):
        own = shown[run.start() : run.end()]
        yield (own[::-1], "rtl") if run[1] else (own, "ltr")


def _face_number(data: bytes, face: str, file: str) -> int:
    """Which font of a collection is meant by a number, a full name or a style such as "Bold"."""
    if not face:
        return 0
    fonts = (
        TTCollection(io.BytesIO(data), lazy=True).fonts if data[:4] == b"ttcf" else [TTFont(io.BytesIO(data))]
    )
    tables = [font.get("name") for font in fonts]
    full = [(table and table.getBestFullName()) or "" for table in tables]
    styles = [(table and table.getBestSubFamilyName()) or "" for table in tables]
    for names in (map(str, range(len(fonts))), full, styles):
        matches = [number for number, name in enumerate(names) if name and _plain(name) == _plain(face)]
        if len(matches) == 1:
            return matches[0]
    listed = ", ".join(f"#{number} {name}".strip() for number, name in enumerate(full[:40]))
    raise InputError(f"The font {file} has no one face {face[:80]!r}. Choose from: {listed}.")


def _character_map(font: TTFont) -> dict[int, str]:
    """Glyph names by character. A symbol font keeps its own from U+F000, to be typed as plain letters."""
    if best := font.getBestCmap():
        return best
    if symbols := font["cmap"].getcmap(3, 0):
        typed = {code - 0xF000: name for code, name in symbols.cmap.items() if 0xF000 <= code <= 0xF0FF}
        return typed | symbols.cmap
    old_mac = font["cmap"].getcmap(1, 0)
    return (
        {ord(bytes([code]).decode("mac_roman")): name for code, name in old_mac.cmap.items()}
        if old_mac
        else {}
    )


class _Contours(BasePen):
    """Flattens curves into polygons. An open contour is taken as closed."""

    def __init__(self, glyphs: Any) -> None:
        super().__init__(glyphs)
        self.skipMissingComponents = False
        self.contours: list[list[Any]] = []

    def _moveTo(self, point: Any) -> None:
        self.contours.append([point])

    def _lineTo(self, point: Any) -> None:
        self.contours[-1].append(point)

    def _curveToOne(self, b: Any, c: Any, d: Any) -> None:
        t, a = _CURVE_STEPS, self.contours[-1][-1]
        self.contours[-1].extend((1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d)
