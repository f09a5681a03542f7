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
_TYPICAL_BIASES = np.array([1, 0.3, 0.1, 0.03])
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
    fit = float(sequential_p_value(seen, wanted))
    off = tuple(labels[face] for face in np.flatnonzero(by_face >= needed + np.log(dice)))
    grade = graded(bias, max_bias, fit, dice)
    more = (
        more_rolls(seen, wanted, partial(_fair_counts, wanted, max_bias, needed))
        if grade == "undecided"
        else None
    )
    return Judgement(grade, fit, bias, off, more)


def sequential_p_value(seen: Floats, wanted: Floats) -> Floats:
    """Of counts along the last axis. Half the mixture is of dice with one face off, and half with all off."""
    total = seen.sum(axis=-1, keepdims=True)
    by_face = _log_mixture(seen, total, wanted) - _log_likelihood(seen, total, wanted)
    evidence = _log_mean(np.stack([_log_mean(by_face), _log_ratio_of_all(seen, wanted)], axis=-1))
    return np.exp(-np.maximum(evidence, 0))


def _log_likelihood(seen: Floats, total: float | Floats, chance: Floats) -> Floats:
    """Of each face coming up or not, in the order rolled."""
    return special.xlogy(seen, chance) + special.xlog1py(total - seen, -chance)


def _log_mixture(seen: Floats, total: float | Floats, wanted: Floats) -> Floats:
    """The same, averaged over beta distributions about the wanted chance."""
    hits = 1 / _TYPICAL_BIASES**2
    misses = hits * (1 / wanted - 1)[:, None]
    after = special.betaln(hits + seen[..., None], misses + (total - seen)[..., None])
    return _log_mean(after - special.betaln(hits, misses))


def _log_ratio_of_all(seen: Floats, wanted: Floats) -> Floats:
    """Dirichlet distributions about the wanted chances, against those chances."""
    prior = len(wanted) * wanted / _TYPICAL_BIASES[:, None] ** 2

    def log_beta(weights: Floats) -> Floats:
        return special.gammaln(weights).sum(axis=-1) - special.gammaln(weights.sum(axis=-1))

    mixture = _log_mean(log_beta(prior + seen[..., None, :]) - log_beta(prior))
    return mixture - special.xlogy(seen, wanted).sum(axis=-1)


def _log_mean(logs: Floats) -> Floats:
    return np.logaddexp.reduce(logs, axis=-1) - np.log(logs.shape[-1])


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
