"""A fitted regression's coefficients, with their intervals and tests."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import scipy

from clindesk.engine.data.spread import deviation
from clindesk.engine.metrics.intervals import Z
from clindesk.engine.newton import SETTLED, Point
from clindesk.engine.regression.likelihood import Response, by_patient, maximise

_MOST_PROFILE_STEPS = 60
_PROFILE_TOLERANCE = 2e-3  # in the root of the deviance, before a last Newton step
_PROFILE_SETTLED = 1e-4
_AS_GOOD_AS_QUADRATIC = 0.03  # of an interval's reach
_SETTLED_NEAR = 3e-3  # a last step for an imputed table, which leaves an error of its square


@dataclass(frozen=True)
class LogRatio:
    """A coefficient for one unit of its term, with its 95% interval. NaN is undefined."""

    value: float
    low: float
    high: float
    p: float
    error: float  # the standard error
    firth: bool = False  # whether separation called for Firth's method

    def ratio(self, step: float = 1.0) -> tuple[float, float, float]:
        """The ratio and its ends, for so many units. May be 0 or infinite."""
        with np.errstate(over="ignore"):
            value, low, high = np.exp(step * np.array([self.value, self.low, self.high])).tolist()
        return value, low, high


@dataclass(frozen=True)
class JointTest:
    """A test of the hypothesis that several coefficients are all 0."""

    method: Literal["likelihood-ratio", "penalised", "clustered", "pooled"]
    statistic: float  # a chi-squared
    freedom: int
    p: float


def wald_ratio(value: float, error: float, freedom: float, firth: bool = False) -> LogRatio:
    """A ratio with Wald's interval, on Student's t; `freedom` may be infinite."""
    reach = _quantile(freedom) * error
    return LogRatio(value, value - reach, value + reach, _p(value / error, freedom), error, firth)


def _quantile(freedom: float) -> float:
    return Z if math.isinf(freedom) else float(scipy.special.stdtrit(freedom, 0.975))


def _p(score: float, freedom: float) -> float:
    if math.isinf(freedom):
        return math.erfc(abs(score) / math.sqrt(2))
    return 2 * float(scipy.special.stdtr(freedom, -abs(score)))


def error_of(steps: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """The standard error of a weighted sum, whose square a tiny unit would overflow."""
    unit = np.abs(steps).max()
    return np.asarray(unit * np.sqrt(np.maximum(covariance @ (steps / unit) @ (steps / unit), 0)))


class Fit(ABC):
    """What ratios are read from. `weights` are for its terms, in their own units."""

    firth: bool
    scale: np.ndarray  # terms: their standard deviations

    @abstractmethod
    def wald(self, weights: np.ndarray) -> LogRatio:
        """The weighted sum of the coefficients, with Wald's interval and test."""

    def contrast(self, weights: np.ndarray) -> LogRatio:
        """The weighted sum, with the best interval and test that this fit has."""
        return self.wald(weights)

    @abstractmethod
    def test(self, terms: np.ndarray) -> JointTest:
        """A test of the hypothesis that these terms' coefficients are all 0."""


