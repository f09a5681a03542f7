"""`design --from`: the smallest change that evens a user's own die."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fairdice.errors import InputError
from fairdice.fit.search import Space, Trial
from fairdice.printing.engrave import engrave
from fairdice.readers.dice.text import is_mesh_file, read_die
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import NO_FACE, Die
from fairdice.shapes.hull import Floats, hull_triangles
from fairdice.shapes.mass import cone_moments
from fairdice.shapes.material import NUMERALS
from fairdice.shapes.mesh.parts import WARNING
from fairdice.shapes.mesh.reshape import Cavity, Hollower, stretched_mesh, with_solid
from fairdice.stats.intervals import Estimate, z_score
from fairdice.tasks.design.bench import Bench, Found
from fairdice.tasks.design.blank import check_results, length_of
from fairdice.tasks.design.request import DesignRequest
from fairdice.tasks.options.lettering import apply, parse_labels
from fairdice.tasks.options.shared import Filling
from fairdice.tasks.options.style import Labelling, Styling
from fairdice.tasks.toss.phrases import named

_MAX_STRETCH = 0.45  # as a log: beyond it, the die is another die
# A stretch or a cavity is left out if the bias stays within this share of what is allowed without it.
_SPARE_STRETCH, _SPARE_CAVITY = 0.3, 0.6
_UNSEEN = 5e-5  # a stretch that rounds to 0.00%
_WEAK = 0.2  # a way of changing it that acts this much less than the strongest is left alone
# A count is not credible if one face is this many times another, or what is no face is this share of a face.
_UNLIKE, _ALIKE = 4, 0.8
_LOPSIDED = 0.001  # of the die's size: a centre of mass this far out is a bias of about 1%
_PARTS = "There is no STL, which could not keep its parts apart. An insert must match its stretched part."
_CAVITY = (
    "The cavity must stay empty: turn supports off inside it. A resin printer would leave it full of liquid, "
    "so print it in two halves there, or use an FDM printer."
)


@dataclass(frozen=True, eq=False)
class Change(Trial):
    matrix: Floats  # (3, 3): the stretch
    cavity: Cavity | None = None

    @property
    def stretches(self) -> list[tuple[Floats, float]]:
        """Each axis along which it is stretched, with the factor; the largest change first."""
        factors, axes = np.linalg.eigh(self.matrix)
        axes = axes.T * np.sign(axes.T[np.arange(3), np.abs(axes.T).argmax(axis=1)])[:, None]
        order = np.argsort(-np.abs(factors - 1))
        return [(axes[at] + 0.0, float(factors[at])) for at in order if abs(factors[at] - 1) > _UNSEEN]


class Changes(Space):
    """The first numbers are log stretches. The rest, if any, move the centre of mass, in the die's sizes."""

    probe, stride = 0.015, 0.12

    def __init__(self, die: Die, with_cavity: bool) -> None:
        self.start, self._hollower = die, Hollower(die) if with_cavity else None
        if die.sectors or _has_one_side(die):  # a round side must stay round
            axis = die.normals[die.ends[0]] if die.ends else np.eye(3)[2]
            self.strains = np.outer(axis, axis)[None] - np.eye(3) / 3
        else:  # those that raise some results' faces against the others'
            effects = np.einsum("fi,fj->fij", die.normals, die.normals).reshape(-1, 9)
            self.strains = self._strong_ways(effects).reshape(-1, 3, 3)
        ways = np.eye(3)[2:] if len(die.sectors) == 1 else self._strong_ways(die.normals)
        self.shifts = ways * np.cbrt(die.mass.volume) if with_cavity else np.empty((0, 3))  # mm

    def __len__(self) -> int:
        return len(self.strains) + len(self.shifts)

    def made(self, numbers: Floats) -> Change:
        if np.abs(np.log(np.linalg.eigvalsh(self.matrix(numbers)))).max() > _MAX_STRETCH:
            raise InputError("That stretch would make it another die.")
        count, die, cavity = len(self.strains), self.start, None
        if self._hollower and numbers[count:].any():
            cavity = self._hollower.cavity(numbers[count:] @ self.shifts)
            die = cavity.die if cavity else die
            reached = (die.mass.centre - self.start.mass.centre) @ np.linalg.pinv(self.shifts)
            numbers = np.append(numbers[:count], reached)
        matrix = self.matrix(numbers)
        return Change(stretched_mesh(die, matrix) if numbers[:count].any() else die, numbers, matrix, cavity)

    def matrix(self, numbers: Floats) -> Floats:
        """Size hardly matters to the odds, so the middle one of its three stretches is none."""
        logs, axes = np.linalg.eigh(np.tensordot(numbers[: len(self.strains)], self.strains, 1))
        return axes * np.exp(logs - logs[1]) @ axes.T

    def nudged(self, change: Trial, way: int, step: float) -> tuple[Die, float]:
        die, count = change.die, len(self.strains)
        if way < count:
            return stretched_mesh(die, self.matrix(step * np.eye(len(self))[way])), step
        centre = die.mass.centre + step * self.shifts[way - count]
        return replace(die, mass=replace(die.mass, centre=centre)), step

    def spare(self, numbers: Floats) -> list[tuple[np.ndarray, float]]:
        ways, count = np.arange(len(self)), len(self.strains)
        smallest_first = np.argsort(np.abs(numbers[:count]))
        return [(ways >= count, _SPARE_CAVITY), *((ways == way, _SPARE_STRETCH) for way in smallest_first)]

    def _strong_ways(self, by_face: Floats) -> Floats:
        """Orthonormal mixes of the columns, which tell the results apart most."""
        labels = np.array(self.start.labels)
        by_result = np.array([by_face[labels == label].mean(axis=0) for label in self.start.target])
        _, strengths, ways = np.linalg.svd(by_result - by_result.mean(axis=0), full_matrices=False)
        return ways[strengths > max(_WEAK * strengths[0], 0.05)]


