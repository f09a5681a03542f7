"""A toss's verdict with no statistics in it."""

from fairdice.shapes.made_of import material_words
from fairdice.tasks.design.spec import EVERYDAY_MAX_BIAS
from fairdice.tasks.toss.naming import result_names
from fairdice.tasks.toss.run import Tossed
from fairdice.tasks.toss.text import toss_verdict


def is_fair(tossed: Tossed) -> bool | None:
    """By the standard of an everyday design. None if these tosses cannot tell."""
    if not tossed.tally.settled:
        return None
    worst = tossed.everyday.bias_95 if tossed.everyday else tossed.bias.worst
    if tossed.fair_by_symmetry or worst.high <= EVERYDAY_MAX_BIAS:
        return True
    return False if worst.low > EVERYDAY_MAX_BIAS else None


def plain_verdict(tossed: Tossed) -> str:
    if tossed.fair_by_symmetry or not tossed.tally.settled:
        return toss_verdict(tossed, tossed.fair_by_symmetry, tossed.everyday)
    fair, limit = is_fair(tossed), f"{100 * EVERYDAY_MAX_BIAS:g}%"
    where = "everyday tables" if tossed.everyday else f"the {tossed.table.name} table"
    if fair:
        where = "19 in 20 everyday tables" if tossed.everyday else where
        verdict = f"Fair on {where}: every result is within {limit} of its share."
    elif fair is None:
        verdict = f"Too close to call on {where}: its worst result may be over or under {limit} off."
    else:
        verdict = f"Biased by over {limit} on {'some ' * bool(tossed.everyday)}{where}: {_worst(tossed)}."
    caution = tossed.table.misfit_warning if fair and not tossed.everyday else ""
    return f"{verdict} That is in simulation, {material_words(tossed.die)}. {caution}".rstrip()


def _worst(tossed: Tossed) -> str:
    names, biases = dict(zip(tossed.die.labels, result_names(tossed.die), strict=True)), tossed.bias.outcomes
    most, least = (pick(biases, key=lambda label: biases[label].value) for pick in (max, min))
    often = [f"{names[most]} comes up too often"] * (biases[most].low > 0)
    seldom = [f"{names[least]} comes up too seldom"] * (biases[least].high < 0)
    return ", and ".join(often + seldom) or "which result it favours depends on the table"
