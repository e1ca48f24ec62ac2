"""Every metric with its 95% interval."""

import math
from dataclasses import astuple, replace
from functools import cached_property

import numpy as np

from clindesk.engine.metrics import calibration
from clindesk.engine.metrics.auc_interval import auc_estimate
from clindesk.engine.metrics.confusion import Threshold, predicted
from clindesk.engine.metrics.counts import RATIOS, SHARES
from clindesk.engine.metrics.influence import ConfusionCounts, Linear, Ranking, macro_mean, rankings
from clindesk.engine.metrics.intervals import (
    NOT_DEFINED,
    Estimate,
    Sample,
    ratio_of_shares,
    row_variance,
    wald,
)
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.metrics.registry import METRICS

__all__ = ["Estimate", "Performance", "estimate", "estimate_all", "per_class"]

_ERROR_RATES = {"fnr": "sensitivity", "fpr": "specificity"}
_FEWEST_FOR_LOGS = 10  # rows in a cell of a cross-validated likelihood ratio


class Performance:
    """Predictions and the classes called from them, with the work that metrics share done once."""

    def __init__(self, predictions: Predictions, called: np.ndarray):
        self.predictions = predictions
        self.called = called
        self.sample = Sample(predictions)

    @classmethod
    def at(cls, predictions: Predictions, threshold: Threshold) -> "Performance":
        return cls(predictions, predicted(predictions, threshold))

    def against_rest(self, detected: int) -> "Performance":
        """One class's part of this same confusion matrix."""
        two = self.predictions.against_rest(detected)
        if detected != self.predictions.positive:
            two = replace(two, ranking=None)
        return Performance(two, (self.called == detected).astype(int))

    @cached_property
    def _matrix(self) -> ConfusionCounts:
        p = self.predictions
        return ConfusionCounts(p.outcome, self.called, p.classes, p.positive)

    @cached_property
    def _rankings(self) -> list[Ranking]:
        return rankings(self.predictions)

    @cached_property
    def _right_in_each_class(self) -> list[Linear]:
        return [self.linear("sensitivity"), self.linear("specificity")]

    def linear(self, metric: str) -> Linear:
        """For selectable metrics."""
        if METRICS[metric].uses_threshold:
            return self._matrix.linear(metric)
        return macro_mean([ranking.linear(metric) for ranking in self._rankings])

    def estimate(self, metric: str) -> Estimate:
        if not len(self.predictions.outcome):
            return NOT_DEFINED
        if metric == "auc":
            return auc_estimate(self._rankings, self.sample)
        if metric in calibration.FITS:
            return self._calibration(metric)
        if metric in RATIOS:
            return self._ratio(metric)
        if metric == "mcc":
            return self._correlation()
        share = self.linear(metric)
        if math.isnan(share.value) or not METRICS[metric].uses_threshold:
            return self.sample.share(share)
        if metric in _ERROR_RATES and self.predictions.classes == 2:
            right = self.estimate(_ERROR_RATES[metric])
            low, high = min(1 - right.high, share.value), max(1 - right.low, share.value)
            return Estimate(share.value, low, high)
        if metric in _ERROR_RATES.values() and self.predictions.classes == 2:
            return self.sample.within_class(share, self._right_in_each_class)
        return self.sample.share(share, self._allowance(share))

    def estimate_all(self) -> dict[str, Estimate]:
        return {metric: self.estimate(metric) for metric in METRICS}

    def _allowance(self, counted: Linear) -> float:
        """The usual allowance, or more for a model that is seen to be unsteady."""
        variance = self.sample.variance(counted.influence)
        seen = 1 + self.sample.model_variance(counted) / variance if variance > 1e-20 else 1
        return max(self.sample.allowance, seen)

    def _calibration(self, metric: str) -> Estimate:
        p = self.predictions
        fit = calibration.FITS[metric](p.outcome == p.positive, p.risks[..., p.positive])
        by_row = row_variance(fit.influence)
        design_effect = self.sample.variance(fit.influence) / by_row if by_row else 1.0
        return wald(fit.value, fit.variance * design_effect * self.sample.allowance)

    def _ratio(self, metric: str) -> Estimate:
        ratio = self.linear(metric)
        value = ratio.value
        if math.isnan(value):
            return NOT_DEFINED
        variance = self.sample.variance(ratio.influence) * self._allowance(ratio)
        if value == 0 or variance < 1e-20 or self._too_few_for_logs(metric):
            return replace(self._joined(metric), value=value)
        log = wald(math.log(value), variance / value**2)
        return Estimate(value, math.exp(log.low), math.exp(log.high))

    def _too_few_for_logs(self, metric: str) -> bool:
        """The log method explodes on a small cell, and a mean over repeats may be under one row."""
        matrix = self._matrix
        cells = np.array([SHARES[share](matrix.counts)[0] for share in RATIOS[metric]])
        fewest = cells[:, matrix.judged].min() / matrix.repeats
        return bool(fewest < (1 if self.predictions.fixed else _FEWEST_FOR_LOGS))

    def _joined(self, metric: str) -> Estimate:
        """From the limits of the ratio's two shares. A macro mean takes the mean of the limits."""
        if self.predictions.classes == 2:
            return ratio_of_shares(*(self.estimate(share) for share in RATIOS[metric]))
        each = [self.against_rest(c)._joined(metric) for c in self._matrix.judged.tolist()]
        return Estimate(*np.mean([astuple(ratio) for ratio in each], axis=0).tolist())

    def _correlation(self) -> Estimate:
        """Treated as a share, once moved from -1..1 to 0..1."""
        value, influence, weights = self.linear("mcc")
        if math.isnan(value):
            return NOT_DEFINED
        moved = Linear((value + 1) / 2, influence / 2, weights)
        share = self.sample.share(moved, self._allowance(moved))
        return Estimate(value, min(2 * share.low - 1, value), max(2 * share.high - 1, value))


def estimate(predictions: Predictions, metric: str, threshold: Threshold) -> Estimate:
    """With three or more classes a macro mean, but calibration is the positive class's."""
    return Performance.at(predictions, threshold).estimate(metric)


def estimate_all(predictions: Predictions, threshold: Threshold) -> dict[str, Estimate]:
    return Performance.at(predictions, threshold).estimate_all()


def per_class(predictions: Predictions, threshold: Threshold = 0.5) -> list[dict[str, Estimate]]:
    """Each class against the rest, counted from the confusion matrix of all classes."""
    whole = Performance.at(predictions, threshold)
    return [whole.against_rest(detected).estimate_all() for detected in range(predictions.classes)]
