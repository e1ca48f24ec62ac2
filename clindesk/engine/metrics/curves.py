"""The points of every plot of predictions.

With three or more classes the ROC and precision-recall curves are macro means, like the figures
printed beside them; pass `against_rest` for one class. The others are the positive class's.
"""

from dataclasses import dataclass

import numpy as np

from clindesk.engine.metrics.influence import Linear, Ranking, mean_over_rows, rankings
from clindesk.engine.metrics.intervals import Estimate, Sample, wald
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.metrics.ranks import at_or_above, tally

DECISION_THRESHOLDS = np.arange(1, 100) / 100
_ROWS_PER_POINT = 25
_WIDEST_GAP = 0.25  # between neighbouring risks that share a calibration point
_WIDEST_SPREAD = 0.15  # their standard deviation; a few stray risks can bridge a gap


@dataclass(frozen=True, eq=False)
class Curve:
    """Points to join with straight lines; none if the curve is undefined."""

    x: np.ndarray
    y: np.ndarray


@dataclass(frozen=True, eq=False)
class IntervalCurve:
    """Points with 95% intervals."""

    x: np.ndarray
    y: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True, eq=False)
class DecisionCurve:
    """Net benefit against threshold. That of treating nobody is zero."""

    model: IntervalCurve
    treat_all: IntervalCurve


@dataclass(frozen=True, eq=False)
class RiskHistograms:
    """Rows, or their weights, in each band of risk, averaged over the repeats."""

    edges: np.ndarray
    cases: np.ndarray
    controls: np.ndarray


def _height(curve: Curve, x: np.ndarray, from_left: bool) -> np.ndarray:
    """Where the curve is vertical, it has one height from the left and another from the right."""
    after = np.searchsorted(curve.x, x, "left" if from_left else "right")
    start, end = np.maximum(after - 1, 0), np.minimum(after, len(curve.x) - 1)
    width = curve.x[end] - curve.x[start]
    along = (x - curve.x[start]) / np.where(width > 0, width, 1)
    return curve.y[start] + along * (curve.y[end] - curve.y[start])


def _mean_curve(curves: list[Curve]) -> Curve:
    """The mean height at every corner of any curve, so its area is exactly the mean area."""
    if not curves or not all(len(curve.x) for curve in curves):
        return Curve(np.empty(0), np.empty(0))
    corners = np.unique(np.concatenate([curve.x for curve in curves]))
    sides = [np.mean([_height(c, corners, left) for c in curves], axis=0) for left in (True, False)]
    x, y = corners.repeat(2), np.column_stack(sides).ravel()
    moved = np.append(True, (np.diff(x) != 0) | (np.diff(y) != 0))
    return Curve(x[moved], y[moved])


def _swept(cases: np.ndarray, controls: np.ndarray) -> Curve:
    flagged = (np.append(0, n[::-1].cumsum()) for n in (controls, cases))
    return Curve(*(n / n[-1] for n in flagged))


def _roc(ranking: Ranking) -> Curve:
    p = ranking.predictions
    curves = []
    for scores, folds in zip(ranking.scores, p.folds * (not (p.pooled or p.fixed)), strict=True):
        for fold in np.unique(folds):
            rows = folds == fold
            _, _, cases, controls = tally(
                ranking.is_case[rows], scores[rows], ranking.weights[rows]
            )
            if cases.any() and controls.any():
                curves.append(_swept(cases, controls))
    return _mean_curve(curves)


def roc(predictions: Predictions) -> Curve:
    """Sensitivity against false alarms. Its area is the AUC."""
    return _mean_curve([_roc(ranking) for ranking in rankings(predictions)])


def threshold_path(predictions: Predictions) -> Curve:
    """Sensitivity against false alarms at each threshold, counted as in the confusion matrix.

    `roc` gives each fold its own threshold, and so promises more than any one threshold keeps.
    """
    is_case, risks = _positive(predictions)
    weights = np.tile(predictions.row_weights, len(risks))
    _, _, cases, controls = tally(np.tile(is_case, len(risks)), risks.ravel(), weights)
    return _swept(cases, controls) if cases.any() and controls.any() else _mean_curve([])


