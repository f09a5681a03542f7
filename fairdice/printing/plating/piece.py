"""A die as it goes into a file: turned, with whatever is printed only to be taken off again."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from manifold3d import Manifold
from trimesh import Trimesh
from trimesh.graph import connected_components

from fairdice.errors import InputError
from fairdice.printing.engrave import Engraved
from fairdice.printing.misprints import counter_bend
from fairdice.printing.plating.bed import move_to
from fairdice.printing.plating.edges import bumpers, placed
from fairdice.printing.plating.fins import fins
from fairdice.printing.plating.gussets import gussets
from fairdice.printing.pose import Pose, pose_of
from fairdice.printing.printers import PRINTERS, Printer, printer_named
from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats
from fairdice.shapes.material import BODY, NUMERALS
from fairdice.shapes.mesh.solids import apart, named_parts, single_precision, to_manifold, to_printable, union

_MIN_GRIP_MM3 = 0.02  # about a millimetre of fin
_FLUSH_MM = 0.03
_CUT_BEND = 0.05  # rad: a mesh that folds inward by more has a cut there


@dataclass(frozen=True)
class Setup:
    """How dice are to be printed. None of it changes a finished die."""

    printer: Printer = PRINTERS["fdm"]
    slicer: str = "prusa"
    fins: bool = False
    bumpers: bool = False
    colours: tuple[str, ...] = ("#2F6FBA", "#FFF6DE")  # of a 3MF's body and its numerals, or one for both
    pose: str | None = None  # one of `POSES`; by default, the fairest

    def to_json(self, dice: Iterable[Die] = ()) -> dict[str, object]:
        """With the pose that these dice are in: None, if they differ."""
        poses = [self.pose_of(die) for die in dice]
        names: set[str | None] = {pose.name for pose in poses} or {self.pose}
        return vars(self) | {
            "printer": self.printer.name,
            "colours": list(self.colours),
            "pose": names.pop() if len(names) == 1 else None,
            "fins": any(pose.fins for pose in poses) if poses else self.fins,
        }

    def pose_of(self, die: Die) -> Pose:
        printer = self.for_die(die).printer
        pose = replace(pose_of(die, printer, self.pose, self.fins), corrected=bool(printer.file))
        return replace(pose, guarded=False) if self.bumpers else pose

    def lines_cuts(self, die: Die) -> bool:
        """Whether a 3MF has a second colour under the cuts. In a sparse die, its walls would add mass."""
        is_resin = self.for_die(die).printer.name == "resin"
        return len(self.colours) > 1 and not (is_resin or die.material.is_sparse)

    def for_die(self, die: Die) -> "Setup":
        """With the printer that the die was engraved for, which a style file or a saved die may name.

        A die with bumpers has the errors that are left once it is sanded.
        """
        kind = (die.lettering or {}).get("printer", self.printer.name)
        printer = self.printer if kind == self.printer.name else printer_named(kind)
        if self.bumpers and not (die.hull.rounding or die.hull.ball_radius):
            printer = replace(printer, errors=printer.errors.sanded())
        return replace(self, printer=printer)


@dataclass(frozen=True, eq=False)
class Piece:
    """One object for the slicer."""

    name: str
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


def prepared(solid: Engraved | Die, setup: Setup, *, in_parts: bool, name: str = "die") -> Piece:
    """The die in its pose in the middle of the bed, as one body or `in_parts`."""
    die = solid.die if isinstance(solid, Engraved) else solid
    setup, pose = setup.for_die(die), setup.pose_of(die)
    solid = pose.levelled(solid) if isinstance(solid, Engraved) else solid
    figures = _figures(solid) if pose.fins or setup.bumpers else []
    parts = {
        part: own.scale([pose.scale] * 3)
        if pose.is_capped and part != BODY
        else pose.with_guards(own, figures)
        for part, own in _parts(solid, setup, in_parts).items()
    }
    parts = {part: own.transform(pose.placing) for part, own in parts.items()}
    is_flush = in_parts and die.material.cut_loss != 1
    if isinstance(solid, Engraved) and not is_flush:
        whole = pose.with_guards(solid.solids[1], figures), to_manifold(pose.outside)
        body, blank = (own.transform(pose.placing) for own in whole)
        parts[NUMERALS if NUMERALS in parts else BODY] += gussets(body, blank, setup.printer.fin_tip)
    numerals, edges = (
        [placed(pose.scale * own, pose.placing) for own in figures],
        pose.edges.placed(pose.placing),
    )
    warnings = []
    if not in_parts and len({die.material.density(part) for part in die.parts}) > 1:
        warnings.append("An STL holds one material, so it will not roll as this die does. Write a .3mf file.")
    if setup.bumpers:
        if die.hull.rounding or not len(edges.ends):
            warnings.append("The die has no sharp edges, so it gets no bumpers.")
        elif (rods := bumpers(edges, numerals)) is None:
            warnings.append("The numerals come too near the edges, so the die gets no bumpers.")
        else:
            parts["bumpers"] = rods
    if pose.fins:
        parts["fins"] = fins(placed(pose.blank.vertices, pose.placing), pose.tops, numerals, setup.printer)
        if (parts["fins"] ^ next(iter(parts.values()))).volume() < _MIN_GRIP_MM3:
            raise InputError(
                "The die has too little plain surface low down for fins to hold. Give --pose flat."
            )
    elif "bumpers" in parts:
        warnings.append("Bumpers lift the lowest face off the bed. Add --fins, or your slicer's supports.")
    parts = parts if in_parts else {BODY: union(parts.values())}
    meshes = {part: to_printable(own) for part, own in parts.items()}
    piece = Piece(name, pose, meshes, pose.placing, tuple(warnings))
    piece = piece.moved(np.column_stack([counter_bend(pose), np.zeros(3)]))
    # A huge die needs a larger bed.
    room = np.maximum(setup.printer.bed, np.ptp(piece.bounds, axis=0)[:2] + 1)
    return piece.moved(move_to(room / 2, piece.bounds))


def _parts(solid: Engraved | Die, setup: Setup, in_parts: bool) -> dict[str, Manifold]:
    """Together they are the solid that was weighed, in one colour or in two."""
    if isinstance(solid, Engraved):
        filled = solid.die.material.cut_loss != 1  # by numerals that have a density of their own
        if not in_parts or not (filled or setup.lines_cuts(solid.die)):
            return {BODY: solid.solids[1]}
        numerals, body = solid.solids if filled else solid.lined()
        return {BODY: body, NUMERALS: apart(numerals)}
    own = named_parts(solid) if len(solid.parts) > 1 else {}
    if own and in_parts:
        return own
    if own.keys() == {BODY, NUMERALS}:  # in one material, flush numerals must be left as open cuts
        heights = (solid.parts[NUMERALS][0] @ solid.normals.T).max(axis=0)
        if (heights > solid.hull.reach(solid.normals, np.zeros(3)) - _FLUSH_MM).any():
            return {BODY: own[BODY]}
    return {BODY: to_manifold(solid.build_mesh())}


def _figures(solid: Engraved | Die) -> list[Floats]:
    """The corners (n, 3) of each separate digit, dot or pip. A mesh may have come with its own."""
    if isinstance(solid, Engraved):
        mesh, edges = solid.numerals, solid.numerals.edges_unique
    else:
        mesh = solid.build_mesh()
        hollow = ~mesh.face_adjacency_convex & (mesh.face_adjacency_angles > _CUT_BEND)
        edges = mesh.edges_unique[mesh.faces_unique_edges[mesh.face_adjacency[hollow]].ravel()]
    return [mesh.vertices[group] for group in connected_components(edges, min_len=4)]


def _moved(mesh: Trimesh, matrix: Floats) -> Trimesh:
    points = placed(mesh.vertices, matrix)
    points[np.abs(points[:, 2]) < 1e-4, 2] = 0  # so that a face lies squarely on the bed
    return single_precision(points, mesh.faces)
