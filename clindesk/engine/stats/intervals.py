"""Variances by patient, and the 95% intervals built on them. See docs/intervals.md."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from clindesk.engine.stats.influence import Linear
from clindesk.engine.stats.predictions import Predictions

Z = NormalDist().inv_cdf(0.975)

# Cross-validation's variances are multiplied by this, an empirical allowance for the training set.
ALLOWANCE = 2.0


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval. NaN is undefined."""

    value: float
    low: float
    high: float


NOT_DEFINED = Estimate(math.nan, math.nan, math.nan)


def row_variance(influence: np.ndarray) -> float:
    """As if rows were independent, averaged over the repeats."""
    flat = influence.ravel()
    return float(flat @ flat) * influence.shape[-1] / flat.size


class Sample:
    """How the rows of some predictions depend on each other."""

    def __init__(self, predictions: Predictions):
        self.patients = predictions.patients
        self.clustered = bool(np.bincount(self.patients).max(initial=0) > 1)
        self.allowance = 1.0 if predictions.fixed else ALLOWANCE

    def variance(self, influence: np.ndarray) -> float:
        """With each patient's rows summed first. Repeated rows never count for more than rows."""
        by_row = row_variance(influence)
        if not self.clustered:
            return by_row
        sums = np.array([np.bincount(self.patients, row) for row in np.atleast_2d(influence)])
        return max(by_row, row_variance(sums))

    def trials(self, share: Linear) -> float:
        """How many independent yes-or-no results would be as precise as this share.

        One imagined error, made on all of a patient's rows, is added to the evidence. So a share
        at or near 0 or 1, which shows nothing of how alike those rows are, counts patients.
        """
        per_patient = self.variance(share.weights)
        spread = share.value * (1 - share.value)
        return (spread + per_patient) / (self.variance(share.influence) + per_patient**2)

    def share(self, share: Linear) -> Estimate:
        if math.isnan(share.value):
            return NOT_DEFINED
        return wilson(share.value, self.trials(share) / self.allowance)


def wald(value: float, variance: float) -> Estimate:
    reach = Z * math.sqrt(variance)
    return Estimate(value, value - reach, value + reach)


def wilson(share: float, trials: float) -> Estimate:
    pull = Z**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(
        share, min(max(centre - reach, 0.0), share), max(min(centre + reach, 1.0), share)
    )


def score_interval(value: float, variance: Callable[[float], float]) -> Estimate:
    """Every truth from 0 to 1 that lies within Z of its own standard errors of the value."""

    def limit(outside: float) -> float:
        inside = value
        for _ in range(32):
            middle = (inside + outside) / 2
            if (value - middle) ** 2 <= Z**2 * variance(middle):
                inside = middle
            else:
                outside = middle
        return inside

    return Estimate(value, limit(0.0), limit(1.0))


def ratio_of_shares(top: Estimate, bottom: Estimate) -> Estimate:
    """Joins two independent shares' intervals on the log scale. May be 0 or infinite."""

    def lowest(above: Estimate, below: Estimate) -> float:
        if above.low == 0:
            return 0.0
        if below.value == 0:
            return above.low / below.high
        reach = math.hypot(math.log(above.value / above.low), math.log(below.high / below.value))
        return above.value / below.value * math.exp(-reach)

    if not top.value + bottom.value > 0:
        return NOT_DEFINED
    inverse = lowest(bottom, top)
    return Estimate(
        top.value / bottom.value if bottom.value else math.inf,
        lowest(top, bottom),
        1 / inverse if inverse else math.inf,
    )