def _precision_recall(ranking: Ranking) -> Curve:
    curves = []
    for _, cases, controls in ranking.tallies if ranking.cases else ():
        found, flagged = (at_or_above(n)[cases > 0][::-1] for n in (cases, cases + controls))
        recall = np.append(0, found / found[-1]).repeat(2)[1:-1]
        curves.append(Curve(recall, (found / flagged).repeat(2)))
    return _mean_curve(curves)


def precision_recall(predictions: Predictions) -> Curve:
    """Precision against sensitivity, in steps. Its area is the average precision."""
    return _mean_curve([_precision_recall(ranking) for ranking in rankings(predictions)])


def _positive(predictions: Predictions) -> tuple[np.ndarray, np.ndarray]:
    return predictions.outcome == predictions.positive, predictions.risks[..., predictions.positive]


def _band(x: np.ndarray, estimates: list[Estimate]) -> IntervalCurve:
    return IntervalCurve(x, *np.array([(e.value, e.low, e.high) for e in estimates]).T)


def _tops(risks: np.ndarray) -> list[float]:
    """The highest risk of each part, once sorted risks are split until each part lies together."""
    gaps = np.diff(risks)
    if gaps.max(initial=0) > _WIDEST_GAP:
        cut = gaps.argmax() + 1
    elif risks.std() > _WIDEST_SPREAD:
        cut = np.searchsorted(risks, risks.mean())
    else:
        return [risks[-1]]
    return _tops(risks[:cut]) + _tops(risks[cut:])


def _risk_groups(risks: np.ndarray) -> np.ndarray:
    count = min(max(risks.shape[-1] // _ROWS_PER_POINT, 3), 10)
    levels, sizes = np.unique(risks, return_counts=True)
    equal = ((sizes.cumsum() - sizes / 2) * count // risks.size).repeat(sizes)
    ordered = levels.repeat(sizes)
    tops = [top for group in np.unique(equal) for top in _tops(ordered[equal == group])]
    return np.searchsorted(tops, risks)


def calibration_points(predictions: Predictions) -> IntervalCurve:
    """The share with the outcome against the mean risk, in 3 to 10 groups of about equal size.

    Equal risks stay together and distant ones are parted, so there may be fewer groups or more.
    """
    is_case, risks = _positive(predictions)
    weights = predictions.row_weights
    known = weights > 0
    groups = np.full(risks.shape, -1)
    groups[:, known] = _risk_groups(risks[:, known])
    sample = Sample(predictions)
    means, observed = [], []
    for group in np.unique(groups[:, known]):
        inside = groups == group
        held = inside * weights
        parts = held * (len(risks) / held.sum())
        share = float((held * is_case).sum() / held.sum())
        means.append(np.average(risks[inside], weights=held[inside]))
        observed.append(sample.share(Linear(share, (is_case - share) * parts, parts)))
    return _band(np.array(means), observed)


def decision_curve(
    predictions: Predictions, thresholds: np.ndarray = DECISION_THRESHOLDS
) -> DecisionCurve:
    """Thresholds lie below 1."""
    is_case, risks = _positive(predictions)
    sample = Sample(predictions)

    def net_benefit(gains: np.ndarray, allowance: float) -> Estimate:
        mean = mean_over_rows(gains, predictions.weights)
        return wald(mean.value, allowance * sample.variance(mean.influence))

    model, treat_all = [], []
    for threshold in thresholds:
        if_treated = np.where(is_case, 1, -threshold / (1 - threshold))
        model.append(net_benefit(if_treated * (risks >= threshold), sample.allowance))
        treat_all.append(net_benefit(if_treated, 1))  # nothing was trained
    x = np.asarray(thresholds)
    return DecisionCurve(_band(x, model), _band(x, treat_all))


def risk_histograms(predictions: Predictions, bins: int = 20) -> RiskHistograms:
    is_case, risks = _positive(predictions)
    edges = np.arange(bins + 1) / bins

    def counted(rows: np.ndarray) -> np.ndarray:
        weights = predictions.weights
        tiled = None if weights is None else np.tile(weights[rows], (len(risks), 1))
        return np.histogram(risks[:, rows].clip(0, 1), edges, weights=tiled)[0] / len(risks)

    return RiskHistograms(edges, counted(is_case), counted(~is_case))
