"""Random-effects pooling: REML, Hartung and Knapp's interval, and a prediction interval."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

_GRID = 60


@dataclass(frozen=True)
class RandomEffects:
    """The mean of several studies' true values, and how those values are spread."""

    count: int
    mean: float
    standard_error: float  # Hartung and Knapp's, and never below the plain one
    between_variance: float  # τ²
    i_squared: float  # the share of the variation that is not chance

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the mean."""
        return self._about_mean(self.standard_error, self.count - 1)

    @property
    def prediction(self) -> tuple[float, float]:
        """The 95% interval of a further study's true value. NaN with two studies."""
        spread = math.sqrt(self.between_variance + self.standard_error**2)
        return self._about_mean(spread, self.count - 2)

    def _about_mean(self, spread: float, freedom: int) -> tuple[float, float]:
        reach = float(scipy.special.stdtrit(freedom, 0.975)) * spread if freedom else math.nan
        return self.mean - reach, self.mean + reach


def pool(values: np.ndarray, variances: np.ndarray) -> RandomEffects:
    """The random-effects mean of two or more estimates, each with a variance above 0."""
    count, between = len(values), _reml(values, variances)
    weights, precisions = 1 / (variances + between), 1 / variances
    mean = weights @ values / weights.sum()
    error = math.sqrt(max(weights @ (values - mean) ** 2 / (count - 1), 1) / weights.sum())
    typical = (count - 1) * precisions.sum() / (precisions.sum() ** 2 - precisions @ precisions)
    return RandomEffects(count, float(mean), error, between, float(between / (between + typical)))


def _reml(values: np.ndarray, variances: np.ndarray) -> float:
    """The variance between studies. The likelihood can have two peaks, so all are compared."""

    def fitted(between: float) -> tuple[np.ndarray, np.ndarray]:
        weights = 1 / (variances + between)
        return weights, (values - weights @ values / weights.sum()) ** 2

    def slope(between: float) -> float:
        weights, squares = fitted(between)
        return float(weights**2 @ squares - weights.sum() + weights @ weights / weights.sum())

    def likelihood(between: float) -> float:
        weights, squares = fitted(between)
        return float(np.log(weights).sum() - math.log(weights.sum()) - weights @ squares)

    highest = 4 * (float(np.ptp(values)) ** 2 + variances.max())
    grid = np.append(0, np.geomspace(variances.min() / 100, highest, _GRID))
    rising = np.array([slope(each) > 0 for each in grid])
    peaks = np.flatnonzero(rising[:-1] & ~rising[1:])
    roots = (
        float(scipy.optimize.brentq(slope, grid[at], grid[at + 1], xtol=1e-14)) for at in peaks
    )
    return max((0.0, *roots), key=likelihood)
