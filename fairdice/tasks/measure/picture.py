"""A picture of what to measure."""

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from fairdice.shapes.die import Die, rising
from fairdice.shapes.hull import hull_triangles, plane_axes, unit_vectors

_LAMP = unit_vectors(np.array([-0.4, 0.6, 0.7]))  # right, up, towards the eye
_PLASTIC = np.array([0.43, 0.65, 0.88])


def what_to_measure(die: Die) -> Figure:
    """The die from the side, between the jaws, as it lies when it shows its highest number."""
    face = max((face for face in die.faces if face.label in die.target), key=lambda face: rising(face.label))
    level, vertices = plane_axes(face.normal), np.asarray(die.build_mesh().vertices)
    right = np.linalg.svd((vertices - vertices.mean(axis=0)) @ level.T, full_matrices=False)[2][-1] @ level
    right = unit_vectors(right + 0.2 * np.cross(face.normal, right))
    points = vertices @ np.array([right, -face.normal, np.cross(face.normal, right)]).T
    points = (points - points.min(axis=0)) / np.ptp(points[:, 1])
    triangles, end = points[hull_triangles(points)], points[:, 0].max()
    normals = unit_vectors(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))
    front = normals[:, 2] > 0
    colours = np.outer(0.6 + 0.4 * (normals[front] @ _LAMP).clip(0), _PLASTIC)
    figure = Figure((6, 2.8), layout="constrained")
    axes = figure.subplots()
    axes.add_collection(PolyCollection(list(triangles[front, :, :2]), facecolors=colours, edgecolors=colours))
    axes.fill([end, end, -0.3, -0.3, end, end, -0.5, -0.5], [-0.1, 0, 0, 1, 1, 1.1, 1.2, -0.2], color="0.7")
    axes.annotate(
        "", (end + 0.12, 0), (end + 0.12, 1), arrowprops={"arrowstyle": "<->", "shrinkA": 0, "shrinkB": 0}
    )
    words = f"The width of {face.label} is the\ndie's height while it\nshows {face.label}.\n\n"
    words += "Keep the jaws flat,\nand clear of any blob\nor rough edge."
    axes.text(end + 0.22, 0.5, words, va="center", size=14, parse_math=False)
    axes.set(aspect="equal", xlim=(-0.55, end + 1.7), ylim=(-0.25, 1.25))
    axes.set_axis_off()
    return figure
