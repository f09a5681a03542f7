"""Draws meshes.png: `toss --plot` on a die with pips, from a file that does not name its faces."""

import os
import tempfile
from pathlib import Path

import fairdice as fd

path = Path(__file__).resolve().with_suffix(".png")
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    fd.export("cuboid:x=16,y=16,z=15,round=1.5", "own.stl", pips=True).engraved.body.export("mine.stl")
    fd.toss("mine.stl", 20_000, table="hard", plot=path, workers=1)
    os.chdir(path.parent)
