"""What a slicer's settings make a print of."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace

from fairdice.shapes.material import SOLID, Material
from fairdice.shapes.slicing import LAYER_MM, LINE_MM

# Each setting as PrusaSlicer, Bambu Studio and Cura name it.
_INFILL = ("fill_density", "sparse_infill_density", "infill_sparse_density")
_WALLS = ("perimeters", "wall_loops", "wall_line_count")
_LAYERS = ("{}_solid_layers", "{}_shell_layers", "{}_layers")
_THICKNESS = ("{}_solid_min_thickness", "{}_shell_thickness", "{}_thickness")


def listed_settings(text: str) -> dict[str, str]:
    """Those that start with a number, whether written as INI or as JSON. A resin printer's do not count."""
    if re.search(r"printer_technology\W+SLA", text):
        return {}
    return dict(re.findall(r'\b(\w++)"? *[=:][ "\[{]*(?:is_percent\W+\w+\W+)?(?:value\W+)?(\d[\d.]*)', text))


def material_of(*sources: Mapping[str, object]) -> Material:
    """Each setting is taken from the first source that has it."""

    def setting(names: tuple[str, ...], usual: float, end: str = "") -> float:
        values = (str(each[n.format(end)]) for each in sources for n in names if n.format(end) in each)
        return float(found[0]) if (found := re.search(r"\d+(\.\d+)?", next(values, ""))) else usual

    if (infill := setting(_INFILL, 100)) >= 100:
        return SOLID
    material = SOLID.changed(infill / 100, round(max(1, setting(_WALLS, 2)) * LINE_MM, 3))
    layer = setting(("layer_height",), LAYER_MM)

    def cover(end: str) -> float:
        layers = max(setting(_LAYERS, 0, end), math.ceil(setting(_THICKNESS, 0, end) / layer - 1e-6))
        first = (
            setting(("first_layer_height", "initial_layer_print_height"), layer) if end == "bottom" else layer
        )
        return round(first + (layers - 1) * layer, 3) if layers else material.shell

    covers = cover("bottom"), cover("top")
    return material if set(covers) == {material.shell} else replace(material, covers=covers)
