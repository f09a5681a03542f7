"""Draws measure.png and measure_d7.png."""

from pathlib import Path

import fairdice as fd
from fairdice.report.figures import save_figure
from fairdice.tasks.measure.picture import what_to_measure

for die, name in (("d20", "measure.png"), ("d7", "measure_d7.png")):
    save_figure(what_to_measure(fd.read_die(die)), Path(__file__).with_name(name), 100)
