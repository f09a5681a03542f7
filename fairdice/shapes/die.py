"""A die: what touches the table, how its mass lies, and the faces that it rests on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from fairdice.shapes.hull import Floats, Hull, farthest
from fairdice.shapes.material import SOLID, Material

if TYPE_CHECKING:
    from trimesh import Trimesh

ROLL_AGAIN = "roll again"  # the label of a face that is no outcome
NO_FACE = -1  # a stop on a round part

Kind = Literal["end", "side", "face"]

# A die at rest lies on a flat if it leans less than this from it (rad).
_FLAT_TOLERANCE = 0.05


@dataclass(frozen=True, eq=False)
class Mass:
    """Mass properties of a solid, in the die's own frame."""

    volume: float  # mm³
    centre: Floats  # mm
    inertia: Floats  # (3, 3), about the centre, per unit mass: mm²
    fill: float = 1.0  # its mass, over that of its volume in solid main material

    @property
    def spread(self) -> Floats:
        """The mean of x xᵀ about the centre: mm²."""
        return self.inertia.trace() / 2 * np.eye(3) - self.inertia

    def to_json(self) -> dict[str, Any]:
        return {name: np.asarray(value).tolist() for name, value in vars(self).items()}

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> "Mass":
        centre = np.array(record["centre"], dtype=float).reshape(3)
        inertia = np.array(record["inertia"], dtype=float).reshape(3, 3)
        return cls(float(record["volume"]), centre, inertia, float(record.get("fill", 1)))


@dataclass(frozen=True, eq=False)
class Face:
    """A face as a person would count it: one that the die can lie on."""

    normal: Floats  # unit, outward; for a sector of a coin's side, at its middle
    kind: Kind
    label: str  # the result read from above while this face is on the table


@dataclass(frozen=True, eq=False)
class Flat:
    """A patch of the hull on which the die is stable."""

    normal: Floats  # unit, outward
    outline: Floats  # (k, 3), convex, anticlockwise from outside; a round flat's is inscribed in it
    face: int  # index into Die.faces, or NO_FACE

    def holds(self, point: Floats) -> bool:
        """Whether `point` is straight above the flat's interior."""
        sides = np.roll(self.outline, -1, axis=0) - self.outline
        return bool((np.cross(sides, point - self.outline) @ self.normal > 0).all())