class RegressionFit(Fit):
    """A fit by maximum likelihood, or by Firth's method where that has no finite maximum.

    `x` is rows × terms, of full rank. Errors are clustered if a patient has several rows. `near`
    is a fit of another imputation of the same table, whose method and maximum this one starts from.
    """

    def __init__(
        self,
        response: Response,
        x: np.ndarray,
        patients: np.ndarray,
        near: "RegressionFit | None" = None,
    ) -> None:
        self._response, self._patients, self.scale = response, patients, deviation(x, axis=0)
        x = (x - x.mean(axis=0)) / self.scale
        count = np.count_nonzero(np.bincount(patients))
        self.clustered = bool(count < len(patients))
        self.freedom = float(count - 1) if self.clustered else math.inf
        start, settled = (near._best.coefficients, _SETTLED_NEAR) if near else (None, SETTLED)
        best = None
        if not (near and near.firth):
            self._likelihood = response.likelihood(x)
            best = maximise(self._likelihood, start, settled=settled)
        self.firth = best is None
        if best is None:
            self._likelihood = response.firth(x, patients)
            best = maximise(self._likelihood, start, settled=settled)
        if best is None:
            raise np.linalg.LinAlgError("the regression did not converge")
        self._best: Point = best

    @property
    def coefficients(self) -> np.ndarray:
        """Each term's coefficient, in its own units."""
        return self._best.coefficients[: len(self.scale)] / self.scale

    @cached_property
    def covariance(self) -> np.ndarray:
        """The coefficients' covariance (terms × terms), for a step of `scale`."""
        terms = len(self.scale)
        found = self._plain_covariance
        if self.clustered and self.firth:
            found = found * np.sqrt(np.outer(self._design_effects, self._design_effects))
        elif self.clustered:
            found = self._sandwich
        return found[:terms, :terms]

    @cached_property
    def _plain_covariance(self) -> np.ndarray:
        return np.linalg.inv(self._best.information)

    @cached_property
    def _sandwich(self) -> np.ndarray:
        scores = by_patient(self._likelihood.row_scores(self._best.coefficients), self._patients)
        influence = scores @ self._plain_covariance
        return influence.T @ influence * len(scores) / (len(scores) - 1)

    @cached_property
    def _design_effects(self) -> np.ndarray:
        """Parameters: how much wider clustering makes each variance, if at all."""
        if not self.clustered:
            return np.ones(len(self._plain_covariance))
        return np.maximum(np.diag(self._sandwich) / np.diag(self._plain_covariance), 1)

    def wald(self, weights: np.ndarray) -> LogRatio:
        error = float(error_of(weights / self.scale, self.covariance))
        return wald_ratio(float(weights @ self.coefficients), error, self.freedom, self.firth)

    def contrast(self, weights: np.ndarray) -> LogRatio:
        """The weighted sum; under Firth's method, with the profile interval and test."""
        if not self.firth:
            return self.wald(weights)
        steps = weights / self.scale
        term = int(np.abs(steps).argmax())
        if np.count_nonzero(weights) > 1 or weights[term] != 1:
            # The same model, with terms of which one has that sum for its coefficient.
            x = self._likelihood.x[:, : len(steps)]
            own = x[:, term] / steps[term]
            x = x - np.outer(own, steps)
            x[:, term] = own
            return RegressionFit(self._response, x, self._patients).profiled(term)
        return self.profiled(term)

    def stretch(self, weights: np.ndarray) -> tuple[float, float]:
        """How many times further than Wald's the interval of `contrast` reaches, down and up."""
        steps, best = np.zeros(len(self._plain_covariance)), self._best
        steps[: len(weights)] = weights / self.scale / np.abs(weights / self.scale).max()
        ridge = self._plain_covariance @ steps
        ridge *= Z / math.sqrt(steps @ ridge)
        ends = (self._likelihood.at(best.coefficients + side * ridge) for side in (-1, 1))
        if all(abs(self._root_deviance(end) / Z - 1) < _AS_GOOD_AS_QUADRATIC for end in ends):
            return 1.0, 1.0
        wald, own = self.wald(weights), self.contrast(weights)
        reach = wald.high - wald.value
        return (wald.value - own.low) / reach, (own.high - wald.value) / reach

    def profiled(self, term: int) -> LogRatio:
        wald = self.wald(np.eye(len(self.scale))[term])
        widening = math.sqrt(self._design_effects[term])
        low, high = (
            self._profile_limit(term, side * widening * _quantile(self.freedom)) / self.scale[term]
            for side in (-1, 1)
        )
        null = self._profile(term, 0.0, self._best)
        score = math.nan if null is None else self._root_deviance(null) / widening
        return replace(wald, low=float(low), high=float(high), p=_p(score, self.freedom))

    def _root_deviance(self, point: Point) -> float:
        return math.sqrt(max(2 * (self._best.value - point.value), 0))

    def _profile(self, term: int, value: float, near: Point) -> Point | None:
        """The maximum with one coefficient held at a value."""
        ridge = np.linalg.inv(near.information)[term]
        start = near.coefficients + (value - near.coefficients[term]) * ridge / ridge[term]
        found = maximise(self._likelihood, start, [term], _PROFILE_SETTLED)
        if found is None:
            start = np.where(np.arange(len(start)) == term, value, 0.0)
            found = maximise(self._likelihood, start, [term])
        return found

    def _profile_limit(self, term: int, score: float) -> float:
        """Where the signed root of the deviance reaches `score`: by Newton, within a bracket."""
        centre, side = self._best.coefficients[term], math.copysign(1, score)
        inside, outside, near = 0.0, math.inf, self._best
        distance = abs(score) * math.sqrt(self._plain_covariance[term, term])
        for _ in range(_MOST_PROFILE_STEPS):
            point, following = self._profile(term, centre + side * distance, near), math.nan
            root = math.inf if point is None else self._root_deviance(point)
            inside, outside = (distance, outside) if root < abs(score) else (inside, distance)
            if point is not None and side * point.gradient[term] < 0:
                near = point
                following = distance - (abs(score) - root) * root / (side * point.gradient[term])
                if abs(root - abs(score)) < _PROFILE_TOLERANCE:
                    return centre + side * following
            if outside - inside < _PROFILE_SETTLED * distance:
                break
            bracketed = inside < following < min(outside, 3 * distance)
            distance = following if bracketed else min((inside + outside) / 2, 2 * distance)
        # The penalised profile can have a second peak, and so jump across the level.
        return centre + side * outside

    def test(self, terms: np.ndarray) -> JointTest:
        """The likelihood-ratio test of these terms, or Wald's where errors are clustered."""
        count = len(terms)
        if self.clustered:
            values = self.coefficients[terms] * self.scale[terms]
            covariance = self.covariance[np.ix_(terms, terms)]
            statistic = float(values @ np.linalg.pinv(covariance) @ values)
            p = scipy.special.fdtrc(count, self.freedom, statistic / count)
            return JointTest("clustered", statistic, count, float(p))
        null = maximise(self._likelihood, held=terms.tolist())
        statistic = math.nan if null is None else self._root_deviance(null) ** 2
        p = scipy.special.chdtrc(count, statistic)
        return JointTest(
            "penalised" if self.firth else "likelihood-ratio", statistic, count, float(p)
        )
