"""A model's AUC and calibration in each centre, and their random-effects summaries."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import scipy

from clindesk.engine.data.centres import Centres
from clindesk.engine.data.small_counts import withheld
from clindesk.engine.metrics.auc_interval import newcombe_variance
from clindesk.engine.metrics.estimates import Performance
from clindesk.engine.metrics.intervals import NOT_DEFINED, Estimate, Z
from clindesk.engine.metrics.predictions import Predictions, Threshold
from clindesk.engine.metrics.random_effects import pool
from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.metrics.subgroups import subset
from clindesk.text import tr

LEAST_PATIENTS = 10  # in a centre with figures; fewer would all but give their outcomes away
LEAST_OF_EACH = 5  # cases and non-cases, for an AUC or a slope to be pooled
CENTRES_TO_PREDICT = 5  # with fewer, the spread between centres is hardly known

Contribution = tuple[float, float]  # a value on the scale of pooling, and its variance


@dataclass(frozen=True)
class Centre:
    """One centre's tested rows. One that is withheld has no figures, and `cases` is None."""

    name: str
    rows: int
    cases: int | None
    estimates: dict[str, Estimate]
    contributions: dict[str, Contribution]  # to the summaries that it is part of
    followed: bool = True  # to the horizon, if there is one


@dataclass(frozen=True)
class Pooled:
    """One metric over centres, on its own scale. NaN is undefined."""

    centres: int
    mean: Estimate = NOT_DEFINED
    prediction_low: float = math.nan
    prediction_high: float = math.nan
    i_squared: float = math.nan

    @property
    def predicts(self) -> bool:
        return not math.isnan(self.prediction_low)


@dataclass(frozen=True)
class ByCentre:
    """Figures by centre. `unseen` if the models that made them had not learnt from that centre."""

    column: str
    each: tuple[Centre, ...]
    pooled: dict[str, Pooled]  # by metric
    unseen: bool
    joined: Centre | None = None  # the tiny ones, with the one that is withheld to cover them

    @property
    def shown(self) -> list[Centre]:
        """Those that have figures."""
        own = [centre for centre in self.each if centre.cases is not None]
        return [*own, self.joined] if self.joined else own


def by_centre(
    predictions: Predictions, centres: Centres, threshold: Threshold, unseen: bool
) -> ByCentre:
    """Each centre's figures and their pooling, from two-class `predictions` and their `centres`."""
    thresholds = np.broadcast_to(threshold, predictions.folds.shape)

    def centre(name: str, inside: np.ndarray) -> Centre:
        own = subset(predictions, inside)
        own = replace(own, pooled=True, fixed=own.fixed or unseen)
        return _centre(name, Performance.at(own, thresholds[:, inside]))

    numbers = np.unique(centres.of_rows[centres.of_rows >= 0]).tolist()
    each = {at: centre(centres.names[at], centres.of_rows == at) for at in numbers}
    hidden, joined = withheld(centres.of_rows, predictions.patients, LEAST_PATIENTS).tolist(), None
    if hidden and (cover := each[hidden[-1]]).cases is not None:
        joined = centre(f"{cover.name} + {tr('(other)')}", np.isin(centres.of_rows, hidden))
        each[hidden[-1]] = _without_figures(cover.name, cover.rows)
    # With the withheld centre's own figures in the averages, they could be solved for.
    counted = [*each.values(), *filter(None, [joined])]
    pooled = {metric: _pooled(metric, counted, unseen) for metric in _SCALES}
    return ByCentre(centres.column, tuple(each.values()), pooled, unseen, joined)


def _without_figures(name: str, rows: int) -> Centre:
    return Centre(name, rows, None, dict.fromkeys(METRICS, NOT_DEFINED), {})


def _centre(name: str, performance: Performance) -> Centre:
    predictions = performance.predictions
    rows, cases = len(predictions.outcome), predictions.outcome == predictions.positive
    if performance.sample.patient_count < LEAST_PATIENTS:
        return _without_figures(name, rows)
    found = {metric: contribution(performance) for metric, (contribution, _) in _SCALES.items()}
    usable = {m: pair for m, pair in found.items() if math.isfinite(sum(pair)) and pair[1] > 0}
    followed = bool(predictions.row_weights.any())
    return Centre(name, rows, int(cases.sum()), performance.estimate_all(), usable, followed)


def _logit_auc(performance: Performance) -> Contribution:
    cases, others = performance.predictions.patients_by_side
    if min(cases, others) < LEAST_OF_EACH:
        return math.nan, math.nan
    auc, influence, _ = performance.linear("auc")
    variance = performance.sample.variance(influence)
    if not (0 < auc < 1 and variance > 0):  # dropping a perfect centre would bias the summary
        half_pair = 0.5 / (cases * others)
        auc = min(max(auc, half_pair), 1 - half_pair)
        variance = newcombe_variance(auc, [(cases, others)])
    return float(scipy.special.logit(auc)), variance / (auc * (1 - auc)) ** 2


def _slope(performance: Performance) -> Contribution:
    if min(performance.predictions.patients_by_side) < LEAST_OF_EACH:
        return math.nan, math.nan
    slope = performance.estimate("calibration_slope")
    return slope.value, ((slope.high - slope.value) / Z) ** 2 / performance.sample.allowance


def _log_ratio(performance: Performance) -> Contribution:
    """A centre's log O/E. One of a single class gets half a patient of the other, so it counts."""
    predictions = performance.predictions
    cases, others = predictions.patients_by_side
    expected = predictions.mean_risk
    if not (cases + others and expected > 0):
        return math.nan, math.nan
    if cases and others:
        ratio, influence, _ = performance.linear("observed_expected")
        return math.log(ratio), performance.sample.variance(influence / ratio)
    observed = cases - 0.5 if cases else 0.5
    share = observed / (cases + others)
    return math.log(share / expected), (1 - share) / observed


# For each metric that is pooled: a centre's contribution, and the way back from its scale.
_SCALES: dict[str, tuple[Callable[[Performance], Contribution], Callable[[float], float]]] = {
    "auc": (_logit_auc, lambda odds: scipy.special.expit(odds)),
    "calibration_slope": (_slope, float),
    "observed_expected": (_log_ratio, lambda log: math.exp(min(log, 700))),
}


def _pooled(metric: str, centres: list[Centre], unseen: bool) -> Pooled:
    found = [centre.contributions[metric] for centre in centres if metric in centre.contributions]
    if len(found) < 2:
        return Pooled(len(found))
    effects, back = pool(*np.array(found).T), _SCALES[metric][1]
    mean = Estimate(*(float(back(value)) for value in (effects.mean, *effects.interval)))
    predicts = unseen and len(found) >= CENTRES_TO_PREDICT
    low, high = (float(back(end)) if predicts else math.nan for end in effects.prediction)
    return Pooled(len(found), mean, low, high, effects.i_squared)
