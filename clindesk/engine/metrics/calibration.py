"""Calibration intercept and slope: logistic regressions of the outcome on the logit of the risk.

`is_case` and `weights`, all above 0, are rows. `risks` is rows, or repeats × rows fitted as one.
"""

import math
from typing import NamedTuple

import numpy as np

_RISK_LIMIT = 1e-6
_ROUNDS_TO_ZERO = 0.005  # the edge of what is shown as 0%
_MOST_STEPS = 60
_TOLERANCE = 1e-7


class Coefficient(NamedTuple):
    value: float
    variance: float  # Wald's, for one repeat of independent rows
    influence: np.ndarray  # shaped like the risks


def bounded_risks(risks: np.ndarray) -> np.ndarray:
    """Exactly 0 and 1 have no logit. They count as 0.5% and 99.5%, unless others lie beyond."""
    others = risks[(risks > 0) & (risks < 1)]
    lowest, highest = others.min(initial=_ROUNDS_TO_ZERO), others.max(initial=1 - _ROUNDS_TO_ZERO)
    return risks.clip(lowest, highest).clip(_RISK_LIMIT, 1 - _RISK_LIMIT)


def _logit(risks: np.ndarray) -> np.ndarray:
    risks = bounded_risks(risks)
    return np.log(risks / (1 - risks))


def _logistic(x: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(np.minimum(-x, 700)))


def _undefined(risks: np.ndarray) -> Coefficient:
    return Coefficient(math.nan, math.nan, np.zeros(risks.shape))


def _fit(
    value: float, information: float, scores: np.ndarray, shape: tuple[int, ...]
) -> Coefficient:
    variance = math.prod(shape[:-1]) / information
    return Coefficient(float(value), float(variance), variance * scores.reshape(shape))


def intercept(is_case: np.ndarray, risks: np.ndarray, weights: np.ndarray) -> Coefficient:
    """With the slope held at 1."""
    if is_case.all() or not is_case.any():
        return _undefined(risks)
    y, x = np.resize(is_case, risks.size).astype(float), _logit(risks.ravel())
    value, w = 0.0, np.resize(weights, risks.size)
    for _ in range(_MOST_STEPS):
        fitted = _logistic(x + value)
        information, residuals = (w * fitted) @ (1 - fitted), w * (y - fitted)
        step = residuals.sum() / information
        # Newton's step, shortened just enough that it can never overshoot.
        value += math.copysign(math.log1p(abs(step)), step)
        if abs(step) < _TOLERANCE:
            return _fit(value, information, residuals, risks.shape)
    return _undefined(risks)


def slope(is_case: np.ndarray, risks: np.ndarray, weights: np.ndarray) -> Coefficient:
    """Undefined unless the risks of cases and controls overlap: no finite slope fits otherwise."""
    case, x = np.resize(is_case, risks.size), _logit(risks.ravel())
    high, low = x[case], x[~case]
    if not (high.size and low.size) or high.min() >= low.max() or low.min() >= high.max():
        return _undefined(risks)
    y, spread, w = case.astype(float), x.std(), np.resize(weights, risks.size)
    value, linear = 0.0, np.full(x.size, math.log((w @ y) / (w @ (1 - y))))
    for _ in range(_MOST_STEPS):
        fitted = _logistic(linear)
        variances, residuals = w * fitted * (1 - fitted), w * (y - fitted)
        total = variances.sum()
        if total == 0:
            break
        centred = x - (variances @ x) / total
        information = variances @ (centred * centred)
        if information == 0:
            break
        shift, step = residuals.sum() / total, (residuals @ centred) / information
        size, move = abs(shift) + abs(step) * spread, shift + step * centred
        if size < _TOLERANCE * max(1, abs(value) * spread):
            return _fit(value + step, information, residuals * centred, risks.shape)
        share = _safe_share(linear, move, y, w)
        value, linear = value + share * step, linear + share * move
    return _undefined(risks)


def _safe_share(linear: np.ndarray, move: np.ndarray, y: np.ndarray, w: np.ndarray) -> float:
    """Of Newton's step, which is halved until it fits better or is too short to overshoot."""

    def loss(logits: np.ndarray) -> float:
        return float(w @ (np.logaddexp(0, logits) - y * logits))

    share, longest = 1.0, np.abs(move).max()
    while share * longest > 1 and loss(linear + share * move) > loss(linear):
        share /= 2
    return share
