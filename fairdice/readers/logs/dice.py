"""Which die a log is of. It is certain if the log names it, or if the rolls are those of a usual die.

Otherwise it is assumed, with a doubt that holds back the verdict; or the log is refused, where its numbers
are not like one die's at all.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.polynomial import Polynomial
from scipy.special import chdtrc

from fairdice.errors import InputError
from fairdice.readers.logs.asked import NO_LOG, USUAL_SIZES
from fairdice.readers.logs.formulas import likely_formula
from fairdice.readers.logs.labels import COIN, FATE, MAX_LABELS, Seen
from fairdice.readers.tabular.cells import number, quoted
from fairdice.shapes.labels import rising

_WHOLE = re.compile(r"-?\d{1,15}", re.ASCII)
_NO_NAME = re.compile(r'[{}\[\]=:"]|^\W+ \d|\d \d|( \S+){3}')
_LIST_THEM = "If these are a die's faces, list them all with --labels."
_D66 = [f"{tens}{ones}" for tens in "123456" for ones in "123456"]
_UNLUCKY = 0.01  # a run of rolls that is less likely than this is not put down to luck
_UNLIKE_A_DIE = 0.25  # typical bias of its middling faces. Wolf's worn dice of 1882 have under 0.1.


class NoDieError(InputError):
    """The results may be sound, but are not like one die's."""


@dataclass(frozen=True)
class Doubt:
    question: str  # what the log leaves open
    premise: str  # what was assumed, to follow "If"
    advice: str  # the flags that settle it
    forbids: tuple[str, ...] = ("fair", "biased")


Found = tuple[list[str], Doubt | None]


def which_die(seen: Seen, faces: int | None, is_given: bool) -> Found:
    """The die's labels. `faces` is their number, as the user gave it or else as the log names it."""
    counts = dict(zip(seen.results, seen.counts, strict=True))
    numbers = {int(result): count for result, count in counts.items() if _WHOLE.fullmatch(result)}
    if known := _known_die(seen, faces):
        return known
    weights = dict.fromkeys(counts, 1) if seen.listed else counts
    if 3 * sum(weights[str(value)] for value in numbers) < 2 * sum(weights.values()):
        return _as_marked(seen, faces)
    if faces is None:
        for word in (result for result in counts if not _WHOLE.fullmatch(result)):
            raise seen.refusal(word, f"is no whole number, as the rest are. Correct it. {_LIST_THEM}")
        return _judged(seen, numbers)
    if len(counts) == faces and min(counts.values()) > 2 and not all(0 <= n <= faces for n in numbers):
        return _as_marked(seen, faces)
    is_odd = not is_given and _is_unlike_a_die([numbers.get(face, 0) for face in range(1, faces + 1)])
    question = f"The log calls this a d{faces}, but its rolls are more uneven than even a loaded one's."
    advice = f"If so, give --faces {faces}. If they are the best of two, or totals, give --expect."
    return _up_to(faces), Doubt(question, f"they are plain rolls of a d{faces}", advice) if is_odd else None


def unevenness(counts: Sequence[int]) -> tuple[float, float]:
    """The root mean square of their biases, less what luck adds; and the chance of luck giving as much."""
    if len(counts) < 2 or not (total := sum(counts)):
        return 0.0, 1.0
    statistic = sum((len(counts) * count - total) ** 2 for count in counts) / len(counts) / total
    return (max(statistic - len(counts) + 1, 0) / total) ** 0.5, float(chdtrc(len(counts) - 1, statistic))


def _is_unlike_a_die(counts: Sequence[int], bias: float = _UNLIKE_A_DIE, level: float = _UNLUCKY) -> bool:
    """A load favours one face, at the cost of the one opposite. The others stay about even.

    Totals, marks and other things that are counted rise or fall with the number, which a curve shows sooner.
    """
    if len(counts) < 3:
        return False
    ranked, each = np.argsort(counts, kind="stable"), np.array(counts)
    kept = (
        ranked[1:-1] if len(counts) > 4 else min(ranked[1:], ranked[:-1], key=lambda kept: each[kept].std())
    )
    tests = [unevenness(each[kept].tolist())]
    if len(kept) > 4 and (mean := each[kept].mean()):
        statistic = len(kept) * Polynomial.fit(kept, each[kept], 2)(kept).var() / mean
        tests.append(((statistic / len(kept) / mean) ** 0.5, chdtrc(2, statistic)))
    return any(typical > bias and chance < level for typical, chance in tests)


