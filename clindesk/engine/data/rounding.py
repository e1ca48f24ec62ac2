"""Round numbers: for axes and bands, for counts, and in place of one patient's extreme value."""

import math
from collections.abc import Callable, Sequence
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
    written, size = Decimal(str(value)), Decimal(width).adjusted()
    for digits in range(1, _FINEST):
        rounded = float(f"{outwards(written.scaleb(digits - size))}e{size - digits}")
        if (rounded > 0 or value <= 0) and allowed(rounded):
            return rounded
    return value


def power_of_ten(value: float) -> float:
    """The largest power of ten that is at most this value, which is above 0."""
    return 10.0 ** math.floor(math.log10(value))


def round_step(least: float, multiples: Sequence[float] = (1, 2, 5, 10)) -> float:
    """The smallest of those multiples of a power of ten that is at least so large."""
    power = power_of_ten(least)
    return next(power * each for each in multiples if power * each >= least * (1 - 1e-9))


def rounded_up(count: float) -> int:
    """A number of patients, rounded up to two digits."""
    step = max(power_of_ten(max(count, 1)) // 10, 1)
    return int(step * math.ceil(count / step))
