"""The work that is sent to a worker. Each takes `progress` last."""

import json
import pickle
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any

import fairdice as fd
from fairdice.files import write_atomically
from fairdice.report.decimals import with_interval
from fairdice.report.document import Block, Bullets, Document, Grid, Section
from fairdice.report.html.render import unstyled
from fairdice.studio.words import in_page_words
from fairdice.studio.workers import Listener
from fairdice.tasks.design.preview import preview
from fairdice.tasks.design.request import DesignRequest
from fairdice.tasks.studio import Scene, die_scene, file_scene, result_rows, usual_motion

Ask = dict[str, Any]  # see `work.ask_for`
File = tuple[str, bytes]  # a name and the content

AFTER_THE_FIT = ("slicer", "colours")  # the options of a design that change no toss


def answer(ask: Ask, kept: Path, folder: Path, progress: Listener) -> tuple[dict[str, Any], dict[str, File]]:
    """Run a command in a folder that holds its inputs. Gives what the page shows, and the files by kind."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in {*ask["files"], *ask["texts"]} - {each.name for each in folder.iterdir()}:
        write_atomically(folder / name, ask["texts"].get(name) or (kept / ask["files"][name]).read_bytes())
    call, options, shown = getattr(fd, ask["command"]), ask["options"], dict[str, Any]()
    with chdir(folder):
        if ask["command"] == "design":
            fitted = _once(call, options, AFTER_THE_FIT, progress)
            result = fitted.reprinted(call.request(**options)).save("out")
        elif ask["command"] == "toss":
            tossed = _once(call, options, ("labels",), progress)
            result = tossed.renamed(options["labels"]) if "labels" in options else tossed
            shown = result_rows(tossed)
        else:
            result = call(**options, progress=progress)
        record = result.to_json()
        paths = {kind: Path(name) for kind, name in record.get("files", {}).items()}
        files = {kind: (path.name, path.read_bytes()) for kind, path in paths.items()}
        if printed := paths.get("3mf") or paths.get("stl"):
            colours = dict(zip(("body", "numerals"), record["colours"], strict=True))
            shown["scene"] = file_scene(printed) | {"colours": colours}
    if scene := shown.pop("scene", None):
        files["scene"] = "scene.json", json.dumps(scene).encode()
    page = result.document(full=ask["command"] == "audit")  # whose short answer lacks its plot
    return shown | {
        "headline": unstyled(replace(page, headline=in_page_words(page.headline), blocks=())),
        "warnings": [in_page_words(warning) for warning in getattr(result, "warnings", ())],
        "evidence": unstyled(Document("", "", [_reworded(block) for block in page.blocks])),
    }, files


def _once(call: Any, options: dict[str, Any], later: tuple[str, ...], progress: Listener) -> Any:
    """The result without the `later` options. It is not worked out again if only they have changed."""
    file, options = Path(f".{call.__name__}"), {k: v for k, v in options.items() if k not in later}
    if file.exists() and (last := pickle.loads(file.read_bytes()))[0] == options:
        return last[1]
    result = call(**options, progress=progress)
    write_atomically(file, pickle.dumps((options, result)))
    return result


def _reworded(block: Block) -> Block:
    if isinstance(block, Section):
        return replace(block, blocks=[_reworded(each) for each in block.blocks])
    if isinstance(block, Bullets):
        return Bullets([in_page_words(item) for item in block.items])
    if isinstance(block, Grid):
        return replace(block, caption=in_page_words(block.caption))
    return in_page_words(block) if isinstance(block, str) else block


def one_toss(request: DesignRequest, seed: int, progress: Listener) -> tuple[Scene, str]:
    shown = preview(request)
    motion = usual_motion(shown.die, seed)
    return die_scene(shown, motion=motion), f"{shown} {motion.caption}"


def draw_shape(shape: tuple[int, str], progress: Listener) -> Scene:
    return die_scene(preview(DesignRequest(*shape, blank=True))) | {"front": None}


def judge_shape(shape: tuple[int, str], printer: Any, progress: Listener) -> tuple[str, str, str]:
    """The grade as printed of this shape's usual design, and that in a few words and in a sentence."""
    found = fd.design(*shape, printer=printer, cross_check=False, progress=progress)
    words = f"{found.grade.title()}\n{with_interval(found.as_printed.bias_95)} off"
    return found.grade, words, f"In its usual size and lettering: {found.headline}"
