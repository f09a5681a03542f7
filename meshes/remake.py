"""Remake this gallery: each die, its picture and README.md. Run `python meshes/remake.py`."""

import shutil
import tempfile
from pathlib import Path

import fairdice as fd
from fairdice.files import write_atomically
from fairdice.fit.findings import Measurement
from fairdice.printing.engrave import engrave
from fairdice.report.picture import Colour, draw_die
from fairdice.shapes.size import size_of

HERE = Path(__file__).parent
DESIGNS: dict[str, tuple[int, dict[str, object], Colour]] = {
    "d3": (3, {}, (196, 122, 30)),
    "d5": (5, {}, (46, 133, 85)),
    "d7": (7, {}, (38, 110, 168)),
    "d9": (9, {}, (176, 52, 60)),
    "d11": (11, {"radius": 11}, (112, 76, 160)),  # larger, for strokes of 0.4 mm
    "d13": (13, {"radius": 13}, (30, 130, 138)),
    "voronoi-d15": (15, {"shape": "voronoi", "radius": 13}, (70, 78, 92)),
}
SET, SET_COLOURS = "ford-4d12", [(176, 52, 60), (38, 110, 168), (46, 133, 85), (196, 122, 30)]
SET_TOSSES = 2_000_000

PREFACE = """\
# Dice to print

Print them with 100% infill. Each 3MF holds the numerals as a second part, for two colours. Each JSON is
a DIE: `fairdice export meshes/d7.json --font MyFont.ttf --out d7.stl` letters it anew.

Worst bias is the largest `|p / target - 1|` over a die's results, with its 95% interval, from simulated
tosses of the engraved solid on fresh seeds, with the throw `roll`. The odd dice are fitted to the
table `hard`, and **are not fair on felt**: for that, add `--table felt`.
`python meshes/remake.py` remakes this folder.

| Die | Files | Size | Worst bias on `hard` | On `felt` | Command |
|---|---|---|---|---|---|
"""
AFTERWORD = """
The four d12 are Robert Ford's Go First dice: any two, three or four players roll one each, never tie, and
are equally likely to come in every order. Their shape is fair on every table, so their figures are
little but sampling noise. Add `--format 3mf` for two colours.
"""


def design_row(name: str, faces: int, options: dict, colour: Colour) -> str:
    with tempfile.TemporaryDirectory() as folder:
        design = fd.design(faces, out=folder, **options)
        if not design.fair or design.warnings:
            raise SystemExit(f"{name} is not fit for the gallery:\n{design}\n{design.warnings}")
        files = [
            Path(shutil.copy(path, HERE / f"{name}{path.suffix}"))
            for path in design.files.values()
            if path.suffix != ".html"
        ]
    command = " ".join([f"design {faces}", *(f"--{flag} {value}" for flag, value in options.items())])
    return row(name, design.die, files, [*design.checks, *design.elsewhere], command, colour)


def set_rows() -> list[str]:
    rows = []
    for (_, die, path), colour in zip(fd.sets_export(SET, HERE / "go-first").dice, SET_COLOURS, strict=True):
        tossed = [fd.toss(die, SET_TOSSES, table=table, seed=len(rows)) for table in ("hard", "felt")]
        rows.append(
            row(f"go-first/{path.stem}", die, [path], tossed, f"sets export {SET} --out go-first", colour)
        )
    return rows


def row(
    name: str, die: fd.Die, files: list[Path], tossed: list[Measurement], command: str, colour: Colour
) -> str:
    face = die.labels.index("3") if die.shape == "prism" else None  # on its side, to show how an edge is read
    draw_die(engrave(die), HERE / f"{name}.png", face=face, colour=colour, pixels=360, tilt=0.7)
    links = " ".join(f"[{path.suffix[1:].upper()}]({name}{path.suffix})" for path in files)
    worst = {measured.table.name: measured.bias.worst for measured in tossed}
    biases = [f"{w.value:.1%} ({w.low:.1%} to {w.high:.1%})" for w in (worst["hard"], worst["felt"])]
    picture = f'<img src="{name}.png" width="120" alt="{name}">'
    cells = picture, f"{name}: {links}", f"{size_of(die):.1f} mm", *biases, f"`fairdice {command}`"
    return f"| {' | '.join(cells)} |\n"


def main() -> None:
    rows = [design_row(name, *how) for name, how in DESIGNS.items()] + set_rows()
    write_atomically(HERE / "README.md", PREFACE + "".join(rows) + AFTERWORD)


if __name__ == "__main__":
    main()
