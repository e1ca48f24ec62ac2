"""Figures of a measurement, with enough digits to show how its values differ."""

import math

from clindesk.text.formats import compact

_MOST_DIGITS = 8
_STEPS = 5  # of the last digit, that the spread must cover


def spread_digits(value: float, spread: float, usual: int = 3) -> int:
    """The usual significant digits, or more where values lie as close as 1.016 and 1.024 do."""
    if not (spread > 0 and 0 < abs(value) < math.inf and spread < math.inf):
        return usual
    needed = math.floor(math.log10(abs(value))) - math.floor(math.log10(spread / _STEPS)) + 1
    return min(max(usual, needed), _MOST_DIGITS)


def beside_spread(value: float, spread: float) -> str:
    """A mean or quantile as text. `spread` is the SD, or the distance between the quartiles."""
    return compact(value, spread_digits(value, spread))
