"""A fair seven-sided prism: sweep its thickness, fit it, check it, use its odds and print it."""

import sys
from importlib.util import find_spec
from pathlib import Path

import fairdice as fd

out = Path(sys.argv[1] if sys.argv[1:] else "out")


def prism(length):
    return fd.prism(sides=5, radius=10, length=length)


# How the ends' share falls with length, beside four closed forms.
print(fd.sweep(prism(16), "length=10:22:7", 20_000, table="hard", plot=out / "fair_prism.png"), end="\n\n")

# The length at which all seven results are equally likely on that table.
fitted = fd.fit(prism, {"length": (10, 22)}, table="hard")
print(fitted, end="\n\n")

# The same die in another engine, where the ends should get 2/7 too.
if find_spec("pybullet"):
    print(fd.toss(fitted, 2000, table="hard", engine="bullet"), end="\n\n")

# Three of them on another table, in an exact sum.
print(fd.odds("3@die >= 15", dice={"die": fd.toss(fitted, table="felt")}), end="\n\n")

print(fd.export(fitted, out / "fair_prism.stl"))
