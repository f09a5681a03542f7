"""The slicer settings under which a print has the mass that `infill.py` works out."""

import math

from fairdice.shapes.material import Material

LAYER_MM = 0.2
LINE_MM = 0.4  # from one line to the next


def layers_in(shell: float) -> int:
    return max(1, round(shell / LAYER_MM))


def slicer_settings(material: Material) -> dict[str, str]:
    """PrusaSlicer's settings for one object. Each can be set on an object, whatever the printer."""
    settings = {"fill_density": f"{material.infill * 100:.4g}%", "fill_pattern": "rectilinear"}
    if not material.is_sparse:
        return settings
    walls, layer = max(1, round(material.shell / LINE_MM)), material.shell / layers_in(material.shell)
    below, above = (max(1, round(cover / layer)) for cover in material.covers or (material.shell,) * 2)
    # A line has round edges, so it is wider than the strip that it fills.
    width = f"{material.shell / walls + layer * (1 - math.pi / 4):.3f}"
    return settings | {
        "layer_height": f"{layer:.4g}",
        "perimeters": str(walls),
        "top_solid_layers": str(above),
        # The first layer's height is the printer's to set. If it is thick, one layer fewer makes the shell.
        "bottom_solid_layers": str(max(1, below - 1)),
        "bottom_solid_min_thickness": f"{(below - 0.5) * layer:.4g}",
        **dict.fromkeys(("extrusion_width", "perimeter_extrusion_width"), width),
        "external_perimeter_extrusion_width": width,
        "solid_infill_extrusion_width": f"{LINE_MM + layer * (1 - math.pi / 4):.3f}",
        "ensure_vertical_shell_thickness": "1",
        # Each of these would add plastic where the slicer sees fit, and so unevenly.
        "top_solid_min_thickness": "0",
        **dict.fromkeys(("solid_infill_below_area", "extra_perimeters", "thick_bridges"), "0"),
        **dict.fromkeys(("infill_anchor", "infill_anchor_max", "infill_overlap"), "0"),
    }
