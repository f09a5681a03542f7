"""Each result of a die as it looks from straight above, with whatever is cut into it darkened."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image
from scipy.ndimage import grey_closing, maximum_filter

from fairdice.shapes.hull import Floats, Ints, plane_axes, unit_vectors

Mesh = tuple[Floats, Ints]

_OVERSAMPLING = 2
_LAMP = unit_vectors(np.array([-0.3, 0.4, 0.87]))  # right, up, towards the eye
_PLASTIC, _INK = np.array([232.0, 226, 212]), np.array([24.0, 50, 92])
# For a hollow up to this wide, the depths at which it starts to darken and is dark, all in the die's widths.
# A wide one must be deep to be a cut, as a large pip is and a sunken face is not; a barrel's waist is wider.
_CUTS = {0.03: (0.003, 0.01), 0.16: (0.004, 0.016), 0.26: (0.025, 0.035)}
_WELL, _WELL_REACH = 0.055, 0.6  # a hollow this deep, with a fine cut in its floor, is left light this far


def overhead_views(
    parts: Sequence[Mesh], downs: Floats, uprights: Sequence[Floats | None], pixels: int
) -> list[Image.Image]:
    """A picture for each direction that is down. Parts after the first, such as inlaid numerals, are dark.

    Each of `uprights` is the direction to put at the top of its picture, if any is known.
    """
    points = np.vstack([vertices for vertices, _ in parts])
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    width, size = 2 * np.linalg.norm(points - middle, axis=1).max(), pixels * _OVERSAMPLING
    corners = np.vstack([vertices[triangles] for vertices, triangles in parts]) - middle
    inlaid = np.arange(len(corners)) >= len(parts[0][1])
    corners[inlaid] *= 1.001  # so that a part that is flush with the surface shows
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-300
    scale = 0.98 * size / width * np.array([1, -1, 1])

    def view(down: Floats, upright: Floats | None) -> Image.Image:
        right = plane_axes(-down)[0] if upright is None else unit_vectors(np.cross(down, upright))
        axes = np.array([right, np.cross(right, down), -down])
        seen, height = nearest_triangles(corners @ axes.T * scale + size / 2, size)
        height = np.where(seen < 0, -size, height)
        filled = [grey_closing(height, int(widest * size), mode="constant", cval=-size) for widest in _CUTS]
        hollows = zip(filled, _CUTS.values(), strict=True)
        fine, *wide = (np.interp((top - height) / size, depths, (0, 1)) for top, depths in hollows)
        in_well = (fine == 1) & (filled[1] - filled[0] > _WELL * size) & (normals[seen] @ -down > 0.99)
        clear = ~maximum_filter(in_well & (seen >= 0), int(_WELL_REACH * size))
        dark = np.max([inlaid[seen], fine, *(clear * wide)], axis=0)[..., None]
        light = 0.45 + 0.6 * (normals @ (_LAMP @ axes)).clip(0, 1)[seen, None]
        colour = np.where(seen[..., None] < 0, 255, (_PLASTIC * (1 - dark) + _INK * dark) * light)
        return Image.fromarray(colour.clip(0, 255).astype(np.uint8)).reduce(_OVERSAMPLING)

    with np.errstate(invalid="ignore"):
        return [view(down, upright) for down, upright in zip(downs, uprights, strict=True)]


def png_bytes(image: Image.Image) -> bytes:
    stream = io.BytesIO()
    image.quantize(48).save(stream, "PNG", optimize=True)
    return stream.getvalue()


def nearest_triangles(triangles: Floats, size: int) -> tuple[Ints, Floats]:
    """For each pixel, which of the triangles (n, 3, 3) is highest in z there (or -1), and that height."""
    a, b, c = triangles.transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    drawn = np.flatnonzero(np.abs(normals[:, 2]) > 1e-6)
    # Cut each triangle into its rows of pixels, and then each row into its pixels.
    heights = triangles[drawn, :, 1]
    which, y = _ranges(heights.min(axis=1), heights.max(axis=1), size)
    which = drawn[which]
    start, end = triangles[which, :, :2], np.roll(triangles[which, :, :2], 1, axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        along = (y[:, None] - start[..., 1]) / (end - start)[..., 1]
        crossings = start[..., 0] + along * (end - start)[..., 0]
    crosses = (along >= 0) & (along <= 1)
    left, right = np.where(crosses, crossings, size).min(axis=1), np.where(crosses, crossings, 0).max(axis=1)
    row, x = _ranges(left - 1e-9, right + 1e-9, size)
    which, y = which[row], y[row]
    slopes = normals[which, :2] / normals[which, 2:]
    z = a[which, 2] - slopes[:, 0] * (x - a[which, 0]) - slopes[:, 1] * (y - a[which, 1])
    seen, highest, pixel = np.full(size * size, -1), np.full(size * size, -np.inf), y * size + x
    np.maximum.at(highest, pixel, z)
    wins = z == highest[pixel]
    seen[pixel[wins]] = which[wins]
    return seen.reshape(size, size), highest.reshape(size, size)


def _ranges(lows: Floats, highs: Floats, size: int) -> tuple[Ints, Ints]:
    """Every whole number below `size` from each low up to its high, with the index of its pair."""
    firsts, lasts = (np.ceil(ends).clip(0, size).astype(np.int64) for ends in (lows, highs))
    counts = (lasts - firsts).clip(0)
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts - firsts)[owners]
