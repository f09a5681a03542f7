"""Draws audit.png from two simulated dice, one of them loaded."""

from pathlib import Path

import numpy as np

import fairdice as fd

random = np.random.default_rng(1)
rolls = {
    "red": random.choice(np.arange(1, 7), 24_000),
    "blue": random.choice(np.arange(1, 7), 3000, p=np.array([7, 10, 10, 10, 10, 13]) / 60),
}
fd.audit(rolls, plot=Path(__file__).with_suffix(".png"))
