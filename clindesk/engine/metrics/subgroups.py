"""Estimates for some of the rows, such as one sex or one centre."""

from dataclasses import replace

import numpy as np

from clindesk.engine.metrics.confusion import folds_lacking_a_class
from clindesk.engine.metrics.estimates import Estimate, estimate_all
from clindesk.engine.metrics.predictions import Predictions, Threshold


def subset(predictions: Predictions, rows: np.ndarray) -> Predictions:
    """The predictions for `rows`, a mask or row numbers.

    If any of their folds is short of a class, ranks are taken across folds: a mean over the
    remaining folds would ignore some of the subgroup's few patients.
    """
    part = replace(
        predictions,
        outcome=predictions.outcome[rows],
        risks=predictions.risks[:, rows],
        folds=predictions.folds[:, rows],
        patients=predictions.patients[rows],
        ranking=None if predictions.ranking is None else predictions.ranking[rows],
        weights=None if predictions.weights is None else predictions.weights[rows],
    )
    if part.pooled or not len(part.outcome):
        return part
    whole = len(part.outcome) == len(predictions.outcome)
    return replace(part, pooled=not whole and folds_lacking_a_class(part) > 0)


def subgroup_estimates(
    predictions: Predictions, rows: np.ndarray, threshold: Threshold
) -> dict[str, Estimate]:
    """`threshold` is that of the whole table."""
    thresholds = np.broadcast_to(threshold, predictions.folds.shape)[:, rows]
    return estimate_all(subset(predictions, rows), thresholds)
