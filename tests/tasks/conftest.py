import functools

import pytest

import fairdice as fd
from fairdice.printing.plating.piece import Setup
from fairdice.tasks.export import result

_as_printed = result.as_printed


@functools.cache
def _figure(plan):
    die, setup = fd.read_die("d4"), Setup()
    with plan.runner() as runner:
        return _as_printed(runner, plan, die, setup.printer, setup.pose_of(die))


@pytest.fixture
def one_figure(monkeypatch):
    """For tests of a file, and not of its grade: every die gets the d4's figure, which spares the tosses."""
    monkeypatch.setattr(result, "as_printed", lambda runner, plan, *_: _figure(plan))
