"""Net benefit at each threshold, and its gain over treating everyone or no one."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from clindesk.engine.metrics.influence import mean_of
from clindesk.engine.metrics.intervals import NOT_DEFINED, Estimate, Sample, Z, row_variance, wald
from clindesk.engine.metrics.plot_points.points import IntervalCurve, cases_and_risks
from clindesk.engine.metrics.plot_points.risks import risk_ceiling
from clindesk.engine.metrics.predictions import Predictions

DECISION_THRESHOLDS = np.arange(1, 100) / 100
_FINE_BELOW = 0.1  # with no higher risks, thresholds go in steps of 0.1%
FEWEST_GAINING = 10  # cases flagged, and other patients cleared, for a gain to be clear
_Z_OF_MANY = NormalDist().inv_cdf(0.995)  # among so many thresholds, 95% is often met by luck


@dataclass(frozen=True, eq=False)
class DecisionCurve:
    """Net benefit against threshold. That of treating no one is zero."""

    model: IntervalCurve
    treat_all: IntervalCurve
    over_all: IntervalCurve  # the model's less that of treating everyone, paired by patient
    over_none: IntervalCurve
    clearly_better: np.ndarray  # at each threshold: than both policies, by more than chance

    @property
    def clear_range(self) -> tuple[float, float] | None:
        """The longest stretch of such thresholds. One alone may be clear by luck, among so many."""
        ends = np.flatnonzero(np.diff(self.clearly_better, prepend=False, append=False))
        start, stop = max(ends.reshape(-1, 2), key=np.ptp, default=(0, 0))
        if stop - start < 2:
            return None
        return float(self.model.x[start]), float(self.model.x[stop - 1])


def worth_weighing(predictions: Predictions) -> np.ndarray:
    """Round thresholds, up to the highest risks that patients were given."""
    top = risk_ceiling(predictions)
    steps = 1000 if top <= _FINE_BELOW else 100
    return np.arange(1, min(round(top * steps) + 1, 100)) / steps


def decision_curve(
    predictions: Predictions, thresholds: np.ndarray = DECISION_THRESHOLDS
) -> DecisionCurve:
    """Net benefit at each threshold, all of which lie below 1."""
    is_case, risks = cases_and_risks(predictions)
    sample = Sample(predictions)

    def at(threshold: float) -> tuple[Estimate, ...]:
        odds, flagged = threshold / (1 - threshold), risks >= threshold
        if_treated = np.where(is_case, 1, -odds)
        everyone = mean_of(if_treated, predictions)
        model = mean_of(if_treated * flagged, predictions)
        variance = sample.variance(model.influence)

        def gain(value: float, seen: float, differing: np.ndarray) -> Estimate:
            # Under no gain, the rows treated differently have the threshold for their risk. That
            # sets a floor, since a few of them with no case among them show no variance.
            floor = _floor(predictions, threshold, differing * model.parts)
            return wald(value, sample.allowance * max(seen, floor))

        paired = sample.variance(model.influence - everyone.influence)
        return (
            wald(model.value, sample.allowance * variance),
            wald(everyone.value, sample.variance(everyone.influence)),  # nothing was trained
            gain(model.value - everyone.value, paired, ~flagged),
            gain(model.value, variance, flagged),
        )

    x = np.asarray(thresholds)
    model, everyone, *gains = (IntervalCurve.of(x, each) for each in zip(*map(at, x), strict=True))
    widening = max(1, _Z_OF_MANY / Z / sample.allowance**0.5)  # an allowance has widened them
    least = np.minimum(*(gain.y - widening * (gain.y - gain.low) for gain in gains))
    clear = (least > 1e-9) & _enough_gain(predictions, x)
    return DecisionCurve(model, everyone, gains[0], gains[1], clear)


def _enough_gain(predictions: Predictions, thresholds: np.ndarray) -> np.ndarray:
    """At each threshold, whether `FEWEST_GAINING` cases are flagged, and as many others cleared."""
    is_case, risks = cases_and_risks(predictions)
    risk, known = risks.mean(axis=0), predictions.row_weights > 0

    def last_needed(rows: np.ndarray, values: np.ndarray) -> float:
        highest = np.full(predictions.patients.max() + FEWEST_GAINING, -np.inf)  # by patient
        np.maximum.at(highest, predictions.patients[rows], values[rows])
        return float(np.sort(highest)[-FEWEST_GAINING])

    top, bottom = last_needed(is_case & known, risk), -last_needed(~is_case & known, -risk)
    return (bottom < thresholds) & (thresholds <= top)


def _floor(predictions: Predictions, threshold: float, parts: np.ndarray) -> float:
    """The variance of a gain, if rows with these parts in it had the threshold for their risk."""
    odds = threshold / (1 - threshold)
    if not predictions.case_control:
        return odds * row_variance(parts)
    is_case, weights = predictions.outcome == predictions.positive, predictions.row_weights
    per_row = threshold * (weights[is_case].max() + odds * weights[~is_case].max())
    return float(per_row * abs(parts).mean())


def benefit_gain(of: Predictions, over: Predictions, threshold: float) -> Estimate:
    """The net benefit of one model less that of another, which was tested on the same rows."""
    (is_case, risks), (_, others) = cases_and_risks(of), cases_and_risks(over)
    odds, sample = threshold / (1 - threshold), Sample(of)
    switched = (risks >= threshold).astype(int) - (others >= threshold)
    gain = mean_of(np.where(is_case, 1, -odds) * switched, of)
    floor = _floor(of, threshold, switched * gain.parts)  # as in `decision_curve`
    return wald(gain.value, sample.allowance * max(sample.variance(gain.influence), floor))


def benefit_at(predictions: Predictions, threshold: float, treat_all: bool = False) -> Estimate:
    """The net benefit at one threshold: the model's, or that of treating everyone."""
    if threshold >= 1:
        return NOT_DEFINED
    curve = decision_curve(predictions, np.array([threshold]))
    band = curve.treat_all if treat_all else curve.model
    return Estimate(float(band.y[0]), float(band.low[0]), float(band.high[0]))
