"""Evening a user's own die, and judging what comes of it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fairdice.errors import InputError
from fairdice.files import PathLike
from fairdice.fit.search import Found
from fairdice.printing.engrave import engrave
from fairdice.readers.dice.text import is_mesh_file, read_die
from fairdice.shapes.catalogue import describe
from fairdice.shapes.die import NO_FACE, Die, HasDie
from fairdice.shapes.material import NUMERALS
from fairdice.shapes.mesh.parts import WARNING
from fairdice.shapes.mesh.reshape import with_solid
from fairdice.stats.intervals import Estimate, z_score
from fairdice.tasks.design.context import Context, face_targets
from fairdice.tasks.design.correct.change import Change, Changes
from fairdice.tasks.design.correct.result import Corrected
from fairdice.tasks.design.fitters.general import searched
from fairdice.tasks.design.judge import judge
from fairdice.tasks.design.request import DesignRequest
from fairdice.tasks.design.spec import Spec
from fairdice.tasks.options.lettering import apply, parse_labels
from fairdice.tasks.options.printing import setup_for
from fairdice.tasks.options.shared import Filling
from fairdice.tasks.options.style import Labelling, Styling
from fairdice.tasks.toss.naming import named

# A count is not credible if one face is this many times another, or what is no face is this share of a face.
_UNLIKE, _ALIKE = 4, 0.8


def correct(spec: Spec) -> Corrected:
    request = spec.request
    kept = ("shape", "radius", "size", "round", "tolerance", "target")
    request.refuse(*kept, because="--from keeps the die's own shape, size and odds")
    request.refuse("engine", because="--from takes too many tosses for pybullet, which still checks it")
    start = own_die(request, spec.outcomes)
    setup_for(request).pose_of(start)
    if request.cavity and start.material.is_sparse:
        raise InputError(
            "A slicer puts a solid skin round a cavity, so in a sparse print it saves no weight. "
            "Leave out --cavity, or give --infill 1."
        )
    changes = Changes(start, request.cavity)
    with spec.simulation.runner() as runner:
        context = Context(spec, runner, start, face_targets(start, start), None)
        found = searched(context, changes)
        assert isinstance(found.trial, Change)
        judged = judge(context, found.trial.die, start)
    return Corrected(**judged, shape=start.shape, change=found.trial, between_ends=_length(changes, found))


def own_die(request: DesignRequest, outcomes: int) -> Die:
    """The user's die as a mesh, with its engraving in it. One that is typed is engraved first."""
    start, reading = request.start, request.given(Filling, "unit", "pick")
    assert start is not None
    die = read_die(start, **reading)
    faces = len(parse_labels(request.labels)) if request.labels else outcomes
    if len(die.faces) != faces and is_mesh_file(start) and not die.is_named:
        die = _recounted(start, die, faces, reading)
    if die.is_mesh and die.lettering is None:
        request.refuse(Styling, because="--from keeps a mesh's own engraving")
        die = named(die, request.labels) if request.labels else die
    else:
        die = as_mesh(die, request.given(Labelling, "printer"))
    if len(die.target) != outcomes:
        raise InputError(f"{describe(die)} has {len(die.target)} results, not {outcomes}. Give that number.")
    return die


def _recounted(start: Die | HasDie | PathLike, ours: Die, faces: int, reading: Mapping[str, Any]) -> Die:
    """With the user's number of faces, if that gives faces that look alike; otherwise as it was."""
    try:
        die = read_die(start, **{**reading, "faces": faces})
    except InputError:
        return ours
    if [face.kind for face in ours.faces].count("side") == 1 and faces > len(ours.faces):
        return die  # sectors of a round side
    owners = np.array([flat.face for flat in die.flats])
    areas = np.array(
        [np.cross(f.outline, np.roll(f.outline, -1, axis=0)).sum(axis=0) @ f.normal for f in die.flats]
    )
    own = np.bincount(owners[owners != NO_FACE], areas[owners != NO_FACE])
    if own.min() < own.max() / _UNLIKE or areas[owners == NO_FACE].max(initial=0) > _ALIKE * own.min():
        return ours
    note = f"{WARNING} {len(ours.faces)} faces were found, but it is taken to have your {faces}."
    return replace(die, notes=(note, *die.notes))


def as_mesh(die: Die, style: Mapping[str, Any]) -> Die:
    blank, lettering = apply(die, **style)
    engraved = None if lettering is None else engrave(blank, lettering).checked()
    body = engraved.body if engraved else blank.build_mesh()
    if NUMERALS in dict(blank.material.densities) or blank.parts:
        raise InputError("Export this die as a 3MF first, and give that to --from with its densities.")
    source = engraved.die if engraved else blank
    return with_solid(source, (np.array(body.vertices), np.array(body.faces)), {}, describe(die))


def _length(changes: Changes, found: Found) -> Estimate | None:
    """From end to end, with the interval that counting noise gives it."""
    die, numbers = found.trial.die, found.trial.numbers
    if len(die.ends) != 2:
        return None
    length, axis = (
        die.hull.reach(die.normals[list(die.ends)], die.mass.centre).sum(),
        die.normals[die.ends[0]],
    )
    across = [strain.trace() - axis @ strain @ axis for strain in changes.strains]
    slope = np.zeros(len(numbers))
    slope[: len(across)] = [
        axis @ s @ axis - wide / 2 for s, wide in zip(changes.strains, across, strict=True)
    ]
    half = z_score() * length * np.sqrt(slope @ found.covariance @ slope)
    return Estimate(float(length), float(length - half), float(length + half))
