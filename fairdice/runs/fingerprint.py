"""A name for a job's results: a hash of all that decides its counts."""

import hashlib
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from importlib.metadata import version

import numpy as np

from fairdice.physics import engine
from fairdice.runs.job import Job

# Fields that no toss depends on. Listing these, and not the others, makes a new field count by default.
_IGNORED = {
    "name",
    "plausible",
    "shape",
    "parameters",
    "build_mesh",
    "label",
    "weights",
    "lettering",
    "notes",
}


def fingerprint(job: Job) -> str:
    library = version("pybullet") if job.engine == "bullet" else ""
    digest = hashlib.sha256()
    for part in _parts((engine.PHYSICS_VERSION, library, job)):
        digest.update(b"%d:%s" % (len(part), part))
    return digest.hexdigest()[:32]


def _parts(value: object) -> Iterator[bytes]:
    if is_dataclass(value):
        for field in fields(value):
            if field.name not in _IGNORED:
                yield field.name.encode()
                yield from _parts(getattr(value, field.name))
    elif isinstance(value, tuple | list):
        yield b"%d" % len(value)
        for item in value:
            yield from _parts(item)
    elif isinstance(value, str | int):
        yield str(value).encode()
    else:
        yield np.asarray(value, dtype="<f8").tobytes()
