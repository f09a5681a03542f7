"""How fair a shape promises to be on everyday tables, in a few words, before any fit."""

import math
from dataclasses import dataclass

import numpy as np

from fairdice.fit.tuning.aim import centred
from fairdice.report.conditions import condition_facts, facts_text
from fairdice.runs.progress import Progress
from fairdice.runs.survey import Survey
from fairdice.shapes.die import ROLL_AGAIN, Die
from fairdice.shapes.symmetry import is_fair_by_symmetry
from fairdice.tasks.design.context import face_targets
from fairdice.tasks.design.everyday import try_shape
from fairdice.tasks.design.preview import preview
from fairdice.tasks.design.spec import EVERYDAY_MAX_BIAS
from fairdice.tasks.options.simulation import Simulation
from fairdice.tasks.toss.everyday import everyday_verdict

_TOSSES, _TOSSES_A_RESULT = 100_000, 2_000  # whichever gives more: some seconds for each shape


@dataclass(frozen=True, eq=False)
class FirstLook:
    die: Die
    is_fair: bool | None  # once fitted; None if these tosses cannot tell
    headline: str
    detail: str
    conditions: str = ""  # of the tosses, if there were any


def first_look(outcomes: int, shape: str, progress: Progress = False) -> FirstLook:
    """A shape that symmetry makes fair is not tossed."""
    die = preview(outcomes, shape, blank=True).die
    if is_fair_by_symmetry(die):
        again = die.labels.count(ROLL_AGAIN)
        detail = f"Its {len(die.faces)} faces are fair by symmetry." + f" {again} mean roll again." * bool(
            again
        )
        return FirstLook(die, True, "Fair on any table", detail)
    survey = try_shape(outcomes, shape, max(_TOSSES, _TOSSES_A_RESULT * outcomes), progress=progress).survey
    low, high = _bias_once_centred(survey)
    least, most = math.floor(100 * low), max(math.ceil(100 * high), 1)
    span = f"{least}% to {most}%" if least else f"under {most}%"
    detail = (
        f"Before any fit, in {survey.tally.tosses:,} tosses: {everyday_verdict(survey)} "
        f"With each face's average put right, the spread between tables would leave {span} (95% interval)."
    )
    is_fair = True if high <= EVERYDAY_MAX_BIAS else False if low > EVERYDAY_MAX_BIAS else None
    usual = Simulation.from_options()
    conditions = facts_text(condition_facts(*survey.everyday.in_words(), usual.engine, usual.seed))
    return FirstLook(die, is_fair, f"{span.capitalize()} off", detail, conditions)


def _bias_once_centred(survey: Survey) -> tuple[float, float]:
    """A 95% interval for `bias_95`, were each face's odds scaled alike on all tables as a fit would wish."""
    targets = face_targets(survey.die, survey.die)
    draws = survey._draw_face_shares() + 1e-9
    odds = draws * centred(survey.shares, targets).mean(axis=0) / draws.mean(axis=1, keepdims=True)
    worst = np.abs(odds / odds.sum(axis=2, keepdims=True) / targets - 1).max(axis=2)
    # The conditions are a sample too, so the interval draws them again.
    picks = np.random.default_rng(survey.seed).integers(worst.shape[1], size=worst.shape)
    low, high = np.quantile(np.quantile(np.take_along_axis(worst, picks, 1), 0.95, axis=1), [0.025, 0.975])
    return float(low), float(high)
