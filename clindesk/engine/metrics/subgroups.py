"""Estimates for some of the rows, such as one sex or one centre."""

import math
from dataclasses import replace

import numpy as np

from clindesk.engine.metrics.confusion import folds_lacking_a_class
from clindesk.engine.metrics.estimates import Estimate, estimate_all
from clindesk.engine.metrics.influence import mean_over_rows
from clindesk.engine.metrics.intervals import NOT_DEFINED, Sample, Z
from clindesk.engine.metrics.predictions import Predictions, Threshold


def subset(predictions: Predictions, rows: np.ndarray) -> Predictions:
    """The predictions for `rows`, a mask or row numbers.

    If any of their folds is short of a class, ranks are taken across folds: a mean over the
    remaining folds would ignore some of the subgroup's few patients. Censoring weights are
    estimated afresh, so the observed risk is the subgroup's own.
    """
    part = replace(
        predictions,
        outcome=predictions.outcome[rows],
        risks=predictions.risks[:, rows],
        folds=predictions.folds[:, rows],
        patients=predictions.patients[rows],
        ranking=None if predictions.ranking is None else predictions.ranking[rows],
        weights=None if predictions.weights is None else predictions.weights[rows],
        case_control=False,  # nobody chose how many cases a part has
    ).followed(predictions.follow_up_of(rows))
    if part.pooled or not len(part.outcome):
        return part
    whole = len(part.outcome) == len(predictions.outcome)
    return replace(part, pooled=not whole and folds_lacking_a_class(part) > 0)


def subgroup_estimates(
    predictions: Predictions, rows: np.ndarray, threshold: Threshold
) -> dict[str, Estimate]:
    """Every metric in those rows. `threshold` is that of the whole table."""
    thresholds = np.broadcast_to(threshold, predictions.folds.shape)[:, rows]
    return estimate_all(subset(predictions, rows), thresholds)


def difference(one: Estimate, other: Estimate) -> tuple[Estimate, float]:
    """`one` less `other`, from separate rows, with its own interval and its p-value.

    The interval squares and adds the distances to their limits (Newcombe), so it keeps their skew.
    """
    value = one.value - other.value
    down = math.hypot(one.value - one.low, other.high - other.value)
    up = math.hypot(one.high - one.value, other.value - other.low)
    towards_zero = down if value > 0 else up
    if math.isnan(value + down + up) or not towards_zero:
        return NOT_DEFINED, math.nan
    p = math.erfc(Z * abs(value) / towards_zero / math.sqrt(2))
    return Estimate(value, value - down, value + up), p


def mean_risk_and_rate(predictions: Predictions) -> tuple[float, float]:
    """The share of the class to detect that was predicted, and the share that was seen."""
    risks = predictions.risks[..., predictions.positive]
    is_case = predictions.outcome == predictions.positive
    predicted, observed = (mean_over_rows(one, predictions.weights) for one in (risks, is_case))
    return predicted.value, observed.value


def bounded_intercept(predictions: Predictions) -> Estimate:
    """An intercept for rows of one class, which have no finite one, yet may be far off.

    They are given the limit of its interval that is nearest to 0, if it excludes 0.
    """
    predicted, observed = mean_risk_and_rate(predictions)
    sample = Sample(predictions)
    seen = sample.share(mean_over_rows(np.full(len(predictions.outcome), observed), None))
    if seen.low <= predicted <= seen.high or not 0 < predicted < 1:
        return NOT_DEFINED
    limit = seen.high if predicted > seen.high else seen.low
    bound = math.log(limit / (1 - limit) * (1 - predicted) / predicted)
    return Estimate(bound, *sorted((bound, bound * math.inf)))
