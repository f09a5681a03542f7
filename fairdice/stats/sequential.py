"""A verdict that stays valid however often it is looked at while the rolls come in.

Each figure compares how well a mixture of biased dice explains the counts with how well the claim under
test does. If the claim is true, that ratio is a martingale, so its chance of ever reaching 1/α is at
most α (Ville's inequality). See Robbins, Annals of Mathematical Statistics 41 (1970), 1397-1409.
"""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import special

from fairdice.stats.intervals import Bias, Estimate
from fairdice.stats.judgement import LEVEL, Judgement, graded, more_rolls

Floats = NDArray[np.float64]

# The biases that the mixture expects, from a loaded die to a good one. Any choice is valid.
_TYPICAL_BIASES = np.array([1, 0.3, 0.1, 0.03])[:, None]
_HALVINGS = 36


def judge_sequentially(
    counts: Mapping[str, int], target: Mapping[str, float], max_bias: float, dice: int = 1
) -> Judgement:
    """As `judgement.judge`, for a log whose length was not chosen beforehand."""
    labels = list(target)
    seen, wanted = np.array([counts[label] for label in labels], float), np.array(list(target.values()))
    total, shares = seen.sum(), seen / max(seen.sum(), 1)
    needed = np.log(len(labels) / LEVEL)  # the faces share the level
    mixture = _log_mixture(seen, total, wanted)

    def is_ruled_out(chance: Floats) -> NDArray[np.bool_]:
        return mixture - _log_likelihood(seen, total, chance) >= needed

    low, high = (_boundary(is_ruled_out, shares, np.full_like(shares, end)) for end in (0, 1))
    biases = (np.column_stack([shares, low, high]) / wanted[:, None] - 1).tolist()
    bias = Bias({label: Estimate(*each) for label, each in zip(labels, biases, strict=True)})
    by_face = mixture - _log_likelihood(seen, total, wanted)
    # Half of the mixture is of dice with one face off, and half of dice with every face off.
    evidence = _log_mean(np.array([_log_mean(by_face), _log_ratio_of_all(seen, wanted)]))
    fit = float(np.exp(-np.maximum(evidence, 0)))
    off = tuple(labels[face] for face in np.flatnonzero(by_face >= needed + np.log(dice)))
    grade = graded(bias, max_bias, fit, dice)
    more = (
        more_rolls(seen, wanted, partial(_fair_counts, wanted, max_bias, needed))
        if grade == "undecided"
        else None
    )
    return Judgement(grade, fit, bias, off, more)


def _log_likelihood(seen: Floats, total: float, chance: Floats) -> Floats:
    """Of each face coming up or not, in the order rolled."""
    return special.xlogy(seen, chance) + special.xlog1py(total - seen, -chance)


def _log_mixture(seen: Floats, total: float, wanted: Floats) -> Floats:
    """The same, averaged over beta distributions about the wanted chance."""
    hits = 1 / _TYPICAL_BIASES**2
    misses = hits * (1 - wanted) / wanted
    return _log_mean(special.betaln(hits + seen, misses + total - seen) - special.betaln(hits, misses))


def _log_ratio_of_all(seen: Floats, wanted: Floats) -> Floats:
    """Dirichlet distributions about the wanted chances, against those chances."""
    prior = len(seen) * wanted / _TYPICAL_BIASES**2

    def log_beta(weights: Floats) -> Floats:
        return special.gammaln(weights).sum(axis=1) - special.gammaln(weights.sum(axis=1))

    return _log_mean(log_beta(prior + seen) - log_beta(prior)) - special.xlogy(seen, wanted).sum()


def _log_mean(logs: Floats) -> Floats:
    return np.logaddexp.reduce(logs, axis=0) - np.log(len(logs))


def _boundary(holds: Callable[[Floats], NDArray[np.bool_]], inside: Floats, outside: Floats) -> Floats:
    """Where `holds` turns true on the way out, or else `outside`."""
    for _ in range(_HALVINGS):
        middle = (inside + outside) / 2
        beyond = holds(middle)
        inside, outside = np.where(beyond, inside, middle), np.where(beyond, middle, outside)
    return outside


def _fair_counts(wanted: Floats, max_bias: float, needed: float, total: float) -> tuple[Floats, Floats]:
    """The fewest and the most of each face that leave its interval within the limit."""
    wanted, faces = np.unique(wanted, return_inverse=True)  # most dice have one chance for all

    def count_that_rules_out(limit: Floats, end: float) -> Floats:
        def rules_out(count: Floats) -> NDArray[np.bool_]:
            return _log_mixture(count, total, wanted) - _log_likelihood(count, total, limit) >= needed

        return _boundary(rules_out, total * limit, np.full_like(limit, end))

    fewest = count_that_rules_out(wanted * (1 - max_bias), total)
    most = count_that_rules_out(np.minimum(wanted * (1 + max_bias), 1), 0)
    return fewest[faces], most[faces]
