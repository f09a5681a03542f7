"""A die as it goes into a file: turned, with whatever is printed only to be taken off again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from manifold3d import Manifold, OpType
from trimesh import Trimesh
from trimesh.graph import connected_components

from fairdice.errors import InputError
from fairdice.printing.cuts import Cut
from fairdice.printing.engrave import Engraved
from fairdice.printing.named_parts import named_parts
from fairdice.printing.plating import pose
from fairdice.printing.plating.bumpers import bumpers
from fairdice.printing.plating.edges import edges_of, placed
from fairdice.printing.plating.fins import LIFT_MM, fins
from fairdice.printing.printers import PRINTERS, Printer, printer_named
from fairdice.printing.solids import is_sound, to_manifold, to_printable
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.made_of import bed_normal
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

    def to_json(self) -> dict[str, object]:
        return {**vars(self), "printer": self.printer.name, "colours": list(self.colours)}

    def check(self, die: Die) -> None:
        if self.fins and die.material.is_sparse:
            raise InputError(
                "A die with infill is judged as printed on a face, so it cannot stand on fins. "
                "Leave out --fins, or give --infill 1."
            )

    def for_die(self, die: Die) -> "Setup":
        """With the printer that the die was engraved for, which a style file or a saved die may name."""
        return replace(self, printer=printer_named((die.lettering or {}).get("printer", self.printer.name)))


@dataclass(frozen=True, eq=False)
class Piece:
    """One object for the slicer."""

    name: str
    die: Die  # in its own frame, with no fins or bumpers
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


def prepared(
    solid: Engraved | Die, setup: Setup, *, in_parts: bool, name: str = "die", lay: bool = False
) -> Piece:
    """The die as one body, or `in_parts`. It keeps its own frame unless `lay`, fins or infill turn it."""
    die, cuts = (solid.die, solid.cuts) if isinstance(solid, Engraved) else (solid, ())
    setup = setup.for_die(die)
    parts = {"body": solid.body if isinstance(solid, Engraved) else blank_body(die)}
    one_colour = setup.open_cuts or setup.printer.name == "resin"
    if isinstance(solid, Engraved) and in_parts and not one_colour:
        parts["numerals"] = solid.numerals
    if not isinstance(solid, Engraved) and len(die.parts) > 1:
        own = named_parts(die)  # with one material, inlaid numerals are left as open cuts
        parts = own if in_parts else {"body": own[BODY]} if own.keys() == {BODY, NUMERALS} else parts
    piece = Piece(name, die, parts, _UNMOVED)
    if setup.fins or lay or (die.material.is_sparse and bed_normal(die)[2] > -0.9999):
        piece = piece.moved(placing_for(die, cuts, setup))
    if not in_parts and len({die.material.density(part) for part in die.parts}) > 1:
        lost = "An STL holds one material, so it will not roll as this die does. Write a .3mf file."
        piece = replace(piece, warnings=(lost,))
    if not setup.fins and not setup.bumpers:
        return piece
    extras, warnings = _extras(piece, _figures(solid, next(iter(parts.values()))), setup)
    if in_parts:
        parts = {**piece.parts, **{name: to_printable(extra) for name, extra in extras.items()}}
    else:
        whole = Manifold.batch_boolean([to_manifold(piece.parts["body"]), *extras.values()], OpType.Add)
        parts = {"body": to_printable(whole)}
    if "bumpers" in extras and not setup.fins:
        warnings += ("Bumpers lift the lowest face off the bed. Add --fins, or your slicer's supports.",)
    return replace(piece, parts=parts, warnings=piece.warnings + warnings)


def placing_for(die: Die, cuts: tuple[Cut, ...], setup: Setup) -> Floats:
    """The motion (3, 4) that turns the die as it prints best, above the origin."""
    blank = die.build_mesh()
    if setup.fins:
        setup.check(die)
        return pose.standing(blank, pose.on_a_point(die, cuts), LIFT_MM)
    down = bed_normal(die) if die.material.is_sparse else pose.lying_down(die, blank, cuts)
    return pose.standing(blank, down)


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
    if setup.fins:
        flats = [placed(flat.outline, placing) for flat in die.flats]
        body = next(iter(piece.parts.values()))
        extras["fins"] = fins(body.vertices, edges, flats, numerals, setup.printer)
        if (extras["fins"] ^ to_manifold(body)).volume() < _MIN_GRIP_MM3:
            raise InputError(
                "The die has too little plain surface low down for fins to hold. "
                "Leave out --fins, and use your slicer's supports."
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
