"""Choosing a threshold, and what it would give where the outcome is rarer or commoner.

To choose one, `is_case` and `weights` are rows, and `risks` is rows or repeats × rows.
"""

import math

import numpy as np

from clindesk.engine.metrics.estimates import Performance
from clindesk.engine.metrics.intervals import Estimate, ratio_of_shares
from clindesk.engine.metrics.predictions import Predictions, Threshold
from clindesk.engine.metrics.ranks import at_or_above, tally

RARE = 0.2  # a share of cases below which few risks reach 50%
_UNEVEN = 0.3  # below this, at an AUC of 0.75, 50% finds a third of the smaller class or less
_ROUND_RISKS = np.array([1, 2, 5, 10, 20, 30, 50, 100, 150, 200, 300, 400, 500, 600, 800]) / 1000
_ROUNDING = 1e-12


def _place(risk: float) -> int:
    return int(np.abs(np.log(_ROUND_RISKS / max(risk, _ROUNDING))).argmin())


def proposed(prevalence: float) -> float:
    """The default threshold: 50% or, for uneven classes, a round risk near the prevalence."""
    if prevalence > 1 - _UNEVEN:
        return round(1 - proposed(1 - prevalence), 3)
    return float(_ROUND_RISKS[_place(prevalence)]) if prevalence < _UNEVEN else 0.5


def worth_listing(prevalence: float, in_use: float) -> list[float]:
    """Five round thresholds about the prevalence, rising, with the one in use among them."""
    if prevalence < RARE:
        start = max(_place(prevalence) - 2, 0)
        listed = _ROUND_RISKS[start : start + 5]
    else:
        listed = np.array(
            [0.1, 0.2, 0.3, 0.5, 0.7] if prevalence < 0.5 else [0.3, 0.5, 0.7, 0.8, 0.9]
        )
    return sorted({*listed[np.abs(listed - in_use) > 0.0005].tolist(), in_use})


def _candidates(
    is_case: np.ndarray, risks: np.ndarray, weights: np.ndarray | None
) -> tuple[np.ndarray, ...]:
    """Each observed risk, rising, then one that flags nobody; with sensitivity and specificity."""
    is_case = np.broadcast_to(is_case, risks.shape).astype(bool)
    weights = np.broadcast_to(1.0 if weights is None else weights, risks.shape)
    known = weights > 0
    levels, _, cases, controls = tally(is_case[known], risks[known], weights[known])
    return (
        np.append(levels, np.nextafter(levels[-1], np.inf)),
        np.append(at_or_above(cases), 0) / (cases.sum() or 1),
        1 - np.append(at_or_above(controls), 0) / (controls.sum() or 1),
    )


def for_sensitivity(
    is_case: np.ndarray, risks: np.ndarray, target: float, weights: np.ndarray | None = None
) -> float:
    """The highest threshold that reaches the target."""
    levels, sensitivity, _ = _candidates(is_case, risks, weights)
    return float(levels[sensitivity >= target - _ROUNDING].max(initial=levels[0]))


def for_specificity(
    is_case: np.ndarray, risks: np.ndarray, target: float, weights: np.ndarray | None = None
) -> float:
    """The lowest threshold that reaches the target."""
    levels, _, specificity = _candidates(is_case, risks, weights)
    return float(levels[specificity >= target - _ROUNDING].min(initial=levels[-1]))


def youden(is_case: np.ndarray, risks: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The threshold with the greatest sensitivity plus specificity; of equals, the lowest."""
    levels, sensitivity, specificity = _candidates(is_case, risks, weights)
    index = sensitivity + specificity
    return float(levels[np.argmax(index >= index.max() - _ROUNDING)])


def _after_result(prior: float, ratio: Estimate) -> Estimate:
    """Bayes' rule, applied to a likelihood ratio and its limits."""

    def posterior(value: float) -> float:
        if math.isinf(value):
            return 1.0 if prior else math.nan
        total = prior * value + 1 - prior
        return prior * value / total if total else math.nan

    return Estimate(posterior(ratio.value), posterior(ratio.low), posterior(ratio.high))


def predictive_values(
    predictions: Predictions, threshold: Threshold, prevalence: float
) -> tuple[Estimate, Estimate]:
    """The positive class's PPV and NPV at a prevalence that is taken as known."""
    judged = Performance.at(predictions, threshold).against_rest(predictions.positive)
    return at_prevalence(judged, prevalence)


def at_prevalence(judged: Performance, prevalence: float) -> tuple[Estimate, Estimate]:
    """The PPV and NPV of a table with two classes, at a prevalence that is taken as known."""
    of = judged.estimate
    return (
        _after_result(prevalence, ratio_of_shares(of("sensitivity"), of("fpr"))),
        _after_result(1 - prevalence, ratio_of_shares(of("specificity"), of("fnr"))),
    )
