"""Round numbers in place of a measurement's extremes, each of which is one patient's value."""

import math
from collections.abc import Callable
from decimal import Decimal

_FINEST = 20  # digits beyond the usual two


def rounded_out(
    value: float, width: float, upwards: bool, allowed: Callable[[float], bool] = lambda _: True
) -> float:
    """The next multiple of the second digit of `width`, which is the measurement's range.

    It takes more digits only to stay `allowed`, or above 0, where a logarithm exists.
    """
    if not 0 < width < math.inf:
        return value
    outwards = math.ceil if upwards else math.floor
    for digits in range(1, _FINEST):
        step = Decimal(10) ** (Decimal(width).adjusted() - digits)
        rounded = float(outwards(Decimal(str(value)) / step) * step)
        if (rounded > 0 or value <= 0) and allowed(rounded):
            return rounded
    return value
