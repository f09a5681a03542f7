"""The researchers' script and notebook run, and find what is known."""

import json
import runpy
from pathlib import Path

import matplotlib
import pytest

import fairdice as fd
from fairdice.report.result import Result

FOLDER = Path(__file__).parents[1] / "examples"


def test_the_demo_writes_a_fair_prism_and_its_figure(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["fair_prism.py", str(tmp_path)])
    fitted = runpy.run_path(str(FOLDER / "fair_prism.py"))["fitted"]
    assert fitted.fair and fitted.parameters["length"] == pytest.approx(15.81, abs=0.4)  # Hurst and Hyde's
    assert len(fd.read_die(tmp_path / "fair_prism.stl").faces) == 7
    assert (tmp_path / "fair_prism.png").exists() and "3@die >= 15" in capsys.readouterr().out


def test_the_notebook_runs_and_shows_its_results():
    matplotlib.use("agg")
    names = {}
    for cell in json.loads((FOLDER / "workbench.ipynb").read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["fitted"].parameters["height"] == pytest.approx(200**0.5, abs=0.1)
    results = [each for each in names.values() if isinstance(each, Result)]
    assert len(results) == 3 and all("data:image/png" in each._repr_html_() for each in results)
    names["plt"].close("all")
