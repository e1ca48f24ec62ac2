"""How well each predictor tells the outcome on its own."""

import math

import numpy as np

from clindesk.engine.data.dataset import Dataset

_FEWEST_ROWS = 10  # for a category to have a rate of its own


def auc_alone(values: np.ndarray, is_case: np.ndarray) -> float:
    """The AUC of high values as they stand, on the rows that have one; 0.5 without both classes."""
    known = ~np.isnan(values)
    cases, others = values[known & is_case], np.sort(values[known & ~is_case])
    if not (len(cases) and len(others)):
        return 0.5
    cases = np.sort(cases)  # which makes the searches several times quicker
    below = np.searchsorted(others, cases, "left") + np.searchsorted(others, cases, "right")
    return float(below.mean() / 2 / len(others))


def auc_error(auc: float, cases: int, others: int) -> float:
    """The AUC's standard error, by Hanley and McNeil's formula, and never quite 0."""
    auc = min(max(auc, 1 - auc), 0.99)
    extra = (cases - 1) * (auc / (2 - auc) - auc**2) + (others - 1) * (
        2 * auc**2 / (1 + auc) - auc**2
    )
    return math.sqrt((auc * (1 - auc) + extra) / max(cases * others, 1))


def strengths(dataset: Dataset) -> np.ndarray:
    """Each predictor's AUC for the class to detect, whichever way it points.

    Rows with an empty cell count as told by chance.
    """
    is_case, found = dataset.target.is_case, np.empty(len(dataset.predictors))
    for at, predictor in enumerate(dataset.predictors):
        known = ~np.isnan(dataset.x[:, at])
        values, case = dataset.x[known, at], is_case[known]
        if len(predictor.levels) > 2 and known.any():
            values = _rates(values.astype(int), case)
        found[at] = 0.5 + abs(auc_alone(values, case) - 0.5) * known.mean()
    return found


def _rates(codes: np.ndarray, is_case: np.ndarray) -> np.ndarray:
    """The share of cases in each row's category. The rare categories count as one."""
    codes = np.where(np.bincount(codes)[codes] < _FEWEST_ROWS, codes.max() + 1, codes)
    return np.bincount(codes, is_case)[codes] / np.bincount(codes)[codes]


def emptiness(dataset: Dataset) -> np.ndarray:
    """For each predictor, the AUC of whether its cell is empty, whichever way that points."""
    empty, is_case = np.isnan(dataset.x), dataset.target.is_case
    return 0.5 + np.abs(empty[is_case].mean(axis=0) - empty[~is_case].mean(axis=0)) / 2


def strongest(dataset: Dataset, most: int) -> tuple[tuple[str, float], ...]:
    """The names and AUCs of the predictors that are strongest alone."""
    aucs = np.maximum(strengths(dataset.uncensored), emptiness(dataset.uncensored))
    order = np.argsort(-aucs, kind="stable")[:most]
    return tuple((dataset.predictors[at].name, float(aucs[at])) for at in order)
