"""How large an exact calculation may grow. Each step asks here before it starts."""

import math

from fairdice.errors import InputError

MAX_VALUE = 10**15  # in size, for any number typed or reached
MAX_VALUES = 1_000_000  # different results
MAX_DIGITS = 4_000  # of a denominator; Python will not print or read an integer of over 4,300
MAX_TABLE_DIGITS = 50_000_000  # results × digits
# A unit of work is about a nanosecond. It is counted, not timed, so every machine refuses the same.
MAX_WORK = 4e9


class TooLarge(InputError):
    """A step that would pass a limit."""


class Budget:
    """The work that a calculation may still do."""

    def __init__(self, work: float = MAX_WORK) -> None:
        self.left = work

    def spend(self, work: float) -> None:
        if work > self.left:
            raise TooLarge("it would take more than the limit of a few seconds' work")
        self.left -= work


def check_size(values: float, bits: float, largest: int = 0) -> None:
    """Refuse a table of `values` results, up to `largest` in size, whose counts have `bits` bits."""
    digits = bits * math.log10(2)
    if digits > MAX_DIGITS:
        raise TooLarge(f"its fractions would have {math.ceil(digits):,} digits; the limit is {MAX_DIGITS:,}")
    if largest > MAX_VALUE:
        raise TooLarge(f"it could reach {largest:,}; the limit is {MAX_VALUE:,}")
    if values > MAX_VALUES:
        raise TooLarge(f"it could have {values:,.0f} different results; the limit is {MAX_VALUES:,}")
    if values * digits > MAX_TABLE_DIGITS:
        raise TooLarge(
            f"its table would hold {values * digits:,.0f} digits; the limit is {MAX_TABLE_DIGITS:,}"
        )


def product_work(bits: float, other_bits: float) -> float:
    """The work of one pass of a Python loop that multiplies two integers and adds."""
    return 250 + (bits + other_bits) / 15 + bits * other_bits / 1000
