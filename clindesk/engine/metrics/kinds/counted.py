"""Metrics of the confusion matrix: the positive class's, or of three or more the macro mean."""

import math
from abc import abstractmethod
from dataclasses import astuple, dataclass, replace

import numpy as np

from clindesk.engine.metrics.counts import (
    Counts,
    Proportion,
    classify,
    divide,
    mean_where,
    sensitivity,
)
from clindesk.engine.metrics.influence import UNDEFINED, ConfusionCounts, Linear
from clindesk.engine.metrics.intervals import NOT_DEFINED, Estimate, ratio_of_shares, wald
from clindesk.engine.metrics.kinds.metric import Evidence, Metric, Repeat

_FEWEST_FOR_LOGS = 10  # rows in a cell of a cross-validated likelihood ratio


class Counted(Metric):
    uses_threshold = True

    @abstractmethod
    def of_counts(self, counts: Counts, positive: int) -> np.ndarray: ...

    @abstractmethod
    def by_cell(self, matrix: ConfusionCounts, value: float) -> tuple[np.ndarray, np.ndarray]:
        """For a row in each cell: its influence, and its part in the denominator."""

    def score(self, repeat: Repeat) -> np.ndarray:
        called = classify(repeat.risks, repeat.positive, repeat.threshold)
        counts = Counts.of_rows(repeat.outcomes, called, repeat.risks.shape[-1], repeat.weights)
        return self.of_counts(counts, repeat.positive)

    def linear(self, evidence: Evidence) -> Linear:
        matrix = evidence.matrix
        value = float(self.of_counts(matrix.counts, matrix.positive))
        if math.isnan(value):
            return UNDEFINED
        return matrix.linear(value, *self.by_cell(matrix, value))

    def estimate(self, evidence: Evidence) -> Estimate:
        return evidence.sample.counted_share(self.linear(evidence))


class Accuracy(Counted):
    def of_counts(self, counts: Counts, positive: int) -> np.ndarray:
        return divide(counts.tp.sum(-1), (counts.tp + counts.fn).sum(-1))

    def by_cell(self, matrix: ConfusionCounts, value: float) -> tuple[np.ndarray, np.ndarray]:
        right = matrix.one_row.tp.sum(1)
        return (right - value) / matrix.total, np.full(len(right), 1 / matrix.total)


class BalancedAccuracy(Counted):
    def of_counts(self, counts: Counts, positive: int) -> np.ndarray:
        actual = counts.tp + counts.fn
        found = divide(counts.tp, actual)
        return found.sum(-1) / 2 if actual.shape[-1] == 2 else mean_where(found, actual > 0)

    def by_cell(self, matrix: ConfusionCounts, value: float) -> tuple[np.ndarray, np.ndarray]:
        return matrix.over_classes(*matrix.by_class(sensitivity), matrix.present)


@dataclass(frozen=True, kw_only=True)
class Share(Counted):
    proportion: Proportion
    is_share: bool = True

    def by_class(self, counts: Counts) -> np.ndarray:
        return divide(*self.proportion(counts))

    def of_counts(self, counts: Counts, positive: int) -> np.ndarray:
        return counts.judged(self.by_class(counts), positive)

    def by_cell(self, matrix: ConfusionCounts, value: float) -> tuple[np.ndarray, np.ndarray]:
        return matrix.over_classes(*matrix.by_class(self.proportion), matrix.judged)


class ShareOfClass(Share):
    """Sensitivity or specificity, which move against each other from fold to fold."""

    def estimate(self, evidence: Evidence) -> Estimate:
        share = self.linear(evidence)
        if math.isnan(share.value) or evidence.predictions.classes > 2:
            return evidence.sample.counted_share(share)
        return evidence.sample.within_class(share, evidence.right_in_each_class)


@dataclass(frozen=True, kw_only=True)
class ErrorRate(Share):
    complement: ShareOfClass
    higher_is_better: bool = False

    def estimate(self, evidence: Evidence) -> Estimate:
        share = self.linear(evidence)
        if math.isnan(share.value) or evidence.predictions.classes > 2:
            return evidence.sample.counted_share(share)
        right, value = self.complement.estimate(evidence), share.value
        return Estimate(value, min(1 - right.high, value), max(1 - right.low, value))


