"""The sum of the dice that are kept from a sorted pool."""

import math
from collections.abc import Sequence

from flint import fmpz, fmpz_poly

from fairdice.exact.distribution import Distribution, polynomial_work
from fairdice.exact.limits import Budget, check_size


def keep(faces: Sequence[tuple[int, int]], count: int, kept: range, budget: Budget) -> Distribution:
    """Roll `count` dice, sort them, and add the scores of those at the positions `kept`.

    `faces` holds (score, ways) for each face, in sorting order. Going through the faces, the state
    is how many dice have shown one so far; once the last kept position is filled, the rest are free.
    """
    if not kept:
        return Distribution.constant(0)
    if count - kept.start < kept.stop:  # fewer states from the other end
        faces, kept = faces[::-1], range(count - kept.stop, count - kept.start)
    scores = Distribution.of(faces)
    low, step = scores.values[0], scores.step or 1
    _afford(len(faces), count, kept, scores, budget)

    states = [fmpz_poly([1])] + [fmpz_poly()] * (kept.stop - 1)
    finished, later = fmpz_poly(), fmpz(scores.total)
    for score, ways in faces:
        later -= ways
        shift = (score - low) // step
        for placed in reversed(range(kept.stop)):  # downwards, so that a state moves once a face
            state, free = states[placed], count - placed
            if state.is_zero():
                continue
            first_kept = max(placed, kept.start)
            finishing = (later + ways) ** free - later**free
            for more in range(1, kept.stop - placed):
                choices = fmpz.bin_uiui(free, more) * fmpz(ways) ** more
                states[placed + more] += (state * choices).left_shift(
                    shift * max(placed + more - first_kept, 0)
                )
                finishing -= choices * later ** (free - more)
            finished += (state * finishing).left_shift(shift * (kept.stop - first_kept))
    return Distribution.from_polynomial(finished, len(kept) * low, step)


def _afford(faces: int, count: int, kept: range, scores: Distribution, budget: Budget) -> None:
    length, bits = len(kept) * scores.span // (scores.step or 1) + 1, count * scores.bits
    check_size(length, bits, len(kept) * scores.largest)
    moves = faces * math.comb(kept.stop + 1, 2)
    # The average state is far shorter, and has far fewer bits, than the answer.
    each = 3_000 + 2 * bits + length * (8 if bits < 62 else 32 + bits / 25)
    budget.spend(moves * each + polynomial_work(length, bits))
