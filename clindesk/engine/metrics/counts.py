"""The cells of a confusion matrix. Classes lie along the last axis; leading axes broadcast."""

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
    def of_rows(
        cls, outcomes: np.ndarray, calls: np.ndarray, classes: int, weights: np.ndarray | None
    ) -> "Counts":
        """The counts from true classes, predicted classes and weights, each (…, rows)."""
        numbers = np.arange(classes)[:, None]
        actual, called = outcomes[..., None, :] == numbers, calls[..., None, :] == numbers
        if weights is None:
            tp = (actual & called).sum(-1)
            return cls.of_margins(tp, actual.sum(-1), called.sum(-1), calls.shape[-1])
        # Cell by cell: subtracting margins would leave an empty one not quite zero.
        cells = (actual & called, actual & ~called, ~actual & called, ~actual & ~called)
        return cls(*((cell * weights[..., None, :]).sum(-1) for cell in cells))

    def judged(self, by_class: np.ndarray, positive: int) -> np.ndarray:
        """The positive class's figure or, with three or more classes, the macro mean.

        A class with no rows is left out of the mean. If any other class's figure is undefined, so
        is the mean: skipping it would reward a model for never naming that class.
        """
        if by_class.shape[-1] == 2:
            return by_class[..., positive]
        return mean_where(by_class, self.tp + self.fn > 0)


Proportion = Callable[[Counts], tuple[np.ndarray, np.ndarray]]  # numerator and denominator


def sensitivity(counts: Counts) -> tuple[np.ndarray, np.ndarray]:
    return counts.tp, counts.tp + counts.fn


def specificity(counts: Counts) -> tuple[np.ndarray, np.ndarray]:
    return counts.tn, counts.tn + counts.fp


def classify(risks: np.ndarray, positive: int, threshold: float | np.ndarray) -> np.ndarray:
    """Classes (…, rows) from risks (…, rows, classes).

    Of two classes, the positive one at or above the threshold; of more, the likeliest.
    """
    if risks.shape[-1] > 2:
        return risks.argmax(-1)
    return np.where(risks[..., positive] >= threshold, positive, 1 - positive)


def divide(top: np.ndarray | float, bottom: np.ndarray | float) -> np.ndarray:
    """The quotient, with NaN where the denominator is zero."""
    if np.count_nonzero(bottom) == np.size(bottom):  # the usual case, and much quicker
        return np.divide(top, bottom)
    return top / np.where(bottom == 0, np.nan, bottom)


def mean_where(values: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """The mean of the counted values along the last axis; NaN if there are none."""
    if np.count_nonzero(counted) == counted.size > 0:
        return values.sum(-1) / values.shape[-1]
    return divide(np.where(counted, values, 0).sum(-1), counted.sum(-1))
