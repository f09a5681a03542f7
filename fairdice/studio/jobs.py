"""The work that is sent to a worker. Each runs in a folder of the studio's, and takes `progress` last."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import fairdice as fd
from fairdice.report.document import Document, Grade, Motion
from fairdice.studio.workers import Listener
from fairdice.tasks.design.preview import first_look, preview
from fairdice.tasks.design.request import DesignRequest
from fairdice.tasks.options.simulation import Simulation
from fairdice.tasks.studio import Scene, die_scene, file_scene, regions_scene
from fairdice.tasks.toss.phrases import motion
from fairdice.tasks.toss.request import TossRequest
from fairdice.tasks.toss.result import Tossed

File = tuple[str, bytes]  # a name and the content


@dataclass(frozen=True, eq=False)
class Made:
    """Files that a task wrote, and what it said of them."""

    request: Any
    result: Any
    document: Document
    warnings: tuple[str, ...]
    files: Mapping[str, File]  # by kind
    scene: Scene


def make(request: Any, progress: Listener) -> Made:
    return _made(request, replace(request, progress=progress).run())


def reprint(request: DesignRequest, fitted: Made, progress: Listener) -> Made:
    """For a request that differs from the fit's only in how the die is printed."""
    return _made(request, fitted.result.reprinted(request).save("out"))


def _made(request: Any, result: Any) -> Made:
    record = result.to_json()
    paths = {kind: Path(name) for kind, name in record["files"].items()}
    files = {kind: (path.name, path.read_bytes()) for kind, path in paths.items()}
    scene = file_scene(paths.get("3mf") or paths["stl"])
    scene["colours"] = dict(zip(("body", "numerals"), record["colours"], strict=True))
    return Made(request, result, result.document(), tuple(result.warnings), files, scene)


def read(file: Path, progress: Listener) -> None:
    fd.read_die(file)


def toss(request: TossRequest, progress: Listener) -> tuple[Tossed, Scene]:
    tossed = replace(request, progress=progress).run()
    return tossed, regions_scene(tossed.die)


def one_toss(die: fd.Die, seed: int, progress: Listener) -> Motion:
    usual = Simulation.of(TossRequest(die))
    return motion(die, usual.table, usual.throw, seed)


def try_shape(faces: int, shape: str, progress: Listener) -> tuple[str, Grade, str]:
    """A few words, a grade, and the detail."""
    look = first_look(faces, shape, progress)
    own = len(look.die.faces)
    aside = f"; {own} faces" if own != faces and not look.die.sectors else ""  # a round side is no face
    return look.headline + aside, look.grade, f"{look.detail} {look.conditions}"


def draw_shape(faces: int, shape: str, progress: Listener) -> Scene:
    return die_scene(preview(DesignRequest(faces, shape, blank=True))) | {"front": None}
