"""The sum of the dice that are kept from a sorted pool, and the largest set of equal dice in one."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate

from flint import fmpq, fmpq_poly, fmpz_poly

from fairdice.exact.distribution import (
    Budget,
    Distribution,
    add_all,
    check_size,
    polynomial_work,
    product_work,
    repeat,
)
from fairdice.exact.expression import SUM, Face
from fairdice.exact.joint import Joint, Result, Scoring

Kinds = Mapping[Distribution, int]  # the number of each kind of die in a pool


def keep(kinds: Kinds, kept: range, score: Scoring, budget: Budget) -> Distribution:
    """Roll the dice, sort them, and add the scores of those at the positions `kept`."""
    size, bits = sum(kinds.values()), sum(copies * kind.bits for kind, copies in kinds.items())
    check_size(0, bits)
    budget.spend(1_500 * sum(map(len, kinds)))
    if not kept:
        return Distribution.constant(0)
    if len(kept) == size:
        is_plain = score is SUM and not any(Face in map(type, kind.values) for kind in kinds)
        dice = kinds if is_plain else [kind.mapped(score) for kind in kinds]  # type: ignore[arg-type]
        return add_all([repeat(die, n, budget) for die, n in zip(dice, kinds.values(), strict=True)], budget)
    if (kept.start and kept.stop < size) or (len(kinds) > 1 and len(kept) > 1):
        return _by_sweep(kinds, ((1, kept, score),), budget)
    values = sorted({value for kind in kinds for value in kind.values}, reverse=not kept.start)
    if len(kept) == 1:
        check_size(len(values), bits)
        budget.spend(len(values) * len(kinds) * 3 * product_work(bits, bits))
        return _last(kinds, values, score)
    ways = dict(next(iter(kinds)).items())
    return _first([(score(value), ways[value]) for value in reversed(values)], size, len(kept), budget)


def _last(kinds: Kinds, values: Sequence[int], score: Scoring) -> Distribution:
    """The die that comes last in the order of `values`, from the ways that none comes after each."""
    within = [1] * len(values)
    for kind, copies in kinds.items():
        table = dict(kind.items())
        own = accumulate([table.get(value, 0) for value in values])
        within = [ways * more**copies for ways, more in zip(within, own, strict=True)]
    steps = zip(values, within, [0, *within], strict=False)
    return Distribution.of((score(value), ways - before) for value, ways, before in steps)


def _first(faces: Sequence[tuple[int, int]], count: int, kept: int, budget: Budget) -> Distribution:
    """The `kept` dice that come first in the order of `faces`, each of which is (score, ways).

    Given the face of the last kept die and how many dice come before that face, those are a plain sum.
    """
    scores = Distribution.of(faces)
    low, step, dropped = scores.values[0], scores.step or 1, count - kept
    length, bits = kept * scores.span // step + 1, count * scores.bits
    check_size(length, bits, kept * scores.largest)
    each = 3_000 + 3 * product_work(bits, bits) + length * (10 if bits < 62 else 40 + bits / 4)
    budget.spend(len(faces) * kept * each + polynomial_work(length, bits))
    total, before, later = fmpz_poly(), fmpz_poly(), scores.total
    for score, ways in faces:
        later -= ways
        shift, part = (score - low) // step, fmpz_poly()
        others = (ways + later) ** (dropped + 1)
        for on_face in range(1, kept + 1):  # of the kept dice; Horner's rule in `before`
            # The ways that the dice that are not before this face show it so often or more.
            others -= (
                math.comb(dropped + on_face - 1, dropped) * ways ** (on_face - 1) * later ** (dropped + 1)
            )
            part = part * before + fmpz_poly([math.comb(count, kept - on_face) * others]).left_shift(
                shift * on_face
            )
            others *= ways + later
        total += part
        before += fmpz_poly([ways]).left_shift(shift)
    return Distribution.from_polynomial(total, kept * low, step)


def largest_set(kinds: Kinds, kept: range, budget: Budget) -> Distribution:
    """The size of the largest set of equal dice among those kept."""
    die, count = next(iter(kinds.items()), (None, 0))
    if len(kinds) > 1 or not 0 < len(kept) == count or not die:
        return _by_sweep(kinds, kept, budget)
    alike, bits = Counter(die.ways), count * (die.bits + math.log2(count))
    check_size(0, count * die.bits)
    budget.spend(count * len(alike) * math.log2(2 * len(die)) * (5_000 + count * bits / 2))
    # The ways that no face comes more often than each limit, from exponential generating functions.
    series, within = dict.fromkeys(alike, fmpq_poly([1])), [0]
    for limit in range(1, count + 1):
        product = fmpq_poly([math.factorial(count)])
        for ways, faces in alike.items():
            series[ways] += fmpq_poly([fmpq(ways**limit, math.factorial(limit))]).left_shift(limit)
            product = product.mul_low(series[ways].pow_trunc(faces, count + 1), count + 1)
        within.append(int(product[count]))
    return Distribution.of((limit, within[limit] - within[limit - 1]) for limit in range(1, count + 1))


def _by_sweep(kinds: Kinds, result: Result, budget: Budget) -> Distribution:
    [values], ways = Joint(kinds, [result], budget).table()
    return Distribution.of(zip(values, ways, strict=True))