@dataclass(frozen=True, eq=False)
class Die:
    """A die in its own frame. Make one with `prism`, `coin`, `cuboid` or `read_die`, not directly.

    Args:
        shape: Its name in DIE text, or "mesh".
        parameters: What builds the shape again, with lengths in mm.
        hull: The convex surface that touches the table.
        mass: Its `volume` (mm³), `centre` (mm) and `inertia` (mm², per unit mass).
        faces: Those that a person counts, each with its `normal`, `kind` and `label`.
        flats: The patches of the hull on which it can rest.
        build_mesh: Gives the blank solid as a trimesh mesh, in mm.
        sectors: The faces that share a round side about z.
        weights: The wanted share of each label, or None for equal shares.
        lettering: A record of the engraving that `mass` allows for, or None.
        notes: What was assumed in reading it.
        parts: The vertices (mm) and triangles of each named part of a 3MF, the largest first.
        uniform_mass: The blank's mass in one solid material, if `mass` is for another.
        assumed: A sentence, if its count of faces is a judgement.
        doubt: A sentence, if its mass is not known. It is then never called fair.
        meant: If it is from a file of ours that allows for a printer, the die that it stands for, and how.

    Example:
        >>> die = fd.read_die("d6", infill=0.15)
        >>> die.labels, die.material.shell
        (('1', '5', '4', '3', '2', '6'), 0.8)
    """

    shape: str  # its name in DIE text, or "mesh"
    parameters: Mapping[str, Any]  # what the shape's builder needs to make it again
    hull: Hull = field(repr=False)
    mass: Mass = field(repr=False)
    faces: tuple[Face, ...] = field(repr=False)
    flats: tuple[Flat, ...] = field(repr=False)
    build_mesh: Callable[[], "Trimesh"] = field(repr=False)  # the blank solid; picklable
    sectors: tuple[int, ...] = field(default=(), repr=False)  # the faces that share a round side about z
    weights: Mapping[str, Fraction] | None = field(default=None, repr=False)  # label → wanted share
    lettering: Mapping[str, Any] | None = field(default=None, repr=False)  # the engraving within `mass`
    notes: tuple[str, ...] = field(default=(), repr=False)  # assumptions that the user must be told
    parts: Mapping[str, tuple[Floats, NDArray[np.int64]]] = field(default_factory=dict, repr=False)
    uniform_mass: Mass | None = field(default=None, repr=False)
    assumed: str = field(default="", repr=False)
    doubt: str = field(default="", repr=False)
    meant: tuple["Die", Mapping[str, Any]] | None = field(default=None, repr=False)

    @property
    def is_mesh(self) -> bool:
        """Whether it was read from triangles, which hold whatever is engraved in it."""
        return "triangles" in self.parameters

    @property
    def material(self) -> Material:
        return self.parameters.get("material", SOLID)

    @property
    def is_named(self) -> bool:
        """Whether the labels are the die's real ones. On a mesh they may be only our count of its faces."""
        return not self.is_mesh or self.lettering is not None or bool(self.parameters.get("named"))

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(face.label for face in self.faces)

    @property
    def normals(self) -> Floats:
        return np.array([face.normal for face in self.faces])

    @property
    def ends(self) -> tuple[int, ...]:
        """The faces that are the two ends of a prism or a coin; none on other dice."""
        return tuple(index for index, face in enumerate(self.faces) if face.kind == "end")

    @property
    def target(self) -> dict[str, Fraction]:
        """Each outcome's wanted probability, given that the roll counts."""
        if self.weights is not None:
            total = sum(self.weights.values())
            return {label: Fraction(weight) / total for label, weight in self.weights.items()}
        outcomes = dict.fromkeys(label for label in self.labels if label != ROLL_AGAIN)
        return {label: Fraction(1, len(outcomes)) for label in outcomes}

    def relabelled(self, labels: Sequence[str]) -> "Die":
        """The same die with these labels, one a face."""
        faces = tuple(replace(face, label=label) for face, label in zip(self.faces, labels, strict=True))
        return replace(self, faces=faces)

    def _repr_svg_(self) -> str:
        from fairdice.shapes.sketch import sketch

        return sketch(np.asarray(self.build_mesh().vertices), [(f.label, -f.normal) for f in self.faces])

    def face_under(self, down: Floats) -> NDArray[np.int64]:
        """The face that the die lies on, or NO_FACE, for each resting unit down direction (n, 3).

        This is the only map from an orientation to a face.
        """
        down = np.atleast_2d(down)
        normals = np.array([flat.normal for flat in self.flats])
        flats = farthest(normals, down)
        level = np.einsum("ij,ij->i", down, normals[flats]) > np.cos(_FLAT_TOLERANCE)
        faces = np.where(level, np.array([flat.face for flat in self.flats])[flats], NO_FACE)
        if self.sectors:
            sectors = np.array(self.sectors)
            nearest = sectors[farthest(self.normals[sectors], down)]
            faces = np.where(np.abs(down[:, 2]) < np.sqrt(0.5), nearest, faces)
        return faces


@runtime_checkable
class HasDie(Protocol):
    """A result that is about one die, such as a design, a fit or a toss. It goes wherever a die does."""

    @property
    def die(self) -> Die: ...


def rising(label: str) -> tuple[bool, float]:
    """A sort key: numbers by value, then words as they come."""
    is_number = label.removeprefix("-").isdecimal()
    return not is_number, float(label) if is_number else 0
