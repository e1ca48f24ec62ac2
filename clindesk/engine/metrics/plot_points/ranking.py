"""ROC and precision-recall curves: a repeat's rows together, averaged over the repeats."""

import numpy as np

from clindesk.engine.metrics.influence import Ranking, rankings
from clindesk.engine.metrics.plot_points.points import Polyline
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.metrics.ranks import at_or_above


def _height(curve: Polyline, x: np.ndarray, from_left: bool) -> np.ndarray:
    """Where the curve is vertical, it has one height from the left and another from the right."""
    after = np.searchsorted(curve.x, x, "left" if from_left else "right")
    start, end = np.maximum(after - 1, 0), np.minimum(after, len(curve.x) - 1)
    width = curve.x[end] - curve.x[start]
    along = (x - curve.x[start]) / np.where(width > 0, width, 1)
    return curve.y[start] + along * (curve.y[end] - curve.y[start])


def _mean_curve(curves: list[Polyline]) -> Polyline:
    """The mean height at every corner of any curve, so its area is exactly the mean area."""
    if not curves or not all(len(curve.x) for curve in curves):
        return Polyline(np.empty(0), np.empty(0))
    corners = np.unique(np.concatenate([curve.x for curve in curves]))
    sides = [np.mean([_height(c, corners, left) for c in curves], axis=0) for left in (True, False)]
    x, y = corners.repeat(2), np.column_stack(sides).ravel()
    moved = np.append(True, (np.diff(x) != 0) | (np.diff(y) != 0))
    return Polyline(x[moved], y[moved])


def _swept(cases: np.ndarray, controls: np.ndarray) -> Polyline:
    flagged = (np.append(0, n[::-1].cumsum()) for n in (controls, cases))
    return Polyline(*(n / n[-1] for n in flagged))


def _roc(ranking: Ranking) -> Polyline:
    tallies = ranking.tallies if ranking.cases and ranking.controls else ()
    return _mean_curve([_swept(cases, controls) for _, cases, controls in tallies])


def roc(predictions: Predictions) -> Polyline:
    """Sensitivity against false alarms. Its area is close to the AUC, which is a mean over folds.

    A mean of the folds' curves would give each its own threshold, and flatter the left end.
    """
    return _mean_curve([_roc(ranking) for ranking in rankings(predictions)])


def _precision_recall(ranking: Ranking) -> Polyline:
    curves = []
    for _, cases, controls in ranking.tallies if ranking.cases else ():
        found, flagged = (at_or_above(n)[cases > 0][::-1] for n in (cases, cases + controls))
        recall = np.append(0, found / found[-1]).repeat(2)[1:-1]
        curves.append(Polyline(recall, (found / flagged).repeat(2)))
    return _mean_curve(curves)


def precision_recall(predictions: Predictions) -> Polyline:
    """Precision against sensitivity, in steps. Its area is the average precision."""
    return _mean_curve([_precision_recall(ranking) for ranking in rankings(predictions)])
