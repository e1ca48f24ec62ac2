"""How low and how high a risk could be, where it rests on a value that was filled in."""

import numpy as np

from clindesk.engine.applying import cohort
from clindesk.engine.applying.matching import UNSEEN
from clindesk.engine.applying.shared import SharedModel

_MOST_CELLS = 5_000_000  # of trial rows; beyond it, one typical patient is tried for all


def not_known(shared: SharedModel, x: np.ndarray) -> np.ndarray:
    """Rows × predictors: whether a value that the model uses is empty, or an unseen category."""
    is_category = np.array([bool(each.levels) for each in shared.model.predictors])
    used = np.isin(np.arange(x.shape[1]), shared.used)
    return used & (np.isnan(x) | (is_category & (x == UNSEEN)))


def risk_ranges(shared: SharedModel, x: np.ndarray) -> np.ndarray:
    """Rows × 2: the lowest and highest risk of the class to detect. NaN if all is known.

    Each unknown value is tried alone, and then all together at their best and at their worst.
    """
    unknown, ranges = not_known(shared, x), np.full((len(x), 2), np.nan)
    rows = np.flatnonzero(unknown.any(axis=1))
    if not len(rows):
        return ranges
    x, unknown = x[rows], unknown[rows]
    each_alone = unknown.sum() * len(cohort.QUANTILES) * x.shape[1] <= _MOST_CELLS
    best, worst, seen = x.copy(), x.copy(), np.tile(_risk(shared, x), (2, 1))
    for at in np.flatnonzero(unknown.any(axis=0)).tolist():
        values, own = _plausible(shared, at), np.flatnonzero(unknown[:, at])
        patients = x[own] if each_alone else shared.model.preparation.fill[None]
        trials = np.repeat(patients, len(values), axis=0)
        trials[:, at] = np.tile(values, len(patients))
        risks = _risk(shared, trials).reshape(len(patients), len(values))
        low, high = np.nan_to_num(risks, nan=np.inf), np.nan_to_num(risks, nan=-np.inf)
        best[own, at], worst[own, at] = values[low.argmin(axis=1)], values[high.argmax(axis=1)]
        if each_alone:
            seen[0, own] = np.minimum(seen[0, own], low.min(axis=1))
            seen[1, own] = np.maximum(seen[1, own], high.max(axis=1))
    ranges[rows, 0] = np.fmin(seen[0], _risk(shared, best))
    ranges[rows, 1] = np.fmax(seen[1], _risk(shared, worst))
    return ranges


def _plausible(shared: SharedModel, at: int) -> np.ndarray:
    """The values that an empty cell may hide: those of the training patients, from end to end."""
    predictor = shared.model.predictors[at]
    if predictor.levels:
        return np.array(shared.seen_levels(at) or [UNSEEN], dtype=float)
    return np.unique(predictor.two_values or shared.anonymous.cohort.quantiles[at])


def _risk(shared: SharedModel, x: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return shared.model.risks(x)[:, shared.positive]
