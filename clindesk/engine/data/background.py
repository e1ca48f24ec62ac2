"""Invented patients who stand in for a model's training patients when a risk is explained."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.small_counts import FEWEST_PATIENTS

INVENTED = 32
_MOST_ROWS = 5_000
_TILT_STEPS, _TILT_PENALTY = 30, 1e-5  # the penalty stops a few rows from taking all the weight


@dataclass(frozen=True, eq=False)
class Background:
    """Invented rows for SHAP: each value is the mean of five or more, or one that they share."""

    x: np.ndarray  # rows × predictors
    weights: np.ndarray  # rows; they add up to 1


def background_of(
    x: np.ndarray,
    patients: np.ndarray,
    predictors: Sequence[Predictor],
    risks: Callable[[np.ndarray], np.ndarray],
) -> Background:
    """Invented rows like those of `x`, weighted so that their mean risk is that of `x`."""
    random = np.random.RandomState(0)
    rows = random.permutation(len(x))
    one_each = rows[np.sort(np.unique(patients[rows], return_index=True)[1])]
    invented = invented_rows(x[one_each[:_MOST_ROWS]], predictors)
    return Background(invented, _tilted(risks(invented), risks(x[rows[:_MOST_ROWS]]).mean(axis=0)))


def invented_rows(x: np.ndarray, predictors: Sequence[Predictor]) -> np.ndarray:
    """Rows with the spread of each column of `x` and about its correlations (a Gaussian copula)."""
    ordered = np.sort(x, axis=0)
    ranks = np.column_stack(
        [
            own.searchsorted(values) + own.searchsorted(values, "right")
            for own, values in zip(ordered.T, x.T, strict=True)
        ]
    )
    random = np.random.RandomState(0)
    mixtures = random.normal(size=(INVENTED, len(x))) @ (ranks - ranks.mean(axis=0))
    pairs = zip(ordered.T, predictors, strict=True)
    values = np.column_stack([_typical(own, bool(p.levels or p.two_values)) for own, p in pairs])
    return np.take_along_axis(values, mixtures.argsort(axis=0).argsort(axis=0), axis=0)


def _typical(ordered: np.ndarray, is_category: bool) -> np.ndarray:
    """One value for each equal slice of a sorted column, with NaN for its share of empty cells."""
    known = ordered[~np.isnan(ordered)]
    values = np.full(INVENTED, np.nan)
    count = round(INVENTED * len(known) / len(ordered))
    middles = (np.arange(count) + 0.5) / max(count, 1)
    if is_category:
        levels, counts = np.unique(known, return_counts=True)
        known = known[np.isin(known, levels[counts >= FEWEST_PATIENTS])]
    if len(known) < FEWEST_PATIENTS or not count:
        return values
    if is_category:
        values[:count] = known[(middles * len(known)).astype(int)]
        return values
    slices = min(count, len(known) // FEWEST_PATIENTS)
    edges = np.arange(slices + 1) * len(known) // slices
    means = np.add.reduceat(known, edges[:-1]) / np.diff(edges)
    values[:count] = means[(middles * slices).astype(int)]
    return values


def _tilted(risks: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The most even weights under which the rows' mean risks are those wanted."""
    gaps = risks - wanted
    penalty = _TILT_PENALTY * np.eye(len(wanted)) * (100 * gaps.var() + 1e-9)
    tilt, weights = np.zeros(len(wanted)), np.full(len(risks), 1 / len(risks))
    for _ in range(_TILT_STEPS):
        mean = weights @ gaps
        spread = (gaps.T * weights) @ gaps - np.outer(mean, mean)
        step = np.linalg.solve(spread + penalty, mean + penalty @ tilt)
        tilt -= step / max(1, np.ptp(gaps @ step))
        weights = np.exp(gaps @ tilt - (gaps @ tilt).max())
        weights /= weights.sum()
    return weights
