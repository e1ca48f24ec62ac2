"""The interval of one patient's risk, from the uncertainty of a regression's weights."""

from dataclasses import replace

import numpy as np

from clindesk.engine.fitting.model import Model
from clindesk.engine.metrics.intervals import Z

_NUDGE = 1e-3  # of a score, to see which way it moves each risk
_CELLS_AT_ONCE = 2_000_000


def risk_limits(model: Model, x: np.ndarray) -> np.ndarray | None:
    """Rows × classes × (low, high): 95% limits. None for a model that has no interval."""
    if "spread" not in model.arrays:
        return None
    features = model.preparation.apply(x)
    covariance = _score_covariance(model.arrays["spread"].astype(float), features)

    def risks(shift: np.ndarray) -> np.ndarray:
        """Rows × classes, with scores, or rows × scores, added."""
        arrays = {**model.arrays, "intercept": model.arrays["intercept"] + shift}
        return replace(model, arrays=arrays).risks_of_features(features)

    classes, scores = len(model.classes), covariance.shape[1]
    slopes = np.ones((classes, len(x), 1))
    if scores > 1:
        slopes = np.transpose([risks(one) - risks(-one) for one in _NUDGE * np.eye(scores)])
    limits = np.empty((len(x), classes, 2))
    for at, slope in enumerate(slopes):
        # Of all errors that are as likely, the one that moves this class's risk most.
        steepest = np.einsum("rst,rt->rs", covariance, slope)
        length = np.sqrt(np.maximum((steepest * slope).sum(axis=1, keepdims=True), 1e-300))
        ends = [risks(reach * steepest / length)[:, at] for reach in (-Z, 0, Z)]
        limits[:, at, 0], limits[:, at, 1] = np.min(ends, axis=0), np.max(ends, axis=0)
    return limits


def _score_covariance(spread: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Rows × scores × scores. See `Classifier.spread`."""
    directions, scores, _ = spread.shape
    flat, parts = spread.reshape(directions * scores, -1), []
    for rows in np.array_split(features, 1 + len(features) * len(flat) // _CELLS_AT_ONCE):
        errors = (rows @ flat[:, :-1].T + flat[:, -1]).reshape(-1, directions, scores)
        parts.append(errors.mT @ errors)
    return np.concatenate(parts)