@dataclass(frozen=True, kw_only=True)
class LikelihoodRatio(Counted):
    top: Share
    bottom: Share

    is_ratio = True
    at_most_one = False

    def _by_class(self, counts: Counts) -> np.ndarray:
        return divide(self.top.by_class(counts), self.bottom.by_class(counts))

    def of_counts(self, counts: Counts, positive: int) -> np.ndarray:
        return counts.judged(self._by_class(counts), positive)

    def by_cell(self, matrix: ConfusionCounts, value: float) -> tuple[np.ndarray, np.ndarray]:
        above, case_parts = matrix.by_class(self.top.proportion)
        below, control_parts = matrix.by_class(self.bottom.proportion)
        influence = above - self._by_class(matrix.counts) * below
        influence = divide(influence, self.bottom.by_class(matrix.counts))
        return matrix.over_classes(influence, (case_parts + control_parts) / 2, matrix.judged)

    def estimate(self, evidence: Evidence) -> Estimate:
        ratio, sample = self.linear(evidence), evidence.sample
        value = ratio.value
        if math.isnan(value):
            return NOT_DEFINED
        variance = sample.variance(ratio.influence) * sample.allowance_for(ratio)
        if value == 0 or variance < 1e-20 or self._too_few_for_logs(evidence):
            return replace(self._joined(evidence), value=value)
        log = wald(math.log(value), variance / value**2)
        return Estimate(value, math.exp(log.low), math.exp(log.high))

    def _too_few_for_logs(self, evidence: Evidence) -> bool:
        """Whether a cell is too small for the log method, as a mean over repeats may be."""
        matrix = evidence.matrix
        cells = np.array([share.proportion(matrix.rows)[0] for share in (self.top, self.bottom)])
        fewest = cells[:, matrix.judged].min() / matrix.repeats
        return bool(fewest < (1 if evidence.predictions.fixed else _FEWEST_FOR_LOGS))

    def _joined(self, evidence: Evidence) -> Estimate:
        """The ratio with limits from its two shares'. A macro mean takes the mean of the limits."""
        if evidence.predictions.classes == 2:
            return ratio_of_shares(self.top.estimate(evidence), self.bottom.estimate(evidence))
        each = [self._joined(evidence.against_rest(c)) for c in evidence.matrix.judged.tolist()]
        return Estimate(*np.mean([astuple(ratio) for ratio in each], axis=0).tolist())


class MatthewsCorrelation(Counted):
    @staticmethod
    def _terms(counts: Counts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The covariance of true and predicted class, and each one's variance, times rows²."""
        tp, fn, fp, tn = counts
        return (
            (tp * tn - fp * fn).sum(-1, dtype=float),
            ((tp + fn) * (tn + fp)).sum(-1, dtype=float),
            ((tp + fp) * (tn + fn)).sum(-1, dtype=float),
        )

    def of_counts(self, counts: Counts, positive: int) -> np.ndarray:
        covariance, true, predicted = self._terms(counts)
        return divide(covariance, np.sqrt(true * predicted))

    def by_cell(self, matrix: ConfusionCounts, value: float) -> tuple[np.ndarray, np.ndarray]:
        _, true, predicted = self._terms(matrix.counts)
        (tp, fn, fp, tn), row = matrix.counts, matrix.one_row
        d_covariance = row.tp @ tn + row.tn @ tp - row.fp @ fn - row.fn @ fp
        d_true = (row.tp + row.fn) @ (tn + fp) + (row.tn + row.fp) @ (tp + fn)
        d_predicted = (row.tp + row.fp) @ (tn + fn) + (row.tn + row.fn) @ (tp + fp)
        scale = math.sqrt(true * predicted)
        influence = d_covariance / scale - value / 2 * (d_true / true + d_predicted / predicted)
        return influence, matrix.over_classes(*matrix.by_class(sensitivity), matrix.present)[1]

    def estimate(self, evidence: Evidence) -> Estimate:
        """The correlation with the interval of a share, once moved from -1..1 to 0..1."""
        value, influence, parts = self.linear(evidence)
        if math.isnan(value):
            return NOT_DEFINED
        share = evidence.sample.counted_share(Linear((value + 1) / 2, influence / 2, parts))
        return Estimate(value, min(2 * share.low - 1, value), max(2 * share.high - 1, value))
