"""Laying boxes out on a printer's bed. Lengths are in mm."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairdice.errors import InputError
from fairdice.shapes.hull import Floats

GAP_MM = 3.0  # between two dice, and from the bed's edge
_TRIAL_WIDTHS = 12


@dataclass(frozen=True)
class Spot:
    """Where a box's middle goes, from the bed's front left corner."""

    x: float
    y: float
    turned: bool  # by a quarter turn


@dataclass(frozen=True)
class Bed:
    """In mm."""

    width: float
    depth: float
    height: float = math.inf

    def __str__(self) -> str:
        return f"{self.width:g} × {self.depth:g} mm"


def spots_for(names: Sequence[str], sizes: Floats, bed: Bed) -> list[Spot]:
    """Where each die goes, given the size (n, 3) of its box. Refuses more than the bed holds."""
    room = (bed.width, bed.depth)
    for name, size in zip(names, sizes, strict=True):
        if size[2] > bed.height or arranged(size[None, :2], room) is None:
            raise InputError(
                f"{name} needs {' × '.join(str(math.ceil(side)) for side in size)} mm, and {GAP_MM:g} mm "
                f"round it, which is more than the bed of {bed} holds. Give a larger --bed, or a smaller die."
            )
    if spots := arranged(sizes[:, :2], room):
        return spots
    fits, fails = 1, len(sizes)
    while fails - fits > 1:
        trial = (fits + fails) // 2
        fits, fails = (trial, fails) if arranged(sizes[:trial, :2], room) else (fits, trial)
    raise InputError(
        f"The {len(sizes)} dice do not fit on a bed of {bed}: there is room for the first {fits}. "
        "Give a larger --bed, or make several plates."
    )


def move_to(spot: Spot, bounds: Floats) -> Floats:
    """The motion (3, 4) that sets a box down on its spot."""
    turn = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]]) if spot.turned else np.eye(3)
    base = np.append(bounds.mean(axis=0)[:2], bounds[0, 2])
    return np.column_stack([turn, [spot.x, spot.y, 0] - turn @ base])


def arranged(sizes: Floats, bed: tuple[float, float]) -> list[Spot] | None:
    """A spot for each box (n, 2), close together in the middle of the bed. None if no way is found."""
    boxes, room = sizes + GAP_MM, np.array(bed) - GAP_MM
    narrowest = min(room[0], np.sqrt(2 * boxes.prod(axis=1).sum()))  # a little wider than deep
    orders = [np.argsort(-key.round(3), kind="stable") for key in (boxes.max(axis=1), boxes.min(axis=1))]
    for width in np.linspace(narrowest, room[0], _TRIAL_WIDTHS):
        for order in orders:
            if packed := _packed(boxes, order.tolist(), width, room[1]):
                lows, highs = packed
                middles = (lows + highs) / 2 + (np.array(bed) - highs.max(axis=0)) / 2
                turned = np.abs(highs - lows - boxes)[:, 0] > 1e-6
                return [
                    Spot(x, y, turn) for (x, y), turn in zip(middles.tolist(), turned.tolist(), strict=True)
                ]
    return None


def _packed(boxes: Floats, order: list[int], width: float, depth: float) -> tuple[Floats, Floats] | None:
    """Each box in turn slides as far to the front as it can. Returns their lower and upper corners."""
    lows, highs = np.zeros_like(boxes), np.zeros_like(boxes)
    for index in order:
        starts, choices = np.unique(highs[:, 0]), []
        for size in (boxes[index], boxes[index, ::-1]):
            in_the_way = (lows[:, 0] < starts[:, None] + size[0] - 1e-6) & (
                highs[:, 0] > starts[:, None] + 1e-6
            )
            corners = np.column_stack([starts, (in_the_way * highs[:, 1]).max(axis=1)])
            choices += [(low, low + size) for low in corners[(corners + size <= (width, depth)).all(axis=1)]]
        if not choices:
            return None
        lows[index], highs[index] = min(choices, key=lambda box: (round(box[1][1], 3), round(box[1][0], 3)))
    return lows, highs
