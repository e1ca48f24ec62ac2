"""A straight line through a model's risks, on the scale of the log odds or the log hazard."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from clindesk.engine.newton import Point, climb

LEAST_RISK = 1e-15


class Scale(ABC):
    """Turns risks into values that may be any number, and back."""

    @abstractmethod
    def values(self, risks: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def risks(self, values: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def likelihood(self, values: np.ndarray, is_case: np.ndarray) -> np.ndarray:
        """3 × rows: the log-likelihood, its derivative, and minus its second derivative."""

    def fit_line(
        self, values: np.ndarray, is_case: np.ndarray, weights: np.ndarray, with_slope: bool
    ) -> tuple[float, float]:
        """The intercept and slope of most likelihood. Without `with_slope`, the slope is 1."""
        middle = float(np.average(values, weights=weights))
        centred = values - middle
        x = np.column_stack([np.ones(len(values)), centred])[:, : 1 + with_slope]
        offset = centred * (not with_slope)
        line = np.zeros(x.shape[1])
        line[0] = self.values(np.average(is_case, weights=weights).clip(0.001, 0.999))

        def at(line: np.ndarray) -> Point:
            fit, gradient, curvature = weights * self.likelihood(offset + x @ line, is_case)
            information = (x.T * curvature) @ x + 1e-9 * np.eye(len(line))
            return Point(line, fit.sum(), gradient @ x, information)

        line = climb(at, line)[0].coefficients
        slope = float(line[1]) if with_slope else 1.0
        return float(line[0]) - slope * middle, slope


class LogOdds(Scale):
    def values(self, risks: np.ndarray) -> np.ndarray:
        return np.log(risks) - np.log1p(-risks)

    def risks(self, values: np.ndarray) -> np.ndarray:
        return np.exp(-np.logaddexp(0, -values))

    def likelihood(self, values: np.ndarray, is_case: np.ndarray) -> np.ndarray:
        risks, fit = self.risks(values), is_case * values - np.logaddexp(0, values)
        return np.array([fit, is_case - risks, risks * (1 - risks)])


class LogHazard(Scale):
    """log(−log(1 − risk)), on which a Cox model is a sum."""

    def values(self, risks: np.ndarray) -> np.ndarray:
        return np.log(-np.log1p(-risks))

    def risks(self, values: np.ndarray) -> np.ndarray:
        return -np.expm1(-np.exp(values.clip(-300, 300)))

    def likelihood(self, values: np.ndarray, is_case: np.ndarray) -> np.ndarray:
        hazard, risks = np.exp(values.clip(-300, 300)), self.risks(values)
        rise = hazard * np.exp(-hazard) / risks
        of_case = np.log(risks), rise, rise * (hazard + rise - 1)
        return np.where(is_case, of_case, (-hazard, -hazard, hazard))


def offset_risks(risks: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The risks (…, classes), once each class's log odds have risen by its offset."""
    odds = risks * np.exp(offsets - offsets.max())
    return odds / odds.sum(axis=-1, keepdims=True)


@dataclass(frozen=True)
class Adjustment:
    """A line on the log odds of the second class, for a model that has no weights to take it in."""

    intercept: float
    slope: float
    least: float  # a risk is first kept this far from 0 and 1, which have no log odds

    def risks(self, risks: np.ndarray) -> np.ndarray:
        """The adjusted risks, rows × two classes."""
        values = LogOdds().values(risks[:, 1].clip(self.least, 1 - self.least))
        moved = LogOdds().risks(self.intercept + self.slope * values)
        return np.column_stack([1 - moved, moved])
