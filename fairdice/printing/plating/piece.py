"""A die as it goes into a file: turned, with whatever is printed only to be taken off again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from manifold3d import Manifold, OpType
from trimesh import Trimesh
from trimesh.graph import connected_components

from fairdice.errors import InputError
from fairdice.printing.engrave import Engraved
from fairdice.printing.named_parts import named_parts
from fairdice.printing.plating.bumpers import bumpers
from fairdice.printing.plating.edges import edges_of, placed
from fairdice.printing.plating.fins import fins
from fairdice.printing.pose import Pose, pose_of
from fairdice.printing.printers import PRINTERS, Printer, printer_named
from fairdice.printing.solids import is_sound, to_manifold, to_printable
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.material import BODY, NUMERALS

_MIN_GRIP_MM3 = 0.02  # about a millimetre of fin
_UNMOVED = np.eye(3, 4)
_CUT_BEND = 0.05  # rad: a mesh that folds inward by more has a cut there


@dataclass(frozen=True)
class Setup:
    """How dice are to be printed. None of it changes a finished die."""

    printer: Printer = PRINTERS["fdm"]
    slicer: str = "prusa"
    fins: bool = False
    bumpers: bool = False
    colours: tuple[str, str] = ("#2F6FBA", "#FFF6DE")  # in which a 3MF shows the body and the numerals
    open_cuts: bool = False  # a 3MF gets no numerals part, where filling the cuts would change the odds
    pose: str | None = None  # one of `POSES`; by default, the fairest

    def to_json(self) -> dict[str, object]:
        return {**vars(self), "printer": self.printer.name, "colours": list(self.colours)}

    def pose_of(self, die: Die) -> Pose:
        return pose_of(die, self.for_die(die).printer, self.pose, self.fins)

    def check(self, die: Die) -> None:
        self.pose_of(die)

    def for_die(self, die: Die) -> "Setup":
        """With the printer that the die was engraved for, which a style file or a saved die may name."""
        return replace(self, printer=printer_named((die.lettering or {}).get("printer", self.printer.name)))


@dataclass(frozen=True, eq=False)
class Piece:
    """One object for the slicer."""

    name: str
    die: Die  # in its own frame, with no fins or bumpers
    pose: Pose
    parts: Mapping[str, Trimesh] = field(repr=False)  # body, and any of numerals, bumpers and fins
    placing: Floats = field(repr=False)  # (3, 4): from the die's frame to the file's
    warnings: tuple[str, ...] = ()

    @property
    def bounds(self) -> Floats:
        """The lower and upper corner (2, 3) of its box."""
        corners = np.vstack([part.bounds for part in self.parts.values()])
        return np.array([corners.min(axis=0), corners.max(axis=0)])

    def moved(self, matrix: Floats) -> "Piece":
        parts = {name: _moved(part, matrix) for name, part in self.parts.items()}
        return replace(self, parts=parts, placing=matrix @ np.vstack([self.placing, [0, 0, 0, 1]]))


def blank_body(die: Die) -> Trimesh:
    """The die with nothing cut into it."""
    return to_printable(to_manifold(die.build_mesh()))


def prepared(solid: Engraved | Die, setup: Setup, *, in_parts: bool, name: str = "die") -> Piece:
    """The die in its pose in the middle of the bed, as one body or `in_parts`."""
    piece = _standing(solid, setup, in_parts, name)
    return piece.moved(np.column_stack([np.eye(3), [*np.divide(setup.printer.bed, 2), 0]]))


def _standing(solid: Engraved | Die, setup: Setup, in_parts: bool, name: str) -> Piece:
    die = solid.die if isinstance(solid, Engraved) else solid
    setup, pose = setup.for_die(die), setup.pose_of(die)
    parts = {"body": solid.body if isinstance(solid, Engraved) else blank_body(die)}
    one_colour = setup.open_cuts or setup.printer.name == "resin"
    if isinstance(solid, Engraved) and in_parts and not one_colour:
        parts["numerals"] = solid.numerals
    if not isinstance(solid, Engraved) and len(die.parts) > 1:
        own = named_parts(die)  # with one material, inlaid numerals are left as open cuts
        parts = own if in_parts else {"body": own[BODY]} if own.keys() == {BODY, NUMERALS} else parts
    piece = Piece(name, die, pose, parts, _UNMOVED).moved(pose.placing)
    if not in_parts and len({die.material.density(part) for part in die.parts}) > 1:
        lost = "An STL holds one material, so it will not roll as this die does. Write a .3mf file."
        piece = replace(piece, warnings=(lost,))
    if not pose.fins and not setup.bumpers:
        return piece
    extras, warnings = _extras(piece, _figures(solid, next(iter(parts.values()))), setup)
    if in_parts:
        parts = {**piece.parts, **{name: to_printable(extra) for name, extra in extras.items()}}
    else:
        whole = Manifold.batch_boolean([to_manifold(piece.parts["body"]), *extras.values()], OpType.Add)
        parts = {"body": to_printable(whole)}
    if "bumpers" in extras and not pose.fins:
        warnings += ("Bumpers lift the lowest face off the bed. Add --fins, or your slicer's supports.",)
    return replace(piece, parts=parts, warnings=piece.warnings + warnings)


def _extras(piece: Piece, figures: list[Floats], setup: Setup) -> tuple[dict[str, Manifold], tuple[str, ...]]:
    die, placing = piece.die, piece.placing
    edges, numerals = edges_of(die).placed(placing), [placed(figure, placing) for figure in figures]
    extras, warnings = {}, tuple[str, ...]()
    if setup.bumpers:
        rods = None if die.hull.rounding else bumpers(edges, numerals)
        if rods is not None:
            extras["bumpers"] = rods
        elif die.hull.rounding or not len(edges.ends):
            warnings = ("The die has no sharp edges, so it gets no bumpers.",)
        else:
            warnings = ("The numerals come too near the edges, so the die gets no bumpers.",)
    if piece.pose.fins:
        body = next(iter(piece.parts.values()))
        extras["fins"] = fins(body.vertices, piece.pose.tops, numerals, setup.printer)
        if (extras["fins"] ^ to_manifold(body)).volume() < _MIN_GRIP_MM3:
            raise InputError(
                "The die has too little plain surface low down for fins to hold. Give --pose flat."
            )
    return extras, warnings


def _figures(solid: Engraved | Die, body: Trimesh) -> list[Floats]:
    """The corners (n, 3) of each separate digit, dot or pip. A mesh may have come with its own."""
    if isinstance(solid, Engraved):
        mesh, edges = solid.numerals, solid.numerals.edges_unique
    else:
        hollow = ~body.face_adjacency_convex & (body.face_adjacency_angles > _CUT_BEND)
        mesh, edges = body, body.edges_unique[body.faces_unique_edges[body.face_adjacency[hollow]].ravel()]
    return [mesh.vertices[group] for group in connected_components(edges, min_len=4)]


def _moved(mesh: Trimesh, matrix: Floats) -> Trimesh:
    points = placed(mesh.vertices, matrix)
    points[np.abs(points[:, 2]) < 1e-4, 2] = 0  # so that a face lies squarely on the bed
    moved = Trimesh(points.astype(np.float32), mesh.faces)
    # A copy, since the check leaves tables on the mesh that are many times its size.
    return moved.copy() if is_sound(moved) else to_printable(to_manifold(mesh).transform(matrix))
