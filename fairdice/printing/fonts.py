"""Finding a font and reading its outlines. Nothing is ever substituted."""

import contextlib
import functools
import struct
import zlib
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from fontTools.pens.basePen import BasePen
from fontTools.ttLib import TTFont, TTLibError
from manifold3d import CrossSection

from fairdice.errors import InputError

MAX_FONT_BYTES = 100_000_000
_CURVE_STEPS = np.linspace(0, 1, 9)[1:, None]
_DEFAULT_WIDTH = 0.88  # DejaVu Sans Bold is wide; narrowed, two digits stand taller in a face
# What fontTools raises on a file that is not a font, or is cut short.
_DAMAGE = (
    *(TTLibError, OSError, struct.error, zlib.error, ImportError, RuntimeError, AssertionError),
    *(LookupError, ValueError, TypeError, AttributeError),
)


def find_font(font: str | None) -> Path:
    """The file for a path, or for an installed font's name such as "Liberation Sans Bold"."""
    if font is None:
        matplotlib = find_spec("matplotlib")  # by path: importing it is slow
        assert matplotlib and matplotlib.origin
        return Path(matplotlib.origin).parent / "mpl-data/fonts/ttf/DejaVuSans-Bold.ttf"
    path = Path(font)
    with contextlib.suppress(OSError, RuntimeError):  # too long for a path, or an unknown ~user
        if path.expanduser().is_file():
            return path.expanduser().absolute()
    if path.name == font and (installed := _installed_fonts().get(_plain(path.stem))):
        return installed
    raise InputError(
        f"No font {font[:200]!r} was found. Give the path of a .ttf or .otf file, or an installed font's "
        "file name, such as DejaVuSerif-Bold; or leave out --font for the default."
    )


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower())).removesuffix("regular")


@functools.cache
def _installed_fonts() -> dict[str, Path]:
    from matplotlib.font_manager import findSystemFonts

    paths = [*sorted(map(Path, findSystemFonts())), *sorted(find_font(None).parent.glob("*.ttf"))]
    return {_plain(path.stem): path for path in paths}


class Font:
    """A font's characters as filled outlines, in units of the height of its digits."""

    def __init__(self, path: Path, width: float) -> None:
        self.name = path.name
        if path.stat().st_size > MAX_FONT_BYTES:
            raise InputError(f"The font {path} is over {MAX_FONT_BYTES // 10**6} MB. Choose a smaller one.")
        try:
            with path.open("rb") as stream:
                font = TTFont(stream, fontNumber=0)
            self._glyphs, self._names = font.getGlyphSet(), font.getBestCmap() or {}
            self._scale = np.array([width, 1]) / (0.72 * font["head"].unitsPerEm)
        except _DAMAGE as error:
            raise self._unreadable() from error

    @functools.lru_cache(maxsize=1024)  # noqa: B019 (fonts are cached too)
    def character(self, character: str) -> tuple[CrossSection, float]:
        """Its shape, and how far the pen moves after it."""
        pen = _Contours(self._glyphs)
        name = self._names.get(ord(character), ".notdef")
        try:
            if name != ".notdef":
                self._glyphs[name].draw(pen)
        except _DAMAGE as error:
            raise self._unreadable() from error
        # By the non-zero rule, outlines may overlap and may run either way round.
        shape = CrossSection.non_zero([np.array(contour) * self._scale for contour in pen.contours])
        if name == ".notdef" or (shape.is_empty() and not character.isspace()):
            raise InputError(
                f"The font {self.name} has no glyph for {character!r} (U+{ord(character):04X}). "
                "Choose a --font that has it, or change the label."
            )
        return shape, self._glyphs[name].width * self._scale[0]

    def _unreadable(self) -> InputError:
        return InputError(f"Cannot read {self.name} as a font. Give an undamaged .ttf or .otf file.")


def load_font(font: str | None) -> Font:
    path = find_font(font)
    return _load(path, path.stat().st_mtime_ns, _DEFAULT_WIDTH if font is None else 1.0)


@functools.lru_cache(maxsize=8)
def _load(path: Path, _changed: int, width: float) -> Font:
    return Font(path, width)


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
