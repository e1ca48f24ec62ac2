"""Metrics of a confusion matrix. Classes lie along the last axis; leading axes broadcast."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Counts(NamedTuple):
    """Each class against the rest."""

    tp: np.ndarray
    fn: np.ndarray
    fp: np.ndarray
    tn: np.ndarray

    @classmethod
    def of_margins(
        cls, tp: np.ndarray, actual: np.ndarray, called: np.ndarray, total: np.ndarray | int
    ) -> "Counts":
        return cls(tp, actual - tp, called - tp, (total - actual) - (called - tp))

    @classmethod
    def of_matrix(cls, matrix: np.ndarray) -> "Counts":
        """From whole numbers, so that an empty cell stays exactly zero."""
        return cls.of_margins(matrix.diagonal(), matrix.sum(1), matrix.sum(0), matrix.sum())


# Numerator and denominator.
SHARES: dict[str, Callable[[Counts], tuple[np.ndarray, np.ndarray]]] = {
    "sensitivity": lambda c: (c.tp, c.tp + c.fn),
    "specificity": lambda c: (c.tn, c.tn + c.fp),
    "fpr": lambda c: (c.fp, c.tn + c.fp),
    "fnr": lambda c: (c.fn, c.tp + c.fn),
    "precision": lambda c: (c.tp, c.tp + c.fp),
    "npv": lambda c: (c.tn, c.tn + c.fn),
    "f1": lambda c: (2 * c.tp, 2 * c.tp + c.fp + c.fn),
}
RATIOS = {"lr_positive": ("sensitivity", "fpr"), "lr_negative": ("fnr", "specificity")}


def divide(top: np.ndarray | float, bottom: np.ndarray | float) -> np.ndarray:
    """NaN where the denominator is zero."""
    if np.count_nonzero(bottom) == np.size(bottom):  # the usual case, and much quicker
        return np.divide(top, bottom)
    return top / np.where(bottom == 0, np.nan, bottom)


def mean_where(values: np.ndarray, counted: np.ndarray) -> np.ndarray:
    if np.count_nonzero(counted) == counted.size > 0:
        return values.sum(-1) / values.shape[-1]
    return divide(np.where(counted, values, 0).sum(-1), counted.sum(-1))


def by_class(metric: str, counts: Counts) -> np.ndarray:
    if metric in RATIOS:
        top, bottom = RATIOS[metric]
        return divide(by_class(top, counts), by_class(bottom, counts))
    return divide(*SHARES[metric](counts))


def mcc_terms(counts: Counts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The covariance of true and predicted class, and the variance of each, times rows squared."""
    tp, fn, fp, tn = counts
    return (
        (tp * tn - fp * fn).sum(-1, dtype=float),
        ((tp + fn) * (tn + fp)).sum(-1, dtype=float),
        ((tp + fp) * (tn + fn)).sum(-1, dtype=float),
    )


def count_metric(metric: str, counts: Counts, positive: int) -> np.ndarray:
    """The positive class's figure or, with three or more classes, the macro mean.

    A class with no rows is left out of the mean. If any other class's figure is undefined, so is
    the mean: skipping it would reward a model for never naming that class.
    """
    actual = counts.tp + counts.fn
    if metric == "accuracy":
        return divide(counts.tp.sum(-1), actual.sum(-1))
    if metric == "mcc":
        covariance, true, predicted = mcc_terms(counts)
        return divide(covariance, np.sqrt(true * predicted))
    two = actual.shape[-1] == 2
    if metric == "balanced_accuracy":
        found = divide(counts.tp, actual)
        return found.sum(-1) / 2 if two else mean_where(found, actual > 0)
    values = by_class(metric, counts)
    return values[..., positive] if two else mean_where(values, actual > 0)
