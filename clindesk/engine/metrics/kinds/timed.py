"""Metrics that need the times of the events, and the observed risk itself."""

import math
from dataclasses import dataclass

import numpy as np

from clindesk.engine.metrics.calibration import bounded_risks
from clindesk.engine.metrics.counts import divide, mean_where
from clindesk.engine.metrics.influence import UNDEFINED, Linear
from clindesk.engine.metrics.intervals import NOT_DEFINED, Estimate, row_variance, wald
from clindesk.engine.metrics.kinds.metric import Evidence, Metric, Repeat
from clindesk.engine.survival.concordance import Pairs
from clindesk.engine.survival.cox import RiskSets, fit_ridge
from clindesk.engine.survival.follow_up import FollowUp


def observed_risk(follow_up: FollowUp, patients: np.ndarray) -> Estimate:
    """The risk by the horizon, with Greenwood's variance (or by patient) and a log-log interval."""
    if not (len(patients) and follow_up.reaches_horizon):
        return NOT_DEFINED
    pooled = follow_up.pooled
    parts = pooled.allowing_for_weights(pooled.weights * pooled.is_case)
    risk = float(parts.mean())
    if not 1e-12 < risk < 1 - 1e-12:
        return Estimate(round(risk), math.nan, math.nan)
    influence = (parts - risk) / len(parts)
    variance = max(row_variance(influence), row_variance(np.bincount(patients, influence)))
    hazard = -math.log1p(-risk)
    log = wald(math.log(hazard), variance / ((1 - risk) * hazard) ** 2)
    return Estimate(risk, *(-math.expm1(-math.exp(end)) for end in (log.low, log.high)))


def _by_fold(pairs: Pairs, scores: np.ndarray, folds: np.ndarray, pooled: bool) -> np.ndarray:
    folds = folds * (not pooled)
    concordant, total = (np.bincount(folds, each) for each in pairs.as_case(scores, folds))
    return mean_where(divide(concordant, total), total > 0)


@dataclass(frozen=True, kw_only=True)
class Concordance(Metric):
    """The C index up to the horizon. Like the AUC, the mean over folds unless they are pooled."""

    uno: bool = False
    by_rank = ranks_within_folds = True
    tested_about_null = False

    def suits(self, follow_up: FollowUp | None) -> bool:
        return follow_up is not None

    def score(self, repeat: Repeat) -> np.ndarray:
        follow_up = repeat.follow_up
        assert follow_up is not None

        def one(time: np.ndarray, status: np.ndarray, scores: np.ndarray) -> np.ndarray:
            pairs = Pairs(FollowUp(time, status, follow_up.horizon), self.uno)
            return _by_fold(pairs, scores, repeat.folds, repeat.pooled)

        each = np.vectorize(one, signature="(n),(n),(n)->()")
        return each(follow_up.time, follow_up.status, repeat.risks[..., repeat.positive])

    def linear(self, evidence: Evidence) -> Linear:
        p = evidence.predictions
        assert p.follow_up is not None
        pairs, scores = Pairs(p.follow_up, self.uno), p.ranked[..., p.positive]
        repeats = zip(scores, p.folds, strict=True)
        value = float(np.mean([_by_fold(pairs, *each, p.pooled or p.fixed) for each in repeats]))
        if math.isnan(value):
            return UNDEFINED
        cases = p.follow_up.is_case
        return Linear(value, np.array([*map(pairs.influence, scores)]), cases / cases.sum())


@dataclass(frozen=True, kw_only=True)
class HazardSlope(Metric):
    """The Cox coefficient of log(−log(1 − risk)). It has no ideal value where events compete."""

    higher_is_better: bool = False
    selectable = at_most_one = False

    def suits(self, follow_up: FollowUp | None) -> bool:
        return follow_up is not None and not follow_up.competes

    @staticmethod
    def _fitted(follow_up: FollowUp, risks: np.ndarray) -> tuple[float, float, np.ndarray]:
        """The slope, its variance, and each row's influence."""
        linear = np.log(-np.log1p(-bounded_risks(risks)))[:, None]
        if follow_up.is_case.any() and not follow_up.competes and np.ptp(linear) > 1e-9:
            fit, converged = fit_ridge(RiskSets(linear, follow_up.time, follow_up.is_case), 0)
            information = float(fit.information[0, 0])
            if converged and information > 1e-3 * linear.var():
                return fit.coefficients[0], 1 / information, fit.row_scores[:, 0] / information
        return math.nan, math.nan, np.zeros(len(risks))

    def _of(self, evidence: Evidence) -> tuple[float, float, np.ndarray]:
        p = evidence.predictions
        assert p.follow_up is not None
        each = [self._fitted(p.follow_up, risks) for risks in p.risks[..., p.positive]]
        slopes, variances, influences = zip(*each, strict=True)
        return float(np.mean(slopes)), float(np.mean(variances)), np.array(influences)

    def score(self, repeat: Repeat) -> np.ndarray:
        assert repeat.follow_up is not None
        return np.array(self._fitted(repeat.follow_up, repeat.risks[:, repeat.positive])[0])

    def linear(self, evidence: Evidence) -> Linear:
        value, _, influence = self._of(evidence)
        return Linear(value, influence, np.full(influence.shape[-1], 1 / influence.shape[-1]))

    def estimate(self, evidence: Evidence) -> Estimate:
        (value, variance, influence), sample = self._of(evidence), evidence.sample
        if math.isnan(value):
            return NOT_DEFINED
        design_effect = sample.variance(influence) / row_variance(influence)
        return wald(value, variance * design_effect * sample.allowance)
