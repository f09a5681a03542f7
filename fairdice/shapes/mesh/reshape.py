"""Changing a mesh die while it keeps its engraving, faces, labels, parts and material."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fairdice.errors import InputError
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.made_of import made_of
from fairdice.shapes.mesh.die import solid_die
from fairdice.shapes.mesh.faces import face_record, moved_record
from fairdice.shapes.mesh.parts import Part, Solid, joined
from fairdice.shapes.polytope import Ints

Mesh = tuple[Floats, Ints]


def with_solid(
    die: Die, whole: Mesh, parts: Mapping[str, Mesh], name: str, matrix: Floats | None = None
) -> Die:
    """A mesh die with the faces of `die`, from a solid in its frame. `matrix` (3, 3) then stretches it."""
    matrix = np.eye(3) if matrix is None else matrix
    record, solid = (
        moved_record(face_record(die), matrix),
        Solid(*whole, dict(parts), (), np.zeros(3)).turned(matrix),
    )
    listed = [Part(part, *mesh) for part, mesh in solid.parts.items()]
    vertices, triangles = joined(listed) if listed else (solid.vertices, solid.triangles)
    parameters = {"vertices": vertices, "triangles": triangles, "name": name, "pick": None, "faces": record}
    runs = [(part.name, len(part.triangles)) for part in listed]
    new = solid_die(solid, parameters | {"parts": runs, "named": die.is_named})
    if die.sectors and not new.sectors:
        raise InputError("That stretch would put its rounded rims out of true. Design a coin anew.")
    return made_of(replace(new.relabelled(die.labels), weights=die.weights), die.material)


def stretched_mesh(die: Die, matrix: Floats) -> Die:
    """The mesh die with every point times `matrix` (3, 3)."""
    mesh = die.build_mesh()
    return with_solid(
        die, (np.array(mesh.vertices), np.array(mesh.faces)), die.parts, die.parameters["name"], matrix
    )


def along(axis: Floats, factor: float) -> Floats:
    """The matrix that makes lengths along the unit `axis` longer by this factor."""
    return np.eye(3) + (factor - 1) * np.outer(axis, axis)
