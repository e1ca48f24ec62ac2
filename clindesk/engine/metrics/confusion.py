"""Predicted classes, the confusion matrix, and each fold's own score."""

import numpy as np

from clindesk.engine.metrics.counts import classify
from clindesk.engine.metrics.predictions import Predictions, Threshold
from clindesk.engine.metrics.registry import METRICS, score


def predicted(predictions: Predictions, threshold: Threshold) -> np.ndarray:
    """The predicted classes, repeats × rows."""
    return classify(predictions.risks, predictions.positive, threshold)


def confusion(predictions: Predictions, threshold: Threshold) -> np.ndarray:
    """True classes × predicted classes, in rows or their weights, averaged over the repeats."""
    classes = predictions.classes
    cells = predictions.outcome * classes + predicted(predictions, threshold)
    weights = np.tile(predictions.row_weights, len(cells))
    return np.bincount(cells.ravel(), weights, minlength=classes**2).reshape(
        classes, classes
    ) / len(cells)


def fold_scores(predictions: Predictions, metric: str, threshold: Threshold) -> np.ndarray:
    """The metric, repeats × folds, NaN where a fold leaves the metric undefined."""
    risks = predictions.ranked if METRICS[metric].by_rank else predictions.risks
    thresholds = np.broadcast_to(threshold, predictions.folds.shape)
    scores = np.full((len(risks), predictions.folds.max(initial=-1) + 1), np.nan)
    for repeat, folds in enumerate(predictions.folds):
        for fold in np.unique(folds):
            rows = folds == fold
            scores[repeat, fold] = score(
                metric,
                predictions.outcome[rows],
                risks[repeat, rows],
                folds[rows],
                positive=predictions.positive,
                threshold=thresholds[repeat, rows],
                pooled=True,
                weights=None if predictions.weights is None else predictions.weights[rows],
                follow_up=predictions.follow_up_of(rows),
            )
    return scores


def folds_lacking_a_class(predictions: Predictions) -> int:
    """How many folds lack a class, over all repeats."""
    held = np.zeros(
        (len(predictions.folds), predictions.folds.max() + 1, predictions.classes), bool
    )
    known = predictions.row_weights > 0
    folds, outcome = predictions.folds[:, known], predictions.outcome[known]
    held[np.arange(len(held))[:, None], folds, outcome] = True
    return int((held.any(-1) & ~held.all(-1)).sum())
