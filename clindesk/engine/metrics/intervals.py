"""Variances by patient, and the 95% intervals built on them. See docs/statistician/intervals.md."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np

from clindesk.engine.metrics.influence import Linear
from clindesk.engine.metrics.predictions import Predictions

Z = NormalDist().inv_cdf(0.975)

# An empirical allowance for the training set: cross-validation's variances are multiplied by it,
# except where the coverage benchmark supports a closer rule.
ALLOWANCE = 2.0

# Smooth models differ little between folds, and a few folds measure that badly. So the folds'
# evidence is shrunk towards none, by a prior that is worth this many degrees of freedom.
_STEADY_PRIOR = 20


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval. NaN is undefined."""

    value: float
    low: float
    high: float


NOT_DEFINED = Estimate(math.nan, math.nan, math.nan)


def row_variance(influence: np.ndarray) -> float:
    """The variance as if rows were independent, averaged over the repeats."""
    flat = influence.ravel()
    return float(flat @ flat) * influence.shape[-1] / flat.size


def _changes(influence: np.ndarray) -> np.ndarray:
    """The influence less each row's mean over the repeats. With one repeat, the whole of it."""
    repeats = len(influence)
    if repeats == 1:
        return influence
    return (influence - influence.mean(0)) * math.sqrt(repeats / (repeats - 1))


class Sample:
    """How the rows of some predictions depend on each other."""

    def __init__(self, predictions: Predictions):
        self.predictions = predictions
        self.patients = predictions.patients
        self.patient_count = np.count_nonzero(np.bincount(self.patients))
        self.clustered = self.patient_count < len(self.patients)
        self.allowance = 1.0 if predictions.fixed else ALLOWANCE

    def variance(self, influence: np.ndarray) -> float:
        """The variance with each patient's rows summed first, and never less than by rows."""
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
        per_patient = self.variance(share.parts)
        spread = share.value * (1 - share.value)
        return (spread + per_patient) / (self.variance(share.influence) + per_patient**2)

    def share(self, share: Linear, allowance: float | None = None) -> Estimate:
        if math.isnan(share.value):
            return NOT_DEFINED
        return wilson(share.value, self.trials(share) / (allowance or self.allowance))

    def counted_share(self, share: Linear) -> Estimate:
        """A share of the confusion matrix."""
        if math.isnan(share.value):
            return NOT_DEFINED
        return self.share(share, self.allowance_for(share))

    def allowance_for(self, counted: Linear) -> float:
        """The usual allowance, or more for a model that is seen to be unsteady."""
        variance = self.variance(counted.influence)
        seen = 1 + self.model_variance(counted) / variance if variance > 1e-20 else 1
        return max(self.allowance, seen)

    def within_class(self, share: Linear, of_each_class: list[Linear]) -> Estimate:
        """The interval of sensitivity or specificity, given both."""
        trials = self.trials(share)
        if self.predictions.fixed:
            return wilson(share.value, trials)
        alike, added = self._fold_correlation(of_each_class), self._between_repeats(share)
        spread = share.value * (1 - share.value)
        usual = wald(share.value, spread / trials + alike * spread + added)
        if self._stepped:  # large jumps are lopsided near 0 and 1, as in a beta-binomial
            found = wilson(share.value, 1 / (1 / trials + alike), added)
        else:
            found = wilson(share.value, trials, added + alike * spread)
        # Fitted to all rows, a weak model may all but stop calling the rarer class.
        return replace(found, high=min(1.0, max(found.high, (found.high + usual.high) / 2)))

    def model_variance(self, counted: Linear) -> float:
        """How much a count metric moves when the model is fitted to other rows."""
        if self.predictions.fixed or math.isnan(counted.value):
            return 0.0
        return self._between_repeats(counted) + max(0.0, self._between_folds(counted))

    def _between_repeats(self, counted: Linear) -> float:
        """The variance from the rows that change class from one repeat to the next."""
        variance = self.variance(_changes(counted.influence))
        leave_one_out = self._folds[1] >= self.patient_count  # its folds show no jumps
        return variance * (3 if self._stepped and leave_one_out else 0.5)

    def _between_folds(self, counted: Linear) -> float:
        """How much more the folds' models differ than chance explains. May be negative."""
        folds, count = self._folds
        if not 1 < count < self.patient_count:
            return 0.0
        changes = _changes(counted.influence)
        sums = np.bincount(folds, changes.ravel())
        sizes = np.bincount(folds, counted.parts.ravel())
        excess = sums @ sums * count / (count - 1) - self.variance(changes) * len(changes)
        if self.predictions.uneven:  # centres differ by their patients: count only the mean's error
            return float(excess / sizes.sum() ** 2)
        return self._weight_of_folds(len(changes), count) * float(excess / (sizes @ sizes))

    def _weight_of_folds(self, repeats: int, count: float) -> float:
        freedom = repeats * (count - 1)
        if self._stepped:  # nothing is assumed, so few folds widen it as Student's t would
            return (1 + 3 / max(freedom - 1, 1)) * (3 if repeats == 1 else 1)
        return freedom / (freedom + _STEADY_PRIOR)

    def _fold_correlation(self, shares: list[Linear]) -> float:
        """The correlation of a fold's calls, pooled, as a model flags more in both classes."""
        defined = [share for share in shares if not math.isnan(share.value)]
        each = [
            self._between_folds(s) / (s.value * (1 - s.value)) if 0 < s.value < 1 else 0.0
            for s in defined
        ]
        return max(0.0, float(np.average(each, weights=[self.trials(s) for s in defined])))

    @cached_property
    def _folds(self) -> tuple[np.ndarray, float]:
        """Fold numbers that run on through the repeats, and the folds in a repeat."""
        folds = self.predictions.folds
        numbers = (folds + (folds.max() + 1) * np.arange(len(folds))[:, None]).ravel()
        return numbers, np.count_nonzero(np.bincount(numbers)) / len(folds)

    @cached_property
    def _stepped(self) -> bool:
        """Whether many patients share risks, as under a tree. Such a model changes in jumps."""
        p = self.predictions
        levels, level = np.unique(p.risks[0, :, p.positive], return_inverse=True)
        held = len(np.unique(self.patients * len(levels) + level))
        return p.ranking is None and len(levels) < held * 2 / 3


def wald(value: float, variance: float) -> Estimate:
    reach = Z * math.sqrt(variance)
    return Estimate(value, value - reach, value + reach)


def wilson(share: float, trials: float, added_variance: float = 0.0) -> Estimate:
    pull = Z**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    spread = pull * share * (1 - share) + pull**2 / 4 + (1 + pull) * Z**2 * added_variance
    reach = math.sqrt(spread) / (1 + pull)
    low, high = max(centre - reach, 0.0), min(centre + reach, 1.0)
    return Estimate(share, min(low, share), max(high, share))


def score_interval(value: float, variance: Callable[[float], float]) -> Estimate:
    """Every truth from 0 to 1 that lies within Z of its own standard errors of the value."""

    def limit(outside: float) -> float:
        inside = value
        for _ in range(24):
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
