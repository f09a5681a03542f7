"""The work that is sent to a worker. Each runs in its tab's own folder, and takes `progress` last."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import fairdice as fd
from fairdice.studio.calls import Call
from fairdice.studio.workers import Listener

if TYPE_CHECKING:
    from fairdice.report.document import Motion
    from fairdice.tasks.audit.result import Audit, Audits
    from fairdice.tasks.design.preview import Preview
    from fairdice.tasks.design.result import Design
    from fairdice.tasks.studio import Scene
    from fairdice.tasks.toss.run import Tossed

TONES = {True: "good", False: "bad", None: "unsure"}  # by whether a die is fair


@dataclass(frozen=True)
class Made:
    """Files that a task wrote, and what it said of them."""

    call: Call
    verdict: str
    tone: str
    text: str  # all that the command prints
    warnings: tuple[str, ...]
    files: Mapping[str, tuple[str, bytes]]  # by kind: a name and the content
    scene: "Scene | None"
    preview: "Preview | None" = None
    design: "Design | None" = None


@dataclass(frozen=True)
class Trial:
    """A first look at one shape."""

    verdict: str
    tone: str
    detail: str
    aside: str = ""
    conditions: str = ""


def try_shape(faces: int, shape: str, progress: Listener) -> Trial:
    from fairdice.tasks.design.first_look import first_look

    look = first_look(faces, shape, progress)
    own = len(look.die.faces)
    aside = f"{own} faces" if own != faces and shape != "coin" else ""  # a coin's edge is one too
    return Trial(look.headline, TONES[look.is_fair], look.detail, aside, look.conditions)


def draw_shape(faces: int, shape: str, progress: Listener) -> "Scene":
    from fairdice.tasks.design.preview import preview
    from fairdice.tasks.studio import die_scene

    return die_scene(preview(faces, shape, blank=True)) | {"front": None}


def design(call: Call, progress: Listener) -> Made:
    return _designed(call, fd.design(*call.arguments, **call.keywords, progress=progress))


def reprint(call: Call, fitted: "Design", progress: Listener) -> Made:
    """For a call that differs from the fit's only in how the die is printed."""
    from fairdice.tasks.design.reprint import reprinted
    from fairdice.tasks.options.printing import PRINTING

    printing = {name: value for name, value in call.keywords.items() if name in PRINTING}
    return _designed(call, reprinted(fitted, **printing).save(call.keywords["out"]))


def _designed(call: Call, found: "Design") -> Made:
    from fairdice.tasks.design.preview import Preview
    from fairdice.tasks.studio import die_scene

    tone = "good" if found.finished else "bad" if found.misses else "unsure"
    shown = None if "start" in call.keywords else Preview.of(found)
    verdict, files = found.to_json()["verdict"], _contents(found.files)
    scene = die_scene(shown) if shown else None
    return Made(
        call, verdict, tone, str(found), found.warnings, files, scene, shown, found if shown else None
    )


def one_toss(die: fd.Die, seed: int, progress: Listener) -> "Motion":
    from fairdice.tasks.options.simulation import Simulation
    from fairdice.tasks.toss.phrases import motion

    usual = Simulation.from_options()
    return motion(die, usual.table, usual.throw, seed)


def plate(call: Call, saved: Mapping[str, bytes], progress: Listener) -> Made:
    from fairdice.tasks.studio import file_scene

    for name, content in saved.items():
        Path(name).write_bytes(content)
    laid = fd.plate(list(call.arguments), **call.keywords, progress=progress)
    is_3mf = laid.path.suffix == ".3mf"
    scene, files = file_scene(laid.path), _contents({"3mf" if is_3mf else "stl": laid.path})
    verdict = f"{len(laid.dice)} {'die fits' if len(laid.dice) == 1 else 'dice fit'} on a bed of {laid.bed}."
    return Made(call, verdict, "good", str(laid), laid.warnings, files, scene)


def toss(call: Call, progress: Listener) -> tuple["Tossed", "Scene"]:
    from fairdice.tasks.studio import regions_scene

    progress("Reading the mesh", 0, None)
    tossed = fd.toss(*call.arguments, **call.keywords, progress=progress)
    return tossed, regions_scene(tossed.die)


def audit(call: Call, pasted: str | None, progress: Listener) -> "Audit | Audits":
    progress("Reading the log", 0, None)
    source: Any = call.arguments[0] if pasted is None else io.StringIO(pasted)
    return fd.audit(source, **call.keywords)


def _contents(files: Mapping[str, Path]) -> dict[str, tuple[str, bytes]]:
    """They are then removed, so that the next files get the same names."""
    contents = {kind: (path.name, path.read_bytes()) for kind, path in files.items()}
    for path in files.values():
        path.unlink()
    return contents