def _has_one_side(die: Die) -> bool:
    return [face.kind for face in die.faces].count("side") == 1


def start(request: DesignRequest) -> tuple[Bench, Callable[[Bench], Found]]:
    """With the user's die as a mesh, its engraving in it. One that is typed is engraved first."""
    kept = ("shape", "radius", "size", "round", "tolerance", "target")
    request.refuse(*kept, because="--from keeps the die's own shape, size and odds")
    request.refuse("engine", because="--from takes too many tosses for pybullet, which still checks it")
    request.refuse("column", because="it names a column of the log that --rolls gives")
    source, reading = request.start, request.given(Filling, "unit", "pick")
    assert source is not None
    die = read_die(source, **reading)
    faces = len(parse_labels(request.labels)) if request.labels else request.faces
    if len(die.faces) != faces and is_mesh_file(source) and not die.is_named:
        theirs = None
        with suppress(InputError):  # the number of results is refused below
            theirs = read_die(source, **reading, faces=faces)
        die = _recounted(die, theirs) if theirs else die
    if die.is_mesh and die.lettering is None:
        request.refuse(Styling, because="--from keeps a mesh's own engraving")
        die = named(die, request.labels) if request.labels else die
    else:
        die = _as_mesh(die, request.given(Labelling, "printer"))
    if request.cavity and die.material.is_sparse:
        raise InputError(
            "A slicer puts a solid skin round a cavity, so in a sparse print it saves no weight. "
            "Leave out --cavity, or give --infill 1."
        )
    check_results(die, request)
    return Bench(request, die, die), _corrected


def _recounted(ours: Die, theirs: Die) -> Die:
    """With the user's number of faces, if that gives faces that look alike."""
    if _has_one_side(ours) and len(theirs.faces) > len(ours.faces):
        return theirs  # sectors of a round side
    owners = np.array([flat.face for flat in theirs.flats])
    areas = np.array(
        [np.cross(f.outline, np.roll(f.outline, -1, axis=0)).sum(axis=0) @ f.normal for f in theirs.flats]
    )
    own = np.bincount(owners[owners != NO_FACE], areas[owners != NO_FACE])
    if own.min() < own.max() / _UNLIKE or areas[owners == NO_FACE].max(initial=0) > _ALIKE * own.min():
        raise InputError(
            f"Of the {len(theirs.faces)} faces that you count, some are far smaller than others, or like "
            "places that are no face, and no stretch can even that. "
            f"It can be corrected as a die of {len(ours.faces)} faces."
        )
    note = f"{WARNING} {len(ours.faces)} faces were found, but it is taken to have your {len(theirs.faces)}."
    return replace(theirs, notes=(note, *theirs.notes))


