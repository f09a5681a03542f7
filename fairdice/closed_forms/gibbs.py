"""A Gibbs distribution over the faces' potential energies (Riemer, Stoyan and Obreschkow 2013)."""

import numpy as np

from fairdice.shapes.die import Die
from fairdice.shapes.hull import Floats

# Fits to real tosses give 2.7 to 5.6, by table. This is a round figure between them.
DEFAULT_BETA = 4.0


def gibbs(die: Die, beta: float = DEFAULT_BETA) -> Floats:
    """p ∝ exp(−β·h/s): h is the height of the centre of mass, and s half the cube root of the volume.

    A coin's curved side is one state, however many sectors share it.
    """
    heights = die.hull.reach(die.normals, die.mass.centre)
    weights = np.exp(-beta * (heights - heights.min()) / (np.cbrt(die.mass.volume) / 2))
    if die.sectors:
        weights[list(die.sectors)] /= len(die.sectors)
    return weights / weights.sum()
