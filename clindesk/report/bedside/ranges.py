"""The stretch of a measurement that a model knows, in round figures."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from clindesk.engine.applying.cohort import (
    HIGHEST,
    LOWER_QUARTILE,
    LOWEST,
    MEDIAN,
    UPPER_QUARTILE,
    Cohort,
)
from clindesk.engine.data.rounding import power_of_ten, round_step

_TELLING = [LOWEST, LOWER_QUARTILE, MEDIAN, UPPER_QUARTILE, HIGHEST]  # of a count or a score


@dataclass(frozen=True)
class Extent:
    """A predictor's range, wider than the patients' values, so that its ends are nobody's."""

    low: float
    high: float
    finest: float  # the smallest step worth marking
    shift: float | None = None  # on a logarithmic scale, what is added before the logarithm

    def placed(self, values: Iterable[float]) -> np.ndarray:
        """Where these values lie on its scale."""
        plain = np.array(list(values), float)
        return plain if self.shift is None else np.log(plain + self.shift)

    def evenly(self, count: int) -> np.ndarray:
        """So many values, evenly spaced on its scale."""
        if self.shift is None:
            return np.linspace(self.low, self.high, count)
        return np.geomspace(self.low + self.shift, self.high + self.shift, count) - self.shift


def multiple(count: float, step: float) -> float:
    """The product, without the error that makes three tenths 0.30000000000000004."""
    return float(f"{count * step:.12g}")


def extent_of(cohort: Cohort, predictor: int) -> Extent:
    """The rounded range of a predictor that is a number."""
    low, high = cohort.quantiles[predictor, [LOWEST, HIGHEST]].tolist()
    if low == high:
        return Extent(low, high, 1.0)
    step = round_step((high - low) / 20)
    whole = bool((cohort.quantiles[predictor, _TELLING] % 1 == 0).all())
    step = max(step, 1.0) if whole else step
    start = multiple(math.floor(low / step + 1e-9), step)
    if start <= 0 < low:  # a logarithm has no place for 0
        power = power_of_ten(low)
        start = multiple(math.floor(low / power + 1e-9), power)
    return Extent(start, multiple(math.ceil(high / step - 1e-9), step), 1.0 if whole else 0.0)
