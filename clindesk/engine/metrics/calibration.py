"""Calibration intercept and slope: logistic regressions of the outcome on the logit of the risk.

`is_case` and `weights`, all above 0, are rows. `risks` is rows, or repeats × rows fitted as one.
"""

import math
from typing import NamedTuple

import numpy as np

from clindesk.engine.newton import Point, climb

_RISK_LIMIT = 1e-6
_ROUNDS_TO_ZERO = 0.005  # the edge of what is shown as 0%


class Coefficient(NamedTuple):
    value: float
    variance: float  # Wald's, for one repeat of independent rows
    influence: np.ndarray  # shaped like the risks


def bounded_risks(risks: np.ndarray) -> np.ndarray:
    """Risks with a logit: 0 and 1 count as 0.5% and 99.5%, unless others lie beyond."""
    others = risks[(risks > 0) & (risks < 1)]
    lowest, highest = others.min(initial=_ROUNDS_TO_ZERO), others.max(initial=1 - _ROUNDS_TO_ZERO)
    return risks.clip(lowest, highest).clip(_RISK_LIMIT, 1 - _RISK_LIMIT)


def _logit(risks: np.ndarray) -> np.ndarray:
    risks = bounded_risks(risks)
    return np.log(risks / (1 - risks))


def _undefined(risks: np.ndarray) -> Coefficient:
    return Coefficient(math.nan, math.nan, np.zeros(risks.shape))


def _last_coefficient(
    is_case: np.ndarray, risks: np.ndarray, weights: np.ndarray, x: np.ndarray, offset: np.ndarray
) -> Coefficient:
    """The fitted coefficient of the last of `x`: terms × flattened risks, starting with ones."""
    y, w = np.resize(is_case, risks.size).astype(float), np.resize(weights, risks.size)

    def at(line: np.ndarray) -> Point:
        logits = offset + line @ x
        softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
        fitted = np.exp(logits - softplus)
        information = (x * (w * fitted * (1 - fitted))) @ x.T
        return Point(line, w @ (y * logits - softplus), x @ (w * (y - fitted)), information)

    start = np.zeros(len(x))
    start[0] = math.log((w @ y) / (w @ (1 - y))) - offset.mean()
    best, reached = climb(at, start)
    if not reached:
        return _undefined(risks)
    covariance = math.prod(risks.shape[:-1]) * np.linalg.inv(best.information)[-1]
    residuals = w * (y - np.exp(-np.logaddexp(0, -offset - best.coefficients @ x)))
    influence = (covariance @ x * residuals).reshape(risks.shape)
    return Coefficient(float(best.coefficients[-1]), float(covariance[-1]), influence)


def intercept(is_case: np.ndarray, risks: np.ndarray, weights: np.ndarray) -> Coefficient:
    """The calibration intercept, with the slope held at 1."""
    if is_case.all() or not is_case.any():
        return _undefined(risks)
    ones = np.ones((1, risks.size))
    return _last_coefficient(is_case, risks, weights, ones, _logit(risks.ravel()))


def slope(is_case: np.ndarray, risks: np.ndarray, weights: np.ndarray) -> Coefficient:
    """The calibration slope. No finite one fits unless cases' and controls' risks overlap."""
    case, x = np.resize(is_case, risks.size), _logit(risks.ravel())
    high, low = x[case], x[~case]
    if not (high.size and low.size) or high.min() >= low.max() or low.min() >= high.max():
        return _undefined(risks)
    spread = float(x.std())
    line = np.array([np.ones(x.size), (x - x.mean()) / spread])
    value, variance, influence = _last_coefficient(is_case, risks, weights, line, np.zeros(1))
    return Coefficient(value / spread, variance / spread**2, influence / spread)