def _as_mesh(die: Die, style: Mapping[str, Any]) -> Die:
    blank, lettering = apply(die, **style)
    if NUMERALS in dict(blank.material.densities) or blank.parts:
        raise InputError("Export this die as a 3MF first, and give that to --from with its densities.")
    engraved = None if lettering is None else engrave(blank, lettering).checked()
    source, body = (engraved.die, engraved.body) if engraved else (blank, blank.build_mesh())
    return with_solid(source, (np.array(body.vertices), np.array(body.faces)), {}, describe(die))


def _corrected(bench: Bench) -> Found:
    old, changes = bench.model, Changes(bench.model, bench.request.cavity)
    change, covariance = bench.search(changes)
    assert isinstance(change, Change)
    stretches, cavity = [], change.cavity
    for axis, factor in change.stretches:
        was = old.hull.reach(np.array([axis, -axis]), old.mass.centre).sum()
        stretches += [f"{factor - 1:+z.2%} along {_direction(axis)}, from {was:.2f} to {was * factor:.2f} mm"]
    facts = [("Stretch", "; ".join(stretches) or "none")]
    if cavity:
        shape = f"a ball {np.cbrt(6 * cavity.volume / np.pi):.1f} mm wide" if cavity.is_ball else "a hollow"
        away = np.linalg.norm(cavity.centre)
        place = f"{away:.1f} mm from the old centre of mass, towards {_direction(cavity.centre / away)}"
        facts.append(("Cavity", f"{shape}, of {cavity.volume:.3g} mm³, {place}"))
    return Found(
        change.die,
        untuned=old,
        length=_length(change.die, changes, covariance) if len(old.ends) == 2 else None,
        facts=facts,
        remarks=[" ".join([_PARTS] * (len(old.parts) > 1) + [_CAVITY] * bool(cavity))],
        obstacle=_obstacle(change.die, bench),
        record={
            "stretch": [{"axis": np.round(axis, 6).tolist(), "factor": f} for axis, f in change.stretches],
            "cavity": cavity and {"volume_mm3": cavity.volume, "from_centre_mm": cavity.centre.tolist()},
            "notes": list(old.notes),
        },
    )


def _length(die: Die, changes: Changes, covariance: Floats) -> Estimate:
    """From end to end, with the interval that counting noise gives it."""
    length, axis, count = length_of(die), die.normals[die.ends[0]], len(changes.strains)
    # What each strain adds along the axis, less its mean across it.
    slope = np.array([(3 * axis @ strain @ axis - strain.trace()) / 2 for strain in changes.strains])
    half = z_score() * length * float(np.sqrt(slope @ covariance[:count, :count] @ slope))
    return Estimate(length, length - half, length + half)


def _obstacle(die: Die, bench: Bench) -> str:
    points = np.asarray(die.build_mesh().vertices)
    offset = np.linalg.norm(die.mass.centre - cone_moments(points[hull_triangles(points)]).mass().centre)
    if offset > _LOPSIDED * np.cbrt(die.mass.volume):
        cause = f"Its centre of mass is {offset:.2g} mm from the middle of its shape"
        if bench.request.cavity:
            return f"{cause}, and no cavity that fits inside it does better."
        solid = "Print it solid. " * die.material.is_sparse
        return f"{cause}, which no stretch can mend. {solid}--cavity allows a sealed cavity that moves it."
    if len(bench.scenarios) > 1:
        return "No one stretch suits all these tables: correct it for one, or design a die anew."
    return "Its faces differ in ways that no stretch can even: design a die anew."


def _direction(axis: Floats) -> str:
    main = np.abs(axis).argmax()
    if abs(axis[main]) > 0.999:
        return f"{'-' * bool(axis[main] < 0)}{'xyz'[main]}"
    return f"({', '.join(f'{part:z.2f}' for part in axis)})"
