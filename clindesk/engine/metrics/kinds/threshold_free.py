"""Metrics of the risks themselves: their order, their error and their calibration."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clindesk.engine.metrics import ranks
from clindesk.engine.metrics.auc_interval import auc_estimate
from clindesk.engine.metrics.calibration import Coefficient
from clindesk.engine.metrics.counts import divide, mean_where
from clindesk.engine.metrics.influence import Linear, Ranking, macro_mean, mean_of
from clindesk.engine.metrics.intervals import Estimate, row_variance, wald
from clindesk.engine.metrics.kinds.metric import Evidence, Metric, Repeat


def _mean(values: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    if weights is None:
        return values.mean(-1)
    return divide((values * weights).sum(-1), weights.sum(-1))


class AgainstRest(Metric):
    """The positive class's figure or, with three or more classes, the mean of those with rows."""

    @abstractmethod
    def score_class(self, is_case: np.ndarray, risk: np.ndarray, repeat: Repeat) -> np.ndarray:
        """One class's figure. `is_case`, `risk` and the repeat's weights are (…, rows)."""

    @abstractmethod
    def linear_class(self, ranking: Ranking) -> Linear: ...

    def score(self, repeat: Repeat) -> np.ndarray:
        outcomes, risks, positive = repeat.outcomes, repeat.risks, repeat.positive
        if risks.shape[-1] == 2:
            return self.score_class(outcomes == positive, risks[..., positive], repeat)
        is_case = outcomes[..., None, :] == np.arange(risks.shape[-1])[:, None]
        if repeat.weights is not None:
            weights = repeat.weights[..., None, :]
            is_case, repeat = is_case & (weights > 0), repeat._replace(weights=weights)
        values = self.score_class(is_case, risks.swapaxes(-1, -2), repeat)
        return mean_where(values, is_case.any(-1))

    def linear(self, evidence: Evidence) -> Linear:
        return macro_mean([self.linear_class(ranking) for ranking in evidence.rankings])


class Auc(AgainstRest):
    """The AUC: the mean over the folds that hold both classes, unless pooled."""

    by_rank = ranks_within_folds = True
    tested_about_null = False  # DeLong's test

    def score_class(self, is_case: np.ndarray, risk: np.ndarray, repeat: Repeat) -> np.ndarray:
        if repeat.pooled:
            return ranks.pooled_auc(is_case, risk, repeat.weights)
        aucs = ranks.fold_aucs(is_case, risk, repeat.folds, repeat.weights)
        return mean_where(aucs, ~np.isnan(aucs))

    def linear_class(self, ranking: Ranking) -> Linear:
        return ranking.auc()

    def estimate(self, evidence: Evidence) -> Estimate:
        return auc_estimate(evidence.rankings, evidence.sample)


class AveragePrecision(AgainstRest):
    """Average precision, over all rows at once, as it runs high in small folds."""

    by_rank = True

    def score_class(self, is_case: np.ndarray, risk: np.ndarray, repeat: Repeat) -> np.ndarray:
        return ranks.average_precision(is_case, risk, repeat.weights)

    def linear_class(self, ranking: Ranking) -> Linear:
        return ranking.average_precision()


@dataclass(frozen=True, kw_only=True)
class MeanLoss(AgainstRest):
    loss: Callable[[np.ndarray, np.ndarray], np.ndarray]  # of each row, from `is_case` and risk
    higher_is_better: bool = False
    baseline_varies: bool = True

    decimals = 3

    def score_class(self, is_case: np.ndarray, risk: np.ndarray, repeat: Repeat) -> np.ndarray:
        return _mean(self.loss(is_case, risk), repeat.weights)

    def linear_class(self, ranking: Ranking) -> Linear:
        losses = self.loss(ranking.is_case, ranking.risks)
        return mean_of(losses, ranking.predictions)


