"""One server and one browser for all the studio's tests."""

import runpy
from pathlib import Path

import pytest

driving = runpy.run_path(str(Path(__file__).with_name("driving.py")))


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    pytest.importorskip("nicegui")
    with driving["Server"](tmp_path_factory.mktemp("studio")) as running:
        yield running


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    pytest.importorskip("selenium.webdriver")
    if not all(driving["programs"]()):
        pytest.skip("needs chromium and chromedriver")
    with driving["Browser"](tmp_path_factory.mktemp("downloads")) as browser:
        yield browser


@pytest.fixture
def page(chromium, server):
    """A test fails if the page logs an error, as it does when it tries to fetch from outside."""
    chromium.address, chromium.has_mouse = server.address, True
    yield chromium
    fetched = chromium.run("return performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert fetched and all(name.startswith(server.address) for name in fetched)
    assert chromium.errors() == []
    assert "Traceback" not in server.log.read_text()
