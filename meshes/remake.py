"""Remake this gallery: each die, its picture and README.md. Run `python meshes/remake.py`."""

import argparse
import json
import runpy
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import fairdice as fd
from fairdice.files import write_atomically
from fairdice.printing.engrave import engrave
from fairdice.printing.plating.piece import Setup
from fairdice.report.decimals import bias_figure
from fairdice.shapes.mesh.solids import to_manifold, to_printable
from fairdice.stats.intervals import Estimate

HERE = Path(__file__).parent
Colour = tuple[int, int, int]
draw_die = runpy.run_path(str(HERE.parent / "docs" / "pictures" / "drawing.py"))["draw_die"]
NOTED = HERE / "everyday" / "figures.json"  # of the same dice in resin, and of the pair of d10s
AMBER, GREEN, BLUE, RED = (196, 122, 30), (46, 133, 85), (38, 110, 168), (176, 52, 60)
COLOURS = [(112, 76, 160), (30, 130, 138), (70, 78, 92), AMBER, RED, GREEN]

EVERYDAY: dict[str, tuple[int, dict[str, object]]] = {f"everyday/d{n}": (n, {}) for n in (*range(3, 21), 100)}
HARD = {"table": "hard", "cross_check": False}
FITTED: dict[str, tuple[int, dict[str, object]]] = {
    **{f"d{faces}": (faces, HARD) for faces in (3, 5, 7, 9)},
    "d11": (11, {**HARD, "radius": 11}),  # larger, for strokes of 0.4 mm
    "d13": (13, {**HARD, "radius": 13}),
    "voronoi-d15": (15, {**HARD, "shape": "voronoi", "radius": 14}),
}
DESIGNS = EVERYDAY | FITTED
SET, SET_COLOURS = "ford-4d12", [RED, BLUE, GREEN, AMBER]

PAGE = """\
# Dice to print

Print each as it stands in its file, with 100% infill. Each JSON is a DIE:
`fairdice export meshes/everyday/d7.json --printer resin --out d7.stl` letters it anew.

Bias is the largest `|p / target - 1|` over a die's results, with its 95% interval. It is simulated, and
**the printers' errors are assumed**: none of these dice has been printed and rolled.
`python meshes/remake.py` remakes this folder.

## Fairest as printed

Each is what `fairdice export dN` makes, for FDM. Its figure holds for [19 in 20 prints](../docs/printed.md)
on everyday tables, and is followed by its largest source. The resin figures are for dice that are not sanded.
The d17 to d19 are a d20 with faces that say to roll again. One die of a hundred results is far off, and hard
to read, so roll [the pair of d10s](everyday/percentile.3mf) instead. The worse of those two has {pair}.

| Die | Files | Grade | FDM | Resin |
|---|---|---|---|---|
{everyday}
## Fitted to one table

The exact solids are fair on the table `hard` with the throw `roll`, and **not elsewhere**.

| Die | Files | Bias on `hard` | As printed there | On 19 in 20 everyday tables | Command |
|---|---|---|---|---|---|
{fitted}
## Go First dice

With Robert Ford's four d12, any two, three or four players roll one each, never tie, and are equally likely
to come in every order. `fairdice sets export {set} --out go-first` makes them, and gives each player's
chance as printed.

{go_first}
"""


def kinds_of(name: str) -> tuple[str, ...]:
    return ("3mf", "die") if name == "everyday/d100" else ("stl", "3mf", "die")  # to keep the folder small


def make(name: str) -> None:
    faces, options = DESIGNS[name]
    with tempfile.TemporaryDirectory() as folder:
        design = fd.design(faces, out=folder, **options)
        if design.competing or len(design.warnings) > (faces == 100):  # which is hard to read
            raise SystemExit(f"{name} is not fit for the gallery. {' '.join(design.warnings)}")
        for kind in kinds_of(name):
            shutil.copy(design.files[kind], HERE / f"{name}{design.files[kind].suffix}")
        if name in EVERYDAY:
            note(name, fd.export(f"d{faces}", Path(folder, "resin.stl"), printer="resin").to_json())
    draw(name, design.die, BLUE if faces == 7 else COLOURS[faces % len(COLOURS)])


def note(name: str, record: dict) -> None:
    kept = json.loads(NOTED.read_text()) if NOTED.exists() else {}
    kept[name] = {key: record["as_printed"][key] for key in ("bias_95", "bias_95_interval", "sources")}
    write_atomically(NOTED, json.dumps(kept, indent=1))


def make_set() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for (_, die, path), colour in zip(fd.sets_export(SET, folder).dice, SET_COLOURS, strict=True):
            shutil.copy(path, HERE / "go-first")
            draw(f"go-first/{path.stem}", die, colour)


def make_pair() -> None:
    note("percentile", fd.plate(["d%", "d10"], HERE / "everyday" / "percentile.3mf").to_json())


def draw(name: str, die: fd.Die, colour: Colour) -> None:
    face = die.labels.index("3") if die.shape == "prism" else None  # on its side, to show how an edge is read
    tilt = 0.7 if die.ends else 0.08 if die.shape == "barrel" else 0.35  # a barrel is read from above
    pose = Setup().pose_of(die)
    engraved = pose.levelled(engrave(die))
    body = to_printable(pose.with_guards(engraved.solids[1]))
    blank = to_printable(pose.with_guards(to_manifold(die.build_mesh())))
    printed = SimpleNamespace(die=replace(die, build_mesh=lambda: blank), body=body, cuts=engraved.cuts)
    draw_die(printed, HERE / f"{name}.png", face=face, colour=colour, pixels=240, tilt=tilt)


def picture(name: str) -> str:
    return f'<img src="{name}.png" width="120" alt="{Path(name).name}">'


def percent(value: float, interval: list[float]) -> str:
    return bias_figure(Estimate(value, *interval))


def figure(found: dict) -> str:
    source = f", `{next(iter(found['sources']))}`" if "sources" in found else ""
    return percent(found["bias_95"], found["bias_95_interval"]) + source


def row(name: str) -> str:
    record = json.loads((HERE / f"{name}.json").read_text())["extra"]
    if name in EVERYDAY:
        cells = [record["grade"], figure(record["as_printed"]), figure(json.loads(NOTED.read_text())[name])]
    else:
        hard = percent(record["worst_bias"]["hard"], record["worst_bias_interval"]["hard"])
        cells = [
            hard,
            figure(record["as_printed"]),
            figure(record["everyday"]),
            f"`{' '.join(record['command'])}`",
        ]
    suffixes = [kind.replace("die", "json") for kind in kinds_of(name)]
    links = f"{Path(name).name}: " + " ".join(f"[{suffix.upper()}]({name}.{suffix})" for suffix in suffixes)
    return f"| {' | '.join([picture(name), links, *cells])} |\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    others = {"percentile": make_pair, "go-first": make_set}
    names = [*DESIGNS, *others]
    parser.add_argument("--only", nargs="*", choices=names, default=names, help="make only these again")
    for name in parser.parse_args().only:
        make(name) if name in DESIGNS else others[name]()
    in_set = (f"go-first/{path.stem}" for path in sorted((HERE / "go-first").glob("*.stl")))
    page = PAGE.format(
        everyday="".join(map(row, EVERYDAY)),
        fitted="".join(map(row, FITTED)),
        pair=figure(json.loads(NOTED.read_text())["percentile"]),
        set=SET,
        go_first=" ".join(f"[{picture(name)}]({name}.stl)" for name in in_set),
    )
    write_atomically(HERE / "README.md", page)


if __name__ == "__main__":
    main()
