"""A fitted regression's coefficients, with their intervals and tests."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import scipy

from clindesk.engine.data.spread import deviation
from clindesk.engine.metrics.intervals import Z
from clindesk.engine.newton import Point
from clindesk.engine.regression.likelihood import Response, by_patient, maximise

_MOST_PROFILE_STEPS = 60
_PROFILE_TOLERANCE = 1e-6  # in the root of the deviance


@dataclass(frozen=True)
class LogRatio:
    """A coefficient for one unit of its term, with its 95% interval. NaN is undefined."""

    value: float
    low: float
    high: float
    p: float
    firth: bool = False  # whether separation called for Firth's method

    def ratio(self, step: float = 1.0) -> tuple[float, float, float]:
        """The ratio and its ends, for so many units. May be 0 or infinite."""
        with np.errstate(over="ignore"):
            value, low, high = np.exp(step * np.array([self.value, self.low, self.high])).tolist()
        return value, low, high


@dataclass(frozen=True)
class JointTest:
    """Of the hypothesis that several coefficients are all 0."""

    method: Literal["likelihood-ratio", "penalised", "clustered"]
    statistic: float  # a chi-squared
    freedom: int
    p: float


def wald_ratio(value: float, error: float, freedom: float, firth: bool = False) -> LogRatio:
    """On Student's t; `freedom` may be infinite."""
    reach = _quantile(freedom) * error
    return LogRatio(value, value - reach, value + reach, _p(value / error, freedom), firth)


def _quantile(freedom: float) -> float:
    return Z if math.isinf(freedom) else float(scipy.special.stdtrit(freedom, 0.975))


def _p(score: float, freedom: float) -> float:
    if math.isinf(freedom):
        return math.erfc(abs(score) / math.sqrt(2))
    return 2 * float(scipy.special.stdtr(freedom, -abs(score)))


class RegressionFit:
    """By maximum likelihood, or by Firth's method where that has no finite maximum.

    `x` is rows × terms, of full rank. Errors are clustered if a patient has several rows.
    """

    def __init__(self, response: Response, x: np.ndarray, patients: np.ndarray) -> None:
        self._patients, self._scale = patients, deviation(x, axis=0)
        x = (x - x.mean(axis=0)) / self._scale
        count = len(np.unique(patients))
        self.clustered = count < len(patients)
        self.freedom = count - 1 if self.clustered else math.inf
        self._likelihood = response.likelihood(x)
        best = maximise(self._likelihood)
        self.firth = best is None
        if best is None:
            self._likelihood = response.firth(x, patients)
            best = maximise(self._likelihood)
        if best is None:
            raise np.linalg.LinAlgError("the regression did not converge")
        self._best: Point = best

    @property
    def coefficients(self) -> np.ndarray:
        """Terms, each in its own units."""
        return self._best.coefficients[: len(self._scale)] / self._scale

    @property
    def quantile(self) -> float:
        """How many standard errors a 95% interval reaches."""
        return _quantile(self.freedom)

    @cached_property
    def covariance(self) -> np.ndarray:
        """Terms × terms: that of `coefficients`."""
        return self._standard_covariance / np.outer(self._scale, self._scale)

    @cached_property
    def errors(self) -> np.ndarray:
        """Terms: the coefficients' standard errors, whose squares a tiny unit would overflow."""
        return np.sqrt(np.diag(self._standard_covariance)) / self._scale

    @cached_property
    def _standard_covariance(self) -> np.ndarray:
        terms = len(self._scale)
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

    def log_ratio(self, term: int) -> LogRatio:
        """Wald's interval and test or, under Firth's method, those of the profile likelihood."""
        value = float(self.coefficients[term])
        if not self.firth:
            return wald_ratio(value, float(self.errors[term]), self.freedom)
        widening = math.sqrt(self._design_effects[term])
        low, high = (
            self._profile_limit(term, side * widening * self.quantile) / self._scale[term]
            for side in (-1, 1)
        )
        null = self._profile(term, 0.0, self._best)
        score = math.nan if null is None else self._root_deviance(null) / widening
        return LogRatio(value, float(low), float(high), _p(score, self.freedom), True)

    def _root_deviance(self, point: Point) -> float:
        return math.sqrt(max(2 * (self._best.value - point.value), 0))

    def _profile(self, term: int, value: float, near: Point) -> Point | None:
        """The maximum with one coefficient held at a value."""
        ridge = np.linalg.inv(near.information)[term]
        start = near.coefficients + (value - near.coefficients[term]) * ridge / ridge[term]
        found = maximise(self._likelihood, start, [term])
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
            if abs(root - abs(score)) < _PROFILE_TOLERANCE:
                return centre + side * distance
            inside, outside = (distance, outside) if root < abs(score) else (inside, distance)
            if point is not None and side * point.gradient[term] < 0:
                near = point
                following = distance - (abs(score) - root) * root / (side * point.gradient[term])
            bracketed = inside < following < min(outside, 3 * distance)
            distance = following if bracketed else min((inside + outside) / 2, 2 * distance)
        # The penalised profile can have a second peak, and so jump across the level.
        return centre + side * outside

    def test(self, terms: np.ndarray) -> JointTest:
        """The likelihood-ratio test of these terms, or Wald's where errors are clustered."""
        count = len(terms)
        if self.clustered:
            values = self.coefficients[terms] * self._scale[terms]
            covariance = self._standard_covariance[np.ix_(terms, terms)]
            statistic = float(values @ np.linalg.pinv(covariance) @ values)
            p = scipy.special.fdtrc(count, self.freedom, statistic / count)
            return JointTest("clustered", statistic, count, float(p))
        null = maximise(self._likelihood, held=terms.tolist())
        statistic = math.nan if null is None else self._root_deviance(null) ** 2
        p = scipy.special.chdtrc(count, statistic)
        return JointTest(
            "penalised" if self.firth else "likelihood-ratio", statistic, count, float(p)
        )
