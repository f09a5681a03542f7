import gc
import json
import os
from collections import Counter
from dataclasses import dataclass

# Tests run in several processes, and small matrices gain nothing from threads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

from fairdice.cli.app import main

pytest_plugins = ["pytester"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

# The tests and numba make many objects beside a large heap, which the collector would keep scanning.
gc.set_threshold(100_000)


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run the command in this process, in an empty folder: `cli("toss", "d6", "--json").json`."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Ran(stop.value.code or 0, *capsys.readouterr())

    return run


def _skipped(config):
    """How many tests each reason kept from running."""
    terminal = config.pluginmanager.get_plugin("terminalreporter")
    reports = terminal.stats.get("skipped", []) if terminal else []
    return Counter(report.longrepr[2].removeprefix("Skipped: ") for report in reports)


def _is_ci():
    return os.environ.get("CI", "").lower() in ("true", "1")


def pytest_terminal_summary(terminalreporter, config):
    if reasons := _skipped(config):
        title = "CI must run every test" if _is_ci() else "not everything was tested"
        terminalreporter.section(title, red=_is_ci(), yellow=not _is_ci())
        for reason, count in reasons.most_common():
            terminalreporter.line(f"{count} skipped: {reason}")
        terminalreporter.line(".ci/run lists the programs and fonts that the tests need.")


def pytest_sessionfinish(session):
    if _is_ci() and _skipped(session.config):
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


ROUGH_PRINTS = {
    "fairdice.runs.response._TOSSES": 10_000,
    "fairdice.runs.response._SLOW_TOSSES": 4_000,
    "fairdice.runs.response._COPIES": 8,
    "fairdice.runs.response._TABLES": 2,
    "fairdice.runs.response._MARK_TOSSES": 12_000,
    "fairdice.runs.response._SLOW_MARK_TOSSES": 4_000,
    "fairdice.runs.printed._MARKED": 6,
    "fairdice.runs.printed._ROUND_MARKED": 4,
}


@pytest.fixture
def rough_prints(monkeypatch):
    """For tests of a design that are not about its figure as printed."""
    for name, count in ROUGH_PRINTS.items():
        monkeypatch.setattr(name, count)
