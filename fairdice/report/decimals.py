"""Numbers as people read them. A fraction is rounded once, from its exact value, with halves going up."""

import math
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

from fairdice.stats.intervals import Estimate

_LONGEST_FRACTION = 60  # characters


def fixed(value: Fraction, places: int) -> str:
    scaled = math.floor(abs(value) * 10**places + Fraction(1, 2))
    whole, part = divmod(scaled, 10**places)
    return f"{'-' if value < 0 and scaled else ''}{whole}" + (f".{part:0{places}}" if places else "")


def percent(value: Fraction, places: int = 4) -> str:
    """A percentage that is 0 or 100 only if the probability is."""
    least = Fraction(1, 10**places)
    if 0 < 100 * value < least:
        return f"{_scientific(100 * value)}%"
    if 0 < 100 - 100 * value <= least / 2:
        return f">{fixed(100 - least, places)}%"
    return f"{fixed(100 * value, places)}%"


def square_root(value: Fraction, places: int) -> str:
    doubled = math.isqrt(math.floor(4 * value * 100**places))
    return fixed(Fraction((doubled + 1) // 2, 10**places), places)


def with_fraction(value: Fraction, decimal: str) -> str:
    """`7/36 = 0.1944444`, or the decimal alone where the fraction is too long to read."""
    if value.denominator == 1:
        return str(value)
    return f"{value} = {decimal}" if len(str(value)) <= _LONGEST_FRACTION else decimal


def estimate_parts(
    estimate: Estimate, as_percent: bool = True, signed: bool = False, width: float | None = None
) -> tuple[str, str]:
    """An estimate and its interval, to the digits that `width` (by default, the interval's) justifies."""
    scale, unit = (100, "%") if as_percent else (1, "")
    width = (estimate.high - estimate.low if width is None else width) * scale
    places = min(max(1 - math.floor(math.log10(width)), 0), 6) if 0 < width < math.inf else 2

    def shown(number: float) -> str:
        return f"{number:{'+' if signed else ''}z.{places}f}{unit}"

    # The ends round outwards, so that the interval shown holds the one computed.
    step = 10.0**-places
    low = math.floor(estimate.low * scale / step + 1e-9) * step
    high = math.ceil(estimate.high * scale / step - 1e-9) * step
    return shown(estimate.value * scale), f"{shown(low)} to {shown(high)}"


def with_interval(estimate: Estimate, signed: bool = False) -> str:
    """`1.2% (0.4% to 2.0%)`."""
    return "{} ({})".format(*estimate_parts(estimate, signed=signed))


def bias_figure(bias: Estimate) -> str:
    """A die's worst bias with its interval, to two or three digits however narrow that is."""
    return "{} ({})".format(*estimate_parts(bias, width=max(bias.high - bias.low, bias.value / 2)))


def upper_bound(estimate: Estimate) -> str:
    """The interval's top as a percentage, rounded up to 0.1% at least."""
    return f"{max(math.ceil(1000 * estimate.high), 1) / 10:g}%"


def _scientific(value: Fraction) -> str:
    context = Context(prec=3, rounding=ROUND_HALF_UP)
    return f"{context.divide(Decimal(value.numerator), Decimal(value.denominator)):.2e}"
