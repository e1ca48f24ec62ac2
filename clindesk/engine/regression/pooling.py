"""One fit from those of several imputed tables, by Rubin's rules."""

import math
from dataclasses import replace

import numpy as np
import scipy

from clindesk.engine.regression.inference import (
    Fit,
    JointTest,
    LogRatio,
    RegressionFit,
    error_of,
    wald_ratio,
)


def pool(values: np.ndarray, errors: np.ndarray, freedom: float, firth: bool) -> LogRatio:
    """Rubin's rules, with Barnard and Rubin's degrees of freedom. `freedom` is a full table's."""
    count, unit = len(values), float(max(errors))
    between = (1 + 1 / count) * float(np.var(np.divide(values, unit), ddof=1))
    total = float(np.mean(np.divide(errors, unit) ** 2)) + between
    lost = between / total
    observed = (freedom + 1) / (freedom + 3) * freedom * (1 - lost)
    pooled_freedom = 1 / (lost**2 / (count - 1) + 1 / observed)
    return wald_ratio(float(np.mean(values)), unit * math.sqrt(total), pooled_freedom, firth)


class PooledFit(Fit):
    """Gathers fits of the same terms one at a time."""

    def __init__(self, freedom: float) -> None:
        self.freedom, self.firth = freedom, False
        self.latest: RegressionFit | None = None
        self._values: list[np.ndarray] = []  # imputations × terms, for a step of `scale`
        self._covariances: list[np.ndarray] = []

    def add(self, fit: RegressionFit) -> None:
        if self.latest is None:
            self.scale = fit.scale
        stretch, self.latest = self.scale / fit.scale, fit
        self._values.append(fit.coefficients * self.scale)
        self._covariances.append(fit.covariance * np.outer(stretch, stretch))
        self.firth |= fit.firth

    def contrast(self, weights: np.ndarray) -> LogRatio:
        """The weighted sum, pooled. Under Firth's, each side follows the last profile interval."""
        if not (self.latest and self.latest.firth):
            return self.wald(weights)
        down, up = (self.wald(weights, each) for each in self.latest.stretch(weights))
        towards_none = down if down.value > 0 else up
        return replace(self.wald(weights), low=down.low, high=up.high, p=towards_none.p)

    def wald(self, weights: np.ndarray, stretch: float = 1.0) -> LogRatio:
        own = np.flatnonzero(weights)
        steps, block = weights[own] / self.scale[own], np.ix_(own, own)
        values = np.array([each[own] for each in self._values]) @ steps
        errors = error_of(steps, np.array([each[block] for each in self._covariances]))
        return pool(values, stretch * errors, self.freedom, self.firth)

    def test(self, terms: np.ndarray) -> JointTest:
        """Li, Raghunathan and Rubin's Wald test, D1."""
        values, size = np.array(self._values)[:, terms], len(terms)
        count, mean = len(values), values.mean(axis=0)
        within = np.mean([each[np.ix_(terms, terms)] for each in self._covariances], axis=0)
        inverse, between = np.linalg.pinv(within), np.atleast_2d(np.cov(values.T))
        rise = max((1 + 1 / count) * float(np.trace(between @ inverse)) / size, 1e-12)
        statistic, draws = float(mean @ inverse @ mean) / (1 + rise), size * (count - 1)
        freedom = min(4 + (draws - 4) * (1 + (1 - 2 / draws) / rise) ** 2, self.freedom)
        p = scipy.special.fdtrc(size, freedom, statistic / size)
        return JointTest("pooled", statistic, size, float(p))
