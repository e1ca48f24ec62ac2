"""Predicted classes, the confusion matrix, and each fold's own score."""

import numpy as np

from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.metrics.registry import classify, score

Threshold = float | np.ndarray  # one for all, or repeats × rows


def predicted(predictions: Predictions, threshold: Threshold) -> np.ndarray:
    """Repeats × rows."""
    return classify(predictions.risks, predictions.positive, threshold)


def confusion(predictions: Predictions, threshold: Threshold) -> np.ndarray:
    """True classes × predicted classes, averaged over the repeats."""
    classes = predictions.classes
    cells = predictions.outcome * classes + predicted(predictions, threshold)
    return np.bincount(cells.ravel(), minlength=classes**2).reshape(classes, classes) / len(cells)


def ranked(predictions: Predictions) -> np.ndarray:
    """What AUC and average precision order the rows by: repeats × rows × classes."""
    if predictions.ranking is None:
        return predictions.risks
    scores = predictions.risks.astype(float)
    scores[..., predictions.positive] = predictions.ranking
    return scores


def judged_classes(predictions: Predictions) -> np.ndarray:
    """The classes whose figures against the rest are averaged."""
    if predictions.classes == 2:
        return np.array([predictions.positive])
    return np.flatnonzero(np.bincount(predictions.outcome))


def fold_scores(predictions: Predictions, metric: str, threshold: Threshold) -> np.ndarray:
    """Repeats × folds, NaN where a fold leaves the metric undefined."""
    by_rank = metric in ("auc", "average_precision")
    risks = ranked(predictions) if by_rank else predictions.risks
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
            )
    return scores


def folds_lacking_a_class(predictions: Predictions) -> int:
    """Counted over all repeats."""
    held = np.zeros(
        (len(predictions.folds), predictions.folds.max() + 1, predictions.classes), bool
    )
    held[np.arange(len(held))[:, None], predictions.folds, predictions.outcome] = True
    return int((held.any(-1) & ~held.all(-1)).sum())