def _up_to(faces: int) -> list[str]:
    return [str(face) for face in range(1, faces + 1)]


def _known_die(seen: Seen, faces: int | None) -> Found | None:
    """A coin, a Fate die, a tens die or a d66, by its marks."""
    results = set(seen.results)
    if results <= COIN.keys() and faces in (None, 2):
        return ["h", "t"] if results <= {"h", "t"} else ["heads", "tails"], None
    if results == {"0", "1"} and (faces == 2 or not (faces or seen.header)):
        return ["0", "1"], None
    is_signed = bool(results & {"+", "plus", "-1"}) or {"-", "0"} <= results
    if is_signed and results <= {*FATE, "-1", "0", "1"} and faces in (None, 3):
        seen.notes.append("The die was taken to be a Fate die, with the faces -1, 0 and 1.")
        return ["-1", "0", "1"], None
    tens = [str(n) for n in (range(10, 101, 10) if "100" in results else range(0, 100, 10))]
    is_plain = not seen.header or not _is_unlike_a_die(seen.counts, 0.1, 0.1)
    if (
        results <= {*tens, "0"}
        and len(results) > 7 - 4 * bool(faces)
        and faces in (None, 10, 100)
        and is_plain
    ):
        seen.notes.append("The die was taken to be a percentile die: ten faces, marked in tens.")
        return tens, None
    if results <= set(_D66) and len(results) > 12 and faces in (None, 36, 66):
        return _D66, None if faces else _equal_odds(_D66)
    return None


def _equal_odds(labels: Sequence[str]) -> Doubt:
    size = len(labels)
    return Doubt(
        f"The log does not say what the die is, so equal odds on these {size} faces were assumed.",
        "that is right",
        f"To confirm it, give --faces {size}. For other odds, list every face, repeats too, with --labels.",
    )


def _as_marked(seen: Seen, faces: int | None) -> Found:
    """A die whose faces are the words, or the few numbers, that the log shows."""
    labels = sorted(sorted(seen.results), key=rising)
    kinds = {bool(_WHOLE.fullmatch(label)) for label in labels}
    is_prose = any(_NO_NAME.search(label) or (number(label) or 0) % 1 for label in labels)
    is_jumble = not seen.listed and (len(kinds) > 1 or 3 * len(labels) > max(sum(seen.counts), 9))
    if is_prose or (is_jumble and len(labels) > (faces or 0)):
        raise _no_die(seen, f"Give one roll a line, or chat that shows its dice: 1d20 (14) + 5. {_LIST_THEM}")
    if faces is not None:
        if len(labels) > faces:
            rarest = min(zip(seen.counts, seen.results, strict=True))[1]
            raise seen.refusal(rarest, f"makes more than {faces} different results. Correct it or --faces.")
        return labels + [f"(unseen {n + 1})" for n in range(faces - len(labels))], None
    is_claimed = seen.is_headed or not (seen.header or (seen.listed and len(labels) > 3))
    is_uneven = (seen.listed or True in kinds) and unevenness(seen.counts)[0] > _UNLIKE_A_DIE
    if len(labels) < 2 or (is_uneven and not is_claimed):
        raise _no_die(seen, _LIST_THEM)
    return labels, _equal_odds(labels)