@dataclass(frozen=True, kw_only=True)
class CalibrationCoefficient(Metric):
    """A calibration coefficient of the positive class, however many classes there are."""

    fit: Callable[[np.ndarray, np.ndarray, np.ndarray], Coefficient]  # is_case, risks, weights
    higher_is_better: bool = False

    selectable = False
    at_most_one = False

    def _fitted(self, is_case: np.ndarray, risks: np.ndarray, weights: np.ndarray) -> Coefficient:
        if weights.all():
            return self.fit(is_case, risks, weights)
        kept, influence = weights > 0, np.zeros(risks.shape)
        fitted = self.fit(is_case[kept], risks[..., kept], weights[kept])
        influence[..., kept] = fitted.influence
        return fitted._replace(influence=influence)

    def _of(self, evidence: Evidence) -> Coefficient:
        p = evidence.predictions
        fitted = self._fitted(p.outcome == p.positive, p.risks[..., p.positive], p.row_weights)
        return fitted._replace(influence=p.allowing_for_weights(fitted.influence))

    def score(self, repeat: Repeat) -> np.ndarray:
        each = np.vectorize(lambda *rows: self._fitted(*rows).value, signature="(n),(n),(n)->()")
        weights = np.ones(repeat.risks.shape[-2]) if repeat.weights is None else repeat.weights
        return each(repeat.outcomes == repeat.positive, repeat.risks[..., repeat.positive], weights)

    def linear(self, evidence: Evidence) -> Linear:
        fitted, weights = self._of(evidence), evidence.predictions.row_weights
        return Linear(fitted.value, fitted.influence, weights / weights.sum())

    def estimate(self, evidence: Evidence) -> Estimate:
        fitted, sample = self._of(evidence), evidence.sample
        sandwich, by_row = sample.variance(fitted.influence), row_variance(fitted.influence)
        if (evidence.predictions.row_weights != 1).any():  # Wald's takes weights for more rows
            return wald(fitted.value, sandwich * sample.allowance)
        design_effect = sandwich / by_row if by_row else 1.0
        return wald(fitted.value, fitted.variance * design_effect * sample.allowance)


class _Positive(Metric):
    """A figure above 0 with no upper limit, whose interval is Wald's on the log scale."""

    at_most_one = False

    def estimate(self, evidence: Evidence) -> Estimate:
        value, influence, _ = self.linear(evidence)
        if not value > 0:  # undefined, or 0 in every row
            return Estimate(value, value, value)
        sample = evidence.sample
        log = wald(0.0, sample.variance(influence / value) * sample.allowance)
        return Estimate(value, value * math.exp(log.low), value * math.exp(log.high))


class LogLoss(_Positive):
    """Minus the logarithm of the risk given to each row's own class, as in scikit-learn."""

    decimals = 3

    @staticmethod
    def _losses(outcomes: np.ndarray, risks: np.ndarray) -> np.ndarray:
        own = sum(risks[..., at] * (outcomes == at) for at in range(risks.shape[-1]))
        return -np.log(np.maximum(own, np.finfo(float).eps))

    def score(self, repeat: Repeat) -> np.ndarray:
        return _mean(self._losses(repeat.outcomes, repeat.risks), repeat.weights)

    def linear(self, evidence: Evidence) -> Linear:
        p = evidence.predictions
        return mean_of(self._losses(p.outcome, p.risks), p)


class ObservedOverExpected(_Positive):
    """The positive class's observed over expected share. Only the observed is taken to vary."""

    selectable = False

    def score(self, repeat: Repeat) -> np.ndarray:
        observed = _mean(repeat.outcomes == repeat.positive, repeat.weights)
        sampling = None if repeat.follow_up else repeat.weights
        return divide(observed, _mean(repeat.risks[..., repeat.positive], sampling))

    def linear(self, evidence: Evidence) -> Linear:
        p = evidence.predictions
        is_case = np.broadcast_to(p.outcome == p.positive, p.folds.shape).astype(float)
        observed, influence, parts = mean_of(is_case, p)
        scale = float(divide(1.0, p.mean_risk))
        if p.case_control:  # the observed share is given, so it is the expected that varies
            influence = -observed * scale * mean_of(p.risks[..., p.positive], p).influence
        return Linear(observed * scale, influence * scale, parts)

    def estimate(self, evidence: Evidence) -> Estimate:
        """The ratio with its interval: by Wilson's share if there are no cases, or only cases."""
        p, value = evidence.predictions, self.linear(evidence).value
        is_case = np.broadcast_to(p.outcome == p.positive, p.folds.shape).astype(float)
        share = mean_of(is_case, p)
        if math.isnan(value) or 0 < share.value < 1:
            return super().estimate(evidence)
        seen, expected = evidence.sample.share(share), p.mean_risk
        return Estimate(value, min(value, seen.low / expected), max(value, seen.high / expected))
