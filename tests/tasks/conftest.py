import functools

import pytest

import fairdice as fd
from fairdice.printing.plating.piece import Setup
from fairdice.runs.conditions import Everyday
from fairdice.runs.measure import Plan
from fairdice.runs.printed import as_printed
from fairdice.runs.runner import Runner


@functools.cache
def _figure():
    die, setup = fd.read_die("d4"), Setup()
    with Runner(1, None, False) as runner:
        return as_printed(runner, Plan(Everyday()), die, setup.printer, setup.pose_of(die))


@pytest.fixture
def one_figure(monkeypatch):
    """For tests of a file, and not of its grade: every die gets the d4's figure, which spares the tosses."""
    monkeypatch.setattr("fairdice.tasks.export.result.as_printed", lambda *_: _figure())


@pytest.fixture
def rough_balls(monkeypatch, rough_prints):
    """For tests that are about the exact solid."""
    monkeypatch.setattr("fairdice.runs.response._ROUND_CORNERS", 100)  # many are slow to prepare
    monkeypatch.setattr("fairdice.runs.response._ROUND_PLANES", 50)
    monkeypatch.setattr("fairdice.runs.response._SLOW_TOSSES", 800)
    monkeypatch.setattr("fairdice.runs.response._SLOW_MARK_TOSSES", 400)
