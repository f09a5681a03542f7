"""Checks on the settings of long work, whether it tosses or searches."""

import math

from fairdice.errors import checked_count, checked_number

MAX_TOSSES = 10**13
DEFAULT_TOSSES = {"fast": 100_000, "bullet": 2_000}  # of one die, by engine


def checked_tosses(tosses: int | None, usual: int, fewest: int = 1) -> int:
    return usual if tosses is None else checked_count("tosses", tosses, fewest, MAX_TOSSES)


def checked_max_bias(max_bias: float | None, usual: float) -> float:
    return usual if max_bias is None else checked_number("--max-bias", max_bias, 0.001, 0.99)


def checked_seed(seed: int) -> int:
    return checked_count("seed", seed, 0, 2**63 - 1)


def checked_workers(workers: int | None) -> int | None:
    return None if workers is None else checked_count("workers", workers, 1, 1024)


def checked_time_limit(seconds: float) -> float:
    return checked_number("--time-limit", seconds, 0, math.inf, "seconds")