def _judged(seen: Seen, numbers: dict[int, int]) -> Found:
    """A die with the faces 1 to N, going by its rolls alone."""
    rolls, top = sum(numbers.values()), max(numbers)
    if 0 in numbers and (top in (9, 10) or 90 < top <= 100) and (len(numbers) > 5 or rolls < 12):
        top = 10 if top <= 10 else 100
        numbers[top] = numbers.get(top, 0) + numbers.pop(0)
    elif not seen.listed and min(numbers) <= 1:
        _refuse_strays(seen, numbers)
    low = min((face for face in numbers if face > 0), default=0)
    if not low or sum(count for face, count in numbers.items() if face < 1) > max(1, rolls // 50):
        low = min(numbers)  # these are no slips
    span = top - low + 1
    unseen = span * (1 - 1 / span) ** rolls  # by luck
    has_gaps = span - len(numbers) > max(1, span / 5) + unseen + 3 * unseen**0.5
    if has_gaps and 5 * len(numbers) <= rolls and not _is_unlike_a_die(list(numbers.values()), 0.6):
        return _as_marked(seen, None)
    usual = next((size for size in USUAL_SIZES if size >= top), top)
    size = usual if not seen.listed and (max(top, 0) / usual) ** rolls > _UNLUCKY else top
    counts = [numbers.get(face, 0) for face in range(1, min(size, MAX_LABELS) + 1)]
    if low < 1 or top < 2 or (1 - (low - 1) / top) ** rolls < _UNLUCKY:
        why = f"They run from {low:,} to {top:,}, and a die's start at 1."
    elif top > MAX_LABELS or (size > 20 and rolls < (30 if size == 100 else 2 * size) and not seen.listed):
        why = f"They would be only {rolls:,} rolls of a die with {top:,} faces."
    elif not (seen.listed and seen.is_headed) and _is_unlike_a_die(counts):
        why = "They are more uneven than even a loaded die's."
    elif seen.header and size not in USUAL_SIZES and unevenness(counts)[0] > _UNLIKE_A_DIE:
        why = "They are uneven, and no usual die has these faces."
    else:
        seen.notes.append(f"The die was taken to be a d{size}.")
        return _up_to(size), _doubt(seen, counts, usual)
    if rolls <= 20 and not seen.listed:
        why += " If they are counts, give each with its face, under `face,count`."
    why += f" If they are totals, give their formula, as in --expect {likely_formula(numbers)}."
    raise _no_die(seen, f"{why} If they are one die's, give {'--faces' if low > 0 else '--labels'}.")


def _doubt(seen: Seen, counts: Sequence[int], usual: int) -> Doubt | None:
    size = len(counts)
    # Many tables of counts are nearly even, such as sales by month. Few columns of small numbers are.
    is_odd = _is_unlike_a_die(counts, *((0, 0.1) if seen.listed or size < 8 else (0.2, 0.03)))
    if size not in USUAL_SIZES and not (seen.listed and seen.is_headed and usual != size + 1):
        other = f"a d{usual} that never showed more than {size}" if size < usual <= 20 else "a larger die"
        advice = f"Give --faces {size}" + (f" or --faces {usual}." if size < usual <= 20 else ", if it is.")
        forbids: tuple[str, ...] = ("fair", "biased") if seen.header or is_odd or size > 20 else ("fair",)
        return Doubt(f"Is this a d{size}, or {other}?", f"it is a d{size}", advice, forbids)
    if not seen.header:
        return None
    # Four faces are too few to show a die's evenness, and a load leaves no end of the range thin by itself.
    middle = np.median(counts)
    is_weak = size <= 4 or bool(middle - min(counts[0], counts[-1]) > max(counts) - middle)
    forbids = ("fair", "biased") if is_odd else ("biased",) * is_weak
    question = f"The log names no die, so {seen.header} was assumed to be of a d{size}."
    return Doubt(question, "it is", f"To confirm it, give --faces {size}.", forbids)


def _refuse_strays(seen: Seen, numbers: Mapping[int, int]) -> None:
    """A few of the highest results, which came far more seldom than even a bad die would show them."""
    top, rolls, above = max(numbers), sum(numbers.values()), 0
    for high, next_high in pairwise(sorted(numbers, reverse=True)[:6]):
        above += numbers[high]
        # The tail of a sum thins out by degrees, but a slip lies beyond a face that is as common as any.
        is_cliff = 3 * numbers[next_high] * len(numbers) > rolls or high > 2 * next_high
        if next_high > 0 and above <= 5 and is_cliff and rolls * (top - next_high) / top > 7 + 3 * above:
            problem = f"stands apart from the rest, which reach {next_high}. Correct it."
            raise seen.refusal(str(high), f"{problem} If it is right, give --faces, or for totals --expect.")


def _no_die(seen: Seen, why: str) -> NoDieError:
    first = zip(seen.results[:5], seen.counts, strict=False)
    shown = ", ".join(f"{result[:20]}: {count:,}" if seen.listed else result[:20] for result, count in first)
    where = seen.header or (quoted(seen.name) if seen.name else "it")
    more = " and more" * (len(seen.results) > 5)
    return NoDieError(f"{seen.path}: {NO_LOG} of one die: {where} holds {shown}{more}. {why}")
