"""The named parts of a mesh file, and the one solid that a die's parts make."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from manifold3d import Manifold

from fairdice.errors import InputError
from fairdice.shapes.die import Mass
from fairdice.shapes.hull import Floats
from fairdice.shapes.mass import cone_moments
from fairdice.shapes.mesh.bodies import (
    Body,
    bodies_of,
    one_solid,
    touching_groups,
    united,
    with_hollows_housed,
)
from fairdice.shapes.mesh.closing import NOT_CLOSED, closed_surface
from fairdice.shapes.mesh.solids import arrays, manifold
from fairdice.shapes.polytope import Ints
from fairdice.shapes.surface import compacted, solid_mesh

if TYPE_CHECKING:
    from trimesh import Trimesh

WARNING = "Warning:"  # starts a note that belongs beside the verdict

_SPECK = 0.03  # of the largest die's volume: anything smaller that lies apart is no die


@dataclass(frozen=True, eq=False)
class Part:
    name: str
    vertices: Floats
    triangles: Ints
    negative: bool = False  # it is cut out of the other parts of its item


@dataclass(frozen=True, eq=False)
class Solid:
    """One die's closed surface, facing outward."""

    vertices: Floats
    triangles: Ints
    parts: dict[str, tuple[Floats, Ints]]  # the named ones, the largest first
    notes: tuple[str, ...]
    origin: Floats  # where its own origin lies in the file
    dice: int = 1  # in the file

    @property
    def is_open(self) -> bool:
        """Whether holes in it were filled."""
        return any(note.startswith(NOT_CLOSED) for note in self.notes)

    def mass(self) -> Mass:
        return cone_moments(self.vertices[self.triangles]).mass()

    def mesh(self) -> "Trimesh":
        return solid_mesh(self.vertices, self.triangles)

    def turned(self, matrix: Floats) -> "Solid":
        parts = {name: (points @ matrix.T, corners) for name, (points, corners) in self.parts.items()}
        return replace(self, vertices=self.vertices @ matrix.T, parts=parts)

    def moved(self, origin: Floats) -> "Solid":
        parts = {name: (points - origin, corners) for name, (points, corners) in self.parts.items()}
        return replace(self, vertices=self.vertices - origin, parts=parts, origin=self.origin + origin)


def less_negatives(item: Sequence[Part]) -> list[Part]:
    """The solid parts of one item on the bed, with its negative parts cut out of them."""
    if not any(part.negative for part in item):
        return list(item)

    def whole(part: Part) -> Manifold:
        vertices, triangles, _ = closed_surface(part.vertices, part.triangles)
        bodies = bodies_of(vertices, triangles, part.name)
        return manifold(*united(bodies)) if bodies else Manifold()

    first, *others = (whole(part) for part in item if part.negative)
    cutter = sum(others, first)
    left = [Part(part.name, *arrays(whole(part) - cutter)) for part in item if not part.negative]
    return [part for part in left if len(part.triangles)]


def joined(parts: Sequence[Part]) -> tuple[Floats, Ints]:
    """One list of vertices and one of triangles, which keeps the parts' order."""
    starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
    triangles = [part.triangles + start for part, start in zip(parts, starts, strict=False)]
    vertices = [np.empty((0, 3)), *(part.vertices for part in parts)]
    return np.vstack(vertices), np.vstack([np.empty((0, 3), dtype=np.int64), *triangles])


def chosen_solid(parts: Sequence[Part], pick: int | None) -> Solid:
    """The `pick`th largest die that the parts make, counting from 1."""
    bodies, notes = list[Body](), list[str]()
    for part in parts:
        vertices, triangles, repairs = closed_surface(part.vertices, part.triangles)
        bodies += bodies_of(vertices, triangles, part.name)
        notes += repairs
    groups = touching_groups(bodies)
    dice = [group for group in groups if group[0].volume > _SPECK * groups[0][0].volume]
    if pick is not None and pick > len(dice):
        held = "one die" if len(dice) == 1 else f"{len(dice)} dice"
        raise InputError(f"--pick is {pick}, but it holds only {held}.")
    own = with_hollows_housed(dice[(pick or 1) - 1])
    if len(dice) > 1:
        notes.append(_plate_note(dice, own, pick))
    if specks := len(groups) - len(dice):
        notes.append(f"Small bodies that touch no die were left out: {specks:,}.")
    vertices, triangles, assumptions = one_solid(own)
    by_name = {
        name: [b for b in own if b.part == name] for name in dict.fromkeys(b.part for b in own) if name
    }
    named = {
        name: (vertices, triangles) if len(by_name) == 1 else united(each) for name, each in by_name.items()
    }
    if len(named) > 1:
        assumptions.append(
            f"Its parts are {', '.join(named)}. --density PART=G_PER_CM3 gives each a density."
        )
    told = (*dict.fromkeys(notes), *assumptions)
    return Solid(*compacted(vertices, triangles), named, told, np.zeros(3), len(dice))


def _plate_note(dice: list[list[Body]], own: list[Body], pick: int | None) -> str:
    x, y, z = own[0].points.mean(axis=0) - np.mean([die[0].points.mean(axis=0) for die in dice], axis=0)
    where = f"die {pick or 1}, at x {x:+z.0f}, y {y:+z.0f}, z {z:+z.0f} mm from their middle"
    if pick is not None:
        return f"The file holds {len(dice)} dice. This is {where}."
    others = "--pick 2" if len(dice) == 2 else f"--pick 2 to {len(dice)}"
    return (
        f"{WARNING} the file holds {len(dice)} separate dice. This is only {where}; "
        f"the rest is left out. Give {others} for another."
    )
