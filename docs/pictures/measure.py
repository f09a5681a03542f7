"""Draws measure.png."""

from pathlib import Path

import fairdice as fd
from fairdice.report.figures import save_figure
from fairdice.tasks.measure.picture import what_to_measure

save_figure(what_to_measure(fd.read_die("d20")), Path(__file__).with_suffix(".png"), 100)
