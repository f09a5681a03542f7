"""One server and one browser for all the studio's tests."""

import os
import re
import runpy
from importlib.util import find_spec
from pathlib import Path

import pytest

driving = runpy.run_path(str(Path(__file__).with_name("driving.py")))
ROUGH_PRINTS = runpy.run_path(str(Path(__file__).parents[1] / "conftest.py"))["ROUGH_PRINTS"]

# The studio's workers are new processes, which take the rough prints as they start.
ROUGHLY = f"""
import gc, pkgutil, sys
if any("popen_loky" in word for word in sys.orig_argv):
    gc.set_threshold(100_000)
    for name, count in {ROUGH_PRINTS}.items():
        module, _, name = name.rpartition(".")
        setattr(pkgutil.resolve_name(module), name, count)
"""


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    if not find_spec("nicegui"):  # only the server need spend a second on importing it
        pytest.skip("needs the extra `studio`")
    folder = tmp_path_factory.mktemp("studio")
    (folder / "sitecustomize.py").write_text(ROUGHLY)
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    with driving["Server"](folder, os.environ | {"PYTHONPATH": path}) as running:
        yield running


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    pytest.importorskip("selenium.webdriver")
    if not all(driving["programs"]()):
        pytest.skip("needs chromium and chromedriver")
    with driving["Browser"](tmp_path_factory.mktemp("downloads")) as browser:
        yield browser


@pytest.fixture
def page(chromium, server, rough_prints):
    """A test fails if the page logs an error, as it does when it tries to fetch from outside."""
    chromium.server, chromium.has_mouse = server, True
    for file in (server.folder / "home").glob("rolls/*"):
        file.unlink()
    for view in ("mesh", "rolls", "log", "calipers"):
        server.start_with(view, {})
    server.start_with("design", {"faces": 2, "shape 2": "isohedron", "cross_check": False})  # the quickest
    yield chromium
    fetched = chromium.run("return performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert fetched and all(name.startswith(server.address) for name in fetched)
    chromium.driver.get("about:blank")
    assert chromium.errors() == []
    # NiceGUI gives a shutdown two seconds, and says so if a busy machine takes longer.
    assert not re.sub(r"Could not cancel \d+ tasks within timeout:", "", server.log.read_text()).strip()
