import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import grimp
import networkx as nx
import pytest

import fairdice as fd

COMMANDS = ["design", "toss", "theory", "sweep", "export", "plate", "validate", "calibrate", "audit", "odds"]
COMMANDS += [f"sets {name}" for name in ("check", "search", "build", "near", "list", "export")]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_an_example_and_a_python_call(cli, command):
    assert f"Example: fairdice {command}" in " ".join(cli(*command.split(), "--help").out.split())
    assert callable(getattr(fd, command.replace(" ", "_")))


def test_the_python_reference_is_up_to_date():
    docs = Path(__file__).parents[1] / "docs"
    assert (docs / "python.md").read_text("utf-8") == runpy.run_path(str(docs / "reference.py"))[
        "reference"
    ]()


def test_version(cli):
    assert cli("--version").out == f"fairdice {fd.__version__}\n"


def test_output_survives_a_terminal_without_unicode():
    command = [sys.executable, "-m", "fairdice", "sets", "check", "é.txt"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "é.txt").write_text("René: 1, 4\nZoë: 2, 3\n", encoding="utf-8")
        ran = subprocess.run(
            command, cwd=folder, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True
        )
    assert ran.returncode == 0 and b"\\xe9" in ran.stdout


def test_help_imports_nothing_heavy():
    program = "from fairdice.cli.app import build_app; import sys; build_app(()); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert not {"numpy", "scipy", "numba", "trimesh", "pandas", "matplotlib"} & set(loaded.split())


@pytest.fixture(scope="module")
def imports():
    """Those within functions and for type checkers too, but not the list of public names."""
    graph = grimp.build_graph("fairdice", cache_dir=None)
    modules = graph.modules - {"fairdice"}
    return nx.DiGraph(
        (one, other) for one in modules for other in graph.find_modules_directly_imported_by(one)
    )


def test_no_modules_import_each_other_in_a_circle(imports):
    assert [sorted(circle) for circle in nx.strongly_connected_components(imports) if len(circle) > 1] == []


def test_the_studio_and_the_command_line_reach_the_dice_only_through_tasks(imports):
    allowed = {"", "tasks", "report", "errors", "files"}
    layer = {module: f"{module}.".split(".")[1] for module in imports}
    reached = [(one, other) for one, other in imports.edges if layer[one] in ("cli", "studio")]
    assert [(one, other) for one, other in reached if layer[other] not in {layer[one], *allowed}] == []


@pytest.mark.parametrize(("ci", "status"), [("", 0), ("true", 1)])
def test_a_run_says_what_it_skipped_and_fails_for_it_in_ci(pytester, monkeypatch, ci, status):
    monkeypatch.setenv("CI", ci)
    pytester.makeconftest(Path(__file__).with_name("conftest.py").read_text("utf-8"))
    pytester.makepyfile("import pytest\ndef test_one(): pass\ndef test_two(): pytest.skip('needs a slicer')")
    ran = pytester.runpytest("-q")
    assert ran.ret == status and "1 skipped: needs a slicer" in ran.outlines[-3:]
