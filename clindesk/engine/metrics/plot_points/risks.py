"""The risks themselves: how they are spread, and how they compare with what happened."""

from dataclasses import astuple, dataclass

import numpy as np

from clindesk.engine.metrics.influence import Linear
from clindesk.engine.metrics.intervals import Estimate, Sample
from clindesk.engine.metrics.plot_points.points import IntervalCurve, cases_and_risks
from clindesk.engine.metrics.predictions import Predictions

_ROWS_PER_POINT = 25
_WIDEST_GAP = 0.25  # between neighbouring risks that share a calibration point
_WIDEST_SPREAD = 0.15  # their standard deviation; a few stray risks can bridge a gap

_TAIL = 0.01  # the share of the risks, at each end, that is too thin to draw
_CEILINGS = np.array([0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1])
_SMOOTH_POINTS = 41
_FEWEST_LEVELS = 10  # of risk; with fewer, the groups say all that there is


@dataclass(frozen=True, eq=False)
class RiskHistograms:
    """Rows, or their weights, in each band of risk, averaged over the repeats."""

    edges: np.ndarray
    cases: np.ndarray
    controls: np.ndarray


def _quantile(values: np.ndarray, share: float, weights: np.ndarray | None) -> float:
    """A quantile of repeats × rows, with a weight for each row."""
    tiled = None if weights is None else np.broadcast_to(weights, values.shape)
    return float(np.quantile(values, share, method="inverted_cdf", weights=tiled))


def risk_ceiling(predictions: Predictions, at_least: float = 0.0) -> float:
    """A round end for an axis of risks, which leaves out 1% of them at most."""
    top = max(_quantile(cases_and_risks(predictions)[1], 1 - _TAIL, predictions.weights), at_least)
    return float(_CEILINGS[top <= _CEILINGS].min(initial=1))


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
    is_case, risks = cases_and_risks(predictions)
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
        if predictions.case_control:
            observed[-1] = _at_prevalence(predictions, inside, sample)
    return IntervalCurve.of(np.array(means), observed)


def _at_prevalence(predictions: Predictions, inside: np.ndarray, sample: Sample) -> Estimate:
    """A group's share of cases, from its rows as sampled: one control more may halve it."""
    is_case, weights = predictions.outcome == predictions.positive, predictions.row_weights
    parts, share = inside * (len(inside) / inside.sum()), (inside & is_case).sum() / inside.sum()
    sampled = np.array(astuple(sample.share(Linear(share, (is_case - share) * parts, parts))))
    cases = sampled * weights[is_case].max()
    return Estimate(*(cases / (cases + (1 - sampled) * weights[~is_case].max())).tolist())


def smooth_calibration(predictions: Predictions) -> IntervalCurve:
    """The share with the outcome against the risk, by loess. Empty where there are few risks.

    Straight local lines leave no bias where the risks are right, and cannot fail to converge.
    """
    is_case, risks = cases_and_risks(predictions)
    weights, sample = predictions.row_weights, Sample(predictions)
    low, high = (_quantile(risks, share, predictions.weights) for share in (_TAIL, 1 - _TAIL))
    if low == high or len(np.unique(risks[0, weights > 0])) < _FEWEST_LEVELS:
        return IntervalCurve.of(np.empty(0), [])
    span = min(0.75, 2.5 * len(np.unique(predictions.patients[weights > 0])) ** -0.2)

    def observed(at: float) -> Estimate:
        distances = np.abs(risks - at)
        # Never a narrow window, or many tied risks would leave nothing else in it.
        reach = max(_quantile(distances, span, predictions.weights), (high - low) / 5) * (1 + 1e-6)
        near = 1 - (distances / reach).clip(max=1) ** 3
        near = near * near * near * weights
        near /= near.sum()
        centre, mean = (near * risks).sum(), (near * is_case).sum()
        centred = risks - centre
        tilt = near * centred / ((near * centred**2).sum() + (1e-6 * reach) ** 2)
        parts = (near + (at - centre) * tilt) * len(risks)
        slope = (tilt * is_case).sum()
        share = float(np.clip(mean + slope * (at - centre), 0, 1))
        return sample.share(Linear(share, (is_case - mean - slope * centred) * parts, parts))

    x = np.linspace(low, high, _SMOOTH_POINTS)
    return IntervalCurve.of(x, [observed(at) for at in x])


def risk_histograms(predictions: Predictions, bins: int = 20, top: float = 1.0) -> RiskHistograms:
    """Histograms of cases' and controls' risks. Those above `top` count in the last band."""
    is_case, risks = cases_and_risks(predictions)
    edges = top * np.arange(bins + 1) / bins

    def counted(rows: np.ndarray) -> np.ndarray:
        weights = predictions.weights
        tiled = None if weights is None else np.tile(weights[rows], (len(risks), 1))
        return np.histogram(risks[:, rows].clip(0, edges[-1]), edges, weights=tiled)[0] / len(risks)

    return RiskHistograms(edges, counted(is_case), counted(~is_case))
